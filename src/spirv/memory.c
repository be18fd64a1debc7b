/* Loads and stores. A composite is taken apart down to its vectors, and each of those is one access
 * that carries all that is known of it. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

enum { MAX_ALIGN = 16 };

static uint32_t lowest_set(uint32_t bits)
{
    bits |= MAX_ALIGN;
    return bits & -bits;
}

/* Vulkan aligns every scalar to its size, whatever the layout. */
static uint8_t alignment(const spirv_translator *t, const spirv_pointer *p, uint32_t promised)
{
    uint32_t index_bits = p->index ? ir_def(t->f, p->index)->bounds.mask : 0;
    uint32_t known = lowest_set(p->align | index_bits | p->offset);
    bool is_laid_out_here = p->space != IR_SPACE_BUFFER && p->space != IR_SPACE_GLOBAL;

    if (p->variable && is_laid_out_here && !p->index)
        return (uint8_t)known;
    return (uint8_t)MAX(MAX(known, promised), p->pointee->align);
}

static ir_memory describe(const spirv_translator *t, const spirv_pointer *p, ir_memory memory)
{
    unsigned qualifiers = p->qualifiers;
    unsigned may_change = SPIRV_COHERENT | SPIRV_VOLATILE | SPIRV_ALIASED;
    bool is_device_memory = p->space == IR_SPACE_BUFFER || p->space == IR_SPACE_GLOBAL;

    memory.offset = p->offset;
    memory.space = p->space;
    memory.align = alignment(t, p, memory.align);
    if (qualifiers & SPIRV_VOLATILE && (is_device_memory || p->space == IR_SPACE_SHARED))
        memory.access |= IR_ACCESS_VOLATILE;
    if (is_device_memory && qualifiers & (SPIRV_COHERENT | SPIRV_VOLATILE))
        memory.scope = IR_SCOPE_DEVICE;
    if (qualifiers & SPIRV_NON_WRITABLE && !(qualifiers & may_change) && !memory.scope &&
        !(memory.access & IR_ACCESS_VOLATILE) && p->space != IR_SPACE_SHARED &&
        p->space != IR_SPACE_SCRATCH)
        memory.access |= IR_ACCESS_READ_ONLY;
    if (qualifiers & SPIRV_RESTRICT && is_device_memory)
        memory.access |= IR_ACCESS_RESTRICT;
    if (qualifiers & SPIRV_NON_UNIFORM && p->space == IR_SPACE_BUFFER)
        memory.access |= IR_ACCESS_NON_UNIFORM;
    if (!(qualifiers & SPIRV_MAY_WRAP) && p->offset <= INT32_MAX)
        memory.access |= IR_ACCESS_NO_WRAP;
    return memory;
}

static spirv_table *table_of(spirv_translator *t, const spirv_pointer *p)
{
    bool is_table = p->space == IR_SPACE_CONSTANT && p->variable;
    return is_table ? spirv_constant_table(t, p->variable->stored_id) : NULL;
}

static bool may_fault(const spirv_translator *t, const spirv_pointer *p)
{
    bool is_checked = p->space == IR_SPACE_BUFFER && t->f->target.checks_scalar_loads;
    return p->space == IR_SPACE_GLOBAL || (p->index && !is_checked);
}

ir_value spirv_access(spirv_translator *t, ir_op op, unsigned size, const spirv_pointer *p,
                      ir_memory access, const ir_value *data, unsigned count)
{
    if (p->space == SPIRV_IN_IMAGE)
        return spirv_access_texel(t, op, p, access, data, count);

    ir_value srcs[4] = {p->base, p->index ? p->index : ir_u32(t->b, 0)};
    ir_imm imm = {.memory = describe(t, p, access)};
    spirv_table *table = table_of(t, p);

    if (p->space == IR_SPACE_BUFFER && !p->base)
        spirv_invalid(t, "an array of buffers cannot be accessed whole");
    if (op != ir_op_load) {
        if (p->space >= IR_SPACE_CONSTANT)
            spirv_invalid(t, "the memory is read-only");
        imm.memory.access &= ~IR_ACCESS_READ_ONLY;
    }
    if (table)
        imm.memory.offset += spirv_table_address(t, table);
    for (unsigned i = 0; i < count; i++)
        srcs[2 + i] = data[i];

    bool is_seen = op != ir_op_load && p->space != IR_SPACE_SCRATCH;
    if (!is_seen && may_fault(t, p))
        spirv_stop_discarded(t);
    spirv_guard guard = spirv_begin_guard(t, is_seen ? spirv_is_alive(t) : IR_NONE);
    return spirv_end_guard(t, guard, ir_build(t->b, op, size, srcs, 2 + count, imm));
}

