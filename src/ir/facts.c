/* Upper bounds and known zero bits, carried forward one instruction at a time. */
#include "ir/facts.h"

#include "ir/graphics.h"

/* Vulkan drivers for this hardware allow no more workgroups along Y and Z. */
enum { MAX_WORKGROUPS_YZ = 65535 };

static const ir_bounds anything = {UINT32_MAX, UINT32_MAX};

static ir_bounds up_to(uint32_t max)
{
    return (ir_bounds){max, UINT32_MAX};
}

static ir_bounds either(ir_bounds x, ir_bounds y)
{
    return (ir_bounds){MAX(x.max, y.max), x.mask | y.mask};
}

/* For a result whose exact value is at most `max` and a multiple of 2^zeros. */
static ir_bounds unless_wrapped(ir_inst *inst, uint64_t max, unsigned zeros)
{
    if (max <= low_bits(inst->size * 8) && inst->op != ir_op_umul24)
        inst->flags |= IR_NO_WRAP;
    return (ir_bounds){(uint32_t)MIN(max, UINT32_MAX), (uint32_t)~low_bits(zeros)};
}

static ir_bounds of_sum(ir_inst *inst, ir_bounds x, ir_bounds y)
{
    ir_bounds sum = unless_wrapped(inst, (uint64_t)x.max + y.max, 0);
    /* Carries arise only where they would between the masks themselves. */
    sum.mask = x.mask | y.mask | (x.mask + y.mask);
    return sum;
}

static ir_bounds of_shift(const ir_function *f, ir_inst *inst, ir_bounds x, ir_value count)
{
    unsigned width = inst->size * 8;
    if (inst->op == ir_op_sshr && x.max >> (width - 1))
        return anything;
    bool is_known = ir_is(f, count, ir_op_const);
    uint32_t most = ir_bounds_of(f, count).max;
    unsigned shift = is_known ? most & (width - 1) : MIN(most, width - 1);
    if (inst->op != ir_op_shl)
        return is_known ? (ir_bounds){x.max >> shift, x.mask >> shift} : up_to(x.max);
    ir_bounds shifted = unless_wrapped(inst, (uint64_t)x.max << shift, ir_low_zeros(x));
    if (is_known)
        shifted.mask = x.mask << shift;
    return shifted;
}

static uint32_t last_invocation(const ir_graphics *graphics)
{
    if (!graphics)
        return UINT32_MAX;
    return (graphics->invocations ? graphics->invocations : graphics->output_vertices) - 1u;
}

static ir_bounds of_system_value(const ir_function *f, const ir_inst *inst)
{
    const uint32_t *size = f->workgroup_size;
    uint32_t invocations = size[0] * size[1] * size[2];
    switch (inst->imm.index) {
    case IR_LOCAL_ID_X:
    case IR_LOCAL_ID_Y:
    case IR_LOCAL_ID_Z: return up_to(size[inst->imm.index - IR_LOCAL_ID_X] - 1);
    case IR_LOCAL_INDEX: return up_to(invocations - 1);
    case IR_SUBGROUP_ID: return up_to((invocations - 1) / f->target.wave_size);
    case IR_WORKGROUP_ID_Y:
    case IR_WORKGROUP_ID_Z: return up_to(MAX_WORKGROUPS_YZ - 1);
    case IR_WORKGROUP_COUNT_Y:
    case IR_WORKGROUP_COUNT_Z: return up_to(MAX_WORKGROUPS_YZ);
    case IR_INVOCATION_ID: return up_to(last_invocation(f->graphics));
    case IR_PATCH_VERTICES: return up_to(IR_MAX_PATCH_VERTICES);
    case IR_VIEW_INDEX: return up_to(31);
    case IR_SAMPLE_ID: return up_to(15);
    case IR_PIXEL_X:
    case IR_PIXEL_Y:
    case IR_SAMPLE_MASK: return up_to(UINT16_MAX);
    default: return anything;
    }
}

static ir_bounds of_concat(const ir_function *f, const ir_inst *inst)
{
    ir_bounds whole = {0, 0};
    unsigned shift = 0;
    for (uint32_t i = 0; i < inst->src_count && shift < 32; i++) {
        const ir_inst *part = ir_def(f, ir_srcs(f, inst)[i]);
        whole.max |= part->bounds.max << shift;
        whole.mask |= part->bounds.mask << shift;
        shift += part->size * 8;
    }
    return whole;
}

static ir_bounds of_phi(const ir_function *f, const ir_inst *inst, ir_value at)
{
    ir_bounds all = {0, 0};
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value src = ir_srcs(f, inst)[i];
        all = either(all, src < at ? ir_bounds_of(f, src) : anything);
    }
    return all;
}

