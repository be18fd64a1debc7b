/* In a seeded run a store to global memory lands at a random time between its issue and the wait
 * that covers it, so code that publishes data without waiting for it can read stale values.
 *
 * A wave always sees its own stores. So do the other waves of its workgroup, which share a cache
 * with it, unless they are spread over the two halves of a WGP. */
#include "sim/memory/delay.h"

enum { MAX_DELAYED_STORES = 32 };

static void find_extent(const sim_transfer *transfer, uintptr_t *start, uintptr_t *end)
{
    *start = UINTPTR_MAX;
    *end = 0;
    SIM_EACH_LANE (lane, transfer->lanes) {
        const sim_place *place = &transfer->places[lane];
        if (place->bytes) {
            *start = MIN(*start, (uintptr_t)place->memory);
            *end = MAX(*end, (uintptr_t)place->memory + place->bytes + 4 * place->gap);
        }
    }
}

static void complete(sim_core *core, uint32_t index)
{
    sim_delayed_store *store = &core->delayed_stores[index];
    SIM_EACH_LANE (lane, store->transfer.lanes)
        sim_write_place(&store->transfer.places[lane], store->data[lane]);
    if (index != --core->delayed_store_count)
        *store = core->delayed_stores[core->delayed_store_count];
}

sim_delayed_store *sim_delay_store(sim_wave *wave, const sim_transfer *transfer)
{
    sim_core *core = wave->core;
    if (!core->job->dispatch.seed || transfer->lds_lanes || transfer->scratch_lanes ||
        wave->inst->unit != SIM_VMEM || core->delayed_store_count == MAX_DELAYED_STORES ||
        sim_random(&core->random) % 2)
        return NULL;
    if (!core->delayed_stores)
        core->delayed_stores = ARENA_NEW(&core->arena, sim_delayed_store, MAX_DELAYED_STORES);
    sim_delayed_store *store = &core->delayed_stores[core->delayed_store_count++];
    store->wave = wave;
    store->queue = sim_vector_queue(wave, wave->inst);
    store->number = wave->waits.queues[store->queue].issued;
    store->transfer = *transfer;
    find_extent(transfer, &store->start, &store->end);
    return store;
}

void sim_complete_stores_before(const sim_wave *wave, const sim_transfer *transfer)
{
    sim_core *core = wave->core;
    uintptr_t start, end;
    find_extent(transfer, &start, &end);
    for (uint32_t i = core->delayed_store_count; i--;) {
        const sim_delayed_store *store = &core->delayed_stores[i];
        if ((store->wave == wave || !core->job->wgp_mode) && store->start < end &&
            start < store->end)
            complete(core, i);
    }
}

void sim_complete_finished_stores(const sim_wave *wave)
{
    sim_core *core = wave->core;
    for (uint32_t i = core->delayed_store_count; i--;) {
        const sim_delayed_store *store = &core->delayed_stores[i];
        if (store->wave == wave && store->number < wave->waits.queues[store->queue].finished)
            complete(core, i);
    }
}

void sim_complete_random_store(sim_core *core)
{
    uint64_t index = sim_random(&core->random) % MAX_DELAYED_STORES;
    if (index < core->delayed_store_count)
        complete(core, (uint32_t)index);
}
