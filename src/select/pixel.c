/* Select the operations of ir/pixel.h. */
#include "ir/pixel.h"
#include "isa/launch_registers.h"
#include "select/selector.h"

static mir_inst_array *entry_block(selector *s)
{
    return s->block ? &s->program->blocks.items[0].insts : &s->filled;
}

/* Helper lanes wake in p_start itself, so that no copy or spill of an argument can miss them. */
static mir_operand select_whole_quads(selector *s, ir_value value)
{
    mir_inst **start = entry_block(s)->items;
    unsigned count = (*start)->def_count, reg = ISA_SGPR0;
    mir_inst *longer = mir_new_inst(s->program, p_start, count + 1, 0);
    for (unsigned i = 0; i < count; i++) {
        mir_operand def = mir_defs(longer)[i] = mir_defs(*start)[i];
        reg = mir_is_vgpr(def) ? reg : MAX(reg, def.reg / 4u + mir_dwords(def));
    }
    mir_operand covered = mir_new_mask(s->program);
    mir_defs(longer)[count] = mir_fixed(covered, align_up(reg, mir_dwords(covered)));
    longer->mods.imm = MIR_STARTS_QUADS;
    *start = longer;
    s->kept_lanes = value;
    return covered;
}

/* Whether a boolean is known to be false in the inactive lanes. */
static bool is_within_exec(const selector *s, ir_value value)
{
    enum { MAX_STEPS = 8 };
    const ir_function *f = s->f;
    for (unsigned step = 0; step < MAX_STEPS && sel_sees(s, value, ir_op_and); step++) {
        if (value == s->kept_lanes || ir_src(f, value, 1) == s->kept_lanes)
            return true;
        value = ir_src(f, value, 0);
    }
    return value == s->kept_lanes;
}

/* The exports of a dual source read inactive lanes too, which a later reload would not fill. */
static void hold_dual_sources(selector *s, const ir_inst *set_lanes)
{
    enum { MOST = 3 * 4 }; /* with depth, lest its reload displace them */
    mir_operand held[MOST];
    unsigned count = 0;
    bool is_dual = false;
    const ir_inst *end = s->f->insts.items + s->f->insts.count;
    for (const ir_inst *next = set_lanes + 1; next != end && next->op == ir_op_export; next++) {
        is_dual |= next->imm.export.target == ISA_TARGET_DUAL_SOURCE;
        for (unsigned i = 0; i < 4 && count < MOST; i++) {
            held[count] = s->values[ir_srcs(s->f, next)[i]].operand;
            count += mir_is_vgpr(held[count]);
        }
    }
    if (is_dual)
        sel_emit(s, p_hold, MIR_EMPTY, (mir_list){held, count});
}

static void select_set_lanes(selector *s, const ir_inst *inst)
{
    ir_value condition = ir_srcs(s->f, inst)[0];
    uint64_t always;
    if (sel_match_const(s, condition, &always) && always)
        return;
    /* A block that began in a construct runs on past its end, if nothing else arrives there. */
    if (!s->program->blocks.items[s->block].top_level)
        sel_split_block(s);
    mir_operand mask = sel_operand(s, condition), any;
    bool by_quad = inst->imm.index & IR_LANES_BY_QUAD, is_subset = is_within_exec(s, condition);
    if (by_quad && !is_subset) {
        mask = sel_active_bits(s, mask, &any);
        if (sel_is_divergent(s, condition))
            s->values[condition] = (sel_value){.operand = mask, .divergent = true};
    }
    s->kept_lanes = is_subset || (by_quad && sel_is_divergent(s, condition)) ? condition : IR_NONE;

    hold_dual_sources(s, inst);
    mir_inst *keep = sel_emit(s, p_keep_lanes, MIR_EMPTY, MIR_LIST(mask));
    keep->mods.imm = (by_quad ? MIR_KEEPS_QUADS : 0) | (is_subset ? MIR_KEEPS_SUBSET : 0) |
                     (inst->imm.index & IR_LANES_MAY_VANISH ? MIR_MAY_EXIT : 0) |
                     (inst->imm.index & IR_LANES_END_IN_DEPTH ? MIR_EXITS_BY_DEPTH : 0);
    sel_split_block(s);
}

/* Nothing else in a pixel shader needs M0, so the primitive mask goes there once, at the start. */
static mir_operand primitive_mask(selector *s, ir_value argument)
{
    if (s->primitive_mask.kind == MIR_UNUSED) {
        s->primitive_mask = mir_fixed(mir_new_temp(s->program, MIR_SGPR, 4), ISA_M0);
        mir_inst_array *insts = entry_block(s);
        uint32_t place = 1 + (insts->count > 1 && insts->items[1]->op == p_scratch_setup);
        ARRAY_RESERVE(s->program->arena, insts, 1);
        mir_inst **at = insts->items + place;
        memmove(at + 1, at, (insts->count++ - place) * sizeof *at);
        *at = mir_make(s->program, p_copy, MIR_LIST(s->primitive_mask),
                       MIR_LIST(s->arguments[ir_def(s->f, argument)->imm.index]));
    }
    return s->primitive_mask;
}

