/* Products of the matrices that a wave holds. Sums are exact until they are rounded, once. */
#include "ir/matrix.h"

#include "base/half.h"
#include "ir/interpreter/machine.h"

static unsigned position(ir_matrix_layout layout, unsigned lane, unsigned element)
{
    unsigned group = lane / IR_MATRIX_ORDER;
    return element * layout.step + (group & 1) * layout.group_steps[0] +
           (group >> 1) * layout.group_steps[1];
}

static double number(uint32_t form, const uint8_t *bytes, unsigned size, bool is_signed)
{
    uint32_t bits = (uint32_t)ir_read_bits(bytes, size);
    if ((form & IR_MATRIX_FACTORS) == IR_MATRIX_BYTES)
        return is_signed ? (double)sign_extend(bits, 8 * size) : bits;
    if (size == 4 || (form & IR_MATRIX_FACTORS) == IR_MATRIX_BFLOATS)
        return f32_from_bits(bits << 8 * (4 - size));
    return f16_to_f32((uint16_t)bits);
}

static uint32_t rounded(uint32_t form, double sum)
{
    if ((form & IR_MATRIX_FACTORS) == IR_MATRIX_BYTES)
        return (uint32_t)(int64_t)sum;
    uint32_t single = f32_bits((float)sum);
    if (!(form & IR_MATRIX_NARROW_SUM))
        return single;
    if ((form & IR_MATRIX_FACTORS) == IR_MATRIX_HALVES)
        return f16_from_f64(sum, ROUND_NEAREST_EVEN);
    return (single + 0x7fff + (single >> 16 & 1)) >> 16;
}

static double line_product(const ir_machine *m, const ir_inst *inst, unsigned row, unsigned column)
{
    const ir_value *srcs = ir_srcs(m->f, inst);
    uint32_t form = inst->imm.index;
    unsigned size = ir_matrix_factor_size(form);
    ir_matrix_layout layout = ir_matrix_layout_of(&m->f->target, false, size);
    double sum = 0;

    for (unsigned k = 0; k < IR_MATRIX_ORDER; k++) {
        unsigned group = k / layout.count * IR_MATRIX_ORDER;
        unsigned byte = k % layout.count * layout.pitch;
        const uint8_t *left = ir_lane_bytes(m, srcs[0], group + row) + byte;
        const uint8_t *right = ir_lane_bytes(m, srcs[1], group + column) + byte;
        sum += number(form, left, size, form & IR_MATRIX_SIGNED_LEFT) *
               number(form, right, size, form & IR_MATRIX_SIGNED_RIGHT);
    }
    return sum;
}

void ir_run_matrix(ir_machine *m, const ir_inst *inst, unsigned lane)
{
    uint32_t form = inst->imm.index;
    unsigned size = ir_matrix_sum_size(form);
    ir_matrix_layout layout = ir_matrix_layout_of(&m->f->target, true, size);
    const uint8_t *addends = ir_lane_bytes(m, ir_srcs(m->f, inst)[2], lane);

    for (unsigned e = 0; e < layout.count; e++) {
        double sum = number(form, addends + e * layout.pitch, size, true) +
                     line_product(m, inst, position(layout, lane, e), lane % IR_MATRIX_ORDER);
        ir_write_bits(ir_lane_bytes(m, m->wave->at, lane) + e * layout.pitch, layout.pitch,
                      rounded(form, sum));
    }
}
