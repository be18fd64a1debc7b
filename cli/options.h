/* Options that several commands share, and what they mean to the library. */
#ifndef WAVEC_CLI_OPTIONS_H
#define WAVEC_CLI_OPTIONS_H

#include "cli.h"

extern const cli_option cli_target_options[]; /* --target, --wave */
extern const cli_option cli_shader_options[]; /* --entry, --spec, --layout, --robust, -O */
extern const cli_option cli_abi_options[];    /* --abi */
extern const cli_option cli_debug_options[];  /* dumps and switches that help to find a fault */

/* Fails on an unknown name. */
const wavec_target *cli_find_target(const char *name);

/* Null if --target is absent and not required. */
const wavec_target *cli_target(const cli_arguments *arguments, bool required);
const char *cli_target_name(const wavec_target *target);

/* 0 if --wave is absent. */
uint32_t cli_wave_size(const cli_arguments *arguments);

/* Whichever of the tables the command has. Dumps go to the standard error. */
wavec_options cli_compile_options(const cli_arguments *arguments, const wavec_target *target);
void cli_free_compile_options(wavec_options *options);

/* layout.c: sets the bindings, the addresses' high half and the graphics state from JSON. */
void cli_read_layout(const char *path, wavec_options *options);
void cli_parse_layout(const char *path, const char *text, size_t size, wavec_options *options);

#endif
