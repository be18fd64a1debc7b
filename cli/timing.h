/* Times compiles, in the CPU time of the thread. Each function fails if the shader does. */
#ifndef WAVEC_CLI_TIMING_H
#define WAVEC_CLI_TIMING_H

#include "modules.h"

/* What the thread has used so far. */
double cli_microseconds(void);

/* The fastest of several compiles, in microseconds, with no checks, listing or statistics. */
double cli_time_compile(wavec_context *context, const cli_modules *modules, wavec_options options,
                        uint32_t repeats);

/* The same for each pass, as a table on the standard error. */
void cli_time_passes(wavec_context *context, const cli_modules *modules, wavec_options options,
                     uint32_t repeats);

#endif
