#include "analysis/clock.h"

#include "finish/kinds.h"

#include <math.h>

void analysis_init_clock(analysis_clock *clock, const isa_launch *launch, unsigned waves_per_simd)
{
    *clock = (analysis_clock){.launch = *launch, .waves_per_simd = MAX(waves_per_simd, 1)};
    finish_init_counters(&clock->counters, launch->chip, false);

    /* A prolog's loads count as just issued. */
    isa_inst load = isa_new_inst(buffer_load_b32);
    for (unsigned age = 0; age < launch->arrivals.count; age++)
        clock->slots[CLOCK_QUEUES + COUNTER_LOAD * CLOCK_QUEUE_LENGTH + age] =
            (int32_t)isa_memory_latency(&load);
}

/* From GFX10 a wave issues every cycle and waits for its sources. Before, it waits for each
 * instruction to finish. */
static bool is_pipelined(const analysis_clock *clock)
{
    return clock->launch.chip->generation >= GFX10_1;
}

static void wait_for(const analysis_clock *clock, unsigned slot, analysis_cause cause,
                     unsigned subject, analysis_stall *stall)
{
    int32_t cycles = clock->slots[slot] - clock->now;
    if (cycles > (int32_t)stall->cycles)
        *stall = (analysis_stall){(uint32_t)cycles, (uint16_t)cause, (uint16_t)subject};
}

/* An access also waits for room in the counter that it raises. */
static finish_wait find_wait(const analysis_clock *clock, const isa_inst *inst)
{
    if (inst->op == s_endpgm)
        return (finish_wait){.all = 0};
    finish_wait wait = finish_decode_wait(clock->launch.chip, inst);
    for (uint32_t events = finish_events(clock->launch.chip, inst); events; events &= events - 1) {
        unsigned counter = clock->counters.counter_of[lowest_bit(events)];
        wait.counts[counter] = MIN(wait.counts[counter], clock->counters.maximum[counter] - 1);
    }
    return wait;
}

static void wait_for_counters(const analysis_clock *clock, const isa_inst *inst,
                              analysis_stall *stall)
{
    finish_wait wait = find_wait(clock, inst);
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        for (unsigned age = wait.counts[counter]; age < CLOCK_QUEUE_LENGTH; age++)
            wait_for(clock, CLOCK_QUEUES + counter * CLOCK_QUEUE_LENGTH + age, CAUSE_COUNTER,
                     counter, stall);
    }
}

static bool is_tracked(unsigned reg)
{
    return reg < CLOCK_UNITS && reg != ISA_NULL;
}

static void wait_for_operand(const analysis_clock *clock, isa_operand operand,
                             analysis_stall *stall)
{
    for (unsigned reg = operand.reg; reg - operand.reg < operand.dwords && is_tracked(reg); reg++)
        wait_for(clock, CLOCK_REGISTERS + reg, CAUSE_REGISTER, reg, stall);
}

/* The model leaves out the reads of exec that every vector instruction makes, and of branches. */
static void wait_for_sources(const analysis_clock *clock, const isa_inst *inst,
                             analysis_stall *stall)
{
    const isa_op_info *info = isa_info(inst->op);
    if (inst->op == s_endpgm) {
        for (unsigned reg = 0; reg < CLOCK_UNITS; reg++)
            wait_for(clock, CLOCK_REGISTERS + reg, CAUSE_REGISTER, reg, stall);
    }
    if (!is_pipelined(clock) || info->properties & ISA_BRANCH)
        return;
    isa_accesses accesses;
    isa_list_accesses(clock->launch.chip, clock->launch.wave_size, inst, &accesses);
    for (unsigned i = 0; i < accesses.read_count; i++) {
        if (accesses.reads[i].reg != ISA_EXEC || isa_format_is_salu(info->format))
            wait_for_operand(clock, accesses.reads[i], stall);
    }
}

static void wait_for_units(const analysis_clock *clock, const analysis_cost *cost,
                           analysis_stall *stall)
{
    for (unsigned i = 0; i < COUNT_OF(cost->uses) && cost->uses[i].unit; i++)
        wait_for(clock, CLOCK_UNITS + cost->uses[i].unit, CAUSE_UNIT, cost->uses[i].unit, stall);
}

analysis_stall analysis_price(const analysis_clock *clock, const isa_inst *inst)
{
    analysis_stall stall = {0};
    wait_for_counters(clock, inst, &stall);
    for (uint32_t i = 0; i < finish_issue_length(inst); i++)
        wait_for_sources(clock, inst + i, &stall);
    if (!is_pipelined(clock) && stall.cycles) /* a wave gets its turn every fourth cycle */
        stall.cycles = align_up((uint32_t)clock->now + stall.cycles, 4) - (uint32_t)clock->now;
    analysis_cost cost = analysis_find_cost(&clock->launch, inst);
    wait_for_units(clock, &cost, &stall);
    return stall;
}

