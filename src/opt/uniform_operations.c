/* Do once for the wave what all of its lanes would do alike.
 *
 * Atomics on one address queue up behind each other, so the lanes combine their data, one of them
 * does the atomic, and a scan tells each what it would have seen. Reductions and scans of a uniform
 * value, which that often leads to, need only a count of the lanes. The first lane's
 * copy of such a value is the value, which does away with a loop over descriptors that agree.
 *
 * Requires: nothing.
 * Ensures:  the order of the lanes' atomics is one that the hardware could have chosen.
 * Cost:     one glance; with such operations about, divergence analysis and perhaps a rewrite. */
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "opt/opt.h"

typedef enum plan { LEAVE, COMBINE, COUNT } plan;

static bool is_combining(const ir_inst *inst)
{
    return inst->op >= ir_op_reduce && inst->op <= ir_op_exclusive_scan;
}

static bool is_candidate(const ir_function *f, const ir_inst *inst)
{
    if (inst->op == ir_op_atomic)
        return inst->size == 4 && inst->imm.memory.atomic_op < IR_ATOMIC_EXCHANGE &&
               (f->graphics ||
                f->workgroup_size[0] * f->workgroup_size[1] * f->workgroup_size[2] > 1);
    if (inst->op == ir_op_read_first)
        return !(ir_def(f, ir_srcs(f, inst)[0])->flags & IR_LIKELY_DIVERGENT);
    return is_combining(inst) && !(ir_def(f, ir_srcs(f, inst)[0])->flags & IR_LIKELY_DIVERGENT) &&
           inst->size == 4 && inst->imm.reduce.cluster == f->target.wave_size &&
           inst->imm.reduce.op != ir_op_imul &&
           !(ir_op_table[inst->imm.reduce.op].properties & IR_IS_FLOAT);
}

static bool is_uniform(const ir_function *f, ir_value value)
{
    return !(ir_def(f, value)->flags & (IR_DIVERGENT | IR_ESCAPES));
}

/* `elect`, or the equality of a divergent value and a uniform one, as in `if (id == 0)`. */
static bool likely_picks_one_lane(const ir_function *f, ir_value condition)
{
    if (ir_is(f, condition, ir_op_and))
        return ir_is(f, ir_src(f, condition, 0), ir_op_elect) ||
               ir_is(f, ir_src(f, condition, 1), ir_op_elect);
    return ir_is(f, condition, ir_op_elect) ||
           (ir_is(f, condition, ir_op_ieq) &&
            is_uniform(f, ir_src(f, condition, 0)) != is_uniform(f, ir_src(f, condition, 1)) &&
            !ir_is(f, ir_src(f, condition, 0), ir_op_load));
}

static plan plan_for(const ir_function *f, const ir_inst *inst, bool is_alone)
{
    const ir_value *srcs = ir_srcs(f, inst);
    if (inst->op != ir_op_atomic)
        return is_uniform(f, srcs[0]) ? COUNT : LEAVE;
    if (is_alone || !is_uniform(f, srcs[0]) || !is_uniform(f, srcs[1]))
        return LEAVE;
    return is_uniform(f, srcs[2]) ? COUNT : COMBINE;
}

/* What a reduction or scan gives when every lane has the same x. */
static ir_value combine_equals(ir_builder *b, ir_op kind, ir_op op, ir_value x)
{
    bool counts = op == ir_op_iadd || op == ir_op_xor;
    if (!counts && kind != ir_op_exclusive_scan)
        return x;
    ir_value active = ir_unary(b, ir_op_ballot, ir_bool(b, true));
    if (kind == ir_op_reduce && b->function->target.wave_size == 32)
        active = ir_extract(b, active, 0, 4);
    ir_value lanes =
        ir_unary(b, kind == ir_op_reduce ? ir_op_bit_count : ir_op_count_below, active);
    lanes = ir_binary_imm(b, ir_op_iadd, lanes, kind == ir_op_inclusive_scan);
    if (counts)
        return ir_binary(b, ir_op_imul, x,
                         op == ir_op_xor ? ir_binary_imm(b, ir_op_and, lanes, 1) : lanes);
    return ir_ternary(b, ir_op_select, ir_binary_imm(b, ir_op_ieq, lanes, 0),
                      ir_const(b, 4, ir_identity(op, 4)), x);
}

static ir_value combine(ir_builder *b, plan how, ir_op kind, ir_op op, ir_value x)
{
    if (how == COUNT)
        return combine_equals(b, kind, op, x);
    ir_imm imm = {0};
    imm.reduce.op = op;
    imm.reduce.cluster = b->function->target.wave_size;
    return ir_build(b, kind, 4, &x, 1, imm);
}

/* The scan goes as dead code if the result is unused. */
static ir_value do_atomic_once(ir_builder *b, const ir_inst *inst, const ir_value *srcs, plan how)
{
    ir_op op = ir_atomic_arithmetic(inst->imm.memory.atomic_op),
          gather = op == ir_op_isub ? ir_op_iadd : op;
    ir_value total = combine(b, how, ir_op_reduce, gather, srcs[2]);
    ir_begin_if(b, ir_build(b, ir_op_elect, IR_BOOL, NULL, 0, (ir_imm){0}));
    ir_value old = ir_build_copy(b, inst, (ir_value[]){srcs[0], srcs[1], total});
    ir_end(b);
    old = ir_unary(b, ir_op_read_first, ir_phi(b, (ir_value[]){old, ir_undef(b, 4)}, 2));
    return ir_binary(b, op, old, combine(b, how, ir_op_exclusive_scan, gather, srcs[2]));
}

static ir_value rebuild(ir_builder *b, const ir_inst *inst, const ir_value *srcs, void *user)
{
    plan how = ((const uint8_t *)user)[b->origin];
    if (how == LEAVE)
        return ir_build_copy(b, inst, srcs);
    if (inst->op == ir_op_read_first)
        return srcs[0];
    if (inst->op == ir_op_atomic)
        return do_atomic_once(b, inst, srcs, how);
    return combine_equals(b, inst->op, inst->imm.reduce.op, srcs[0]);
}

static bool has_candidate(const ir_function *f)
{
    if (!f->may_have[ir_op_atomic] && !f->may_have[ir_op_read_first] &&
        !f->may_have[ir_op_reduce] && !f->may_have[ir_op_inclusive_scan] &&
        !f->may_have[ir_op_exclusive_scan])
        return false;
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (is_candidate(f, inst))
            return true;
    }
    return false;
}

void opt_simplify_uniform_operations(ir_function *f)
{
    if (!has_candidate(f))
        return;
    opt_remove_dead_code(f); /* the analysis wants phis side by side */
    opt_analyze_divergence(f);
    arena_mark mark = arena_save(f->scratch);
    uint8_t *plans = ARENA_ZEROED(f->scratch, uint8_t, f->insts.count);
    bool any = false;
    ir_value alone_until = IR_NONE;
    for (ir_value at = 1; at < f->insts.count; at++) {
        const ir_inst *inst = ir_def(f, at);
        if (inst->op == ir_op_if && likely_picks_one_lane(f, ir_src(f, at, 0)))
            alone_until = MAX(alone_until, inst->imm.construct.middle);
        if (is_candidate(f, inst))
            plans[at] = plan_for(f, inst, at < alone_until);
        any |= plans[at] != LEAVE;
    }
    if (any) {
        ir_lower(f, rebuild, plans);
        opt_remove_dead_code(f);
    }
    arena_restore(f->scratch, mark);
}
