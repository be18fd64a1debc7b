/* Streams a function through a builder into its replacement.
 *
 * Beyond what the builder folds, this drops the untaken arm of an `if` whose condition has become
 * constant, with all that only it reached, and the loop phis that never change.
 *
 * Cost: a glance at the control flow and the phis, and then one walk. */
#include "ir/append.h"
#include "ir/facts.h"

typedef enum fate { KEPT, UNREACHED, ONLY_THEN, ONLY_ELSE } fate;

/* An old edge that still arrives. Each construct has a list of them, from the last backwards. */
typedef struct edge {
    uint32_t index, earlier;
} edge;

typedef struct construct {
    fate fate;
    ir_value opener; /* the new one */
    uint32_t last_edge, edge_count;
} construct;

typedef struct rewriter {
    ir_builder builder;
    ir_function old;
    ir_value *map; /* old values to new ones; for an opener, its place in `open` */
    const uint32_t *edge_index;
    ir_value *same_as; /* for phis: an older value that they always equal, or IR_NONE */
    ARRAY(construct) open;
    ARRAY(edge) edges;
    u32_array srcs;
    bool in_untaken_arm;
} rewriter;

static ir_value resolve(const rewriter *r, ir_value value)
{
    while (ir_is(&r->old, value, ir_op_phi) && r->same_as[value])
        value = r->same_as[value];
    return value;
}

static ir_value common_source(const rewriter *r, ir_value phi)
{
    ir_value first = resolve(r, ir_src(&r->old, phi, 0));
    for (uint32_t i = 1; i < ir_def(&r->old, phi)->src_count; i++) {
        ir_value src = resolve(r, ir_src(&r->old, phi, i));
        if (src != first && src != phi)
            return IR_NONE;
    }
    return first;
}

/* Inner constructs end first, so a value that is only handed through a nest is seen through. */
static void find_trivial_phis(rewriter *r)
{
    const ir_function *old = &r->old;
    r->same_as = ARENA_ZEROED(old->scratch, ir_value, old->insts.count);
    for (ir_value at = 1; at < old->insts.count; at++) {
        if (!ir_is(old, at, ir_op_end))
            continue;
        ir_value opener = ir_def(old, at)->imm.opener;
        if (ir_is(old, opener, ir_op_loop)) {
            bool repeats = r->edge_index[at] != IR_NO_EDGE;
            IR_EACH_PHI (phi, old, opener)
                r->same_as[phi] = repeats ? common_source(r, phi) : ir_src(old, phi, 0);
        }
        IR_EACH_PHI (phi, old, at)
            r->same_as[phi] = common_source(r, phi);
    }
}

static bool is_live(const rewriter *r)
{
    return r->builder.reachable && !r->in_untaken_arm;
}

static void note_edge(rewriter *r, construct *target, ir_value from)
{
    if (!is_live(r))
        return;
    ARRAY_PUSH(r->old.scratch, &r->edges, (edge){r->edge_index[from], target->last_edge});
    target->last_edge = r->edges.count - 1;
    target->edge_count++;
}

/* What was known of the old value holds for the new one, however it is worked out now. */
static void replace(rewriter *r, ir_value old, ir_value value)
{
    r->map[old] = value;
    const ir_inst *inst = ir_def(&r->old, old);
    if (inst->size && !ir_is_placeless(ir_def(r->builder.function, value)))
        ir_tighten(&ir_def(r->builder.function, value)->bounds, inst->bounds);
}

static void copy_loop_phis(rewriter *r, ir_value loop)
{
    IR_EACH_PHI (phi, &r->old, loop) {
        ir_value entry = r->map[ir_src(&r->old, phi, 0)];
        replace(r, phi, r->same_as[phi] ? entry : ir_loop_phi(&r->builder, entry));
        /* Only the old phi has seen its back edge. */
        if (!r->same_as[phi])
            ir_def(r->builder.function, r->map[phi])->flags |=
                ir_def(&r->old, phi)->flags & IR_LIKELY_DIVERGENT;
    }
}

static void copy_opener(rewriter *r, ir_value at)
{
    ir_builder *b = &r->builder;
    construct c = {KEPT, IR_NONE, 0, 0};
    uint64_t taken;
    if (!is_live(r)) {
        c.fate = UNREACHED;
    } else if (ir_is(&r->old, at, ir_op_block)) {
        c.opener = ir_begin_block(b);
    } else if (ir_is(&r->old, at, ir_op_loop)) {
        c.opener = ir_begin_loop(b);
        copy_loop_phis(r, at);
    } else if (ir_match_const(b->function, r->map[ir_src(&r->old, at, 0)], &taken)) {
        c.fate = taken ? ONLY_THEN : ONLY_ELSE;
        r->in_untaken_arm = !taken;
    } else {
        c.opener = ir_begin_if(b, r->map[ir_src(&r->old, at, 0)]);
    }
    r->map[at] = r->open.count;
    ARRAY_PUSH(r->old.scratch, &r->open, c);
}

