/* Sampling, by Vulkan's formulas, with the hardware's eight bits of fraction. */
#include "sim/image/image.h"

#include <math.h>

enum { FRACTION_STEPS = 256, FARTHEST_TEXEL = 1 << 24 };

static int32_t extent_at(const sim_lookup *l, unsigned axis, uint32_t level)
{
    const uint32_t full[3] = {l->image->width, l->image->height, l->image->depth};
    return (int32_t)sim_level_extent(full[axis], l->image->first_level + level);
}

/* Gives -1 for the border. */
static int32_t wrap(sim_wrap mode, int32_t at, int32_t extent)
{
    if (at >= 0 && at < extent)
        return at;
    int32_t in_period = (at % (2 * extent) + 2 * extent) % (2 * extent);
    if (mode == SIM_WRAP_REPEAT)
        return in_period % extent;
    if (mode == SIM_WRAP_MIRROR)
        return in_period < extent ? in_period : 2 * extent - 1 - in_period;
    if (mode % 2 && at < 0)
        at = -1 - at;
    if (mode <= SIM_WRAP_MIRROR_ONCE)
        return MIN(MAX(at, 0), extent - 1);
    return at >= 0 && at < extent ? at : -1;
}

static sim_texel border_texel(const sim_lookup *l)
{
    uint32_t one = sim_format_is_integer(l->image->format) ? 1 : f32_bits(1);
    uint32_t colour = l->sampler->border == SIM_BORDER_WHITE ? one : 0;
    return (sim_texel){{colour, colour, colour, l->sampler->border == SIM_BORDER_CLEAR ? 0 : one}};
}

/* The compare operations are numbered by three bits: less, equal and greater. */
static sim_texel compare(const sim_lookup *l, sim_texel texel)
{
    float depth = f32_from_bits(texel.channels[0]), reference = l->reference;
    if (l->image->format.number == WAVEC_SIM_UNORM)
        reference = fminf(fmaxf(reference, 0), 1);
    unsigned outcome = reference < depth ? 1 : reference == depth ? 2 : 4;
    uint32_t passed = f32_bits(l->sampler->compare & outcome ? 1 : 0);
    return (sim_texel){{passed, passed, passed, passed}};
}

static sim_texel read_texel(const sim_lookup *l, const int32_t at[3], uint32_t level,
                            uint32_t layer)
{
    const uint32_t place[3] = {(uint32_t)at[0], (uint32_t)at[1], (uint32_t)at[2]};
    const uint8_t *memory = sim_find_texel(l, place, level, layer, 0, false);
    sim_texel texel = memory ? sim_decode_texel(l->image->format, memory) : border_texel(l);
    return l->compares ? compare(l, texel) : sim_select_channels(l->image->format, texel);
}

/* For each face, the axes (from 1, negated if need be) that s, t and the normal lie along. */
static const int face_axes[6][3] = {{-3, -2, 1}, {3, -2, -1}, {1, 3, 2},
                                    {1, -3, -2}, {1, -2, 3},  {-1, -2, -3}};

static int32_t along(const int32_t point[3], int axis)
{
    return axis < 0 ? -point[-axis - 1] : point[axis - 1];
}

/* Where the direction of a cube lookup meets the plane of a face, which may be its own. */
void sim_project_on_face(const sim_lookup *l, unsigned face, float position[2])
{
    const float on_own[3] = {2 * l->position[0] - 1, 2 * l->position[1] - 1, 1};
    float on_face[3] = {0};
    for (unsigned to = 0; to < 3; to++) {
        for (unsigned from = 0; from < 3; from++) {
            int axis = face_axes[l->layer % 6][from], wanted = face_axes[face][to];
            on_face[to] += axis == wanted ? on_own[from] : axis == -wanted ? -on_own[from] : 0;
        }
    }
    for (unsigned i = 0; i < 2; i++)
        position[i] = face == l->layer % 6 ? l->position[i]
                                           : on_face[i] / fmaxf(on_face[2], 0x1p-16f) / 2 + 0.5f;
}

