/* A pixel wave's exports: their rules, their formats, and what becomes of them when it ends. */
#include "sim/alu/floats.h"
#include "sim/raster/raster.h"

#include <math.h>

enum { NULL_TARGET = 9, FIRST_DUAL_SOURCE_TARGET = 21 };
enum { MASK_CHANNEL = 2, ALPHA = 3 };

static void require(sim_wave *wave, bool condition, const char *problem)
{
    if (!condition)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE, "%s", problem);
}

static bool is_packed(isa_export_format format)
{
    return format >= ISA_EXPORT_FP16 && format <= ISA_EXPORT_SINT16;
}

/* What a wave leaves out is garbage. */
static sim_vgpr *export_memory(sim_wave *wave, unsigned index)
{
    sim_pixel_wave *w = &sim_raster_of(wave)->wave;
    if (!(w->exported >> index & 1))
        sim_fill_with_garbage(wave->core, w->exports[index], sizeof w->exports[index]);
    w->exported |= 1u << index;
    return w->exports[index];
}

/* From GFX11 on, the first of two exports has both colours of each even lane, in that lane and the
 * next, and the second those of each odd lane. They count even in an inactive lane. */
static void store_dual_source(sim_wave *wave, const sim_export *sent, unsigned parity)
{
    for (unsigned color = 0; color < 2; color++) {
        sim_vgpr *memory = export_memory(wave, color);
        for (unsigned channel = 0; channel < 4; channel++)
            for (unsigned even = 0; even < wave->size && sent->sources[channel]; even += 2)
                memory[channel][even + parity] = sent->sources[channel][even + color];
    }
}

static void store_data(sim_wave *wave, const sim_export *sent)
{
    const sim_raster *r = sim_raster_of(wave);
    bool is_gfx11 = wave->chip->generation >= GFX11;
    bool is_dual = sent->mods.target >= FIRST_DUAL_SOURCE_TARGET;
    unsigned index = sent->mods.target - (is_dual ? FIRST_DUAL_SOURCE_TARGET : 0);
    isa_export_format format = r->export_formats[index];
    require(wave, format, "the format of this target is ZERO, so it has no export memory");
    require(wave, is_gfx11 || sent->mods.compressed == is_packed(format),
            "an export must be compressed if its format has 16 bits, and only then");
    if (is_dual) {
        store_dual_source(wave, sent, index);
        return;
    }
    require(wave, !is_gfx11 || !r->has_dual_source || index == SIM_DEPTH_EXPORT,
            "dual-source blending needs the targets of its own");
    sim_vgpr *memory = export_memory(wave, index);
    for (unsigned channel = 0; channel < 4; channel++)
        SIM_EACH_LANE (lane, sent->sources[channel] ? sent->lanes : 0)
            memory[channel][lane] = sent->sources[channel][lane];
}

/* The lanes of the last export with the valid mask survive. From GFX11 on, "done" implies it. */
void sim_receive_pixel_export(sim_wave *wave, const sim_export *sent)
{
    sim_raster *r = sim_raster_of(wave);
    sim_pixel_wave *w = &r->wave;
    bool is_gfx11 = wave->chip->generation >= GFX11;
    unsigned target = sent->mods.target;
    require(wave, !w->is_done, "an export follows the one marked done");
    require(wave,
            target <= SIM_DEPTH_EXPORT ||
                (is_gfx11 ? target - FIRST_DUAL_SOURCE_TARGET < 2 : target == NULL_TARGET),
            "a pixel wave has no such target");
    w->is_done = sent->mods.done;
    if (is_gfx11 ? sent->mods.done : sent->mods.valid_mask) {
        w->valid_lanes = sent->lanes;
        w->has_valid_mask = true;
    }
    bool has_data = sent->sources[0] || sent->sources[1] || sent->sources[2] || sent->sources[3];
    if (has_data && target != NULL_TARGET && r->has_export_memory)
        store_data(wave, sent);
}

