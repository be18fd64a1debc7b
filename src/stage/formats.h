/* Vulkan's plain formats, as the hardware sees them. */
#ifndef WAVEC_STAGE_FORMATS_H
#define WAVEC_STAGE_FORMATS_H

#include <stdbool.h>
#include <stdint.h>

/* As GFX6 numbers them. */
typedef enum stage_number_format {
    STAGE_UNORM,
    STAGE_SNORM,
    STAGE_USCALED,
    STAGE_SSCALED,
    STAGE_UINT,
    STAGE_SINT,
    STAGE_FLOAT = 7,
    STAGE_SRGB = 9
} stage_number_format;

typedef enum stage_packing {
    STAGE_UNPACKED,
    STAGE_PACKED_2_10_10_10,
    STAGE_PACKED_10_11_11,
    STAGE_PACKED_OTHER /* the small ones, and a shared exponent: only colour targets have them */
} stage_packing;

typedef struct stage_format {
    uint8_t channels; /* 0 if the format is not a plain colour format */
    uint8_t bits;     /* of the widest channel */
    uint8_t number;   /* a stage_number_format */
    uint8_t packing;
    bool blue_first;
} stage_format;

stage_format stage_describe_format(uint32_t vulkan_format);

#endif
