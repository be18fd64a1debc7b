/* Select float arithmetic and conversions. */
#include "select/selector.h"

/* An operation's opcodes for halves, singles and doubles; the scalar ones exist from GFX11.5. */
typedef struct float_rule {
    uint16_t vector[3], scalar[2];
} float_rule;

#define EVERY_WIDTH(stem)                                                                          \
    {                                                                                              \
        stem##_f16, stem##_f32, stem##_f64                                                         \
    }
#define NO_DOUBLE(stem)                                                                            \
    {                                                                                              \
        stem##_f16, stem##_f32                                                                     \
    }

static const float_rule rules[IR_OP_COUNT] = {
    [ir_op_fadd] = {EVERY_WIDTH(v_add), NO_DOUBLE(s_add)},
    [ir_op_fmul] = {EVERY_WIDTH(v_mul), NO_DOUBLE(s_mul)},
    [ir_op_ffma] = {EVERY_WIDTH(v_fma), NO_DOUBLE(s_fmac)},
    [ir_op_fmin] = {EVERY_WIDTH(v_min), NO_DOUBLE(s_min)},
    [ir_op_fmax] = {EVERY_WIDTH(v_max), NO_DOUBLE(s_max)},
    [ir_op_fsat] = {EVERY_WIDTH(v_max)},
    [ir_op_ffloor] = {EVERY_WIDTH(v_floor), NO_DOUBLE(s_floor)},
    [ir_op_fceil] = {EVERY_WIDTH(v_ceil), NO_DOUBLE(s_ceil)},
    [ir_op_ftrunc] = {EVERY_WIDTH(v_trunc), NO_DOUBLE(s_trunc)},
    [ir_op_fround_even] = {EVERY_WIDTH(v_rndne), NO_DOUBLE(s_rndne)},
    [ir_op_ffract] = {EVERY_WIDTH(v_fract)},
    [ir_op_frcp] = {EVERY_WIDTH(v_rcp)},
    [ir_op_frsq] = {EVERY_WIDTH(v_rsq)},
    [ir_op_fsqrt] = {NO_DOUBLE(v_sqrt)},
    [ir_op_fexp2] = {NO_DOUBLE(v_exp)},
    [ir_op_flog2] = {NO_DOUBLE(v_log)},
    [ir_op_fsin_turns] = {NO_DOUBLE(v_sin)},
    [ir_op_fcos_turns] = {NO_DOUBLE(v_cos)},
    [ir_op_fldexp] = {EVERY_WIDTH(v_ldexp)},
    [ir_op_frexp_mant] = {EVERY_WIDTH(v_frexp_mant)},
    [ir_op_frexp_exp] = {{v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64}},
    [ir_op_fadd2x16] = {{0, v_pk_add_f16}},
    [ir_op_fmul2x16] = {{0, v_pk_mul_f16}},
    [ir_op_ffma2x16] = {{0, v_pk_fma_f16}},
    [ir_op_fmin2x16] = {{0, v_pk_min_f16}},
    [ir_op_fmax2x16] = {{0, v_pk_max_f16}},
    [ir_op_fdot2x16] = {{0, v_dot2_f32_f16}},
};

static const struct conversion {
    uint8_t op, from, to;
    uint16_t vector, scalar;
} conversions[] = {
    {ir_op_f2f, 2, 4, v_cvt_f32_f16, s_cvt_f32_f16},
    {ir_op_f2f, 4, 2, v_cvt_f16_f32, s_cvt_f16_f32},
    {ir_op_u2f, 4, 4, v_cvt_f32_u32, s_cvt_f32_u32},
    {ir_op_s2f, 4, 4, v_cvt_f32_i32, s_cvt_f32_i32},
    {ir_op_f2u, 4, 4, v_cvt_u32_f32, s_cvt_u32_f32},
    {ir_op_f2s, 4, 4, v_cvt_i32_f32, s_cvt_i32_f32},
    {ir_op_f2f16_rtz, 4, 2, v_cvt_pk_rtz_f16_f32, 0},
    {ir_op_u2f, 2, 2, v_cvt_f16_u16, 0},
    {ir_op_s2f, 2, 2, v_cvt_f16_i16, 0},
    {ir_op_f2u, 2, 2, v_cvt_u16_f16, 0},
    {ir_op_f2s, 2, 2, v_cvt_i16_f16, 0},
    {ir_op_f2f, 4, 8, v_cvt_f64_f32, 0},
    {ir_op_f2f, 8, 4, v_cvt_f32_f64, 0},
    {ir_op_u2f, 4, 8, v_cvt_f64_u32, 0},
    {ir_op_s2f, 4, 8, v_cvt_f64_i32, 0},
    {ir_op_f2u, 8, 4, v_cvt_u32_f64, 0},
    {ir_op_f2s, 8, 4, v_cvt_i32_f64, 0},
};