/* A texel just past one edge of its face is the first on the next face. In half texels from the
 * cube's centre, it is the same point folded round the edge. */
static sim_texel read_across_edge(const sim_lookup *l, const int32_t at[3], uint32_t level)
{
    int32_t extent = extent_at(l, 0, level), point[3] = {0};
    const int32_t on_face[3] = {2 * at[0] + 1 - extent, 2 * at[1] + 1 - extent, extent - 1};
    for (unsigned i = 0; i < 3; i++) {
        int axis = face_axes[l->layer % 6][i];
        point[(axis < 0 ? -axis : axis) - 1] = axis < 0 ? -on_face[i] : on_face[i];
    }
    unsigned face = 0;
    while (along(point, face_axes[face][2]) < extent)
        face++;
    int32_t moved[3] = {0};
    for (unsigned i = 0; i < 2; i++)
        moved[i] = (along(point, face_axes[face][i]) + extent - 1) / 2;
    return read_texel(l, moved, level, l->layer - l->layer % 6 + face);
}

static sim_texel read_on_cube(const sim_lookup *l, const int32_t at[3], uint32_t level)
{
    int32_t extent = extent_at(l, 0, level), inside[3] = {0}, near[3] = {0};
    for (unsigned i = 0; i < 2; i++) {
        inside[i] = wrap(SIM_WRAP_EDGE, at[i], extent);
        near[i] = MIN(MAX(at[i], -1), extent);
    }
    if (near[0] == inside[0] && near[1] == inside[1])
        return read_texel(l, inside, level, l->layer);
    if (near[0] == inside[0] || near[1] == inside[1])
        return read_across_edge(l, near, level);

    /* A corner has only three texels, and the fourth is their mean. */
    sim_texel mean = read_texel(l, inside, level, l->layer);
    sim_texel x = read_across_edge(l, (int32_t[]){near[0], inside[1], 0}, level);
    sim_texel y = read_across_edge(l, (int32_t[]){inside[0], near[1], 0}, level);
    for (unsigned i = 0; i < 4 && !sim_format_is_integer(l->image->format); i++) {
        float sum = f32_from_bits(x.channels[i]) + f32_from_bits(y.channels[i]);
        mean.channels[i] = f32_bits((f32_from_bits(mean.channels[i]) + sum) / 3);
    }
    return mean;
}

/* The texels around a position: the first along each axis, and the weight of the second. */
typedef struct footprint {
    int32_t first[3];
    float fraction[3];
    uint32_t level;
    bool is_linear;
} footprint;

static footprint find_footprint(const sim_lookup *l, uint32_t level, bool is_linear)
{
    footprint f = {.level = level, .is_linear = is_linear};
    for (unsigned axis = 0; axis < l->axes; axis++) {
        double scale = l->sampler->unnormalized ? 1 : extent_at(l, axis, level);
        double at = l->position[axis] * scale;
        at = at > -FARTHEST_TEXEL ? MIN(at, FARTHEST_TEXEL) : -FARTHEST_TEXEL;
        if (is_linear)
            at = floor((at - 0.5) * FRACTION_STEPS + 0.5) / FRACTION_STEPS;
        f.first[axis] = (int32_t)floor(at) + l->offsets[axis];
        f.fraction[axis] = (float)(at - floor(at));
    }
    return f;
}

/* `corner` has a bit for each axis along which to take the second texel. */
static sim_texel read_corner(const sim_lookup *l, const footprint *f, unsigned corner)
{
    int32_t at[3] = {0};
    bool is_seamless = l->is_cube && !l->sampler->cube_has_seams;
    for (unsigned axis = 0; axis < l->axes; axis++) {
        at[axis] = f->first[axis] + (int32_t)(corner >> axis & 1);
        sim_wrap mode = is_seamless ? SIM_WRAP_EDGE : l->sampler->wraps[axis];
        if (!is_seamless || !f->is_linear)
            at[axis] = wrap(mode, at[axis], extent_at(l, axis, f->level));
    }
    return is_seamless ? read_on_cube(l, at, f->level) : read_texel(l, at, f->level, l->layer);
}

