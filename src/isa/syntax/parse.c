/* Parses one instruction: its mnemonic, its operands, and the encoding that they call for. */
#include "isa/code.h"
#include "isa/numbering.h"
#include "isa/syntax/parse_operand.h"

#include <stdio.h>

enum { MNEMONIC_SLOTS = 8192 };

/* Besides its own spellings a chip takes any other that can mean only one opcode. */
typedef struct isa_mnemonic_entry {
    const char *mnemonic;
    uint16_t op;
    bool is_own, is_ambiguous;
} mnemonic_entry;

static mnemonic_entry *find_entry(const isa_parser *parser, span word)
{
    for (uint32_t slot = isa_hash_word(word);; slot++) {
        mnemonic_entry *entry = &parser->mnemonics[slot % MNEMONIC_SLOTS];
        if (!entry->mnemonic || isa_word_is(word, entry->mnemonic))
            return entry;
    }
}

static void add_mnemonic(isa_parser *parser, const char *mnemonic, isa_op op)
{
    mnemonic_entry *entry = find_entry(parser, (span){mnemonic, strlen(mnemonic)});
    bool is_own = isa_has_op(parser->chip, op) && isa_mnemonic(parser->chip, op) == mnemonic;
    if (!entry->mnemonic || is_own)
        *entry = (mnemonic_entry){mnemonic, (uint16_t)op, is_own, false};
    else if (!entry->is_own && entry->op != op)
        entry->is_ambiguous = true;
}

void isa_init_parser(isa_parser *parser, arena *a, const isa_chip *chip, unsigned wave_size)
{
    parser->chip = chip;
    parser->wave_size = wave_size;
    parser->mnemonics = ARENA_ZEROED(a, mnemonic_entry, MNEMONIC_SLOTS);
    add_mnemonic(parser, isa_info(p_drain)->name, p_drain);
    for (isa_op op = p_data + 1; op < ISA_OP_COUNT; op++)
        add_mnemonic(parser, isa_info(op)->name, op);
    for (unsigned i = 0; i < isa_spelling_count; i++)
        add_mnemonic(parser, isa_spellings[i].mnemonic, isa_spellings[i].op);
}

static _Noreturn void fail_on_chip(const isa_parser *parser, span offender, const char *cause)
{
    char message[160];
    snprintf(message, sizeof message, "%s %s", parser->chip->name, cause);
    isa_fail_at(&parser->lexer.scan, offender, message);
}

static isa_op find_op(const isa_parser *parser, span name, span written)
{
    const mnemonic_entry *entry = find_entry(parser, name);
    if (!entry->mnemonic)
        isa_fail_at(&parser->lexer.scan, written, "unknown instruction");
    if (entry->is_ambiguous || !isa_has_op(parser->chip, entry->op))
        fail_on_chip(parser, written, "has no such instruction");
    return entry->op;
}

/* What the rest of the line shows before it is parsed. */
typedef struct preview {
    unsigned operand_count;
    bool has_sdwa, has_dpp16, has_dpp8, has_lds;
} preview;

static void preview_word(preview *seen, span word)
{
    static const char *const sdwa_words[] = {"dst_sel", "dst_unused", "src0_sel", "src1_sel",
                                             "sext"};
    seen->has_lds |= isa_word_is(word, "lds");
    seen->has_dpp8 |= isa_word_is(word, "dpp8");
    seen->has_sdwa |= isa_find_word(word, sdwa_words, COUNT_OF(sdwa_words)) >= 0;
    for (const isa_dpp_control *control = isa_dpp_controls; control->name; control++)
        seen->has_dpp16 |= isa_word_is(word, control->name);
}

static preview preview_line(scanner s)
{
    preview seen = {.operand_count = !scan_at_line_end(&s)};
    for (int depth = 0; !scan_at_line_end(&s);) {
        span word = scan_word(&s);
        if (word.length > 2) {
            preview_word(&seen, word);
        } else if (!word.length) {
            char c = *s.at++;
            depth += (c == '[' || c == '(') - (c == ']' || c == ')');
            seen.operand_count += c == ',' && !depth;
        }
    }
    return seen;
}

/* The suffixes of a mnemonic. */
typedef struct wishes {
    bool e32, e64, sdwa, dpp;
} wishes;

static wishes drop_suffixes(span *name)
{
    wishes wish;
    wish.sdwa = isa_word_drops_suffix(name, "_sdwa");
    wish.dpp = isa_word_drops_suffix(name, "_dpp");
    wish.e64 = isa_word_drops_suffix(name, "_e64");
    wish.e32 = isa_word_drops_suffix(name, "_e32");
    return wish;
}

/* The long encoding is tried first, since it has every modifier. */
static isa_encoding first_encoding(wishes wish, preview seen)
{
    if (wish.sdwa || seen.has_sdwa)
        return ISA_AS_SDWA;
    return seen.has_dpp8 ? ISA_AS_VOP3_DPP8 : seen.has_dpp16 ? ISA_AS_VOP3_DPP16 : ISA_AS_VOP3;
}

static bool can_encode(const isa_chip *chip, const isa_inst *inst)
{
    return inst->op == p_drain || isa_inst_dwords(chip, inst);
}

static void shorten(const isa_chip *chip, isa_inst *inst, wishes wish)
{
    isa_format format = isa_format_on(chip, inst->op);
    isa_inst shorter = *inst;
    if (inst->encoding == ISA_AS_SDWA)
        return;
    shorter.encoding = inst->encoding == ISA_AS_VOP3        ? ISA_NATIVE
                       : inst->encoding == ISA_AS_VOP3_DPP8 ? ISA_AS_DPP8
                                                            : ISA_AS_DPP16;
    if (format == ISA_VOP3 || format == ISA_VOP3P || format == ISA_VINTERP
            ? inst->encoding == ISA_AS_VOP3
            : wish.e32 || (!wish.e64 && can_encode(chip, &shorter)))
        *inst = shorter;
}

