/* Half-precision arithmetic in every rounding mode, against one rounding of the exact result. */
#include "sim/alu/floats.h"
#include "base/half.h"
#include "sim/device.h"
#include "sim/fixture.h"

#include <math.h>

static void every_half_widens_and_narrows(void **state)
{
    (void)state;
    for (uint32_t half = 0; half <= UINT16_MAX; half++) {
        uint32_t wide = widen_half(half);
        assert_int_equal(wide, f32_bits(f16_to_f32((uint16_t)half)));
        uint32_t middle = wide / 2 + widen_half((half + 1) & 0xffff) / 2;
        const uint32_t nearby[] = {wide, wide + 0x1000, middle - 1, middle, middle + 1};
        for (unsigned i = 0; i < 5; i++)
            assert_int_equal(narrow_to_half(nearby[i]),
                             f16_from_f64(f32_from_bits(nearby[i]), ROUND_NEAREST_EVEN));
    }
}

enum { GROUPS = 256, CASES = 32 * GROUPS };

typedef struct lane {
    uint32_t a, b, c, results[5];
} lane;

/* A sum that a double cannot hold is nudged towards the part that was lost. */
static double exact_sum(double a, double b, rounding mode)
{
    double sum = a + b, lost = fabs(a) > fabs(b) ? b - (sum - a) : a - (sum - b);
    if (sum == 0 && mode == ROUND_DOWN)
        return -(-a - b);
    return lost == 0 ? sum : nextafter(sum, lost * INFINITY);
}

static void check_lane(const lane *l, rounding mode)
{
    double a = f16_to_f32((uint16_t)l->a), b = f16_to_f32((uint16_t)l->b),
           c = f16_to_f32((uint16_t)l->c);
    const double exact[] = {exact_sum(a, b, mode), a * b, exact_sum(a * b, c, mode),
                            f32_from_bits(l->a)};
    for (unsigned i = 0; i < 4; i++)
        assert_int_equal(l->results[i] & 0xffff, f16_from_f64(exact[i], mode));
}

static void halves_round_once(void **state)
{
    (void)state;
    static _Alignas(8) lane lanes[CASES];
    uint64_t random = 1;
    for (rounding mode = ROUND_NEAREST_EVEN; mode <= ROUND_TO_ZERO; mode++) {
        for (unsigned i = 0; i < CASES; i++) {
            uint64_t bits = sim_random(&random);
            uint32_t finite = i % 2 ? 0xfbff : 0xbfe0; /* few bits make ties likely */
            lanes[i] = (lane){(uint32_t)bits & (0xc7ff0000 | finite),
                              bits >> 32 & finite,
                              bits >> 48 & 0xfbff,
                              {0}};
        }
        fixture f = fixture_new("gfx1100", 32, 32, lanes, sizeof lanes);
        f.dispatch.rsrc1 |= (uint32_t)mode << 14;
        f.dispatch.group_count[0] = GROUPS;
        assert_int_equal(fixture_run(&f,
                                     "v_lshl_add_u32 v0, s8, 5, v0\n v_lshlrev_b32 v0, 5, v0\n"
                                     "global_load_b96 v[1:3], v0, s[4:5]\n s_waitcnt vmcnt(0)\n"
                                     "v_add_f16 v4.l, v1.l, v2.l\n v_mul_f16 v5.l, v1.l, v2.l\n"
                                     "v_fma_f16 v6.l, v1.l, v2.l, v3.l\n v_cvt_f16_f32 v7.l, v1\n"
                                     "global_store_b128 v0, v[4:7], s[4:5] offset:12"),
                         WAVEC_SIM_OK);
        for (unsigned i = 0; i < CASES; i++)
            check_lane(&lanes[i], mode);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_widens_and_narrows),
        cmocka_unit_test(halves_round_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
