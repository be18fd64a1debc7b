#include "isa/syntax/parse_operand.h"

#include "base/half.h"

#include <math.h>
#include <stdio.h>

static scanner *scanner_of(const isa_operand_parser *p)
{
    return &p->parser->lexer.scan;
}

static _Noreturn void fail_since(const isa_operand_parser *p, const char *start, const char *cause)
{
    isa_fail_at(scanner_of(p), isa_text_since(scanner_of(p), start), cause);
}

static bool accept_call(scanner *s, const char *name)
{
    scanner ahead = *s;
    if (!isa_accept_word(&ahead, name) || !scan_accept(&ahead, "("))
        return false;
    *s = ahead;
    return true;
}

/* Constants */

static bool is_64_bits(isa_type type)
{
    return type == ISA_B64 || type == ISA_F64;
}

/* Returns the bits, and sets *reg to the inline constant that gives them, or to the literal. */
static uint64_t convert_real(const isa_operand_parser *p, const char *start, isa_type type,
                             double real, unsigned *reg)
{
    const isa_chip *chip = p->parser->chip;
    bool is_half = type == ISA_F16 || type == ISA_PK_F16;
    if (is_64_bits(type)) {
        *reg = isa_inline_constant(chip, type, f64_bits(real));
        if (*reg == ISA_LITERAL && type != ISA_F64)
            fail_since(p, start, "a 64-bit integer operand cannot hold this");
        return f64_bits(real) >> 32;
    }
    uint16_t half = f16_from_f64(real, ROUND_NEAREST_EVEN);
    if (isinf(is_half ? f16_to_f32(half) : (float)real))
        fail_since(p, start, "too large for this operand");
    uint64_t bits = is_half ? half : f32_bits((float)real);
    *reg = isa_inline_constant(chip, is_half ? type : ISA_F32, bits);
    if (*reg == ISA_LITERAL && (type == ISA_B16 || type == ISA_PK_B16))
        fail_since(p, start, "this operand is no IEEE float, so write its bits");
    return bits;
}

static uint64_t convert_integer(const isa_operand_parser *p, const char *start, isa_type type,
                                isa_value value, unsigned *reg)
{
    bool fits_32_bits = value.integer >= INT32_MIN && value.integer <= (int64_t)UINT32_MAX;
    bool fits_16_bits = value.integer >= INT16_MIN && value.integer <= UINT16_MAX;
    bool fits_slot = is_64_bits(type) || (isa_type_is_16_bits(type) ? fits_16_bits : fits_32_bits);
    *reg = fits_slot && !value.is_late
               ? isa_inline_constant(p->parser->chip, type, (uint64_t)value.integer)
               : ISA_LITERAL;
    /* In a double, 32 bits are the high half. */
    if (*reg == ISA_LITERAL && type == ISA_F64 && fits_32_bits && !value.is_late)
        *reg = isa_inline_constant(p->parser->chip, type, (uint64_t)value.integer << 32);
    if (*reg == ISA_LITERAL && !fits_32_bits && !(value.is_late && p->parser->lexer.is_settling))
        fail_since(p, start, "a literal has only 32 bits");
    return isa_type_is_16_bits(type) && fits_16_bits ? (uint16_t)value.integer
                                                     : (uint64_t)value.integer;
}

static void parse_constant(isa_operand_parser *p, unsigned slot, bool is_between_bars)
{
    isa_lexer *lexer = &p->parser->lexer;
    isa_inst *inst = p->inst;
    isa_type type = isa_info(inst->op)->src_types[slot];
    const char *start = lexer->scan.at;
    bool is_forced = accept_call(&lexer->scan, "lit");
    isa_value value =
        is_between_bars && !is_forced ? isa_parse_term(lexer) : isa_parse_expression(lexer);
    if (is_forced)
        isa_expect(&lexer->scan, ")");

    p->parser->has_address_literal |= value.addresses != 0;
    unsigned reg;
    uint32_t bits = (uint32_t)(value.is_real ? convert_real(p, start, type, value.real, &reg)
                                             : convert_integer(p, start, type, value, &reg));
    if (is_forced || isa_slot_is_literal(inst->op, slot))
        reg = ISA_LITERAL;
    inst->srcs[slot] = isa_reg(reg, 0);
    if (reg != ISA_LITERAL)
        return;
    if (p->has_literal && inst->literal != bits)
        fail_since(p, start, "an instruction has room for only one literal");
    inst->literal = bits;
    p->has_literal = true;
}

