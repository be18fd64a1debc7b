/* The rule that tells Make or Ninja which files an output came from. */
#ifndef WAVEC_CLI_DEPFILE_H
#define WAVEC_CLI_DEPFILE_H

#include "input.h"

typedef struct cli_dependencies {
    char **paths;
    size_t count;
} cli_dependencies;

void cli_add_dependency(cli_dependencies *dependencies, const char *path);

/* Adds the input and, unless it has become SPIR-V, all that it includes. */
void cli_add_input_dependencies(cli_dependencies *dependencies, const cli_input *input,
                                const cli_arguments *arguments);
void cli_free_dependencies(cli_dependencies *dependencies);

/* Fails on a name that the format has no way to write. */
cli_bytes cli_format_depfile(const cli_output *outputs, size_t output_count,
                             const cli_dependencies *dependencies);

#endif
