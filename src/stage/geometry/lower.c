/* Build a hardware shader from the one or two stages before the rasteriser that it runs.
 *
 * Each kind of shader has an outline, which says which lanes run what and where the waves meet. The
 * stages are spliced into it. On the way their inputs become loads, and their outputs are collected
 * for the outline to store or export. Only a control shader stores its own as it goes.
 *
 * Requires: the pipeline planned; no dead code in its functions, or it counts as a use.
 * Ensures:  as for a compute shader, and no input, output or emission is left.
 * Cost:     one look at each instruction, and one splice.
 */
#include "stage/geometry/geometry.h"

static ir_value load_input(stage_geometry *g, const ir_inst *inst, const ir_value *srcs)
{
    ir_builder *b = g->builder;
    if (g->current == WAVEC_STAGE_VERTEX)
        return stage_read_attribute(b, &g->attributes, inst);
    ir_value word = g->current == WAVEC_STAGE_GEOMETRY
                        ? stage_load_geometry_input(g, inst->imm.io, srcs)
                        : stage_load_evaluation_input(g, inst->imm.io, srcs);
    return ir_extract(b, word, 0, inst->size);
}

static void collect_output(stage_geometry *g, ir_io io, ir_value value)
{
    if (!ir_is(g->stage.function, value, ir_op_undef))
        g->outputs[io.slot][io.component] = ir_any_extend(g->builder, value);
}

/* Vertices past the declared number would land in another invocation's memory. */
static void emit_vertex(stage_geometry *g, ir_value index, ir_value index_in_strip)
{
    ir_builder *b = g->builder;
    ir_value fits = ir_binary_imm(b, ir_op_ult, index, g->plan->group.max_emitted);
    uint64_t always = true;
    bool is_known = ir_match_const(b->function, fits, &always);
    if (!is_known)
        ir_begin_if(b, fits);
    if (always && g->plan->is_ngg)
        stage_emit_to_lds(g, index, index_in_strip);
    else if (always)
        stage_emit_to_ring(g, index);
    if (!is_known)
        ir_end(b);
    memset(g->outputs, 0, sizeof g->outputs);
}

static ir_value lower(ir_builder *b, const ir_inst *inst, const ir_value *srcs, void *user)
{
    stage_geometry *g = user;
    if (inst->op == ir_op_system_value)
        return stage_read_system_value(g, inst->imm.index);
    if (g->current == WAVEC_STAGE_TESSELLATION_CONTROL)
        return stage_lower_control_inst(g, inst, srcs);
    switch (inst->op) {
    case ir_op_input: return load_input(g, inst, srcs);
    case ir_op_store_output: collect_output(g, inst->imm.io, srcs[2]); return IR_NONE;
    case ir_op_emit_vertex: emit_vertex(g, srcs[0], srcs[1]); return IR_NONE;
    case ir_op_end_primitive:
        if (!g->plan->is_ngg)
            stage_cut_strip(g);
        return IR_NONE;
    default: return stage_lower_resources(b, inst, srcs, &g->stage);
    }
}

void stage_run(stage_geometry *g, wavec_stage stage)
{
    ir_builder *b = g->builder;
    if (stage == WAVEC_STAGE_GEOMETRY)
        memset(g->outputs, 0, sizeof g->outputs);
    g->current = stage;
    if (!stage_contains(g->shader, stage))
        return;
    if (stage == WAVEC_STAGE_VERTEX)
        stage_read_attributes(g);
    ir_splice(b, g->pipeline->functions[stage], lower, g);
    if (!b->reachable)
        fail_with(b->function->arena->failure, WAVEC_UNSUPPORTED, "the shader never ends");
}

void stage_begin_half(stage_geometry *g, unsigned half, bool is_in_every_wave)
{
    ir_builder *b = g->builder;
    ir_value count = ir_binary_imm(b, ir_op_ushr, stage_read_sgpr(g, STAGE_WAVE_INFO), 8 * half);
    ir_begin_if(b, stage_lanes_below(b, count, is_in_every_wave));
}

static void build_vertex_shader(stage_geometry *g)
{
    stage_run(g, g->plan->vertex_source);
    if (g->plan->adds_primitive_id)
        g->outputs[IR_IO_PRIMITIVE_ID][0] = stage_read_system_value(g, IR_PRIMITIVE_ID);
    stage_export_vertex(g);
}

static void build_outline(stage_geometry *g)
{
    bool has_geometry = g->plan->has_geometry;
    switch (g->shader->hardware_stage) {
    case WAVEC_HARDWARE_LS:
    case WAVEC_HARDWARE_HS: stage_build_tessellation_control(g); break;
    case WAVEC_HARDWARE_ES: stage_feed_geometry(g); break;
    case WAVEC_HARDWARE_GS: stage_build_legacy_gs(g); break;
    case WAVEC_HARDWARE_VS:
        (has_geometry ? stage_build_copy_shader : build_vertex_shader)(g);
        break;
    default: (has_geometry ? stage_build_ngg_gs : stage_build_passthrough)(g); break;
    }
}

