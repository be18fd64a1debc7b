/* Matrices of 16 x 16 elements that the lanes of a wave hold together. Each lane's share is one
 * value, laid out as the matrix instructions want it, and matrix_mad gives src0 * src1 + src2.
 *
 * Lane L holds elements of one line, number L % 16: a row of the left factor, and a column of
 * anything else. Which of the line's elements it holds depends on its group, L / 16. */
#ifndef WAVEC_IR_MATRIX_H
#define WAVEC_IR_MATRIX_H

#include "ir/ir.h"

#include <stdbool.h>
#include <stdint.h>

enum { IR_MATRIX_ORDER = 16 };

typedef enum ir_matrix_unit {
    IR_NO_MATRIX_UNIT,
    IR_WMMA_REPLICATED, /* every group holds the whole of each factor */
    IR_WMMA,
    IR_MFMA /* has only 32-bit sums, and only signed bytes */
} ir_matrix_unit;

/* matrix_mad's imm.index: one of the first three, and flags. Sums of bytes have 32 bits. */
typedef enum ir_matrix_form {
    IR_MATRIX_HALVES,
    IR_MATRIX_BFLOATS,
    IR_MATRIX_BYTES,
    IR_MATRIX_FACTORS = 3,
    IR_MATRIX_NARROW_SUM = 1 << 2, /* of the factors' own type, not of singles */
    IR_MATRIX_SIGNED_LEFT = 1 << 3,
    IR_MATRIX_SIGNED_RIGHT = 1 << 4,
    IR_MATRIX_LAST_FORM = 31
} ir_matrix_form;

/* Element e of a lane lies e * pitch bytes into its value. Its position in the line is e * step,
 * plus the step of each bit that is set in the lane's group. */
typedef struct ir_matrix_layout {
    uint8_t count, pitch, step, group_steps[2];
} ir_matrix_layout;

ir_matrix_layout ir_matrix_layout_of(const ir_target *target, bool is_sum, unsigned element_size);

static inline unsigned ir_matrix_factor_size(uint32_t form)
{
    return (form & IR_MATRIX_FACTORS) == IR_MATRIX_BYTES ? 1 : 2;
}

static inline unsigned ir_matrix_sum_size(uint32_t form)
{
    return form & IR_MATRIX_NARROW_SUM ? 2 : 4;
}

/* Whether a matrix_mad, with sources of these sizes, suits the target. */
bool ir_is_valid_matrix_mad(const ir_target *target, const ir_inst *inst, const unsigned *sizes);

#endif
