/* Float operations on constants, under a shader's float mode.
 *
 * Everything is worked out in double precision and then narrowed. Rounding twice is harmless: twice
 * in one direction equals once, and to nearest a double has more than twice a single's digits. The
 * exceptions, a fused single and a 64-bit integer made single, are rounded directly. */
#include "ir/evaluate.h"

#include <fenv.h>
#include <math.h>

#define TURN 6.283185307179586476925
#define ESTIMATE_MASK (~(uint64_t)0 << 29) /* leaves a double the digits of a single */

double ir_float_value(uint64_t bits, unsigned size)
{
    if (size == 8)
        return f64_from_bits(bits);
    return size == 4 ? f32_from_bits((uint32_t)bits) : f16_to_f32((uint16_t)bits);
}

uint64_t ir_float_bits(double value, unsigned size)
{
    if (size == 8)
        return f64_bits(value);
    return size == 4 ? f32_bits((float)value) : f16_from_f64(value, ROUND_NEAREST_EVEN);
}

static uint64_t flushed(uint64_t bits, unsigned size, float_mode mode)
{
    bool keep = size == 4 ? mode.keep_denormals32 : mode.keep_denormals16_64;
    uint64_t exponent = size == 8 ? 0x7ffull << 52 : size == 4 ? 0xffull << 23 : 0x1full << 10;
    return keep || bits & exponent ? bits : bits & (uint64_t)1 << (size * 8 - 1);
}

static double operand(uint64_t bits, unsigned size, float_mode mode)
{
    return ir_float_value(flushed(bits & low_bits(size * 8), size, mode), size);
}

/* Singles are rounded as the host has been set to. */
static uint64_t result(double value, unsigned size, float_mode mode)
{
    if (isnan(value))
        value = NAN; /* hosts differ in the NaNs that they make */
    uint64_t bits = size == 2 ? f16_from_f64(value, mode.round16_64) : ir_float_bits(value, size);
    return flushed(bits, size, mode);
}

/* A NaN loses, and -0 is below +0. */
static double minimum(double x, double y)
{
    return isnan(y) || x < y || (x == y && signbit(x)) ? x : y;
}

static double round_to_even(double x)
{
    return fabs(x - trunc(x)) == 0.5 ? 2 * round(x / 2) : round(x);
}

static double fraction(double x, unsigned size)
{
    double below_one = ir_float_value(ir_float_bits(1, size) - 1, size), rest = x - floor(x);
    return rest > below_one ? below_one : rest;
}

/* Exact at every quarter turn. */
static double sine_of_turns(double turns)
{
    double angle = turns - round(turns);
    if (fabs(angle) > 0.25)
        angle = copysign(0.5, angle) - angle;
    return turns == 0 ? turns : sin(TURN * angle);
}

static double estimate(double exact, unsigned size)
{
    return size == 8 ? f64_from_bits(f64_bits(exact) & ESTIMATE_MASK) : exact;
}

static double arithmetic(const ir_calculation *c, float_mode mode)
{
    unsigned size = c->src_size;
    double x = operand(c->x, size, mode), y = operand(c->y, size, mode);
    double z = operand(c->z, size, mode);
    int exponent;
    switch (c->op) {
    case ir_op_fadd: return x + y;
    case ir_op_fmul: return x * y;
    case ir_op_ffma: return size == 4 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
    case ir_op_fdiv: return x / y;
    case ir_op_fmin: return minimum(x, y);
    case ir_op_fmax: return -minimum(-x, -y);
    case ir_op_fsat: return x > 0 ? minimum(x, 1) : 0;
    case ir_op_ffloor: return floor(x);
    case ir_op_fceil: return ceil(x);
    case ir_op_ftrunc: return trunc(x);
    case ir_op_fround_even: return round_to_even(x);
    case ir_op_ffract: return fraction(x, size);
    case ir_op_frcp: return estimate(1 / x, size);
    case ir_op_frsq: return estimate(1 / sqrt(x), size);
    case ir_op_fsqrt: return sqrt(x);
    case ir_op_fexp2: return exp2(x);
    case ir_op_flog2: return log2(x);
    case ir_op_fsin_turns: return sine_of_turns(x);
    case ir_op_fcos_turns: return sine_of_turns(x - round(x) + 0.25);
    case ir_op_fldexp: return ldexp(x, (int)sign_extend(c->y, 32));
    case ir_op_frexp_mant: return frexp(x, &exponent);
    default: return x; /* f2f */
    }
}

