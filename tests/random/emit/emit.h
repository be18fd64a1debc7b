/* Writes a program as SPIR-V 1.6. */
#ifndef WAVEC_TESTS_RANDOM_EMIT_EMIT_H
#define WAVEC_TESTS_RANDOM_EMIT_EMIT_H

#include "random/program.h"

/* It declares only what it uses. */
typedef struct module {
    u32_array words;
    const uint32_t *variable_ids; /* by index; 0 if unused */
    bool sees_subgroup;
} module;

module emit_module(const program *p);

#endif
