/* NGG: a subgroup asks for room for its vertices and primitives, and its threads export one of
 * each. From GFX11 on, parameters go through the attribute ring. */
#include "sim/draw/geometry.h"

enum { MESSAGE_ALLOCATE = 9, GROUP_INFO_SGPR = 2, RING_OR_SCRATCH_SGPR = 5 };
enum { PARAMETER_BYTES = 16, RING_ROW = 32, RING_OFFSET_UNIT = 512 };

typedef struct sim_ngg {
    unsigned corner_count;
    bool needs_request, splits_instances;

    /* Of the subgroup that is running */
    bool is_allocated;
    unsigned vertex_count, primitive_count;
} sim_ngg;

static void receive_message(sim_wave *wave, uint32_t message)
{
    const sim_geometry *g = sim_receiver(wave);
    sim_ngg *ngg = g->ngg;
    if (message != MESSAGE_ALLOCATE)
        sim_refuse_message(wave);
    if (wave->index || ngg->is_allocated)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE,
                  ngg->needs_request ? "only the first wave may ask for room, and only once"
                                     : "PRIMGEN_PASSTHRU_NO_MSG forbids asking for room");
    unsigned vertices = wave->sgprs[ISA_M0] & 0x7ff, primitives = wave->sgprs[ISA_M0] >> 12 & 0x7ff;
    unsigned threads = wave->core->job->invocation_count;
    unsigned most = MIN(sim_field(g->draw, ISA_MAX_VERTS_PER_SUBGROUP), threads);
    if (vertices > most || primitives > threads)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE,
                  "asks for %u vertices and %u primitives, but the subgroup can have %u and %u",
                  vertices, primitives, most, threads);
    if (wave->chip->generation == GFX10_1 && (!vertices || !primitives))
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE,
                  "GFX10.1 hangs if a subgroup exports nothing");
    ngg->is_allocated = true;
    ngg->vertex_count = vertices;
    ngg->primitive_count = primitives;
}

static void receive_primitive(sim_wave *wave, const sim_export *sent)
{
    const sim_geometry *g = sim_receiver(wave);
    if (!sent->mods.done || !sent->sources[0])
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE,
                  "a primitive needs its first channel, and `done`");
    SIM_EACH_LANE (lane, sent->lanes) {
        sim_output *output = &g->outputs[(size_t)wave->index * wave->size + lane];
        if (output->has_primitive)
            sim_fault(wave, WAVEC_SIM_BAD_EXPORT, (int)lane, "the primitive is exported twice");
        output->has_primitive = true;
        output->primitive = sent->sources[0][lane];
    }
}

/* The exports of other waves wait for the first wave's request. */
static void receive_export(sim_wave *wave, const sim_export *sent)
{
    const sim_geometry *g = sim_receiver(wave);
    if (!wave->index && !g->ngg->is_allocated)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE,
                  "the subgroup has not asked for room with GS_ALLOC_REQ");
    if (sent->mods.target == SIM_TARGET_PRIMITIVE)
        receive_primitive(wave, sent);
    else
        sim_receive_vertex_export(wave, sent);
}

static void check_allocation(sim_geometry *g, sim_wave *waves)
{
    const sim_ngg *ngg = g->ngg;
    if (!ngg->is_allocated)
        sim_fault(waves, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE,
                  "the subgroup has not asked for room with GS_ALLOC_REQ");
    for (unsigned thread = 0; thread < waves->core->job->invocation_count; thread++) {
        const sim_output *output = &g->outputs[thread];
        sim_wave *wave = &waves[thread / waves->size];
        int lane = (int)(thread % waves->size);
        if (output->has_primitive != (thread < ngg->primitive_count))
            sim_fault(wave, WAVEC_SIM_BAD_EXPORT, lane,
                      "the subgroup has room for %u primitives, and this thread exports %s",
                      ngg->primitive_count, output->has_primitive ? "one more" : "none");
        if (thread < ngg->vertex_count)
            sim_finish_vertex(g, waves, thread);
        else if (output->position_mask)
            sim_fault(wave, WAVEC_SIM_BAD_EXPORT, lane,
                      "the subgroup has room for %u vertices, and this thread exports one more",
                      ngg->vertex_count);
    }
}

