/* Where in a dword each generation can read and write values of one and two bytes.
 *
 * Any instruction reads such a value at byte 0, and writes one there if it may overwrite the rest
 * of the dword. Allocation asks here before it does anything else, and sets `late` on a def that
 * has to leave the rest of its dword alone. Lowering then asks here for the means. */
#ifndef WAVEC_BACKEND_SUBDWORD_H
#define WAVEC_BACKEND_SUBDWORD_H

#include "mir/mir.h"

/* Whether two temporaries may ever lie in one dword. If not, pieces are packed and unpacked by
 * shifts, which cannot work in place. */
static inline bool backend_shares_dwords(const isa_chip *chip)
{
    return chip->has_16bit_alu;
}

/* Whether a p_concat, p_split or p_extract has a piece that is not made of whole dwords. */
bool backend_moves_partial_dwords(const mir_inst *inst);

/* Whether the instruction can read this source at a byte other than 0. */
bool backend_can_read_at(const isa_chip *chip, const mir_inst *inst, const mir_operand *src,
                         unsigned byte);

/* Whether the instruction can write the def at any multiple of its size, and nothing besides. */
bool backend_can_write_exactly(const isa_chip *chip, const mir_inst *inst, const mir_operand *def);

/* Whether an allocated operand needs more than the plain instruction does. */
static inline bool backend_is_inside_dword(const mir_operand *operand, bool is_def)
{
    return operand->bytes <= 2 && mir_is_temp(*operand) &&
           (operand->reg % 4 || (is_def && operand->late));
}

/* Gives `out`, which has the opcode, encoding and modifiers of `inst`, those that reach the bytes
 * where the operands lie. */
void backend_select_bytes(const isa_chip *chip, const mir_inst *inst, isa_inst *out);

/* The SDWA selector for one or two bytes. */
static inline isa_select backend_sdwa_select(unsigned byte, unsigned bytes)
{
    return bytes == 1 ? ISA_SEL_BYTE0 + byte : ISA_SEL_WORD0 + byte / 2;
}

#endif