static bool is_one_access(const spirv_pointer *p)
{
    const spirv_type *type = p->pointee;
    return type->kind <= SPIRV_FLOAT || type->kind >= SPIRV_POINTER ||
           (type->kind == SPIRV_VECTOR && !p->component_stride);
}

/* What an instruction promises of alignment holds for the start of the whole composite. */
static ir_memory access_to_part(ir_memory access, const spirv_pointer *whole,
                                const spirv_pointer *part)
{
    if (access.align)
        access.align = (uint8_t)lowest_set(access.align | (part->offset - whole->offset));
    return access;
}

static unsigned size_in_memory(unsigned size)
{
    return size == IR_BOOL ? 4 : size;
}

static ir_value read_table(spirv_translator *t, const spirv_table *table, uint64_t offset,
                           unsigned size)
{
    uint64_t bits = 0;
    if (size > 8 || offset + size > table->size)
        return ir_undef(t->b, size);
    for (unsigned i = 0; i < size; i++)
        bits |= (uint64_t)table->bytes[offset + i] << 8 * i;
    return ir_const(t->b, size, bits);
}

static void load_once(spirv_translator *t, const spirv_pointer *p, ir_memory access,
                      ir_value *leaves)
{
    const uint8_t *sizes = spirv_leaf_sizes(t, p->pointee);
    const spirv_table *table = p->index ? NULL : table_of(t, p);
    ir_value whole =
        table ? IR_NONE : spirv_access(t, ir_op_load, p->pointee->bytes, p, access, NULL, 0);

    for (uint32_t i = 0, byte = 0; i < p->pointee->leaves; i++) {
        unsigned size = size_in_memory(sizes[i]);
        leaves[i] = table ? read_table(t, table, (uint64_t)p->offset + byte, size)
                          : ir_extract(t->b, whole, byte, size);
        if (sizes[i] == IR_BOOL)
            leaves[i] = with_int(t->b, ir_op_ine, leaves[i], 0);
        byte += size;
    }
}

void spirv_load(spirv_translator *t, const spirv_pointer *p, ir_memory access, ir_value *leaves)
{
    spirv_spend(t, 1);
    if (p->space == SPIRV_IN_SLOTS) {
        spirv_load_promoted(t, p, leaves);
    } else if (p->space == SPIRV_IN_INTERFACE) {
        spirv_load_interface(t, p, leaves);
    } else if (p->space == SPIRV_IN_DESCRIPTORS && is_one_access(p)) {
        spirv_load_handle(t, p, leaves);
    } else if (is_one_access(p)) {
        load_once(t, p, access, leaves);
    } else {
        for (uint32_t i = 0; i < p->pointee->length; i++) {
            spirv_pointer part = *p;
            spirv_step_to_part(&part, i);
            spirv_load(t, &part, access_to_part(access, p, &part), leaves);
            leaves += part.pointee->leaves;
        }
    }
}

static void store_once(spirv_translator *t, const spirv_pointer *p, ir_memory access,
                       const ir_value *leaves)
{
    ir_value parts[SPIRV_MAX_VECTOR];
    for (uint32_t i = 0; i < p->pointee->leaves; i++) {
        bool is_bool = size_of(t->b, leaves[i]) == IR_BOOL;
        parts[i] = is_bool ? ir_convert(t->b, ir_op_zext, 4, leaves[i]) : leaves[i];
    }
    ir_value data = p->pointee->leaves > 1 ? ir_concat(t->b, parts, p->pointee->leaves) : parts[0];
    spirv_access(t, ir_op_store, IR_VOID, p, access, &data, 1);
}

void spirv_store(spirv_translator *t, const spirv_pointer *p, ir_memory access,
                 const ir_value *leaves)
{
    spirv_spend(t, 1);
    if (p->space == SPIRV_IN_SLOTS) {
        spirv_store_promoted(t, p, leaves);
    } else if (p->space == SPIRV_IN_INTERFACE) {
        spirv_store_interface(t, p, leaves);
    } else if (is_one_access(p)) {
        store_once(t, p, access, leaves);
    } else {
        for (uint32_t i = 0; i < p->pointee->length; i++) {
            spirv_pointer part = *p;
            spirv_step_to_part(&part, i);
            spirv_store(t, &part, access_to_part(access, p, &part), leaves);
            leaves += part.pointee->leaves;
        }
    }
}