static void copy_else(rewriter *r, ir_value at)
{
    construct *c = &ARRAY_LAST(&r->open);
    note_edge(r, c, at);
    if (c->fate == KEPT)
        ir_begin_else(&r->builder);
    else if (c->fate != UNREACHED)
        r->in_untaken_arm = c->fate == ONLY_THEN;
}

static void copy_phis(rewriter *r, const construct *c, ir_value end)
{
    ARRAY_RESERVE(r->old.scratch, &r->srcs, c->edge_count);
    IR_EACH_PHI (phi, &r->old, end) {
        const edge *e = &r->edges.items[c->last_edge];
        for (uint32_t i = c->edge_count; i--; e = &r->edges.items[e->earlier])
            r->srcs.items[i] = r->map[ir_src(&r->old, phi, e->index)];
        replace(r, phi, ir_phi(&r->builder, r->srcs.items, c->edge_count));
    }
}

static void copy_end(rewriter *r, ir_value at)
{
    ir_value opener = ir_def(&r->old, at)->imm.opener;
    construct *c = &r->open.items[--r->open.count];
    if (!ir_is(&r->old, opener, ir_op_loop)) {
        note_edge(r, c, at);
    } else if (is_live(r)) {
        IR_EACH_PHI (phi, &r->old, opener) {
            if (!r->same_as[phi])
                ir_set_back_edge(&r->builder, r->map[phi], r->map[ir_src(&r->old, phi, 1)]);
        }
    }
    if (c->fate == KEPT)
        ir_end(&r->builder);
    else if (c->fate == ONLY_THEN)
        r->in_untaken_arm = false;
    if (c->edge_count)
        copy_phis(r, c, at);
}

static void copy_control(rewriter *r, ir_value at)
{
    const ir_inst *inst = ir_def(&r->old, at);
    if (inst->op == ir_op_else) {
        copy_else(r, at);
    } else if (inst->op == ir_op_end) {
        copy_end(r, at);
    } else if (inst->op != ir_op_break) {
        copy_opener(r, at);
    } else if (is_live(r)) {
        construct *target = &r->open.items[r->map[inst->imm.opener]];
        note_edge(r, target, at);
        ir_break(&r->builder, target->opener);
    }
}

static void *copy_to_scratch(const ir_function *f, const void *items, size_t size)
{
    return memcpy(arena_alloc(f->scratch, size), items, size);
}

/* Moves the old instructions aside, so that the new ones reuse their memory. */
static void begin_rewrite(rewriter *r, ir_function *f)
{
    *r = (rewriter){.old = *f};
    r->old.insts.items = copy_to_scratch(f, f->insts.items, f->insts.count * sizeof(ir_inst));
    r->old.srcs.items = copy_to_scratch(f, f->srcs.items, f->srcs.count * sizeof(ir_value));
    r->map = ARENA_NEW(f->scratch, ir_value, f->insts.count);
    r->map[IR_NONE] = IR_NONE;
    r->edge_index = ir_number_edges(f);
    find_trivial_phis(r);
    ir_builder_init_in(&r->builder, f, f->scratch, f->insts.count);
    f->insts.count = 1;
    f->srcs.count = 0;
    f->needs_folding = false;

    /* Constants first: a phi may name one that stands after it. */
    for (ir_value at = 1; at < r->old.insts.count; at++) {
        const ir_inst *inst = ir_def(&r->old, at);
        if (inst->op == ir_op_const || inst->op == ir_op_undef)
            r->map[at] = ir_build_copy(&r->builder, inst, NULL);
    }
}

void ir_rewrite(ir_function *f, ir_lowering *lower, void *user)
{
    arena_mark mark = arena_save(f->scratch);
    rewriter r;
    begin_rewrite(&r, f);
    ir_builder *b = &r.builder;
    for (ir_value at = 1; at < r.old.insts.count; at++) {
        const ir_inst *inst = ir_def(&r.old, at);
        if (ir_is_placeless(inst) || inst->op == ir_op_phi)
            continue;
        b->line = inst->line;
        if (ir_has_property(inst, IR_IS_CONTROL)) {
            copy_control(&r, at);
        } else if (is_live(&r)) {
            ir_value srcs[IR_MAX_SIZE];
            for (uint32_t i = 0; i < inst->src_count; i++)
                srcs[i] = r.map[ir_srcs(&r.old, inst)[i]];
            b->origin = at;
            b->float_flags = inst->flags & IR_FLOAT_FLAGS;
            replace(&r, at, lower ? lower(b, inst, srcs, user) : ir_build_copy(b, inst, srcs));
        }
    }
    arena_restore(f->scratch, mark);
}
