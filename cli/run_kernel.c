/* wavec run, for a kernel in a code object */
#include "run_kernel.h"

#include "launch.h"
#include "options.h"
#include "simulator.h"

#include <stdlib.h>
#include <string.h>

const cli_option cli_kernel_options[] = {
    {"block", "X,Y,Z", "the size of a kernel's workgroups"},
    {"arg", "KIND=VALUE", "a kernel's next argument: see below"},
    {"lds", "BYTES", "add to a kernel's LDS, as HIP's dynamic shared memory does"},
    {"stack", "BYTES", "add to each lane's stack; by default 4096 if it is marked dynamic"},
    {0},
};

static bool parse_integer(const char *text, size_t size, bool is_signed, uint64_t *bits)
{
    bool is_negative = is_signed && *text == '-';
    uint64_t most = (UINT64_MAX >> (64 - 8 * size + is_signed)) + is_negative;
    text += is_negative;
    if (!cli_scan_number(&text, most, bits) || *text)
        return false;
    *bits = is_negative ? -*bits : *bits;
    return true;
}

static bool parse_float(const char *text, size_t size, uint64_t *bits)
{
    char *end;
    if (size == sizeof(float))
        memcpy(bits, &(float){strtof(text, &end)}, size);
    else
        memcpy(bits, &(double){strtod(text, &end)}, size);
    return *text && !*end;
}

/* TYPE=VALUE, such as i16=-5. Returns the size of the value, or 0. */
static size_t parse_number(const char *text, uint64_t *bits)
{
    static const char *const types[] = {
        "u8=", "i8=", "u16=", "i16=", "u32=", "i32=", "f32=", "u64=", "i64=", "f64="};
    for (size_t i = 0; i < CLI_COUNT_OF(types); i++) {
        size_t length = strlen(types[i]), size = strtoul(types[i] + 1, NULL, 10) / 8;
        if (strncmp(text, types[i], length) != 0)
            continue;
        bool is_good = *text == 'f' ? parse_float(text + length, size, bits)
                                    : parse_integer(text + length, size, *text == 'i', bits);
        if (!is_good)
            cli_fail(CLI_USAGE, "--arg %s: that is no %.*s", text, (int)length - 1, text);
        return size;
    }
    return 0;
}

static cli_kernel_argument parse_argument(const char *text)
{
    uint64_t bits = 0;
    if (!strncmp(text, "buffer=", 7) && text[7])
        return (cli_kernel_argument){CLI_ARGUMENT_BUFFER, cli_read_file(text + 7)};
    if (!strncmp(text, "struct=", 7) && text[7])
        return (cli_kernel_argument){CLI_ARGUMENT_VALUE, cli_read_file(text + 7)};
    if (!strncmp(text, "local=", 6) && parse_integer(text + 6, 4, false, &bits))
        return (cli_kernel_argument){CLI_ARGUMENT_LDS, {NULL, bits}};
    size_t size = parse_number(text, &bits);
    if (!size)
        cli_fail(
            CLI_USAGE,
            "--arg takes buffer=FILE, struct=FILE, local=BYTES or a number such as u32=7, not '%s'",
            text);
    return (cli_kernel_argument){CLI_ARGUMENT_VALUE,
                                 {memcpy(cli_allocate(1, size), &bits, size), size}};
}

static size_t list_saves(const cli_arguments *arguments, const cli_launch *launch,
                         cli_output *saves)
{
    size_t count = 0;
    const char *text;
    for (size_t cursor = 0; (text = cli_next_value(arguments, "save", &cursor));) {
        const char *rest = text;
        uint64_t index;
        if (!cli_scan_number(&rest, UINT32_MAX, &index) || *rest != '=' || !rest[1])
            cli_fail(CLI_USAGE, "for a kernel, --save takes ARG_INDEX=FILE, not '%s'", text);
        if (index >= launch->argument_count || launch->arguments[index].kind != CLI_ARGUMENT_BUFFER)
            cli_fail(CLI_USAGE, "--save %s: that --arg, counted from 0, is no buffer", text);
        cli_bytes bytes = launch->arguments[index].bytes;
        saves[count++] = (cli_output){rest + 1, bytes.data, bytes.size};
    }
    return count;
}

static const wavec_kernel *choose_kernel(const cli_launch *launch, const char *entry)
{
    const wavec_code_object *object = launch->object;
    char names[256] = "";
    size_t length = 0;
    for (uint32_t i = 0; i < object->kernel_count; i++) {
        const wavec_kernel *kernel = object->kernels[i];
        if (entry ? !strcmp(entry, kernel->name) : object->kernel_count == 1)
            return kernel;
        if (length < sizeof names)
            length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                                       kernel->name);
    }
    if (!object->kernel_count)
        cli_fail(CLI_BAD_INPUT, "%s has no kernel", launch->file);
    cli_fail(CLI_BAD_INPUT, "%s: --entry must name one of its kernels: %s%s", launch->file, names,
             length < sizeof names ? "" : "...");
}

static void refuse_shader_options(const cli_arguments *arguments)
{
    static const char *const names[] = {"buffer", "push", "spec", "layout", "abi"};
    for (size_t i = 0; i < CLI_COUNT_OF(names); i++)
        if (cli_value(arguments, names[i]))
            cli_fail(CLI_USAGE, "--%s is for shaders; a kernel takes --arg", names[i]);
}

void cli_run_kernel(const cli_arguments *arguments, const cli_input *input)
{
    refuse_shader_options(arguments);
    cli_kernel_argument *given = cli_allocate(arguments->option_count, sizeof *given);
    cli_launch launch = {
        .file = input->path,
        .arguments = given,
        .dynamic_lds_bytes = (uint32_t)cli_number(arguments, "lds", 0, 1 << 20, 0),
        .settings = cli_simulator_settings(arguments),
    };
    const char *text;
    for (size_t cursor = 0; (text = cli_next_value(arguments, "arg", &cursor));)
        given[launch.argument_count++] = parse_argument(text);
    cli_output *saves = cli_allocate(arguments->option_count, sizeof *saves);
    size_t save_count = list_saves(arguments, &launch, saves);

    wavec_context *context = cli_create_context();
    cli_check(context,
              wavec_load_code_object(context, input->bytes.data, input->bytes.size,
                                     cli_target(arguments, false), CLI_OBJECT_ADDRESS,
                                     &launch.object),
              input->path);
    launch.kernel = choose_kernel(&launch, cli_value(arguments, "entry"));
    launch.stack_bytes = (uint32_t)cli_number(arguments, "stack", 0, 1 << 20,
                                              launch.kernel->has_dynamic_stack ? 4096 : 0);
    if (!launch.kernel->workgroup_size[0])
        cli_required_value(arguments, "block");
    if (!cli_dimensions(arguments, "block", launch.settings.workgroup_size))
        memcpy(launch.settings.workgroup_size, launch.kernel->workgroup_size,
               sizeof launch.kernel->workgroup_size);

    wavec_sim_report report;
    cli_check_run(arguments, input->path, cli_launch_kernel(&launch, &report), &report);
    cli_write_files(saves, save_count);

    wavec_destroy_context(context);
    for (size_t i = 0; i < launch.argument_count; i++)
        free(given[i].bytes.data);
    free(given);
    free(saves);
}
