/* The built-in inputs that have no slot, from the IR's system values. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

ir_value spirv_system_value(spirv_translator *t, ir_system_value_kind kind)
{
    ir_imm imm = {0};
    imm.index = kind;
    return ir_build(t->b, ir_op_system_value, ir_system_value_size(kind), NULL, 0, imm);
}

static ir_value lane_id(ir_builder *b)
{
    return ir_build(b, ir_op_lane_id, 4, NULL, 0, (ir_imm){0});
}

static ir_value global_id(spirv_translator *t, uint32_t axis)
{
    ir_builder *b = t->b;
    ir_value group = spirv_system_value(t, IR_WORKGROUP_ID_X + axis);
    ir_value first = with_int(b, ir_op_imul, group, t->f->workgroup_size[axis]);
    return ir_binary(b, ir_op_iadd, first, spirv_system_value(t, IR_LOCAL_ID_X + axis));
}

/* A Subgroup*Mask in 64 bits. It is made at the width of the wave, so no bit beyond that is set. */
static ir_value lane_mask(spirv_translator *t, uint32_t built_in)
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

static ir_value third_tess_coord(spirv_translator *t)
{
    ir_builder *b = t->b;
    ir_imm imm = {0};

    if (t->f->graphics->domain)
        return ir_build_third_tess_coord(b, t->f->graphics->domain);
    imm.io = (ir_io){.slot = IR_IO_BARYCENTRIC, .component = 2, .slot_count = 1};
    return ir_build(b, ir_op_input, 4, (ir_value[]){IR_NONE, IR_NONE}, 2, imm);
}

/* A built-in that is a run of system values, and zero beyond them. */
typedef struct plain_built_in {
    uint32_t built_in;
    uint8_t first, count, stages;
} plain_built_in;

static const plain_built_in plain_built_ins[] = {
    {SpvBuiltInLocalInvocationId, IR_LOCAL_ID_X, 3, SPIRV_COMPUTE},
    {SpvBuiltInWorkgroupId, IR_WORKGROUP_ID_X, 3, SPIRV_COMPUTE},
    {SpvBuiltInNumWorkgroups, IR_WORKGROUP_COUNT_X, 3, SPIRV_COMPUTE},
    {SpvBuiltInLocalInvocationIndex, IR_LOCAL_INDEX, 1, SPIRV_COMPUTE},
    {SpvBuiltInSubgroupId, IR_SUBGROUP_ID, 1, SPIRV_COMPUTE},
    {SpvBuiltInVertexIndex, IR_VERTEX_INDEX, 1, SPIRV_VERTEX},
    {SpvBuiltInInstanceIndex, IR_INSTANCE_INDEX, 1, SPIRV_VERTEX},
    {SpvBuiltInBaseVertex, IR_BASE_VERTEX, 1, SPIRV_VERTEX},
    {SpvBuiltInBaseInstance, IR_BASE_INSTANCE, 1, SPIRV_VERTEX},
    {SpvBuiltInDrawIndex, IR_DRAW_INDEX, 1, SPIRV_VERTEX},
    {SpvBuiltInViewIndex, IR_VIEW_INDEX, 1, SPIRV_VERTEX | SPIRV_READS_VERTICES | SPIRV_FRAGMENT},
    {SpvBuiltInPrimitiveId, IR_PRIMITIVE_ID, 1, SPIRV_READS_VERTICES},
    {SpvBuiltInInvocationId, IR_INVOCATION_ID, 1, SPIRV_CONTROL | SPIRV_GEOMETRY},
    {SpvBuiltInPatchVertices, IR_PATCH_VERTICES, 1, SPIRV_CONTROL | SPIRV_EVALUATION},
    {SpvBuiltInTessCoord, IR_TESS_COORD_U, 2, SPIRV_EVALUATION},
    {SpvBuiltInFragCoord, IR_FRAG_COORD_X, 4, SPIRV_FRAGMENT},
    {SpvBuiltInLayer, IR_FRAGMENT_LAYER, 1, SPIRV_FRAGMENT},
    {SpvBuiltInSampleId, IR_SAMPLE_ID, 1, SPIRV_FRAGMENT},
    {SpvBuiltInSamplePosition, IR_SAMPLE_POSITION_X, 2, SPIRV_FRAGMENT},
    {SpvBuiltInSampleMask, IR_SAMPLE_MASK, 1, SPIRV_FRAGMENT},
    {SpvBuiltInShadingRateKHR, IR_SHADING_RATE, 1, SPIRV_FRAGMENT},
    {SpvBuiltInFrontFacing, IR_FRONT_FACING, 1, SPIRV_FRAGMENT},
};

/* Each of these returns IR_NONE for a built-in that is not of its kind. */

static ir_value read_plain(spirv_translator *t, uint32_t built_in, uint32_t component)
{
    for (size_t i = 0; i < COUNT_OF(plain_built_ins); i++) {
        const plain_built_in *row = &plain_built_ins[i];
        if (row->built_in != built_in || !(row->stages >> t->stage & 1))
            continue;
        if (built_in == SpvBuiltInSampleId || built_in == SpvBuiltInSamplePosition)
            t->f->graphics->shades_samples = true;
        if (component < row->count)
            return spirv_system_value(t, row->first + component);
        return built_in == SpvBuiltInTessCoord ? third_tess_coord(t) : ir_u32(t->b, 0);
    }
    return IR_NONE;
}

static ir_value read_of_workgroup(spirv_translator *t, uint32_t built_in, uint32_t axis)
{
    const uint32_t *size = t->f->workgroup_size;

    switch (t->stage == WAVEC_STAGE_COMPUTE ? built_in : SpvBuiltInMax) {
    case SpvBuiltInGlobalInvocationId: return global_id(t, axis);
    case SpvBuiltInWorkgroupSize: return ir_u32(t->b, size[axis]);
    case SpvBuiltInNumSubgroups:
        return ir_u32(t->b, div_round_up(size[0] * size[1] * size[2], t->f->target.wave_size));
    default: return IR_NONE;
    }
}

static ir_value read_of_wave(spirv_translator *t, uint32_t built_in, uint32_t component)
{
    ir_builder *b = t->b;

    switch (built_in) {
    case SpvBuiltInSubgroupLocalInvocationId: return lane_id(b);
    case SpvBuiltInSubgroupSize: return ir_u32(b, t->f->target.wave_size);
    case SpvBuiltInDeviceIndex: return ir_u32(b, 0);
    case SpvBuiltInHelperInvocation: return t->alive_slot ? invert(b, spirv_is_alive(t)) : IR_NONE;
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return component < 2 ? ir_extract(b, lane_mask(t, built_in), 4 * component, 4)
                             : ir_u32(b, 0);
    default: return IR_NONE;
    }
}

ir_value spirv_built_in(spirv_translator *t, uint32_t built_in, uint32_t component)
{
    ir_value value = read_plain(t, built_in, component);
    if (!value)
        value = read_of_workgroup(t, built_in, MIN(component, 2));
    if (!value)
        value = read_of_wave(t, built_in, component);
    if (!value)
        spirv_unsupported(t, "inputs of built-in %u in this stage", built_in);
    return value;
}
