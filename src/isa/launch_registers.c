#include "isa/launch_registers.h"

#include "base/bits.h"

enum { COLUMN_COUNT = 6, NA = -1 };

static const int32_t addresses[][COLUMN_COUNT] = {
#define REGISTER(name, ...) {__VA_ARGS__},
#define FIELD(...)
#include "isa/table/geometry_registers.def"
#include "isa/table/pixel_registers.def"
#undef REGISTER
#undef FIELD
};

static const struct {
    uint8_t reg, width;
    int16_t first_bits[COLUMN_COUNT];
} fields[] = {
#define REGISTER(...)
#define FIELD(name, reg, width, ...) {ISA_##reg, width, {__VA_ARGS__}},
#include "isa/table/geometry_registers.def"
#include "isa/table/pixel_registers.def"
#undef REGISTER
#undef FIELD
};

static unsigned column(const isa_chip *chip)
{
    static const uint8_t columns[] = {
        [GFX6] = 0,    [GFX7] = 1,  [GFX8] = 1,    [GFX9] = 2, [GFX10_1] = 3,
        [GFX10_3] = 3, [GFX11] = 4, [GFX11_5] = 4, [GFX12] = 5};
    return columns[chip->generation];
}

uint32_t isa_register_address(const isa_chip *chip, isa_register reg)
{
    int32_t address = addresses[reg][column(chip)];
    return address == NA ? 0 : (uint32_t)address;
}

isa_register isa_field_register(isa_register_field field)
{
    return fields[field].reg;
}

uint32_t isa_field_bits(const isa_chip *chip, isa_register_field field, uint32_t value)
{
    int first = fields[field].first_bits[column(chip)];
    return first == NA ? 0 : (value & (uint32_t)low_bits(fields[field].width)) << first;
}

uint32_t isa_field_value(const isa_chip *chip, isa_register_field field, uint32_t word)
{
    int first = fields[field].first_bits[column(chip)];
    return first == NA ? 0 : word >> first & (uint32_t)low_bits(fields[field].width);
}
