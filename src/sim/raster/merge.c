/* The stencil and depth tests and blending, sample by sample, by Vulkan's formulas. */
#include "sim/raster/raster.h"

#include <math.h>

enum { ALPHA = 3 };

/* A layer beyond the surface counts as its last. */
static uint8_t *texel_at(const sim_raster *r, const sim_attachment *a, sim_sample_place place,
                         uint32_t layer)
{
    const wavec_sim_surface *surface = a->surface;
    size_t pixel = (size_t)place.y * surface->width + (size_t)place.x;
    return a->memory + MIN(layer, MAX(surface->layers, 1) - 1) * surface->layer_stride +
           (pixel * r->samples + place.index) * a->texel_bytes;
}

/* The compare operations are numbered by three bits: less, equal and greater. */
static bool passes(uint32_t op, double value, double stored)
{
    return op & (value < stored ? 1 : value == stored ? 2 : 4);
}

static float clamp(float value, float least, float most)
{
    return value > least ? MIN(value, most) : least;
}

static bool test_depth(const sim_raster *r, const sim_face *face, sim_sample_place place,
                       float depth)
{
    const wavec_sim_viewport *viewport = face->viewport;
    wavec_sim_format format = {
        r->state->depth.format.layout, r->state->depth.format.number, {WAVEC_SIM_X}};
    depth = r->state->clamps_depth ? clamp(depth, viewport->min_depth, viewport->max_depth) : depth;

    /* It is compared as it would be stored. */
    uint8_t rounded[16], *stored = texel_at(r, &r->depth, place, face->layer);
    wavec_sim_pack_texel(format, (uint32_t[4]){f32_bits(clamp(depth, 0, 1))}, rounded);
    if (!passes(r->state->depth_compare_op,
                f32_from_bits(sim_decode_texel(format, rounded).channels[0]),
                f32_from_bits(sim_decode_texel(format, stored).channels[0])))
        return false;
    if (r->state->writes_depth)
        memcpy(stored, rounded, r->depth.texel_bytes);
    return true;
}

static void update_stencil(uint8_t *stored, uint32_t op, uint32_t reference, uint32_t write_mask)
{
    uint32_t old = *stored;
    const uint32_t results[8] = {old,  0,       reference, MIN(old + 1, UINT8_MAX), MAX(old, 1) - 1,
                                 ~old, old + 1, old - 1};
    if (write_mask)
        *stored = (uint8_t)((old & ~write_mask) | (results[op % 8] & write_mask));
}

static bool test_sample(const sim_raster *r, const sim_face *face, sim_sample_place place,
                        const sim_texel *exported)
{
    const wavec_sim_stencil_face *ops = face->is_front ? &r->state->front : &r->state->back;
    uint32_t reference =
        (exported && r->exports_stencil ? exported->channels[1] : ops->reference) & UINT8_MAX;
    uint8_t *stencil = r->stencil.memory ? texel_at(r, &r->stencil, place, face->layer) : NULL;
    if (stencil &&
        !passes(ops->compare_op, reference & ops->compare_mask, *stencil & ops->compare_mask)) {
        update_stencil(stencil, ops->fail_op, reference, ops->write_mask);
        return false;
    }
    float depth = exported && r->exports_depth
                      ? f32_from_bits(exported->channels[0])
                      : (float)sim_plane_at(&face->depth, sim_sample_x(place), sim_sample_y(place));
    bool is_visible = !r->depth.memory || test_depth(r, face, place, depth);
    if (stencil)
        update_stencil(stencil, is_visible ? ops->pass_op : ops->depth_fail_op, reference,
                       ops->write_mask);
    return is_visible;
}

uint32_t sim_test_fragment(sim_raster *r, const sim_face *face, const sim_quad *quad,
                           unsigned fragment, const sim_texel *exported)
{
    uint32_t alive = quad->alive[fragment];
    for (uint32_t rest = r->depth.memory || r->stencil.memory ? alive : 0; rest; rest &= rest - 1) {
        unsigned bit = lowest_bit(rest);
        if (!test_sample(r, face, sim_locate_sample(r, face, quad, fragment, bit), exported))
            alive &= ~(1u << bit);
    }
    r->draw->report.samples_passed += count_ones(alive);
    return alive;
}

