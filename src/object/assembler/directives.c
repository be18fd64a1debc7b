/* The directives for sections, symbols, the target, kernel descriptors and metadata. */
#include "object/assembler/assembler.h"
#include "object/descriptor_text.h"
#include "object/elf.h"
#include "object/functions.h"
#include "object/metadata.h"

static span expect_symbol(scanner *s)
{
    span name = isa_scan_symbol(s);
    if (!name.length)
        isa_fail_expecting(s, "a name");
    return name;
}

/* Sections */

static bool is_section_or_part(span name, const char *section)
{
    return isa_word_drops_prefix(&name, section) && (!name.length || name.chars[0] == '.');
}

static bool has_flag(span flags, char letter, const char *word)
{
    if (!flags.length || flags.chars[0] != '#')
        return flags.length && memchr(flags.chars, letter, flags.length);
    for (; flags.length; flags.chars++, flags.length--) {
        span rest = flags;
        if (isa_word_drops_prefix(&rest, word))
            return true;
    }
    return false;
}

static unsigned section_kind(span name, span flags)
{
    if (is_section_or_part(name, ".text") || has_flag(flags, 'x', "#execinstr"))
        return OBJECT_CODE;
    if (is_section_or_part(name, ".data") || is_section_or_part(name, ".bss") ||
        has_flag(flags, 'w', "#write"))
        return OBJECT_VARIABLES;
    if (is_section_or_part(name, ".rodata") || has_flag(flags, 'a', "#alloc"))
        return OBJECT_CONSTANTS;
    return span_is(name, ELF_CONFIG_SECTION) ? ASSEMBLER_CONFIG : ASSEMBLER_DROPPED;
}

static void parse_section(assembler *as, span directive)
{
    scanner *s = assembler_scanner(as);
    span name = expect_symbol(s), flags = {0};
    while (s->at != s->end && *s->at == '-') {
        s->at++;
        isa_scan_symbol(s);
        name = isa_text_since(s, name.chars);
    }
    if (scan_accept(s, ",")) {
        flags = scan_peek(s) == '"' ? isa_scan_string(s) : isa_scan_rest(s);
        isa_scan_rest(s);
    }
    if (isa_word_is(directive, ".pushsection"))
        ARRAY_PUSH(as->scratch, &as->section_stack, as->section);
    assembler_switch_section(as, name, section_kind(name, flags));
}

static void parse_standard_section(assembler *as, span directive)
{
    static const char *const names[] = {".text", ".rodata", ".data", ".bss"};
    const char *name = names[isa_find_word(directive, names, COUNT_OF(names))];
    assembler_switch_section(as, (span){name, strlen(name)}, section_kind(directive, (span){0}));
}

static void parse_earlier_section(assembler *as, span directive)
{
    bool pops = isa_word_is(directive, ".popsection");
    if (pops && !as->section_stack.count)
        isa_fail_at(assembler_scanner(as), directive, "no section was pushed");
    uint32_t section =
        pops ? as->section_stack.items[--as->section_stack.count] : as->previous_section;
    as->previous_section = as->section;
    as->section = section;
}

/* Symbols */

static void parse_binding(assembler *as, span directive)
{
    do
        assembler_symbol_named(as, expect_symbol(assembler_scanner(as)))->is_global =
            !isa_word_is(directive, ".local");
    while (scan_accept(assembler_scanner(as), ","));
}

static span parse_subject(scanner *s)
{
    span name = expect_symbol(s);
    isa_expect(s, ",");
    return name;
}

static void parse_type(assembler *as, span directive)
{
    scanner *s = assembler_scanner(as);
    assembler_symbol *symbol = assembler_symbol_named(as, parse_subject(s));
    span type = isa_scan_rest(s);
    (void)directive;
    symbol->is_function = isa_word_drops_suffix(&type, "function") || isa_word_is(type, "STT_FUNC");
    symbol->is_object = !symbol->is_function;
}

