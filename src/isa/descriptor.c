#include "isa/descriptor.h"

#include "base/bits.h"

enum { FIXED = 0x3f, FLOAT = 0x80, ANY = FIXED | FLOAT, WIDE = 0x30 | FLOAT, UNSCALED = 0x33 };
enum { DATA_8 = 1, DATA_8_8 = 3, DATA_8_8_8_8 = 10 };

/* The number formats that go with each data format, on GFX10 and from GFX11 on. These generations
 * count through the pairs that they have. */
static const uint8_t pairings[2][ISA_DATA_FORMATS] = {
    {0, FIXED, ANY, FIXED, WIDE, ANY, ANY, ANY, FIXED, FIXED, FIXED, WIDE, ANY, WIDE, WIDE},
    {0, FIXED, ANY, FIXED, WIDE, ANY, FLOAT, FLOAT, UNSCALED, FIXED, FIXED, WIDE, ANY, WIDE, WIDE}};

static int srgb_format_number(const isa_chip *chip, unsigned data)
{
    int first = chip->generation >= GFX11 ? 64 : 128;
    return data == DATA_8         ? first
           : data == DATA_8_8     ? first + 1
           : data == DATA_8_8_8_8 ? first + 2
                                  : -1;
}

int isa_format_number(const isa_chip *chip, unsigned data, unsigned number)
{
    if (chip->generation < GFX10_1)
        return (int)(data | number << 4);
    if (number == ISA_NUMBER_SRGB)
        return srgb_format_number(chip, data);
    const uint8_t *pairing = pairings[chip->generation >= GFX11];
    unsigned format = 1 + count_ones(pairing[data] & low_bits(number));
    for (unsigned earlier = 0; earlier < data; earlier++)
        format += count_ones(pairing[earlier]);
    return pairing[data] >> number & 1 ? (int)format : -1;
}

/* clang-format off */
#define AT(dword, bit, bits) {32 * (dword) + (bit), bits}
#define NONE {0, 0}

static const isa_bit_field image_fields[ISA_IMAGE_FIELD_COUNT][5] = {
    /*                           GFX6-8         GFX9           GFX10          GFX11          GFX12 */
    [ISA_IMAGE_ADDRESS]       = {AT(0, 0, 40),  AT(0, 0, 40),  AT(0, 0, 40),  AT(0, 0, 40),  AT(0, 0, 40)},
    [ISA_IMAGE_DATA_FORMAT]   = {AT(1, 20, 6),  AT(1, 20, 6),  AT(1, 20, 9),  AT(1, 20, 8),  AT(1, 17, 8)},
    [ISA_IMAGE_NUMBER_FORMAT] = {AT(1, 26, 4),  AT(1, 26, 4),  NONE,          NONE,          NONE},
    [ISA_IMAGE_WIDTH]         = {AT(2, 0, 14),  AT(2, 0, 14),  AT(1, 30, 14), AT(1, 30, 14), AT(1, 30, 16)},
    [ISA_IMAGE_HEIGHT]        = {AT(2, 14, 14), AT(2, 14, 14), AT(2, 14, 14), AT(2, 14, 14), AT(2, 14, 16)},
    [ISA_IMAGE_DEPTH]         = {AT(4, 0, 13),  AT(4, 0, 13),  AT(4, 0, 13),  AT(4, 0, 13),  AT(4, 0, 14)},
    [ISA_IMAGE_SELECTS]       = {AT(3, 0, 12),  AT(3, 0, 12),  AT(3, 0, 12),  AT(3, 0, 12),  AT(3, 0, 12)},
    [ISA_IMAGE_TYPE]          = {AT(3, 28, 4),  AT(3, 28, 4),  AT(3, 28, 4),  AT(3, 28, 4),  AT(3, 28, 4)},
    [ISA_IMAGE_FIRST_LEVEL]   = {AT(3, 12, 4),  AT(3, 12, 4),  AT(3, 12, 4),  AT(3, 12, 4),  AT(1, 25, 5)},
    [ISA_IMAGE_LAST_LEVEL]    = {AT(3, 16, 4),  AT(3, 16, 4),  AT(3, 16, 4),  AT(3, 16, 4),  AT(3, 15, 5)},
    [ISA_IMAGE_MAX_LEVEL]     = {NONE,          AT(5, 28, 4),  AT(5, 4, 4),   AT(1, 16, 4),  AT(1, 12, 5)},
    [ISA_IMAGE_FIRST_LAYER]   = {AT(5, 0, 13),  AT(5, 0, 13),  AT(4, 16, 13), AT(4, 16, 13), AT(4, 16, 14)},
    [ISA_IMAGE_LAST_LAYER]    = {AT(5, 13, 13), AT(4, 0, 13),  AT(4, 0, 13),  AT(4, 0, 13),  AT(4, 0, 14)},
    [ISA_IMAGE_ALWAYS_ONE]    = {NONE,          NONE,          AT(2, 31, 1),  NONE,          NONE},
};
/* clang-format on */

isa_bit_field isa_find_image_field(const isa_chip *chip, isa_image_field field)
{
    static const uint8_t columns[] = {
        [GFX9] = 1, [GFX10_1] = 2, [GFX10_3] = 2, [GFX11] = 3, [GFX11_5] = 3, [GFX12] = 4};
    return image_fields[field][columns[chip->generation]];
}
