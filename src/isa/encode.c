/* Encodes one instruction. The commonest are in encode_common.c, and the memory formats and exports
 * are in encode_memory.c. */
#include "isa/code.h"
#include "isa/numbering.h"
#include "isa/packer.h"

static inline unsigned append_literal(packer *p, const isa_inst *inst, unsigned dwords)
{
    if (isa_uses_literal(inst))
        p->words[dwords++] = inst->literal;
    return dwords;
}

static inline unsigned encode_salu(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_op_info *info = isa_info(inst->op);
    unsigned src_count = isa_named_src_count(info);
    pack_opcode(p, layout, isa_op_number(p->chip, inst->op));
    if (info->def_count)
        pack_operand(p, layout->dst, inst->defs[0]);
    if (src_count > 0 && inst->op != s_setreg_imm32_b32)
        pack_operand(p, layout->src[0], inst->srcs[0]);
    if (src_count > 1)
        pack_operand(p, layout->src[1], inst->srcs[isa_second_slot(info)]);
    isa_field imm = isa_imm_field(layout, inst->op);
    if (imm.width)
        pack(p, imm, inst->mods.imm & 0xffff);
    return append_literal(p, inst, 1);
}

/* The 32-bit vector formats */

/* A source's number. Of a true16 VGPR, bit 7 is the half. */
static inline unsigned short_number(packer *p, isa_type type, isa_operand operand, bool is_high)
{
    if (p->chip->has_true16 && isa_type_is_16_bits(type) && isa_is_vgpr(operand.reg)) {
        pack_require(p, operand.reg < ISA_VGPR0 + 128);
        return operand.reg | (unsigned)is_high << 7;
    }
    pack_require(p, !is_high);
    return operand_number(p->chip, operand.reg);
}

static inline unsigned short_src(packer *p, const isa_inst *inst, unsigned slot)
{
    return short_number(p, isa_info(inst->op)->src_types[slot], inst->srcs[slot],
                        inst->mods.valu.opsel >> slot & 1);
}

static inline void pack_short_def(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->properties & ISA_SCALAR_RESULT) {
        pack_require(p, operand_number(p->chip, inst->defs[0].reg) < ISA_CONST_ZERO);
        pack_operand(p, layout->dst, inst->defs[0]);
    } else if (info->def_count) {
        pack(p, layout->dst,
             short_number(p, info->def_types[0], inst->defs[0],
                          inst->mods.valu.opsel & ISA_OPSEL_DEF) -
                 ISA_VGPR0);
    }
    if (isa_has_carry_out(info))
        pack_require(p, inst->defs[1].reg == ISA_VCC);
}

/* The fields of the dword that SDWA and DPP add count from that dword's start. */
static packer extension(packer *p, unsigned at)
{
    p->words[at] = 0;
    return (packer){p->chip, p->words + at, 0};
}

static void pack_sdwa_result(packer *p, const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    const isa_valu_mods *mods = &inst->mods.valu;
    if (info->format != ISA_VOPC) {
        pack(p, isa_sdwa.def_sel, (mods->sdwa.def_sel + ISA_SELECT_COUNT - 1u) % ISA_SELECT_COUNT);
        pack(p, isa_sdwa.def_unused, mods->sdwa.def_unused);
    } else if (inst->defs[0].reg != ISA_VCC && !isa_writes_only_exec(p->chip, info)) {
        pack_require(p, p->chip->has_sdwa_scalar);
        pack_operand(p, isa_sdwa.mask, inst->defs[0]);
        pack(p, isa_sdwa.has_mask, 1);
    }
    if (p->chip->has_sdwa_scalar)
        pack_require(p, info->format != ISA_VOPC || !(mods->clamp || mods->omod));
    else
        pack_require(p, !mods->omod);
    pack(p, isa_sdwa.clamp, mods->clamp);
    pack(p, isa_sdwa.omod, mods->omod);
}

