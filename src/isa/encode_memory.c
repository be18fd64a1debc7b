/* Encodes the memory formats and exports. */
#include "base/bits.h"
#include "isa/numbering.h"
#include "isa/packer.h"

static bool is_absent(isa_operand operand)
{
    return operand.reg == ISA_NONE || operand.reg == ISA_NULL;
}

/* An empty slot leaves its field zero. */
static void pack_vgpr(packer *p, isa_field field, isa_operand operand, unsigned file)
{
    if (operand.reg != ISA_NONE)
        pack(p, field, operand.reg - file);
}

/* The result and the data are all VGPRs or, on CDNA, all AGPRs. Returns the first of that file. */
static unsigned pack_data_file(packer *p, const isa_layout *layout, isa_operand def,
                               isa_operand data)
{
    bool is_agpr = isa_is_agpr(def.reg) || isa_is_agpr(data.reg);
    pack(p, layout->is_agpr, is_agpr);
    return is_agpr ? ISA_AGPR0 : ISA_VGPR0;
}

/* Descriptors and base addresses are aligned, and their fields leave the low bits out. */
static void pack_aligned(packer *p, isa_field field, isa_operand operand, unsigned alignment)
{
    if (operand.reg == ISA_NONE)
        return;
    unsigned number = operand_number(p->chip, operand.reg);
    pack_require(p, number % alignment == 0);
    pack(p, field, number / alignment);
}

static void pack_offset(packer *p, isa_field field, int32_t offset, bool is_signed)
{
    if (!offset)
        return;
    pack_require(p, field.width && (is_signed ? sign_extend((uint32_t)offset, field.width) == offset
                                              : offset > 0));
    pack(p, field,
         is_signed ? (uint32_t)offset & (uint32_t)low_bits(field.width) : (uint32_t)offset);
}

static void pack_cache_policy(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    isa_memory_mods mods = isa_memory_mods_as_encoded(p->chip, inst);
    if (mods.cache) {
        pack(p, layout->glc, (mods.cache & ISA_GLC) != 0);
        pack(p, layout->slc, (mods.cache & ISA_SLC) != 0);
        pack(p, layout->dlc, (mods.cache & ISA_DLC) != 0);
        pack(p, layout->sc1, (mods.cache & ISA_SC1) != 0);
    }
    if (mods.scope | mods.temporal_hint | mods.non_volatile | mods.tfe) {
        pack(p, layout->scope, mods.scope);
        pack(p, layout->temporal_hint, mods.temporal_hint);
        pack(p, layout->non_volatile, mods.non_volatile);
        pack(p, layout->tfe, mods.tfe);
    }
}

/* Before GFX10 one field holds either the constant offset or the SGPR. Returns the length. */
static unsigned pack_old_smem_offset(packer *p, const isa_inst *inst, const isa_layout *layout,
                                     bool is_signed)
{
    int32_t offset = inst->mods.memory.offset;
    if (!is_absent(inst->srcs[1])) {
        pack_require(p, operand_number(p->chip, inst->srcs[1].reg) < ISA_CONST_ZERO);
        bool has_both = offset || inst->mods.memory.keeps_zero_offset;
        pack_operand(p, has_both ? layout->src[1] : layout->offset, inst->srcs[1]);
        if (!has_both)
            return layout->dwords;
        pack(p, layout->has_sgpr_offset, 1);
    }
    if (p->chip->generation <= GFX7) {
        uint32_t dwords = (uint32_t)offset / 4;
        pack_require(p, offset % 4 == 0);
        if (p->chip->generation == GFX7 && dwords >> layout->offset.width) {
            pack(p, layout->offset, ISA_LITERAL);
            p->words[1] = dwords;
            return 2;
        }
        offset = (int32_t)dwords;
    }
    pack(p, layout->has_offset, 1);
    pack_offset(p, layout->offset, offset, is_signed);
    return layout->dwords;
}

