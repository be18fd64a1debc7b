/* Assemble a file into a finished image.
 *
 * There is no linker, so every value is a plain number once the sections have their addresses.
 * The source is read in passes, and a symbol that is defined further on has its value from the
 * pass before. Such a value never changes an instruction's size, so labels settle in one pass;
 * chains of `.set` may take more. The last pass reports what is undefined or out of range.
 *
 * Cost: two passes as a rule.
 */
#include "object/assembler/assembler.h"
#include "object/functions.h"

enum { MAX_PASSES = 64, LITERAL_OFFSET = 4 };

assembler_symbol *assembler_symbol_named(assembler *as, span name)
{
    uint32_t index = isa_intern_name(as->scratch, &as->symbol_names, name);
    if (index == as->symbols.count)
        ARRAY_PUSH(as->scratch, &as->symbols, (assembler_symbol){.section = ASSEMBLER_NO_SECTION});
    return &as->symbols.items[index];
}

void assembler_need_relocation(assembler *as, span offender, const char *cause)
{
    if (!as->options.allows_relocations && !as->parser.lexer.is_settling)
        isa_fail_at(assembler_scanner(as), offender, cause);
}

static isa_value value_of(assembler *as, span name)
{
    isa_value here = {.integer = assembler_address(as), .is_late = true, .addresses = 1};
    if (span_is(name, "."))
        return here;
    const assembler_symbol *symbol = assembler_symbol_named(as, name);
    if (!symbol->pass || symbol->is_unresolved) {
        if (!as->is_assigning)
            assembler_need_relocation(as, name, "undefined symbol");
        as->is_undefined = true;
        return as->is_assigning ? (isa_value){.is_late = true} : here;
    }
    isa_value value = symbol->value;
    value.is_late |= symbol->pass != as->pass;
    if (symbol->section != ASSEMBLER_NO_SECTION)
        value.integer += as->sections.items[symbol->section].address;
    return value;
}

/* A relative relocation counts from the literal, which follows a scalar instruction's dword. */
static isa_value look_up(void *user, span name, span variant)
{
    assembler *as = user;
    isa_value value = value_of(as, name);
    if (!variant.length || isa_word_is(variant, "abs32") || isa_word_is(variant, "abs64"))
        return value;
    if (!isa_word_is(variant, "rel32"))
        assembler_need_relocation(as, variant, "only a linker can resolve this kind of reference");
    value.integer = (int64_t)((uint64_t)value.integer - assembler_address(as) - LITERAL_OFFSET);
    value.addresses--;
    value.is_late = true;
    return value;
}

void assembler_define_label(assembler *as, span name)
{
    assembler_symbol *symbol = assembler_symbol_named(as, name);
    if (symbol->pass == as->pass)
        isa_fail_at(assembler_scanner(as), name, "this symbol is already defined");
    symbol->pass = as->pass;
    symbol->section = as->section;
    symbol->value =
        (isa_value){.integer = assembler_current(as)->bytes.count, .is_late = true, .addresses = 1};
}

void assembler_assign(assembler *as, span name)
{
    as->is_undefined = false;
    as->is_assigning = true;
    isa_value value = isa_parse_expression(&as->parser.lexer);
    as->is_assigning = false;
    assembler_symbol *symbol = assembler_symbol_named(as, name);
    if (symbol->section != ASSEMBLER_NO_SECTION || span_is(name, "."))
        isa_fail_at(assembler_scanner(as), name, "a label cannot be given a value");
    symbol->pass = as->pass;
    symbol->value = value;
    symbol->is_unresolved = as->is_undefined;
    as->layout_used_late_values |= value.is_late;
}

int64_t assembler_parse_count(assembler *as, int64_t min, int64_t max)
{
    isa_lexer ahead = as->parser.lexer;
    as->layout_used_late_values |= isa_parse_expression(&ahead).is_late;
    return isa_parse_integer(&as->parser.lexer, min, max);
}

void assembler_switch_section(assembler *as, span name, unsigned kind)
{
    as->previous_section = as->section;
    as->section = isa_intern_name(as->scratch, &as->section_names, name);
    if (as->section == as->sections.count)
        ARRAY_PUSH(as->scratch, &as->sections,
                   (assembler_section){.kind = kind, .alignment = kind == OBJECT_CODE ? 4 : 1});
}

