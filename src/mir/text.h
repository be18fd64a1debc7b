/* The text form of the machine SSA, and its validator. */
#ifndef WAVEC_MIR_TEXT_H
#define WAVEC_MIR_TEXT_H

#include "mir/mir.h"

void mir_print(const mir_program *program, text *out);

/* Fills an empty program. */
void mir_parse(mir_program *program, span source);

/* Checks the rules of mir.h. Fails with WAVEC_INTERNAL_ERROR and the instruction at fault. */
void mir_validate(const mir_program *program);

#endif
