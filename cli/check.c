/* wavec check */
#include "batch.h"
#include "input.h"
#include "json.h"
#include "options.h"
#include "wavec_check.h"

#include <stdlib.h>
#include <string.h>

static const cli_option own_options[] = {
    {"strict", NULL, "ask for all that either ACO or LLVM would emit"},
    {"xnack", NULL, "the code will run with page faults replayed"},
    {"no-advice", NULL, "do not mention waits that could be weaker"},
    {"format", "text|json", "json is one object a line, for each file"},
    {"fix", NULL, "add the missing waits and no-ops to assembly"},
    {"o", "FILE", "where the fixed assembly goes"},
    {"j", "N", "check this many files at once"},
    {0},
};

typedef struct check_job {
    wavec_check_options options;
    bool as_json;
} check_job;

static const char *const kind_names[] = {"fault", "unfollowed", "advice"};

static uint32_t count_problems(const wavec_check_report *report)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < report->finding_count; i++)
        count += report->findings[i]->kind != WAVEC_FINDING_ADVICE;
    return count;
}

/* Text */

static void print_position(FILE *out, const wavec_check_report *report, uint32_t position)
{
    fprintf(out, report->positions_are_lines ? "%u" : "0x%x", position);
}

static void print_lines(FILE *out, const char *heading, const char *lines)
{
    for (; *lines; heading = "") {
        size_t length = strcspn(lines, "\n");
        fprintf(out, "  %-10s%.*s\n", heading, (int)length, lines);
        lines += length + (lines[length] != '\0');
    }
}

static void print_path(FILE *out, const wavec_check_report *report, const wavec_finding *finding)
{
    enum { SHOWN_AT_EACH_END = 6 };
    fprintf(out, "  %-10s", "path:");
    for (uint32_t i = 0; i < finding->path_length; i++) {
        if (i == SHOWN_AT_EACH_END && finding->path_length > 2 * SHOWN_AT_EACH_END) {
            fputs("... -> ", out);
            i = finding->path_length - SHOWN_AT_EACH_END;
        }
        if (i && i + 1 == finding->path_length && finding->path[i] == finding->position)
            break;
        print_position(out, report, finding->path[i]);
        fputs(" -> ", out);
    }
    print_position(out, report, finding->position);
    fputc('\n', out);
}

static void print_finding(FILE *out, const char *path, const wavec_check_report *report,
                          const wavec_finding *finding)
{
    bool is_advice = finding->kind == WAVEC_FINDING_ADVICE;
    bool names_function = !report->positions_are_lines && *finding->function;

    fprintf(out, "%s:%s%s", path, names_function ? finding->function : "",
            names_function ? "+" : "");
    print_position(out, report, finding->position);
    fprintf(out, ": %s: `%s` %s [%s]\n", kind_names[finding->kind], finding->consumer,
            finding->message, finding->rule);
    if (finding->path_length) {
        print_lines(out, "producer:", finding->producer);
        print_path(out, report, finding);
    }
    print_lines(out, is_advice ? "enough:" : "cure:", finding->cure);
}

/* JSON */

static json_t *json_lines(const char *lines)
{
    json_t *array = json_array();
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        json_array_append_new(array, json_stringn(lines, length));
        lines += length + (lines[length] != '\0');
    }
    return array;
}

static json_t *json_finding(const wavec_check_report *report, const wavec_finding *finding)
{
    const char *unit = report->positions_are_lines ? "line" : "offset";
    json_t *path = json_array(), *producer = json_null();
    for (uint32_t i = 0; i < finding->path_length; i++)
        json_array_append_new(path, json_integer(finding->path[i]));
    if (finding->path_length)
        producer = json_pack("{sIss}", unit, (json_int_t)finding->path[0], "instruction",
                             finding->producer);

    return json_pack("{ss ss ss so ss s{sI ss} so so so}", "kind", kind_names[finding->kind],
                     "rule", finding->rule, "message", finding->message, "function",
                     cli_json_text(finding->function), "register", finding->registers, "consumer",
                     unit, (json_int_t)finding->position, "instruction", finding->consumer,
                     "producer", producer, "path", path, "cure", json_lines(finding->cure));
}

