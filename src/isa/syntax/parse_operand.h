/* Parses what stands between an instruction's commas. */
#ifndef WAVEC_ISA_SYNTAX_PARSE_OPERAND_H
#define WAVEC_ISA_SYNTAX_PARSE_OPERAND_H

#include "isa/syntax/syntax.h"

typedef struct isa_operand_parser {
    isa_parser *parser;
    isa_inst *inst;
    span written[ISA_ITEM_DEF1 + 1]; /* by slot, for errors; empty if it was not written */
    bool has_literal;
    isa_operand address_parts[ISA_MAX_IMAGE_ADDRESSES];
    unsigned address_part_count;
} isa_operand_parser;

void isa_parse_item(isa_operand_parser *p, isa_item item);

/* Once the modifiers are known: checks the sizes, and fills the slots that were not written. */
void isa_finish_operands(isa_operand_parser *p, span statement);

#endif
