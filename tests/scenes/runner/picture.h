/* What a scene leaves in its targets and in the resources that it writes. */
#ifndef WAVEC_TESTS_SCENES_PICTURE_H
#define WAVEC_TESTS_SCENES_PICTURE_H

#include "scene.h"

enum { MAX_PICTURES = 32 };

/* Layers lie one below the other. */
typedef struct picture {
    char name[24];
    texel_format format;
    uint32_t width, height;
    size_t offset; /* of the texels in the album */
} picture;

/* One block from malloc without pointers, so that it can be stored as it is. */
typedef struct album {
    size_t size;
    uint32_t count;
    picture pictures[MAX_PICTURES];
} album;

typedef struct difference {
    uint32_t pixels;        /* that are beyond the tolerance */
    uint32_t x, y, channel; /* of the worst */
    double got, wanted;
} difference;

album *album_create(void);

/* Moves the album. */
album *album_add(album *a, picture p, const void *texels);

/* How many pixels differ from the most common one, if that fills more than half the picture. */
uint32_t picture_count_drawn(const album *a, uint32_t index);

/* A channel may be off by some steps of its format, and then by the tolerance, which is relative,
 * or absolute below 1. Integers must be equal. */
difference picture_compare(const album *got, const album *wanted, uint32_t index, double steps,
                           double tolerance);

/* Moves each channel of `wanted` towards `got`, but no further than `other` goes. */
void album_stretch(album *wanted, const album *other, const album *got);

/* Writes each picture to PREFIX.NAME.png, without alpha. Of integers it shows the low byte. */
bool album_write(const album *a, const char *prefix);

#endif
