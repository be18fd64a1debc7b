/* Where a def goes when no place would save a copy. */
#include "backend/regalloc/allocator.h"

static unsigned find_in(const ra_state *ra, const ra_set *set, bool vector, unsigned dwords,
                        unsigned alignment)
{
    return ra_find_run(set, &ra->file->taken, &ra->reserved, vector, dwords, alignment);
}

static void start_round(ra_state *ra, bool vector)
{
    for (unsigned i = ra_first_word(vector); i < ra_end_word(vector); i++)
        ra->ahead.words[i] = ra->round.words[i];
}

static void go_on_from(ra_state *ra, bool vector, unsigned next)
{
    for (unsigned i = ra_first_word(vector); i < next / 64; i++)
        ra->ahead.words[i] = 0;
    ra->ahead.words[next / 64] &= ~low_bits(next % 64);
}

/* Goes round the registers, so that one that has just been freed rests for a while. Otherwise
 * independent work would chain through a few registers, and could not be reordered later. */
static unsigned find_next(ra_state *ra, bool vector, unsigned dwords, unsigned alignment)
{
    unsigned first = find_in(ra, &ra->ahead, vector, dwords, alignment);
    if (first == RA_NOWHERE) {
        first = find_in(ra, &ra->allowed, vector, dwords, alignment);
        if (first == RA_NOWHERE)
            return RA_NOWHERE;
        start_round(ra, vector);
    }
    go_on_from(ra, vector, first + dwords);
    return first;
}

/* The same for one VGPR among the preferred, unless too few of those are free to take turns. */
static unsigned find_next_among(ra_state *ra, const ra_set *preferred)
{
    enum { ENOUGH = 3 };
    ra_set ahead = ra->ahead;
    unsigned free = 0;
    for (unsigned i = ra_first_word(true); i < ra_end_word(true); i++) {
        free +=
            count_ones(preferred->words[i] & ~(ra->file->taken.words[i] | ra->reserved.words[i]));
        ahead.words[i] &= preferred->words[i];
    }
    if (free < ENOUGH)
        return find_next(ra, true, 1, 1);
    unsigned first = find_in(ra, &ahead, true, 1, 1);
    if (first == RA_NOWHERE) {
        first = find_in(ra, preferred, true, 1, 1);
        start_round(ra, true);
    }
    go_on_from(ra, true, first + 1);
    return first;
}

/* With hardly a VGPR to spare, it matters more that free ones stay together. Wide values start on a
 * multiple of four, and narrow ones fill the fours that are broken already. */
static unsigned find_snug(ra_state *ra, unsigned dwords, unsigned alignment)
{
    ra_set preferred = ra->allowed;
    for (unsigned i = ra_first_word(true); i < ra_end_word(true) && dwords < 4; i++) {
        uint64_t busy = ra->file->taken.words[i] | ra->reserved.words[i];
        busy |= busy >> 1;
        busy |= busy >> 2;
        preferred.words[i] &= (busy & UINT64_MAX / 15) * 15;
    }
    if (dwords == 1 && alignment == 1)
        return find_next_among(ra, &preferred);
    unsigned first = find_in(ra, &preferred, true, dwords, dwords < 4 ? alignment : 4);
    return first == RA_NOWHERE ? find_in(ra, &ra->allowed, true, dwords, alignment) : first;
}

unsigned ra_find_unreserved(ra_state *ra, mir_bank bank, unsigned bytes)
{
    unsigned dwords = ra_dwords(bytes), alignment = backend_alignment(ra->chip, bank, bytes);
    unsigned first = bank != MIR_SGPR && ra->is_tight
                         ? find_snug(ra, dwords, alignment)
                         : find_next(ra, bank != MIR_SGPR, dwords, alignment);
    return first == RA_NOWHERE ? RA_NOWHERE : first * 4;
}

unsigned ra_find_free(ra_state *ra, mir_bank bank, unsigned bytes)
{
    unsigned reg = ra_find_unreserved(ra, bank, bytes);
    if (reg != RA_NOWHERE)
        return reg;
    const ra_set *taken = &ra->file->taken;
    unsigned first = ra_find_run(&ra->allowed, taken, taken, bank != MIR_SGPR, ra_dwords(bytes),
                                 backend_alignment(ra->chip, bank, bytes));
    return first == RA_NOWHERE ? RA_NOWHERE : first * 4;
}