static void encode_sdwa(packer *first, const isa_inst *inst, const isa_layout *layout)
{
    const isa_valu_mods *mods = &inst->mods.valu;
    packer p = extension(first, 1);
    pack(first, layout->src[0], ISA_SRC_SDWA);
    for (unsigned slot = 0; slot < MIN(isa_named_src_count(isa_info(inst->op)), 2); slot++) {
        unsigned number = operand_number(p.chip, inst->srcs[slot].reg);
        bool is_scalar = number < ISA_LITERAL && p.chip->has_sdwa_scalar;
        pack(slot ? first : &p, slot ? layout->src[1] : isa_sdwa.src0,
             is_scalar ? number : number - ISA_VGPR0);
        pack(&p, isa_sdwa.is_scalar[slot], is_scalar);
        pack(&p, isa_sdwa.sel[slot],
             (mods->sdwa.src_sel[slot] + ISA_SELECT_COUNT - 1u) % ISA_SELECT_COUNT);
        pack(&p, isa_sdwa.sext[slot], mods->sdwa.sext >> slot & 1);
        pack(&p, isa_sdwa.neg[slot], mods->neg >> slot & 1);
        pack(&p, isa_sdwa.abs[slot], mods->abs >> slot & 1);
    }
    pack_sdwa_result(&p, inst);
    pack_require(first, !p.lost && !mods->opsel && isa_takes_sdwa(p.chip, inst->op));
}

/* Returns what the field of src 0 must hold. VOP3 has fields of its own for neg and abs. */
static unsigned encode_dpp(packer *first, const isa_inst *inst, unsigned at, unsigned src0)
{
    const isa_valu_mods *mods = &inst->mods.valu;
    bool is_dpp8 = inst->encoding == ISA_AS_DPP8 || inst->encoding == ISA_AS_VOP3_DPP8;
    packer p = extension(first, at);
    pack(&p, isa_dpp.src0, src0 - ISA_VGPR0);
    if (is_dpp8) {
        pack(&p, isa_dpp.lanes, mods->dpp8_lanes);
        pack_require(&p, p.chip->has_dpp8 && (at > 1 || !(mods->neg | mods->abs)));
    } else {
        pack(&p, isa_dpp.control, mods->dpp.control);
        pack(&p, isa_dpp.fetch_inactive, mods->fetch_inactive);
        pack(&p, isa_dpp.bound_ctrl, mods->bound_ctrl);
        pack(&p, isa_dpp.bank_mask, mods->dpp.bank_mask);
        pack(&p, isa_dpp.row_mask, mods->dpp.row_mask);
        for (unsigned slot = 0; slot < 2 && at == 1; slot++) {
            pack(&p, isa_dpp.neg[slot], mods->neg >> slot & 1);
            pack(&p, isa_dpp.abs[slot], mods->abs >> slot & 1);
        }
    }
    pack_require(first, !p.lost && !isa_uses_literal(inst) && isa_can_encode_dpp(p.chip, inst->op));
    return !is_dpp8 ? ISA_SRC_DPP16 : mods->fetch_inactive ? ISA_SRC_DPP8_FI : ISA_SRC_DPP8;
}

static inline unsigned encode_short_valu(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_op_info *info = isa_info(inst->op);
    const isa_valu_mods *mods = &inst->mods.valu;
    pack_opcode(p, layout, isa_op_number(p->chip, inst->op));
    if (layout->dst.width)
        pack_short_def(p, inst, layout);
    if (info->src_types[2] == ISA_LANE_MASK)
        pack_require(p, inst->srcs[2].reg == ISA_VCC);
    if (inst->encoding == ISA_AS_SDWA) {
        encode_sdwa(p, inst, layout);
        return 2;
    }

    if (!layout->dst.width)
        pack_require(p, inst->defs[0].reg == ISA_VCC || isa_writes_only_exec(p->chip, info));
    if (layout->src[1].width && info->src_count) {
        /* The lane accesses of GFX6 and GFX7 have a scalar in the VGPR's field. */
        unsigned base = info->properties & ISA_READS_EXEC ? ISA_VGPR0 : 0;
        pack(p, layout->src[1], short_src(p, inst, isa_second_slot(info)) - base);
    }
    pack_require(p, !mods->clamp && !mods->omod);
    unsigned src0 = info->src_count ? short_src(p, inst, 0) : 0;
    if (inst->encoding != ISA_NATIVE) {
        pack(p, layout->src[0], encode_dpp(p, inst, 1, info->src_count ? src0 : ISA_VGPR0));
        return 2;
    }
    pack_require(p, !(mods->neg | mods->abs));
    pack(p, layout->src[0], src0);
    return append_literal(p, inst, 1);
}

