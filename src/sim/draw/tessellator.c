/* Divides a patch by the rules of Direct3D 11, which are one of the choices that Vulkan allows.
 *
 * A patch is a nest of rings, each with three or four sides. The outermost is divided by the outer
 * factors and the others by the inner ones, and triangles fill the band between each ring and the
 * next. Coordinates have 16 bits of fraction, and a side is divided alike from both ends, so that
 * neighbouring patches meet exactly. */
#include "sim/draw/tessellator.h"

#include "base/bits.h"
#include "isa/launch_registers.h"

#include <math.h>

enum { ONE = SIM_DOMAIN_ONE, HALF = ONE / 2, THIRD = ONE / 3, MAX_SEGMENTS = 64 };

typedef sim_domain_point point;

/* Where the unit interval is cut. */
typedef struct ruler {
    unsigned segments;
    uint32_t marks[MAX_SEGMENTS + 1];
} ruler;

typedef struct row {
    unsigned segments;
    point points[MAX_SEGMENTS + 1];
} row;

typedef struct patch {
    const sim_tessellator *t;
    unsigned side_count;
    ruler outer[4], inner[2];
} patch;

/* Rulers --------------------------------------------------------------------------------------- */

static uint32_t fixed_factor(unsigned spacing, float factor)
{
    float least = spacing == ISA_TF_FRACTIONAL_EVEN ? 2 : 1;
    factor = fminf(fmaxf(factor, least), spacing == ISA_TF_FRACTIONAL_ODD ? 63 : 64);
    return (uint32_t)lrintf((spacing == ISA_TF_INTEGER ? ceilf(factor) : factor) * ONE);
}

static uint32_t reciprocal(unsigned n)
{
    return (ONE + n / 2) / n;
}

/* As a factor grows, each half of a side gains segments one by one, spread as the marks of an inch
 * rule are. This is the one that is growing out of nothing, after `whole` others. */
static unsigned growing_segment(unsigned whole)
{
    return whole ? 2 * (whole - (1u << highest_bit(whole))) + 1 : 0;
}

/* A fractional factor blends the divisions of the two whole ones around it. */
static void divide(unsigned spacing, uint32_t factor, ruler *r)
{
    bool is_odd = spacing == ISA_TF_INTEGER ? factor / ONE % 2 : spacing == ISA_TF_FRACTIONAL_ODD;
    uint32_t half = (factor + 1) / 2 + (is_odd ? HALF : 0), blend = half % ONE;
    unsigned fewer = 2 * (half / ONE) - is_odd, growing = growing_segment(fewer / 2);
    r->segments = blend ? fewer + 2 : fewer;
    for (unsigned i = 0; 2 * i <= r->segments; i++) {
        uint64_t coarse = (uint64_t)(i - (blend && i > growing)) * reciprocal(fewer);
        uint64_t fine = (uint64_t)i * reciprocal(r->segments);
        uint32_t mark = (uint32_t)((coarse * (ONE - blend) + fine * blend + HALF) / ONE);
        r->marks[i] = 2 * i == r->segments ? HALF : mark;
        r->marks[r->segments - i] = ONE - r->marks[i];
    }
}

/* Rings ---------------------------------------------------------------------------------------- */

/* Sides run from (0, 1) by (0, 0) to (1, 0), and on round. */
static point quad_point(const patch *p, unsigned ring, unsigned side, unsigned i)
{
    const ruler *along = ring ? &p->inner[side % 2 == 0] : &p->outer[side];
    uint32_t at = along->marks[ring + i], in = p->inner[side % 2].marks[ring];
    const point points[] = {{in, ONE - at}, {at, in}, {ONE - in, at}, {ONE - at, ONE - in}};
    return points[side];
}

static point triangle_point(const patch *p, unsigned ring, unsigned side, unsigned i)
{
    const ruler *along = ring ? p->inner : &p->outer[side];
    if (2 * ring == along->segments)
        return (point){THIRD, THIRD};
    if (2 * ring + i == along->segments) { /* rounding must not part the sides at a corner */
        side = (side + 1) % 3;
        along = ring ? p->inner : &p->outer[side];
        i = 0;
    }
    uint32_t in = (p->inner->marks[ring] * (ONE - THIRD) + HALF) / ONE;
    uint32_t mark = along->marks[ring + i], at = (side == 1 ? mark : ONE - mark) - (in + 1) / 2;
    const point points[] = {{in, at}, {at, in}, {at, ONE - at - in}};
    return points[side];
}

static void trace_side(const patch *p, unsigned ring, unsigned side, row *r)
{
    const ruler *inner = &p->inner[p->side_count == 4 && side % 2 == 0];
    r->segments = ring ? inner->segments - 2 * ring : p->outer[side].segments;
    for (unsigned i = 0; i <= r->segments; i++)
        r->points[i] = (p->side_count == 4 ? quad_point : triangle_point)(p, ring, side, i);
}

/* The innermost may have shrunk to a line or a point. */
static unsigned last_ring(const patch *p)
{
    return MIN(p->inner[0].segments, p->inner[1].segments) / 2;
}

static void put_points(const patch *p)
{
    for (unsigned ring = 0; ring <= last_ring(p); ring++) {
        bool is_flat = 2 * ring == MIN(p->inner[0].segments, p->inner[1].segments);
        unsigned longest = p->inner[0].segments > p->inner[1].segments;
        for (unsigned side = 0; side < p->side_count; side++) {
            row r;
            trace_side(p, ring, side, &r);
            unsigned count = !is_flat ? r.segments : side == longest ? r.segments + 1 : 0;
            for (unsigned i = 0; i < count; i++)
                p->t->receive(p->t->receiver, &r.points[i]);
        }
    }
}

/* Bands ---------------------------------------------------------------------------------------- */

