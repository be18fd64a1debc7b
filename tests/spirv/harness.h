/* Builds modules with the Khronos tools, translates them, and runs them on the IR's interpreter. */
#ifndef WAVEC_TESTS_SPIRV_HARNESS_H
#define WAVEC_TESTS_SPIRV_HARNESS_H

#include "base/text.h"
#include "ir/ir.h"
#include "spirv/spirv.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h> /* IWYU pragma: export */

typedef struct module {
    uint32_t *words;
    size_t count;
} module;

/* Memory that lasts as long as the program. Modules live there. */
arena *lasting_arena(void);

module from_glsl(const char *source);
module from_assembly(const char *source);
module from_file(const char *path); /* GLSL, named for its stage, or .hlsl or .spvasm */
module optimized(module m, const char *const *passes);

typedef struct translation {
    wavec_status status;
    const char *message;
    ir_function *f;
    spirv_reflection reflection;
} translation;

/* Both validate what they make, which lasts until the next translation. */
translation try_translating(module m, spirv_options options);
ir_function *translated(module m, spirv_options options);

/* Runs workgroups along X, on one buffer at set 0, binding 0. */
void interpret(const ir_function *f, uint32_t groups, void *buffer, size_t size);

/* A fixed sequence, so that failures repeat. */
uint32_t random_below(uint64_t *state, uint32_t limit);

#endif
