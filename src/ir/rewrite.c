/* Streams a function through a builder into its replacement.
 *
 * Beyond what the builder folds, this drops the untaken arm of an `if` whose condition has become
 * constant, with all that only it reached, and the loop phis that never change.
 *
 * Most instructions are as they were, and so are their sources for as far back as a rule looks.
 * Those are numbered, but not offered to the rules again.
 *
 * Cost: a glance at the control flow and the phis, and then one walk. */
#include "ir/append.h"
#include "ir/facts.h"
#include "ir/graphics.h"

/* How many instructions back a rule may look. */
enum { RULE_REACH = 3, ALL_UNREST = (1 << RULE_REACH) - 1 };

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
    ir_builder *builder;
    ir_function old;
    ir_value *map;   /* old values to new ones; for an opener, its place in `open` */
    uint8_t *unrest; /* by old value: a low bit for each step that its uses may meet a new rule */
    const uint32_t *edge_index;
    ir_value *same_as; /* for phis: an older value that they always equal, or IR_NONE */
    ARRAY(construct) open;
    ARRAY(edge) edges;
    u32_array srcs;
    bool in_untaken_arm;
    ir_lowering *lower;
    void *user;
    bool shows_all; /* or else `lower` is spared plain calculations */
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
static void find_trivial_phis(rewriter *r, ir_value end)
{
    const ir_function *old = &r->old;
    ir_value opener = ir_def(old, end)->imm.opener;
    if (ir_is(old, opener, ir_op_loop)) {
        bool repeats = r->edge_index[end] != IR_NO_EDGE;
        IR_EACH_PHI (phi, old, opener)
            r->same_as[phi] = repeats ? common_source(r, phi) : ir_src(old, phi, 0);
    }
    IR_EACH_PHI (phi, old, end)
        r->same_as[phi] = common_source(r, phi);
}

static bool is_live(const rewriter *r)
{
    return r->builder->reachable && !r->in_untaken_arm;
}

static void note_edge(rewriter *r, construct *target, ir_value from)
{
    if (!is_live(r))
        return;
    ARRAY_PUSH(r->old.scratch, &r->edges, (edge){r->edge_index[from], target->last_edge});
    target->last_edge = r->edges.count - 1;
    target->edge_count++;
}

/* No rule looks into these, so one that takes the place of another disturbs no user. */
static bool is_opaque(const ir_inst *inst)
{
    static const bool opaque[IR_OP_COUNT] = {
        [ir_op_argument] = true,   [ir_op_system_value] = true, [ir_op_descriptor] = true,
        [ir_op_sampler] = true,    [ir_op_load] = true,         [ir_op_load_element] = true,
        [ir_op_image_read] = true, [ir_op_input] = true,        [ir_op_interpolate] = true,
        [ir_op_weigh] = true,
    };
    return opaque[inst->op];
}

/* What was known of the old value holds for the new one, however it is worked out now. */
static void replace(rewriter *r, ir_value old, ir_value value, unsigned unrest)
{
    const ir_function *f = r->builder->function;
    const ir_inst *before = ir_def(&r->old, old);
    ir_inst *after = ir_def(f, value);
    r->map[old] = value;
    if (before->size && !ir_is_placeless(after))
        ir_tighten(&after->bounds, before->bounds);
    bool is_alike = value + 1 == f->insts.count && after->op == before->op &&
                    after->bounds.max == before->bounds.max &&
                    after->bounds.mask == before->bounds.mask &&
                    !((after->flags ^ before->flags) & (IR_LIKELY_DIVERGENT | IR_SETTLED));
    r->unrest[old] = is_alike ? unrest : ALL_UNREST;
}

static void copy_loop_phis(rewriter *r, ir_value loop)
{
    IR_EACH_PHI (phi, &r->old, loop) {
        ir_value entry = r->map[ir_src(&r->old, phi, 0)];
        replace(r, phi, r->same_as[phi] ? entry : ir_loop_phi(r->builder, entry), 0);
        /* Only the old phi has seen its back edge. */
        if (!r->same_as[phi])
            ir_def(r->builder->function, r->map[phi])->flags |=
                ir_def(&r->old, phi)->flags & IR_LIKELY_DIVERGENT;
    }
}

