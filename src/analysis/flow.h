/* How often each instruction is expected to run, from bare machine code. */
#ifndef WAVEC_ANALYSIS_FLOW_H
#define WAVEC_ANALYSIS_FLOW_H

#include "isa/code.h"

#define ANALYSIS_NO_BLOCK UINT32_MAX

typedef struct analysis_block {
    uint32_t first_inst; /* its index among all of the program's */
    uint32_t position;   /* in the order, or ANALYSIS_NO_BLOCK if nothing reaches it */
    uint32_t loop;       /* the header of its innermost loop, which for a header is itself */
    uint32_t outer_loop; /* of a header */
    uint32_t loop_depth;
    bool tests_lanes; /* its branch asks whether lanes are left, and so chooses no arm */
} analysis_block;

typedef struct analysis_flow {
    const code_program *code;
    analysis_block *blocks;
    u32_array order; /* of those that can be reached. Only a back edge goes to an earlier one */
    uint32_t inst_count;
    float *weights; /* by instruction */
} analysis_flow;

/* Requires: linked blocks. The result is in scratch. */
analysis_flow analysis_find_flow(const code_program *code);

/* The steps of that. The second sets tests_lanes, and returns for each instruction how many
 * divergent branches hold it. */
void analysis_find_loops(analysis_flow *flow);
const uint8_t *analysis_follow_masks(analysis_flow *flow);

static inline bool analysis_is_forward(const analysis_flow *flow, uint32_t from, uint32_t to)
{
    return flow->blocks[from].position < flow->blocks[to].position;
}

/* The header of the outermost loop that an edge leaves, or ANALYSIS_NO_BLOCK. */
uint32_t analysis_loop_left(const analysis_flow *flow, uint32_t from, uint32_t to);

/* The conditional branch that ends a block, or null. */
const isa_inst *analysis_find_condition(const code_block *block);

#endif
