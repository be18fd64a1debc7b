/* The hazard analysis, which the compiler and the checker share. */
#ifndef WAVEC_FINISH_HAZARDS_H
#define WAVEC_FINISH_HAZARDS_H

#include "finish/edits.h"

/* The cures that the code lacks, by block, in the scratch arena. Its blocks must be linked. */
finish_edits *finish_solve_hazards(const code_program *code, const finish_options *options);

#endif
