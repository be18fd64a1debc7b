/* Instruction selection: from the IR to the machine SSA. */
#ifndef WAVEC_SELECT_SELECT_H
#define WAVEC_SELECT_SELECT_H

#include "ir/ir.h"
#include "mir/mir.h"

/* What the middle end must know so that it leaves only what can be selected for this chip. */
ir_target select_describe_target(const isa_chip *chip, unsigned wave_size);

/* Requires: the stage lowered, the function legalised, divergence up to date, an empty program. */
void select_instructions(const ir_function *f, mir_program *program);

#endif
