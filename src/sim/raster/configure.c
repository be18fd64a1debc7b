/* What a draw's state and its pixel registers ask of the rasteriser, and whether hardware could do
 * it. */
#include "sim/raster/raster.h"

enum {
    MAX_EXTENT = 16384,
    FIRST_DUAL_SOURCE_FACTOR = 15,
    LAST_BLEND_FACTOR = 18,
    LAST_BLEND_OP = 4
};

static void require(sim_raster *r, bool condition, const char *problem)
{
    if (!condition)
        sim_stop_draw(r->draw, WAVEC_SIM_INVALID_ARGUMENT, "%s", problem);
}

static sim_attachment attach(sim_raster *r, const char *what, const wavec_sim_surface *surface,
                             bool writes)
{
    sim_attachment attachment = {NULL, surface, wavec_sim_texel_bytes(surface->format)};
    if (!surface->address)
        return attachment;
    require(r, attachment.texel_bytes, "a surface has no format");
    require(r,
            surface->width <= MAX_EXTENT && surface->height <= MAX_EXTENT &&
                surface->layers <= MAX_EXTENT && surface->layer_stride >> 48 == 0,
            "a surface is too large");
    uint64_t bytes =
        (uint64_t)surface->width * surface->height * r->samples * attachment.texel_bytes;
    bytes += (MAX(surface->layers, 1) - 1) * surface->layer_stride;
    attachment.memory = sim_draw_memory(r->draw, what, surface->address, bytes, writes);
    r->width = MIN(r->width, (int32_t)surface->width);
    r->height = MIN(r->height, (int32_t)surface->height);
    return attachment;
}

static void attach_depth_and_stencil(sim_raster *r)
{
    const wavec_sim_draw *state = r->state;
    if (state->tests_depth)
        r->depth = attach(r, "the depth surface", &state->depth, state->writes_depth);
    if (state->tests_stencil)
        r->stencil = attach(r, "the stencil surface", &state->stencil,
                            state->front.write_mask || state->back.write_mask);
    require(r, !r->stencil.memory || r->stencil.texel_bytes == 1, "stencil must have 8 bits");
}

static void read_export_formats(sim_raster *r)
{
    const uint32_t *registers = r->draw->registers;
    for (unsigned i = 0; i < SIM_COLOR_EXPORTS; i++) {
        r->export_formats[i] = registers[ISA_SPI_SHADER_COL_FORMAT] >> 4 * i & 15;
        require(r, !i || !r->export_formats[i] || r->export_formats[i - 1],
                "SPI_SHADER_COL_FORMAT has a hole, which hangs the hardware");
    }
    r->export_formats[SIM_DEPTH_EXPORT] = registers[ISA_SPI_SHADER_Z_FORMAT] & 15;
    for (unsigned i = 0; i <= SIM_DEPTH_EXPORT; i++)
        require(r, r->export_formats[i] <= ISA_EXPORT_32_ABGR, "an export format is unknown");
    r->has_export_memory = r->export_formats[0] || r->export_formats[SIM_DEPTH_EXPORT];
}

static bool suits(isa_export_format format, wavec_sim_format surface)
{
    if (format == ISA_EXPORT_UINT16 || format == ISA_EXPORT_SINT16)
        return surface.number == (format == ISA_EXPORT_UINT16 ? WAVEC_SIM_UINT : WAVEC_SIM_SINT);
    if (format >= ISA_EXPORT_FP16 && format <= ISA_EXPORT_SNORM16)
        return !sim_format_is_integer(surface);
    return format != ISA_EXPORT_ZERO;
}

static void read_blend(sim_raster *r, const wavec_sim_blend *blend)
{
    uint32_t highest = MAX(blend->source, blend->destination);
    require(r, highest <= LAST_BLEND_FACTOR && blend->op <= LAST_BLEND_OP,
            "a blend factor or operation is unknown");
    r->has_dual_source |= highest >= FIRST_DUAL_SOURCE_FACTOR;
}

/* Exports are compacted: each goes to the next attachment that CB_SHADER_MASK names. */
static void attach_colors(sim_raster *r)
{
    unsigned export_count = 0;
    for (unsigned i = 0; i < SIM_COLOR_EXPORTS && !r->has_dual_source; i++) {
        const wavec_sim_color_target *target = &r->state->targets[i];
        unsigned channels = r->draw->registers[ISA_CB_SHADER_MASK] >> 4 * i & 15;
        unsigned index = export_count;
        export_count += channels != 0;
        if (!(channels & target->write_mask) || !target->surface.address)
            continue;
        if (!suits(r->export_formats[index], target->surface.format))
            sim_stop_draw(r->draw, WAVEC_SIM_INVALID_ARGUMENT,
                          "format %u of colour export %u does not suit attachment %u",
                          r->export_formats[index], index, i);
        if (target->blends) {
            read_blend(r, &target->color);
            read_blend(r, &target->alpha);
        }
        r->colors[r->color_count++] =
            (sim_color_output){attach(r, "a colour target", &target->surface, true), target, index,
                               channels & target->write_mask};
    }
}

