/* The LS and HS stages, apart up to GFX8 and then merged. A group takes several patches, and leaves
 * their factors in one ring for the tessellator and their outputs in another. */
#include "sim/draw/geometry.h"
#include "sim/draw/tessellator.h"

enum { PATCH_RING_BYTES = 32768, MESSAGE_FACTORS = 2 };

/* Up to GFX8 this word comes before a group's factors. */
#define FACTORS_HEADER UINT32_C(0x80000000)

typedef struct sim_hull {
    unsigned max_patches, output_vertices;
    sim_tessellator tessellator;

    unsigned patch_count;
    uint32_t ids[SIM_MAX_THREADS];
    sim_input vertices[SIM_MAX_THREADS];
    uint32_t factor_offset;
    bool has_common_factor; /* from GFX11 on, a message can say that all are 0 or all 1 */
    float common_factor;
    unsigned patch; /* that is being tessellated */
} sim_hull;

static void receive_message(sim_wave *wave, uint32_t message)
{
    const sim_geometry *g = sim_receiver(wave);
    if (wave->chip->generation < GFX11 || message != MESSAGE_FACTORS)
        sim_refuse_message(wave);
    g->hull->has_common_factor = true;
    g->hull->common_factor = (float)(wave->sgprs[ISA_M0] & 1);
}

static void give_ls_inputs(const sim_geometry *g, sim_wave *wave, unsigned first_vgpr,
                           isa_register_field last)
{
    const sim_input *vertices = &g->hull->vertices[(size_t)wave->index * wave->size];
    unsigned count = sim_threads_in(wave, g->hull->patch_count * g->patch_vertices);
    for (unsigned lane = 0; lane < count; lane++)
        sim_give_ls_inputs(wave, lane, first_vgpr, sim_field(g->draw, last), &vertices[lane]);
}

static void give_hs_inputs(const sim_hull *hull, sim_wave *wave)
{
    unsigned count = sim_threads_in(wave, hull->patch_count * hull->output_vertices);
    for (unsigned lane = 0; lane < count; lane++) {
        unsigned thread = wave->index * wave->size + lane, patch = thread / hull->output_vertices;
        sim_give_vgpr(wave, 0, lane, hull->ids[patch]);
        sim_give_vgpr(wave, 1, lane, patch | thread % hull->output_vertices << 8);
    }
}

static void run_merged(sim_geometry *g, unsigned ls_threads, unsigned hs_threads)
{
    enum { PATCH_OFFSET = 2, WAVE_INFO, FACTOR_OFFSET, WAVE_ID_OR_SCRATCH };
    sim_stage *stage = g->draw->stages[SIM_HS];
    unsigned count = div_round_up(MAX(ls_threads, hs_threads), stage->job.dispatch.wave_size);
    sim_wave *waves = sim_begin_group(stage, count);
    for (sim_wave *wave = waves; wave < waves + count; wave++) {
        unsigned hs_lanes = sim_threads_in(wave, hs_threads);
        sim_give_sgpr(wave, PATCH_OFFSET, g->patch_ring_offset);
        sim_give_sgpr(wave, WAVE_INFO,
                      sim_threads_in(wave, ls_threads) | hs_lanes << 8 |
                          sim_garbage(wave, 0xffff0000));
        sim_give_sgpr(wave, FACTOR_OFFSET, g->hull->factor_offset);
        sim_give_scratch(wave, WAVE_ID_OR_SCRATCH);
        if (wave->chip->generation >= GFX11)
            sim_give_sgpr(wave, WAVE_ID_OR_SCRATCH, wave->index | sim_garbage(wave, ~7u));
        give_hs_inputs(g->hull, wave);
        give_ls_inputs(g, wave, !hs_lanes && wave->chip->has_ls_vgpr_init_bug ? 0 : 2,
                       ISA_HS_LS_VGPR_COMP_CNT);
    }
    sim_run_group(stage);
}

