/* Writing physical instructions, for prologs and epilogs. */
#ifndef WAVEC_STAGE_PART_CODE_H
#define WAVEC_STAGE_PART_CODE_H

#include "isa/code.h"

/* A register, or with ISA_LITERAL a constant. */
typedef struct source {
    unsigned reg;
    uint32_t bits;
} source;

static inline source in(unsigned reg)
{
    return (source){reg, 0};
}

static inline source constant(uint32_t bits)
{
    return (source){ISA_LITERAL, bits};
}

/* Both return the instruction, so that its modifiers can be set. A second def is VCC. */
isa_inst *stage_append(code_program *code, isa_inst inst);
isa_inst *stage_emit(code_program *code, isa_op op, unsigned def, const source srcs[4]);

/* `part` points to anything that has the program as `code`. */
#define EMIT(part, op, def, ...) stage_emit((part)->code, op, def, (const source[4]){__VA_ARGS__})

#endif
