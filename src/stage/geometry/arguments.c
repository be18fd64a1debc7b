/* Where the stages before the rasteriser find their inputs when a wave starts.
 *
 * A shader that runs alone has its user SGPRs first. A merged or NGG shader has them from s8 on,
 * and the VGPRs of its second half before those of its first. docs/abi-geometry.md has the tables.
 * A VGPR is asked of the hardware only if something reads it. */
#include "stage/geometry/geometry.h"

enum { FIRST_MERGED_USER_SGPR = 8, VERTEX_VGPRS = 4 };

static bool is_merged(const stage_geometry *g)
{
    return stage_is_merged(g->chip, g->shader);
}

static bool feeds_control_shader(const stage_geometry *g)
{
    return g->shader->hardware_stage <= WAVEC_HARDWARE_HS;
}

static bool takes_prolog(const stage_geometry *g)
{
    return g->pipeline->state.flags & WAVEC_WITH_PROLOG &&
           stage_contains(g->shader, WAVEC_STAGE_VERTEX);
}

/* User SGPRs ----------------------------------------------------------------------------------- */

/* With its high half, which saves a move, and keeps what follows in aligned pairs. */
static stage_argument add_address(stage_geometry *g, wavec_input_kind kind)
{
    stage_interface *interface = g->stage.interface;
    stage_argument argument = stage_add_user_sgprs(&g->stage, kind, 0, 2);
    interface->user_sgprs[interface->user_sgpr_count - 1] =
        (wavec_input){WAVEC_INPUT_ADDRESS_HIGH, 0};
    return argument;
}

static void add_user_sgprs(stage_geometry *g)
{
    stage_lowering *s = &g->stage;
    bool has_prolog = takes_prolog(g), by_vertex = g->attributes.need_vertex;
    bool by_instance = g->attributes.need_instance;
    bool needs_base_vertex =
        has_prolog || by_vertex || stage_uses(s, IR_VERTEX_INDEX) || stage_uses(s, IR_BASE_VERTEX);
    bool needs_base_instance = has_prolog || by_instance || stage_uses(s, IR_INSTANCE_INDEX) ||
                               stage_uses(s, IR_BASE_INSTANCE);
    bool adds_layer = g->plan->adds_layer && g->shader->hardware_stage >= WAVEC_HARDWARE_VS;
    bool needs_view = count_ones(g->pipeline->state.view_mask) > 1 &&
                      (adds_layer || stage_uses(s, IR_VIEW_INDEX));
    bool needs_topology = g->plan->is_ngg && g->plan->adds_primitive_id &&
                          g->pipeline->state.flags & WAVEC_PROVOKING_LAST &&
                          !stage_count_rasterised_vertices(g->pipeline);

    if (!g->chip->has_architected_scratch)
        s->function->scratch_base_argument =
            stage_add_user_sgprs(s, WAVEC_INPUT_SCRATCH_ADDRESS, 0, 2) - 1;
    if (has_prolog || by_vertex || by_instance)
        g->vertex_buffers = add_address(g, WAVEC_INPUT_VERTEX_BUFFERS);
    if (g->shader->rings)
        g->rings = add_address(g, WAVEC_INPUT_RINGS);
    stage_add_resource_sgprs(s, has_prolog + needs_base_vertex + needs_base_instance + needs_view +
                                    needs_topology + stage_uses(s, IR_DRAW_INDEX));
    g->main_shader = stage_add_user_sgpr_if(s, has_prolog, WAVEC_INPUT_MAIN_SHADER);
    g->base_vertex = stage_add_user_sgpr_if(s, needs_base_vertex, WAVEC_INPUT_BASE_VERTEX);
    g->base_instance = stage_add_user_sgpr_if(s, needs_base_instance, WAVEC_INPUT_BASE_INSTANCE);
    g->draw_index = stage_add_user_sgpr_if(s, stage_uses(s, IR_DRAW_INDEX), WAVEC_INPUT_DRAW_INDEX);
    g->view_index = stage_add_user_sgpr_if(s, needs_view, WAVEC_INPUT_VIEW_INDEX);
    g->primitive_vertices =
        stage_add_user_sgpr_if(s, needs_topology, WAVEC_INPUT_PRIMITIVE_VERTICES);
}

