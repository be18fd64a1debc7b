#include "table.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct reader {
    const cli_table *table;
    char *at;
    size_t line;
} reader;

static char *trim(char *start, char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return start;
}

/* Takes the quotes off in place, and returns where the text now ends. */
static char *read_quoted(reader *r, char *end)
{
    size_t line = r->line;
    for (r->at++; *r->at != '"' || *++r->at == '"'; r->at++) {
        if (!*r->at)
            cli_fail(CLI_BAD_INPUT, "%s:%zu: a quote is never closed", r->table->path, line);
        r->line += *r->at == '\n';
        *end++ = *r->at;
    }
    return end;
}

/* Returns the character that ended the cell. */
static char read_cell(reader *r, char **cell)
{
    char *start = r->at += strspn(r->at, " ");
    char *end = *r->at == '"' ? read_quoted(r, start) : start;
    while (*r->at && *r->at != r->table->separator && *r->at != '\n' && *r->at != '\r')
        *end++ = *r->at++;
    char ending = *r->at;
    r->at += (ending != '\0') + (ending == '\r' && r->at[1] == '\n');
    *cell = trim(start, end);
    return ending;
}

static void add_cell(cli_row *row, char *cell)
{
    row->cells = cli_resize(row->cells, row->count + 1, sizeof(char *));
    row->cells[row->count++] = cell;
}

/* Returns whether any cell has something in it. */
static bool read_row(reader *r, cli_row *row)
{
    *row = (cli_row){.line = r->line};
    bool is_filled = false;
    for (char ending = r->table->separator, *cell = NULL; ending == r->table->separator;) {
        ending = read_cell(r, &cell);
        add_cell(row, cell);
        is_filled |= *cell != '\0';
    }
    r->line++;
    while (row->count < r->table->header.count)
        add_cell(row, strchr(row->cells[0], '\0'));
    return is_filled;
}

/* Returns the separator if the line has the name as a cell of its own, and otherwise 0. */
static char find_separator(const char *line, size_t length, const char *name)
{
    for (const char *at = line; at < line + length; at++) {
        if (strncasecmp(at, name, strlen(name)) != 0)
            continue;
        const char *after = at + strlen(name), *before = at;
        after += strspn(after, "\" ");
        while (before > line && strchr("\" ", before[-1]))
            before--;
        bool starts = before == line || strchr(",;\t", before[-1]);
        if (starts && *after && strchr(",;\t", *after))
            return *after;
        if (starts && before != line && after == line + length)
            return before[-1];
    }
    return 0;
}

static void find_header(reader *r, cli_table *table, const char *column)
{
    for (;; r->line++) {
        size_t length = strcspn(r->at, "\r\n");
        table->separator = find_separator(r->at, length, column);
        if (table->separator)
            return;
        r->at += length;
        if (!*r->at)
            cli_fail(CLI_BAD_INPUT, "%s has no column '%s'; --stats=csv writes what is wanted",
                     table->path, column);
        r->at += r->at[0] == '\r' && r->at[1] == '\n' ? 2 : 1;
    }
}

/* Spreadsheets put no-break spaces in numbers, and pasted text brings more. */
static char *read_with_plain_spaces(const char *path)
{
    cli_bytes text = cli_read_text(path);
    if (strlen(text.data) != text.size)
        cli_fail(CLI_BAD_INPUT, "%s is not text: it holds a zero byte", path);
    char *to = text.data;
    for (const char *from = text.data; *from;) {
        size_t space = !strncmp(from, "\xc2\xa0", 2)       ? 2
                       : !strncmp(from, "\xe2\x80\xaf", 3) ? 3
                                                           : 0;
        *to++ = space ? ' ' : *from;
        from += space ? space : 1;
    }
    *to = '\0';
    return text.data;
}

cli_table cli_read_table(const char *path, const char *column)
{
    cli_table table = {path, .text = read_with_plain_spaces(path)};
    reader r = {&table, table.text, 1};
    find_header(&r, &table, column);
    cli_row row;
    read_row(&r, &row);
    table.header = row;
    while (*r.at) {
        if (!read_row(&r, &row)) {
            free(row.cells);
            continue;
        }
        for (size_t i = table.header.count; i < row.count; i++) {
            if (*row.cells[i])
                cli_fail(CLI_BAD_INPUT, "%s:%zu: '%s' is in no column", path, row.line,
                         row.cells[i]);
        }
        table.rows = cli_resize(table.rows, table.row_count + 1, sizeof row);
        table.rows[table.row_count++] = row;
    }
    return table;
}

void cli_free_table(cli_table *table)
{
    for (size_t i = 0; i < table->row_count; i++)
        free(table->rows[i].cells);
    free(table->rows);
    free(table->header.cells);
    free(table->text);
}

/* Letter case, blanks and punctuation do not count. */
static bool names_match(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " -_");
        b += strspn(b, " -_");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

size_t cli_find_column(const cli_table *table, const char *name)
{
    for (size_t i = 0; i < table->header.count; i++) {
        if (names_match(table->header.cells[i], name))
            return i;
    }
    return SIZE_MAX;
}

/* The length of a mark between groups of thousands, if three digits and no more follow it. */
static size_t match_group_mark(const char *at)
{
    static const char *const marks[] = {",", ".", " ", "'", "\xe2\x80\x99"};
    for (size_t i = 0; i < CLI_COUNT_OF(marks); i++) {
        size_t length = strlen(marks[i]);
        if (!strncmp(at, marks[i], length) && strspn(at + length, "0123456789") == 3)
            return length;
    }
    return 0;
}

/* As a count has no fraction, 1.234 and 1,234 can only be thousands, unless an exponent follows. */
bool cli_parse_count(const char *cell, double *count)
{
    char plain[64];
    cell += *cell == '\'' || *cell == '+';
    size_t length = strspn(cell, "0123456789");
    if (!length || strlen(cell) >= sizeof plain)
        return false;
    memcpy(plain, cell, length);
    const char *at = cell + length, *first_mark = at;
    bool may_have_groups = length <= 3 && *cell != '0' && !strpbrk(cell, "eE");
    for (size_t mark; may_have_groups && (mark = match_group_mark(at)) && *at == *first_mark;) {
        memcpy(plain + length, at + mark, 3);
        length += 3;
        at += mark + 3;
    }
    snprintf(plain + length, sizeof plain - length, "%s", at);
    if (plain[length] == ',')
        plain[length] = '.';
    char *end;
    *count = strtod(plain, &end);
    return !*end && !strpbrk(plain, "xX") && isfinite(*count) && *count == floor(*count);
}
