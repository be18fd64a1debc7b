/* 8-bit floats: "fp8" has four exponent bits and "bf8" five.
 *
 * gfx942 has the forms without infinities or -0, whose bias is one greater and whose only NaN is
 * 0x80. Later chips have the OCP forms, in which bf8 is the top of a half, and fp8 has no infinity
 * and all ones for NaN. */
#include "sim/alu/kernel.h"

#include <math.h>

enum { FP8 = 3, BF8 = 2 }; /* bits of fraction */

static int bias_of(const sim_alu *alu, int fraction_bits)
{
    return (1 << (6 - fraction_bits)) - (alu->chip->family != ISA_GFX942);
}

/* The code of the largest finite number. */
static uint32_t largest_of(const sim_alu *alu, int fraction_bits)
{
    return alu->chip->family == ISA_GFX942 ? 0x7f : fraction_bits == FP8 ? 0x7e : 0x7b;
}

static float widen(const sim_alu *alu, uint32_t bits, int fraction_bits)
{
    uint32_t code = bits & 0x7f, one = 1u << fraction_bits;
    int exponent = (int)(code / one);
    float value = ldexpf((float)(code % one + (exponent ? one : 0)),
                         MAX(exponent, 1) - bias_of(alu, fraction_bits) - fraction_bits);
    if (code > largest_of(alu, fraction_bits))
        value = code == 0x7c ? INFINITY : NAN;
    if (alu->chip->family == ISA_GFX942 && (bits & 0xff) == 0x80)
        return NAN;
    return bits & 0x80 ? -value : value;
}

/* To nearest even. What is too large becomes an infinity, or a NaN where there is none. */
static uint32_t narrow(const sim_alu *alu, float value, int fraction_bits)
{
    bool has_one_zero = alu->chip->family == ISA_GFX942;
    uint32_t sign = signbit(value) ? 0x80 : 0, largest = largest_of(alu, fraction_bits);
    if (isnan(value))
        return has_one_zero ? 0x80 : sign | 0x7f;
    float magnitude = fminf(fabsf(value), 0x1p20f);
    int least = 1 - bias_of(alu, fraction_bits);
    int exponent = magnitude == 0 ? least : MAX(ilogbf(magnitude), least);
    uint32_t code = (uint32_t)rintf(ldexpf(magnitude, fraction_bits - exponent)) +
                    ((uint32_t)(exponent - least) << fraction_bits);
    if (code > largest)
        return has_one_zero ? 0x80 : sign | (largest + 1);
    return has_one_zero && !code ? 0 : sign | code;
}

/* The parameter has the fraction bits of a, and above them those of b. */
#define FIRST ((int)alu->parameter & 15)
#define SECOND ((int)alu->parameter >> 4)

static double dot_product(const sim_alu *alu, uint32_t a, uint32_t b)
{
    double sum = 0;
    for (unsigned i = 0; i < 32; i += 8)
        sum += (double)widen(alu, a >> i, FIRST) * widen(alu, b >> i, SECOND);
    return sum;
}

SIM_LANE_KERNEL(unpack_one, float, uint32_t, uint32_t, uint32_t, widen(alu, a, FIRST))
SIM_LANE_KERNEL(unpack_two, uint64_t, uint32_t, uint32_t, uint32_t,
                f32_bits(widen(alu, a, FIRST)) | (uint64_t)f32_bits(widen(alu, a >> 8, FIRST))
                                                     << 32)
SIM_LANE_KERNEL(pack_two, uint32_t, float, float, uint32_t,
                narrow(alu, a, FIRST) | narrow(alu, b, FIRST) << 8)
SIM_LANE_KERNEL(dot4, float, uint32_t, uint32_t, float, dot_product(alu, a, b) + c)

const sim_opcode sim_float8_opcodes[] = {
    {v_cvt_f32_fp8, unpack_one, 0, FP8},
    {v_cvt_f32_bf8, unpack_one, 0, BF8},
    {v_cvt_pk_f32_fp8, unpack_two, 0, FP8},
    {v_cvt_pk_f32_bf8, unpack_two, 0, BF8},
    {v_cvt_pk_fp8_f32, pack_two, 0, FP8},
    {v_cvt_pk_bf8_f32, pack_two, 0, BF8},
    {v_dot4_f32_fp8_fp8, dot4, 0, FP8 | FP8 << 4},
    {v_dot4_f32_fp8_bf8, dot4, 0, FP8 | BF8 << 4},
    {v_dot4_f32_bf8_fp8, dot4, 0, BF8 | FP8 << 4},
    {v_dot4_f32_bf8_bf8, dot4, 0, BF8 | BF8 << 4},
    {0},
};
