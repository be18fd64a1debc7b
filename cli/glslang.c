/* Has glslangValidator turn GLSL or HLSL into SPIR-V.
 *
 * It cannot read past a byte order mark. If any of a shader's files has one, or cannot be read
 * twice, it gets copies of them all: files without a name, which it opens as /dev/fd/N and in which
 * each #include names another's N. The real paths then go back into its messages and its module. */
#include "sources.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define DESCRIPTORS "/dev/fd/"

extern char **environ;

const cli_option cli_source_options[] = {
    {"I", "DIR", "look here for what GLSL or HLSL includes"},
    {"D", "NAME[=VALUE]", "define a macro for GLSL or HLSL"},
    {0},
};

typedef struct translation {
    cli_sources sources;
    FILE **copies; /* one for each source, or null if the originals will do */
} translation;

static void write_copy(const translation *t, size_t index)
{
    const cli_source *source = &t->sources.items[index];
    FILE *copy = t->copies[index];
    size_t done = 0;
    for (size_t i = 0; i < source->include_count; i++) {
        const cli_include *include = &source->includes[i];
        fwrite(source->text.data + done, 1, include->start - done, copy);
        fprintf(copy, "%d", fileno(t->copies[include->source]));
        done = include->end;
    }
    fwrite(source->text.data + done, 1, source->text.size - done, copy);
    if (fflush(copy) || ferror(copy))
        cli_fail(CLI_BAD_INPUT, "cannot write a temporary file: %s", strerror(errno));
}

static void copy_if_needed(translation *t)
{
    bool is_needed = false;
    for (size_t i = 0; i < t->sources.count; i++)
        is_needed |= !t->sources.items[i].is_as_saved;
    if (!is_needed)
        return;
    t->copies = cli_allocate(t->sources.count, sizeof(FILE *));
    for (size_t i = 0; i < t->sources.count; i++)
        t->copies[i] = cli_open_temporary();
    for (size_t i = 0; i < t->sources.count; i++)
        write_copy(t, i);
}

/* If the text starts with the name of a copy, moves past that and returns the original's. */
static const char *take_original_path(const translation *t, const char **text)
{
    if (!t->copies || strncmp(*text, DESCRIPTORS, strlen(DESCRIPTORS)) != 0)
        return NULL;
    const char *rest = *text + strlen(DESCRIPTORS);
    uint64_t descriptor;
    if (!cli_scan_number(&rest, INT32_MAX, &descriptor))
        return NULL;
    for (size_t i = 0; i < t->sources.count; i++) {
        if (fileno(t->copies[i]) == (int)descriptor) {
            *text = rest;
            return t->sources.items[i].path;
        }
    }
    return NULL;
}

enum { SPIRV_HEADER_WORDS = 5, OP_STRING = 7 };

static void write_string_instruction(FILE *out, uint32_t id, const char *string)
{
    size_t length = strlen(string);
    uint32_t start[] = {(uint32_t)(length / 4 + 3) << 16 | OP_STRING, id};
    fwrite(start, sizeof start, 1, out);
    fputs(string, out);
    fwrite((char[4]){0}, 1, 4 - length % 4, out);
}

/* Takes the module over. */
static cli_bytes restore_paths(const translation *t, cli_bytes module)
{
    const uint32_t *words = (const void *)module.data;
    size_t count = module.size / 4, done = 0;
    cli_bytes restored;
    FILE *out = cli_open_memory(&restored);
    for (size_t i = SPIRV_HEADER_WORDS; i + 2 < count && words[i] >> 16; i += words[i] >> 16) {
        const char *string = (const char *)&words[i + 2];
        const char *path = (words[i] & 0xffff) == OP_STRING ? take_original_path(t, &string) : NULL;
        if (!path || i + (words[i] >> 16) > count)
            continue;
        fwrite(words + done, 4, i - done, out);
        write_string_instruction(out, words[i + 1], path);
        done = i + (words[i] >> 16);
    }
    fwrite(words + done, 4, count - done, out);
    cli_close_memory(out);
    free(module.data);
    return restored;
}

typedef struct command_line {
    char **words; /* ends with null */
    size_t count;
} command_line;

static void add_word(command_line *command, const char *prefix, const char *rest)
{
    command->words = cli_resize(command->words, command->count + 2, sizeof(char *));
    command->words[command->count++] = cli_format("%s%s", prefix, rest);
    command->words[command->count] = NULL;
}

