/* Clips and culls a primitive, and makes shapes of what is left.
 *
 * Clipping only decides which pixels are covered. As in hardware, barycentrics refer to the
 * primitive's own vertices, so no attribute is ever computed for a new one. */
#include "sim/raster/raster.h"

#include <math.h>

enum { X, Y, Z, W };
enum { CULL_FRONT = 1, CULL_BACK = 2, POLYGON_FILL = 0, POLYGON_LINE = 1 };
enum { FIRST_DEPTH_PLANE = 4, FIRST_USER_PLANE = 6, PLANE_COUNT = 14 };
enum { FARTHEST_PIXEL = 1 << 20, WIDEST = 8192 };

/* Lines and points are cut this many viewports out, so that their width reaches the edge. */
enum { GUARD_BAND = 2 };

typedef struct clip_vertex {
    double position[4];
    double distances[PLANE_COUNT]; /* 0 for a plane that is off */
    double along;                  /* a line: from 0 at its start to 1 at its end */
} clip_vertex;

static clip_vertex measure(const sim_raster *r, const sim_vertex *vertex, unsigned vertex_count)
{
    const float *p = vertex->position;
    double reach = p[W] * (vertex_count < 3 ? (double)GUARD_BAND : 1);
    clip_vertex v = {.position = {p[X], p[Y], p[Z], p[W]},
                     .distances = {reach - p[X], reach + p[X], reach - p[Y], reach + p[Y]}};
    if (!r->state->clamps_depth) {
        v.distances[FIRST_DEPTH_PLANE] = p[Z];
        v.distances[FIRST_DEPTH_PLANE + 1] = (double)p[W] - p[Z];
    }
    /* The hardware does not clip points: their distances must be enabled for culling too. */
    for (uint32_t rest = vertex_count > 1 ? sim_field(r->draw, ISA_CLIP_DIST_ENA) : 0; rest;
         rest &= rest - 1)
        v.distances[FIRST_USER_PLANE + lowest_bit(rest)] = vertex->distances[lowest_bit(rest)];
    return v;
}

/* Always from the inside out, so that neighbours get the same point on the edge that they share. */
static clip_vertex intersect(const clip_vertex *inside, const clip_vertex *outside, unsigned plane)
{
    double t = inside->distances[plane] / (inside->distances[plane] - outside->distances[plane]);
    clip_vertex v = {.along = inside->along + t * (outside->along - inside->along)};
    for (unsigned i = 0; i < 4; i++)
        v.position[i] = inside->position[i] + t * (outside->position[i] - inside->position[i]);
    for (unsigned i = plane + 1; i < PLANE_COUNT; i++)
        v.distances[i] = inside->distances[i] + t * (outside->distances[i] - inside->distances[i]);
    return v;
}

static unsigned clip_polygon(clip_vertex polygon[SIM_MAX_POLYGON_CORNERS], unsigned count,
                             unsigned plane)
{
    unsigned inside_count = 0, kept_count = 0;
    for (unsigned i = 0; i < count; i++)
        inside_count += polygon[i].distances[plane] >= 0;
    if (inside_count == count)
        return count;

    clip_vertex kept[2 * SIM_MAX_POLYGON_CORNERS];
    for (unsigned i = 0; i < count; i++) {
        const clip_vertex *from = &polygon[i], *to = &polygon[(i + 1) % count];
        bool starts_inside = from->distances[plane] >= 0;
        if (starts_inside)
            kept[kept_count++] = *from;
        if (starts_inside != (to->distances[plane] >= 0))
            kept[kept_count++] =
                starts_inside ? intersect(from, to, plane) : intersect(to, from, plane);
    }
    kept_count = MIN(kept_count, SIM_MAX_POLYGON_CORNERS); /* rounding may make a sliver concave */
    memcpy(polygon, kept, kept_count * sizeof *kept);
    return kept_count;
}

static bool clip_line(clip_vertex ends[2])
{
    for (unsigned plane = 0; plane < PLANE_COUNT; plane++) {
        bool is_outside[2] = {!(ends[0].distances[plane] >= 0), !(ends[1].distances[plane] >= 0)};
        if (is_outside[0] && is_outside[1])
            return false;
        if (is_outside[0] || is_outside[1])
            ends[is_outside[1]] = intersect(&ends[is_outside[0]], &ends[is_outside[1]], plane);
    }
    return true;
}

