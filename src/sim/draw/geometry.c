/* Chooses the stages before the rasteriser by VGT_SHADER_STAGES_EN, and shares out their rings. */
#include "sim/draw/geometry.h"

#include <inttypes.h>

enum { RING_GRANULE = 512 };

static void expect_stage_field(sim_draw *draw, isa_register_field field, const char *name,
                               uint32_t value)
{
    if (sim_field(draw, field) != value)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "%s in VGT_SHADER_STAGES_EN is %u, but its other fields call for %u", name,
                      sim_field(draw, field), value);
}

/* GFX12 works these out for itself. */
static void check_stages(const sim_geometry *g)
{
    unsigned es = g->tessellates ? ISA_ES_IS_DOMAIN_SHADER : ISA_ES_IS_VERTEX_SHADER;
    unsigned vs = g->tessellates ? ISA_VS_IS_DOMAIN_SHADER : ISA_VS_IS_VERTEX_SHADER;
    expect_stage_field(g->draw, ISA_STAGES_LS_EN, "LS_EN", g->tessellates);
    expect_stage_field(g->draw, ISA_STAGES_ES_EN, "ES_EN",
                       g->is_ngg || g->has_geometry_shader ? es : ISA_ES_IS_OFF);
    if (g->draw->chip->generation >= GFX11)
        expect_stage_field(g->draw, ISA_STAGES_PRIMGEN_EN, "PRIMGEN_EN", 1);
    if (!g->is_ngg)
        expect_stage_field(g->draw, ISA_STAGES_VS_EN, "VS_EN",
                           g->has_geometry_shader ? ISA_VS_IS_COPY_SHADER : vs);
}

void sim_run_geometry(sim_draw *draw)
{
    sim_geometry *g = ARENA_ZEROED(&draw->arena, sim_geometry, 1);
    g->draw = draw;
    g->tessellates = sim_field(draw, ISA_STAGES_HS_EN);
    g->has_geometry_shader = sim_field(draw, ISA_STAGES_GS_EN);
    g->is_ngg = draw->chip->generation >= GFX12 || sim_field(draw, ISA_STAGES_PRIMGEN_EN);
    if (draw->chip->generation < GFX12)
        check_stages(g);

    g->corner_count = sim_count_corners(g);
    if (g->tessellates)
        sim_open_hull(g);
    sim_open_outputs(g);
    if (g->is_ngg)
        sim_open_ngg(g);
    else if (g->has_geometry_shader)
        sim_open_legacy_geometry(g);
    else
        sim_open_vertex_stage(g);

    sim_assemble(g);
    if (g->tessellates)
        sim_flush_patches(g);
    sim_flush_batch(g);
}

uint32_t sim_take_from_ring(sim_geometry *g, sim_stage *stage, sim_ring ring, uint32_t bytes)
{
    static const char *const names[] = {"the ES ring", "the GS ring",
                                        "the tessellation factor ring", "the patch ring",
                                        "the attribute ring"};
    const wavec_sim_draw *state = &g->draw->state;
    const wavec_sim_range ranges[] = {state->es_ring, state->gs_ring, state->tess_factor_ring,
                                      state->patch_ring, state->attribute_ring};
    uint64_t size = MIN(ranges[ring].bytes, ring == SIM_ATTRIBUTE_RING ? 1u << 24 : 1u << 31);
    if (bytes > size)
        sim_stop_draw(g->draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "%s has %" PRIu64 " bytes, and one group needs %u", names[ring], size, bytes);

    /* The first part is not at 0, so code that forgets to add the offset goes wrong. */
    uint32_t offset = align_up(g->ring_heads[ring] + 1, RING_GRANULE);
    if (offset > size - bytes)
        offset = 0;
    g->ring_heads[ring] = offset + bytes;
    if (bytes && ranges[ring].address)
        sim_fill_with_garbage(
            &stage->core,
            sim_draw_memory(g->draw, names[ring], ranges[ring].address + offset, bytes, true),
            bytes);
    return offset;
}
