/* The built-in inputs of a compute shader, from the IR's few system values. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

static ir_value system_value(ir_builder *b, uint32_t kind)
{
    ir_imm imm = {0};
    imm.index = kind;
    return ir_build(b, ir_op_system_value, 4, NULL, 0, imm);
}

static ir_value lane_id(ir_builder *b)
{
    return ir_build(b, ir_op_lane_id, 4, NULL, 0, (ir_imm){0});
}

static ir_value global_id(spirv_translator *t, uint32_t axis)
{
    ir_builder *b = t->b;
    ir_value group = system_value(b, IR_WORKGROUP_ID_X + axis);
    ir_value first = with_int(b, ir_op_imul, group, t->f->workgroup_size[axis]);
    return ir_binary(b, ir_op_iadd, first, system_value(b, IR_LOCAL_ID_X + axis));
}

/* Worked out at the width of the wave, so that no bit beyond it is set. */
ir_value spirv_lane_mask(spirv_translator *t, uint32_t built_in)
{
    ir_builder *b = t->b;
    bool takes_own = built_in == SpvBuiltInSubgroupGeMask || built_in == SpvBuiltInSubgroupLtMask;
    uint64_t pattern = built_in == SpvBuiltInSubgroupEqMask ? 1 : takes_own ? ~0ull : ~1ull;
    ir_value at_lane_zero = ir_const(b, t->f->target.wave_size / 8, pattern);
    ir_value mask = ir_binary(b, ir_op_shl, at_lane_zero, lane_id(b));

    if (built_in == SpvBuiltInSubgroupLtMask || built_in == SpvBuiltInSubgroupLeMask)
        mask = invert(b, mask);
    return ir_convert(b, ir_op_zext, 8, mask);
}

ir_value spirv_built_in(spirv_translator *t, uint32_t built_in, uint32_t component)
{
    ir_builder *b = t->b;
    const uint32_t *size = t->f->workgroup_size;
    uint32_t wave_size = t->f->target.wave_size;
    uint32_t axis = MIN(component, 2);

    switch (built_in) {
    case SpvBuiltInLocalInvocationId: return system_value(b, IR_LOCAL_ID_X + axis);
    case SpvBuiltInWorkgroupId: return system_value(b, IR_WORKGROUP_ID_X + axis);
    case SpvBuiltInNumWorkgroups: return system_value(b, IR_WORKGROUP_COUNT_X + axis);
    case SpvBuiltInGlobalInvocationId: return global_id(t, axis);
    case SpvBuiltInWorkgroupSize: return ir_u32(b, size[axis]);
    case SpvBuiltInLocalInvocationIndex: return system_value(b, IR_LOCAL_INDEX);
    case SpvBuiltInSubgroupId: return system_value(b, IR_SUBGROUP_ID);
    case SpvBuiltInSubgroupLocalInvocationId: return lane_id(b);
    case SpvBuiltInSubgroupSize: return ir_u32(b, wave_size);
    case SpvBuiltInNumSubgroups:
        return ir_u32(b, div_round_up(size[0] * size[1] * size[2], wave_size));
    case SpvBuiltInDeviceIndex: return ir_u32(b, 0);
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return component < 2 ? ir_extract(b, spirv_lane_mask(t, built_in), 4 * component, 4)
                             : ir_u32(b, 0);
    case SpvBuiltInMax: spirv_invalid(t, "a compute shader has no inputs but built-ins");
    default: spirv_unsupported(t, "inputs of built-in %u", built_in);
    }
}
