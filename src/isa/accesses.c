/* The registers that an instruction reads and writes, with those that assembly does not name. */
#include "isa/slots.h"

static void add_read(isa_accesses *out, unsigned reg, unsigned dwords)
{
    out->reads[out->read_count++] = isa_reg(reg, dwords);
}

static void add_write(isa_accesses *out, unsigned reg, unsigned dwords)
{
    out->writes[out->write_count++] = isa_reg(reg, dwords);
}

static void add_source(isa_accesses *out, isa_operand src, unsigned mask_dwords)
{
    if (src.reg > ISA_LITERAL ? src.reg != ISA_NONE
                              : src.reg < ISA_CONST_ZERO && src.reg != ISA_NULL)
        out->reads[out->read_count++] = src;
    else if (src.reg == ISA_VCCZ || src.reg == ISA_EXECZ)
        add_read(out, src.reg == ISA_VCCZ ? ISA_VCC : ISA_EXEC, mask_dwords);
    else if (src.reg == ISA_SCC || src.reg == ISA_LDS_DIRECT)
        add_read(out, src.reg == ISA_SCC ? ISA_SCC : ISA_M0, 1);
}

static void add_image_sources(const isa_chip *chip, const isa_inst *inst, isa_accesses *out)
{
    if (inst->srcs[1].reg != ISA_NONE)
        out->read_count = (uint8_t)isa_image_addresses(chip, inst, out->reads);
    add_source(out, inst->srcs[0], 0);
    add_source(out, inst->srcs[2], 0);
    add_source(out, inst->srcs[3], 0);
}

static bool memory_reads_m0(const isa_chip *chip, const isa_inst *inst, const isa_op_info *info)
{
    switch (info->format) {
    case ISA_DS:
        return inst->mods.memory.gds ||
               (chip->lds_needs_m0 && !(info->properties & ISA_CROSS_LANE) && inst->op != ds_nop);
    case ISA_FLAT: return chip->lds_needs_m0;
    case ISA_MUBUF:
    case ISA_GLOBAL:
    case ISA_SCRATCH: return inst->mods.memory.lds || (info->properties & ISA_LDS_DMA);
    case ISA_EXP: return inst->mods.exp.row;
    default: return false;
    }
}

static void add_unnamed(const isa_chip *chip, unsigned mask_dwords, const isa_inst *inst,
                        isa_accesses *out)
{
    const isa_op_info *info = isa_info(inst->op);
    /* A saveexec has a width of its own. */
    unsigned exec_dwords = info->format == ISA_SOP1 && info->def_count
                               ? isa_type_bytes(info->def_types[0], 0) / 4
                               : mask_dwords;

    if (info->properties & ISA_READS_EXEC)
        add_read(out, ISA_EXEC, exec_dwords);
    if (info->properties & ISA_READS_SCC)
        add_read(out, ISA_SCC, 1);
    if ((info->properties & ISA_READS_M0) || memory_reads_m0(chip, inst, info))
        add_read(out, ISA_M0, 1);
    if (inst->op == s_cbranch_vccz || inst->op == s_cbranch_vccnz)
        add_read(out, ISA_VCC, mask_dwords);
    if ((info->format == ISA_FLAT || info->format == ISA_SCRATCH) && chip->generation <= GFX9 &&
        !chip->has_architected_scratch)
        add_read(out, ISA_FLAT_SCRATCH, 2);

    if (info->properties & ISA_WRITES_EXEC)
        add_write(out, ISA_EXEC, exec_dwords);
    if (info->properties & ISA_WRITES_SCC)
        add_write(out, ISA_SCC, 1);
    if (inst->op == s_set_gpr_idx_on || inst->op == s_set_gpr_idx_idx ||
        inst->op == s_set_gpr_idx_mode)
        add_write(out, ISA_M0, 1);
}

void isa_list_accesses(const isa_chip *chip, unsigned wave_size, const isa_inst *inst,
                       isa_accesses *out)
{
    const isa_op_info *info = isa_info(inst->op);
    unsigned mask_dwords = wave_size / 32;
    out->read_count = out->write_count = 0;

    if (info->format == ISA_MIMG) {
        add_image_sources(chip, inst, out);
    } else {
        for (unsigned slot = 0; slot < info->src_count; slot++)
            add_source(out, inst->srcs[slot], mask_dwords);
    }
    for (unsigned slot = isa_writes_only_exec(chip, info); slot < info->def_count; slot++) {
        if (inst->defs[slot].reg != ISA_NONE && inst->defs[slot].reg != ISA_NULL)
            out->writes[out->write_count++] = inst->defs[slot];
    }
    add_unnamed(chip, mask_dwords, inst, out);
}
