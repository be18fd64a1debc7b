#include "base/scanner.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The value of a digit in any base up to 36; 36 for anything else. */
static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    char lower = (char)(c | 0x20);
    return lower >= 'a' && lower <= 'z' ? (unsigned)(lower - 'a') + 10 : 36;
}

static bool is_word_char(char c)
{
    return digit_value(c) < 36 || c == '_';
}

static bool at_line_break(const scanner *s)
{
    return s->at == s->end || *s->at == '\n' || *s->at == '\r';
}

scanner scan_begin(span source, failure *on_failure)
{
    const char *start = source.chars;
    if (source.length >= 3 && !memcmp(start, "\xef\xbb\xbf", 3))
        start += 3;
    return (scanner){start, source.chars + source.length, start, 1, on_failure};
}

bool scan_at_line_end(scanner *s)
{
    while (s->at != s->end && (*s->at == ' ' || *s->at == '\t'))
        s->at++;
    if (s->at != s->end && *s->at == ';') {
        while (!at_line_break(s))
            s->at++;
    }
    return at_line_break(s);
}

bool scan_next_line(scanner *s)
{
    while (scan_at_line_end(s)) {
        if (s->at == s->end)
            return false;
        s->at += s->end - s->at > 1 && s->at[0] == '\r' && s->at[1] == '\n' ? 2 : 1;
        s->line_start = s->at;
        s->line++;
    }
    return true;
}

void scan_expect_line_end(scanner *s)
{
    if (!scan_at_line_end(s))
        scan_fail(s, "expected the end of the line");
}

char scan_peek(scanner *s)
{
    return scan_at_line_end(s) ? '\0' : *s->at;
}

bool scan_accept(scanner *s, const char *token)
{
    size_t length = strlen(token);
    if (scan_at_line_end(s) || (size_t)(s->end - s->at) < length ||
        memcmp(s->at, token, length) != 0)
        return false;
    const char *after = s->at + length;
    if (after != s->end && is_word_char(after[-1]) && is_word_char(*after))
        return false;
    s->at = after;
    return true;
}

void scan_expect(scanner *s, const char *token)
{
    if (!scan_accept(s, token))
        scan_fail(s, "expected '%s'", token);
}

span scan_word(scanner *s)
{
    scan_at_line_end(s);
    const char *start = s->at;
    while (s->at != s->end && is_word_char(*s->at))
        s->at++;
    return (span){start, (size_t)(s->at - start)};
}

uint64_t scan_integer(scanner *s)
{
    bool negative = scan_accept(s, "-");
    span word = scan_word(s);
    bool hex = word.length > 2 && word.chars[0] == '0' && (word.chars[1] | 0x20) == 'x';
    unsigned base = hex ? 16 : 10;
    if (!word.length)
        scan_fail(s, "expected a number");
    uint64_t value = 0;
    for (size_t i = hex ? 2 : 0; i < word.length; i++) {
        unsigned digit = digit_value(word.chars[i]);
        if (digit >= base || value > (UINT64_MAX - digit) / base)
            scan_fail(s, "'%.*s' is not a 64-bit number", (int)word.length, word.chars);
        value = value * base + digit;
    }
    return negative ? -value : value;
}

void scan_fail(const scanner *s, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail_with(s->failure, WAVEC_INVALID_INPUT, "%u:%u: %s", s->line,
              (unsigned)(s->at - s->line_start) + 1, cause);
}

bool span_is(span word, const char *string)
{
    return strlen(string) == word.length && !memcmp(word.chars, string, word.length);
}