/* A walk along two rows. Each step along either makes a triangle. */
typedef struct band {
    const sim_tessellator *t;
    const point *outer, *inner;
} band;

static void put_triangle(const sim_tessellator *t, point a, point b, point c)
{
    bool is_clockwise = t->topology == ISA_TF_TO_CLOCKWISE;
    t->receive(t->receiver, (point[]){a, is_clockwise ? b : c, is_clockwise ? c : b});
}

static void step_outer(band *b)
{
    put_triangle(b->t, b->outer[0], b->outer[1], b->inner[0]);
    b->outer++;
}

static void step_inner(band *b)
{
    put_triangle(b->t, b->inner[0], b->outer[0], b->inner[1]);
    b->inner++;
}

static void step_both(band *b, bool inner_first)
{
    (inner_first ? step_inner : step_outer)(b);
    (inner_first ? step_outer : step_inner)(b);
}

/* Of the 31 segments that half a side can gain, when the one at this place appears. */
static unsigned rank_of(unsigned place)
{
    unsigned level = lowest_bit(place);
    return (16u >> level) + (place >> (level + 1));
}

/* Both rows are walked in the order of the finest division, so a triangle stays where it is while
 * the factors change. */
static void fill_outermost(band *b, unsigned outer_segments, unsigned inner_segments)
{
    unsigned outer_half = outer_segments / 2, inner_half = inner_segments / 2 + 1;
    if (outer_half)
        step_outer(b);
    for (unsigned place = 1; place < 32; place++) {
        if (rank_of(place) < inner_half)
            step_inner(b);
        if (rank_of(place) < outer_half)
            step_outer(b);
    }
    if (inner_segments % 2)
        step_inner(b);
    if (outer_segments % 2)
        step_outer(b);
    for (unsigned place = 31; place; place--) {
        if (rank_of(place) < outer_half)
            step_outer(b);
        if (rank_of(place) < inner_half)
            step_inner(b);
    }
    if (outer_half)
        step_outer(b);
}

/* The diagonals mirror about the middle. */
static void fill_regular(band *b, unsigned inner_segments)
{
    step_outer(b);
    for (unsigned i = 0; i < inner_segments; i++)
        step_both(b, 2 * i < inner_segments);
    step_outer(b);
}

/* An odd division leaves a triangle, or a row of quads. */
static void fill_centre(const patch *p)
{
    unsigned side = p->inner[0].segments > p->inner[1].segments;
    row near, far, reversed;
    trace_side(p, last_ring(p), side, &near);
    trace_side(p, last_ring(p), side + 2, &far);
    if (p->side_count == 3) {
        put_triangle(p->t, near.points[0], near.points[1], far.points[0]);
        return;
    }
    for (unsigned i = 0; i <= far.segments; i++)
        reversed.points[i] = far.points[far.segments - i];
    band b = {p->t, near.points, reversed.points};
    for (unsigned i = 0; i < near.segments; i++)
        step_both(&b, !side && 2 * i + 1 == near.segments);
}

static void put_triangles(const patch *p)
{
    for (unsigned ring = 0; ring < last_ring(p); ring++) {
        for (unsigned side = 0; side < p->side_count; side++) {
            row outer, inner;
            trace_side(p, ring, side, &outer);
            trace_side(p, ring + 1, side, &inner);
            band b = {p->t, outer.points, inner.points};
            if (ring)
                fill_regular(&b, inner.segments);
            else
                fill_outermost(&b, outer.segments, inner.segments);
        }
    }
    if (MIN(p->inner[0].segments, p->inner[1].segments) % 2)
        fill_centre(p);
}

/* Domains -------------------------------------------------------------------------------------- */

static void put_isolines(const sim_tessellator *t, const float *factors)
{
    ruler along, across;
    divide(t->spacing, fixed_factor(t->spacing, factors[0]), &along);
    divide(ISA_TF_INTEGER, fixed_factor(ISA_TF_INTEGER, factors[1]), &across);
    unsigned count = along.segments + (t->topology == ISA_TF_TO_POINTS);
    for (unsigned line = 0; line < across.segments; line++) {
        uint32_t v = across.marks[line];
        for (unsigned i = 0; i < count; i++)
            t->receive(t->receiver, (point[]){{along.marks[i], v},
                                              {along.marks[MIN(i + 1, along.segments)], v}});
    }
}

/* Unless all factors are 1, an inner one counts as a little more, which leaves room for a ring. */
static void divide_patch(patch *p, const float *factors)
{
    unsigned spacing = p->t->spacing, sides = p->side_count;
    uint32_t least_inner = ONE;
    for (unsigned i = 0; i < 2 * sides - 2; i++)
        if (fixed_factor(spacing, factors[i]) > ONE)
            least_inner = spacing == ISA_TF_INTEGER ? 2 * ONE : ONE + 1;
    for (unsigned side = 0; side < sides; side++)
        divide(spacing, fixed_factor(spacing, factors[side]), &p->outer[side]);
    for (unsigned axis = 0; axis < 2; axis++) {
        uint32_t factor = fixed_factor(spacing, factors[sides == 4 ? sides + axis : sides]);
        divide(spacing, MAX(factor, least_inner), &p->inner[axis]);
    }
}

void sim_tessellate(const sim_tessellator *t, const float *factors)
{
    patch p = {.t = t, .side_count = t->domain + 2};
    for (unsigned side = 0; side < p.side_count; side++)
        if (!(factors[side] > 0))
            return;
    if (t->domain == ISA_TF_ISOLINES) {
        put_isolines(t, factors);
        return;
    }
    divide_patch(&p, factors);
    if (t->topology == ISA_TF_TO_POINTS)
        put_points(&p);
    else
        put_triangles(&p);
}
