/* The instructions that parallel copies are made of. */
#ifndef WAVEC_BACKEND_WRITE_BYTES_H
#define WAVEC_BACKEND_WRITE_BYTES_H

#include "isa/code.h"

/* What a byte of a recipe can be, besides the position of a byte in the registers. */
enum {
    COPY_CONSTANT = 4096,
    COPY_KEEP, /* it is right already, or belongs to something else */
    COPY_FREE  /* anything will do */
};

/* What one dword is to become. */
typedef struct copy_recipe {
    uint16_t reg; /* as in isa/inst.h */
    uint16_t from[4];
    uint32_t constant;
} copy_recipe;

typedef struct copy_writer {
    const isa_chip *chip;
    arena *arena;
    isa_inst_array *out;
    uint32_t line;
} copy_writer;

/* Appends an instruction without sources. The pointer lasts until the next is appended. */
isa_inst *backend_emit_copy_op(const copy_writer *w, isa_op op, isa_operand def);

/* A whole SGPR or VGPR. */
void backend_write_constant(const copy_writer *w, unsigned reg, uint32_t value);

/* Writes the bytes of a VGPR that are in the mask `bytes`, and leaves those in `keep` alone.
 * Returns false, with nothing emitted, if the chip has no good way. A single byte never fails,
 * unless the chip shares no dwords and the byte comes from the same one. */
bool backend_write_bytes(const copy_writer *w, const copy_recipe *recipe, unsigned bytes,
                         unsigned keep);

/* Exchanges 1, 2 or 4 bytes of VGPRs, at positions that are multiples of that size. Single bytes of
 * one dword need SDWA. */
void backend_swap_bytes(const copy_writer *w, unsigned a, unsigned b, unsigned size);

#endif
