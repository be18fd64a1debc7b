#include "base/arena.h"

#include <stdlib.h>

/* A test defines this, so that every allocation reaches an allocator that can fail. */
#ifdef ARENA_UNPOOLED
enum { SMALLEST_CHUNK = 8, REUSES_CHUNKS = false };
#else
enum { SMALLEST_CHUNK = 128 * 1024, REUSES_CHUNKS = true };
#endif

struct arena_chunk {
    arena_chunk *older;
    size_t size;
    char memory[];
};

static void *default_allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void default_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

void arena_init(arena *a, const wavec_allocator *allocator, failure *on_failure)
{
    wavec_allocator standard = {default_allocate, default_release, NULL};
    *a = (arena){.allocator = allocator ? *allocator : standard, .failure = on_failure};
}

/* The best fit, so that repeating a compile finds every chunk that it needed before. */
static arena_chunk *take_spare(arena *a, size_t size)
{
    arena_chunk **best = NULL;
    for (arena_chunk **link = &a->spare; *link; link = &(*link)->older) {
        if ((*link)->size > size && (!best || (*link)->size < (*best)->size))
            best = link;
        if (best && (*best)->size == SMALLEST_CHUNK)
            break;
    }
    if (!best)
        return NULL;
    arena_chunk *chunk = *best;
    *best = chunk->older;
    return chunk;
}

static arena_chunk *new_chunk(arena *a, size_t size)
{
    size_t capacity = (size / SMALLEST_CHUNK + 1) * SMALLEST_CHUNK;
    arena_chunk *chunk = NULL;
    if (size < SIZE_MAX / 2)
        chunk = a->allocator.allocate(a->allocator.user, sizeof *chunk + capacity);
    if (!chunk)
        fail_with(a->failure, WAVEC_OUT_OF_MEMORY, "out of memory (%zu bytes wanted)", size);
    chunk->size = capacity;
    ARENA_POISON(chunk->memory, capacity);
    return chunk;
}

void arena_grow(arena *a, size_t size)
{
    arena_chunk *chunk = REUSES_CHUNKS ? take_spare(a, size) : NULL;
    if (!chunk)
        chunk = new_chunk(a, size);
    chunk->older = a->used;
    a->used = chunk;
    a->next = chunk->memory;
    a->end = chunk->memory + chunk->size;
}

void arena_restore(arena *a, arena_mark mark)
{
    while (a->used != mark.chunk) {
        arena_chunk *chunk = a->used;
        a->used = chunk->older;
        chunk->older = a->spare;
        a->spare = chunk;
        ARENA_POISON(chunk->memory, chunk->size);
    }
    a->next = mark.next;
    a->end = mark.chunk ? mark.chunk->memory + mark.chunk->size : NULL;
    if (mark.chunk)
        ARENA_POISON(a->next, (size_t)(a->end - a->next));
}

/* Every pass starts with this, so an ordinary first chunk stays in use. */
void arena_reset(arena *a)
{
    arena_chunk *first = a->used;
    while (first && first->older)
        first = first->older;
    bool stays = first && first->size == SMALLEST_CHUNK;
    arena_restore(a, stays ? (arena_mark){first, first->memory} : (arena_mark){0});
}

void arena_destroy(arena *a)
{
    arena_restore(a, (arena_mark){0});
    while (a->spare) {
        arena_chunk *chunk = a->spare;
        a->spare = chunk->older;
        ARENA_UNPOISON(chunk->memory, chunk->size);
        a->allocator.release(a->allocator.user, chunk);
    }
}
