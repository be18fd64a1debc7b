/* Float operations that the target lacks. */
#include "opt/legalize/expand.h"

static ir_value fma_of(ir_builder *b, ir_value x, ir_value y, ir_value z)
{
    return ir_ternary(b, ir_op_ffma, x, y, z);
}

static ir_value to_single(ir_builder *b, ir_value half)
{
    return ir_convert(b, ir_op_f2f, 4, half);
}

static ir_value half_through_single(ir_builder *b, const ir_expr *e)
{
    if (e->op == ir_op_fneg || e->op == ir_op_fabs)
        return e->op == ir_op_fneg ? ir_binary_imm(b, ir_op_xor, e->src[0], 0x8000)
                                   : ir_binary_imm(b, ir_op_and, e->src[0], 0x7fff);
    ir_value srcs[3];
    for (unsigned i = 0; i < e->src_count; i++)
        srcs[i] = ir_size(b->function, e->src[i]) == 2 ? to_single(b, e->src[i]) : e->src[i];
    ir_value result = ir_build(b, e->op, e->size == 2 ? 4 : e->size, srcs, e->src_count, e->imm);
    if (e->size != 2)
        return result;
    /* Rounding must not take a fraction up to 1. */
    if (e->op == ir_op_ffract) {
        ir_value limit = ir_float(b, 4, 1 - 0x1p-11);
        b->float_flags = IR_FLOAT_FLAGS;
        result = ir_ternary(b, ir_op_select, ir_binary(b, ir_op_flt, limit, result), limit, result);
    }
    return ir_convert(b, ir_op_f2f, 2, result);
}

static ir_value on_each_half(ir_builder *b, ir_op op, const ir_expr *e)
{
    ir_value halves[2], srcs[3];
    for (unsigned half = 0; half < 2; half++) {
        for (unsigned i = 0; i < e->src_count; i++)
            srcs[i] = ir_extract(b, e->src[i], half * 2, 2);
        halves[half] = ir_build(b, op, 2, srcs, e->src_count, e->imm);
    }
    return ir_concat(b, halves, 2);
}

static ir_value half_dot_product(ir_builder *b, const ir_expr *e)
{
    ir_value sum = e->src[2];
    for (unsigned byte = 0; byte < 4; byte += 2) {
        ir_value x = to_single(b, ir_extract(b, e->src[0], byte, 2));
        sum = fma_of(b, x, to_single(b, ir_extract(b, e->src[1], byte, 2)), sum);
    }
    return sum;
}

/* Two Newton steps on the reciprocal and one on the quotient. Zeros and infinities make a NaN of
 * those steps, and for them the estimate is right already. */
static ir_value divide_doubles(ir_builder *b, ir_value x, ir_value y)
{
    ir_value estimate = ir_unary(b, ir_op_frcp, y), minus_y = ir_unary(b, ir_op_fneg, y),
             r = estimate;
    for (unsigned step = 0; step < 2; step++)
        r = fma_of(b, fma_of(b, minus_y, r, ir_float(b, 8, 1)), r, r);
    ir_value q = ir_binary(b, ir_op_fmul, x, r);
    q = fma_of(b, fma_of(b, minus_y, q, x), r, q);
    ir_value is_sound = ir_binary(b, ir_op_flg, q, ir_float(b, 8, 0));
    return ir_ternary(b, ir_op_select, is_sound, q, ir_binary(b, ir_op_fmul, x, estimate));
}

/* Goldschmidt's iteration, in which g tends to the root and h to half its reciprocal. Zero and
 * infinity make a NaN of it, and are their own roots. */
static ir_value root_of_double(ir_builder *b, ir_value x)
{
    ir_value half = ir_float(b, 8, 0.5), estimate = ir_unary(b, ir_op_frsq, x);
    ir_value g = ir_binary(b, ir_op_fmul, x, estimate),
             h = ir_binary(b, ir_op_fmul, estimate, half);
    ir_value error = fma_of(b, ir_unary(b, ir_op_fneg, h), g, half);
    g = fma_of(b, g, error, g);
    h = fma_of(b, h, error, h);
    for (unsigned step = 0; step < 2; step++)
        g = fma_of(b, fma_of(b, ir_unary(b, ir_op_fneg, g), g, x), h, g);
    ir_value is_own_root = ir_binary(b, ir_op_feq, x, ir_binary(b, ir_op_fadd, x, x));
    ir_value is_defined = ir_binary(b, ir_op_fge, x, ir_float(b, 8, 0));
    return ir_ternary(b, ir_op_select, ir_binary(b, ir_op_and, is_own_root, is_defined), x, g);
}

