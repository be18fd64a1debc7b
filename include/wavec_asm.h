/* The assembler and the disassembler, for LLVM's syntax. See docs/assembler.md. */
#ifndef WAVEC_ASM_H
#define WAVEC_ASM_H

#include "wavec.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wavec_asm_options {
    size_t size;
    const wavec_target *target; /* may be null if the input names one */
    uint32_t wave_size;         /* 0: what the input says, or else the smallest */
    /* Of the machine code. To the disassembler all objects are alike, as it tells them apart. */
    wavec_format format;
} wavec_asm_options;

/* An error in the source starts with its line and column. */
WAVEC_API wavec_status wavec_assemble(wavec_context *context, const char *source, size_t length,
                                      const wavec_asm_options *options, const uint8_t **output,
                                      size_t *output_bytes);

/* The listing ends with a NUL, and assembles to the same code and data. */
WAVEC_API wavec_status wavec_disassemble(wavec_context *context, const void *input,
                                         size_t input_bytes, const wavec_asm_options *options,
                                         const char **listing);

#ifdef __cplusplus
}
#endif

#endif
