#include "isa/timing.h"

/* Before GFX10, and from then on. */
static const isa_timing timings[ISA_CLASS_BARRIER + 1][2] = {
    [ISA_CLASS_OTHER] = {{4, ISA_NO_UNIT, 0, 0}, {0, ISA_NO_UNIT, 0, 0}},
    [ISA_CLASS_VALU] = {{4, ISA_UNIT_VALU, 4, 0}, {5, ISA_UNIT_VALU, 1, 0}},
    [ISA_CLASS_FMA] = {{4, ISA_UNIT_VALU, 4, 0}, {5, ISA_UNIT_VALU, 1, 0}},
    [ISA_CLASS_INT64] = {{8, ISA_UNIT_VALU, 8, 0}, {6, ISA_UNIT_VALU, 2, 2}},
    [ISA_CLASS_QUARTER_RATE] = {{16, ISA_UNIT_VALU, 16, 0}, {8, ISA_UNIT_VALU, 4, 4}},
    [ISA_CLASS_TRANS] = {{16, ISA_UNIT_VALU, 16, 0}, {10, ISA_UNIT_VALU, 1, 4}},
    [ISA_CLASS_F64_CONVERT] = {{16, ISA_UNIT_VALU, 16, 0}, {22, ISA_UNIT_VALU, 16, 16}},
    [ISA_CLASS_F64_ADD] = {{32, ISA_UNIT_VALU, 32, 0}, {22, ISA_UNIT_VALU, 16, 16}},
    [ISA_CLASS_F64] = {{64, ISA_UNIT_VALU, 64, 0}, {22, ISA_UNIT_VALU, 16, 16}},
    [ISA_CLASS_F64_TRANS] = {{64, ISA_UNIT_VALU, 64, 0}, {24, ISA_UNIT_VALU, 16, 16}},
    [ISA_CLASS_SCALAR_TRANS] = {{0}, {7, ISA_UNIT_VALU, 1, 1}},
    [ISA_CLASS_WMMA] = {{0}, {36, ISA_UNIT_VALU, 32, 0}},
    [ISA_CLASS_MFMA] = {{4, ISA_UNIT_VALU, 4, 0}, {0}},
    [ISA_CLASS_SALU] = {{4, ISA_UNIT_SCALAR, 4, 0}, {2, ISA_UNIT_SCALAR, 1, 0}},
    [ISA_CLASS_SCALAR_FLOAT] = {{0}, {4, ISA_UNIT_SCALAR, 1, 0}},
    [ISA_CLASS_SMEM] = {{4, ISA_UNIT_SCALAR, 4, 0}, {0, ISA_UNIT_SCALAR, 1, 0}},
    [ISA_CLASS_BRANCH] = {{4, ISA_UNIT_BRANCH, 4, 0}, {0, ISA_UNIT_BRANCH, 3, 0}},
    [ISA_CLASS_SENDMSG] = {{4, ISA_NO_UNIT, 0, 0}, {0, ISA_UNIT_BRANCH, 3, 0}},
    [ISA_CLASS_DS] = {{4, ISA_UNIT_LDS, 4, 0}, {0, ISA_UNIT_LDS, 1, 0}},
    [ISA_CLASS_EXPORT] = {{16, ISA_UNIT_EXPORT, 16, 0}, {0, ISA_UNIT_EXPORT, 1, 0}},
    [ISA_CLASS_VMEM] = {{4, ISA_UNIT_VMEM, 4, 0}, {0, ISA_UNIT_VMEM, 1, 0}},
    [ISA_CLASS_WAIT] = {{4, ISA_NO_UNIT, 0, 0}, {0, ISA_NO_UNIT, 0, 0}},
    [ISA_CLASS_BARRIER] = {{4, ISA_NO_UNIT, 0, 0}, {0, ISA_NO_UNIT, 0, 0}},
};

/* CDNA runs 64-bit arithmetic and integer multiplication at full rate. */
static isa_class class_on(const isa_chip *chip, isa_class kind)
{
    if (kind == ISA_CLASS_FMA && chip->generation < GFX10_1 && !chip->has_fast_fma32)
        return ISA_CLASS_QUARTER_RATE;
    if (chip->column != ISA_COLUMN_CDNA)
        return kind;
    bool is_full_rate = kind == ISA_CLASS_INT64 || kind == ISA_CLASS_QUARTER_RATE ||
                        (kind >= ISA_CLASS_F64_CONVERT && kind <= ISA_CLASS_F64);
    return is_full_rate ? ISA_CLASS_VALU : kind == ISA_CLASS_F64_TRANS ? ISA_CLASS_TRANS : kind;
}

isa_timing isa_timing_of(const isa_chip *chip, isa_op op)
{
    const isa_op_info *info = isa_info(op);
    isa_timing timing = timings[class_on(chip, info->cycle_class)][chip->generation >= GFX10_1];
    if (info->cycle_class == ISA_CLASS_WMMA) {
        bool of_halves = info->src_types[0] == ISA_B256 || info->src_types[0] == ISA_B128;
        timing.cost = chip->generation >= GFX12       ? (of_halves ? 16 : 8)
                      : op == v_wmma_i32_16x16x16_iu4 ? 16
                                                      : 32;
        timing.latency = timing.cost + 4;
    }
    return timing;
}

