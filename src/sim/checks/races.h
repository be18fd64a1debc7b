/* Which waves have touched each byte of LDS since the last barrier. */
#ifndef WAVEC_SIM_CHECKS_RACES_H
#define WAVEC_SIM_CHECKS_RACES_H

#include "sim/inst.h"

typedef struct sim_core sim_core;
typedef struct sim_offsets sim_offsets;

typedef enum sim_lds_use { SIM_LDS_READ, SIM_LDS_WRITE, SIM_LDS_ATOMIC, SIM_LDS_USES } sim_lds_use;

typedef struct sim_races {
    uint8_t *users[SIM_LDS_USES]; /* a mark for each byte; null if races are not looked for */
    uint32_t start, end;          /* there are no marks outside */
} sim_races;

void sim_start_race_check(sim_core *core);

/* For a barrier that has completed, and for a new workgroup. */
void sim_forget_lds_accesses(sim_core *core);

/* Faults if another wave has used these bytes in a way that conflicts. A write passes the bytes
 * that it is about to store. */
void sim_note_lds_use(sim_wave *wave, unsigned lane, sim_lds_use use, uint32_t start, uint32_t size,
                      const uint8_t *data);

/* The same for all lanes of the current load or store, whose data starts at `reg`. */
void sim_note_lds_lanes(sim_wave *wave, const sim_offsets *offsets, unsigned reg);

#endif
