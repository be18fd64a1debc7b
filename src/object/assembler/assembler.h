/* The state of one assembly, which the statements and the directives share. */
#ifndef WAVEC_OBJECT_ASSEMBLER_ASSEMBLER_H
#define WAVEC_OBJECT_ASSEMBLER_ASSEMBLER_H

#include "isa/syntax/syntax.h"
#include "object/assemble.h"

/* Besides object_section_kind. */
enum { ASSEMBLER_CONFIG = OBJECT_VARIABLES + 1, ASSEMBLER_DROPPED };

#define ASSEMBLER_NO_SECTION UINT32_MAX

typedef struct assembler_section {
    unsigned kind;
    uint32_t alignment;
    uint32_t address; /* from the layout after the last pass */
    uint32_t merged_into;
    byte_array bytes;
    ARRAY(object_line) lines; /* by offset */
} assembler_section;

typedef struct assembler_symbol {
    uint32_t section; /* of a label */
    isa_value value;  /* of a label, its offset there */
    int64_t previous; /* the value after the pass before */
    uint32_t pass;    /* the last that defined it, or 0 */
    uint32_t size;
    bool is_unresolved; /* it was set from an undefined symbol, which is an error only if it is used
                         */
    bool is_global, is_function, is_object;
} assembler_symbol;

typedef struct assembler_repeat {
    scanner body;
    int64_t remaining;
} assembler_repeat;

typedef struct assembler {
    isa_parser parser;
    arena *arena, *scratch;
    object_assembly_options options;
    object_file file;
    span original, blanked; /* the source, with and without comments */

    isa_name_table symbol_names, section_names;
    ARRAY(assembler_symbol) symbols;
    ARRAY(assembler_section) sections;
    uint32_t section, previous_section;
    u32_array section_stack;
    ARRAY(assembler_repeat) repeats;
    uint32_t open_conditionals;

    uint32_t pass;
    uint64_t emitted_bytes, repeated_chars; /* in this pass */
    bool layout_used_late_values;
    bool is_undefined; /* some symbol in the current statement is */
    bool is_assigning;
} assembler;

static inline scanner *assembler_scanner(assembler *as)
{
    return &as->parser.lexer.scan;
}

static inline assembler_section *assembler_current(assembler *as)
{
    return &as->sections.items[as->section];
}

static inline uint32_t assembler_address(assembler *as)
{
    return assembler_current(as)->address + assembler_current(as)->bytes.count;
}

/* Valid until the next new symbol. */
assembler_symbol *assembler_symbol_named(assembler *as, span name);

void assembler_define_label(assembler *as, span name);
void assembler_assign(assembler *as, span name);

/* A new section gets this kind. */
void assembler_switch_section(assembler *as, span name, unsigned kind);

/* Null stands for zeros. */
void assembler_emit(assembler *as, const void *bytes, uint64_t size);

/* Fails, unless relocations are allowed or the values are still settling. */
void assembler_need_relocation(assembler *as, span offender, const char *cause);

/* An integer that later statements depend on. */
int64_t assembler_parse_count(assembler *as, int64_t min, int64_t max);

/* Each returns false, with nothing consumed, if the directive is not of its kind. */
bool assembler_parse_directive(assembler *as, span name);
bool assembler_parse_data(assembler *as, span name);
bool assembler_parse_control(assembler *as, span name);

/* Sets the chip and the wave size, before the first pass, from the options and the source. */
void assembler_find_target(assembler *as);

#endif
