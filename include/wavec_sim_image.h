/* Images, samplers and texel buffers for the simulator.
 *
 * The descriptors have the hardware's fields. The texels do not have its tiling: rows are packed,
 * whatever swizzle mode a descriptor names. */
#ifndef WAVEC_SIM_IMAGE_H
#define WAVEC_SIM_IMAGE_H

#include "wavec_sim.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The hardware's data formats. Channels are named from the highest bits down. */
typedef enum wavec_sim_layout {
    WAVEC_SIM_8 = 1,
    WAVEC_SIM_16,
    WAVEC_SIM_8_8,
    WAVEC_SIM_32,
    WAVEC_SIM_16_16,
    WAVEC_SIM_10_11_11,
    WAVEC_SIM_11_11_10,
    WAVEC_SIM_10_10_10_2,
    WAVEC_SIM_2_10_10_10,
    WAVEC_SIM_8_8_8_8,
    WAVEC_SIM_32_32,
    WAVEC_SIM_16_16_16_16,
    WAVEC_SIM_32_32_32,
    WAVEC_SIM_32_32_32_32,
    /* These are UNORM, and not for buffers. */
    WAVEC_SIM_5_6_5 = 16,
    WAVEC_SIM_1_5_5_5,
    WAVEC_SIM_5_5_5_1,
    WAVEC_SIM_4_4_4_4
} wavec_sim_layout;

typedef enum wavec_sim_number {
    WAVEC_SIM_UNORM,
    WAVEC_SIM_SNORM,
    WAVEC_SIM_USCALED,
    WAVEC_SIM_SSCALED,
    WAVEC_SIM_UINT,
    WAVEC_SIM_SINT,
    WAVEC_SIM_FLOAT = 7,
    WAVEC_SIM_SRGB = 9
} wavec_sim_number;

/* X is the channel in the lowest bits. */
typedef enum wavec_sim_select {
    WAVEC_SIM_ZERO,
    WAVEC_SIM_ONE,
    WAVEC_SIM_X = 4,
    WAVEC_SIM_Y,
    WAVEC_SIM_Z,
    WAVEC_SIM_W
} wavec_sim_select;

typedef struct wavec_sim_format {
    uint8_t layout;     /* wavec_sim_layout */
    uint8_t number;     /* wavec_sim_number */
    uint8_t selects[4]; /* wavec_sim_select: where red, green, blue and alpha come from */
} wavec_sim_format;

/* 0 for an unknown layout. */
WAVEC_SIM_API uint32_t wavec_sim_texel_bytes(wavec_sim_format format);

/* Between a texel and its four values: integers for UINT and SINT, and else the bits of floats. */
WAVEC_SIM_API void wavec_sim_unpack_texel(wavec_sim_format format, const void *texel,
                                          uint32_t rgba[4]);
WAVEC_SIM_API void wavec_sim_pack_texel(wavec_sim_format format, const uint32_t rgba[4],
                                        void *texel);

typedef enum wavec_sim_image_type {
    WAVEC_SIM_1D,
    WAVEC_SIM_2D,
    WAVEC_SIM_3D,
    WAVEC_SIM_CUBE, /* or an array of them */
    WAVEC_SIM_1D_ARRAY,
    WAVEC_SIM_2D_ARRAY,
    WAVEC_SIM_2D_MSAA,
    WAVEC_SIM_2D_MSAA_ARRAY
} wavec_sim_image_type;

/* No count may be zero. A cube counts as six layers. */
typedef struct wavec_sim_image {
    size_t size;
    uint64_t address; /* a multiple of 256 */
    wavec_sim_image_type type;
    wavec_sim_format format;
    uint32_t width, height, depth, levels, layers, samples;
    /* The part that a descriptor shows. Like the address and the type, only it needs them. */
    uint32_t first_level, level_count, first_layer, layer_count;
} wavec_sim_image;

/* 0 for an image that is not valid, as is any offset in one. */
WAVEC_SIM_API uint64_t wavec_sim_image_bytes(const wavec_sim_image *image);

/* Where one level of one layer starts. Its slices, rows, texels and samples follow without gaps. */
WAVEC_SIM_API uint64_t wavec_sim_image_offset(const wavec_sim *device, const wavec_sim_image *image,
                                              uint32_t level, uint32_t layer);

/* Numbered as Vulkan numbers the same things. */
typedef struct wavec_sim_sampler {
    size_t size;
    uint32_t mag_filter, min_filter, mip_filter; /* nearest or linear */
    uint32_t address_modes[3];
    uint32_t border_color, reduction_mode;
    uint32_t compare_op; /* for the instructions that compare */
    float lod_bias, min_lod, max_lod;
    bool unnormalized, cube_has_seams;
} wavec_sim_sampler;

/* A format that the chip lacks, or a value that the descriptor cannot hold, is invalid. */
WAVEC_SIM_API wavec_sim_status wavec_sim_write_image_descriptor(const wavec_sim *device,
                                                                const wavec_sim_image *image,
                                                                uint32_t descriptor[8]);
WAVEC_SIM_API wavec_sim_status wavec_sim_write_texel_buffer_descriptor(const wavec_sim *device,
                                                                       uint64_t address,
                                                                       uint32_t texels,
                                                                       wavec_sim_format format,
                                                                       uint32_t descriptor[4]);
WAVEC_SIM_API wavec_sim_status wavec_sim_write_sampler_descriptor(const wavec_sim *device,
                                                                  const wavec_sim_sampler *sampler,
                                                                  uint32_t descriptor[4]);

#ifdef __cplusplus
}
#endif

#endif
