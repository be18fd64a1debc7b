/* The instruction table: one opcode for each behaviour, and the facts about it.
 *
 * An opcode is named by its GFX11 mnemonic where GFX11 has it (buffer_load_b32, v_add_nc_u32,
 * s_and_not1_b64), and otherwise by the newest one that no other opcode uses. Each generation
 * prints and parses its own spelling. */
#ifndef WAVEC_ISA_OPCODE_H
#define WAVEC_ISA_OPCODE_H

#include "isa/chip.h"

typedef enum isa_op {
    isa_no_op,
    /* Never encoded: stands for the waits that finish the accesses in mods.imm (isa_drain). */
    p_drain,
    /* A word among the code that is no instruction, held as the literal. */
    p_data,
#define OP(format, name, ...) name,
#include "isa/table/all.def"
#undef OP
    ISA_OP_COUNT
} isa_op;

typedef enum isa_drain {
    ISA_DRAIN_LOADS = 1 << 0,  /* vector memory loads and returning atomics */
    ISA_DRAIN_STORES = 1 << 1, /* vector memory stores and other atomics */
    ISA_DRAIN_LDS = 1 << 2,
    ISA_DRAIN_SCALAR_LOADS = 1 << 3
} isa_drain;

/* An opcode's shortest format, which also fixes the meaning of its operand slots (see inst.h). */
typedef enum isa_format {
    ISA_PSEUDO,
    ISA_SOP1,
    ISA_SOP2,
    ISA_SOPK,
    ISA_SOPC,
    ISA_SOPP,
    ISA_SMEM,
    ISA_VOP1,
    ISA_VOP2,
    ISA_VOPC,
    ISA_VOP3,
    ISA_VOP3P,
    ISA_VINTRP,
    ISA_VINTERP,
    ISA_LDSDIR,
    ISA_DS,
    ISA_MUBUF,
    ISA_MTBUF,
    ISA_MIMG,
    ISA_FLAT,
    ISA_GLOBAL,
    ISA_SCRATCH,
    ISA_EXP
} isa_format;

/* What an operand slot holds. It decides the size, the inline constants and the modifiers. */
typedef enum isa_type {
    ISA_NO_TYPE,
    ISA_B8, /* the data of a byte store */
    ISA_B16,
    ISA_B32,
    ISA_B64,
    ISA_B96,
    ISA_B128,
    ISA_B256,
    ISA_B512,
    ISA_F16,
    ISA_F32,
    ISA_F64,
    ISA_PK_B16,
    ISA_PK_F16,
    ISA_LANE_MASK,
    ISA_PK_F32,
    ISA_B192,
    ISA_B1024
} isa_type;

/* The classes of the cycle model. */
typedef enum isa_class {
    ISA_CLASS_OTHER,
    ISA_CLASS_VALU,
    ISA_CLASS_FMA,
    ISA_CLASS_INT64,
    ISA_CLASS_QUARTER_RATE,
    ISA_CLASS_TRANS,
    ISA_CLASS_F64_CONVERT,
    ISA_CLASS_F64_ADD,
    ISA_CLASS_F64,
    ISA_CLASS_F64_TRANS,
    ISA_CLASS_SCALAR_TRANS,
    ISA_CLASS_WMMA,
    ISA_CLASS_MFMA,
    ISA_CLASS_SALU,
    ISA_CLASS_SCALAR_FLOAT,
    ISA_CLASS_SMEM,
    ISA_CLASS_BRANCH,
    ISA_CLASS_SENDMSG,
    ISA_CLASS_DS,
    ISA_CLASS_EXPORT,
    ISA_CLASS_VMEM,
    ISA_CLASS_WAIT,
    ISA_CLASS_BARRIER
} isa_class;

typedef enum isa_property {
    ISA_READS_SCC = 1 << 0,
    ISA_WRITES_SCC = 1 << 1,
    ISA_SCC_IS_NONZERO = 1 << 2, /* SCC tells whether the result is not zero */
    ISA_READS_EXEC = 1 << 3,     /* without naming it: vector opcodes but lane accesses, saveexec */
    ISA_WRITES_EXEC = 1 << 4,    /* without naming it: saveexec, cmpx */
    ISA_SRC_MODS = 1 << 5,       /* neg and abs, on its float sources */
    ISA_OMOD = 1 << 6,
    ISA_CLAMP = 1 << 7,
    ISA_OPSEL = 1 << 8,       /* takes opsel from GFX9 on; isa_takes_opsel knows of later ones */
    ISA_TIED = 1 << 9,        /* the last source is the destination: fmac, writelane, addk */
    ISA_CROSS_LANE = 1 << 10, /* a lane's result depends on other lanes */
    ISA_LOAD = 1 << 11,
    ISA_STORE = 1 << 12,
    ISA_ATOMIC = 1 << 13,
    ISA_SIDE_EFFECT = 1 << 14, /* any other reason not to remove or move it */
    ISA_BRANCH = 1 << 15,      /* s_branch and s_cbranch_* */
    ISA_ENDS_PATH = 1 << 16,   /* never falls through */
    ISA_READS_M0 = 1 << 17,    /* without naming it; before GFX9 so does any LDS access */
    ISA_GFX10_OPSEL = 1 << 18, /* takes opsel from GFX10 on */
    ISA_NO_SDWA = 1 << 19,     /* although format and types would allow it */
    ISA_NO_DPP = 1 << 20,
    ISA_SCALAR_RESULT = 1 << 21,  /* a VALU opcode whose def 0 is one SGPR */
    ISA_LITERAL_FACTOR = 1 << 22, /* src 1 is always the literal: fmamk */
    ISA_LITERAL_ADDEND = 1 << 23, /* src 2 is always the literal: fmaak */
    ISA_PERMLANE = 1 << 24,
    ISA_DOT = 1 << 25,
    ISA_TWO_ADDRESSES = 1 << 26, /* DS with offset0 and offset1 */
    ISA_HIGH_HALF = 1 << 27,     /* loads to or stores from bits 31:16 */
    ISA_LDS_DMA = 1 << 28,       /* moves between memory and LDS, as does a load with mods.lds */
    ISA_SAMPLES = 1 << 29,       /* goes through the sampler: sample, gather, image_msaa_load */
    ISA_BVH = 1 << 30
} isa_property;

