/* Every struct that has a `size`, as callers with older and newer headers would pass it. */
#include "tools/modules.h"
#include "wavec_analyze.h"
#include "wavec_asm.h"
#include "wavec_check.h"
#include "wavec_graphics.h"
#include "wavec_sim_draw.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { NEWER_BYTES = 16, GARBAGE = 0xa5 };

static const char end_program[] = "s_endpgm\n";
static wavec_context *context;
static wavec_sim *device;
static wavec_options options;
static cli_bytes vertex, fragment;

/* Room for a newer struct, with a size of `size` and garbage from there on. */
static void *resized(const void *ours, size_t our_size, size_t size)
{
    char *copy = cli_allocate(1, our_size + NEWER_BYTES);
    memcpy(copy, ours, our_size);
    memset(copy + size, GARBAGE, our_size + NEWER_BYTES - size);
    memcpy(copy, &size, sizeof size);
    return copy;
}

/* Structs that the libraries read */

typedef bool accepts(const void *given);

static void check_read(accepts *call, const void *ours, size_t our_size, size_t older_size)
{
    const struct {
        size_t size;
        bool sets_newer_field, is_accepted;
    } cases[] = {{our_size, false, true},
                 {older_size, false, true},
                 {our_size + NEWER_BYTES, false, true},
                 {our_size + NEWER_BYTES, true, false},
                 {0, false, false}};
    for (size_t i = 0; i < CLI_COUNT_OF(cases); i++) {
        char *given = resized(ours, our_size, cases[i].size);
        if (cases[i].sets_newer_field)
            given[cases[i].size - 1] = 1;
        if (call(given) != cases[i].is_accepted)
            fail_msg("case %zu is misjudged: %s", i, wavec_error(context));
        free(given);
    }
}

/* Garbage in `first_unknown` and beyond would be refused, were it read. */
#define CHECK_READ(call, type, first_unknown, ...)                                                 \
    check_read(call, &(type){.size = sizeof(type), __VA_ARGS__}, sizeof(type),                     \
               offsetof(type, first_unknown))

static bool compiles(const void *given)
{
    const wavec_shader *shader;
    return !wavec_compile(context, vertex.data, vertex.size, given, &shader);
}

static bool compiles_for_state(const void *given)
{
    wavec_options with_state = options;
    with_state.graphics = given;
    return compiles(&with_state);
}

/* The size is also the array's stride. */
static bool compiles_two_modules(const void *given)
{
    size_t size = *(const size_t *)given, stride = size ? size : sizeof(wavec_module);
    char *both = cli_allocate(2, stride);
    memcpy(both, given, stride);
    memcpy(both + stride, given, stride);
    memcpy(both + stride + offsetof(wavec_module, spirv), &fragment.data, sizeof(void *));
    memcpy(both + stride + offsetof(wavec_module, spirv_bytes), &fragment.size, sizeof(size_t));
    const wavec_shader *shaders;
    wavec_compile_pipeline(context, (const wavec_module *)both, 2, &options, &shaders);
    free(both);
    return shaders && shaders->next;
}

static bool analyzes(const void *given)
{
    const wavec_analysis *analysis;
    return !wavec_analyze_code(context, end_program, strlen(end_program), given, &analysis);
}

static bool assembles(const void *given)
{
    const uint8_t *output;
    size_t bytes;
    return !wavec_assemble(context, end_program, strlen(end_program), given, &output, &bytes);
}

static bool checks(const void *given)
{
    const wavec_check_report *report;
    return !wavec_check(context, end_program, strlen(end_program), given, &report);
}

static void the_compiler_reads_as_far_as_the_size(void **state)
{
    (void)state;
    CHECK_READ(compiles, wavec_options, wave_size, .target = options.target);
    CHECK_READ(compiles_for_state, wavec_graphics_state, vertex, .flags = WAVEC_NO_NGG);
    CHECK_READ(compiles_two_modules, wavec_module, stage, .spirv = vertex.data,
               .spirv_bytes = vertex.size);
    CHECK_READ(analyzes, wavec_analysis_options, wave_size, .target = options.target);
    CHECK_READ(assembles, wavec_asm_options, wave_size, .target = options.target);
    CHECK_READ(checks, wavec_check_options, wave_size, .target = options.target);
}

static bool dispatches(const void *given)
{
    return !wavec_sim_run(device, given, NULL);
}

/* A draw with no shaders gets that far only if the struct itself is in order. */
static bool begins_draw(const void *given)
{
    wavec_sim_report report = {.size = sizeof report};
    wavec_sim_run_draw(device, given, &report);
    return !strstr(report.message, " field ") && !strstr(report.message, "skipped check");
}

static bool describes_image(const void *given)
{
    uint32_t descriptor[8];
    return !wavec_sim_write_image_descriptor(device, given, descriptor);
}

