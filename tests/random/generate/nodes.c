/* Makes nodes, with nothing left to chance. */
#include "state.h"

/* The widest of the operands' ranges, which suits every operation that only moves floats. */
static float_range inherit_range(const node *n)
{
    float_range range = {0};
    bool is_inherited = false;
    for (uint32_t i = 0; i < n->count && n->op != SpvOpFunctionCall; i++) {
        const node *operand = n->operands[i];
        if (!is_float(operand->type) || operand->flags & IS_POINTER)
            continue;
        range.whole = MAX(range.whole, operand->range.whole);
        range.fraction = MAX(range.fraction, operand->range.fraction);
        is_inherited = true;
    }
    return is_inherited ? range : stored_range(n->type->kind);
}

node *make_node(generator *g, uint32_t op, const type *t, node *const *operands, uint32_t count)
{
    node *n = ARENA_NEW(g->p->arena, node, 1);
    *n = (node){.op = op, .type = t, .count = count, .cost = t && is_leaf(t) ? t->count : 1};
    n->operands = ARENA_NEW(g->p->arena, node *, count);
    n->flags = (is_subgroup_op(op) ? SEES_SUBGROUP : 0) | (op == OP_IF ? BRANCHES : 0) |
               (op == SpvOpStore || is_atomic_op(op) ? HAS_EFFECT : 0);
    for (uint32_t i = 0; i < count; i++) {
        n->operands[i] = operands[i];
        n->flags |= operands[i]->flags & (HAS_EFFECT | SEES_SUBGROUP | BRANCHES);
        n->cost += operands[i]->cost;
    }
    if (t && is_float(t))
        n->range = inherit_range(n);
    return n;
}

node *with_literal(node *n, uint32_t literal)
{
    n->literals[n->literal_count++] = literal;
    return n;
}

node *fixed(node *n)
{
    n->flags |= IS_FIXED;
    return n;
}

node *constant(generator *g, const type *t, uint64_t bits)
{
    node *n = make_node(g, SpvOpConstant, t, NULL, 0);
    uint64_t *scalars = ARENA_NEW(g->p->arena, uint64_t, t->scalars);
    for (uint32_t i = 0; i < t->scalars; i++)
        scalars[i] = bits & low_bits(bits_of(t->kind));
    n->bits = scalars;
    n->cost = 0;
    return n;
}

node *word(generator *g, uint32_t bits)
{
    return constant(g, g->word, bits);
}

node *fixed_word(generator *g, uint32_t bits)
{
    return fixed(word(g, bits));
}

node *masked(generator *g, node *x, uint64_t mask)
{
    return fixed(MAKE(g, SpvOpBitwiseAnd, x->type, x, fixed(constant(g, x->type, mask))));
}

node *extract(generator *g, node *x, uint32_t index)
{
    if (is_scalar(x->type))
        return x;
    return with_literal(MAKE(g, SpvOpCompositeExtract, part_of(x->type, index), x), index);
}

/* The value is computed once. */
node *splat(generator *g, node *x, uint32_t count)
{
    if (count == 1)
        return x;
    node *other = constant(g, leaf_type(g->p, x->type->kind, 2), 0);
    node *pair = with_literal(MAKE(g, SpvOpCompositeInsert, other->type, x, other), 0);
    node *all = MAKE(g, SpvOpVectorShuffle, leaf_type(g->p, x->type->kind, count), pair, other);
    all->literal_count = count;
    return all;
}

node *pointer_to(generator *g, const variable *v)
{
    node *n = make_node(g, v->is_parameter ? SpvOpFunctionParameter : SpvOpVariable, v->type, 0, 0);
    n->variable = v;
    n->flags |= v->is_value ? 0 : IS_POINTER;
    n->cost = 0;
    return n;
}

node *pointer_to_part(generator *g, node *pointer, node *index)
{
    const type *t = part_of(pointer->type, index->bits ? (uint32_t)index->bits[0] : 0);
    node *n = MAKE(g, SpvOpAccessChain, t, pointer, index);
    n->variable = pointer->variable;
    n->flags |= IS_POINTER;
    return n;
}

node *load(generator *g, node *pointer)
{
    node *n = MAKE(g, SpvOpLoad, pointer->type, pointer);
    n->cost += is_leaf(n->type) ? 0 : n->type->scalars;
    return n;
}

node *read_variable(generator *g, const variable *v)
{
    return v->is_value ? pointer_to(g, v) : load(g, pointer_to(g, v));
}

node *store(generator *g, node *pointer, node *value)
{
    node *stored = fit_for_storing(g, value);
    return MAKE(g, SpvOpStore, NULL, pointer, stored);
}
