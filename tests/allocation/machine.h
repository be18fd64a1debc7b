/* Runs allocated machine SSA on the simulator, for the tests of allocation and lowering. */
#ifndef WAVEC_TESTS_ALLOCATION_MACHINE_H
#define WAVEC_TESTS_ALLOCATION_MACHINE_H

#include "mir/build.h"

/* A wave has so few lanes that the others stay inactive. Lane numbers come in v0, the descriptor of
 * the memory in s[0:3], and the base of scratch in s[4:5]. */
enum { LANES = 4, USER_SGPRS = 16, MEMORY_BYTES = 4096 };

typedef struct machine {
    arena arena, scratch;
    failure failure;
    mir_program program;
    uint64_t random_state;
    _Alignas(8) uint8_t memory[MEMORY_BYTES];
} machine;

typedef struct test_target {
    const char *name;
    unsigned wave_size;
} test_target;

/* Each way of reaching inside a dword, of aligning and of spilling. Ends with a null name. */
extern const test_target test_targets[];

int machine_set_up(void **state);
int machine_tear_down(void **state);

/* Starts an empty program and a repeatable stream of random numbers. */
void machine_begin(machine *m, const test_target *target, uint64_t seed);

uint32_t machine_random(machine *m, uint32_t bound);

/* A number of random cases: the usual one, times WAVEC_TEST_EFFORT if that is set. */
unsigned machine_effort(unsigned usual);

/* An access to the memory at `offset`, plus a VGPR unless that is unused. */
mir_inst *machine_access(machine *m, isa_op op, mir_operand def, mir_operand descriptor,
                         mir_operand address, mir_operand data, uint32_t offset);

/* Lowers and runs the program, on memory that starts as zeros. Failures go to m->failure. */
void machine_run(machine *m);

#endif
