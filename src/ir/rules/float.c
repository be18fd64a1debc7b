/* Rules for floats. Vulkan lets a compiler reassociate what is not IR_EXACT, and ignore signed
 * zeros, infinities and NaNs in what is not IR_KEEP_SPECIAL. A rule that takes either liberty asks
 * for both, of each instruction that it looks through. */
#include "ir/evaluate.h"
#include "ir/rules/match.h"

#include <math.h>

static bool is_loose(const ir_builder *b)
{
    return !b->float_flags;
}

static bool are_both_loose(const ir_builder *b, ir_value inner)
{
    return is_loose(b) && !(ir_def(b->function, inner)->flags & IR_FLOAT_FLAGS);
}

/* NaN, which equals nothing, unless the value is a constant. */
static double constant_of(const ir_function *f, ir_value value)
{
    uint64_t bits;
    return ir_match_const(f, value, &bits) ? ir_float_value(bits, ir_size(f, value)) : NAN;
}

/* (x op j) op k  =>  x op (j op k)   unless the new constant leaves the normal range */
static inline ir_value join_constants(ir_builder *b, const ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value inner = e->src[0], x;
    uint64_t bits;
    if (!ir_is(f, e->src[1], ir_op_const) || !ir_match_imm(f, inner, e->op, &x, &bits) ||
        !are_both_loose(b, inner))
        return IR_NONE;
    ir_value joined = ir_binary(b, e->op, ir_src(f, inner, 1), e->src[1]);
    double size = fabs(constant_of(f, joined)), smallest = e->size == 2 ? 0x1p-14 : 0x1p-126;
    if (!isfinite(size) || (e->op == ir_op_fmul && size < smallest))
        return IR_NONE;
    return ir_binary(b, e->op, x, joined);
}

ir_value ir_rule_fadd(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], z;
    if (!is_loose(b))
        return IR_NONE;
    if (constant_of(f, y) == 0)
        return x;
    /* x - floor(x)  =>  fract(x)   where that is an instruction */
    if (e->size == 4 && ir_match_unary(f, y, ir_op_fneg, &z) &&
        ir_match_unary(f, z, ir_op_ffloor, &z) && z == x)
        return ir_unary(b, ir_op_ffract, x);
    /* k - (z + j)  =>  (k - j) - z */
    ir_value sum;
    uint64_t bits;
    if (ir_is(f, y, ir_op_const) && ir_match_unary(f, x, ir_op_fneg, &sum) &&
        ir_match_imm(f, sum, ir_op_fadd, &z, &bits) && are_both_loose(b, sum)) {
        ir_value k = ir_binary(b, ir_op_fadd, y, ir_unary(b, ir_op_fneg, ir_src(f, sum, 1)));
        if (isfinite(constant_of(f, k)))
            return ir_binary(b, ir_op_fadd, ir_unary(b, ir_op_fneg, z), k);
    }
    return join_constants(b, e);
}

/* x * (c ? 1 : 0)  =>  c ? x : 0 */
static inline ir_value mask_product(ir_builder *b, ir_value x, ir_value y)
{
    const ir_function *f = b->function;
    if (!ir_is(f, y, ir_op_select) || !is_loose(b))
        return IR_NONE;
    double first = constant_of(f, ir_src(f, y, 1)), second = constant_of(f, ir_src(f, y, 2));
    if (first == 1 && second == 0)
        return ir_ternary(b, ir_op_select, ir_src(f, y, 0), x, ir_src(f, y, 2));
    if (first == 0 && second == 1)
        return ir_ternary(b, ir_op_select, ir_src(f, y, 0), ir_src(f, y, 1), x);
    return IR_NONE;
}

