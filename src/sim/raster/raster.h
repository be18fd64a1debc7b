/* From primitives to pixels: what the rasteriser's files share.
 *
 *   primitive ─ shapes.c ─▶ shape ─ scan.c ─▶ quads ─ waves.c ─▶ wave ─ exports.c ─▶ merge.c
 *
 * Quads gather until they fill a wave, which then runs to its end. So pixels are merged in the
 * order of their primitives. */
#ifndef WAVEC_SIM_RASTER_RASTER_H
#define WAVEC_SIM_RASTER_RASTER_H

#include "sim/draw/draw.h"
#include "sim/image/image.h"

enum {
    SIM_SUBPIXELS = 256,
    SIM_MAX_POLYGON_CORNERS = 3 + 6 + 8, /* each clipping plane may add one */
    SIM_MAX_QUADS = SIM_MAX_LANES / 4,
    SIM_COLOR_EXPORTS = 8,
    SIM_DEPTH_EXPORT = 8
};

/* A linear function of the position in the framebuffer. */
typedef struct sim_plane {
    double x, y, constant;
} sim_plane;

static inline double sim_plane_at(const sim_plane *plane, double x, double y)
{
    return plane->x * x + plane->y * y + plane->constant;
}

typedef struct sim_point {
    int64_t x, y; /* in subpixels */
} sim_point;

/* What the pixels of a shape have in common. Points and lines repeat their last vertex. */
typedef struct sim_face {
    sim_plane weights[3]; /* of each vertex: its barycentric in the framebuffer, over its w */
    double w[3];
    sim_plane depth;
    const wavec_sim_viewport *viewport;
    uint32_t layer;
    uint8_t vertex_count;
    uint8_t first_vertex;   /* which of the three the primitive has first */
    uint8_t rate_x, rate_y; /* 1 if a fragment is two pixels wide, or high */
    bool is_front;
} sim_face;

/* A convex polygon to fill: a clipped triangle, or the rectangle of a line or a point. */
typedef struct sim_shape {
    sim_face face;
    const sim_primitive *primitive;
    const sim_vertex *vertices[3], *provoking;
    sim_point corners[SIM_MAX_POLYGON_CORNERS];
    unsigned corner_count;
} sim_shape;

/* Four fragments. Coverage has a bit for each sample of each pixel, in Vulkan's order. */
typedef struct sim_quad {
    int32_t x, y; /* of its first pixel */
    uint32_t covered[4];
    uint32_t alive[4]; /* the samples that this invocation may still write */
    uint8_t sample;    /* that it shades, with sample shading */
    uint8_t face;      /* among those of its wave */
} sim_quad;

/* The terms of one channel of an attribute, as v_interp_mov_f32 numbers them. */
enum { SIM_P10, SIM_P20, SIM_P0 };
typedef uint32_t sim_attribute[4][3];

/* The wave that is being gathered, or that runs. */
typedef struct sim_pixel_wave {
    sim_quad quads[SIM_MAX_QUADS];
    sim_face faces[SIM_MAX_QUADS];
    sim_attribute attributes[SIM_MAX_QUADS][SIM_MAX_PARAMETERS];
    unsigned quad_count, face_count;
    bool has_current_shape;

    uint32_t primitive_mask;
    uint64_t live_lanes, valid_lanes;
    uint32_t exported; /* a bit for each export below */
    bool is_done, has_valid_mask;
    sim_vgpr exports[SIM_DEPTH_EXPORT + 1][4];
} sim_pixel_wave;

/* A surface in host memory; `memory` is null if there is none. */
typedef struct sim_attachment {
    uint8_t *memory;
    const wavec_sim_surface *surface;
    uint32_t texel_bytes;
} sim_attachment;

typedef struct sim_color_output {
    sim_attachment attachment;
    const wavec_sim_color_target *target;
    unsigned export_index, write_mask;
} sim_color_output;

typedef struct sim_raster {
    sim_draw *draw;
    const wavec_sim_draw *state;
    unsigned samples;
    int32_t width, height; /* that every attachment has */
    sim_attachment depth, stencil;
    sim_color_output colors[SIM_COLOR_EXPORTS];
    unsigned color_count;

    /* What the register values say. There is no stage if nothing depends on the shader. */
    sim_stage *stage;
    unsigned wave_size, attribute_count;
    uint32_t input_controls[SIM_MAX_PARAMETERS];
    isa_export_format export_formats[SIM_DEPTH_EXPORT + 1];
    bool has_export_memory, has_dual_source, shades_samples, tests_early;
    bool exports_depth, exports_stencil, exports_mask, covers_by_alpha;
    unsigned alpha_export; /* that alpha to coverage reads */

    uint64_t wave_count;
    sim_pixel_wave wave;
} sim_raster;

static inline sim_raster *sim_raster_of(const sim_wave *wave)
{
    return sim_receiver(wave);
}

/* One sample of one pixel, and where in the pixel it lies. */
typedef struct sim_sample_place {
    int32_t x, y;
    unsigned index;
    sim_point offset;
} sim_sample_place;

static inline unsigned sim_samples_of_fragment(const sim_raster *r, const sim_face *face)
{
    return r->samples << (face->rate_x + face->rate_y);
}

static inline double sim_sample_x(sim_sample_place place)
{
    return place.x + (double)place.offset.x / SIM_SUBPIXELS;
}

static inline double sim_sample_y(sim_sample_place place)
{
    return place.y + (double)place.offset.y / SIM_SUBPIXELS;
}

/* scan.c */
sim_sample_place sim_locate_sample(const sim_raster *r, const sim_face *face, const sim_quad *quad,
                                   unsigned fragment, unsigned coverage_bit);
void sim_scan_shape(sim_raster *r, const sim_shape *shape);

/* waves.c */
void sim_shade_quad(sim_raster *r, const sim_shape *shape, sim_quad quad);
void sim_flush_pixel_wave(sim_raster *r);

/* attributes.c */
void sim_load_attributes(sim_raster *r, const sim_shape *shape, sim_attribute *attributes);

/* exports.c */
void sim_receive_pixel_export(sim_wave *wave, const sim_export *sent);
void sim_end_pixel_wave(sim_wave *wave);

/* merge.c. The tests update depth and stencil, and return the samples that pass. `exported` holds
 * the channels of the depth export, or is null if the tests come before the shader. */
uint32_t sim_test_fragment(sim_raster *r, const sim_face *face, const sim_quad *quad,
                           unsigned fragment, const sim_texel *exported);
void sim_merge_color(const sim_raster *r, const sim_color_output *output, sim_sample_place place,
                     uint32_t layer, const sim_texel sources[2]);

#endif