static uint64_t on_both_halves(ir_op op, const ir_calculation *c, float_mode mode)
{
    ir_calculation low = {op, 2, 2, c->x, c->y, c->z};
    ir_calculation high = {op, 2, 2, c->x >> 16, c->y >> 16, c->z >> 16};
    return result(arithmetic(&low, mode), 2, mode) | result(arithmetic(&high, mode), 2, mode) << 16;
}

static double half_dot_product(const ir_calculation *c, float_mode mode)
{
    return operand(c->x, 2, mode) * operand(c->y, 2, mode) +
           operand(c->x >> 16, 2, mode) * operand(c->y >> 16, 2, mode) + operand(c->z, 4, mode);
}

static uint64_t to_integer(double x, unsigned width, bool is_signed)
{
    unsigned digits = width - is_signed;
    double limit = ldexp(1, (int)digits);
    if (isnan(x) || (!is_signed && x < 0))
        return 0;
    if (fabs(x) >= limit)
        return x > 0 ? low_bits(digits) : ~low_bits(digits);
    return is_signed ? (uint64_t)(int64_t)x : (uint64_t)x;
}

static double from_integer(const ir_calculation *c)
{
    int64_t x = sign_extend(c->x, c->src_size * 8);
    if (c->size == 4)
        return c->op == ir_op_s2f ? (float)x : (float)c->x;
    return c->op == ir_op_s2f ? (double)x : (double)c->x;
}

static uint64_t evaluate(const ir_calculation *c, float_mode mode)
{
    if (c->op == ir_op_u2f || c->op == ir_op_s2f)
        return result(from_integer(c), c->size, mode);
    double x = operand(c->x, c->src_size, mode), y = operand(c->y, c->src_size, mode);
    uint64_t sign = (uint64_t)1 << (c->src_size * 8 - 1);
    int exponent = 0;
    switch (c->op) {
    case ir_op_fneg: return c->x ^ sign;
    case ir_op_fabs: return c->x & ~sign;
    case ir_op_frexp_exp:
        if (isfinite(x))
            frexp(x, &exponent);
        return (uint64_t)exponent;
    case ir_op_fadd2x16: return on_both_halves(ir_op_fadd, c, mode);
    case ir_op_fmul2x16: return on_both_halves(ir_op_fmul, c, mode);
    case ir_op_ffma2x16: return on_both_halves(ir_op_ffma, c, mode);
    case ir_op_fmin2x16: return on_both_halves(ir_op_fmin, c, mode);
    case ir_op_fmax2x16: return on_both_halves(ir_op_fmax, c, mode);
    case ir_op_fdot2x16: return result(half_dot_product(c, mode), 4, mode);
    case ir_op_feq: return x == y;
    case ir_op_flg: return x < y || x > y;
    case ir_op_flt: return x < y;
    case ir_op_fge: return x >= y;
    case ir_op_fordered: return !isnan(x) && !isnan(y);
    case ir_op_f2u:
    case ir_op_f2s: return to_integer(x, c->size * 8, c->op == ir_op_f2s);
    case ir_op_f2f16_rtz: mode.round16_64 = ROUND_TO_ZERO; return result(x, 2, mode);
    default: return result(arithmetic(c, mode), c->size, mode);
    }
}

uint64_t ir_evaluate_float(const ir_calculation *c, float_mode mode)
{
    static const int host_rounding[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (c->op >= ir_op_frcp && c->op <= ir_op_fcos_turns)
        mode.keep_denormals32 = false;
    int wanted = host_rounding[c->size == 4 ? mode.round32 : mode.round16_64];
    int before = fegetround();
    if (wanted == before)
        return evaluate(c, mode);

    /* The volatile copies keep the C compiler from moving arithmetic across the switches. */
    fesetround(wanted);
    const ir_calculation *volatile input = c;
    volatile uint64_t bits = evaluate(input, mode);
    fesetround(before);
    return bits;
}