/* Clears the bits that the exponent puts below the point. */
static ir_value truncate_double(ir_builder *b, ir_value x)
{
    ir_value biased = ir_ternary(b, ir_op_ubfe, opt_high_word(b, x), ir_u32(b, 20), ir_u32(b, 11));
    ir_value exponent = ir_binary_imm(b, ir_op_isub, biased, 1023);
    ir_value fraction = ir_binary(b, ir_op_ushr, ir_const(b, 8, low_bits(52)),
                                  ir_binary_imm(b, ir_op_smin, exponent, 52));
    ir_value is_below_one = ir_binary_imm(b, ir_op_slt, exponent, 0);
    fraction = ir_ternary(b, ir_op_select, is_below_one, ir_const(b, 8, low_bits(63)), fraction);
    return ir_binary(b, ir_op_and, x, ir_unary(b, ir_op_not, fraction));
}

/* Whether the nearest whole number, or the even one of two, is further out than the truncation. */
static ir_value rounds_away(ir_builder *b, ir_value x, ir_value truncated)
{
    ir_value half = ir_float(b, 8, 0.5);
    ir_value gap =
        ir_unary(b, ir_op_fabs, ir_binary(b, ir_op_fadd, x, ir_unary(b, ir_op_fneg, truncated)));
    ir_value halved = ir_binary(b, ir_op_fmul, truncated, half);
    ir_value is_odd = ir_binary(b, ir_op_flg, halved, ir_unary(b, ir_op_ftrunc, halved));
    ir_value at_tie = ir_binary(b, ir_op_and, is_odd, ir_binary(b, ir_op_feq, gap, half));
    return ir_binary(b, ir_op_or, at_tie, ir_binary(b, ir_op_flt, half, gap));
}

static ir_value round_double(ir_builder *b, ir_op op, ir_value x)
{
    ir_value truncated = ir_unary(b, ir_op_ftrunc, x), moves, step;
    if (op == ir_op_fround_even) {
        moves = rounds_away(b, x, truncated);
        ir_value sign = ir_binary_imm(b, ir_op_and, x, (uint64_t)1 << 63);
        step = ir_binary(b, ir_op_or, sign, ir_float(b, 8, 1));
    } else {
        moves = op == ir_op_ffloor ? ir_binary(b, ir_op_flt, x, truncated)
                                   : ir_binary(b, ir_op_flt, truncated, x);
        step = ir_float(b, 8, op == ir_op_ffloor ? -1 : 1);
    }
    return ir_ternary(b, ir_op_select, moves, ir_binary(b, ir_op_fadd, truncated, step), truncated);
}

static ir_value fraction_of_double(ir_builder *b, ir_value x)
{
    ir_value rest =
        ir_binary(b, ir_op_fadd, x, ir_unary(b, ir_op_fneg, ir_unary(b, ir_op_ffloor, x)));
    ir_value limit = ir_float(b, 8, 1 - 0x1p-53);
    return ir_ternary(b, ir_op_select, ir_binary(b, ir_op_flt, limit, rest), limit, rest);
}

/* Vulkan asks no more of a double than of a single. */
static ir_value double_through_single(ir_builder *b, const ir_expr *e)
{
    return ir_convert(b, ir_op_f2f, 8, ir_unary(b, e->op, to_single(b, e->src[0])));
}

static ir_value expand_double(ir_builder *b, const ir_expr *e)
{
    b->float_flags = IR_FLOAT_FLAGS;
    switch (e->op) {
    case ir_op_fdiv: return divide_doubles(b, e->src[0], e->src[1]);
    case ir_op_fsqrt: return root_of_double(b, e->src[0]);
    case ir_op_ftrunc: return truncate_double(b, e->src[0]);
    case ir_op_ffloor:
    case ir_op_fceil:
    case ir_op_fround_even: return round_double(b, e->op, e->src[0]);
    case ir_op_ffract: return fraction_of_double(b, e->src[0]);
    default: return double_through_single(b, e);
    }
}

ir_value opt_expand_float(ir_builder *b, const ir_expr *e)
{
    unsigned size = ir_size(b->function, e->src[0]);
    if (size == 8)
        return expand_double(b, e);
    if (size == 2 && !b->function->target.has_16bit_alu)
        return half_through_single(b, e);
    switch (e->op) {
    case ir_op_fdiv: return ir_binary(b, ir_op_fmul, e->src[0], ir_unary(b, ir_op_frcp, e->src[1]));
    case ir_op_fadd2x16: return on_each_half(b, ir_op_fadd, e);
    case ir_op_fmul2x16: return on_each_half(b, ir_op_fmul, e);
    case ir_op_ffma2x16: return on_each_half(b, ir_op_ffma, e);
    case ir_op_fmin2x16: return on_each_half(b, ir_op_fmin, e);
    case ir_op_fmax2x16: return on_each_half(b, ir_op_fmax, e);
    case ir_op_fdot2x16: return half_dot_product(b, e);
    default: return ir_unary(b, e->op, ir_unary(b, ir_op_ffract, e->src[0])); /* sine and cosine */
    }
}
