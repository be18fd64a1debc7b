/* Questions about an opcode on one chip. */
#include "isa/numbering.h"
#include "isa/slots.h"

#include <string.h>

isa_format isa_format_on(const isa_chip *chip, isa_op op)
{
    return isa_cell_format(chip, op);
}

static bool is_short_valu(isa_format format)
{
    return format >= ISA_VOP1 && format <= ISA_VOPC;
}

bool isa_takes_vop3(const isa_chip *chip, isa_op op)
{
    isa_format format = isa_format_on(chip, op);
    return (is_short_valu(format) || format == ISA_VOP3 || format == ISA_VINTRP) &&
           !(isa_cells[chip->column][op] & ISA_CELL_WITHOUT_VOP3);
}

static bool is_wide(isa_type type)
{
    return type != ISA_LANE_MASK && isa_type_bytes(type, 0) > 4;
}

static bool has_wide_operand(const isa_op_info *info)
{
    return is_wide(info->def_types[0]) || is_wide(info->src_types[0]) ||
           is_wide(info->src_types[1]);
}

/* GFX8 has no SDWA or DPP form of the relative moves. */
static bool is_plain_only(const isa_chip *chip, const isa_op_info *info)
{
    return chip->generation == GFX8 && (info->properties & ISA_READS_M0);
}

bool isa_takes_sdwa(const isa_chip *chip, isa_op op)
{
    const isa_op_info *info = isa_info(op);
    if (!chip->has_sdwa || !is_short_valu(isa_format_on(chip, op)) || is_plain_only(chip, info))
        return false;
    if ((info->properties & ISA_TIED) && chip->has_sdwa_scalar &&
        (op != v_pk_fmac_f16 || chip->generation > GFX9))
        return false;
    return !(info->properties & ISA_NO_SDWA) && (!has_wide_operand(info) || isa_widens_fp8(op));
}

bool isa_can_encode_dpp(const isa_chip *chip, isa_op op)
{
    const isa_op_info *info = isa_info(op);
    isa_format format = isa_format_on(chip, op);
    if (!chip->has_dpp || (info->properties & ISA_NO_DPP) || is_plain_only(chip, info))
        return false;
    if (has_wide_operand(info) && chip->generation > GFX9)
        return false;
    if (!chip->has_vop3_dpp)
        return is_short_valu(format);
    return format >= ISA_VOP1 && format <= ISA_VOP3P && op != v_pk_fmac_f16;
}

bool isa_takes_dpp(const isa_chip *chip, isa_op op)
{
    /* Before GFX11 compares have the form too, but llvm-mc does not assemble it. */
    return isa_can_encode_dpp(chip, op) && !has_wide_operand(isa_info(op)) &&
           (isa_info(op)->format != ISA_VOPC || chip->has_vop3_dpp);
}

bool isa_takes_opsel(const isa_chip *chip, isa_op op)
{
    const isa_op_info *info = isa_info(op);
    if (!chip->has_opsel || !isa_format_is_valu(info->format))
        return false;
    if (info->format == ISA_VOP3P)
        return !(info->properties & ISA_DOT) || chip->family < ISA_GFX942 ||
               chip->generation > GFX9;
    if (chip->has_true16)
        return isa_type_is_16_bits(info->def_types[0]) || isa_type_is_16_bits(info->src_types[0]) ||
               isa_type_is_16_bits(info->src_types[1]);
    return info->properties &
           (chip->generation >= GFX10_1 ? ISA_OPSEL | ISA_GFX10_OPSEL : ISA_OPSEL);
}

isa_op isa_cmpx_of(isa_op compare)
{
    /* The table lists the compares, and then the same tests again as v_cmpx. */
    enum { DISTANCE = v_cmpx_f_f16 - v_cmp_f_f16 };
    _Static_assert(v_cmp_class_f64 + DISTANCE == v_cmpx_class_f64, "a compare lacks its v_cmpx");
    return compare >= v_cmp_f_f16 && compare <= v_cmp_class_f64 ? compare + DISTANCE : isa_no_op;
}

const char *isa_mnemonic(const isa_chip *chip, isa_op op)
{
    unsigned low = 0, high = isa_spelling_count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (isa_spellings[middle].op < op)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < isa_spelling_count && isa_spellings[low].op == op; low++) {
        if (isa_spellings[low].families >> chip->family & 1)
            return isa_spellings[low].mnemonic;
    }
    return isa_info(op)->name;
}

isa_op isa_find_op(const char *name, unsigned length)
{
    for (isa_op op = p_drain; op < ISA_OP_COUNT; op++) {
        const char *candidate = isa_info(op)->name;
        if (strlen(candidate) == length && memcmp(candidate, name, length) == 0)
            return op;
    }
    return isa_no_op;
}

/* The first opcode whose format is this one or a later one. */
static isa_op first_op_of(unsigned format)
{
    unsigned low = 0, high = ISA_OP_COUNT;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (isa_info(middle)->format < format)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

isa_op isa_op_by_number(const isa_chip *chip, isa_format format, unsigned number)
{
    const uint16_t *cells = isa_cells[chip->column];
    unsigned wanted = format << ISA_CELL_NUMBER_BITS | number;
    /* A VOP2 opcode may be only VOP3 on this chip. */
    isa_op end = first_op_of(format + 1);
    for (isa_op op = first_op_of(format == ISA_VOP3 ? ISA_VOP2 : format); op < end; op++) {
        if ((cells[op] & ~ISA_CELL_WITHOUT_VOP3) == (int)wanted && isa_has_op(chip, op))
            return op;
    }
    return isa_no_op;
}

unsigned isa_vop3_base(const isa_chip *chip, isa_format format)
{
    bool is_gfx8_or_9 = chip->generation == GFX8 || chip->generation == GFX9;
    switch (format) {
    case ISA_VOP2: return 0x100;
    case ISA_VOP1: return is_gfx8_or_9 ? 0x140 : 0x180;
    case ISA_VINTRP: return is_gfx8_or_9 ? 0x270 : 0x200;
    default: return 0;
    }
}
