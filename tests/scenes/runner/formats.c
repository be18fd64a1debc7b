#include "formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* clang-format off */
#define ONE(name) {#name, VK_FORMAT_##name}
#define FIXED(layout, pack) \
    ONE(layout##_UNORM##pack), ONE(layout##_SNORM##pack), ONE(layout##_USCALED##pack), \
    ONE(layout##_SSCALED##pack), ONE(layout##_UINT##pack), ONE(layout##_SINT##pack)
#define BYTES(layout) FIXED(layout, ), ONE(layout##_SRGB)
#define SHORTS(layout) FIXED(layout, ), ONE(layout##_SFLOAT)
#define WIDE(layout) ONE(layout##_UINT), ONE(layout##_SINT), ONE(layout##_SFLOAT)

static const struct {
    const char *name;
    VkFormat vulkan;
} formats[] = {
    BYTES(R8), BYTES(R8G8), BYTES(R8G8B8), BYTES(B8G8R8), BYTES(R8G8B8A8), BYTES(B8G8R8A8),
    SHORTS(R16), SHORTS(R16G16), SHORTS(R16G16B16), SHORTS(R16G16B16A16),
    WIDE(R32), WIDE(R32G32), WIDE(R32G32B32), WIDE(R32G32B32A32),
    WIDE(R64), WIDE(R64G64), WIDE(R64G64B64), WIDE(R64G64B64A64),
    FIXED(A8B8G8R8, _PACK32), FIXED(A2B10G10R10, _PACK32), FIXED(A2R10G10B10, _PACK32),
    ONE(B10G11R11_UFLOAT_PACK32), ONE(R5G6B5_UNORM_PACK16), ONE(A1R5G5B5_UNORM_PACK16),
    ONE(B4G4R4A4_UNORM_PACK16),
    ONE(D16_UNORM), ONE(D32_SFLOAT), ONE(S8_UINT), ONE(D32_SFLOAT_S8_UINT),
};
/* clang-format on */

enum { SMALL_EXPONENT_BITS = 5, SMALL_BIAS = 15 };

static texel_format read_layout(const char *name, VkFormat vulkan)
{
    static const char *const kinds[] = {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT",
                                        "SINT",  "SRGB",  "UFLOAT",  "SFLOAT"};
    texel_format f = {.vulkan = vulkan, .aspects = VK_IMAGE_ASPECT_COLOR_BIT};
    uint32_t total = 0;

    if (*name == 'D' || *name == 'S')
        f.aspects = (*name == 'D' ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
                    (strstr(name, "S8") ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
    for (char *end; *name != '_'; name = end, f.channel_count++) {
        size_t channel = strcspn("RGBA", (char[]){*name, 0}) % 4;
        f.channels[channel].first_bit = total;
        total += f.channels[channel].bits = (uint32_t)strtoul(name + 1, &end, 10);
    }
    /* A packed format is named from its highest bit down. */
    f.is_packed = strstr(name, "_PACK");
    for (uint32_t i = 0; f.is_packed && i < f.channel_count; i++)
        f.channels[i].first_bit = total - f.channels[i].first_bit - f.channels[i].bits;
    while (strncmp(name + 1, kinds[f.kind], strlen(kinds[f.kind])) != 0)
        f.kind++;
    f.size = total / 8;
    return f;
}

texel_format format_named(const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *known = formats[i].name;
        if (!strncasecmp(known, name, length) &&
            (!known[length] || !strncmp(known + length, "_PACK", 5)))
            return read_layout(known, formats[i].vulkan);
    }
    return (texel_format){0};
}

texel_format format_of_aspect(const texel_format *f, VkImageAspectFlags aspect)
{
    return aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? format_named("s8_uint") : *f;
}

static bool is_signed(const texel_format *f)
{
    return f->kind == SNORM || f->kind == SSCALED || f->kind == SINT || f->kind == SFLOAT;
}

static bool is_float(const texel_format *f)
{
    return f->kind == UFLOAT || f->kind == SFLOAT;
}

/* The stored integer that stands for 1. */
static double unit(const texel_format *f, uint32_t bits)
{
    bool is_normalised = f->kind == UNORM || f->kind == SNORM || f->kind == SRGB;
    return is_normalised ? ldexp(1, (int)bits - is_signed(f)) - 1 : 1;
}

static int fraction_bits(const texel_format *f, uint32_t bits)
{
    return (int)bits - SMALL_EXPONENT_BITS - is_signed(f);
}

static int small_exponent(double value)
{
    return (int)fmin(fmax(logb(value), 1 - SMALL_BIAS), SMALL_BIAS);
}

static double decode_float(const texel_format *f, uint32_t bits, uint64_t stored)
{
    union {
        uint64_t stored;
        float single;
        double wide;
    } view = {stored};
    if (bits >= 32)
        return bits == 32 ? view.single : view.wide;

    int shift = fraction_bits(f, bits);
    int exponent = (int)(stored >> shift & 31);
    double fraction = ldexp((double)(stored & ((1u << shift) - 1)), -shift);
    double size = exponent == 31 ? (fraction != 0 ? NAN : INFINITY)
                  : exponent     ? ldexp(1 + fraction, exponent - SMALL_BIAS)
                                 : ldexp(fraction, 1 - SMALL_BIAS);
    return stored >> shift >> SMALL_EXPONENT_BITS ? -size : size;
}

static uint64_t encode_float(const texel_format *f, uint32_t bits, double value)
{
    union {
        uint64_t stored;
        float single;
        double wide;
    } view = {.wide = value};
    if (bits == 32)
        view.single = (float)value;
    if (bits >= 32)
        return view.stored;

    /* The leading one carries into the exponent. */
    int shift = fraction_bits(f, bits), exponent = small_exponent(value);
    return ((uint64_t)(exponent + SMALL_BIAS - 1) << shift) +
           (uint64_t)ldexp(fabs(value), shift - exponent) +
           ((uint64_t)(value < 0) << shift << SMALL_EXPONENT_BITS);
}

void format_decode(const texel_format *f, const void *texel, double values[4])
{
    memset(values, 0, 4 * sizeof *values);
    for (uint32_t i = 0; i < f->channel_count; i++) {
        uint32_t first = f->channels[i].first_bit, bits = f->channels[i].bits;
        uint64_t stored = 0;
        memcpy(&stored, (const char *)texel + first / 8, (first % 8 + bits + 7) / 8);
        stored = stored >> first % 8 & UINT64_MAX >> (64 - bits);

        if (is_float(f)) {
            values[i] = decode_float(f, bits, stored);
            continue;
        }
        bool is_negative = is_signed(f) && stored >> (bits - 1);
        values[i] = ((double)stored - ldexp(is_negative, (int)bits)) / unit(f, bits);
    }
}

void format_encode(const texel_format *f, const double values[4], void *texel)
{
    uint8_t *bytes = memset(texel, 0, f->size);
    for (uint32_t i = 0; i < f->channel_count; i++) {
        uint32_t first = f->channels[i].first_bit, bits = f->channels[i].bits;
        uint64_t stored = is_float(f) ? encode_float(f, bits, values[i])
                                      : (uint64_t)llround(values[i] * unit(f, bits));
        stored = (stored & UINT64_MAX >> (64 - bits)) << first % 8;
        for (uint32_t at = first / 8; stored; stored >>= 8)
            bytes[at++] |= (uint8_t)stored;
    }
}

double format_spread(const texel_format *f, uint32_t channel, double fraction)
{
    uint32_t bits = f->channels[channel].bits;
    if (is_float(f))
        return fraction;
    return floor(ldexp(fraction - 0.5 * is_signed(f), bits < 53 ? (int)bits : 53)) / unit(f, bits);
}

double format_step(const texel_format *f, uint32_t channel, double value)
{
    uint32_t bits = f->channels[channel].bits;
    if (format_is_integer(f) || bits >= 32)
        return 0;
    return is_float(f) ? ldexp(1, small_exponent(value) - fraction_bits(f, bits))
                       : 1 / unit(f, bits);
}
