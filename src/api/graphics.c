/* wavec_compile_pipeline: links the graphics stages, and compiles each hardware shader. */
#include "api/pipeline.h"

#include "opt/opt.h"

#include <stdio.h>

enum { MAX_PATCH_VERTICES = 32, MAX_SAMPLES = 8 };

static const char *const stage_names[STAGE_COUNT] = {
    "compute", "vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment"};

static const char *find_wrong_state(const wavec_graphics_state *state)
{
    if (state->flags >= WAVEC_UNKNOWN_TOPOLOGY << 1)
        return "a graphics flag is unknown";
    if (state->primitive_vertices > MAX_PATCH_VERTICES)
        return "a patch may have at most 32 vertices";
    if (state->samples > MAX_SAMPLES || !is_power_of_two(state->samples))
        return "there must be 1, 2, 4 or 8 samples";
    return NULL;
}

void api_check_color_key(wavec_context *context, const wavec_color_key *key)
{
    if (!key)
        return;
    bool is_known = key->flags < WAVEC_ALPHA_TO_COVERAGE << 1;
    for (unsigned i = 0; i < WAVEC_MAX_COLOR_TARGETS; i++)
        is_known &= key->targets[i].flags < WAVEC_COLOR_BLENDS_BY_ALPHA << 1;
    if (!is_known)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "a flag of the colour key is unknown");
}

void api_read_graphics_state(compilation *c)
{
    wavec_graphics_state *state = &c->state;
    if (c->options.graphics)
        API_READ_STRUCT(c->context, wavec_graphics_state, state, c->options.graphics);
    state->primitive_vertices = state->primitive_vertices ? state->primitive_vertices : 3;
    state->samples = MAX(state->samples, 1);
    const char *wrong = find_wrong_state(state);
    if (wrong)
        fail_with(&c->context->failure, WAVEC_INVALID_ARGUMENT, "%s", wrong);
    api_check_color_key(c->context, state->color);
}

typedef struct linked_stages {
    stage_pipeline pipeline;
    compilation *modules[STAGE_COUNT];
    spirv_reflection resources;
} linked_stages;

void api_check_graphics_target(const compilation *c)
{
    failure *f = &c->context->failure;
    if (c->chip->has_agprs)
        fail_with(f, WAVEC_UNSUPPORTED, "%s has no graphics stages", c->chip->name);
    if (c->options.abi != WAVEC_ABI_VULKAN)
        fail_with(f, WAVEC_UNSUPPORTED, "the hsa ABI is only for compute shaders");
}

/* The function moves out, as the compilation will build a hardware shader in its place. */
static void add_stage(linked_stages *linked, compilation *c)
{
    arena *a = &c->context->arena;
    if (!c->function.graphics)
        fail_with(a->failure, WAVEC_INVALID_INPUT, "a compute shader is a pipeline by itself");
    wavec_stage stage = c->function.graphics->stage;
    if (linked->modules[stage])
        fail_with(a->failure, WAVEC_INVALID_INPUT, "there are two %s shaders", stage_names[stage]);
    linked->modules[stage] = c;
    linked->pipeline.functions[stage] = ARENA_NEW(a, ir_function, 1);
    *linked->pipeline.functions[stage] = c->function;
    spirv_add_reflection(a, &linked->resources, &c->reflection);
}

static void plan_shaders(stage_pipeline *p)
{
    const ir_function *fragment = p->functions[WAVEC_STAGE_FRAGMENT];
    bool has_geometry = false;
    for (unsigned stage = WAVEC_STAGE_VERTEX; stage < WAVEC_STAGE_FRAGMENT; stage++)
        has_geometry |= p->functions[stage] != NULL;
    if (has_geometry)
        stage_plan_geometry(p);
    if (fragment)
        p->shaders[p->shader_count++] = (stage_shader){
            .hardware_stage = WAVEC_HARDWARE_PS,
            .stages = 1u << WAVEC_STAGE_FRAGMENT,
            .source = WAVEC_STAGE_FRAGMENT,
            .wave_size = fragment->target.wave_size,
        };
}

