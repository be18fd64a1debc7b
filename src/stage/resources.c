/* Descriptors and push constants, as every stage reaches them.
 *
 * Both become plain loads of read-only memory, which later passes number, merge and move like any
 * others. A descriptor must be the same in all lanes of an access. Where it may not be, the access
 * goes into a loop that serves, each time round, the lanes that agree with the first one left. */
#include "stage/lowering.h"

static void note_descriptor(stage_lowering *s, const ir_inst *inst)
{
    uint32_t set = inst->imm.binding.set;
    s->interface->binding_is_used[stage_find_binding(s, set, inst->imm.binding.binding)] = true;
    if (set >= WAVEC_MAX_SETS)
        fail_with(s->function->arena->failure, WAVEC_UNSUPPORTED,
                  "descriptor set %u is past the limit of %d sets", set, WAVEC_MAX_SETS);
}

static bool is_dynamic(const wavec_binding *binding)
{
    return binding->type == WAVEC_DYNAMIC_UNIFORM_BUFFER ||
           binding->type == WAVEC_DYNAMIC_STORAGE_BUFFER;
}

/* Whether a load of push constants is from a place that is known, and could be inlined. */
static bool find_push_offset(const ir_function *f, const ir_inst *load, ir_value offset,
                             uint32_t *first_byte)
{
    uint64_t bits;
    if (!ir_match_const(f, offset, &bits))
        return false;
    *first_byte = (uint32_t)bits + load->imm.memory.offset;
    return *first_byte <= 4u * STAGE_INLINE_PUSH_DWORDS - load->size;
}

static void note_push_load(stage_lowering *s, const ir_function *f, const ir_inst *load)
{
    uint32_t first, end;
    if (find_push_offset(f, load, ir_srcs(f, load)[1], &first)) {
        end = first + load->size;
        s->push_dwords |= low_bits(div_round_up(end, 4)) & ~low_bits(first / 4);
    } else {
        end = s->options->push_constant_bytes;
        s->needs_push_address = true;
    }
    s->interface->push_constant_bytes = MAX(s->interface->push_constant_bytes, end);
}

static void note_uses(stage_lowering *s, const ir_function *f)
{
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (inst->op == ir_op_system_value)
            s->system_values |= UINT64_C(1) << inst->imm.index;
        else if (inst->op == ir_op_descriptor || inst->op == ir_op_sampler)
            note_descriptor(s, inst);
        else if (inst->op == ir_op_load && inst->imm.memory.space == IR_SPACE_PUSH)
            note_push_load(s, f, inst);
    }
}

void stage_survey(stage_lowering *s)
{
    stage_declare_bindings(s);
    for (unsigned i = 0; stage_source(s, i); i++)
        note_uses(s, stage_source(s, i));
    stage_place_bindings(s);
    for (uint32_t i = 0; i < s->interface->binding_count; i++) {
        const wavec_binding *binding = &s->interface->bindings[i];
        if (s->interface->binding_is_used[i] && is_dynamic(binding))
            s->needs_push_address = true;
        else if (s->interface->binding_is_used[i])
            s->sets |= 1u << binding->set;
    }
}

static ir_value load_read_only(ir_builder *b, ir_value address, ir_value offset, unsigned size,
                               ir_memory memory)
{
    ir_imm imm = {.memory = memory};
    imm.memory.space = IR_SPACE_GLOBAL;
    imm.memory.access |= IR_ACCESS_READ_ONLY;
    return ir_build(b, ir_op_load, size, (ir_value[]){address, offset}, 2, imm);
}

static ir_value load_dword(ir_builder *b, ir_value address, uint32_t offset)
{
    return load_read_only(b, address, ir_u32(b, 0), 4, (ir_memory){.offset = offset, .align = 4});
}

static ir_value complete_address(ir_builder *b, const stage_lowering *s, ir_value address)
{
    if (ir_size(b->function, address) == 8)
        return address;
    return ir_concat(b, (ir_value[]){address, ir_u32(b, s->options->address_high)}, 2);
}

