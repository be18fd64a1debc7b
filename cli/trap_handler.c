/* wavec trap-handler */
#include "code_format.h"
#include "options.h"
#include "wavec_trap.h"

static const cli_option trap_options[] = {
    {"target", "T", "a processor, chip or product of GFX8 or later"},
    {"o", "FILE",
     "where the raw code goes, or the listing if it is named .s; else that is printed"},
    {0},
};

static int run_trap_handler(const cli_arguments *arguments)
{
    const char *path = cli_value(arguments, "o");
    wavec_options options = {
        .size = sizeof options, .target = cli_target(arguments, true), .flags = WAVEC_VERIFY};
    const wavec_shader *handler;

    if (arguments->file_count)
        cli_fail(CLI_USAGE, "trap-handler reads no file");
    cli_code_format format = cli_choose_code_format(arguments, path, CLI_CODE_RAW);
    cli_ask_for_code(format, &options);
    wavec_context *context = cli_create_context();
    cli_check(context, wavec_build_trap_handler(context, &options, &handler), "trap-handler");
    cli_output output = cli_code_output(format, handler, path ? path : "-");
    cli_write_files(&output, 1);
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