typedef struct blending {
    float channels[4];
    bool has_any;
} blending;

static void blend(const sim_lookup *l, blending *sum, sim_texel texel, float weight)
{
    for (unsigned i = 0; i < 4; i++) {
        float value = f32_from_bits(texel.channels[i]), *total = &sum->channels[i];
        if (l->sampler->blend == SIM_BLEND)
            *total += weight * value;
        else if (!sum->has_any)
            *total = value;
        else
            *total =
                l->sampler->blend == SIM_BLEND_MIN ? fminf(*total, value) : fmaxf(*total, value);
    }
    sum->has_any = true;
}

static void blend_level(const sim_lookup *l, blending *sum, const footprint *f, float share)
{
    for (unsigned corner = 0; corner < (f->is_linear ? 1u << l->axes : 1); corner++) {
        float weight = share;
        for (unsigned axis = 0; axis < l->axes && f->is_linear; axis++)
            weight *= corner >> axis & 1 ? f->fraction[axis] : 1 - f->fraction[axis];
        if (weight > 0)
            blend(l, sum, read_corner(l, f, corner), weight);
    }
}

float sim_lod_from_gradients(const sim_lookup *l)
{
    float longest = 0;
    for (unsigned direction = 0; direction < 2; direction++) {
        float squares = 0;
        for (unsigned axis = 0; axis < l->axes; axis++) {
            float texels = l->gradients[direction][axis] * (float)extent_at(l, axis, 0);
            squares += texels * texels;
        }
        longest = fmaxf(longest, squares);
    }
    return log2f(longest) / 2;
}

/* The level to read, with a fraction if two are blended. */
static float choose_level(const sim_lookup *l, float lod, bool blends)
{
    float level = fminf(fmaxf(lod, 0), (float)l->image->level_count - 1);
    if (l->sampler->mip_filter == SIM_MIP_NONE)
        return 0;
    return blends ? floorf(level * FRACTION_STEPS + 0.5f) / FRACTION_STEPS
                  : ceilf(level + 0.5f) - 1;
}

sim_texel sim_sample(const sim_lookup *l, float lod)
{
    bool can_blend = !sim_format_is_integer(l->image->format);
    bool is_linear =
        can_blend && (lod > 0 ? l->sampler->minifies_linearly : l->sampler->magnifies_linearly);
    float level = choose_level(l, lod, can_blend && l->sampler->mip_filter == SIM_MIP_LINEAR);
    float share_of_next = level - floorf(level);
    footprint f = find_footprint(l, (uint32_t)level, is_linear);
    if (!is_linear && share_of_next == 0)
        return read_corner(l, &f, 0);

    blending sum = {0};
    blend_level(l, &sum, &f, 1 - share_of_next);
    if (share_of_next > 0) {
        f = find_footprint(l, f.level + 1, is_linear);
        blend_level(l, &sum, &f, share_of_next);
    }
    sim_texel texel;
    memcpy(texel.channels, sum.channels, sizeof texel);
    return texel;
}

sim_texel sim_gather(const sim_lookup *l, float lod, unsigned channel)
{
    static const uint8_t corners[4] = {2, 3, 1, 0};
    /* Up to GFX8 an integer format forces the footprint of nearest filtering. */
    bool is_centred = l->wave->chip->generation > GFX8 || !sim_format_is_integer(l->image->format);
    footprint f = find_footprint(l, (uint32_t)choose_level(l, lod, false), is_centred);
    f.is_linear = true;
    sim_texel gathered;
    for (unsigned i = 0; i < 4; i++)
        gathered.channels[i] = read_corner(l, &f, corners[i]).channels[channel];
    return gathered;
}