static void copy_opener(rewriter *r, ir_value at)
{
    ir_builder *b = r->builder;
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
        ir_begin_else(r->builder);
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
        replace(r, phi, ir_phi(r->builder, r->srcs.items, c->edge_count), 0);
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
                ir_set_back_edge(r->builder, r->map[phi], r->map[ir_src(&r->old, phi, 1)]);
        }
    }
    if (c->fate == KEPT)
        ir_end(r->builder);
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
        ir_break(r->builder, target->opener);
    }
}

static void begin_rewrite(rewriter *r)
{
    const ir_function *f = &r->old;
    r->map = ARENA_NEW(f->scratch, ir_value, f->insts.count);
    r->map[IR_NONE] = IR_NONE;
    r->unrest = ARENA_ZEROED(f->scratch, uint8_t, f->insts.count);
    if (ir_may_have_constructs(f)) {
        r->edge_index = ir_number_edges(f);
        ARRAY_RESERVE(f->scratch, &r->open, 16);
        ARRAY_RESERVE(f->scratch, &r->edges, f->insts.count / 4);
        r->same_as = ARENA_ZEROED(f->scratch, ir_value, f->insts.count);
    }

    /* Constants go first, as a phi may name one that stands after it. */
    const ir_inst *insts = f->insts.items;
    for (ir_value at = 1, count = f->insts.count; at < count; at++) {
        const ir_inst *inst = &insts[at];
        if (inst->op > ir_op_end)
            continue;
        if (inst->op == ir_op_const)
            r->map[at] = ir_const(r->builder, inst->size, inst->imm.bits);
        else if (inst->op == ir_op_undef)
            r->map[at] = ir_undef(r->builder, inst->size);
        else if (inst->op == ir_op_end)
            find_trivial_phis(r, at);
    }
}

static bool is_same_to_rules(const ir_function *f, const ir_inst *old, ir_value value)
{
    const ir_inst *new = ir_def(f, value);
    if (!is_opaque(old) || (old->flags ^ new->flags) & IR_LIKELY_DIVERGENT ||
        old->bounds.max != new->bounds.max || old->bounds.mask != new->bounds.mask)
        return false;
    /* A word cut from a fetch is as good to float arithmetic. */
    return is_opaque(new) || (new->op == ir_op_extract && old->op == ir_op_input &&
                              old->imm.io.number == IR_NUMBER_FLOAT);
}

static bool is_plain(const ir_inst *inst)
{
    return ir_is_calculation(inst) && (inst->size <= 8 || inst->size == IR_BOOL);
}

static unsigned unrest_of(const rewriter *r, const ir_inst *inst)
{
    const ir_value *srcs = ir_srcs(&r->old, inst);
    unsigned unrest = inst->flags & IR_SETTLED ? 0 : ALL_UNREST;
    unrest |= r->unrest[srcs[0]] | r->unrest[srcs[1]] | r->unrest[srcs[2]];
    for (uint32_t i = IR_USUAL_SOURCES; i < inst->src_count; i++)
        unrest |= r->unrest[srcs[i]];
    return unrest;
}

static void rebuild_value(rewriter *r, ir_value at, const ir_value *srcs, unsigned unrest)
{
    ir_builder *b = r->builder;
    const ir_inst *inst = ir_def(&r->old, at);
    b->line = inst->line;
    b->origin = at;
    b->float_flags = inst->flags & IR_FLOAT_FLAGS;
    b->settled = unrest ? NULL : inst;
    b->settled_srcs = srcs;
    uint32_t count = b->function->insts.count;
    bool is_shown = r->lower && (r->shows_all || !is_plain(inst));
    ir_value value = is_shown ? r->lower(b, inst, srcs, r->user) : ir_build_copy(b, inst, srcs);
    if (value >= count && is_same_to_rules(b->function, inst, value))
        r->map[at] = value;
    else if (unrest || value != count || ir_def(b->function, value)->op != inst->op)
        replace(r, at, value, value == count ? unrest >> 1 : ALL_UNREST);
    else
        r->map[at] = value;
}

