/* Modules of any size, each of which strains a compiler in one way. */
#ifndef WAVEC_TESTS_LIMITS_SHAPES_H
#define WAVEC_TESTS_LIMITS_SHAPES_H

#include "wavec_graphics.h"

typedef struct shape_writer shape_writer;

typedef struct shape {
    const char *name;
    void (*write)(shape_writer *w, uint32_t size);
    uint32_t small_size; /* ten times this is within the limits */
} shape;

extern const shape shapes[];              /* ends with one that has no name */
extern const shape shape_of_squared_cost; /* its live values and its blocks grow together */

const shape *shape_named(const char *name);

/* A compute, vertex or fragment shader. Free its `spirv`. */
wavec_module shape_build(const shape *s, uint32_t size, wavec_stage stage);

#endif
