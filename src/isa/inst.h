/* One physical instruction, as the encoder takes it and the decoder gives it.
 *
 * Operand slots, of which an unused one has the register ISA_NONE:
 *
 *   format        defs               srcs
 *   SOP*          result             in assembly order; the 16-bit field of SOPK, SOPP is mods.imm
 *   VOP*          result, carry-out  in assembly order. A compare's mask is def 0, and a carry-in
 * or cndmask's mask is src 2: VCC is named even where the encoding implies it (v_div_fmas has it as
 * src 3). The constant of fmaak and fmamk is a literal source in its place. SMEM          result
 * base or descriptor, SGPR offset, data DS            result             address, data 0, data 1
 *   MUBUF, MTBUF  result             descriptor, VGPR address, SGPR offset, data
 *   FLAT kinds    result             VGPR address, SGPR base, data
 *   MIMG          result             descriptor, VGPR address, sampler, data
 *   EXP           -                  four values
 *
 * An ISA_TIED opcode names its destination again as its last source. An atomic has a def only if
 * it returns a value; for a buffer atomic that def starts at its data. SCC, EXEC and M0 have no
 * slot where assembly does not name them: isa_list_accesses gives the whole picture. */
#ifndef WAVEC_ISA_INST_H
#define WAVEC_ISA_INST_H

#include "isa/opcode.h"

/* Registers and constants, numbered as GFX10 numbers its source operands. The encoder translates
 * for the other generations. */
enum {
    ISA_SGPR0 = 0,
    ISA_VCC = 106,
    ISA_VCC_HI = 107,
    ISA_TTMP0 = 108,
    ISA_M0 = 124,
    ISA_NULL = 125,
    ISA_EXEC = 126,
    ISA_EXEC_HI = 127,
    ISA_CONST_ZERO = 128, /* the inline constants start here */
    ISA_VCCZ = 251,
    ISA_EXECZ = 252,
    ISA_SCC = 253,
    ISA_LITERAL = 255,
    ISA_VGPR0 = 256,
    ISA_AGPR0 = 512,
    ISA_FLAT_SCRATCH = 768, /* the pair, on GFX7 to GFX9 */
    ISA_XNACK_MASK = 770,
    ISA_NONE = 1023
};

typedef struct isa_operand {
    uint16_t reg : 10;
    uint16_t dwords : 6;
} isa_operand;

typedef enum isa_encoding {
    ISA_NATIVE, /* the opcode's own format on the chip */
    ISA_AS_VOP3,
    ISA_AS_SDWA,
    ISA_AS_DPP16,
    ISA_AS_DPP8,
    ISA_AS_VOP3_DPP16,
    ISA_AS_VOP3_DPP8,
    /* A VOPD pair is two instructions in a row, of which both read before either writes. */
    ISA_AS_VOPD_X,
    ISA_AS_VOPD_Y
} isa_encoding;

/* An SDWA selector. Zero selects everything, so that zeroed modifiers mean none. */
typedef enum isa_select {
    ISA_SEL_DWORD,
    ISA_SEL_BYTE0,
    ISA_SEL_BYTE1,
    ISA_SEL_BYTE2,
    ISA_SEL_BYTE3,
    ISA_SEL_WORD0,
    ISA_SEL_WORD1
} isa_select;

enum { ISA_UNUSED_PAD, ISA_UNUSED_SEXT, ISA_UNUSED_PRESERVE };
enum { ISA_OPSEL_DEF = 1 << 3 };

/* Masks have one bit for each source. */
typedef struct isa_valu_mods {
    uint8_t neg, abs; /* for packed math, abs is neg_hi */
    /* High halves, ISA_OPSEL_DEF for the result. True16 operands use it in every encoding. */
    uint8_t opsel;
    uint8_t opsel_hi; /* VOP3P; of the mix opcodes, the sources that are halves */
    uint8_t omod;     /* none, * 2, * 4, / 2 */
    bool clamp;
    bool bound_ctrl, fetch_inactive; /* DPP */
    union {
        struct {
            uint8_t src_sel[2], sext : 2, def_unused : 2, def_sel;
        } sdwa;
        struct {
            uint16_t control; /* as encoded */
            uint8_t row_mask, bank_mask;
        } dpp;
        uint32_t dpp8_lanes;
    };
} isa_valu_mods;