static bool measures_image(const void *given)
{
    return wavec_sim_image_bytes(given) == 32 && wavec_sim_image_offset(device, given, 0, 1) == 16;
}

static bool describes_sampler(const void *given)
{
    uint32_t descriptor[4];
    return !wavec_sim_write_sampler_descriptor(device, given, descriptor);
}

#define IMAGE                                                                                      \
    .type = WAVEC_SIM_2D_ARRAY, .format = {WAVEC_SIM_8, WAVEC_SIM_UNORM}, .width = 4, .height = 4, \
    .depth = 1, .levels = 1, .layers = 2, .samples = 1, .level_count = 1, .layer_count = 2

static void the_simulator_reads_as_far_as_the_size(void **state)
{
    (void)state;
    CHECK_READ(dispatches, wavec_sim_dispatch, group_count, .wave_size = 64,
               .workgroup_size = {1, 1, 1});
    CHECK_READ(begins_draw, wavec_sim_draw, skipped_checks, .discards_primitives = true);
    CHECK_READ(measures_image, wavec_sim_image, first_level, IMAGE);
    CHECK_READ(describes_sampler, wavec_sim_sampler, min_filter, .mag_filter = 1);
    wavec_sim_image image = {.size = sizeof image, IMAGE};
    check_read(describes_image, &image, sizeof image, sizeof image);
}

static void what_a_descriptor_cannot_hold_is_refused(void **state)
{
    (void)state;
    const wavec_sim_image good = {.size = sizeof good, IMAGE};
    wavec_sim_image bad[] = {good, good, good, good, good, good, good, good};
    bad[0].width = 0;
    bad[1].height = 16385;
    bad[2].levels = UINT32_MAX;
    bad[3].first_layer = 1;
    bad[4].samples = 3;
    bad[5].type = WAVEC_SIM_CUBE;
    bad[6].address = 128;
    bad[7].address = (uint64_t)1 << 48;
    for (size_t i = 0; i < CLI_COUNT_OF(bad); i++)
        assert_false(describes_image(&bad[i]));
    assert_int_equal(wavec_sim_image_bytes(&bad[2]), 0);
    assert_false(describes_sampler(
        &(wavec_sim_sampler){.size = sizeof(wavec_sim_sampler), .address_modes = {0, 0, 5}}));
}

/* Structs that the libraries fill */

typedef void fills(void *given);

static void check_write(fills *call, size_t our_size, size_t older_size)
{
    char *zeroes = cli_allocate(1, our_size + NEWER_BYTES);
    char *whole = resized(zeroes, our_size, our_size);
    char *older = resized(zeroes, our_size, older_size);
    char *newer = resized(zeroes, our_size, our_size);
    *(size_t *)newer += NEWER_BYTES;
    call(whole);
    call(older);
    call(newer);

    size_t start = sizeof(size_t);
    assert_int_equal(*(size_t *)older, older_size);
    assert_memory_not_equal(older + start, zeroes, older_size - start);
    assert_memory_equal(older + start, whole + start, older_size - start);
    for (size_t i = older_size; i < our_size; i++)
        assert_int_equal((uint8_t)older[i], GARBAGE);
    assert_int_equal((uint8_t)whole[our_size], GARBAGE);
    assert_memory_equal(newer + our_size, zeroes, NEWER_BYTES);
    free(zeroes), free(whole), free(older), free(newer);
}

static void describe_target(void *given)
{
    wavec_describe_target(options.target, given);
}

static void describe_matrices(void *given)
{
    assert_true(wavec_matrix_shape_at(options.target, 0, given));
}

static void report_dispatch(void *given)
{
    wavec_sim_run(device, NULL, given);
}

static void report_draw(void *given)
{
    wavec_sim_run_draw(device, NULL, given);
}

static void results_are_written_as_far_as_the_size(void **state)
{
    (void)state;
    check_write(describe_target, sizeof(wavec_target_info), offsetof(wavec_target_info, chips));
    check_write(describe_matrices, sizeof(wavec_matrix_shape), offsetof(wavec_matrix_shape, k));
    check_write(report_dispatch, sizeof(wavec_sim_report), offsetof(wavec_sim_report, message));
    check_write(report_draw, sizeof(wavec_sim_report), offsetof(wavec_sim_report, message));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_compiler_reads_as_far_as_the_size),
        cmocka_unit_test(the_simulator_reads_as_far_as_the_size),
        cmocka_unit_test(what_a_descriptor_cannot_hold_is_refused),
        cmocka_unit_test(results_are_written_as_far_as_the_size),
    };
    vertex = spirv_from_file(TESTS_DIR "/../examples/lit.vert");
    fragment = spirv_from_file(TESTS_DIR "/../examples/lit.frag");
    options = (wavec_options){.size = sizeof options, .target = wavec_find_target("gfx1100")};
    context = cli_create_context();
    return wavec_sim_create("gfx1100", &device) || cmocka_run_group_tests(tests, NULL, NULL);
}
