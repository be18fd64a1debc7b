/* Prints one instruction. */
#include "isa/code.h"
#include "isa/syntax/syntax.h"

void isa_print_signed_hex(text *out, int32_t value)
{
    text_printf(out, "%s0x%x", value < 0 ? "-" : "",
                value < 0 ? -(uint32_t)value : (uint32_t)value);
}

static void print_literal(const isa_printer *p, unsigned slot)
{
    const isa_inst *inst = p->inst;
    isa_type type = isa_info(inst->op)->src_types[slot];
    bool looks_inline =
        isa_inline_constant(p->chip, type, inst->literal) != ISA_LITERAL ||
        isa_inline_constant(p->chip, type, isa_constant_bits(type, ISA_LITERAL, inst->literal)) !=
            ISA_LITERAL;
    if (p->literal_text)
        text_append(p->out, p->literal_text);
    else if ((inst->flags & ISA_INST_ADDRESSES_CONSTANTS) && p->pc_label)
        text_printf(p->out, "constants+%u-pc%u", inst->literal, p->pc_label);
    else
        text_printf(p->out,
                    looks_inline && !isa_slot_is_literal(inst->op, slot) ? "lit(0x%x)" : "0x%x",
                    inst->literal);
}

static void print_constant(const isa_printer *p, unsigned slot)
{
    static const char *const floats[] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                         "-2.0", "4.0",  "-4.0", "0.15915494"};
    isa_type type = isa_info(p->inst->op)->src_types[slot];
    unsigned reg = p->inst->srcs[slot].reg;
    if (reg == ISA_LITERAL)
        print_literal(p, slot);
    else if (reg == ISA_CONST_INV_2PI && (type == ISA_F64 || type == ISA_B64))
        text_append(p->out, "0.15915494309189532");
    else if (reg >= ISA_CONST_HALF)
        text_append(p->out, floats[reg - ISA_CONST_HALF]);
    else
        text_printf(p->out, "%d", (int32_t)isa_constant_bits(ISA_B32, reg, 0));
}

static void print_register_or_half(const isa_printer *p, isa_operand operand, isa_type type,
                                   unsigned opsel_bit)
{
    isa_print_register(p->out, operand);
    if (isa_type_is_16_bits(type) && isa_is_vgpr(operand.reg) &&
        isa_names_halves(p->chip, p->inst->op))
        text_append(p->out, p->inst->mods.valu.opsel & opsel_bit ? ".h" : ".l");
}

static void print_src(const isa_printer *p, unsigned slot)
{
    const isa_inst *inst = p->inst;
    const isa_op_info *info = isa_info(inst->op);
    const isa_valu_mods *mods = &inst->mods.valu;
    bool wraps = isa_wraps_sources(info), is_constant = isa_is_constant(inst->srcs[slot].reg);
    bool neg = wraps && (mods->neg >> slot & 1), abs = wraps && (mods->abs >> slot & 1);
    bool sext = inst->encoding == ISA_AS_SDWA && (mods->sdwa.sext >> slot & 1);
    /* A minus sign would become part of a constant. */
    bool spells_neg = neg && is_constant && !abs;

    text_append(p->out, spells_neg ? "neg(" : neg ? "-" : "");
    text_append(p->out, abs ? "|" : "");
    text_append(p->out, sext ? "sext(" : "");
    if (is_constant)
        print_constant(p, slot);
    else
        print_register_or_half(p, inst->srcs[slot], info->src_types[slot], 1u << slot);
    text_append(p->out, sext ? ")" : "");
    text_append(p->out, abs ? "|" : spells_neg ? ")" : "");
}

static void print_image_address(const isa_printer *p)
{
    isa_operand parts[ISA_MAX_IMAGE_ADDRESSES];
    unsigned count = isa_image_addresses(p->chip, p->inst, parts);
    for (unsigned i = 0; i < count; i++) {
        text_append(p->out, i ? ", " : count > 1 ? "[" : "");
        isa_print_register(p->out, parts[i]);
    }
    text_append(p->out, count > 1 ? "]" : "");
}