static void read_depth_exports(sim_raster *r)
{
    const sim_draw *draw = r->draw;
    isa_export_format format = r->export_formats[SIM_DEPTH_EXPORT];
    bool has_all = format == ISA_EXPORT_32_ABGR, has_shorts = format == ISA_EXPORT_UINT16;
    r->exports_depth = sim_field(draw, ISA_Z_EXPORT_ENABLE);
    r->exports_stencil = sim_field(draw, ISA_STENCIL_TEST_VAL_EXPORT_ENABLE);
    r->exports_mask = sim_field(draw, ISA_MASK_EXPORT_ENABLE);
    require(r, !r->exports_depth || has_all || (format && format <= ISA_EXPORT_32_AR),
            "DB_SHADER_CONTROL enables a depth that SPI_SHADER_Z_FORMAT has no room for");
    require(r, !r->exports_stencil || has_all || has_shorts || format == ISA_EXPORT_32_GR,
            "DB_SHADER_CONTROL enables a stencil value that SPI_SHADER_Z_FORMAT has no room for");
    require(r, !r->exports_mask || has_all || has_shorts,
            "DB_SHADER_CONTROL enables a sample mask that SPI_SHADER_Z_FORMAT has no room for");

    /* From GFX11 on, a depth export must bring the alpha for coverage with it. */
    bool has_alpha =
        sim_field(draw, ISA_COVERAGE_TO_MASK_ENABLE) || (format && draw->chip->generation >= GFX11);
    r->alpha_export = has_alpha ? SIM_DEPTH_EXPORT : 0;
    r->covers_by_alpha = r->state->alpha_to_coverage && r->export_formats[r->alpha_export] &&
                         !sim_field(draw, ISA_ALPHA_TO_MASK_DISABLE);
}

/* The hardware tests early and leaves the shader out wherever the registers let it. Returns
 * whether the shader runs. */
static bool order_tests(sim_raster *r)
{
    const sim_draw *draw = r->draw;
    bool alters_tests = r->exports_depth || r->exports_stencil || r->exports_mask ||
                        r->covers_by_alpha || sim_field(draw, ISA_KILL_ENABLE);
    bool runs_when_hidden =
        sim_field(draw, ISA_Z_ORDER) == ISA_LATE_Z && sim_field(draw, ISA_EXEC_ON_HIER_FAIL);
    r->tests_early =
        sim_field(draw, ISA_DEPTH_BEFORE_SHADER) || !(alters_tests || runs_when_hidden);
    return r->color_count || !r->tests_early || sim_field(draw, ISA_EXEC_ON_NOOP);
}

static void read_inputs(sim_raster *r)
{
    const sim_draw *draw = r->draw;
    uint32_t enabled = draw->registers[ISA_SPI_PS_INPUT_ENA] & low_bits(ISA_PIXEL_INPUT_COUNT);
    require(r, !(enabled & ~draw->registers[ISA_SPI_PS_INPUT_ADDR]),
            "SPI_PS_INPUT_ENA has an input that SPI_PS_INPUT_ADDR lacks");
    require(r, enabled & low_bits(ISA_POS_X),
            "SPI_PS_INPUT_ENA has no barycentrics, which hangs the hardware");
    require(r, !(enabled >> ISA_POS_W & 1) || enabled & low_bits(ISA_LINEAR_SAMPLE),
            "SPI_PS_INPUT_ENA has POS_W without perspective barycentrics");

    r->attribute_count = sim_field(draw, ISA_NUM_INTERP) + sim_field(draw, ISA_NUM_PRIM_INTERP) +
                         sim_field(draw, ISA_OUT_CONFIG_NUM_INTERP) +
                         sim_field(draw, ISA_OUT_CONFIG_NUM_PRIM_INTERP);
    require(r, r->attribute_count <= SIM_MAX_PARAMETERS, "NUM_INTERP is more than 32");
    for (unsigned i = 0; i < r->attribute_count; i++)
        if (!sim_find_register(draw, ISA_SPI_PS_INPUT_CNTL_0, i, &r->input_controls[i]))
            sim_stop_draw(r->draw, WAVEC_SIM_INVALID_ARGUMENT, "SPI_PS_INPUT_CNTL_%u is not set",
                          i);
}

static void open_stage(sim_raster *r)
{
    sim_draw *draw = r->draw;
    read_inputs(r);
    r->shades_samples =
        r->samples > 1 && (r->state->shades_samples || sim_field(draw, ISA_PS_ITER_SAMPLE));
    r->wave_size = sim_field(draw, ISA_PS_W32_EN) ? 32 : 64;
    uint32_t lds_unit = draw->chip->generation >= GFX11 ? 1024 : draw->chip->lds_encoding_unit;
    r->stage = sim_open_stage(draw, SIM_PS, r->wave_size, 1,
                              sim_field(draw, ISA_PS_EXTRA_LDS_SIZE) * lds_unit);
    r->stage->receive_export = sim_receive_pixel_export;
    r->stage->receive_end = sim_end_pixel_wave;
    r->stage->receiver = r;
}

void sim_begin_raster(sim_draw *draw)
{
    sim_raster *r = draw->raster = ARENA_ZEROED(&draw->arena, sim_raster, 1);
    r->draw = draw;
    r->state = &draw->state;
    r->samples = MAX(draw->state.samples, 1);
    r->width = r->height = MAX_EXTENT;
    r->tests_early = true;
    if (draw->state.discards_primitives)
        return;
    require(r, r->samples <= 8 && count_ones(r->samples) == 1,
            "there must be 1, 2, 4 or 8 samples");
    require(r, draw->state.viewports && draw->state.viewport_count, "the draw has no viewport");
    attach_depth_and_stencil(r);
    if (!draw->registers[ISA_SPI_SHADER_PGM_LO_PS] && !draw->registers[ISA_SPI_SHADER_PGM_HI_PS])
        return;
    read_export_formats(r);
    attach_colors(r);
    read_depth_exports(r);
    if (order_tests(r))
        open_stage(r);
}

void sim_end_raster(sim_draw *draw)
{
    sim_flush_pixel_wave(draw->raster);
}
