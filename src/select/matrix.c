/* Matrix products: WMMA on RDNA, and MFMA on the CDNA chips that can keep sums in VGPRs. */
#include "ir/matrix.h"

#include "select/selector.h"

unsigned sel_matrix_unit(const isa_chip *chip)
{
    if (isa_has_op(chip, v_wmma_f32_16x16x16_f16))
        return chip->generation >= GFX12 ? IR_WMMA : IR_WMMA_REPLICATED;
    return isa_has_op(chip, v_mfma_f32_16x16x16_f16) && chip->aligns_vgpr_tuples
               ? IR_MFMA
               : IR_NO_MATRIX_UNIT;
}

/* The first that the chip has. */
static isa_op choose_opcode(const isa_chip *chip, uint32_t form)
{
    static const uint16_t candidates[][3] = {
        [IR_MATRIX_HALVES] = {v_wmma_f32_16x16x16_f16, v_mfma_f32_16x16x16_f16},
        [IR_MATRIX_BFLOATS] = {v_wmma_f32_16x16x16_bf16, v_mfma_f32_16x16x16_bf16,
                               v_mfma_f32_16x16x16bf16_1k},
        [IR_MATRIX_BYTES] = {v_wmma_i32_16x16x16_iu8, v_mfma_i32_16x16x16i8,
                             v_mfma_i32_16x16x32_i8}};
    const uint16_t *op = candidates[form & IR_MATRIX_FACTORS];

    if (form & IR_MATRIX_NARROW_SUM)
        return op == candidates[0] ? v_wmma_f16_16x16x16_f16 : v_wmma_bf16_16x16x16_bf16;
    return isa_has_op(chip, op[0]) ? op[0] : isa_has_op(chip, op[1]) ? op[1] : op[2];
}

static bool is_all_zeros(const selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    if (inst->op != ir_op_concat)
        return inst->op == ir_op_undef || (inst->op == ir_op_const && !inst->imm.bits);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        const ir_inst *part = ir_def(s->f, ir_srcs(s->f, inst)[i]);
        if (part->op != ir_op_const || part->imm.bits)
            return false;
    }
    return true;
}

mir_operand sel_matrix_mad(selector *s, ir_value value)
{
    const ir_inst *mad = ir_def(s->f, value);
    const ir_value *srcs = ir_srcs(s->f, mad);
    uint32_t form = mad->imm.index;
    isa_op op = choose_opcode(s->chip, form);
    mir_operand factors[2];

    for (unsigned i = 0; i < 2; i++) {
        factors[i] = sel_vector(s, srcs[i]);
        if (op == v_mfma_i32_16x16x32_i8) /* its lines are twice as long */
            factors[i] = sel_join(s, MIR_LIST(factors[i], mir_u32(0)));
    }
    mir_operand addend = is_all_zeros(s, srcs[2]) ? mir_u32(0) : sel_vector(s, srcs[2]);
    mir_inst *inst = sel_new_valu(s, op, mad->size, MIR_LIST(factors[0], factors[1], addend));
    if (isa_info(op)->cycle_class == ISA_CLASS_WMMA) {
        inst->mods.valu.neg = (uint8_t)(form / IR_MATRIX_SIGNED_LEFT);
        inst->mods.valu.opsel_hi = 7;
    }
    return mir_defs(sel_append(s, inst))[0];
}
