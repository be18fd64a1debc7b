/* Estimate the cycles of one wave, and of a SIMD full of them.
 *
 * The clock runs through each stretch of instructions that have one weight. A stretch inherits what
 * those before it left unfinished, but back edges carry nothing, so one walk is enough.
 *
 * Cost: one walk, and for each stretch a look at the whole state of the clock.
 */
#include "analysis/cycles.h"

#include <math.h>

typedef struct stretch_end {
    analysis_leftovers leftovers;
    double weight;
} stretch_end;

typedef struct estimator {
    const analysis_flow *flow;
    analysis_clock clock;
    stretch_end *ends; /* by block */
    analysis_estimate estimate;
} estimator;

static void inherit(estimator *e, const stretch_end *before, double weight)
{
    analysis_inherit(&e->clock, &before->leftovers, weight > 0 ? before->weight / weight : 1);
}

static stretch_end end_stretch(estimator *e, double weight)
{
    return (stretch_end){analysis_take_leftovers(&e->clock, e->flow->code->scratch), weight};
}

/* An empty block has no weight of its own, and hands on that of its likeliest predecessor. */
static double enter_block(estimator *e, uint32_t index)
{
    const analysis_flow *flow = e->flow;
    const code_block *block = &flow->code->blocks.items[index];
    double weight = block->insts.count ? flow->weights[flow->blocks[index].first_inst] : 0;
    ARRAY_EACH (const uint32_t, pred, &block->preds) {
        if (!block->insts.count)
            weight = fmax(weight, e->ends[*pred].weight);
    }
    ARRAY_EACH (const uint32_t, pred, &block->preds)
        inherit(e, &e->ends[*pred], weight);
    return weight;
}

static analysis_timing issue(estimator *e, const isa_inst *inst, double weight, uint32_t cycle)
{
    int32_t before = e->clock.now;
    analysis_stall stall = analysis_issue(&e->clock, inst);
    uint32_t cycles = (uint32_t)(e->clock.now - before);
    e->estimate.latency += weight * cycles;
    analysis_cost cost = analysis_find_cost(&e->clock.launch, inst);
    for (unsigned i = 0; i < COUNT_OF(cost.uses) && cost.uses[i].unit; i++)
        e->estimate.busy[cost.uses[i].unit] += weight * cost.uses[i].cycles * cost.passes;
    return (analysis_timing){cycle + stall.cycles, cycles, stall};
}

static void run_block(estimator *e, uint32_t index)
{
    const isa_inst_array *insts = &e->flow->code->blocks.items[index].insts;
    uint32_t first = e->flow->blocks[index].first_inst, cycle = 0;
    double weight = enter_block(e, index);
    for (uint32_t i = 0; i < insts->count; i += finish_issue_length(&insts->items[i])) {
        if (e->flow->weights[first + i] != weight) {
            stretch_end before = end_stretch(e, weight);
            weight = e->flow->weights[first + i];
            inherit(e, &before, weight);
        }
        e->estimate.timings[first + i] = issue(e, &insts->items[i], weight, cycle);
        cycle += e->estimate.timings[first + i].cycles;
    }
    e->ends[index] = end_stretch(e, weight);
}

/* Waves overlap until they run out, or the busiest unit is full. */
static void find_throughput(analysis_estimate *estimate, const analysis_clock *clock)
{
    double cycles_per_wave = estimate->latency / clock->waves_per_simd;
    for (isa_unit unit = 0; unit < ISA_UNIT_COUNT; unit++) {
        if (estimate->busy[unit] > cycles_per_wave) {
            cycles_per_wave = estimate->busy[unit];
            estimate->bottleneck = unit;
        }
    }
    uint32_t invocations = clock->launch.workgroup_size;
    uint32_t waves = div_round_up(invocations, clock->launch.wave_size);
    estimate->inverse_throughput = cycles_per_wave * waves * 64 / invocations;
}

analysis_estimate analysis_estimate_cycles(const analysis_flow *flow, unsigned waves_per_simd)
{
    const code_program *code = flow->code;
    estimator *e = ARENA_ZEROED(code->scratch, estimator, 1);
    e->flow = flow;
    e->ends = ARENA_ZEROED(code->scratch, stretch_end, code->blocks.count);
    e->estimate.timings = ARENA_ZEROED(code->scratch, analysis_timing, flow->inst_count);
    analysis_init_clock(&e->clock, &code->launch, waves_per_simd);
    e->estimate.waves_per_simd = waves_per_simd;

    ARRAY_EACH (const uint32_t, block, &flow->order)
        run_block(e, *block);
    find_throughput(&e->estimate, &e->clock);
    return e->estimate;
}
