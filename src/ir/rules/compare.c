/* Rules for integer comparisons and for select. */
#include "ir/rules/match.h"

/* Two widened words compare as words. */
static ir_value compare_low_words(ir_builder *b, const ir_expr *e)
{
    const ir_function *f = b->function;
    if (ir_size(f, e->src[0]) != 8 || (ir_max_of(f, e->src[0]) | ir_max_of(f, e->src[1])) >> 32)
        return IR_NONE;
    ir_value x = ir_extract(b, e->src[0], 0, 4);
    return ir_binary(b, e->op, x, ir_extract(b, e->src[1], 0, 4));
}

ir_value ir_rule_equality(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], z;
    uint64_t c, term;
    if (x == y)
        return ir_bool(b, e->op == ir_op_ieq);
    if (!ir_match_const(f, y, &c))
        return compare_low_words(b, e);
    if (c > ir_max_of(f, x) || (ir_size(f, x) <= 4 && c & ~ir_bounds_of(f, x).mask))
        return ir_bool(b, e->op == ir_op_ine);
    /* z + j == k  =>  z == k - j   unless the sum is likely to be a loop's next counter */
    if (ir_match_sum(f, x, &z, &term) && !ir_is(f, z, ir_op_phi))
        return ir_binary_imm(b, e->op, z, c - term);
    /* p - q == 0  =>  p == q, and likewise for xor */
    if (!c && (ir_is(f, x, ir_op_isub) || ir_is(f, x, ir_op_xor)))
        return ir_binary(b, e->op, ir_src(f, x, 0), ir_src(f, x, 1));
    /* x == 2^n  =>  x != 0   if x has no other bit */
    if (ir_size(f, x) <= 4 && is_power_of_two(c) && ir_bounds_of(f, x).mask == c)
        return ir_binary_imm(b, e->op == ir_op_ieq ? ir_op_ine : ir_op_ieq, x, 0);
    return compare_low_words(b, e);
}

static uint64_t min_of(const ir_function *f, ir_value value)
{
    uint64_t c = 0;
    ir_value x;
    if (ir_match_const(f, value, &c))
        return c;
    return ir_match_sum(f, value, &x, &c) && ir_sum_cannot_wrap(f, value) ? c : 0;
}

/* Written for `<`; `>=` gives the opposite. */
ir_value ir_rule_order(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], z;
    bool is_less = e->op == ir_op_ult || e->op == ir_op_slt;
    uint64_t c, term;
    if (x == y)
        return ir_bool(b, !is_less);
    if (e->op == ir_op_slt || e->op == ir_op_sge) {
        if (!ir_is_non_negative(f, x) || !ir_is_non_negative(f, y))
            return IR_NONE;
        return ir_binary(b, is_less ? ir_op_ult : ir_op_uge, x, y);
    }
    if (ir_max_of(f, x) < min_of(f, y))
        return ir_bool(b, is_less);
    if (min_of(f, x) >= ir_max_of(f, y))
        return ir_bool(b, !is_less);
    /* 0 < y  =>  y != 0    x < 1  =>  x == 0 */
    if (ir_is_const(f, x, 0))
        return ir_binary(b, is_less ? ir_op_ine : ir_op_ieq, y, x);
    if (ir_is_const(f, y, 1))
        return ir_binary_imm(b, is_less ? ir_op_ieq : ir_op_ine, x, 0);
    /* z + j < k  =>  z < k - j   if the sum cannot wrap; j < k is known by now */
    if (ir_match_const(f, y, &c) && ir_match_sum(f, x, &z, &term) && ir_sum_cannot_wrap(f, x) &&
        !ir_is(f, z, ir_op_phi))
        return ir_binary_imm(b, e->op, z, c - term);
    return compare_low_words(b, e);
}

/* c ? x : false  =>  c & x    c ? true : y  =>  c | y, and their mirrors */
static ir_value select_boolean(ir_builder *b, ir_value c, ir_value x, ir_value y)
{
    const ir_function *f = b->function;
    if (y == c || ir_is_const(f, y, false))
        return ir_binary(b, ir_op_and, c, x);
    if (x == c || ir_is_const(f, x, true))
        return ir_binary(b, ir_op_or, c, y);
    if (ir_is_const(f, y, true))
        return ir_binary(b, ir_op_or, ir_unary(b, ir_op_not, c), x);
    return ir_is_const(f, x, false) ? ir_binary(b, ir_op_and, ir_unary(b, ir_op_not, c), y)
                                    : IR_NONE;
}

