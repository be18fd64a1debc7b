/* Loads and stores of variables that have become values.
 *
 * A dynamic index reaches a known set of places. Few of them are told apart by selects. If all hold
 * constants, a load reads a table instead. Otherwise the variable needs scratch: see translate.c.
 */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

#include <string.h>

enum { MIN_TABLE_ENTRIES = 5 };

/* IR_NONE if the variable has no such leaf of that size, which only a wild index can ask for. */
static ir_value read_leaf(spirv_translator *t, const spirv_pointer *p, uint64_t leaf, unsigned size)
{
    const spirv_variable *variable = p->variable;
    if (leaf >= variable->type->leaves)
        return IR_NONE;

    ir_value value = spirv_read_slot(t, variable->address + (uint32_t)leaf);
    return size_of(t->b, value) == size ? value : IR_NONE;
}

static uint64_t leaf_at(const spirv_pointer *p, uint32_t index, uint32_t leaf)
{
    return p->offset + (uint64_t)index * p->stride + leaf;
}

uint32_t spirv_select_cost(const spirv_type *type)
{
    return type->has_wide_leaves ? type->bytes / 4 : type->leaves;
}

/* Outputs are few, and must end up in registers anyway. */
static bool is_cheap(const spirv_pointer *p)
{
    return p->variable->io ||
           (p->max_index + 1ull) * spirv_select_cost(p->pointee) <= SPIRV_MAX_SELECTS ||
           spirv_select_cost(p->variable->type) <= SPIRV_MAX_SELECTS;
}

static void ask_for_scratch(spirv_translator *t, const spirv_pointer *p)
{
    p->variable->needs_scratch = true;
    t->needs_another_pass = true;
}

static spirv_table *intern_table(spirv_translator *t, spirv_table table)
{
    spirv_spend(t, t->tables.count);
    ARRAY_EACH (spirv_table, known, &t->tables) {
        if (known->size == table.size && !memcmp(known->bytes, table.bytes, table.size))
            return known;
    }
    ARRAY_PUSH(t->arena, &t->tables, table);
    return &ARRAY_LAST(&t->tables);
}

/* Tabulates a scalar or a vector for each index, if all are constants. */
static bool load_from_table(spirv_translator *t, const spirv_pointer *p, ir_value *leaves)
{
    const spirv_type *type = p->pointee;
    unsigned size = type->scalar_size;
    uint32_t entries = p->max_index + 1;
    if (type->kind < SPIRV_INT || type->kind > SPIRV_VECTOR || size == IR_BOOL ||
        entries < MIN_TABLE_ENTRIES)
        return false;

    uint32_t count = entries * type->leaves;
    uint8_t *bytes = NULL;
    for (uint32_t i = 0; i < count; i++) {
        ir_value value = read_leaf(t, p, leaf_at(p, i / type->leaves, i % type->leaves), size);
        uint64_t bits = 0;
        spirv_spend(t, 1);
        if (!value || !ir_match_const(t->f, value, &bits))
            return false;
        if (!bytes)
            bytes = arena_alloc(t->arena, (size_t)count * size);
        for (unsigned byte = 0; byte < size; byte++)
            bytes[i * size + byte] = (uint8_t)(bits >> 8 * byte);
    }

    spirv_table *table = intern_table(t, (spirv_table){bytes, count * size, 0});
    spirv_pointer entry = {.pointee = p->pointee,
                           .index = with_int(t->b, ir_op_imul, p->index, type->bytes),
                           .offset = spirv_table_address(t, table),
                           .space = IR_SPACE_CONSTANT,
                           .qualifiers = SPIRV_NON_WRITABLE,
                           .align = 16};
    spirv_load(t, &entry, (ir_memory){0}, leaves);
    return true;
}

/* HLSL's entry points copy their inputs to an array, and then index that by vertex. */
static ir_value read_input_directly(spirv_translator *t, const spirv_pointer *p, uint32_t leaf,
                                    unsigned size)
{
    const ir_function *f = t->f;
    ir_imm imm = ir_def(f, read_leaf(t, p, leaf_at(p, 0, leaf), size))->imm;

    for (uint32_t index = 0; index <= p->max_index; index++) {
        ir_value value = read_leaf(t, p, leaf_at(p, index, leaf), size);
        uint64_t vertex;
        if (!ir_is(f, value, ir_op_input) || ir_def(f, value)->imm.bits != imm.bits ||
            !ir_match_const(f, ir_src(f, value, 0), &vertex) || vertex != index ||
            ir_src(f, value, 1))
            return IR_NONE;
    }
    return ir_build(t->b, ir_op_input, size, (ir_value[]){p->index, IR_NONE}, 2, imm);
}

