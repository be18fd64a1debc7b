/* NGG shaders, which export their primitives as well as their vertices, one of each to a lane.
 *
 * Without a geometry shader the primitives pass through as the hardware packed them.
 *
 * With one, each invocation has room in LDS for all that it may emit, and a word of flags for each
 * vertex. Afterwards each lane looks at one such place. The vertices that are there get consecutive
 * indices, and the lane with that index exports the vertex and the primitive that it completes. A
 * strip's vertices stay neighbours, so the primitive's other indices are the ones just before.
 * If every invocation is sure to fill all its room, each place is its own index. */
#include "stage/geometry/geometry.h"

enum {
    MESSAGE_ALLOCATE = 9,
    ALLOCATED_PRIMITIVES_SHIFT = 12,
    MAX_WAVES = 8,

    IS_ODD = 1 << 0, /* within its strip */
    IS_EMITTED = 1 << 1,
    COMPLETES_PRIMITIVE = 1 << 2,
    SOURCE_SHIFT = 8 /* a compacted vertex has its place above its flags */
};

static const uint32_t null_primitive = 1u << 31;

static unsigned count_index_bits(const stage_geometry *g)
{
    return g->chip->generation >= GFX12 ? 9 : 10;
}

static void export_primitive(ir_builder *b, ir_value packed)
{
    stage_export(b, (ir_export){.target = STAGE_EXPORT_PRIMITIVE, .done = true},
                 (ir_value[4]){packed});
}

static stage_address locate_word(ir_builder *b, uint32_t array, ir_value index)
{
    return (stage_address){stage_scale_and_add(b, index, 4, IR_NONE), array, 4};
}

/* Passthrough ---------------------------------------------------------------------------------- */

/* The wave is the whole workgroup, and has its count of primitives in its second byte already. */
static void allocate_for_wave(stage_geometry *g)
{
    ir_builder *b = g->builder;
    ir_value info = stage_read_sgpr(g, STAGE_WAVE_INFO);
    ir_value vertices = ir_binary_imm(b, ir_op_and, info, 0xff);
    ir_value primitives = ir_binary_imm(b, ir_op_and, info, 0xff00);
    stage_send_message(
        b, MESSAGE_ALLOCATE,
        stage_scale_and_add(b, primitives, 1 << (ALLOCATED_PRIMITIVES_SHIFT - 8), vertices));
}

static ir_value read_provoking_vertex(stage_geometry *g)
{
    ir_builder *b = g->builder;
    uint32_t bits = count_index_bits(g);
    if (!(g->pipeline->state.flags & WAVEC_PROVOKING_LAST))
        return stage_read_vgpr_bits(g, 0, 0, 8);
    if (!g->primitive_vertices)
        return stage_read_vgpr_bits(g, 0, (g->plan->group.primitive_vertices - 1) * bits, 8);
    ir_value count = stage_read_argument(b, g->primitive_vertices);
    ir_value first_bit = stage_scale_and_add(b, count, bits, ir_u32(b, -bits));
    return ir_ternary(b, ir_op_ubfe, stage_read_vgpr(g, 0), first_bit, ir_u32(b, 8));
}

/* It travels with the provoking vertex, which the hardware is told to give no other primitive. */
static void pass_primitive_id(stage_geometry *g)
{
    ir_builder *b = g->builder;
    ir_value vertex = read_provoking_vertex(g);
    ir_value id = stage_read_primitive_id(g);
    if (stage_has_attribute_ring(g->chip))
        stage_store_parameter(g, stage_locate_parameters(g, vertex), IR_IO_PRIMITIVE_ID,
                              (ir_value[4]){id});
    else
        stage_store_lds(b, locate_word(b, 0, vertex), id);
}

