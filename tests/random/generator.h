/* Random compute shaders, built straight in the IR, whose results are fully defined. */
#ifndef WAVEC_TESTS_RANDOM_GENERATOR_H
#define WAVEC_TESTS_RANDOM_GENERATOR_H

#include "ir/ir.h"

/* Binding 0 of set 0 is read, and must hold INPUT_BYTES. Each invocation writes its own
 * OUTPUT_BYTES of binding 1. */
enum { INPUT_BYTES = 4096, OUTPUT_BYTES = 64, PUSH_BYTES = 64, MAX_WORKGROUP_SIZE = 128 };

/* Fills an empty function. A smaller `statement_limit` gives the start of the same shader, which is
 * how a failure is shrunk. */
void generate_shader(ir_function *f, uint64_t seed, unsigned statement_limit);

static inline uint64_t next_random(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return mixed ^ mixed >> 31;
}

#endif