static bool takes_modifiers(isa_op op, unsigned slot)
{
    isa_type type = isa_info(op)->src_types[slot];
    return isa_info(op)->properties & ISA_SRC_MODS && isa_info(op)->format != ISA_VOP3P &&
           (type == ISA_F16 || type == ISA_F32 || type == ISA_F64);
}

static ir_value peel_modifiers(const selector *s, ir_value value, isa_valu_mods *mods,
                               unsigned slot)
{
    bool neg = false, abs = false;
    for (;; value = ir_src(s->f, value, 0)) {
        if (sel_sees(s, value, ir_op_fabs))
            abs = true;
        else if (sel_sees(s, value, ir_op_fneg))
            neg ^= !abs;
        else
            break;
    }
    mods->neg |= (uint8_t)(neg << slot);
    mods->abs |= (uint8_t)(abs << slot);
    return value;
}

static uint16_t float_flags(const ir_inst *inst)
{
    return (inst->flags & IR_EXACT ? MIR_EXACT : 0) |
           (inst->flags & IR_KEEP_SPECIAL ? MIR_KEEP_SPECIAL : 0);
}

mir_inst *sel_new_float_inst(selector *s, isa_op op, unsigned bytes, const ir_value *srcs,
                             unsigned count)
{
    isa_valu_mods mods = {0};
    mir_operand operands[3] = {mir_u32(0), mir_u32(0)};
    for (unsigned i = 0; i < count; i++) {
        ir_value src = srcs[i];
        bool changes_sign = ir_is(s->f, src, ir_op_fneg) || ir_is(s->f, src, ir_op_fabs);
        if (changes_sign && takes_modifiers(op, i))
            src = peel_modifiers(s, src, &mods, i);
        operands[i] = sel_operand(s, src);
    }
    mir_inst *inst = sel_new_valu(s, op, bytes, (mir_list){operands, isa_info(op)->src_count});
    inst->mods.valu.neg = mods.neg;
    inst->mods.valu.abs = mods.abs;
    return inst;
}

/* x + -y  =>  x - y, which has a short encoding. */
static void prefer_subtraction(mir_inst *inst)
{
    isa_valu_mods *mods = &inst->mods.valu;
    bool half = inst->op == v_add_f16;
    if ((!half && inst->op != v_add_f32) || (mods->neg != 1 && mods->neg != 2))
        return;
    if (mods->neg == 2)
        inst->op = half ? v_sub_f16 : v_sub_f32;
    else
        inst->op = half ? v_subrev_f16 : v_subrev_f32;
    mods->neg = 0;
}

/* Two equal halves can both come from the low one, where an inline constant may give them. */
static void broadcast_constants(const selector *s, mir_inst *inst)
{
    inst->mods.valu.opsel_hi = 7;
    for (unsigned i = 0; i < inst->src_count && inst->op != v_dot2_f32_f16; i++) {
        mir_operand *src = &mir_srcs(inst)[i];
        uint32_t low = src->value & 0xffff;
        if (mir_is_const(*src) && src->value >> 16 == low &&
            isa_inline_constant(s->chip, ISA_PK_F16, low) != ISA_LITERAL) {
            *src = mir_u32(low);
            inst->mods.valu.opsel_hi &= ~(1u << i);
        }
    }
}

/* v_ldexp_f16 reads only 16 bits of its exponent. Any clamp beyond a half's range will do. */
static mir_operand clamp_half_exponent(selector *s, mir_operand exponent)
{
    if (!mir_is_temp(exponent))
        return mir_const(2, (uint32_t)MAX(MIN((int32_t)exponent.value, 64), -64));
    return SEL_VALU(s, v_med3_i32, 4, exponent, mir_u32((uint32_t)-64), mir_u32(64));
}

