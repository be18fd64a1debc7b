/* Fill the cycles in which an instruction would wait, and pair instructions for dual issue.
 *
 * A wave issues in order, so it idles whenever the next instruction needs a result that is not
 * ready. Each instruction in turn takes the first gap on a timeline (timeline.h) in which its
 * sources are there and its registers free. Those that start the longest chains choose first
 * (rank.c), and the others fill their stalls. No graph of dependences is needed: two cycles for
 * each register say it all. Memory accesses keep their order and wait for no gap, and a clause
 * moves as one.
 *
 * Requires: compiled code, with no waits or hazard cures yet.
 * Ensures:  every register and every byte of memory sees its reads and writes in the same order.
 * Cost:     three walks.
 */
#include "backend/backend.h"
#include "backend/interleave/dual_issue.h"
#include "backend/interleave/steps.h"
#include "backend/interleave/timeline.h"

/* Fewer steps gain next to nothing from being ranked. */
enum { FEWEST_TO_RANK = 32 };

/* The first cycles in which a register may be read, and written. */
typedef struct register_times {
    uint32_t ready, free;
} register_times;

typedef struct interleaver {
    const isa_chip *chip;
    timeline timeline;
    register_times *registers;
    uint32_t next_access, accesses_done; /* cycles */
    isa_inst *pairs;                     /* room for more, or null if there is no dual issue */
} interleaver;

static uint32_t earliest_for_list(const register_times *all, const step *s, uint32_t cycle)
{
    STEP_EACH_READ (reg, s)
        cycle = MAX(cycle, all[*reg].ready);
    STEP_EACH_WRITE (reg, s)
        cycle = MAX(cycle, all[*reg].free);
    return cycle;
}

/* From `cycle` on. */
static inline uint32_t earliest_for(const register_times *all, const step *s, uint32_t cycle)
{
    if (s->registers)
        return earliest_for_list(all, s, cycle);
    const uint16_t *srcs = s->plain.srcs;
    uint32_t ready = MAX(MAX(all[srcs[0]].ready, all[srcs[1]].ready), all[srcs[2]].ready);
    return MAX(MAX(ready, all[ISA_EXEC].ready), MAX(all[s->plain.def].free, cycle));
}

static inline void note_read(register_times *r, uint32_t after)
{
    r->free = MAX(r->free, after);
}

static void note_list(register_times *all, const step *s, uint32_t after, uint32_t done)
{
    STEP_EACH_READ (reg, s)
        note_read(&all[*reg], after);
    STEP_EACH_WRITE (reg, s) {
        bool only_orders = *reg == STEP_SCC_IN_USE || *reg == ISA_EXEC || *reg == ISA_EXEC_HI;
        all[*reg] = (register_times){only_orders ? after : done, after};
    }
}

/* Whatever must follow may have the cycle `after`, but must wait for the results until `done`. */
static inline void note_accesses(register_times *all, const step *s, uint32_t after, uint32_t done)
{
    if (s->registers) {
        note_list(all, s, after, done);
        return;
    }
    note_read(&all[s->plain.srcs[0]], after);
    note_read(&all[s->plain.srcs[1]], after);
    note_read(&all[s->plain.srcs[2]], after);
    note_read(&all[ISA_EXEC], after);
    all[s->plain.def] = (register_times){done, after};
}

/* Looks for a partner that starts from `cycle` to a little after `*start`, which it then changes.
 */
static bool find_partner(interleaver *v, const isa_inst *inst, uint32_t cycle, uint32_t *start)
{
    enum { MOST_TRIES = 12, PATIENCE = 4 };
    timeline *t = &v->timeline;
    uint32_t last = *start + PATIENCE;
    cycle = MAX(MAX(cycle, t->floor), last - MIN(last, 64));
    for (unsigned tries = 0; cycle <= last; cycle = (cycle | 63) + 1) {
        timeline_word *word = timeline_word_of(t, cycle);
        for (uint64_t rest = word->single >> cycle % 64 & low_bits(last + 1 - cycle);
             rest && tries++ < MOST_TRIES; rest &= rest - 1) {
            uint32_t at = cycle + lowest_bit(rest);
            if (backend_make_pair(v->chip, t->started[at % TIMELINE_CYCLES], inst, v->pairs)) {
                word->single &= ~((uint64_t)1 << at % 64);
                timeline_start(t, *start = at, v->pairs);
                v->pairs += 2;
                return true;
            }
        }
    }
    return false;
}

