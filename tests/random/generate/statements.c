/* Random statements: assignments, inside every shape of control flow. */
#include "state.h"

enum { MAX_NESTING = 5, MAX_TRIPS = 40, MAX_CASES = 6 };

node *make_block(generator *g, const node_array *statements)
{
    return make_node(g, OP_BLOCK, NULL, statements->items, statements->count);
}

static node *nothing(generator *g)
{
    return make_node(g, OP_BLOCK, NULL, NULL, 0);
}

void declare_variable(generator *g, const type *t, node_array *statements)
{
    variable *v = new_variable(g, t, SpvStorageClassFunction);
    g->uniform = one_in(g, 3);
    node *value = is_leaf(t) && one_in(g, 2) ? random_input(g, t) : NULL;
    value = value ? value : random_value(g, t, below(g, 2));
    if (value->bits && !g->in.nesting && one_in(g, 2))
        v->initial = value->bits;
    else
        ARRAY_PUSH(g->p->arena, statements, store(g, pointer_to(g, v), value));
    ARRAY_PUSH(g->p->arena, &g->names, (name){v, g->uniform, true, 0});
}

/* Null if there is none. */
static const variable *random_target(generator *g)
{
    for (uint32_t i = 0, first = below(g, g->names.count + 1); i < g->names.count; i++) {
        const name *n = &g->names.items[(first + i) % g->names.count];
        g->uniform = n->is_uniform;
        if (n->is_assigned)
            return n->variable;
    }
    return NULL;
}

static node *assign(generator *g, node *place)
{
    const type *t = place->type;
    node *value = random_value(g, t, 1 + below(g, g->depth));
    /* Keeping some of the old value keeps what made it from being dead. */
    if ((is_integer(t) || t->kind == BOOL) && !one_in(g, 3)) {
        uint32_t op = t->kind == BOOL ? SpvOpLogicalNotEqual
                      : one_in(g, 2)  ? SpvOpIAdd
                                      : SpvOpBitwiseXor;
        value = MAKE(g, op, t, load(g, place), value);
    }
    return store(g, place, value);
}

static node *assign_maybe_guarded(generator *g, node *place)
{
    node *is_in_range = one_in(g, 5) ? let_index_stray(g, place) : NULL;
    node *assignment = assign(g, place);
    if (!is_in_range)
        return assignment;
    node *guard = MAKE(g, OP_IF, NULL, is_in_range, assignment, nothing(g));
    return MAKE(g, OP_BLOCK, NULL, fixed(guard));
}

static node *random_write(generator *g)
{
    g->uniform = one_in(g, 4);
    if (uses(g, USES_ATOMICS) && one_in(g, 4))
        return random_contended_atomic(g);
    return assign_maybe_guarded(g, random_own_place(g, NULL));
}

static node *random_assignment(generator *g)
{
    const variable *v = random_target(g);
    if (!v)
        return random_write(g);
    node *whole = pointer_to(g, v);
    bool is_whole = v->type->scalars <= 24 && one_in(g, 5);
    return assign_maybe_guarded(g, is_whole ? whole : random_part(g, whole, NULL));
}

/* Reads a neighbour's LDS, between barriers. */
static node *random_exchange(generator *g)
{
    node *own = fixed(read_variable(g, g->local_index));
    node *later = fixed(MAKE(g, SpvOpIAdd, g->word, own, fixed_word(g, below(g, 100))));
    node *size = fixed(make_node(g, OP_WORKGROUP_SIZE, g->word, NULL, 0));
    node *other = fixed(MAKE(g, SpvOpUMod, g->word, later, size));
    node *x = load(g, random_part(g, pointer_to_part(g, pointer_to(g, g->lds), other), NULL));
    node *place = random_part(g, own_output(g), NULL);
    node *copy = store(g, place, convert(g, x, place->type));
    node *scope = fixed_word(g, SpvScopeWorkgroup);
    node *order =
        fixed_word(g, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask);
    node *barrier = fixed(MAKE(g, SpvOpControlBarrier, NULL, scope, scope, order));
    return MAKE(g, OP_BLOCK, NULL, barrier, copy, barrier);
}

node *random_return(generator *g)
{
    if (!g->function->result)
        return make_node(g, SpvOpReturn, NULL, NULL, 0);
    g->uniform = one_in(g, 4);
    node *value = fit_for_storing(g, random_value(g, g->function->result, below(g, g->depth + 1)));
    return MAKE(g, SpvOpReturnValue, NULL, value);
}

