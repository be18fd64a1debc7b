/* Make one `if` of those that follow each other with the same condition.
 *
 *     if c { A }; X; if c { B }   =>   X1; if c { A; B }; X2
 *
 * Unrolled loops leave such runs, and a wave would wait in each for its loads. X must be free to
 * move. X2 is the part of it that needs the first phis, and B must not need that. In B a phi of the
 * first `if` is what A gave it.
 *
 * Requires: equal conditions are one value.
 * Ensures:  the phis of a run all follow its last end.
 * Cost:     one walk, and two more over the runs. */
#include "opt/access.h"
#include "opt/editor.h"
#include "opt/opt.h"

/* In instructions. Whatever moves holds a register for longer, and so does what long arms would
 * come to share; those have enough loads of their own to overlap. */
enum { MAX_MOVED = 48, MAX_BETWEEN = 32, MAX_ARM = 24 };

typedef struct joiner {
    ir_function *f;
    opt_editor editor;
    ir_value first;   /* the `if` that starts the run */
    ir_value *run_of; /* by value: the run that it is a phi of, or has to follow */
    u32_array late;   /* those values, in order */
    bool joins_long_ones, has_left_some;
} joiner;

static bool is_late(const joiner *j, ir_value value)
{
    return j->run_of[value] == j->first;
}

static bool can_move(const ir_inst *inst)
{
    return ir_has_property(inst, IR_IS_PURE) || inst->op == ir_op_nop ||
           opt_is_read_only_load(inst);
}

/* The `if` with the same condition that only phis and movable values keep from this one. */
static ir_value find_next(const ir_function *f, ir_value branch)
{
    ir_value at = ir_def(f, branch)->imm.construct.end + 1;
    for (unsigned between = 0; at < f->insts.count && between < MAX_BETWEEN; at++) {
        const ir_inst *inst = ir_def(f, at);
        if (inst->op == ir_op_if)
            return ir_src(f, at, 0) == ir_src(f, branch, 0) ? at : IR_NONE;
        if (inst->op != ir_op_phi && !can_move(inst))
            break;
        between += inst->op != ir_op_phi;
    }
    return IR_NONE;
}

/* Whether it has one arm, of straight code. */
static bool is_plain(const ir_function *f, ir_value branch)
{
    const ir_inst *inst = ir_def(f, branch);
    for (ir_value at = branch + 1; at < inst->imm.construct.middle; at++) {
        if (ir_has_property(ir_def(f, at), IR_IS_CONTROL))
            return false;
    }
    ir_value at = inst->imm.construct.middle + 1;
    while (ir_is_placeless(ir_def(f, at)))
        at++;
    return at == inst->imm.construct.end;
}

static void mark_late(joiner *j, ir_value end, ir_value next)
{
    for (ir_value at = end + 1; at < next; at++) {
        const ir_inst *inst = ir_def(j->f, at);
        bool follows = inst->op == ir_op_phi;
        for (uint32_t i = 0; i < inst->src_count; i++)
            follows |= is_late(j, ir_srcs(j->f, inst)[i]);
        j->run_of[at] = follows ? j->first : IR_NONE;
    }
}

static ir_value find_last_phi(const ir_function *f, ir_value branch)
{
    ir_value last = ir_def(f, branch)->imm.construct.end;
    IR_EACH_PHI (phi, f, last)
        last = phi;
    return last;
}

static bool needs_late_value(const joiner *j, ir_value branch)
{
    for (ir_value at = branch, last = find_last_phi(j->f, branch); at <= last; at++) {
        const ir_inst *inst = ir_def(j->f, at);
        for (uint32_t i = 0; i < inst->src_count; i++) {
            ir_value src = ir_srcs(j->f, inst)[i];
            if (is_late(j, src) && !ir_is(j->f, src, ir_op_phi))
                return true;
        }
    }
    return false;
}

static void look_through_phis(const joiner *j, ir_value branch)
{
    for (ir_value at = branch, last = find_last_phi(j->f, branch); at <= last; at++) {
        ir_inst *inst = ir_def(j->f, at);
        ir_value *srcs = ir_srcs(j->f, inst);
        for (uint32_t i = 0; i < inst->src_count; i++) {
            if (!is_late(j, srcs[i]))
                continue;
            srcs[i] = ir_src(j->f, srcs[i], inst->op == ir_op_phi ? i : 0);
            inst->flags &= ~IR_SETTLED;
        }
    }
}

static bool try_to_join(joiner *j, ir_value next)
{
    ir_function *f = j->f;
    ir_inst *first = ir_def(f, j->first);
    ir_value end = first->imm.construct.end;
    mark_late(j, end, next);
    if (needs_late_value(j, next))
        return false;
    look_through_phis(j, next);
    for (ir_value at = end + 1; at < next; at++) {
        if (is_late(j, at))
            ARRAY_PUSH(f->scratch, &j->late, at);
        else
            opt_move_before(&j->editor, at, j->first);
    }
    opt_remove(f, first->imm.construct.middle);
    opt_remove(f, end);
    first->imm = ir_def(f, next)->imm;
    ir_def(f, first->imm.construct.middle)->imm.opener = j->first;
    ir_def(f, first->imm.construct.end)->imm.opener = j->first;
    opt_remove(f, next);
    return true;
}

static uint32_t measure_arm(const ir_function *f, ir_value branch)
{
    return ir_def(f, branch)->imm.construct.middle - branch;
}

static void join_run(joiner *j, ir_value first, ir_value next)
{
    ir_function *f = j->f;
    j->run_of = j->run_of ? j->run_of : ARENA_ZEROED(f->scratch, ir_value, f->insts.count);
    j->first = first;
    j->late.count = 0;
    uint32_t length = measure_arm(f, first);
    for (unsigned moved = 0; next && is_plain(f, next); next = find_next(f, first)) {
        moved += next - ir_def(f, first)->imm.construct.end - 1;
        bool is_long = moved > MAX_MOVED || MAX(length, measure_arm(f, next)) > MAX_ARM;
        j->has_left_some |= is_long;
        if ((is_long && !j->joins_long_ones) || !try_to_join(j, next))
            break;
    }
    ir_value end = ir_def(f, first)->imm.construct.end, last = find_last_phi(f, first);
    for (uint32_t i = j->late.count; i--;) {
        if (!ir_is(f, j->late.items[i], ir_op_phi))
            opt_move_after(&j->editor, j->late.items[i], last);
    }
    for (uint32_t i = j->late.count; i--;) {
        if (ir_is(f, j->late.items[i], ir_op_phi))
            opt_move_after(&j->editor, j->late.items[i], end);
    }
}

bool opt_join_ifs(ir_function *f, bool joins_long_ones)
{
    if (!f->may_have[ir_op_if])
        return false;
    arena_mark mark = arena_save(f->scratch);
    joiner j = {.f = f, .editor = {.f = f}, .joins_long_ones = joins_long_ones};
    for (ir_value at = 1; at < f->insts.count; at++) {
        ir_value next = ir_is(f, at, ir_op_if) ? find_next(f, at) : IR_NONE;
        if (next && is_plain(f, at))
            join_run(&j, at, next);
    }
    opt_finish_edit(&j.editor);
    arena_restore(f->scratch, mark);
    return j.has_left_some;
}