static void add_option(command_line *command, const char *option, const char *value)
{
    add_word(command, option, "");
    add_word(command, value, "");
}

static const char *stage_of(const char *path)
{
    static const char *const stages[] = {".vert", ".tesc", ".tese", ".geom",
                                         ".frag", ".mesh", ".task"};
    for (size_t i = 0; i < CLI_COUNT_OF(stages); i++) {
        const char *found = strstr(cli_base_name(path), stages[i]);
        if (found && (!found[5] || found[5] == '.'))
            return stages[i] + 1;
    }
    return "comp";
}

static void add_open_file(command_line *command, FILE *file)
{
    char number[16];
    snprintf(number, sizeof number, "%d", fileno(file));
    add_word(command, DESCRIPTORS, number);
}

static command_line glslang_command(const translation *t, const cli_input *input,
                                    const cli_arguments *arguments, FILE *output)
{
    command_line command = {0};
    add_option(&command, "glslangValidator", "--quiet");
    add_option(&command, "--target-env", "vulkan1.3");
    if (t->copies)
        add_open_file(&command, t->copies[0]);
    else
        add_word(&command, input->path[0] == '-' ? "./" : "", input->path);
    add_option(&command, "-S", stage_of(input->path));
    add_word(&command, "-o", "");
    add_open_file(&command, output);
    if (input->kind == CLI_INPUT_HLSL) {
        const char *entry = cli_value(arguments, "entry");
        add_option(&command, "-D", "--auto-map-bindings");
        add_option(&command, "-e", entry ? entry : "main");
    }
    for (const cli_option *option = cli_source_options; option->name; option++) {
        const char prefix[] = {'-', option->name[0], '\0'}, *value;
        for (size_t cursor = 0; (value = cli_next_value(arguments, option->name, &cursor));) {
            if (*value)
                add_word(&command, prefix, value);
        }
    }
    return command;
}

/* Takes the command over. */
static bool run_program(command_line command, const char *path, FILE *log)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(log), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(log), STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, command.words[0], &actions, NULL, command.words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        cli_fail(CLI_BAD_INPUT, "%s: GLSL and HLSL need %s (Debian's glslang-tools): %s", path,
                 command.words[0], strerror(error));
    for (size_t i = 0; i < command.count; i++)
        free(command.words[i]);
    free(command.words);
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) && !WEXITSTATUS(status);
}

/* Later errors mostly follow from the first. */
_Noreturn static void report_first_error(const translation *t, const char *log)
{
    const char *path = t->sources.items[0].path, *error = strstr(log, "ERROR: ");
    error = error ? error + strlen("ERROR: ") : *log ? log : "glslangValidator failed";
    const char *original = take_original_path(t, &error);
    char *line = cli_format("%s%.*s", original ? original : "", (int)strcspn(error, "\r\n"), error);
    int length = (int)strlen(line);
    while (length && line[length - 1] == ' ')
        length--;
    bool names_file = !strncmp(line, path, strlen(path));
    cli_fail(CLI_BAD_INPUT, "%s%s%.*s", names_file ? "" : path, names_file ? "" : ": ", length,
             line);
}

static cli_bytes translate(const translation *t, const cli_input *input,
                           const cli_arguments *arguments, bool with_lines)
{
    FILE *output = cli_open_temporary(), *log = cli_open_temporary();
    command_line command = glslang_command(t, input, arguments, output);
    if (with_lines)
        add_word(&command, "-g", "");
    bool succeeded = run_program(command, input->path, log);
    cli_bytes messages = cli_read_temporary(log), module = cli_read_temporary(output);
    if (!succeeded || !module.size)
        report_first_error(t, messages.data);
    free(messages.data);
    return t->copies ? restore_paths(t, module) : module;
}

void cli_need_spirv(cli_input *input, const cli_arguments *arguments, bool with_lines)
{
    if (input->kind == CLI_INPUT_SPIRV)
        return;
    if (!cli_is_shader(input))
        cli_fail(CLI_BAD_INPUT, "%s is not SPIR-V, GLSL or HLSL", input->path);

    translation t = {.sources = cli_find_sources(input, arguments)};
    copy_if_needed(&t);
    free(input->bytes.data);
    input->bytes = translate(&t, input, arguments, with_lines);
    input->kind = CLI_INPUT_SPIRV;
    for (size_t i = 0; t.copies && i < t.sources.count; i++)
        fclose(t.copies[i]);
    free(t.copies);
    cli_free_sources(&t.sources);
}
