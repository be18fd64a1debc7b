/* Find which values may differ between the lanes of a wave, and where lanes may part.
 *
 * A value diverges through its sources, or through control flow in two ways. A phi diverges if
 * lanes reach it along different edges. And a value that is uniform where it is made diverges in
 * a use beyond the end of a divergent construct: lanes may have left a loop on different
 * iterations, each with the value of its own. Such a value is marked as escaping, so that
 * selection keeps a copy for each lane.
 *
 * Requires: nothing.
 * Ensures:  IR_DIVERGENT and IR_ESCAPES are as ir.h describes them.
 * Cost:     one walk, which goes back over a construct when it learns something new about it. */
#include "opt/opt.h"

#include "base/bitset.h"
#include "ir/graphics.h"

typedef struct analysis {
    ir_function *f;
    ir_value *holder;  /* of each instruction, the innermost construct around it */
    ir_value *held_to; /* and the end of that */
    uint64_t *crossed; /* constructs that a break leaves on its way to an outer one */
} analysis;

static bool is_divergent(const analysis *a, ir_value value)
{
    return ir_def(a->f, value)->flags & IR_DIVERGENT;
}

/* Returns whether that is news. */
static bool mark_divergent(analysis *a, ir_value value)
{
    bool known = is_divergent(a, value);
    ir_def(a->f, value)->flags |= IR_DIVERGENT;
    return !known;
}

static bool is_divergent_at(analysis *a, ir_value value, ir_value use)
{
    for (ir_value construct = a->holder[value];
         construct && ir_def(a->f, construct)->imm.construct.end < use;
         construct = a->holder[construct]) {
        if (is_divergent(a, construct)) {
            ir_def(a->f, value)->flags |= IR_ESCAPES;
            return true;
        }
    }
    return is_divergent(a, value);
}

/* One bit for each of the first sources; the last bit stands for all further ones. */
static unsigned divergent_sources(analysis *a, const ir_inst *inst, ir_value use)
{
    const ir_value *srcs = ir_srcs(a->f, inst);
    unsigned mask = 0;
    for (uint32_t i = 0; i < inst->src_count; i++)
        mask |= (unsigned)is_divergent_at(a, srcs[i], use) << MIN(i, 31);
    return mask;
}

static bool result_diverges(const ir_function *f, const ir_inst *inst, unsigned sources)
{
    switch (inst->op) {
    case ir_op_argument: return f->arguments.items[inst->imm.index].per_lane;
    case ir_op_system_value: return ir_varies_by_lane(inst->imm.index);
    case ir_op_load: return sources || inst->imm.memory.space == IR_SPACE_SCRATCH;
    case ir_op_atomic:
    case ir_op_image_atomic: return true;
    case ir_op_shuffle: return sources == 3;
    case ir_op_reduce: return inst->imm.reduce.cluster < f->target.wave_size;
    default: break;
    }
    if (inst->size == IR_VOID || ir_has_property(inst, IR_IS_UNIFORM))
        return false;
    return sources || ir_has_property(inst, IR_IS_PER_LANE);
}

/* The visitors of control flow return the next instruction to visit. */

static ir_value visit_break(analysis *a, ir_value at)
{
    ir_value target = ir_def(a->f, at)->imm.opener;
    for (ir_value left = a->holder[at]; left != target; left = a->holder[left]) {
        bitset_add(a->crossed, left);
        if (is_divergent(a, left))
            mark_divergent(a, at);
    }
    /* Once lanes can wait at the target's end, earlier breaks past it may leave them behind. */
    if (is_divergent(a, at) && mark_divergent(a, target) && bitset_has(a->crossed, target))
        return target;
    return at + 1;
}

static ir_value visit_loop(analysis *a, ir_value loop)
{
    IR_EACH_PHI (phi, a->f, loop) {
        if (is_divergent_at(a, ir_src(a->f, phi, 0), loop))
            mark_divergent(a, phi);
    }
    return loop + 1;
}

static bool back_edge_brings_news(analysis *a, ir_value loop, ir_value end)
{
    bool news = false;
    IR_EACH_PHI (phi, a->f, loop) {
        if (is_divergent_at(a, ir_src(a->f, phi, 1), end))
            news |= mark_divergent(a, phi);
    }
    return news;
}

