/* Which sources a hardware instruction can take. */
#include "mir/mir.h"

/* What a slot accepts, as a set; and what an operand is, as one member. */
enum {
    VECTOR = 1 << 0,
    SCALAR = 1 << 1,
    INLINE = 1 << 2,
    LITERAL = 1 << 3,
    NOTHING = 1 << 4,
    ANY_SCALAR = SCALAR | INLINE | LITERAL,
    ANY = VECTOR | ANY_SCALAR
};

/* A literal has 32 bits. It is the high half of a double. Opcodes differ in how they extend it to
 * a 64-bit integer, so its top bit must be clear there. */
static unsigned classify_constant(const isa_chip *chip, isa_type type, mir_operand src)
{
    if (type == ISA_LANE_MASK)
        type = src.bytes == 8 ? ISA_B64 : ISA_B32;
    uint64_t bits = mir_const_bits(src);
    if (bits <= 64 || isa_inline_constant(chip, type, bits) != ISA_LITERAL)
        return INLINE;
    if (type == ISA_F64)
        return (uint32_t)bits ? 0 : LITERAL;
    return type == ISA_B64 && bits > INT32_MAX ? 0 : LITERAL;
}

/* The slot of the constant that an opcode carries in its encoding, or 0 if it has none. */
static unsigned embedded_constant_slot(const isa_op_info *info)
{
    return info->properties & ISA_LITERAL_FACTOR   ? 1
           : info->properties & ISA_LITERAL_ADDEND ? 2
                                                   : 0;
}

static inline unsigned classify(const isa_chip *chip, isa_type type, mir_operand src)
{
    if (mir_is_const(src))
        return classify_constant(chip, type, src);
    if (src.kind == MIR_UNUSED)
        return NOTHING;
    return mir_is_vgpr(src) ? VECTOR : SCALAR;
}

static inline unsigned classify_alu_source(const isa_chip *chip, const mir_inst *inst,
                                           const isa_op_info *info, unsigned slot)
{
    mir_operand src = mir_srcs(inst)[slot];
    if (slot && slot == embedded_constant_slot(info))
        return mir_is_const(src) ? LITERAL : 0;
    return classify(chip, info->src_types[slot], src);
}

static bool salu_is_legal(const isa_chip *chip, const mir_inst *inst, const isa_op_info *info)
{
    const mir_operand *srcs = mir_srcs(inst), *literal = NULL;
    for (unsigned i = 0; i < info->src_count; i++) {
        unsigned kind = classify_alu_source(chip, inst, info, i);
        if (!(kind & (ANY_SCALAR | NOTHING)))
            return false;
        if (kind == LITERAL) {
            if (literal && literal->value != srcs[i].value)
                return false;
            literal = &srcs[i];
        }
    }
    return true;
}

static bool memory_is_legal(const isa_chip *chip, const mir_inst *inst, const isa_op_info *info)
{
    static const uint8_t accepted[][4] = {
        [ISA_SMEM] = {SCALAR, SCALAR, SCALAR, SCALAR},
        [ISA_DS] = {VECTOR, VECTOR, VECTOR, VECTOR},
        [ISA_MUBUF] = {SCALAR, VECTOR, SCALAR | INLINE, VECTOR},
        [ISA_MTBUF] = {SCALAR, VECTOR, SCALAR | INLINE, VECTOR},
        [ISA_MIMG] = {SCALAR, VECTOR, SCALAR, VECTOR},
        [ISA_FLAT] = {VECTOR, 0, VECTOR, VECTOR},
        [ISA_GLOBAL] = {VECTOR, SCALAR, VECTOR, VECTOR},
        [ISA_SCRATCH] = {VECTOR, SCALAR, VECTOR, VECTOR},
        [ISA_EXP] = {VECTOR, VECTOR, VECTOR, VECTOR},
        [ISA_VINTRP] = {VECTOR | INLINE, VECTOR, VECTOR, VECTOR},
        [ISA_VINTERP] = {VECTOR, VECTOR, VECTOR, VECTOR},
    };
    for (unsigned i = 0; i < info->src_count; i++) {
        unsigned kind = classify(chip, ISA_B32, mir_srcs(inst)[i]);
        if (!(kind & (accepted[info->format][i] | NOTHING)))
            return false;
    }
    return true;
}

static unsigned lane_access_slot_accepts(mir_op op, unsigned slot)
{
    if (mir_info(op)->cycle_class == ISA_CLASS_SCALAR_TRANS)
        return ANY_SCALAR;
    if (op == v_writelane_b32)
        return slot ? SCALAR | INLINE : ANY_SCALAR;
    return !slot ? VECTOR : op == v_readlane_b32 ? SCALAR | INLINE : ANY_SCALAR;
}

static unsigned valu_slot_accepts(const isa_chip *chip, const mir_inst *inst,
                                  const isa_op_info *info, unsigned slot)
{
    if (info->src_types[slot] == ISA_LANE_MASK)
        return SCALAR;
    if (info->properties & ISA_TIED && slot + 1 == info->src_count)
        return VECTOR;
    if (inst->flags & (MIR_DPP16 | MIR_DPP8))
        return slot < 2 ? VECTOR : VECTOR | SCALAR | INLINE;
    if (inst->flags & MIR_SDWA)
        return chip->has_sdwa_scalar ? VECTOR | SCALAR | INLINE : VECTOR;
    /* LLVM takes these sources for halves, and cannot assemble a 32-bit literal in them. */
    if (info->traits & ISA_MIX)
        return VECTOR | SCALAR | INLINE;
    if (info->properties & (ISA_SCALAR_RESULT | ISA_PERMLANE) || inst->op == v_writelane_b32)
        return lane_access_slot_accepts(inst->op, slot);
    return ANY;
}