ir_memory spirv_read_memory_operands(spirv_translator *t, uint32_t *word)
{
    ir_memory access = {0};
    if (*word >= spirv_length(t->inst))
        return access;

    uint32_t mask = t->inst[(*word)++];
    if (mask & SpvMemoryAccessVolatileMask) {
        access.access |= IR_ACCESS_VOLATILE;
        access.scope = IR_SCOPE_DEVICE;
    }
    if (mask & SpvMemoryAccessNontemporalMask)
        access.access |= IR_ACCESS_NON_TEMPORAL;
    if (mask & SpvMemoryAccessAlignedMask) {
        uint32_t align = spirv_word(t, (*word)++);
        access.align = align ? (uint8_t)lowest_set(align) : 0;
    }
    uint32_t scoped =
        SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask;
    for (unsigned i = count_ones(mask & scoped); i; i--) {
        ir_scope scope = spirv_scope_operand(t, (*word)++);
        access.scope = MAX((ir_scope)access.scope, scope);
    }
    return access;
}

/* Most loads and stores are of a whole promoted variable, or of a fixed part within its bounds.
 * Returns the first slot of that, or else 0. */
static uint32_t plain_slot(const spirv_pointer *p, const spirv_type *type)
{
    bool is_plain = p && p->space == SPIRV_IN_SLOTS && p->pointee == type && !p->index &&
                    !p->cooperative && !p->is_past_end;
    return is_plain ? p->variable->address + p->offset : 0;
}

void spirv_translate_load(spirv_translator *t)
{
    spirv_type *type = spirv_result_type(t);
    ir_value *leaves = spirv_new_leaves(t, type);
    uint32_t slot = plain_slot(spirv_value_of(t, spirv_word(t, 3))->pointer, type);

    if (slot) {
        for (uint32_t i = 0; i < type->leaves; i++)
            leaves[i] = spirv_read_slot(t, slot + i);
    } else {
        spirv_pointer p = spirv_pointer_operand(t, 3);
        uint32_t word = 4;
        if (type != p.pointee)
            spirv_check_same_shape(t, type, p.pointee);
        spirv_load(t, &p, spirv_read_memory_operands(t, &word), leaves);
    }
    spirv_set_result(t, type, leaves);
}

void spirv_translate_store(spirv_translator *t)
{
    const spirv_pointer *known = spirv_value_of(t, spirv_word(t, 1))->pointer;
    const spirv_value *value = spirv_value_of(t, spirv_word(t, 2));

    /* A store to a part is of interest to unrolling. */
    if (!value->pointer && plain_slot(known, value->type) && value->type == known->variable->type) {
        for (uint32_t i = 0; i < known->variable->io_count; i++)
            spirv_note_output(t, &known->variable->io[i]);
        spirv_write_slots(t, known->variable->address, value->leaves, value->type->leaves);
        return;
    }
    spirv_pointer p = spirv_pointer_operand(t, 1);
    uint32_t word = 3;
    if (p.space == IR_SPACE_CONSTANT && t->inst[2] == p.variable->stored_id)
        return; /* the write that makes it a table */
    const ir_value *leaves = spirv_operand(t, 2, p.pointee);
    spirv_store(t, &p, spirv_read_memory_operands(t, &word), leaves);
}

/* One set of memory operands serves both sides. */
void spirv_translate_copy_memory(spirv_translator *t)
{
    spirv_pointer to = spirv_pointer_operand(t, 1);
    spirv_pointer from = spirv_pointer_operand(t, 2);
    uint32_t word = 3;
    ir_memory writing = spirv_read_memory_operands(t, &word);
    ir_memory reading =
        word < spirv_length(t->inst) ? spirv_read_memory_operands(t, &word) : writing;
    ir_value *leaves = spirv_new_leaves(t, from.pointee);

    spirv_check_same_shape(t, to.pointee, from.pointee);
    spirv_load(t, &from, reading, leaves);
    spirv_store(t, &to, writing, leaves);
}