static uint32_t ring_bytes(const sim_geometry *g, unsigned threads)
{
    return align_up(threads, RING_ROW) * g->parameter_count * PARAMETER_BYTES;
}

/* The ring interleaves the parameters of 32 threads. */
static void read_attribute_ring(sim_geometry *g, uint32_t offset)
{
    unsigned count = g->parameter_count;
    unsigned threads = MAX(g->ngg->vertex_count, g->ngg->primitive_count);
    if (!count || !threads)
        return;
    const uint8_t *ring = sim_draw_memory(g->draw, "the attribute ring",
                                          g->draw->state.attribute_ring.address + offset,
                                          ring_bytes(g, threads), false);
    for (unsigned thread = 0; thread < threads; thread++) {
        for (unsigned i = 0; i < count; i++) {
            size_t place = (thread / RING_ROW * count + i) * RING_ROW + thread % RING_ROW;
            memcpy(g->outputs[thread].vertex.parameters[i], ring + place * PARAMETER_BYTES,
                   PARAMETER_BYTES);
        }
    }
}

/* Each index has an edge flag above it, and the top bit drops the primitive. */
static void hand_over_primitive(sim_geometry *g, sim_wave *waves, unsigned thread)
{
    const sim_output *output = &g->outputs[thread];
    unsigned bits = waves->chip->generation >= GFX12 ? 9 : 10;
    if (output->primitive >> 31)
        return;
    const sim_vertex *vertices[3];
    for (unsigned k = 0; k < g->ngg->corner_count; k++) {
        unsigned index = output->primitive >> k * bits & (unsigned)low_bits(bits - 1);
        if (index >= g->ngg->vertex_count)
            sim_fault(&waves[thread / waves->size], WAVEC_SIM_BAD_EXPORT,
                      (int)(thread % waves->size), "the primitive names vertex %u of %u", index,
                      g->ngg->vertex_count);
        vertices[k] = &g->outputs[index].vertex;
    }
    sim_hand_over(g, vertices, g->ngg->corner_count, &output->vertex);
}

/* With a geometry shader, the counts that a subgroup is told are the most that it can put out. */
static void count_outputs(sim_geometry *g, unsigned gs_threads)
{
    sim_ngg *ngg = g->ngg;
    ngg->is_allocated = !ngg->needs_request;
    ngg->vertex_count = g->batch.vertex_count;
    ngg->primitive_count = gs_threads;
    if (g->has_geometry_shader) {
        ngg->vertex_count = gs_threads * sim_field(g->draw, ISA_MAX_VERT_OUT);
        ngg->primitive_count = gs_threads * sim_field(g->draw, ISA_PRIM_AMP_FACTOR);
    }
}

static void run_subgroup(sim_geometry *g, unsigned first, unsigned gs_threads)
{
    sim_stage *stage = g->draw->stages[SIM_GS];
    const sim_ngg *ngg = g->ngg;
    count_outputs(g, gs_threads);
    unsigned threads =
        MAX(MAX(g->batch.vertex_count, gs_threads), MAX(ngg->vertex_count, ngg->primitive_count));
    sim_wave *waves = sim_begin_merged_group(g, threads, first, gs_threads);
    bool has_ring = waves->chip->generation >= GFX11;
    uint32_t offset =
        has_ring ? sim_take_from_ring(g, stage, SIM_ATTRIBUTE_RING, ring_bytes(g, threads)) : 0;
    uint32_t info =
        sim_garbage(waves, 0xfff) | ngg->vertex_count << 12 | ngg->primitive_count << 22;
    for (sim_wave *wave = waves; wave < waves + stage->job.wave_count; wave++) {
        sim_give_sgpr(wave, GROUP_INFO_SGPR, info);
        sim_give_scratch(wave, RING_OR_SCRATCH_SGPR);
        if (has_ring)
            sim_give_sgpr(wave, RING_OR_SCRATCH_SGPR,
                          offset / RING_OFFSET_UNIT | sim_garbage(wave, 0xffff8000));
    }
    sim_clear_outputs(g, stage, stage->job.invocation_count);
    sim_run_group(stage);

    check_allocation(g, waves);
    if (has_ring)
        read_attribute_ring(g, offset);
    for (unsigned thread = 0; thread < ngg->primitive_count; thread++)
        hand_over_primitive(g, waves, thread);
}

