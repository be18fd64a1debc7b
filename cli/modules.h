/* One shader, or the stages of one pipeline, as the library takes them. */
#ifndef WAVEC_CLI_MODULES_H
#define WAVEC_CLI_MODULES_H

#include "depfile.h"
#include "wavec_graphics.h"

enum { CLI_MAX_MODULES = 5, CLI_MAX_HARDWARE_SHADERS = 6 };

typedef struct cli_modules {
    wavec_module items[CLI_MAX_MODULES];
    const char *paths[CLI_MAX_MODULES];
    uint32_t count;
    char *name;                    /* the paths, joined by commas */
    cli_dependencies dependencies; /* only with --depfile */
} cli_modules;

cli_modules cli_read_modules(const cli_found_file *files, size_t count,
                             const cli_arguments *arguments, bool with_lines);
void cli_free_modules(cli_modules *modules);

/* Fails with a line that names the file at fault. */
const wavec_shader *cli_compile_modules(wavec_context *context, const cli_modules *modules,
                                        const wavec_options *options);

typedef struct cli_stage_names {
    const char *name;     /* "vertex+geometry" */
    const char *title;    /* Mesa's: "Vertex + Geometry Shaders" */
    const char *hardware; /* "gs" */
} cli_stage_names;

cli_stage_names cli_name_stage(const wavec_shader *shader);

#endif