static unsigned encode_agpr_move(packer *p, const isa_inst *inst)
{
    pack_opcode(p, &isa_vop1, isa_op_number(p->chip, inst->op));
    pack_require(p, isa_is_agpr(inst->srcs[0].reg));
    pack(p, isa_vop1.dst, inst->defs[0].reg - (unsigned)ISA_AGPR0);
    pack(p, isa_vop1.src[0], inst->srcs[0].reg - (unsigned)ISA_AGPR0 + ISA_VGPR0);
    return 1;
}

/* The 64-bit vector formats */

static void pack_attribute(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_valu_mods *mods = &inst->mods.valu;
    pack(p, layout->attribute, mods->interp.attribute);
    pack(p, layout->channel, mods->interp.channel);
    pack(p, layout->high, mods->interp.high);
}

static unsigned encode_vintrp(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_valu_mods *mods = &inst->mods.valu;
    pack_opcode(p, layout, isa_op_number(p->chip, inst->op));
    pack_attribute(p, inst, layout);
    pack(p, layout->dst, inst->defs[0].reg - (unsigned)ISA_VGPR0);
    pack(p, layout->src[0],
         isa_info(inst->op)->src_count ? inst->srcs[0].reg - (unsigned)ISA_VGPR0
                                       : mods->interp.parameter);
    pack(p, layout->wait, mods->interp.wait_vdst);
    pack(p, layout->wait_vsrc, mods->interp.wait_vsrc);
    pack_require(p, !(mods->neg | mods->abs | mods->omod | mods->clamp));
    return 1;
}

static inline void pack_long_defs(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->format == ISA_VOPC || (info->properties & ISA_SCALAR_RESULT)) {
        unsigned number = isa_writes_only_exec(p->chip, info)
                              ? ISA_EXEC
                              : operand_number(p->chip, inst->defs[0].reg);
        pack_require(p, number < ISA_CONST_ZERO);
        pack(p, layout->dst, number);
    } else if (info->def_count) {
        pack(p, layout->dst,
             inst->defs[0].reg -
                 (unsigned)(inst->op == v_accvgpr_write_b32 ? ISA_AGPR0 : ISA_VGPR0));
    }
    if (isa_has_carry_out(info)) {
        const isa_valu_mods *mods = &inst->mods.valu;
        /* The carry lies over these fields. */
        pack_require(p,
                     !mods->abs && !mods->opsel && (!mods->clamp || p->chip->generation >= GFX8));
        pack_operand(p, layout->carry, inst->defs[1]);
    }
}

/* `shift` is 1 where an attribute takes the first source's place. */
static inline void pack_long_mods(packer *p, const isa_inst *inst, const isa_layout *layout,
                                  unsigned shift)
{
    const isa_valu_mods *mods = &inst->mods.valu;
    if (!(inst->mods.words[0] | mods->omod | mods->clamp))
        return;
    /* A tied source follows the destination, and has no bit. */
    unsigned opsel = mods->opsel & (isa_info(inst->op)->properties & ISA_TIED ? ~4u : ~0u);
    if (opsel)
        pack_require(p, !(opsel & ~isa_opsel_mask(p->chip, inst->op)));
    pack(p, layout->neg, (unsigned)mods->neg << shift);
    pack(p, layout->abs, (unsigned)mods->abs << shift);
    pack(p, layout->opsel, opsel);
    pack(p, layout->omod, mods->omod);
    pack(p, layout->clamp, mods->clamp);
}

