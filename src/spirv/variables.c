/* Decide where each variable lives, and make the pointer to it.
 *
 * A variable gets its place when it is first used, so that what specialisation has left unused
 * takes no memory. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

enum {
    LAST_PASS = 3,
    MAX_PROMOTED_LEAVES = 1024,
    MIN_TABLE_LEAVES = 17,
    BUFFER_ALIGN = 4, /* all that a descriptor promises */
    MAX_ALIGN = 16
};

bool spirv_is_buffer(const spirv_variable *variable)
{
    return variable->storage_class == SpvStorageClassUniform ||
           variable->storage_class == SpvStorageClassStorageBuffer;
}

bool spirv_is_uniform_buffer(const spirv_variable *variable)
{
    const spirv_type *type = variable->type;
    const spirv_type *block = type->kind == SPIRV_ARRAY ? type->element : type;
    return variable->storage_class == SpvStorageClassUniform && !block->is_buffer_block;
}

void spirv_read_variable(spirv_translator *t, uint32_t function)
{
    spirv_type *pointer = spirv_result_type(t);
    spirv_variable *variable = ARENA_NEW(t->arena, spirv_variable, 1);

    *variable = (spirv_variable){.id = spirv_word(t, 2),
                                 .storage_class = spirv_word(t, 3),
                                 .initializer = spirv_length(t->inst) > 4 ? t->inst[4] : 0,
                                 .type = spirv_pointee(t, pointer),
                                 .function = function};
    if (variable->storage_class != pointer->storage_class ||
        (variable->storage_class == SpvStorageClassFunction) != (function != 0))
        spirv_invalid(t, "the variable has the wrong storage class");
    variable->writes = variable->initializer != 0;
    variable->stored_id = variable->initializer;

    spirv_id *info = spirv_declare(t, variable->id, SPIRV_ID_VARIABLE);
    info->variable = variable;
    info->value.type = pointer;
    if (function)
        return;
    if (spirv_is_buffer(variable) || variable->storage_class == SpvStorageClassUniformConstant) {
        spirv_find_decoration(t, variable->id, SpvDecorationDescriptorSet, &variable->set);
        spirv_find_decoration(t, variable->id, SpvDecorationBinding, &variable->binding);
    }
    if (variable->storage_class == SpvStorageClassWorkgroup)
        t->has_workgroup_blocks |= variable->type->is_block;
    ARRAY_PUSH(t->arena, &t->globals, variable);
}

/* Large variables are aligned for the widest access. */
static uint32_t allocate(spirv_translator *t, uint32_t *used, const spirv_type *type)
{
    uint32_t address = align_up(*used, type->bytes >= MAX_ALIGN ? MAX_ALIGN : MAX(type->align, 4));
    if (!type->bytes && type->leaves)
        spirv_invalid(t, "the variable has no size");
    if ((uint64_t)address + type->bytes > SPIRV_MAX_MEMORY)
        spirv_unsupported(t, "variables of more than %d bytes in all", SPIRV_MAX_MEMORY);
    *used = align_up(address + type->bytes, 4);
    return address;
}

/* Blocks in workgroup memory all start at zero: they are views of the same bytes. */
static void place_shared(spirv_translator *t, spirv_variable *variable)
{
    uint32_t used = variable->type->is_block ? 0 : t->f->shared_bytes;
    if (t->stage != WAVEC_STAGE_COMPUTE)
        spirv_invalid(t, "only a compute shader has workgroup variables");
    variable->space = IR_SPACE_SHARED;
    variable->address = allocate(t, &used, variable->type);
    t->f->shared_bytes = MAX(t->f->shared_bytes, used);
}

/* Whether its only write gives it a constant, as compilers write their lookup tables. To read it
 * before that write is undefined, so the order does not matter. */
static bool is_table(const spirv_translator *t, const spirv_variable *variable)
{
    if (variable->writes != 1 || !variable->stored_id ||
        variable->type->leaves < MIN_TABLE_LEAVES || variable->type->has_wide_leaves)
        return false;
    const spirv_id *stored = spirv_id_at(t, variable->stored_id);
    return stored->kind == SPIRV_ID_CONSTANT && stored->value.type == variable->type;
}

