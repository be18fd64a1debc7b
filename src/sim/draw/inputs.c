/* The VGPRs that vertices and primitives start with, and the launch of a merged geometry group. */
#include "sim/draw/geometry.h"

enum { ABSENT = 4 };

/* Where the values of a vertex shader are, after its index. The rest are the user's, or unused. */
typedef struct vertex_layout {
    uint8_t instance, other; /* the place in the group for LS, and the primitive's ID for VS */
} vertex_layout;

static vertex_layout layout_of(isa_generation generation, bool is_ls)
{
    if (generation >= GFX12)
        return (vertex_layout){1, ABSENT};
    if (generation >= GFX11)
        return (vertex_layout){3, ABSENT};
    if (generation >= GFX10_1)
        return (vertex_layout){3, is_ls ? 1 : 2};
    return is_ls ? (vertex_layout){2, 1} : (vertex_layout){1, 2};
}

static void give_vertex(sim_wave *wave, unsigned lane, unsigned first_vgpr, unsigned last,
                        vertex_layout layout, const sim_input *vertex, uint32_t other)
{
    sim_give_vgpr(wave, first_vgpr, lane, vertex->index);
    if (layout.instance <= last)
        sim_give_vgpr(wave, first_vgpr + layout.instance, lane, vertex->instance);
    if (layout.other <= last)
        sim_give_vgpr(wave, first_vgpr + layout.other, lane, other);
}

void sim_give_ls_inputs(sim_wave *wave, unsigned lane, unsigned first_vgpr, unsigned last,
                        const sim_input *vertex)
{
    give_vertex(wave, lane, first_vgpr, last, layout_of(wave->chip->generation, true), vertex,
                wave->index * wave->size + lane);
}

void sim_give_vertex_inputs(const sim_geometry *g, sim_wave *wave, unsigned lane, unsigned vertex)
{
    static const isa_register_field counts[] = {[SIM_ES] = ISA_ES_ALONE_VGPR_COMP_CNT,
                                                [SIM_GS] = ISA_GS_ES_VGPR_COMP_CNT,
                                                [SIM_VS] = ISA_VS_VGPR_COMP_CNT};
    sim_stage_id id = wave->core->job->stage->id;
    const sim_input *input = &g->batch.vertices[vertex];
    unsigned last = sim_field(g->draw, counts[id]);
    unsigned first_vgpr = id != SIM_GS ? 0 : wave->chip->generation >= GFX12 ? 3 : 5;
    if (g->tessellates) {
        for (unsigned i = 0; i <= last; i++)
            sim_give_vgpr(wave, first_vgpr + i, lane, input->words[i]);
        return;
    }
    vertex_layout layout = layout_of(wave->chip->generation, false);
    if (id != SIM_VS || !g->batch.isolates_provoking)
        layout.other = ABSENT;
    give_vertex(wave, lane, first_vgpr, last, layout, input, g->batch.provoked_ids[vertex]);
}

unsigned sim_count_gs_instances(const sim_geometry *g)
{
    bool has_instances = g->has_geometry_shader && sim_field(g->draw, ISA_GS_INSTANCE_ENABLE);
    return has_instances ? MAX(sim_field(g->draw, ISA_GS_INSTANCE_CNT), 1) : 1;
}

sim_gs_thread sim_gs_thread_at(const sim_geometry *g, unsigned thread)
{
    unsigned instances = sim_count_gs_instances(g);
    return (sim_gs_thread){&g->batch.primitives[thread / instances], thread % instances};
}

static uint32_t pack_corners(const sim_batch_primitive *primitive, unsigned first, unsigned count,
                             unsigned bits, uint32_t scale)
{
    uint32_t packed = 0;
    for (unsigned i = 0; i < count; i++)
        packed |= (uint32_t)(primitive->corners[first + i] * scale & low_bits(bits)) << i * bits;
    return packed;
}

/* Returns how many VGPRs a primitive has at most. */
static unsigned describe_primitive(const sim_geometry *g, sim_gs_thread thread, uint32_t words[5])
{
    const sim_draw *draw = g->draw;
    const sim_batch_primitive *primitive = thread.primitive;
    if (draw->chip->generation >= GFX12) {
        words[0] = pack_corners(primitive, 0, 3, 9, 1) | thread.instance << 27;
        words[1] = primitive->id;
        words[2] = pack_corners(primitive, 3, 3, 9, 1);
        return 3;
    }
    uint32_t scale = draw->registers[ISA_VGT_ESGS_RING_ITEMSIZE];
    words[0] = sim_field(draw, ISA_STAGES_PRIMGEN_PASSTHRU_EN)
                   ? pack_corners(primitive, 0, 3, 10, 1)
                   : pack_corners(primitive, 0, 2, 16, scale);
    words[1] = pack_corners(primitive, 2, 2, 16, scale);
    words[2] = primitive->id;
    words[3] = thread.instance;
    words[4] = pack_corners(primitive, 4, 2, 16, scale);
    return 5;
}

static void give_primitive_inputs(const sim_geometry *g, sim_wave *wave, unsigned lane,
                                  sim_gs_thread thread)
{
    uint32_t words[5];
    unsigned count = describe_primitive(g, thread, words);
    /* Before GFX12 the field cannot ask for the last VGPR, and six vertices bring them all. */
    if (g->corner_count < 6 || wave->chip->generation >= GFX12)
        count = MIN(count, sim_field(g->draw, ISA_GS_VGPR_COMP_CNT) + 1);
    for (unsigned i = 0; i < count; i++)
        sim_give_vgpr(wave, i, lane, words[i]);
}

sim_wave *sim_begin_merged_group(sim_geometry *g, unsigned thread_count, unsigned first,
                                 unsigned gs_thread_count)
{
    enum { WAVE_INFO = 3, PATCH_OFFSET };
    sim_stage *stage = g->draw->stages[SIM_GS];
    if (thread_count > SIM_MAX_THREADS)
        sim_stop_draw(g->draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "the registers allow a subgroup of %u threads, and 256 is the most",
                      thread_count);
    unsigned wave_count = div_round_up(thread_count, stage->job.dispatch.wave_size);
    sim_wave *waves = sim_begin_group(stage, wave_count);
    for (sim_wave *wave = waves; wave < waves + wave_count; wave++) {
        unsigned base = wave->index * wave->size;
        unsigned vertices = sim_threads_in(wave, g->batch.vertex_count);
        unsigned primitives = sim_threads_in(wave, gs_thread_count);
        sim_give_sgpr(wave, WAVE_INFO,
                      vertices | primitives << 8 | sim_garbage(wave, 0xff0000) | wave->index << 24 |
                          wave_count << 28);
        if (g->tessellates && sim_field(g->draw, ISA_GS_OC_LDS_EN))
            sim_give_sgpr(wave, PATCH_OFFSET, g->patch_ring_offset);
        for (unsigned lane = 0; lane < vertices; lane++)
            sim_give_vertex_inputs(g, wave, lane, base + lane);
        for (unsigned lane = 0; lane < primitives; lane++)
            give_primitive_inputs(g, wave, lane, sim_gs_thread_at(g, first + base + lane));
    }
    return waves;
}