void assembler_emit(assembler *as, const void *bytes, uint64_t size)
{
    assembler_section *section = assembler_current(as);
    scanner *s = assembler_scanner(as);
    if (size > OBJECT_MAX_IMAGE_BYTES / 2 - as->emitted_bytes)
        isa_fail_at(s, isa_text_since(s, s->line_start),
                    "this makes the output larger than 128 MiB");
    if (!size)
        return;
    as->emitted_bytes += size;
    if (section->kind == OBJECT_CODE &&
        (!section->lines.count || ARRAY_LAST(&section->lines).line != s->line))
        ARRAY_PUSH(as->scratch, &section->lines, (object_line){section->bytes.count, s->line});
    ARRAY_RESERVE(as->scratch, &section->bytes, size);
    if (bytes)
        memcpy(section->bytes.items + section->bytes.count, bytes, size);
    else
        memset(section->bytes.items + section->bytes.count, 0, size);
    section->bytes.count += (uint32_t)size;
}

static void resolve_target(assembler *as, isa_inst *inst, span statement)
{
    int64_t distance = (int64_t)inst->mods.target - assembler_address(as) - 4;
    bool is_in_reach = distance % 4 == 0 && distance / 4 >= INT16_MIN && distance / 4 <= INT16_MAX;
    if (as->is_undefined && !as->parser.lexer.is_settling)
        isa_fail_at(assembler_scanner(as), statement, "undefined label");
    if (!is_in_reach && !as->parser.lexer.is_settling)
        isa_fail_at(assembler_scanner(as), statement,
                    "the target is misaligned or further than 128 KiB away");
    inst->mods.imm = (uint16_t)(distance / 4);
}

static void parse_instruction(assembler *as)
{
    scanner *s = assembler_scanner(as);
    const char *start = s->at;
    isa_inst insts[2];
    uint32_t words[ISA_MAX_DWORDS];
    as->is_undefined = as->parser.has_address_literal = false;
    isa_parse(&as->parser, insts);

    span statement = isa_text_since(s, start);
    if (insts->op == p_drain)
        isa_fail_at(s, statement, "a pseudo instruction has no encoding");
    if (assembler_current(as)->bytes.count % 4)
        isa_fail_at(s, statement, "the data before this instruction leaves it misaligned");
    if (as->parser.has_address_literal)
        assembler_need_relocation(as, statement,
                                  "an absolute address is unknown until the code is loaded");
    if (isa_has_target(insts->op) && insts->mods.target != ISA_NO_TARGET)
        resolve_target(as, insts, statement);
    assembler_emit(as, words, isa_encode(as->file.chip, insts, words) * sizeof *words);
}

static void parse_statement(assembler *as)
{
    scanner *s = assembler_scanner(as), before = *s;
    span word = isa_scan_symbol(s);
    if (word.length && scan_accept(s, ":")) {
        assembler_define_label(as, word);
        return;
    }
    if (word.length && scan_accept(s, "=")) {
        assembler_assign(as, word);
    } else if (!word.length || word.chars[0] != '.') {
        *s = before;
        parse_instruction(as);
    } else if (!assembler_parse_directive(as, word) && !assembler_parse_data(as, word) &&
               !assembler_parse_control(as, word)) {
        isa_fail_at(s, word, "unknown directive");
    }
    isa_expect_line_end(s);
}

static void run_pass(assembler *as, bool is_settling)
{
    as->pass++;
    as->emitted_bytes = as->repeated_chars = as->section_stack.count = 0;
    ARRAY_EACH (assembler_section, section, &as->sections)
        section->bytes.count = section->lines.count = 0;
    as->parser.lexer =
        (isa_lexer){scan_begin(as->blanked, as->arena->failure), look_up, as, is_settling};
    assembler_switch_section(as, (span){".text", 5}, OBJECT_CODE);
    while (scan_next_line(assembler_scanner(as)))
        parse_statement(as);
    if (as->repeats.count || as->open_conditionals)
        scan_fail(assembler_scanner(as), "expected `%s`", as->repeats.count ? ".endr" : ".endif");
}

/* Layout. The sections of one kind are merged, in the order of their first use. */

static bool merge_sections(assembler *as, object_section_kind kind, uint32_t *end)
{
    static const char *const names[] = {
        [OBJECT_CODE] = ".text", [OBJECT_CONSTANTS] = ".rodata", [OBJECT_VARIABLES] = ".data"};
    object_section merged = {names[kind], kind,
                             .alignment = kind == OBJECT_CODE ? OBJECT_CODE_ALIGNMENT : 1};
    bool is_used = false, has_moved = false;
    ARRAY_EACH (assembler_section, section, &as->sections) {
        is_used |= section->kind == kind;
        merged.alignment = MAX(merged.alignment, section->kind == kind ? section->alignment : 1);
    }
    if (!is_used)
        return false;

    merged.address = *end =
        align_up(*end, as->options.is_hsa ? OBJECT_PAGE_BYTES : merged.alignment);
    ARRAY_EACH (assembler_section, section, &as->sections) {
        if (section->kind != kind)
            continue;
        has_moved |= section->address != align_up(*end, section->alignment);
        section->address = align_up(*end, section->alignment);
        section->merged_into = as->file.sections.count;
        *end = section->address + section->bytes.count;
        if (*end > OBJECT_MAX_IMAGE_BYTES)
            fail_with(as->arena->failure, WAVEC_UNSUPPORTED, "the output is larger than %u MiB",
                      OBJECT_MAX_IMAGE_BYTES >> 20);
    }
    merged.size = *end - merged.address;
    ARRAY_PUSH(as->arena, &as->file.sections, merged);
    return has_moved;
}