/* In single precision, as the rounding decides which subpixel a vertex snaps to. */
static bool project(const sim_face *face, const clip_vertex *v, float window[3])
{
    float inverse_w = 1 / (float)v->position[W];
    for (unsigned axis = X; axis <= Z; axis++)
        window[axis] = (float)v->position[axis] * inverse_w * face->viewport->scale[axis] +
                       face->viewport->offset[axis];
    return inverse_w > 0 && fabsf(window[X]) < FARTHEST_PIXEL && fabsf(window[Y]) < FARTHEST_PIXEL;
}

static sim_point snap(float x, float y)
{
    return (sim_point){llrintf(x * SIM_SUBPIXELS), llrintf(y * SIM_SUBPIXELS)};
}

static sim_plane combine(double a, sim_plane p, double b, sim_plane q)
{
    return (sim_plane){a * p.x + b * q.x, a * p.y + b * q.y, a * p.constant + b * q.constant};
}

static const sim_plane one = {0, 0, 1};

static void set_vertices(sim_shape *shape, const sim_vertex *a, const sim_vertex *b,
                         const sim_vertex *c)
{
    const sim_vertex *vertices[3] = {a, b, c};
    for (unsigned i = 0; i < 3; i++) {
        shape->vertices[i] = vertices[i];
        shape->face.w[i] = vertices[i]->position[W];
    }
}

static void set_depth(sim_shape *shape, double bias)
{
    sim_face *face = &shape->face;
    face->depth = (sim_plane){0, 0, face->viewport->offset[Z] + bias};
    for (unsigned i = 0; i < 3; i++)
        face->depth = combine(1, face->depth,
                              (double)face->viewport->scale[Z] * shape->vertices[i]->position[Z],
                              face->weights[i]);
}

static void set_box(sim_shape *shape, sim_point first, sim_point last)
{
    const sim_point corners[4] = {first, {last.x, first.y}, last, {first.x, last.y}};
    memcpy(shape->corners, corners, sizeof corners);
    shape->corner_count = 4;
}

/* A point's barycentrics are its sprite coordinates. */
static void draw_point(sim_raster *r, sim_shape shape, const sim_vertex *vertex, double bias)
{
    clip_vertex ends[2] = {measure(r, vertex, 1), measure(r, vertex, 1)};
    float center[3], size = fminf(fmaxf(vertex->point_size, 1), WIDEST);
    if (!clip_line(ends) || !project(&shape.face, ends, center))
        return;
    sim_point at = snap(center[X], center[Y]);
    int64_t width = snap(size, 0).x;
    sim_point first = {at.x - width / 2, at.y - width / 2};
    set_box(&shape, first, (sim_point){first.x + width, first.y + width});

    double inverse_w = 1.0 / vertex->position[W], step = inverse_w / size;
    sim_plane *weights = shape.face.weights;
    weights[1] = (sim_plane){step, 0, inverse_w / 2 - center[X] * step};
    weights[2] = (sim_plane){0, step, inverse_w / 2 - center[Y] * step};
    weights[0] = combine(inverse_w, one, -1, combine(1, weights[1], 1, weights[2]));
    shape.face.vertex_count = 1;
    set_vertices(&shape, vertex, vertex, vertex);
    set_depth(&shape, bias);
    sim_scan_shape(r, &shape);
}

static void set_line_weights(sim_face *face, const clip_vertex ends[2], const float start[3],
                             double dx, double dy)
{
    double squared = dx * dx + dy * dy;
    sim_plane to_end = {dx / squared, dy / squared, -(start[X] * dx + start[Y] * dy) / squared};
    sim_plane to_start = combine(1, one, -1, to_end);
    double a = 1 / ends[0].position[W], b = 1 / ends[1].position[W];
    face->weights[0] = combine((1 - ends[0].along) * a, to_start, (1 - ends[1].along) * b, to_end);
    face->weights[1] = combine(ends[0].along * a, to_start, ends[1].along * b, to_end);
    face->weights[2] = (sim_plane){0};
}