/* Does nothing if there is nowhere to go. */
static node *random_jump(generator *g)
{
    if (g->in.may_leave_switch && one_in(g, 2))
        return make_node(g, OP_LEAVE_SWITCH, NULL, NULL, 0);
    if (g->in.may_leave_loop && !one_in(g, 5))
        return make_node(g, one_in(g, 2) ? OP_LEAVE_LOOP : OP_CONTINUE, NULL, NULL, 0);
    return g->in.may_return ? random_return(g) : nothing(g);
}

static node *random_block(generator *g, unsigned count, bool jumps)
{
    uint32_t name_count = g->names.count, seen_count = g->seen.count;
    node_array statements = {0};
    g->in.nesting++;
    add_random_statements(g, count, &statements);
    if (jumps)
        ARRAY_PUSH(g->p->arena, &statements, random_jump(g));
    g->in.nesting--;
    g->names.count = name_count;
    g->seen.count = seen_count;
    return make_block(g, &statements);
}

/* These are all the same in what they mean, but not to a front end. */
static node *vary_form(generator *g, node *construct)
{
    for (unsigned i = 0; i < MAX_ROUTED && uses(g, USES_PHIS) && !one_in(g, 3); i++) {
        const variable *v = random_target(g);
        construct->routed[i] = v && v->type->scalars <= 12 ? v : NULL;
    }
    construct->flags |= one_in(g, 2) ? IS_TERSE : 0;
    return with_literal(construct, one_in(g, 4) ? 1 + below(g, 2) : 0);
}

/* Many random values turn out to be constants, and so would leave no branch. */
static node *random_deciding_value(generator *g, const type *t, unsigned depth)
{
    if (uses(g, USES_MUCH_CONTROL) ? !one_in(g, 4) : one_in(g, 4))
        return convert(g, random_unknown_word(g), t);
    return random_value(g, t, depth);
}

static node *random_if(generator *g)
{
    g->uniform = one_in(g, 2);
    g->in.is_converged = false;
    node *condition = random_deciding_value(g, g->truth, 1 + below(g, g->depth)), *arms[2];
    for (unsigned i = 0; i < 2; i++) {
        unsigned count = i && one_in(g, 2) ? 0 : below(g, 4);
        arms[i] = random_block(g, count, one_in(g, i ? 10 : count ? 4 : 1));
    }
    bool is_swapped = one_in(g, 5);
    return vary_form(g, MAKE(g, OP_IF, NULL, condition, arms[is_swapped], arms[!is_swapped]));
}

/* At most `bound`. A loop that holds barriers is made the same number of times by everyone. */
static node *random_limit(generator *g, uint32_t bound)
{
    if (one_in(g, uses(g, USES_MUCH_CONTROL) ? 3 : 2))
        return fixed_word(g, bound);
    g->uniform = one_in(g, 2);
    node *x = g->in.is_converged ? load(g, random_part(g, pointer_to(g, g->inputs[2]), g->word))
                                 : random_deciding_value(g, g->word, 0);
    return fixed(MAKE(g, SpvOpUMod, g->word, x, fixed_word(g, bound + 1)));
}

/* In the body the counter is below `bound`, whether it counts up or down. */
static node *make_loop(generator *g, const variable *counter, uint32_t bound, node *limit,
                       node *body)
{
    static const uint32_t tests[] = {SpvOpULessThan, SpvOpSLessThan};
    node *place = pointer_to(g, counter), *now = fixed(load(g, place));
    bool counts_down = limit->bits && one_in(g, 3);
    node *start = store(g, place, fixed_word(g, counts_down ? bound - 1 : 0));
    node *change = fixed_word(g, counts_down ? UINT32_MAX : 1);
    node *step = store(g, place, fixed(MAKE(g, SpvOpIAdd, g->word, now, change)));
    uint32_t op = limit->bits && one_in(g, 3) ? SpvOpINotEqual : PICK(g, tests);
    node *test = counts_down ? MAKE(g, SpvOpSGreaterThanEqual, g->truth, now, fixed_word(g, 0))
                             : MAKE(g, op, g->truth, now, limit);
    node *loop = MAKE(g, OP_LOOP, NULL, fixed(start), fixed(test), body, fixed(step));
    loop->flags |= one_in(g, 3) ? TESTS_LAST : 0;
    loop->cost *= bound;
    return loop;
}

