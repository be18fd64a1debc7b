/* wavec compile */
#include "batch.h"
#include "code_format.h"
#include "options.h"
#include "statistics.h"
#include "timing.h"

#include <stdlib.h>
#include <string.h>

static const cli_option own_options[] = {
    {"format", "elf|hsaco|raw|asm",
     "by default what -o's extension says, else elf; asm without -o"},
    {"o", "FILE|DIR/", "where the output goes"},
    {"depfile", "FILE", "write what the output was made from, for Make or Ninja"},
    {"pipeline", NULL, "the files are the stages of one graphics pipeline"},
    {"j", "N", "compile this many files at once"},
    {"verify", NULL, "run every validator, and the checker on the final bytes"},
    {"warn", NULL, "warn of spills, scratch arrays, non-uniform descriptors, occupancy cliffs"},
    {"repeat", "N", "time the fastest of this many compiles"},
    {"time-passes", NULL, "print the time that each pass takes"},
    {0},
};

typedef struct request {
    const cli_arguments *arguments;
    wavec_options options;
    cli_code_format format;
    const char *output; /* null for none */
    bool output_is_folder;
    const char *depfile; /* or null */
    cli_statistics_format statistics;
    uint32_t repeats;
} request;

static char *output_path(const request *r, const cli_found_file *file)
{
    if (!r->output_is_folder)
        return cli_format("%s", r->output);
    size_t stem = strlen(file->name) - (cli_has_extension(file->name, ".spv") ? strlen(".spv") : 0);
    return cli_format("%s%s%.*s%s", r->output, cli_has_extension(r->output, "/") ? "" : "/",
                      (int)stem, file->name, cli_code_extension(r->format));
}

/* Takes the path over. */
static char *add_stage_to_path(char *path, const wavec_shader *shader)
{
    const char *dot = strrchr(cli_base_name(path), '.');
    int stem = (int)(dot ? (size_t)(dot - path) : strlen(path));
    char *named = cli_format("%.*s.%s%s", stem, path, cli_name_stage(shader).hardware, path + stem);
    free(path);
    return named;
}

static void print_listings(const request *r, const wavec_shader *shaders)
{
    if (r->format != CLI_CODE_ASM)
        cli_fail(CLI_USAGE, "several hardware shaders cannot share the standard output");
    for (const wavec_shader *shader = shaders; shader; shader = shader->next) {
        cli_stage_names names = cli_name_stage(shader);
        printf("; %s, as %s\n%s%s", names.name, names.hardware, shader->listing,
               shader->next ? "\n" : "");
    }
}

static void write_outputs(const request *r, const cli_found_file *file, const cli_modules *modules,
                          const wavec_shader *shaders)
{
    if (shaders->next && !strcmp(r->output, "-")) {
        print_listings(r, shaders);
        return;
    }
    cli_output outputs[CLI_MAX_HARDWARE_SHADERS + 1];
    size_t count = 0;
    for (const wavec_shader *shader = shaders; shader; shader = shader->next) {
        char *path = output_path(r, file);
        outputs[count++] = cli_code_output(r->format, shader,
                                           shaders->next ? add_stage_to_path(path, shader) : path);
    }
    cli_bytes rule = {0};
    if (r->depfile)
        rule = cli_format_depfile(outputs, count, &modules->dependencies);
    outputs[count] = (cli_output){r->depfile, rule.data, rule.size};
    if (r->output_is_folder)
        cli_make_parents(outputs[0].path);
    cli_write_files(outputs, r->depfile ? count + 1 : count);
    free(rule.data);
    while (count)
        free((char *)outputs[--count].path);
}

/* Returns how many rows there are: one for each hardware shader. */
static size_t gather_statistics(const request *r, const char *name, const wavec_shader *shaders,
                                double compile_us, cli_statistics *rows)
{
    size_t count = 0;
    for (const wavec_shader *shader = shaders; shader; shader = shader->next, count++) {
        rows[count] = (cli_statistics){
            .file = name,
            .shader = shader,
            .target = r->options.target,
            .wave_size = shader->wave_size,
            .items = shader->statistics,
            .count = shader->statistic_count,
            .compile_us = compile_us,
        };
        memcpy(rows[count].workgroup_size, shader->workgroup_size, sizeof shader->workgroup_size);
    }
    return count;
}

static int compile_together(const request *r, const cli_found_file *files, size_t count)
{
    cli_modules modules =
        cli_read_modules(files, count, r->arguments, r->options.flags & WAVEC_WANT_WARNINGS);
    wavec_context *context = cli_create_context();
    double compile_us = 0;
    if (r->statistics == CLI_STATS_TEXT || r->statistics == CLI_STATS_JSON)
        compile_us = cli_time_compile(context, &modules, r->options, r->repeats);
    if (cli_value(r->arguments, "time-passes"))
        cli_time_passes(context, &modules, r->options, r->repeats);

    const wavec_shader *shaders = cli_compile_modules(context, &modules, &r->options);
    cli_statistics rows[CLI_MAX_HARDWARE_SHADERS];
    size_t row_count = gather_statistics(r, modules.name, shaders, compile_us, rows);
    bool is_wanted = true;
    for (size_t i = 0; i < row_count; i++) {
        cli_print_warnings(modules.name, rows[i].shader);
        is_wanted &= cli_meets_budget(r->arguments, &rows[i]);
    }
    if (r->output && is_wanted)
        write_outputs(r, files, &modules, shaders);
    cli_print_statistics(rows, row_count, r->statistics);
    wavec_destroy_context(context);
    cli_free_modules(&modules);
    return is_wanted ? CLI_SUCCESS : CLI_BAD_INPUT;
}

