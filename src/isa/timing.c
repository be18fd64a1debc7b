#include "isa/timing.h"

enum { CLASS_COUNT = ISA_CLASS_BARRIER + 1 };

/* clang-format off */

/* Before GFX10 an instruction has its unit to itself until it is done. */
#define ON(unit, cycles) {cycles, ISA_UNIT_##unit, cycles, 0}
#define GCN_TIMINGS(fma, int64, quarter_rate, f64_convert, f64_add, f64, f64_trans) {              \
    [ISA_CLASS_OTHER] = {4},                                                                       \
    [ISA_CLASS_VALU] = ON(VALU, 4),                                                                \
    [ISA_CLASS_FMA] = ON(VALU, fma),                                                               \
    [ISA_CLASS_INT64] = ON(VALU, int64),                                                           \
    [ISA_CLASS_QUARTER_RATE] = ON(VALU, quarter_rate),                                             \
    [ISA_CLASS_TRANS] = ON(VALU, 16),                                                              \
    [ISA_CLASS_F64_CONVERT] = ON(VALU, f64_convert),                                               \
    [ISA_CLASS_F64_ADD] = ON(VALU, f64_add),                                                       \
    [ISA_CLASS_F64] = ON(VALU, f64),                                                               \
    [ISA_CLASS_F64_TRANS] = ON(VALU, f64_trans),                                                   \
    [ISA_CLASS_MFMA] = ON(VALU, 4),                                                                \
    [ISA_CLASS_SALU] = ON(SCALAR, 4),                                                              \
    [ISA_CLASS_SMEM] = ON(SCALAR, 4),                                                              \
    [ISA_CLASS_BRANCH] = ON(BRANCH, 4),                                                            \
    [ISA_CLASS_SENDMSG] = {4},                                                                     \
    [ISA_CLASS_DS] = ON(LDS, 4),                                                                   \
    [ISA_CLASS_EXPORT] = ON(EXPORT, 16),                                                           \
    [ISA_CLASS_VMEM] = ON(VMEM, 4),                                                                \
    [ISA_CLASS_WAIT] = {4},                                                                        \
    [ISA_CLASS_BARRIER] = {4},                                                                     \
}

/* clang-format on */

static const isa_timing gcn_with_slow_fma[CLASS_COUNT] = GCN_TIMINGS(16, 8, 16, 16, 32, 64, 64);
static const isa_timing gcn[CLASS_COUNT] = GCN_TIMINGS(4, 8, 16, 16, 32, 64, 64);
static const isa_timing cdna[CLASS_COUNT] = GCN_TIMINGS(4, 4, 4, 4, 4, 4, 16);

static const isa_timing rdna[CLASS_COUNT] = {
    [ISA_CLASS_VALU] = {5, ISA_UNIT_VALU, 1, 0},
    [ISA_CLASS_FMA] = {5, ISA_UNIT_VALU, 1, 0},
    [ISA_CLASS_INT64] = {6, ISA_UNIT_VALU, 2, 2},
    [ISA_CLASS_QUARTER_RATE] = {8, ISA_UNIT_VALU, 4, 4},
    [ISA_CLASS_TRANS] = {10, ISA_UNIT_VALU, 1, 4},
    [ISA_CLASS_F64_CONVERT] = {22, ISA_UNIT_VALU, 16, 16},
    [ISA_CLASS_F64_ADD] = {22, ISA_UNIT_VALU, 16, 16},
    [ISA_CLASS_F64] = {22, ISA_UNIT_VALU, 16, 16},
    [ISA_CLASS_F64_TRANS] = {24, ISA_UNIT_VALU, 16, 16},
    [ISA_CLASS_SCALAR_TRANS] = {7, ISA_UNIT_VALU, 1, 1},
    [ISA_CLASS_SALU] = {2, ISA_UNIT_SCALAR, 1, 0},
    [ISA_CLASS_SCALAR_FLOAT] = {4, ISA_UNIT_SCALAR, 1, 0},
    [ISA_CLASS_SMEM] = {0, ISA_UNIT_SCALAR, 1, 0},
    [ISA_CLASS_BRANCH] = {0, ISA_UNIT_BRANCH, 3, 0},
    [ISA_CLASS_SENDMSG] = {0, ISA_UNIT_BRANCH, 3, 0},
    [ISA_CLASS_DS] = {0, ISA_UNIT_LDS, 1, 0},
    [ISA_CLASS_EXPORT] = {0, ISA_UNIT_EXPORT, 1, 0},
    [ISA_CLASS_VMEM] = {0, ISA_UNIT_VMEM, 1, 0},
};

isa_timer isa_timer_for(const isa_launch *launch)
{
    const isa_chip *chip = launch->chip;
    bool is_half_empty = launch->workgroup_size && launch->workgroup_size <= 32;
    return (isa_timer){
        .chip = chip,
        .by_class = chip->generation >= GFX10_1       ? rdna
                    : chip->column == ISA_COLUMN_CDNA ? cdna
                    : chip->has_fast_fma32            ? gcn
                                                      : gcn_with_slow_fma,
        .halves_waves = chip->has_wave32 && launch->wave_size == 64 && !is_half_empty,
    };
}

const isa_timing *isa_wmma_timing(const isa_chip *chip, isa_op op)
{
    static const isa_timing fast = {12, ISA_UNIT_VALU, 8, 0}, middling = {20, ISA_UNIT_VALU, 16, 0},
                            slow = {36, ISA_UNIT_VALU, 32, 0};
    isa_type factor = isa_info(op)->src_types[0];
    if (chip->generation >= GFX12)
        return factor == ISA_B256 || factor == ISA_B128 ? &middling : &fast;
    return op == v_wmma_i32_16x16x16_iu4 ? &middling : &slow;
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

/* clang-format off */
const bool isa_on_second_alu[ISA_OP_COUNT] = {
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

bool isa_takes_whole_wave(const isa_chip *chip, const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->cycle_class == ISA_CLASS_WMMA || info->cycle_class == ISA_CLASS_SCALAR_TRANS)
        return true;
    if (inst->encoding > ISA_AS_VOP3)
        return false;
    if (info->format == ISA_VOP3P && info->src_types[0] == ISA_F32)
        return mix_runs_on_both_alus(inst);
    if (info->format == ISA_VOPC)
        return chip->generation == GFX11_5 && info->cycle_class == ISA_CLASS_VALU;
    return info->format == ISA_VINTERP && chip->generation >= GFX11_5;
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
