/* The choice between the 32-bit and the 64-bit encoding of a vector instruction. */
#include "isa/numbering.h"
#include "isa/operands.h"
#include "isa/slots.h"

/* The short encodings spend the top bit of a true16 operand's field on the half. */
static bool half_is_reachable(isa_type type, isa_operand operand, bool is_high)
{
    if (isa_type_is_16_bits(type) && isa_is_vgpr(operand.reg))
        return operand.reg < ISA_VGPR0 + 128;
    return !is_high;
}

static bool halves_are_reachable(const isa_chip *chip, const isa_inst *inst,
                                 const isa_op_info *info)
{
    unsigned opsel = inst->mods.valu.opsel;
    if (!chip->has_true16)
        return !opsel;
    return half_is_reachable(info->def_types[0], inst->defs[0], opsel & ISA_OPSEL_DEF) &&
           half_is_reachable(info->src_types[0], inst->srcs[0], opsel & 1) &&
           half_is_reachable(info->src_types[1], inst->srcs[1], opsel & 2);
}

static bool masks_are_vcc(const isa_chip *chip, const isa_inst *inst, const isa_op_info *info)
{
    if (info->format == ISA_VOPC)
        return inst->defs[0].reg == ISA_VCC || isa_writes_only_exec(chip, info);
    return (!isa_has_carry_out(info) || inst->defs[1].reg == ISA_VCC) &&
           (info->src_types[2] != ISA_LANE_MASK || inst->srcs[2].reg == ISA_VCC);
}

/* Everything but that src 1 must be a VGPR. */
static bool could_be_short(const isa_chip *chip, const isa_inst *inst, bool takes_src_mods)
{
    const isa_op_info *info = isa_info(inst->op);
    const isa_valu_mods *mods = &inst->mods.valu;
    return !mods->clamp && !mods->omod && (mods->neg | mods->abs) <= (takes_src_mods ? 3 : 0) &&
           masks_are_vcc(chip, inst, info) && halves_are_reachable(chip, inst, info);
}

static bool try_swap(const isa_chip *chip, isa_inst *inst)
{
    isa_op swapped = isa_info(inst->op)->swapped;
    if (!isa_is_vgpr(inst->srcs[0].reg) || !isa_has_op(chip, swapped) ||
        isa_format_on(chip, swapped) == ISA_VOP3)
        return false;
    inst->op = (uint16_t)swapped;
    isa_swap_sources(inst);
    return true;
}

static bool has_vgpr_src1(const isa_inst *inst)
{
    return isa_named_src_count(isa_info(inst->op)) < 2 || isa_is_vgpr(inst->srcs[1].reg);
}

static void choose_dpp(const isa_chip *chip, isa_inst *inst, isa_format format)
{
    bool is_dpp16 = inst->encoding == ISA_AS_DPP16 || inst->encoding == ISA_AS_VOP3_DPP16;
    bool is_short =
        format <= ISA_VOPC && has_vgpr_src1(inst) && could_be_short(chip, inst, is_dpp16);
    if (is_dpp16)
        inst->encoding = is_short ? ISA_AS_DPP16 : ISA_AS_VOP3_DPP16;
    else
        inst->encoding = is_short ? ISA_AS_DPP8 : ISA_AS_VOP3_DPP8;
}

static void choose_for_valu(const isa_chip *chip, isa_inst *inst, isa_format format)
{
    if (isa_is_dpp(inst->encoding)) {
        choose_dpp(chip, inst, format);
    } else if (inst->encoding <= ISA_AS_VOP3) {
        bool is_native =
            format == ISA_VOP3 || !isa_takes_vop3(chip, inst->op) ||
            (could_be_short(chip, inst, false) && (has_vgpr_src1(inst) || try_swap(chip, inst)));
        inst->encoding = is_native ? ISA_NATIVE : ISA_AS_VOP3;
    }
}

void isa_choose_encoding(const isa_chip *chip, isa_inst *inst)
{
    isa_format format = isa_cell_format(chip, inst->op);
    if (isa_format_is_valu(format))
        choose_for_valu(chip, inst, format);
}
