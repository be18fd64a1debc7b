/* The operations that look across the lanes of a wave. */
#include "ir/evaluate.h"
#include "ir/interpreter/machine.h"

static uint64_t ballot(const ir_machine *m)
{
    uint64_t mask = 0;
    IR_EACH_LANE (lane, m->wave->active)
        mask |= ir_operand(m, 0, lane) << lane;
    return mask;
}

static void read_lane(const ir_machine *m, unsigned lane, uint64_t from)
{
    ir_value at = m->wave->at;
    from %= m->f->target.wave_size;
    if (m->wave->active >> from & 1)
        memcpy(ir_lane_bytes(m, at, lane), ir_lane_bytes(m, ir_src(m->f, at, 0), from),
               ir_stored_size(m, at));
    else
        memset(ir_lane_bytes(m, at, lane), ir_size(m->f, at) == IR_BOOL ? 0 : IR_GARBAGE,
               ir_stored_size(m, at));
}

static uint64_t combine(const ir_machine *m, const ir_inst *inst, unsigned lane)
{
    unsigned cluster = inst->imm.reduce.cluster;
    uint64_t lanes = m->wave->active & low_bits(cluster) << (lane & ~(cluster - 1));
    if (inst->op != ir_op_reduce)
        lanes &= low_bits(lane + (inst->op == ir_op_inclusive_scan));
    if (!lanes)
        return ir_identity(inst->imm.reduce.op, inst->size);
    ir_calculation c = {inst->imm.reduce.op, inst->size, inst->size, 0, 0, 0};
    c.x = ir_operand(m, 0, lowest_bit(lanes));
    IR_EACH_LANE (other, lanes & (lanes - 1)) {
        c.y = ir_operand(m, 0, other);
        c.x = ir_evaluate(&c, m->f->float_mode);
    }
    return c.x;
}

void ir_run_subgroup(ir_machine *m, const ir_inst *inst, unsigned lane)
{
    unsigned first = lowest_bit(m->wave->active);
    switch (inst->op) {
    case ir_op_lane_id: ir_set_result(m, lane, lane); break;
    case ir_op_count_below:
        ir_set_result(m, lane, count_ones(ir_operand(m, 0, lane) & low_bits(lane)));
        break;
    case ir_op_lane_bit: ir_set_result(m, lane, ir_operand(m, 0, first) >> lane & 1); break;
    case ir_op_lanes_below: ir_set_result(m, lane, lane < (uint8_t)ir_operand(m, 0, first)); break;
    case ir_op_elect: ir_set_result(m, lane, lane == first); break;
    case ir_op_ballot: ir_set_result(m, lane, ballot(m)); break;
    case ir_op_any: ir_set_result(m, lane, ballot(m) != 0); break;
    case ir_op_read_first: read_lane(m, lane, first); break;
    case ir_op_read_lane: read_lane(m, lane, ir_operand(m, 1, first)); break;
    case ir_op_shuffle: read_lane(m, lane, ir_operand(m, 1, lane)); break;
    case ir_op_swizzle:
        read_lane(m, lane,
                  ((lane & inst->imm.swizzle.keep) | inst->imm.swizzle.set) ^
                      inst->imm.swizzle.flip);
        break;
    default: ir_set_result(m, lane, combine(m, inst, lane)); break;
    }
}
