/* Prints a file as assembly: each section in order, with a label wherever a symbol, a branch or a
 * PC-relative address points. */
#include "base/bitset.h"
#include "isa/slots.h"
#include "isa/syntax/syntax.h"
#include "object/assemble.h"
#include "object/descriptor_text.h"
#include "object/elf.h"
#include "object/load.h"
#include "object/metadata.h"

#include <stdlib.h>

enum { COMMENT_COLUMN = 60, MIN_RUN = 8 };

/* An instruction, or the two of a VOPD pair. */
typedef struct line {
    uint32_t address, size;
    isa_inst insts[2];
    bool needs_words; /* its text would be refused, or give code of another length */
    /* If its literal is half of a distance: from where, to where, and which half. */
    uint32_t pc, target;
    isa_address_part part;
} line;

typedef struct listing {
    const object_file *file;
    arena *scratch;
    text *out;
    uint32_t wave_size;
    ARRAY(line) lines;
    uint64_t *starts, *labels; /* by dword: where an instruction starts, and where a branch goes */
    object_symbol *symbols;    /* by address */
    uint32_t next_line, next_symbol;
} listing;

/* Decoding */

/* The sequence is s_getpc_b64, then s_add_u32 and s_addc_u32 with literals. */
typedef struct address_tracker {
    uint32_t pc, low_line;
    unsigned reg; /* ISA_NONE outside a sequence */
    bool has_low;
} address_tracker;

static void track_address(listing *l, address_tracker *tracker, line *next)
{
    const isa_inst *inst = next->insts;
    bool adds_literal =
        inst->srcs[1].reg == ISA_LITERAL && inst->srcs[0].reg == tracker->reg + tracker->has_low;
    if (inst->op == s_getpc_b64) {
        *tracker = (address_tracker){.pc = next->address + next->size, .reg = inst->defs[0].reg};
    } else if (inst->op == s_add_u32 && adds_literal && !tracker->has_low) {
        tracker->low_line = l->lines.count;
        tracker->has_low = true;
    } else if (inst->op == s_addc_u32 && adds_literal && tracker->has_low) {
        line *low = &l->lines.items[tracker->low_line];
        uint64_t target = tracker->pc + ((uint64_t)inst->literal << 32 | low->insts->literal);
        if (l->file->symbols.count && object_section_at(l->file, target)) {
            low->pc = next->pc = tracker->pc;
            low->target = next->target = (uint32_t)target;
            low->part = ISA_LOW_DWORD;
            next->part = ISA_HIGH_DWORD;
        }
        *tracker = (address_tracker){.reg = ISA_NONE};
    }
}

static bool can_be_written(const isa_chip *chip, uint32_t wave_size, const line *code)
{
    const isa_inst *inst = code->insts;
    if (inst->encoding == ISA_AS_VOPD_X && wave_size != 32)
        return false;
    if (isa_format_is_valu(isa_info(inst->op)->format) && isa_source_problem(chip, inst))
        return false;
    return 4 * isa_inst_dwords(chip, inst) == code->size;
}

static void decode_range(listing *l, uint32_t wave_size, uint32_t address, uint32_t end)
{
    address_tracker tracker = {.reg = ISA_NONE};
    while (end - address >= 4) {
        line next = {.address = address};
        next.size = object_decode_at(l->file, wave_size, address, end, next.insts);
        next.needs_words = !can_be_written(l->file->chip, wave_size, &next);
        track_address(l, &tracker, &next);
        bitset_add(l->starts, address / 4);
        ARRAY_PUSH(l->scratch, &l->lines, next);
        address += next.size;
    }
}

static uint32_t skip_padding(const listing *l, uint32_t address, uint32_t end)
{
    uint32_t padding = code_padding_word(l->file->chip);
    while (end - address >= 4 && !memcmp(l->file->image.items + address, &padding, 4))
        address += 4;
    return address;
}

/* A function reaches to the next one. What follows its code and padding is data. */
static void decode_functions(listing *l)
{
    const object_file *file = l->file;
    ARRAY_EACH (const object_function, function, &file->functions) {
        const object_section *section = object_section_at(file, function->address);
        uint32_t wave_size = object_choose_wave_size(file->chip, l->wave_size, function->wave_size);
        uint32_t end = section->address + section->size;
        if (function != &ARRAY_LAST(&file->functions))
            end = MIN(end, function[1].address);
        else
            end = skip_padding(l, object_code_end(file, wave_size, function->address, end), end);
        decode_range(l, wave_size, function->address, end);
    }
}