/* Registers */

static void accept_half(isa_operand_parser *p, isa_type type, unsigned opsel_bit)
{
    scanner *s = scanner_of(p);
    const char *start = s->at;
    if (s->at == s->end || *s->at != '.')
        return;
    s->at++;
    bool is_high = isa_accept_word(s, "h");
    if (!is_high && !isa_accept_word(s, "l"))
        isa_fail_expecting(s, "`l` or `h`");
    bool has_halves = isa_type_is_16_bits(type) || (isa_info(p->inst->op)->properties & ISA_OPSEL);
    if (!has_halves || !isa_names_halves(p->parser->chip, p->inst->op))
        fail_since(p, start, "this operand has no halves");
    p->inst->mods.valu.opsel |= (uint8_t)(is_high ? opsel_bit : 0);
}

static void parse_def(isa_operand_parser *p, unsigned slot)
{
    if (!isa_accept_register(p->parser, &p->inst->defs[slot]))
        isa_fail_expecting(scanner_of(p), "a register");
    accept_half(p, isa_info(p->inst->op)->def_types[slot], ISA_OPSEL_DEF);
}

static void parse_bare_src(isa_operand_parser *p, unsigned slot, bool is_between_bars)
{
    if (isa_accept_register(p->parser, &p->inst->srcs[slot]))
        accept_half(p, isa_info(p->inst->op)->src_types[slot], 1u << slot);
    else if (!isa_accept_word(scanner_of(p), "off"))
        parse_constant(p, slot, is_between_bars);
}

/* A minus sign before a constant is part of the constant. */
static bool accept_minus(isa_operand_parser *p)
{
    scanner *s = scanner_of(p), before = *s;
    isa_operand ignored;
    if (!scan_accept(s, "-"))
        return false;
    scanner after = *s;
    bool is_modifier =
        scan_peek(s) == '|' || accept_call(s, "abs") || isa_accept_register(p->parser, &ignored);
    *s = is_modifier ? after : before;
    return is_modifier;
}

static void parse_src(isa_operand_parser *p, unsigned slot)
{
    scanner *s = scanner_of(p);
    isa_valu_mods *mods = &p->inst->mods.valu;
    const char *start = s->at;
    bool neg_call = accept_call(s, "neg"), neg = neg_call || accept_minus(p);
    bool abs_call = accept_call(s, "abs"), bars = !abs_call && scan_accept(s, "|");
    bool sext = accept_call(s, "sext");
    parse_bare_src(p, slot, bars);
    const char *closers[] = {sext ? ")" : NULL,
                             abs_call ? ")"
                             : bars   ? "|"
                                      : NULL,
                             neg_call ? ")" : NULL};
    for (unsigned i = 0; i < COUNT_OF(closers); i++) {
        if (closers[i])
            isa_expect(s, closers[i]);
    }
    if (!neg && !abs_call && !bars && !sext)
        return;
    if (!isa_wraps_sources(isa_info(p->inst->op)) ||
        (sext && (slot > 1 || p->inst->encoding != ISA_AS_SDWA)))
        fail_since(p, start, "this operand takes no modifiers");
    mods->neg |= (uint8_t)(neg << slot);
    mods->abs |= (uint8_t)((abs_call || bars) << slot);
    if (sext)
        mods->sdwa.sext |= 1u << slot & 3;
}