void stage_build_passthrough(stage_geometry *g)
{
    ir_builder *b = g->builder;
    const stage_geometry_plan *plan = g->plan;
    bool has_ring = stage_has_attribute_ring(g->chip);
    bool passes_id = plan->adds_primitive_id && !plan->has_tessellation;
    /* GFX11 holds the export back until the ID is stored, and the vertices would wait as well. */
    bool is_late = passes_id && has_ring && g->chip->generation < GFX12;
    if (!has_ring)
        allocate_for_wave(g);
    else if (plan->parameter_count)
        stage_locate_parameters(g, IR_NONE); /* once, for both halves */

    stage_begin_half(g, 1, true);
    if (passes_id)
        pass_primitive_id(g);
    if (!is_late)
        export_primitive(b, stage_read_vgpr(g, 0));
    ir_end(b);
    if (passes_id && !has_ring)
        stage_synchronise_lds(b, IR_SCOPE_WORKGROUP);

    stage_begin_half(g, 0, true);
    stage_run(g, plan->vertex_source);
    ir_value *id = &g->outputs[IR_IO_PRIMITIVE_ID][0];
    if (passes_id && !has_ring)
        *id = stage_load_lds(b, locate_word(b, 0, stage_read_thread_index(g)));
    else if (plan->adds_primitive_id && !passes_id)
        *id = stage_read_system_value(g, IR_PRIMITIVE_ID);
    stage_export_vertex(g);
    ir_end(b);
    if (!is_late)
        return;
    stage_begin_half(g, 1, true);
    export_primitive(b, stage_read_vgpr(g, 0));
    ir_end(b);
}

/* Geometry ------------------------------------------------------------------------------------- */

static ir_value select_bits(ir_builder *b, ir_value condition, ir_value bits, uint32_t otherwise)
{
    return ir_ternary(b, ir_op_select, condition, bits, ir_u32(b, otherwise));
}

static ir_value has_flag(ir_builder *b, ir_value flags, uint32_t flag)
{
    return ir_binary_imm(b, ir_op_ine, ir_binary_imm(b, ir_op_and, flags, flag), 0);
}

static stage_address locate_vertex(stage_geometry *g, ir_value place)
{
    const stage_group_plan *group = &g->plan->group;
    return (stage_address){stage_scale_and_add(g->builder, place, group->emitted_stride, IR_NONE),
                           group->emitted_start, 4};
}

void stage_emit_to_lds(stage_geometry *g, ir_value index, ir_value index_in_strip)
{
    ir_builder *b = g->builder;
    const stage_group_plan *group = &g->plan->group;
    ir_value place = stage_scale_and_add(b, stage_read_thread_index(g), group->max_emitted, index);
    stage_address at = locate_vertex(g, place);
    g->sure_emissions += b->open.count == 1; /* in no construct but the half's own `if` */
    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++) {
        for (unsigned left = group->emitted[slot]; left; left &= left - 1, at.offset += 4) {
            if (g->outputs[slot][lowest_bit(left)])
                stage_store_lds(b, at, g->outputs[slot][lowest_bit(left)]);
        }
    }
    uint32_t earlier = stage_count_rasterised_vertices(g->pipeline) - 1;
    ir_value completes = ir_binary_imm(b, ir_op_uge, index_in_strip, earlier);
    ir_value flags =
        select_bits(b, completes, ir_u32(b, IS_EMITTED | COMPLETES_PRIMITIVE), IS_EMITTED);
    if (earlier == 2)
        flags = ir_binary(b, ir_op_or, flags, ir_binary_imm(b, ir_op_and, index_in_strip, IS_ODD));
    stage_store_lds(b, locate_word(b, group->flags_start, place), flags);
}

typedef struct vertex_counts {
    ir_value before, total; /* in earlier waves, and in all */
} vertex_counts;