static void place_local(spirv_translator *t, spirv_variable *variable)
{
    spirv_type *type = variable->type;
    bool may_need_scratch = t->pass >= LAST_PASS && spirv_select_cost(type) > SPIRV_MAX_SELECTS;

    if (is_table(t, variable)) {
        variable->space = IR_SPACE_CONSTANT;
    } else if (variable->needs_scratch || may_need_scratch || type->leaves > MAX_PROMOTED_LEAVES) {
        variable->space = IR_SPACE_SCRATCH;
        variable->address = allocate(t, &t->f->scratch_bytes, type);
    } else {
        variable->space = SPIRV_IN_SLOTS;
        variable->address = spirv_slots_of(t, variable->id, type, variable->function);
    }
}

static void place_interface(spirv_translator *t, spirv_variable *variable)
{
    bool is_promoted = variable->storage_class == SpvStorageClassOutput &&
                       t->stage != WAVEC_STAGE_TESSELLATION_CONTROL;

    if (!variable->io) {
        spirv_lay_out_interface(t, variable);
        if (is_promoted)
            ARRAY_PUSH(t->arena, &t->outputs, variable);
    }
    variable->space = is_promoted ? SPIRV_IN_SLOTS : SPIRV_IN_INTERFACE;
    if (is_promoted)
        variable->address = spirv_slots_of(t, variable->id, variable->type, 0);
}

static void place(spirv_translator *t, spirv_variable *variable)
{
    if (variable->address_pass == t->pass)
        return;
    if (variable->type->unsupported)
        spirv_unsupported(t, "%s", variable->type->unsupported);

    variable->address_pass = t->pass;
    variable->address = 0;
    switch (variable->storage_class) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate: place_local(t, variable); break;
    case SpvStorageClassWorkgroup: place_shared(t, variable); break;
    case SpvStorageClassInput:
    case SpvStorageClassOutput: place_interface(t, variable); break;
    case SpvStorageClassUniformConstant:
        if (!variable->type->descriptors)
            spirv_invalid(t, "%%%u is not an image, a sampler or an array of them", variable->id);
        variable->space = SPIRV_IN_DESCRIPTORS;
        break;
    case SpvStorageClassPushConstant: variable->space = IR_SPACE_PUSH; break;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer: variable->space = IR_SPACE_BUFFER; break;
    default: spirv_unsupported(t, "variables of storage class %u", variable->storage_class);
    }
}

ir_value spirv_descriptor(spirv_translator *t, const spirv_variable *variable, ir_value index)
{
    ir_imm imm = {.binding = {variable->set, variable->binding}};
    if (!ir_is(t->f, index, ir_op_const))
        spirv_stop_discarded(t);
    return ir_build(t->b, ir_op_descriptor, 16, &index, 1, imm);
}

/* The pointer needs nothing from the IR, so it is valid everywhere. It gets its descriptor, or the
 * address of its table, when it is followed. */
void spirv_build_variable(spirv_translator *t, uint32_t id)
{
    spirv_id *info = &t->ids[id];
    spirv_variable *variable = info->variable;
    spirv_pointer *p = ARENA_NEW(t->arena, spirv_pointer, 1);

    if (variable->function && variable->function != t->function)
        spirv_invalid(t, "%%%u is a variable of another function", id);
    place(t, variable);
    *p = (spirv_pointer){.pointee = variable->type,
                         .variable = variable,
                         .offset = variable->space == SPIRV_IN_SLOTS ? 0 : variable->address,
                         .stride = 1,
                         .space = variable->space,
                         .qualifiers = info->qualifiers,
                         .align = spirv_is_buffer(variable) ? BUFFER_ALIGN : MAX_ALIGN};
    if (spirv_is_uniform_buffer(variable) || p->space == IR_SPACE_PUSH ||
        p->space == IR_SPACE_CONSTANT)
        p->qualifiers = SPIRV_NON_WRITABLE;
    if (p->space == IR_SPACE_SHARED && !t->has_workgroup_blocks)
        p->qualifiers |= SPIRV_IGNORES_STRIDES;
    info->value.pointer = p;
    info->region = t->constant_region;
}

const spirv_variable *spirv_promoted_variable(spirv_translator *t, uint32_t root)
{
    const spirv_id *info = &t->ids[root];
    spirv_variable *variable = NULL;

    if (info->kind == SPIRV_ID_VARIABLE)
        variable = info->variable;
    else if (info->kind == SPIRV_ID_PARAMETER && spirv_value_of(t, root)->pointer)
        variable = info->value.pointer->variable;
    if (!variable || variable->type->unsupported)
        return NULL;
    place(t, variable);
    return variable->space == SPIRV_IN_SLOTS ? variable : NULL;
}