static ir_value visit_end(analysis *a, ir_value end)
{
    ir_value opener = ir_def(a->f, end)->imm.opener;
    if (ir_is(a->f, opener, ir_op_loop) && back_edge_brings_news(a, opener, end))
        return opener;

    IR_EACH_PHI (phi, a->f, end) {
        if (divergent_sources(a, ir_def(a->f, phi), end) || is_divergent(a, opener))
            mark_divergent(a, phi);
    }
    return end + 1;
}

static ir_value visit(analysis *a, ir_value at)
{
    const ir_inst *inst = ir_def(a->f, at);
    switch (inst->op) {
    case ir_op_break: return visit_break(a, at);
    case ir_op_loop: return visit_loop(a, at);
    case ir_op_end: return visit_end(a, at);
    case ir_op_const:
    case ir_op_else:
    case ir_op_phi: return at + 1; /* a phi is seen with its loop or end */
    default: break;
    }
    unsigned sources = divergent_sources(a, inst, at);
    if (inst->op == ir_op_if ? sources != 0 : result_diverges(a->f, inst, sources))
        mark_divergent(a, at);
    return at + 1;
}

/* The common case, of calculations whose sources have left no construct. Returns where it stops. */
static ir_value visit_calculations(const analysis *a, ir_value at)
{
    const ir_function *f = a->f;
    const ir_value *held_to = a->held_to;
    for (; at < f->insts.count; at++) {
        ir_inst *inst = ir_def(f, at);
        const ir_value *srcs = ir_srcs(f, inst);
        if (!ir_is_calculation(inst) || inst->src_count > IR_USUAL_SOURCES ||
            held_to[srcs[0]] < at || held_to[srcs[1]] < at || held_to[srcs[2]] < at)
            break;
        inst->flags |= ir_flags_of_sources(f, srcs) & IR_DIVERGENT;
    }
    return at;
}

/* Also forgets what an earlier analysis found. */
static void find_holders(analysis *a)
{
    ir_value *holder = a->holder, *held_to = a->held_to, open = IR_NONE, end = UINT32_MAX;
    ir_inst *insts = a->f->insts.items;
    for (ir_value at = 0, count = a->f->insts.count; at < count; at++) {
        ir_inst *inst = &insts[at];
        inst->flags &= ~(IR_DIVERGENT | IR_ESCAPES);
        holder[at] = open;
        held_to[at] = end;
        if (inst->op > ir_op_end)
            continue;
        if (ir_is_placeless(inst)) {
            holder[at] = IR_NONE;
        } else if (inst->op == ir_op_if || inst->op == ir_op_block || inst->op == ir_op_loop) {
            open = at;
            end = inst->imm.construct.end;
        } else if (inst->op == ir_op_end) {
            end = held_to[open];
            open = holder[open];
        }
    }
}

/* Without constructs or shuffles, it is enough to know whether any source diverges. */
static void analyze_straight_code(ir_function *f)
{
    ARRAY_EACH (ir_inst, inst, &f->insts) {
        const ir_value *srcs = ir_srcs(f, inst);
        unsigned flags = ir_flags_of_sources(f, srcs);
        for (uint32_t i = IR_USUAL_SOURCES; i < inst->src_count; i++)
            flags |= ir_def(f, srcs[i])->flags;
        bool diverges = flags & IR_DIVERGENT;
        if (!ir_is_calculation(inst))
            diverges = result_diverges(f, inst, diverges);
        inst->flags = (inst->flags & ~(IR_DIVERGENT | IR_ESCAPES)) | (diverges ? IR_DIVERGENT : 0);
    }
}

void opt_analyze_divergence(ir_function *f)
{
    if (!ir_may_have_constructs(f) && !f->may_have[ir_op_shuffle]) {
        analyze_straight_code(f);
        return;
    }
    arena_mark mark = arena_save(f->scratch);
    analysis a = {f, ARENA_NEW(f->scratch, ir_value, f->insts.count),
                  ARENA_NEW(f->scratch, ir_value, f->insts.count),
                  bitset_new(f->scratch, f->insts.count)};
    find_holders(&a);
    for (ir_value at = 1; (at = visit_calculations(&a, at)) < f->insts.count;)
        at = visit(&a, at);
    arena_restore(f->scratch, mark);
}
