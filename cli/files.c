#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <iconv.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static cli_bytes read_stream(FILE *stream, const char *name)
{
    cli_bytes bytes = {0};
    for (size_t capacity = 1 << 16;; capacity *= 2) {
        bytes.data = cli_resize(bytes.data, capacity + 1, 1);
        bytes.size += fread(bytes.data + bytes.size, 1, capacity - bytes.size, stream);
        if (ferror(stream))
            cli_fail(CLI_BAD_INPUT, "cannot read %s: %s", name, strerror(errno));
        if (bytes.size < capacity)
            break;
        if (capacity > UINT32_MAX / 2)
            cli_fail(CLI_BAD_INPUT, "cannot read %s: it has 2 GiB or more", name);
    }
    bytes.data[bytes.size] = '\0';
    return bytes;
}

cli_bytes cli_read_file(const char *path)
{
    if (!strcmp(path, "-"))
        return read_stream(stdin, "the standard input");
    FILE *file = fopen(path, "rb");
    if (!file)
        cli_fail(CLI_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    cli_bytes bytes = read_stream(file, path);
    fclose(file);
    return bytes;
}

cli_bytes cli_decode_text(cli_bytes raw, const char *path)
{
    if (!strncmp(raw.data, "\xef\xbb\xbf", 3)) {
        raw.size -= 3;
        memmove(raw.data, raw.data + 3, raw.size + 1);
    }
    if (strncmp(raw.data, "\xff\xfe", 2) != 0 && strncmp(raw.data, "\xfe\xff", 2) != 0)
        return raw;

    size_t room = 2 * raw.size;
    char *text = cli_allocate(room + 1, 1), *from = raw.data, *to = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1 || iconv(converter, &from, &raw.size, &to, &room) == SIZE_MAX)
        cli_fail(CLI_BAD_INPUT, "cannot read %s as UTF-16: %s", path, strerror(errno));
    iconv_close(converter);
    free(raw.data);
    return (cli_bytes){text, (size_t)(to - text)};
}

cli_bytes cli_read_text(const char *path)
{
    return cli_decode_text(cli_read_file(path), path);
}

FILE *cli_open_memory(cli_bytes *bytes)
{
    FILE *stream = open_memstream(&bytes->data, &bytes->size);
    if (!stream)
        cli_fail(CLI_BAD_INPUT, "out of memory");
    return stream;
}

void cli_close_memory(FILE *stream)
{
    if (ferror(stream) || fclose(stream))
        cli_fail(CLI_BAD_INPUT, "out of memory");
}

FILE *cli_open_temporary(void)
{
    FILE *file = tmpfile();
    if (!file)
        cli_fail(CLI_BAD_INPUT, "cannot make a temporary file: %s", strerror(errno));
    return file;
}

cli_bytes cli_read_temporary(FILE *file)
{
    rewind(file);
    cli_bytes bytes = read_stream(file, "a temporary file");
    fclose(file);
    return bytes;
}

/* Devices and pipes cannot be replaced, and so are written in place. */
static bool is_stream(const char *path)
{
    struct stat status;
    return !strcmp(path, "-") || (!stat(path, &status) && !S_ISREG(status.st_mode));
}

/* These return 0, or an errno. */
static int write_and_close(FILE *file, const cli_output *output)
{
    if (!file)
        return errno;
    int error = fwrite(output->data, 1, output->size, file) == output->size ? 0 : errno;
    if ((file == stdout ? fflush(file) : fclose(file)) && !error)
        error = errno;
    return error;
}

typedef struct staged_file {
    char *temporary, *destination;
} staged_file;

static int stage(const cli_output *output, size_t number, staged_file *staged)
{
    /* Through a link, it is the file at its end that is replaced. */
    staged->destination = realpath(output->path, NULL);
    if (!staged->destination)
        staged->destination = cli_format("%s", output->path);
    int folder_length = (int)(cli_base_name(staged->destination) - staged->destination);
    staged->temporary = cli_format("%.*s.wavec-%ld-%zu", folder_length, staged->destination,
                                   (long)getpid(), number);
    return write_and_close(fopen(staged->temporary, "wbx"), output);
}

_Noreturn static void refuse_output(const cli_output *output, int error)
{
    cli_fail(CLI_BAD_INPUT, "cannot write %s: %s", output->path, strerror(error));
}

static void replace_files(const cli_output *outputs, size_t count)
{
    staged_file *staged = cli_allocate(count, sizeof *staged);
    const cli_output *failed = NULL;
    int error = 0;
    for (size_t i = 0; i < count && !failed; i++) {
        error = is_stream(outputs[i].path) ? 0 : stage(&outputs[i], i, &staged[i]);
        failed = error ? &outputs[i] : NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (staged[i].temporary && !failed && rename(staged[i].temporary, staged[i].destination)) {
            error = errno;
            failed = &outputs[i];
        }
        if (staged[i].temporary && failed)
            remove(staged[i].temporary);
        free(staged[i].temporary);
        free(staged[i].destination);
    }
    free(staged);
    if (failed)
        refuse_output(failed, error);
}

void cli_write_files(const cli_output *outputs, size_t count)
{
    for (const cli_output *output = outputs; output < outputs + count; output++) {
        if (!is_stream(output->path))
            continue;
        FILE *stream = strcmp(output->path, "-") != 0 ? fopen(output->path, "wb") : stdout;
        int error = write_and_close(stream, output);
        if (error)
            refuse_output(output, error);
    }

    /* An interrupt waits until no temporary file is left. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    replace_files(outputs, count);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void cli_write_file(const char *path, const void *data, size_t size)
{
    cli_write_files(&(cli_output){path, data, size}, 1);
}

void cli_make_parents(const char *path)
{
    char *folder = cli_format("%s", path);
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(folder, 0777) && errno != EEXIST)
            cli_fail(CLI_BAD_INPUT, "cannot make the folder %s: %s", folder, strerror(errno));
        *slash = '/';
    }
    free(folder);
}

bool cli_is_folder(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool cli_has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), wanted = strlen(extension);
    return length >= wanted && !strcasecmp(path + length - wanted, extension);
}

const char *cli_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void add_file(cli_file_list *list, const char *path, size_t name_start)
{
    char *copy = cli_format("%s", path);
    list->items = cli_resize(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = (cli_found_file){copy, copy + name_start};
}

static bool has_any_extension(const char *path, const char *const *extensions)
{
    while (*extensions && !cli_has_extension(path, *extensions))
        extensions++;
    return *extensions;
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
        } else if (is_shown && has_any_extension(path, extensions)) {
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
