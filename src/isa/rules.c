/* What an instruction's bits could express, but the hardware does not allow. */
#include "isa/slots.h"

#include <stddef.h>

static bool is_float(isa_type type)
{
    return type == ISA_F16 || type == ISA_F32 || type == ISA_F64 || type == ISA_PK_F16 ||
           type == ISA_PK_F32;
}

/* An opcode with modifiers but no float source, such as v_cndmask_b32, has them on its values. */
static unsigned sources_with_mods(const isa_op_info *info)
{
    unsigned floats = 0, values = 0;
    if (info->format == ISA_VOP3P || (info->traits & ISA_BITOP3))
        return 7;
    for (unsigned slot = 0; slot < isa_named_src_count(info); slot++) {
        floats |= (unsigned)is_float(info->src_types[slot]) << slot;
        values |= (unsigned)(info->src_types[slot] != ISA_LANE_MASK) << slot;
    }
    return !(info->properties & ISA_SRC_MODS)         ? 0
           : (floats & 1) && info->format != ISA_VOPC ? floats
                                                      : values;
}

const char *isa_modifier_problem(const isa_chip *chip, const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    const isa_valu_mods *mods = &inst->mods.valu;
    if ((info->format == ISA_MUBUF || info->format == ISA_MTBUF) && inst->mods.memory.addr64 &&
        (inst->mods.memory.offen || inst->mods.memory.idxen))
        return "addr64 excludes offen and idxen";
    if (isa_format_is_vmem(info->format) && info->format != ISA_MIMG && inst->mods.memory.lds &&
        !(info->properties & (ISA_LOAD | ISA_LDS_DMA)))
        return "only a load can go to LDS";
    if (!isa_format_is_valu(info->format))
        return NULL;
    if ((mods->neg | mods->abs) && ((mods->neg | mods->abs) & ~sources_with_mods(info)))
        return "this opcode has no neg or abs on that source";
    if (inst->encoding == ISA_AS_SDWA && (mods->sdwa.sext & (mods->neg | mods->abs)))
        return "sext excludes neg and abs";
    if (mods->omod && !(info->properties & ISA_OMOD) && !(info->traits & ISA_BITOP3))
        return "this opcode has no output modifier";
    bool is_gfx10_16_bit = (info->properties & ISA_GFX10_OPSEL) && chip->column == ISA_COLUMN_GFX10;
    if (mods->clamp && !(info->properties & ISA_CLAMP) && inst->encoding != ISA_AS_SDWA &&
        !is_gfx10_16_bit)
        return "this opcode has no clamp";
    return NULL;
}

static bool uses_constant_bus(unsigned reg)
{
    if (isa_is_constant(reg))
        return reg == ISA_LITERAL;
    return !isa_is_vgpr(reg) && !isa_is_agpr(reg) && reg != ISA_NONE && reg != ISA_NULL &&
           reg != ISA_LDS_DIRECT;
}

static unsigned constant_bus_reads(const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    unsigned count = 0;
    for (unsigned slot = 0; slot < info->src_count; slot++) {
        bool is_new = uses_constant_bus(inst->srcs[slot].reg);
        for (unsigned earlier = 0; earlier < slot; earlier++)
            is_new &= inst->srcs[earlier].reg != inst->srcs[slot].reg;
        count += is_new;
    }
    return count;
}

static bool share_a_bank(isa_operand a, isa_operand b)
{
    return isa_is_vgpr(a.reg) && isa_is_vgpr(b.reg) && a.reg % 4 == b.reg % 4;
}

/* GFX12 lets both halves read the very same VGPR, and two moves read any. */
static const char *pair_problem(const isa_chip *chip, const isa_inst pair[2])
{
    bool is_relaxed = chip->generation >= GFX12;
    if (is_relaxed && pair[0].op == v_mov_b32 && pair[1].op == v_mov_b32)
        return NULL;
    for (unsigned slot = 0; slot < 2; slot++) {
        isa_operand x = pair[0].srcs[slot], y = pair[1].srcs[slot];
        if (share_a_bank(x, y) && !(is_relaxed && x.reg == y.reg))
            return "the two halves read VGPRs of one bank";
    }
    return NULL;
}

const char *isa_source_problem(const isa_chip *chip, const isa_inst *inst)
{
    if (inst->encoding == ISA_AS_VOPD_X)
        return pair_problem(chip, inst);
    const isa_op_info *info = isa_info(inst->op);
    bool is_wide_shift =
        inst->op == v_lshlrev_b64 || inst->op == v_lshrrev_b64 || inst->op == v_ashrrev_i64;
    unsigned limit = is_wide_shift ? 1 : chip->constant_bus_limit;
    /* The lane index of v_writelane_b32 comes by another way if it is M0. */
    if (inst->op == v_writelane_b32 && inst->srcs[1].reg == ISA_M0)
        limit = 2;
    if (constant_bus_reads(inst) > limit)
        return "too many scalar sources for the constant bus";

    bool reads_lanes =
        (info->properties & ISA_CROSS_LANE) || inst->op == v_swap_b32 || inst->op == v_swap_b16;
    if (reads_lanes && info->def_count && inst->srcs[0].reg < ISA_VGPR0 &&
        inst->srcs[0].reg != ISA_LDS_DIRECT && info->cycle_class != ISA_CLASS_WMMA)
        return "the first source must be a VGPR";
    for (unsigned slot = 0; slot < isa_named_src_count(info); slot++) {
        bool is_scalar = info->src_types[slot] == ISA_LANE_MASK || inst->op == v_writelane_b32 ||
                         (slot && (inst->op == v_readlane_b32 || inst->op == v_permlane16_b32 ||
                                   inst->op == v_permlanex16_b32));
        if (is_scalar && isa_is_vgpr(inst->srcs[slot].reg))
            return "a lane mask or a lane index cannot be a VGPR";
    }
    return NULL;
}
