/* One physical instruction, as the encoder takes it and the decoder gives it.
 *
 * Operand slots, of which an unused one has the register ISA_NONE:
 *
 *   format        defs               srcs
 *   SOP*          result             in assembly order; the 16-bit field of SOPK, SOPP is mods.imm
 *   VOP*          result, carry-out  in assembly order
 *   SMEM          result             base or descriptor, SGPR offset, data
 *   DS            result             address, data 0, data 1
 *   MUBUF, MTBUF  result             descriptor, VGPR address, SGPR offset, data
 *   FLAT kinds    result             VGPR address, SGPR base, data
 *   MIMG          result             descriptor, VGPR address, sampler, data
 *   EXP           -                  four values
 *
 * A compare's mask is def 0, and a carry-in or cndmask's mask is src 2: VCC is named even where the
 * encoding implies it (v_div_fmas has it as src 3). A v_cmpx that writes only EXEC decodes with
 * that as def 0. The constant of fmaak and fmamk is a literal source in its place.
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
    ISA_CONST_ZERO = 128,  /* the inline constants start here */
    ISA_SHARED_BASE = 235, /* then its limit, and the private aperture's base and limit */
    ISA_POPS_WAVE_ID = 239,
    ISA_CONST_HALF = 240, /* 0.5, the first of the floats */
    ISA_CONST_INV_2PI = 248,
    ISA_VCCZ = 251,
    ISA_EXECZ = 252,
    ISA_SCC = 253,
    ISA_LDS_DIRECT = 254,
    ISA_LITERAL = 255,
    ISA_VGPR0 = 256,
    ISA_AGPR0 = 512,
    ISA_FLAT_SCRATCH = 768, /* the pair, on GFX7 to GFX9 */
    ISA_XNACK_MASK = 770,
    ISA_TBA = 772, /* two pairs for trap handlers, before GFX9 */
    ISA_TMA = 774,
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
        struct {
            uint8_t attribute, channel;
            uint8_t parameter : 2; /* v_interp_mov_f32: P10, P20, P0 */
            bool high : 1;
            uint8_t wait_exp : 3;                 /* VINTERP */
            uint8_t wait_vdst : 4, wait_vsrc : 1; /* LDSDIR */
        } interp;
        struct {
            uint8_t cbsz, abid, blgp;
        } mfma;
    };
} isa_valu_mods;

typedef enum isa_cache_bit {
    ISA_GLC = 1 << 0, /* sc0 on gfx942. Set on a returning atomic before GFX12 */
    ISA_SLC = 1 << 1, /* nt on gfx942 */
    ISA_DLC = 1 << 2,
    ISA_SC1 = 1 << 3
} isa_cache_bit;

typedef struct isa_memory_mods {
    uint8_t cache;                                          /* isa_cache_bit */
    uint8_t scope : 2, temporal_hint : 3, non_volatile : 1; /* GFX12 */
    bool tfe : 1;
    uint8_t offset1; /* of a two-address DS opcode; the count of a scalar prefetch or probe */
    uint8_t format;  /* MTBUF */
    int32_t offset;  /* in bytes; of a two-address DS opcode, offset0 in elements */
    bool offen : 1, idxen : 1, addr64 : 1, lds : 1, gds : 1;
    bool
        keeps_zero_offset : 1; /* GFX9 SMEM: the form with both offsets, though the constant is 0 */
} isa_memory_mods;

typedef struct isa_image_mods {
    uint8_t as_memory[2]; /* cache policy and tfe are those of isa_memory_mods */
    uint8_t dmask : 4, dim : 3;
    bool unorm : 1, da : 1, r128 : 1, a16 : 1, d16 : 1, lwe : 1;
    bool is_scattered : 1; /* NSA: src 1 is only the first address. See isa_image_addresses */
    uint8_t scattered[8];
} isa_image_mods;

/* The sources that are not ISA_NONE are the enabled ones. */
typedef struct isa_export_mods {
    uint8_t target;
    bool compressed, done, valid_mask, row;
} isa_export_mods;

#define ISA_NO_TARGET UINT32_MAX

/* Zeroed means none. Shared with the machine SSA, which hashes it, so it stays at 12 bytes. */
typedef union isa_mods {
    uint32_t words[3];
    isa_valu_mods valu;
    isa_memory_mods memory;
    isa_image_mods image;
    isa_export_mods exp;
    struct {
        uint32_t imm;    /* the 16-bit field of SOPK and SOPP, as encoded */
        uint32_t target; /* of a branch: the block, from which imm follows, or ISA_NO_TARGET */
    };
} isa_mods;

_Static_assert(sizeof(isa_mods) == 12, "every kind of modifiers must fit the hashed words");

typedef enum isa_inst_flag {
    /* The literal is an offset into the constant data. The encoder adds the distance to that data
     * from the end of the s_getpc_b64 before it. */
    ISA_INST_ADDRESSES_CONSTANTS = 1 << 0,
    ISA_INST_FROM_COPY = 1 << 1, /* counts as a copy in the statistics */
    ISA_INST_INSERTED = 1 << 7   /* by a repair, so its line is that of the next instruction */
} isa_inst_flag;

typedef struct isa_inst {
    uint16_t op;
    uint8_t encoding;
    uint8_t flags;
    isa_operand defs[2], srcs[4];
    union {
        uint32_t literal;
        uint8_t more_scattered[4]; /* continues mods.image.scattered */
    };
    isa_mods mods;
    uint32_t line; /* of the source that it came from, or 0; from code_decode, the byte offset */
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

static inline bool isa_is_vgpr(unsigned reg)
{
    return reg >= ISA_VGPR0 && reg < ISA_AGPR0;
}

static inline bool isa_is_agpr(unsigned reg)
{
    return reg >= ISA_AGPR0 && reg < ISA_FLAT_SCRATCH;
}

/* An inline constant or the literal. */
static inline bool isa_is_constant(unsigned reg)
{
    return (reg >= ISA_CONST_ZERO && reg < ISA_SHARED_BASE) ||
           (reg >= ISA_CONST_HALF && reg <= ISA_CONST_INV_2PI) || reg == ISA_LITERAL;
}

static inline bool isa_is_dpp(isa_encoding encoding)
{
    return encoding >= ISA_AS_DPP16 && encoding <= ISA_AS_VOP3_DPP8;
}

/* Whether the 16-bit field is a distance to other code: branches, and calls and forks as well. */
static inline bool isa_has_target(isa_op op)
{
    return (isa_info(op)->properties & ISA_BRANCH) || (isa_info(op)->traits & ISA_RELATIVE);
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

/* Its length as encoded. A VOPD pair counts at its first half. */
unsigned isa_inst_dwords(const isa_chip *chip, const isa_inst *inst);

/* The opcode's number in a VOPD pair, or -1. Those from ISA_VOPD_Y_ONLY on cannot come first. */
int isa_vopd_number(const isa_chip *chip, isa_op op);
enum { ISA_VOPD_Y_ONLY = 16 };

/* The register ranges that make up an image instruction's address. Returns their number. */
enum { ISA_MAX_IMAGE_ADDRESSES = 13 };
unsigned isa_image_addresses(const isa_chip *chip, const isa_inst *inst,
                             isa_operand parts[ISA_MAX_IMAGE_ADDRESSES]);

/* Every register that an instruction reads or writes, named or not. No constants, no null. */
typedef struct isa_accesses {
    uint8_t read_count, write_count;
    isa_operand reads[20], writes[4];
} isa_accesses;

void isa_list_accesses(const isa_chip *chip, unsigned wave_size, const isa_inst *inst,
                       isa_accesses *out);

#endif