void spirv_initialize_variable(spirv_translator *t, spirv_variable *variable)
{
    if (!variable->initializer || variable->type->unsupported)
        return;
    const spirv_pointer *p = spirv_value_of(t, variable->id)->pointer;
    if (p->space != IR_SPACE_CONSTANT)
        spirv_store(t, p, (ir_memory){0}, spirv_leaves_of(t, variable->initializer, p->pointee));
}

/* Invocations take turns to clear the first `bytes`, a multiple of 16. */
static void clear_shared_memory(spirv_translator *t, uint32_t bytes)
{
    ir_builder *b = t->b;
    const uint32_t *size = t->f->workgroup_size;
    ir_value index = spirv_built_in(t, SpvBuiltInLocalInvocationIndex, 0);
    ir_value start = with_int(b, ir_op_imul, index, MAX_ALIGN);
    ir_value zero = ir_const(b, 8, 0);
    ir_value zeros = ir_concat(b, (ir_value[]){zero, zero}, 2);
    ir_memory memory = {.space = IR_SPACE_SHARED, .align = MAX_ALIGN};

    ir_value loop = ir_begin_loop(b);
    ir_value offset = ir_loop_phi(b, start);
    ir_begin_if(b, with_int(b, ir_op_uge, offset, bytes));
    ir_break(b, loop);
    ir_end(b);
    ir_build(b, ir_op_store, IR_VOID, (ir_value[]){IR_NONE, offset, zeros}, 3,
             (ir_imm){.memory = memory});
    ir_set_back_edge(b, offset,
                     with_int(b, ir_op_iadd, offset, size[0] * size[1] * size[2] * MAX_ALIGN));
    ir_end(b);
    spirv_barrier(t, IR_SCOPE_WORKGROUP, IR_SCOPE_WORKGROUP,
                  SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask);
}

/* A module may hold the outputs of other entry points too. */
static bool is_in_interface(spirv_translator *t, uint32_t id)
{
    spirv_inst entry = t->entry_point;
    uint32_t word = 3;

    spirv_spend(t, spirv_length(entry));
    while (spirv_word_of(t, entry, word++) >> 24)
        continue; /* the name */
    while (word < spirv_length(entry) && entry[word] != id)
        word++;
    return word < spirv_length(entry);
}

/* The invocations of a control shader share the work, and may then read each other's. */
static void initialize_output(spirv_translator *t, spirv_variable *variable)
{
    spirv_pointer p = *spirv_value_of(t, variable->id)->pointer;
    const ir_value *leaves = spirv_leaves_of(t, variable->initializer, p.pointee);

    if (spirv_awaits_vertex(&p)) {
        for (uint32_t i = variable->io_count; i < p.pointee->leaves; i++) {
            if (leaves[i] != leaves[i - variable->io_count])
                spirv_unsupported(t, "initialisers that differ between the vertices of a patch");
        }
        p.base = spirv_system_value(t, IR_INVOCATION_ID);
        p.pointee = p.pointee->element;
    }
    spirv_store(t, &p, (ir_memory){0}, leaves);
    if (p.space == SPIRV_IN_INTERFACE)
        spirv_barrier(t, IR_SCOPE_WORKGROUP, IR_SCOPE_WORKGROUP,
                      SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsOutputMemoryMask);
}

/* Vulkan allows workgroup variables no initialiser but null. Those that have it come first. */
void spirv_initialize_globals(spirv_translator *t)
{
    ARRAY_EACH (spirv_variable *, variable, &t->globals) {
        uint32_t storage = (*variable)->storage_class;
        if (!(*variable)->initializer)
            continue;
        if (storage == SpvStorageClassPrivate)
            spirv_initialize_variable(t, *variable);
        else if (storage == SpvStorageClassWorkgroup && t->stage == WAVEC_STAGE_COMPUTE)
            place(t, *variable);
        else if (storage == SpvStorageClassOutput && is_in_interface(t, (*variable)->id))
            initialize_output(t, *variable);
    }
    if (t->f->shared_bytes) {
        t->f->shared_bytes = align_up(t->f->shared_bytes, MAX_ALIGN);
        clear_shared_memory(t, t->f->shared_bytes);
    }
}