ir_value ir_rule_fmul(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], z;
    double c = constant_of(f, y);
    /* An exact product by 1 stays, as it is how a shader flushes a denormal. */
    if (is_loose(b) && (c == 0 || fabs(c) == 1))
        return c == 0 ? y : c == 1 ? x : ir_unary(b, ir_op_fneg, x);
    /* -z * y  =>  z * -y   if -y costs nothing */
    if (ir_match_unary(f, x, ir_op_fneg, &z) &&
        (ir_is(f, y, ir_op_fneg) || ir_is(f, y, ir_op_const)))
        return ir_binary(b, ir_op_fmul, z, ir_unary(b, ir_op_fneg, y));
    /* sqrt(z) * sqrt(z)  =>  z */
    if (x == y && ir_match_unary(f, x, ir_op_fsqrt, &z) && are_both_loose(b, x))
        return z;
    if ((z = mask_product(b, x, y)) || (z = mask_product(b, y, x)))
        return z;
    return join_constants(b, e);
}

ir_value ir_rule_ffma(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], z = e->src[2];
    double c = constant_of(f, y);
    if (fabs(c) == 1)
        return ir_binary(b, ir_op_fadd, c == 1 ? x : ir_unary(b, ir_op_fneg, x), z);
    if (!is_loose(b))
        return IR_NONE;
    if (c == 0)
        return z;
    return constant_of(f, z) == 0 ? ir_binary(b, ir_op_fmul, x, y) : IR_NONE;
}

ir_value ir_rule_sign(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0];
    if (ir_is(f, x, ir_op_fneg))
        return e->op == ir_op_fneg ? ir_src(f, x, 0) : ir_unary(b, ir_op_fabs, ir_src(f, x, 0));
    bool is_positive = ir_is(f, x, ir_op_fabs) || ir_is(f, x, ir_op_fsat) || ir_is(f, x, ir_op_u2f);
    return e->op == ir_op_fabs && is_positive ? x : IR_NONE;
}

ir_value ir_rule_fmin_fmax(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], z;
    bool is_min = e->op == ir_op_fmin;
    double c = constant_of(f, y);
    uint64_t bits;
    if (x == y && is_loose(b))
        return x;
    if (isnan(c))
        return IR_NONE;
    if (ir_is(f, x, ir_op_fsat) && (is_min ? c >= 1 : c <= 0))
        return x;
    /* min(max(z, 0), 1)  =>  sat(z)    max(min(z, 1), 0)  =>  sat(z), which differs for a NaN */
    if (is_min && c == 1 && ir_match_imm(f, x, ir_op_fmax, &z, &bits) && !bits)
        return ir_unary(b, ir_op_fsat, z);
    if (!is_min && c == 0 && ir_match_imm(f, x, ir_op_fmin, &z, &bits) &&
        ir_float_value(bits, e->size) == 1 && are_both_loose(b, x))
        return ir_unary(b, ir_op_fsat, z);
    /* min(x, infinity)  =>  x */
    if (is_loose(b) && c == (is_min ? INFINITY : -INFINITY))
        return x;
    return join_constants(b, e);
}

/* 2^(log2(x) * c)  =>  products or roots of x, for the powers that have them */
static ir_value small_power(ir_builder *b, ir_value exponent)
{
    enum { MAX_STEPS = 5 }; /* a logarithm or a power takes as long as four products */
    const ir_function *f = b->function;
    ir_value logarithm = exponent, x;
    uint64_t bits;
    double c = 1;
    if (ir_match_imm(f, exponent, ir_op_fmul, &logarithm, &bits))
        c = constant_of(f, ir_src(f, exponent, 1));
    if (!ir_match_unary(f, logarithm, ir_op_flog2, &x) || !are_both_loose(b, exponent))
        return IR_NONE;
    if (fabs(c) == 0.5)
        return ir_unary(b, c > 0 ? ir_op_fsqrt : ir_op_frsq, x);
    if (!(c >= 1 && c <= 1 << MAX_STEPS) || c != floor(c) ||
        highest_bit((unsigned)c) + count_ones((unsigned)c) - 1 > MAX_STEPS)
        return IR_NONE;
    ir_value power = x;
    for (unsigned n = (unsigned)c, bit = highest_bit(n); bit--;) {
        power = ir_binary(b, ir_op_fmul, power, power);
        power = n >> bit & 1 ? ir_binary(b, ir_op_fmul, power, x) : power;
    }
    return power;
}

