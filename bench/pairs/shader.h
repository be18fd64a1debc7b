/* A shader's interface, as SPIRV-Cross reflects it: wavec has no say in what it is tested with. */
#ifndef WAVEC_BENCH_PAIRS_SHADER_H
#define WAVEC_BENCH_PAIRS_SHADER_H

#include "scenes/runner/scene.h"

#include <spirv_cross_c.h>

typedef struct shader {
    blob spirv;
    const char *entry_point;
    spvc_context context;
    spvc_compiler compiler;
    spvc_resources used;
} shader;

typedef struct variable {
    SpvId id;
    spvc_type type;
    uint32_t location, set, binding;
    uint32_t count; /* of its elements; 0 if the array has no length */
} variable;

/* False if the file cannot be read or reflected. Either way it must be closed. */
bool shader_open(shader *s, const char *path);
void shader_close(shader *s);

/* The variables of one kind that the shader uses. False after the last. */
bool shader_variable(const shader *s, spvc_resource_type kind, size_t index, variable *v);

/* Of a dimension, the innermost being 0. It is 0 if the array has no length. */
uint32_t shader_array_length(const shader *s, spvc_type type, unsigned dimension);

bool shader_declares(const shader *s, SpvCapability capability);
bool shader_reads_built_in(const shader *s, SpvBuiltIn built_in);

/* The components of an output that some instruction may write. The others are undefined. */
uint32_t shader_written_components(const shader *s, const variable *output);

/* Whether the vertex shader writes all that the fragment shader reads, with the same types. */
bool shader_feeds(const shader *vertex, const shader *fragment);

#endif
