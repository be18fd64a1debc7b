#include "backend/interleave/timeline.h"

/* Returns the cycle of the next clause. */
static uint32_t write_clauses(timeline *t, uint32_t last_cycle)
{
    for (; t->head != t->tail; t->head++) {
        if (t->head->cycle > last_cycle)
            return t->head->cycle;
        for (uint32_t i = 0; i < t->head->count; i++)
            *t->out++ = t->head->insts[i];
    }
    return UINT32_MAX;
}

void timeline_close(timeline *t, uint32_t cycle)
{
    uint32_t next_clause = 0;
    for (uint32_t base = t->floor / 64 * 64; base < cycle; base += 64) {
        timeline_word *word = timeline_word_of(t, base);
        uint64_t closed = low_bits(cycle - base);
        for (uint64_t rest = word->starts & closed; rest; rest &= rest - 1) {
            uint32_t start = base + lowest_bit(rest);
            const isa_inst *inst = t->started[start % TIMELINE_CYCLES];
            if (next_clause <= start)
                next_clause = write_clauses(t, start);
            *t->out++ = *inst;
            if (inst->encoding == ISA_AS_VOPD_X)
                *t->out++ = inst[1];
        }
        *word = (timeline_word){word->busy & ~closed, word->slow & ~closed, word->starts & ~closed,
                                word->single & ~closed};
    }
    write_clauses(t, cycle - 1);
    t->floor = cycle;
    t->end = MAX(t->end, cycle);
}
