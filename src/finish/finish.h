/* The passes that make physical code safe to run, in the order that they run, and the checker. */
#ifndef WAVEC_FINISH_FINISH_H
#define WAVEC_FINISH_FINISH_H

#include "isa/code.h"

/* With `force`, every memory access is waited for at once. Replaces each p_drain. */
void finish_insert_waits(code_program *code, bool force);
void finish_cure_hazards(code_program *code);
void finish_insert_delays(code_program *code);
void finish_mark_clauses(code_program *code);

/* Fails with WAVEC_INTERNAL_ERROR on the first missing wait or open hazard. */
void finish_verify(const code_program *code);

#endif
