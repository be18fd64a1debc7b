/* The cycle model of a whole program. */
#ifndef WAVEC_ANALYSIS_CYCLES_H
#define WAVEC_ANALYSIS_CYCLES_H

#include "analysis/clock.h"
#include "analysis/flow.h"

typedef struct analysis_timing {
    uint32_t cycle;  /* at which it issues, from the start of its block */
    uint32_t cycles; /* that the clock moves on, the stall included */
    analysis_stall stall;
} analysis_timing;

/* All but the timings are weighted. */
typedef struct analysis_estimate {
    unsigned waves_per_simd;
    double latency;
    double busy[ISA_UNIT_COUNT];
    double inverse_throughput; /* cycles for 64 invocations on one SIMD */
    isa_unit bottleneck;       /* ISA_NO_UNIT if there are too few waves to fill any */
    analysis_timing *timings;  /* by instruction, in scratch */
} analysis_estimate;

analysis_estimate analysis_estimate_cycles(const analysis_flow *flow, unsigned waves_per_simd);

#endif
