/* The YAML of a metadata block: block and flow collections, and scalars that fit on a line. */
#include "base/bits.h"
#include "isa/syntax/lexer.h"
#include "object/metadata.h"

static int hex_digit(char c)
{
    return c >= '0' && c <= '9'                     ? c - '0'
           : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10
                                                    : -1;
}

/* What a scalar without quotes means. */
static metadata plain_scalar(span word)
{
    span digits = word;
    bool is_negative = isa_word_drops_prefix(&digits, "-");
    unsigned base = isa_word_drops_prefix(&digits, "0x") ? 16 : 10;
    uint64_t number = 0;
    size_t used = 0;
    for (; used < digits.length && (unsigned)hex_digit(digits.chars[used]) < base &&
           number <= UINT64_MAX / base - 1;
         used++)
        number = number * base + (unsigned)hex_digit(digits.chars[used]);

    if (used && used == digits.length)
        return metadata_integer((int64_t)(is_negative ? -number : number));
    if (isa_word_is(word, "true") || isa_word_is(word, "false"))
        return (metadata){.kind = METADATA_BOOLEAN, .integer = isa_word_is(word, "true")};
    return (metadata){.kind = span_is(word, "~") ? METADATA_NIL : METADATA_STRING, .string = word};
}

/* Printing */

static bool needs_quotes(span string)
{
    for (size_t i = 0; i < string.length; i++) {
        char c = string.chars[i];
        bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
        if (!is_letter && c != '_' && c != '.' && !(i && (c == '-' || (c >= '0' && c <= '9'))))
            return true;
    }
    return !string.length || plain_scalar(string).kind != METADATA_STRING;
}

static void print_string(span string, text *out)
{
    bool quotes = needs_quotes(string);
    text_append(out, quotes ? "\"" : "");
    for (size_t i = 0; i < string.length; i++) {
        uint8_t c = (uint8_t)string.chars[i];
        text_printf(out,
                    c < ' ' || c == 127     ? "\\x%02x"
                    : c == '"' || c == '\\' ? "\\%c"
                                            : "%c",
                    c);
    }
    text_append(out, quotes ? "\"" : "");
}

static void print_scalar(const metadata *value, text *out)
{
    switch (value->kind) {
    case METADATA_NIL: text_append(out, "~"); break;
    case METADATA_BOOLEAN: text_append(out, value->integer ? "true" : "false"); break;
    case METADATA_INTEGER: text_printf(out, "%lld", (long long)value->integer); break;
    case METADATA_STRING: print_string(value->string, out); break;
    default: text_append(out, value->kind == METADATA_LIST ? "[]" : "{}"); break;
    }
}

/* The first line's indentation has been printed. */
static void print_value(const metadata *value, int indent, text *out)
{
    bool is_map = value->kind == METADATA_MAP;
    if (!value->items.count) {
        print_scalar(value, out);
        text_append(out, "\n");
    }
    for (uint32_t i = 0; i < value->items.count; i++) {
        text_printf(out, "%*s", i ? indent : 0, "");
        if (is_map)
            print_scalar(&value->items.items[i++], out);
        const metadata *item = &value->items.items[i];
        if (is_map && item->items.count)
            text_printf(out, ":\n%*s", indent + 2, "");
        else
            text_append(out, is_map ? ": " : "- ");
        print_value(item, indent + 2, out);
    }
}

void metadata_print_yaml(const metadata *root, text *out)
{
    text_append(out, "---\n");
    print_value(root, 0, out);
    text_append(out, "...\n");
}

/* Parsing */

typedef struct yaml_parser {
    arena *arena;
    scanner scan;
    unsigned depth;
} yaml_parser;

