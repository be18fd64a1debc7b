/* Random programs go through spilling, allocation and lowering. Every step must satisfy the
 * validator and the checker, and the simulator must then agree with an interpreter of the input. */
#include "allocation/random_program.h"
#include "backend/backend.h"
#include "mir/text.h"

#include <stdarg.h>

#include <cmocka.h>

static void compile_and_compare(machine *m)
{
    static void (*const passes[])(mir_program *) = {backend_find_liveness, backend_spill,
                                                    backend_allocate_registers};
    uint8_t expected[MEMORY_BYTES];
    mir_program *program = &m->program;
    mir_validate(program);
    interpret_program(m, expected);
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        passes[i](program);
        mir_validate(program);
    }
    backend_check_allocation(program);
    if (program->used.vgprs > program->budget.vgprs)
        fail_with(&m->failure, WAVEC_INTERNAL_ERROR, "the VGPRs exceed the budget");
    backend_leave_ssa(program);
    mir_validate(program);
    machine_run(m);
    if (memcmp(m->memory, expected, sizeof expected) != 0)
        fail_with(&m->failure, WAVEC_INTERNAL_ERROR, "the results differ");
}

static void try_seed(machine *m, const test_target *target, program_shape shape, bool starved,
                     unsigned seed)
{
    if (setjmp(m->failure.unwind))
        fail_msg("%s wave%u, seed %u: %s", target->name, target->wave_size, seed,
                 m->failure.message);
    machine_begin(m, target, seed);
    m->program.starve_registers = starved;
    generate_program(m, shape);
    compile_and_compare(m);
}

/* Returns how many programs spilled both banks. */
static unsigned try_programs(machine *m, program_shape shape, bool starved, unsigned count)
{
    unsigned spilled = 0, seed = 0;
    for (unsigned i = machine_effort(count); i--;) {
        for (const test_target *target = test_targets; target->name; target++) {
            try_seed(m, target, shape, starved, seed++);
            spilled += m->program.spilled.sgprs && m->program.spilled.vgprs;
        }
    }
    return spilled;
}

static void programs_that_fit_keep_their_meaning(void **state)
{
    try_programs(*state, (program_shape){.statements = 30, .values = 10, .branching = 10}, false,
                 12);
}

static void starved_programs_keep_their_meaning(void **state)
{
    program_shape shape = {.statements = 20, .values = 8, .branching = 8};
    assert_true(try_programs(*state, shape, true, 12) > 0);
}

static void more_phis_than_registers_stay_in_memory(void **state)
{
    program_shape shape = {.statements = 40, .values = 250, .branching = 14};
    assert_true(try_programs(*state, shape, false, 1) > 0);
}

static void hundreds_of_blocks_over_the_limit_are_spilled(void **state)
{
    machine *m = *state;
    try_seed(m, &test_targets[2], (program_shape){.statements = 300, .values = 100, .branching = 5},
             false, 1);
    assert_true(m->program.blocks.count > 800 && m->program.spilled.vgprs);
}

#define MACHINE_TEST(name) cmocka_unit_test_setup_teardown(name, machine_set_up, machine_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {MACHINE_TEST(programs_that_fit_keep_their_meaning),
                                       MACHINE_TEST(starved_programs_keep_their_meaning),
                                       MACHINE_TEST(more_phis_than_registers_stay_in_memory),
                                       MACHINE_TEST(hundreds_of_blocks_over_the_limit_are_spilled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