static unsigned encode_long_valu(packer *p, const isa_inst *inst, const isa_layout *layout,
                                 unsigned number)
{
    const isa_op_info *info = isa_info(inst->op);
    unsigned src_count = isa_named_src_count(info), shift = isa_reads_attribute(info);
    bool is_dpp = isa_is_dpp(inst->encoding);
    pack_opcode(p, layout, number);
    pack_long_defs(p, inst, layout);
    pack_long_mods(p, inst, layout, shift);
    if (shift) {
        pack_attribute(p, inst, layout);
        pack(p, layout->src[1], inst->mods.valu.interp.parameter);
    }
    if (inst->op == v_accvgpr_read_b32) {
        pack_require(p, isa_is_agpr(inst->srcs[0].reg) && !is_dpp);
        pack(p, layout->src[0], inst->srcs[0].reg - (unsigned)ISA_AGPR0 + ISA_VGPR0);
        return 2;
    }
    for (unsigned slot = is_dpp; slot < src_count; slot++)
        pack_operand(p, layout->src[slot + shift], inst->srcs[slot]);
    if (is_dpp) {
        pack_require(p, p->chip->has_vop3_dpp);
        pack(p, layout->src[0], encode_dpp(p, inst, 2, inst->srcs[0].reg));
        return 3;
    }
    pack_require(p, p->chip->has_vop3_literal || !isa_uses_literal(inst));
    return append_literal(p, inst, 2);
}

/* MFMA has the fields of VOP3P and gives them other meanings. */
static unsigned encode_mfma(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_valu_mods *mods = &inst->mods.valu;
    bool is_sparse = isa_info(inst->op)->properties & ISA_TIED;
    bool to_agprs = isa_is_agpr(inst->defs[0].reg);
    pack_opcode(p, layout, isa_op_number(p->chip, inst->op));
    pack(p, layout->dst, inst->defs[0].reg - (unsigned)(to_agprs ? ISA_AGPR0 : ISA_VGPR0));
    if (p->chip->column == ISA_COLUMN_CDNA)
        pack(p, layout->clamp, to_agprs);
    else
        pack_require(p, to_agprs);

    for (unsigned slot = 0; slot < 3; slot++) {
        unsigned reg = inst->srcs[slot].reg;
        bool is_agpr = isa_is_agpr(reg);
        pack(p, layout->src[slot],
             is_agpr ? reg - ISA_AGPR0 + ISA_VGPR0 : operand_number(p->chip, reg));
        if (slot < 2)
            pack(p, layout->opsel_hi, (unsigned)is_agpr << slot);
        else if (reg > ISA_LITERAL)
            pack_require(p, is_agpr == (to_agprs && !is_sparse));
    }
    pack(p, layout->abs, mods->mfma.cbsz);
    pack(p, layout->opsel, mods->mfma.abid & 7);
    pack(p, layout->opsel_hi2, mods->mfma.abid >> 3);
    pack(p, layout->neg, mods->mfma.blgp);
    pack_require(p, !isa_uses_literal(inst));
    return 2;
}

static unsigned encode_vop3p(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    if (isa_is_mfma(isa_info(inst->op)))
        return encode_mfma(p, inst, layout);
    unsigned dwords = encode_long_valu(p, inst, layout, isa_op_number(p->chip, inst->op));
    unsigned opsel_hi = (inst->mods.valu.opsel_hi | ~isa_opsel_hi_mask(p->chip, inst->op)) & 7;
    pack(p, layout->opsel_hi, opsel_hi & 3);
    pack(p, layout->opsel_hi2, opsel_hi >> 2);
    return dwords;
}