static void copy_value(rewriter *r, ir_value at, const ir_inst *inst)
{
    const ir_function *f = r->builder->function;
    ir_value srcs[IR_MAX_SIZE];
    unsigned unrest = unrest_of(r, inst);
    ir_map_sources(srcs, ir_srcs(&r->old, inst), inst->src_count, r->map);
    if (unrest || r->shows_all || !is_plain(inst) ||
        (!f->is_legal && ir_may_need_expanding(f, inst->op, srcs[0]))) {
        rebuild_value(r, at, srcs, unrest);
        return;
    }
    uint32_t count = f->insts.count;
    r->map[at] = ir_number_copy(r->builder, inst, srcs);
    if (r->map[at] != count)
        replace(r, at, r->map[at], ALL_UNREST);
}

static void stream(rewriter *r)
{
    ir_builder *b = r->builder;
    begin_rewrite(r);
    const ir_inst *inst = r->old.insts.items + 1;
    for (ir_value at = 1, count = r->old.insts.count; at < count; at++, inst++) {
        if (ir_is_control(inst)) {
            b->line = inst->line;
            copy_control(r, at);
        } else if (!ir_is_placeless(inst) && inst->op != ir_op_phi && is_live(r)) {
            copy_value(r, at, inst);
        }
    }
    b->line = inst[-1].line;
    b->settled = NULL;
    b->settled_srcs = NULL;
    b->float_flags = 0;
}

static void replace_function(ir_function *f, ir_lowering *lower, void *user, bool shows_all)
{
    arena_mark mark = arena_save(f->scratch);
    ir_builder b;
    rewriter r = {.builder = &b, .old = *f, .lower = lower, .user = user, .shows_all = shows_all};
    ir_builder_init_in(&b, f, f->scratch, f->insts.count);
    ir_set_aside(f);
    f->srcs = f->spare_srcs;
    f->spare_srcs = r.old.srcs;
    f->srcs.count = 0;
    ARRAY_RESERVE(f->arena, &f->srcs, r.old.srcs.count + r.old.srcs.count / 2);
    ir_start_sources(f);
    memset(f->may_have, 0, sizeof f->may_have);

    stream(&r);
    f->needs_folding = f->may_have_equals = false;
    f->is_legal = f->expand;
    arena_restore(f->scratch, mark);
}

void ir_rewrite(ir_function *f, ir_lowering *lower, void *user)
{
    replace_function(f, lower, user, lower != NULL);
}

void ir_lower(ir_function *f, ir_lowering *lower, void *user)
{
    replace_function(f, lower, user, false);
}

typedef struct splicing {
    uint32_t bases[IR_SPACE_PUSH + 1]; /* where the source's memory now lies, by space */
    ir_lowering *lower;
    void *user;
} splicing;

static ir_value move_access(ir_builder *b, const ir_inst *inst, const ir_value *srcs, void *user)
{
    const splicing *s = user;
    ir_inst moved;
    if (ir_has_property(inst, IR_IS_MEMORY) && s->bases[inst->imm.memory.space]) {
        moved = *inst;
        moved.imm.memory.offset += s->bases[inst->imm.memory.space];
        inst = &moved;
    }
    return s->lower ? s->lower(b, inst, srcs, s->user) : ir_build_copy(b, inst, srcs);
}

/* Returns where the bytes start. */
static uint32_t add_bytes(uint32_t *total, uint32_t bytes)
{
    uint32_t start = bytes ? align_up(*total, 16) : *total;
    *total = start + bytes;
    return start;
}

void ir_splice(ir_builder *b, const ir_function *source, ir_lowering *lower, void *user)
{
    ir_function *f = b->function;
    splicing s = {.lower = lower, .user = user};
    s.bases[IR_SPACE_SHARED] = add_bytes(&f->shared_bytes, source->shared_bytes);
    f->scratch_bytes = MAX(f->scratch_bytes, source->scratch_bytes); /* they run in turn */
    f->last_guard = MAX(f->last_guard, source->last_guard);
    if (source->constants.count) {
        while (f->constants.count % 16)
            ARRAY_PUSH(f->arena, &f->constants, 0);
        s.bases[IR_SPACE_CONSTANT] = f->constants.count;
        ARRAY_EACH (const uint8_t, byte, &source->constants)
            ARRAY_PUSH(f->arena, &f->constants, *byte);
    }
    ir_expect(f, source->insts.count + source->insts.count / 2);
    stream(&(rewriter){.builder = b, .old = *source, .lower = move_access, .user = &s});
}