/* System SGPRs --------------------------------------------------------------------------------- */

static void add_sgpr(stage_geometry *g, stage_system_sgpr sgpr, unsigned reg)
{
    g->sgprs[sgpr] = stage_add_argument(&g->stage, ISA_SGPR0 + reg, 4);
}

static void add_scratch_offset(stage_geometry *g, unsigned reg)
{
    g->stage.function->scratch_offset_argument =
        stage_add_argument(&g->stage, ISA_SGPR0 + reg, 4) - 1;
}

/* Past the lanes of each half, the wave's info has its ID in a legacy GS in bits 23:16, its index
 * in 27:24, and the number of waves in 31:28. An HS has none of these. */
static void add_merged_sgprs(stage_geometry *g)
{
    bool is_hs = feeds_control_shader(g);
    stage_system_sgpr gs_info = g->plan->is_ngg ? STAGE_GROUP_INFO : STAGE_GS_RING_OFFSET;
    add_sgpr(g, is_hs ? STAGE_PATCH_RING_OFFSET : gs_info, 2);
    add_sgpr(g, STAGE_WAVE_INFO, 3);
    add_sgpr(g, is_hs ? STAGE_FACTOR_RING_OFFSET : STAGE_PATCH_RING_OFFSET, 4);
    if (g->chip->has_architected_scratch)
        add_sgpr(g, is_hs ? STAGE_HS_WAVE_INDEX : STAGE_ATTRIBUTE_RING_OFFSET, 5);
    else
        add_scratch_offset(g, 5);
}

/* Returns the first free SGPR. */
static unsigned add_lone_sgprs(stage_geometry *g, unsigned next)
{
    bool evaluates = stage_contains(g->shader, WAVEC_STAGE_TESSELLATION_EVALUATION);
    switch (g->shader->hardware_stage) {
    case WAVEC_HARDWARE_HS:
        add_sgpr(g, STAGE_PATCH_RING_OFFSET, next++);
        add_sgpr(g, STAGE_FACTOR_RING_OFFSET, next++);
        break;
    case WAVEC_HARDWARE_ES:
        if (evaluates) {
            add_sgpr(g, STAGE_PATCH_RING_OFFSET, next);
            next += 2;
        }
        add_sgpr(g, STAGE_ES_RING_OFFSET, next++);
        break;
    case WAVEC_HARDWARE_GS:
        add_sgpr(g, STAGE_GS_RING_OFFSET, next++);
        add_sgpr(g, STAGE_GS_WAVE_ID, next++);
        break;
    default:
        if (evaluates) {
            add_sgpr(g, STAGE_PATCH_RING_OFFSET, next + 1);
            next += 2;
        }
    }
    add_scratch_offset(g, next);
    return next + 1;
}

void stage_add_geometry_arguments(stage_geometry *g)
{
    stage_lowering *s = &g->stage;
    if (is_merged(g)) {
        s->first_user_sgpr = FIRST_MERGED_USER_SGPR;
        g->details->vertex_vgpr = feeds_control_shader(g)        ? 2
                                  : g->chip->generation >= GFX12 ? 3
                                                                 : 5;
    }
    if (stage_merges_shaders(g->chip))
        s->extra_user_sgprs = STAGE_MAX_GRAPHICS_USER_SGPRS - STAGE_MAX_USER_SGPRS;
    add_user_sgprs(g);
    unsigned end = s->first_user_sgpr + s->interface->user_sgpr_count;
    if (is_merged(g))
        add_merged_sgprs(g);
    else
        end = add_lone_sgprs(g, end);
    s->interface->registers.sgprs = (uint16_t)end;
}

void stage_count_geometry_arguments(stage_geometry *g)
{
    /* A GS that runs alone is given all its VGPRs, and an evaluation shader at least three. */
    unsigned count = g->details->vertex_vgpr + 1u;
    if (feeds_control_shader(g))
        count += g->chip->generation < GFX11;
    else if (g->shader->hardware_stage == WAVEC_HARDWARE_GS && !is_merged(g))
        count = 8;
    else if (g->plan->has_tessellation && g->shader->stages)
        count += 2;
    count = MAX(count, highest_bit(g->details->vgprs_read | 1u) + 1);
    isa_register_count *registers = &g->stage.interface->registers;
    registers->vgprs = (uint16_t)MAX(registers->vgprs, count);
}

