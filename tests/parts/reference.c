#include "reference.h"

#include "base/bits.h"

#include <math.h>
#include <vulkan/vulkan_core.h>

#define ROW(layout, number, suffix, blue, ...)                                                     \
    {                                                                                              \
#layout "_" #number, VK_FORMAT_##layout##_##number##suffix, number, {__VA_ARGS__ }, blue   \
    }
#define FIXED(layout, ...)                                                                         \
    ROW(layout, UNORM, __VA_ARGS__), ROW(layout, SNORM, __VA_ARGS__),                              \
        ROW(layout, USCALED, __VA_ARGS__), ROW(layout, SSCALED, __VA_ARGS__),                      \
        ROW(layout, UINT, __VA_ARGS__), ROW(layout, SINT, __VA_ARGS__)
#define SHORT(layout, ...)                                                                         \
    FIXED(layout, , false, __VA_ARGS__), ROW(layout, SFLOAT, , false, __VA_ARGS__)
#define WIDE(layout, ...)                                                                          \
    ROW(layout, UINT, , false, __VA_ARGS__), ROW(layout, SINT, , false, __VA_ARGS__),              \
        ROW(layout, SFLOAT, , false, __VA_ARGS__)

const vertex_format vertex_formats[] = {
    FIXED(R8, , false, 8),
    FIXED(R8G8, , false, 8, 8),
    FIXED(R8G8B8, , false, 8, 8, 8),
    FIXED(B8G8R8, , true, 8, 8, 8),
    FIXED(R8G8B8A8, , false, 8, 8, 8, 8),
    FIXED(B8G8R8A8, , true, 8, 8, 8, 8),
    FIXED(A8B8G8R8, _PACK32, false, 8, 8, 8, 8),
    FIXED(A2R10G10B10, _PACK32, true, 10, 10, 10, 2),
    FIXED(A2B10G10R10, _PACK32, false, 10, 10, 10, 2),
    ROW(B10G11R11, UFLOAT, _PACK32, false, 11, 11, 10),
    SHORT(R16, 16),
    SHORT(R16G16, 16, 16),
    SHORT(R16G16B16, 16, 16, 16),
    SHORT(R16G16B16A16, 16, 16, 16, 16),
    WIDE(R32, 32),
    WIDE(R32G32, 32, 32),
    WIDE(R32G32B32, 32, 32, 32),
    WIDE(R32G32B32A32, 32, 32, 32, 32),
    WIDE(R64, 64),
    WIDE(R64G64, 64, 64),
    WIDE(R64G64B64, 64, 64, 64),
    WIDE(R64G64B64A64, 64, 64, 64, 64),
};

const unsigned vertex_format_count = sizeof vertex_formats / sizeof *vertex_formats;

unsigned format_bytes(const vertex_format *format)
{
    return (unsigned)(format->bits[0] + format->bits[1] + format->bits[2] + format->bits[3]) / 8;
}

unsigned format_alignment(const vertex_format *format)
{
    return format->bits[0] % 8 ? 4 : format->bits[0] / 8u;
}

/* With five bits of exponent. */
static float read_small_float(uint32_t raw, unsigned mantissa_bits)
{
    int exponent = (int)(raw >> mantissa_bits & 31);
    float fraction = ldexpf((float)(raw & low_bits(mantissa_bits)), -(int)mantissa_bits);
    float size = exponent == 31 ? (fraction != 0 ? NAN : INFINITY)
                 : exponent     ? ldexpf(1 + fraction, exponent - 15)
                                : ldexpf(fraction, -14);
    return raw >> (mantissa_bits + 5) ? -size : size;
}

static uint32_t convert(number_kind number, uint32_t raw, unsigned bits)
{
    int32_t with_sign = (int32_t)sign_extend(raw, bits);
    switch (number) {
    case UNORM: return f32_bits((float)raw / (float)low_bits(bits));
    case SNORM: return f32_bits(fmaxf((float)with_sign / (float)low_bits(bits - 1), -1));
    case USCALED: return f32_bits((float)raw);
    case SSCALED: return f32_bits((float)with_sign);
    case SFLOAT: return bits == 32 ? raw : f32_bits(read_small_float(raw, 10));
    case UFLOAT: return f32_bits(read_small_float(raw, bits - 5));
    case SINT: return (uint32_t)with_sign;
    default: return raw;
    }
}

uint32_t read_component(const vertex_format *format, const uint8_t *memory, unsigned component)
{
    uint32_t words[8] = {0};
    memcpy(words, memory, format_bytes(format));
    if (format->bits[0] == 64)
        return words[component];
    if (!format->bits[component])
        return component < 3 ? 0 : format->number >= UINT ? 1 : f32_bits(1);

    unsigned channel = format->blue_first && component < 3 ? 2 - component : component, at = 0;
    for (unsigned i = 0; i < channel; i++)
        at += format->bits[i];
    unsigned bits = format->bits[channel];
    return convert(format->number, words[at / 32] >> at % 32 & (uint32_t)low_bits(bits), bits);
}
