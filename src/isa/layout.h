/* Where each field lies in each encoding. The encoder and the decoder read the same description. */
#ifndef WAVEC_ISA_LAYOUT_H
#define WAVEC_ISA_LAYOUT_H

#include "isa/inst.h"

/* No field straddles two dwords. One that an encoding lacks has a width of zero. */
typedef struct isa_field {
    uint8_t at, width;
} isa_field;

typedef struct isa_layout {
    uint32_t signature, signature_mask; /* in the first dword */
    uint8_t dwords;
    isa_field op, op_high;
    isa_field dst, carry, src[4], imm;
    /* Vector ALU */
    isa_field neg, abs, opsel, opsel_hi, opsel_hi2, omod, clamp;
    isa_field attribute, channel, high, wait, wait_vsrc;
    /* Memory; src[] follows the operand slots */
    isa_field offset, offset1, has_offset, has_sgpr_offset, has_address, format, is_agpr;
    isa_field glc, slc, dlc, sc1, scope, temporal_hint, non_volatile;
    isa_field offen, idxen, addr64, lds, gds, tfe;
    /* Images */
    isa_field dmask, dim, unorm, da, r128, a16, d16, lwe, extra_dwords, address[4];
    /* Exports */
    isa_field enabled, target, compressed, done, valid_mask, row;
} isa_layout;

/* Encodings that are no opcode's own format. */
enum { ISA_VSAMPLE = ISA_EXP + 1, ISA_VOPD, ISA_LAYOUT_COUNT };

/* By isa_format. Null where the generation has no such encoding. */
extern const isa_layout *const isa_layouts[ISA_COLUMN_COUNT][ISA_LAYOUT_COUNT];

#define BITS(high, low)                                                                            \
    {                                                                                              \
        low, (high) - (low) + 1                                                                    \
    }
#define BIT(at)                                                                                    \
    {                                                                                              \
        at, 1                                                                                      \
    }
#define SIGNATURE(leading_bits, count)                                                             \
    .signature = (uint32_t)(leading_bits) << (32 - (count)), .signature_mask = ~0u << (32 - (count))

/* These never changed. They are here so that the encoder's shifts become constants. */
/* clang-format off */
static const isa_layout isa_sop1 = {SIGNATURE(0x17d, 9), .dwords = 1, .op = BITS(15, 8),
    .dst = BITS(22, 16), .src = {BITS(7, 0)}};
static const isa_layout isa_sop2 = {SIGNATURE(0x2, 2), .dwords = 1, .op = BITS(29, 23),
    .dst = BITS(22, 16), .src = {BITS(7, 0), BITS(15, 8)}};
static const isa_layout isa_sopk = {SIGNATURE(0xb, 4), .dwords = 1, .op = BITS(27, 23),
    .dst = BITS(22, 16), .src = {BITS(22, 16)}, .imm = BITS(15, 0)};
static const isa_layout isa_sopc = {SIGNATURE(0x17e, 9), .dwords = 1, .op = BITS(22, 16),
    .src = {BITS(7, 0), BITS(15, 8)}};
static const isa_layout isa_sopp = {SIGNATURE(0x17f, 9), .dwords = 1, .op = BITS(22, 16),
    .imm = BITS(15, 0)};
static const isa_layout isa_vop1 = {SIGNATURE(0x3f, 7), .dwords = 1, .op = BITS(16, 9),
    .dst = BITS(24, 17), .src = {BITS(8, 0)}};
static const isa_layout isa_vop2 = {SIGNATURE(0, 1), .dwords = 1, .op = BITS(30, 25),
    .dst = BITS(24, 17), .src = {BITS(8, 0), BITS(16, 9)}};
static const isa_layout isa_vopc = {SIGNATURE(0x3e, 7), .dwords = 1, .op = BITS(24, 17),
    .src = {BITS(8, 0), BITS(16, 9)}};

/* What VOP3, VOP3P and VINTERP have in common on every chip. */
#define VOP3_OPERANDS .dwords = 2, .dst = BITS(7, 0), \
    .src = {BITS(40, 32), BITS(49, 41), BITS(58, 50)}, .neg = BITS(63, 61)
static const isa_layout isa_long_valu = {VOP3_OPERANDS};

/* Values of the src 0 field which say that one more dword follows. */
enum { ISA_SRC_DPP8 = 0xe9, ISA_SRC_DPP8_FI = 0xea, ISA_SRC_SDWA = 0xf9, ISA_SRC_DPP16 = 0xfa };

/* The fields of that dword. */
static const struct {
    isa_field src0, def_sel, def_unused, clamp, omod, mask, has_mask;
    isa_field sel[2], sext[2], neg[2], abs[2], is_scalar[2];
} isa_sdwa = {
    .src0 = BITS(7, 0), .def_sel = BITS(10, 8), .def_unused = BITS(12, 11), .clamp = BIT(13),
    .omod = BITS(15, 14), .mask = BITS(14, 8), .has_mask = BIT(15),
    .sel = {BITS(18, 16), BITS(26, 24)}, .sext = {BIT(19), BIT(27)}, .neg = {BIT(20), BIT(28)},
    .abs = {BIT(21), BIT(29)}, .is_scalar = {BIT(23), BIT(31)}};

static const struct {
    isa_field src0, lanes, control, fetch_inactive, bound_ctrl, neg[2], abs[2], bank_mask, row_mask;
} isa_dpp = {
    .src0 = BITS(7, 0), .lanes = BITS(31, 8), .control = BITS(16, 8), .fetch_inactive = BIT(18),
    .bound_ctrl = BIT(19), .neg = {BIT(20), BIT(22)}, .abs = {BIT(21), BIT(23)},
    .bank_mask = BITS(27, 24), .row_mask = BITS(31, 28)};

/* The halves of a VOPD pair. The second destination lacks its low bit, which is not the first's. */
static const struct {
    isa_field op, dst, src[2];
} isa_vopd[2] = {
    {.op = BITS(25, 22), .dst = BITS(63, 56), .src = {BITS(8, 0), BITS(16, 9)}},
    {.op = BITS(21, 17), .dst = BITS(55, 49), .src = {BITS(40, 32), BITS(48, 41)}}};
/* clang-format on */

/* Where a scalar instruction keeps mods.imm. A few have it in the field of a source. */
static inline isa_field isa_imm_field(const isa_layout *layout, isa_op op)
{
    if (op == s_sendmsg_rtn_b32 || op == s_sendmsg_rtn_b64)
        return layout->src[0];
    return op == s_set_gpr_idx_on ? layout->src[1] : layout->imm;
}

/* In a flat instruction before GFX10: no SGPR base. On GFX10.3: no VGPR address either. */
enum { ISA_NO_BASE = 0x7f };

/* The SDWA selectors count the whole dword last, and isa_select counts it first. */
enum { ISA_SELECT_COUNT = ISA_SEL_WORD1 + 1 };

/* Every chip has these SGPRs. */
enum { ISA_COMMON_SGPRS = 102 };

/* Between our numbers for scalar registers and a chip's. ISA_NONE if the chip has none such. */
unsigned isa_scalar_to_chip(const isa_chip *chip, unsigned reg);
unsigned isa_scalar_from_chip(const isa_chip *chip, unsigned number);

#endif
