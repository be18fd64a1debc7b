/* Where a shader's time and registers go, by a model that needs only machine code.
 *
 * The cycles are an estimate for comparing two versions of one shader: see docs/analyze.md. */
#ifndef WAVEC_ANALYZE_H
#define WAVEC_ANALYZE_H

#include "wavec.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum wavec_detail {
    WAVEC_DETAIL_SUMMARY,
    WAVEC_DETAIL_INSTRUCTIONS, /* adds the blocks and the instructions */
    WAVEC_DETAIL_REGISTERS     /* adds what each instruction does to each register */
} wavec_detail;

typedef struct wavec_analysis_options {
    size_t size;
    wavec_detail detail;
    uint32_t waves_per_simd; /* 0: as many as fit */

    /* The rest is for machine code, where it does not say. */
    bool is_raw; /* the input is only executable bytes */
    const wavec_target *target;
    uint32_t wave_size;
    uint32_t workgroup_size[3]; /* zeroes: one wave */
    const char *kernel;         /* null: all of them */
} wavec_analysis_options;

typedef struct wavec_source {
    const char *name;
    const char *text; /* null unless the module holds it */
} wavec_source;

typedef struct wavec_unit_load {
    const char *name;
    double busy_cycles; /* of one wave, weighted */
} wavec_unit_load;

typedef struct wavec_analyzed_block {
    uint32_t first_instruction, instruction_count;
    uint32_t loop_depth;
    const uint32_t *successors;
    uint32_t successor_count;
} wavec_analyzed_block;

typedef struct wavec_analyzed_instruction {
    const char *text;
    uint32_t offset;       /* in bytes, from the first */
    uint32_t source, line; /* an index into `sources`; a line of 0 is none */
    double weight;         /* how often it is thought to run */
    uint32_t cycle;        /* at which it issues, from the start of its block */
    uint32_t cycles;       /* until the next could issue, from when this one could have */
    uint32_t stall;        /* the part of those spent waiting */
    const char *stall_cause;
    uint32_t live_sgprs, live_vgprs; /* those that it reads or writes, or that live across it */
    /* A character for each register that the code uses: ^ written, v read, x both, : live, or a
     * space. AGPRs follow the VGPRs. */
    const char *sgpr_uses, *vgpr_uses;
} wavec_analyzed_instruction;

/* Later versions may add fields at the end. */
typedef struct wavec_analysis {
    const struct wavec_analysis *next; /* the next kernel of a code object */
    const char *kernel;                /* its name, or null */
    const wavec_target *target;
    uint32_t wave_size;
    uint32_t workgroup_size[3]; /* zeroes if it is not known */

    const wavec_statistic *statistics; /* only those that can be known */
    uint32_t statistic_count;

    const wavec_unit_load *units;
    uint32_t unit_count;
    const char *bottleneck; /* the unit that limits throughput, or null if latency does */

    const char *occupancy_limit; /* "VGPRs", "SGPRs and LDS"... or null at the chip's maximum */
    /* With this many fewer of both, gained_waves more would fit. All zero if none would. */
    uint32_t vgprs_to_save, sgprs_to_save, gained_waves;

    const wavec_analyzed_block *blocks;
    uint32_t block_count;
    const wavec_analyzed_instruction *instructions;
    uint32_t instruction_count;

    /* Of a shader that was compiled here; otherwise null. */
    const wavec_shader *shader;
    const wavec_source *sources; /* the files that its debug information names */
    uint32_t source_count;
} wavec_analysis;

/* Compiles as wavec_compile does, and analyses the first hardware shader. Debug information gives
 * the lines, and changes no code. */
WAVEC_API wavec_status wavec_analyze_shader(wavec_context *context, const void *spirv,
                                            size_t spirv_bytes, const wavec_options *compile,
                                            const wavec_analysis_options *options,
                                            const wavec_analysis **analysis);

/* The input is assembly, a code object or raw code. */
WAVEC_API wavec_status wavec_analyze_code(wavec_context *context, const void *input,
                                          size_t input_bytes, const wavec_analysis_options *options,
                                          const wavec_analysis **analysis);

#ifdef __cplusplus
}
#endif

#endif
