/* wavec diff */
#include "table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A shader is known by these, as far as a table has them. */
static const char *const key_columns[] = {"Pipeline hash", "Executable name", "Database"};

typedef struct figure {
    const char *column, *label;
    bool more_is_better;
} figure;

/* The labels are those of Mesa's reports. */
static const figure figures[] = {
    {"Subgroups per SIMD", "MaxWaves", true},
    {"Instructions", "Instrs", false},
    {"Code size", "CodeSize", false},
    {"SGPRs", "SGPRs", false},
    {"VGPRs", "VGPRs", false},
    {"Spilled SGPRs", "SpillSGPRs", false},
    {"Spilled VGPRs", "SpillVGPRs", false},
    {"LDS size", "LDS", false},
    {"Scratch size", "Scratch", false},
    {"Latency", "Latency", false},
    {"Inverse Throughput", "InvThroughput", false},
    {"VMEM Clause", "VClause", false},
    {"SMEM Clause", "SClause", false},
    {"Copies", "Copies", false},
    {"Branches", "Branches", false},
    {"Pre-Sched SGPRs", "PreSGPRs", false},
    {"Pre-Sched VGPRs", "PreVGPRs", false},
    {"VALU", "VALU", false},
    {"SALU", "SALU", false},
    {"VMEM", "VMEM", false},
    {"SMEM", "SMEM", false},
    {"VOPD", "VOPD", true},
};

enum { FIGURE_COUNT = CLI_COUNT_OF(figures), UNKNOWN = -1 };

static const cli_option own_options[] = {
    {"top", "N", "list the N shaders most helped and most hurt in each figure; 10 by default"},
    {0},
};

typedef struct shader {
    char *name;
    size_t line;
    double values[FIGURE_COUNT];
} shader;

typedef struct shaders {
    shader *items; /* by name */
    size_t count;
} shaders;

typedef struct pair {
    const shader *before, *after;
    double change; /* relative, in the figure at hand; above zero is worse */
} pair;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const shader *)a)->name, ((const shader *)b)->name);
}

static const char *cell_of(const cli_table *table, const cli_row *row, const char *column)
{
    size_t index = cli_find_column(table, column);
    return index == SIZE_MAX ? "" : row->cells[index];
}

/* Spreadsheets may keep or drop the apostrophe that marks a cell as text. */
static char *name_row(const cli_table *table, const cli_row *row, size_t key_count)
{
    char *name = NULL;
    for (size_t i = 0; i < key_count; i++) {
        const char *cell = cell_of(table, row, key_columns[i]);
        cell += strspn(cell, "'");
        if (!i && !*cell)
            cli_fail(CLI_BAD_INPUT, "%s:%zu: the row has no %s", table->path, row->line,
                     key_columns[0]);
        if (i && (!*cell || !strcmp(cell, "Compute Shader")))
            continue;
        char *longer = cli_format("%s%s%s", name ? name : "", name ? " " : "", cell);
        free(name);
        name = longer;
    }
    return name;
}

/* Mesa's tables have no version. */
static void check_version(const cli_table *table, const cli_row *row)
{
    const char *cell = cell_of(table, row, CLI_VERSION_COLUMN);
    double version;
    if (*cell && (!cli_parse_count(cell, &version) || version != CLI_FORMAT_VERSION))
        cli_fail(CLI_BAD_INPUT,
                 "%s:%zu: its format has version %s, and this wavec reads version %d", table->path,
                 row->line, cell, CLI_FORMAT_VERSION);
}

static shader read_shader(const cli_table *table, const cli_row *row, size_t key_count)
{
    check_version(table, row);
    shader s = {name_row(table, row, key_count), .line = row->line};
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        const char *cell = cell_of(table, row, figures[i].column);
        s.values[i] = UNKNOWN;
        if (*cell && strcasecmp(cell, "N/A") != 0 && !cli_parse_count(cell, &s.values[i]))
            cli_fail(CLI_BAD_INPUT, "%s:%zu: %s is '%s', which is not a whole number", table->path,
                     row->line, figures[i].column, cell);
    }
    return s;
}

static shaders read_shaders(const cli_table *table, size_t key_count)
{
    shaders all = {cli_allocate(table->row_count, sizeof(shader)), 0};
    for (const cli_row *row = table->rows; row < table->rows + table->row_count; row++) {
        /* Tables that were joined end to end repeat their header. */
        if (strcasecmp(cell_of(table, row, key_columns[0]), key_columns[0]) != 0)
            all.items[all.count++] = read_shader(table, row, key_count);
    }
    qsort(all.items, all.count, sizeof(shader), compare_names);
    for (size_t i = 1; i < all.count; i++) {
        if (!compare_names(&all.items[i - 1], &all.items[i]))
            cli_fail(CLI_BAD_INPUT, "%s: lines %zu and %zu are both %s", table->path,
                     all.items[i - 1].line, all.items[i].line, all.items[i].name);
    }
    return all;
}

static bool has_several_databases(const cli_table *table)
{
    for (size_t i = 1; i < table->row_count; i++) {
        const char *cell = cell_of(table, &table->rows[i], "Database");
        if (strcmp(cell, cell_of(table, table->rows, "Database")) != 0 &&
            strcasecmp(cell, "Database") != 0)
            return true;
    }
    return false;
}

