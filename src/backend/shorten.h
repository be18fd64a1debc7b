/* Shorter opcodes that do the same, once registers are known. */
#ifndef WAVEC_BACKEND_SHORTEN_H
#define WAVEC_BACKEND_SHORTEN_H

#include "isa/inst.h"

/* A multiply-add becomes one that accumulates in place or holds its constant. Before the encoding
 * is chosen. */
void backend_shorten_vector(const isa_chip *chip, isa_inst *inst);

/* A literal of 16 bits moves into the instruction word. */
void backend_shorten_scalar(const isa_chip *chip, isa_inst *inst, bool scc_is_used);

#endif
