/* The legacy geometry stages. Up to GFX8 ES and GS run apart, with a ring between them, and from
 * GFX9 on merged. A GS wave writes its vertices to a second ring and announces them by messages,
 * from which strips are made. The copy shader then reads them back and exports them. */
#include "sim/draw/geometry.h"

enum { WAVE_SIZE = 64, MAX_WAVES = SIM_MAX_THREADS / WAVE_SIZE, MAX_EMITTED = 1024 };
enum { MESSAGE_GS = 2, MESSAGE_GS_DONE = 3, CUTS = 1 << 4, EMITS = 1 << 5 };

/* What a lane has emitted to the first stream, which alone is rasterised. */
typedef struct emitter {
    uint16_t count;
    uint64_t cuts[MAX_EMITTED / 64 + 1]; /* a bit for each vertex that starts a strip */
} emitter;

typedef struct gs_wave {
    uint32_t id, ring_offset;
    unsigned lane_count;
    bool is_done;
    emitter lanes[WAVE_SIZE];
} gs_wave;

typedef struct sim_strips {
    unsigned corner_count, max_vertices;
    uint32_t stream_dwords; /* for each lane */
    gs_wave waves[MAX_WAVES];

    /* The next wave of the copy shader, and the primitives that wait for it. */
    unsigned place_count, primitive_count;
    uint32_t places[WAVE_SIZE];
    uint8_t primitives[WAVE_SIZE][3];
} sim_strips;

static void emit_or_cut(sim_wave *wave, gs_wave *sender, uint32_t message)
{
    const sim_geometry *g = sim_receiver(wave);
    SIM_EACH_LANE (lane, sim_exec(wave) & low_bits(sender->lane_count)) {
        emitter *e = &sender->lanes[lane];
        if (message & EMITS && e->count++ == g->strips->max_vertices)
            sim_fault(wave, WAVEC_SIM_BAD_EXPORT, (int)lane,
                      "VGT_GS_MAX_VERT_OUT allows only %u vertices", g->strips->max_vertices);
        if (message & CUTS)
            e->cuts[e->count / 64] |= UINT64_C(1) << e->count % 64;
    }
}

static void receive_message(sim_wave *wave, uint32_t message)
{
    const sim_geometry *g = sim_receiver(wave);
    gs_wave *sender = &g->strips->waves[wave->index];
    unsigned kind = message & 15, stream = message >> 8 & 3;
    if (kind != MESSAGE_GS && kind != MESSAGE_GS_DONE)
        sim_refuse_message(wave);
    if (sender->is_done)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE, "the wave has already sent GS_DONE");
    if ((wave->sgprs[ISA_M0] & 0xff) != sender->id)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE, "m0 must hold the wave's ID, 0x%x",
                  sender->id);
    if (!stream)
        emit_or_cut(wave, sender, message);
    sender->is_done = kind == MESSAGE_GS_DONE;
    if (sender->is_done)
        sim_check_stores_are_done(wave, false, "memory that later stages read");
}

static void receive_end(sim_wave *wave)
{
    const sim_geometry *g = sim_receiver(wave);
    const gs_wave *sender = &g->strips->waves[wave->index];
    if (sender->lane_count && !sender->is_done)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE, "the wave has not sent GS_DONE");
}

static void flush_copies(sim_geometry *g)
{
    sim_strips *s = g->strips;
    if (s->place_count)
        sim_copy_vertices(g, s->places, s->place_count);
    for (unsigned i = 0; i < s->primitive_count; i++) {
        const sim_vertex *vertices[3];
        for (unsigned k = 0; k < s->corner_count; k++)
            vertices[k] = &g->outputs[s->primitives[i][k]].vertex;
        sim_hand_over(g, vertices, s->corner_count, NULL);
    }
    s->place_count = s->primitive_count = 0;
}

static uint8_t lane_for_place(sim_strips *s, uint32_t place)
{
    unsigned lane = 0;
    while (lane < s->place_count && s->places[lane] != place)
        lane++;
    if (lane == s->place_count)
        s->places[s->place_count++] = place;
    return (uint8_t)lane;
}

