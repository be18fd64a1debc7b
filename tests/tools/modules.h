/* Shaders from files, as the library takes them. */
#ifndef WAVEC_TESTS_TOOLS_MODULES_H
#define WAVEC_TESTS_TOOLS_MODULES_H

#include "input.h"
#include "wavec_graphics.h"

/* From SPIR-V, GLSL or HLSL. The bytes are from malloc. */
static inline cli_bytes spirv_from_file(const char *path)
{
    cli_input input = cli_read_input(path);
    cli_need_spirv(&input, &(cli_arguments){0}, false);
    return input.bytes;
}

static inline wavec_module module_from_file(const char *path)
{
    cli_bytes spirv = spirv_from_file(path);
    return (wavec_module){
        .size = sizeof(wavec_module), .spirv = spirv.data, .spirv_bytes = spirv.size};
}

#endif
