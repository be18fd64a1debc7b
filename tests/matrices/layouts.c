#include "layouts.h"

/* Positions 8 to 15 lie 16 lanes on. A wave of 64 moves 4 to 7, and 12 to 15, to its upper half. */
static place place_by_eights(const shape *s, unsigned line, unsigned position, unsigned bytes)
{
    unsigned lane = line + position / 8 * 16;
    if (s->wave_size == 32)
        return (place){lane, position % 8 * bytes};
    return (place){lane + position / 4 % 2 * 32, position % 4 * bytes};
}

place place_of_factor(const shape *s, unsigned block, unsigned line, unsigned k)
{
    if (s->unit == RDNA3)
        return (place){line, k * s->factor_bytes};
    if (s->unit == RDNA4) {
        unsigned with_fours_swapped = (k & 3) | (k & 4) << 1 | (k & 8) >> 1;
        return place_by_eights(s, line, s->factor_bytes == 1 ? k : with_fours_swapped,
                               s->factor_bytes);
    }
    unsigned each = s->blocks * s->order * s->depth / s->wave_size;
    return (place){(k / each * s->blocks + block) * s->order + line, k % each * s->factor_bytes};
}

place place_of_sum(const shape *s, unsigned block, unsigned row, unsigned column)
{
    unsigned groups = s->wave_size / s->order;
    if (s->unit == RDNA3)
        return (place){row % groups * s->order + column, row / groups * 4};
    if (s->unit == RDNA4)
        return place_by_eights(s, column, row, s->sum_bytes);
    if (s->sum_bytes == 8) {
        unsigned line = row * s->blocks + block;
        return (place){line % groups * s->order + column, line / groups * 8};
    }
    /* Bands of four rows are dealt to the groups of lanes, one block after another. */
    unsigned band = (block * s->order + row) / 4;
    return (place){band % groups * s->order + column, (band / groups * 4 + row % 4) * 4};
}
