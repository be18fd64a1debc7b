/* Builds a program from instructions in layout order, for the parser and the decoder. */
#ifndef WAVEC_ISA_CODE_BUILDER_H
#define WAVEC_ISA_CODE_BUILDER_H

#include "isa/code.h"

/* Returns the new block's index. */
uint32_t code_start_block(code_program *code);

/* Starts a block by itself after one that has ended, and keeps the register counts. */
void code_append(code_program *code, const isa_inst *inst);

#endif
