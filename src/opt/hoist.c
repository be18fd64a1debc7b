/* Move work to where it is done fewer times, or written fewer times.
 *
 * Three things move up, if they can run anywhere and there are registers to hold them:
 *   - what a loop does not change, to just before the loop;
 *   - what is worked out again after its construct has ended, to just before that construct;
 *   - descriptors, push constants and uniforms, to the start, where their loads merge and overlap.
 *
 * A vector load also moves up to an earlier one (hoist_loads.c), and in the end what only one arm
 * of an `if` needs moves down into it, and a counter's step to the end of its loop (hoist_sink.c).
 *
 * Requires: nothing.
 * Ensures:  equal values in scope are shared too, so no rewrite need follow.
 * Cost:     one walk to measure, one to move up, two to move down, and the renumbering. */
#include "ir/facts.h"
#include "opt/access.h"
#include "opt/hoister.h"
#include "opt/opt.h"

static ir_value latest_source(const opt_hoister *h, ir_value value)
{
    const ir_inst *inst = ir_def(h->f, value);
    ir_value latest = IR_NONE;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value src = ir_srcs(h->f, inst)[i];
        if (!ir_is_placeless(ir_def(h->f, src)))
            latest = MAX(latest, opt_life_of(h, src)->start);
    }
    return latest;
}

/* Sources that only this value uses now die where it stands. */
static void release_sources(opt_hoister *h, ir_value value)
{
    const ir_inst *inst = ir_def(h->f, value);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value src = ir_srcs(h->f, inst)[i];
        if (opt_life_of(h, src)->uses == 1 && !ir_is_placeless(ir_def(h->f, src)))
            opt_set_lifetime(&h->pressure, src, opt_life_of(h, src)->start,
                             opt_life_of(h, value)->start);
    }
}

void opt_hoist_before(opt_hoister *h, ir_value value, ir_value opener, ir_value needed_until)
{
    opt_move_before(&h->editor, value, opener);
    opt_speculate(h->f, ir_def(h->f, value), &h->guard);
    h->holder[value] = h->holder[opener];
    opt_set_lifetime(&h->pressure, value, opener, MAX(needed_until, opt_life_of(h, value)->end));
    release_sources(h, value);
}

/* Whether moving it takes no register: it has one already, or takes over its source's. */
static bool is_weightless(const opt_hoister *h, ir_value value)
{
    const ir_inst *inst = ir_def(h->f, value);
    if (inst->op == ir_op_argument || (inst->op == ir_op_extract && inst->size >= 4))
        return true;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        const ir_inst *src = ir_def(h->f, ir_srcs(h->f, inst)[i]);
        if (opt_life_of(h, ir_srcs(h->f, inst)[i])->uses == 1 && !ir_is_placeless(src) &&
            src->size == inst->size && !((src->flags ^ inst->flags) & IR_LIKELY_DIVERGENT))
            return true;
    }
    return false;
}

static bool can_afford(const opt_hoister *h, ir_value value, ir_value start, ir_value end)
{
    return is_weightless(h, value) || opt_has_room(&h->pressure, value, start, end);
}

static bool is_uniform_if(const ir_function *f, ir_value opener)
{
    return ir_is(f, opener, ir_op_if) && !ir_is_likely_divergent(f, ir_src(f, opener, 0));
}

/* The outermost construct, or arm, that holds the earlier value but not the later; or IR_NONE.
 * Counts the ifs on the way that the whole wave may skip. */
static ir_value find_divide(const opt_hoister *h, ir_value earlier, ir_value later,
                            unsigned *branches)
{
    ir_value divide = IR_NONE, opener = h->holder[earlier];
    for (; opener && opt_end_of(h, opener) < later; opener = h->holder[opener]) {
        divide = opener;
        *branches += is_uniform_if(h->f, opener);
    }
    ir_value middle = ir_def(h->f, opener)->imm.construct.middle;
    if (opt_life_of(h, earlier)->start >= middle || middle > later)
        return divide;
    *branches += divide && is_uniform_if(h->f, opener);
    return opener;
}

static void replace(opt_hoister *h, ir_value later, ir_value earlier)
{
    if (!h->replacement) {
        h->replacement = ARENA_NEW(h->f->scratch, ir_value, h->f->insts.count);
        for (ir_value at = 0; at < h->f->insts.count; at++)
            h->replacement[at] = at;
    }
    h->replacement[later] = earlier;
    ir_def(h->f, earlier)->flags |= ir_def(h->f, later)->flags & IR_FLOAT_FLAGS;
    opt_remove(h->f, later);
}

