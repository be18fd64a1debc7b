/* Texels in memory, and the numbers that they stand for. */
#include "base/half.h"
#include "sim/image/image.h"

#include <math.h>

/* From the lowest bits up. */
static const uint8_t channel_bits[][4] = {
    [WAVEC_SIM_8] = {8},
    [WAVEC_SIM_16] = {16},
    [WAVEC_SIM_8_8] = {8, 8},
    [WAVEC_SIM_32] = {32},
    [WAVEC_SIM_16_16] = {16, 16},
    [WAVEC_SIM_10_11_11] = {11, 11, 10},
    [WAVEC_SIM_11_11_10] = {10, 11, 11},
    [WAVEC_SIM_10_10_10_2] = {2, 10, 10, 10},
    [WAVEC_SIM_2_10_10_10] = {10, 10, 10, 2},
    [WAVEC_SIM_8_8_8_8] = {8, 8, 8, 8},
    [WAVEC_SIM_32_32] = {32, 32},
    [WAVEC_SIM_16_16_16_16] = {16, 16, 16, 16},
    [WAVEC_SIM_32_32_32] = {32, 32, 32},
    [WAVEC_SIM_32_32_32_32] = {32, 32, 32, 32},
    [WAVEC_SIM_5_6_5] = {5, 6, 5},
    [WAVEC_SIM_1_5_5_5] = {5, 5, 5, 1},
    [WAVEC_SIM_5_5_5_1] = {1, 5, 5, 5},
    [WAVEC_SIM_4_4_4_4] = {4, 4, 4, 4},
};

static const uint8_t *bits_of(wavec_sim_format format)
{
    return channel_bits[format.layout < COUNT_OF(channel_bits) ? format.layout : 0];
}

uint32_t wavec_sim_texel_bytes(wavec_sim_format format)
{
    uint32_t packed;
    memcpy(&packed, bits_of(format), sizeof packed);
    return packed * 0x01010101u >> 24 >> 3; /* the top byte has the sum of the four */
}

