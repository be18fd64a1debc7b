/* Rules for operations across lanes. */
#include "ir/rules/match.h"

/* shuffle(x, (lane & keep | set) ^ flip)  =>  swizzle(x), where any of the steps may be absent */
static ir_value shuffle_by_pattern(ir_builder *b, ir_value x, ir_value index)
{
    const ir_function *f = b->function;
    uint64_t lanes = f->target.wave_size - 1u, keep = lanes, set = 0, flip = 0, c;
    ir_value rest;
    ir_match_imm(f, index, ir_op_xor, &index, &flip);
    if (ir_match_sum(f, index, &rest, &c) && !(ir_bounds_of(f, rest).mask & c)) {
        index = rest;
        set = c;
    }
    ir_match_imm(f, index, ir_op_and, &index, &keep);
    if (!ir_is(f, index, ir_op_lane_id))
        return IR_NONE;
    ir_imm imm = {0};
    imm.swizzle.keep = keep & lanes;
    imm.swizzle.set = set & lanes;
    imm.swizzle.flip = flip & lanes;
    return ir_build(b, ir_op_swizzle, ir_size(f, x), &x, 1, imm);
}

ir_value ir_rule_subgroup(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0];
    bool is_constant = ir_is_placeless(ir_def(f, x));
    switch (e->op) {
    case ir_op_count_below: return ir_is_const(f, x, 0) ? ir_u32(b, 0) : IR_NONE;
    case ir_op_ballot: return ir_is_const(f, x, false) ? ir_const(b, 8, 0) : IR_NONE;
    case ir_op_reduce: return e->imm.reduce.cluster == 1 ? x : IR_NONE;
    case ir_op_shuffle:
        if (ir_is(f, e->src[1], ir_op_const))
            return ir_binary(b, ir_op_read_lane, x, e->src[1]);
        return is_constant ? x : shuffle_by_pattern(b, x, e->src[1]);
    case ir_op_swizzle: {
        unsigned lanes = f->target.wave_size - 1u;
        bool stays = !((~e->imm.swizzle.keep | e->imm.swizzle.set | e->imm.swizzle.flip) & lanes);
        return is_constant || stays ? x : IR_NONE;
    }
    default: return is_constant ? x : IR_NONE;
    }
}