static ir_value read_address(ir_builder *b, const stage_lowering *s, stage_argument argument)
{
    return complete_address(b, s, stage_read_argument(b, argument));
}

ir_value stage_load_table(ir_builder *b, const stage_lowering *s, stage_argument address,
                          ir_value offset, unsigned size)
{
    return load_read_only(b, read_address(b, s, address), offset, size, (ir_memory){.align = 4});
}

ir_value stage_load_kernel_argument(ir_builder *b, const stage_lowering *s, uint32_t offset)
{
    return load_dword(b, stage_read_argument(b, s->kernel_arguments), offset);
}

static ir_value address_of_set(ir_builder *b, const stage_lowering *s, uint32_t set)
{
    if (s->kernel_arguments)
        return stage_read_argument(b, s->kernel_arguments);
    if (s->set_table)
        return complete_address(b, s, load_dword(b, read_address(b, s, s->set_table), 4 * set));
    return read_address(b, s, s->set_address[set]);
}

/* A kernel's arguments hold a 64-bit address and a 32-bit size where a descriptor has them. */
static ir_value make_descriptor(ir_builder *b, const stage_lowering *s, ir_value arguments)
{
    ir_value high_mask = ir_u32(b, STAGE_BUFFER_ADDRESS_HIGH_MASK);
    ir_value dwords[4];
    dwords[0] = ir_extract(b, arguments, 0, 4);
    dwords[1] = ir_binary(b, ir_op_and, ir_extract(b, arguments, 4, 4), high_mask);
    dwords[2] = ir_extract(b, arguments, 8, 4);
    dwords[3] = ir_u32(b, stage_raw_buffer_word(s->options->chip));
    return ir_concat(b, dwords, 4);
}

static ir_value load_descriptor(ir_builder *b, const stage_lowering *s,
                                const stage_known_descriptor *which, ir_value index)
{
    const wavec_binding *binding = which->binding;
    uint32_t image_bytes = stage_descriptor_bytes(WAVEC_SAMPLED_IMAGE);
    uint32_t size = MIN(stage_descriptor_bytes(binding->type), image_bytes), skipped = 0;
    if (which->is_sampler) {
        size = stage_descriptor_bytes(WAVEC_SAMPLER);
        skipped = binding->type == WAVEC_SAMPLER ? 0 : image_bytes;
    }
    ir_value memory = is_dynamic(binding) ? read_address(b, s, s->push_address)
                                          : address_of_set(b, s, binding->set);
    ir_value offset = ir_binary(b, ir_op_imul, index, ir_u32(b, binding->stride));
    /* An array may be shorter than its layout says. */
    bool is_sure = binding->count == 1 && !(binding->flags & WAVEC_PARTIALLY_BOUND);
    ir_memory place = {.offset = binding->offset + skipped,
                       .align = 4,
                       .access = is_sure ? 0 : IR_ACCESS_MAY_BE_UNBOUND};
    ir_value loaded = load_read_only(b, memory, offset, size, place);
    return s->kernel_arguments ? make_descriptor(b, s, loaded) : loaded;
}

static ir_value lower_descriptor(ir_builder *b, stage_lowering *s, const ir_inst *inst,
                                 ir_value index)
{
    uint32_t at = stage_find_binding(s, inst->imm.binding.set, inst->imm.binding.binding);
    stage_known_descriptor known = {.binding = &s->interface->bindings[at],
                                    .is_sampler = inst->op == ir_op_sampler};
    known.index = known.binding->count == 1 ? ir_u32(b, 0) : index;
    known.descriptor = load_descriptor(b, s, &known, known.index);
    if (!s->descriptors.count || ARRAY_LAST(&s->descriptors).descriptor < known.descriptor)
        ARRAY_PUSH(b->function->arena, &s->descriptors, known);
    return known.descriptor;
}

