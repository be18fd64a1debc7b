/* Lowering of the pseudo instructions that work on the whole wave. */
#ifndef WAVEC_BACKEND_LOWER_WAVE_H
#define WAVEC_BACKEND_LOWER_WAVE_H

#include "mir/mir.h"

/* Appends the code for a p_reduce, p_inclusive_scan, p_exclusive_scan or p_shuffle. */
void lower_wave_op(const mir_program *program, const mir_inst *inst, isa_inst_array *out);

#endif