/* Returns the cycle in which it starts. */
static inline uint32_t find_cycle(interleaver *v, const step *s, uint32_t earliest)
{
    timeline *t = &v->timeline;
    uint32_t start = timeline_find_gap(t, earliest, s->length, s->slow_length);
    if (v->pairs && backend_may_pair(v->chip, s->insts)) {
        if (find_partner(v, s->insts, earliest, &start))
            return start;
        timeline_word_of(t, start)->single |= (uint64_t)1 << start % 64;
    }
    timeline_occupy(t, start, s->length, s->slow_length);
    timeline_start(t, start, s->insts);
    return start;
}

/* Likewise. */
static inline uint32_t queue_clause(interleaver *v, const step *s, uint32_t earliest)
{
    timeline *t = &v->timeline;
    uint32_t start = MAX(earliest, s->insts->op == p_drain ? v->accesses_done : v->next_access);
    *t->tail++ = (timeline_clause){s->insts, s->count, start};
    timeline_occupy(t, timeline_find_gap(t, start, 1, false), s->length, 0);
    v->next_access = start + s->length;
    v->accesses_done = start + s->latency;
    return start;
}

static void place_steps(interleaver *v, const step *s)
{
    for (; s; s = s->next) {
        uint32_t earliest = earliest_for(v->registers, s, v->timeline.floor);
        uint32_t start = s->is_clause ? queue_clause(v, s, earliest) : find_cycle(v, s, earliest);
        note_accesses(v->registers, s, start + !s->is_clause, start + s->latency);
    }
    timeline_close(&v->timeline, v->timeline.end);
}

static void interleave_block(interleaver *v, step_source *source, step_ranker *ranker, step *steps)
{
    while (source->next != source->end) {
        uint32_t count = interleave_take_steps(source, steps);
        /* Before GFX10 a result is there for the next instruction, so chains do not stall. */
        if (count >= FEWEST_TO_RANK && v->chip->generation >= GFX10_1)
            place_steps(v, interleave_rank_steps(ranker, steps, count));
        else if (count)
            place_steps(v, steps);
        if (source->next != source->end)
            *v->timeline.out++ = *source->next++;
    }
}

void backend_interleave(code_program *code)
{
    arena *scratch = code->scratch;
    arena_mark mark = arena_save(scratch);
    const isa_chip *chip = code->launch.chip;
    uint32_t longest = 0;
    ARRAY_EACH (code_block, block, &code->blocks)
        longest = MAX(longest, block->insts.count);
    bool has_dual_issue = chip->has_vopd && code->launch.wave_size == 32;
    isa_inst *original = ARENA_NEW(scratch, isa_inst, longest);
    isa_inst *pairs = has_dual_issue ? ARENA_NEW(scratch, isa_inst, longest) : NULL;
    step *steps = ARENA_NEW(scratch, step, longest);
    timeline_clause *queue = ARENA_NEW(scratch, timeline_clause, longest);

    step_source source = {&code->launch, scratch, .timer = isa_timer_for(&code->launch)};
    step_ranker ranker = {.code = code};
    interleaver v = {
        .chip = chip,
        .timeline = {.started = ARENA_NEW(scratch, const isa_inst *, TIMELINE_CYCLES)},
        .registers = code_new_register_table(code, sizeof(register_times)),
    };
    ARRAY_EACH (code_block, block, &code->blocks) {
        if (block->insts.count < 2)
            continue;
        source.next = memcpy(original, block->insts.items, block->insts.count * sizeof *original);
        source.end = original + block->insts.count;
        v.timeline.out = block->insts.items;
        v.timeline.head = v.timeline.tail = queue;
        v.pairs = pairs;
        interleave_block(&v, &source, &ranker, steps);
    }
    arena_restore(scratch, mark);
}
