/* Sparse sets of temporaries, which are never changed once made, so blocks can share them. */
#ifndef WAVEC_BACKEND_TEMP_SET_H
#define WAVEC_BACKEND_TEMP_SET_H

#include "base/bitset.h"

/* One word of a dense bit set. It is not zero. */
typedef struct temp_chunk {
    uint64_t bits;
    uint32_t word;
} temp_chunk;

typedef struct temp_set {
    const temp_chunk *chunks; /* in rising order */
    uint32_t count;
} temp_set;

/* Declares `id`, each member in rising order. `break` does not leave the loop. */
#define TEMP_SET_EACH(id, set)                                                                     \
    for (uint32_t id##_chunk = 0; id##_chunk < (set).count; id##_chunk++)                          \
        for (uint64_t id##_rest = (set).chunks[id##_chunk].bits, id;                               \
             id##_rest && (id = (set).chunks[id##_chunk].word * 64 + lowest_bit(id##_rest), true); \
             id##_rest &= id##_rest - 1)

static inline bool temp_set_has(temp_set set, uint32_t id)
{
    uint32_t low = 0, high = set.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (set.chunks[middle].word < id / 64)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set.count && set.chunks[low].word == id / 64 &&
           (set.chunks[low].bits >> (id % 64) & 1);
}

/* Whether both are the very same set. Equal sets that were made apart are not. */
static inline bool temp_set_is(temp_set a, temp_set b)
{
    return a.count == b.count && (!a.count || a.chunks == b.chunks);
}

#endif
