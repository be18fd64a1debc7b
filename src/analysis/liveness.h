/* Which physical registers hold something that may yet be read. */
#ifndef WAVEC_ANALYSIS_LIVENESS_H
#define WAVEC_ANALYSIS_LIVENESS_H

#include "base/bitset.h"
#include "isa/code.h"

/* Numbered as in isa/inst.h. Only the wave's own SGPRs, VGPRs and AGPRs are ever members. */
typedef struct analysis_registers {
    uint64_t words[BITSET_WORDS(ISA_FLAT_SCRATCH)];
} analysis_registers;

typedef struct analysis_uses {
    analysis_registers read, written;
} analysis_uses;

/* Of a VOPD pair, pass the first. */
analysis_uses analysis_find_uses(const code_program *code, const isa_inst *inst);

/* Turns the set after an instruction into the set before it. */
void analysis_step_back(analysis_registers *live, const analysis_uses *uses);

/* By block, in scratch. Requires: linked blocks. */
const analysis_registers *analysis_find_live_out(const code_program *code);

/* The highest of each kind that the code names, plus one. */
typedef struct analysis_extent {
    unsigned sgprs, vgprs, agprs;
} analysis_extent;

analysis_extent analysis_find_extent(const code_program *code);

#endif
