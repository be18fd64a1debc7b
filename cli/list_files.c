/* Finds the files under the folders that a command names. */
#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void add_file(cli_file_list *list, const char *path, size_t name_start)
{
    char *copy = cli_format("%s", path);
    list->items = cli_resize(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = (cli_found_file){copy, copy + name_start};
}

/* The folder ends in a slash. Hidden entries are left out, and links to folders, which may loop. */
static void add_folder(cli_file_list *list, const char *folder, size_t name_start,
                       const char *const *extensions)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        cli_fail(CLI_BAD_INPUT, "cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *path = cli_format("%s%s", folder, entries[i]->d_name);
        struct stat status;
        bool is_shown = entries[i]->d_name[0] != '.' && !lstat(path, &status);
        if (is_shown && S_ISDIR(status.st_mode)) {
            char *inner = cli_format("%s/", path);
            add_folder(list, inner, name_start, extensions);
            free(inner);
        } else if (is_shown && cli_has_any_extension(path, extensions)) {
            add_file(list, path, name_start);
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
}

cli_file_list cli_list_files(const cli_arguments *arguments, const char *const *extensions)
{
    if (!arguments->file_count)
        cli_fail(CLI_USAGE, "no file is named");
    cli_file_list list = {0};
    for (size_t i = 0; i < arguments->file_count; i++) {
        const char *path = arguments->files[i];
        if (!cli_is_folder(path)) {
            add_file(&list, path, (size_t)(cli_base_name(path) - path));
            continue;
        }
        size_t before = list.count;
        char *folder = cli_format("%s%s", path, cli_has_extension(path, "/") ? "" : "/");
        add_folder(&list, folder, strlen(folder), extensions);
        free(folder);
        if (list.count == before)
            cli_fail(CLI_BAD_INPUT, "%s holds no file such as *%s", path, extensions[0]);
    }
    return list;
}

void cli_free_file_list(cli_file_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].path);
    free(list->items);
}