static linked_stages *link_stages(compilation *modules, uint32_t count)
{
    wavec_context *context = modules->context;
    api_check_graphics_target(modules);
    linked_stages *linked = ARENA_ZEROED(&context->arena, linked_stages, 1);
    stage_pipeline *p = &linked->pipeline;
    p->arena = &context->arena;
    p->chip = modules->chip;
    p->state = modules->state;
    for (uint32_t i = 0; i < count; i++)
        add_stage(linked, &modules[i]);

    context->last_pass = "link";
    arena_reset(&context->scratch);
    opt_link_stages(p->functions, p->state.flags & WAVEC_NO_FRAGMENT_SHADER);
    plan_shaders(p);
    return linked;
}

/* Takes over the compilation of the shader's source, or a copy if another shader has it. */
static compilation *begin_shader(linked_stages *linked, stage_shader *shader)
{
    compilation *c = linked->modules[shader->source];
    wavec_context *context = c->context;
    if (c->shader)
        c = memcpy(ARENA_NEW(&context->arena, compilation, 1), c, sizeof *c);
    c->pipeline = &linked->pipeline;
    c->shader = shader;
    c->resources = &linked->resources;
    c->form = WAVEC_FORM_IR;
    c->interface = (stage_interface){0};
    api_begin_function(c, shader->wave_size);
    return c;
}

const wavec_shader *api_compile_stages(compilation *modules, uint32_t count)
{
    linked_stages *linked = link_stages(modules, count);
    const wavec_shader *first = NULL, **last = &first;
    for (uint32_t i = 0; i < linked->pipeline.shader_count; i++) {
        wavec_shader *shader =
            api_compile_shader(begin_shader(linked, &linked->pipeline.shaders[i]));
        *last = shader;
        last = &shader->next;
    }
    return first;
}

void api_link_alone(compilation *c)
{
    linked_stages *linked = link_stages(c, 1);
    begin_shader(linked, linked->pipeline.shaders);
}

typedef struct pipeline_call {
    const wavec_module *modules;
    uint32_t count;
    const wavec_options *options;
    uint32_t translated; /* one more than the index of the module being read, or zero */
    const wavec_shader *shaders;
} pipeline_call;

static void begin_module(compilation *c, wavec_context *context, const wavec_module *given,
                         const wavec_options *shared)
{
    wavec_module module;
    wavec_options options;
    API_READ_STRUCT(context, wavec_module, &module, given);
    API_READ_STRUCT(context, wavec_options, &options, shared);
    if ((unsigned)module.stage >= STAGE_COUNT)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "the stage is unknown");
    options.entry = module.entry ? module.entry : options.entry;
    options.wave_size = module.wave_size ? module.wave_size : options.wave_size;
    if (module.specialization_count) {
        options.specializations = module.specializations;
        options.specialization_count = module.specialization_count;
    }
    api_begin_compilation(c, context, module.spirv, module.spirv_bytes, &options);
    c->stage = module.stage;
}

static void compile_pipeline(wavec_context *context, void *user)
{
    pipeline_call *call = user;
    if (!call->modules || !call->count || call->count >= STAGE_COUNT)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "a pipeline has 1 to 5 modules");
    compilation *modules = ARENA_NEW(&context->arena, compilation, call->count);
    for (uint32_t i = 0; i < call->count; i++) {
        /* The caller's modules may be of another size than ours. */
        const char *given = (const char *)call->modules + i * call->modules->size;
        call->translated = i + 1;
        begin_module(&modules[i], context, (const wavec_module *)given, call->options);
        api_run_passes_on_module(&modules[i]);
    }
    call->translated = 0;
    call->shaders = call->count == 1 && !modules->function.graphics
                        ? api_compile_shader(modules)
                        : api_compile_stages(modules, call->count);
}

wavec_status wavec_compile_pipeline(wavec_context *context, const wavec_module *modules,
                                    uint32_t module_count, const wavec_options *options,
                                    const wavec_shader **shaders)
{
    if (!shaders)
        return api_refuse_null_result(context);
    pipeline_call call = {.modules = modules, .count = module_count, .options = options};
    wavec_status status = api_call_compiler(context, options, compile_pipeline, &call);
    if (call.translated && module_count > 1) {
        char place[24];
        snprintf(place, sizeof place, "module %u", call.translated - 1);
        api_prefix_error(context, place);
    }
    *shaders = status == WAVEC_OK ? call.shaders : NULL;
    return status;
}