/* Lines are Vulkan's strict ones: rectangles. */
static void draw_line(sim_raster *r, sim_shape shape, const sim_vertex *from, const sim_vertex *to,
                      double bias)
{
    clip_vertex ends[2] = {measure(r, from, 2), measure(r, to, 2)};
    float start[3], end[3];
    ends[1].along = 1;
    if (!clip_line(ends) || !project(&shape.face, &ends[0], start) ||
        !project(&shape.face, &ends[1], end))
        return;
    float dx = end[X] - start[X], dy = end[Y] - start[Y], length = sqrtf(dx * dx + dy * dy);
    if (length == 0)
        return;
    float width = r->state->line_width > 0 ? fminf(r->state->line_width, WIDEST) : 1;
    float scale = width / 2 / length;
    sim_point side = snap(-dy * scale, dx * scale);
    sim_point a = snap(start[X], start[Y]), b = snap(end[X], end[Y]);
    const sim_point corners[4] = {{a.x - side.x, a.y - side.y},
                                  {b.x - side.x, b.y - side.y},
                                  {b.x + side.x, b.y + side.y},
                                  {a.x + side.x, a.y + side.y}};
    memcpy(shape.corners, corners, sizeof corners);
    shape.corner_count = 4;
    shape.face.vertex_count = 2;
    set_line_weights(&shape.face, ends, start, dx, dy);
    set_vertices(&shape, from, to, to);
    set_depth(&shape, bias);
    sim_scan_shape(r, &shape);
}

/* The inverse of the matrix of the vertices' x, y and w, which holds even behind the eye. */
static bool set_triangle_weights(sim_shape *shape)
{
    sim_face *face = &shape->face;
    double x[3], y[3], determinant = 0;
    const double *w = face->w;
    for (unsigned i = 0; i < 3; i++) {
        const float *p = shape->vertices[i]->position;
        x[i] = (double)p[X] * face->viewport->scale[X] + w[i] * face->viewport->offset[X];
        y[i] = (double)p[Y] * face->viewport->scale[Y] + w[i] * face->viewport->offset[Y];
    }
    for (unsigned i = 0; i < 3; i++) {
        unsigned j = (i + 1) % 3, k = (i + 2) % 3;
        face->weights[i] = (sim_plane){y[j] * w[k] - y[k] * w[j], w[j] * x[k] - w[k] * x[j],
                                       x[j] * y[k] - x[k] * y[j]};
        determinant += face->weights[i].constant * w[i];
    }
    if (determinant == 0)
        return false;
    for (unsigned i = 0; i < 3; i++)
        face->weights[i] = combine(1 / determinant, face->weights[i], 0, one);
    return true;
}

/* The hardware starts a triangle at whichever vertex suits it. We take the highest. */
static void rotate_triangle(sim_shape *shape)
{
    const sim_vertex *const *v = shape->primitive->vertices;
    unsigned start = 0;
    for (unsigned i = 1; i < 3; i++)
        if (v[i]->position[Y] * v[start]->position[W] < v[start]->position[Y] * v[i]->position[W])
            start = i;
    set_vertices(shape, v[start], v[(start + 1) % 3], v[(start + 2) % 3]);
    shape->face.first_vertex = (uint8_t)((3 - start) % 3);
}

static double depth_bias(const sim_raster *r, const sim_plane *depth, float greatest_depth)
{
    const wavec_sim_draw *state = r->state;
    if (!r->depth.memory)
        return 0;
    int exponent = 24 - 8 * (int)r->depth.texel_bytes; /* of a float with the same steps */
    if (state->depth.format.number == WAVEC_SIM_FLOAT)
        frexpf(fmaxf(greatest_depth, 0x1p-100f), &exponent);
    double bias = ldexp(state->depth_bias, exponent - 24) +
                  state->depth_bias_slope * fmax(fabs(depth->x), fabs(depth->y));
    if (state->depth_bias_clamp == 0)
        return bias;
    return (state->depth_bias_clamp > 0 ? fmin : fmax)(bias, state->depth_bias_clamp);
}

/* Returns false if nothing is left. */
static bool outline_triangle(const sim_raster *r, sim_shape *shape, bool clips,
                             float *greatest_depth)
{
    clip_vertex polygon[SIM_MAX_POLYGON_CORNERS];
    unsigned count = 3;
    for (unsigned i = 0; i < count; i++)
        polygon[i] = measure(r, shape->primitive->vertices[i], 3);
    for (unsigned plane = 0; clips && plane < PLANE_COUNT; plane++)
        count = clip_polygon(polygon, count, plane);
    for (unsigned i = 0; i < count; i++) {
        float window[3];
        if (!project(&shape->face, &polygon[i], window))
            return false;
        shape->corners[i] = snap(window[X], window[Y]);
        *greatest_depth = fmaxf(*greatest_depth, fabsf(window[Z]));
    }
    shape->corner_count = count;
    return count >= 3;
}

static bool is_clockwise(const sim_shape *shape)
{
    int64_t area = 0;
    for (unsigned i = 0; i < shape->corner_count; i++) {
        sim_point a = shape->corners[i], b = shape->corners[(i + 1) % shape->corner_count];
        area += a.x * b.y - b.x * a.y;
    }
    return area > 0;
}

