#ifndef WAVEC_STAGE_TRAP_HANDLER_H
#define WAVEC_STAGE_TRAP_HANDLER_H

#include "isa/code.h"

/* Fills an empty program with the handler of wavec_trap.h. It has its waits, but not the cures for
 * its hazards. */
void stage_build_trap_handler(code_program *code);

#endif
