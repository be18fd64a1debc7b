#include "depfile.h"

#include "sources.h"

#include <stdlib.h>
#include <string.h>

void cli_add_dependency(cli_dependencies *dependencies, const char *path)
{
    if (!strcmp(path, "-"))
        return;
    for (size_t i = 0; i < dependencies->count; i++) {
        if (!strcmp(dependencies->paths[i], path))
            return;
    }
    dependencies->paths = cli_resize(dependencies->paths, dependencies->count + 1, sizeof(char *));
    dependencies->paths[dependencies->count++] = cli_format("%s", path);
}

void cli_add_input_dependencies(cli_dependencies *dependencies, const cli_input *input,
                                const cli_arguments *arguments)
{
    cli_add_dependency(dependencies, input->path);
    if (input->kind == CLI_INPUT_SPIRV)
        return;
    cli_sources sources = cli_find_sources(input, arguments);
    for (size_t i = 1; i < sources.count; i++)
        cli_add_dependency(dependencies, sources.items[i].path);
    cli_free_sources(&sources);
}

void cli_free_dependencies(cli_dependencies *dependencies)
{
    for (size_t i = 0; i < dependencies->count; i++)
        free(dependencies->paths[i]);
    free(dependencies->paths);
}

/* Make and Ninja agree on the escapes of four characters. For the others that Make acts on they
 * agree on none, and after a semicolon Make would run the rest of the name. */
static void write_path(FILE *out, const char *path, bool is_target)
{
    const char *refused = strpbrk(path, is_target ? ";=|\\\t\r\n%" : ";=|\\\t\r\n");
    if (refused)
        cli_fail(CLI_BAD_INPUT, "a depfile cannot name a file with a %s after '%.*s'",
                 *refused < ' ' ? "tab or a line break" : (char[]){*refused, '\0'},
                 (int)(refused - path), path);
    for (; *path; path++) {
        if (strchr(" #:$", *path))
            fputc(*path == '$' ? '$' : '\\', out);
        fputc(*path, out);
    }
}

cli_bytes cli_format_depfile(const cli_output *outputs, size_t output_count,
                             const cli_dependencies *dependencies)
{
    cli_bytes text;
    FILE *out = cli_open_memory(&text);
    for (size_t i = 0; i < output_count; i++) {
        write_path(out, outputs[i].path, true);
        fputc(i + 1 < output_count ? ' ' : ':', out);
    }
    for (size_t i = 0; i < dependencies->count; i++) {
        fputs(" \\\n  ", out);
        write_path(out, dependencies->paths[i], false);
    }
    fputc('\n', out);

    /* With an empty rule, Make goes on without a file that is gone. A % would be a pattern. */
    for (size_t i = 0; i < dependencies->count; i++) {
        if (strchr(dependencies->paths[i], '%'))
            continue;
        write_path(out, dependencies->paths[i], true);
        fputs(":\n", out);
    }
    cli_close_memory(out);
    return text;
}
