/* Run a clock over the code of one wave.
 *
 * An instruction issues once its sources, its units and what it waits for are ready. Blocks are
 * timed once, in layout order. Each starts with the worst that any earlier predecessor leaves
 * unfinished, scaled down if that predecessor runs less often. */
#include "analysis/cycles.h"

#include "finish/counters.h"

enum { QUEUE_LENGTH = 64 };

/* Times on the clock of the current block, which go stale by falling behind it. */
typedef struct deadlines {
    int32_t registers[ISA_AGPR0];
    int32_t units[ISA_UNIT_COUNT];
    int32_t accesses[COUNTER_COUNT][QUEUE_LENGTH]; /* the youngest first */
    int32_t barrier;                               /* when the other waves will have signalled */
} deadlines;

typedef struct wave_state {
    union {
        deadlines of;
        int32_t all[sizeof(deadlines) / sizeof(int32_t)];
    } due;
    /* Since the last barrier: the time in entry ISA_NO_UNIT, and each unit's work. */
    int32_t span[ISA_UNIT_COUNT];
    struct wave_state *next_spare;
} wave_state;

typedef struct wave_clock {
    const code_program *code;
    finish_counters counters;
    unsigned waves;
    wave_state *state, *spare;
    int32_t now;
    double weight;
    analysis_issue *issue;
    analysis_cycles result;
} wave_clock;

static void stall_until(wave_clock *c, int32_t time, analysis_stall cause)
{
    if (time <= c->now)
        return;
    if ((uint32_t)(time - c->now) > c->issue->stall)
        c->issue->cause = cause;
    c->issue->stall += (uint32_t)(time - c->now);
    c->now = time;
}

static void wait_for_counter(wave_clock *c, unsigned counter, unsigned allowed)
{
    int32_t *queue = c->state->due.of.accesses[counter];
    for (unsigned i = allowed; i < QUEUE_LENGTH; i++) {
        stall_until(c, queue[i], STALL_MEMORY);
        queue[i] = 0;
    }
}

/* The counters that an instruction raises, as a mask. */
static unsigned raised_counters(const wave_clock *c, const isa_inst *inst)
{
    unsigned counters = 0;
    uint32_t events = isa_memory_latency(inst) ? finish_events(c->code->launch.chip, inst) : 0;
    for (events &= ~(EVENT_BIT(STORE_DATA) | EVENT_BIT(FLAT_LDS)); events; events &= events - 1)
        counters |= 1u << c->counters.counter_of[lowest_bit(events)];
    return counters;
}

static void await_memory(wave_clock *c, const isa_inst *inst)
{
    finish_wait wait = finish_decode_wait(c->code->launch.chip, inst);
    unsigned raised = raised_counters(c, inst);
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        unsigned allowed = inst->op == s_endpgm    ? 0
                           : raised >> counter & 1 ? c->counters.maximum[counter] - 1u
                                                   : wait.counts[counter];
        wait_for_counter(c, counter, allowed);
    }
}

static void await_sources(wave_clock *c, const isa_accesses *accesses)
{
    for (unsigned i = 0; i < accesses->read_count; i++) {
        isa_operand read = accesses->reads[i];
        for (int reg = read.reg; reg < MIN(read.reg + read.dwords, ISA_AGPR0); reg++)
            stall_until(c, c->state->due.of.registers[reg], STALL_RESULT);
    }
}

static void occupy(wave_clock *c, isa_unit unit, unsigned cost)
{
    if (!cost)
        return;
    c->state->due.of.units[unit] = c->now + (int32_t)cost;
    c->state->span[unit] += (int32_t)cost;
    c->result.busy[unit] += cost * c->weight;
}

/* How many waves can overlap before the busiest unit is full. */
static double parallelism(unsigned waves, double time, const double *busy)
{
    double limit = waves;
    for (unsigned unit = ISA_NO_UNIT + 1; unit < ISA_UNIT_COUNT; unit++) {
        if (busy[unit] > 0)
            limit = MIN(limit, time / busy[unit]);
    }
    return limit;
}

/* The waves of a workgroup that share this SIMD must all do what this one has since the last. */
static void signal_barrier(wave_clock *c)
{
    double busy[ISA_UNIT_COUNT], time = c->state->span[ISA_NO_UNIT];
    for (unsigned unit = 0; unit < ISA_UNIT_COUNT; unit++)
        busy[unit] = c->state->span[unit];
    double overlap = parallelism(c->waves, time, busy);
    double for_all = overlap > 0 ? time * isa_min_waves_per_simd(&c->code->launch) / overlap : 0;
    c->state->due.of.barrier = c->now + (int32_t)MIN(MAX(for_all - time, 0), 1 << 20);
    memset(c->state->span, 0, sizeof c->state->span);
}

/* Returns when its last pass starts. */
static int32_t issue_passes(wave_clock *c, const isa_inst *inst, isa_timing timing)
{
    const int32_t *units = c->state->due.of.units;
    bool is_pipelined = c->code->launch.chip->generation >= GFX10_1;
    int32_t start = c->now;
    for (unsigned pass = 0; pass < isa_pass_count(&c->code->launch, inst); pass++) {
        stall_until(c, timing.cost ? units[timing.unit] : 0, STALL_UNIT);
        stall_until(c, timing.complex_cost ? units[ISA_UNIT_COMPLEX] : 0, STALL_UNIT);
        start = c->now;
        if (!pass)
            c->issue->cycle = (uint32_t)start;
        occupy(c, timing.unit, timing.cost);
        occupy(c, ISA_UNIT_COMPLEX, timing.complex_cost);
        c->now += is_pipelined ? 1 : timing.latency;
    }
    return start;
}

