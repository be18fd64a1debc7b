#include "sources.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Takes the path and the text over. */
static size_t add_source(cli_sources *sources, char *path, cli_bytes text, size_t includer)
{
    cli_source source = {.path = path, .text = text, .includer = includer};
    struct stat status;
    source.is_as_saved = strcmp(path, "-") != 0 && !lstat(path, &source.identity) &&
                         !stat(path, &status) && S_ISREG(status.st_mode) &&
                         (size_t)status.st_size == text.size;
    sources->items = cli_resize(sources->items, sources->count + 1, sizeof source);
    sources->items[sources->count] = source;
    return sources->count++;
}

/* Takes the path over. */
static size_t intern_source(cli_sources *sources, char *path, size_t includer)
{
    struct stat status = {0};
    lstat(path, &status);
    for (size_t i = 0; i < sources->count; i++) {
        const struct stat *known = &sources->items[i].identity;
        if (known->st_dev == status.st_dev && known->st_ino == status.st_ino) {
            free(path);
            return i;
        }
    }
    return add_source(sources, path, cli_read_text(path), includer);
}

/* Takes the path over, and returns it if there is a file to read. Backslashes count as slashes. */
static char *keep_if_readable(char *path)
{
    for (char *backslash = path; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    struct stat status;
    if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, R_OK))
        return path;
    free(path);
    return NULL;
}

/* As glslangValidator does: beside the file, beside each that led to it, and then by -I. */
static char *search(const cli_sources *sources, size_t from, const cli_arguments *arguments,
                    const char *name, int length)
{
    char *found = NULL;
    for (bool has_more = true; has_more && !found; from = sources->items[from].includer) {
        const char *path = sources->items[from].path;
        int folder_length = (int)(cli_base_name(path) - path);
        found = keep_if_readable(cli_format("%.*s%.*s", folder_length, path, length, name));
        has_more = from != 0;
    }
    const char *folder;
    for (size_t cursor = 0; !found && (folder = cli_next_value(arguments, "I", &cursor));) {
        if (*folder)
            found = keep_if_readable(cli_format("%s/%.*s", folder, length, name));
    }
    return found;
}

/* The quoted name in the next #include, or null. It ends at a quote or with its line. */
static const char *find_included_name(const char *text)
{
    while ((text = strchr(text, '#'))) {
        text += 1 + strspn(text + 1, " \t");
        if (strncmp(text, "include", strlen("include")) != 0)
            continue;
        text += strcspn(text, "\"\n");
        if (*text == '"')
            return text + 1;
    }
    return NULL;
}

static void follow_includes(cli_sources *sources, size_t index, const cli_arguments *arguments)
{
    const char *text = sources->items[index].text.data;
    for (const char *name = text; (name = find_included_name(name));) {
        size_t start = (size_t)(name - text), length = strcspn(name, "\"\n");
        char *path = search(sources, index, arguments, name, (int)length);
        name += length;
        if (!path)
            continue;
        cli_include include = {start, start + length, intern_source(sources, path, index)};
        cli_source *source = &sources->items[index];
        source->includes = cli_resize(source->includes, source->include_count + 1, sizeof include);
        source->includes[source->include_count++] = include;
    }
}

cli_sources cli_find_sources(const cli_input *shader, const cli_arguments *arguments)
{
    cli_bytes text = {cli_allocate(shader->bytes.size + 1, 1), shader->bytes.size};
    memcpy(text.data, shader->bytes.data, text.size);
    cli_sources sources = {0};
    add_source(&sources, cli_format("%s", shader->path), cli_decode_text(text, shader->path), 0);
    for (size_t i = 0; i < sources.count; i++)
        follow_includes(&sources, i, arguments);
    return sources;
}

void cli_free_sources(cli_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        free(sources->items[i].path);
        free(sources->items[i].text.data);
        free(sources->items[i].includes);
    }
    free(sources->items);
}