static unsigned encode_vopd(packer *p, const isa_inst pair[2], const isa_layout *layout)
{
    if (!layout || pair[1].encoding != ISA_AS_VOPD_Y)
        return 0;
    p->words[0] = layout->signature;
    for (unsigned half = 0; half < 2; half++) {
        const isa_inst *inst = &pair[half];
        const isa_op_info *info = isa_info(inst->op);
        pack(p, isa_vopd[half].op, (uint32_t)isa_vopd_number(p->chip, inst->op));
        pack(p, isa_vopd[half].dst, (inst->defs[0].reg - (unsigned)ISA_VGPR0) >> half);
        pack_operand(p, isa_vopd[half].src[0], inst->srcs[0]);
        if (info->src_count > 1)
            pack(p, isa_vopd[half].src[1],
                 inst->srcs[isa_second_slot(info)].reg - (unsigned)ISA_VGPR0);
        pack_require(p, !(inst->mods.words[0] | inst->mods.words[1]));
        pack_require(p, inst->op != v_cndmask_b32 || inst->srcs[2].reg == ISA_VCC);
    }
    pack_require(p, (pair[0].defs[0].reg ^ pair[1].defs[0].reg) & 1);
    if (!isa_uses_literal(&pair[0]))
        return append_literal(p, &pair[1], 2);
    pack_require(p, !isa_uses_literal(&pair[1]) || pair[0].literal == pair[1].literal);
    return append_literal(p, &pair[0], 2);
}

static inline unsigned encode_by_format(packer *p, const isa_inst *inst)
{
    const isa_chip *chip = p->chip;
    const isa_layout *const *layouts = isa_layouts[chip->column];
    isa_format format = isa_cell_format(chip, inst->op);
    bool wants_vop3 = inst->encoding == ISA_AS_VOP3 || inst->encoding == ISA_AS_VOP3_DPP16 ||
                      inst->encoding == ISA_AS_VOP3_DPP8;
    if (format == ISA_VOP3 || (wants_vop3 && format != ISA_VOP3P)) {
        if (inst->encoding == ISA_AS_SDWA ||
            (format != ISA_VOP3 && !isa_takes_vop3(chip, inst->op)))
            return 0;
        return encode_long_valu(p, inst, layouts[ISA_VOP3],
                                isa_vop3_base(chip, format) + isa_op_number(chip, inst->op));
    }
    switch (format) {
    case ISA_PSEUDO: p->words[0] = inst->literal; return inst->op == p_data;
    case ISA_SOP1: return encode_salu(p, inst, &isa_sop1);
    case ISA_SOP2: return encode_salu(p, inst, &isa_sop2);
    case ISA_SOPK: return encode_salu(p, inst, &isa_sopk);
    case ISA_SOPC: return encode_salu(p, inst, &isa_sopc);
    case ISA_SOPP: return encode_salu(p, inst, &isa_sopp);
    case ISA_VOP1:
        return inst->op == v_accvgpr_mov_b32 ? encode_agpr_move(p, inst)
                                             : encode_short_valu(p, inst, &isa_vop1);
    case ISA_VOP2: return encode_short_valu(p, inst, &isa_vop2);
    case ISA_VOPC: return encode_short_valu(p, inst, &isa_vopc);
    case ISA_VOP3P: return encode_vop3p(p, inst, layouts[format]);
    case ISA_VINTRP:
    case ISA_LDSDIR: return encode_vintrp(p, inst, layouts[format]);
    case ISA_VINTERP: {
        unsigned dwords = encode_long_valu(p, inst, layouts[format], isa_op_number(chip, inst->op));
        pack(p, layouts[format]->wait, inst->mods.valu.interp.wait_exp);
        return dwords;
    }
    default: return isa_encode_memory(p, inst, format);
    }
}

unsigned isa_encode_any(const isa_chip *chip, const isa_inst *inst, uint32_t *words)
{
    packer p = {chip, words, 0};
    unsigned dwords = 0;
    words[1] = words[2] = 0;
    if (inst->encoding == ISA_AS_VOPD_X)
        dwords = encode_vopd(&p, inst, isa_layouts[chip->column][ISA_VOPD]);
    else if (inst->encoding != ISA_AS_VOPD_Y && isa_has_op(chip, inst->op))
        dwords = encode_by_format(&p, inst);
    return p.lost ? 0 : dwords;
}
