/* The wait counters: which accesses raise them, in what order those finish, and how waits on them
 * are written. */
#ifndef WAVEC_FINISH_COUNTERS_H
#define WAVEC_FINISH_COUNTERS_H

#include "finish/edits.h"

/* Named as on GFX12. Earlier chips count samples and BVH as loads (vmcnt), scalar accesses as DS
 * (lgkmcnt), and before GFX10 stores as loads too. */
typedef enum finish_counter {
    COUNTER_LOAD,
    COUNTER_STORE,
    COUNTER_SAMPLE,
    COUNTER_BVH,
    COUNTER_DS,
    COUNTER_SCALAR,
    COUNTER_EXPORT,
    COUNTER_COUNT
} finish_counter;

typedef enum finish_event {
    EVENT_LOAD,
    EVENT_SAMPLE,
    EVENT_POINT_SAMPLE, /* GFX11.5 may serve it as a load or as a sample */
    EVENT_BVH,
    EVENT_LDS_DMA,
    EVENT_INVALIDATE,
    EVENT_STORE,
    EVENT_SCRATCH_STORE,
    EVENT_LDS,
    EVENT_LDS_PERMUTE, /* passes through the LDS without touching its memory */
    EVENT_FLAT_LDS,    /* the share of a flat access that may go to the LDS */
    EVENT_GDS,
    EVENT_SMEM,
    EVENT_MESSAGE,
    EVENT_LDS_DIRECT,
    /* The rest read their registers after issue. */
    EVENT_EXPORT_COLOR,
    EVENT_EXPORT_POSITION,
    EVENT_EXPORT_PARAMETER,
    EVENT_EXPORT_PRIMITIVE,
    EVENT_EXPORT_DUAL_SOURCE,
    EVENT_GDS_SOURCES,
    EVENT_STORE_DATA,
    EVENT_COUNT
} finish_event;

#define EVENT_BIT(name) (1u << EVENT_##name)

enum {
    EVENTS_ALL = (1 << EVENT_COUNT) - 1,
    EVENTS_VMEM_LOADS = EVENT_BIT(STORE) - 1,
    EVENTS_VMEM_STORES = EVENT_BIT(STORE) | EVENT_BIT(SCRATCH_STORE),
    EVENTS_LDS_MEMORY = EVENT_BIT(LDS) | EVENT_BIT(FLAT_LDS),
    EVENTS_LATE_READS = EVENTS_ALL - (EVENT_BIT(EXPORT_COLOR) - 1),
    EVENTS_EXPORTS = EVENT_BIT(GDS_SOURCES) - EVENT_BIT(EXPORT_COLOR)
};

enum { NO_WAIT = 0xff };

/* For each counter, how many accesses may stay unfinished. */
typedef union finish_wait {
    uint8_t counts[8];
    uint64_t all;
} finish_wait;

#define FINISH_NO_WAIT ((finish_wait){.all = UINT64_MAX})

typedef struct finish_counters {
    const isa_chip *chip;
    uint8_t counter_of[EVENT_COUNT];
    uint8_t maximum[COUNTER_COUNT];      /* which as a count means no wait */
    uint32_t in_order_with[EVENT_COUNT]; /* the events that finish in one queue with it */
    uint32_t events_on[COUNTER_COUNT];
    bool strict;
} finish_counters;

void finish_init_counters(finish_counters *counters, const isa_chip *chip, bool strict);

/* The events that an instruction raises, as a mask. */
uint32_t finish_events(const isa_chip *chip, const isa_inst *inst);

/* The counters, as a mask, on which only a wait for zero proves anything. */
unsigned finish_disordered(const finish_counters *counters, uint32_t outstanding_events);

/* What a wait instruction, or the wait field of another, waits for. */
finish_wait finish_decode_wait(const isa_chip *chip, const isa_inst *inst);

/* Makes one instruction for as many counters of `wait` as one can name, and clears those. */
isa_inst finish_encode_wait(const isa_chip *chip, finish_wait *wait);

const char *finish_counter_name(const isa_chip *chip, finish_counter counter);

static inline bool finish_waits(finish_wait wait)
{
    return wait.all != UINT64_MAX;
}

static inline finish_wait finish_merge_waits(finish_wait a, finish_wait b)
{
    for (unsigned counter = 0; counter < sizeof a.counts; counter++)
        a.counts[counter] = MIN(a.counts[counter], b.counts[counter]);
    return a;
}

#endif
