/* Lower a fragment shader to a pixel shader of the hardware. docs/abi-fragment.md has the result.
 *
 * Requires: the form of ir/graphics.h, without dead code.
 * Ensures:  only the operations of ir/pixel.h and exports are left of it; the arguments are set.
 * Cost:     three looks at each instruction, and one rewrite. */
#include "ir/append.h"
#include "stage/fragment/fragment.h"

enum {
    PERSPECTIVE_INPUTS = (1 << ISA_LINEAR_SAMPLE) - 1,
    INTERPOLATION_INPUTS = (1 << ISA_POS_X) - 1
};

static bool has_flag(const fragment_lowering *l, wavec_graphics_flag flag)
{
    return l->pipeline->state.flags & flag;
}

/* Returns whether the shader needs the positions of samples. */
static bool survey_inputs_and_outputs(fragment_lowering *l)
{
    bool names_samples = false;
    ARRAY_EACH (const ir_inst, inst, &l->source->insts) {
        if (inst->op == ir_op_interpolate) {
            stage_survey_interpolation(l, inst->imm.io);
            names_samples |= inst->imm.io.place == IR_AT_SAMPLE;
        } else if (inst->op == ir_op_store_output) {
            stage_survey_output(l, inst->imm.io);
        } else if (inst->op == ir_op_keep_lanes) {
            l->shader->linkage.outputs.kills = true;
        }
    }
    return names_samples;
}

static void plan_exports(fragment_lowering *l)
{
    fragment_shader *shader = l->shader;
    l->exit_flags = IR_LANES_MAY_VANISH;
    if (shader->has_epilog)
        return;
    stage_plan_exports(l->pipeline->arena->failure, l->chip, &shader->linkage.outputs,
                       l->pipeline->state.color, &shader->plan);
    if (!shader->plan.color_formats)
        l->exit_flags |= IR_LANES_END_IN_DEPTH;
}

/* Stores must happen though the depth test fails, unless the shader has asked for it first. */
static uint32_t choose_depth_control(const fragment_lowering *l)
{
    const isa_chip *chip = l->chip;
    const ir_graphics *modes = l->source->graphics;
    bool is_late = l->writes_memory && !modes->early_tests;
    return isa_field_bits(chip, ISA_KILL_ENABLE, l->shader->linkage.outputs.kills) |
           isa_field_bits(chip, ISA_Z_ORDER, is_late ? ISA_LATE_Z : ISA_EARLY_Z_THEN_LATE_Z) |
           isa_field_bits(chip, ISA_DEPTH_BEFORE_SHADER, modes->early_tests) |
           isa_field_bits(chip, ISA_EXEC_ON_HIER_FAIL, l->writes_memory) |
           isa_field_bits(chip, ISA_EXEC_ON_NOOP, l->writes_memory) |
           isa_field_bits(chip, ISA_CONSERVATIVE_Z_EXPORT, modes->depth_promise) |
           isa_field_bits(chip, ISA_PRE_SHADER_DEPTH_COVERAGE_ENABLE, modes->post_depth_coverage);
}

static void add_sgprs(fragment_lowering *l, bool names_samples)
{
    stage_lowering *s = &l->stage;
    ir_function *f = s->function;
    bool has_view = stage_uses(s, IR_VIEW_INDEX) && l->pipeline->state.view_mask;
    bool has_epilog = l->shader->has_epilog;
    if (!l->chip->has_architected_scratch)
        f->scratch_base_argument = stage_add_user_sgprs(s, WAVEC_INPUT_SCRATCH_ADDRESS, 0, 2) - 1;
    stage_add_resource_sgprs(s, has_view + names_samples + l->needs_topology + has_epilog);
    l->view_index = stage_add_user_sgpr_if(s, has_view, WAVEC_INPUT_VIEW_INDEX);
    l->sample_positions = stage_add_user_sgpr_if(s, names_samples, WAVEC_INPUT_SAMPLE_POSITIONS);
    l->primitive_vertices =
        stage_add_user_sgpr_if(s, l->needs_topology, WAVEC_INPUT_PRIMITIVE_VERTICES);
    l->epilog = stage_add_user_sgpr_if(s, has_epilog, WAVEC_INPUT_EPILOG);

    unsigned next = ISA_SGPR0 + s->interface->user_sgpr_count;
    l->primitive_mask = stage_add_argument(s, next++, 4);
    if (l->shader->reads_provoking_vertex)
        l->provoking_vertices = stage_add_argument(s, next++, 4);
    if (!l->chip->has_architected_scratch)
        f->scratch_offset_argument = stage_add_argument(s, next++, 4) - 1;
    s->interface->registers.sgprs = (uint16_t)(next - ISA_SGPR0);
}