/* The ring interleaves the dwords of 16 lanes. Every other triangle of a strip is turned over. */
static void add_primitive(sim_geometry *g, uint32_t first_place, bool is_odd)
{
    static const uint8_t orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}};
    sim_strips *s = g->strips;
    bool is_turned = is_odd && s->corner_count == 3;
    const uint8_t *order = orders[is_turned ? 1 + g->draw->state.provoking_last : 0];
    if (s->place_count + s->corner_count > g->draw->stages[SIM_VS]->job.dispatch.wave_size)
        flush_copies(g);
    for (unsigned k = 0; k < s->corner_count; k++)
        s->primitives[s->primitive_count][k] = lane_for_place(s, first_place + 16 * order[k]);
    s->primitive_count++;
}

static void copy_wave(sim_geometry *g, const gs_wave *sender)
{
    const sim_strips *s = g->strips;
    for (unsigned lane = 0; lane < sender->lane_count; lane++) {
        const emitter *e = &sender->lanes[lane];
        uint32_t base = sender->ring_offset / 4 + lane / 16 * 16 * s->stream_dwords + lane % 16;
        for (unsigned vertex = 0, length = 0; vertex < e->count; vertex++) {
            length = e->cuts[vertex / 64] >> vertex % 64 & 1 ? 1 : length + 1;
            if (length >= s->corner_count)
                add_primitive(g, base + 16 * (vertex + 1 - s->corner_count), length % 2 == 0);
        }
    }
    flush_copies(g);
}

static uint32_t ring_bytes_of_wave(const sim_draw *draw, isa_register item_size)
{
    return (draw->registers[item_size] & 0x7fff) * 4 * WAVE_SIZE;
}

static void start_gs_wave(sim_geometry *g, sim_wave *wave, unsigned lane_count, uint32_t id)
{
    sim_stage *stage = g->draw->stages[SIM_GS];
    gs_wave *sender = &g->strips->waves[wave->index];
    *sender = (gs_wave){.id = id, .lane_count = lane_count};
    if (!lane_count)
        return;
    sender->ring_offset = sim_take_from_ring(
        g, stage, SIM_GS_RING, ring_bytes_of_wave(g->draw, ISA_VGT_GSVS_RING_ITEMSIZE));
    sim_give_sgpr(wave, stage->first_system_sgpr, sender->ring_offset);
}

static void run_merged(sim_geometry *g)
{
    enum { WAVE_INFO = 3, SCRATCH_OFFSET = 5 };
    sim_stage *stage = g->draw->stages[SIM_GS];
    unsigned threads = g->batch.primitive_count * sim_count_gs_instances(g);
    sim_wave *waves = sim_begin_merged_group(g, MAX(threads, g->batch.vertex_count), 0, threads);
    for (sim_wave *wave = waves; wave < waves + stage->job.wave_count; wave++) {
        start_gs_wave(g, wave, sim_threads_in(wave, threads), wave->sgprs[WAVE_INFO] >> 16 & 0xff);
        sim_give_scratch(wave, SCRATCH_OFFSET);
    }
    sim_run_group(stage);
    for (unsigned i = 0; i < stage->job.wave_count; i++)
        copy_wave(g, &g->strips->waves[i]);
}

/* Returns the dword of the ring at which the first lane's outputs start. */
static uint32_t run_es_wave(sim_geometry *g)
{
    sim_stage *stage = g->draw->stages[SIM_ES];
    sim_wave *wave = sim_begin_group(stage, 1);
    uint32_t offset = sim_take_from_ring(g, stage, SIM_ES_RING,
                                         ring_bytes_of_wave(g->draw, ISA_VGT_ESGS_RING_ITEMSIZE));
    unsigned sgpr = stage->first_system_sgpr;
    if (sim_field(g->draw, ISA_ES_ALONE_OC_LDS_EN)) {
        sim_give_sgpr(wave, sgpr, g->patch_ring_offset);
        sgpr += 2;
    }
    sim_give_sgpr(wave, sgpr, offset);
    sim_give_scratch(wave, sgpr + 1);
    sim_activate_lanes(wave, g->batch.vertex_count);
    for (unsigned lane = 0; lane < g->batch.vertex_count; lane++)
        sim_give_vertex_inputs(g, wave, lane, lane);
    sim_run_group(stage);
    return offset / 4;
}

