/* How vertices reach a geometry shader: through LDS, or before GFX9 through a ring in which each
 * dword of a wave's 64 vertices lies together. Each primitive is told where its vertices are. */
#include "stage/geometry/geometry.h"

enum { RING_LANES = 64 };

static void store_outputs_to_ring(stage_geometry *g)
{
    const stage_slot_layout *layout = &g->plan->group.inputs;
    stage_ring_element at = {.descriptor = stage_load_ring(g, WAVEC_RING_ES_WRITE, 0),
                             .wave_offset = stage_read_sgpr(g, STAGE_ES_RING_OFFSET)};
    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++) {
        for (unsigned i = 0; layout->places[slot] && i < 4; i++) {
            at.offset = stage_offset_in(layout, slot, i);
            if (g->outputs[slot][i])
                stage_store_ring_element(g->builder, &at, g->outputs[slot][i]);
        }
    }
}

void stage_feed_geometry(stage_geometry *g)
{
    const stage_group_plan *group = &g->plan->group;
    if (!stage_contains(g->shader, g->plan->vertex_source))
        return;
    if (!stage_merges_shaders(g->chip)) {
        stage_run(g, g->plan->vertex_source);
        store_outputs_to_ring(g);
        return;
    }
    stage_begin_half(g, 0, false);
    stage_run(g, g->plan->vertex_source);
    stage_store_outputs_to_lds(g, &group->inputs, group->input_stride);
    ir_end(g->builder);
}

/* Its index in the workgroup, or before GFX9 its first dword in the ring. */
static ir_value read_vertex(stage_geometry *g, unsigned vertex)
{
    static const uint8_t whole[] = {0, 1, 3, 4, 5, 6}, in_pairs[] = {0, 1, 4};
    if (!stage_merges_shaders(g->chip))
        return stage_read_vgpr(g, whole[vertex]);
    if (g->chip->generation >= GFX12)
        return stage_read_vgpr_bits(g, vertex / 3 * 2, vertex % 3 * 9, 8);
    return stage_read_vgpr_bits(g, in_pairs[vertex / 2], vertex % 2 * 16, 16);
}

static ir_value choose_vertex(stage_geometry *g, ir_value index)
{
    ir_builder *b = g->builder;
    unsigned count = g->plan->group.primitive_vertices;
    uint64_t known;
    if (ir_match_const(b->function, index, &known))
        return read_vertex(g, known < count ? (unsigned)known : 0);
    ir_value chosen = read_vertex(g, 0);
    for (unsigned i = 1; i < count; i++) {
        ir_value other = read_vertex(g, i);
        chosen = ir_ternary(b, ir_op_select, ir_binary_imm(b, ir_op_ieq, index, i), other, chosen);
    }
    return chosen;
}

ir_value stage_load_geometry_input(stage_geometry *g, ir_io io, const ir_value *srcs)
{
    ir_builder *b = g->builder;
    const stage_group_plan *group = &g->plan->group;
    bool is_in_lds = stage_merges_shaders(g->chip);
    uint32_t spread = is_in_lds ? 1 : RING_LANES;
    ir_value vertex = choose_vertex(g, srcs[0]);
    stage_address at = {
        .start = stage_scale_and_add(b, vertex, is_in_lds ? group->input_stride : 4, IR_NONE),
        .offset = stage_offset_in(&group->inputs, io.slot, io.component) * spread,
        .align = 4,
    };
    if (srcs[1])
        at.start = stage_scale_and_add(b, srcs[1], STAGE_SLOT_BYTES * spread, at.start);
    return is_in_lds ? stage_load_lds(b, at) : stage_load_from_ring(g, WAVEC_RING_ES_READ, at);
}
