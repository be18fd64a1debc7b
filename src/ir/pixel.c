#include "ir/pixel.h"

static bool all_are_words(const ir_function *f, const ir_inst *inst, uint32_t first)
{
    for (uint32_t i = first; i < inst->src_count; i++) {
        if (ir_size(f, ir_srcs(f, inst)[i]) != 4)
            return false;
    }
    return true;
}

bool ir_pixel_op_fits(const ir_function *f, const ir_inst *inst)
{
    const ir_value *srcs = ir_srcs(f, inst);
    switch (inst->op) {
    case ir_op_whole_quads: return true;
    case ir_op_set_lanes:
        return ir_size(f, srcs[0]) == IR_BOOL && inst->imm.index <= IR_LANES_ALL_FLAGS;
    case ir_op_jump:
        return ir_size(f, srcs[0]) == 8 && inst->src_count <= IR_MAX_SIZE &&
               all_are_words(f, inst, 1);
    case ir_op_parameter:
        return all_are_words(f, inst, 0) && ir_is(f, srcs[1], ir_op_const) &&
               ir_def(f, srcs[1])->imm.bits <= IR_P_ALL;
    case ir_op_weigh: return all_are_words(f, inst, 0) && (inst->size == 2 || inst->size == 4);
    default: return all_are_words(f, inst, 0) && inst->imm.index <= IR_PACK_SINT;
    }
}