static uint32_t unpack(isa_export_format format, uint16_t bits)
{
    switch (format) {
    case ISA_EXPORT_FP16: return widen_half(bits);
    case ISA_EXPORT_UNORM16: return f32_bits((float)bits / UINT16_MAX);
    case ISA_EXPORT_SNORM16: return f32_bits(fmaxf((float)(int16_t)bits / INT16_MAX, -1));
    case ISA_EXPORT_SINT16: return (uint32_t)(int16_t)bits;
    default: return bits;
    }
}

static sim_texel read_export(sim_wave *wave, unsigned index, unsigned lane)
{
    isa_export_format format = sim_raster_of(wave)->export_formats[index];
    sim_texel texel = {{0, 0, 0, f32_bits(1)}};
    if (!format)
        return texel;
    sim_vgpr *memory = export_memory(wave, index);
    unsigned count = format == ISA_EXPORT_32_GR ? 2 : format <= ISA_EXPORT_32_AR ? 1 : 4;
    for (unsigned i = 0; i < count; i++)
        texel.channels[i] = is_packed(format)
                                ? unpack(format, (uint16_t)(memory[i / 2][lane] >> i % 2 * 16))
                                : memory[i][lane];
    if (format == ISA_EXPORT_32_AR)
        texel.channels[ALPHA] = memory[wave->chip->generation >= GFX10_1 ? 1 : ALPHA][lane];
    return texel;
}

/* Undithered: the first samples of each pixel, and for a lone sample the nearer of all and none. */
static uint32_t coverage_of_alpha(const sim_raster *r, float alpha)
{
    uint32_t mask = 0;
    for (unsigned bit = 0; bit < 32; bit++) {
        float threshold = r->samples > 1 ? (float)(bit % r->samples) / (float)r->samples : 0.5f;
        mask |= (uint32_t)(alpha > threshold) << bit;
    }
    return mask;
}

static void merge_lane(sim_wave *wave, unsigned lane)
{
    sim_raster *r = sim_raster_of(wave);
    sim_quad *quad = &r->wave.quads[lane / 4];
    const sim_face *face = &r->wave.faces[quad->face];
    uint32_t *alive = &quad->alive[lane % 4];
    sim_texel depth_export = read_export(wave, SIM_DEPTH_EXPORT, lane);
    if (r->exports_mask)
        *alive &= depth_export.channels[MASK_CHANNEL];
    if (r->covers_by_alpha)
        *alive &= coverage_of_alpha(
            r, f32_from_bits(read_export(wave, r->alpha_export, lane).channels[ALPHA]));
    if (!r->tests_early)
        *alive = sim_test_fragment(r, face, quad, lane % 4, &depth_export);

    for (const sim_color_output *output = r->colors; output < r->colors + r->color_count;
         output++) {
        sim_texel sources[2] = {read_export(wave, output->export_index, lane)};
        if (r->has_dual_source)
            sources[1] = read_export(wave, 1, lane);
        for (uint32_t rest = *alive; rest; rest &= rest - 1)
            sim_merge_color(r, output, sim_locate_sample(r, face, quad, lane % 4, lowest_bit(rest)),
                            face->layer, sources);
    }
}

void sim_end_pixel_wave(sim_wave *wave)
{
    const sim_raster *r = sim_raster_of(wave);
    const sim_pixel_wave *w = &r->wave;
    if (r->has_export_memory || wave->chip->generation < GFX10_1) {
        require(wave, w->is_done, "the wave ends without an export marked done");
        require(wave, w->has_valid_mask, "the wave ends without an export of the valid mask");
    }
    if (w->live_lanes & ~w->valid_lanes) {
        require(wave, sim_field(r->draw, ISA_KILL_ENABLE),
                "the wave kills pixels without KILL_ENABLE");
        require(wave, r->has_export_memory || r->tests_early,
                "the wave kills pixels, which takes an export format other than ZERO");
    }
    SIM_EACH_LANE (lane, w->live_lanes & w->valid_lanes)
        merge_lane(wave, (unsigned)lane);
}
