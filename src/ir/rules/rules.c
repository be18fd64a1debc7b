/* Which rules each operation is offered to. */
#include "ir/evaluate.h"
#include "ir/rules/match.h"

ir_rule *const ir_rules[IR_OP_COUNT] = {
    [ir_op_extract] = ir_rule_extract,
    [ir_op_zext] = ir_rule_zext,
    [ir_op_sext] = ir_rule_sext,
    [ir_op_select] = ir_rule_select,
    [ir_op_iadd] = ir_rule_iadd,
    [ir_op_isub] = ir_rule_isub,
    [ir_op_imul] = ir_rule_imul,
    [ir_op_umul24] = ir_rule_imul,
    [ir_op_umul_high] = ir_rule_mul_high,
    [ir_op_udiv] = ir_rule_divide,
    [ir_op_urem] = ir_rule_divide,
    [ir_op_sdiv] = ir_rule_divide,
    [ir_op_srem] = ir_rule_divide,
    [ir_op_smod] = ir_rule_divide,
    [ir_op_iabs] = ir_rule_iabs,
    [ir_op_umin] = ir_rule_min_max,
    [ir_op_umax] = ir_rule_min_max,
    [ir_op_smin] = ir_rule_min_max,
    [ir_op_smax] = ir_rule_min_max,
    [ir_op_and] = ir_rule_and,
    [ir_op_or] = ir_rule_or,
    [ir_op_xor] = ir_rule_xor,
    [ir_op_not] = ir_rule_not,
    [ir_op_shl] = ir_rule_shift,
    [ir_op_ushr] = ir_rule_shift,
    [ir_op_sshr] = ir_rule_shift,
    [ir_op_ubfe] = ir_rule_bit_field,
    [ir_op_sbfe] = ir_rule_bit_field,
    [ir_op_bit_select] = ir_rule_bit_select,
    [ir_op_ieq] = ir_rule_equality,
    [ir_op_ine] = ir_rule_equality,
    [ir_op_ult] = ir_rule_order,
    [ir_op_uge] = ir_rule_order,
    [ir_op_slt] = ir_rule_order,
    [ir_op_sge] = ir_rule_order,
    [ir_op_fadd] = ir_rule_fadd,
    [ir_op_fmul] = ir_rule_fmul,
    [ir_op_ffma] = ir_rule_ffma,
    [ir_op_fneg] = ir_rule_sign,
    [ir_op_fabs] = ir_rule_sign,
    [ir_op_fmin] = ir_rule_fmin_fmax,
    [ir_op_fmax] = ir_rule_fmin_fmax,
    [ir_op_fsat] = ir_rule_function,
    [ir_op_ffloor] = ir_rule_function,
    [ir_op_fceil] = ir_rule_function,
    [ir_op_ftrunc] = ir_rule_function,
    [ir_op_fround_even] = ir_rule_function,
    [ir_op_frcp] = ir_rule_function,
    [ir_op_fexp2] = ir_rule_function,
    [ir_op_feq] = ir_rule_float_compare,
    [ir_op_flg] = ir_rule_float_compare,
    [ir_op_flt] = ir_rule_float_compare,
    [ir_op_fge] = ir_rule_float_compare,
    [ir_op_f2f] = ir_rule_conversion,
    [ir_op_f2u] = ir_rule_conversion,
    [ir_op_f2s] = ir_rule_conversion,
    [ir_op_s2f] = ir_rule_conversion,
    [ir_op_load] = ir_rule_access,
    [ir_op_store] = ir_rule_access,
    [ir_op_atomic] = ir_rule_access,
    [ir_op_count_below] = ir_rule_subgroup,
    [ir_op_ballot] = ir_rule_subgroup,
    [ir_op_any] = ir_rule_subgroup,
    [ir_op_read_first] = ir_rule_subgroup,
    [ir_op_read_lane] = ir_rule_subgroup,
    [ir_op_shuffle] = ir_rule_subgroup,
    [ir_op_swizzle] = ir_rule_subgroup,
    [ir_op_reduce] = ir_rule_subgroup,
};

/* op(c ? j : k, l)  =>  c ? op(j, l) : op(k, l)   for constants j, k and l */
ir_value ir_rule_into_select(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value select = e->src[0], arms[2];
    ir_calculation c = {.op = e->op, .size = e->size, .src_size = ir_size(f, select)};
    if (!ir_can_evaluate(e->op) || e->src_count > 2 || ir_width(e->size) > 32 ||
        (e->src_count == 2 && !ir_match_const(f, e->src[1], &c.y)))
        return IR_NONE;
    for (unsigned i = 0; i < 2; i++) {
        if (!ir_match_const(f, ir_src(f, select, 1 + i), &c.x))
            return IR_NONE;
        arms[i] = ir_const(b, e->size, ir_evaluate(&c, f->float_mode));
    }
    return ir_ternary(b, ir_op_select, ir_src(f, select, 0), arms[0], arms[1]);
}
