#include "isa/slots.h"

#include "base/array.h"
#include "base/bits.h"
#include "isa/layout.h"
#include "isa/numbering.h"

static unsigned type_dwords(isa_type type, unsigned wave_size)
{
    return (isa_type_bytes(type, wave_size) + 3) / 4;
}

static bool has_half_result(isa_op op)
{
    return op == v_wmma_f16_16x16x16_f16 || op == v_wmma_bf16_16x16x16_bf16;
}

unsigned isa_opsel_mask(const isa_chip *chip, isa_op op)
{
    const isa_op_info *info = isa_info(op);
    unsigned sources = (1u << isa_named_src_count(info)) - 1;
    if (info->cycle_class == ISA_CLASS_WMMA)
        return sources;
    if (info->format == ISA_VOP3P)
        return isa_opsel_hi_mask(chip, op);
    if (info->format == ISA_VOP3 && (info->properties & ISA_PERMLANE))
        return 3; /* fetch inactive and bound control */
    if ((info->traits & ISA_BYTE_SEL) && chip->generation >= GFX12)
        return info->src_count == 1 ? 3 : 12;
    if (info->format == ISA_VOPC)
        return isa_takes_opsel(chip, op) ? sources : 0;
    if (info->traits & ISA_BYTE_SEL)
        sources = 7;
    else if (isa_reads_attribute(info))
        sources = 5;
    bool takes_opsel =
        isa_takes_opsel(chip, op) || (chip->has_opsel && (info->properties & ISA_OPSEL));
    return takes_opsel ? sources | ISA_OPSEL_DEF : 0;
}

unsigned isa_opsel_hi_mask(const isa_chip *chip, isa_op op)
{
    const isa_op_info *info = isa_info(op);
    bool has_halves = info->src_types[0] == ISA_PK_F16 || info->src_types[0] == ISA_PK_B16;
    if (has_half_result(op) && chip->generation < GFX12)
        return 7;
    if (info->cycle_class == ISA_CLASS_WMMA || op == v_accvgpr_read_b32 ||
        op == v_accvgpr_write_b32)
        return 0;
    if ((info->properties & ISA_DOT) && !(has_halves && isa_takes_opsel(chip, op)))
        return 0;
    return (1u << info->src_count) - 1;
}

/* Images */

typedef struct dimension {
    uint8_t coordinates, gradients;
} dimension;

/* 1D, 2D, 3D, cube, the two arrays, and multisampled 2D without and with layers. */
static const dimension dimensions[8] = {{1, 1}, {2, 2}, {3, 3}, {3, 2},
                                        {2, 1}, {3, 2}, {3, 2}, {4, 2}};

/* Node, extent, origin, direction, and the inverse direction or an offset. With a16 the two
 * directions share one part. */
static const uint8_t *ray_parts(const isa_inst *inst)
{
    static const uint8_t plain[2][6] = {{1, 1, 3, 3, 3}, {2, 1, 3, 3, 3}};
    static const uint8_t packed[2][6] = {{1, 1, 3, 3}, {2, 1, 3, 3}};
    static const uint8_t wide_nodes[2][6] = {{2, 2, 3, 3, 1}, {2, 2, 3, 3, 2}};
    if (inst->op == image_bvh8_intersect_ray || inst->op == image_bvh_dual_intersect_ray)
        return wide_nodes[inst->op == image_bvh_dual_intersect_ray];
    return (inst->mods.image.a16 ? packed : plain)[inst->op == image_bvh64_intersect_ray];
}