static void parse_attribute(isa_operand_parser *p)
{
    static const char *const channels[] = {"x", "y", "z", "w"};
    scanner *s = scanner_of(p);
    const char *start = s->at;
    unsigned attribute;
    bool has_name = isa_word_is_numbered(scan_word(s), "attr", &attribute) && attribute < 64 &&
                    scan_accept(s, ".");
    int channel = has_name ? isa_find_word(scan_word(s), channels, COUNT_OF(channels)) : -1;
    if (channel < 0)
        fail_since(p, start, "expected an attribute, as in attr0.x");
    p->inst->mods.valu.interp.attribute = (uint8_t)attribute;
    p->inst->mods.valu.interp.channel = (uint8_t)channel;
}

static void parse_parameter(isa_operand_parser *p)
{
    static const char *const parameters[] = {"p10", "p20", "p0"};
    span word = scan_word(scanner_of(p));
    int parameter = isa_find_word(word, parameters, COUNT_OF(parameters));
    if (parameter < 0)
        isa_fail_at(scanner_of(p), word, "expected p0, p10 or p20");
    p->inst->mods.valu.interp.parameter = (unsigned)parameter & 3;
}

static void parse_image_address(isa_operand_parser *p)
{
    scanner *s = scanner_of(p);
    bool is_list = scan_accept(s, "[");
    do {
        if (p->address_part_count == ISA_MAX_IMAGE_ADDRESSES ||
            !isa_accept_register(p->parser, &p->address_parts[p->address_part_count++]))
            isa_fail_expecting(s, "at most 13 address registers");
    } while (is_list && scan_accept(s, ","));
    if (is_list)
        isa_expect(s, "]");
    p->inst->srcs[1] = p->address_parts[0];
}

static void parse_offset(isa_operand_parser *p)
{
    int32_t unit = isa_smem_offset_unit(p->parser->chip);
    p->inst->mods.memory.offset =
        (int32_t)isa_parse_integer(&p->parser->lexer, INT32_MIN / unit, INT32_MAX / unit) * unit;
}

void isa_parse_item(isa_operand_parser *p, isa_item item)
{
    const char *start = scanner_of(p)->at;
    unsigned slot = item;
    switch (item) {
    case ISA_ITEM_DEF0:
    case ISA_ITEM_DEF1: parse_def(p, item - ISA_ITEM_DEF0); break;
    case ISA_ITEM_IMM: isa_parse_imm(p->parser, p->inst); return;
    case ISA_ITEM_ATTRIBUTE: parse_attribute(p); return;
    case ISA_ITEM_PARAMETER: parse_parameter(p); return;
    case ISA_ITEM_OFFSET: parse_offset(p); return;
    case ISA_ITEM_COUNT:
        p->inst->mods.memory.offset1 = (uint8_t)isa_parse_integer(&p->parser->lexer, 0, 127);
        return;
    case ISA_ITEM_OFFSET_OR_SGPR:
        slot = 1;
        if (!isa_accept_register(p->parser, &p->inst->srcs[slot]))
            parse_offset(p);
        break;
    case ISA_ITEM_IMAGE_ADDRESS:
        slot = 1;
        parse_image_address(p);
        break;
    default: parse_src(p, slot); break;
    }
    p->written[slot] = isa_text_since(scanner_of(p), start);
}

/* Checks */

static void check_size(const isa_operand_parser *p, isa_operand *operand, span written,
                       unsigned dwords)
{
    char cause[64];
    if (operand->reg != ISA_NONE && !operand->dwords && dwords)
        *operand = isa_reg(operand->reg, dwords);
    if (operand->reg == ISA_NONE ? !dwords : dwords && operand->dwords == dwords)
        return;
    snprintf(cause, sizeof cause,
             !dwords       ? "expected `off`"
             : dwords == 1 ? "expected one register"
                           : "expected %u registers",
             dwords);
    isa_fail_at(scanner_of(p), written, cause);
}

