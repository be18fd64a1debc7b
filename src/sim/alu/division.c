#include "sim/alu/division.h"

#include "base/array.h"
#include "base/bits.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

typedef struct precision {
    int bias, fraction_bits, scale;
    int largest_gap; /* between the exponents of a quotient that needs no scaling */
    double least_normal;
} precision;

static const precision precisions[] = {{127, 23, 64, 96, FLT_MIN}, {1023, 52, 128, 768, DBL_MIN}};

static int biased_exponent(double value, const precision *p)
{
    if (!isfinite(value))
        return 2 * p->bias + 1;
    return fabs(value) < p->least_normal ? 0 : ilogb(value) + p->bias;
}

sim_division_scale sim_scale_division(double value, double denominator, double numerator,
                                      bool is_double)
{
    const precision *p = &precisions[is_double];
    int top = biased_exponent(numerator, p), bottom = biased_exponent(denominator, p);
    bool reciprocal_is_tiny = fabs(1 / denominator) < p->least_normal;
    bool quotient_is_tiny = fabs(numerator / denominator) < p->least_normal;

    if (top - bottom >= p->largest_gap)
        return (sim_division_scale){value == denominator ? p->scale : 0, true};
    if (!bottom)
        return (sim_division_scale){p->scale, false};
    if (reciprocal_is_tiny && quotient_is_tiny)
        return (sim_division_scale){value == denominator ? -p->scale : 0, true};
    if (reciprocal_is_tiny)
        return (sim_division_scale){-p->scale, false};
    if (quotient_is_tiny)
        return (sim_division_scale){value == numerator ? p->scale : 0, true};
    return (sim_division_scale){top <= p->fraction_bits ? p->scale : 0, false};
}

static long double fma_towards(int direction, double a, double b, double c)
{
    fesetround(direction);
    volatile long double factor = a, result = fmal(factor, b, c);
    return result;
}

/* Rounds to odd, which a second rounding to fewer bits cannot tell from the exact value. */
long double sim_unscaled_fma(double a, double b, double c, bool is_double)
{
    int mode = fegetround(), exponent;
    long double below = fma_towards(FE_DOWNWARD, a, b, c), above = fma_towards(FE_UPWARD, a, b, c);
    fesetround(mode);
    bool below_is_odd = fmodl(ldexpl(frexpl(below, &exponent), LDBL_MANT_DIG), 2) != 0;
    int scale = precisions[is_double].scale;
    return ldexpl(below_is_odd ? below : above, fabs(c) >= 1 ? scale : -scale);
}

double sim_fix_quotient(double quotient, double denominator, double numerator, bool is_double)
{
    const precision *p = &precisions[is_double];
    double sign = !signbit(denominator) == !signbit(numerator) ? 1 : -1;
    if (isnan(numerator))
        return numerator + numerator;
    if (!isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0)
        return numerator / denominator;
    if (biased_exponent(numerator, p) - biased_exponent(denominator, p) <
        -p->bias - p->fraction_bits)
        return sign * DBL_MIN * DBL_MIN;
    return isfinite(quotient) ? copysign(quotient, sign) : sign * DBL_MAX * DBL_MAX;
}

/* The first 1201 bits after the point. */
static const uint32_t two_over_pi[] = {
    0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab, 0xdebbc561,
    0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484,
    0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f,
    0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b,
    0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b0000};

double sim_two_over_pi_segment(double value, uint32_t segment)
{
    int exponent = (int)(f64_bits(value) >> 52 & 0x7ff);
    unsigned first = (segment & 31) * 53 + (unsigned)MAX(exponent - 1077, 0);
    uint64_t bits = 0;
    for (unsigned i = first; i < first + 53; i++)
        bits = bits << 1 |
               (i / 32 < COUNT_OF(two_over_pi) && two_over_pi[i / 32] >> (31 - i % 32) & 1);
    return ldexp((double)bits, (exponent >= 1968 ? 128 : 0) - 53 - (int)first);
}
