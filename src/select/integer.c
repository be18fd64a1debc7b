/* Select integer arithmetic. */
#include "select/selector.h"

/* An operation's opcodes for 16, 32 and 64 bits. Sixteen bits use a 32-bit opcode where that
 * gives the right low half whatever lies above it. */
typedef struct integer_rule {
    uint16_t vector[3], scalar[3];
    bool reversed; /* the vector opcodes take their two sources the other way round */
} integer_rule;

static const integer_rule rules[IR_OP_COUNT] = {
    [ir_op_iadd] = {{v_add_nc_u16, v_add_nc_u32}, {s_add_i32, s_add_i32}},
    [ir_op_isub] = {{v_sub_nc_u16, v_sub_nc_u32}, {s_sub_i32, s_sub_i32}},
    [ir_op_imul] = {{v_mul_lo_u16, v_mul_lo_u32}, {s_mul_i32, s_mul_i32}},
    [ir_op_umul24] = {{0, v_mul_u32_u24}, {0, s_mul_i32}},
    [ir_op_umul_high] = {{0, v_mul_hi_u32}, {0, s_mul_hi_u32}},
    [ir_op_smul_high] = {{0, v_mul_hi_i32}, {0, s_mul_hi_i32}},
    [ir_op_iabs] = {{0}, {0, s_abs_i32}},
    [ir_op_umin] = {{v_min_u16, v_min_u32}, {0, s_min_u32}},
    [ir_op_umax] = {{v_max_u16, v_max_u32}, {0, s_max_u32}},
    [ir_op_smin] = {{v_min_i16, v_min_i32}, {0, s_min_i32}},
    [ir_op_smax] = {{v_max_i16, v_max_i32}, {0, s_max_i32}},
    [ir_op_and] = {{v_and_b32, v_and_b32}, {s_and_b32, s_and_b32}},
    [ir_op_or] = {{v_or_b32, v_or_b32}, {s_or_b32, s_or_b32}},
    [ir_op_xor] = {{v_xor_b32, v_xor_b32}, {s_xor_b32, s_xor_b32}},
    [ir_op_not] = {{v_not_b32, v_not_b32}, {s_not_b32, s_not_b32}},
    [ir_op_shl] = {{v_lshlrev_b16, v_lshlrev_b32, v_lshlrev_b64},
                   {0, s_lshl_b32, s_lshl_b64},
                   true},
    [ir_op_ushr] = {{v_lshrrev_b16, v_lshrrev_b32, v_lshrrev_b64},
                    {0, s_lshr_b32, s_lshr_b64},
                    true},
    [ir_op_sshr] = {{v_ashrrev_i16, v_ashrrev_i32, v_ashrrev_i64},
                    {0, s_ashr_i32, s_ashr_i64},
                    true},
    [ir_op_ubfe] = {{0, v_bfe_u32}, {0, s_bfe_u32}},
    [ir_op_sbfe] = {{0, v_bfe_i32}, {0, s_bfe_i32}},
    [ir_op_bit_select] = {{0, v_bfi_b32}, {0, s_xor_b32}},
    [ir_op_align_bytes] = {{0, v_alignbyte_b32}},
    [ir_op_bit_reverse] = {{0, v_bfrev_b32}, {0, s_brev_b32}},
    [ir_op_bit_count] = {{0, v_bcnt_u32_b32}, {0, s_bcnt1_i32_b32}},
    [ir_op_ctz] = {{0, v_ctz_i32_b32}, {0, s_ctz_i32_b32}},
    [ir_op_clz] = {{0, v_clz_i32_u32}, {0, s_clz_i32_u32}},
    [ir_op_udot4x8] = {{0, v_dot4_u32_u8}},
    [ir_op_sdot4x8] = {{0, v_dot4_i32_i8}},
    [ir_op_sudot4x8] = {{0, v_dot4_i32_iu8}},
};

/* What stands in for an opcode on the chips that lack it. */
static const struct {
    uint16_t missing, substitute;
    bool unreversed;
} substitutes[] = {
    {v_add_nc_u32, v_add_co_u32, false}, {v_sub_nc_u32, v_sub_co_u32, false},
    {v_lshlrev_b64, v_lshl_b64, true},   {v_lshrrev_b64, v_lshr_b64, true},
    {v_ashrrev_i64, v_ashr_i64, true},   {v_dot4_i32_i8, v_dot4_i32_iu8, false},
};

static isa_op on_this_chip(const selector *s, isa_op op, bool *reversed)
{
    if (isa_has_op(s->chip, op))
        return op;
    for (size_t i = 0; i < COUNT_OF(substitutes); i++) {
        if (substitutes[i].missing == op) {
            *reversed &= !substitutes[i].unreversed;
            return substitutes[i].substitute;
        }
    }
    return isa_no_op;
}

