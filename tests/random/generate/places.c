/* Random accesses to variables and memory, which stay in range and never race. */
#include "state.h"

variable *new_variable(generator *g, const type *t, SpvStorageClass storage)
{
    variable *v = ARENA_NEW(g->p->arena, variable, 1);
    *v = (variable){.index = g->p->variables.count, .type = t, .storage = storage};
    v->owner = g->function;
    ARRAY_PUSH(g->p->arena, &g->p->variables, v);
    return v;
}

static bool contains(const type *t, const type *wanted)
{
    if (t == wanted || !wanted)
        return true;
    if (is_leaf(t))
        return t->parts[0] == wanted;
    for (uint32_t i = 0; i < (t->kind == STRUCT_OF ? t->count : 1); i++) {
        if (contains(t->parts[i], wanted))
            return true;
    }
    return false;
}

/* With nothing to keep it in range, as loops over arrays have it. */
static node *counter_as_index(generator *g, uint32_t bound)
{
    for (uint32_t i = g->names.count; i--;) {
        const name *counter = &g->names.items[i];
        if (!counter->bound || counter->bound > bound || one_in(g, 4))
            continue;
        node *index = fixed(read_variable(g, counter->variable));
        uint32_t step = 1 + below(g, bound / counter->bound);
        uint32_t first = below(g, bound - (counter->bound - 1) * step);
        if (step > 1)
            index = fixed(MAKE(g, SpvOpIMul, g->word, index, fixed_word(g, step)));
        return first ? fixed(MAKE(g, SpvOpIAdd, g->word, index, fixed_word(g, first))) : index;
    }
    return NULL;
}

static node *index_source(generator *g)
{
    for (unsigned tries = 0; tries < 4 && g->names.count; tries++) {
        const name *n = &g->names.items[below(g, g->names.count)];
        if (is_integer(n->variable->type) && (n->is_uniform || !g->uniform))
            return convert(g, read_variable(g, n->variable), g->word);
    }
    return g->uniform ? extract(g, read_variable(g, g->group_id), 0)
                      : read_variable(g, g->local_index);
}

node *random_unknown_word(generator *g)
{
    node *x = index_source(g);
    node *y = g->uniform ? random_input(g, g->word) : read_variable(g, g->local_index);
    return MAKE(g, SpvOpIAdd, g->word, x, y);
}

node *random_index(generator *g, uint32_t bound)
{
    node *index = one_in(g, 3) ? NULL : counter_as_index(g, bound);
    if (index)
        return index;
    if (one_in(g, 2) || bound == 1)
        return fixed_word(g, below(g, bound));
    index = index_source(g);
    if (one_in(g, 4)) {
        uint32_t op = one_in(g, 2) ? SpvOpUMod : GLSL(UMin);
        return fixed(MAKE(g, op, g->word, index, fixed_word(g, bound - (op != SpvOpUMod))));
    }
    uint32_t span = 2;
    while (2 * span <= bound && !one_in(g, 8))
        span *= 2;
    uint32_t first = below(g, bound - span + 1);
    if (one_in(g, 6)) { /* a negative number, which the addition brings back */
        index = fixed(MAKE(g, SpvOpBitwiseOr, g->word, index, fixed_word(g, 0 - span)));
        first += span;
    } else {
        index = masked(g, index, span - 1);
    }
    return first ? fixed(MAKE(g, SpvOpIAdd, g->word, index, fixed_word(g, first))) : index;
}

static uint32_t random_member(generator *g, const type *t, const type *wanted)
{
    uint32_t member = below(g, t->count);
    while (!contains(part_of(t, member), wanted))
        member = (member + 1) % t->count;
    return member;
}

/* With no type wanted, any leaf will do. */
node *random_part(generator *g, node *pointer, const type *wanted)
{
    if (!contains(pointer->type, wanted))
        return NULL;
    for (const type *t = pointer->type; t != wanted; t = pointer->type) {
        if (!wanted && is_leaf(t) && (t->count == 1 || !one_in(g, 4)))
            break;
        bool is_constant = t->kind == STRUCT_OF || (is_leaf(t) && !one_in(g, 4)) ||
                           pointer->variable->storage == SpvStorageClassPushConstant;
        node *index =
            is_constant ? fixed_word(g, random_member(g, t, wanted)) : random_index(g, t->count);
        pointer = pointer_to_part(g, pointer, index);
    }
    return pointer;
}

static node *random_own_memory(generator *g)
{
    return g->lds && one_in(g, 2) ? own_lds(g) : own_output(g);
}

node *random_own_place(generator *g, const type *wanted)
{
    node *record = random_own_memory(g), *place = random_part(g, record, wanted);
    if (!place || g->p->is_portable || !one_in(g, 8))
        return place;
    node *other = random_part(g, record, place->type);
    node *condition = convert(g, index_source(g), g->truth);
    node *either = MAKE(g, SpvOpSelect, place->type, condition, place, other);
    either->variable = place->variable;
    either->flags |= IS_POINTER;
    return either;
}

