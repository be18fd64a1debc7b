/* Weigh each instruction by how often it is likely to run.
 *
 * The guesses are ACO's. A loop runs 8 times, one inside it 4 times, and any deeper one twice. Each
 * arm of a uniform branch runs half of the time. An arm of a divergent one runs unless no lane
 * takes it, which is three times in four.
 *
 * Machine code no longer shows its arms, so the halves are found as shares that flow along the
 * edges: a branch divides its share, and a join adds them up. A way out of a loop takes nothing
 * from the rest of the body. Instead, the ways out divide the share that entered the loop.
 *
 * Cost: one walk over the edges, and one over the instructions.
 */
#include "analysis/flow.h"

#include "base/bits.h"

#include <math.h>

enum { DEEPEST_LOOP = 24 };

const isa_inst *analysis_find_condition(const code_block *block)
{
    for (uint32_t i = block->insts.count; i-- && block->insts.count - i <= 2;) {
        const isa_inst *inst = &block->insts.items[i];
        if ((isa_info(inst->op)->properties & (ISA_BRANCH | ISA_ENDS_PATH)) == ISA_BRANCH)
            return inst;
    }
    return NULL;
}

static uint32_t *count_exits(const analysis_flow *flow)
{
    const code_program *code = flow->code;
    uint32_t *exits = ARENA_ZEROED(code->scratch, uint32_t, code->blocks.count);
    ARRAY_EACH (const uint32_t, block, &flow->order) {
        ARRAY_EACH (const uint32_t, succ, &code->blocks.items[*block].succs) {
            uint32_t left = analysis_loop_left(flow, *block, *succ);
            if (left != ANALYSIS_NO_BLOCK)
                exits[left]++;
        }
    }
    return exits;
}

/* The part of its block's share that an edge carries, if it leaves no loop. */
static double part_carried(const analysis_flow *flow, uint32_t from, uint32_t to)
{
    const code_block *block = &flow->code->blocks.items[from];
    const isa_inst *branch = analysis_find_condition(block);
    if (!branch || block->succs.count != 2)
        return 1;
    uint32_t other = block->succs.items[block->succs.items[0] == to];
    if (other != to && analysis_loop_left(flow, from, other) != ANALYSIS_NO_BLOCK)
        return 1;
    if (other == to || !flow->blocks[from].tests_lanes)
        return 0.5;
    bool taken_with_lanes = branch->op == s_cbranch_execnz || branch->op == s_cbranch_scc1;
    return (branch->mods.target == to) == taken_with_lanes;
}

static double *find_shares(const analysis_flow *flow)
{
    const code_program *code = flow->code;
    const uint32_t *exits = count_exits(flow);
    double *shares = ARENA_ZEROED(code->scratch, double, code->blocks.count);
    ARRAY_EACH (const uint32_t, block, &flow->order) {
        double sum = *block ? 0 : 1, largest = 0;
        ARRAY_EACH (const uint32_t, pred, &code->blocks.items[*block].preds) {
            if (!analysis_is_forward(flow, *pred, *block))
                continue;
            uint32_t left = analysis_loop_left(flow, *pred, *block);
            sum += left != ANALYSIS_NO_BLOCK ? shares[left] / exits[left]
                                             : shares[*pred] * part_carried(flow, *pred, *block);
            largest = fmax(largest, shares[*pred]);
        }
        /* Only empty masks may lead here, which is no reason to think it free. */
        shares[*block] = fmin(sum > 0 ? sum : largest, 1);
    }
    return shares;
}

static double count_iterations(uint32_t loop_depth)
{
    return loop_depth == 0 ? 1 : loop_depth == 1 ? 8 : 8 << MIN(loop_depth, DEEPEST_LOOP);
}

static void weigh(analysis_flow *flow, const uint8_t *divergent_depths)
{
    const double *shares = find_shares(flow);
    ARRAY_EACH (const uint32_t, index, &flow->order) {
        const analysis_block *block = &flow->blocks[*index];
        double weight = shares[*index] * count_iterations(block->loop_depth);
        uint32_t end = block->first_inst + flow->code->blocks.items[*index].insts.count;
        for (uint32_t i = block->first_inst; i < end; i++)
            flow->weights[i] = (float)(weight * pow(0.75, divergent_depths[i]));
    }
}

analysis_flow analysis_find_flow(const code_program *code)
{
    analysis_flow flow = {code,
                          .blocks = ARENA_NEW(code->scratch, analysis_block, code->blocks.count)};
    for (uint32_t i = 0; i < code->blocks.count; i++) {
        flow.blocks[i] =
            (analysis_block){flow.inst_count, .position = ANALYSIS_NO_BLOCK,
                             .loop = ANALYSIS_NO_BLOCK, .outer_loop = ANALYSIS_NO_BLOCK};
        flow.inst_count += code->blocks.items[i].insts.count;
    }
    flow.weights = ARENA_ZEROED(code->scratch, float, flow.inst_count);
    analysis_find_loops(&flow);
    weigh(&flow, analysis_follow_masks(&flow));
    return flow;
}
