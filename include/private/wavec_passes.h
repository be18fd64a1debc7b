/* Single passes of the compiler, run on text, for `wavec opt` and the tests. The passes and the
 * text forms change from one version to the next, so this is neither installed nor exported. */
#ifndef WAVEC_PRIVATE_PASSES_H
#define WAVEC_PRIVATE_PASSES_H

#include "wavec.h"

/* The forms that a program takes on its way through the compiler. */
typedef enum wavec_form {
    WAVEC_FORM_SPIRV,
    WAVEC_FORM_IR,
    WAVEC_FORM_MIR,
    WAVEC_FORM_ASSEMBLY
} wavec_form;

typedef struct wavec_pass_info {
    const char *name;
    wavec_form takes;
    bool optional; /* it may be skipped, and -O0 skips it */
} wavec_pass_info;

/* In the order that they run, in which some come twice. False past the last. */
bool wavec_pass_at(uint32_t index, wavec_pass_info *info);

/* Reads a program, runs the passes, whose names commas separate, and prints it. With WAVEC_VERIFY
 * the program is validated at the start and after each pass. */
wavec_status wavec_run_passes(wavec_context *context, const void *input, size_t input_bytes,
                              wavec_form form, const char *passes, const wavec_options *options,
                              const char **output);

#endif