static void draw_triangle(sim_raster *r, sim_shape shape)
{
    const wavec_sim_draw *state = r->state;
    float greatest_depth = 0;
    rotate_triangle(&shape);
    if (!outline_triangle(r, &shape, true, &greatest_depth) || !set_triangle_weights(&shape))
        return;
    shape.face.is_front = is_clockwise(&shape) == state->front_is_clockwise;
    if (state->cull_mode & (shape.face.is_front ? CULL_FRONT : CULL_BACK))
        return;
    set_depth(&shape, 0);
    double bias = depth_bias(r, &shape.face.depth, greatest_depth);
    if (state->polygon_mode == POLYGON_FILL) {
        shape.face.depth.constant += bias;
        sim_scan_shape(r, &shape);
        return;
    }
    const sim_vertex *const *v = shape.primitive->vertices;
    shape.face.first_vertex = 0;
    for (unsigned i = 0; i < 3; i++) {
        if (state->polygon_mode == POLYGON_LINE)
            draw_line(r, shape, v[i], v[(i + 1) % 3], bias);
        else
            draw_point(r, shape, v[i], bias);
    }
}

/* Three corners stand for the box around them, which is neither clipped nor culled. */
static void draw_rectangle(sim_raster *r, sim_shape shape)
{
    float greatest_depth = 0;
    rotate_triangle(&shape);
    if (!outline_triangle(r, &shape, false, &greatest_depth) || !set_triangle_weights(&shape))
        return;
    sim_point first = shape.corners[0], last = first;
    for (const sim_point *corner = shape.corners; corner < shape.corners + 3; corner++) {
        first = (sim_point){MIN(first.x, corner->x), MIN(first.y, corner->y)};
        last = (sim_point){MAX(last.x, corner->x), MAX(last.y, corner->y)};
    }
    set_box(&shape, first, last);
    set_depth(&shape, 0);
    sim_scan_shape(r, &shape);
}

static bool is_culled(const sim_raster *r, const sim_primitive *primitive)
{
    uint32_t all_outside = sim_field(r->draw, ISA_CULL_DIST_ENA);
    for (unsigned i = 0; i < primitive->vertex_count; i++) {
        const sim_vertex *vertex = primitive->vertices[i];
        for (unsigned axis = 0; axis < 4; axis++)
            if (!isfinite(vertex->position[axis]))
                return true;
        for (unsigned plane = 0; plane < COUNT_OF(vertex->distances); plane++)
            all_outside &= ~((uint32_t) !(vertex->distances[plane] < 0) << plane);
    }
    return all_outside;
}

/* Fragments are at most 2 by 2. GFX10.3 has the width in bits 3:2 of an exported rate and the
 * height in 5:4; later chips have the built-in's value in 5:2. */
static void set_shading_rate(const sim_raster *r, sim_shape *shape)
{
    isa_generation generation = r->draw->chip->generation;
    if (generation < GFX10_3 || r->shades_samples || r->exports_mask || r->samples > 4)
        return;
    uint32_t rate = r->state->shading_rate, exported = shape->provoking->shading_rate >> 2;
    if (r->state->uses_primitive_rate)
        rate = generation >= GFX11 ? exported : (exported & 3) << 2 | (exported >> 2 & 3);
    shape->face.rate_x = (rate & 0xc) != 0;
    shape->face.rate_y = (rate & 0x3) != 0;
}

void sim_rasterise(sim_draw *draw, const sim_primitive *primitive)
{
    sim_raster *r = draw->raster;
    const wavec_sim_draw *state = r->state;
    if (is_culled(r, primitive))
        return;
    const sim_vertex *const *v = primitive->vertices;
    const sim_vertex *provoking = v[state->provoking_last ? primitive->vertex_count - 1 : 0];
    unsigned viewport = provoking->viewport < state->viewport_count ? provoking->viewport : 0;
    sim_shape shape = {.face = {.viewport = &state->viewports[viewport],
                                .layer = provoking->layer,
                                .vertex_count = 3,
                                .is_front = true},
                       .primitive = primitive,
                       .provoking = provoking};
    set_shading_rate(r, &shape);
    if (primitive->vertex_count == 1)
        draw_point(r, shape, v[0], 0);
    else if (primitive->vertex_count == 2)
        draw_line(r, shape, v[0], v[1], 0);
    else if (state->topology == SIM_RECTANGLE_LIST)
        draw_rectangle(r, shape);
    else
        draw_triangle(r, shape);
}
