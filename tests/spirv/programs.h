/* Random programs that are nothing but control flow and variables, with their meaning in C. */
#ifndef WAVEC_TESTS_SPIRV_PROGRAMS_H
#define WAVEC_TESTS_SPIRV_PROGRAMS_H

#include "base/text.h"

#include <stdint.h>

typedef struct program program;

program *program_generate(uint64_t seed);

/* The GLSL that all programs need, and one program as `uint NAME(uint argument)`. */
extern const char program_globals[];
void program_print(const program *p, const char *name, text *out);

uint32_t program_run(const program *p, uint32_t argument);

#endif