/* The hardware hangs unless it interpolates something, and needs perspective to work out W. */
static void add_vgprs(fragment_lowering *l)
{
    uint32_t *inputs = &l->shader->pixel_inputs;
    if (!(*inputs & (*inputs >> ISA_POS_W & 1 ? PERSPECTIVE_INPUTS : INTERPOLATION_INPUTS)))
        *inputs |= 1u << ISA_PERSP_CENTER;
    unsigned next = ISA_VGPR0;
    for (uint32_t rest = *inputs; rest; rest &= rest - 1) {
        isa_pixel_input input = lowest_bit(rest);
        l->pixel_input[input] = stage_add_argument(&l->stage, next++, 4);
        for (unsigned i = 1; i < isa_pixel_input_vgprs(input); i++)
            stage_add_argument(&l->stage, next++, 4);
    }
    l->stage.interface->registers.vgprs = (uint16_t)(next - ISA_VGPR0);
}

static ir_value lower(ir_builder *b, const ir_inst *inst, const ir_value *srcs, void *user)
{
    fragment_lowering *l = user;
    switch (inst->op) {
    case ir_op_system_value: return stage_read_built_in(l, b, inst->imm.index);
    case ir_op_input:
    case ir_op_interpolate: return stage_read_varying(l, b, inst, srcs);
    case ir_op_store_output: stage_keep_output(l, inst->imm.io, srcs[2]); return IR_NONE;
    case ir_op_keep_lanes: l->survivors = srcs[0]; return IR_NONE;
    default: return stage_lower_resources(b, inst, srcs, &l->stage);
    }
}

static void build(fragment_lowering *l, ir_function *f)
{
    ir_builder b;
    ir_builder_init_in(&b, f, f->scratch, l->source->insts.count + 32);
    l->covered = l->needs_quads ? ir_build(&b, ir_op_whole_quads, IR_BOOL, NULL, 0, (ir_imm){0})
                                : ir_bool(&b, true);
    stage_prepare_interpolation(l, &b);
    ir_splice(&b, l->source, lower, l);
    f->is_legal = f->expand;
    if (!b.reachable)
        return;
    if (l->shader->has_epilog)
        stage_jump_to_epilog(l, &b);
    else
        stage_export_outputs(l, &b);
}

static void describe_launch(const fragment_lowering *l, stage_shader *shader)
{
    const fragment_linkage *linkage = &l->shader->linkage;
    shader->launch = (isa_launch){
        .chip = l->chip,
        .wave_size = shader->wave_size,
        .workgroup_size = shader->wave_size,
        .has_partial_waves = true,
        .is_pixel_shader = true,
        .pixel_inputs = linkage->attribute_count,
    };
    shader->details = l->shader;
    memcpy(&shader->linkage, linkage, sizeof *linkage);
    if (l->shader->has_epilog)
        stage_count_input_registers(
            &(stage_interface){.registers = stage_count_epilog_registers(&linkage->outputs)},
            &l->stage.interface->registers);
}

void stage_lower_fragment(stage_pipeline *p, stage_shader *shader, const stage_options *options,
                          ir_function *f, stage_interface *interface)
{
    ir_function *source = p->functions[WAVEC_STAGE_FRAGMENT];
    unsigned user_sgprs =
        p->chip->generation >= GFX9 ? STAGE_MAX_GRAPHICS_USER_SGPRS : STAGE_MAX_USER_SGPRS;
    *interface = (stage_interface){.user_sgprs = ARENA_NEW(f->arena, wavec_input, user_sgprs)};
    fragment_lowering l = {
        .stage = {.function = f, .options = options, .interface = interface, .sources = {source}},
        .pipeline = p,
        .chip = p->chip,
        .source = source,
        .shader = ARENA_ZEROED(f->arena, fragment_shader, 1),
    };
    l.stage.extra_user_sgprs = (uint8_t)(user_sgprs - STAGE_MAX_USER_SGPRS);
    l.shader->shades_samples =
        source->graphics->shades_samples || has_flag(&l, WAVEC_SAMPLE_SHADING);
    fragment_linkage *linkage = &l.shader->linkage;
    l.shader->has_epilog = has_flag(&l, WAVEC_WITH_EPILOG);
    linkage->epilog_wave_size = l.shader->has_epilog ? (uint8_t)shader->wave_size : 0;
    f->float_mode = source->float_mode;

    bool names_samples = survey_inputs_and_outputs(&l);
    plan_exports(&l);
    stage_arrange_lanes(&l);
    linkage->outputs.depth_control = choose_depth_control(&l);
    stage_survey(&l.stage);
    stage_survey_built_ins(&l);
    add_sgprs(&l, names_samples);
    add_vgprs(&l);
    build(&l, f);
    describe_launch(&l, shader);
}
