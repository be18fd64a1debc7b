/* The blocks that a forward analysis has yet to visit.
 *
 * The earliest comes first, so a loop settles before the code after it is seen, and code outside
 * loops is walked once. */
#ifndef WAVEC_FINISH_WORKLIST_H
#define WAVEC_FINISH_WORKLIST_H

#include "base/bitset.h"

typedef struct worklist {
    uint64_t *members;
    uint32_t earliest, block_count;
} worklist;

static inline worklist worklist_of_all(arena *a, uint32_t block_count)
{
    size_t size = BITSET_WORDS((size_t)block_count) * sizeof(uint64_t);
    return (worklist){memset(arena_alloc(a, size), 0xff, size), 0, block_count};
}

static inline void worklist_add(worklist *list, uint32_t block)
{
    bitset_add(list->members, block);
    list->earliest = MIN(list->earliest, block);
}

static inline bool worklist_take(worklist *list, uint32_t *block)
{
    *block = list->earliest = bitset_next(list->members, list->block_count, list->earliest);
    if (*block == list->block_count)
        return false;
    bitset_remove(list->members, *block);
    return true;
}

#endif