static void run_gs_wave(sim_geometry *g, uint32_t es_place, unsigned first, unsigned lane_count)
{
    enum { PRIMITIVE_ID = 2, INSTANCE = 7 };
    sim_stage *stage = g->draw->stages[SIM_GS];
    sim_wave *wave = sim_begin_group(stage, 1);
    uint32_t id = sim_garbage(wave, 0xff);
    start_gs_wave(g, wave, lane_count, id);
    sim_give_sgpr(wave, stage->first_system_sgpr + 1, id);
    sim_give_scratch(wave, stage->first_system_sgpr + 2);
    sim_activate_lanes(wave, lane_count);
    for (unsigned lane = 0; lane < lane_count; lane++) {
        sim_gs_thread thread = sim_gs_thread_at(g, first + lane);
        for (unsigned k = 0; k < g->corner_count; k++)
            sim_give_vgpr(wave, k + (k >= PRIMITIVE_ID), lane,
                          es_place + thread.primitive->corners[k]);
        sim_give_vgpr(wave, PRIMITIVE_ID, lane, thread.primitive->id);
        sim_give_vgpr(wave, INSTANCE, lane, thread.instance);
    }
    sim_run_group(stage);
    copy_wave(g, g->strips->waves);
}

static void run_apart(sim_geometry *g)
{
    uint32_t es_place = run_es_wave(g);
    unsigned threads = g->batch.primitive_count * sim_count_gs_instances(g);
    for (unsigned first = 0; first < threads; first += WAVE_SIZE)
        run_gs_wave(g, es_place, first, MIN(threads - first, WAVE_SIZE));
}

static void read_output_layout(sim_geometry *g)
{
    sim_draw *draw = g->draw;
    sim_strips *s = g->strips = ARENA_ZEROED(&draw->arena, sim_strips, 1);
    s->corner_count = sim_count_output_corners(g);
    s->max_vertices = sim_field(draw, ISA_MAX_VERT_OUT);
    s->stream_dwords = draw->registers[ISA_VGT_GS_VERT_ITEMSIZE] * s->max_vertices;
    if (sim_field(draw, ISA_GS_MODE) != ISA_GS_MODE_GEOMETRY ||
        s->max_vertices > (unsigned)MAX_EMITTED >> sim_field(draw, ISA_GS_CUT_MODE))
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "VGT_GS_MODE does not allow a geometry shader with %u vertices",
                      s->max_vertices);
    if (s->stream_dwords > draw->registers[ISA_VGT_GSVS_RING_ITEMSIZE])
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "VGT_GSVS_RING_ITEMSIZE is less than the %u dwords of the first stream",
                      s->stream_dwords);
}

void sim_open_legacy_geometry(sim_geometry *g)
{
    sim_draw *draw = g->draw;
    if (sim_field(draw, ISA_STAGES_GS_W32_EN))
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT, "a legacy geometry shader needs wave64");
    read_output_layout(g);
    sim_open_vertex_stage(g);
    sim_stage *stage =
        sim_open_stage(draw, SIM_GS, WAVE_SIZE, MAX_WAVES,
                       sim_field(draw, ISA_GS_LDS_SIZE) * draw->chip->lds_encoding_unit);
    stage->receive_message = receive_message;
    stage->receive_end = receive_end;
    stage->receiver = g;
    if (stage->is_merged) {
        g->batch.run = run_merged;
        g->batch.max_vertices = sim_field(draw, ISA_ES_VERTS_PER_SUBGRP);
        g->batch.max_primitives = sim_field(draw, ISA_GS_PRIMS_PER_SUBGRP);
        g->batch.overshoots = true;
    } else {
        sim_open_stage(draw, SIM_ES, WAVE_SIZE, 1, 0);
        g->batch.run = run_apart;
        g->batch.max_vertices = g->batch.max_primitives = WAVE_SIZE;
    }
}