/* Values --------------------------------------------------------------------------------------- */

ir_value stage_read_sgpr(stage_geometry *g, stage_system_sgpr sgpr)
{
    return stage_read_argument(g->builder, g->sgprs[sgpr]);
}

ir_value stage_read_vgpr(stage_geometry *g, unsigned vgpr)
{
    if (!g->vgprs[vgpr])
        g->vgprs[vgpr] = stage_add_argument(&g->stage, ISA_VGPR0 + vgpr, 4);
    g->details->vgprs_read |= 1u << vgpr;
    return stage_read_argument(g->builder, g->vgprs[vgpr]);
}

static ir_value read_vertex_vgpr(stage_geometry *g, unsigned index)
{
    return stage_read_vgpr(g, g->details->vertex_vgpr + index);
}

ir_value stage_read_vgpr_bits(stage_geometry *g, unsigned vgpr, unsigned first, unsigned count)
{
    stage_read_vgpr(g, vgpr);
    return stage_read_bits(g->builder, g->vgprs[vgpr], first, count);
}

static unsigned find_instance_vgpr(const stage_geometry *g)
{
    isa_generation generation = g->chip->generation;
    unsigned index = generation >= GFX12     ? 1
                     : generation >= GFX10_1 ? 3
                                             : 1 + feeds_control_shader(g);
    return g->details->vertex_vgpr + index;
}

ir_value stage_read_wave_index(stage_geometry *g)
{
    ir_builder *b = g->builder;
    if (stage_is_one_wave(g))
        return ir_u32(b, 0);
    return feeds_control_shader(g) ? stage_read_bits(b, g->sgprs[STAGE_HS_WAVE_INDEX], 0, 3)
                                   : stage_read_bits(b, g->sgprs[STAGE_WAVE_INFO], 24, 4);
}

ir_value stage_read_thread_index(stage_geometry *g)
{
    ir_builder *b = g->builder;
    ir_value index;
    if (feeds_control_shader(g) && g->chip->generation < GFX11) {
        index = read_vertex_vgpr(g, 1);
    } else {
        ir_value lane = ir_build(b, ir_op_lane_id, 4, NULL, 0, (ir_imm){0});
        index = stage_scale_and_add(b, stage_read_wave_index(g), g->shader->wave_size, lane);
    }
    stage_assume_below(b, index, g->shader->launch.workgroup_size);
    return index;
}

ir_value stage_read_patch_index(stage_geometry *g)
{
    ir_value index =
        feeds_control_shader(g) ? stage_read_vgpr_bits(g, 1, 0, 8) : read_vertex_vgpr(g, 2);
    stage_assume_below(g->builder, index, UINT8_MAX + 1);
    return index;
}

ir_value stage_read_primitive_id(stage_geometry *g)
{
    return stage_read_vgpr(g, g->chip->generation >= GFX12 ? 1 : 2);
}

static ir_value read_own_primitive_id(stage_geometry *g)
{
    switch (g->current) {
    case WAVEC_STAGE_VERTEX: return read_vertex_vgpr(g, 2);
    case WAVEC_STAGE_TESSELLATION_CONTROL: return stage_read_vgpr(g, 0);
    case WAVEC_STAGE_TESSELLATION_EVALUATION: return read_vertex_vgpr(g, 3);
    default: return stage_read_primitive_id(g);
    }
}

static ir_value read_invocation_id(stage_geometry *g)
{
    if (g->current == WAVEC_STAGE_TESSELLATION_CONTROL)
        return g->plan->tessellation.output_vertices == 1 ? ir_u32(g->builder, 0)
                                                          : stage_read_vgpr_bits(g, 1, 8, 5);
    if (g->plan->group.invocations == 1)
        return ir_u32(g->builder, 0);
    if (g->chip->generation >= GFX12)
        return stage_read_vgpr_bits(g, 0, 27, 5);
    if (g->chip->generation >= GFX10_1)
        return stage_read_vgpr_bits(g, 3, 0, 5);
    ir_value id = stage_read_vgpr(g, is_merged(g) ? 3 : 7);
    stage_assume_below(g->builder, id, g->plan->group.invocations);
    return id;
}

