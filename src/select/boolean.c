/* Select compares, logic on booleans, and choices by them.
 *
 * Every boolean gets a lane mask. A uniform one is wanted in SCC instead, where nothing can stay
 * for long, so its compare is made again at each use; the mask then usually dies unused. */
#include "select/selector.h"

/* Opcodes for 16, 32 and 64 bits. */
typedef struct compare_rule {
    uint16_t vector[3], scalar[3];
} compare_rule;

static const compare_rule rules[IR_OP_COUNT] = {
    [ir_op_ieq] = {{v_cmp_eq_u16, v_cmp_eq_u32, v_cmp_eq_u64}, {0, s_cmp_eq_u32, s_cmp_eq_u64}},
    [ir_op_ine] = {{v_cmp_ne_u16, v_cmp_ne_u32, v_cmp_ne_u64}, {0, s_cmp_lg_u32, s_cmp_lg_u64}},
    [ir_op_ult] = {{v_cmp_lt_u16, v_cmp_lt_u32, v_cmp_lt_u64}, {0, s_cmp_lt_u32}},
    [ir_op_uge] = {{v_cmp_ge_u16, v_cmp_ge_u32, v_cmp_ge_u64}, {0, s_cmp_ge_u32}},
    [ir_op_slt] = {{v_cmp_lt_i16, v_cmp_lt_i32, v_cmp_lt_i64}, {0, s_cmp_lt_i32}},
    [ir_op_sge] = {{v_cmp_ge_i16, v_cmp_ge_i32, v_cmp_ge_i64}, {0, s_cmp_ge_i32}},
    [ir_op_feq] = {{v_cmp_eq_f16, v_cmp_eq_f32, v_cmp_eq_f64}, {s_cmp_eq_f16, s_cmp_eq_f32}},
    [ir_op_flg] = {{v_cmp_lg_f16, v_cmp_lg_f32, v_cmp_lg_f64}, {s_cmp_lg_f16, s_cmp_lg_f32}},
    [ir_op_flt] = {{v_cmp_lt_f16, v_cmp_lt_f32, v_cmp_lt_f64}, {s_cmp_lt_f16, s_cmp_lt_f32}},
    [ir_op_fge] = {{v_cmp_ge_f16, v_cmp_ge_f32, v_cmp_ge_f64}, {s_cmp_ge_f16, s_cmp_ge_f32}},
    [ir_op_fordered] = {{v_cmp_o_f16, v_cmp_o_f32, v_cmp_o_f64}, {s_cmp_o_f16, s_cmp_o_f32}},
};

static mir_operand scc_of(const mir_inst *inst)
{
    return mir_defs(inst)[inst->def_count - 1];
}

static mir_operand remember_scc(selector *s, ir_value value, mir_operand scc)
{
    s->scc_value = value;
    s->scc = scc;
    return scc;
}

static mir_operand mask_of_all(const selector *s, bool set)
{
    return mir_const(mir_mask_bytes(s->program), set ? UINT32_MAX : 0);
}

mir_operand sel_mask_from_scc(selector *s, ir_value value, mir_operand scc)
{
    s->values[value].all_or_none = true;
    remember_scc(s, value, scc);
    return SEL_SALU(s, MIR_MASK_OP(s->program, s_cselect), mir_mask_bytes(s->program),
                    mask_of_all(s, true), mask_of_all(s, false), scc);
}

mir_operand sel_active_bits(selector *s, mir_operand mask, mir_operand *any)
{
    mir_inst *inst = sel_emit_salu(s, MIR_MASK_OP(s->program, s_and), mir_mask_bytes(s->program),
                                   MIR_LIST(mask, mir_exec(s->program)));
    *any = scc_of(inst);
    return mir_defs(inst)[0];
}

/* The scalar opcode for a uniform compare, unless its sources are better left in VGPRs. */
static isa_op scalar_compare(const selector *s, const ir_inst *inst)
{
    if (inst->flags & IR_DIVERGENT || !rules[inst->op].vector[0])
        return isa_no_op;
    const ir_value *srcs = ir_srcs(s->f, inst);
    isa_op op = rules[inst->op].scalar[ir_size(s->f, srcs[0]) / 4];
    bool in_vgprs =
        mir_is_vgpr(s->values[srcs[0]].operand) || mir_is_vgpr(s->values[srcs[1]].operand);
    return op && !in_vgprs && isa_has_op(s->chip, op) ? op : isa_no_op;
}

static mir_operand emit_scalar_compare(selector *s, ir_value value, isa_op op)
{
    mir_operand x = sel_operand(s, ir_src(s->f, value, 0));
    mir_operand y = sel_operand(s, ir_src(s->f, value, 1));
    return scc_of(sel_emit_salu(s, op, 0, MIR_LIST(x, y)));
}