static bool is_vcc(mir_operand operand)
{
    return (operand.fixed || operand.reg) && operand.reg == ISA_VCC * 4;
}

/* Whether the 32-bit encoding will do, whatever registers the allocator picks. */
static bool has_short_form(const isa_chip *chip, const mir_inst *inst, const isa_op_info *info)
{
    const isa_valu_mods *mods = &inst->mods.valu;
    if (isa_format_on(chip, inst->op) > ISA_VOPC ||
        (mods->neg | mods->abs | mods->opsel | mods->omod | mods->clamp))
        return false;
    for (unsigned i = 0; i < info->def_count; i++) {
        if (info->def_types[i] == ISA_LANE_MASK && !is_vcc(mir_defs(inst)[i]))
            return false;
    }
    const mir_operand *srcs = mir_srcs(inst);
    if (info->src_count < 2)
        return true;
    if (embedded_constant_slot(info))
        return mir_is_vgpr(srcs[3 - embedded_constant_slot(info)]);
    return mir_is_vgpr(srcs[1]) ||
           (mir_is_vgpr(srcs[0]) && info->swapped && isa_has_op(chip, info->swapped));
}

static bool same_scalar(mir_operand a, mir_operand b)
{
    if (a.kind != b.kind || a.bytes != b.bytes)
        return false;
    return a.kind == MIR_REGISTER ? a.reg == b.reg : a.value == b.value;
}

static bool is_first_read(const mir_operand *srcs, unsigned slot)
{
    for (unsigned i = 0; i < slot; i++) {
        if (same_scalar(srcs[i], srcs[slot]))
            return false;
    }
    return true;
}

static unsigned constant_bus_limit(const isa_chip *chip, const mir_inst *inst)
{
    switch (inst->op) {
    case v_lshlrev_b64:
    case v_lshrrev_b64:
    case v_ashrrev_i64: return 1;
    case v_writelane_b32: /* a lane index in M0 comes another way */
        return mir_srcs(inst)[1].reg == ISA_M0 * 4 ? 2 : chip->constant_bus_limit;
    default: return chip->constant_bus_limit;
    }
}

/* Most instructions take anything in any slot, and have only one source that is no VGPR. */
static inline bool valu_is_plainly_legal(const isa_chip *chip, const mir_inst *inst,
                                         const isa_op_info *info)
{
    enum {
        CHOOSY =
            ISA_TIED | ISA_SCALAR_RESULT | ISA_PERMLANE | ISA_LITERAL_FACTOR | ISA_LITERAL_ADDEND,
        NARROW_TYPES = 1 << ISA_B16 | 1 << ISA_B32 | 1 << ISA_F16 | 1 << ISA_F32
    };
    if (info->properties & CHOOSY || info->traits & ISA_MIX ||
        inst->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8))
        return false;
    unsigned scalars = 0;
    for (unsigned i = 0; i < info->src_count; i++) {
        const mir_operand *src = &mir_srcs(inst)[i];
        bool is_fit = mir_is_temp(*src) || (src->kind == MIR_CONST && src->bytes <= 4 &&
                                            (src->value <= 64 || chip->has_vop3_literal));
        if (!is_fit || !(NARROW_TYPES >> info->src_types[i] & 1))
            return false;
        scalars += !mir_is_vgpr(*src);
    }
    return scalars <= 1;
}

static bool valu_is_legal(const isa_chip *chip, const mir_inst *inst, const isa_op_info *info)
{
    const mir_operand *srcs = mir_srcs(inst), *literal = NULL;
    unsigned embedded = embedded_constant_slot(info), bus_reads = 0;
    for (unsigned i = 0; i < info->src_count; i++) {
        unsigned kind = classify_alu_source(chip, inst, info, i);
        if (!(kind & valu_slot_accepts(chip, inst, info, i)))
            return false;
        if (kind == SCALAR && srcs[i].kind != MIR_UNDEF)
            bus_reads += is_first_read(srcs, i);
        if (kind == LITERAL) {
            if (literal && literal->value != srcs[i].value)
                return false;
            bus_reads += !literal;
            literal = &srcs[i];
        }
    }
    if (bus_reads > 1 && bus_reads > constant_bus_limit(chip, inst))
        return false;
    bool must_be_short = embedded || (literal && !chip->has_vop3_literal);
    return !must_be_short || has_short_form(chip, inst, info);
}

bool mir_sources_are_legal(const isa_chip *chip, const mir_inst *inst)
{
    const isa_op_info *info = mir_info(inst->op);
    if (info->format >= ISA_VOP1 && info->format <= ISA_VOP3P)
        return valu_is_plainly_legal(chip, inst, info) || valu_is_legal(chip, inst, info);
    if (isa_format_is_salu(info->format))
        return salu_is_legal(chip, inst, info);
    return info->format == ISA_PSEUDO || memory_is_legal(chip, inst, info);
}
