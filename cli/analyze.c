/* wavec analyze */
#include "input.h"
#include "options.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

static const cli_option own_options[] = {
    {"waves-per-simd", "N", "take this occupancy instead of working it out"},
    {"block", "X,Y,Z", "the workgroup size, where machine code does not give it"},
    {"summary", NULL, "leave out the listing"},
    {"html", "FILE", "write a page that links source, code, pressure and stalls"},
    {"cfg", "FILE.dot", "write the control-flow graph for Graphviz"},
    {"livereg", "FILE", "write the live VGPRs, as RGA does"},
    {"livereg-sgpr", "FILE", "write the live SGPRs, as RGA does"},
    {0},
};

static const struct {
    const char *option;
    void (*print)(FILE *out, const cli_report *report);
    wavec_detail detail;
} file_reports[] = {
    {"html", cli_print_html, WAVEC_DETAIL_INSTRUCTIONS},
    {"cfg", cli_print_graph, WAVEC_DETAIL_INSTRUCTIONS},
    {"livereg", cli_print_live_vgprs, WAVEC_DETAIL_REGISTERS},
    {"livereg-sgpr", cli_print_live_sgprs, WAVEC_DETAIL_REGISTERS},
};

enum { FILE_REPORT_COUNT = CLI_COUNT_OF(file_reports), MAX_TARGETS = 128 };

typedef struct request {
    const cli_arguments *arguments;
    cli_input input;
    wavec_source assembly; /* the input, if it is that */
    wavec_analysis_options options;
    cli_statistics_format statistics;
    bool writes_files;

    const wavec_target *targets[MAX_TARGETS]; /* one null if the input is to say */
    wavec_context *contexts[MAX_TARGETS];
    size_t target_count;
    cli_report *reports;
    size_t report_count;
} request;

static void read_targets(request *r)
{
    const char *list = cli_is_shader(&r->input) || r->input.kind == CLI_INPUT_RAW
                           ? cli_required_value(r->arguments, "target")
                           : cli_value(r->arguments, "target");
    while (list) {
        char *name = cli_format("%.*s", (int)strcspn(list, ","), list);
        if (r->target_count == MAX_TARGETS)
            cli_fail(CLI_USAGE, "--target lists more than %d", MAX_TARGETS);
        r->targets[r->target_count++] = cli_find_target(name);
        free(name);
        list = strchr(list, ',');
        list += list ? 1 + strspn(list + 1, " ") : 0;
    }
    r->target_count += !r->target_count;
}

static bool wants_listing(const request *r)
{
    return r->statistics == CLI_STATS_NONE && r->target_count == 1 && !r->writes_files &&
           !cli_value(r->arguments, "summary");
}

static void read_options(request *r)
{
    const cli_arguments *arguments = r->arguments;
    r->statistics = cli_read_statistics_format(arguments);
    r->options = (wavec_analysis_options){
        .size = sizeof r->options,
        .waves_per_simd = (uint32_t)cli_number(arguments, "waves-per-simd", 1, 64, 0),
        .is_raw = r->input.kind == CLI_INPUT_RAW,
        .wave_size = cli_wave_size(arguments),
        .kernel = cli_value(arguments, "entry"),
    };
    if (!cli_dimensions(arguments, "block", r->options.workgroup_size))
        memset(r->options.workgroup_size, 0, sizeof r->options.workgroup_size);
    else if (cli_is_shader(&r->input))
        cli_fail(CLI_USAGE, "--block is for machine code; a shader has its own workgroup size");

    for (size_t i = 0; i < FILE_REPORT_COUNT; i++) {
        if (cli_value(arguments, file_reports[i].option) &&
            file_reports[i].detail > r->options.detail)
            r->options.detail = file_reports[i].detail;
    }
    r->writes_files = r->options.detail != WAVEC_DETAIL_SUMMARY;
    if (wants_listing(r))
        r->options.detail = WAVEC_DETAIL_INSTRUCTIONS;
}

static void add_report(request *r, const wavec_analysis *analysis)
{
    cli_report report = {
        .analysis = analysis,
        .statistics = {r->input.path, analysis->shader, analysis->kernel, analysis->target,
                       analysis->wave_size, .items = analysis->statistics,
                       .count = analysis->statistic_count},
        .waves_are_given = r->options.waves_per_simd != 0,
        .sources = r->assembly.text ? &r->assembly : analysis->sources,
        .source_count = r->assembly.text ? 1 : analysis->source_count,
    };
    memcpy(report.statistics.workgroup_size, analysis->workgroup_size,
           sizeof analysis->workgroup_size);
    r->reports = cli_resize(r->reports, r->report_count + 1, sizeof report);
    r->reports[r->report_count++] = report;
}