/* Prints those that only one side has. */
static size_t match_shaders(const shaders *before, const shaders *after, pair *pairs)
{
    size_t count = 0;
    for (size_t b = 0, a = 0; b < before->count || a < after->count;) {
        int order = b == before->count  ? 1
                    : a == after->count ? -1
                                        : compare_names(&before->items[b], &after->items[a]);
        if (order < 0)
            printf("LOST: %s\n", before->items[b++].name);
        else if (order > 0)
            printf("GAINED: %s\n", after->items[a++].name);
        else
            pairs[count++] = (pair){&before->items[b++], &after->items[a++], 0};
    }
    return count;
}

static bool is_known(const pair *p, size_t which)
{
    return p->before->values[which] != UNKNOWN && p->after->values[which] != UNKNOWN;
}

static int compare_changes(const void *left, const void *right)
{
    const pair *a = left, *b = right;
    return a->change != b->change ? (a->change > b->change) - (a->change < b->change)
                                  : compare_names(a->before, b->before);
}

static void print_change(double before, double after)
{
    printf("%.0f -> %.0f", before, after);
    if (before > 0)
        printf(" (%+.2f%%)", 100 * (after - before) / before);
    putchar('\n');
}

static void print_pair(const pair *p, size_t which)
{
    printf("  %s %s: ", p->change < 0 ? "helped" : "HURT  ", p->before->name);
    print_change(p->before->values[which], p->after->values[which]);
}

static void report_figure(pair *pairs, size_t count, size_t which, size_t top)
{
    double shared[2] = {0}, affected[2] = {0};
    size_t helped = 0, hurt = 0;
    for (pair *p = pairs; p < pairs + count; p++) {
        double before = p->before->values[which], after = p->after->values[which];
        p->change = 0;
        if (!is_known(p, which))
            continue;
        p->change =
            (after - before) / (before > 0 ? before : 1) * (figures[which].more_is_better ? -1 : 1);
        helped += p->change < 0;
        hurt += p->change > 0;
        shared[0] += before;
        shared[1] += after;
        affected[0] += p->change != 0 ? before : 0;
        affected[1] += p->change != 0 ? after : 0;
    }
    if (!helped && !hurt)
        return;

    printf("\ntotal %s in shared programs: ", figures[which].label);
    print_change(shared[0], shared[1]);
    printf("%s in affected programs: ", figures[which].label);
    print_change(affected[0], affected[1]);
    printf("helped: %zu\nHURT: %zu\n", helped, hurt);
    qsort(pairs, count, sizeof *pairs, compare_changes);
    for (size_t i = 0; i < helped && i < top; i++)
        print_pair(&pairs[i], which);
    for (size_t i = 0; i < hurt && i < top; i++)
        print_pair(&pairs[count - 1 - i], which);
}

static size_t count_affected(const pair *pairs, size_t count)
{
    size_t affected = 0, compared = 0;
    for (const pair *p = pairs; p < pairs + count; p++) {
        bool differs = false;
        for (size_t i = 0; i < FIGURE_COUNT; i++) {
            compared += is_known(p, i);
            differs |= is_known(p, i) && p->before->values[i] != p->after->values[i];
        }
        affected += differs;
    }
    if (!compared)
        cli_fail(CLI_BAD_INPUT, "the two tables have no %s in common", count ? "figure" : "shader");
    return affected;
}

static int run(const cli_arguments *arguments)
{
    if (arguments->file_count != 2)
        cli_fail(CLI_USAGE, "diff compares two files: BEFORE and AFTER");
    size_t top = cli_number(arguments, "top", 0, SIZE_MAX, 10);
    cli_table tables[2];
    for (size_t i = 0; i < 2; i++)
        tables[i] = cli_read_table(arguments->files[i], key_columns[0]);

    /* wavec's databases are targets. With one on each side, two chips can be compared. */
    bool by_database = has_several_databases(&tables[0]) || has_several_databases(&tables[1]);
    shaders sides[2];
    for (size_t i = 0; i < 2; i++)
        sides[i] = read_shaders(&tables[i], CLI_COUNT_OF(key_columns) - !by_database);

    pair *pairs = cli_allocate(sides[0].count, sizeof *pairs);
    size_t count = match_shaders(&sides[0], &sides[1], pairs);
    printf("%zu of %zu shared shaders are affected; %zu LOST, %zu GAINED.\n",
           count_affected(pairs, count), count, sides[0].count - count, sides[1].count - count);
    for (size_t which = 0; which < FIGURE_COUNT; which++)
        report_figure(pairs, count, which, top);

    free(pairs);
    for (size_t i = 0; i < 2; i++) {
        while (sides[i].count)
            free(sides[i].items[--sides[i].count].name);
        free(sides[i].items);
        cli_free_table(&tables[i]);
    }
    return CLI_SUCCESS;
}

const cli_command cli_diff_command = {
    .name = "diff",
    .summary = "compare two tables of statistics",
    .usage = "BEFORE.csv AFTER.csv [--top N]",
    .details = "The tables come from --stats=csv or from Mesa, and may have been through a\n"
               "spreadsheet.",
    .options = {own_options},
    .run = run,
};