typedef enum isa_cache_bit {
    ISA_GLC = 1 << 0, /* sc0 on gfx942. Set on a returning atomic before GFX12 */
    ISA_SLC = 1 << 1, /* nt on gfx942 */
    ISA_DLC = 1 << 2,
    ISA_SC1 = 1 << 3
} isa_cache_bit;

typedef struct isa_memory_mods {
    int32_t offset;  /* in bytes; of a two-address DS opcode, offset0 in elements */
    uint8_t offset1; /* of a two-address DS opcode */
    uint8_t cache;   /* isa_cache_bit */
    uint8_t scope : 2, temporal_hint : 3; /* GFX12 */
    uint8_t format;                       /* MTBUF */
    bool offen : 1, idxen : 1, addr64 : 1, lds : 1, gds : 1, tfe : 1;
} isa_memory_mods;

/* Zeroed means none. Shared with the machine SSA, which hashes it, so it stays at 12 bytes. */
typedef union isa_mods {
    uint32_t words[3];
    isa_valu_mods valu;
    isa_memory_mods memory;
    struct {
        uint32_t imm;    /* the 16-bit field of SOPK and SOPP, as encoded */
        uint32_t target; /* of a branch in `code`: the block. The encoder works out imm */
    };
} isa_mods;

typedef enum isa_inst_flag {
    /* The literal is an offset into the constant data. The encoder adds the distance to that data
     * from the end of the s_getpc_b64 before it. */
    ISA_INST_ADDRESSES_CONSTANTS = 1 << 0,
    ISA_INST_FROM_COPY = 1 << 1 /* counts as a copy in the statistics */
} isa_inst_flag;

typedef struct isa_inst {
    uint16_t op;
    uint8_t encoding;
    uint8_t flags;
    isa_operand defs[2], srcs[4];
    uint32_t literal;
    isa_mods mods;
    uint32_t line; /* of the source that it came from, or 0 */
} isa_inst;

static inline isa_operand isa_reg(unsigned reg, unsigned dwords)
{
    return (isa_operand){(uint16_t)reg & 1023, (uint16_t)dwords & 63};
}

/* An instruction with every slot empty and no modifiers. */
static inline isa_inst isa_new_inst(isa_op op)
{
    isa_operand none = isa_reg(ISA_NONE, 0);
    return (isa_inst){.op = (uint16_t)op, .defs = {none, none}, .srcs = {none, none, none, none}};
}

/* The inline constant that gives these bits in a slot of this type, or ISA_LITERAL. */
unsigned isa_inline_constant(const isa_chip *chip, isa_type type, uint64_t bits);

/* The bits that an inline constant or the literal gives in a slot of this type. */
uint64_t isa_constant_bits(isa_type type, unsigned reg, uint32_t literal);

/* Puts a constant in a source slot, inline if it can be and otherwise as the literal. */
void isa_set_constant(const isa_chip *chip, isa_inst *inst, unsigned slot, uint64_t bits);

/* Gives a VALU instruction the shortest encoding that its operands and modifiers allow, and
 * exchanges its sources if that helps. One that is SDWA or DPP stays so. */
void isa_choose_encoding(const isa_chip *chip, isa_inst *inst);

/* Every register that an instruction reads or writes, named or not. No constants, no null. */
typedef struct isa_accesses {
    uint8_t read_count, write_count;
    isa_operand reads[20], writes[4];
} isa_accesses;

void isa_list_accesses(const isa_chip *chip, unsigned wave_size, const isa_inst *inst,
                       isa_accesses *out);

#endif
