/* LLVM's syntax for one instruction. Each piece has its printer and its parser side by side. */
#ifndef WAVEC_ISA_SYNTAX_SYNTAX_H
#define WAVEC_ISA_SYNTAX_SYNTAX_H

#include "base/bits.h"
#include "base/text.h"
#include "isa/slots.h"
#include "isa/syntax/lexer.h"

typedef struct isa_printer {
    const isa_chip *chip;
    text *out;
    const isa_inst *inst;
    const char *label_prefix; /* before the number of a block */
    const char *literal_text; /* what to print for the literal, or null */
    uint32_t pc_label;        /* the number of the label after the last s_getpc_b64, or 0 */
} isa_printer;

typedef struct isa_parser {
    isa_lexer lexer;
    const isa_chip *chip;
    unsigned wave_size;
    struct isa_mnemonic_entry *mnemonics;
    bool has_address_literal; /* set when a literal is an absolute address; the caller clears it */
} isa_parser;

/* The caller then sets the lexer. */
void isa_init_parser(isa_parser *parser, arena *a, const isa_chip *chip, unsigned wave_size);

/* Parses up to the end of the line. Returns 2 for a VOPD pair, else 1. A branch to a label has that
 * label's value as its target. */
unsigned isa_parse(isa_parser *parser, isa_inst out[2]);

void isa_print_inst(isa_printer printer);

/* What can stand between the commas. */
typedef enum isa_item {
    ISA_ITEM_SRC0, /* and the three after it */
    ISA_ITEM_DEF0 = 4,
    ISA_ITEM_DEF1,
    ISA_ITEM_IMM,
    ISA_ITEM_ATTRIBUTE,
    ISA_ITEM_PARAMETER,
    ISA_ITEM_OFFSET,         /* the constant offset of a scalar prefetch */
    ISA_ITEM_OFFSET_OR_SGPR, /* of any other SMEM */
    ISA_ITEM_COUNT,
    ISA_ITEM_IMAGE_ADDRESS
} isa_item;

typedef struct isa_items {
    uint8_t count, items[6];
} isa_items;

/* `has_result` matters for the memory opcodes that may go without. */
isa_items isa_operand_order(const isa_chip *chip, isa_op op, bool has_result);

/* Whether assembly names the half of a 16-bit VGPR operand. */
bool isa_names_halves(const isa_chip *chip, isa_op op);

/* Whether neg and abs are written around a source, and not as lists after the operands. */
static inline bool isa_wraps_sources(const isa_op_info *info)
{
    if (info->format == ISA_VOP3P)
        return info->traits & ISA_MIX;
    return isa_format_is_valu(info->format) && !(info->traits & ISA_BITOP3);
}

/* Whether the instruction is in VOP3 or one of its kin. */
static inline bool isa_is_long_valu(const isa_chip *chip, const isa_inst *inst)
{
    isa_format format = isa_format_on(chip, inst->op);
    return format == ISA_VOP3 || format == ISA_VOP3P || format == ISA_VINTERP ||
           inst->encoding == ISA_AS_VOP3 || inst->encoding == ISA_AS_VOP3_DPP16 ||
           inst->encoding == ISA_AS_VOP3_DPP8;
}

/* The bytes in which assembly counts an SMEM offset. */
static inline int32_t isa_smem_offset_unit(const isa_chip *chip)
{
    return chip->generation <= GFX7 ? 4 : 1;
}

void isa_print_signed_hex(text *out, int32_t value);
void isa_print_register(text *out, isa_operand operand);

/* False, with nothing consumed, unless a register comes next. The size of a name that fits any
 * slot, such as `null`, is 0. */
bool isa_accept_register(isa_parser *parser, isa_operand *operand);

/* The 16-bit field of a scalar instruction. */
void isa_print_imm(const isa_printer *printer);
void isa_parse_imm(isa_parser *parser, isa_inst *inst);

/* All that follows the operands. */
void isa_print_modifiers(const isa_printer *printer);
void isa_parse_modifiers(isa_parser *parser, isa_inst *inst);

/* The modifiers that an instruction has if it names none. */
void isa_set_default_modifiers(const isa_chip *chip, isa_inst *inst);

/* The values of some modifiers, after the colon. */
void isa_print_buffer_format(const isa_printer *printer);
unsigned isa_parse_buffer_format(isa_parser *parser);
void isa_print_temporal_hint(const isa_printer *printer);
unsigned isa_parse_temporal_hint(isa_parser *parser, const isa_inst *inst);
void isa_print_swizzle(const isa_printer *printer);
unsigned isa_parse_swizzle(isa_parser *parser);

void isa_print_export_target(const isa_printer *printer);
unsigned isa_parse_export_target(isa_parser *parser);

#endif
