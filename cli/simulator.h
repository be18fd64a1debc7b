/* What the commands that run code on the simulator share. */
#ifndef WAVEC_CLI_SIMULATOR_H
#define WAVEC_CLI_SIMULATOR_H

#include "files.h"
#include "wavec_sim.h"

extern const cli_option cli_simulator_options[];

/* Each --allow, as wavec_sim_skip_flag. */
uint32_t cli_allowed_faults(const cli_arguments *arguments);

/* The same joined by commas, as the driver takes them. For the caller to free. */
char *cli_name_allowed_faults(uint32_t allowed);

/* A dispatch with --groups and the options that steer the simulator filled in. */
wavec_sim_dispatch cli_simulator_settings(const cli_arguments *arguments);

/* Fails on a fault, and otherwise serves --count. */
void cli_check_run(const cli_arguments *arguments, const char *file, wavec_sim_status status,
                   const wavec_sim_report *report);

/* Where a run's buffer lies, by its number from 0. */
static inline uint64_t cli_buffer_address(size_t number)
{
    return (0x100 + (uint64_t)number) << 32;
}

wavec_sim *cli_create_simulator(const wavec_target *target);

/* Passes over what has no bytes. The file is for messages. */
void cli_map(wavec_sim *device, const char *file, uint64_t address, cli_bytes bytes,
             uint32_t flags);

#endif
