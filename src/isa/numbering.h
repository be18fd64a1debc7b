/* Opcode numbers, for the encoder and the decoder. */
#ifndef WAVEC_ISA_NUMBERING_H
#define WAVEC_ISA_NUMBERING_H

#include "isa/opcode.h"

/* A cell of the table is a number, its format on that generation, and one mark. */
enum {
    ISA_CELL_NUMBER_BITS = 10,
    ISA_CELL_FORMAT_BITS = 5,
    ISA_CELL_WITHOUT_VOP3 = 1 << (ISA_CELL_NUMBER_BITS + ISA_CELL_FORMAT_BITS)
};

extern const uint16_t isa_cells[ISA_COLUMN_COUNT][ISA_OP_COUNT];

static inline unsigned isa_op_number(const isa_chip *chip, isa_op op)
{
    return isa_cells[chip->column][op] & ((1 << ISA_CELL_NUMBER_BITS) - 1);
}

static inline isa_format isa_cell_format(const isa_chip *chip, isa_op op)
{
    return (isa_cells[chip->column][op] & ~ISA_CELL_WITHOUT_VOP3) >> ISA_CELL_NUMBER_BITS;
}

/* The opcode with this number in its own format, or isa_no_op. */
isa_op isa_op_by_number(const isa_chip *chip, isa_format format, unsigned number);

/* Where the opcodes of a short vector format start among the VOP3 numbers. */
unsigned isa_vop3_base(const isa_chip *chip, isa_format format);

typedef struct isa_spelling {
    const char *mnemonic;
    uint32_t families;
    uint16_t op;
} isa_spelling;

/* In the order of their opcodes. */
extern const isa_spelling isa_spellings[];
extern const unsigned isa_spelling_count;

#endif
