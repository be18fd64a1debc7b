/* The texture unit: what its files share. */
#ifndef WAVEC_SIM_IMAGE_IMAGE_H
#define WAVEC_SIM_IMAGE_IMAGE_H

#include "isa/descriptor.h"
#include "sim/memory/transfer.h"
#include "wavec_sim_image.h"

/* Four channels: integers, or the bits of floats. */
typedef struct sim_texel {
    uint32_t channels[4];
} sim_texel;

static inline bool sim_format_is_integer(wavec_sim_format format)
{
    return format.number == WAVEC_SIM_UINT || format.number == WAVEC_SIM_SINT;
}

/* A field of a descriptor, which may lie across two of its words. */
static inline uint64_t sim_get_field(const uint32_t *words, isa_bit_field field)
{
    unsigned shift = field.first % 32;
    const uint32_t *word = words + field.first / 32;
    return sim_join(word[0], shift + field.bits > 32 ? word[1] : 0) >> shift & low_bits(field.bits);
}

static inline void sim_put_field(uint32_t *words, isa_bit_field field, uint64_t value)
{
    uint64_t placed = (value & low_bits(field.bits)) << field.first % 32;
    words[field.first / 32] |= (uint32_t)placed;
    if (placed >> 32)
        words[field.first / 32 + 1] |= (uint32_t)(placed >> 32);
}

/* format.c. These leave the channels in the order of memory. */
sim_texel sim_decode_texel(wavec_sim_format format, const void *memory);
sim_texel sim_select_channels(wavec_sim_format format, sim_texel texel);

/* descriptors.c. A format that is not simulated has the layout 0. */
wavec_sim_format sim_decode_format(const isa_chip *chip, unsigned number, uint32_t selects);
wavec_sim_format sim_buffer_format(const isa_chip *chip, const uint32_t words[4]);

/* A null descriptor gives an image of no size. */
wavec_sim_image sim_decode_image(const isa_chip *chip, const uint32_t words[8]);

static inline uint32_t sim_level_extent(uint32_t full, uint32_t level)
{
    return MAX(full >> MIN(level, 31), 1);
}

typedef enum sim_wrap {
    SIM_WRAP_REPEAT,
    SIM_WRAP_MIRROR,
    SIM_WRAP_EDGE,
    SIM_WRAP_MIRROR_ONCE,
    SIM_WRAP_BORDER = 6,
    SIM_WRAP_MIRROR_ONCE_BORDER
} sim_wrap;

enum { SIM_MIP_NONE, SIM_MIP_NEAREST, SIM_MIP_LINEAR };
enum { SIM_BLEND, SIM_BLEND_MIN, SIM_BLEND_MAX };
enum { SIM_BORDER_CLEAR, SIM_BORDER_BLACK, SIM_BORDER_WHITE };

typedef struct sim_sampler {
    uint8_t wraps[3], compare, blend, mip_filter, border;
    bool magnifies_linearly, minifies_linearly, unnormalized, cube_has_seams;
    float bias, min_lod, max_lod;
} sim_sampler;

sim_sampler sim_decode_sampler(const isa_chip *chip, const uint32_t words[4]);

/* What stands in for texels that are not resident. */
typedef struct sim_absent_texels {
    uint64_t lanes; /* that have touched one */
    uint64_t zeros[2];
} sim_absent_texels;

/* One lane's use of an image. */
typedef struct sim_lookup {
    sim_wave *wave;
    unsigned lane;
    const wavec_sim_image *image;
    const sim_sampler *sampler;
    sim_absent_texels *absent;
    unsigned axes; /* that are filtered: a cube has two */
    bool is_cube, compares;
    float position[3], reference;
    float gradients[2][3];
    int32_t offsets[3];
    uint32_t layer; /* within the view */
} sim_lookup;

/* The host memory of a texel, with the level and layer counted within the view. Null if it is out
 * of range. */
uint8_t *sim_find_texel(const sim_lookup *lookup, const uint32_t at[3], uint32_t level,
                        uint32_t layer, uint32_t sample, bool writes);

/* filter.c */
void sim_project_on_face(const sim_lookup *lookup, unsigned face, float position[2]);
float sim_lod_from_gradients(const sim_lookup *lookup);
sim_texel sim_sample(const sim_lookup *lookup, float lod);
sim_texel sim_gather(const sim_lookup *lookup, float lod, unsigned channel);

/* data.c: a lane's channels in its registers. `mask` has a bit for each that is there. */
typedef struct sim_channel_registers {
    isa_operand registers;
    unsigned mask;
    bool has_halves;
    wavec_sim_format format;
} sim_channel_registers;

void sim_write_channels(sim_wave *wave, const sim_channel_registers *to, unsigned lane,
                        sim_texel texel);
sim_texel sim_read_channels(const sim_wave *wave, const sim_channel_registers *from, unsigned lane);

/* Counts the current instruction as unfinished. */
void sim_begin_texel_event(sim_wave *wave);

#endif