/* A load that has left a branch is not waited for until the loads still in it have started. */
static bool awaits_load(const opt_hoister *h, ir_value value, ir_value opener)
{
    const ir_inst *inst = ir_def(h->f, value);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value src = ir_srcs(h->f, inst)[i];
        if (opt_is_vector_load(ir_def(h->f, src)) && opt_life_of(h, src)->start == opener)
            return is_uniform_if(h->f, opener);
    }
    return false;
}

static bool try_to_share(opt_hoister *h, ir_value earlier, ir_value later)
{
    unsigned branches = 0;
    ir_value divide = find_divide(h, earlier, later, &branches), end = opt_life_of(h, later)->end;
    for (uint32_t depth = h->loops.count; depth-- && h->loops.items[depth] > earlier;)
        end = MAX(end, opt_end_of(h, h->loops.items[depth]));
    if (divide && (branches > 1 || awaits_load(h, earlier, divide) ||
                   latest_source(h, earlier) > divide || !can_afford(h, earlier, divide, end)))
        return false;

    const ir_inst *inst = ir_def(h->f, later);
    for (uint32_t i = 0; i < inst->src_count; i++)
        opt_life_of(h, ir_srcs(h->f, inst)[i])->uses--;
    opt_lifetime *life = opt_life_of(h, earlier);
    life->uses += opt_life_of(h, later)->uses;
    opt_set_lifetime(&h->pressure, later, later, later);
    if (divide) {
        opt_speculate(h->f, ir_def(h->f, earlier), &(uint8_t){IR_UNKNOWN_GUARD});
        opt_hoist_before(h, earlier, divide, end);
    } else {
        opt_set_lifetime(&h->pressure, earlier, life->start, MAX(life->end, end));
        release_sources(h, earlier);
    }
    replace(h, later, earlier);
    return true;
}

/* An argument, an address made of one, or a scalar load from a fixed place. */
static inline bool belongs_at_start(const ir_function *f, const ir_inst *inst)
{
    if (inst->op == ir_op_load)
        return ir_is(f, ir_srcs(f, inst)[1], ir_op_const) && inst->imm.memory.align >= 4 &&
               inst->size >= 4;
    return inst->op == ir_op_argument || (inst->op == ir_op_concat && inst->size == 8 &&
                                          ir_is(f, ir_srcs(f, inst)[0], ir_op_argument) &&
                                          ir_is(f, ir_srcs(f, inst)[1], ir_op_const));
}

static void try_to_hoist(opt_hoister *h, ir_value value)
{
    ir_value latest = latest_source(h, value), end = opt_life_of(h, value)->end;
    if (h->loops.count)
        end = MAX(end, opt_end_of(h, h->loops.items[0]));
    const ir_inst *inst = ir_def(h->f, value);
    bool is_uniform = inst->op == ir_op_load && inst->imm.memory.space == IR_SPACE_BUFFER;
    ir_value start = is_uniform ? h->first_for_uniforms : h->first_control;
    if (start && latest <= start && belongs_at_start(h->f, inst) &&
        can_afford(h, value, start, end)) {
        opt_hoist_before(h, value, start, end);
        return;
    }
    ir_value target = IR_NONE;
    for (uint32_t depth = h->loops.count; depth-- && latest <= h->loops.items[depth];) {
        if (!can_afford(h, value, h->loops.items[depth], opt_end_of(h, h->loops.items[depth])))
            break;
        target = h->loops.items[depth];
    }
    if (target)
        opt_hoist_before(h, value, target, opt_end_of(h, target));
}

static inline ir_key key_of(const ir_function *f, const ir_inst *inst)
{
    ir_value *srcs = ir_srcs(f, inst);
    if (ir_has_property(inst, IR_IS_COMMUTATIVE) && srcs[0] > srcs[1] &&
        !ir_is_placeless(ir_def(f, srcs[1]))) {
        ir_value first = srcs[0];
        srcs[0] = srcs[1];
        srcs[1] = first;
    }
    return (ir_key){inst->op, inst->size, inst->src_count, inst->imm, srcs};
}

static void visit_value(opt_hoister *h, ir_value at)
{
    const ir_inst *inst = ir_def(h->f, at);
    ir_key key = key_of(h->f, inst);
    uint32_t hash = ir_hash_key(key);
    ir_value earlier = ir_table_find(&h->seen, h->f, hash, key);
    if (earlier && try_to_share(h, earlier, at))
        return;
    ir_table_add(&h->seen, h->f->scratch, hash, at);
    if (h->loops.count || (h->first_control && belongs_at_start(h->f, inst)))
        try_to_hoist(h, at);
    if (opt_is_vector_load(inst) && opt_life_of(h, at)->start == at)
        opt_overlap_load(h, at);
}

