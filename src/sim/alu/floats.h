/* Float helpers without branches, so that loops over lanes vectorise. */
#ifndef WAVEC_SIM_ALU_FLOATS_H
#define WAVEC_SIM_ALU_FLOATS_H

#include "base/half.h"

#define F32_SIGN 0x80000000u
#define F32_EXPONENT 0x7f800000u
#define F32_QUIET 0x400000u
#define F64_SIGN UINT64_C(0x8000000000000000)
#define F64_EXPONENT UINT64_C(0x7ff0000000000000)
#define F64_QUIET UINT64_C(0x8000000000000)

enum { F16_SIGN = 0x8000, F16_EXPONENT = 0x7c00 };

#define SELECT(Bits, condition, if_true, if_false)                                                 \
    ((if_false) ^ (((if_true) ^ (if_false)) & -(Bits)(condition)))

static inline uint32_t select_bits(bool condition, uint32_t if_true, uint32_t if_false)
{
    return SELECT(uint32_t, condition, if_true, if_false);
}

/* Exact, and a signalling NaN stays one. */
static inline uint32_t widen_half(uint32_t half)
{
    uint32_t magnitude = half & 0x7fff;
    uint32_t rebiased = (magnitude << 13) + ((magnitude >= F16_EXPONENT ? 224u : 112u) << 23);
    uint32_t denormal = f32_bits((float)(int32_t)magnitude * 0x1p-24f);
    return (half & F16_SIGN) << 16 | select_bits(magnitude < 0x400, denormal, rebiased);
}

/* To nearest even, which must be the host's mode too. */
static inline uint32_t narrow_to_half(uint32_t bits)
{
    uint32_t magnitude = bits & ~F32_SIGN;
    /* Adding a half leaves a denormal's bits at the bottom of the sum, rounded. */
    uint32_t denormal = f32_bits(f32_from_bits(magnitude) + 0.5f) - f32_bits(0.5f);
    uint32_t normal = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    uint32_t finite = select_bits(magnitude < 113u << 23, denormal, MIN(normal, F16_EXPONENT));
    uint32_t nan = 0x7e00 | (magnitude >> 13 & 0x3ff);
    return (bits >> 16 & F16_SIGN) | select_bits(magnitude > F32_EXPONENT, nan, finite);
}

static inline uint32_t flush_half(uint32_t half)
{
    return half & F16_EXPONENT ? half : half & F16_SIGN;
}

static inline uint32_t flush_float(uint32_t bits)
{
    return bits & F32_EXPONENT ? bits : bits & F32_SIGN;
}

static inline float half_at(uint32_t pair, unsigned index)
{
    return f32_from_bits(widen_half(pair >> 16 * index & 0xffff));
}

static inline float bfloat_at(uint32_t pair, unsigned index)
{
    return f32_from_bits(pair >> 16 * index << 16);
}

static inline uint32_t narrow_to_bfloat(float value)
{
    uint32_t bits = f32_bits(value);
    return (value != value ? bits | F32_QUIET : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

#endif
