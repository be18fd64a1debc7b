/* Draws a scene with plain Vulkan. */
#ifndef WAVEC_TESTS_SCENES_RENDER_H
#define WAVEC_TESTS_SCENES_RENDER_H

#include "picture.h"

typedef enum render_mode {
    /* Whole pipelines, whose stages a compiler can link, and render passes. */
    RENDER_WHOLE,
    /* Dynamic vertex input and four libraries, which take a prolog and an epilog; and dynamic
     * rendering, unless there are input attachments. */
    RENDER_PARTS,
} render_mode;

/* Opens a device of its own on the instance. Returns null, with g->error set, on failure. */
album *render(gpu *g, const scene *s, render_mode mode);

/* Has lavapipe filter textures in floats, not in bytes, and keep to one thread. */
void render_configure_lavapipe(void);

#endif
