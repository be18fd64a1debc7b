/* Inputs, recognised by their content. */
#ifndef WAVEC_CLI_INPUT_H
#define WAVEC_CLI_INPUT_H

#include "files.h"

typedef enum cli_input_kind {
    CLI_INPUT_SPIRV,
    CLI_INPUT_GLSL,
    CLI_INPUT_HLSL,
    CLI_INPUT_OBJECT, /* ELF, or one of clang's offload bundles */
    CLI_INPUT_RAW,    /* machine code, which only the extension .bin can tell */
    CLI_INPUT_ASSEMBLY
} cli_input_kind;

typedef struct cli_input {
    const char *path;
    cli_input_kind kind;
    cli_bytes bytes; /* for the caller to free */
} cli_input;

cli_input cli_read_input(const char *path);

/* Those that mark a shader in a folder. The list ends with null. */
extern const char *const cli_shader_extensions[];

static inline bool cli_is_shader(const cli_input *input)
{
    return input->kind <= CLI_INPUT_HLSL;
}

/* glslang.c */

/* -I and -D. */
extern const cli_option cli_source_options[];

/* Turns GLSL or HLSL into SPIR-V, and fails on what is no shader. Reads -I, -D and --entry. */
void cli_need_spirv(cli_input *input, const cli_arguments *arguments, bool with_lines);

#endif
