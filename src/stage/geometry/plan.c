/* Chooses the hardware shaders that the stages before the rasteriser become, and the parameters
 * that the last of them exports.
 *
 *                          GFX6 to GFX8        GFX9, or without NGG     NGG
 *     vertex               VS                  VS                       NGG
 *     with tessellation    LS, HS, VS          HS, VS                   HS, NGG
 *     with geometry        ES, GS, copy        GS, copy                 NGG
 */
#include "stage/geometry/plan.h"

enum { MAX_PARAMETERS = 32 };

static uint32_t bit_if_present(const stage_pipeline *p, wavec_stage stage)
{
    return p->functions[stage] ? 1u << stage : 0;
}

/* Nothing comes of a shader whose stages are all absent. Returns its wave size. */
static uint32_t add_shader(stage_pipeline *p, wavec_hardware_stage hardware_stage, uint32_t stages)
{
    if (!stages)
        return 64;
    wavec_stage source = highest_bit(stages);
    uint32_t wave_size = p->functions[source]->target.wave_size;
    if (p->functions[lowest_bit(stages)]->target.wave_size != wave_size)
        fail_with(p->arena->failure, WAVEC_INVALID_ARGUMENT,
                  "stages that %s merges into one shader need the same wave size", p->chip->name);
    p->shaders[p->shader_count++] = (stage_shader){.hardware_stage = hardware_stage,
                                                   .stages = stages,
                                                   .source = source,
                                                   .wave_size = wave_size};
    return wave_size;
}

static uint32_t add_pair(stage_pipeline *p, wavec_hardware_stage first, uint32_t first_stages,
                         wavec_hardware_stage second, uint32_t second_stages)
{
    if (stage_merges_shaders(p->chip))
        return add_shader(p, second, first_stages | second_stages);
    add_shader(p, first, first_stages);
    return add_shader(p, second, second_stages);
}

static uint32_t add_last_shaders(stage_pipeline *p, const stage_geometry_plan *plan)
{
    uint32_t vertices = bit_if_present(p, plan->vertex_source);
    uint32_t geometry = bit_if_present(p, WAVEC_STAGE_GEOMETRY);
    if (plan->is_ngg)
        return add_shader(p, WAVEC_HARDWARE_NGG, vertices | geometry);
    if (!geometry)
        return add_shader(p, WAVEC_HARDWARE_VS, vertices);
    if (add_pair(p, WAVEC_HARDWARE_ES, vertices, WAVEC_HARDWARE_GS, geometry) != 64)
        fail_with(p->arena->failure, WAVEC_UNSUPPORTED,
                  "a geometry shader that does not run as NGG needs a wave size of 64");
    p->shaders[p->shader_count++] = (stage_shader){
        .hardware_stage = WAVEC_HARDWARE_VS, .source = WAVEC_STAGE_GEOMETRY, .wave_size = 64};
    return 64;
}

static bool chooses_ngg(const stage_pipeline *p, const stage_geometry_plan *plan)
{
    if (p->chip->generation >= GFX11)
        return true;
    if (p->chip->generation < GFX10_1 || p->state.flags & WAVEC_NO_NGG)
        return false;
    if (!plan->has_tessellation || !plan->has_geometry)
        return true;
    /* GFX10 cannot split a primitive's invocations among workgroups while it tessellates. */
    return !stage_must_split_invocations(p, plan);
}

static bool is_varying(unsigned slot)
{
    return slot < IR_IO_PATCH || (slot >= IR_IO_CLIP && slot <= IR_IO_PRIMITIVE_ID);
}

/* A fragment shader that is compiled elsewhere may read anything, but has its layer from the
 * rasteriser. */
static bool may_be_read(const stage_pipeline *p, const stage_geometry_plan *plan, unsigned slot)
{
    if (p->functions[WAVEC_STAGE_FRAGMENT])
        return plan->usage[WAVEC_STAGE_FRAGMENT].inputs[slot];
    return !(p->state.flags & WAVEC_NO_FRAGMENT_SHADER) && slot != IR_IO_LAYER;
}

static _Noreturn void refuse_parameters(const stage_pipeline *p)
{
    if (p->functions[WAVEC_STAGE_FRAGMENT])
        fail_with(p->arena->failure, WAVEC_UNSUPPORTED,
                  "the fragment shader reads more than the %d varyings that %s can pass",
                  MAX_PARAMETERS, p->chip->name);
    fail_with(p->arena->failure, WAVEC_UNSUPPORTED,
              "the outputs, with the built-ins that a fragment shader may read, are more than the "
              "%d varyings that %s can pass: compile it together with the fragment shader",
              MAX_PARAMETERS, p->chip->name);
}

static void choose_parameters(const stage_pipeline *p, stage_geometry_plan *plan)
{
    const uint8_t *written = plan->usage[plan->last].outputs;
    plan->adds_layer = p->state.view_mask && !written[IR_IO_LAYER];
    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++) {
        bool is_added = (slot == IR_IO_PRIMITIVE_ID && !plan->has_geometry) ||
                        (slot == IR_IO_LAYER && plan->adds_layer);
        if (!(written[slot] || is_added) || !is_varying(slot) || !may_be_read(p, plan, slot))
            continue;
        if (plan->parameter_count == MAX_PARAMETERS)
            refuse_parameters(p);
        plan->outputs.parameters[slot] = (uint8_t)++plan->parameter_count;
    }
    plan->adds_primitive_id = !plan->has_geometry && plan->outputs.parameters[IR_IO_PRIMITIVE_ID];
    if (written[IR_IO_SHADING_RATE] && p->chip->generation < GFX10_3)
        fail_with(p->arena->failure, WAVEC_UNSUPPORTED, "%s has no primitive shading rate",
                  p->chip->name);
}

void stage_plan_geometry(stage_pipeline *p)
{
    uint32_t control = bit_if_present(p, WAVEC_STAGE_TESSELLATION_CONTROL);
    uint32_t vertex = bit_if_present(p, WAVEC_STAGE_VERTEX);
    bool has_tessellation = stage_tessellation_modes(p);
    bool has_geometry = p->functions[WAVEC_STAGE_GEOMETRY];
    if (!vertex && !has_tessellation && !has_geometry)
        return;

    stage_geometry_plan *plan = p->layouts = ARENA_ZEROED(p->arena, stage_geometry_plan, 1);
    for (unsigned stage = WAVEC_STAGE_VERTEX; stage < STAGE_COUNT; stage++) {
        if (p->functions[stage])
            ir_find_io_usage(p->functions[stage], &plan->usage[stage]);
    }
    plan->has_tessellation = has_tessellation;
    plan->has_geometry = has_geometry;
    plan->vertex_source =
        has_tessellation ? WAVEC_STAGE_TESSELLATION_EVALUATION : WAVEC_STAGE_VERTEX;
    plan->last = has_geometry ? WAVEC_STAGE_GEOMETRY : plan->vertex_source;
    choose_parameters(p, plan);
    stage_plan_invocations(p, plan);
    plan->is_ngg = chooses_ngg(p, plan);

    if (has_tessellation) {
        add_pair(p, WAVEC_HARDWARE_LS, vertex, WAVEC_HARDWARE_HS, control);
        stage_plan_tessellation(p, plan);
    }
    stage_plan_group(p, plan, add_last_shaders(p, plan));
}