static void run_ls(sim_geometry *g, unsigned threads)
{
    sim_stage *stage = g->draw->stages[SIM_LS];
    sim_wave *waves = sim_begin_group(stage, div_round_up(threads, 64));
    for (sim_wave *wave = waves; wave < waves + stage->job.wave_count; wave++) {
        sim_give_scratch(wave, stage->first_system_sgpr);
        sim_activate_lanes(wave, sim_threads_in(wave, threads));
        give_ls_inputs(g, wave, 0, ISA_LS_ALONE_VGPR_COMP_CNT);
    }
    sim_run_group(stage);
}

/* It takes over the LDS of LS. */
static void run_hs(sim_geometry *g, unsigned threads)
{
    sim_stage *stage = g->draw->stages[SIM_HS];
    sim_wave *waves = sim_begin_group(stage, div_round_up(threads, 64));
    memcpy(stage->core.lds, g->draw->stages[SIM_LS]->core.lds, stage->job.lds_bytes);
    for (sim_wave *wave = waves; wave < waves + stage->job.wave_count; wave++) {
        unsigned sgpr = stage->first_system_sgpr;
        if (sim_field(g->draw, ISA_HS_OC_LDS_EN))
            sim_give_sgpr(wave, sgpr++, g->patch_ring_offset);
        sim_give_sgpr(wave, sgpr, g->hull->factor_offset);
        sim_give_scratch(wave, sgpr + 1);
        sim_activate_lanes(wave, sim_threads_in(wave, threads));
        give_hs_inputs(g->hull, wave);
    }
    sim_run_group(stage);
}

static void receive_primitive(void *receiver, const sim_domain_point *points)
{
    sim_geometry *g = receiver;
    const sim_hull *hull = g->hull;
    sim_input corners[3];
    for (unsigned k = 0; k < g->corner_count; k++)
        corners[k] = (sim_input){.u = (float)points[k].u / SIM_DOMAIN_ONE,
                                 .v = (float)points[k].v / SIM_DOMAIN_ONE,
                                 .patch_in_group = hull->patch,
                                 .patch_id = hull->ids[hull->patch]};
    sim_batch_primitive_of(g, corners, hull->ids[hull->patch]);
}

static uint32_t header_bytes(const sim_geometry *g)
{
    return g->draw->chip->generation <= GFX8 ? 4 : 0;
}

static uint32_t factor_bytes(const sim_hull *hull)
{
    return 8 * (hull->tessellator.domain + 1);
}

static void tessellate_patches(sim_geometry *g, uint32_t bytes)
{
    sim_hull *hull = g->hull;
    const uint8_t *ring = sim_draw_memory(
        g->draw, "the tessellation factor ring",
        g->draw->state.tess_factor_ring.address + hull->factor_offset, bytes, false);
    if (memcmp(ring, &(uint32_t){FACTORS_HEADER}, header_bytes(g)) != 0)
        sim_fault(g->draw->stages[SIM_HS]->core.waves, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE,
                  "the group's factors do not start with the control word");
    ring += header_bytes(g);
    for (hull->patch = 0; hull->patch < hull->patch_count; hull->patch++) {
        float factors[6];
        for (unsigned i = 0; i < COUNT_OF(factors); i++)
            factors[i] = hull->common_factor;
        if (!hull->has_common_factor)
            memcpy(factors, ring + (size_t)hull->patch * factor_bytes(hull), factor_bytes(hull));
        sim_tessellate(&hull->tessellator, factors);
    }
}

void sim_flush_patches(sim_geometry *g)
{
    sim_hull *hull = g->hull;
    sim_stage *stage = g->draw->stages[SIM_HS];
    if (!hull->patch_count)
        return;
    unsigned ls_threads = hull->patch_count * g->patch_vertices;
    unsigned hs_threads = hull->patch_count * hull->output_vertices;
    uint32_t bytes = header_bytes(g) + hull->patch_count * factor_bytes(hull);
    hull->factor_offset = sim_take_from_ring(g, stage, SIM_FACTOR_RING, bytes);
    g->patch_ring_offset = sim_take_from_ring(g, stage, SIM_PATCH_RING, PATCH_RING_BYTES);
    hull->has_common_factor = false;
    if (stage->is_merged) {
        run_merged(g, ls_threads, hs_threads);
    } else {
        run_ls(g, ls_threads);
        run_hs(g, hs_threads);
    }
    tessellate_patches(g, bytes);
    sim_flush_batch(g);
    hull->patch_count = 0;
}

