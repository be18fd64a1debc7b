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

/* One word of the dense form. */
static inline uint64_t temp_set_word(temp_set set, uint32_t word)
{
    uint32_t low = 0, high = set.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (set.chunks[middle].word < word)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set.count && set.chunks[low].word == word ? set.chunks[low].bits : 0;
}

static inline bool temp_set_has(temp_set set, uint32_t id)
{
    return temp_set_word(set, id / 64) >> id % 64 & 1;
}

/* Whether both are the very same set. Equal sets that were made apart are not. */
static inline bool temp_set_is(temp_set a, temp_set b)
{
    return a.count == b.count && (!a.count || a.chunks == b.chunks);
}

/* A set while it changes. The work is in proportion to its members, not to all temporaries. */
typedef struct temp_set_builder {
    uint64_t *words;
    uint64_t *summary; /* a bit for each word that may not be zero */
    uint32_t summary_words;
    temp_chunk *buffer;
    temp_set frozen; /* what it held when last loaded or frozen */
    bool changed;
    uint32_t chunks_made;
} temp_set_builder;

temp_set_builder temp_set_begin(arena *scratch, uint32_t temp_count);

/* Makes the builder hold exactly this set. */
void temp_set_load(temp_set_builder *builder, temp_set set);

void temp_set_add_all(temp_set_builder *builder, temp_set set);

/* What the builder holds, until it is next peeked at or frozen. */
temp_set temp_set_peek(temp_set_builder *builder);

/* What the builder holds, in memory from `lasting` unless it is the set last loaded or frozen. */
temp_set temp_set_freeze(temp_set_builder *builder, arena *lasting);

static inline void temp_set_add(temp_set_builder *builder, uint32_t id)
{
    bitset_add(builder->words, id);
    bitset_add(builder->summary, id / 64);
    builder->changed = true;
}

static inline void temp_set_remove(temp_set_builder *builder, uint32_t id)
{
    bitset_remove(builder->words, id);
    builder->changed = true;
}

#endif
