/* What running a shader and running a kernel share. */
#ifndef WAVEC_CLI_RUN_H
#define WAVEC_CLI_RUN_H

#include "input.h"
#include "wavec_sim.h"

/* A dispatch with --groups and the options that steer the simulator filled in. */
wavec_sim_dispatch cli_simulator_settings(const cli_arguments *arguments);

/* Fails on a fault, and otherwise serves --count. */
void cli_check_run(const cli_arguments *arguments, const char *file, wavec_sim_status status,
                   const wavec_sim_report *report);

/* run_kernel.c */
extern const cli_option cli_kernel_options[];
void cli_run_kernel(const cli_arguments *arguments, const cli_input *input);

#endif
