#include "backend/subdword.h"

#include "isa/slots.h"

/* How an instruction reaches inside a dword. Each has at most one way. */
typedef enum means {
    BY_NOTHING,
    BY_PSEUDO, /* its lowering copes with any position */
    BY_SDWA,
    BY_OPSEL, /* which is also how true16 names a half */
    BY_PACKED_OPSEL,
    BY_BYTE_OPCODE, /* v_cvt_f32_ubyteN */
    BY_D16
} means;

typedef struct d16_forms {
    uint16_t low, high;
} d16_forms;

#define D16_FAMILY(kind)                                                                           \
    case kind##_load_u8: return (d16_forms){kind##_load_d16_u8, kind##_load_d16_hi_u8};            \
    case kind##_load_i8: return (d16_forms){kind##_load_d16_i8, kind##_load_d16_hi_i8};            \
    case kind##_load_u16:                                                                          \
    case kind##_load_i16: return (d16_forms){kind##_load_d16_b16, kind##_load_d16_hi_b16};         \
    case kind##_store_b8: return (d16_forms){kind##_store_b8, kind##_store_d16_hi_b8};             \
    case kind##_store_b16: return (d16_forms){kind##_store_b16, kind##_store_d16_hi_b16};

static d16_forms d16_forms_of(mir_op op)
{
    switch (op) {
        D16_FAMILY(buffer)
        D16_FAMILY(flat)
        D16_FAMILY(global)
        D16_FAMILY(scratch)
    case ds_load_u8: return (d16_forms){ds_load_u8_d16, ds_load_u8_d16_hi};
    case ds_load_i8: return (d16_forms){ds_load_i8_d16, ds_load_i8_d16_hi};
    case ds_load_u16:
    case ds_load_i16: return (d16_forms){ds_load_u16_d16, ds_load_u16_d16_hi};
    case ds_store_b8: return (d16_forms){ds_store_b8, ds_store_b8_d16_hi};
    case ds_store_b16: return (d16_forms){ds_store_b16, ds_store_b16_d16_hi};
    default: return (d16_forms){isa_no_op, isa_no_op};
    }
}

static isa_op high_half_form(mir_op op)
{
    return op == v_fma_mixlo_f16   ? v_fma_mixhi_f16
           : op == v_mad_mixlo_f16 ? v_mad_mixhi_f16
                                   : isa_no_op;
}

/* True16 has 16-bit twins of the bitwise opcodes, which do as well for a narrow result. */
static isa_op narrowest_opcode(const isa_chip *chip, const mir_inst *inst)
{
    if (!chip->has_true16 || !inst->def_count || mir_defs(inst)[0].bytes > 2 || inst->mods.words[0])
        return inst->op;
    switch (inst->op) {
    case v_mov_b32: return v_mov_b16;
    case v_not_b32: return v_not_b16;
    case v_and_b32: return v_and_b16;
    case v_or_b32: return v_or_b16;
    case v_xor_b32: return v_xor_b16;
    case v_cndmask_b32: return v_cndmask_b16;
    default: return inst->op;
    }
}

static bool suits_sdwa(const isa_chip *chip, const mir_operand *src, isa_type type)
{
    if (type == ISA_LANE_MASK)
        return false; /* it would have to be in VCC */
    if (mir_is_vgpr(*src))
        return true;
    return chip->has_sdwa_scalar &&
           (!mir_is_const(*src) ||
            isa_inline_constant(chip, type, mir_const_bits(*src)) != ISA_LITERAL);
}

/* Whichever registers the operands get. */
static bool can_become_sdwa(const isa_chip *chip, const mir_inst *inst, const isa_op_info *info)
{
    const isa_valu_mods *mods = &inst->mods.valu;
    if (!isa_takes_sdwa(chip, inst->op) || info->def_count != 1 || mods->opsel ||
        (info->properties & ISA_TIED))
        return false;
    if (info->format == ISA_VOPC ? !chip->has_sdwa_scalar || mods->clamp
                                 : mods->omod && !chip->has_sdwa_scalar)
        return false;
    for (unsigned slot = 0; slot < info->src_count; slot++) {
        if (!suits_sdwa(chip, &mir_srcs(inst)[slot], info->src_types[slot]))
            return false;
    }
    return true;
}

static bool is_byte_conversion(mir_op op)
{
    _Static_assert(v_cvt_f32_ubyte0 + 3 == v_cvt_f32_ubyte3, "they are chosen by adding the byte");
    return op >= v_cvt_f32_ubyte0 && op <= v_cvt_f32_ubyte3;
}

static means means_of(const isa_chip *chip, const mir_inst *inst)
{
    const isa_op_info *info = mir_info(inst->op);
    if (!backend_shares_dwords(chip))
        return BY_NOTHING;
    if (info->format == ISA_PSEUDO)
        return info->properties & ISA_CROSS_LANE ? BY_NOTHING : BY_PSEUDO;
    if (!isa_format_is_valu(info->format))
        return chip->has_d16_loads && d16_forms_of(inst->op).high ? BY_D16 : BY_NOTHING;
    if (inst->flags & MIR_SDWA)
        return BY_SDWA;
    if (inst->flags & (MIR_DPP16 | MIR_DPP8))
        return BY_NOTHING;
    if (is_byte_conversion(inst->op))
        return BY_BYTE_OPCODE;
    if (info->format == ISA_VOP3P)
        return info->properties & ISA_DOT ? BY_NOTHING : BY_PACKED_OPSEL;
    if (isa_takes_opsel(chip, narrowest_opcode(chip, inst)))
        return BY_OPSEL;
    return can_become_sdwa(chip, inst, info) ? BY_SDWA : BY_NOTHING;
}

