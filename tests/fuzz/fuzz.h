/* What the fuzz targets share. Each is linked with libFuzzer, or else with replay.c. */
#ifndef WAVEC_TESTS_FUZZ_FUZZ_H
#define WAVEC_TESTS_FUZZ_FUZZ_H

#include "wavec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* One context serves every input, so that state left by one call shows in the next. */
wavec_context *fuzz_context(void);

/* Aborts on an internal error, or a refusal that is not one line. Returns whether all went well. */
bool fuzz_accepts(wavec_status status);
void fuzz_require(bool condition, const char *promise);

/* Bits of the input that choose among options. */
typedef struct fuzz_choices {
    uint32_t bits;
} fuzz_choices;

uint32_t fuzz_choose(fuzz_choices *choices, uint32_t count);

typedef struct fuzz_input {
    const char *bytes;
    size_t size;
    const wavec_target *target;
    uint32_t wave_size;
} fuzz_input;

/* Takes off a first line such as "; gfx1100 64". Without one, the input must name its target. */
fuzz_input fuzz_read_input(const uint8_t *data, size_t size);

/* A result that has to outlast the context's next call. Free it. */
char *fuzz_copy(const void *bytes, size_t size);

/* Gives machine code, in any form, to the checker and the cycle model. */
void fuzz_examine(fuzz_input input, bool is_raw);

/* Parses, validates and prints text of a wavec_form, and then what was printed. */
void fuzz_reprint(fuzz_input input, unsigned form);

#endif
