/* Who chooses a cycle first. A block ends when its longest chain does, so that chain must not find
 * its cycles taken by work that could as well have filled its stalls. */
#include "backend/interleave/steps.h"

/* Steps of one rank keep their order, and so do all that are far from the end. A load counts for
 * less than it takes, so that what leads to it can still be told apart. */
enum { RANKS = 64, CYCLES_PER_RANK = 8, LONGEST_WAIT = 200 };

static inline uint32_t measure_plain(register_heights *all, const step *s, uint32_t ground,
                                     uint32_t least)
{
    register_heights *def = &all[s->plain.def], *exec = &all[ISA_EXEC];
    register_heights *x = &all[s->plain.srcs[0]], *y = &all[s->plain.srcs[1]],
                     *z = &all[s->plain.srcs[2]];
    uint32_t height = MAX(MAX(def->readers, ground) + s->latency, MAX(def->writer, least));
    height = MAX(MAX(height, exec->writer), MAX(MAX(x->writer, y->writer), z->writer));
    *def = (register_heights){0, height};
    x->readers = MAX(x->readers, height);
    y->readers = MAX(y->readers, height);
    z->readers = MAX(z->readers, height);
    exec->readers = MAX(exec->readers, height);
    return height;
}

static uint32_t measure_list(register_heights *all, const step *s, uint32_t ground, uint32_t least)
{
    uint32_t needed = ground;
    STEP_EACH_READ (reg, s)
        least = MAX(least, all[*reg].writer);
    STEP_EACH_WRITE (reg, s) {
        least = MAX(least, all[*reg].writer);
        needed = MAX(needed, all[*reg].readers);
    }
    uint32_t height = MAX(needed + MIN(s->latency, LONGEST_WAIT), least);
    STEP_EACH_WRITE (reg, s)
        all[*reg] = (register_heights){0, height};
    STEP_EACH_READ (reg, s)
        all[*reg].readers = MAX(all[*reg].readers, height);
    return height;
}

step *interleave_rank_steps(step_ranker *ranker, step *steps, uint32_t count)
{
    if (!ranker->registers)
        ranker->registers = code_new_register_table(ranker->code, sizeof(register_heights));
    step *firsts[RANKS] = {0}, *lasts[RANKS];
    uint64_t used = 0;
    uint32_t ground = ranker->ground, greatest = ground, of_next_clause = 0;
    for (step *s = steps + count; s-- != steps;) {
        uint32_t least = s->is_clause ? of_next_clause : 0;
        uint32_t height = s->registers ? measure_list(ranker->registers, s, ground, least)
                                       : measure_plain(ranker->registers, s, ground, least);
        of_next_clause = s->is_clause ? height : of_next_clause;
        greatest = MAX(greatest, height);
        unsigned rank = MIN((height - ground) / CYCLES_PER_RANK, RANKS - 1);
        lasts[rank] = firsts[rank] ? lasts[rank] : s;
        s->next = firsts[rank];
        firsts[rank] = s;
        used |= (uint64_t)1 << rank;
    }
    ranker->ground = greatest;

    step *first = NULL;
    for (; used; used &= used - 1) {
        lasts[lowest_bit(used)]->next = first;
        first = firsts[lowest_bit(used)];
    }
    return first;
}
