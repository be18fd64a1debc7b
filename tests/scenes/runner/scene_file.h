/* Reads NAME.scene, which docs/scenes.md describes. A mistake in one ends the program. */
#ifndef WAVEC_TESTS_SCENES_SCENE_FILE_H
#define WAVEC_TESTS_SCENES_SCENE_FILE_H

#include "scene.h"

/* The text of common.glsl and then the file's, from malloc: all that its pictures depend on. */
char *scene_file_text(const char *path);

/* For the reference, shaders have REFERENCE defined, and lines that start with "ours" give way to
 * those that start with "reference". The zoom multiplies the width and the height. */
scene *scene_file_read(const char *path, bool is_reference, uint32_t zoom);

#endif
