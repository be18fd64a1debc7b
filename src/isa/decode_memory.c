/* Decodes the memory formats and exports. Every field is read; the caller empties unused slots. */
#include "isa/unpacker.h"

static isa_operand unpack_data(const unpacker *u, isa_field field)
{
    return isa_reg((unpack(u, u->layout->is_agpr) ? ISA_AGPR0 : ISA_VGPR0) + unpack(u, field), 0);
}

static isa_operand unpack_aligned(unpacker *u, const isa_inst *inst, unsigned slot,
                                  unsigned alignment)
{
    if (isa_info(inst->op)->src_types[slot] == ISA_NO_TYPE)
        return isa_reg(ISA_NONE, 0);
    return operand_from_number(u, unpack(u, u->layout->src[slot]) * alignment);
}

static isa_operand unless_null(isa_operand operand)
{
    return operand.reg == ISA_NULL ? isa_reg(ISA_NONE, 0) : operand;
}

static int32_t unpack_signed(const unpacker *u, isa_field field)
{
    return field.width ? (int32_t)sign_extend(unpack(u, field), field.width) : 0;
}

static void decode_cache_policy(const unpacker *u, isa_memory_mods *mods)
{
    const isa_layout *layout = u->layout;
    mods->cache = (uint8_t)(unpack(u, layout->glc) * ISA_GLC | unpack(u, layout->slc) * ISA_SLC |
                            unpack(u, layout->dlc) * ISA_DLC | unpack(u, layout->sc1) * ISA_SC1);
    mods->scope = unpack(u, layout->scope) & 3;
    mods->temporal_hint = unpack(u, layout->temporal_hint) & 7;
    mods->non_volatile = unpack(u, layout->non_volatile) & 1;
    mods->tfe = unpack(u, layout->tfe);
}

static void decode_smem_offset(unpacker *u, isa_inst *inst)
{
    const isa_layout *layout = u->layout;
    isa_memory_mods *mods = &inst->mods.memory;
    uint32_t field = unpack(u, layout->offset);
    bool has_both = !layout->has_offset.width || unpack(u, layout->has_sgpr_offset);

    if (has_both)
        inst->srcs[1] = unless_null(unpack_operand(u, layout->src[1]));
    if (!layout->has_offset.width || unpack(u, layout->has_offset)) {
        mods->offset = u->chip->generation >= GFX9
                           ? unpack_signed(u, layout->offset)
                           : (int32_t)(u->chip->generation == GFX8 ? field : field * 4);
        mods->keeps_zero_offset = unpack(u, layout->has_sgpr_offset) && !mods->offset;
    } else if (u->chip->generation == GFX7 && field == ISA_LITERAL) {
        uint32_t dwords = u->words[u->dwords++];
        mods->offset = (int32_t)(dwords * 4);
        u->is_invalid |= dwords > u->chip->max_smem_offset / 4;
    } else if (!has_both) {
        inst->srcs[1] = operand_from_number(u, u->chip->generation >= GFX8 ? field % 128 : field);
    }
}

static void decode_smem(unpacker *u, isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->traits & ISA_HAS_COUNT)
        inst->mods.memory.offset1 = (uint8_t)unpack(u, u->layout->dst);
    else if (info->def_count || info->src_count > 2)
        inst->defs[0] = inst->srcs[2] = unpack_operand(u, u->layout->dst);
    if (info->properties & (ISA_LOAD | ISA_STORE | ISA_ATOMIC))
        decode_cache_policy(u, &inst->mods.memory);
    inst->srcs[0] = unpack_aligned(u, inst, 0, 2);
    if (info->src_count)
        decode_smem_offset(u, inst);
}

static void decode_ds(const unpacker *u, isa_inst *inst)
{
    const isa_layout *layout = u->layout;
    const isa_op_info *info = isa_info(inst->op);
    isa_memory_mods *mods = &inst->mods.memory;
    inst->defs[0] = unpack_data(u, layout->dst);
    inst->srcs[0] = isa_ds_has_only_data(info) ? unpack_data(u, layout->src[0])
                                               : unpack_vgpr(u, layout->src[0]);
    inst->srcs[1] = unpack_data(u, layout->src[1]);
    inst->srcs[2] = unpack_data(u, layout->src[2]);
    mods->offset = (int32_t)unpack(u, layout->offset);
    mods->gds = unpack(u, layout->gds);
    if (info->properties & ISA_TWO_ADDRESSES) {
        mods->offset &= UINT8_MAX;
        mods->offset1 = (uint8_t)unpack(u, layout->offset1);
    }
}