static void finish_image_address(isa_operand_parser *p)
{
    const isa_chip *chip = p->parser->chip;
    isa_inst *inst = p->inst;
    isa_operand expected[ISA_MAX_IMAGE_ADDRESSES];
    unsigned count = p->address_part_count, total = isa_image_address_dwords(chip, inst);
    inst->mods.image.is_scattered = count > 1;
    for (unsigned i = 1; i < count; i++)
        isa_set_image_address(inst, i, p->address_parts[i].reg - (unsigned)ISA_VGPR0);

    /* A tuple may be rounded up to a size for which LLVM has a register class. */
    bool is_right = count == 1 && (inst->srcs[1].dwords >= total || chip->generation < GFX10_1);
    if (count > 1 && isa_image_addresses(chip, inst, expected) == count)
        is_right = !memcmp(expected, p->address_parts, count * sizeof *expected);
    if (!is_right)
        isa_fail_at(scanner_of(p), p->written[1],
                    "the address does not suit this opcode, dim and a16");
}

static bool may_be_off(const isa_op_info *info, unsigned slot)
{
    switch (info->format) {
    case ISA_SMEM:
    case ISA_GLOBAL: return slot == 1;
    case ISA_SCRATCH: return slot < 2;
    default: return info->format == ISA_EXP;
    }
}

/* A compressed export writes each of its two registers twice. */
static void finish_compressed_export(const isa_operand_parser *p, span statement)
{
    isa_operand *srcs = p->inst->srcs;
    for (unsigned half = 0; half < 4; half += 2) {
        if (srcs[half + 1].reg != srcs[half].reg && srcs[half + 1].reg != ISA_NONE)
            isa_fail_at(scanner_of(p), statement, "a compressed export names each register twice");
    }
    srcs[1] = srcs[2];
    srcs[2] = srcs[3] = isa_reg(ISA_NONE, 0);
}

/* Where one operand is both an atomic's data and its result, the cache policy decides. */
static void finish_atomic(const isa_operand_parser *p, span statement)
{
    isa_inst *inst = p->inst;
    const isa_op_info *info = isa_info(inst->op);
    unsigned dwords = isa_def_dwords(p->parser->chip, p->parser->wave_size, inst, 0);
    if (info->format < ISA_FLAT && dwords)
        inst->defs[0] = isa_reg(inst->srcs[info->src_count - 1].reg, dwords);
    if ((inst->defs[0].reg != ISA_NONE) != (dwords != 0))
        isa_fail_at(
            scanner_of(p), statement,
            "an atomic has a result if, and only if, its cache policy says that it returns");
}

void isa_finish_operands(isa_operand_parser *p, span statement)
{
    const isa_chip *chip = p->parser->chip;
    unsigned wave_size = p->parser->wave_size;
    isa_inst *inst = p->inst;
    const isa_op_info *info = isa_info(inst->op);
    if ((info->properties & ISA_ATOMIC) && info->format != ISA_DS)
        finish_atomic(p, statement);
    if (p->address_part_count)
        finish_image_address(p);

    for (unsigned slot = 0; slot < COUNT_OF(inst->srcs); slot++) {
        bool is_settled = (info->format == ISA_MIMG && slot == 1) ||
                          (inst->srcs[slot].reg == ISA_NONE && may_be_off(info, slot));
        if (p->written[slot].length && !is_settled)
            check_size(p, &inst->srcs[slot], p->written[slot],
                       isa_src_dwords(chip, wave_size, inst, slot));
    }
    for (unsigned slot = 0; slot < COUNT_OF(inst->defs); slot++) {
        if (p->written[ISA_ITEM_DEF0 + slot].length)
            check_size(p, &inst->defs[slot], p->written[ISA_ITEM_DEF0 + slot],
                       isa_def_dwords(chip, wave_size, inst, slot));
    }
    if (info->format == ISA_EXP && inst->mods.exp.compressed)
        finish_compressed_export(p, statement);
    isa_fill_implied_slots(chip, wave_size, inst);
}
