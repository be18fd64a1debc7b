/* Hashes by which tests tell that two results are the same. */
#ifndef WAVEC_TESTS_API_DIGEST_H
#define WAVEC_TESTS_API_DIGEST_H

#include "wavec_graphics.h"

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size);
uint64_t digest_string(uint64_t digest, const char *string); /* which may be null */

/* All that a driver gets of a shader and of those after it. There may be none. */
uint64_t digest_shaders(const wavec_shader *shader);

#endif
