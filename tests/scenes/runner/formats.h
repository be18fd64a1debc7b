/* Texels and vertex attributes in memory. A format's layout is read from its name. */
#ifndef WAVEC_TESTS_SCENES_FORMATS_H
#define WAVEC_TESTS_SCENES_FORMATS_H

#include "vulkan/gpu.h"

typedef enum number_kind {
    UNORM,
    SNORM,
    USCALED,
    SSCALED,
    UINT,
    SINT,
    SRGB,
    UFLOAT,
    SFLOAT
} number_kind;

typedef struct texel_format {
    VkFormat vulkan; /* undefined for no format */
    VkImageAspectFlags aspects;
    number_kind kind;
    bool is_packed;
    uint32_t size, channel_count;
    struct {
        uint32_t first_bit, bits;
    } channels[4]; /* red, depth or stencil first */
} texel_format;

/* The name is Vulkan's, in either case and without VK_FORMAT_ and _PACKn. */
texel_format format_named(const char *name);

/* How a copy to a buffer lays out one aspect of an image. */
texel_format format_of_aspect(const texel_format *f, VkImageAspectFlags aspect);

/* sRGB values stay as they are stored. */
void format_decode(const texel_format *f, const void *texel, double values[4]);
void format_encode(const texel_format *f, const double values[4], void *texel);

/* Spreads fractions over all that a channel holds, or from 0 to 1 if it holds floats. */
double format_spread(const texel_format *f, uint32_t channel, double fraction);

/* From a value to the next. It is 0 where no rounding is expected: for integers and full floats. */
double format_step(const texel_format *f, uint32_t channel, double value);

static inline bool format_is_integer(const texel_format *f)
{
    return f->kind == UINT || f->kind == SINT;
}

#endif
