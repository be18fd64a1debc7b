/* A cursor over line-based text, shared by the parsers of the text forms.
 *
 * Every function first skips blanks and a `;` comment, but never a line end. Lines end in LF, CRLF
 * or CR, and a leading byte order mark is ignored. */
#ifndef WAVEC_BASE_SCANNER_H
#define WAVEC_BASE_SCANNER_H

#include "base/failure.h"

#include <stdbool.h>

typedef struct span {
    const char *chars;
    size_t length;
} span;

typedef struct scanner {
    const char *at, *end, *line_start;
    uint32_t line;
    failure *failure;
} scanner;

scanner scan_begin(span source, failure *on_failure);

/* Moves to the first token of a line, past empty ones. False at the end of the text. */
bool scan_next_line(scanner *s);
bool scan_at_line_end(scanner *s);
void scan_expect_line_end(scanner *s);

/* The next character, or 0 at the end of a line. */
char scan_peek(scanner *s);

/* Consumes the token if it comes next. One that ends like a word must end a word. */
bool scan_accept(scanner *s, const char *token);
void scan_expect(scanner *s, const char *token);

/* A run of letters, digits and underscores, which may be empty. */
span scan_word(scanner *s);

/* Decimal or 0x hexadecimal; a minus sign gives the two's complement. */
uint64_t scan_integer(scanner *s);

/* Fails with "LINE:COLUMN: message". */
_Noreturn void scan_fail(const scanner *s, const char *format, ...) PRINTF_LIKE(2);

bool span_is(span word, const char *string);

#endif