unsigned isa_image_address_dwords(const isa_chip *chip, const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    const isa_image_mods *mods = &inst->mods.image;
    unsigned dwords = 0;
    if (info->properties & ISA_BVH) {
        for (const uint8_t *part = ray_parts(inst); *part; part++)
            dwords += *part;
        return dwords;
    }

    dimension dim = dimensions[mods->dim];
    unsigned body = (info->traits & ISA_COORDINATES ? dim.coordinates : 0u) +
                    ((info->traits & ISA_WITH_LOD) != 0);
    dwords = count_ones(info->traits & (ISA_WITH_OFFSET | ISA_WITH_BIAS | ISA_WITH_COMPARE));
    if (info->traits & ISA_WITH_GRADIENTS) {
        /* Each of the two directions is packed on its own. */
        bool is_packed =
            (info->traits & ISA_WITH_G16) || (mods->a16 && !isa_has_op(chip, image_sample_d_g16));
        dwords += 2 * (is_packed ? div_round_up(dim.gradients, 2) : dim.gradients);
    }
    return dwords + (mods->a16 ? div_round_up(body, 2) : body);
}

/* The last part takes all that the others leave. */
static unsigned max_address_parts(const isa_chip *chip, const isa_op_info *info)
{
    if (chip->generation < GFX11)
        return ISA_MAX_IMAGE_ADDRESSES;
    return chip->generation >= GFX12 && (info->properties & ISA_SAMPLES) ? 4 : 5;
}

static unsigned scattered_address(const isa_inst *inst, unsigned part)
{
    const isa_image_mods *mods = &inst->mods.image;
    unsigned index = part - 1, in_mods = sizeof mods->scattered;
    return ISA_VGPR0 +
           (index < in_mods ? mods->scattered[index] : inst->more_scattered[index - in_mods]);
}

void isa_set_image_address(isa_inst *inst, unsigned part, unsigned vgpr_index)
{
    isa_image_mods *mods = &inst->mods.image;
    unsigned index = part - 1, in_mods = sizeof mods->scattered;
    if (index < in_mods)
        mods->scattered[index] = (uint8_t)vgpr_index;
    else
        inst->more_scattered[index - in_mods] = (uint8_t)vgpr_index;
}

unsigned isa_image_addresses(const isa_chip *chip, const isa_inst *inst,
                             isa_operand parts[ISA_MAX_IMAGE_ADDRESSES])
{
    const isa_op_info *info = isa_info(inst->op);
    bool is_scattered = inst->mods.image.is_scattered;
    parts[0] = inst->srcs[1];
    if (!is_scattered && chip->generation < GFX12)
        return 1;

    const uint8_t *sizes =
        (info->properties & ISA_BVH) && chip->generation >= GFX11 ? ray_parts(inst) : NULL;
    unsigned total = isa_image_address_dwords(chip, inst), count = 0;
    for (unsigned done = 0; done < total; count++) {
        bool is_last = count + 1 == max_address_parts(chip, info);
        unsigned size = is_last ? total - done : sizes ? sizes[count] : 1;
        unsigned reg =
            is_scattered && count ? scattered_address(inst, count) : inst->srcs[1].reg + done;
        parts[count] = isa_reg(reg, size);
        done += size;
    }
    return count;
}

static unsigned image_data_dwords(const isa_chip *chip, const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    const isa_image_mods *mods = &inst->mods.image;
    if (info->properties & ISA_BVH)
        return info->def_types[0] == ISA_B128 ? 4 : 10;
    unsigned components = info->traits & ISA_GATHER ? 4 : MAX(count_ones(mods->dmask), 1);
    if (mods->d16 && !chip->has_unpacked_d16)
        components = div_round_up(components, 2);
    return components + inst->mods.memory.tfe;
}

static unsigned image_src_dwords(const isa_chip *chip, const isa_inst *inst, unsigned slot)
{
    if (slot == 3)
        return image_data_dwords(chip, inst);
    isa_operand parts[ISA_MAX_IMAGE_ADDRESSES];
    if (chip->generation < GFX10_1) {
        /* The size is a guess here, and must not make the operand invalid. */
        isa_operand guess = isa_reg(inst->srcs[1].reg, isa_image_address_dwords(chip, inst));
        return isa_operand_is_valid(chip, guess) ? guess.dwords : 1;
    }
    if (!inst->mods.image.is_scattered)
        return isa_image_address_dwords(chip, inst);
    isa_image_addresses(chip, inst, parts);
    return parts[0].dwords;
}

/* Other memory */