static ir_value read_view_index(stage_geometry *g)
{
    uint32_t views = g->pipeline->state.view_mask;
    if (!g->view_index)
        return ir_u32(g->builder, views ? lowest_bit(views) : 0);
    ir_value index = stage_read_argument(g->builder, g->view_index);
    stage_assume_below(g->builder, index, highest_bit(views) + 1);
    return index;
}

static ir_value add_base(stage_geometry *g, unsigned vgpr, stage_argument base)
{
    ir_value index = stage_read_vgpr(g, vgpr);
    return ir_binary(g->builder, ir_op_iadd, index, stage_read_argument(g->builder, base));
}

ir_value stage_read_system_value(stage_geometry *g, ir_system_value_kind kind)
{
    ir_builder *b = g->builder;
    const stage_tessellation_plan *t = &g->plan->tessellation;
    bool is_control = g->current == WAVEC_STAGE_TESSELLATION_CONTROL;
    switch (kind) {
    case IR_VERTEX_INDEX: return add_base(g, g->details->vertex_vgpr, g->base_vertex);
    case IR_INSTANCE_INDEX: return add_base(g, find_instance_vgpr(g), g->base_instance);
    case IR_BASE_VERTEX: return stage_read_argument(b, g->base_vertex);
    case IR_BASE_INSTANCE: return stage_read_argument(b, g->base_instance);
    case IR_DRAW_INDEX: return stage_read_argument(b, g->draw_index);
    case IR_VIEW_INDEX: return read_view_index(g);
    case IR_PRIMITIVE_ID: return read_own_primitive_id(g);
    case IR_INVOCATION_ID: return read_invocation_id(g);
    case IR_PATCH_VERTICES: return ir_u32(b, is_control ? t->input_vertices : t->output_vertices);
    case IR_TESS_COORD_U:
    case IR_TESS_COORD_V: return read_vertex_vgpr(g, kind - IR_TESS_COORD_U);
    default:
        fail_with(b->function->arena->failure, WAVEC_INVALID_INPUT,
                  "the shader reads a built-in that its stage does not have");
    }
}

/* Attributes ----------------------------------------------------------------------------------- */

static uint8_t sgpr_of(const stage_geometry *g, stage_argument argument)
{
    if (!argument)
        return STAGE_NO_REGISTER;
    return (uint8_t)(g->stage.function->arguments.items[argument - 1].reg - ISA_SGPR0);
}

static void take_from_prolog(stage_geometry *g)
{
    stage_prolog_inputs inputs = {
        .buffer_table = sgpr_of(g, g->vertex_buffers),
        .main_shader = sgpr_of(g, g->main_shader),
        .base_vertex = sgpr_of(g, g->base_vertex),
        .base_instance = sgpr_of(g, g->base_instance),
        .wave_info = sgpr_of(g, g->sgprs[STAGE_WAVE_INFO]),
        .vertex_id = g->details->vertex_vgpr,
        .instance_id = (uint8_t)find_instance_vgpr(g),
    };
    g->details->vgprs_read |= 1u << inputs.instance_id;
    g->stage.interface->registers.vgprs = g->details->vertex_vgpr + VERTEX_VGPRS;
    stage_take_attributes(g->builder, &g->attributes, &g->stage, &inputs, g->shader);
}

void stage_read_attributes(stage_geometry *g)
{
    ir_builder *b = g->builder;
    if (takes_prolog(g)) {
        take_from_prolog(g);
        return;
    }
    stage_vertex_indices from = {0};
    if (g->vertex_buffers)
        from.buffer_table = stage_read_argument(b, g->vertex_buffers);
    if (g->attributes.need_vertex)
        from.vertex_index = stage_read_system_value(g, IR_VERTEX_INDEX);
    if (g->attributes.need_instance) {
        from.instance = stage_read_vgpr(g, find_instance_vgpr(g));
        from.base_instance = stage_read_argument(b, g->base_instance);
    }
    stage_fetch_attributes(b, &g->attributes, &from);
}
