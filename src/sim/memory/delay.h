/* Stores that a seeded run holds back. */
#ifndef WAVEC_SIM_MEMORY_DELAY_H
#define WAVEC_SIM_MEMORY_DELAY_H

#include "sim/memory/transfer.h"

struct sim_delayed_store {
    const sim_wave *wave;
    sim_queue_id queue;
    uint64_t number;      /* of its event */
    uintptr_t start, end; /* of the host memory that it writes */
    sim_transfer transfer;
    uint8_t data[SIM_MAX_LANES][16];
};

/* Takes the current instruction's store, for the caller to fill in the data. Null if it is to be
 * done at once. */
sim_delayed_store *sim_delay_store(sim_wave *wave, const sim_transfer *transfer);

/* Completes the stores that this access must see, that the wave has waited for, or any one. */
void sim_complete_stores_before(const sim_wave *wave, const sim_transfer *transfer);
void sim_complete_finished_stores(const sim_wave *wave);
void sim_complete_random_store(sim_core *core);

#endif
