#include "base/half.h"

enum { HALF_INFINITY = 0x7c00, HALF_QUIET = 0x200, HALF_LARGEST = 0x7bff };

float f16_to_f32(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & 0x8000) << 16;
    uint32_t magnitude = half & 0x7fffu;
    if (magnitude >= HALF_INFINITY)
        return f32_from_bits(sign | 0x7f800000 | magnitude << 13);
    if (magnitude < 0x400)
        return f32_from_bits(sign | f32_bits((float)magnitude * 0x1p-24f));
    return f32_from_bits(sign | ((magnitude << 13) + ((127u - 15) << 23)));
}

uint16_t f16_from_f64(double value, rounding mode)
{
    uint64_t bits = f64_bits(value);
    uint32_t sign = (bits >> 48) & 0x8000;
    int exponent = (int)((bits >> 52) & 0x7ff) - 1023;
    uint64_t fraction = bits & low_bits(52);
    if (exponent == 1024)
        return (uint16_t)(sign | HALF_INFINITY | (fraction ? HALF_QUIET | fraction >> 42 : 0));

    bool outward = mode == (sign ? ROUND_DOWN : ROUND_UP);
    if (exponent > 15)
        return sign | (mode == ROUND_NEAREST_EVEN || outward ? HALF_INFINITY : HALF_LARGEST);

    /* The leading one adds to the exponent field, and so does a carry out of the fraction. */
    uint64_t significand = exponent == -1023 ? fraction : fraction | (uint64_t)1 << 52;
    unsigned dropped = exponent >= -14 ? 42 : (unsigned)MIN(28 - exponent, 63);
    uint64_t result = (significand >> dropped) + ((uint64_t)MAX(exponent + 14, 0) << 10);
    uint64_t rest = significand & low_bits(dropped), tie = (uint64_t)1 << (dropped - 1);
    if (mode == ROUND_NEAREST_EVEN)
        result += rest > tie || (rest == tie && (result & 1));
    else
        result += outward && rest;
    return (uint16_t)(sign | result);
}