static unsigned encode_smem(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_op_info *info = isa_info(inst->op);
    isa_operand data = info->src_count > 2 ? inst->srcs[2] : inst->defs[0];
    bool is_signed = p->chip->generation >= GFX9;
    if (info->traits & ISA_HAS_COUNT)
        pack(p, layout->dst, inst->mods.memory.offset1);
    else if (data.reg != ISA_NONE)
        pack_operand(p, layout->dst, data);
    pack_cache_policy(p, inst, layout);
    if (!info->src_count)
        return layout->dwords;

    pack_aligned(p, layout->src[0], inst->srcs[0], 2);
    pack_require(p, inst->mods.memory.offset >= 0 || info->src_types[0] != ISA_B128);
    if (layout->has_offset.width)
        return pack_old_smem_offset(p, inst, layout, is_signed);
    pack_operand(p, layout->src[1],
                 is_absent(inst->srcs[1]) ? isa_reg(ISA_NULL, 1) : inst->srcs[1]);
    pack_offset(p, layout->offset, inst->mods.memory.offset, is_signed);
    return layout->dwords;
}

static void encode_ds(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_memory_mods *mods = &inst->mods.memory;
    bool has_no_address = isa_ds_has_only_data(isa_info(inst->op));
    unsigned file = pack_data_file(p, layout, inst->defs[0], inst->srcs[has_no_address ? 0 : 1]);
    pack_vgpr(p, layout->dst, inst->defs[0], file);
    pack_vgpr(p, layout->src[0], inst->srcs[0], has_no_address ? file : ISA_VGPR0);
    pack_vgpr(p, layout->src[1], inst->srcs[1], file);
    pack_vgpr(p, layout->src[2], inst->srcs[2], file);
    pack_offset(p, layout->offset, mods->offset, false);
    pack(p, layout->offset1, mods->offset1);
    pack(p, layout->gds, mods->gds);
    pack_require(p, isa_info(inst->op)->properties & ISA_TWO_ADDRESSES ? mods->offset <= UINT8_MAX
                                                                       : !mods->offset1);
}

/* Buffers and images have one field for the result and the data. */
static void pack_shared_data(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    isa_operand def = inst->defs[0], data = inst->srcs[3];
    pack_require(p, def.reg == ISA_NONE || data.reg == ISA_NONE || def.reg == data.reg);
    pack_vgpr(p, layout->dst, data.reg != ISA_NONE ? data : def,
              pack_data_file(p, layout, def, data));
}

static void encode_buffer(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_op_info *info = isa_info(inst->op);
    const isa_memory_mods *mods = &inst->mods.memory;
    pack_cache_policy(p, inst, layout);
    if (!info->src_count)
        return;
    pack_shared_data(p, inst, layout);
    pack_aligned(p, layout->src[0], inst->srcs[0], 4);
    pack_vgpr(p, layout->src[1], inst->srcs[1], ISA_VGPR0);
    pack_require(p,
                 (inst->srcs[1].reg != ISA_NONE) == (mods->offen || mods->idxen || mods->addr64));
    pack_require(p, inst->srcs[2].reg != ISA_LITERAL);
    pack_operand(p, layout->src[2], isa_buffer_sgpr_offset(p->chip, inst));
    pack_offset(p, layout->offset, mods->offset, false);
    pack(p, layout->offen, mods->offen);
    pack(p, layout->idxen, mods->idxen);
    pack(p, layout->addr64, mods->addr64);
    pack(p, layout->lds, mods->lds || (info->properties & ISA_LDS_DMA));
    /* Where untyped accesses have the field, it must hold a valid format. */
    pack(p, layout->format, info->format == ISA_MTBUF ? mods->format : layout->format.width != 0);
}

static unsigned absent_base(const isa_chip *chip, const isa_inst *inst, isa_format format)
{
    if (chip->generation < GFX10_1)
        return format == ISA_FLAT ? 0 : ISA_NO_BASE;
    if (chip->generation < GFX11 && format == ISA_SCRATCH && inst->srcs[0].reg == ISA_NONE)
        return ISA_NO_BASE;
    return isa_scalar_to_chip(chip, ISA_NULL);
}

static void pack_scratch_mode(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    bool has_address = inst->srcs[0].reg != ISA_NONE, has_base = !is_absent(inst->srcs[1]);
    if (p->chip->has_architected_scratch)
        pack(p, layout->has_address, has_address);
    else
        pack_require(p, has_address ? !has_base : has_base || p->chip->generation == GFX10_3);
}

