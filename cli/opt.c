/* wavec opt */
#include "input.h"
#include "options.h"
#include "private/wavec_passes.h"

#include <stdlib.h>
#include <string.h>

static const cli_option own_options[] = {
    {"passes", "PASS,...", "the passes to run; with none, the program is only read and printed"},
    {"list", NULL, "list the passes in the order that the compiler runs them"},
    {"o", "FILE", "where the output goes"},
    {"no-verify", NULL, "do not validate the program after each pass"},
    {0},
};

static int list_passes(void)
{
    static const char *const forms[] = {"spirv", "ir", "mir", "assembly"};
    wavec_pass_info pass;
    for (uint32_t i = 0; wavec_pass_at(i, &pass); i++)
        printf("%-24s%s%s\n", pass.name, forms[pass.takes], pass.optional ? ", optional" : "");
    return CLI_SUCCESS;
}

static wavec_form prepare_input(cli_input *input, const cli_arguments *arguments)
{
    if (cli_has_extension(input->path, ".ir"))
        return WAVEC_FORM_IR;
    if (cli_has_extension(input->path, ".mir"))
        return WAVEC_FORM_MIR;
    if (input->kind == CLI_INPUT_ASSEMBLY)
        return WAVEC_FORM_ASSEMBLY;
    cli_need_spirv(input, arguments, false);
    return WAVEC_FORM_SPIRV;
}

static int run(const cli_arguments *arguments)
{
    if (cli_value(arguments, "list"))
        return list_passes();
    cli_input input = cli_read_input(cli_only_file(arguments));
    const wavec_target *target = cli_target(arguments, false);
    wavec_options options =
        cli_compile_options(arguments, target ? target : cli_find_target("gfx1100"));
    if (!cli_value(arguments, "no-verify"))
        options.flags |= WAVEC_VERIFY;
    wavec_form form = prepare_input(&input, arguments);
    const char *passes = cli_value(arguments, "passes"), *output;
    if (!passes && form == WAVEC_FORM_SPIRV)
        passes = "translate";

    wavec_context *context = cli_create_context();
    cli_check(context,
              wavec_run_passes(context, input.bytes.data, input.bytes.size, form, passes, &options,
                               &output),
              input.path);
    const char *path = cli_value(arguments, "o");
    cli_write_file(path ? path : "-", output, strlen(output));

    wavec_destroy_context(context);
    cli_free_compile_options(&options);
    free(input.bytes.data);
    return CLI_SUCCESS;
}

const cli_command cli_opt_command = {
    .name = "opt",
    .summary = "run single passes on a program in text form",
    .usage = "FILE --passes=PASS,... [OPTION]...\n--list",
    .details = "FILE is .ir, .mir or assembly, as --dump-after prints them, or a shader, whose\n"
               "first pass is 'translate'. The target is gfx1100 by default. The passes and the\n"
               "text forms change from one version to the next.",
    .options = {own_options, cli_target_options, cli_shader_options, cli_abi_options,
                cli_source_options, cli_debug_options},
    .run = run,
};