mir_operand sel_add64(selector *s, const mir_operand x[2], const mir_operand y[2], bool subtract,
                      mir_operand result[2])
{
    if (sel_is_scalar(x[0]) && sel_is_scalar(x[1]) && sel_is_scalar(y[0]) && sel_is_scalar(y[1])) {
        mir_inst *low = sel_emit_salu(s, subtract ? s_sub_u32 : s_add_u32, 4, MIR_LIST(x[0], y[0]));
        result[0] = mir_defs(low)[0];
        result[1] =
            SEL_SALU(s, subtract ? s_subb_u32 : s_addc_u32, 4, x[1], y[1], mir_defs(low)[1]);
    } else {
        mir_inst *low =
            sel_emit_valu(s, subtract ? v_sub_co_u32 : v_add_co_u32, 4, MIR_LIST(x[0], y[0]));
        result[0] = mir_defs(low)[0];
        result[1] = SEL_VALU(s, subtract ? v_sub_co_ci_u32 : v_add_co_ci_u32, 4, x[1], y[1],
                             mir_defs(low)[1]);
    }
    return sel_join(s, (mir_list){result, 2});
}

static mir_operand select_add64(selector *s, ir_value value, bool uniform)
{
    mir_operand terms[2][2];
    for (unsigned i = 0; i < 4; i++) {
        mir_operand dword = sel_dword(s, ir_src(s->f, value, i / 2), i % 2);
        terms[i / 2][i % 2] = uniform ? sel_to_scalar(s, dword) : dword;
    }
    mir_operand *sum = ARENA_NEW(s->program->scratch, mir_operand, 2);
    s->values[value].dwords = sum;
    return sel_add64(s, terms[0], terms[1], ir_is(s->f, value, ir_op_isub), sum);
}

/* The scalar bit-field extracts take the offset in the low half of one source, the width above. */
static mir_operand pack_bit_field(selector *s, mir_operand offset, mir_operand width)
{
    offset = mir_is_temp(offset) ? SEL_SALU(s, s_and_b32, 4, offset, mir_u32(31))
                                 : mir_u32(offset.value & 31);
    if (mir_is_temp(width))
        width =
            SEL_SALU(s, s_lshl_b32, 4, SEL_SALU(s, s_and_b32, 4, width, mir_u32(31)), mir_u32(16));
    else
        width = mir_u32((width.value & 31) << 16);
    return sel_add(s, offset, width, true);
}

static mir_inst *select_scalar(selector *s, const ir_inst *inst, isa_op op)
{
    mir_operand src[3] = {0};
    for (uint32_t i = 0; i < inst->src_count; i++)
        src[i] = sel_scalar(s, ir_srcs(s->f, inst)[i]);

    if (inst->op == ir_op_ubfe || inst->op == ir_op_sbfe)
        return sel_emit_salu(s, op, 4, MIR_LIST(src[0], pack_bit_field(s, src[1], src[2])));
    if (inst->op == ir_op_bit_select) {
        mir_operand differences = SEL_SALU(s, s_xor_b32, 4, src[1], src[2]);
        mir_operand flips = SEL_SALU(s, s_and_b32, 4, differences, src[0]);
        return sel_emit_salu(s, s_xor_b32, 4, MIR_LIST(flips, src[2]));
    }
    return sel_emit_salu(s, op, inst->size, (mir_list){src, inst->src_count});
}

static mir_operand select_vector_abs(selector *s, mir_operand x)
{
    bool unused = false;
    mir_operand negated = SEL_VALU(s, on_this_chip(s, v_sub_nc_u32, &unused), 4, mir_u32(0), x);
    return SEL_VALU(s, v_max_i32, 4, x, negated);
}

static mir_inst *select_vector(selector *s, const ir_inst *inst, isa_op op, bool reversed)
{
    mir_operand src[3] = {mir_u32(0), mir_u32(0)}; /* v_bcnt adds a second source */
    for (uint32_t i = 0; i < inst->src_count; i++)
        src[reversed ? 1 - i : i] = sel_operand(s, ir_srcs(s->f, inst)[i]);

    mir_inst *result = sel_new_valu(s, op, inst->size, (mir_list){src, isa_info(op)->src_count});
    if (isa_info(op)->format == ISA_VOP3P)
        result->mods.valu.opsel_hi = 7;
    if (op == v_dot4_i32_iu8) /* neg marks the signed sources */
        result->mods.valu.neg = inst->op == ir_op_sdot4x8 ? 3 : 1;
    sel_finish_valu(s, result);
    return result;
}

mir_operand sel_integer_op(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    const integer_rule *rule = &rules[inst->op];
    unsigned width = ir_size(s->f, ir_src(s->f, value, 0)) / 4; /* 0 for bytes and halves */
    bool uniform = !(inst->flags & IR_DIVERGENT), reversed = rule->reversed;
    if (width > 2)
        sel_fail(s, value);
    if (width == 2 && (inst->op == ir_op_iadd || inst->op == ir_op_isub))
        return select_add64(s, value, uniform);

    mir_inst *result;
    if (uniform && rule->scalar[width] && isa_has_op(s->chip, rule->scalar[width])) {
        result = select_scalar(s, inst, rule->scalar[width]);
    } else if (inst->op == ir_op_iabs) {
        return select_vector_abs(s, sel_operand(s, ir_src(s->f, value, 0)));
    } else {
        isa_op op = rule->vector[width] ? on_this_chip(s, rule->vector[width], &reversed) : 0;
        if (!op)
            sel_fail(s, value);
        result = select_vector(s, inst, op, reversed);
    }
    if (inst->flags & IR_NO_WRAP && width == 1)
        result->flags |= MIR_NO_WRAP;
    return mir_defs(result)[0];
}
