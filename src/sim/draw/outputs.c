/* The positions and parameters that the last stage exports, and the rules for them. */
#include "sim/draw/geometry.h"

void sim_open_outputs(sim_geometry *g)
{
    sim_draw *draw = g->draw;
    g->outputs = ARENA_NEW(&draw->arena, sim_output, SIM_MAX_THREADS);
    g->position_count = 1 + sim_field(draw, ISA_VS_OUT_MISC_VEC_ENA) +
                        sim_field(draw, ISA_VS_OUT_CCDIST0_VEC_ENA) +
                        sim_field(draw, ISA_VS_OUT_CCDIST1_VEC_ENA);
    uint32_t formats = 0x1111 * ISA_EXPORTS_FOUR_COMPONENTS & low_bits(4 * g->position_count);
    if (sim_field(draw, ISA_POS_EXPORT_FORMATS) != formats)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "SPI_SHADER_POS_FORMAT must be 0x%x for the %u positions that "
                      "PA_CL_VS_OUT_CNTL enables",
                      formats, g->position_count);
    if (sim_field(draw, ISA_NO_PC_EXPORT))
        return;
    g->parameter_count =
        sim_field(draw, ISA_VS_EXPORT_COUNT) + 1 + sim_field(draw, ISA_PRIM_EXPORT_COUNT);
    if (g->parameter_count > SIM_MAX_PARAMETERS)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT, "there are more than 32 parameters");
}

void sim_clear_outputs(sim_geometry *g, sim_stage *stage, unsigned count)
{
    sim_fill_with_garbage(&stage->core, g->outputs, count * sizeof *g->outputs);
    for (sim_output *output = g->outputs; output < g->outputs + count; output++) {
        output->position_mask = 0;
        output->is_done = output->has_primitive = false;
    }
}

static void copy_channels(const sim_export *sent, unsigned lane, uint32_t channels[4])
{
    for (unsigned i = 0; i < 4; i++)
        if (sent->sources[i])
            channels[i] = sent->sources[i][lane];
}

static void receive_position(sim_wave *wave, const sim_export *sent, sim_output *outputs)
{
    const sim_geometry *g = sim_receiver(wave);
    isa_generation generation = wave->chip->generation;
    unsigned index = sent->mods.target - SIM_TARGET_POSITION;
    if (index >= g->position_count)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE,
                  "SPI_SHADER_POS_FORMAT has room for %u positions", g->position_count);
    if (sent->mods.done && (generation == GFX11 || generation == GFX11_5))
        sim_check_stores_are_done(wave, true, "the attribute ring");
    SIM_EACH_LANE (lane, sent->lanes) {
        sim_output *output = &outputs[lane];
        if (output->is_done || output->position_mask >> index & 1)
            sim_fault(wave, WAVEC_SIM_BAD_EXPORT, (int)lane, "the vertex has already exported %s",
                      output->is_done ? "its last position" : "this position");
        copy_channels(sent, (unsigned)lane, output->positions[index]);
        output->position_mask |= 1u << index;
        output->is_done = sent->mods.done;
    }
}

static void receive_parameter(sim_wave *wave, const sim_export *sent, sim_output *outputs)
{
    const sim_geometry *g = sim_receiver(wave);
    unsigned index = sent->mods.target - SIM_TARGET_PARAMETER;
    unsigned count = g->parameter_count;
    if (wave->chip->generation >= GFX11)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE,
                  "parameters go through the attribute ring");
    if (index >= count)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE,
                  "SPI_VS_OUT_CONFIG has room for %u parameters", count);
    SIM_EACH_LANE (lane, sent->lanes)
        copy_channels(sent, (unsigned)lane, outputs[lane].vertex.parameters[index]);
}

void sim_receive_vertex_export(sim_wave *wave, const sim_export *sent)
{
    const sim_geometry *g = sim_receiver(wave);
    sim_output *outputs = &g->outputs[(size_t)wave->index * wave->size];
    unsigned target = sent->mods.target;
    if (sent->mods.compressed)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE, "only colours can be compressed");
    if (target >= SIM_TARGET_PARAMETER)
        receive_parameter(wave, sent, outputs);
    else if (target >= SIM_TARGET_POSITION && target < SIM_TARGET_PRIMITIVE)
        receive_position(wave, sent, outputs);
    else
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE, "this stage has no such target");
}

/* From GFX9 on, the viewport shares a channel with the layer. */
static void read_miscellany(const sim_draw *draw, const uint32_t channels[4], sim_vertex *vertex)
{
    bool shares = draw->chip->generation >= GFX9;
    if (sim_field(draw, ISA_USE_VTX_POINT_SIZE))
        vertex->point_size = f32_from_bits(channels[0]);
    if (sim_field(draw, ISA_USE_VTX_VRS_RATE))
        vertex->shading_rate = channels[1];
    if (sim_field(draw, ISA_USE_VTX_RENDER_TARGET_INDX))
        vertex->layer = channels[2] & 0xffff;
    if (sim_field(draw, ISA_USE_VTX_VIEWPORT_INDX))
        vertex->viewport = (shares ? channels[2] >> 16 : channels[3]) & 15;
}

void sim_finish_vertex(sim_geometry *g, sim_wave *waves, unsigned thread)
{
    sim_output *output = &g->outputs[thread];
    sim_vertex *vertex = &output->vertex;
    sim_wave *wave = &waves[thread / waves->size];
    int lane = (int)(thread % waves->size);
    if (output->position_mask != low_bits(g->position_count))
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, lane, "the vertex has not exported position %u",
                  lowest_bit(~(uint64_t)output->position_mask));
    if (!output->is_done)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, lane, "the vertex's last position lacks `done`");

    unsigned next = 0;
    memcpy(vertex->position, output->positions[next++], sizeof vertex->position);
    vertex->point_size = 1;
    vertex->layer = vertex->viewport = vertex->shading_rate = 0;
    if (sim_field(g->draw, ISA_VS_OUT_MISC_VEC_ENA))
        read_miscellany(g->draw, output->positions[next++], vertex);
    if (sim_field(g->draw, ISA_VS_OUT_CCDIST0_VEC_ENA))
        memcpy(vertex->distances, output->positions[next++], sizeof *output->positions);
    if (sim_field(g->draw, ISA_VS_OUT_CCDIST1_VEC_ENA))
        memcpy(vertex->distances + 4, output->positions[next], sizeof *output->positions);
}

void sim_hand_over(sim_geometry *g, const sim_vertex *const *vertices, unsigned count,
                   const sim_vertex *exporter)
{
    sim_primitive primitive = {
        .vertex_count = count, .parameter_count = g->parameter_count, .exporter = exporter};
    for (unsigned i = 0; i < count; i++)
        primitive.vertices[i] = vertices[i];
    if (!g->draw->state.discards_primitives)
        sim_rasterise(g->draw, &primitive);
}

unsigned sim_count_output_corners(const sim_geometry *g)
{
    /* Where no shader makes the primitives, it may be left to follow the draw's topology. */
    uint32_t word;
    if (!g->has_geometry_shader && !sim_find_register(g->draw, ISA_VGT_GS_OUT_PRIM_TYPE, 0, &word))
        return g->corner_count;
    unsigned type = sim_field(g->draw, ISA_OUTPRIM_TYPE);
    if (type > ISA_OUTPRIM_RECTANGLES)
        sim_stop_draw(g->draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "VGT_GS_OUT_PRIM_TYPE must be points, lines, triangles or rectangles");
    return MIN(type + 1, 3);
}
