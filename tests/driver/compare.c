/* One Vulkan program, on lavapipe and then on wavec's driver as a spread of chips: images, texel
 * buffers, descriptor arrays, dynamic offsets, robust access and device addresses must agree.
 *
 * test_driver [MANIFEST] takes another driver for the reference. */
#include "run.h"
#include "vulkan/gpu.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const char *reference_manifest = LAVAPIPE_MANIFEST;
static probe_results *expected;
static uint32_t *shader;
static size_t shader_size;

static int run_on_reference(void **state)
{
    size_t size;
    uint32_t *reference = build_probes(true, &size);

    (void)state;
    expected = calloc(probe_count, sizeof *expected);
    gpu_use_driver(reference_manifest);
    run_probes(reference, size, true, expected);
    free(reference);
    shader = build_probes(false, &shader_size);
    return 0;
}

static bool agrees(const probe *p, const probe_results *got, const probe_results *wanted)
{
    for (unsigned i = 0; i < 4 * INVOCATIONS; i++) {
        float x = got->values[i / 4][i % 4];
        float y = wanted->values[i / 4][i % 4];
        if (!(fabsf(x - y) <= p->tolerance)) {
            print_error("%s: [%u] of invocation %u is %g, not %g\n", p->glsl, i % 4, i / 4, x, y);
            return false;
        }
    }
    return true;
}

static void agrees_with_reference(void **state)
{
    probe_results *got = test_calloc(probe_count, sizeof *got);
    uint32_t agreeing = 0;

    gpu_use_driver(WAVEC_MANIFEST);
    setenv("WAVEC_TARGET", *state, true);
    run_probes(shader, shader_size, false, got);
    for (uint32_t i = 0; i < probe_count; i++)
        agreeing += agrees(&probes[i], &got[i], &expected[i]);
    test_free(got);
    assert_int_equal(agreeing, probe_count);
}

#define ON(target)                                                                                 \
    {                                                                                              \
        target, agrees_with_reference, .initial_state = target                                     \
    }

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {ON("gfx601"),  ON("gfx704"),  ON("gfx803"),
                                       ON("gfx900"),  ON("gfx1010"), ON("gfx1030"),
                                       ON("gfx1100"), ON("gfx1150"), ON("gfx1201")};
    if (argc > 1)
        reference_manifest = argv[1];
    return cmocka_run_group_tests(tests, run_on_reference, NULL);
}