static void print_item(const isa_printer *p, isa_item item)
{
    static const char *const parameters[] = {"p10", "p20", "p0", "?"};
    const isa_inst *inst = p->inst;
    const isa_mods *mods = &inst->mods;
    if (item == ISA_ITEM_OFFSET_OR_SGPR)
        item = inst->srcs[1].reg == ISA_NONE ? ISA_ITEM_OFFSET : ISA_ITEM_SRC0 + 1;
    switch (item) {
    case ISA_ITEM_DEF0:
        print_register_or_half(p, inst->defs[0], isa_info(inst->op)->def_types[0], ISA_OPSEL_DEF);
        break;
    case ISA_ITEM_DEF1: isa_print_register(p->out, inst->defs[1]); break;
    case ISA_ITEM_IMM: isa_print_imm(p); break;
    case ISA_ITEM_ATTRIBUTE:
        text_printf(p->out, "attr%u.%c", mods->valu.interp.attribute,
                    "xyzw"[mods->valu.interp.channel % 4]);
        break;
    case ISA_ITEM_PARAMETER: text_append(p->out, parameters[mods->valu.interp.parameter]); break;
    case ISA_ITEM_OFFSET:
        isa_print_signed_hex(p->out, mods->memory.offset / isa_smem_offset_unit(p->chip));
        break;
    case ISA_ITEM_COUNT: text_printf(p->out, "%u", mods->memory.offset1); break;
    case ISA_ITEM_IMAGE_ADDRESS: print_image_address(p); break;
    default: print_src(p, item); break;
    }
}

static const char *suffix_of(const isa_chip *chip, const isa_inst *inst)
{
    isa_format format = isa_format_on(chip, inst->op);
    bool is_always_long = format == ISA_VOP3 || format == ISA_VOP3P;
    if (inst->encoding == ISA_AS_SDWA)
        return "_sdwa";
    if (isa_is_dpp(inst->encoding))
        return isa_is_long_valu(chip, inst) ? "_e64_dpp" : "_dpp";
    return inst->encoding == ISA_AS_VOP3 && !is_always_long ? "_e64" : "";
}

static void print_mnemonic(const isa_printer *p)
{
    const isa_inst *inst = p->inst;
    if (inst->encoding < ISA_AS_VOPD_X)
        text_printf(p->out, "%s%s", isa_mnemonic(p->chip, inst->op), suffix_of(p->chip, inst));
    else
        text_printf(p->out, "v_dual_%s",
                    inst->op == v_dot2c_f32_bf16 ? "dot2acc_f32_bf16"
                                                 : isa_mnemonic(p->chip, inst->op) + strlen("v_"));
}

/* Spells out what the encoder would supply, and arranges operands as assembly does. */
static isa_inst as_written(const isa_chip *chip, isa_inst inst)
{
    const isa_op_info *info = isa_info(inst.op);
    if (info->format == ISA_SMEM || isa_format_is_vmem(info->format))
        inst.mods.memory = isa_memory_mods_as_encoded(chip, &inst);
    if (info->format == ISA_MUBUF || info->format == ISA_MTBUF) {
        inst.srcs[2] = isa_buffer_sgpr_offset(chip, &inst);
        inst.mods.memory.lds |= (info->properties & ISA_LDS_DMA) != 0;
    } else if (info->format == ISA_SMEM && inst.srcs[1].reg == ISA_NONE &&
               chip->generation >= GFX12 && (info->traits & ISA_HAS_COUNT)) {
        inst.srcs[1] = isa_reg(ISA_NULL, 1);
    } else if (info->format == ISA_EXP && inst.mods.exp.compressed) {
        inst.srcs[2] = inst.srcs[3] = inst.srcs[1];
        inst.srcs[1] = inst.srcs[0];
    }
    return inst;
}

static void print_single(isa_printer p)
{
    isa_inst inst = as_written(p.chip, *p.inst);
    isa_items order = isa_operand_order(p.chip, inst.op, inst.defs[0].reg != ISA_NONE);
    bool hides_vcc = inst.encoding >= ISA_AS_VOPD_X && inst.op == v_cndmask_b32;
    p.inst = &inst;
    if (hides_vcc || (inst.op == s_endpgm && !inst.mods.imm))
        order.count--;

    print_mnemonic(&p);
    if (inst.op == export) {
        text_append(p.out, " ");
        isa_print_export_target(&p);
    }
    for (unsigned i = 0; i < order.count; i++) {
        text_append(p.out, i ? ", " : " ");
        print_item(&p, order.items[i]);
    }
    if (isa_info(inst.op)->format >= ISA_SMEM)
        isa_print_modifiers(&p);
}

void isa_print_inst(isa_printer printer)
{
    if (printer.inst->op == p_data) {
        text_printf(printer.out, ".long 0x%08x", printer.inst->literal);
        return;
    }
    print_single(printer);
    if (printer.inst->encoding == ISA_AS_VOPD_X) {
        text_append(printer.out, " :: ");
        printer.inst++;
        print_single(printer);
    }
}

void isa_print(const isa_chip *chip, unsigned wave_size, const isa_inst *inst, text *out)
{
    (void)wave_size; /* every operand carries its own size */
    isa_print_inst((isa_printer){.chip = chip, .out = out, .inst = inst, .label_prefix = "b"});
}
