/* Descriptors of images and texel buffers, written and read, and where texels lie. */
#include "sim/image/image.h"

#include "base/sized.h"

enum { FIRST_IMAGE_TYPE = 8 };

/* Formats */

static uint32_t pack_selects(wavec_sim_format format)
{
    uint32_t packed = 0;
    for (unsigned i = 0; i < 4; i++)
        packed |= (format.selects[i] & 7u) << 3 * i;
    return packed;
}

/* The formats from 5_6_5 on follow it in the same order on every chip. */
static unsigned number_of_5_6_5(const isa_chip *chip)
{
    return chip->generation >= GFX11 ? 68 : chip->generation >= GFX10_1 ? 133 : WAVEC_SIM_5_6_5;
}

static int encode_format(const isa_chip *chip, wavec_sim_format format)
{
    if (format.layout >= WAVEC_SIM_5_6_5 && format.layout <= WAVEC_SIM_4_4_4_4)
        return format.number == WAVEC_SIM_UNORM
                   ? (int)number_of_5_6_5(chip) + format.layout - WAVEC_SIM_5_6_5
                   : -1;
    bool is_known = wavec_sim_texel_bytes(format) && format.number <= WAVEC_SIM_SRGB;
    return is_known ? isa_format_number(chip, format.layout, format.number) : -1;
}

wavec_sim_format sim_decode_format(const isa_chip *chip, unsigned number, uint32_t selects)
{
    wavec_sim_format format = {0};
    for (unsigned i = 0; i < 4; i++)
        format.selects[i] = selects >> 3 * i & 7;
    for (format.layout = WAVEC_SIM_32_32_32_32; format.layout; format.layout--) {
        for (format.number = 0; format.number <= WAVEC_SIM_SRGB; format.number++) {
            if (isa_format_number(chip, format.layout, format.number) == (int)number)
                return format;
        }
    }
    return format;
}

/* Texel buffers */

wavec_sim_format sim_buffer_format(const isa_chip *chip, const uint32_t words[4])
{
    uint32_t bits = words[3] >> 12 & (chip->generation >= GFX11 ? 0x3f : 0x7f);
    unsigned number = chip->generation >= GFX10_1 ? bits : bits >> 3 | (bits & 7) << 4;
    return sim_decode_format(chip, number, words[3]);
}

wavec_sim_status wavec_sim_write_texel_buffer_descriptor(const wavec_sim *device, uint64_t address,
                                                         uint32_t texels, wavec_sim_format format,
                                                         uint32_t descriptor[4])
{
    if (!device || !descriptor)
        return WAVEC_SIM_INVALID_ARGUMENT;
    isa_generation generation = device->chip->generation;
    bool is_for_images = format.number == WAVEC_SIM_SRGB || format.layout >= WAVEC_SIM_5_6_5;
    int number = is_for_images ? -1 : encode_format(device->chip, format);
    uint32_t stride = wavec_sim_texel_bytes(format);
    if (number < 0 || (generation == GFX8 && (uint64_t)texels * stride > UINT32_MAX))
        return WAVEC_SIM_INVALID_ARGUMENT;
    uint32_t bits = generation >= GFX10_1 ? (uint32_t)number : format.number + format.layout * 8u;
    descriptor[0] = (uint32_t)address;
    descriptor[1] = (uint32_t)(address >> 32 & 0xffff) | stride << 16;
    descriptor[2] = generation == GFX8 ? texels * stride : texels;
    descriptor[3] = pack_selects(format) | bits << 12;
    descriptor[3] |= (uint32_t)(generation == GFX10_1 || generation == GFX10_3) << 24;
    return WAVEC_SIM_OK;
}

/* Images */

static uint64_t level_bytes(const wavec_sim_image *image, uint32_t level)
{
    return (uint64_t)sim_level_extent(image->width, level) *
           sim_level_extent(image->height, level) * sim_level_extent(image->depth, level) *
           image->samples * wavec_sim_texel_bytes(image->format);
}

static uint64_t bytes_before_level(const wavec_sim_image *image, uint32_t level)
{
    uint64_t bytes = 0;
    while (level-- > 0)
        bytes += level_bytes(image, level);
    return bytes;
}

/* A descriptor gives the number of layers before GFX9 and that of levels from then on, so the
 * layers of a level lie together in the one case and the levels of a layer in the other. */
static uint64_t subresource_offset(const isa_chip *chip, const wavec_sim_image *image,
                                   uint32_t level, uint32_t layer)
{
    if (chip->generation < GFX9)
        return bytes_before_level(image, level) * image->layers + level_bytes(image, level) * layer;
    return (layer ? bytes_before_level(image, image->levels) * layer : 0) +
           bytes_before_level(image, level);
}

static bool is_count(uint32_t count, uint32_t most)
{
    return count && count <= most;
}

