/* wavec prolog and wavec epilog */
#include "code_format.h"
#include "modules.h"
#include "options.h"

static const cli_option own_options[] = {
    {"format", "elf|raw|asm", "by default what -o's extension says, else elf; asm without -o"},
    {"o", "FILE", "where the output goes"},
    {"verify", NULL, "run the checker on the final bytes"},
    {0},
};

typedef struct part_kind {
    const char *name, *main_name;
    wavec_stage stage;
    wavec_graphics_flag flag;
} part_kind;

static const part_kind prolog = {"prolog", "vertex", WAVEC_STAGE_VERTEX, WAVEC_WITH_PROLOG};
static const part_kind epilog = {"epilog", "fragment", WAVEC_STAGE_FRAGMENT, WAVEC_WITH_EPILOG};

static cli_code_format choose_format(const cli_arguments *arguments, const part_kind *kind)
{
    const char *output = cli_value(arguments, "o");
    cli_code_format format = cli_choose_code_format(arguments, output, CLI_CODE_ELF);
    if (format == CLI_CODE_HSACO)
        cli_fail(CLI_USAGE, "the %s of a graphics shader cannot be an hsaco", kind->name);
    if (format != CLI_CODE_ASM && !output)
        cli_fail(CLI_USAGE, "--format %s needs -o", cli_code_format_name(format));
    return format;
}

static wavec_linkage compile_main_shader(wavec_context *context, const cli_modules *modules,
                                         const wavec_options *options, const part_kind *kind)
{
    const wavec_shader *shader = cli_compile_modules(context, modules, options);
    while (shader && !(shader->graphics && shader->graphics->stages >> kind->stage & 1))
        shader = shader->next;
    if (!shader)
        cli_fail(CLI_BAD_INPUT, "%s: there is no %s shader for the %s to join", modules->name,
                 kind->main_name, kind->name);
    return shader->graphics->linkage;
}

static const wavec_shader *build_part(wavec_context *context, const cli_modules *modules,
                                      wavec_options options, const part_kind *kind)
{
    wavec_graphics_state state =
        options.graphics ? *options.graphics : (wavec_graphics_state){.size = sizeof state};
    state.flags |= kind->flag;
    options.graphics = &state;
    wavec_linkage linkage = compile_main_shader(context, modules, &options, kind);
    const wavec_shader *part;
    cli_check(context,
              kind == &prolog ? wavec_build_prolog(context, &linkage, state.vertex, &options, &part)
                              : wavec_build_epilog(context, &linkage, state.color, &options, &part),
              modules->name);
    return part;
}

static int run(const cli_arguments *arguments, const part_kind *kind)
{
    const char *path = cli_value(arguments, "o") ? cli_value(arguments, "o") : "-";
    cli_code_format format = choose_format(arguments, kind);
    cli_file_list files = cli_list_files(arguments, cli_shader_extensions);
    wavec_options options = cli_compile_options(arguments, cli_target(arguments, true));
    cli_ask_for_code(format, &options);
    cli_modules modules = cli_read_modules(files.items, files.count, arguments, false);

    wavec_context *context = cli_create_context();
    cli_output output = cli_code_output(format, build_part(context, &modules, options, kind), path);
    cli_write_files(&output, 1);
    wavec_destroy_context(context);
    cli_free_modules(&modules);
    cli_free_compile_options(&options);
    cli_free_file_list(&files);
    return CLI_SUCCESS;
}

static int run_prolog(const cli_arguments *arguments)
{
    return run(arguments, &prolog);
}

static int run_epilog(const cli_arguments *arguments)
{
    return run(arguments, &epilog);
}

const cli_command cli_prolog_command = {
    .name = "prolog",
    .summary = "build the code that fetches a vertex shader's attributes",
    .usage = "FILE... --target T [OPTION]...",
    .details =
        "The files are the vertex shader and any stages that are compiled with it. The key\n"
        "is the layout's attributes. 'wavec compile' gives the main shader that follows, if\n"
        "the layout has \"with_prolog\".\n\n"
        "  wavec prolog sky.vert --target gfx1100 --layout sky.json",
    .options = {cli_target_options, own_options, cli_shader_options, cli_source_options},
    .run = run_prolog,
};

const cli_command cli_epilog_command = {
    .name = "epilog",
    .summary = "build the code that exports a fragment shader's colours",
    .usage = "FILE... --target T [OPTION]...",
    .details =
        "The files are the fragment shader and any stages that are compiled with it. The key\n"
        "is the layout's colour targets. 'wavec compile' gives the main shader that comes\n"
        "first, if the layout has \"with_epilog\".\n\n"
        "  wavec epilog sky.frag --target gfx1100 --layout sky.json",
    .options = {cli_target_options, own_options, cli_shader_options, cli_source_options},
    .run = run_epilog,
};
