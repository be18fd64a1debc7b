/* Finds the samples that a shape covers, quad by quad, with exact edge functions. A sample on an
 * edge belongs to the shape if that is a top or a left edge. */
#include "sim/raster/raster.h"

#include <math.h>

/* Vulkan's standard positions in sixteenths of a pixel. Those of N samples start at N. */
static const uint8_t sample_positions[16][2] = {
    {0, 0}, {8, 8},  {12, 12}, {4, 4}, {6, 2},  {14, 6}, {2, 10},  {10, 14},
    {9, 5}, {7, 11}, {13, 9},  {5, 3}, {3, 13}, {1, 7},  {11, 15}, {15, 1}};

/* Not negative on the inside. */
typedef struct edge {
    int64_t x, y, constant;
} edge;

typedef struct scan {
    sim_raster *raster;
    const sim_shape *shape;
    edge triangles[SIM_MAX_POLYGON_CORNERS - 2][3]; /* a fan, as snapping may dent the polygon */
    unsigned triangle_count;
    int32_t left, top, right, bottom;
} scan;

sim_sample_place sim_locate_sample(const sim_raster *r, const sim_face *face, const sim_quad *quad,
                                   unsigned fragment, unsigned coverage_bit)
{
    unsigned index = coverage_bit & (r->samples - 1);
    unsigned pixel =
        (sim_samples_of_fragment(r, face) - 1 - coverage_bit) >> lowest_bit(r->samples);
    const uint8_t *position = sample_positions[r->samples + index];
    return (sim_sample_place){
        quad->x + (int32_t)((fragment % 2 << face->rate_x) + (pixel & face->rate_x)),
        quad->y + (int32_t)((fragment / 2 << face->rate_y) + (pixel >> face->rate_x)),
        index,
        {position[0] * SIM_SUBPIXELS / 16, position[1] * SIM_SUBPIXELS / 16}};
}

static edge edge_between(sim_point from, sim_point to)
{
    edge e = {from.y - to.y, to.x - from.x, from.x * to.y - to.x * from.y};
    bool is_top_or_left = e.x > 0 || (e.x == 0 && e.y > 0);
    e.constant -= !is_top_or_left;
    return e;
}

static void add_triangle(scan *s, sim_point a, sim_point b, sim_point c)
{
    int64_t area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
    if (!area)
        return;
    const sim_point clockwise[3] = {a, area > 0 ? b : c, area > 0 ? c : b};
    for (unsigned i = 0; i < 3; i++)
        s->triangles[s->triangle_count][i] = edge_between(clockwise[i], clockwise[(i + 1) % 3]);
    s->triangle_count++;
}

/* Whether the inside may reach into a box that starts at a point. Exact for one of no size. */
static bool touches(const scan *s, int64_t x, int64_t y, int64_t width, int64_t height)
{
    for (unsigned i = 0; i < s->triangle_count; i++) {
        int64_t signs = 0;
        for (const edge *e = s->triangles[i]; e < s->triangles[i] + 3; e++)
            signs |= e->x * (e->x > 0 ? x + width : x) + e->y * (e->y > 0 ? y + height : y) +
                     e->constant;
        if (signs >= 0)
            return true;
    }
    return false;
}

static bool covers(const scan *s, sim_sample_place place)
{
    return place.x >= s->left && place.x < s->right && place.y >= s->top && place.y < s->bottom &&
           s->raster->state->sample_mask >> place.index & 1 &&
           touches(s, (int64_t)place.x * SIM_SUBPIXELS + place.offset.x,
                   (int64_t)place.y * SIM_SUBPIXELS + place.offset.y, 0, 0);
}

static void scan_quad(const scan *s, int32_t x, int32_t y)
{
    sim_raster *r = s->raster;
    const sim_face *face = &s->shape->face;
    sim_quad quad = {.x = x, .y = y};
    uint32_t any_alive = 0;
    for (unsigned fragment = 0; fragment < 4; fragment++) {
        for (unsigned bit = 0; bit < sim_samples_of_fragment(r, face); bit++)
            if (covers(s, sim_locate_sample(r, face, &quad, fragment, bit)))
                quad.covered[fragment] |= 1u << bit;
        quad.alive[fragment] = quad.covered[fragment];
        if (r->tests_early)
            quad.alive[fragment] = sim_test_fragment(r, face, &quad, fragment, NULL);
        any_alive |= quad.alive[fragment];
    }
    if (any_alive && r->stage)
        sim_shade_quad(r, s->shape, quad);
}

static int32_t nearest_pixel(float position)
{
    return (int32_t)ceilf(fminf(fmaxf(position, 0), 1 << 20) - 0.5f);
}

static void find_bounds(scan *s)
{
    const wavec_sim_viewport *v = s->shape->face.viewport;
    sim_point first = s->shape->corners[0], last = first;
    for (unsigned i = 1; i < s->shape->corner_count; i++) {
        sim_point corner = s->shape->corners[i];
        first = (sim_point){MIN(first.x, corner.x), MIN(first.y, corner.y)};
        last = (sim_point){MAX(last.x, corner.x), MAX(last.y, corner.y)};
    }
    s->left = (int32_t)MAX(MAX(v->left, 0), first.x / SIM_SUBPIXELS);
    s->top = (int32_t)MAX(MAX(v->top, 0), first.y / SIM_SUBPIXELS);
    s->right = (int32_t)MIN(MIN(v->right, s->raster->width), last.x / SIM_SUBPIXELS + 1);
    s->bottom = (int32_t)MIN(MIN(v->bottom, s->raster->height), last.y / SIM_SUBPIXELS + 1);
    if (s->shape->face.vertex_count == 3)
        return;
    /* Lines and points were clipped only to the guard band. */
    s->left = MAX(s->left, nearest_pixel(v->offset[0] - fabsf(v->scale[0])));
    s->top = MAX(s->top, nearest_pixel(v->offset[1] - fabsf(v->scale[1])));
    s->right = MIN(s->right, nearest_pixel(v->offset[0] + fabsf(v->scale[0])));
    s->bottom = MIN(s->bottom, nearest_pixel(v->offset[1] + fabsf(v->scale[1])));
}

void sim_scan_shape(sim_raster *r, const sim_shape *shape)
{
    scan s = {.raster = r, .shape = shape};
    for (unsigned i = 2; i < shape->corner_count; i++)
        add_triangle(&s, shape->corners[0], shape->corners[i - 1], shape->corners[i]);
    find_bounds(&s);
    r->wave.has_current_shape = false;

    int32_t width = 2 << shape->face.rate_x, height = 2 << shape->face.rate_y;
    for (int32_t y = s.top & -height; y < s.bottom; y += height)
        for (int32_t x = s.left & -width; x < s.right; x += width)
            if (touches(&s, (int64_t)x * SIM_SUBPIXELS, (int64_t)y * SIM_SUBPIXELS,
                        (int64_t)width * SIM_SUBPIXELS, (int64_t)height * SIM_SUBPIXELS))
                scan_quad(&s, x, y);
}
