/* The accesses that may be unfinished at one point of a program. */
#ifndef WAVEC_FINISH_IN_FLIGHT_H
#define WAVEC_FINISH_IN_FLIGHT_H

#include "finish/counters.h"

typedef struct pending_access {
    /* The registers that it has yet to write or read, which may be none. For EVENT_LDS_DMA, the
     * dwords of LDS that it fills. */
    uint16_t first, count;
    uint8_t event;
    uint8_t halves;  /* finish_halves, of a load's last register */
    uint8_t younger; /* the fewest accesses that have joined its queue since, on any path */
} pending_access;

/* Sorted and without repeats, so that a join is a merge. */
typedef ARRAY(pending_access) pending_list;

typedef struct in_flight {
    const finish_counters *counters;
    arena *arena;
    pending_list accesses;

    /* Derived from the accesses. Word k + 1 of `busy` has a bit for each of the 64 registers from
     * 32 k on, so that any operand lies within one word. */
    uint32_t events;
    uint64_t busy[(ISA_NONE + 1) / 32 + 2];
} in_flight;

void finish_load_in_flight(in_flight *state, const pending_list *accesses);

/* Adds the state to what `into` already allows for, and tells whether that changed. */
bool finish_join_in_flight(const in_flight *state, pending_list *into);

/* Makes every access in the queues of these events one older. */
void finish_age_in_flight(in_flight *state, uint32_t events);
void finish_add_in_flight(in_flight *state, pending_access access);
void finish_retire_in_flight(in_flight *state, finish_wait wait);

/* The weakest wait on its counter that proves the access finished. */
unsigned finish_count_for(const in_flight *state, const pending_access *access);

/* Not zero if an access uses any of the registers. */
static inline uint64_t finish_busy_bits(const in_flight *state, isa_operand operand)
{
    uint64_t wanted = ((uint64_t)1 << operand.dwords) - 1;
    return state->busy[operand.reg / 32 + 1] >> (operand.reg % 32) & wanted;
}

/* Whether an access uses any register that the instruction has in a slot. */
static inline bool finish_has_busy_operand(const in_flight *state, const isa_inst *inst)
{
    const isa_operand *defs = inst->defs, *srcs = inst->srcs;
    if (isa_info(inst->op)->is_plain) {
        const uint64_t *busy = state->busy + 1;
        return (busy[defs[0].reg / 32] >> defs[0].reg % 32 |
                busy[srcs[0].reg / 32] >> srcs[0].reg % 32 |
                busy[srcs[1].reg / 32] >> srcs[1].reg % 32 |
                busy[srcs[2].reg / 32] >> srcs[2].reg % 32) &
               1;
    }
    return finish_busy_bits(state, defs[0]) | finish_busy_bits(state, defs[1]) |
           finish_busy_bits(state, srcs[0]) | finish_busy_bits(state, srcs[1]) |
           finish_busy_bits(state, srcs[2]) | finish_busy_bits(state, srcs[3]);
}

static inline isa_operand finish_pending_registers(const pending_access *access)
{
    return isa_reg(access->first, access->event == EVENT_LDS_DMA ? 0 : access->count);
}

#endif
