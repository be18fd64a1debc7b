/* The cycle model of one wave that runs straight code. It can price an instruction without issuing
 * it, so that a scheduler may ask which of several would go soonest. */
#ifndef WAVEC_ANALYSIS_CLOCK_H
#define WAVEC_ANALYSIS_CLOCK_H

#include "analysis/costs.h"

typedef enum analysis_cause {
    CAUSE_NONE,
    CAUSE_COUNTER,  /* an access has not finished */
    CAUSE_REGISTER, /* a source is still being computed */
    CAUSE_UNIT,     /* it is busy */
    CAUSE_BARRIER   /* other waves have not arrived */
} analysis_cause;

typedef struct analysis_stall {
    uint32_t cycles;
    uint16_t cause;
    uint16_t subject; /* the finish_counter, register or isa_unit */
} analysis_stall;

/* The state is one array, so that carrying it along an edge treats all of it alike. */
enum {
    CLOCK_QUEUE_LENGTH = 64,

    /* Cycles at which things will be ready. Each counter's accesses are listed youngest first. */
    CLOCK_REGISTERS = 0,
    CLOCK_UNITS = ISA_FLAT_SCRATCH,
    CLOCK_QUEUES = CLOCK_UNITS + ISA_UNIT_COUNT,

    /* Cycles spent since the last barrier, in all and by unit, and what that barrier still costs.
     */
    CLOCK_ELAPSED = CLOCK_QUEUES + COUNTER_COUNT * CLOCK_QUEUE_LENGTH,
    CLOCK_BUSY,
    CLOCK_BARRIER_DEBT = CLOCK_BUSY + ISA_UNIT_COUNT,
    CLOCK_SLOTS
};

typedef struct analysis_clock {
    isa_launch launch;
    unsigned waves_per_simd;
    finish_counters counters;
    int32_t now;
    int32_t slots[CLOCK_SLOTS];
} analysis_clock;

void analysis_init_clock(analysis_clock *clock, const isa_launch *launch, unsigned waves_per_simd);

/* How long the instruction would wait if it came next. Of a VOPD pair, pass the first. */
analysis_stall analysis_price(const analysis_clock *clock, const isa_inst *inst);

/* Moves the clock past the instruction, and returns what it waited for longest. */
analysis_stall analysis_issue(analysis_clock *clock, const isa_inst *inst);

/* What a stretch of code leaves unfinished. */
typedef struct analysis_leftover {
    uint32_t slot;
    int32_t cycles;
} analysis_leftover;

typedef ARRAY(analysis_leftover) analysis_leftovers;

/* Also sets the clock back to zero, with nothing pending. */
analysis_leftovers analysis_take_leftovers(analysis_clock *clock, arena *a);

/* For a clock at zero. Of several edges the worst counts, each scaled by how likely it is. */
void analysis_inherit(analysis_clock *clock, const analysis_leftovers *leftovers,
                      double likelihood);

#endif
