/* Runs a function before and after a change, on inputs that are rich in edge values. */
#ifndef WAVEC_TESTS_IR_DIFFERENTIAL_H
#define WAVEC_TESTS_IR_DIFFERENTIAL_H

#include "fixture.h"

/* A repeatable stream of random numbers. */
typedef struct dice {
    uint64_t state;
} dice;

uint64_t roll_bits(dice *d);
uint32_t roll(dice *d, uint32_t sides);

/* How many random cases to try: the usual number, times WAVEC_TEST_EFFORT if that is set. */
unsigned rounds(unsigned usual);

uint64_t edge_integer(dice *d, unsigned size);
uint64_t edge_float(dice *d, unsigned size);

/* Appends an instruction just as it is, past the builder's rules. */
ir_value raw(ir_function *f, ir_op op, unsigned size, ir_value x, ir_value y, ir_value z);
ir_value raw_with(ir_function *f, ir_inst inst, const ir_value *srcs);
ir_value raw_const(ir_function *f, unsigned size, uint64_t bits);

/* Each invocation has a row of 8-byte cells in binding 0 to read, and one in binding 1 to write. */
enum { CELLS = 16, ROW_BYTES = CELLS * 8 };

typedef uint64_t row[CELLS];

ir_value raw_input(ir_function *f, unsigned cell, unsigned size);
void raw_output(ir_function *f, unsigned cell, ir_value value);

/* Validates the function, runs one workgroup, and returns its output rows. */
row *run_rows(const ir_function *f, row *inputs);

void fail_with_change(uint64_t seed, const char *before, const ir_function *after);
void assert_selectable(const ir_function *f);

#endif
