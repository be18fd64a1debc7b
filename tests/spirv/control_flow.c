/* Random nests of loops, switches, calls and jumps must compute what they do in C: as glslang
 * writes them, and in the shapes that spirv-opt gives them; unrolled and not.
 *
 * test_spirv_control_flow [BATCHES] runs more of them. */
#include "harness.h"
#include "programs.h"

#include <stdio.h>
#include <stdlib.h>

enum { PROGRAMS = 24, INVOCATIONS = 32 };

static uint32_t batches = 2;

/* A specialisation constant chooses the program, so that the tools run once for a batch. */
static module build_batch(uint32_t batch, program **programs)
{
    text source = {.arena = lasting_arena()};

    text_printf(&source,
                "#version 450\nlayout(local_size_x = %d) in;\n"
                "layout(constant_id = 0) const uint chosen = 0;\n"
                "layout(binding = 0) buffer Data { uint data[]; };\n%s",
                INVOCATIONS, program_globals);
    for (uint32_t i = 0; i < PROGRAMS; i++) {
        char name[16];
        snprintf(name, sizeof name, "p%u", i);
        programs[i] = program_generate((batch * PROGRAMS + i) * 0x9e3779b97f4a7c15u);
        program_print(programs[i], name, &source);
    }
    text_append(&source, "void main() {\nuint i = gl_LocalInvocationIndex;\nswitch (chosen) {\n");
    for (uint32_t i = 0; i < PROGRAMS; i++)
        text_printf(&source, "case %uu: data[i] = p%u(data[i]); break;\n", i, i);
    text_append(&source, "}\n}\n");
    return from_glsl(text_string(&source));
}

static void check_program(module m, const program *p, uint32_t index, bool unrolls,
                          const char *label)
{
    spirv_specialization chosen = {.bits = index};
    spirv_options options = {
        .specializations = &chosen, .specialization_count = 1, .unroll_loops = unrolls};
    uint32_t data[INVOCATIONS];

    for (uint32_t i = 0; i < INVOCATIONS; i++)
        data[i] = i * i + 3 * i;
    interpret(translated(m, options), 1, data, sizeof data);
    for (uint32_t i = 0; i < INVOCATIONS; i++) {
        uint32_t expected = program_run(p, i * i + 3 * i);
        if (data[i] == expected)
            continue;
        text source = {.arena = lasting_arena()};
        program_print(p, "p", &source);
        puts(text_string(&source));
        fail_msg("%s, %s: invocation %u has %u, not %u", label, unrolls ? "unrolled" : "rolled", i,
                 data[i], expected);
    }
}

static void check_batch(module m, program **programs, const char *label)
{
    for (uint32_t i = 0; i < PROGRAMS; i++) {
        check_program(m, programs[i], i, true, label);
        check_program(m, programs[i], i, false, label);
    }
}

static void random_programs_mean_what_they_do_in_c(void **state)
{
    static const char *const to_phis[] = {"--ssa-rewrite", "--merge-blocks",
                                          "--redundancy-elimination", NULL};
    static const char *const to_one_function[] = {"--eliminate-dead-branches",
                                                  "--merge-return",
                                                  "--inline-entry-points-exhaustive",
                                                  "--eliminate-dead-functions",
                                                  "--ssa-rewrite",
                                                  "--merge-blocks",
                                                  NULL};
    (void)state;
    for (uint32_t batch = 0; batch < batches; batch++) {
        arena_mark mark = arena_save(lasting_arena());
        program *programs[PROGRAMS];
        module m = build_batch(batch, programs);
        check_batch(m, programs, "as glslang wrote it");
        check_batch(optimized(m, to_phis), programs, "with phis");
        check_batch(optimized(m, to_one_function), programs, "inlined");
        arena_restore(lasting_arena(), mark);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_mean_what_they_do_in_c)};
    if (argc > 1)
        batches = (uint32_t)strtoul(argv[1], NULL, 10);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
