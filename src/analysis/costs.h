/* What one instruction costs, whatever surrounds it. */
#ifndef WAVEC_ANALYSIS_COSTS_H
#define WAVEC_ANALYSIS_COSTS_H

#include "finish/counters.h"
#include "isa/timing.h"

typedef struct analysis_use {
    uint8_t unit, cycles;
} analysis_use;

typedef struct analysis_cost {
    uint8_t latency, passes;
    analysis_use uses[2]; /* in each pass, up to the first without a unit */
} analysis_cost;

extern const char *const analysis_unit_names[ISA_UNIT_COUNT];

analysis_cost analysis_find_cost(const isa_launch *launch, const isa_inst *inst);

/* The cycles until an event lowers its counter, or 0 if the model leaves it out. */
unsigned analysis_event_latency(finish_event event, const isa_inst *inst);

#endif
