#include "ir/matrix.h"

ir_matrix_layout ir_matrix_layout_of(const ir_target *target, bool is_sum, unsigned element_size)
{
    uint8_t groups = target->wave_size / IR_MATRIX_ORDER;
    uint8_t count = IR_MATRIX_ORDER / groups;
    uint8_t size = (uint8_t)element_size;

    if (target->matrix_unit == IR_WMMA_REPLICATED) {
        return is_sum ? (ir_matrix_layout){count, 4, groups, {1, 2}}
                      : (ir_matrix_layout){IR_MATRIX_ORDER, size, 1, {0, 0}};
    }
    /* Factors may have any order along their lines, if both have it. They take that of sums. */
    if (target->matrix_unit == IR_WMMA)
        return (ir_matrix_layout){count, size, 1, {8, 4}};
    return (ir_matrix_layout){count, size, 1, {4, 8}};
}

bool ir_is_valid_matrix_mad(const ir_target *target, const ir_inst *inst, const unsigned *sizes)
{
    uint32_t form = inst->imm.index;
    ir_matrix_layout factor = ir_matrix_layout_of(target, false, ir_matrix_factor_size(form));
    ir_matrix_layout sum = ir_matrix_layout_of(target, true, ir_matrix_sum_size(form));

    return target->matrix_unit && (form & IR_MATRIX_FACTORS) <= IR_MATRIX_BYTES &&
           sizes[0] == factor.count * factor.pitch && sizes[1] == sizes[0] &&
           sizes[2] == sum.count * sum.pitch && inst->size == sizes[2];
}
