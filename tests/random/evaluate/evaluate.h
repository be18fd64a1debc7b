/* Runs a program as SPIR-V says that it should run. It shares nothing with the compiler, whose IR
 * interpreter can see a shader only after the front end and the rewrite rules have had it. */
#ifndef WAVEC_TESTS_RANDOM_EVALUATE_EVALUATE_H
#define WAVEC_TESTS_RANDOM_EVALUATE_EVALUATE_H

#include "random/program.h"

typedef struct contents {
    uint8_t *bytes;
    uint8_t *open_bits; /* in each byte, those that may be either: the signs of floats' zeros */
    uint32_t size;
} contents;

contents initial_contents(const program *p, const variable *buffer);

/* Gives the output afterwards. False if a variable is read before it is written, as happens while
 * shrinking. */
bool evaluate_program(const program *p, unsigned subgroup_size, contents *output);

#endif
