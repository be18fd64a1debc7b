/* Random values of any type, and the operations that only move them about. */
#include "state.h"

enum { MAX_REPEATED_COST = 24, MAX_CALL_COST = 1500 };

kind random_kind(generator *g, bool wants_float)
{
    const type *t = g->palette[below(g, g->palette_size)];
    if ((wants_float ? is_float(t) : is_integer(t)) && !one_in(g, 6))
        return t->kind;
    if (one_in(g, 2))
        return wants_float ? F32 : U32;
    return wants_float ? F16 + below(g, 3) : U8 + below(g, 4);
}

const type *random_leaf_type(generator *g)
{
    const type *t = g->palette[below(g, g->palette_size)];
    while (!is_leaf(t))
        t = part_of(t, below(g, t->count));
    return t;
}

typedef struct filling {
    generator *g;
    uint64_t *next;
    bool has_edges;
} filling;

static void fill_scalar(void *user, kind k, uint32_t offset)
{
    filling *f = user;
    (void)offset;
    if (k >= F16)
        *f->next++ = random_float_bits(f->g, k);
    else if (k != BOOL && (f->has_edges || one_in(f->g, 3)))
        *f->next++ = random_integer_bits(f->g, bits_of(k));
    else
        *f->next++ = next_random(&f->g->random) & low_bits(bits_of(k));
}

node *random_constant(generator *g, const type *t)
{
    node *n = make_node(g, SpvOpConstant, t, NULL, 0);
    filling f = {g, ARENA_NEW(g->p->arena, uint64_t, t->scalars), is_leaf(t)};
    n->bits = f.next;
    visit_scalars(t, 0, fill_scalar, &f);
    return n;
}

static node *reshape(generator *g, node *x, uint32_t count)
{
    uint32_t have = x->type->count;
    if (have == count || have == 1)
        return have == count ? x : splat(g, x, count);
    if (count == 1)
        return extract(g, x, below(g, have));
    node *other = constant(g, x->type, 0);
    node *n = MAKE(g, SpvOpVectorShuffle, leaf_type(g->p, x->type->kind, count), x, other);
    while (n->literal_count < count)
        with_literal(n, below(g, have));
    return n;
}

node *convert(generator *g, node *x, const type *to)
{
    x = reshape(g, x, to->count);
    if (x->type == to)
        return x;
    if (x->type->kind == BOOL) {
        uint64_t one = is_float(to) ? encode_float(to->kind, 1) : one_in(g, 4) ? UINT64_MAX : 1;
        return MAKE(g, SpvOpSelect, to, x, constant(g, to, one), constant(g, to, 0));
    }
    if (to->kind == BOOL) {
        node *limit = random_constant(g, x->type);
        if (is_float(x->type))
            return MAKE(g, SpvOpFOrdLessThan, to, x, limit);
        node *bit = constant(g, x->type, 1u << below(g, 4));
        node *tested = MAKE(g, SpvOpBitwiseAnd, x->type, x, bit);
        return MAKE(g, SpvOpINotEqual, to, tested, constant(g, x->type, 0));
    }
    if (is_float(x->type) || is_float(to))
        return convert_float(g, x, to);
    uint32_t op = one_in(g, 2) ? SpvOpUConvert : SpvOpSConvert;
    return MAKE(g, op, to, x);
}

node *random_operation(generator *g, uint32_t op, const type *t, unsigned count, unsigned depth)
{
    node *operands[3];
    for (unsigned i = 0, deep = below(g, count); i < count; i++)
        operands[i] = random_value(g, t, i == deep || one_in(g, 2) ? depth : 0);
    return make_node(g, op, t, operands, count);
}

static node *random_id(generator *g)
{
    if (g->uniform)
        return read_variable(g, g->group_id);
    return read_variable(g, one_in(g, 2) ? g->local_index : g->local_id);
}

static node *random_construction(generator *g, const type *t, unsigned depth)
{
    node **parts = ARENA_NEW(g->p->arena, node *, t->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < t->count; i++) {
        bool is_pair = is_leaf(t) && t->count > 2 && i + 1 < t->count && one_in(g, 4);
        const type *part = is_pair ? leaf_type(g->p, t->kind, 2) : part_of(t, i);
        node *x = random_value(g, part, one_in(g, t->count) ? depth : 0);
        parts[count++] = is_leaf(t) ? x : fit_for_storing(g, x);
        i += is_pair;
    }
    return make_node(g, SpvOpCompositeConstruct, t, parts, count);
}

static node *random_leaf(generator *g, const type *t)
{
    if (one_in(g, t->kind == BOOL ? 30 : 6))
        return random_constant(g, t);
    node *x = is_leaf(t) && one_in(g, 16) ? convert(g, random_id(g), t) : random_read(g, t);
    if (x)
        return x;
    if (!is_leaf(t))
        return t->scalars > 12 ? random_constant(g, t) : random_construction(g, t, 0);
    x = random_read(g, random_leaf_type(g));
    return convert(g, x ? x : random_input(g, g->word), t);
}

static node *random_insertion(generator *g, const type *t, unsigned depth)
{
    uint32_t index = below(g, t->count);
    node *whole = random_value(g, t, depth), *part = random_value(g, part_of(t, index), depth);
    if (is_leaf(t) && one_in(g, 3)) {
        node *place = random_index(g, t->count);
        return MAKE(g, SpvOpVectorInsertDynamic, t, whole, part, place);
    }
    part = is_leaf(t) ? part : fit_for_storing(g, part);
    return with_literal(MAKE(g, SpvOpCompositeInsert, t, part, whole), index);
}

