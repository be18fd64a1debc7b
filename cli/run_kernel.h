/* The half of `wavec run` that takes a code object. */
#ifndef WAVEC_CLI_RUN_KERNEL_H
#define WAVEC_CLI_RUN_KERNEL_H

#include "input.h"

extern const cli_option cli_kernel_options[];
void cli_run_kernel(const cli_arguments *arguments, const cli_input *input);

#endif