/* The first lanes take a wave's count each, and one sum finds both figures, in its two halves. */
static vertex_counts count_across_waves(stage_geometry *g, ir_value own)
{
    ir_builder *b = g->builder;
    if (stage_is_one_wave(g))
        return (vertex_counts){ir_u32(b, 0), own};
    uint32_t counts = g->plan->group.counts_start;
    ir_value wave = stage_read_wave_index(g);
    ir_value lane = ir_build(b, ir_op_lane_id, 4, NULL, 0, (ir_imm){0});
    ir_begin_if(b, stage_lanes_below(b, ir_u32(b, 1), true));
    stage_store_lds(b, locate_word(b, counts, wave), own);
    ir_end(b);
    stage_synchronise_lds(b, IR_SCOPE_WORKGROUP);

    ir_value waves = stage_read_bits(b, g->sgprs[STAGE_WAVE_INFO], 28, 4), none = ir_u32(b, 0);
    ir_begin_if(b, stage_lanes_below(b, waves, true));
    ir_value loaded = stage_load_lds(b, locate_word(b, counts, lane));
    ir_end(b);
    ir_value count = ir_phi(b, (ir_value[]){loaded, none}, 2);
    ir_value earlier = select_bits(b, ir_binary(b, ir_op_ult, lane, wave), count, 0);
    ir_value both = stage_scale_and_add(b, earlier, 1 << 16, count);
    ir_imm sum = {0};
    sum.reduce.op = ir_op_iadd;
    sum.reduce.cluster = MAX_WAVES;
    both = ir_unary(b, ir_op_read_first, ir_build(b, ir_op_reduce, 4, &both, 1, sum));
    return (vertex_counts){ir_binary_imm(b, ir_op_ushr, both, 16),
                           ir_binary_imm(b, ir_op_and, both, UINT16_MAX)};
}

/* Leaves each index's place and flags in LDS. Returns how many vertices there are. */
static ir_value compact_vertices(stage_geometry *g)
{
    ir_builder *b = g->builder;
    const stage_group_plan *group = &g->plan->group;
    ir_value place = stage_read_thread_index(g);
    ir_value flags = stage_load_lds(b, locate_word(b, group->flags_start, place));
    ir_value is_there = ir_binary_imm(b, ir_op_ine, flags, 0);
    ir_value lanes = ir_unary(b, ir_op_ballot, is_there);
    vertex_counts counts = count_across_waves(g, ir_unary(b, ir_op_bit_count, lanes));

    ir_begin_if(b, is_there);
    ir_value index = ir_binary(b, ir_op_iadd, ir_unary(b, ir_op_count_below, lanes), counts.before);
    ir_value source = stage_scale_and_add(b, place, 1 << SOURCE_SHIFT, flags);
    stage_store_lds(b, locate_word(b, group->sources_start, index), source);
    ir_end(b);
    return counts.total;
}

/* An odd triangle of a strip swaps the two vertices that do not provoke, to keep its winding. */
static ir_value pack_primitive(stage_geometry *g, ir_value last, ir_value flags)
{
    ir_builder *b = g->builder;
    uint32_t count = stage_count_rasterised_vertices(g->pipeline);
    uint32_t field = 1u << count_index_bits(g), ones = 0, steps_back = 0;
    for (uint32_t i = 0; i < count; i++) {
        ones = ones * field + 1;
        steps_back = steps_back * field + i;
    }
    ir_value packed = stage_scale_and_add(b, last, ones, ir_u32(b, -steps_back));
    if (count == 3) {
        uint32_t first = g->pipeline->state.flags & WAVEC_PROVOKING_LAST ? 1 : field;
        ir_value swap = ir_u32(b, first - first * field);
        packed =
            ir_binary(b, ir_op_iadd, packed, select_bits(b, has_flag(b, flags, IS_ODD), swap, 0));
    }
    return select_bits(b, has_flag(b, flags, COMPLETES_PRIMITIVE), packed, null_primitive);
}

