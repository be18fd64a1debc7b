/* Where the matrix instructions keep each element, as AMD's Matrix Instruction Calculator gives it.
 * The simulator goes the other way, from a lane's item to the element, and shares no code. */
#ifndef WAVEC_TESTS_MATRICES_LAYOUTS_H
#define WAVEC_TESTS_MATRICES_LAYOUTS_H

typedef enum matrix_unit { CDNA, RDNA3, RDNA4 } matrix_unit;

/* Each block multiplies order x depth by depth x order. */
typedef struct shape {
    matrix_unit unit;
    unsigned wave_size, order, depth, blocks, factor_bytes, sum_bytes;
} shape;

typedef struct place {
    unsigned lane, byte;
} place;

/* `line` is a row of A or a column of B. RDNA3 wants a copy in every 16th lane after this one. */
place place_of_factor(const shape *s, unsigned block, unsigned line, unsigned k);
place place_of_sum(const shape *s, unsigned block, unsigned row, unsigned column);

#endif