static void parse_size(assembler *as, span directive)
{
    span name = parse_subject(assembler_scanner(as));
    uint32_t size = (uint32_t)isa_parse_integer(&as->parser.lexer, 0, INT32_MAX);
    (void)directive;
    assembler_symbol_named(as, name)->size = size;
}

static void parse_set(assembler *as, span directive)
{
    (void)directive;
    assembler_assign(as, parse_subject(assembler_scanner(as)));
}

/* The target */

static object_feature parse_feature(span *id, const char *on, const char *off, bool is_present)
{
    if (is_present && isa_word_drops_suffix(id, on))
        return OBJECT_FEATURE_ON;
    if (is_present && isa_word_drops_suffix(id, off))
        return OBJECT_FEATURE_OFF;
    return is_present ? OBJECT_FEATURE_ANY : OBJECT_FEATURE_ABSENT;
}

static void set_features(object_file *file, span *id)
{
    file->xnack = parse_feature(id, ":xnack+", ":xnack-", file->chip->has_xnack);
    file->sram_ecc = parse_feature(id, ":sramecc+", ":sramecc-", file->chip->has_sram_ecc);
}

/* As in "amdgcn-amd-amdhsa--gfx90a:xnack-". */
static void read_target_id(assembler *as, scanner *s)
{
    span id = isa_scan_string(s), processor = id, rest = id;
    while (processor.length && !isa_word_drops_prefix(&rest, "gfx"))
        rest = processor = (span){processor.chars + 1, processor.length - 1};
    const char *colon = memchr(processor.chars, ':', processor.length);
    rest = processor;
    processor.length = colon ? (size_t)(colon - processor.chars) : processor.length;

    const isa_chip *chip = isa_find_chip(object_copy_name(as->scratch, processor));
    if (!chip)
        isa_fail_at(s, id, "unknown target");
    if (as->file.chip && as->file.chip != chip)
        isa_fail_at(s, id, "the source is for another target than was asked for");
    as->file.chip = chip;
    set_features(&as->file, &rest);
    if (rest.length != processor.length)
        isa_fail_at(s, id, "the target has no such feature");
}

void assembler_find_target(assembler *as)
{
    object_file *file = &as->file;
    scanner s = scan_begin(as->blanked, as->arena->failure);
    uint32_t stated_wave_size = 0;
    file->chip = as->options.chip;
    if (file->chip)
        set_features(file, &(span){0});
    for (; scan_next_line(&s); isa_scan_rest(&s)) {
        span directive = scan_peek(&s) == '.' ? isa_scan_symbol(&s) : (span){"", 0};
        if (isa_word_is(directive, ".amdgcn_target"))
            read_target_id(as, &s);
        else if (isa_word_is(directive, ".amdhsa_wavefront_size32") && !stated_wave_size)
            stated_wave_size = scan_accept(&s, "0") ? 64 : scan_accept(&s, "1") ? 32 : 0;
    }
    if (!file->chip)
        fail_with(as->arena->failure, WAVEC_INVALID_ARGUMENT,
                  "a target is needed, since the source has no .amdgcn_target");
    file->wave_size = object_choose_wave_size(file->chip, as->options.wave_size, stated_wave_size);
}

static void parse_version(assembler *as, span directive)
{
    (void)directive;
    as->file.version = (uint32_t)isa_parse_integer(&as->parser.lexer, 4, 6);
}

/* Kernels */