/* The limits are the widest of any chip's descriptor. They keep the bytes within 64 bits. */
static bool read_image(wavec_sim_image *image, const wavec_sim_image *given)
{
    enum { MAX_EXTENT = 1 << 16, MAX_SLICES = 1 << 14, MAX_LEVELS = 17, MAX_SAMPLES = 16 };
    return sized_read(image, sizeof *image, given) == SIZED_OK &&
           is_count(image->width, MAX_EXTENT) && is_count(image->height, MAX_EXTENT) &&
           is_count(image->depth, MAX_SLICES) &&
           is_count(image->layers, MAX_SLICES / image->depth) &&
           is_count(image->levels, MAX_LEVELS) && is_count(image->samples, MAX_SAMPLES) &&
           is_power_of_two(image->samples);
}

uint64_t wavec_sim_image_bytes(const wavec_sim_image *image)
{
    wavec_sim_image ours;
    return read_image(&ours, image) ? bytes_before_level(&ours, ours.levels) * ours.layers : 0;
}

uint64_t wavec_sim_image_offset(const wavec_sim *device, const wavec_sim_image *image,
                                uint32_t level, uint32_t layer)
{
    wavec_sim_image ours;
    if (!read_image(&ours, image))
        return 0;
    return subresource_offset(device->chip, &ours, MIN(level, ours.levels), layer);
}

static wavec_sim_image_type type_on_chip(const isa_chip *chip, wavec_sim_image_type type)
{
    bool is_1d = type == WAVEC_SIM_1D || type == WAVEC_SIM_1D_ARRAY;
    return is_1d && chip->generation == GFX9 ? type + 1 : type;
}

static bool is_range(uint32_t first, uint32_t count, uint32_t all)
{
    return first < all && is_count(count, all - first);
}

static bool is_view(const wavec_sim_image *image)
{
    return image->address % 256 == 0 && (unsigned)image->type <= WAVEC_SIM_2D_MSAA_ARRAY &&
           (image->type != WAVEC_SIM_CUBE || image->layers >= 6) &&
           is_range(image->first_level, image->level_count, image->levels) &&
           is_range(image->first_layer, image->layer_count, image->layers);
}

/* False if a value does not fit its field. */
static bool encode_image(const isa_chip *chip, const wavec_sim_image *image, unsigned format,
                         uint32_t words[8])
{
    bool has_samples = image->type >= WAVEC_SIM_2D_MSAA, is_3d = image->type == WAVEC_SIM_3D;
    uint32_t last_layer = is_3d ? 0 : image->first_layer + image->layer_count - 1;
    uint32_t layers = image->type == WAVEC_SIM_CUBE ? image->layers / 6 : image->layers;
    const uint64_t values[ISA_IMAGE_FIELD_COUNT] = {
        [ISA_IMAGE_ADDRESS] = sim_virtual_address(image->address) >> 8,
        [ISA_IMAGE_DATA_FORMAT] = chip->generation >= GFX10_1 ? format : image->format.layout,
        [ISA_IMAGE_NUMBER_FORMAT] = image->format.number,
        [ISA_IMAGE_WIDTH] = image->width - 1,
        [ISA_IMAGE_HEIGHT] = image->height - 1,
        [ISA_IMAGE_DEPTH] = is_3d                     ? image->depth - 1
                            : chip->generation < GFX9 ? layers - 1
                                                      : 0,
        [ISA_IMAGE_SELECTS] = pack_selects(image->format),
        [ISA_IMAGE_TYPE] = FIRST_IMAGE_TYPE + type_on_chip(chip, image->type),
        [ISA_IMAGE_FIRST_LEVEL] = image->first_level,
        [ISA_IMAGE_LAST_LEVEL] =
            has_samples ? lowest_bit(image->samples) : image->first_level + image->level_count - 1,
        [ISA_IMAGE_MAX_LEVEL] = has_samples ? lowest_bit(image->samples) : image->levels - 1,
        [ISA_IMAGE_FIRST_LAYER] = image->first_layer,
        [ISA_IMAGE_LAST_LAYER] = last_layer,
        [ISA_IMAGE_ALWAYS_ONE] = 1,
    };
    for (isa_image_field field = 0; field < ISA_IMAGE_FIELD_COUNT; field++) {
        isa_bit_field place = isa_find_image_field(chip, field);
        if (place.bits && values[field] > low_bits(place.bits))
            return false;
        sim_put_field(words, place, values[field]);
    }
    return true;
}

wavec_sim_status wavec_sim_write_image_descriptor(const wavec_sim *device,
                                                  const wavec_sim_image *image,
                                                  uint32_t descriptor[8])
{
    wavec_sim_image ours;
    if (!device || !descriptor || !read_image(&ours, image) || !is_view(&ours))
        return WAVEC_SIM_INVALID_ARGUMENT;
    uint32_t words[8] = {0};
    int format = encode_format(device->chip, ours.format);
    if (format < 0 || !encode_image(device->chip, &ours, (unsigned)format, words))
        return WAVEC_SIM_INVALID_ARGUMENT;
    memcpy(descriptor, words, sizeof words);
    return WAVEC_SIM_OK;
}

static uint32_t count_from(uint64_t first, uint64_t last)
{
    return last >= first ? (uint32_t)(last - first + 1) : 0;
}