static void find_labels(listing *l)
{
    ARRAY_EACH (line, branch, &l->lines) {
        uint32_t target =
            branch->address + 4 + (uint32_t)(4 * sign_extend(branch->insts->mods.imm, 16));
        if (isa_has_target(branch->insts->op) && target < l->file->image.count &&
            bitset_has(l->starts, target / 4)) {
            bitset_add(l->labels, target / 4);
            branch->insts->mods.target = target;
        }
    }
}

/* Printing */

static void print_name(text *out, const char *before, span name, const char *after)
{
    scanner s = scan_begin(name, NULL);
    bool is_plain = name.length && name.chars[0] > '9' && isa_scan_symbol(&s).length == name.length;
    text_printf(out, "%s%s", before, is_plain ? "" : "\"");
    for (size_t i = 0; i < name.length; i++)
        text_printf(out, "%c",
                    (uint8_t)name.chars[i] < ' ' || name.chars[i] == '"' || name.chars[i] == '\\'
                        ? '?'
                        : name.chars[i]);
    text_printf(out, "%s%s", is_plain ? "" : "\"", after);
}

static void print_symbol(listing *l, const object_symbol *symbol)
{
    span name = {symbol->name, strlen(symbol->name)};
    text_append(l->out, "\n");
    if (symbol->is_global)
        print_name(l->out, ".globl ", name, "\n");
    if (symbol->is_function || symbol->size)
        print_name(l->out, ".type ", name, symbol->is_function ? ", @function\n" : ", @object\n");
    if (symbol->size) {
        print_name(l->out, ".size ", name, "");
        text_printf(l->out, ", %u\n", symbol->size);
    }
    print_name(l->out, "", name, ":\n");
}

static uint32_t print_descriptor(listing *l, uint32_t address, span kernel)
{
    object_descriptor descriptor;
    memcpy(&descriptor, l->file->image.items + address, sizeof descriptor);
    print_name(l->out, "\n.amdhsa_kernel ", kernel, "\n");
    object_print_descriptor(l->file, &descriptor, l->out);
    text_append(l->out, ".end_amdhsa_kernel\n");
    return sizeof descriptor;
}

/* Prints the symbols up to an address. Returns the size of a descriptor there, or 0. */
static uint32_t print_symbols(listing *l, const object_section *section, uint32_t address)
{
    for (; l->next_symbol < l->file->symbols.count; l->next_symbol++) {
        const object_symbol *symbol = &l->symbols[l->next_symbol];
        span kernel;
        if (symbol->address > address ||
            (symbol->address == address && &l->file->sections.items[symbol->section] != section))
            break;
        if (!object_is_descriptor(symbol, &kernel)) {
            print_symbol(l, symbol);
        } else if (symbol->address == address) {
            l->next_symbol++;
            return print_descriptor(l, address, kernel);
        }
    }
    return 0;
}

static const char *describe_distance(const listing *l, const line *add)
{
    const object_section *section = object_section_at(l->file, add->target);
    text expression = {.arena = l->scratch};
    text_printf(&expression, ".Lsection%u@rel32@%s+%u",
                (unsigned)(section - l->file->sections.items),
                add->part == ISA_LOW_DWORD ? "lo" : "hi",
                add->target - section->address + (add->address + 4 - add->pc));
    return text_string(&expression);
}

static void print_words(listing *l, const line *code, const char *first, const char *between)
{
    for (uint32_t at = code->address; at < code->address + code->size; at += 4) {
        uint32_t word;
        memcpy(&word, l->file->image.items + at, sizeof word);
        text_printf(l->out, "%s%08x", at == code->address ? first : between, word);
    }
}

static void print_instruction(listing *l, const line *code)
{
    uint32_t start = l->out->chars.count;
    text_append(l->out, "    ");
    if (code->needs_words) {
        print_words(l, code, ".long 0x", ", 0x");
        text_append(l->out, " ; ");
    }
    isa_print_inst((isa_printer){.chip = l->file->chip,
                                 .out = l->out,
                                 .inst = code->insts,
                                 .label_prefix = ".L",
                                 .literal_text = code->part ? describe_distance(l, code) : NULL});
    uint32_t length = l->out->chars.count - start;
    text_printf(l->out, "%*s ; %06x:", length < COMMENT_COLUMN ? COMMENT_COLUMN - (int)length : 0,
                "", code->address);
    print_words(l, code, " ", " ");
    text_append(l->out, "\n");
}