static unsigned buffer_data_dwords(const isa_chip *chip, const isa_inst *inst, isa_type type)
{
    /* The opcodes for one to four components are numbered in that order. */
    if (chip->has_unpacked_d16 && (isa_info(inst->op)->traits & ISA_D16_FORMAT))
        return isa_op_number(chip, inst->op) % 4 + 1 + inst->mods.memory.tfe;
    return type_dwords(type, 0) + inst->mods.memory.tfe;
}

bool isa_atomic_returns(const isa_chip *chip, const isa_inst *inst)
{
    const isa_memory_mods *mods = &inst->mods.memory;
    return chip->generation >= GFX12 ? mods->temporal_hint & 1 : mods->cache & ISA_GLC;
}

isa_memory_mods isa_memory_mods_as_encoded(const isa_chip *chip, const isa_inst *inst)
{
    isa_memory_mods mods = inst->mods.memory;
    if ((isa_info(inst->op)->properties & ISA_ATOMIC) && inst->defs[0].reg != ISA_NONE) {
        if (chip->generation >= GFX12)
            mods.temporal_hint |= 1;
        else
            mods.cache |= ISA_GLC;
    }
    return mods;
}

/* Matrices */

/* The table has the sizes for wave32, and for GFX11 where that has the opcode. GFX11 repeats A and
 * B in each 16 lanes and gives every result a dword; GFX12 does neither. */
static unsigned wmma_dwords(const isa_chip *chip, unsigned wave_size, isa_op op, isa_type type,
                            bool is_factor)
{
    unsigned dwords = type_dwords(type, 0);
    if (chip->generation < GFX12 && is_factor)
        return dwords;
    if (chip->generation >= GFX12 && (isa_info(op)->families >> ISA_GFX1100 & 1) &&
        (is_factor || has_half_result(op)))
        dwords /= 2;
    return MAX(dwords * 32 / wave_size, 1);
}

/* Of the opcodes whose cbsz and blgp choose among 8-bit, 6-bit and 4-bit elements. */
static unsigned narrow_matrix_dwords(unsigned element_format)
{
    return element_format < 2 ? 8 : element_format < 4 ? 6 : 4;
}

unsigned isa_def_dwords(const isa_chip *chip, unsigned wave_size, const isa_inst *inst,
                        unsigned slot)
{
    const isa_op_info *info = isa_info(inst->op);
    isa_type type = info->def_types[slot];
    if (type == ISA_NO_TYPE)
        return 0;
    if (info->cycle_class == ISA_CLASS_WMMA)
        return wmma_dwords(chip, wave_size, inst->op, type, false);
    if (info->format != ISA_SMEM && !isa_format_is_vmem(info->format))
        return type_dwords(type, wave_size);

    if (inst->mods.memory.lds && info->format != ISA_MIMG)
        return 0;
    if ((info->properties & ISA_ATOMIC) && !isa_atomic_returns(chip, inst))
        return 0;
    if (inst->op == global_load_tr_b64 || inst->op == global_load_tr_b128)
        return type_dwords(type, 0) * 32 / wave_size;
    if (info->format != ISA_MIMG)
        return buffer_data_dwords(chip, inst, type);
    bool compares = inst->op == image_atomic_cmpswap || inst->op == image_atomic_fcmpswap;
    return div_round_up(image_data_dwords(chip, inst), compares ? 2 : 1);
}

unsigned isa_src_dwords(const isa_chip *chip, unsigned wave_size, const isa_inst *inst,
                        unsigned slot)
{
    const isa_op_info *info = isa_info(inst->op);
    const isa_memory_mods *mods = &inst->mods.memory;
    isa_type type = info->src_types[slot];
    bool is_buffer = info->format == ISA_MUBUF || info->format == ISA_MTBUF;
    if (type == ISA_NO_TYPE)
        return 0;
    if (is_buffer && slot == 1)
        return mods->addr64 ? 2 : mods->offen + mods->idxen;
    if (is_buffer && slot == 3)
        return buffer_data_dwords(chip, inst, type);
    if (info->format == ISA_GLOBAL && slot == 0)
        return inst->srcs[1].reg == ISA_NONE ? 2 : 1;
    if (info->format == ISA_MIMG && slot % 2)
        return image_src_dwords(chip, inst, slot);
    if (info->cycle_class == ISA_CLASS_WMMA)
        return wmma_dwords(chip, wave_size, inst->op, type, slot < 2);
    if (slot < 2 &&
        (inst->op == v_mfma_f32_16x16x128_f8f6f4 || inst->op == v_mfma_f32_32x32x64_f8f6f4))
        return narrow_matrix_dwords(slot ? inst->mods.valu.mfma.blgp : inst->mods.valu.mfma.cbsz);
    return type_dwords(type, wave_size);
}