/* The last source is the primitive mask. */
static mir_inst *read_attribute(selector *s, isa_op op, unsigned bytes, const ir_inst *inst,
                                mir_list srcs)
{
    mir_inst *read = sel_emit(s, op, MIR_LIST(mir_new_temp(s->program, MIR_VGPR, bytes)), srcs);
    read->mods.valu.interp.attribute = (uint8_t)(inst->imm.index / 4);
    read->mods.valu.interp.channel = inst->imm.index % 4;
    return read;
}

static mir_operand select_parameter(selector *s, ir_value value, const ir_inst *inst)
{
    const ir_value *srcs = ir_srcs(s->f, inst);
    uint64_t which = ir_def(s->f, srcs[1])->imm.bits;
    isa_op op = which == IR_P_ALL ? lds_param_load : v_interp_mov_f32;
    if (!isa_has_op(s->chip, op) || !ir_is(s->f, srcs[0], ir_op_argument))
        sel_fail(s, value);
    mir_operand operands[2] = {0};
    operands[isa_info(op)->src_count] = primitive_mask(s, srcs[0]);
    mir_inst *read =
        read_attribute(s, op, 4, inst, (mir_list){operands, isa_info(op)->src_count + 1u});
    if (which == IR_P_ALL) {
        read->flags |= MIR_READ_ONLY;
        read->mods.valu.interp.wait_vdst = 15; /* for nothing, until a hazard is found */
        read->mods.valu.interp.wait_vsrc = s->chip->generation >= GFX12;
    } else {
        read->mods.valu.interp.parameter = which & 3;
    }
    return mir_defs(read)[0];
}

static mir_operand weigh_quad(selector *s, isa_op op, unsigned bytes, mir_list srcs)
{
    mir_inst *step = sel_emit(s, op, MIR_LIST(mir_new_temp(s->program, MIR_VGPR, bytes)), srcs);
    step->mods.valu.interp.wait_exp = 7; /* for nothing, until the waits are known */
    return mir_defs(step)[0];
}

static mir_operand select_weigh(selector *s, ir_value value, const ir_inst *inst)
{
    const ir_value *srcs = ir_srcs(s->f, inst);
    bool is_half = inst->size == 2;
    mir_operand i = sel_vector(s, srcs[1]), j = sel_vector(s, srcs[2]);
    if (isa_has_op(s->chip, lds_param_load)) {
        mir_operand p = sel_vector(s, srcs[0]);
        mir_operand part =
            weigh_quad(s, is_half ? v_interp_p10_f16_f32 : v_interp_p10_f32, 4, MIR_LIST(p, i, p));
        return weigh_quad(s, is_half ? v_interp_p2_f16_f32 : v_interp_p2_f32, inst->size,
                          MIR_LIST(p, j, part));
    }
    isa_op first = is_half ? v_interp_p1ll_f16 : v_interp_p1_f32;
    if (!isa_has_op(s->chip, first) || !ir_is(s->f, srcs[0], ir_op_argument))
        sel_fail(s, value);
    mir_operand mask = primitive_mask(s, srcs[0]);
    mir_operand part = mir_defs(read_attribute(s, first, 4, inst, MIR_LIST(i, mask)))[0];
    return mir_defs(read_attribute(s, is_half ? v_interp_p2_f16 : v_interp_p2_lds_f32, inst->size,
                                   inst, MIR_LIST(j, part, mask)))[0];
}

/* An undefined channel repeats the other, which keeps the short encoding. */
static mir_operand select_pack(selector *s, const ir_inst *inst)
{
    ir_value srcs[2] = {ir_srcs(s->f, inst)[0], ir_srcs(s->f, inst)[1]};
    for (unsigned i = 0; i < 2; i++)
        srcs[i] = ir_is(s->f, srcs[i], ir_op_undef) ? srcs[!i] : srcs[i];
    isa_op op = isa_packing_opcode(ISA_EXPORT_FP16 + inst->imm.index);
    if (inst->imm.index >= IR_PACK_UINT)
        return SEL_VALU(s, op, 4, sel_operand(s, srcs[0]), sel_operand(s, srcs[1]));
    return sel_finish_valu(s, sel_new_float_inst(s, op, 4, srcs, 2));
}

static void select_jump(selector *s, const ir_inst *inst)
{
    const ir_value *srcs = ir_srcs(s->f, inst);
    unsigned count = inst->src_count - 1;
    mir_operand operands[IR_MAX_SIZE];
    operands[0] = sel_to_sgprs(s, sel_scalar(s, srcs[0]));
    mir_inst *copy = mir_new_inst(s->program, p_copy, count, count);
    for (unsigned i = 0; i < count; i++) {
        mir_srcs(copy)[i] = sel_operand(s, srcs[i + 1]);
        mir_defs(copy)[i] = operands[i + 1] =
            mir_fixed(mir_new_temp(s->program, MIR_VGPR, 4), ISA_VGPR0 + i);
    }
    if (count)
        sel_append(s, copy);
    sel_end_path(s, p_jump, (mir_list){operands, count + 1});
}

void sel_pixel_op(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    switch (inst->op) {
    case ir_op_set_lanes: select_set_lanes(s, inst); break;
    case ir_op_jump: select_jump(s, inst); break;
    case ir_op_whole_quads: sel_define(s, value, select_whole_quads(s, value)); break;
    case ir_op_parameter: sel_define(s, value, select_parameter(s, value, inst)); break;
    case ir_op_weigh: sel_define(s, value, select_weigh(s, value, inst)); break;
    default: sel_define(s, value, select_pack(s, inst)); break;
    }
}
