/* Integer operations that the scalar and the vector unit share. */
#ifndef WAVEC_SIM_ALU_BIT_OPS_H
#define WAVEC_SIM_ALU_BIT_OPS_H

#include "base/bits.h"

/* The searches give -1 if they find nothing. */
static inline uint32_t trailing_zeros(uint64_t value)
{
    return value ? lowest_bit(value) : UINT32_MAX;
}

static inline uint32_t leading_zeros(uint64_t value, unsigned width)
{
    return value ? width - 1 - highest_bit(value) : UINT32_MAX;
}

static inline uint32_t leading_signs(uint64_t value, unsigned width)
{
    return leading_zeros(sign_extend(value, width) < 0 ? ~value & low_bits(width) : value, width);
}

static inline uint64_t reverse_bits(uint64_t value, unsigned width)
{
    value = __builtin_bswap64(value);
    value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
    value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
    value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
    return value >> (64 - width);
}

static inline int64_t clamp_integer(int64_t value, int64_t low, int64_t high)
{
    return MIN(MAX(value, low), high);
}

/* A comparison is the set of outcomes for which it holds. */
enum { SIM_LESS = 1, SIM_EQUAL = 2, SIM_GREATER = 4, SIM_UNORDERED = 8 };

#define SIM_OUTCOME(a, b)                                                                          \
    ((a) < (b) ? SIM_LESS : (a) == (b) ? SIM_EQUAL : (a) > (b) ? SIM_GREATER : SIM_UNORDERED)

#endif
