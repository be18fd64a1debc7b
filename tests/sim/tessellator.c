/* What must hold of a patch for any factors. The scenes compare its triangles with lavapipe's. */
#include "sim/draw/tessellator.h"

#include "isa/launch_registers.h"
#include "sim/device.h"
#include "sim/fixture.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_POINTS = 3 * 2 * 64 * 64 };

typedef struct mesh {
    unsigned corners, count;
    uint64_t points[MAX_POINTS];
    int64_t twice_area;
} mesh;

static void receive(void *receiver, const sim_domain_point *p)
{
    mesh *m = receiver;
    assert_true(m->count + m->corners <= MAX_POINTS);
    for (unsigned i = 0; i < m->corners; i++) {
        int64_t u = p[i].u, v = p[i].v;
        sim_domain_point next = p[(i + 1) % m->corners];
        m->points[m->count++] = (uint64_t)(u << 32 | v);
        m->twice_area += u * next.v - v * next.u;
    }
}

static mesh *tessellate(unsigned domain, unsigned spacing, unsigned topology, const float *factors)
{
    static mesh m;
    m.corners = topology < ISA_TF_TO_CLOCKWISE ? topology + 1 : 3;
    m.count = 0;
    m.twice_area = 0;
    sim_tessellate(&(sim_tessellator){domain, spacing, topology, receive, &m}, factors);
    return &m;
}

static int compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static unsigned count_distinct(mesh *m)
{
    unsigned distinct = 1;
    qsort(m->points, m->count, sizeof *m->points, compare);
    for (unsigned i = 1; i < m->count; i++)
        distinct += m->points[i] != m->points[i - 1];
    return distinct;
}

static unsigned segments_for(unsigned spacing, float factor)
{
    unsigned whole = (unsigned)ceilf(factor);
    return spacing == ISA_TF_INTEGER ? whole
                                     : whole + (whole % 2 != (spacing == ISA_TF_FRACTIONAL_ODD));
}

/* Euler's formula ties the triangles to the points, and to those of them on the border. */
static void check_patch(unsigned domain, unsigned spacing, const float *factors)
{
    int64_t area = (int64_t)SIM_DOMAIN_ONE * SIM_DOMAIN_ONE * domain;
    unsigned border = 0;
    for (unsigned side = 0; side < domain + 2; side++)
        border += segments_for(spacing, factors[side]);
    unsigned points = tessellate(domain, spacing, ISA_TF_TO_POINTS, factors)->count;
    assert_true(tessellate(domain, spacing, ISA_TF_TO_ANTICLOCKWISE, factors)->twice_area == -area);
    mesh *m = tessellate(domain, spacing, ISA_TF_TO_CLOCKWISE, factors);
    assert_true(m->twice_area == area);
    assert_int_equal(m->count / 3, 2 * points - border - 2);
    if (spacing == ISA_TF_INTEGER)
        assert_int_equal(count_distinct(m), points);
}

static void triangles_cover_the_patch_once(void **state)
{
    (void)state;
    static const unsigned spacings[] = {ISA_TF_INTEGER, ISA_TF_FRACTIONAL_ODD,
                                        ISA_TF_FRACTIONAL_EVEN};
    uint64_t random = 1;
    for (unsigned round = 0; round < 600; round++) {
        unsigned quarters = round < 12 ? 1 : round < 540 ? 20 : 249;
        float factors[6];
        for (unsigned i = 0; i < 6; i++)
            factors[i] = 1 + (float)(sim_random(&random) % quarters) / 4;
        check_patch(ISA_TF_TRIANGLES + round % 2, spacings[round % 3], factors);
    }
}

static void isolines_leave_out_the_last_line(void **state)
{
    (void)state;
    mesh *m =
        tessellate(ISA_TF_ISOLINES, ISA_TF_FRACTIONAL_ODD, ISA_TF_TO_LINES, (float[]){2, 3.5f});
    assert_int_equal(m->count, 2 * 3 * 4);
    assert_int_equal(m->points[m->count - 1],
                     (uint64_t)SIM_DOMAIN_ONE << 32 | SIM_DOMAIN_ONE / 4 * 3);
}

static void only_an_outer_factor_drops_a_patch(void **state)
{
    (void)state;
    const float factors[][4] = {{1, 0, 1, 1}, {1, 1, NAN, 1}, {1, 1, 1, NAN}, {1, 1, 1, -1}};
    for (unsigned i = 0; i < 4; i++)
        assert_int_equal(
            tessellate(ISA_TF_TRIANGLES, ISA_TF_INTEGER, ISA_TF_TO_CLOCKWISE, factors[i])->count,
            i < 2 ? 0 : 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_cover_the_patch_once),
        cmocka_unit_test(isolines_leave_out_the_last_line),
        cmocka_unit_test(only_an_outer_factor_drops_a_patch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
