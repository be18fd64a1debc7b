/* One shader in one configuration, before each judge in turn. */
#ifndef WAVEC_TESTS_RANDOM_TRIAL_H
#define WAVEC_TESTS_RANDOM_TRIAL_H

#include "emit/emit.h"
#include "evaluate/evaluate.h"

/* Bindings 0 to 2, and then the push constants. The first is the output. */
enum { OUTPUT, PUSH = 3, BUFFER_COUNT };

typedef struct trial {
    uint64_t seed;
    program *program;
    const char *target;
    uint32_t wave_size, flags;
    wavec_level level;
    wavec_abi abi;
    uint32_t choices; /* among which -O3 searches */
    bool asks_others; /* spirv-val and lavapipe */
} trial;

/* Who disagreed with the evaluator. */
typedef enum verdict {
    AGREED,
    UNDEFINED,
    BY_VALIDATOR,
    BY_LAVAPIPE,
    BY_COMPILER,
    BY_INTERPRETER,
    BY_SIMULATOR
} verdict;

typedef struct outcome {
    verdict verdict; /* while a judge is at work it is that one, in case it crashes */
    bool is_mismatch;
    char problem[600];
} outcome;

/* All of it follows from the seed. */
trial plan_trial(arena *memory, uint64_t seed);
void run_trial(const trial *t, wavec_context *context, outcome *o);

void fill_buffers(const program *p, contents buffers[BUFFER_COUNT]);

/* lavapipe.c. The device is opened on first use, and lasts as long as the process. */
unsigned lavapipe_subgroup_size(void);
void run_on_lavapipe(const module *m, uint32_t groups, const contents buffers[BUFFER_COUNT]);

/* shrink.c: changes the trial for as long as it keeps failing. */
typedef bool failure_test(const trial *t, void *user);
void shrink_trial(trial *t, failure_test *still_fails, void *user);

/* write_test.c */
void describe_configuration(const trial *t, char *text, size_t size);
bool write_test(const trial *t, const char *path);

#endif
