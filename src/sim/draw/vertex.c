/* The legacy vertex stage. It runs a vertex shader, an evaluation shader or a copy shader, a wave
 * at a time. */
#include "sim/draw/geometry.h"

static sim_wave *begin_wave(sim_geometry *g, unsigned lane_count)
{
    sim_stage *stage = g->draw->stages[SIM_VS];
    sim_wave *wave = sim_begin_group(stage, 1);
    unsigned sgpr = stage->first_system_sgpr;
    /* The patches' offset brings the SGPR of transform feedback with it. */
    if (sim_field(g->draw, ISA_VS_OC_LDS_EN)) {
        sim_give_sgpr(wave, sgpr + 1, g->patch_ring_offset);
        sgpr += 2;
    }
    sim_give_scratch(wave, sgpr);
    sim_activate_lanes(wave, lane_count);
    sim_clear_outputs(g, stage, wave->size);
    return wave;
}

static void run_wave(sim_geometry *g, sim_wave *wave, unsigned lane_count)
{
    sim_run_group(g->draw->stages[SIM_VS]);
    for (unsigned lane = 0; lane < lane_count; lane++)
        sim_finish_vertex(g, wave, lane);
}

static void run_batch(sim_geometry *g)
{
    const sim_batch *batch = &g->batch;
    sim_wave *wave = begin_wave(g, batch->vertex_count);
    for (unsigned lane = 0; lane < batch->vertex_count; lane++)
        sim_give_vertex_inputs(g, wave, lane, lane);
    run_wave(g, wave, batch->vertex_count);
    for (unsigned i = 0; i < batch->primitive_count; i++) {
        const sim_vertex *vertices[3];
        for (unsigned k = 0; k < g->corner_count; k++)
            vertices[k] = &g->outputs[batch->primitives[i].corners[k]].vertex;
        sim_hand_over(g, vertices, g->corner_count, NULL);
    }
}

void sim_copy_vertices(sim_geometry *g, const uint32_t *places, unsigned count)
{
    sim_wave *wave = begin_wave(g, count);
    for (unsigned lane = 0; lane < count; lane++)
        sim_give_vgpr(wave, 0, lane, places[lane]);
    run_wave(g, wave, count);
}

void sim_open_vertex_stage(sim_geometry *g)
{
    sim_draw *draw = g->draw;
    unsigned wave_size = sim_field(draw, ISA_STAGES_VS_W32_EN) ? 32 : 64;
    if (sim_field(draw, ISA_VS_SO_EN))
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT, "transform feedback is not simulated");
    sim_stage *stage = sim_open_stage(draw, SIM_VS, wave_size, 1, 0);
    stage->receive_export = sim_receive_vertex_export;
    stage->receiver = g;
    if (g->has_geometry_shader)
        return;
    g->batch.run = run_batch;
    g->batch.max_vertices = wave_size;
    g->batch.max_primitives = SIM_MAX_THREADS;
    g->batch.isolates_provoking = sim_field(draw, ISA_PRIMITIVEID_EN) &&
                                  sim_field(draw, ISA_GS_MODE) == ISA_GS_MODE_PRIMITIVE_ID;
}
