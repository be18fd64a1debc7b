#include "base/array.h"

void *array_grow(arena *a, const void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                 size_t item_size)
{
    if (wanted > UINT32_MAX / 2)
        fail_with(a->failure, WAVEC_OUT_OF_MEMORY, "out of memory (%zu items wanted)", wanted);
    /* Most arrays stay tiny, such as a block's edges. One that does not gets going at once. */
    uint32_t next = !*capacity ? 2 : *capacity < 64 ? *capacity * 4 : *capacity * 2;
    uint32_t new_capacity = next > wanted ? next : (uint32_t)wanted;
    void *moved = arena_alloc(a, new_capacity * item_size);
    if (count)
        memcpy(moved, items, count * item_size);
    *capacity = new_capacity;
    return moved;
}
