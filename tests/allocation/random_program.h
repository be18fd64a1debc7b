/* Random machine SSA that is hard to allocate, and what it means. */
#ifndef WAVEC_TESTS_ALLOCATION_RANDOM_PROGRAM_H
#define WAVEC_TESTS_ALLOCATION_RANDOM_PROGRAM_H

#include "allocation/machine.h"

typedef struct program_shape {
    unsigned statements;
    unsigned values;    /* how many to keep alive, roughly */
    unsigned branching; /* one statement in so many is a branch or a loop */
} program_shape;

/* Fills m->program, with the exec mask inserted. */
void generate_program(machine *m, program_shape shape);

/* Runs it before allocation, each lane by itself. */
void interpret_program(machine *m, uint8_t memory[MEMORY_BYTES]);

#endif
