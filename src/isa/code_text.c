/* A program's listing, printed and parsed. Whole assembly files are the assembler's business. */
#include "isa/code_builder.h"
#include "isa/syntax/syntax.h"

enum { CONSTANT_WORDS_PER_LINE = 8 };

static bool addresses_constants(const code_program *code)
{
    ARRAY_EACH (code_block, block, &code->blocks) {
        ARRAY_EACH (isa_inst, inst, &block->insts) {
            if (inst->flags & ISA_INST_ADDRESSES_CONSTANTS)
                return true;
        }
    }
    return false;
}

void code_print_data(const uint8_t *bytes, uint32_t size, text *out)
{
    uint32_t word_count = size / 4;
    for (uint32_t i = 0; i < word_count; i++) {
        uint32_t word;
        memcpy(&word, bytes + 4 * i, sizeof word);
        bool ends_line = (i + 1) % CONSTANT_WORDS_PER_LINE == 0 || i + 1 == word_count;
        text_printf(out, "%s0x%08x%s", i % CONSTANT_WORDS_PER_LINE ? ", " : "    .long ", word,
                    ends_line ? "\n" : "");
    }
    for (uint32_t i = word_count * 4; i < size; i++)
        text_printf(out, "    .byte 0x%02x\n", bytes[i]);
}

void code_print(const code_program *code, text *out)
{
    isa_printer printer = {.chip = code->launch.chip, .out = out, .label_prefix = "b"};
    bool needs_labels = addresses_constants(code);
    for (uint32_t index = 0; index < code->blocks.count; index++) {
        text_printf(out, "b%u:\n", index);
        ARRAY_EACH (isa_inst, inst, &code->blocks.items[index].insts) {
            if (inst->encoding == ISA_AS_VOPD_Y)
                continue;
            printer.inst = inst;
            text_append(out, "    ");
            isa_print_inst(printer);
            text_append(out, "\n");
            if (inst->op == s_getpc_b64 && needs_labels)
                text_printf(out, "pc%u:\n", ++printer.pc_label);
        }
    }
    if (code->padding_dwords)
        text_printf(out, "    .fill %u, 4, 0x%08x\n", code->padding_dwords,
                    code_padding_word(code->launch.chip));
    if (code->constants.count || needs_labels)
        text_append(out, "constants:\n");
    code_print_data(code->constants.items, code->constants.count, out);
}

/* Parsing */

typedef struct label {
    span name;
    scanner first_use;
    uint32_t block;
} label;

typedef struct listing_parser {
    isa_parser isa;
    code_program *code;
    ARRAY(label) labels; /* a branch's target is an index into these until all are known */
    isa_name_table label_index;
    bool names_constants; /* the instruction being parsed does */
    bool is_in_constants;
} listing_parser;

static uint32_t find_label(listing_parser *p, span name)
{
    uint32_t index = isa_intern_name(p->code->scratch, &p->label_index, name);
    if (index == p->labels.count)
        ARRAY_PUSH(p->code->scratch, &p->labels, (label){name, p->isa.lexer.scan, ISA_NO_TARGET});
    return index;
}

static bool is_pc_label(span name)
{
    unsigned number;
    return isa_word_is_numbered(name, "pc", &number);
}

/* With both of its labels at zero, the distance to a constant is that constant's offset. */
static isa_value look_up(void *user, span name, span variant)
{
    listing_parser *p = user;
    bool is_constants = span_is(name, "constants");
    if (variant.length)
        isa_fail_at(&p->isa.lexer.scan, variant, "a listing has no relocations");
    p->names_constants |= is_constants;
    return (isa_value){.integer = is_constants || is_pc_label(name) ? 0 : find_label(p, name),
                       .is_late = true,
                       .addresses = 1};
}

static void define_label(listing_parser *p, span name)
{
    p->is_in_constants |= span_is(name, "constants");
    if (p->is_in_constants || is_pc_label(name))
        return;
    uint32_t index = find_label(p, name);
    if (p->labels.items[index].block != ISA_NO_TARGET)
        isa_fail_at(&p->isa.lexer.scan, name, "this label is already defined");
    p->labels.items[index].block = code_start_block(p->code);
}

static void parse_data(listing_parser *p, unsigned size)
{
    code_program *code = p->code;
    do {
        isa_inst word = isa_new_inst(p_data);
        word.literal = (uint32_t)isa_parse_integer(&p->isa.lexer, 0, (int64_t)low_bits(8 * size));
        word.line = p->isa.lexer.scan.line;
        for (unsigned i = 0; i < size && p->is_in_constants; i++)
            ARRAY_PUSH(code->arena, &code->constants, (uint8_t)(word.literal >> 8 * i));
        if (!p->is_in_constants)
            code_append(code, &word);
    } while (scan_accept(&p->isa.lexer.scan, ","));
    isa_expect_line_end(&p->isa.lexer.scan);
}

static void parse_statement(listing_parser *p)
{
    scanner *s = &p->isa.lexer.scan, before = *s;
    span word = isa_scan_symbol(s);
    if (word.length && scan_accept(s, ":")) {
        define_label(p, word);
    } else if (span_is(word, ".fill")) {
        p->code->padding_dwords = (uint32_t)isa_parse_integer(&p->isa.lexer, 0, UINT16_MAX);
        isa_scan_rest(s);
    } else if (span_is(word, ".long") || (span_is(word, ".byte") && p->is_in_constants)) {
        parse_data(p, span_is(word, ".long") ? 4 : 1);
    } else {
        isa_inst insts[2];
        *s = before;
        p->names_constants = false;
        unsigned count = isa_parse(&p->isa, insts);
        insts[0].flags |= p->names_constants ? ISA_INST_ADDRESSES_CONSTANTS : 0;
        for (unsigned i = 0; i < count; i++)
            code_append(p->code, &insts[i]);
    }
}

static void resolve_labels(listing_parser *p)
{
    ARRAY_EACH (label, used, &p->labels) {
        if (used->block == ISA_NO_TARGET)
            isa_fail_at(&used->first_use, used->name, "undefined label");
    }
    ARRAY_EACH (code_block, block, &p->code->blocks) {
        ARRAY_EACH (isa_inst, inst, &block->insts) {
            if (isa_has_target(inst->op) && inst->mods.target < p->labels.count)
                inst->mods.target = p->labels.items[inst->mods.target].block;
        }
    }
}

void code_parse(code_program *code, span source)
{
    arena_mark mark = arena_save(code->scratch);
    listing_parser p = {.code = code};
    isa_init_parser(&p.isa, code->scratch, code->launch.chip, code->launch.wave_size);
    p.isa.lexer = (isa_lexer){
        .scan = scan_begin(isa_without_comments(code->scratch, source), code->arena->failure),
        .look_up = look_up,
        .user = &p};
    while (scan_next_line(&p.isa.lexer.scan))
        parse_statement(&p);
    resolve_labels(&p);
    code_link_blocks(code);
    arena_restore(code->scratch, mark);
}