static mir_operand select_vector(selector *s, const ir_inst *inst, isa_op op)
{
    const ir_value *srcs = ir_srcs(s->f, inst);
    bool flushes = !s->f->float_mode.keep_denormals32;
    if (op == v_fma_f32 && !s->chip->has_fast_fma32 && flushes && !(inst->flags & IR_EXACT))
        op = v_mad_f32;

    unsigned bytes = op == v_frexp_exp_i16_f16 ? 2 : inst->size;
    mir_inst *result = inst->op == ir_op_fsat
                           ? sel_new_float_inst(s, op, bytes, (ir_value[]){srcs[0], srcs[0]}, 2)
                           : sel_new_float_inst(s, op, bytes, srcs, inst->src_count);
    result->flags = float_flags(inst);
    result->mods.valu.clamp = inst->op == ir_op_fsat;
    prefer_subtraction(result);
    if (isa_info(op)->format == ISA_VOP3P)
        broadcast_constants(s, result);
    if (op == v_ldexp_f16)
        mir_srcs(result)[1] = clamp_half_exponent(s, mir_srcs(result)[1]);

    mir_operand def = sel_finish_valu(s, result);
    if (bytes == inst->size)
        return def;
    mir_operand wide = mir_new_temp(s->program, MIR_VGPR, 4);
    sel_emit(s, p_sext, MIR_LIST(wide), MIR_LIST(def));
    return wide;
}

static bool sources_are_scalar(const selector *s, const ir_inst *inst)
{
    for (uint32_t i = 0; i < inst->src_count; i++) {
        if (mir_is_vgpr(s->values[ir_srcs(s->f, inst)[i]].operand))
            return false;
    }
    return true;
}

static mir_operand select_scalar(selector *s, const ir_inst *inst, isa_op op)
{
    mir_operand src[3];
    for (uint32_t i = 0; i < inst->src_count; i++)
        src[i] = sel_operand(s, ir_srcs(s->f, inst)[i]);
    if (inst->op == ir_op_ffma)
        src[2] = sel_to_sgprs(s, src[2]);
    mir_inst *result = sel_emit_salu(s, op, 4, (mir_list){src, inst->src_count});
    result->flags = float_flags(inst);
    return mir_defs(result)[0];
}

static mir_operand select_sign_change(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    ir_value src = ir_src(s->f, value, 0);
    unsigned bytes = MIN(inst->size, 4);
    uint32_t sign = 1u << (8 * bytes - 1);
    bool negate = inst->op == ir_op_fneg;

    mir_operand top = sel_dword(s, src, inst->size / 8);
    mir_operand mask = mir_u32(negate ? sign : sign - 1);
    top = sel_is_scalar(top) ? SEL_SALU(s, negate ? s_xor_b32 : s_and_b32, 4, top, mask)
                             : SEL_VALU(s, negate ? v_xor_b32 : v_and_b32, bytes, mask, top);
    return inst->size == 8 ? sel_from_dwords(s, value, MIR_LIST(sel_dword(s, src, 0), top)) : top;
}

static const struct conversion *find_conversion(unsigned op, unsigned from, unsigned to)
{
    for (const struct conversion *c = conversions; c != conversions + COUNT_OF(conversions); c++) {
        if (c->op == op && c->from == from && c->to == to)
            return c;
    }
    return NULL;
}

mir_operand sel_float_op(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    if (inst->op == ir_op_fneg || inst->op == ir_op_fabs)
        return select_sign_change(s, value);

    unsigned from = ir_size(s->f, ir_src(s->f, value, 0));
    isa_op vector = rules[inst->op].vector[from / 4];
    isa_op scalar = from < 8 ? rules[inst->op].scalar[from / 4] : isa_no_op;
    const struct conversion *conversion =
        vector ? NULL : find_conversion(inst->op, from, inst->size);
    if (conversion) {
        vector = conversion->vector;
        scalar = conversion->scalar;
    }
    if (!vector || !isa_has_op(s->chip, vector))
        sel_fail(s, value);
    if (scalar && s->chip->has_scalar_floats && sources_are_scalar(s, inst))
        return select_scalar(s, inst, scalar);
    return select_vector(s, inst, vector);
}