/* Blending */

enum { SOURCE, DESTINATION, CONSTANT, SECOND_SOURCE, BLEND_INPUT_COUNT };
enum { FACTOR_ONE = 1, FACTOR_SATURATED_ALPHA = 14 };
enum { OP_ADD, OP_SUBTRACT, OP_REVERSE_SUBTRACT, OP_MIN };

typedef struct blend_inputs {
    float of[BLEND_INPUT_COUNT][4];
} blend_inputs;

/* The other factors come in pairs: a value, and one minus it. */
static float blend_factor(const blend_inputs *in, uint32_t factor, unsigned channel)
{
    static const struct {
        uint8_t input;
        bool is_alpha;
    } pairs[] = {{SOURCE, false},        {DESTINATION, false}, {SOURCE, true},
                 {DESTINATION, true},    {CONSTANT, false},    {CONSTANT, true},
                 {SECOND_SOURCE, false}, {SECOND_SOURCE, true}};
    if (factor <= FACTOR_ONE)
        return (float)factor;
    if (factor == FACTOR_SATURATED_ALPHA)
        return channel == ALPHA ? 1 : fminf(in->of[SOURCE][ALPHA], 1 - in->of[DESTINATION][ALPHA]);
    unsigned index = factor - (factor > FACTOR_SATURATED_ALPHA ? 3 : 2);
    float value = in->of[pairs[index / 2].input][pairs[index / 2].is_alpha ? ALPHA : channel];
    return index % 2 ? 1 - value : value;
}

static float blend_channel(const blend_inputs *in, const wavec_sim_blend *blend, unsigned channel)
{
    float source = in->of[SOURCE][channel], destination = in->of[DESTINATION][channel];
    if (blend->op >= OP_MIN)
        return blend->op == OP_MIN ? fminf(source, destination) : fmaxf(source, destination);
    /* A factor of zero hides even an infinity. */
    source = blend->source ? source * blend_factor(in, blend->source, channel) : 0;
    destination =
        blend->destination ? destination * blend_factor(in, blend->destination, channel) : 0;
    return blend->op == OP_ADD        ? source + destination
           : blend->op == OP_SUBTRACT ? source - destination
                                      : destination - source;
}

static sim_texel blend(const sim_raster *r, const wavec_sim_color_target *target,
                       const sim_texel sources[2], const sim_texel *old)
{
    blend_inputs in;
    memcpy(in.of[SOURCE], &sources[0], sizeof in.of[0]);
    memcpy(in.of[DESTINATION], old, sizeof in.of[0]);
    memcpy(in.of[CONSTANT], r->state->blend_constants, sizeof in.of[0]);
    memcpy(in.of[SECOND_SOURCE], &sources[1], sizeof in.of[0]);
    unsigned number = target->surface.format.number;
    for (unsigned i = 0; i < 4 * BLEND_INPUT_COUNT && number != WAVEC_SIM_FLOAT; i++)
        in.of[i / 4][i % 4] = clamp(in.of[i / 4][i % 4], number == WAVEC_SIM_SNORM ? -1 : 0, 1);

    sim_texel blended;
    for (unsigned i = 0; i < 4; i++)
        blended.channels[i] =
            f32_bits(blend_channel(&in, i == ALPHA ? &target->alpha : &target->color, i));
    return blended;
}

void sim_merge_color(const sim_raster *r, const sim_color_output *output, sim_sample_place place,
                     uint32_t layer, const sim_texel sources[2])
{
    wavec_sim_format format = output->target->surface.format;
    uint8_t *stored = texel_at(r, &output->attachment, place, layer);
    bool blends = output->target->blends && !sim_format_is_integer(format);
    sim_texel color = sources[0], old = {{0}};
    if (blends || output->write_mask != 0xf)
        wavec_sim_unpack_texel(format, stored, old.channels);
    if (blends)
        color = blend(r, output->target, sources, &old);
    for (unsigned i = 0; i < 4; i++)
        color.channels[i] = output->write_mask >> i & 1 ? color.channels[i] : old.channels[i];
    wavec_sim_pack_texel(format, color.channels, stored);
}
