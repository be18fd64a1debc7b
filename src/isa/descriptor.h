/* Texel formats, and the fields of image descriptors by generation. */
#ifndef WAVEC_ISA_DESCRIPTOR_H
#define WAVEC_ISA_DESCRIPTOR_H

#include "isa/chip.h"

enum { ISA_DATA_FORMATS = 16, ISA_NUMBER_FORMATS = 8, ISA_NUMBER_SRGB = 9 };

/* The chip's number for a pair of GFX6's data and number formats, or -1. Before GFX10 that is the
 * data format in bits 3:0 and the number format above. sRGB is for images only. */
int isa_format_number(const isa_chip *chip, unsigned data, unsigned number);

enum { ISA_SAMPLER_UNNORMALIZED_BIT = 15 }; /* of a sampler's first dword */

/* An image's type is this plus 8. */
typedef enum isa_image_dim {
    ISA_DIM_1D,
    ISA_DIM_2D,
    ISA_DIM_3D,
    ISA_DIM_CUBE,
    ISA_DIM_1D_ARRAY,
    ISA_DIM_2D_ARRAY,
    ISA_DIM_2D_MSAA,
    ISA_DIM_2D_MSAA_ARRAY
} isa_image_dim;

/* Sizes are stored less one. A multisampled image has the log2 of its samples as its last level. */
typedef enum isa_image_field {
    ISA_IMAGE_ADDRESS,     /* divided by 256 */
    ISA_IMAGE_DATA_FORMAT, /* from GFX10 on, the whole format */
    ISA_IMAGE_NUMBER_FORMAT,
    ISA_IMAGE_WIDTH,
    ISA_IMAGE_HEIGHT,
    ISA_IMAGE_DEPTH, /* before GFX9 also the layers, or cubes, that the memory holds */
    ISA_IMAGE_SELECTS,
    ISA_IMAGE_TYPE,
    ISA_IMAGE_FIRST_LEVEL,
    ISA_IMAGE_LAST_LEVEL,
    ISA_IMAGE_MAX_LEVEL, /* that the memory holds */
    ISA_IMAGE_FIRST_LAYER,
    ISA_IMAGE_LAST_LAYER, /* from GFX9 on, in the place of the depth */
    ISA_IMAGE_ALWAYS_ONE,
    ISA_IMAGE_FIELD_COUNT
} isa_image_field;

/* Counted through all eight dwords. A field that the chip lacks has no bits. */
typedef struct isa_bit_field {
    uint8_t first, bits;
} isa_bit_field;

isa_bit_field isa_find_image_field(const isa_chip *chip, isa_image_field field);

#endif
