/* An estimate of the time that a program takes, for comparing two compilations of one shader. */
#ifndef WAVEC_ANALYSIS_CYCLES_H
#define WAVEC_ANALYSIS_CYCLES_H

#include "isa/code.h"
#include "isa/timing.h"

typedef enum analysis_stall {
    STALL_NONE,
    STALL_MEMORY,  /* a wait, or a full counter */
    STALL_RESULT,  /* a source that the ALU is still computing */
    STALL_UNIT,    /* its unit is busy */
    STALL_BARRIER, /* the other waves of the workgroup */
} analysis_stall;

typedef struct analysis_issue {
    uint32_t cycle; /* from the start of its block */
    uint32_t stall; /* the cycles lost just before */
    analysis_stall cause;
} analysis_issue;

typedef struct analysis_block_time {
    double weight; /* how often it is assumed to run */
    uint32_t cycles;
    const analysis_issue *issues; /* by instruction */
} analysis_block_time;

typedef struct analysis_cycles {
    double latency;            /* of one wave by itself */
    double inverse_throughput; /* cycles for each 64 invocations on one SIMD */
    double busy[ISA_UNIT_COUNT];
    const analysis_block_time *blocks;
} analysis_cycles;

/* The code must have its waits, and its blocks linked. The result is in its lasting arena. */
analysis_cycles analysis_estimate_cycles(const code_program *code, unsigned waves_per_simd);

/* By block: how often it is assumed to run, from the loops and branches around it. */
const double *analysis_weigh_blocks(const code_program *code, arena *memory);

#endif
