/* The cycles in which the instructions of a block are to issue, and from that their order.
 *
 * An ALU instruction has a cycle to itself. Memory accesses form a queue beside those, and each
 * goes ahead of the ALU instruction of its cycle. Only the latest cycles are open, in a ring: what
 * falls out of it is written out. */
#ifndef WAVEC_BACKEND_INTERLEAVE_TIMELINE_H
#define WAVEC_BACKEND_INTERLEAVE_TIMELINE_H

#include "isa/code.h"

enum { TIMELINE_WORDS = 16, TIMELINE_CYCLES = 64 * TIMELINE_WORDS };

/* A bit for each of 64 cycles. */
typedef struct timeline_word {
    uint64_t busy;
    uint64_t slow;   /* the unit for slow operations is busy */
    uint64_t starts; /* an ALU instruction starts */
    uint64_t single; /* and could take a partner */
} timeline_word;

typedef struct timeline_clause {
    const isa_inst *insts;
    uint32_t count, cycle;
} timeline_clause;

typedef struct timeline {
    timeline_word words[TIMELINE_WORDS];
    const isa_inst **started;     /* by cycle, in the ring: an instruction or a VOPD pair */
    timeline_clause *head, *tail; /* of the queue */
    uint32_t floor;               /* the first open cycle */
    uint32_t end;                 /* after the last cycle that anything starts in */
    isa_inst *out;
} timeline;

/* Writes out all that starts before the cycle, which becomes the floor. */
void timeline_close(timeline *t, uint32_t cycle);

static inline timeline_word *timeline_word_of(timeline *t, uint32_t cycle)
{
    return &t->words[cycle / 64 % TIMELINE_WORDS];
}

/* The first gap from an open cycle on. Work of several cycles needs two, and may overlap the rest
 * with what is there: that is truer than to leave the gap empty. */
static inline uint32_t timeline_find_gap(timeline *t, uint32_t cycle, unsigned length, bool is_slow)
{
    for (;; cycle = (cycle | 63) + 1) {
        if (cycle - t->floor >= TIMELINE_CYCLES - 128)
            timeline_close(t, cycle / 64 * 64 - TIMELINE_CYCLES / 2);
        const timeline_word *word = timeline_word_of(t, cycle);
        uint64_t taken = word->busy | word->busy >> (length > 1);
        if (is_slow)
            taken |= word->slow | word->slow >> 2;
        uint64_t gaps = ~taken >> cycle % 64;
        if (gaps)
            return cycle + lowest_bit(gaps);
    }
}

/* Neither length may exceed 63. */
static inline void timeline_occupy(timeline *t, uint32_t cycle, unsigned length,
                                   unsigned slow_length)
{
    uint64_t busy = ((uint64_t)1 << length) - 1;
    timeline_word *word = timeline_word_of(t, cycle);
    word->busy |= busy << cycle % 64;
    if (slow_length || cycle % 64 + length > 64) {
        uint64_t slow = ((uint64_t)1 << slow_length) - 1;
        timeline_word *next = timeline_word_of(t, cycle + 64);
        word->slow |= slow << cycle % 64;
        next->busy |= busy >> 1 >> (63 - cycle % 64);
        next->slow |= slow >> 1 >> (63 - cycle % 64);
    }
    t->end = MAX(t->end, cycle + 1);
}

static inline void timeline_start(timeline *t, uint32_t cycle, const isa_inst *inst)
{
    timeline_word_of(t, cycle)->starts |= (uint64_t)1 << cycle % 64;
    t->started[cycle % TIMELINE_CYCLES] = inst;
}

#endif