/* A run of one padding instruction is printed once. Returns the bytes printed. */
static uint32_t print_code(listing *l, uint32_t limit)
{
    const line *first = &l->lines.items[l->next_line];
    uint32_t run = 1;
    while ((first->insts->op == s_nop || first->insts->op == s_code_end) &&
           l->next_line + run < l->lines.count && first[run].address == first->address + 4 * run &&
           first[run].address < limit && first[run].insts->op == first->insts->op &&
           first[run].insts->mods.imm == first->insts->mods.imm &&
           !bitset_has(l->labels, first[run].address / 4))
        run++;
    run = run < MIN_RUN ? 1 : run;

    if (bitset_has(l->labels, first->address / 4))
        text_printf(l->out, ".L%u:\n", first->address);
    if (run > 1)
        text_printf(l->out, ".rept %u\n", run);
    print_instruction(l, first);
    text_append(l->out, run > 1 ? ".endr\n" : "");
    l->next_line += run;
    return run * first->size;
}

static uint32_t print_data(listing *l, uint32_t address, uint32_t end)
{
    const uint8_t *bytes = l->file->image.items + address;
    uint32_t size = end - address;
    if (size >= 4 * MIN_RUN && !bytes[0] && !memcmp(bytes, bytes + 1, size - 1))
        text_printf(l->out, "    .zero %u\n", size);
    else
        code_print_data(bytes, size, l->out);
    return size;
}

static void print_section(listing *l, const object_section *section)
{
    static const char *const flags[] = {
        [OBJECT_CODE] = "ax", [OBJECT_CONSTANTS] = "a", [OBJECT_VARIABLES] = "aw"};
    const object_file *file = l->file;
    if (file->symbols.count || file->sections.count > 1) {
        print_name(l->out, "\n.section ", (span){section->name, strlen(section->name)}, "");
        text_printf(l->out, ", \"%s\"\n.p2align %u\n.Lsection%u:\n", flags[section->kind],
                    lowest_bit(MIN(section->alignment, OBJECT_PAGE_BYTES)),
                    (unsigned)(section - file->sections.items));
    }
    for (uint32_t address = section->address, end = address + section->size;;) {
        uint32_t descriptor_size = print_symbols(l, section, address);
        address += descriptor_size;
        if (descriptor_size)
            continue;
        if (address >= end)
            return;
        while (l->next_line < l->lines.count && l->lines.items[l->next_line].address < address)
            l->next_line++;
        uint32_t code_at =
            l->next_line < l->lines.count ? l->lines.items[l->next_line].address : end;
        uint32_t symbol_at =
            l->next_symbol < file->symbols.count ? l->symbols[l->next_symbol].address : end;
        uint32_t limit = symbol_at > address ? MIN(symbol_at, end) : end;
        address +=
            code_at == address ? print_code(l, limit) : print_data(l, address, MIN(limit, code_at));
    }
}

static int compare_symbols(const void *first, const void *second)
{
    const object_symbol *a = first, *b = second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return a->section != b->section ? (a->section < b->section ? -1 : 1) : strcmp(a->name, b->name);
}

static void print_trailers(const listing *l)
{
    const object_file *file = l->file;
    if (file->config.count) {
        text_printf(l->out, "\n.section %s\n", ELF_CONFIG_SECTION);
        code_print_data(file->config.items, file->config.count, l->out);
    }
    if (file->metadata.count && file->is_hsa) {
        metadata root = metadata_unpack(l->scratch, file->metadata.items, file->metadata.count);
        text_append(l->out, "\n.amdgpu_metadata\n");
        metadata_print_yaml(&root, l->out);
        text_append(l->out, ".end_amdgpu_metadata\n");
    }
}

void object_disassemble(arena *scratch, const object_file *file, uint32_t wave_size, text *out)
{
    arena_mark mark = arena_save(scratch);
    listing l = {.file = file,
                 .scratch = scratch,
                 .out = out,
                 .wave_size = wave_size,
                 .starts = bitset_new(scratch, file->image.count / 4 + 1),
                 .labels = bitset_new(scratch, file->image.count / 4 + 1),
                 .symbols = ARENA_NEW(scratch, object_symbol, file->symbols.count)};
    if (file->symbols.count) {
        memcpy(l.symbols, file->symbols.items, file->symbols.count * sizeof *l.symbols);
        qsort(l.symbols, file->symbols.count, sizeof *l.symbols, compare_symbols);
    }
    decode_functions(&l);
    find_labels(&l);

    if (file->is_hsa)
        text_printf(out, ".amdgcn_target \"%s\"\n.amdhsa_code_object_version %u\n",
                    object_target_id(scratch, file), file->version);
    else
        text_printf(out, "; %s, wave%u\n", file->chip->name,
                    object_choose_wave_size(file->chip, wave_size, file->wave_size));
    ARRAY_EACH (const object_section, section, &file->sections)
        print_section(&l, section);
    print_trailers(&l);
    arena_restore(scratch, mark);
}
