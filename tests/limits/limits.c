/* Each stated limit is met by a refusal that names it, and what is within the limits compiles on a
 * small stack. */
#include "shapes.h"
#include "tools/small_stack.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { DEEPEST = 250, BOUND_WORD = 3 };

static wavec_context *context;

typedef struct attempt {
    wavec_module modules[2];
    uint32_t count;
    wavec_options options;
    wavec_status status;
} attempt;

static void *compile(void *argument)
{
    attempt *a = argument;
    const wavec_shader *shader;
    a->status = a->count > 1
                    ? wavec_compile_pipeline(context, a->modules, a->count, &a->options, &shader)
                    : wavec_compile(context, a->modules->spirv, a->modules->spirv_bytes,
                                    &a->options, &shader);
    return NULL;
}

static void expect(attempt a, const char *target, wavec_status status, const char *words)
{
    a.options.size = sizeof a.options;
    a.options.target = wavec_find_target(target);
    pthread_join(start_on_small_stack(compile, &a), NULL);
    for (uint32_t i = 0; i < a.count; i++)
        free((void *)a.modules[i].spirv);
    if (a.status != status || !strstr(wavec_error(context), words))
        fail_msg("expected \"%s\", and got status %d: \"%s\"", words, a.status,
                 wavec_error(context));
}

static attempt compute(const char *name, uint32_t size)
{
    return (attempt){{shape_build(shape_named(name), size, WAVEC_STAGE_COMPUTE)}, .count = 1};
}

static attempt pipeline(const shape *s, uint32_t size)
{
    return (attempt){
        {shape_build(s, size, WAVEC_STAGE_VERTEX), shape_build(s, size, WAVEC_STAGE_FRAGMENT)},
        .count = 2};
}

static void every_shape_passes_the_validators(void **state)
{
    (void)state;
    for (const shape *s = shapes; s->name; s++) {
        attempt a = compute(s->name, s->small_size / 3);
        a.options.flags = WAVEC_VERIFY;
        expect(a, (s - shapes) % 2 ? "gfx803" : "gfx1201", WAVEC_OK, "");
    }
}

static void nests_end_before_a_small_stack_does(void **state)
{
    (void)state;
    for (const shape *s = shapes; s->name; s++) {
        if (!strstr(s->name, "nested"))
            continue;
        attempt a = pipeline(s, DEEPEST);
        a.options.flags = WAVEC_WANT_STATISTICS | WAVEC_WANT_WARNINGS;
        expect(a, "gfx1100", WAVEC_OK, "");
        expect(compute(s->name, 300), "gfx900", WAVEC_UNSUPPORTED, "nested more than 256 deep");
    }
}

/* Such chains are as deep as they are long, to any pass that would follow them by recursion. */
static void long_chains_need_no_stack(void **state)
{
    (void)state;
    expect(compute("straight-arithmetic", 10000), "gfx900", WAVEC_OK, "");
    expect(compute("many-breaks", 2000), "gfx1030", WAVEC_OK, "");
    expect(compute("uniform-switch", 2000), "gfx1100", WAVEC_OK, "");
    expect(compute("spills-across-ifs", 1000), "gfx601", WAVEC_OK, "");
    expect(compute("spilling-interpreter", 800), "gfx1201", WAVEC_OK, "");
}

static void the_header_is_judged_first(void **state)
{
    (void)state;
    attempt a = compute("many-ifs", 1);
    ((uint32_t *)a.modules->spirv)[BOUND_WORD] = 1 << 22;
    expect(a, "gfx900", WAVEC_INVALID_INPUT, "between 1 and 4194303");

    a = compute("many-ifs", 1);
    a.modules->spirv_bytes = (1 << 30) + 4; /* of which none need be read */
    expect(a, "gfx900", WAVEC_UNSUPPORTED, "more than 1 GiB");
}

static void operations_are_counted_once_expanded(void **state)
{
    (void)state;
    expect(compute("straight-divisions", 100000), "gfx900", WAVEC_UNSUPPORTED,
           "more than 1048576 operations");
}

static void live_values_times_blocks_are_bounded(void **state)
{
    (void)state;
    attempt a = {{shape_build(&shape_of_squared_cost, 18000, WAVEC_STAGE_COMPUTE)}, .count = 1};
    expect(a, "gfx1100", WAVEC_UNSUPPORTED, "more than 128 MiB to list their live values");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_passes_the_validators),
        cmocka_unit_test(nests_end_before_a_small_stack_does),
        cmocka_unit_test(long_chains_need_no_stack),
        cmocka_unit_test(the_header_is_judged_first),
        cmocka_unit_test(operations_are_counted_once_expanded),
        cmocka_unit_test(live_values_times_blocks_are_bounded),
    };
    context = wavec_create_context(NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
