/* The names of registers. */
#include "isa/syntax/syntax.h"

typedef struct register_file {
    const char *prefix;
    uint16_t first, count;
} register_file;

static const register_file files[] = {{"v", ISA_VGPR0, 256},
                                      {"s", ISA_SGPR0, ISA_VCC},
                                      {"a", ISA_AGPR0, 256},
                                      {"ttmp", ISA_TTMP0, 16},
                                      {"acc", ISA_AGPR0, 256}};

/* A pair's halves add _lo and _hi. A size of 0 fits any slot, and such a name may lack its src_. */
typedef struct special_register {
    const char *name;
    uint16_t reg, dwords;
} special_register;

static const special_register specials[] = {
    {"vcc", ISA_VCC, 2},
    {"exec", ISA_EXEC, 2},
    {"m0", ISA_M0, 1},
    {"null", ISA_NULL, 0},
    {"flat_scratch", ISA_FLAT_SCRATCH, 2},
    {"xnack_mask", ISA_XNACK_MASK, 2},
    {"tba", ISA_TBA, 2},
    {"tma", ISA_TMA, 2},
    {"src_scc", ISA_SCC, 0},
    {"src_vccz", ISA_VCCZ, 0},
    {"src_execz", ISA_EXECZ, 0},
    {"src_shared_base", ISA_SHARED_BASE, 0},
    {"src_shared_limit", ISA_SHARED_BASE + 1, 0},
    {"src_private_base", ISA_SHARED_BASE + 2, 0},
    {"src_private_limit", ISA_SHARED_BASE + 3, 0},
    {"src_pops_exiting_wave_id", ISA_POPS_WAVE_ID, 0},
    {"src_lds_direct", ISA_LDS_DIRECT, 0},
};

void isa_print_register(text *out, isa_operand operand)
{
    for (const register_file *file = files; file < files + COUNT_OF(files); file++) {
        unsigned index = (unsigned)operand.reg - file->first;
        if (index >= file->count)
            continue;
        if (operand.dwords > 1)
            text_printf(out, "%s[%u:%u]", file->prefix, index, index + operand.dwords - 1);
        else
            text_printf(out, "%s%u", file->prefix, index);
        return;
    }
    for (const special_register *special = specials; special < specials + COUNT_OF(specials);
         special++) {
        unsigned index = (unsigned)operand.reg - special->reg;
        if (index >= MAX(special->dwords, 1))
            continue;
        text_append(out, special->name);
        if (special->dwords == 2 && operand.dwords < 2)
            text_append(out, index ? "_hi" : "_lo");
        return;
    }
    text_append(out, "off");
}

static bool find_special(span word, isa_operand *operand)
{
    span pair = word;
    bool is_high = isa_word_drops_suffix(&pair, "_hi");
    bool is_half = is_high || isa_word_drops_suffix(&pair, "_lo");
    for (const special_register *special = specials; special < specials + COUNT_OF(specials);
         special++) {
        bool has_prefix = special->reg >= ISA_SHARED_BASE && special->reg < ISA_LITERAL;
        if (isa_word_is(word, special->name) ||
            (has_prefix && isa_word_is(word, special->name + strlen("src_"))))
            *operand = isa_reg(special->reg, special->dwords);
        else if (is_half && special->dwords == 2 && isa_word_is(pair, special->name))
            *operand = isa_reg(special->reg + is_high, 1);
        else
            continue;
        return true;
    }
    return false;
}

static bool accept_numbered(isa_parser *parser, span word, const register_file *file,
                            isa_operand *operand)
{
    scanner *s = &parser->lexer.scan;
    unsigned first, last;
    if (isa_word_is_numbered(word, file->prefix, &first)) {
        last = first;
    } else if (isa_word_is(word, file->prefix) && scan_accept(s, "[")) {
        first = last = (unsigned)isa_parse_integer(&parser->lexer, 0, UINT16_MAX);
        if (scan_accept(s, ":"))
            last = (unsigned)isa_parse_integer(&parser->lexer, first, first + 31);
        isa_expect(s, "]");
    } else {
        return false;
    }
    if (first >= file->count || last > (file->first == ISA_SGPR0 ? ISA_VCC_HI : file->count - 1u))
        isa_fail_at(s, isa_text_since(s, word.chars), "no such register");
    *operand = isa_reg(file->first + first, last - first + 1);
    return true;
}

static bool accept_plain(isa_parser *parser, isa_operand *operand)
{
    scanner *s = &parser->lexer.scan, before = *s;
    span word = scan_word(s);
    for (unsigned i = 0; i < COUNT_OF(files); i++) {
        if (accept_numbered(parser, word, &files[i], operand))
            return true;
    }
    if (find_special(word, operand))
        return true;
    *s = before;
    return false;
}

/* [s0, s1] is another way to write s[0:1]. */
static isa_operand parse_list(isa_parser *parser, const char *start)
{
    scanner *s = &parser->lexer.scan;
    isa_operand whole = {0}, next;
    do {
        if (!accept_plain(parser, &next))
            isa_fail_expecting(s, "a register");
        if (!whole.dwords)
            whole.reg = next.reg;
        if (next.dwords != 1 || next.reg != whole.reg + whole.dwords || whole.dwords == 32)
            isa_fail_at(s, isa_text_since(s, start), "a list needs single registers in a row");
        whole.dwords++;
    } while (scan_accept(s, ","));
    isa_expect(s, "]");
    return whole;
}

bool isa_accept_register(isa_parser *parser, isa_operand *operand)
{
    scanner *s = &parser->lexer.scan;
    const char *start = s->at;
    if (scan_accept(s, "["))
        *operand = parse_list(parser, start);
    else if (!accept_plain(parser, operand))
        return false;
    if (!isa_operand_is_valid(parser->chip, isa_reg(operand->reg, MAX(operand->dwords, 1))))
        isa_fail_at(s, isa_text_since(s, start),
                    "this register is misaligned, or the target lacks it");
    return true;
}
