#include "tools/filter.h"

#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { MAX_WORDS = 32, PATH_SIZE = 32 };

const char *const spirv_assembler[] = {"spirv-as", "--target-env", "vulkan1.3", NULL};

static void require(bool condition, const char *tool)
{
    if (condition)
        return;
    fprintf(stderr, "%s is missing, or has failed\n", tool);
    exit(EXIT_FAILURE);
}

static FILE *temporary(const char *tool, char path[PATH_SIZE])
{
    FILE *file = tmpfile();
    require(file, tool);
    snprintf(path, PATH_SIZE, "/dev/fd/%d", fileno(file));
    return file;
}

void *filter_through(const char *const *command, const void *input, size_t *size)
{
    const char *tool = command[0];
    char input_path[PATH_SIZE], output_path[PATH_SIZE];
    FILE *in = temporary(tool, input_path);
    FILE *out = temporary(tool, output_path);
    const char *words[MAX_WORDS] = {0};
    size_t count = 0;

    while (*command)
        words[count++] = *command++;
    words[count++] = input_path;
    words[count++] = "-o";
    words[count] = output_path;

    pid_t child;
    int status;
    require(fwrite(input, 1, *size, in) == *size && !fseek(in, 0, SEEK_SET), tool);
    require(!posix_spawnp(&child, tool, NULL, NULL, (char **)words, environ), tool);
    require(waitpid(child, &status, 0) == child && !status && !fseek(out, 0, SEEK_END), tool);

    *size = (size_t)ftell(out);
    void *output = malloc(*size);
    require(output && !fseek(out, 0, SEEK_SET) && fread(output, 1, *size, out) == *size, tool);
    fclose(in);
    fclose(out);
    return output;
}
