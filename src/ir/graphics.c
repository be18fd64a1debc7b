#include "ir/graphics.h"

#include "wavec.h"

static void mark(uint8_t *masks, ir_io io)
{
    for (unsigned slot = io.slot; slot < io.slot + MAX(io.slot_count, 1u); slot++)
        masks[slot] |= 1u << io.component;
}

void ir_find_io_usage(const ir_function *f, ir_io_usage *usage)
{
    *usage = (ir_io_usage){0};
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (inst->op == ir_op_input || inst->op == ir_op_interpolate)
            mark(usage->inputs, inst->imm.io);
        else if (inst->op == ir_op_store_output)
            mark(usage->outputs, inst->imm.io);
        else if (inst->op == ir_op_load_output)
            mark(usage->loaded_outputs, inst->imm.io);
    }
}

ir_value ir_build_third_tess_coord(ir_builder *b, ir_primitive domain)
{
    uint8_t flags = b->float_flags;
    ir_value rest = ir_float(b, 4, domain == IR_TRIANGLES);

    b->float_flags = IR_EXACT; /* so that neighbouring patches agree */
    for (unsigned axis = 0; domain == IR_TRIANGLES && axis < 2; axis++) {
        ir_imm imm = {0};
        imm.index = IR_TESS_COORD_U + axis;
        ir_value coordinate = ir_build(b, ir_op_system_value, 4, NULL, 0, imm);
        rest = ir_binary(b, ir_op_fadd, rest, ir_unary(b, ir_op_fneg, coordinate));
    }
    b->float_flags = flags;
    return rest;
}

static bool is_word_or_none(const ir_function *f, ir_value value)
{
    return !value || ir_size(f, value) == 4;
}

static bool has_right_sources(const ir_function *f, const ir_inst *inst)
{
    const ir_value *srcs = ir_srcs(f, inst);
    ir_io io = inst->imm.io;
    unsigned size = inst->op == ir_op_store_output ? ir_size(f, srcs[2]) : inst->size;

    if (size != 2 && size != 4)
        return false;
    if (inst->op == ir_op_interpolate)
        return ir_size(f, srcs[0]) == (io.place == IR_AT_OFFSET   ? 8
                                       : io.place == IR_AT_SAMPLE ? 4
                                                                  : 0);
    return is_word_or_none(f, srcs[0]) && is_word_or_none(f, srcs[1]);
}

static bool suits_stage(ir_op op, wavec_stage stage)
{
    switch (op) {
    case ir_op_interpolate:
    case ir_op_keep_lanes: return stage == WAVEC_STAGE_FRAGMENT;
    case ir_op_load_output: return stage == WAVEC_STAGE_TESSELLATION_CONTROL;
    case ir_op_emit_vertex:
    case ir_op_end_primitive: return stage == WAVEC_STAGE_GEOMETRY;
    default: return stage != WAVEC_STAGE_COMPUTE;
    }
}

const char *ir_check_stage_op(const ir_function *f, const ir_inst *inst)
{
    const ir_value *srcs = ir_srcs(f, inst);
    ir_io io = inst->imm.io;

    for (uint32_t i = 0; i < inst->src_count; i++) {
        if (srcs[i] >= f->insts.count || (srcs[i] && !ir_size(f, srcs[i])))
            return "a source is not a value";
    }
    if (!suits_stage(inst->op, f->graphics ? f->graphics->stage : WAVEC_STAGE_COMPUTE))
        return "the stage has no such operation";
    if (!ir_is_io(inst) || inst->op == ir_op_store_output ? inst->size : !inst->size)
        return "the result has the wrong size";
    if (inst->op == ir_op_emit_vertex)
        return ir_size(f, srcs[0]) == 4 && ir_size(f, srcs[1]) == 4 ? NULL : "it takes two counts";
    if (!ir_is_io(inst))
        return !inst->src_count || ir_size(f, srcs[0]) == IR_BOOL ? NULL : "it takes a boolean";
    if (io.slot + MAX(io.slot_count, 1) > IR_IO_COUNT || io.component > 3)
        return "there is no such slot or component";
    return has_right_sources(f, inst) ? NULL : "the sizes or attributes do not suit the operation";
}
