/* Public structs that start with their `size`, which may be that of another version's header. */
#ifndef WAVEC_BASE_SIZED_H
#define WAVEC_BASE_SIZED_H

#include <stddef.h>

typedef enum sized_outcome {
    SIZED_OK,
    SIZED_UNSET, /* the struct is null, or its size is zero */
    SIZED_NEWER  /* it sets a field that this version lacks */
} sized_outcome;

/* Copies the caller's struct into ours. Fields that the caller's version lacks become zero. */
sized_outcome sized_read(void *ours, size_t our_size, const void *theirs);

/* Fills as much as the caller's struct holds, and leaves its size alone. Fields that our version
 * lacks become zero. */
void sized_write(void *theirs, const void *ours, size_t our_size);

#endif
