/* Encodes the commonest instructions, whose few fields lie at places that never changed. Each
 * function returns 0 for what needs more care, and that goes to encode.c. */
#include "isa/code.h"
#include "isa/packer.h"
#include "isa/plain.h"

static inline unsigned encode_sopp(const isa_chip *chip, const isa_inst *inst, uint32_t *words)
{
    packer p = {chip, words, 0};
    pack_opcode(&p, &isa_sopp, isa_op_number(chip, inst->op));
    pack(&p, isa_sopp.imm, inst->mods.imm & 0xffff);
    return !p.lost && !isa_uses_literal(inst);
}

static inline unsigned encode_short(const isa_chip *chip, const isa_inst *inst, bool is_vop2,
                                    uint32_t *words)
{
    uint32_t word;
    packer p = {chip, &word, 0};
    if (is_vop2) {
        pack_opcode(&p, &isa_vop2, isa_op_number(chip, inst->op));
        pack(&p, isa_vop2.src[1], inst->srcs[1].reg - (unsigned)ISA_VGPR0);
    } else {
        pack_opcode(&p, &isa_vop1, isa_op_number(chip, inst->op));
    }
    /* The two formats have these in common. */
    pack(&p, isa_vop2.dst, inst->defs[0].reg - (unsigned)ISA_VGPR0);
    pack_operand(&p, isa_vop2.src[0], inst->srcs[0]);
    words[0] = word;
    words[1] = inst->literal;
    return p.lost ? 0 : 1 + isa_uses_literal(inst);
}

static inline unsigned encode_long(const isa_chip *chip, const isa_inst *inst, isa_format format,
                                   uint32_t *words)
{
    const isa_layout *layout = isa_layouts[chip->column][format];
    const isa_valu_mods *mods = &inst->mods.valu;
    unsigned src_count = isa_named_src_count(isa_info(inst->op));
    bool has_literal = isa_uses_literal(inst);
    if (mods->abs | mods->opsel | mods->omod | mods->clamp ||
        (has_literal && !chip->has_vop3_literal))
        return 0;

    packer p = {chip, words, 0};
    words[1] = 0;
    pack_opcode(&p, layout, isa_op_number(chip, inst->op));
    pack(&p, isa_long_valu.dst, inst->defs[0].reg - (unsigned)ISA_VGPR0);
    pack_operand(&p, isa_long_valu.src[0], inst->srcs[0]);
    if (src_count > 1)
        pack_operand(&p, isa_long_valu.src[1], inst->srcs[1]);
    if (src_count > 2)
        pack_operand(&p, isa_long_valu.src[2], inst->srcs[2]);
    pack(&p, isa_long_valu.neg, mods->neg);
    if (format == ISA_VINTERP)
        pack(&p, layout->wait, mods->interp.wait_exp);
    words[2] = inst->literal;
    return p.lost ? 0 : 2 + has_literal;
}

static inline unsigned encode_native(const isa_chip *chip, const isa_inst *inst, uint32_t *words)
{
    const isa_op_info *info = isa_info(inst->op);
    if (!info->is_plain)
        return info->format == ISA_SOPP ? encode_sopp(chip, inst, words) : 0;
    isa_format format = isa_cell_format(chip, inst->op);
    if (format == ISA_VOP3 || format == ISA_VINTERP)
        return encode_long(chip, inst, format, words);
    if (!isa_is_plain_and_short(inst, format) || inst->op == v_accvgpr_mov_b32)
        return 0;
    return encode_short(chip, inst, format == ISA_VOP2, words);
}

unsigned isa_encode(const isa_chip *chip, const isa_inst *inst, uint32_t words[ISA_MAX_DWORDS])
{
    bool is_native = inst->encoding == ISA_NATIVE && isa_has_op(chip, inst->op);
    unsigned dwords = is_native ? encode_native(chip, inst, words) : 0;
    return dwords ? dwords : isa_encode_any(chip, inst, words);
}

unsigned isa_inst_dwords(const isa_chip *chip, const isa_inst *inst)
{
    uint32_t words[ISA_MAX_DWORDS];
    return isa_encode(chip, inst, words);
}
