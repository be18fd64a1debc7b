/* What every entry point of the library shares. */
#ifndef WAVEC_API_CONTEXT_H
#define WAVEC_API_CONTEXT_H

#include "base/arena.h"
#include "isa/chip.h"

/* Departures from the default way to compile, among which -O3 searches. */
typedef enum api_choice {
    API_UNROLL_LESS = 1 << 0,
    API_UNROLL_MORE = 1 << 1,
    API_WAVE32 = 1 << 2,
    API_KEEP_BREAKS = 1 << 3,
    API_KEEP_IFS = 1 << 4,
    API_KEEP_IN_LOOPS = 1 << 5,
    API_KEEP_ORDER = 1 << 6,
    API_JOIN_LONG_IFS = 1 << 7,
    API_CLIMB_FAR = 1 << 8,
    API_FEWER_WAVES = 1 << 9,
    API_FAR_FEWER_WAVES = 1 << 10,
    API_LAST_CHOICE = API_FAR_FEWER_WAVES
} api_choice;

typedef struct api_trial {
    uint32_t choices;
    bool is_trial;         /* only what follows is wanted of the compile */
    uint32_t open_choices; /* those that might change the code */
    uint32_t operations;
    double latency, inverse_throughput;
} api_trial;

struct wavec_context {
    arena arena; /* holds a call's results until the next call */
    arena scratch;
    failure failure;
    const char *last_pass; /* that was started, to name it in an internal error */
    api_trial trial;
};

/* Empties the arenas and calls `work`. Returns what it fails with, or WAVEC_OK. */
typedef void api_work(wavec_context *context, void *user);
wavec_status api_call(wavec_context *context, api_work *work, void *user);

/* Says where the last error arose. */
void api_prefix_error(wavec_context *context, const char *place);

/* What an entry point returns if it has nowhere to put its result. */
wavec_status api_refuse_null_result(wavec_context *context);

/* The caller's struct of a type that starts with its size, as sized_read takes it. */
#define API_READ_STRUCT(context, type, ours, theirs)                                               \
    api_read_struct(context, #type, (type *){ours}, sizeof(type), (const type *){theirs})
void api_read_struct(wavec_context *context, const char *type, void *ours, size_t our_size,
                     const void *theirs);

void api_check_wave_size(wavec_context *context, uint32_t wave_size);

static inline const isa_chip *api_chip(const wavec_target *target)
{
    return (const isa_chip *)target;
}

static inline const wavec_target *api_target(const isa_chip *chip)
{
    return (const wavec_target *)chip;
}

#endif