static int compile_file(const cli_found_file *file, void *user)
{
    return compile_together(user, file, 1);
}

/* Without -o, the listing of one file is printed unless something else was asked for. */
static void choose_output(request *r, size_t file_count)
{
    const cli_arguments *arguments = r->arguments;
    r->output = cli_value(arguments, "o");
    r->output_is_folder =
        r->output && (cli_has_extension(r->output, "/") || cli_is_folder(r->output));
    r->format = cli_choose_code_format(
        arguments, r->output, r->options.abi == WAVEC_ABI_HSA ? CLI_CODE_HSACO : CLI_CODE_ELF);
    if (r->output && !r->output_is_folder && file_count > 1)
        cli_fail(CLI_USAGE, "with several files, -o must name a folder and end in /");
    r->depfile = cli_value(arguments, "depfile");
    if (r->depfile && (!r->output || !strcmp(r->output, "-") || file_count > 1))
        cli_fail(CLI_USAGE, "--depfile needs -o, and one shader or one pipeline");
    if (r->depfile && !strcmp(r->depfile, r->output))
        cli_fail(CLI_USAGE, "--depfile and -o name the same file");

    bool has_table = r->statistics != CLI_STATS_NONE && r->statistics != CLI_STATS_TEXT;
    bool has_report = r->statistics != CLI_STATS_NONE || cli_value(arguments, "fail-if") ||
                      cli_value(arguments, "time-passes") || file_count > 1;
    if (r->output && !strcmp(r->output, "-") && has_table)
        cli_fail(CLI_USAGE, "-o - and --stats cannot share the standard output");
    if (!r->output && r->format != CLI_CODE_ASM && !has_report)
        cli_fail(CLI_USAGE, "--format %s needs -o", cli_code_format_name(r->format));
    if (!r->output && r->format == CLI_CODE_ASM && !has_table &&
        (!has_report || cli_value(arguments, "format")))
        r->output = "-";
}

static void ask_for_results(request *r)
{
    if (r->output || r->format != CLI_CODE_ASM)
        cli_ask_for_code(r->format, &r->options);
    if (r->format == CLI_CODE_HSACO && !cli_value(r->arguments, "abi"))
        r->options.abi = WAVEC_ABI_HSA;
    if (r->statistics != CLI_STATS_NONE || cli_value(r->arguments, "fail-if"))
        r->options.flags |= WAVEC_WANT_STATISTICS;
    if (cli_value(r->arguments, "warn"))
        r->options.flags |= WAVEC_WANT_WARNINGS;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void check_outputs_differ(const request *r, const cli_file_list *files)
{
    char **paths = cli_allocate(files->count, sizeof *paths);
    for (size_t i = 0; i < files->count; i++)
        paths[i] = output_path(r, &files->items[i]);
    qsort(paths, files->count, sizeof *paths, compare_strings);
    for (size_t i = 0; i < files->count; i++) {
        if (i + 1 < files->count && !strcmp(paths[i], paths[i + 1]))
            cli_fail(CLI_USAGE, "two inputs would both be written to %s", paths[i]);
        free(paths[i]);
    }
    free(paths);
}

static int compile_apart(request *r, const cli_file_list *files)
{
    if (r->output_is_folder)
        check_outputs_differ(r, files);
    return cli_run_batch(&(cli_batch){
        .files = files,
        .parallel_jobs = cli_number(r->arguments, "j", 1, CLI_MAX_JOBS, 1),
        .has_header = r->statistics == CLI_STATS_CSV || r->statistics == CLI_STATS_RGA,
        .job = compile_file,
        .user = r,
    });
}

static int run(const cli_arguments *arguments)
{
    cli_file_list files = cli_list_files(arguments, cli_shader_extensions);
    request r = {
        .arguments = arguments,
        .options = cli_compile_options(arguments, cli_target(arguments, true)),
        .statistics = cli_read_statistics_format(arguments),
        .repeats = (uint32_t)cli_number(arguments, "repeat", 1, UINT32_MAX, 1),
    };
    bool is_pipeline = cli_value(arguments, "pipeline");
    choose_output(&r, is_pipeline ? 1 : files.count);
    ask_for_results(&r);
    int status =
        is_pipeline ? compile_together(&r, files.items, files.count) : compile_apart(&r, &files);
    cli_free_compile_options(&r.options);
    cli_free_file_list(&files);
    return status;
}

const cli_command cli_compile_command = {
    .name = "compile",
    .summary = "compile SPIR-V, GLSL or HLSL to machine code",
    .usage = "FILE|FOLDER... --target T [OPTION]...",
    .details =
        "A folder stands for the SPIR-V, GLSL and HLSL files under it. Where there are several\n"
        "hardware shaders, each file's name gets the stage before its extension: out.ps.o.\n\n"
        "  wavec compile blur.comp --target gfx1100\n"
        "  wavec compile --pipeline sky.vert sky.frag --target gfx900 --layout sky.json\n"
        "  wavec compile shaders/ --target navi21 -j 8 --stats=csv > after.csv",
    .options = {cli_target_options, own_options, cli_shader_options, cli_abi_options,
                cli_source_options, cli_statistics_options, cli_debug_options},
    .run = run,
};
