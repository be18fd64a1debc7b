/* The order in which assembly writes an opcode's operands. */
#include "isa/syntax/syntax.h"

static void add(isa_items *order, isa_item item)
{
    order->items[order->count++] = (uint8_t)item;
}

static void add_src(isa_items *order, const isa_op_info *info, unsigned slot)
{
    if (info->src_types[slot] != ISA_NO_TYPE)
        add(order, ISA_ITEM_SRC0 + slot);
}

static void add_named_srcs(isa_items *order, const isa_op_info *info)
{
    for (unsigned slot = 0; slot < isa_named_src_count(info); slot++)
        add_src(order, info, slot);
}

static void order_salu(isa_items *order, isa_op op)
{
    const isa_op_info *info = isa_info(op);
    bool imm_is_first = op == s_setreg_b32 || op == s_setreg_imm32_b32;
    bool has_imm = info->format == ISA_SOPK || op == s_set_gpr_idx_on || op == s_sendmsg_rtn_b32 ||
                   op == s_sendmsg_rtn_b64 ||
                   (info->format == ISA_SOPP && !(info->traits & ISA_NO_IMM));
    if (imm_is_first)
        add(order, ISA_ITEM_IMM);
    if (info->def_count)
        add(order, ISA_ITEM_DEF0);
    add_named_srcs(order, info);
    if (has_imm && !imm_is_first)
        add(order, ISA_ITEM_IMM);
}

static void order_smem(isa_items *order, isa_op op)
{
    const isa_op_info *info = isa_info(op);
    bool is_probe = op == s_atc_probe || op == s_atc_probe_buffer;
    if (is_probe)
        add(order, ISA_ITEM_COUNT);
    else if (info->src_count > 2 || info->def_count)
        add(order, info->src_count > 2 ? ISA_ITEM_SRC0 + 2 : ISA_ITEM_DEF0);
    add_src(order, info, 0);
    if ((info->traits & ISA_HAS_COUNT) && !is_probe) {
        add(order, ISA_ITEM_OFFSET);
        add_src(order, info, 1);
        add(order, ISA_ITEM_COUNT);
    } else if (info->src_count) {
        add(order, ISA_ITEM_OFFSET_OR_SGPR);
    }
}

static void order_valu(isa_items *order, const isa_chip *chip, isa_op op)
{
    const isa_op_info *info = isa_info(op);
    if (info->def_count && !isa_writes_only_exec(chip, info))
        add(order, ISA_ITEM_DEF0);
    if (isa_has_carry_out(info))
        add(order, ISA_ITEM_DEF1);
    if (isa_reads_attribute(info)) {
        add(order, info->src_count ? ISA_ITEM_SRC0 : ISA_ITEM_PARAMETER);
        add(order, ISA_ITEM_ATTRIBUTE);
        if (isa_named_src_count(info) > 1)
            add_src(order, info, 1);
        return;
    }
    add_named_srcs(order, info);
    if (op == lds_param_load)
        add(order, ISA_ITEM_ATTRIBUTE);
}

static void order_buffer_or_image(isa_items *order, const isa_op_info *info, bool has_result)
{
    if (info->src_count > 3 || (info->def_count && has_result))
        add(order, info->src_count > 3 ? ISA_ITEM_SRC0 + 3 : ISA_ITEM_DEF0);
    if (info->format == ISA_MIMG)
        add(order, ISA_ITEM_IMAGE_ADDRESS);
    else
        add_src(order, info, 1);
    add_src(order, info, 0);
    add_src(order, info, 2);
}

isa_items isa_operand_order(const isa_chip *chip, isa_op op, bool has_result)
{
    const isa_op_info *info = isa_info(op);
    isa_items order = {0};
    if (op == p_drain) {
        add(&order, ISA_ITEM_IMM);
    } else if (isa_format_is_salu(info->format)) {
        order_salu(&order, op);
    } else if (info->format == ISA_SMEM) {
        order_smem(&order, op);
    } else if (info->format <= ISA_DS) {
        order_valu(&order, chip, op);
    } else if (info->format <= ISA_MIMG) {
        order_buffer_or_image(&order, info, has_result);
    } else if (info->format == ISA_EXP) {
        order = (isa_items){4, {0, 1, 2, 3}};
    } else {
        if (info->def_count && has_result)
            add(&order, ISA_ITEM_DEF0);
        add_src(&order, info, 0);
        add_src(&order, info, 2);
        add_src(&order, info, 1);
    }
    return order;
}

bool isa_names_halves(const isa_chip *chip, isa_op op)
{
    isa_format format = isa_info(op)->format;
    return chip->has_true16 && isa_format_is_valu(format) && format != ISA_VOP3P;
}
