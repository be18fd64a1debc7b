/* Gathers quads into pixel waves, and gives a wave what SPI_PS_INPUT_ENA asks for. Helper lanes
 * are off in EXEC, but have their inputs. */
#include "sim/raster/raster.h"

enum { NEW_PRIMITIVE_BITS = 15, LAYER_SHIFT = 16, SAMPLE_SHIFT = 8 };
#define CENTROID_IS_CENTER (UINT32_C(1) << 31)

/* A lane, with the places at which its inputs may be taken. */
typedef struct fragment {
    const sim_face *face;
    const sim_quad *quad;
    unsigned index;
    int32_t left, top;
    double x[3], y[3]; /* by ISA_AT_CENTER and the like */
} fragment;

static void place_at_sample(const sim_raster *r, fragment *f, unsigned location, unsigned bit)
{
    sim_sample_place place = sim_locate_sample(r, f->face, f->quad, f->index, bit);
    f->x[location] = sim_sample_x(place);
    f->y[location] = sim_sample_y(place);
}

static bool is_partly_covered(const sim_raster *r, const sim_quad *quad, unsigned index)
{
    uint32_t covered = quad->covered[index];
    return covered && covered != low_bits(sim_samples_of_fragment(r, &r->wave.faces[quad->face]));
}

/* The centroid of a partly covered fragment is its first covered sample. */
static fragment fragment_of(const sim_raster *r, unsigned lane)
{
    const sim_quad *quad = &r->wave.quads[lane / 4];
    fragment f = {.face = &r->wave.faces[quad->face], .quad = quad, .index = lane % 4};
    f.left = quad->x + (int32_t)(f.index % 2 << f.face->rate_x);
    f.top = quad->y + (int32_t)(f.index / 2 << f.face->rate_y);
    for (unsigned location = 0; location < 3; location++) {
        f.x[location] = f.left + (f.face->rate_x ? 1 : 0.5);
        f.y[location] = f.top + (f.face->rate_y ? 1 : 0.5);
    }
    if (r->shades_samples)
        place_at_sample(r, &f, ISA_AT_SAMPLE, quad->sample);
    if (is_partly_covered(r, quad, f.index))
        place_at_sample(r, &f, ISA_AT_CENTROID, lowest_bit(quad->covered[f.index]));
    return f;
}

/* Returns their sum, which is 1 / w. */
static double find_weights(const fragment *f, unsigned location, double weights[3])
{
    for (unsigned i = 0; i < 3; i++)
        weights[i] = sim_plane_at(&f->face->weights[i], f->x[location], f->y[location]);
    return weights[0] + weights[1] + weights[2];
}

static uint32_t as_float(double value)
{
    return f32_bits((float)value);
}

static void find_barycentrics(const fragment *f, isa_pixel_input input, uint32_t values[3])
{
    static const uint8_t locations[4] = {ISA_AT_SAMPLE, ISA_AT_CENTER, ISA_AT_CENTROID,
                                         ISA_AT_CENTER};
    double weights[3], sum = find_weights(f, locations[input % 4], weights);
    for (unsigned i = 1; i < 3; i++)
        values[i - 1] = as_float(input == ISA_PERSP_PULL_MODEL ? weights[i]
                                 : input < ISA_LINEAR_SAMPLE   ? weights[i] / sum
                                                               : weights[i] * f->face->w[i]);
    values[2] = as_float(sum);
}

static uint32_t position_input(const sim_raster *r, const fragment *f, isa_pixel_input input)
{
    unsigned location = MIN(sim_field(r->draw, ISA_POS_FLOAT_LOCATION), ISA_AT_SAMPLE);
    double weights[3], x = f->x[location], y = f->y[location];
    if (input == ISA_POS_Z)
        return as_float(sim_plane_at(&f->face->depth, x, y));
    if (input == ISA_POS_W)
        return as_float(1 / find_weights(f, location, weights));
    return as_float((input == ISA_POS_X ? x : y) -
                    (sim_field(r->draw, ISA_POS_FLOAT_ULC) ? 0.5 : 0));
}

/* The bits between the fields are not promised to be zero, so they are not. */
static uint32_t ancillary(const sim_raster *r, const fragment *f)
{
    const sim_face *face = f->face;
    isa_generation generation = r->draw->chip->generation;
    uint32_t layer_mask = (uint32_t)low_bits(generation >= GFX12 ? 14 : 13);
    return (face->vertex_count - 1u) | (uint32_t)face->rate_x << 2 | (uint32_t)face->rate_y << 4 |
           (uint32_t)f->quad->sample << SAMPLE_SHIFT | (face->layer & layer_mask) << LAYER_SHIFT |
           0x40001000;
}

/* It is that of the whole pixel, even with sample shading. */
static uint32_t coverage(const sim_raster *r, const fragment *f)
{
    return f->quad->alive[f->index] || r->shades_samples ? f->quad->covered[f->index] : 0;
}

static uint32_t word_input(const sim_raster *r, const fragment *f, isa_pixel_input input)
{
    switch (input) {
    case ISA_LINE_STIPPLE: return 0;
    case ISA_FRONT_FACE:
        if (sim_field(r->draw, ISA_FRONT_FACE_ALL_BITS))
            return f->face->is_front;
        return as_float(f->face->is_front ? 1 : -1);
    case ISA_ANCILLARY: return ancillary(r, f);
    case ISA_SAMPLE_COVERAGE: return coverage(r, f);
    case ISA_POS_FIXED: return (uint32_t)f->left | (uint32_t)f->top << 16;
    default: return position_input(r, f, input);
    }
}