static void export_emitted(stage_geometry *g, ir_value index, ir_value place, ir_value flags)
{
    ir_builder *b = g->builder;
    const stage_group_plan *group = &g->plan->group;
    stage_address at = locate_vertex(g, place);
    memset(g->outputs, 0, sizeof g->outputs);
    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++) {
        for (unsigned left = group->emitted[slot]; left; left &= left - 1, at.offset += 4)
            g->outputs[slot][lowest_bit(left)] = stage_load_lds(b, at);
    }
    export_primitive(b, pack_primitive(g, index, flags));
    stage_export_vertex(g);
}

/* GFX10.1 hangs on a workgroup that exports nothing. It gets a primitive whose NaNs cull it. */
static void export_placeholder(stage_geometry *g, ir_value total)
{
    ir_builder *b = g->builder;
    ir_value thread = stage_read_thread_index(g), nan = ir_u32(b, UINT32_MAX);
    ir_begin_if(b, ir_binary_imm(b, ir_op_ieq, ir_binary(b, ir_op_or, thread, total), 0));
    export_primitive(b, ir_u32(b, 0));
    stage_export(b, (ir_export){.target = STAGE_EXPORT_POSITION, .done = true},
                 (ir_value[]){nan, nan, nan, nan});
    ir_end(b);
}

static void allocate_for_group(stage_geometry *g, ir_value count)
{
    ir_builder *b = g->builder;
    if (!stage_is_one_wave(g))
        ir_begin_if(b, ir_binary_imm(b, ir_op_ieq, stage_read_wave_index(g), 0));
    stage_send_message(b, MESSAGE_ALLOCATE,
                       ir_binary_imm(b, ir_op_imul, count, 1 << ALLOCATED_PRIMITIVES_SHIFT | 1));
    if (!stage_is_one_wave(g))
        ir_end(b);
}

static void export_all(stage_geometry *g)
{
    ir_builder *b = g->builder;
    ir_value thread = stage_read_thread_index(g);
    ir_value total = stage_read_bits(b, g->sgprs[STAGE_GROUP_INFO], 12, 9);
    allocate_for_group(g, total);
    stage_synchronise_lds(b, IR_SCOPE_WORKGROUP);
    ir_begin_if(b, ir_binary(b, ir_op_ult, thread, total));
    export_emitted(g, thread, thread,
                   stage_load_lds(b, locate_word(b, g->plan->group.flags_start, thread)));
    ir_end(b);
}

static void export_compacted(stage_geometry *g)
{
    ir_builder *b = g->builder;
    stage_synchronise_lds(b, IR_SCOPE_WORKGROUP);
    ir_value thread = stage_read_thread_index(g), total = compact_vertices(g);
    bool needs_placeholder = g->chip->generation == GFX10_1;
    allocate_for_group(g, needs_placeholder ? ir_binary_imm(b, ir_op_umax, total, 1) : total);
    stage_synchronise_lds(b, IR_SCOPE_WORKGROUP);
    if (needs_placeholder)
        export_placeholder(g, total);
    ir_begin_if(b, ir_binary(b, ir_op_ult, thread, total));
    ir_value source = stage_load_lds(b, locate_word(b, g->plan->group.sources_start, thread));
    export_emitted(g, thread, ir_binary_imm(b, ir_op_ushr, source, SOURCE_SHIFT), source);
    ir_end(b);
}

void stage_build_ngg_gs(stage_geometry *g)
{
    ir_builder *b = g->builder;
    ir_value thread = stage_read_thread_index(g);
    stage_feed_geometry(g);
    stage_store_lds(b, locate_word(b, g->plan->group.flags_start, thread), ir_u32(b, 0));
    stage_synchronise_lds(b, IR_SCOPE_WORKGROUP);

    stage_begin_half(g, 1, false);
    stage_run(g, WAVEC_STAGE_GEOMETRY);
    ir_end(b);
    /* Another wave may export what this one emitted, and so start pixels that read its stores. */
    if (stage_has_stores_for_pixels(g))
        stage_finish_stores(b);
    (g->sure_emissions == g->plan->group.max_emitted ? export_all : export_compacted)(g);
}