static wavec_sim_format decode_image_format(const isa_chip *chip,
                                            const uint64_t fields[ISA_IMAGE_FIELD_COUNT])
{
    unsigned data = (unsigned)fields[ISA_IMAGE_DATA_FORMAT],
             number = (unsigned)fields[ISA_IMAGE_NUMBER_FORMAT];
    bool is_beyond_buffers = chip->generation < GFX10_1 && data >= ISA_DATA_FORMATS;
    wavec_sim_format format = sim_decode_format(chip, is_beyond_buffers ? 0 : data | number << 4,
                                                (uint32_t)fields[ISA_IMAGE_SELECTS]);
    unsigned past_5_6_5 = data - number_of_5_6_5(chip);
    if (past_5_6_5 <= WAVEC_SIM_4_4_4_4 - WAVEC_SIM_5_6_5 && number == WAVEC_SIM_UNORM) {
        format.layout = (uint8_t)(WAVEC_SIM_5_6_5 + past_5_6_5);
        format.number = WAVEC_SIM_UNORM;
    }
    return format;
}

wavec_sim_image sim_decode_image(const isa_chip *chip, const uint32_t words[8])
{
    uint64_t v[ISA_IMAGE_FIELD_COUNT];
    for (isa_image_field field = 0; field < ISA_IMAGE_FIELD_COUNT; field++)
        v[field] = sim_get_field(words, isa_find_image_field(chip, field));
    if (v[ISA_IMAGE_TYPE] < FIRST_IMAGE_TYPE)
        return (wavec_sim_image){0};

    wavec_sim_image_type type = (wavec_sim_image_type)(v[ISA_IMAGE_TYPE] - FIRST_IMAGE_TYPE);
    bool has_samples = type >= WAVEC_SIM_2D_MSAA, is_3d = type == WAVEC_SIM_3D;
    /* From GFX10.3 on, a plain image may have its pitch where an array has its last layer. */
    bool is_plain = chip->generation >= GFX10_3 && type <= WAVEC_SIM_2D;
    uint32_t depth = (uint32_t)v[ISA_IMAGE_DEPTH] + 1;
    return (wavec_sim_image){
        .address = sim_virtual_address((uint64_t)sign_extend(v[ISA_IMAGE_ADDRESS] << 8, 48)),
        .type = type,
        .format = decode_image_format(chip, v),
        .width = (uint32_t)v[ISA_IMAGE_WIDTH] + 1,
        .height = (uint32_t)v[ISA_IMAGE_HEIGHT] + 1,
        .depth = is_3d ? depth : 1,
        .levels = has_samples ? 1 : (uint32_t)v[ISA_IMAGE_MAX_LEVEL] + 1,
        .layers = is_3d ? 1 : depth * (type == WAVEC_SIM_CUBE ? 6 : 1),
        .samples = has_samples ? 1u << v[ISA_IMAGE_LAST_LEVEL] : 1,
        .first_level = has_samples ? 0 : (uint32_t)v[ISA_IMAGE_FIRST_LEVEL],
        .level_count =
            has_samples ? 1 : count_from(v[ISA_IMAGE_FIRST_LEVEL], v[ISA_IMAGE_LAST_LEVEL]),
        .first_layer = is_3d ? 0 : (uint32_t)v[ISA_IMAGE_FIRST_LAYER],
        .layer_count =
            is_3d || is_plain ? 1 : count_from(v[ISA_IMAGE_FIRST_LAYER], v[ISA_IMAGE_LAST_LAYER]),
    };
}

static bool is_non_resident(const sim_core *core, uint64_t address)
{
    if (core->recent_mapping && sim_mapping_holds(core->recent_mapping, address, 1))
        return false;
    return sim_is_non_resident(core->job->device, address);
}

uint8_t *sim_find_texel(const sim_lookup *lookup, const uint32_t at[3], uint32_t level,
                        uint32_t layer, uint32_t sample, bool writes)
{
    const wavec_sim_image *image = lookup->image;
    if (level >= image->level_count || layer >= image->layer_count || sample >= image->samples)
        return NULL;
    level += image->first_level;
    const uint32_t full[3] = {image->width, image->height, image->depth};
    uint64_t index = 0;
    for (unsigned axis = 3; axis-- > 0;) {
        uint32_t extent = sim_level_extent(full[axis], level);
        if (at[axis] >= extent)
            return NULL;
        index = index * extent + at[axis];
    }
    uint32_t bytes = wavec_sim_texel_bytes(image->format);
    uint64_t start =
        subresource_offset(lookup->wave->chip, image, level, image->first_layer + layer);
    uint64_t address = image->address + start + (index * image->samples + sample) * bytes;
    if (is_non_resident(lookup->wave->core, address)) {
        lookup->absent->lanes |= (uint64_t)1 << lookup->lane;
        return memset(lookup->absent->zeros, 0, sizeof lookup->absent->zeros);
    }
    return sim_translate(lookup->wave, (int)lookup->lane, address, bytes, writes);
}
