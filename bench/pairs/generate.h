/* Makes up a scene for a vertex and a fragment shader from their types alone. */
#ifndef WAVEC_BENCH_PAIRS_GENERATE_H
#define WAVEC_BENCH_PAIRS_GENERATE_H

#include "shader.h"

enum { SEED_COUNT = 8 };

/* The scene borrows the shaders' code. Returns null, with the reason, if there can be none. */
scene *generate_scene(const shader *vertex, const shader *fragment, uint32_t seed,
                      const char **reason);

#endif
