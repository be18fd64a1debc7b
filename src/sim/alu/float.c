/* Float arithmetic, of the vector and of the scalar unit. */
#include "sim/alu/division.h"
#include "sim/alu/floats.h"
#include "sim/alu/kernel.h"
#include "sim/machine.h"

#include <float.h>
#include <tgmath.h>

#define F32(name, result) SIM_KERNEL(name, float, float, float, float, result)
#define F64(name, result) SIM_KERNEL(name, double, double, double, double, result)
#define RARE_F32(name, result) SIM_LANE_KERNEL(name, float, float, float, float, result)
#define RARE_F64(name, result) SIM_LANE_KERNEL(name, double, double, double, double, result)
#define BOTH(name, result) F32(name##_f32, result) F64(name##_f64, result)
#define RARE_BOTH(name, result) RARE_F32(name##_f32, result) RARE_F64(name##_f64, result)

BOTH(add, a + b)
BOTH(mul, a *b)
BOTH(fma, fma(a, b, c))
F32(sub_f32, a - b)

static float flushed(float value)
{
    return f32_from_bits(flush_float(f32_bits(value)));
}

/* For halves the double is as good as exact. Rounding it to odd keeps it so as a float. */
static inline float fma_for_half(float a, float b, float c)
{
    uint64_t bits = f64_bits((double)a * b + c), dropped = low_bits(29);
    return (float)f64_from_bits((bits | ((bits & dropped) + dropped)) & ~dropped);
}

static float half_product(float a, float b, uint32_t mode)
{
    return half_at(flush_half(f16_from_f64(a * b, mode >> SIM_MODE_ROUND16_64 & 3)), 0);
}

/* Zero times anything is zero. */
#define DX9_PRODUCT (a == 0 || b == 0 ? 0 : a * b)

F32(fma_f16, fma_for_half(a, b, c))
F32(mad_f32, flushed(a *b) + c)
RARE_F32(mad_f16, half_product(a, b, alu->mode) + c)
F32(mul_dx9, DX9_PRODUCT)
RARE_F32(mad_dx9, flushed(DX9_PRODUCT) + c)
RARE_F32(fma_dx9, a == 0 || b == 0 ? c + 0 : fma(a, b, c))
RARE_F32(mul_lit, b == -FLT_MAX || b == -INFINITY || isnan(b) || !(c > 0) ? -FLT_MAX : DX9_PRODUCT)

/* The lesser or the greater, with -0 below +0. A NaN gives way to a number, unless it has none of
 * the bits of `harmless`: none for an opcode that passes NaNs on, the quiet bit in IEEE mode. */
#define ORDERING(name, Float, Bits, prefix, QUIET, is_before, combine_zeros)                       \
    SIM_INLINED Float name(Float a, Float b, Bits harmless)                                        \
    {                                                                                              \
        Bits x = prefix##_bits(a), y = prefix##_bits(b);                                           \
        Bits result = SELECT(Bits, (a is_before b) | (b != b), x, y);                              \
        result = SELECT(Bits, a == b, x combine_zeros y, result);                                  \
        result = SELECT(Bits, (b != b) & !(y & harmless), y | QUIET, result);                      \
        return prefix##_from_bits(SELECT(Bits, (a != a) & !(x & harmless), x | QUIET, result));    \
    }
ORDERING(lesser, float, uint32_t, f32, F32_QUIET, <, |)
ORDERING(greater, float, uint32_t, f32, F32_QUIET, >, &)
ORDERING(lesser_64, double, uint64_t, f64, F64_QUIET, <, |)
ORDERING(greater_64, double, uint64_t, f64, F64_QUIET, >, &)

enum { PASSES_NANS = 1 };

#define HARMLESS(Bits, quiet)                                                                      \
    (SELECT(Bits, !(alu->mode & SIM_MODE_IEEE), ~(Bits)0, quiet) & -(Bits)!alu->parameter)