void isa_fill_implied_slots(const isa_chip *chip, unsigned wave_size, isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->properties & ISA_TIED) {
        unsigned slot = info->src_count - 1u;
        inst->srcs[slot] = inst->defs[0];
        if (isa_format_is_valu(info->format) && (inst->mods.valu.opsel & ISA_OPSEL_DEF))
            inst->mods.valu.opsel |= (uint8_t)(1 << slot);
    }
    if (info->properties & ISA_BVH) {
        inst->mods.image.dmask = 15;
        inst->mods.image.dim = 0;
        inst->mods.memory.tfe = inst->mods.image.lwe = inst->mods.image.d16 = false;
        inst->mods.image.r128 = true;
        inst->mods.image.unorm = chip->generation < GFX12;
    }
    /* The swaps write their source, and the ray stack its address. */
    if (info->def_count == 2 && !isa_has_carry_out(info))
        inst->defs[1] = inst->srcs[0];
    if (info->src_types[3] == ISA_LANE_MASK)
        inst->srcs[3] = isa_reg(ISA_VCC, wave_size / 32);
    if (isa_writes_only_exec(chip, info))
        inst->defs[0] = isa_reg(ISA_EXEC, wave_size / 32);
}

bool isa_operand_is_valid(const isa_chip *chip, isa_operand operand)
{
    unsigned first = operand.reg, last = first + operand.dwords - 1;
    if (isa_is_vgpr(first) || isa_is_agpr(first)) {
        bool is_aligned = operand.dwords == 1 || first % 2 == 0 || !chip->aligns_vgpr_tuples;
        return first / 256 == last / 256 && is_aligned && (isa_is_vgpr(first) || chip->has_agprs);
    }
    unsigned number = isa_scalar_to_chip(chip, first);
    if (number == ISA_NONE)
        return false;
    if (operand.dwords == 1 || number >= ISA_CONST_ZERO || first == ISA_NULL)
        return true;
    if (first % (operand.dwords > 2 ? 4 : 2) || isa_scalar_to_chip(chip, last) == ISA_NONE)
        return false;
    /* ACO lets a wide load run on into VCC. */
    if (first < ISA_VCC)
        return last <= ISA_VCC_HI;
    return first >= ISA_TTMP0 && first <= ISA_M0 ? last < ISA_M0 : operand.dwords == 2;
}

/* VOPD */

static const uint16_t vopd_ops[] = {
    v_fmac_f32,        v_fmaak_f32,        v_fmamk_f32,
    v_mul_f32,         v_add_f32,          v_sub_f32,
    v_subrev_f32,      v_mul_dx9_zero_f32, v_mov_b32,
    v_cndmask_b32,     v_max_f32,          v_min_f32,
    v_dot2acc_f32_f16, v_dot2c_f32_bf16,   [ISA_VOPD_Y_ONLY] = v_add_nc_u32,
    v_lshlrev_b32,     v_and_b32};

isa_op isa_vopd_op(unsigned number)
{
    return number < COUNT_OF(vopd_ops) ? vopd_ops[number] : isa_no_op;
}

int isa_vopd_number(const isa_chip *chip, isa_op op)
{
    if (!chip->has_vopd || op == isa_no_op)
        return -1;
    for (unsigned number = 0; number < COUNT_OF(vopd_ops); number++) {
        if (vopd_ops[number] == op)
            return (int)number;
    }
    return -1;
}
