/* Select what passes data between the stages of a pipeline: exports, messages, and accesses to
 * vertex buffers and rings. */
#include "select/address.h"

enum { DESCRIPTOR, INDEX, LANE_OFFSET, WAVE_OFFSET, DATA };

static bool is_wanted(const selector *s, ir_value value)
{
    return value && !ir_is(s->f, value, ir_op_undef);
}

void sel_export(selector *s, const ir_inst *inst)
{
    ir_export wanted = inst->imm.export;
    mir_inst *out = mir_new_inst(s->program, export, 0, 4);
    for (unsigned i = 0; i < 4; i++) {
        ir_value value = ir_srcs(s->f, inst)[i];
        if (is_wanted(s, value))
            mir_srcs(out)[i] = sel_vector(s, value);
    }
    /* From GFX11 on, the target's format alone says that channels are packed. */
    bool is_old = s->chip->generation < GFX11;
    out->mods.exp = (isa_export_mods){.target = wanted.target,
                                      .compressed = wanted.packed && is_old,
                                      .done = wanted.done,
                                      .valid_mask = wanted.valid_mask && is_old};
    sel_append(s, out);
}

void sel_send_message(selector *s, const ir_inst *inst)
{
    ir_value payload = ir_srcs(s->f, inst)[0];
    mir_inst *message = mir_new_inst(s->program, s_sendmsg, 0, payload != IR_NONE);
    if (payload)
        mir_srcs(message)[0] = mir_fixed(sel_to_sgprs(s, sel_scalar(s, payload)), ISA_M0);
    message->mods.imm = inst->imm.index;
    sel_append(s, message);
}

static mir_operand wave_offset(selector *s, ir_value value)
{
    enum { LARGEST_INLINE = 64 };
    mir_operand offset = is_wanted(s, value) ? sel_scalar(s, value) : mir_u32(0);
    if (mir_is_const(offset) && !offset.value)
        return sel_no_scalar_offset(s);
    bool is_inline =
        mir_is_const(offset) && offset.value <= LARGEST_INLINE && s->chip->generation < GFX12;
    return is_inline ? offset : sel_to_sgprs(s, offset);
}

/* What the instruction cannot hold joins the lane's offset, as the wave's is not swizzled. */
static void set_lane_address(selector *s, const ir_inst *inst, unsigned byte, mir_inst *access)
{
    const ir_value *srcs = ir_srcs(s->f, inst);
    isa_memory_mods *mods = &access->mods.memory;
    uint32_t constant = inst->imm.element.offset + byte;
    mir_operand offset =
        is_wanted(s, srcs[LANE_OFFSET]) ? sel_operand(s, srcs[LANE_OFFSET]) : mir_u32(0);
    if (mir_is_const(offset)) {
        constant += offset.value;
        offset = mir_u32(0);
    }
    mods->offset = (int32_t)(constant & s->chip->max_buffer_offset);
    offset = sel_add(s, offset, mir_u32(constant & ~s->chip->max_buffer_offset), true);
    mods->offen = !mir_is_const(offset) || offset.value;
    mods->idxen = srcs[INDEX] != IR_NONE;

    mir_operand parts[2];
    unsigned count = 0;
    if (mods->idxen)
        parts[count++] = sel_vector(s, srcs[INDEX]);
    if (mods->offen)
        parts[count++] = sel_to_vgprs(s, offset);
    if (count)
        mir_srcs(access)[1] = sel_join(s, (mir_list){parts, count});
}

static isa_op element_op(const ir_inst *inst, unsigned bytes)
{
    /* By whether it stores, and then by the bytes or the dwords. */
    static const uint16_t narrow[2][2] = {{buffer_load_u8, buffer_load_u16},
                                          {buffer_store_b8, buffer_store_b16}};
    static const uint16_t plain[2][4] = {
        {buffer_load_b32, buffer_load_b64, buffer_load_b96, buffer_load_b128},
        {buffer_store_b32, buffer_store_b64, buffer_store_b96, buffer_store_b128}};
    static const uint16_t typed[2][4] = {{tbuffer_load_format_x, tbuffer_load_format_xy,
                                          tbuffer_load_format_xyz, tbuffer_load_format_xyzw},
                                         {tbuffer_store_format_x, tbuffer_store_format_xy,
                                          tbuffer_store_format_xyz, tbuffer_store_format_xyzw}};
    bool stores = inst->op == ir_op_store_element;
    if (bytes < 4)
        return narrow[stores][bytes - 1];
    return (inst->imm.element.format ? typed : plain)[stores][bytes / 4 - 1];
}

/* Not yet emitted, and without its data. */
static mir_inst *new_element_access(selector *s, const ir_inst *inst, unsigned byte, unsigned bytes)
{
    ir_element element = inst->imm.element;
    isa_op op = element_op(inst, bytes);
    mir_inst *access =
        mir_new_inst(s->program, op, isa_info(op)->def_count, isa_info(op)->src_count);
    /* A ring that this shader only reads has still been written past the first-level cache. */
    ir_memory memory = {.scope = element.scope, .access = element.access & ~IR_ACCESS_READ_ONLY};
    sel_set_access_bits(s, memory, access);
    access->flags |= element.access & IR_ACCESS_READ_ONLY ? MIR_READ_ONLY : 0;
    access->mods.memory.format = element.format;

    mir_srcs(access)[0] = sel_to_sgprs(s, sel_scalar(s, ir_srcs(s->f, inst)[DESCRIPTOR]));
    set_lane_address(s, inst, byte, access);
    mir_srcs(access)[2] = wave_offset(s, ir_srcs(s->f, inst)[WAVE_OFFSET]);
    return access;
}

/* GFX6 has no plain access of three dwords. */
static unsigned first_piece_bytes(const selector *s, const ir_inst *inst, unsigned bytes)
{
    return isa_has_op(s->chip, element_op(inst, bytes)) ? bytes : 8;
}

static mir_operand load_piece(selector *s, const ir_inst *inst, unsigned byte, unsigned bytes)
{
    mir_inst *load = new_element_access(s, inst, byte, bytes);
    mir_defs(load)[0] = mir_new_temp(s->program, MIR_VGPR, bytes);
    return mir_defs(sel_append(s, load))[0];
}

mir_operand sel_load_element(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    unsigned bytes = inst->size;
    if (bytes > 4)
        bytes = MIN(bytes, align_up(highest_bit(sel_usage_of(s, value).bytes | 1) + 1, 4));
    unsigned first_bytes = first_piece_bytes(s, inst, bytes);
    mir_operand first = load_piece(s, inst, 0, first_bytes);
    if (first_bytes == inst->size)
        return first;

    mir_operand dwords[4];
    const mir_operand *loaded = first_bytes > 4 ? sel_split(s, first) : &first;
    for (unsigned i = 0; i < inst->size / 4; i++) {
        dwords[i] = 4 * i < first_bytes ? loaded[i]
                    : 4 * i < bytes     ? load_piece(s, inst, 4 * i, 4)
                                        : mir_undef(MIR_VGPR, 4);
    }
    return sel_from_dwords(s, value, (mir_list){dwords, inst->size / 4});
}

void sel_store_element(selector *s, const ir_inst *inst)
{
    ir_value data = ir_srcs(s->f, inst)[DATA];
    unsigned size = ir_size(s->f, data);
    for (unsigned byte = 0, bytes; byte < size; byte += bytes) {
        bytes = first_piece_bytes(s, inst, size - byte);
        mir_inst *store = new_element_access(s, inst, byte, bytes);
        mir_srcs(store)[3] = sel_store_data(s, data, byte, bytes);
        sel_append(s, store);
    }
}