#define LESSER(a, b) lesser(a, b, HARMLESS(uint32_t, F32_QUIET))
#define GREATER(a, b) greater(a, b, HARMLESS(uint32_t, F32_QUIET))

F32(min_f32, LESSER(a, b))
F32(max_f32, GREATER(a, b))
RARE_F64(min_f64, lesser_64(a, b, HARMLESS(uint64_t, F64_QUIET)))
RARE_F64(max_f64, greater_64(a, b, HARMLESS(uint64_t, F64_QUIET)))
F32(min3, LESSER(LESSER(a, b), c))
F32(max3, GREATER(GREATER(a, b), c))
F32(minmax, GREATER(LESSER(a, b), c))
F32(maxmin, LESSER(GREATER(a, b), c))
F32(med3,
    f32_from_bits(select_bits((a != a) | (b != b) | (c != c), f32_bits(LESSER(LESSER(a, b), c)),
                              f32_bits(GREATER(LESSER(a, b), LESSER(GREATER(a, b), c))))))
RARE_F32(min_legacy, a < b ? a : b)
RARE_F32(max_legacy, a >= b ? a : b)

/* Whatever the host's rounding mode. */
static double round_to_even(double value)
{
    return fabs(value - trunc(value)) == 0.5 ? 2 * round(value / 2) : round(value);
}

/* Never 1, even for the least negative number. */
static double fraction(double value, int precision)
{
    double result = value - floor(value), limit = 1 - ldexp(1.0, -precision);
    return result > limit ? limit : fabs(result);
}

/* GFX6 has no answer for an infinity. */
static double mantissa(double value, isa_generation generation)
{
    int exponent;
    return generation == GFX6 && isinf(value) ? NAN : frexp(value, &exponent);
}

BOTH(floor, floor(a))
BOTH(ceil, ceil(a))
BOTH(trunc, trunc(a))
RARE_BOTH(round, round_to_even(a))
RARE_BOTH(fract, fraction(a, (int)alu->parameter))
RARE_BOTH(mantissa, mantissa(a, alu->chip->generation))
SIM_LANE_KERNEL(ldexp_f32, float, float, int32_t, float, ldexp((double)a, MIN(MAX(b, -400), 400)))
SIM_LANE_KERNEL(ldexp_f64, double, double, int32_t, float, ldexp(a, b))

/* The double-precision estimates are good to 2^29 units in the last place, and no better. */
static double estimate(double exact)
{
    return isnormal(exact) ? f64_from_bits(f64_bits(exact) & ~low_bits(29)) : exact;
}

static double finite(double value, double instead_of_infinity)
{
    return isinf(value) ? copysign(instead_of_infinity, value) : value;
}

/* The angle is in turns, and before GFX9 must be within 256 of them. */
static double sine(double turns, double phase, isa_generation generation)
{
    if (generation < GFX9 && isfinite(turns) && fabs(turns) > 256)
        turns = 0;
    if (turns == 0 && phase == 0)
        return turns;
    turns = remainder(remainder(turns, 1.0) + phase, 1.0);
    if (fabs(turns) > 0.25)
        turns = copysign(0.5, turns) - turns;
    return turns == 0 ? 0 : sin(turns * 6.283185307179586476925);
}

F32(rcp_f32, 1 / a)
F32(sqrt_f32, sqrt(a))
F32(rsq_f32, 1 / sqrt((double)a))
RARE_F64(rcp_f64, estimate(1 / a))
RARE_F64(sqrt_f64, estimate(sqrt(a)))
RARE_F64(rsq_f64, estimate(1 / sqrt(a)))
RARE_F32(exp_f32, exp2(a))
RARE_F32(log_f32, log2(a))
RARE_F32(sin_f32, sine(a, 0, alu->chip->generation))
RARE_F32(cos_f32, sine(a, 0.25, alu->chip->generation))
RARE_F32(rcp_finite, finite(1 / a, alu->parameter ? FLT_MAX : 0))
RARE_F32(rsq_finite, finite(1 / sqrt((double)a), alu->parameter ? FLT_MAX : 0))
RARE_F32(log_finite, finite(log2(a), FLT_MAX))
RARE_F64(rcp_finite_f64, finite(estimate(1 / a), DBL_MAX))
RARE_F64(rsq_finite_f64, finite(estimate(1 / sqrt(a)), DBL_MAX))

