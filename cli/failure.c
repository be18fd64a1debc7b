#include "cli.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void cli_fail(int status, const char *format, ...)
{
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    fputs("wavec: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    /* Nothing is freed on the way out, so the exit handlers of a leak checker must not run. */
    _Exit(status);
}

void cli_check(const wavec_context *context, wavec_status status, const char *file)
{
    const char *message = wavec_error(context);
    if (status == WAVEC_INTERNAL_ERROR)
        cli_fail(CLI_INTERNAL_ERROR, "%s: internal error: %s", file, message);
    if (status == WAVEC_INVALID_ARGUMENT)
        cli_fail(CLI_USAGE, "%s", message);
    /* A message that starts with its line joins the name, as editors expect. */
    if (status != WAVEC_OK)
        cli_fail(CLI_BAD_INPUT, "%s:%s%s", file, isdigit((unsigned char)*message) ? "" : " ",
                 message);
}

static void *need(void *memory)
{
    if (!memory)
        cli_fail(CLI_BAD_INPUT, "out of memory");
    return memory;
}

wavec_context *cli_create_context(void)
{
    return need(wavec_create_context(NULL));
}

void *cli_allocate(size_t count, size_t size)
{
    return need(calloc(count ? count : 1, size));
}

void *cli_resize(void *memory, size_t count, size_t size)
{
    return need(count > SIZE_MAX / size ? NULL : realloc(memory, (count ? count : 1) * size));
}

char *cli_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *string = cli_allocate(size, 1);
    va_start(arguments, format);
    vsnprintf(string, size, format, arguments);
    va_end(arguments);
    return string;
}
