#include "stage/graphics.h"

void stage_plan_geometry(stage_pipeline *p)
{
    for (unsigned stage = WAVEC_STAGE_VERTEX; stage < WAVEC_STAGE_FRAGMENT; stage++) {
        if (p->functions[stage])
            fail_with(p->arena->failure, WAVEC_UNSUPPORTED, "this stage is not supported");
    }
}

void stage_lower_geometry(stage_pipeline *p, stage_shader *shader, const stage_options *options,
                          ir_function *f, stage_interface *interface)
{
    (void)shader, (void)options, (void)f, (void)interface;
    fail_with(p->arena->failure, WAVEC_UNSUPPORTED, "this stage is not supported");
}

void stage_describe_geometry(const stage_pipeline *p, const stage_shader *shader,
                             const stage_interface *interface, const code_program *code,
                             wavec_shader *result, wavec_graphics_info *info)
{
    (void)shader, (void)interface, (void)code, (void)result, (void)info;
    fail_with(p->arena->failure, WAVEC_UNSUPPORTED, "this stage is not supported");
}