/* A mixed multiply-add must keep its addend's precision, and read at most two VGPRs. */
static bool mix_runs_on_both_alus(const isa_inst *inst)
{
    const isa_operand *srcs = inst->srcs;
    if ((inst->mods.valu.opsel_hi >> 2 & 1) == (inst->op == v_fma_mix_f32))
        return false;
    for (unsigned i = 0; i < 3; i++) {
        if (srcs[i].reg < ISA_VGPR0 || srcs[i].reg == srcs[(i + 1) % 3].reg)
            return true;
    }
    return false;
}

/* From GFX11 on there is a second ALU for these, which in wave64 takes half of the lanes. */
static bool runs_on_both_alus(const isa_chip *chip, const isa_inst *inst)
{
    /* clang-format off */
    static const bool always[ISA_OP_COUNT] = {
        [v_add_f32] = 1, [v_sub_f32] = 1, [v_subrev_f32] = 1, [v_mul_f32] = 1, [v_min_f32] = 1,
        [v_max_f32] = 1, [v_fma_f32] = 1, [v_fmac_f32] = 1, [v_fmaak_f32] = 1, [v_fmamk_f32] = 1,
        [v_mul_dx9_zero_f32] = 1, [v_fma_dx9_zero_f32] = 1, [v_fmac_dx9_zero_f32] = 1,
        [v_add_f16] = 1, [v_sub_f16] = 1, [v_subrev_f16] = 1, [v_mul_f16] = 1, [v_min_f16] = 1,
        [v_max_f16] = 1, [v_fma_f16] = 1, [v_fmac_f16] = 1, [v_fmaak_f16] = 1, [v_fmamk_f16] = 1,
        [v_mov_b32] = 1, [v_mov_b16] = 1, [v_cndmask_b32] = 1, [v_cndmask_b16] = 1,
        [v_movreld_b32] = 1, [v_movrels_b32] = 1, [v_writelane_b32] = 1,
        [v_add_nc_u16] = 1, [v_sub_nc_u16] = 1, [v_add_nc_i16] = 1, [v_sub_nc_i16] = 1,
        [v_mul_lo_u16] = 1, [v_mad_u16] = 1, [v_mad_i16] = 1, [v_min_u16] = 1, [v_max_u16] = 1,
        [v_min_i16] = 1, [v_max_i16] = 1, [v_not_b16] = 1, [v_and_b16] = 1, [v_or_b16] = 1,
        [v_xor_b16] = 1, [v_lshlrev_b16] = 1, [v_lshrrev_b16] = 1, [v_ashrrev_i16] = 1,
        [v_dot2_f32_f16] = 1, [v_dot2acc_f32_f16] = 1, [v_dot2_f16_f16] = 1,
        [v_dot2_f32_bf16] = 1, [v_dot2_bf16_bf16] = 1,
    };
    /* clang-format on */
    const isa_op_info *info = isa_info(inst->op);
    if (inst->encoding > ISA_AS_VOP3)
        return false;
    if (info->format == ISA_VOP3P && info->src_types[0] == ISA_F32)
        return mix_runs_on_both_alus(inst);
    if (info->format == ISA_VOPC)
        return chip->generation == GFX11_5 && info->cycle_class == ISA_CLASS_VALU;
    return always[inst->op] || (info->format == ISA_VINTERP && chip->generation >= GFX11_5);
}

unsigned isa_pass_count(const isa_launch *launch, const isa_inst *inst)
{
    const isa_chip *chip = launch->chip;
    const isa_op_info *info = isa_info(inst->op);
    bool is_half_empty = launch->workgroup_size && launch->workgroup_size <= 32;
    if (launch->wave_size == 32 || !chip->has_wave32 || is_half_empty || info->format < ISA_VOP1 ||
        info->cycle_class == ISA_CLASS_WMMA || info->cycle_class == ISA_CLASS_SCALAR_TRANS)
        return 1;
    return chip->has_vopd && runs_on_both_alus(chip, inst) ? 1 : 2;
}

unsigned isa_memory_latency(const isa_inst *inst)
{
    isa_format format = isa_info(inst->op)->format;
    switch (format) {
    case ISA_SMEM: { /* pointers and constant offsets are likely to hit the cache */
        bool has_offset = inst->srcs[1].reg < ISA_CONST_ZERO && inst->srcs[1].reg != ISA_NULL;
        return inst->defs[0].dwords && (inst->srcs[0].dwords <= 2 || !has_offset) ? 30 : 200;
    }
    case ISA_DS: return ISA_LDS_LATENCY;
    case ISA_LDSDIR: return 13;
    case ISA_EXP: return 16;
    default: return isa_format_is_vmem(format) ? 320 : 0;
    }
}
