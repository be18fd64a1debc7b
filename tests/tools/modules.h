/* Shaders from files, as the library takes them. */
#ifndef WAVEC_TESTS_TOOLS_MODULES_H
#define WAVEC_TESTS_TOOLS_MODULES_H

#include "input.h"
#include "wavec_graphics.h"

/* From SPIR-V, GLSL or HLSL. The module's `spirv` is from malloc. */
static inline wavec_module module_from_file(const char *path)
{
    cli_input input = cli_read_input(path);
    cli_need_spirv(&input, &(cli_arguments){0}, false);
    return (wavec_module){
        .size = sizeof(wavec_module), .spirv = input.bytes.data, .spirv_bytes = input.bytes.size};
}

#endif
