/* Entering and leaving a trap handler, and the registers that only a handler reads. */
#ifndef WAVEC_SIM_TRAP_H
#define WAVEC_SIM_TRAP_H

#include "sim/machine.h"

/* What is wrong with the handler's addresses, or null. */
const char *sim_check_trap_addresses(const sim_job *job);

bool sim_has_trap_handler(const sim_job *job);

/* For s_trap and s_rfe_b64. */
void sim_execute_trap(sim_wave *wave, const sim_inst *inst);
void sim_return_from_trap(sim_wave *wave, const sim_inst *inst);

/* If the handler takes it, abandons the current instruction through sim_core.violation_point. */
void sim_raise_violation(sim_wave *wave);

/* False if it is none of these. */
bool sim_read_trap_register(const sim_wave *wave, unsigned id, uint32_t *value);

#endif