/* The last step into an array, unless that holds a record for each invocation. */
static node *step_into_array(const generator *g, node *place)
{
    for (; place->op == SpvOpAccessChain; place = place->operands[0]) {
        const type *whole = place->operands[0]->type;
        if (whole->kind == ARRAY_OF)
            return whole->is_unsized || (g->lds && whole == g->lds->type) ? NULL : place;
    }
    return NULL;
}

node *let_index_stray(generator *g, node *place)
{
    node *step = step_into_array(g, place);
    if (!step)
        return NULL;
    uint32_t count = step->operands[0]->type->count, span = 2u << highest_bit(count);
    node *index = index_source(g);
    index = MAKE(g, SpvOpBitwiseAnd, g->word, index, word(g, (span - 1) | one_in(g, 2) << 29));
    if (one_in(g, 2))
        index = MAKE(g, SpvOpISub, g->word, index, word(g, 1 + below(g, count)));
    step->operands[1] = index;
    return fixed(MAKE(g, SpvOpULessThan, g->truth, index, fixed_word(g, count)));
}

static node *read_part(generator *g, const variable *v, const type *t)
{
    if (!v->is_value && (v->type->scalars > 16 || !one_in(g, 4)))
        return load(g, random_part(g, pointer_to(g, v), t));
    node *x = read_variable(g, v);
    while (x->type != t)
        x = extract(g, x, random_member(g, x->type, t));
    return x;
}

node *random_input(generator *g, const type *t)
{
    node *place = random_part(g, pointer_to(g, PICK(g, g->inputs)), t);
    place = place ? place : random_part(g, pointer_to(g, g->inputs[0]), t);
    return place ? load(g, place) : NULL;
}

node *random_read(generator *g, const type *t)
{
    if (!g->uniform && one_in(g, 10)) {
        node *place = random_own_place(g, t);
        if (place)
            return load(g, place);
    }
    uint32_t count = one_in(g, 10) ? 0 : g->names.count;
    for (uint32_t i = 0, first = below(g, count + 1); i < count; i++) {
        const name *n = &g->names.items[(first + i) % count];
        if (contains(n->variable->type, t) && (n->is_uniform || !g->uniform))
            return read_part(g, n->variable, t);
    }
    return random_input(g, t);
}

node *own_output(generator *g)
{
    node *index = fixed(read_variable(g, g->local_index));
    if (g->p->groups > 1) {
        node *group = fixed(extract(g, fixed(read_variable(g, g->group_id)), 0));
        node *size = fixed(make_node(g, OP_WORKGROUP_SIZE, g->word, NULL, 0));
        node *first = fixed(MAKE(g, SpvOpIMul, g->word, group, size));
        index = fixed(MAKE(g, SpvOpIAdd, g->word, first, index));
    }
    node *records = pointer_to_part(g, pointer_to(g, g->p->output), fixed_word(g, 1));
    return pointer_to_part(g, records, index);
}

node *own_lds(generator *g)
{
    return pointer_to_part(g, pointer_to(g, g->lds), fixed(read_variable(g, g->local_index)));
}

static const uint32_t atomic_ops[] = {
    SpvOpAtomicIAdd,     SpvOpAtomicISub,
    SpvOpAtomicSMin,     SpvOpAtomicSMax,
    SpvOpAtomicUMax,     SpvOpAtomicOr,
    SpvOpAtomicXor,      SpvOpAtomicIAdd, /* up to here, for the shared counters */
    SpvOpAtomicUMin,     SpvOpAtomicAnd,
    SpvOpAtomicExchange, SpvOpAtomicCompareExchange};

static node *make_atomic(generator *g, uint32_t op, node *place, node *data)
{
    node *scope = fixed_word(g, SpvScopeDevice), *relaxed = fixed_word(g, 0);
    if (op != SpvOpAtomicCompareExchange)
        return MAKE(g, op, data->type, place, scope, relaxed, data);
    node *expected = one_in(g, 2) ? load(g, place) : random_value(g, data->type, 0);
    return MAKE(g, op, data->type, place, scope, relaxed, relaxed, data, expected);
}

node *random_atomic(generator *g, const type *t, unsigned depth)
{
    bool has_atomics = t == g->word || (t == leaf_type(g->p, U64, 1) && !g->p->is_portable);
    node *place = has_atomics ? random_part(g, random_own_memory(g), t) : NULL;
    if (!place)
        return NULL;
    uint32_t op = PICK(g, atomic_ops);
    return make_atomic(g, op, place, random_value(g, t, depth));
}

/* A counter only ever gets one operation, so the order does not matter. The result is not used. */
node *random_contended_atomic(generator *g)
{
    uint32_t counter = below(g, SHARED_COUNTERS);
    node *counters = pointer_to_part(g, pointer_to(g, g->p->output), fixed_word(g, 0));
    node *place = pointer_to_part(g, counters, fixed_word(g, counter));
    return make_atomic(g, atomic_ops[counter], place, random_value(g, g->word, 1));
}