mir_operand sel_compare(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    isa_op scalar = scalar_compare(s, inst);
    if (scalar)
        return sel_mask_from_scc(s, value, emit_scalar_compare(s, value, scalar));

    isa_op op = rules[inst->op].vector[ir_size(s->f, ir_src(s->f, value, 0)) / 4];
    if (!op || !isa_has_op(s->chip, op))
        sel_fail(s, value);
    return sel_finish_valu(s, sel_new_float_inst(s, op, 0, ir_srcs(s->f, inst), 2));
}

static isa_op logic_opcode(const selector *s, ir_op op)
{
    switch (op) {
    case ir_op_and: return MIR_MASK_OP(s->program, s_and);
    case ir_op_or: return MIR_MASK_OP(s->program, s_or);
    case ir_op_xor: return MIR_MASK_OP(s->program, s_xor);
    case ir_op_not: return MIR_MASK_OP(s->program, s_not);
    default: return isa_no_op;
    }
}

static mir_inst *emit_logic(selector *s, const ir_inst *inst)
{
    mir_operand src[2];
    for (uint32_t i = 0; i < inst->src_count; i++)
        src[i] = sel_operand(s, ir_srcs(s->f, inst)[i]);
    return sel_emit_salu(s, logic_opcode(s, inst->op), mir_mask_bytes(s->program),
                         (mir_list){src, inst->src_count});
}

static bool is_all_or_none(const selector *s, ir_value value)
{
    return s->values[value].all_or_none || ir_is(s->f, value, ir_op_const);
}

mir_operand sel_logic(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    const ir_value *srcs = ir_srcs(s->f, inst);
    mir_inst *result = emit_logic(s, inst);
    if (is_all_or_none(s, srcs[0]) && is_all_or_none(s, srcs[inst->src_count - 1])) {
        s->values[value].all_or_none = true;
        remember_scc(s, value, scc_of(result));
    }
    return mir_defs(result)[0];
}

mir_operand sel_test(selector *s, ir_value condition, bool *inverted)
{
    *inverted = false;
    for (; sel_sees(s, condition, ir_op_not); condition = ir_src(s->f, condition, 0))
        *inverted = !*inverted;
    if (s->scc_value == condition)
        return s->scc;

    const ir_inst *inst = ir_def(s->f, condition);
    isa_op compare = scalar_compare(s, inst);
    mir_operand scc;
    if (compare)
        scc = emit_scalar_compare(s, condition, compare);
    else
        sel_active_bits(s, sel_operand(s, condition), &scc);
    return remember_scc(s, condition, scc);
}

static mir_operand choose_scalar(selector *s, ir_value condition, mir_operand yes, mir_operand no,
                                 unsigned bytes)
{
    bool inverted;
    mir_operand scc = sel_test(s, condition, &inverted);
    return SEL_SALU(s, bytes == 8 ? s_cselect_b64 : s_cselect_b32, bytes, inverted ? no : yes,
                    inverted ? yes : no, scc);
}

static mir_operand choose_lanes(selector *s, mir_operand condition, mir_operand yes, mir_operand no)
{
    unsigned bytes = mir_mask_bytes(s->program);
    yes = SEL_SALU(s, MIR_MASK_OP(s->program, s_and), bytes, yes, condition);
    no = SEL_SALU(s, MIR_MASK_OP(s->program, s_and_not1), bytes, no, condition);
    return SEL_SALU(s, MIR_MASK_OP(s->program, s_or), bytes, yes, no);
}

mir_operand sel_select(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    const ir_value *srcs = ir_srcs(s->f, inst);
    ir_value condition = srcs[0];
    bool uniform_condition = !sel_is_divergent(s, condition);
    mir_operand yes = sel_operand(s, srcs[1]), no = sel_operand(s, srcs[2]);

    if (inst->size == IR_BOOL && !uniform_condition)
        return choose_lanes(s, sel_operand(s, condition), yes, no);
    if (inst->size == IR_BOOL) {
        s->values[value].all_or_none = is_all_or_none(s, srcs[1]) && is_all_or_none(s, srcs[2]);
        return choose_scalar(s, condition, yes, no, mir_mask_bytes(s->program));
    }
    if (inst->size > 4)
        sel_fail(s, value);
    if (uniform_condition && sel_is_scalar(yes) && sel_is_scalar(no))
        return choose_scalar(s, condition, yes, no, 4);

    bool inverted = false;
    for (; sel_sees(s, condition, ir_op_not); condition = ir_src(s->f, condition, 0))
        inverted = !inverted;
    return SEL_VALU(s, v_cndmask_b32, inst->size, inverted ? yes : no, inverted ? no : yes,
                    sel_operand(s, condition));
}