static void remove_item(isa_items *order, unsigned index)
{
    memmove(order->items + index, order->items + index + 1, --order->count - index);
}

/* Assembly may leave out some operands, which the number of commas shows. */
static isa_items written_order(const isa_parser *parser, isa_inst *inst, preview seen)
{
    const isa_op_info *info = isa_info(inst->op);
    isa_operand vcc = isa_reg(ISA_VCC, parser->wave_size / 32);
    isa_items order = isa_operand_order(parser->chip, inst->op, !seen.has_lds);
    if (seen.operand_count >= order.count)
        return order;

    if (inst->op == s_endpgm) {
        order.count = 0;
    } else if (info->format >= ISA_FLAT && (info->properties & ISA_ATOMIC)) {
        order = isa_operand_order(parser->chip, inst->op, false);
    } else if (order.items[order.count - 1] == ISA_ITEM_OFFSET_OR_SGPR) {
        order.count--;
    } else if (info->format == ISA_VOPC && order.count == 3) {
        inst->defs[0] = vcc;
        remove_item(&order, 0);
    } else if (inst->op == v_cndmask_b32) {
        inst->srcs[2] = vcc;
        order.count--;
    }
    return order;
}

static void parse_items(isa_operand_parser *p, isa_items order)
{
    for (unsigned i = 0; i < order.count; i++) {
        if (i)
            isa_expect(&p->parser->lexer.scan, ",");
        isa_parse_item(p, order.items[i]);
    }
}

static void check_rules(const isa_parser *parser, const isa_inst *inst, span statement)
{
    const char *problem = isa_modifier_problem(parser->chip, inst);
    if (!problem && isa_format_is_valu(isa_info(inst->op)->format))
        problem = isa_source_problem(parser->chip, inst);
    if (problem)
        isa_fail_at(&parser->lexer.scan, statement, problem);
    if (can_encode(parser->chip, inst))
        return;

    isa_inst without_offset = *inst;
    without_offset.mods.memory.offset = 0;
    bool is_memory = isa_info(inst->op)->properties & (ISA_LOAD | ISA_STORE | ISA_ATOMIC);
    fail_on_chip(parser, statement,
                 is_memory && can_encode(parser->chip, &without_offset)
                     ? "has no room for this offset"
                     : "has no encoding for these operands and modifiers");
}

static void parse_single(isa_parser *parser, span written, isa_inst *inst)
{
    scanner *s = &parser->lexer.scan;
    span name = written;
    wishes wish = drop_suffixes(&name);
    preview seen = preview_line(*s);
    *inst = isa_new_inst(find_op(parser, name, written));
    bool is_valu = isa_format_is_valu(isa_info(inst->op)->format);
    if (is_valu)
        inst->encoding = (uint8_t)first_encoding(wish, seen);
    if (wish.dpp && !isa_is_dpp(inst->encoding))
        isa_fail_at(s, written, "this needs a DPP pattern");
    isa_set_default_modifiers(parser->chip, inst);
    if (inst->op == export) {
        inst->mods.exp.target = (uint8_t)isa_parse_export_target(parser);
        scan_accept(s, ",");
    }

    isa_operand_parser p = {.parser = parser, .inst = inst};
    parse_items(&p, written_order(parser, inst, seen));
    isa_parse_modifiers(parser, inst);
    span statement = isa_text_since(s, written.chars);
    isa_finish_operands(&p, statement);
    if (is_valu)
        shorten(parser->chip, inst, wish);
    check_rules(parser, inst, statement);
}

static void parse_vopd_half(isa_parser *parser, span written, isa_inst *inst)
{
    char name[64];
    span rest = written;
    if (!isa_word_drops_prefix(&rest, "v_dual_"))
        isa_fail_at(&parser->lexer.scan, written, "expected the second half of a pair");
    snprintf(name, sizeof name, "v_%.*s", (int)MIN(rest.length, 60), rest.chars);
    isa_op op = isa_word_is(rest, "dot2acc_f32_bf16")
                    ? v_dot2c_f32_bf16
                    : find_entry(parser, (span){name, strlen(name)})->op;
    if (isa_vopd_number(parser->chip, op) < 0 || parser->wave_size != 32)
        fail_on_chip(parser, written, "has no such instruction at this wave size");

    *inst = isa_new_inst(op);
    isa_operand_parser p = {.parser = parser, .inst = inst};
    isa_items order = isa_operand_order(parser->chip, op, true);
    if (op == v_cndmask_b32) {
        inst->srcs[2] = isa_reg(ISA_VCC, 1);
        order.count--;
    }
    parse_items(&p, order);
    isa_finish_operands(&p, written);
}

unsigned isa_parse(isa_parser *parser, isa_inst out[2])
{
    scanner *s = &parser->lexer.scan;
    span written = isa_scan_symbol(s), rest = written;
    if (!written.length)
        isa_fail_expecting(s, "an instruction");
    if (!isa_word_drops_prefix(&rest, "v_dual_")) {
        parse_single(parser, written, out);
        out->line = s->line;
        return 1;
    }
    parse_vopd_half(parser, written, &out[0]);
    isa_expect(s, "::");
    parse_vopd_half(parser, scan_word(s), &out[1]);
    isa_expect_line_end(s);
    out[0].encoding = ISA_AS_VOPD_X;
    out[1].encoding = ISA_AS_VOPD_Y;
    out[0].line = out[1].line = s->line;
    check_rules(parser, out, isa_text_since(s, written.chars));
    return 2;
}