/* What only encoding and syntax need to know. */
typedef enum isa_trait {
    ISA_NO_IMM = 1 << 0,     /* SOPP without an operand */
    ISA_RELATIVE = 1 << 1,   /* no branch, but its 16-bit field is a distance like theirs */
    ISA_MIX = 1 << 2,        /* opsel_hi tells halves from floats */
    ISA_BYTE_SEL = 1 << 3,   /* two bits of opsel pick a byte */
    ISA_BITOP3 = 1 << 4,     /* omod, abs and neg hold a truth table */
    ISA_D16_FORMAT = 1 << 5, /* the size of the data depends on has_unpacked_d16 */
    ISA_HAS_COUNT = 1 << 6,  /* SMEM whose data field is a number */
    ISA_GATHER = 1 << 7,     /* always four components */
    /* The parts of an image address */
    ISA_COORDINATES = 1 << 8,
    ISA_WITH_OFFSET = 1 << 9,
    ISA_WITH_BIAS = 1 << 10,
    ISA_WITH_COMPARE = 1 << 11,
    ISA_WITH_GRADIENTS = 1 << 12,
    ISA_WITH_G16 = 1 << 13,
    ISA_WITH_LOD = 1 << 14 /* or a clamp, or a mip level */
} isa_trait;

typedef struct isa_op_info {
    const char *name;
    uint32_t properties;
    uint16_t swapped; /* the same result with the first two sources exchanged, or isa_no_op */
    uint16_t inverse; /* of a compare or a conditional branch: the opposite test */
    uint8_t format, cycle_class;
    uint8_t def_count, src_count; /* slots */
    uint8_t def_types[2], src_types[4];
    uint16_t traits;
    /* Like most: a VALU opcode that makes one VGPR from at most three dwords. Besides those it only
     * reads EXEC, and if it is VINTRP, M0. */
    bool is_plain;
    uint32_t families : 24; /* a bit for each that has it */
} isa_op_info;

extern const isa_op_info isa_op_table[ISA_OP_COUNT];

static inline const isa_op_info *isa_info(isa_op op)
{
    return &isa_op_table[op];
}

static inline bool isa_format_is_salu(isa_format format)
{
    return format >= ISA_SOP1 && format <= ISA_SOPP;
}

static inline bool isa_format_is_valu(isa_format format)
{
    return format >= ISA_VOP1 && format <= ISA_VINTERP;
}

static inline bool isa_format_is_vmem(isa_format format)
{
    return format >= ISA_MUBUF && format <= ISA_SCRATCH;
}

static inline bool isa_has_op(const isa_chip *chip, isa_op op)
{
    return isa_info(op)->families >> chip->family & 1;
}

/* The format on one chip. Some opcodes are VOP2 on one generation and VOP3 on another. */
isa_format isa_format_on(const isa_chip *chip, isa_op op);

/* Whether the chip has these forms of the opcode. With true16, opsel reaches every 16-bit slot. */
bool isa_takes_vop3(const isa_chip *chip, isa_op op);
bool isa_takes_sdwa(const isa_chip *chip, isa_op op);
bool isa_takes_dpp(const isa_chip *chip, isa_op op);
bool isa_takes_opsel(const isa_chip *chip, isa_op op);

static inline unsigned isa_type_bytes(isa_type type, unsigned wave_size)
{
    static const uint8_t bytes[] = {
        [ISA_B8] = 1,    [ISA_B16] = 2,     [ISA_B32] = 4,    [ISA_B64] = 8,
        [ISA_B96] = 12,  [ISA_B128] = 16,   [ISA_B192] = 24,  [ISA_B256] = 32,
        [ISA_B512] = 64, [ISA_B1024] = 128, [ISA_F16] = 2,    [ISA_F32] = 4,
        [ISA_F64] = 8,   [ISA_PK_B16] = 4,  [ISA_PK_F16] = 4, [ISA_PK_F32] = 8};
    return type == ISA_LANE_MASK ? wave_size / 8 : bytes[type];
}

/* The v_cmpx with the same test as a v_cmp, or isa_no_op. */
isa_op isa_cmpx_of(isa_op compare);

/* How the chip spells the opcode. */
const char *isa_mnemonic(const isa_chip *chip, isa_op op);

/* The opcode with this name in the table, whatever the generation, or isa_no_op. */
isa_op isa_find_op(const char *name, unsigned length);

#endif