static void print_json(const char *path, const wavec_check_report *report)
{
    json_t *findings = json_array();
    for (uint32_t i = 0; i < report->finding_count; i++)
        json_array_append_new(findings, json_finding(report, report->findings[i]));
    json_t *object = json_pack("{si so ss sI sb so}", CLI_VERSION_KEY, CLI_FORMAT_VERSION, "file",
                               cli_json_text(path), "target", cli_target_name(report->target),
                               "instructions", (json_int_t)report->instruction_count, "clean",
                               !count_problems(report), "findings", findings);
    json_dumpf(object, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(object);
}

/* The command */

static cli_input read_code(const char *path, wavec_check_options *options)
{
    cli_input input = cli_read_input(path);
    if (cli_is_shader(&input))
        cli_fail(CLI_BAD_INPUT, "%s is a shader, not machine code; use 'wavec compile --verify'",
                 path);
    if (input.kind == CLI_INPUT_RAW)
        options->flags |= WAVEC_CHECK_RAW;
    return input;
}

static int check_file(const cli_found_file *file, void *user)
{
    const check_job *job = user;
    wavec_check_options options = job->options;
    cli_input input = read_code(file->path, &options);
    wavec_context *context = cli_create_context();
    const wavec_check_report *report;

    cli_check(context, wavec_check(context, input.bytes.data, input.bytes.size, &options, &report),
              file->path);
    if (job->as_json)
        print_json(file->path, report);
    for (uint32_t i = 0; !job->as_json && i < report->finding_count; i++)
        print_finding(stdout, file->path, report, report->findings[i]);

    int status = count_problems(report) ? CLI_BAD_INPUT : CLI_SUCCESS;
    wavec_destroy_context(context);
    free(input.bytes.data);
    return status;
}

/* The result is checked in turn, since some findings have no cure. */
static int fix_file(const char *path, const char *output, wavec_check_options options)
{
    cli_input input = read_code(path, &options);
    if (input.kind != CLI_INPUT_ASSEMBLY)
        cli_fail(CLI_BAD_INPUT, "%s: --fix needs assembly, which 'wavec disasm' can make", path);
    wavec_context *fixer = cli_create_context(), *checker = cli_create_context();
    const wavec_check_report *report;
    const char *fixed;
    size_t length;

    options.flags &= ~(uint32_t)WAVEC_CHECK_ADVISE;
    cli_check(fixer,
              wavec_fix(fixer, input.bytes.data, input.bytes.size, &options, &fixed, &length),
              path);
    cli_check(checker, wavec_check(checker, fixed, length, &options, &report), path);
    cli_write_file(output, fixed, length);
    for (uint32_t i = 0; i < report->finding_count; i++)
        print_finding(stderr, output, report, report->findings[i]);

    int status = report->finding_count ? CLI_BAD_INPUT : CLI_SUCCESS;
    wavec_destroy_context(checker);
    wavec_destroy_context(fixer);
    free(input.bytes.data);
    return status;
}

static int run(const cli_arguments *arguments)
{
    static const char *const formats[] = {"text", "json", NULL};
    static const char *const extensions[] = {".s",  ".asm", ".bin",   ".o",
                                             ".co", ".elf", ".hsaco", NULL};
    check_job job = {
        .options = {sizeof job.options, cli_target(arguments, false), cli_wave_size(arguments),
                    (cli_value(arguments, "strict") ? WAVEC_CHECK_STRICT : 0) |
                        (cli_value(arguments, "xnack") ? WAVEC_CHECK_XNACK : 0) |
                        (cli_value(arguments, "no-advice") ? 0 : WAVEC_CHECK_ADVISE)},
        .as_json = cli_choice(arguments, "format", formats, 0) == 1,
    };
    if (cli_value(arguments, "fix")) {
        if (job.as_json)
            cli_fail(CLI_USAGE, "--fix writes assembly, so it does not go with --format json");
        return fix_file(cli_only_file(arguments), cli_required_value(arguments, "o"), job.options);
    }
    if (cli_value(arguments, "o"))
        cli_fail(CLI_USAGE, "-o goes only with --fix");

    cli_file_list files = cli_list_files(arguments, extensions);
    cli_batch batch = {&files, cli_number(arguments, "j", 1, CLI_MAX_JOBS, 1), .job = check_file,
                       &job};
    int status = cli_run_batch(&batch);
    cli_free_file_list(&files);
    return status;
}

const cli_command cli_check_command = {
    .name = "check",
    .summary = "find, or repair, missing waits and hazards in machine code",
    .usage = "FILE|FOLDER... [OPTION]...\nFILE --fix -o FILE [OPTION]...",
    .details = "FILE is assembly, a code object, or raw code in a .bin file. Clean code prints\n"
               "nothing but advice. The exit status is 1 if there is a fault, or code that could\n"
               "not be followed.",
    .options = {own_options, cli_target_options},
    .run = run,
};