/* Returns the cycle at which the last half was issued. */
static int32_t occupy_units(analysis_clock *clock, const analysis_cost *cost)
{
    int32_t start = 0;
    for (unsigned half = 0; half < cost->passes; half++) {
        analysis_stall stall = {0};
        wait_for_units(clock, cost, &stall);
        start = clock->now + (int32_t)stall.cycles;
        for (unsigned i = 0; i < COUNT_OF(cost->uses) && cost->uses[i].unit; i++) {
            clock->slots[CLOCK_UNITS + cost->uses[i].unit] = start + cost->uses[i].cycles;
            clock->slots[CLOCK_BUSY + cost->uses[i].unit] += cost->uses[i].cycles;
        }
        clock->now = start + (is_pipelined(clock) ? 1 : cost->latency);
    }
    return start;
}

static void start_results(analysis_clock *clock, const isa_inst *inst, int32_t ready)
{
    isa_accesses accesses;
    isa_list_accesses(clock->launch.chip, clock->launch.wave_size, inst, &accesses);
    for (unsigned i = 0; i < accesses.write_count; i++) {
        isa_operand result = accesses.writes[i];
        for (unsigned reg = result.reg; reg - result.reg < result.dwords && is_tracked(reg); reg++)
            clock->slots[CLOCK_REGISTERS + reg] = MAX(clock->slots[CLOCK_REGISTERS + reg], ready);
    }
}

static void start_accesses(analysis_clock *clock, const isa_inst *inst)
{
    for (uint32_t events = finish_events(clock->launch.chip, inst); events; events &= events - 1) {
        finish_event event = lowest_bit(events);
        unsigned latency = analysis_event_latency(event, inst);
        if (!latency)
            continue;
        int32_t *queue =
            &clock->slots[CLOCK_QUEUES + clock->counters.counter_of[event] * CLOCK_QUEUE_LENGTH];
        memmove(queue + 1, queue, (CLOCK_QUEUE_LENGTH - 1) * sizeof *queue);
        queue[0] = clock->now + (int32_t)latency;
    }
}

/* The workgroup's other waves on this SIMD must run the same span, as far as the units allow in
 * parallel. Returns how much longer that takes than this wave alone did. */
static int32_t arrive_at_barrier(analysis_clock *clock)
{
    int32_t elapsed = clock->slots[CLOCK_ELAPSED];
    double parallel = clock->waves_per_simd;
    for (unsigned unit = 0; unit < ISA_UNIT_COUNT; unit++) {
        if (clock->slots[CLOCK_BUSY + unit])
            parallel = fmin(parallel, (double)elapsed / clock->slots[CLOCK_BUSY + unit]);
        clock->slots[CLOCK_BUSY + unit] = 0;
    }
    clock->slots[CLOCK_ELAPSED] = 0;
    double all_waves = (double)elapsed * isa_min_waves_per_simd(&clock->launch) / parallel;
    return (int32_t)fmin(fmax(all_waves - elapsed, 0), INT32_MAX / 2);
}

static void pass_barrier(analysis_clock *clock, const isa_inst *inst, analysis_stall *stall)
{
    int32_t *debt = &clock->slots[CLOCK_BARRIER_DEBT];
    if (finish_is_barrier(inst))
        *debt = arrive_at_barrier(clock);
    if (inst->op != s_barrier && inst->op != s_barrier_wait)
        return;
    int32_t cycles = *debt - clock->slots[CLOCK_ELAPSED];
    *debt = 0;
    if (cycles > 0) {
        clock->now += cycles;
        *stall = (analysis_stall){stall->cycles + (uint32_t)cycles, CAUSE_BARRIER, 0};
    }
}

analysis_stall analysis_issue(analysis_clock *clock, const isa_inst *inst)
{
    int32_t before = clock->now;
    analysis_stall stall = analysis_price(clock, inst);
    analysis_cost cost = analysis_find_cost(&clock->launch, inst);
    clock->now += (int32_t)stall.cycles;
    int32_t start = occupy_units(clock, &cost);
    clock->slots[CLOCK_ELAPSED] += clock->now - before;

    pass_barrier(clock, inst, &stall);
    start_accesses(clock, inst);
    for (uint32_t i = 0; i < finish_issue_length(inst); i++)
        start_results(clock, inst + i, start + cost.latency);
    return stall;
}

analysis_leftovers analysis_take_leftovers(analysis_clock *clock, arena *a)
{
    analysis_leftovers leftovers = {0};
    for (uint32_t slot = 0; slot < CLOCK_SLOTS; slot++) {
        int32_t cycles = clock->slots[slot] - (slot < CLOCK_ELAPSED ? clock->now : 0);
        if (cycles > 0)
            ARRAY_PUSH(a, &leftovers, (analysis_leftover){slot, cycles});
    }
    memset(clock->slots, 0, sizeof clock->slots);
    clock->now = 0;
    return leftovers;
}

void analysis_inherit(analysis_clock *clock, const analysis_leftovers *leftovers, double likelihood)
{
    ARRAY_EACH (const analysis_leftover, leftover, leftovers) {
        int32_t cycles = (int32_t)(leftover->cycles * fmin(likelihood, 1));
        clock->slots[leftover->slot] = MAX(clock->slots[leftover->slot], cycles);
    }
}