static char char_at(const yaml_parser *p, size_t ahead)
{
    return (size_t)(p->scan.end - p->scan.at) > ahead ? p->scan.at[ahead] : '\n';
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static int column(const yaml_parser *p)
{
    return p->scan.at == p->scan.end ? -1 : (int)(p->scan.at - p->scan.line_start);
}

/* Moves to the next token, past comments and document markers. */
static void skip_space(yaml_parser *p)
{
    scanner *s = &p->scan;
    while (scan_next_line(s)) {
        bool is_marker = is_space(char_at(p, 3)) && s->end - s->at >= 3 &&
                         (!memcmp(s->at, "---", 3) || !memcmp(s->at, "...", 3));
        if (*s->at != '#' && !is_marker)
            return;
        isa_scan_rest(s);
    }
}

static bool at_indicator(const yaml_parser *p, char indicator)
{
    return char_at(p, 0) == indicator && is_space(char_at(p, 1));
}

static char read_escape(yaml_parser *p)
{
    static const char letters[] = "0abtnvfre", meanings[] = "\0\a\b\t\n\v\f\r\033";
    char c = *p->scan.at++;
    const char *letter = c ? strchr(letters, c) : NULL;
    if (c != 'x' || hex_digit(char_at(p, 0)) < 0 || hex_digit(char_at(p, 1)) < 0)
        return letter ? meanings[letter - letters] : c;
    p->scan.at += 2;
    return (char)(hex_digit(p->scan.at[-2]) * 16 + hex_digit(p->scan.at[-1]));
}

static metadata parse_quoted(yaml_parser *p)
{
    scanner *s = &p->scan;
    const char *start = s->at;
    char quote = *s->at++;
    text string = {.arena = p->arena};
    for (;;) {
        char c = char_at(p, 0), next = char_at(p, 1);
        if (c == '\n' || c == '\r')
            isa_fail_at(s, isa_text_since(s, start), "unterminated string");
        s->at++;
        if (c == quote && (quote == '"' || next != quote))
            return (metadata){.kind = METADATA_STRING,
                              .string = {text_string(&string), string.chars.count}};
        if (c == quote)
            s->at++;
        else if (c == '\\' && quote == '"' && next != '\n' && next != '\r')
            c = read_escape(p);
        text_append_bytes(&string, &c, 1);
    }
}

static metadata parse_scalar(yaml_parser *p, bool is_in_flow)
{
    scanner *s = &p->scan;
    bool is_string = scan_accept(s, "!str") || scan_accept(s, "!!str");
    if (scan_peek(s) == '"' || scan_peek(s) == '\'')
        return parse_quoted(p);
    const char *start = s->at;
    if (char_at(p, 0) && strchr("&*!|>", char_at(p, 0)))
        isa_fail_at(s, isa_scan_rest(s), "metadata cannot use anchors, tags or block scalars");
    for (char c; (c = char_at(p, 0)) != '\n' && c != '\r'; s->at++) {
        if (at_indicator(p, ':') || (is_space(c) && char_at(p, 1) == '#') ||
            (is_in_flow && (c == ',' || c == ']' || c == '}')))
            break;
    }
    span word = isa_text_since(s, start);
    return is_string ? (metadata){.kind = METADATA_STRING, .string = word} : plain_scalar(word);
}

static void enter(yaml_parser *p)
{
    if (++p->depth > METADATA_MAX_DEPTH)
        isa_fail_at(&p->scan, isa_scan_rest(&p->scan), "nested too deeply");
}

static metadata parse_flow(yaml_parser *p, bool is_in_flow)
{
    scanner *s = &p->scan;
    bool is_map = scan_accept(s, "{");
    if (!is_map && !scan_accept(s, "["))
        return parse_scalar(p, is_in_flow);
    metadata collection = {.kind = is_map ? METADATA_MAP : METADATA_LIST};
    enter(p);
    for (skip_space(p); scan_peek(s) != (is_map ? '}' : ']'); skip_space(p)) {
        if (is_map) {
            ARRAY_PUSH(p->arena, &collection.items, parse_scalar(p, true));
            isa_expect(s, ":");
            skip_space(p);
        }
        ARRAY_PUSH(p->arena, &collection.items, parse_flow(p, true));
        skip_space(p);
        if (!scan_accept(s, ","))
            break;
    }
    isa_expect(s, is_map ? "}" : "]");
    p->depth--;
    return collection;
}

static bool at_key(const yaml_parser *p)
{
    yaml_parser ahead = *p;
    if (char_at(p, 0) == '[' || char_at(p, 0) == '{')
        return false;
    parse_scalar(&ahead, false);
    return scan_peek(&ahead.scan) == ':';
}

static metadata parse_block(yaml_parser *p, int least_column);

static metadata parse_entries(yaml_parser *p, bool is_map)
{
    metadata collection = {.kind = is_map ? METADATA_MAP : METADATA_LIST};
    enter(p);
    for (int indent = column(p); column(p) == indent && at_indicator(p, '-') != is_map;
         skip_space(p)) {
        if (is_map)
            ARRAY_PUSH(p->arena, &collection.items, parse_scalar(p, false));
        isa_expect(&p->scan, is_map ? ":" : "-");
        skip_space(p);
        /* A list may start in the column of its key. */
        ARRAY_PUSH(p->arena, &collection.items,
                   parse_block(p, indent + !(is_map && at_indicator(p, '-'))));
    }
    p->depth--;
    return collection;
}

static metadata parse_block(yaml_parser *p, int least_column)
{
    if (column(p) < least_column)
        return (metadata){.kind = METADATA_NIL};
    if (at_indicator(p, '-') || at_key(p))
        return parse_entries(p, !at_indicator(p, '-'));
    return parse_flow(p, false);
}

metadata metadata_parse_yaml(arena *a, scanner s)
{
    yaml_parser p = {a, s, 0};
    skip_space(&p);
    metadata root = parse_block(&p, 0);
    skip_space(&p);
    if (column(&p) >= 0)
        isa_fail_at(&p.scan, isa_scan_rest(&p.scan),
                    "this line of metadata is not indented like any before it");
    return root;
}