static void encode_flat(packer *p, const isa_inst *inst, const isa_layout *layout,
                        isa_format format)
{
    const isa_memory_mods *mods = &inst->mods.memory;
    unsigned file = pack_data_file(p, layout, inst->defs[0], inst->srcs[2]);
    pack_cache_policy(p, inst, layout);
    pack_vgpr(p, layout->dst, inst->defs[0], file);
    pack_vgpr(p, layout->src[0], inst->srcs[0], ISA_VGPR0);
    pack_vgpr(p, layout->src[2], inst->srcs[2], file);
    pack(p, layout->src[1],
         is_absent(inst->srcs[1]) ? absent_base(p->chip, inst, format)
                                  : operand_number(p->chip, inst->srcs[1].reg));
    if (format == ISA_SCRATCH)
        pack_scratch_mode(p, inst, layout);
    pack_offset(p, layout->offset, mods->offset, true);
    pack_require(p, mods->offset >= 0 || format != ISA_FLAT || p->chip->generation >= GFX12);
    pack(p, layout->lds, mods->lds);
    pack_require(p, !mods->lds || !p->chip->has_architected_scratch);
}

/* Returns the number of dwords that scattered addresses add. */
static unsigned pack_image_addresses(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    isa_operand parts[ISA_MAX_IMAGE_ADDRESSES];
    unsigned count = isa_image_addresses(p->chip, inst, parts);
    unsigned extra_dwords = layout->address[0].width ? 0 : div_round_up(count - 1, 4);
    pack_vgpr(p, layout->src[1], parts[0], ISA_VGPR0);
    pack(p, layout->extra_dwords, extra_dwords);
    memset(p->words + layout->dwords, 0, extra_dwords * sizeof *p->words);
    for (unsigned i = 0; i + 1 < count; i++) {
        isa_field appended = {(uint8_t)(32 * layout->dwords + 8 * i), 8};
        pack_vgpr(p, extra_dwords ? appended : layout->address[i], parts[i + 1], ISA_VGPR0);
    }
    return extra_dwords;
}

static unsigned encode_image(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_image_mods *mods = &inst->mods.image;
    pack_cache_policy(p, inst, layout);
    pack_shared_data(p, inst, layout);
    pack_aligned(p, layout->src[0], inst->srcs[0], 4);
    pack_aligned(p, layout->src[2], inst->srcs[2], 4);
    pack(p, layout->dmask, mods->dmask);
    pack(p, layout->dim, mods->dim);
    pack(p, layout->unorm, mods->unorm);
    pack(p, layout->da, mods->da);
    pack(p, layout->r128, mods->r128);
    pack(p, layout->a16, mods->a16);
    pack(p, layout->d16, mods->d16);
    pack(p, layout->lwe, mods->lwe);
    return layout->dwords + pack_image_addresses(p, inst, layout);
}

static void encode_export(packer *p, const isa_inst *inst, const isa_layout *layout)
{
    const isa_export_mods *mods = &inst->mods.exp;
    for (unsigned slot = 0; slot < 4; slot++) {
        pack_vgpr(p, layout->src[slot], inst->srcs[slot], ISA_VGPR0);
        if (inst->srcs[slot].reg != ISA_NONE)
            pack(p, layout->enabled, mods->compressed ? 3u << 2 * slot : 1u << slot);
    }
    pack(p, layout->target, mods->target);
    pack(p, layout->compressed, mods->compressed);
    pack(p, layout->done, mods->done);
    pack(p, layout->valid_mask, mods->valid_mask);
    pack(p, layout->row, mods->row);
}

unsigned isa_encode_memory(packer *p, const isa_inst *inst, isa_format format)
{
    const isa_layout *const *layouts = isa_layouts[p->chip->column];
    bool is_vsample = (isa_info(inst->op)->properties & ISA_SAMPLES) && layouts[ISA_VSAMPLE];
    const isa_layout *layout = layouts[is_vsample ? (int)ISA_VSAMPLE : (int)format];
    unsigned number = isa_op_number(p->chip, inst->op);
    p->words[0] = layout->signature;
    pack(p, layout->op, number & (uint32_t)low_bits(layout->op.width));
    pack(p, layout->op_high, number >> layout->op.width);

    switch (format) {
    case ISA_SMEM: return encode_smem(p, inst, layout);
    case ISA_MIMG: return encode_image(p, inst, layout);
    case ISA_DS: encode_ds(p, inst, layout); break;
    case ISA_MUBUF:
    case ISA_MTBUF: encode_buffer(p, inst, layout); break;
    case ISA_EXP: encode_export(p, inst, layout); break;
    default: encode_flat(p, inst, layout, format); break;
    }
    return layout->dwords;
}
