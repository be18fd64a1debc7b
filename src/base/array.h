/* Growable arrays in an arena. A zeroed array is empty. Growth moves the items, and the macros
 * evaluate their array argument more than once. */
#ifndef WAVEC_BASE_ARRAY_H
#define WAVEC_BASE_ARRAY_H

#include "base/arena.h"

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

typedef ARRAY(uint32_t) u32_array;
typedef ARRAY(uint8_t) byte_array;

void *array_grow(arena *a, const void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                 size_t item_size);

/* Makes room for `extra` more items. */
#define ARRAY_RESERVE(a, array, extra)                                                             \
    ((size_t)(array)->count + (extra) > (array)->capacity                                          \
         ? (void)((array)->items =                                                                 \
                      array_grow(a, (array)->items, (array)->count, &(array)->capacity,            \
                                 (size_t)(array)->count + (extra), sizeof *(array)->items))        \
         : (void)0)

/* The item must not itself read or change the array's count. */
#define ARRAY_PUSH(a, array, ...)                                                                  \
    (ARRAY_RESERVE(a, array, 1), (void)((array)->items[(array)->count++] = (__VA_ARGS__)))

#define ARRAY_LAST(array) ((array)->items[(array)->count - 1])

/* Declares `item`, a pointer to each item in turn. */
#define ARRAY_EACH(type, item, array)                                                              \
    for (__typeof__(type) *item = (array)->items,                                                  \
                          *item##_end = item ? item + (array)->count : item;                       \
         item != item##_end; item++)

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof *(fixed_array))

#endif