static node *random_from_vectors(generator *g, const type *t, unsigned depth)
{
    node *x = random_value(g, leaf_type(g->p, t->kind, 2 + below(g, 3)), depth);
    if (t->count == 1) {
        node *index = random_index(g, x->type->count);
        return index->bits ? extract(g, x, (uint32_t)index->bits[0])
                           : MAKE(g, SpvOpVectorExtractDynamic, t, x, index);
    }
    node *y = random_value(g, t, 0), *n = MAKE(g, SpvOpVectorShuffle, t, x, y);
    while (n->literal_count < t->count)
        with_literal(n, below(g, x->type->count + t->count));
    return n;
}

static node *random_choice(generator *g, const type *t, unsigned depth)
{
    bool branches = uses(g, USES_PHIS) && one_in(g, 2);
    bool is_by_component = !branches && is_leaf(t) && !one_in(g, 4);
    node *condition = random_value(g, is_by_component ? with_kind(g, t, BOOL) : g->truth, depth);
    node *x = random_value(g, t, depth), *y = random_value(g, t, one_in(g, 2) ? depth : 0);
    return MAKE(g, branches ? OP_IF : SpvOpSelect, t, condition, x, y);
}

/* A compiler that makes the load in every lane must see to it that nothing comes of that. */
static node *random_guarded_read(generator *g, const type *t)
{
    node *x = one_in(g, 2) ? random_input(g, t) : random_read(g, t);
    node *is_in_range = x && x->op == SpvOpLoad ? let_index_stray(g, x->operands[0]) : NULL;
    if (!is_in_range)
        return NULL;
    node *otherwise = random_leaf(g, t);
    return MAKE(g, OP_IF, t, is_in_range, fixed(x), otherwise);
}

static bool may_run_here(const generator *g, const node *n)
{
    return !(n->flags & SEES_SUBGROUP && g->in.has_loose_convergence);
}

static node *random_argument(generator *g, const variable *parameter, unsigned depth)
{
    if (parameter->is_value)
        return fit_for_storing(g, random_value(g, parameter->type, depth));
    for (uint32_t i = 0, first = below(g, g->names.count + 1); i < g->names.count; i++) {
        const name *n = &g->names.items[(first + i) % g->names.count];
        if (n->is_assigned && n->variable->type == parameter->type &&
            n->variable->storage == SpvStorageClassFunction)
            return pointer_to(g, n->variable);
    }
    return NULL;
}

node *random_call(generator *g, const type *result, unsigned depth)
{
    if (!g->function || !g->function->index)
        return NULL;
    const function *f = g->p->functions.items[below(g, g->function->index)];
    if ((result && f->result != result) || !may_run_here(g, f->body) ||
        f->body->cost * g->in.trips > MAX_CALL_COST || !g->statements)
        return NULL;
    node *arguments[MAX_PARAMETERS];
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        arguments[i] = random_argument(g, f->parameters[i], depth);
        if (!arguments[i])
            return NULL;
    }
    node *n = make_node(g, SpvOpFunctionCall, f->result, arguments, f->parameter_count);
    n->callee = f;
    n->cost += f->body->cost;
    n->flags |= f->body->flags & (HAS_EFFECT | SEES_SUBGROUP);
    g->statements -= MIN(g->statements, f->body->cost / 40);
    return n;
}

static node *random_repetition(generator *g, const type *t)
{
    for (unsigned tries = 0; tries < 8 && g->seen.count; tries++) {
        node *n = g->seen.items[g->seen.count - 1 - below(g, MIN(g->seen.count, 40))];
        if (n->type == t && may_run_here(g, n))
            return n;
    }
    return NULL;
}

/* Null if what was drawn does not suit. */
static node *random_movement(generator *g, const type *t, unsigned depth)
{
    bool may_take_vectors = is_leaf(t) && uses(g, USES_VECTORS);
    switch (below(g, 13)) {
    case 0:
    case 1: return random_choice(g, t, depth);
    case 2: return is_scalar(t) || t->scalars > 12 ? NULL : random_construction(g, t, depth);
    case 3: return is_scalar(t) ? NULL : random_insertion(g, t, depth);
    case 4: return may_take_vectors ? random_from_vectors(g, t, depth) : NULL;
    case 5: return random_call(g, t, depth);
    case 6: return uses(g, USES_ATOMICS) && !g->uniform ? random_atomic(g, t, depth) : NULL;
    case 7:
    case 8: return is_leaf(t) ? convert(g, random_value(g, random_leaf_type(g), depth), t) : NULL;
    case 9:
        if (!is_leaf(t) || !uses(g, USES_SUBGROUPS) || g->in.has_loose_convergence)
            return NULL;
        return random_subgroup_value(g, t, depth);
    case 10: return random_guarded_read(g, t);
    default: return g->uniform ? NULL : random_repetition(g, t);
    }
}

node *random_value(generator *g, const type *t, unsigned depth)
{
    if (depth == 0 || one_in(g, 10))
        return random_leaf(g, t);
    node *n = !is_leaf(t) || one_in(g, 2) ? random_movement(g, t, depth - 1) : NULL;
    if (!n) {
        n = !is_leaf(t)     ? random_leaf(g, t)
            : is_float(t)   ? random_float(g, t, depth - 1)
            : is_integer(t) ? random_integer(g, t, depth - 1)
                            : random_boolean(g, t, depth - 1);
    }
    if (n->cost <= MAX_REPEATED_COST)
        ARRAY_PUSH(g->p->arena, &g->seen, n);
    return n;
}
