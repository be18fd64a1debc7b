/* Keeps what glslang and lavapipe made of a text, in the build folder, as both are slow. */
#ifndef WAVEC_TESTS_SCENES_CACHE_H
#define WAVEC_TESTS_SCENES_CACHE_H

#include "scene.h"

/* The shelf is "spirv" or "pictures". The bytes are from malloc, or null if none were kept. */
blob cache_find(const char *shelf, const char *text);
void cache_keep(const char *shelf, const char *text, blob made);

#endif