static void analyze_for(request *r, const wavec_target *target, wavec_context *context)
{
    const cli_bytes *bytes = &r->input.bytes;
    const wavec_analysis *analysis;
    wavec_status status;
    r->options.target = target;
    if (cli_is_shader(&r->input)) {
        wavec_options compile = cli_compile_options(r->arguments, target);
        compile.flags |= WAVEC_WANT_WARNINGS;
        status = wavec_analyze_shader(context, bytes->data, bytes->size, &compile, &r->options,
                                      &analysis);
        cli_free_compile_options(&compile);
    } else {
        status = wavec_analyze_code(context, bytes->data, bytes->size, &r->options, &analysis);
    }
    cli_check(context, status, r->input.path);
    for (; analysis; analysis = analysis->next)
        add_report(r, analysis);
}

static void write_files(const request *r)
{
    if (r->report_count > 1)
        cli_fail(CLI_USAGE, "a report file shows one kernel on one target: choose with %s",
                 r->target_count > 1 ? "--target" : "--entry");
    cli_output outputs[FILE_REPORT_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < FILE_REPORT_COUNT; i++) {
        const char *path = cli_value(r->arguments, file_reports[i].option);
        if (!path)
            continue;
        cli_bytes text;
        FILE *out = cli_open_memory(&text);
        file_reports[i].print(out, r->reports);
        cli_close_memory(out);
        outputs[count++] = (cli_output){path, text.data, text.size};
    }
    cli_write_files(outputs, count);
    while (count)
        free((void *)outputs[--count].data);
}

static void print_statistics(const request *r)
{
    cli_statistics *rows = cli_allocate(r->report_count, sizeof *rows);
    for (size_t i = 0; i < r->report_count; i++)
        rows[i] = r->reports[i].statistics;
    cli_print_statistics(rows, r->report_count, r->statistics);
    free(rows);
}

static void print_reports(const request *r)
{
    for (const cli_report *report = r->reports; report < r->reports + r->report_count; report++) {
        if (report != r->reports)
            putchar('\n');
        if (wants_listing(r)) {
            cli_print_listing(stdout, report);
            putchar('\n');
        }
        cli_print_summary(stdout, report);
        if (report->analysis->shader)
            cli_print_warnings(r->input.path, report->analysis->shader);
    }
}

static int run(const cli_arguments *arguments)
{
    request r = {arguments, .input = cli_read_input(cli_only_file(arguments))};
    read_targets(&r);
    read_options(&r);
    if (r.input.kind == CLI_INPUT_ASSEMBLY)
        r.assembly = (wavec_source){r.input.path, r.input.bytes.data};
    if (cli_is_shader(&r.input))
        cli_need_spirv(&r.input, arguments, true);
    for (size_t i = 0; i < r.target_count; i++)
        analyze_for(&r, r.targets[i], r.contexts[i] = cli_create_context());

    if (r.writes_files)
        write_files(&r);
    if (r.statistics != CLI_STATS_NONE)
        print_statistics(&r);
    else if (r.target_count > 1)
        cli_print_comparison(stdout, r.reports, r.report_count);
    else
        print_reports(&r);
    bool meets_budget = true;
    for (size_t i = 0; i < r.report_count; i++)
        meets_budget &= cli_meets_budget(arguments, &r.reports[i].statistics);

    for (size_t i = 0; i < r.target_count; i++)
        wavec_destroy_context(r.contexts[i]);
    free(r.reports);
    free(r.input.bytes.data);
    return meets_budget ? CLI_SUCCESS : CLI_BAD_INPUT;
}

const cli_command cli_analyze_command = {
    .name = "analyze",
    .summary = "show where the time and the registers go",
    .usage = "FILE [--target T[,T]...] [OPTION]...",
    .details = "FILE is a shader, assembly, a code object, or raw code named *.bin. With several\n"
               "targets, one table compares them. The cycles are a model's estimate.\n\n"
               "  wavec analyze blur.comp --target gfx1100 --html blur.html\n"
               "  wavec analyze blur.comp --target gfx900,gfx1030,gfx1201",
    .options = {cli_target_options, own_options, cli_statistics_options, cli_shader_options,
                cli_abi_options, cli_source_options, cli_debug_options},
    .run = run,
};
