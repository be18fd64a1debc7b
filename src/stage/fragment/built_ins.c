/* The built-in inputs of a fragment shader, which arrive in VGPRs that it must ask for. */
#include "stage/fragment/fragment.h"

/* The fields of ISA_ANCILLARY. A rate is 1 for two pixels along its axis, and 0 for one. */
enum { RATE_X_BIT = 2, RATE_Y_BIT = 4, SAMPLE_ID_SHIFT = 8, LAYER_SHIFT = 16 };

static const uint8_t holders[IR_SYSTEM_VALUE_COUNT] = {
    [IR_FRAG_COORD_X] = ISA_POS_X,          [IR_FRAG_COORD_Y] = ISA_POS_Y,
    [IR_FRAG_COORD_Z] = ISA_POS_Z,          [IR_FRAG_COORD_W] = ISA_POS_W,
    [IR_PIXEL_X] = ISA_POS_FIXED,           [IR_PIXEL_Y] = ISA_POS_FIXED,
    [IR_FRAGMENT_LAYER] = ISA_ANCILLARY,    [IR_SAMPLE_ID] = ISA_ANCILLARY,
    [IR_SAMPLE_POSITION_X] = ISA_POS_X,     [IR_SAMPLE_POSITION_Y] = ISA_POS_Y,
    [IR_SAMPLE_MASK] = ISA_SAMPLE_COVERAGE, [IR_SHADING_RATE] = ISA_ANCILLARY,
    [IR_FRONT_FACING] = ISA_FRONT_FACE,
};

void stage_survey_built_ins(fragment_lowering *l)
{
    for (uint64_t used = l->stage.system_values; used; used &= used - 1) {
        unsigned holder = holders[lowest_bit(used)];
        l->shader->pixel_inputs |= holder ? 1u << holder : 0;
    }
    if (stage_uses(&l->stage, IR_SAMPLE_MASK) && l->shader->shades_samples)
        l->shader->pixel_inputs |= 1u << ISA_ANCILLARY;
}

static ir_value read_sample_id(const fragment_lowering *l, ir_builder *b)
{
    return stage_read_bits(b, l->pixel_input[ISA_ANCILLARY], SAMPLE_ID_SHIFT, 4);
}

/* The hardware gives the whole pixel's coverage to each of its samples. */
static ir_value read_sample_mask(const fragment_lowering *l, ir_builder *b)
{
    ir_value coverage = stage_read_argument(b, l->pixel_input[ISA_SAMPLE_COVERAGE]);
    if (!l->shader->shades_samples)
        return coverage;
    ir_value own = ir_binary(b, ir_op_shl, ir_u32(b, 1), read_sample_id(l, b));
    return ir_binary(b, ir_op_and, coverage, own);
}

/* Vulkan has the logarithm of the height in bits 0 and 1, and of the width above them. */
static ir_value read_shading_rate(const fragment_lowering *l, ir_builder *b)
{
    if (l->chip->generation < GFX10_3)
        return ir_u32(b, 0);
    stage_argument ancillary = l->pixel_input[ISA_ANCILLARY];
    ir_value width =
        ir_binary_imm(b, ir_op_and, stage_read_argument(b, ancillary), 1 << RATE_X_BIT);
    return ir_binary(b, ir_op_or, width, stage_read_bits(b, ancillary, RATE_Y_BIT, 1));
}

ir_value stage_read_built_in(const fragment_lowering *l, ir_builder *b, ir_system_value_kind kind)
{
    stage_argument holder = l->pixel_input[holders[kind]];
    switch (kind) {
    case IR_IS_COVERED: return l->covered;
    case IR_VIEW_INDEX: return l->view_index ? stage_read_argument(b, l->view_index) : ir_u32(b, 0);
    case IR_FRAG_COORD_X:
    case IR_FRAG_COORD_Y:
    case IR_FRAG_COORD_Z: return stage_read_argument(b, holder);
    case IR_FRAG_COORD_W: return ir_unary(b, ir_op_frcp, stage_read_argument(b, holder));
    case IR_PIXEL_X:
    case IR_PIXEL_Y: return stage_read_bits(b, holder, 16 * (kind - IR_PIXEL_X), 16);
    case IR_FRAGMENT_LAYER:
        return stage_read_bits(b, holder, LAYER_SHIFT, l->chip->generation >= GFX12 ? 14 : 13);
    case IR_SAMPLE_ID: return read_sample_id(l, b);
    case IR_SAMPLE_POSITION_X:
    case IR_SAMPLE_POSITION_Y: return ir_unary(b, ir_op_ffract, stage_read_argument(b, holder));
    case IR_SAMPLE_MASK: return read_sample_mask(l, b);
    case IR_SHADING_RATE: return read_shading_rate(l, b);
    case IR_FRONT_FACING: {
        ir_value area = stage_read_argument(b, holder);
        return ir_binary(b, ir_op_flt, ir_float(b, 4, 0), area);
    }
    default:
        fail_with(b->function->arena->failure, WAVEC_UNSUPPORTED,
                  "a fragment shader reads a built-in of another stage");
    }
}
