/* Inline constants: the integers from -16 to 64, and nine floats in the slot's own precision. */
#include "base/bits.h"
#include "isa/slots.h"

enum { LARGEST_INTEGER = 64, SMALLEST_INTEGER = -16, FLOAT_COUNT = 9 };

/* 0.5, 1, 2 and 4, each followed by its negative; then 1 / (2 pi). */
static const uint64_t halves[FLOAT_COUNT] = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000,
                                             0xc000, 0x4400, 0xc400, 0x3118};
static const uint64_t singles[FLOAT_COUNT] = {0x3f000000, 0xbf000000, 0x3f800000,
                                              0xbf800000, 0x40000000, 0xc0000000,
                                              0x40800000, 0xc0800000, 0x3e22f983};
static const uint64_t doubles[FLOAT_COUNT] = {
    0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
    0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
    0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882};

/* A constant in a packed slot is one 32-bit value, and is not repeated in each half. */
static unsigned constant_width(isa_type type)
{
    switch (type) {
    case ISA_B8:
    case ISA_B16:
    case ISA_F16: return 16;
    case ISA_B64:
    case ISA_F64:
    case ISA_LANE_MASK: return 64;
    default: return 32;
    }
}

/* A 16-bit integer slot gets the low half of the single-precision value. */
static const uint64_t *floats_of(isa_type type)
{
    if (type == ISA_F16 || type == ISA_PK_F16)
        return halves;
    return constant_width(type) == 64 ? doubles : singles;
}

unsigned isa_inline_constant(const isa_chip *chip, isa_type type, uint64_t bits)
{
    unsigned width = constant_width(type);
    int64_t integer = sign_extend(bits, width);
    if (integer >= SMALLEST_INTEGER && integer <= LARGEST_INTEGER)
        return ISA_CONST_ZERO + (unsigned)(integer >= 0 ? integer : LARGEST_INTEGER - integer);

    const uint64_t *floats = floats_of(type);
    bits &= low_bits(width);
    if (bits & 0xff) /* which no power of two has */
        return bits == floats[FLOAT_COUNT - 1] && chip->has_inline_inv_2pi ? ISA_CONST_INV_2PI
                                                                           : ISA_LITERAL;
    for (unsigned i = 0; i < FLOAT_COUNT - 1; i++) {
        if (floats[i] == bits)
            return ISA_CONST_HALF + i;
    }
    return ISA_LITERAL;
}

uint64_t isa_constant_bits(isa_type type, unsigned reg, uint32_t literal)
{
    uint64_t mask = low_bits(constant_width(type));
    if (reg == ISA_LITERAL)
        return type == ISA_F64 ? (uint64_t)literal << 32 : literal & mask;
    if (reg >= ISA_CONST_HALF)
        return floats_of(type)[reg - ISA_CONST_HALF] & mask;
    uint64_t index = reg - ISA_CONST_ZERO;
    return (index <= LARGEST_INTEGER ? index : LARGEST_INTEGER - index) & mask;
}

void isa_set_constant(const isa_chip *chip, isa_inst *inst, unsigned slot, uint64_t bits)
{
    isa_type type = isa_info(inst->op)->src_types[slot];
    unsigned reg =
        isa_slot_is_literal(inst->op, slot) ? ISA_LITERAL : isa_inline_constant(chip, type, bits);
    inst->srcs[slot] = isa_reg(reg, type == ISA_B64 || type == ISA_F64 ? 2 : 1);
    if (reg == ISA_LITERAL)
        inst->literal =
            (uint32_t)(type == ISA_F64 ? bits >> 32 : bits & low_bits(constant_width(type)));
}