/* Returns whether any address or value differs from the pass before. */
static bool lay_out(assembler *as)
{
    uint32_t end = 0;
    as->file.sections.count = 0;
    bool has_changed =
        merge_sections(as, as->options.is_hsa ? OBJECT_CONSTANTS : OBJECT_CODE, &end);
    has_changed |= merge_sections(as, as->options.is_hsa ? OBJECT_CODE : OBJECT_CONSTANTS, &end);
    has_changed |= merge_sections(as, OBJECT_VARIABLES, &end);
    as->file.image.count = as->file.image.capacity = end;

    ARRAY_EACH (assembler_symbol, symbol, &as->symbols) {
        int64_t now = symbol->is_unresolved ? INT64_MIN : symbol->value.integer;
        has_changed |= symbol->previous != now;
        symbol->previous = now;
    }
    return has_changed || as->pass == 1;
}

static byte_array copy_bytes(arena *a, byte_array bytes)
{
    if (bytes.count)
        bytes.items = memcpy(arena_alloc(a, bytes.count), bytes.items, bytes.count);
    return (byte_array){bytes.items, bytes.count, bytes.count};
}

static void export_symbol(assembler *as, const assembler_symbol *symbol, span name)
{
    bool is_temporary = name.length >= 2 && !memcmp(name.chars, ".L", 2);
    if (symbol->section == ASSEMBLER_NO_SECTION || symbol->pass != as->pass ||
        (is_temporary && !symbol->is_function))
        return;
    const assembler_section *section = &as->sections.items[symbol->section];
    if (section->kind > OBJECT_VARIABLES)
        return;
    uint32_t offset = (uint32_t)symbol->value.integer;
    bool is_function = section->kind == OBJECT_CODE &&
                       (symbol->is_function || (symbol->is_global && !symbol->is_object));
    ARRAY_PUSH(as->arena, &as->file.symbols,
               (object_symbol){object_copy_name(as->arena, name), section->address + offset,
                               MIN(symbol->size, section->bytes.count - offset),
                               section->merged_into, is_function, symbol->is_global});
}

static object_assembly collect_results(assembler *as)
{
    object_assembly result = {0};
    object_file *file = &as->file;
    file->image.items = arena_alloc_zeroed(as->arena, file->image.count);
    file->metadata = copy_bytes(as->arena, file->metadata);
    ARRAY_EACH (const assembler_section, section, &as->sections) {
        if (section->kind == ASSEMBLER_CONFIG)
            file->config = copy_bytes(as->arena, section->bytes);
        else if (section->kind != ASSEMBLER_DROPPED && section->bytes.count)
            memcpy(file->image.items + section->address, section->bytes.items,
                   section->bytes.count);
        ARRAY_EACH (const object_line, line, &section->lines)
            ARRAY_PUSH(as->arena, &result.lines,
                       (object_line){section->address + line->address, line->line});
    }
    for (uint32_t i = 0; i < as->symbols.count; i++)
        export_symbol(as, &as->symbols.items[i], as->symbol_names.names.items[i]);
    object_find_functions(as->arena, file);
    result.file = *file;
    return result;
}

object_assembly object_assemble(arena *a, arena *scratch, span source,
                                object_assembly_options options)
{
    arena_mark mark = arena_save(scratch);
    assembler as = {.arena = a,
                    .scratch = scratch,
                    .options = options,
                    .file = {.is_hsa = options.is_hsa},
                    .original = source,
                    .blanked = isa_without_comments(scratch, source)};
    assembler_find_target(&as);
    isa_init_parser(&as.parser, scratch, as.file.chip, as.file.wave_size);
    do {
        if (as.pass == MAX_PASSES)
            fail_with(a->failure, WAVEC_INVALID_INPUT, "the values of the symbols do not settle");
        run_pass(&as, true);
    } while (lay_out(&as) && as.layout_used_late_values);
    run_pass(&as, false);
    if (lay_out(&as))
        fail_with(a->failure, WAVEC_INVALID_INPUT,
                  "the size of the code depends on the addresses in it");

    object_assembly result = collect_results(&as);
    arena_restore(scratch, mark);
    return result;
}
