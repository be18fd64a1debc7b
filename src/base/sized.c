#include "base/sized.h"

#include "base/bits.h"

#include <string.h>

static size_t size_of(const void *sized)
{
    return sized ? *(const size_t *)sized : 0;
}

/* Copies what both have beyond the size, and clears the rest of the destination. */
static void copy_fields(void *to, size_t to_size, const void *from, size_t from_size)
{
    size_t shared = MIN(to_size, from_size);
    memcpy((char *)to + sizeof(size_t), (const char *)from + sizeof(size_t),
           shared - sizeof(size_t));
    memset((char *)to + shared, 0, to_size - shared);
}

sized_outcome sized_read(void *ours, size_t our_size, const void *theirs)
{
    size_t their_size = size_of(theirs);
    if (their_size < sizeof(size_t))
        return SIZED_UNSET;
    for (size_t i = our_size; i < their_size; i++) {
        if (((const char *)theirs)[i])
            return SIZED_NEWER;
    }
    *(size_t *)ours = our_size;
    copy_fields(ours, our_size, theirs, their_size);
    return SIZED_OK;
}

void sized_write(void *theirs, const void *ours, size_t our_size)
{
    if (size_of(theirs) >= sizeof(size_t))
        copy_fields(theirs, size_of(theirs), ours, our_size);
}
