#include "modules.h"

#include <stdlib.h>
#include <string.h>

cli_modules cli_read_modules(const cli_found_file *files, size_t count,
                             const cli_arguments *arguments, bool with_lines)
{
    if (count > CLI_MAX_MODULES)
        cli_fail(CLI_USAGE, "a pipeline has at most %d stages", CLI_MAX_MODULES);
    cli_modules modules = {.count = (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        cli_input input = cli_read_input(files[i].path);
        if (cli_value(arguments, "depfile"))
            cli_add_input_dependencies(&modules.dependencies, &input, arguments);
        cli_need_spirv(&input, arguments, with_lines);
        modules.items[i] = (wavec_module){
            .size = sizeof(wavec_module),
            .spirv = input.bytes.data,
            .spirv_bytes = input.bytes.size,
        };
        modules.paths[i] = input.path;
        char *earlier = modules.name;
        modules.name = cli_format("%s%s%s", i ? earlier : "", i ? "," : "", input.path);
        free(earlier);
    }
    if (cli_value(arguments, "depfile") && cli_value(arguments, "layout"))
        cli_add_dependency(&modules.dependencies, cli_value(arguments, "layout"));
    return modules;
}

void cli_free_modules(cli_modules *modules)
{
    for (uint32_t i = 0; i < modules->count; i++)
        free((void *)modules->items[i].spirv);
    free(modules->name);
    cli_free_dependencies(&modules->dependencies);
}

static const char *find_path_at_fault(const wavec_context *context, const cli_modules *modules)
{
    static const char prefix[] = "module ";
    const char *error = wavec_error(context);
    uint64_t index;
    if (strncmp(error, prefix, strlen(prefix)) != 0)
        return modules->name;
    error += strlen(prefix);
    return cli_scan_number(&error, modules->count - 1, &index) ? modules->paths[index]
                                                               : modules->name;
}

const wavec_shader *cli_compile_modules(wavec_context *context, const cli_modules *modules,
                                        const wavec_options *options)
{
    const wavec_shader *shaders;
    wavec_status status =
        wavec_compile_pipeline(context, modules->items, modules->count, options, &shaders);
    if (status)
        cli_check(context, status, find_path_at_fault(context, modules));
    return shaders;
}

cli_stage_names cli_name_stage(const wavec_shader *shader)
{
    enum {
        VERTEX = 1 << WAVEC_STAGE_VERTEX,
        CONTROL = 1 << WAVEC_STAGE_TESSELLATION_CONTROL,
        EVALUATION = 1 << WAVEC_STAGE_TESSELLATION_EVALUATION,
        GEOMETRY = 1 << WAVEC_STAGE_GEOMETRY,
        FRAGMENT = 1 << WAVEC_STAGE_FRAGMENT
    };
    static const char *const hardware[] = {"ls", "hs", "es", "gs", "vs", "ngg", "ps"};
    static const struct {
        uint32_t stages;
        const char *name, *title;
    } known[] = {
        {VERTEX, "vertex", "Vertex Shader"},
        {CONTROL, "tessellation_control", "Tessellation Control Shader"},
        {EVALUATION, "tessellation_evaluation", "Tessellation Evaluation Shader"},
        {GEOMETRY, "geometry", "Geometry Shader"},
        {FRAGMENT, "fragment", "Fragment Shader"},
        {VERTEX | CONTROL, "vertex+tessellation_control", "Vertex + Tessellation Control Shaders"},
        {VERTEX | GEOMETRY, "vertex+geometry", "Vertex + Geometry Shaders"},
        {EVALUATION | GEOMETRY, "tessellation_evaluation+geometry",
         "Tessellation Evaluation + Geometry Shaders"},
    };
    const wavec_graphics_info *info = shader->graphics;
    if (!info)
        return (cli_stage_names){"compute", "Compute Shader", "cs"};
    for (size_t i = 0; i < CLI_COUNT_OF(known); i++) {
        if (known[i].stages == info->stages)
            return (cli_stage_names){known[i].name, known[i].title, hardware[info->hardware_stage]};
    }
    return (cli_stage_names){"copy", "GS Copy Shader", hardware[info->hardware_stage]};
}
