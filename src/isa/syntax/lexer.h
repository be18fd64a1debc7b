/* The words, numbers and expressions of LLVM's assembly syntax, on top of the shared scanner. */
#ifndef WAVEC_ISA_SYNTAX_LEXER_H
#define WAVEC_ISA_SYNTAX_LEXER_H

#include "base/array.h"
#include "base/scanner.h"

/* For "%.*s". */
#define SPAN_ARGS(s) (int)((s).length < 80 ? (s).length : 80), (s).chars

/* A copy in which the comments that the scanner does not know are blanks. */
span isa_without_comments(arena *a, span source);

/* Letters, digits, `_`, `.` and `$`; it may be empty. */
span isa_scan_symbol(scanner *s);

/* The text between double quotes, with its escapes still in it. */
span isa_scan_string(scanner *s);

/* Moves to the end of the line, and returns what it passed, less any comment. */
span isa_scan_rest(scanner *s);

/* These ignore letter case. */
bool isa_word_is(span word, const char *name);
bool isa_word_drops_prefix(span *word, const char *prefix);
bool isa_word_drops_suffix(span *word, const char *suffix);
bool isa_accept_word(scanner *s, const char *name);
uint32_t isa_hash_word(span word);

/* The index of the word among `count` names, of which any may be null; or -1. */
int isa_find_word(span word, const char *const *names, unsigned count);

/* Whether the word is the prefix followed by a decimal number. */
bool isa_word_is_numbered(span word, const char *prefix, unsigned *number);

/* These fail with the place of the offending text, and quote it. */
_Noreturn void isa_fail_at(const scanner *s, span offender, const char *cause);
_Noreturn void isa_fail_expecting(scanner *s, const char *expected);
void isa_expect(scanner *s, const char *token);
void isa_expect_line_end(scanner *s);

/* The text from `start` to where the scanner is. */
span isa_text_since(const scanner *s, const char *start);

/* A zeroed table is empty. Letter case matters here. */
typedef struct isa_name_table {
    ARRAY(span) names;
    uint32_t *slots, slot_count;
} isa_name_table;

/* A new name gets the next number, from 0 on. */
uint32_t isa_intern_name(arena *a, isa_name_table *table, span name);

typedef enum isa_address_part { ISA_WHOLE, ISA_LOW_DWORD, ISA_HIGH_DWORD } isa_address_part;

typedef struct isa_value {
    int64_t integer;
    double real;
    bool is_real;
    /* It depends on a label, or on a symbol defined further on. It never becomes an inline
     * constant, so that an instruction's size does not depend on it. */
    bool is_late;
    int addresses; /* labels added, less those subtracted: 1 for an address, 0 for a distance */
    uint8_t part;  /* from @lo or @hi, which apply to the whole expression */
} isa_value;

typedef struct isa_lexer {
    scanner scan;
    /* The value of a symbol or of `.`; `variant` is the word after an @, or empty. */
    isa_value (*look_up)(void *user, span name, span variant);
    void *user;
    bool is_settling; /* late values may still change, so they are not yet held to any range */
} isa_lexer;

isa_value isa_parse_expression(isa_lexer *lexer);

/* Without binary operators, for use between bars. */
isa_value isa_parse_term(isa_lexer *lexer);

/* An integer expression whose value must lie in a range. */
int64_t isa_parse_integer(isa_lexer *lexer, int64_t min, int64_t max);

#endif