static void run_batch(sim_geometry *g)
{
    unsigned threads = g->batch.primitive_count * sim_count_gs_instances(g);
    unsigned step = g->ngg->splits_instances ? 1 : threads;
    for (unsigned first = 0; first < threads; first += step)
        run_subgroup(g, first, step);
}

static void check_gfx10_limits(const sim_geometry *g)
{
    enum { ANY_VERTICES = 256, MOST_ADDED = 5 };
    sim_draw *draw = g->draw;
    if (draw->chip->generation >= GFX11)
        return;
    if (g->tessellates && g->ngg->splits_instances)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "EN_MAX_VERT_OUT_PER_GS_INSTANCE does not work with tessellation");
    uint32_t vertices = sim_field(draw, ISA_GE_VERT_GRP_SIZE);
    if (draw->chip->generation == GFX10_1 && vertices != ANY_VERTICES &&
        vertices + MOST_ADDED > sim_field(draw, ISA_ES_VERTS_PER_SUBGRP))
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "VERT_GRP_SIZE must be 256, or at least 5 below ES_VERTS_PER_SUBGRP");
}

void sim_open_ngg(sim_geometry *g)
{
    sim_draw *draw = g->draw;
    sim_ngg *ngg = g->ngg = ARENA_ZEROED(&draw->arena, sim_ngg, 1);
    ngg->corner_count = sim_count_output_corners(g);
    ngg->needs_request = !sim_field(draw, ISA_STAGES_PRIMGEN_PASSTHRU_NO_MSG);
    ngg->splits_instances = sim_field(draw, ISA_EN_MAX_VERT_OUT_PER_GS_INSTANCE);
    check_gfx10_limits(g);
    if (!g->has_geometry_shader && ngg->corner_count != g->corner_count)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "VGT_GS_OUT_PRIM_TYPE is for primitives of %u vertices, and these have %u",
                      ngg->corner_count, g->corner_count);

    unsigned wave_size = sim_field(draw, ISA_STAGES_GS_W32_EN) ? 32 : 64;
    sim_stage *stage =
        sim_open_stage(draw, SIM_GS, wave_size, SIM_MAX_THREADS / wave_size,
                       sim_field(draw, ISA_GS_LDS_SIZE) * draw->chip->lds_encoding_unit);
    stage->receive_export = receive_export;
    stage->receive_message = receive_message;
    stage->receiver = g;

    bool by_ge_cntl = draw->chip->generation >= GFX11;
    g->batch.run = run_batch;
    g->batch.max_vertices =
        sim_field(draw, by_ge_cntl ? ISA_GE_VERTS_PER_SUBGRP : ISA_ES_VERTS_PER_SUBGRP);
    g->batch.max_primitives =
        sim_field(draw, by_ge_cntl ? ISA_GE_PRIMS_PER_SUBGRP : ISA_GS_PRIMS_PER_SUBGRP);
    g->batch.overshoots = draw->chip->generation == GFX10_1;
    g->batch.isolates_provoking = sim_field(draw, ISA_NGG_DISABLE_PROVOK_REUSE);
}
