/* The end of a fragment shader: its exports, or the jump to the epilog that does them. */
#include "stage/fragment/fragment.h"

static fragment_output find_output(const fragment_lowering *l, ir_io io)
{
    if (io.slot == IR_IO_DUAL_SOURCE)
        return FRAGMENT_SECOND_COLOR + io.component;
    if (io.slot >= IR_IO_DEPTH)
        return FRAGMENT_DEPTH + io.slot - IR_IO_DEPTH;
    if (io.slot >= WAVEC_MAX_COLOR_TARGETS)
        fail_with(l->pipeline->arena->failure, WAVEC_UNSUPPORTED,
                  "a fragment shader writes location %u, and there are %d colour targets", io.slot,
                  WAVEC_MAX_COLOR_TARGETS);
    return 4 * io.slot + io.component;
}

void stage_survey_output(fragment_lowering *l, ir_io io)
{
    fragment_outputs *outputs = &l->shader->linkage.outputs;
    fragment_output output = find_output(l, io);
    outputs->written |= UINT64_C(1) << output;
    l->output_numbers[output] = io.number;
    if (output < FRAGMENT_SECOND_COLOR && io.number != IR_NUMBER_FLOAT)
        outputs->integer_targets |= 1u << io.slot;
}

void stage_keep_output(fragment_lowering *l, ir_io io, ir_value value)
{
    l->outputs[find_output(l, io)] = value;
}

/* In 32 bits, or IR_NONE. */
static ir_value read_output(const fragment_lowering *l, ir_builder *b, fragment_output output)
{
    static const uint16_t widenings[] = {[IR_NUMBER_FLOAT] = ir_op_f2f,
                                         [IR_NUMBER_UINT] = ir_op_zext,
                                         [IR_NUMBER_SINT] = ir_op_sext};
    ir_value value = l->outputs[output];
    return value ? ir_convert(b, widenings[l->output_numbers[output]], 4, value) : IR_NONE;
}

static ir_value clamp_integer(ir_builder *b, ir_value x, unsigned bits, bool is_signed)
{
    uint64_t most = low_bits(bits - is_signed);
    if (!is_signed)
        return ir_binary_imm(b, ir_op_umin, x, most);
    return ir_binary_imm(b, ir_op_smax, ir_binary_imm(b, ir_op_smin, x, most), (uint32_t)~most);
}

/* The half that an output is without any instruction, or IR_NONE. */
static ir_value as_half(ir_builder *b, ir_value value)
{
    if (!value)
        return ir_undef(b, 2);
    if (ir_size(b->function, value) == 2)
        return value;
    return ir_is(b->function, value, ir_op_const) ? ir_unary(b, ir_op_f2f16_rtz, value) : IR_NONE;
}

static ir_value pack_channels(const fragment_lowering *l, ir_builder *b, const fragment_export *e,
                              unsigned first)
{
    const uint8_t *outputs = e->outputs + first;
    if (!l->outputs[outputs[0]] && !l->outputs[outputs[1]])
        return IR_NONE;
    if (e->format == ISA_EXPORT_FP16) {
        ir_value low = as_half(b, l->outputs[outputs[0]]),
                 high = as_half(b, l->outputs[outputs[1]]);
        if (!low && !l->outputs[outputs[1]])
            low = ir_unary(b, ir_op_f2f16_rtz, l->outputs[outputs[0]]);
        if (low && high)
            return ir_pair(b, low, high);
    }
    ir_value channels[2];
    for (unsigned i = 0; i < 2; i++) {
        ir_value channel = read_output(l, b, outputs[i]);
        if (channel && e->bits[first + i])
            channel = clamp_integer(b, channel, e->bits[first + i], e->format == ISA_EXPORT_SINT16);
        channels[i] = channel ? channel : ir_undef(b, 4);
    }
    return ir_build(b, ir_op_pack_channels, 4, channels, 2,
                    (ir_imm){.bits = stage_export_packing(e)});
}

static void gather_sources(const fragment_lowering *l, ir_builder *b, const fragment_export *e,
                           ir_value sources[4])
{
    for (unsigned i = 0; i < 4; i++) {
        if (stage_export_is_packed(e))
            sources[i] = i < 2 ? pack_channels(l, b, e, 2 * i) : IR_NONE;
        else
            sources[i] = read_output(l, b, e->outputs[i]);
    }
}

/* The first export takes both colours of each even lane, and the second those of the odd one. */
static void interleave(ir_builder *b, ir_value first[4], ir_value second[4])
{
    ir_value is_even = ir_unary(b, ir_op_lane_bit, ir_const(b, 8, UINT64_MAX / 3));
    for (unsigned i = 0; i < 4; i++) {
        if (!first[i])
            continue;
        ir_value other_first = fragment_swizzle(b, first[i], 3, 0, 1);
        ir_value other_second = fragment_swizzle(b, second[i], 3, 0, 1);
        first[i] = ir_ternary(b, ir_op_select, is_even, first[i], other_second);
        second[i] = ir_ternary(b, ir_op_select, is_even, other_first, second[i]);
    }
}

static void drop_dead_lanes(const fragment_lowering *l, ir_builder *b)
{
    if (l->survivors)
        ir_build(b, ir_op_set_lanes, IR_VOID, &l->survivors, 1, (ir_imm){0});
}

void stage_export_outputs(const fragment_lowering *l, ir_builder *b)
{
    const fragment_export_plan *plan = &l->shader->plan;
    ir_value sources[COUNT_OF(plan->exports)][4];
    for (uint32_t i = 0; i < plan->count; i++)
        gather_sources(l, b, &plan->exports[i], sources[i]);
    if (plan->interleaves)
        interleave(b, sources[plan->count - 2], sources[plan->count - 1]);
    drop_dead_lanes(l, b);
    for (uint32_t i = 0; i < plan->count; i++) {
        const fragment_export *e = &plan->exports[i];
        bool is_last = i + 1 == plan->count;
        ir_imm imm = {0};
        imm.export = (ir_export){e->target, is_last, is_last, stage_export_is_packed(e)};
        ir_build(b, ir_op_export, IR_VOID, sources[i], 4, imm);
    }
}

void stage_jump_to_epilog(const fragment_lowering *l, ir_builder *b)
{
    ir_value srcs[1 + FRAGMENT_OUTPUT_COUNT];
    unsigned count = 0;
    ir_value low = stage_read_argument(b, l->epilog);
    srcs[count++] = ir_pair(b, low, ir_u32(b, l->stage.options->address_high));
    for (uint64_t rest = l->shader->linkage.outputs.written; rest; rest &= rest - 1) {
        ir_value value = read_output(l, b, lowest_bit(rest));
        srcs[count++] = value ? value : ir_undef(b, 4);
    }
    drop_dead_lanes(l, b);
    ir_build(b, ir_op_jump, IR_VOID, srcs, count, (ir_imm){0});
}
