#include "input.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

const cli_option cli_source_options[] = {
    {"I", "DIR", "look here for what GLSL or HLSL includes"},
    {"D", "NAME[=VALUE]", "define a macro for GLSL or HLSL"},
    {0},
};

static bool starts_with(const cli_bytes *bytes, const char *magic)
{
    return bytes->size >= strlen(magic) && !memcmp(bytes->data, magic, strlen(magic));
}

/* Whether a mark is followed, after any blanks, by a word. */
static bool has_marked_word(const char *text, char mark, const char *word)
{
    while ((text = strchr(text, mark))) {
        text += 1 + strspn(text + 1, " \t");
        if (!strncasecmp(text, word, strlen(word)))
            return true;
    }
    return false;
}

static cli_input_kind recognise(const char *path, const cli_bytes *bytes)
{
    if (starts_with(bytes, "\x03\x02\x23\x07") || starts_with(bytes, "\x07\x23\x02\x03"))
        return CLI_INPUT_SPIRV;
    if (starts_with(bytes, "\177ELF") || starts_with(bytes, "__CLANG_OFFLOAD_BUNDLE__") ||
        starts_with(bytes, "CCOB"))
        return CLI_INPUT_OBJECT;
    if (cli_has_extension(path, ".bin"))
        return CLI_INPUT_RAW;
    if (cli_has_extension(path, ".s") || cli_has_extension(path, ".asm"))
        return CLI_INPUT_ASSEMBLY;
    if (has_marked_word(bytes->data, '#', "version"))
        return CLI_INPUT_GLSL;
    if (has_marked_word(bytes->data, '[', "numthreads") || cli_has_extension(path, ".hlsl"))
        return CLI_INPUT_HLSL;
    /* What is left are damaged shaders, which get the better message from their own reader. */
    if (cli_has_extension(path, ".comp") || cli_has_extension(path, ".glsl"))
        return CLI_INPUT_GLSL;
    return cli_has_extension(path, ".spv") ? CLI_INPUT_SPIRV : CLI_INPUT_ASSEMBLY;
}

cli_input cli_read_input(const char *path)
{
    cli_bytes bytes = cli_read_file(path);
    if (!cli_has_extension(path, ".bin") &&
        (starts_with(&bytes, "\xff\xfe") || starts_with(&bytes, "\xfe\xff")))
        cli_fail(CLI_BAD_INPUT, "%s is UTF-16 text; save it as UTF-8", path);
    return (cli_input){path, recognise(path, &bytes), bytes};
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

static size_t byte_order_mark(const cli_input *input)
{
    return starts_with(&input->bytes, "\xef\xbb\xbf") ? 3 : 0;
}

/* glslangValidator cannot read past a byte order mark, so it gets such a file without. */
static bool is_piped(const cli_input *input)
{
    return !strcmp(input->path, "-") || byte_order_mark(input);
}

static void add_source(command_line *command, const cli_input *input)
{
    if (!is_piped(input)) {
        add_word(command, input->path[0] == '-' ? "./" : "", input->path);
        return;
    }
    char *folder =
        cli_format("%.*s.", (int)(cli_base_name(input->path) - input->path), input->path);
    add_word(command, "-I", folder);
    add_word(command, "--stdin", "");
    free(folder);
}

static command_line glslang_command(const cli_input *input, const cli_arguments *arguments,
                                    bool with_lines, int output)
{
    command_line command = {0};
    add_option(&command, "glslangValidator", "--quiet");
    add_option(&command, "--target-env", "vulkan1.3");
    add_source(&command, input);
    add_option(&command, "-S", stage_of(input->path));
    char output_path[32];
    snprintf(output_path, sizeof output_path, "/dev/fd/%d", output);
    add_option(&command, "-o", output_path);
    if (with_lines)
        add_word(&command, "-g", "");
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

static bool run_program(const command_line *command, const cli_input *input, FILE *log)
{
    FILE *source = cli_open_temporary();
    if (is_piped(input))
        fwrite(input->bytes.data + byte_order_mark(input), 1,
               input->bytes.size - byte_order_mark(input), source);
    rewind(source);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(source), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(log), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(log), STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, command->words[0], &actions, NULL, command->words, environ);
    posix_spawn_file_actions_destroy(&actions);
    fclose(source);
    if (error)
        cli_fail(CLI_BAD_INPUT, "%s: GLSL and HLSL need %s (Debian's glslang-tools): %s",
                 input->path, command->words[0], strerror(error));
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) && !WEXITSTATUS(status);
}

/* Later errors mostly follow from the first. */
_Noreturn static void report_first_error(const char *path, const char *log)
{
    const char *error = strstr(log, "ERROR: ");
    error = error ? error + strlen("ERROR: ") : *log ? log : "glslangValidator failed";
    int length = (int)strcspn(error, "\r\n");
    while (length && error[length - 1] == ' ')
        length--;
    if (!strncmp(error, "stdin:", strlen("stdin:")))
        cli_fail(CLI_BAD_INPUT, "%s%.*s", path, length - (int)strlen("stdin"),
                 error + strlen("stdin"));
    bool names_file = !strncmp(error, path, strlen(path));
    cli_fail(CLI_BAD_INPUT, "%s%s%.*s", names_file ? "" : path, names_file ? "" : ": ", length,
             error);
}

void cli_need_spirv(cli_input *input, const cli_arguments *arguments, bool with_lines)
{
    if (input->kind == CLI_INPUT_SPIRV)
        return;
    if (!cli_is_shader(input))
        cli_fail(CLI_BAD_INPUT, "%s is not SPIR-V, GLSL or HLSL", input->path);

    FILE *output = cli_open_temporary(), *log = cli_open_temporary();
    command_line command = glslang_command(input, arguments, with_lines, fileno(output));
    bool succeeded = run_program(&command, input, log);
    for (size_t i = 0; i < command.count; i++)
        free(command.words[i]);
    free(command.words);

    cli_bytes messages = cli_read_temporary(log);
    free(input->bytes.data);
    input->bytes = cli_read_temporary(output);
    input->kind = CLI_INPUT_SPIRV;
    if (!succeeded || !input->bytes.size)
        report_first_error(input->path, messages.data);
    free(messages.data);
}
