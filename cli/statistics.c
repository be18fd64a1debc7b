#include "statistics.h"

#include "json.h"
#include "modules.h"
#include "options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const cli_option cli_statistics_options[] = {
    {"stats", "[=text|json|csv|rga]", "print statistics; csv has Mesa's columns, and rga RGA's"},
    {"fail-if", "'NAME>N'", "exit with 1 if a statistic compares so; also <, >=, <=, ==, !="},
    {0},
};

static const wavec_statistic *find_named(const cli_statistics *s, const char *name, size_t length)
{
    for (uint32_t i = 0; i < s->count; i++) {
        if (!strncmp(s->items[i].name, name, length) && !s->items[i].name[length])
            return &s->items[i];
    }
    return NULL;
}

const wavec_statistic *cli_find_statistic(const cli_statistics *statistics, const char *name)
{
    return find_named(statistics, name, strlen(name));
}

enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4 };

typedef struct condition {
    const char *name;
    int name_length;
    unsigned outcomes;
    uint64_t limit;
} condition;

static condition parse_condition(const char *text)
{
    static const struct {
        const char *sign;
        unsigned outcomes;
    } comparisons[] = {
        {">=", IF_GREATER | IF_EQUAL}, {"<=", IF_LESS | IF_EQUAL}, {"==", IF_EQUAL},
        {"!=", IF_LESS | IF_GREATER},  {">", IF_GREATER},          {"<", IF_LESS},
    };
    condition c = {.name = text + strspn(text, " ")};
    c.name_length = (int)strcspn(c.name, " <>=!");
    const char *rest = c.name + c.name_length;
    rest += strspn(rest, " ");
    for (size_t i = 0; i < CLI_COUNT_OF(comparisons) && !c.outcomes; i++) {
        if (!strncmp(rest, comparisons[i].sign, strlen(comparisons[i].sign))) {
            c.outcomes = comparisons[i].outcomes;
            rest += strlen(comparisons[i].sign);
        }
    }
    rest += strspn(rest, " ");
    if (!c.name_length || !c.outcomes || !cli_scan_number(&rest, UINT64_MAX, &c.limit) ||
        rest[strspn(rest, " ")])
        cli_fail(CLI_USAGE, "--fail-if takes a comparison such as 'vgprs>64', not '%s'", text);
    return c;
}

bool cli_meets_budget(const cli_arguments *arguments, const cli_statistics *statistics)
{
    bool met = true;
    const char *text;
    for (size_t cursor = 0; (text = cli_next_value(arguments, "fail-if", &cursor));) {
        condition c = parse_condition(text);
        const wavec_statistic *found = find_named(statistics, c.name, (size_t)c.name_length);
        if (!found)
            cli_fail(CLI_USAGE, "%s has no statistic '%.*s'; --stats=json shows their names",
                     statistics->file, c.name_length, c.name);
        uint64_t value = found->value;
        if (c.outcomes & (value < c.limit ? IF_LESS : value > c.limit ? IF_GREATER : IF_EQUAL)) {
            fprintf(stderr, "wavec: %s: %s is %" PRIu64 " on %s, which fails on '%s'\n",
                    statistics->file, found->name, value, cli_target_name(statistics->target),
                    text);
            met = false;
        }
    }
    return met;
}

cli_statistics_format cli_read_statistics_format(const cli_arguments *arguments)
{
    static const char *const formats[] = {"text", "json", "csv", "rga", NULL};
    const char *text;
    for (size_t cursor = 0; (text = cli_next_value(arguments, "fail-if", &cursor));)
        parse_condition(text);
    const char *format = cli_value(arguments, "stats");
    if (format && !*format)
        return CLI_STATS_TEXT;
    return (cli_statistics_format)cli_choice(arguments, "stats", formats, CLI_STATS_NONE);
}

void cli_print_heading(FILE *out, const cli_statistics *s)
{
    fprintf(out, "%s: ", s->file);
    if (s->kernel)
        fprintf(out, "%s, ", s->kernel);
    if (s->shader)
        fprintf(out, "%s, ", cli_name_stage(s->shader).name);
    fprintf(out, "%s, wave%u\n", cli_target_name(s->target), s->wave_size);
}

static void print_text(const cli_statistics *s)
{
    cli_print_heading(stdout, s);
    for (uint32_t i = 0; i < s->count; i++)
        printf("  %-20s%10" PRIu64 "\n", s->items[i].title, s->items[i].value);
    if (s->compile_us > 0)
        printf("  %-20s%10.0f us\n", "Compile time", s->compile_us);
}

