/* The wait analysis, which the compiler and the checker share. */
#ifndef WAVEC_FINISH_WAITS_H
#define WAVEC_FINISH_WAITS_H

#include "finish/wait_rules.h"

/* Both are indexed by block, and live in the scratch arena. */
typedef struct wait_solution {
    finish_edits *edits;
    pending_list *at_entry;
} wait_solution;

/* Finds the waits that the code lacks. Its blocks must be linked. */
wait_solution finish_solve_waits(const code_program *code, const finish_options *options);

#endif
