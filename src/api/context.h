/* What every entry point of the library shares. */
#ifndef WAVEC_API_CONTEXT_H
#define WAVEC_API_CONTEXT_H

#include "base/arena.h"
#include "isa/chip.h"

struct wavec_context {
    arena arena; /* holds a call's results until the next call */
    arena scratch;
    failure failure;
    const char *last_pass; /* that was started, to name it in an internal error */
};

/* Empties the arenas and calls `work`. Returns what it fails with, or WAVEC_OK. */
wavec_status api_call(wavec_context *context, void (*work)(wavec_context *context, void *user),
                      void *user);

/* Says where the last error arose. */
void api_prefix_error(wavec_context *context, const char *place);

/* Copies a struct that starts with its size. Fields that the caller's version lacks become zero,
 * and those that ours lacks must be zero. Fails on a null or unsized struct. */
void api_read_struct(wavec_context *context, void *ours, size_t our_size, const void *theirs);

/* The reverse: fills as much as the caller's struct holds, and leaves its size alone. */
void api_write_struct(void *theirs, const void *ours, size_t our_size);

static inline const isa_chip *api_chip(const wavec_target *target)
{
    return (const isa_chip *)target;
}

static inline const wavec_target *api_target(const isa_chip *chip)
{
    return (const wavec_target *)chip;
}

#endif
