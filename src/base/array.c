#include "base/array.h"

void *array_grow(arena *a, const void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                 size_t item_size)
{
    if (wanted > UINT32_MAX / 2)
        fail_with(a->failure, WAVEC_OUT_OF_MEMORY, "out of memory (%zu items wanted)", wanted);
    uint32_t doubled = *capacity ? *capacity * 2 : 2;
    uint32_t new_capacity = doubled > wanted ? doubled : (uint32_t)wanted;
    void *moved = arena_alloc(a, new_capacity * item_size);
    if (count)
        memcpy(moved, items, count * item_size);
    *capacity = new_capacity;
    return moved;
}