static void note_boundary(opt_hoister *h, ir_value at)
{
    h->first_control = h->first_control ? h->first_control : at;
    h->first_for_uniforms = h->first_for_uniforms ? h->first_for_uniforms : at;
    h->last_control = at;
    h->guard = 0;
}

static void visit_control(opt_hoister *h, ir_value at)
{
    const ir_inst *inst = ir_def(h->f, at);
    note_boundary(h, at);
    /* What an NGG shader does before its vertices then hides the wait for their descriptors. */
    if (!h->inside && ir_is_always_entered(h->f, at))
        h->first_for_uniforms = IR_NONE;
    else if (inst->op == ir_op_else && !h->holder[h->inside])
        h->first_for_uniforms = h->first_control;
    if (inst->op == ir_op_end) {
        h->loops.count -= ir_is(h->f, h->inside, ir_op_loop);
        h->inside = h->holder[h->inside];
    } else if (inst->op != ir_op_else && inst->op != ir_op_break) {
        h->inside = at;
    }
    if (inst->op == ir_op_loop)
        ARRAY_PUSH(h->f->scratch, &h->loops, at);
}

static void replace_sources(const opt_hoister *h, const ir_inst *inst)
{
    ir_value *srcs = ir_srcs(h->f, inst);
    if (h->replacement)
        ir_map_sources(srcs, srcs, inst->src_count, h->replacement);
}

static bool can_move(const ir_function *f, const ir_inst *inst)
{
    if (inst->op == ir_op_load)
        return opt_is_read_only_load(inst) && opt_can_speculate(f, inst);
    return !ir_is_placeless(inst) && ir_has_property(inst, IR_IS_PURE);
}

/* Straight code has nowhere to move anything to. */
static void share_equals(opt_hoister *h)
{
    ir_function *f = h->f;
    for (ir_value at = 1; at < f->insts.count; at++) {
        const ir_inst *inst = ir_def(f, at);
        replace_sources(h, inst);
        if (!can_move(f, inst))
            continue;
        ir_key key = key_of(f, inst);
        uint32_t hash = ir_hash_key(key);
        ir_value earlier = ir_table_find(&h->seen, f, hash, key);
        if (earlier)
            replace(h, at, earlier);
        else
            ir_table_add(&h->seen, f->scratch, hash, at);
    }
}

static void move_up(opt_hoister *h)
{
    ir_function *f = h->f;
    for (ir_value at = 1, count = f->insts.count; at < count; at++) {
        const ir_inst *inst = ir_def(f, at);
        h->holder[at] = h->inside;
        replace_sources(h, inst);
        if (inst->op == ir_op_end && ir_is(f, inst->imm.opener, ir_op_loop)) {
            IR_EACH_PHI (phi, f, inst->imm.opener)
                replace_sources(h, ir_def(f, phi));
        }
        if (ir_is_control(inst))
            visit_control(h, at);
        else if (inst->op == ir_op_set_lanes) /* which no load passes later */
            note_boundary(h, at);
        else if (can_move(f, inst))
            visit_value(h, at);
    }
}

static void move_all(opt_hoister *h)
{
    ir_function *f = h->f;
    h->holder = ARENA_NEW(f->scratch, ir_value, f->insts.count);
    opt_measure_pressure(&h->pressure, f);
    move_up(h);
    if (f->may_have[ir_op_if])
        opt_sink_values(h);
    for (ir_value at = h->first_control; f->may_have[ir_op_loop] && at < h->last_control; at++) {
        if (ir_is(f, at, ir_op_loop))
            opt_delay_steps(h, at);
    }
    bool has_moved = h->editor.links.count;
    opt_finish_edit(&h->editor);
    if (has_moved)
        opt_convert_empty_ifs(f);
}

void opt_hoist(ir_function *f)
{
    bool is_straight = !ir_may_have_constructs(f) && !f->may_have[ir_op_set_lanes];
    if (is_straight && !f->may_have_equals)
        return;
    arena_mark mark = arena_save(f->scratch);
    opt_hoister h = {.f = f, .editor = {.f = f}};
    ir_table_init(&h.seen, f->scratch, f->insts.count);
    if (is_straight)
        share_equals(&h);
    else
        move_all(&h);
    arena_restore(f->scratch, mark);
}
