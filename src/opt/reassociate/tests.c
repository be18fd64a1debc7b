/* x < z || y < z  =>  min(x, y) < z, and the like: two comparisons and their logic become one
 * operation and one comparison. */
#include "ir/facts.h"
#include "opt/reassociate/regrouper.h"

/* How to merge the first sources, given that the second are the same, by [is `and`]. It is the
 * other way round if the first sources are the same. A NaN loses to a number in both forms only
 * under `or`. */
static ir_op merging_op(ir_op comparison, bool is_and, bool shares_first)
{
    static const uint8_t ops[IR_OP_COUNT][2] = {
        [ir_op_ult] = {ir_op_umin, ir_op_umax}, [ir_op_uge] = {ir_op_umax, ir_op_umin},
        [ir_op_slt] = {ir_op_smin, ir_op_smax}, [ir_op_sge] = {ir_op_smax, ir_op_smin},
        [ir_op_flt] = {ir_op_fmin, ir_op_fmax}, [ir_op_fge] = {ir_op_fmax, ir_op_fmin},
    };
    if (is_and && ir_op_table[comparison].properties & IR_IS_FLOAT)
        return ir_op_nop;
    return ops[comparison][is_and != shares_first];
}

/* x == 0 && y == 0  =>  (x | y) == 0, and its negation */
static bool tests_for_zeros(const ir_function *f, ir_value test, bool is_and)
{
    const ir_inst *other = ir_def(f, ir_src(f, test, 1));
    return ir_is(f, test, is_and ? ir_op_ieq : ir_op_ine) && other->op == ir_op_const &&
           !other->imm.bits;
}

/* Returns the merged comparison's sources in `srcs`. */
static bool merge(opt_regrouper *r, ir_value logic, const ir_value *tests, bool is_and,
                  ir_value *srcs)
{
    ir_function *f = r->f;
    ir_op comparison = ir_def(f, tests[0])->op;
    if (!opt_is_private(r, tests[0], comparison) || !opt_is_private(r, tests[1], comparison) ||
        ir_def(f, tests[0])->src_count != 2 || ir_size(f, ir_src(f, tests[0], 0)) != 4 ||
        ir_is_likely_divergent(f, tests[0]) != ir_is_likely_divergent(f, tests[1]))
        return false;
    unsigned own = ir_src(f, tests[0], 0) == ir_src(f, tests[1], 0);
    ir_op op = !own && tests_for_zeros(f, tests[0], is_and) ? ir_op_or
                                                            : merging_op(comparison, is_and, own);
    ir_value differing[2] = {ir_src(f, tests[0], own), ir_src(f, tests[1], own)};
    srcs[!own] = ir_src(f, tests[0], !own);
    if (op == ir_op_nop || srcs[!own] != ir_src(f, tests[1], !own) ||
        ir_is_placeless(ir_def(f, differing[0])))
        return false;
    srcs[own] = opt_insert_before(&r->editor, logic, op, 4, differing, 2);
    ir_def(f, srcs[own])->flags |= ir_def(f, tests[0])->flags & IR_FLOAT_FLAGS;
    return true;
}

bool opt_join_tests(opt_regrouper *r, ir_value logic)
{
    ir_function *f = r->f;
    ir_value tests[2] = {ir_src(f, logic, 0), ir_src(f, logic, 1)}, srcs[2];
    bool is_negated =
        opt_is_private(r, tests[0], ir_op_not) && opt_is_private(r, tests[1], ir_op_not);
    for (unsigned i = 0; i < 2 && is_negated; i++)
        tests[i] = ir_src(f, tests[i], 0);
    if (!merge(r, logic, tests, ir_is(f, logic, ir_op_and) != is_negated, srcs))
        return false;

    /* The first test moves down and becomes the merged one, or lends `logic` its operation. */
    if (is_negated) {
        opt_move_before(&r->editor, tests[0], logic);
        opt_redefine(f, tests[0], ir_def(f, tests[0])->op, srcs, 2);
        opt_remove(f, ir_src(f, logic, 0));
        opt_remove(f, ir_src(f, logic, 1));
        opt_redefine(f, logic, ir_op_not, tests, 1);
    } else {
        ir_def(f, logic)->flags |= ir_def(f, tests[0])->flags & IR_FLOAT_FLAGS;
        opt_redefine(f, logic, ir_def(f, tests[0])->op, srcs, 2);
        opt_remove(f, tests[0]);
    }
    opt_remove(f, tests[1]);
    return true;
}