static void note_results(wave_clock *c, const isa_accesses *accesses, int32_t ready)
{
    int32_t *registers = c->state->due.of.registers;
    for (unsigned i = 0; i < accesses->write_count; i++) {
        isa_operand write = accesses->writes[i];
        for (int reg = write.reg; reg < MIN(write.reg + write.dwords, ISA_AGPR0); reg++)
            registers[reg] = MAX(registers[reg], ready);
    }
}

/* The exec mask is forwarded to the instructions that do not name it. */
static isa_accesses timed_accesses(const wave_clock *c, const isa_inst *inst)
{
    isa_accesses accesses;
    isa_list_accesses(c->code->launch.chip, c->code->launch.wave_size, inst, &accesses);
    for (unsigned i = 0; i < accesses.read_count && isa_info(inst->op)->format >= ISA_VOP1; i++) {
        if (accesses.reads[i].reg == ISA_EXEC)
            accesses.reads[i].dwords = 0;
    }
    return accesses;
}

static void time_inst(wave_clock *c, const isa_inst *inst)
{
    const isa_chip *chip = c->code->launch.chip;
    int32_t before = c->now;
    unsigned halves = finish_issue_length(inst);
    isa_accesses accesses[2];
    await_memory(c, inst);
    for (unsigned half = 0; half < halves; half++) {
        accesses[half] = timed_accesses(c, inst + half);
        await_sources(c, &accesses[half]);
    }
    if (chip->generation < GFX10_1)
        c->now = (int32_t)align_up((uint32_t)c->now, 4);
    isa_timing timing = isa_timing_of(chip, inst->op);
    int32_t start = issue_passes(c, inst, timing);
    for (unsigned half = 0; half < halves; half++)
        note_results(c, &accesses[half], start + timing.latency);
    for (unsigned raised = raised_counters(c, inst); raised; raised &= raised - 1) {
        int32_t *queue = c->state->due.of.accesses[lowest_bit(raised)];
        memmove(queue + 1, queue, (QUEUE_LENGTH - 1) * sizeof *queue);
        queue[0] = c->now + (int32_t)isa_memory_latency(inst);
    }
    c->state->span[ISA_NO_UNIT] += c->now - before;
    if (inst->op == s_barrier || inst->op == s_barrier_signal)
        signal_barrier(c);
    if (inst->op == s_barrier || inst->op == s_barrier_wait)
        stall_until(c, c->state->due.of.barrier, STALL_BARRIER);
}

static wave_state *new_state(wave_clock *c)
{
    wave_state *state = c->spare ? c->spare : ARENA_NEW(c->code->scratch, wave_state, 1);
    c->spare = c->spare ? state->next_spare : NULL;
    return memset(state, 0, sizeof *state);
}

static void hand_on(const wave_clock *c, wave_state *to, double share)
{
    for (size_t i = 0; i < COUNT_OF(to->due.all); i++)
        to->due.all[i] = MAX(to->due.all[i], (int32_t)((c->state->due.all[i] - c->now) * share));
    for (unsigned unit = 0; unit < ISA_UNIT_COUNT; unit++)
        to->span[unit] = MAX(to->span[unit], (int32_t)(c->state->span[unit] * share));
}

static analysis_block_time time_block(wave_clock *c, const isa_inst_array *insts)
{
    analysis_issue *issues = ARENA_ZEROED(c->code->arena, analysis_issue, insts->count);
    c->now = 0;
    for (uint32_t i = 0; i < insts->count; i++) {
        c->issue = &issues[i];
        if (i && insts->items[i].encoding == ISA_AS_VOPD_Y)
            issues[i].cycle = issues[i - 1].cycle;
        else
            time_inst(c, &insts->items[i]);
    }
    c->result.latency += c->now * c->weight;
    return (analysis_block_time){c->weight, (uint32_t)c->now, issues};
}

static double inverse_throughput(const wave_clock *c)
{
    const isa_launch *launch = &c->code->launch;
    double overlap = parallelism(c->waves, c->result.latency, c->result.busy);
    double fill = !launch->workgroup_size ? 1
                                          : (double)launch->workgroup_size /
                                                align_up(launch->workgroup_size, launch->wave_size);
    return overlap > 0 ? c->result.latency / overlap * (64.0 / launch->wave_size) / fill : 0;
}

analysis_cycles analysis_estimate_cycles(const code_program *code, unsigned waves_per_simd)
{
    uint32_t count = code->blocks.count;
    const double *weights = analysis_weigh_blocks(code, code->arena);
    analysis_block_time *blocks = ARENA_NEW(code->arena, analysis_block_time, count);
    arena_mark mark = arena_save(code->scratch);
    wave_state **inherited = ARENA_ZEROED(code->scratch, wave_state *, count);
    wave_clock c = {.code = code, .waves = waves_per_simd, .result.blocks = blocks};
    finish_init_counters(&c.counters, code->launch.chip, false);
    for (uint32_t index = 0; index < count; index++) {
        c.state = inherited[index] ? inherited[index] : new_state(&c);
        c.weight = weights[index];
        blocks[index] = time_block(&c, &code->blocks.items[index].insts);
        ARRAY_EACH (const uint32_t, succ, &code->blocks.items[index].succs) {
            if (*succ <= index)
                continue;
            if (!inherited[*succ])
                inherited[*succ] = new_state(&c);
            hand_on(&c, inherited[*succ], MIN(c.weight / weights[*succ], 1));
        }
        c.state->next_spare = c.spare;
        c.spare = c.state;
    }
    c.result.inverse_throughput = inverse_throughput(&c);
    arena_restore(code->scratch, mark);
    return c.result;
}
