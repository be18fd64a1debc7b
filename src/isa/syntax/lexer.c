#include "isa/syntax/lexer.h"

#include "base/hash.h"

#include <stdio.h>

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

static bool starts_with(const char *at, const char *end, const char pair[2])
{
    return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

/* Returns what follows the closing quote, or the end of the line if there is none. */
static const char *skip_string(const char *at, const char *end)
{
    for (at++; at != end && !is_line_break(*at); at++) {
        if (*at == '"')
            return at + 1;
        if (*at == '\\' && end - at > 1 && !is_line_break(at[1]))
            at++;
    }
    return at;
}

static char *blank_line(char *at, const char *end)
{
    for (; at != end && !is_line_break(*at); at++)
        *at = ' ';
    return at;
}

/* One that is never closed stays, and is then a syntax error. */
static char *blank_block_comment(char *at, const char *end)
{
    char *close = at + 2;
    while (close != end && !starts_with(close, end, "*/"))
        close++;
    if (close == end)
        return close;
    for (; at != close + 2; at++)
        *at = is_line_break(*at) ? *at : ' ';
    return at;
}

span isa_without_comments(arena *a, span source)
{
    char *copy = arena_alloc(a, source.length), *end = copy + source.length;
    bool starts_line = true;
    if (source.length)
        memcpy(copy, source.chars, source.length);
    /* The scanner skips a byte order mark, and a comment may follow it. */
    for (char *at = copy + (scan_begin(source, NULL).at - source.chars); at != end;) {
        char c = *at;
        if (c == ';' || (c == '#' && starts_line) || starts_with(at, end, "//"))
            at = blank_line(at, end);
        else if (starts_with(at, end, "/*"))
            at = blank_block_comment(at, end);
        else
            at += c == '"' ? skip_string(at, end) - at : 1;
        starts_line = is_line_break(c) || (starts_line && (c == ' ' || c == '\t'));
    }
    return (span){copy, source.length};
}

static bool is_symbol_char(char c)
{
    return (lower(c) >= 'a' && lower(c) <= 'z') || is_digit(c) || c == '_' || c == '.' || c == '$';
}

span isa_scan_symbol(scanner *s)
{
    if (scan_peek(s) == '"')
        return isa_scan_string(s);
    const char *start = s->at;
    while (s->at != s->end && is_symbol_char(*s->at))
        s->at++;
    return (span){start, (size_t)(s->at - start)};
}

span isa_scan_string(scanner *s)
{
    if (scan_peek(s) != '"')
        isa_fail_expecting(s, "a string");
    const char *start = s->at;
    s->at = skip_string(start, s->end);
    if (s->at - start < 2 || s->at[-1] != '"')
        isa_fail_at(s, isa_text_since(s, start), "unterminated string");
    return (span){start + 1, (size_t)(s->at - start) - 2};
}

span isa_text_since(const scanner *s, const char *start)
{
    const char *end = s->at;
    while (start != end && (*start == ' ' || *start == '\t'))
        start++;
    while (end != start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return (span){start, (size_t)(end - start)};
}

span isa_scan_rest(scanner *s)
{
    const char *start = s->at;
    while (s->at != s->end && !is_line_break(*s->at))
        s->at++;
    return isa_text_since(s, start);
}

static bool chars_match(const char *chars, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (!name[i] || lower(chars[i]) != lower(name[i]))
            return false;
    }
    return true;
}

bool isa_word_is(span word, const char *name)
{
    return chars_match(word.chars, name, word.length) && !name[word.length];
}

bool isa_word_drops_prefix(span *word, const char *prefix)
{
    size_t length = strlen(prefix);
    if (word->length < length || !chars_match(word->chars, prefix, length))
        return false;
    *word = (span){word->chars + length, word->length - length};
    return true;
}

bool isa_word_drops_suffix(span *word, const char *suffix)
{
    size_t length = strlen(suffix);
    if (word->length < length || !chars_match(word->chars + word->length - length, suffix, length))
        return false;
    word->length -= length;
    return true;
}

bool isa_accept_word(scanner *s, const char *name)
{
    scanner ahead = *s;
    if (!isa_word_is(scan_word(&ahead), name))
        return false;
    *s = ahead;
    return true;
}

uint32_t isa_hash_word(span word)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < word.length; i++)
        hash = hash_add(hash, (uint64_t)lower(word.chars[i]));
    return (uint32_t)(hash >> 32);
}

int isa_find_word(span word, const char *const *names, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (names[i] && isa_word_is(word, names[i]))
            return (int)i;
    }
    return -1;
}

bool isa_word_is_numbered(span word, const char *prefix, unsigned *number)
{
    if (!isa_word_drops_prefix(&word, prefix) || !word.length || word.length > 9)
        return false;
    *number = 0;
    for (size_t i = 0; i < word.length; i++) {
        if (!is_digit(word.chars[i]))
            return false;
        *number = *number * 10 + (unsigned)(word.chars[i] - '0');
    }
    return true;
}

void isa_fail_at(const scanner *s, span offender, const char *cause)
{
    char quoted[81] = {0};
    for (size_t i = 0; i < offender.length && i + 1 < sizeof quoted; i++)
        quoted[i] = offender.chars[i] >= ' ' && offender.chars[i] <= '~' ? offender.chars[i]
                    : offender.chars[i] == '\t'                          ? ' '
                                                                         : '?';
    scanner place = *s;
    place.at = offender.chars;
    scan_fail(&place, "%s: `%s`", cause, quoted);
}

void isa_fail_expecting(scanner *s, const char *expected)
{
    char cause[128];
    bool has_ended = scan_at_line_end(s);
    snprintf(cause, sizeof cause, has_ended ? "expected %s after" : "expected %s", expected);
    if (!has_ended)
        isa_fail_at(s, isa_scan_rest(s), cause);
    span line = isa_text_since(s, s->line_start);
    s->at = line.chars + line.length;
    scan_fail(s, "%s `%.*s`", cause, SPAN_ARGS(line));
}

void isa_expect(scanner *s, const char *token)
{
    char quoted[16];
    if (scan_accept(s, token))
        return;
    snprintf(quoted, sizeof quoted, "`%s`", token);
    isa_fail_expecting(s, quoted);
}

void isa_expect_line_end(scanner *s)
{
    if (!scan_at_line_end(s))
        isa_fail_expecting(s, "the end of the line");
}