/* Null if the descriptor is the result of a phi or a select. */
static const stage_known_descriptor *find_known(const stage_lowering *s, ir_value descriptor)
{
    uint32_t low = 0, high = s->descriptors.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (s->descriptors.items[middle].descriptor == descriptor)
            return &s->descriptors.items[middle];
        if (s->descriptors.items[middle].descriptor < descriptor)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* The first active lane's value. If `agrees` is not null, it loses the lanes that hold another. */
static ir_value read_first_lane(ir_builder *b, ir_value value, ir_value *agrees)
{
    ir_value dwords[IR_MAX_SIZE / 4];
    unsigned count = ir_size(b->function, value) / 4;
    for (unsigned i = 0; i < count; i++) {
        ir_value own = count == 1 ? value : ir_extract(b, value, 4 * i, 4);
        dwords[i] = ir_unary(b, ir_op_read_first, own);
        if (agrees)
            *agrees = ir_binary(b, ir_op_and, *agrees, ir_binary(b, ir_op_ieq, own, dwords[i]));
    }
    return count == 1 ? dwords[0] : ir_concat(b, dwords, count);
}

/* An access, and the descriptors that it goes through: a buffer's, or an image's and perhaps a
 * sampler's. They are its first sources. */
typedef struct access {
    ir_inst inst;
    ir_value srcs[IR_SLOT_COUNT];
    unsigned descriptor_count;
    bool is_non_uniform;
} access;

static ir_value build_access(ir_builder *b, const stage_lowering *s, access *a)
{
    if (ir_is_image_op(&a->inst)) {
        ir_image image = ir_unpack_image(&a->inst, a->srcs);
        image.form.access &= (uint8_t)~IR_ACCESS_NON_UNIFORM;
        return stage_build_image(b, s->options->chip, &image);
    }
    /* An index that is out of range may well make the offset wrap. */
    unsigned dropped =
        IR_ACCESS_NON_UNIFORM | (b->function->robust_buffers ? IR_ACCESS_NO_WRAP : 0);
    a->inst.imm.memory.access &= (uint8_t)~dropped;
    return ir_build_copy(b, &a->inst, a->srcs);
}

/* Lanes are told apart by the index where there is one, and otherwise by the whole descriptor. */
static ir_value distinguishing_value(const stage_lowering *s, ir_value descriptor)
{
    const stage_known_descriptor *known = find_known(s, descriptor);
    return known ? known->index : descriptor;
}

static bool has_fixed_descriptors(const stage_lowering *s, const ir_function *f, const access *a)
{
    for (unsigned i = 0; i < a->descriptor_count; i++) {
        if (!ir_is(f, distinguishing_value(s, a->srcs[i]), ir_op_const))
            return false;
    }
    return true;
}

static ir_value access_as_first_lane(ir_builder *b, const stage_lowering *s, access *a)
{
    for (unsigned i = 0; i < a->descriptor_count; i++) {
        const stage_known_descriptor *known = find_known(s, a->srcs[i]);
        ir_value first = read_first_lane(b, known ? known->index : a->srcs[i], NULL);
        a->srcs[i] = known ? load_descriptor(b, s, known, first) : first;
    }
    return build_access(b, s, a);
}

static ir_value access_in_turns(ir_builder *b, const stage_lowering *s, access *a)
{
    if (!s->interface->non_uniform_accesses++)
        s->interface->first_non_uniform_line = a->inst.line;

    ir_value loop = ir_begin_loop(b), agrees = ir_bool(b, true), firsts[2];
    for (unsigned i = 0; i < a->descriptor_count; i++)
        firsts[i] = read_first_lane(b, distinguishing_value(s, a->srcs[i]), &agrees);
    bool all_agree = ir_is(b->function, agrees, ir_op_const);
    if (!all_agree)
        ir_begin_if(b, agrees);
    for (unsigned i = 0; i < a->descriptor_count; i++) {
        const stage_known_descriptor *known = find_known(s, a->srcs[i]);
        a->srcs[i] = known ? load_descriptor(b, s, known, firsts[i]) : firsts[i];
    }
    ir_value result = build_access(b, s, a);
    ir_break(b, loop);
    if (!all_agree)
        ir_end(b);
    ir_end(b);
    return result;
}

static ir_value lower_access(ir_builder *b, const stage_lowering *s, const ir_inst *inst,
                             const ir_value *srcs)
{
    access a = {*inst, {0}, 1, inst->imm.memory.access & IR_ACCESS_NON_UNIFORM};
    memcpy(a.srcs, srcs, inst->src_count * sizeof *srcs);
    if (ir_is_image_op(inst)) {
        ir_image image = ir_unpack_image(inst, srcs);
        /* A query only computes with the descriptor, which each lane can do with its own. */
        a.descriptor_count =
            ir_is_image_query(image.form.kind) ? 0 : 1 + !!image.slots[IR_SLOT_SAMPLER];
        a.is_non_uniform = image.form.access & IR_ACCESS_NON_UNIFORM;
    }
    if (has_fixed_descriptors(s, b->function, &a))
        return build_access(b, s, &a);
    /* Otherwise the lanes that get here agree, though those that computed the index may not have.
     */
    return a.is_non_uniform ? access_in_turns(b, s, &a) : access_as_first_lane(b, s, &a);
}

static ir_value read_push_dword(ir_builder *b, const stage_lowering *s, uint32_t dword)
{
    if (s->kernel_arguments)
        return stage_load_kernel_argument(b, s, s->interface->push_constant_offset + 4 * dword);
    if (s->push_dword[dword])
        return stage_read_argument(b, s->push_dword[dword]);
    return load_dword(b, read_address(b, s, s->push_address), 4 * dword);
}

/* Reads whole dwords, which is all that scalar loads can do. */
static ir_value read_push_bytes(ir_builder *b, const stage_lowering *s, uint32_t first,
                                unsigned size)
{
    unsigned piece = 1u << lowest_bit(first | size | 4), count = 0;
    ir_value pieces[IR_MAX_SIZE];
    for (uint32_t at = first; at < first + size; at += piece) {
        ir_value dword = read_push_dword(b, s, at / 4);
        pieces[count++] = piece == 4 ? dword : ir_extract(b, dword, at % 4, piece);
    }
    return count == 1 ? pieces[0] : ir_concat(b, pieces, count);
}

static ir_value lower_push_load(ir_builder *b, const stage_lowering *s, const ir_inst *load,
                                ir_value offset)
{
    uint32_t first;
    if (find_push_offset(b->function, load, offset, &first))
        return read_push_bytes(b, s, first, load->size);
    stage_argument block = s->kernel_arguments ? s->kernel_arguments : s->push_address;
    ir_memory place = {.offset = s->interface->push_constant_offset + load->imm.memory.offset,
                       .align = MIN(load->imm.memory.align, 4)};
    return load_read_only(b, read_address(b, s, block), offset, load->size, place);
}

/* Most accesses to buffers stay as they are, and so need not meet the rules again. */
static bool is_plain_access(const ir_builder *b, const stage_lowering *s, const ir_inst *inst,
                            ir_value descriptor)
{
    return !(inst->imm.memory.access & IR_ACCESS_NON_UNIFORM) && !b->function->robust_buffers &&
           ir_is(b->function, distinguishing_value(s, descriptor), ir_op_const);
}

ir_value stage_lower_resources(ir_builder *b, const ir_inst *inst, const ir_value *srcs,
                               stage_lowering *s)
{
    if (inst->op == ir_op_descriptor || inst->op == ir_op_sampler)
        return lower_descriptor(b, s, inst, srcs[0]);
    if (inst->op == ir_op_buffer_size)
        return ir_extract(b, srcs[0], 8, 4);
    if (ir_is_image_op(inst) ||
        (ir_has_property(inst, IR_IS_MEMORY) && inst->imm.memory.space == IR_SPACE_BUFFER &&
         !is_plain_access(b, s, inst, srcs[0])))
        return lower_access(b, s, inst, srcs);
    if (inst->op == ir_op_load && inst->imm.memory.space == IR_SPACE_PUSH)
        return lower_push_load(b, s, inst, srcs[1]);
    return ir_build_copy(b, inst, srcs);
}