static isa_launch choose_launch(const stage_geometry *g)
{
    const stage_tessellation_plan *t = &g->plan->tessellation;
    isa_launch launch = {
        .chip = g->chip,
        .wave_size = g->shader->wave_size,
        .workgroup_size = g->shader->wave_size,
        .has_partial_waves = true,
        .starts_without_exec = stage_is_merged(g->chip, g->shader),
    };
    if (g->shader->hardware_stage <= WAVEC_HARDWARE_HS) {
        uint32_t vertices = launch.starts_without_exec ? MAX(t->input_vertices, t->output_vertices)
                            : g->shader->hardware_stage == WAVEC_HARDWARE_LS ? t->input_vertices
                                                                             : t->output_vertices;
        launch.workgroup_size = t->patches * vertices;
        launch.lds_bytes = t->lds_bytes;
    } else if (launch.starts_without_exec) {
        launch.workgroup_size = g->plan->group.threads;
        launch.lds_bytes = g->plan->group.lds_bytes;
    }
    launch.workgroup_size = align_up(launch.workgroup_size, launch.wave_size);
    return launch;
}

static uint32_t find_rings(const stage_geometry *g)
{
    const stage_geometry_plan *plan = g->plan;
    bool evaluates = stage_contains(g->shader, WAVEC_STAGE_TESSELLATION_EVALUATION);
    uint32_t rings = evaluates ? 1u << WAVEC_RING_PATCHES : 0;
    switch (g->shader->hardware_stage) {
    case WAVEC_HARDWARE_HS: return 1u << WAVEC_RING_TESS_FACTORS | 1u << WAVEC_RING_PATCHES;
    case WAVEC_HARDWARE_ES: return rings | 1u << WAVEC_RING_ES_WRITE;
    case WAVEC_HARDWARE_GS:
        rings |= stage_merges_shaders(g->chip) ? 0 : 1u << WAVEC_RING_ES_READ;
        return rings | 1u << WAVEC_RING_GS_WRITE;
    case WAVEC_HARDWARE_VS: return plan->has_geometry ? 1u << WAVEC_RING_GS_READ : rings;
    case WAVEC_HARDWARE_NGG:
        if (stage_has_attribute_ring(g->chip) && plan->parameter_count)
            rings |= 1u << WAVEC_RING_ATTRIBUTES;
        return rings;
    default: return 0;
    }
}

/* One shader has one mode. Keeping denormals does a stage no harm unless it asks for flushing. */
static void take_sources(stage_geometry *g)
{
    ir_function *f = g->stage.function;
    unsigned count = 0;
    for (uint32_t stages = g->shader->stages; stages; stages &= stages - 1) {
        const ir_function *source = g->pipeline->functions[lowest_bit(stages)];
        float_mode mode = source->float_mode;
        if (count) {
            if (mode.round32 != f->float_mode.round32 ||
                mode.round16_64 != f->float_mode.round16_64)
                fail_with(f->arena->failure, WAVEC_UNSUPPORTED,
                          "stages that %s merges into one shader must round alike", g->chip->name);
            mode.keep_denormals32 |= f->float_mode.keep_denormals32;
            mode.keep_denormals16_64 |= f->float_mode.keep_denormals16_64;
        }
        f->float_mode = mode;
        f->robust_buffers |= source->robust_buffers;
        g->stage.sources[count++] = source;
    }
}

void stage_lower_geometry(stage_pipeline *p, stage_shader *shader, const stage_options *options,
                          ir_function *f, stage_interface *interface)
{
    *interface = (stage_interface){
        .user_sgprs = ARENA_NEW(f->arena, wavec_input, STAGE_MAX_GRAPHICS_USER_SGPRS),
    };
    ir_builder builder;
    ir_builder_init(&builder, f);
    stage_geometry g = {
        .stage = {.function = f, .options = options, .interface = interface},
        .builder = &builder,
        .pipeline = p,
        .plan = p->layouts,
        .chip = p->chip,
        .shader = shader,
        .details = shader->details = ARENA_ZEROED(p->arena, stage_geometry_details, 1),
    };
    shader->launch = choose_launch(&g);
    shader->rings = find_rings(&g);
    f->workgroup_size[0] = shader->launch.workgroup_size;
    f->shared_bytes = shader->launch.lds_bytes;

    take_sources(&g);
    stage_survey(&g.stage);
    if (stage_contains(shader, WAVEC_STAGE_VERTEX))
        stage_survey_attributes(&g.attributes, p);
    stage_add_geometry_arguments(&g);
    build_outline(&g);
    stage_count_geometry_arguments(&g);
    f->is_legal = f->expand;
}
