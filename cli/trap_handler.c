/* wavec trap-handler */
#include "files.h"
#include "options.h"
#include "wavec_trap.h"

#include <string.h>

static const cli_option trap_options[] = {
    {"target", "T", "a processor, chip or product of GFX8 or later"},
    {"o", "FILE", "write the machine code there, instead of a listing to the standard output"},
    {0},
};

static int run_trap_handler(const cli_arguments *arguments)
{
    const char *path = cli_value(arguments, "o");
    wavec_options options = {.size = sizeof options,
                             .target = cli_target(arguments, true),
                             .flags = WAVEC_VERIFY | WAVEC_WANT_LISTING};
    const wavec_shader *handler;

    if (arguments->file_count)
        cli_fail(CLI_USAGE, "trap-handler reads no file");
    wavec_context *context = cli_create_context();
    cli_check(context, wavec_build_trap_handler(context, &options, &handler), "trap-handler");
    if (path)
        cli_write_file(path, handler->binary, handler->binary_bytes);
    else
        cli_write_file("-", handler->listing, strlen(handler->listing));
    wavec_destroy_context(context);
    return CLI_SUCCESS;
}

const cli_command cli_trap_handler_command = {
    .name = "trap-handler",
    .summary = "build a handler that saves the state of a wave that traps",
    .usage = "--target T [-o FILE]",
    .details = "wavec_trap.h has the layout of what it saves.",
    .options = {trap_options},
    .run = run_trap_handler,
};
