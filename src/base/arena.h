/* Bump allocation from chunks that are kept for reuse, so a warm compile calls no allocator. */
#ifndef WAVEC_BASE_ARENA_H
#define WAVEC_BASE_ARENA_H

#include "base/failure.h"

#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define ARENA_POISON(memory, size) ASAN_POISON_MEMORY_REGION(memory, size)
#define ARENA_UNPOISON(memory, size) ASAN_UNPOISON_MEMORY_REGION(memory, size)
#define ARENA_RED_ZONE 8
#else
#define ARENA_POISON(memory, size) ((void)(memory), (void)(size))
#define ARENA_UNPOISON(memory, size) ((void)(memory), (void)(size))
#define ARENA_RED_ZONE 0
#endif

typedef struct arena_chunk arena_chunk;

typedef struct arena {
    char *next, *end;
    arena_chunk *used;  /* the current chunk first */
    arena_chunk *spare; /* released chunks */
    wavec_allocator allocator;
    failure *failure; /* where exhausted memory, and any other error of the arena's user, goes */
} arena;

typedef struct arena_mark {
    arena_chunk *chunk;
    char *next;
} arena_mark;

/* A null allocator means malloc and free. */
void arena_init(arena *a, const wavec_allocator *allocator, failure *on_failure);
void arena_destroy(arena *a);

/* Releases all that was allocated since the mark was saved; arena_reset releases everything. */
void arena_restore(arena *a, arena_mark mark);
void arena_reset(arena *a);

void arena_grow(arena *a, size_t size);

static inline arena_mark arena_save(const arena *a)
{
    return (arena_mark){a->used, a->next};
}

/* Uninitialised memory, aligned to 8 bytes. Never null: failure unwinds. */
static inline void *arena_alloc(arena *a, size_t size)
{
    size_t padded = ((size + 7) & ~(size_t)7) + ARENA_RED_ZONE;
    if (padded >= (uintptr_t)a->end - (uintptr_t)a->next)
        arena_grow(a, padded);
    void *memory = a->next;
    a->next += padded;
    ARENA_UNPOISON(memory, size);
    return memory;
}

static inline void *arena_alloc_zeroed(arena *a, size_t size)
{
    return memset(arena_alloc(a, size), 0, size);
}

#define ARENA_NEW(a, type, count) ((type *)arena_alloc(a, sizeof(type) * (size_t)(count)))
#define ARENA_ZEROED(a, type, count) ((type *)arena_alloc_zeroed(a, sizeof(type) * (size_t)(count)))

#endif