static bool is_whole(const ir_function *f, ir_value value)
{
    ir_op op = ir_def(f, value)->op;
    return (op >= ir_op_ffloor && op <= ir_op_fround_even) || op == ir_op_u2f || op == ir_op_s2f;
}

ir_value ir_rule_function(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0];
    switch (e->op) {
    case ir_op_fsat: return ir_is(f, x, ir_op_fsat) ? x : IR_NONE;
    case ir_op_fexp2: return small_power(b, x);
    case ir_op_frcp:
        /* 1 / sqrt(y)  =>  rsq(y)    1 / rsq(y)  =>  sqrt(y)    1 / (1 / y)  =>  y */
        if (e->size == 8 || !are_both_loose(b, x))
            return IR_NONE;
        if (ir_is(f, x, ir_op_fsqrt) || ir_is(f, x, ir_op_frsq))
            return ir_unary(b, ir_is(f, x, ir_op_frsq) ? ir_op_fsqrt : ir_op_frsq, ir_src(f, x, 0));
        return ir_is(f, x, ir_op_frcp) ? ir_src(f, x, 0) : IR_NONE;
    default: return is_whole(f, x) ? x : IR_NONE;
    }
}

/* x + c < 0  =>  x < -c    x - y < 0  =>  x < y   and their mirrors */
static ir_value compare_terms(ir_builder *b, const ir_expr *e, unsigned side)
{
    const ir_function *f = b->function;
    ir_value sum = e->src[side];
    if (!ir_is(f, sum, ir_op_fadd) || ir_def(f, sum)->flags & IR_FLOAT_FLAGS ||
        constant_of(f, e->src[!side]) != 0)
        return IR_NONE;
    ir_value x = ir_src(f, sum, 0), y = ir_src(f, sum, 1);
    if (!ir_is(f, y, ir_op_const) && !ir_is(f, y, ir_op_fneg))
        return IR_NONE;
    y = ir_unary(b, ir_op_fneg, y);
    return side ? ir_binary(b, e->op, y, x) : ir_binary(b, e->op, x, y);
}

ir_value ir_rule_float_compare(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value value = compare_terms(b, e, ir_is(f, e->src[0], ir_op_const));
    if (value)
        return value;
    /* -p < -q  =>  q < p, where either may be a constant */
    for (unsigned i = 0; i < 2; i++) {
        if (!ir_is(f, e->src[i], ir_op_fneg) && !ir_is(f, e->src[i], ir_op_const))
            return IR_NONE;
    }
    ir_value p = ir_unary(b, ir_op_fneg, e->src[0]);
    return ir_binary(b, e->op, ir_unary(b, ir_op_fneg, e->src[1]), p);
}

ir_value ir_rule_conversion(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y;
    switch (e->op) {
    case ir_op_s2f:
        return ir_is_non_negative(f, x) ? ir_convert(b, ir_op_u2f, e->size, x) : IR_NONE;
    case ir_op_f2f:
        /* narrow(widen(y))  =>  y */
        return ir_match_unary(f, x, ir_op_f2f, &y) && ir_size(f, y) == e->size &&
                       e->size < ir_size(f, x) && is_loose(b)
                   ? y
                   : IR_NONE;
    default:
        /* Converting truncates anyway, and to unsigned all that is negative gives zero. */
        if (ir_match_unary(f, x, ir_op_ftrunc, &y) ||
            (e->op == ir_op_f2u && ir_match_unary(f, x, ir_op_ffloor, &y)))
            return ir_convert(b, e->op, e->size, y);
        return IR_NONE;
    }
}