static bool is_packed(isa_type type)
{
    return type == ISA_PK_B16 || type == ISA_PK_F16;
}

bool backend_moves_partial_dwords(const mir_inst *inst)
{
    unsigned sizes = inst->op == p_extract ? inst->mods.imm : 0;
    for (unsigned i = 0; i < inst->def_count + inst->src_count; i++)
        sizes |= inst->operands[i].bytes;
    return sizes % 4;
}

bool backend_can_read_at(const isa_chip *chip, const mir_inst *inst, const mir_operand *src,
                         unsigned byte)
{
    const isa_op_info *info = mir_info(inst->op);
    unsigned slot = (unsigned)(src - mir_srcs(inst));
    if ((info->properties & ISA_TIED) && slot + 1 == info->src_count)
        return false;
    switch (means_of(chip, inst)) {
    case BY_PSEUDO: return true;
    case BY_SDWA: return slot < 2;
    case BY_OPSEL:
        return byte == 2 &&
               isa_type_is_16_bits(isa_info(narrowest_opcode(chip, inst))->src_types[slot]);
    case BY_PACKED_OPSEL:
        return byte == 2 &&
               (is_packed(info->src_types[slot]) || inst->mods.valu.opsel_hi >> slot & 1);
    case BY_BYTE_OPCODE: return inst->op + byte <= v_cvt_f32_ubyte3;
    case BY_D16: return byte == 2 && (info->properties & ISA_STORE) && slot + 1 == info->src_count;
    default: return false;
    }
}

bool backend_can_write_exactly(const isa_chip *chip, const mir_inst *inst, const mir_operand *def)
{
    if (mir_has_property(inst, ISA_TIED) || inst->op == p_zext || inst->op == p_sext)
        return false;
    switch (means_of(chip, inst)) {
    case BY_PSEUDO:
        /* GFX8 can put only the lowest bytes of an SGPR beside something else. */
        return chip->has_sdwa_scalar || chip->has_vop3_literal ||
               (inst->op != p_split && inst->op != p_extract) || mir_is_vgpr(mir_srcs(inst)[0]);
    case BY_SDWA: return !(inst->flags & MIR_SDWA) || inst->mods.valu.sdwa.def_sel == ISA_SEL_DWORD;
    case BY_OPSEL:
        return def->bytes == 2 &&
               isa_type_is_16_bits(isa_info(narrowest_opcode(chip, inst))->def_types[0]);
    case BY_PACKED_OPSEL: return def->bytes == 2 && high_half_form(inst->op);
    case BY_D16:
        /* GFX12 may write the results of vector memory in any order, so the second load into a
         * dword would have to wait for the first. */
        return def->bytes == 2 && !chip->has_sram_ecc &&
               (!chip->has_split_counters || isa_info(inst->op)->format == ISA_DS);
    default: return false;
    }
}

/* A selector that counts from the operand's first byte, as one that counts from the dword's. */
static isa_select move_selector(isa_select select, const mir_operand *operand)
{
    unsigned byte = operand->reg % 4;
    if (select == ISA_SEL_DWORD || operand->bytes == 1)
        return backend_sdwa_select(byte, operand->bytes);
    return select >= ISA_SEL_WORD0 ? backend_sdwa_select(byte, 2) : (select - 1) % 2 + 1 + byte;
}

static void select_source(means way, const mir_operand *src, unsigned slot, isa_inst *out)
{
    isa_valu_mods *mods = &out->mods.valu;
    switch (way) {
    case BY_SDWA: mods->sdwa.src_sel[slot] = move_selector(mods->sdwa.src_sel[slot], src); break;
    case BY_PACKED_OPSEL:
        mods->opsel_hi |= 1 << slot;
        mods->opsel |= 1 << slot;
        break;
    case BY_OPSEL: mods->opsel |= 1 << slot; break;
    case BY_BYTE_OPCODE: out->op += src->reg % 4; break;
    default: out->op = d16_forms_of(out->op).high;
    }
}

static void select_def(means way, const mir_operand *def, isa_inst *out)
{
    bool high = def->reg % 4;
    switch (way) {
    case BY_SDWA:
        out->mods.valu.sdwa.def_sel = move_selector(ISA_SEL_DWORD, def);
        out->mods.valu.sdwa.def_unused = def->late ? ISA_UNUSED_PRESERVE : ISA_UNUSED_PAD;
        break;
    case BY_OPSEL: out->mods.valu.opsel |= high ? ISA_OPSEL_DEF : 0; break;
    case BY_PACKED_OPSEL: out->op = high ? high_half_form(out->op) : out->op; break;
    default: out->op = high ? d16_forms_of(out->op).high : d16_forms_of(out->op).low;
    }
}

void backend_select_bytes(const isa_chip *chip, const mir_inst *inst, isa_inst *out)
{
    means way = means_of(chip, inst);
    if (way == BY_OPSEL)
        out->op = narrowest_opcode(chip, inst);
    if (way == BY_SDWA)
        out->encoding = ISA_AS_SDWA;
    for (unsigned slot = 0; slot < inst->src_count; slot++) {
        if (backend_is_inside_dword(&mir_srcs(inst)[slot], false))
            select_source(way, &mir_srcs(inst)[slot], slot, out);
    }
    if (inst->def_count && backend_is_inside_dword(mir_defs(inst), true))
        select_def(way, mir_defs(inst), out);
}
