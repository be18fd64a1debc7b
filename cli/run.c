/* wavec run */
#include "dispatch.h"
#include "options.h"
#include "run_kernel.h"
#include "simulator.h"

#include <stdlib.h>

static const cli_option own_options[] = {
    {"groups", "X,Y,Z", "how many workgroups to run"},
    {"push", "FILE", "the push constants"},
    {"buffer", "SET:BINDING[:INDEX]=FILE", "bind a buffer that starts with the file's bytes"},
    {"save", "SET:BINDING[:INDEX]=FILE", "write a buffer to a file afterwards"},
    {"verify", NULL, NULL}, /* always on */
    {0},
};

/* Returns the file of SET:BINDING[:INDEX]=FILE. */
static const char *parse_slot(const char *option, const char *text, cli_buffer *slot)
{
    const char *rest = text;
    if (!cli_scan_slot(&rest, slot) || *rest != '=' || !rest[1])
        cli_fail(CLI_USAGE, "--%s takes SET:BINDING[:INDEX]=FILE, not '%s'", option, text);
    return rest + 1;
}

static void read_buffers(const cli_arguments *arguments, cli_dispatch *dispatch)
{
    dispatch->buffers = cli_allocate(arguments->option_count, sizeof(cli_buffer));
    const char *text;
    for (size_t cursor = 0; (text = cli_next_value(arguments, "buffer", &cursor));) {
        cli_buffer buffer;
        const char *path = parse_slot("buffer", text, &buffer);
        if (cli_find_buffer(dispatch, &buffer))
            cli_fail(CLI_USAGE, "--buffer %s is the second for its binding", text);
        buffer.bytes = cli_read_file(path);
        dispatch->buffers[dispatch->buffer_count++] = buffer;
    }
    if (cli_value(arguments, "push"))
        dispatch->push = cli_read_file(cli_value(arguments, "push"));
}

static size_t list_saves(const cli_arguments *arguments, const cli_dispatch *dispatch,
                         cli_output *saves)
{
    size_t count = 0;
    const char *text;
    for (size_t cursor = 0; (text = cli_next_value(arguments, "save", &cursor));) {
        cli_buffer slot;
        const char *path = parse_slot("save", text, &slot);
        const cli_buffer *buffer = cli_find_buffer(dispatch, &slot);
        if (!buffer)
            cli_fail(CLI_USAGE, "--save %s has no --buffer to save", text);
        saves[count++] = (cli_output){path, buffer->bytes.data, buffer->bytes.size};
    }
    return count;
}

static void run_shader(const cli_arguments *arguments, cli_input *input)
{
    for (const cli_option *option = cli_kernel_options; option->name; option++)
        if (cli_value(arguments, option->name))
            cli_fail(CLI_USAGE, "--%s is for a kernel in a code object, and %s is none",
                     option->name, input->path);
    wavec_options options = cli_compile_options(arguments, cli_target(arguments, true));
    options.flags |= WAVEC_VERIFY;
    options.address_high = CLI_ADDRESS_HIGH;
    cli_dispatch dispatch = {input->path, &options, .settings = cli_simulator_settings(arguments)};
    read_buffers(arguments, &dispatch);
    cli_output *saves = cli_allocate(arguments->option_count, sizeof *saves);
    size_t save_count = list_saves(arguments, &dispatch, saves);

    cli_need_spirv(input, arguments, false);
    wavec_context *context = cli_create_context();
    cli_check(
        context,
        wavec_compile(context, input->bytes.data, input->bytes.size, &options, &dispatch.shader),
        input->path);
    if (dispatch.shader->graphics)
        cli_fail(CLI_BAD_INPUT,
                 "%s is no compute shader: draw with it from a program, with 'wavec exec'",
                 input->path);
    wavec_sim_report report;
    cli_check_run(arguments, input->path, cli_dispatch_shader(&dispatch, &report), &report);
    cli_write_files(saves, save_count);

    wavec_destroy_context(context);
    free(saves);
    cli_free_dispatch(&dispatch);
    cli_free_compile_options(&options);
}

static int run(const cli_arguments *arguments)
{
    cli_input input = cli_read_input(cli_only_file(arguments));
    if (input.kind == CLI_INPUT_OBJECT)
        cli_run_kernel(arguments, &input);
    else
        run_shader(arguments, &input);
    free(input.bytes.data);
    return CLI_SUCCESS;
}

const cli_command cli_run_command = {
    .name = "run",
    .summary = "run a shader or a kernel on the simulator",
    .usage = "SHADER --target T --groups X,Y,Z [OPTION]...\n"
             "KERNEL.hsaco [--entry NAME] --groups X,Y,Z --block X,Y,Z [--arg KIND=VALUE]...",
    .details =
        "The code is always verified. Buffer number N, counted from 0 in the order given,\n"
        "has the device address (0x100 + N) << 32.\n\n"
        "  wavec run sum.comp --target gfx1100 --groups 4,1,1 \\\n"
        "      --buffer 0:0=in.bin --buffer 0:1=zeros.bin --save 0:1=out.bin\n\n"
        "A kernel takes one --arg for each argument: buffer=FILE, a number (u8 to u64, i8 to i64,\n"
        "f32, f64), struct=FILE for a value's bytes, or local=BYTES for a pointer to LDS.\n"
        "--save then takes the argument's index, counted from 0.\n\n"
        "  wavec run scale.hsaco --groups 4 --block 64 --arg buffer=in.bin --arg f32=2.5 \\\n"
        "      --save 0=out.bin",
    .options = {cli_target_options, own_options, cli_shader_options, cli_abi_options,
                cli_source_options, cli_kernel_options, cli_simulator_options, cli_debug_options},
    .run = run,
};
