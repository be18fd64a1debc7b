/* Makes a failing trial smaller: drops statements, puts constants and operands in the place of
 * values, and takes out invocations and options, until no such step keeps the failure.
 *
 * What keeps a result defined is fixed, and goes only with the whole operation that it guards. */
#include "trial.h"

enum { REACH = 3 }; /* how far down a node's replacement is looked for */

typedef struct shrinker {
    trial *trial;
    failure_test *still_fails;
    void *user;
    bool drops_only, has_shrunk;
    bool *is_called; /* by function */
} shrinker;

static bool try_change(shrinker *s, void *place, const void *smaller, size_t size)
{
    if (!memcmp(place, smaller, size))
        return false;
    void *before = memcpy(arena_alloc(s->trial->program->arena, size), place, size);
    memcpy(place, smaller, size);
    if (s->still_fails(s->trial, s->user))
        return s->has_shrunk = true;
    memcpy(place, before, size);
    return false;
}

#define TRY(s, place, smaller)                                                                     \
    try_change(s, &(place), (__typeof__(place)[]){smaller}, sizeof(place))

static bool try_node(shrinker *s, node *n, const node *smaller)
{
    return try_change(s, n, smaller, sizeof *n);
}

static bool may_drop(const node *n, uint32_t i)
{
    if (n->op == OP_SWITCH) /* or lanes might fall into a case that had them converged */
        return i && !(n->operands[i - 1]->flags & FALLS_THROUGH);
    return !(n->operands[i]->flags & IS_FIXED);
}

static bool try_dropping(shrinker *s, node *n, uint32_t first, uint32_t count)
{
    node smaller = *n;
    smaller.operands = ARENA_NEW(s->trial->program->arena, node *, n->count);
    smaller.count = 0;
    for (uint32_t i = 0; i < n->count; i++) {
        if (i - first >= count || !may_drop(n, i))
            smaller.operands[smaller.count++] = n->operands[i];
    }
    return smaller.count < n->count && try_node(s, n, &smaller);
}

/* From the end, because what comes later needs what came before. */
static void drop_operands(shrinker *s, node *n)
{
    for (uint32_t run = div_round_up(n->count, 2); run; run /= 2) {
        for (uint32_t end = n->count; end; end -= MIN(end, run))
            try_dropping(s, n, end - MIN(end, run), MIN(end, run));
    }
}

static bool jumps_out(const node *n, bool in_loop, bool in_switch)
{
    if (is_jump(n->op))
        return n->op == OP_LEAVE_SWITCH ? !in_switch : !in_loop;
    for (uint32_t i = 0; i < n->count && !n->type; i++) {
        if (jumps_out(n->operands[i], in_loop || n->op == OP_LOOP, in_switch || n->op == OP_SWITCH))
            return true;
    }
    return false;
}

static bool try_unwrapping(shrinker *s, node *n)
{
    if (n->op == OP_IF)
        return try_node(s, n, n->operands[1]) || try_node(s, n, n->operands[2]);
    if (n->op == OP_LOOP && !jumps_out(n->operands[2], false, true)) {
        node once = {OP_BLOCK, .operands = ARENA_NEW(s->trial->program->arena, node *, 2), 2};
        once.operands[0] = n->operands[0];
        once.operands[1] = n->operands[2];
        return try_node(s, n, &once);
    }
    for (uint32_t i = 1; n->op == OP_SWITCH && i < n->count; i++) {
        const node *body = n->operands[i]->operands[0];
        if (!jumps_out(body, true, false) && try_node(s, n, body))
            return true;
    }
    return false;
}

static bool can_stand_for(const node *part, const node *n)
{
    return part->type == n->type && !(part->flags & (IS_FIXED | IS_POINTER)) &&
           (!is_float(n->type) ||
            (part->range.whole <= n->range.whole && part->range.fraction <= n->range.fraction));
}

static bool try_parts(shrinker *s, node *n, const node *whole, unsigned reach)
{
    for (uint32_t i = 0; i < whole->count && reach; i++) {
        const node *part = whole->operands[i];
        if (can_stand_for(part, n) ? try_node(s, n, part) : try_parts(s, n, part, reach - 1))
            return true;
    }
    return false;
}

static bool try_constant(shrinker *s, node *n, bool is_one)
{
    if (is_one && (n->bits || !is_leaf(n->type)))
        return false;
    uint64_t *bits = ARENA_NEW(s->trial->program->arena, uint64_t, n->type->scalars);
    for (uint32_t i = 0; i < n->type->scalars; i++)
        bits[i] = is_float(n->type) ? encode_float(n->type->kind, is_one) : is_one;
    if (n->bits && (is_scalar(n->type) || !memcmp(n->bits, bits, n->type->scalars * sizeof *bits)))
        return false;
    return try_node(s, n, &(node){SpvOpConstant, .type = n->type, .bits = bits});
}

static bool try_replacing(shrinker *s, node *n)
{
    if (n->flags & (IS_FIXED | IS_POINTER) || (n->type && s->drops_only))
        return false;
    if (!n->type)
        return try_unwrapping(s, n);
    return try_constant(s, n, false) || try_constant(s, n, true) || try_parts(s, n, n, REACH);
}

static void shrink_node(shrinker *s, node *n)
{
    while (try_replacing(s, n))
        continue;
    if (n->op == OP_BLOCK || n->op == OP_SWITCH)
        drop_operands(s, n);
    for (unsigned i = 0; i < MAX_ROUTED && !s->drops_only; i++)
        TRY(s, n->routed[i], NULL);
    if (n->callee)
        s->is_called[n->callee->index] = true;
    for (uint32_t i = n->count; i--;)
        shrink_node(s, n->operands[i]);
}

static void shrink_configuration(shrinker *s)
{
    trial *t = s->trial;
    program *p = t->program;
    TRY(s, t->choices, 0);
    TRY(s, t->level, WAVEC_O2);
    TRY(s, t->abi, WAVEC_ABI_VULKAN);
    TRY(s, t->flags, t->flags & ~(uint32_t)WAVEC_STARVE_REGISTERS);
    TRY(s, t->flags, t->flags & ~(uint32_t)WAVEC_ROBUST_BUFFERS);
    TRY(s, p->groups, 1);
    TRY(s, p->height, 1);
    /* One invocation alone would be uniform, which is seldom the fault's real shape. */
    for (uint32_t width = 2; width < p->width && !TRY(s, p->width, width);)
        width *= 2;
}

void shrink_trial(trial *t, failure_test *still_fails, void *user)
{
    program *p = t->program;
    shrinker s = {t, still_fails, user, .drops_only = true};
    for (bool goes_on = true; goes_on; s.drops_only = false) {
        s.has_shrunk = false;
        shrink_configuration(&s);
        s.is_called = ARENA_ZEROED(p->arena, bool, p->functions.count);
        s.is_called[p->functions.count - 1] = true;
        for (uint32_t i = p->functions.count; i--;) {
            if (s.is_called[i])
                shrink_node(&s, p->functions.items[i]->body);
        }
        goes_on = s.has_shrunk || s.drops_only;
    }
}
