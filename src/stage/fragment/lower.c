#include "stage/graphics.h"

void stage_lower_fragment(stage_pipeline *p, stage_shader *shader, const stage_options *options,
                          ir_function *f, stage_interface *interface)
{
    (void)shader, (void)options, (void)f, (void)interface;
    fail_with(p->arena->failure, WAVEC_UNSUPPORTED, "fragment shaders are not supported");
}

void stage_describe_fragment(const stage_pipeline *p, const stage_shader *shader,
                             const stage_interface *interface, const code_program *code,
                             wavec_shader *result, wavec_graphics_info *info)
{
    (void)shader, (void)interface, (void)code, (void)result, (void)info;
    fail_with(p->arena->failure, WAVEC_UNSUPPORTED, "fragment shaders are not supported");
}
