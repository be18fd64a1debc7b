/* Reads the fields of one encoded instruction. */
#ifndef WAVEC_ISA_UNPACKER_H
#define WAVEC_ISA_UNPACKER_H

#include "isa/code.h"
#include "isa/layout.h"
#include "isa/slots.h"

typedef struct unpacker {
    const isa_chip *chip;
    const isa_layout *layout;
    uint32_t words[ISA_MAX_DWORDS]; /* zero past the end of the input */
    unsigned dwords;                /* of the instruction, as far as it has been read */
    bool is_invalid;
} unpacker;

/* A field that the encoding lacks reads as zero. */
static inline uint32_t field_of(const uint32_t *words, isa_field field)
{
    return words[field.at / 32] >> (field.at % 32) & ((1u << field.width) - 1);
}

static inline uint32_t unpack(const unpacker *u, isa_field field)
{
    return field_of(u->words, field);
}

/* These give the register alone. Sizes follow once all modifiers are known. */
static inline isa_operand operand_from_number(unpacker *u, unsigned number)
{
    unsigned reg = number >= ISA_VGPR0 ? number : isa_scalar_from_chip(u->chip, number);
    u->is_invalid |= reg == ISA_NONE;
    return isa_reg(reg, 0);
}

static inline isa_operand unpack_operand(unpacker *u, isa_field field)
{
    return operand_from_number(u, unpack(u, field));
}

static inline isa_operand unpack_vgpr(const unpacker *u, isa_field field)
{
    return isa_reg(ISA_VGPR0 + unpack(u, field), 0);
}

void isa_decode_memory(unpacker *u, isa_inst *inst);

#endif