/* p < q ? p : q  =>  min(p, q), and the like. Floats may differ in NaNs and the sign of zero. */
static ir_value select_extreme(ir_builder *b, ir_value c, ir_value x, ir_value y)
{
    static const uint8_t extremes[IR_OP_COUNT][2] = {
        [ir_op_ult] = {ir_op_umin, ir_op_umax}, [ir_op_uge] = {ir_op_umax, ir_op_umin},
        [ir_op_slt] = {ir_op_smin, ir_op_smax}, [ir_op_sge] = {ir_op_smax, ir_op_smin},
        [ir_op_flt] = {ir_op_fmin, ir_op_fmax}, [ir_op_fge] = {ir_op_fmax, ir_op_fmin},
    };
    const ir_function *f = b->function;
    const ir_inst *compare = ir_def(f, c);
    if (compare->src_count != 2 || ir_size(f, x) != 4 || compare->flags & IR_FLOAT_FLAGS)
        return IR_NONE;
    ir_value p = ir_src(f, c, 0), q = ir_src(f, c, 1);
    if (!((x == p && y == q) || (x == q && y == p)))
        return IR_NONE;
    if (compare->op == ir_op_ieq || compare->op == ir_op_ine)
        return compare->op == ir_op_ieq ? y : x;
    ir_op op = extremes[compare->op][x == q];
    return op ? ir_binary(b, op, p, q) : IR_NONE;
}

/* p & 2^n ? -y : y  =>  y with bit n of p for its sign   if y has none of its own */
static ir_value select_sign(ir_builder *b, ir_value c, ir_value x, ir_value y)
{
    const ir_function *f = b->function;
    ir_value masked, p;
    uint64_t zero, bit;
    if (!ir_is(f, x, ir_op_fneg) || ir_src(f, x, 0) != y || ir_size(f, y) != 4 ||
        !(ir_is(f, y, ir_op_u2f) || ir_is(f, y, ir_op_fabs)) || !ir_is_likely_divergent(f, c) ||
        !ir_match_imm(f, c, ir_op_ine, &masked, &zero) || zero || ir_size(f, masked) != 4 ||
        !ir_match_imm(f, masked, ir_op_and, &p, &bit) || !is_power_of_two(bit))
        return IR_NONE;
    return ir_ternary(b, ir_op_bit_select, ir_u32(b, 1u << 31),
                      ir_binary_imm(b, ir_op_shl, p, 31 - lowest_bit(bit)), y);
}

ir_value ir_rule_select(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value c = e->src[0], x = e->src[1], y = e->src[2], inner;
    if (x == y || ir_is_const(f, c, true) || ir_is(f, y, ir_op_undef))
        return x;
    if (ir_is_placeless(ir_def(f, c)) || ir_is(f, x, ir_op_undef))
        return y;
    if (ir_match_unary(f, c, ir_op_not, &inner))
        return ir_ternary(b, ir_op_select, inner, y, x);
    /* Of a comparison and its opposite, all selects use the older. */
    ir_op opposite = ir_opposite_comparison(ir_def(f, c)->op);
    inner = opposite ? ir_find_binary(b, opposite, ir_src(f, c, 0), ir_src(f, c, 1)) : IR_NONE;
    if (inner && inner < c)
        return ir_ternary(b, ir_op_select, inner, y, x);
    /* c ? (c ? p : q) : y  =>  c ? p : y, and its mirror */
    if (ir_match_unary(f, x, ir_op_select, &inner) && inner == c)
        return ir_ternary(b, ir_op_select, c, ir_src(f, x, 1), y);
    if (ir_match_unary(f, y, ir_op_select, &inner) && inner == c)
        return ir_ternary(b, ir_op_select, c, x, ir_src(f, y, 2));
    if (e->size == IR_BOOL)
        return select_boolean(b, c, x, y);
    ir_value value = select_extreme(b, c, x, y);
    return value ? value : select_sign(b, c, x, y);
}
