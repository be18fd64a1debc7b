#include "backend/shorten.h"

#include "isa/operands.h"

/* Of a * b + c: with c as the destination, with b as the literal, and with c as the literal. */
typedef struct short_forms {
    uint16_t accumulating, literal_factor, literal_addend;
} short_forms;

static short_forms short_forms_of(isa_op op)
{
    switch (op) {
    case v_fma_f32: return (short_forms){v_fmac_f32, v_fmamk_f32, v_fmaak_f32};
    case v_fma_f16: return (short_forms){v_fmac_f16, v_fmamk_f16, v_fmaak_f16};
    case v_mad_f32: return (short_forms){v_mac_f32, v_madmk_f32, v_madak_f32};
    case v_mad_f16: return (short_forms){v_mac_f16, v_madmk_f16, v_madak_f16};
    case v_fma_f64: return (short_forms){.accumulating = v_fmac_f64};
    case v_fma_dx9_zero_f32: return (short_forms){.accumulating = v_fmac_dx9_zero_f32};
    case v_pk_fma_f16: return (short_forms){.accumulating = v_pk_fmac_f16};
    case v_dot2_f32_f16: return (short_forms){.accumulating = v_dot2acc_f32_f16};
    case v_dot4_i32_i8: return (short_forms){.accumulating = v_dot4c_i32_i8};
    default: return (short_forms){0};
    }
}

static bool is_vgpr(isa_operand operand)
{
    return operand.reg >= ISA_VGPR0;
}

static bool is_constant(isa_operand operand)
{
    return operand.reg >= ISA_CONST_ZERO && operand.reg <= ISA_LITERAL;
}

/* The short encodings of true16 give a bit of each register's number to the choice of half. */
static bool has_short_operands(const isa_chip *chip, const isa_inst *inst)
{
    const isa_valu_mods *mods = &inst->mods.valu;
    const isa_op_info *info = isa_info(inst->op);
    if (mods->neg || mods->abs || mods->omod || mods->clamp || inst->encoding != ISA_NATIVE)
        return false;
    if (info->format == ISA_VOP3P) {
        /* The two encodings do not fill the high half of a constant alike. */
        return !mods->opsel && mods->opsel_hi == 7 && !is_constant(inst->srcs[0]) &&
               !is_constant(inst->srcs[1]);
    }
    if (!chip->has_true16 || info->def_types[0] != ISA_F16)
        return !mods->opsel;
    for (unsigned slot = 0; slot < 3; slot++) {
        isa_operand src = inst->srcs[slot];
        if (src.reg >= ISA_VGPR0 + 128 || (!is_vgpr(src) && mods->opsel >> slot & 1))
            return false;
    }
    return inst->defs[0].reg < ISA_VGPR0 + 128;
}

static bool is_available(const isa_chip *chip, isa_op op)
{
    return op && isa_has_op(chip, op);
}

void backend_shorten_vector(const isa_chip *chip, isa_inst *inst)
{
    short_forms forms = short_forms_of(inst->op);
    if (!forms.accumulating || !has_short_operands(chip, inst))
        return;
    const isa_operand *srcs = inst->srcs;
    unsigned opsel = inst->mods.valu.opsel;
    bool has_vgpr_factor = is_vgpr(srcs[0]) || is_vgpr(srcs[1]);
    bool in_place = srcs[2].reg == inst->defs[0].reg && (opsel >> 2 & 1) == opsel >> 3;

    if (in_place && has_vgpr_factor && is_available(chip, forms.accumulating)) {
        inst->op = forms.accumulating;
        inst->mods.valu.opsel_hi = 0;
    } else if (srcs[2].reg == ISA_LITERAL && has_vgpr_factor &&
               is_available(chip, forms.literal_addend)) {
        inst->op = forms.literal_addend;
    } else {
        if ((srcs[0].reg == ISA_LITERAL || srcs[1].reg == ISA_LITERAL) && is_vgpr(srcs[2]) &&
            is_available(chip, forms.literal_factor)) {
            inst->op = forms.literal_factor;
            if (srcs[1].reg != ISA_LITERAL)
                isa_swap_sources(inst);
        }
        return;
    }
    if (!is_vgpr(srcs[1]))
        isa_swap_sources(inst);
}

/* Equality holds as well of signed as of unsigned numbers. */
static isa_op short_compare(isa_op op, uint32_t literal)
{
    bool is_signed = (int32_t)literal == sign_extend(literal, 16), is_unsigned = literal <= 0xffff;
    switch (op) {
    case s_cmp_eq_i32:
    case s_cmp_eq_u32: return is_signed ? s_cmpk_eq_i32 : is_unsigned ? s_cmpk_eq_u32 : isa_no_op;
    case s_cmp_lg_i32:
    case s_cmp_lg_u32: return is_signed ? s_cmpk_lg_i32 : is_unsigned ? s_cmpk_lg_u32 : isa_no_op;
    case s_cmp_gt_i32: return is_signed ? s_cmpk_gt_i32 : isa_no_op;
    case s_cmp_ge_i32: return is_signed ? s_cmpk_ge_i32 : isa_no_op;
    case s_cmp_lt_i32: return is_signed ? s_cmpk_lt_i32 : isa_no_op;
    case s_cmp_le_i32: return is_signed ? s_cmpk_le_i32 : isa_no_op;
    case s_cmp_gt_u32: return is_unsigned ? s_cmpk_gt_u32 : isa_no_op;
    case s_cmp_ge_u32: return is_unsigned ? s_cmpk_ge_u32 : isa_no_op;
    case s_cmp_lt_u32: return is_unsigned ? s_cmpk_lt_u32 : isa_no_op;
    case s_cmp_le_u32: return is_unsigned ? s_cmpk_le_u32 : isa_no_op;
    default: return isa_no_op;
    }
}

static isa_op short_arithmetic(isa_op op, uint32_t literal, bool scc_is_used)
{
    if ((int32_t)literal != sign_extend(literal, 16))
        return isa_no_op;
    if (op == s_add_i32 || (op == s_add_u32 && !scc_is_used))
        return s_addk_i32;
    return op == s_mul_i32 ? s_mulk_i32 : isa_no_op;
}

void backend_shorten_scalar(const isa_chip *chip, isa_inst *inst, bool scc_is_used)
{
    bool literal_first = inst->srcs[0].reg == ISA_LITERAL;
    isa_operand other = inst->srcs[literal_first];
    isa_op op = literal_first ? isa_info(inst->op)->swapped : inst->op;
    if ((!literal_first && inst->srcs[1].reg != ISA_LITERAL) || other.reg >= ISA_CONST_ZERO)
        return;
    op = other.reg == inst->defs[0].reg ? short_arithmetic(op, inst->literal, scc_is_used)
                                        : short_compare(op, inst->literal);
    if (!is_available(chip, op))
        return;
    inst->op = op;
    inst->srcs[0] = other;
    inst->srcs[1] = isa_reg(ISA_NONE, 0);
    inst->mods.imm = inst->literal & 0xffff;
    inst->literal = 0;
}