static void give_vgprs(const sim_raster *r, sim_wave *wave, uint32_t enabled)
{
    uint32_t placed = r->draw->registers[ISA_SPI_PS_INPUT_ADDR] & low_bits(ISA_PIXEL_INPUT_COUNT);
    for (unsigned lane = 0; lane < 4 * r->wave.quad_count; lane++) {
        fragment f = fragment_of(r, lane);
        unsigned vgpr = 0;
        for (uint32_t rest = placed; rest; rest &= rest - 1) {
            isa_pixel_input input = lowest_bit(rest);
            unsigned count = isa_pixel_input_vgprs(input);
            vgpr += count;
            if (!(enabled >> input & 1))
                continue;
            uint32_t values[3] = {0};
            if (count > 1)
                find_barycentrics(&f, input, values);
            else
                values[0] = word_input(r, &f, input);
            for (unsigned i = 0; i < count; i++)
                sim_give_vgpr(wave, vgpr - count + i, lane, values[i]);
        }
    }
}

/* Where a wave's centroids all lie at the centres, and it gets those, the hardware leaves the
 * centroids out and says so in the primitive mask. */
static uint32_t spared_centroids(const sim_raster *r, uint32_t enabled)
{
    if (sim_field(r->draw, ISA_BC_OPTIMIZE_DISABLE))
        return 0;
    for (unsigned lane = 0; lane < 4 * r->wave.quad_count; lane++)
        if (is_partly_covered(r, &r->wave.quads[lane / 4], lane % 4))
            return 0;
    return enabled & enabled << 1 & (1u << ISA_PERSP_CENTROID | 1u << ISA_LINEAR_CENTROID);
}

/* The low half of the primitive mask is where the attributes lie in LDS, and each bit above says
 * that a quad after the first starts a new primitive. */
static void give_sgprs(sim_raster *r, sim_wave *wave, bool spares_centroids)
{
    sim_pixel_wave *w = &r->wave;
    uint32_t first_vertices = 0;
    w->primitive_mask = (uint32_t)(1 + r->wave_count++ % 15) << 11;
    w->live_lanes = 0;
    for (unsigned i = 0; i < w->quad_count; i++) {
        if (i && w->quads[i].face != w->quads[i - 1].face)
            w->primitive_mask |= 1u << (NEW_PRIMITIVE_BITS + i);
        first_vertices |= (uint32_t)w->faces[w->quads[i].face].first_vertex << 2 * i;
        for (unsigned index = 0; index < 4; index++)
            w->live_lanes |= (uint64_t)(w->quads[i].alive[index] != 0) << (4 * i + index);
    }
    unsigned sgpr = r->stage->first_system_sgpr;
    sim_give_sgpr(wave, sgpr++, w->primitive_mask | (spares_centroids ? CENTROID_IS_CENTER : 0));
    if (sim_field(r->draw, ISA_PS_LOAD_PROVOKING_VTX))
        sim_give_sgpr(wave, sgpr++, first_vertices);
    sim_give_scratch(wave, sgpr);
    sim_write_scalar(wave, isa_reg(ISA_EXEC, 2), w->live_lanes);
}

void sim_flush_pixel_wave(sim_raster *r)
{
    sim_pixel_wave *w = &r->wave;
    if (!w->quad_count)
        return;
    uint32_t enabled = r->draw->registers[ISA_SPI_PS_INPUT_ENA],
             spared = spared_centroids(r, enabled);
    sim_wave *wave = sim_begin_group(r->stage, 1);
    give_sgprs(r, wave, spared);
    give_vgprs(r, wave, enabled & ~spared);
    w->valid_lanes = w->live_lanes;
    w->exported = 0;
    w->is_done = w->has_valid_mask = false;
    sim_run_group(r->stage);
    w->quad_count = w->face_count = 0;
    w->has_current_shape = false;
}

static void add_quad(sim_raster *r, const sim_shape *shape, sim_quad quad)
{
    sim_pixel_wave *w = &r->wave;
    if (!w->has_current_shape) {
        sim_load_attributes(r, shape, w->attributes[w->face_count]);
        w->faces[w->face_count++] = shape->face;
        w->has_current_shape = true;
    }
    quad.face = (uint8_t)(w->face_count - 1);
    w->quads[w->quad_count++] = quad;
    if (4 * w->quad_count == r->wave_size)
        sim_flush_pixel_wave(r);
}

void sim_shade_quad(sim_raster *r, const sim_shape *shape, sim_quad quad)
{
    if (sim_field(r->draw, ISA_PRE_SHADER_DEPTH_COVERAGE_ENABLE))
        memcpy(quad.covered, quad.alive, sizeof quad.covered);
    if (!r->shades_samples) {
        add_quad(r, shape, quad);
        return;
    }
    uint32_t samples = quad.alive[0] | quad.alive[1] | quad.alive[2] | quad.alive[3];
    for (; samples; samples &= samples - 1) {
        sim_quad of_sample = quad;
        of_sample.sample = (uint8_t)lowest_bit(samples);
        for (unsigned i = 0; i < 4; i++)
            of_sample.alive[i] &= 1u << of_sample.sample;
        add_quad(r, shape, of_sample);
    }
}