static void parse_kernel(assembler *as, span directive)
{
    scanner *s = assembler_scanner(as);
    span name = expect_symbol(s);
    text symbol_name = {.arena = as->scratch};
    text_append_bytes(&symbol_name, name.chars, name.length);
    text_append(&symbol_name, ELF_DESCRIPTOR_SUFFIX);
    span descriptor_name = {text_string(&symbol_name), symbol_name.chars.count};

    assembler_symbol *entry = assembler_symbol_named(as, name);
    bool is_code = entry->section != ASSEMBLER_NO_SECTION &&
                   as->sections.items[entry->section].kind == OBJECT_CODE;
    uint32_t entry_address =
        is_code ? as->sections.items[entry->section].address + (uint32_t)entry->value.integer : 0;
    entry->is_function = true;
    if (!is_code && !as->parser.lexer.is_settling)
        isa_fail_at(s, name, "no code has this label");
    if (as->options.is_hsa && (entry_address % OBJECT_CODE_ALIGNMENT ||
                               assembler_address(as) % sizeof(object_descriptor)))
        assembler_need_relocation(
            as, name,
            "a kernel needs `.p2align 8` before its code and `.p2align 6` before its descriptor");
    if (assembler_symbol_named(as, descriptor_name)->pass == as->pass)
        isa_fail_at(s, name, "this kernel already has a descriptor");
    (void)directive;

    object_descriptor descriptor = object_parse_descriptor(&as->parser.lexer, &as->file);
    descriptor.entry_offset = (int64_t)entry_address - assembler_address(as);
    assembler_define_label(as, descriptor_name);
    assembler_symbol *symbol = assembler_symbol_named(as, descriptor_name);
    symbol->is_global = symbol->is_object = true;
    symbol->size = sizeof descriptor;
    assembler_emit(as, &descriptor, sizeof descriptor);
}

/* YAML has comments of its own, so it is read from the source as it was. */
static void parse_metadata(assembler *as, span directive)
{
    scanner *s = assembler_scanner(as), start = *s, yaml = *s;
    do {
        isa_scan_rest(s);
        if (!scan_next_line(s))
            isa_fail_at(&start, directive, "this has no .end_amdgpu_metadata");
    } while (!(scan_accept(s, ".") && isa_accept_word(s, "end_amdgpu_metadata")));

    yaml.at = as->original.chars + (yaml.at - as->blanked.chars);
    yaml.line_start = as->original.chars + (yaml.line_start - as->blanked.chars);
    yaml.end = as->original.chars + (s->line_start - as->blanked.chars);
    isa_scan_rest(&yaml);
    if (!as->parser.lexer.is_settling) {
        metadata root = metadata_parse_yaml(as->scratch, yaml);
        if (root.kind != METADATA_MAP)
            isa_fail_at(&start, directive, "the metadata must be a map");
        as->file.metadata = metadata_pack(as->scratch, &root);
    }
}

static void skip_operands(assembler *as, span directive)
{
    (void)directive;
    isa_scan_rest(assembler_scanner(as));
}

static const struct {
    const char *name;
    void (*parse)(assembler *as, span directive);
} directives[] = {
    {".text", parse_standard_section},
    {".rodata", parse_standard_section},
    {".data", parse_standard_section},
    {".bss", parse_standard_section},
    {".section", parse_section},
    {".pushsection", parse_section},
    {".popsection", parse_earlier_section},
    {".previous", parse_earlier_section},
    {".globl", parse_binding},
    {".global", parse_binding},
    {".weak", parse_binding},
    {".local", parse_binding},
    {".type", parse_type},
    {".size", parse_size},
    {".set", parse_set},
    {".equ", parse_set},
    {".amdhsa_code_object_version", parse_version},
    {".amdhsa_kernel", parse_kernel},
    {".amdgpu_metadata", parse_metadata},
    {".amdgcn_target", skip_operands}, /* already read */
    /* These matter only to a linker or a debugger. */
    {".protected", skip_operands},
    {".hidden", skip_operands},
    {".internal", skip_operands},
    {".extern", skip_operands},
    {".ident", skip_operands},
    {".addrsig", skip_operands},
    {".addrsig_sym", skip_operands},
    {".file", skip_operands},
    {".loc", skip_operands},
};

bool assembler_parse_directive(assembler *as, span name)
{
    for (unsigned i = 0; i < COUNT_OF(directives); i++) {
        if (isa_word_is(name, directives[i].name)) {
            directives[i].parse(as, name);
            return true;
        }
    }
    if (!isa_word_drops_prefix(&name, ".cfi_"))
        return false;
    skip_operands(as, name);
    return true;
}