static bool load_from_inputs(spirv_translator *t, const spirv_pointer *p, const uint8_t *sizes,
                             ir_value *leaves)
{
    if (!(SPIRV_READS_VERTICES >> t->stage & 1))
        return false;
    for (uint32_t i = 0; i < p->pointee->leaves; i++) {
        spirv_spend(t, p->max_index);
        leaves[i] = read_input_directly(t, p, i, sizes[i]);
        if (!leaves[i])
            return false;
    }
    return true;
}

static ir_value select_leaf(spirv_translator *t, const spirv_pointer *p, uint32_t leaf,
                            unsigned size)
{
    ir_value first = IR_NONE, result = IR_NONE;
    for (uint32_t index = 0; index <= p->max_index; index++) {
        ir_value value = read_leaf(t, p, leaf_at(p, index, leaf), size);
        if (!first)
            result = first = value;
        else if (value && value != first) /* which is what is left if no test holds */
            result = choose(t->b, with_int(t->b, ir_op_ieq, p->index, index), value, result);
    }
    return result ? result : ir_undef(t->b, size);
}

/* Returns the pointer to the matrix whose element `p` points at, and loads that. */
static spirv_pointer load_matrix(spirv_translator *t, const spirv_pointer *p, ir_value *matrix)
{
    spirv_pointer whole = *p;
    whole.pointee = p->cooperative;
    whole.cooperative = NULL;
    spirv_load_promoted(t, &whole, matrix);
    return whole;
}

void spirv_load_promoted(spirv_translator *t, const spirv_pointer *p, ir_value *leaves)
{
    const uint8_t *sizes = spirv_leaf_sizes(t, p->pointee);

    if (p->cooperative) {
        load_matrix(t, p, leaves);
        *leaves = spirv_matrix_element(t, p->cooperative, *leaves, p->base);
        return;
    }
    if (p->index && (load_from_table(t, p, leaves) || load_from_inputs(t, p, sizes, leaves)))
        return;
    if (p->index && !is_cheap(p)) {
        /* This pass will be thrown away. Until then, any value that does not fold will do. */
        ask_for_scratch(t, p);
        spirv_pointer stand_in = {
            .pointee = p->pointee, .index = p->index, .space = IR_SPACE_SCRATCH, .align = 1};
        spirv_load(t, &stand_in, (ir_memory){0}, leaves);
        return;
    }
    for (uint32_t i = 0; i < p->pointee->leaves; i++)
        leaves[i] = select_leaf(t, p, i, sizes[i]);
}

void spirv_store_promoted(spirv_translator *t, const spirv_pointer *p, const ir_value *leaves)
{
    const spirv_variable *variable = p->variable;

    if (p->cooperative) {
        ir_value matrix;
        spirv_pointer whole = load_matrix(t, p, &matrix);
        matrix = spirv_matrix_with(t, p->cooperative, matrix, p->base, *leaves);
        spirv_store_promoted(t, &whole, &matrix);
        return;
    }
    if (p->index && !is_cheap(p)) {
        ask_for_scratch(t, p);
        return;
    }
    if (t->attempt && !p->index)
        spirv_note_store(t, p);
    if (!spirv_is_flowing(t))
        return;
    spirv_spend(t, p->pointee->leaves);
    for (uint32_t index = 0; index <= p->max_index; index++) {
        ir_value is_chosen = p->index ? with_int(t->b, ir_op_ieq, p->index, index) : IR_NONE;
        for (uint32_t i = 0; i < p->pointee->leaves; i++) {
            uint64_t leaf = leaf_at(p, index, i);
            uint32_t slot = variable->address + (uint32_t)leaf;
            ir_value value = leaves[i];
            if (leaf >= variable->type->leaves || t->slots.items[slot].size != size_of(t->b, value))
                continue;
            if (variable->io)
                spirv_note_output(t, &variable->io[leaf]);
            if (is_chosen)
                value = choose(t->b, is_chosen, value, spirv_read_slot(t, slot));
            spirv_write_slot(t, slot, value);
        }
    }
}