static node *random_loop(generator *g)
{
    uint32_t most = MAX_TRIPS / g->in.trips;
    uint32_t bound = 1 + below(g, one_in(g, 12) ? most : MIN(most, 4));
    g->in.is_converged &= g->lds && uses(g, USES_BARRIERS) && one_in(g, 2);
    g->in.may_leave_loop = !g->in.is_converged;
    g->in.may_leave_switch = false;
    g->in.trips *= bound;
    const variable *counter = new_variable(g, g->word, SpvStorageClassFunction);
    node *limit = random_limit(g, bound);
    ARRAY_PUSH(g->p->arena, &g->names, (name){counter, true, false, bound});
    unsigned count = 1 + below(g, bound > 8 ? 2 : 5);
    node *body = random_block(g, count, one_in(g, 16));
    g->names.count--;
    node *loop = vary_form(g, make_loop(g, counter, bound, limit, body));
    loop->routed[0] = uses(g, USES_PHIS) && one_in(g, 2) ? counter : loop->routed[0];
    return loop;
}

static node *random_case(generator *g, uint32_t *next_value, bool is_default, bool is_fallen_into)
{
    unsigned value_count = is_default ? 0 : one_in(g, 4) ? 2 + below(g, 2) : 1;
    bool was_loose = g->in.has_loose_convergence;
    g->in.has_loose_convergence |= value_count != 1 || is_fallen_into;
    unsigned count = below(g, 3);
    node *body = random_block(g, count, one_in(g, 5)), *n = MAKE(g, OP_CASE, NULL, body);
    g->in.has_loose_convergence = was_loose;
    while (value_count--) {
        with_literal(n, *next_value % 8);
        *next_value += 3;
    }
    return fixed(n);
}

static node *random_switch(generator *g)
{
    g->uniform = one_in(g, 2);
    g->in.is_converged = false;
    g->in.may_leave_switch = true;
    const type *t = g->p->is_portable ? g->word : leaf_type(g->p, random_kind(g, false), 1);
    node *x = random_deciding_value(g, t, 1);
    node *parts[1 + MAX_CASES] = {MAKE(g, SpvOpBitwiseAnd, t, x, constant(g, t, 7))};
    uint32_t count = 1, wanted = 1 + below(g, MAX_CASES), default_place = below(g, wanted + 2);
    uint32_t first = below(g, 8), next_value = first;
    for (bool falls = false; count <= wanted && next_value - first <= 5 * 3; count++) {
        parts[count] = random_case(g, &next_value, count == default_place, falls);
        falls = one_in(g, 4);
        parts[count]->flags |= falls ? FALLS_THROUGH : 0;
    }
    return vary_form(g, make_node(g, OP_SWITCH, NULL, parts, count));
}

static node *random_construct(generator *g)
{
    surroundings outside = g->in;
    unsigned choice = below(g, uses(g, USES_SWITCHES) ? 7 : 5);
    node *n = choice < 3 ? random_if(g) : choice < 5 ? random_loop(g) : random_switch(g);
    g->in = outside;
    return n;
}

static node *random_call_statement(generator *g)
{
    node *call = random_call(g, NULL, 1);
    if (!call || !call->type || !is_leaf(call->type))
        return call ? MAKE(g, OP_BLOCK, NULL, call) : NULL;
    const variable *v = random_target(g);
    node *place = random_part(g, v ? pointer_to(g, v) : own_output(g), NULL);
    return store(g, place, convert(g, call, place->type));
}

static node *random_statement(generator *g)
{
    if (below(g, 20) < (uses(g, USES_MUCH_CONTROL) ? 9 : 6) && g->in.nesting < MAX_NESTING)
        return random_construct(g);
    unsigned choice = below(g, 14);
    if (choice < 3)
        return random_write(g);
    if (choice < 5 && g->in.is_converged && g->lds && uses(g, USES_BARRIERS))
        return random_exchange(g);
    node *call = choice >= 11 ? random_call_statement(g) : NULL;
    return call ? call : random_assignment(g);
}

void add_random_statements(generator *g, unsigned count, node_array *statements)
{
    for (; count && g->statements; count--) {
        g->statements--;
        if (one_in(g, 12))
            declare_variable(g, g->palette[below(g, g->palette_size)], statements);
        node *statement = random_statement(g);
        ARRAY_PUSH(g->p->arena, statements, statement);
    }
}