static void decode_buffer(unpacker *u, isa_inst *inst)
{
    const isa_layout *layout = u->layout;
    const isa_op_info *info = isa_info(inst->op);
    isa_memory_mods *mods = &inst->mods.memory;
    if (info->src_count || u->chip->column == ISA_COLUMN_CDNA)
        decode_cache_policy(u, mods);
    if (!info->src_count)
        return;
    inst->defs[0] = inst->srcs[3] = unpack_data(u, layout->dst);
    inst->srcs[0] = unpack_aligned(u, inst, 0, 4);
    inst->srcs[1] = unpack_vgpr(u, layout->src[1]);
    inst->srcs[2] = unpack_operand(u, layout->src[2]);
    mods->offset = (int32_t)unpack(u, layout->offset);
    mods->offen = unpack(u, layout->offen);
    mods->idxen = unpack(u, layout->idxen);
    mods->addr64 = unpack(u, layout->addr64);
    mods->lds = unpack(u, layout->lds);
    if (info->format == ISA_MTBUF)
        mods->format = (uint8_t)unpack(u, layout->format);
}

static void decode_flat(unpacker *u, isa_inst *inst)
{
    const isa_layout *layout = u->layout;
    const isa_op_info *info = isa_info(inst->op);
    isa_memory_mods *mods = &inst->mods.memory;
    unsigned base = unpack(u, layout->src[1]);
    decode_cache_policy(u, mods);
    inst->defs[0] = unpack_data(u, layout->dst);
    inst->srcs[2] = unpack_data(u, layout->src[2]);
    if (info->src_types[1] != ISA_NO_TYPE && base != ISA_NO_BASE)
        inst->srcs[1] = unless_null(operand_from_number(u, base));

    bool has_address = true;
    if (info->format == ISA_SCRATCH && u->chip->has_architected_scratch)
        has_address = unpack(u, layout->has_address);
    else if (info->format == ISA_SCRATCH)
        has_address =
            inst->srcs[1].reg == ISA_NONE && (base != ISA_NO_BASE || u->chip->generation == GFX9);
    if (has_address)
        inst->srcs[0] = unpack_vgpr(u, layout->src[0]);
    mods->offset = unpack_signed(u, layout->offset);
    mods->lds = !u->chip->has_architected_scratch && unpack(u, layout->lds);
}

static void decode_image_addresses(unpacker *u, isa_inst *inst)
{
    const isa_layout *layout = u->layout;
    unsigned extra_dwords = unpack(u, layout->extra_dwords);
    inst->srcs[1] = unpack_vgpr(u, layout->src[1]);
    if (!extra_dwords && !layout->address[0].width)
        return;

    isa_operand parts[ISA_MAX_IMAGE_ADDRESSES];
    inst->mods.image.is_scattered = true;
    unsigned count = isa_image_addresses(u->chip, inst, parts);
    u->dwords += extra_dwords;
    u->is_invalid |= extra_dwords && count > 1 + 4 * extra_dwords;
    for (unsigned i = 0; i + 1 < count; i++) {
        isa_field appended = {(uint8_t)(32 * layout->dwords + 8 * i), 8};
        unsigned index = unpack(u, extra_dwords ? appended : layout->address[i]);
        isa_set_image_address(inst, i + 1, index);
        u->is_invalid |=
            !isa_operand_is_valid(u->chip, isa_reg(ISA_VGPR0 + index, parts[i + 1].dwords));
    }
}

static void decode_image(unpacker *u, isa_inst *inst)
{
    const isa_layout *layout = u->layout;
    isa_image_mods *mods = &inst->mods.image;
    decode_cache_policy(u, &inst->mods.memory);
    mods->dmask = unpack(u, layout->dmask) & 15;
    mods->dim = unpack(u, layout->dim) & 7;
    mods->unorm = unpack(u, layout->unorm);
    mods->da = unpack(u, layout->da);
    mods->r128 = unpack(u, layout->r128);
    mods->a16 = unpack(u, layout->a16);
    mods->d16 = unpack(u, layout->d16);
    mods->lwe = unpack(u, layout->lwe);
    inst->defs[0] = inst->srcs[3] = unpack_data(u, layout->dst);
    inst->srcs[0] = unpack_aligned(u, inst, 0, 4);
    inst->srcs[2] = unpack_aligned(u, inst, 2, 4);
    decode_image_addresses(u, inst);
}

static void decode_export(const unpacker *u, isa_inst *inst)
{
    const isa_layout *layout = u->layout;
    isa_export_mods *mods = &inst->mods.exp;
    unsigned enabled = unpack(u, layout->enabled);
    mods->target = (uint8_t)unpack(u, layout->target);
    mods->compressed = unpack(u, layout->compressed);
    mods->done = unpack(u, layout->done);
    mods->valid_mask = unpack(u, layout->valid_mask);
    mods->row = unpack(u, layout->row);
    for (unsigned slot = 0; slot < 4; slot++) {
        if (enabled & (mods->compressed ? 3u << 2 * slot : 1u << slot))
            inst->srcs[slot] = unpack_vgpr(u, layout->src[slot]);
    }
}

void isa_decode_memory(unpacker *u, isa_inst *inst)
{
    switch (isa_info(inst->op)->format) {
    case ISA_SMEM: decode_smem(u, inst); break;
    case ISA_DS: decode_ds(u, inst); break;
    case ISA_MUBUF:
    case ISA_MTBUF: decode_buffer(u, inst); break;
    case ISA_MIMG: decode_image(u, inst); break;
    case ISA_EXP: decode_export(u, inst); break;
    default: decode_flat(u, inst); break;
    }
}
