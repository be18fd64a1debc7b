/* Which two vector instructions can issue as one VOPD pair. */
#ifndef WAVEC_BACKEND_INTERLEAVE_DUAL_ISSUE_H
#define WAVEC_BACKEND_INTERLEAVE_DUAL_ISSUE_H

#include "isa/inst.h"

/* Whether the instruction has a form as half of a pair. */
bool backend_may_pair(const isa_chip *chip, const isa_inst *inst);

/* Writes the pair, if the registers allow one. Both must be able to pair, and be independent. */
bool backend_make_pair(const isa_chip *chip, const isa_inst *a, const isa_inst *b,
                       isa_inst pair[2]);

#endif