void sim_add_patch(sim_geometry *g, const sim_input *vertices, uint32_t id)
{
    sim_hull *hull = g->hull;
    memcpy(&hull->vertices[(size_t)hull->patch_count * g->patch_vertices], vertices,
           g->patch_vertices * sizeof *vertices);
    hull->ids[hull->patch_count++] = id;
    if (hull->patch_count == hull->max_patches)
        sim_flush_patches(g);
}

static void open_tessellator(sim_geometry *g)
{
    sim_draw *draw = g->draw;
    sim_tessellator *t = &g->hull->tessellator;
    *t = (sim_tessellator){.domain = sim_field(draw, ISA_TF_TYPE),
                           .spacing = sim_field(draw, ISA_TF_PARTITIONING),
                           .topology = sim_field(draw, ISA_TF_TOPOLOGY),
                           .receive = receive_primitive,
                           .receiver = g};
    bool makes_lines = t->topology == ISA_TF_TO_LINES;
    if (t->domain > ISA_TF_QUADS || t->spacing > ISA_TF_FRACTIONAL_EVEN ||
        t->spacing == ISA_TF_POWER_OF_TWO || t->topology > ISA_TF_TO_ANTICLOCKWISE ||
        (t->topology != ISA_TF_TO_POINTS && makes_lines != (t->domain == ISA_TF_ISOLINES)))
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT, "VGT_TF_PARAM 0x%x is not simulated",
                      draw->registers[ISA_VGT_TF_PARAM]);
    g->corner_count = MIN(t->topology + 1, 3);
}

/* Returns the most threads that a group has. GFX6 is reliable only with a single wave. */
static unsigned read_group_size(sim_geometry *g)
{
    sim_draw *draw = g->draw;
    sim_hull *hull = g->hull;
    g->patch_vertices =
        sim_field(draw, draw->chip->generation >= GFX12 ? ISA_NUM_INPUT_CP : ISA_HS_NUM_INPUT_CP);
    hull->output_vertices = sim_field(draw, ISA_HS_NUM_OUTPUT_CP);
    hull->max_patches = sim_field(draw, ISA_NUM_PATCHES);
    unsigned each = MAX(g->patch_vertices, hull->output_vertices);
    unsigned most = draw->chip->generation == GFX6 ? 64 : SIM_MAX_THREADS;
    if (!g->patch_vertices || !hull->output_vertices || each > SIM_MAX_PATCH_VERTICES ||
        !hull->max_patches || hull->max_patches * each > most)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "a hull group cannot have %u patches with %u vertices in and %u out",
                      hull->max_patches, g->patch_vertices, hull->output_vertices);
    return hull->max_patches * each;
}

void sim_open_hull(sim_geometry *g)
{
    sim_draw *draw = g->draw;
    g->hull = ARENA_ZEROED(&draw->arena, sim_hull, 1);
    open_tessellator(g);
    bool is_merged = draw->chip->generation >= GFX9;
    unsigned wave_size = sim_field(draw, ISA_STAGES_HS_W32_EN) ? 32 : 64;
    unsigned wave_count = div_round_up(read_group_size(g), wave_size);
    uint32_t lds_bytes = sim_field(draw, is_merged ? ISA_HS_LDS_SIZE : ISA_LS_ALONE_LDS_SIZE) *
                         draw->chip->lds_encoding_unit;
    if (!is_merged && sim_field(draw, ISA_HS_TG_SIZE_EN))
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT, "TG_SIZE_EN of HS is not simulated");
    if (!is_merged)
        sim_open_stage(draw, SIM_LS, wave_size, wave_count, lds_bytes);
    sim_stage *stage = sim_open_stage(draw, SIM_HS, wave_size, wave_count, lds_bytes);
    stage->receive_message = receive_message;
    stage->receiver = g;
}