/* Of an operation on integers as wide as its result. */
static ir_bounds of_arithmetic(const ir_function *f, ir_inst *inst, const ir_value *srcs)
{
    ir_bounds x = ir_bounds_of(f, srcs[0]), y = ir_bounds_of(f, srcs[1]);
    uint32_t sign = 1u << (inst->size * 8 - 1);
    bool by_constant = ir_is(f, srcs[1], ir_op_const) && y.max;
    switch (inst->op) {
    case ir_op_iadd: return of_sum(inst, x, y);
    case ir_op_isub: {
        bool stays_positive = ir_is(f, srcs[0], ir_op_const) && x.max >= y.max;
        uint32_t mask = (uint32_t)~low_bits(ir_low_zeros(either(x, y)));
        return (ir_bounds){stays_positive ? x.max : UINT32_MAX, mask};
    }
    case ir_op_imul:
    case ir_op_umul24:
        return unless_wrapped(inst, (uint64_t)x.max * y.max, ir_low_zeros(x) + ir_low_zeros(y));
    case ir_op_umul_high: return up_to((uint32_t)((uint64_t)x.max * y.max >> inst->size * 8));
    case ir_op_udiv: return by_constant ? up_to(x.max / y.max) : anything;
    case ir_op_urem: return up_to(by_constant ? MIN(x.max, y.max - 1) : x.max);
    case ir_op_umin: return (ir_bounds){MIN(x.max, y.max), x.mask | y.mask};
    case ir_op_smax:
        if (by_constant ? y.max < sign : !y.max)
            return (ir_bounds){MIN(MAX(x.max, y.max), sign - 1), x.mask | y.mask};
        return either(x, y);
    case ir_op_umax:
    case ir_op_smin: return either(x, y);
    case ir_op_and: return (ir_bounds){MIN(x.max, y.max), x.mask & y.mask};
    case ir_op_or:
    case ir_op_xor:
        return (ir_bounds){(uint32_t)MIN((uint64_t)x.max + y.max, UINT32_MAX), x.mask | y.mask};
    case ir_op_shl:
    case ir_op_ushr:
    case ir_op_sshr: return of_shift(f, inst, x, srcs[1]);
    case ir_op_ubfe: {
        uint32_t field = (uint32_t)low_bits(MIN(ir_bounds_of(f, srcs[2]).max, 31));
        return (ir_bounds){x.max, by_constant ? field & x.mask >> y.max % (inst->size * 8) : field};
    }
    default: return anything;
    }
}

static ir_bounds of_word(const ir_function *f, ir_inst *inst, ir_value at)
{
    const ir_value *srcs = ir_srcs(f, inst);
    switch (inst->op) {
    case ir_op_const: return (ir_bounds){(uint32_t)inst->imm.bits, (uint32_t)inst->imm.bits};
    case ir_op_system_value: return of_system_value(f, inst);
    case ir_op_lane_id:
    case ir_op_count_below: return up_to(f->target.wave_size - 1u);
    case ir_op_bit_count: return up_to(ir_size(f, srcs[0]) * 8);
    case ir_op_iabs: return up_to(1u << (inst->size * 8 - 1));
    case ir_op_phi: return of_phi(f, inst, at);
    case ir_op_concat: return of_concat(f, inst);
    case ir_op_select: return either(ir_bounds_of(f, srcs[1]), ir_bounds_of(f, srcs[2]));
    case ir_op_extract: {
        ir_bounds x = ir_bounds_of(f, srcs[0]);
        unsigned shift = inst->imm.index * 8;
        return ir_size(f, srcs[0]) > 4 ? anything : (ir_bounds){x.max >> shift, x.mask >> shift};
    }
    case ir_op_sext:
        if (ir_bounds_of(f, srcs[0]).max >> (MIN(ir_width(ir_size(f, srcs[0])), 32) - 1))
            return anything;
        return ir_bounds_of(f, srcs[0]);
    case ir_op_zext:
    case ir_op_read_first: return ir_bounds_of(f, srcs[0]);
    default:
        return inst->op >= ir_op_iadd && inst->op <= ir_op_ubfe && inst->src_count >= 2
                   ? of_arithmetic(f, inst, srcs)
                   : anything;
    }
}

static bool is_likely_divergent(const ir_function *f, const ir_inst *inst, ir_value at)
{
    unsigned properties = ir_op_table[inst->op].properties;
    if (properties & (IR_IS_PER_LANE | IR_IS_UNIFORM))
        return properties & IR_IS_PER_LANE;
    if (!(properties & IR_IS_PURE)) {
        if (inst->op == ir_op_reduce && inst->imm.reduce.cluster >= f->target.wave_size)
            return false;
        if (inst->op == ir_op_atomic ||
            (inst->op == ir_op_load && inst->imm.memory.space == IR_SPACE_SCRATCH))
            return true;
    } else if (inst->op == ir_op_system_value) {
        return ir_varies_by_lane(inst->imm.index);
    } else if (inst->op == ir_op_argument) {
        return inst->imm.index < f->arguments.count && f->arguments.items[inst->imm.index].per_lane;
    }
    unsigned flags = 0;
    const ir_value *srcs = ir_srcs(f, inst);
    if (inst->op != ir_op_phi && inst->src_count <= IR_USUAL_SOURCES)
        return ir_flags_of_sources(f, srcs) & IR_LIKELY_DIVERGENT;
    for (uint32_t i = 0; i < inst->src_count; i++)
        flags |= srcs[i] < at ? ir_def(f, srcs[i])->flags : 0;
    return flags & IR_LIKELY_DIVERGENT;
}

void ir_derive_facts(const ir_function *f, ir_value at)
{
    ir_inst *inst = ir_def(f, at);
    if (ir_is_calculation(inst) && inst->src_count <= IR_USUAL_SOURCES)
        inst->flags |= ir_flags_of_sources(f, ir_srcs(f, inst)) & IR_LIKELY_DIVERGENT;
    else if (is_likely_divergent(f, inst, at))
        inst->flags |= IR_LIKELY_DIVERGENT;
    if (inst->size == IR_VOID || inst->size > 4) {
        inst->bounds = anything;
        return;
    }
    ir_bounds bounds = of_word(f, inst, at);
    bounds.mask &= UINT32_MAX >> (32 - inst->size * 8);
    bounds.mask &= bounds.max ? UINT32_MAX >> (31 - highest_bit(bounds.max)) : 0;
    inst->bounds = (ir_bounds){MIN(bounds.max, bounds.mask), bounds.mask};
}
