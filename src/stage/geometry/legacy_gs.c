/* A geometry shader without NGG, and its copy shader.
 *
 * The geometry shader cannot export. It writes each vertex to a ring, and tells the hardware by a
 * message. The hardware then runs a VS for each vertex, which only copies it to the rasteriser. An
 * invocation has the first component of all its vertices in turn, then the second, and so on, and
 * sixteen invocations are interleaved dword by dword. */
#include "stage/geometry/geometry.h"

enum { MESSAGE_CUT = 0x12, MESSAGE_EMIT = 0x22, MESSAGE_DONE = 0x03, INTERLEAVED_LANES = 16 };

static void send(stage_geometry *g, unsigned message)
{
    ir_value wave = stage_merges_shaders(g->chip)
                        ? stage_read_bits(g->builder, g->sgprs[STAGE_WAVE_INFO], 16, 8)
                        : stage_read_sgpr(g, STAGE_GS_WAVE_ID);
    stage_send_message(g->builder, message, wave);
}

static ir_value load_ring(stage_geometry *g)
{
    const stage_group_plan *group = &g->plan->group;
    return stage_load_ring(g, WAVEC_RING_GS_WRITE, 4 * group->emitted_dwords * group->max_emitted);
}

void stage_emit_to_ring(stage_geometry *g, ir_value index)
{
    ir_builder *b = g->builder;
    const stage_group_plan *group = &g->plan->group;
    stage_ring_element at = {.descriptor = load_ring(g),
                             .wave_offset = stage_read_sgpr(g, STAGE_GS_RING_OFFSET)};
    uint64_t known;
    if (ir_match_const(b->function, index, &known))
        at.offset = 4 * (uint32_t)known;
    else
        at.lane_offset = stage_scale_and_add(b, index, 4, IR_NONE);

    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++) {
        for (unsigned left = group->emitted[slot]; left; left &= left - 1) {
            ir_value value = g->outputs[slot][lowest_bit(left)];
            if (value)
                stage_store_ring_element(b, &at, value);
            at.offset += 4 * group->max_emitted;
        }
    }
    send(g, MESSAGE_EMIT);
}

void stage_cut_strip(stage_geometry *g)
{
    send(g, MESSAGE_CUT);
}

void stage_build_legacy_gs(stage_geometry *g)
{
    bool is_merged = stage_merges_shaders(g->chip);
    if (is_merged) {
        stage_feed_geometry(g);
        stage_synchronise_lds(g->builder, IR_SCOPE_WORKGROUP);
        stage_begin_half(g, 1, false);
    }
    load_ring(g); /* once, for every emission */
    stage_run(g, WAVEC_STAGE_GEOMETRY);
    stage_finish_stores(g->builder);
    send(g, MESSAGE_DONE);
    if (is_merged)
        ir_end(g->builder);
}

void stage_build_copy_shader(stage_geometry *g)
{
    const stage_group_plan *group = &g->plan->group;
    stage_address at = {stage_scale_and_add(g->builder, stage_read_vgpr(g, 0), 4, IR_NONE), 0, 4};
    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++) {
        for (unsigned left = group->emitted[slot]; left; left &= left - 1) {
            g->outputs[slot][lowest_bit(left)] = stage_load_from_ring(g, WAVEC_RING_GS_READ, at);
            at.offset += 4 * group->max_emitted * INTERLEAVED_LANES;
        }
    }
    stage_export_vertex(g);
}
