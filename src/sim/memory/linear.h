/* The short way for a plain load or store whose lanes all lie in one piece of memory.
 *
 * One test of the lowest and the highest offset then stands for each lane's. Whatever might fault
 * or be out of range is declined, and goes the long way of transfer.h. */
#ifndef WAVEC_SIM_MEMORY_LINEAR_H
#define WAVEC_SIM_MEMORY_LINEAR_H

#include "sim/registers.h"

typedef struct sim_offsets {
    uint64_t lanes;
    uint32_t lowest, highest, all_bits; /* of the active lanes; the last is their OR */
    sim_vgpr of;
} sim_offsets;

/* Each active lane's register plus a constant, wrapping. False if no lane is active. */
bool sim_gather_offsets(const sim_wave *wave, unsigned reg, uint32_t addend, sim_offsets *out);

/* Does the current instruction's access at `base` plus the offsets, and counts it as unfinished. */
bool sim_try_linear_global(sim_wave *wave, uint64_t base, const sim_offsets *offsets,
                           isa_operand data);

bool sim_is_linear_in_lds(const sim_wave *wave, const sim_offsets *offsets);

/* `reg` is the result or the data. A store's bytes are added to the event. */
void sim_move_linear_in_lds(sim_wave *wave, const sim_offsets *offsets, unsigned reg,
                            sim_event *event);

#endif