/* On GFX6 the mask of the double-precision form is unusable. */
#define DIVISION(suffix, Float, is_double)                                                         \
    SIM_KERNEL_LOOP(div_scale_##suffix, Float, Float, Float, Float, true,                          \
                    b == 0 || c == 0 ? NAN                                                         \
                                     : ldexp(a, sim_scale_division(a, b, c, is_double).exponent),  \
                    b != 0 && c != 0 && sim_scale_division(a, b, c, is_double).changes_quotient && \
                        !((is_double) && alu->chip->generation == GFX6))                           \
    SIM_LANE_KERNEL(div_fmas_##suffix, Float, Float, Float, Float,                                 \
                    mask ? (Float)sim_unscaled_fma(a, b, c, is_double) : fma(a, b, c))             \
    SIM_LANE_KERNEL(div_fixup_##suffix, Float, Float, Float, Float,                                \
                    sim_fix_quotient(a, b, c, is_double))
DIVISION(f32, float, false)
DIVISION(f64, double, true)
SIM_LANE_KERNEL(trig_preop, double, double, uint32_t, float, sim_two_over_pi_segment(a, b))

enum { CUBE_FACE, CUBE_S, CUBE_T, CUBE_MAJOR };

static float cube_coordinate(float x, float y, float z, unsigned which)
{
    if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y))
        return (float[]){z < 0 ? 5 : 4, z < 0 ? -x : x, -y, 2 * z}[which];
    if (fabs(y) >= fabs(x))
        return (float[]){y < 0 ? 3 : 2, x, y < 0 ? -z : z, 2 * y}[which];
    return (float[]){x < 0 ? 1 : 0, x < 0 ? z : -z, -y, 2 * x}[which];
}

RARE_F32(cube, cube_coordinate(a, b, c, alu->parameter))

#define DOT2(element)                                                                              \
    ((double)element(a, 0) * element(b, 0) + (double)element(a, 1) * element(b, 1))
SIM_KERNEL(dot2_halves, float, uint32_t, uint32_t, float, DOT2(half_at) + c)
SIM_KERNEL(dot2_bfloats, float, uint32_t, uint32_t, float, DOT2(bfloat_at) + c)
SIM_LANE_KERNEL(dot2_to_bfloat, uint32_t, uint32_t, uint32_t, uint32_t,
                narrow_to_bfloat(flushed((float)(DOT2(bfloat_at) + bfloat_at(c, 0)))))

