/* Packs operands into the fields of a layout, and notices whatever does not fit. */
#ifndef WAVEC_ISA_PACKER_H
#define WAVEC_ISA_PACKER_H

#include "isa/layout.h"
#include "isa/slots.h"

typedef struct packer {
    const isa_chip *chip;
    uint32_t *words;
    /* Not zero once a value was too wide for its field. No store to `words` can alias this type. */
    uint64_t lost;
} packer;

/* A field that the encoding lacks takes only zero. */
static inline void pack(packer *p, isa_field field, uint32_t value)
{
    p->lost |= value >> field.width;
    p->words[field.at / 32] |= value << (field.at % 32);
}

static inline void pack_opcode(packer *p, const isa_layout *layout, unsigned number)
{
    p->words[0] = layout->signature;
    pack(p, layout->op, number);
}

static inline void pack_require(packer *p, bool condition)
{
    p->lost |= !condition;
}

/* The chip's number for any source operand. */
static inline unsigned operand_number(const isa_chip *chip, unsigned reg)
{
    if ((reg < ISA_COMMON_SGPRS) | (reg >= ISA_LITERAL && reg < ISA_AGPR0))
        return reg;
    bool is_everywhere = (reg >= ISA_EXEC && reg <= ISA_CONST_ZERO + 80) ||
                         (reg | 1) == ISA_VCC_HI ||
                         (reg >= ISA_CONST_HALF && reg < ISA_CONST_INV_2PI);
    return is_everywhere ? reg : isa_scalar_to_chip(chip, reg);
}

static inline void pack_operand(packer *p, isa_field field, isa_operand operand)
{
    pack(p, field, operand_number(p->chip, operand.reg));
}

static inline bool isa_uses_literal(const isa_inst *inst)
{
    return (inst->srcs[0].reg == ISA_LITERAL) | (inst->srcs[1].reg == ISA_LITERAL) |
           (inst->srcs[2].reg == ISA_LITERAL);
}

/* These return the length in dwords. The first is isa_encode without its short cuts. */
unsigned isa_encode_any(const isa_chip *chip, const isa_inst *inst, uint32_t *words);
unsigned isa_encode_memory(packer *p, const isa_inst *inst, isa_format format);

#endif
