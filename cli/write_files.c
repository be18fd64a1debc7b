/* Writes files whole or not at all: each goes to a temporary name, and then all are renamed. */
#include "files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
