/* The simulator must make of clang's code for a GPU what the host makes of the same source.
 *
 *   test_kernels [OBJECT]...    by default all that the build has made */
#include "kernels/host.h"
#include "kernels/shape.h"
#include "launch.h"
#include "sim/device.h"

#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { SEED = 1237, MIN_KERNELS = 60, MAX_OBJECTS = 64, DESCRIPTOR_FLAGS = 56, WAVE32 = 1 << 10 };

static _Alignas(64) uint32_t input[INPUT_DWORDS], expected[INPUT_DWORDS], actual[INPUT_DWORDS];

/* Ends of the ranges of integers, halves, floats and the high words of doubles. */
static const uint32_t edges[] = {
    0,          0,          1,          2,          31,         32,         0x7f,       0x80,
    0x3ff,      0x7c00,     0x7fff,     0x8000,     0xffff,     0xfffff,    0x100000,   0x7fffff,
    0x800000,   0x3c003c00, 0x3f800000, 0x3ff00000, 0x4b000000, 0x7f7fffff, 0x7f800000, 0x7fc00000,
    0x7fefffff, 0x7ff00000, 0x7fffffff, 0x80000000, 0x80008000, 0xff800000, 0xfff00000, 0xffffffff};

static void make_input(void)
{
    uint64_t state = 1;
    for (unsigned i = 0; i < INPUT_DWORDS; i++) {
        uint64_t bits = sim_random(&state);
        input[i] = bits >> 62 ? (uint32_t)bits : edges[bits % CLI_COUNT_OF(edges)];
    }
}

static uint32_t wave_size_of(const wavec_code_object *object, const wavec_kernel *kernel)
{
    uint16_t flags;
    memcpy(&flags,
           (const char *)object->image + (kernel->descriptor_address - CLI_OBJECT_ADDRESS) +
               DESCRIPTOR_FLAGS,
           sizeof flags);
    return flags & WAVE32 ? 32 : 64;
}

static bool agrees(const wavec_code_object *object, const wavec_kernel *kernel, uint64_t order)
{
    const cli_kernel_argument arguments[] = {
        {CLI_ARGUMENT_BUFFER, {(char *)input, sizeof input}},
        {CLI_ARGUMENT_BUFFER, {memset(actual, 0, sizeof actual), sizeof actual}},
        {CLI_ARGUMENT_VALUE, {(char *)&(uint32_t){SEED}, 4}}};
    /* clang does not mark the stack of a function that calls itself as dynamic. */
    bool needs_stack = kernel->has_dynamic_stack || !strcmp(kernel->name, "test_recursion");
    cli_launch launch = {kernel->name,
                         object,
                         kernel,
                         arguments,
                         CLI_COUNT_OF(arguments),
                         .stack_bytes = needs_stack ? 1024 : 0,
                         .settings = {.workgroup_size = {GROUP_SIZE, 1, 1},
                                      .group_count = {GROUPS, 1, 1},
                                      .seed = order}};
    wavec_sim_report report;
    if (cli_launch_kernel(&launch, &report)) {
        print_error("%s: %s\n", kernel->name, report.message);
        return false;
    }
    for (unsigned i = 0; i < INPUT_DWORDS; i++) {
        if (actual[i] != expected[i]) {
            print_error("%s: slot %u of invocation %u is 0x%x, and on the host 0x%x\n",
                        kernel->name, i % SLOTS, i / SLOTS, actual[i], expected[i]);
            return false;
        }
    }
    return true;
}

static void compare_object(void **state)
{
    cli_bytes file = cli_read_file(*state);
    wavec_context *context = cli_create_context();
    const wavec_code_object *object;
    cli_check(
        context,
        wavec_load_code_object(context, file.data, file.size, NULL, CLI_OBJECT_ADDRESS, &object),
        *state);
    assert_true(object->kernel_count >= MIN_KERNELS);

    unsigned failures = 0;
    for (uint32_t i = 0; i < object->kernel_count; i++) {
        const wavec_kernel *kernel = object->kernels[i];
        memset(expected, 0, sizeof expected);
        assert_true(host_run(kernel->name, wave_size_of(object, kernel), input, expected, SEED));
        failures += !agrees(object, kernel, 0) || !agrees(object, kernel, i + 1);
    }
    wavec_destroy_context(context);
    free(file.data);
    assert_int_equal(failures, 0);
}

int main(int argc, char **argv)
{
    glob_t built;
    if (glob(KERNELS_DIR "/gfx*.o", 0, NULL, &built))
        return 1;
    char **paths = argc > 1 ? argv + 1 : built.gl_pathv;
    struct CMUnitTest tests[MAX_OBJECTS];
    size_t count = 0;
    for (; paths[count] && count < MAX_OBJECTS; count++)
        tests[count] = (struct CMUnitTest){cli_base_name(paths[count]), compare_object,
                                           .initial_state = paths[count]};
    make_input();
    int failures = _cmocka_run_group_tests("kernels", tests, count, NULL, NULL);
    globfree(&built);
    return failures;
}