static float from_srgb(float value)
{
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

static float to_srgb(float value)
{
    return value <= 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

/* Floats of 10 and 11 bits are halves without the sign and the lowest bits. */
static uint32_t decode_channel(unsigned number, unsigned bits, uint32_t raw)
{
    float most = (float)low_bits(bits), most_signed = (float)low_bits(bits - 1);
    int64_t as_signed = sign_extend(raw, bits);
    switch (number) {
    case WAVEC_SIM_UNORM: return f32_bits((float)raw / most);
    case WAVEC_SIM_SRGB: return f32_bits(from_srgb((float)raw / most));
    case WAVEC_SIM_SNORM: return f32_bits(fmaxf((float)as_signed / most_signed, -1));
    case WAVEC_SIM_USCALED: return f32_bits((float)raw);
    case WAVEC_SIM_SSCALED: return f32_bits((float)as_signed);
    case WAVEC_SIM_SINT: return (uint32_t)as_signed;
    case WAVEC_SIM_UINT: return raw;
    default:
        return bits == 32 ? raw : f32_bits(f16_to_f32((uint16_t)(raw << (15 - MIN(bits, 15)))));
    }
}

/* A NaN becomes zero. */
static uint32_t round_within(double value, double least, double most)
{
    return isnan(value) ? 0 : (uint32_t)(int64_t)floor(MIN(MAX(value, least), most) + 0.5);
}

static uint32_t encode_float(unsigned bits, float value)
{
    if (bits == 16)
        return f16_from_f64(value, ROUND_NEAREST_EVEN);
    return value < 0 ? 0 : (f16_from_f64(value, ROUND_TO_ZERO) & 0x7fffu) >> (15 - bits);
}

static uint32_t encode_channel(unsigned number, unsigned bits, uint32_t channel)
{
    double most = (double)low_bits(bits), most_signed = (double)low_bits(bits - 1);
    float value = f32_from_bits(channel);
    switch (number) {
    case WAVEC_SIM_UNORM: return round_within(value * most, 0, most);
    case WAVEC_SIM_SRGB: return round_within(to_srgb(value) * most, 0, most);
    case WAVEC_SIM_SNORM: return round_within(value * most_signed, -most_signed, most_signed);
    case WAVEC_SIM_USCALED: return round_within(value, 0, most);
    case WAVEC_SIM_SSCALED: return round_within(value, -most_signed - 1, most_signed);
    case WAVEC_SIM_SINT: return round_within((int32_t)channel, -most_signed - 1, most_signed);
    case WAVEC_SIM_UINT: return round_within(channel, 0, most);
    default: return bits == 32 ? channel : encode_float(bits, value);
    }
}

/* Alpha is linear. */
static unsigned number_of_channel(wavec_sim_format format, unsigned channel)
{
    return format.number == WAVEC_SIM_SRGB && channel == 3 ? WAVEC_SIM_UNORM : format.number;
}

static uint32_t one_in(wavec_sim_format format)
{
    return sim_format_is_integer(format) ? 1 : f32_bits(1);
}

/* The commonest format gets a short cut, both ways. */
static bool has_four_unorm_bytes(wavec_sim_format format)
{
    return format.layout == WAVEC_SIM_8_8_8_8 && format.number == WAVEC_SIM_UNORM;
}

static sim_texel decode_unorm_bytes(const uint8_t *bytes)
{
    sim_texel texel;
    for (unsigned i = 0; i < 4; i++)
        texel.channels[i] = f32_bits((float)bytes[i] / UINT8_MAX);
    return texel;
}

static void encode_unorm_bytes(const uint32_t channels[4], uint8_t *bytes)
{
    for (unsigned i = 0; i < 4; i++) {
        double value = f32_from_bits(channels[i]);
        bytes[i] = (uint8_t)(value > 0 ? MIN(value, 1) * UINT8_MAX + 0.5 : 0);
    }
}

sim_texel sim_decode_texel(wavec_sim_format format, const void *memory)
{
    if (has_four_unorm_bytes(format))
        return decode_unorm_bytes(memory);
    const uint8_t *bits = bits_of(format);
    uint32_t words[4] = {0};
    memcpy(words, memory, wavec_sim_texel_bytes(format));
    sim_texel texel = {{0, 0, 0, one_in(format)}};
    for (unsigned i = 0, at = 0; i < 4 && bits[i]; at += bits[i++]) {
        uint32_t raw = words[at / 32] >> at % 32 & (uint32_t)low_bits(bits[i]);
        texel.channels[i] = decode_channel(number_of_channel(format, i), bits[i], raw);
    }
    return texel;
}

sim_texel sim_select_channels(wavec_sim_format format, sim_texel texel)
{
    static const uint8_t in_order[4] = {WAVEC_SIM_X, WAVEC_SIM_Y, WAVEC_SIM_Z, WAVEC_SIM_W};
    if (!memcmp(format.selects, in_order, sizeof in_order))
        return texel;
    sim_texel selected;
    for (unsigned i = 0; i < 4; i++) {
        unsigned select = format.selects[i];
        selected.channels[i] = select >= WAVEC_SIM_X ? texel.channels[select % 4]
                               : select              ? one_in(format)
                                                     : 0;
    }
    return selected;
}

void wavec_sim_unpack_texel(wavec_sim_format format, const void *texel, uint32_t rgba[4])
{
    sim_texel selected = sim_select_channels(format, sim_decode_texel(format, texel));
    memcpy(rgba, selected.channels, sizeof selected);
}

void wavec_sim_pack_texel(wavec_sim_format format, const uint32_t rgba[4], void *texel)
{
    const uint8_t *bits = bits_of(format);
    uint32_t channels[4] = {0}, words[4] = {0};
    for (unsigned i = 4; i-- > 0;) {
        if (format.selects[i] >= WAVEC_SIM_X)
            channels[format.selects[i] % 4] = rgba[i];
    }
    if (has_four_unorm_bytes(format)) {
        encode_unorm_bytes(channels, texel);
        return;
    }
    for (unsigned i = 0, at = 0; i < 4 && bits[i]; at += bits[i++]) {
        uint32_t raw = encode_channel(number_of_channel(format, i), bits[i], channels[i]);
        words[at / 32] |= (raw & (uint32_t)low_bits(bits[i])) << at % 32;
    }
    memcpy(texel, words, wavec_sim_texel_bytes(format));
}