/* Rows for the single and half forms of an opcode, and for the scalar unit's too. */
#define VECTOR(name, ...)                                                                          \
    {v_##name##_f32, __VA_ARGS__},                                                                 \
    {                                                                                              \
        v_##name##_f16, __VA_ARGS__                                                                \
    }
#define EVERY(name, ...)                                                                           \
    VECTOR(name, __VA_ARGS__), {s_##name##_f32, __VA_ARGS__},                                      \
    {                                                                                              \
        s_##name##_f16, __VA_ARGS__                                                                \
    }
#define TRANSCENDENTAL(name)                                                                       \
    {v_##name##_f32, name##_f32, SIM_FLUSHES}, {v_s_##name##_f32, name##_f32, SIM_FLUSHES},        \
        {v_##name##_f16, name##_f32},                                                              \
    {                                                                                              \
        v_s_##name##_f16, name##_f32                                                               \
    }

const sim_opcode sim_float_opcodes[] = {
    EVERY(add, add_f32),
    EVERY(sub, sub_f32),
    EVERY(mul, mul_f32),
    VECTOR(subrev, sub_f32, SIM_REVERSED),
    VECTOR(pk_add, add_f32),
    VECTOR(pk_mul, mul_f32),
    {v_add_f64, add_f64},
    {v_mul_f64, mul_f64},

    {v_fma_f32, fma_f32},
    {v_fmac_f32, fma_f32},
    {v_fmaak_f32, fma_f32},
    {v_fmamk_f32, fma_f32},
    {v_pk_fma_f32, fma_f32},
    {s_fmac_f32, fma_f32},
    {s_fmaak_f32, fma_f32},
    {s_fmamk_f32, fma_f32},
    {v_fma_f16, fma_f16},
    {v_fma_legacy_f16, fma_f16},
    {v_fmac_f16, fma_f16},
    {v_fmaak_f16, fma_f16},
    {v_fmamk_f16, fma_f16},
    {v_pk_fma_f16, fma_f16},
    {v_pk_fmac_f16, fma_f16},
    {s_fmac_f16, fma_f16},
    {v_fma_f64, fma_f64},
    {v_fmac_f64, fma_f64},
    {v_fma_mix_f32, fma_f32, SIM_MIXES},
    {v_fma_mixlo_f16, fma_f32, SIM_MIXES},
    {v_fma_mixhi_f16, fma_f32, SIM_MIXES | SIM_TO_HIGH_HALF},

    {v_mad_f32, mad_f32, SIM_FLUSHES},
    {v_mac_f32, mad_f32, SIM_FLUSHES},
    {v_madak_f32, mad_f32, SIM_FLUSHES},
    {v_madmk_f32, mad_f32, SIM_FLUSHES},
    {v_mad_f16, mad_f16, SIM_FLUSHES},
    {v_mad_legacy_f16, mad_f16, SIM_FLUSHES},
    {v_mac_f16, mad_f16, SIM_FLUSHES | SIM_MERGES_ON_GFX9},
    {v_madak_f16, mad_f16, SIM_FLUSHES | SIM_MERGES_ON_GFX9},
    {v_madmk_f16, mad_f16, SIM_FLUSHES | SIM_MERGES_ON_GFX9},
    {v_mad_mix_f32, mad_f32, SIM_FLUSHES | SIM_MIXES},
    {v_mad_mixlo_f16, mad_f32, SIM_FLUSHES | SIM_MIXES},
    {v_mad_mixhi_f16, mad_f32, SIM_FLUSHES | SIM_MIXES | SIM_TO_HIGH_HALF},
    {v_mul_dx9_zero_f32, mul_dx9},
    {v_fma_dx9_zero_f32, fma_dx9},
    {v_fmac_dx9_zero_f32, fma_dx9},
    {v_mad_legacy_f32, mad_dx9, SIM_FLUSHES},
    {v_mac_legacy_f32, mad_dx9, SIM_FLUSHES},
    {v_mullit_f32, mul_lit},

    EVERY(min, min_f32, SIM_SELECTS),
    EVERY(max, max_f32, SIM_SELECTS),
    VECTOR(min3, min3, SIM_SELECTS),
    VECTOR(max3, max3, SIM_SELECTS),
    VECTOR(med3, med3, SIM_SELECTS),
    VECTOR(minmax, minmax),
    VECTOR(maxmin, maxmin),
    {v_pk_min_f16, min_f32},
    {v_pk_max_f16, max_f32},
    {v_min_f64, min_f64, SIM_SELECTS},
    {v_max_f64, max_f64, SIM_SELECTS},
    {v_min_legacy_f32, min_legacy, SIM_SELECTS},
    {v_max_legacy_f32, max_legacy, SIM_SELECTS},
    EVERY(minimum, min_f32, 0, PASSES_NANS),
    EVERY(maximum, max_f32, 0, PASSES_NANS),
    VECTOR(minimum3, min3, 0, PASSES_NANS),
    VECTOR(maximum3, max3, 0, PASSES_NANS),
    VECTOR(minimummaximum, minmax, 0, PASSES_NANS),
    VECTOR(maximumminimum, maxmin, 0, PASSES_NANS),
    {v_pk_minimum_f16, min_f32, 0, PASSES_NANS},
    {v_pk_maximum_f16, max_f32, 0, PASSES_NANS},
    {v_pk_minimum3_f16, min3, 0, PASSES_NANS},
    {v_pk_maximum3_f16, max3, 0, PASSES_NANS},
    {v_minimum_f64, min_f64, 0, PASSES_NANS},
    {v_maximum_f64, max_f64, 0, PASSES_NANS},

    EVERY(floor, floor_f32),
    EVERY(ceil, ceil_f32),
    EVERY(trunc, trunc_f32),
    EVERY(rndne, round_f32),
    {v_floor_f64, floor_f64},
    {v_ceil_f64, ceil_f64},
    {v_trunc_f64, trunc_f64},
    {v_rndne_f64, round_f64},
    {v_fract_f16, fract_f32, 0, 11},
    {v_fract_f32, fract_f32, 0, FLT_MANT_DIG},
    {v_fract_f64, fract_f64, 0, DBL_MANT_DIG},
    VECTOR(frexp_mant, mantissa_f32),
    {v_frexp_mant_f64, mantissa_f64},
    VECTOR(ldexp, ldexp_f32, SIM_SIGNS),
    {v_ldexp_f64, ldexp_f64},

    TRANSCENDENTAL(rcp),
    TRANSCENDENTAL(rsq),
    TRANSCENDENTAL(sqrt),
    TRANSCENDENTAL(exp),
    TRANSCENDENTAL(log),
    VECTOR(sin, sin_f32),
    VECTOR(cos, cos_f32),
    {v_rcp_f64, rcp_f64},
    {v_rsq_f64, rsq_f64},
    {v_sqrt_f64, sqrt_f64},
    {v_rcp_iflag_f32, rcp_f32, SIM_FLUSHES},
    {v_exp_legacy_f32, exp_f32, SIM_FLUSHES},
    {v_log_legacy_f32, log_f32, SIM_FLUSHES},
    {v_rcp_legacy_f32, rcp_finite, SIM_FLUSHES, false},
    {v_rsq_legacy_f32, rsq_finite, SIM_FLUSHES, false},
    {v_rcp_clamp_f32, rcp_finite, SIM_FLUSHES, true},
    {v_rsq_clamp_f32, rsq_finite, SIM_FLUSHES, true},
    {v_log_clamp_f32, log_finite, SIM_FLUSHES},
    {v_rcp_clamp_f64, rcp_finite_f64},
    {v_rsq_clamp_f64, rsq_finite_f64},

    {v_div_scale_f32, div_scale_f32},
    {v_div_scale_f64, div_scale_f64},
    {v_div_fmas_f32, div_fmas_f32, SIM_KEEPS_DENORMALS},
    {v_div_fmas_f64, div_fmas_f64, SIM_KEEPS_DENORMALS},
    VECTOR(div_fixup, div_fixup_f32),
    {v_div_fixup_legacy_f16, div_fixup_f32},
    {v_div_fixup_f64, div_fixup_f64},
    {v_trig_preop_f64, trig_preop},

    {v_cubeid_f32, cube, 0, CUBE_FACE},
    {v_cubesc_f32, cube, 0, CUBE_S},
    {v_cubetc_f32, cube, 0, CUBE_T},
    {v_cubema_f32, cube, 0, CUBE_MAJOR},
    {v_dot2_f32_f16, dot2_halves},
    {v_dot2acc_f32_f16, dot2_halves},
    {v_dot2_f16_f16, dot2_halves},
    {v_dot2_f32_bf16, dot2_bfloats},
    {v_dot2c_f32_bf16, dot2_bfloats},
    {v_dot2_bf16_bf16, dot2_to_bfloat},
    {0},
};