static void print_json(const cli_statistics *s)
{
    json_t *object = json_object();
    json_object_set_new(object, CLI_VERSION_KEY, json_integer(CLI_FORMAT_VERSION));
    json_object_set_new(object, "file", cli_json_text(s->file));
    if (s->kernel)
        json_object_set_new(object, "kernel", cli_json_text(s->kernel));
    if (s->shader)
        json_object_set_new(object, "stage", json_string(cli_name_stage(s->shader).name));
    if (s->shader && s->shader->graphics)
        json_object_set_new(object, "hardware_stage",
                            json_string(cli_name_stage(s->shader).hardware));
    json_object_set_new(object, "target", json_string(cli_target_name(s->target)));
    json_object_set_new(object, "wave_size", json_integer(s->wave_size));
    for (uint32_t i = 0; i < s->count; i++)
        json_object_set_new(object, s->items[i].name, json_integer((json_int_t)s->items[i].value));
    if (s->compile_us > 0)
        json_object_set_new(object, "compile_us", json_real(s->compile_us));
    json_dumpf(object, stdout, JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(object);
}

/* An apostrophe keeps a spreadsheet from taking a name for a formula or a number. */
static void print_csv_text(const char *text)
{
    bool guarded = *text && strchr("=+-@'\t\r0123456789", *text);
    bool quoted = text[strcspn(text, "\",;\t\r\n")];
    printf("%s%s", quoted ? "\"" : "", guarded ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            putchar('"');
        putchar(*text);
    }
    printf("%s,", quoted ? "\"" : "");
}

static void print_cell(const cli_statistics *s, const char *name, uint32_t divisor)
{
    const wavec_statistic *statistic = cli_find_statistic(s, name);
    if (statistic)
        printf(",%" PRIu64, statistic->value / divisor);
    else
        printf(",N/A");
}

/* Mesa's scripts match rows by the first three columns. */
static void print_csv(const cli_statistics *s, const cli_statistics *columns, bool with_header)
{
    if (with_header) {
        printf("Database,Pipeline hash,Executable name,Subgroup size");
        for (uint32_t i = 0; i < columns->count; i++)
            printf(",%s", columns->items[i].title);
        puts("," CLI_VERSION_COLUMN);
    }
    print_csv_text(cli_target_name(s->target));
    print_csv_text(s->file);
    print_csv_text(s->kernel ? s->kernel : s->shader ? cli_name_stage(s->shader).title : "Shader");
    printf("%u", s->wave_size);
    for (uint32_t i = 0; i < columns->count; i++)
        print_cell(s, columns->items[i].name, 1);
    printf(",%d\n", CLI_FORMAT_VERSION);
}

static void print_rga_number(uint32_t number)
{
    if (number)
        printf(",%u", number);
    else
        printf(",N/A");
}

static void print_rga(const cli_statistics *s, bool with_header)
{
    if (with_header)
        puts("DEVICE,SCRATCH_MEM,THREADS_PER_WORKGROUP,WAVEFRONT_SIZE,AVAILABLE_LDS_BYTES,"
             "USED_LDS_BYTES,AVAILABLE_SGPRs,USED_SGPRs,SGPR_SPILLS,AVAILABLE_VGPRs,USED_VGPRs,"
             "VGPR_SPILLS,CL_WORKGROUP_X_DIMENSION,CL_WORKGROUP_Y_DIMENSION,"
             "CL_WORKGROUP_Z_DIMENSION,ISA_SIZE");
    wavec_target_info target = {.size = sizeof target};
    wavec_describe_target(s->target, &target);
    printf("%s", target.name);
    print_cell(s, "scratch_bytes", s->wave_size);
    print_rga_number(s->workgroup_size[0] * s->workgroup_size[1] * s->workgroup_size[2]);
    print_rga_number(s->wave_size);
    print_rga_number(target.max_lds_bytes);
    print_cell(s, "lds_bytes", 1);
    print_rga_number(target.max_sgprs);
    print_cell(s, "used_sgprs", 1);
    print_cell(s, "spilled_sgprs", 1);
    print_rga_number(target.max_vgprs);
    print_cell(s, "used_vgprs", 1);
    print_cell(s, "spilled_vgprs", 1);
    for (unsigned axis = 0; axis < 3; axis++)
        print_rga_number(s->workgroup_size[axis]);
    print_cell(s, "code_size", 1);
    putchar('\n');
}

void cli_print_statistics(const cli_statistics *rows, size_t count, cli_statistics_format format)
{
    /* Less is known of a plain function than of a kernel beside it. */
    const cli_statistics *widest = rows;
    for (const cli_statistics *row = rows; row < rows + count; row++)
        widest = row->count > widest->count ? row : widest;
    for (const cli_statistics *row = rows; row < rows + count; row++) {
        switch (format) {
        case CLI_STATS_TEXT: print_text(row); break;
        case CLI_STATS_JSON: print_json(row); break;
        case CLI_STATS_CSV: print_csv(row, widest, row == rows); break;
        case CLI_STATS_RGA: print_rga(row, row == rows); break;
        case CLI_STATS_NONE: break;
        }
    }
}

void cli_print_warnings(const char *file, const wavec_shader *shader)
{
    fflush(stdout);
    for (uint32_t i = 0; i < shader->warning_count; i++) {
        const wavec_warning *warning = &shader->warnings[i];
        fprintf(stderr, "%s%s%.0u: warning: %s [%s]\n", warning->file ? warning->file : file,
                warning->line ? ":" : "", warning->line, warning->message, warning->name);
    }
}
