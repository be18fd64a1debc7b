/* Dense bit sets, as arrays of words whose length the user knows. */
#ifndef WAVEC_BASE_BITSET_H
#define WAVEC_BASE_BITSET_H

#include "base/arena.h"
#include "base/bits.h"

#define BITSET_WORDS(bits) (((bits) + 63) / 64)

static inline uint64_t *bitset_new(arena *a, uint32_t bits)
{
    return ARENA_ZEROED(a, uint64_t, BITSET_WORDS((size_t)bits));
}

static inline bool bitset_has(const uint64_t *set, uint32_t bit)
{
    return set[bit / 64] >> (bit % 64) & 1;
}

static inline void bitset_add(uint64_t *set, uint32_t bit)
{
    set[bit / 64] |= (uint64_t)1 << (bit % 64);
}

static inline void bitset_remove(uint64_t *set, uint32_t bit)
{
    set[bit / 64] &= ~((uint64_t)1 << (bit % 64));
}

/* The first member at or after `from`, or `bits` if there is none. */
static inline uint32_t bitset_next(const uint64_t *set, uint32_t bits, uint32_t from)
{
    for (; from < bits; from = (from | 63) + 1) {
        uint64_t rest = set[from / 64] >> (from % 64);
        if (rest)
            return MIN(from + lowest_bit(rest), bits);
    }
    return bits;
}

#define BITSET_EACH(bit, set, bits)                                                                \
    for (uint32_t bit = bitset_next(set, bits, 0); bit < (bits);                                   \
         bit = bitset_next(set, bits, bit + 1))

#endif
