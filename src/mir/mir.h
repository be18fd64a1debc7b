/* Machine SSA: hardware and pseudo instructions on temporaries, in blocks with two CFGs.
 *
 * The logical CFG is the path of one lane, and the linear CFG the path of the wave, which runs
 * both sides of a divergent branch. VGPRs live along logical edges; SGPRs and linear VGPRs along
 * linear ones. These hold from selection until SSA is left:
 *
 * - Blocks are in layout order. Only a loop header has a later predecessor, which is its last, and
 *   a loop's blocks are contiguous. Neither CFG has a critical edge.
 * - A block ends in s_endpgm, p_jump, s_branch or an s_cbranch_*, which goes to linear successor 1
 *   if taken and to successor 0 if not.
 * - A logical block runs under one exec mask, which is never empty unless the block has no
 *   instructions of its own. Exec changes in blocks that are only linear, where no VGPR is live, or
 *   just before a conditional branch. So a copy or reload is right anywhere else. A pixel shader
 *   also turns lanes off for good at the end of a top-level block. If none is left, what follows is
 *   either skipped, or only arithmetic and exports.
 * - At most one SCC temporary is live at a time, never between blocks, and never across another
 *   write of SCC. So SCC needs neither copies nor spills.
 * - A boolean is a lane mask whose bits for inactive lanes mean nothing.
 *
 * A hardware instruction has every operand slot of isa/inst.h, MIR_UNUSED where it needs none,
 * and then what is implicit there: SCC as a last def, SCC or M0 as a last source. It has no
 * encoding yet, but its operands are always legal for some encoding. An operand narrower than its
 * slot leaves the upper bits meaningless; of a wider one, the low bits are read. */
#ifndef WAVEC_MIR_MIR_H
#define WAVEC_MIR_MIR_H

#include "isa/code.h"

/* An isa_op or one of these. */
typedef unsigned mir_op;
enum {
    MIR_BEFORE_PSEUDOS = ISA_OP_COUNT - 1,
#define MIR_PSEUDO(name, properties) name,
#include "mir/pseudo.def"
#undef MIR_PSEUDO
    MIR_OP_COUNT
};

typedef enum mir_bank {
    MIR_SGPR,
    MIR_VGPR,
    MIR_LINEAR_VGPR, /* all lanes matter, whatever exec holds */
    MIR_SCC
} mir_bank;

/* A register class. Only VGPRs come in parts of a dword. */
typedef struct mir_class {
    uint8_t bank, bytes;
} mir_class;

/* The commonest questions, whether it is a temporary or a constant, each test one bit. */
typedef enum mir_kind {
    MIR_UNUSED = 0,
    MIR_TEMP = 1 << 0,
    MIR_CONST = 1 << 1, /* sign-extended if the operand has 8 bytes */
    MIR_CONST_HIGH =
        MIR_CONST | 1 << 2, /* 8 bytes, of which the value is the high dword: a double */
    MIR_UNDEF = 1 << 3,
    MIR_REGISTER = 1 << 4 /* a register that is not allocated, such as EXEC or a trap temporary */
} mir_kind;

/* A def or a source. */
typedef struct mir_operand {
    uint32_t value; /* the temporary, from 1 up, or the constant */
    bool fixed : 1; /* must be in `reg`; after allocation every temporary has its `reg` */
    /* Set by liveness. Of a source: the temporary's last use. Of a def: it has no use. */
    bool kill : 1;
    bool first_kill : 1; /* the first of the instruction's sources to kill this temporary */
    /* Of a source: no def may overlap it. Of an allocated def: it shares its dword. */
    bool late : 1;
    uint16_t reg : 12; /* in bytes: 4 times the number in isa/inst.h, plus the byte */
    uint8_t bytes;
    uint8_t kind : 6;
    uint8_t bank : 2;
} mir_operand;

typedef enum mir_flag {
    MIR_EXACT = 1 << 0,        /* must not be fused or reassociated */
    MIR_KEEP_SPECIAL = 1 << 1, /* signed zeros, infinities and NaNs must come out right */
    MIR_NO_WRAP = 1 << 2,      /* an addition that cannot carry out */
    MIR_READ_ONLY = 1 << 3,    /* a load of memory that nothing writes */
    MIR_VOLATILE = 1 << 4,     /* an access that keeps its order with all others */
    MIR_SDWA = 1 << 5,         /* mods.valu.sdwa applies, relative to where each operand lies */
    MIR_DPP16 = 1 << 6,
    MIR_DPP8 = 1 << 7
} mir_flag;

/* The immediate of p_start, and the flags in that of p_keep_lanes and p_fewer_lanes. */
enum { MIR_STARTS_QUADS = 1 };
enum {
    MIR_KEEPS_QUADS = 1 << 0,  /* whole, of which the mask has any lane; it has no inactive one */
    MIR_KEEPS_SUBSET = 1 << 1, /* the mask has no inactive lane */
    MIR_MAY_EXIT = 1 << 2,     /* with no lane left, the wave ends in an empty export */
    MIR_EXITS_BY_DEPTH = 1 << 3
};

typedef struct mir_inst {
    uint16_t op;
    uint16_t flags;
    uint16_t def_count, src_count;
    uint32_t line;
    isa_mods mods;
    mir_operand operands[]; /* the defs, then the sources */
} mir_inst;

typedef ARRAY(mir_inst *) mir_inst_array;

typedef struct mir_block {
    mir_inst_array insts;
    u32_array linear_preds, linear_succs, logical_preds, logical_succs;
    uint16_t loop_depth;
    bool logical;   /* part of the logical CFG */
    bool top_level; /* in no loop or branch: every lane that will ever run again runs it */
} mir_block;

/* What liveness knows. It is defined in backend/liveness.h. */
typedef struct mir_liveness mir_liveness;

typedef struct mir_program {
    arena *arena, *scratch;
    isa_launch launch;
    float_mode float_mode;
    ARRAY(mir_block) blocks;
    ARRAY(mir_class) temps; /* by id; entry 0 is unused */
    byte_array constants;

    uint32_t scratch_bytes; /* per lane */
    /* Of p_start's defs, those that p_scratch_setup takes, where the chip needs them; else 0. */
    uint32_t scratch_base, scratch_offset;

    mir_liveness *liveness;
    bool spares_no_time;       /* -O3: rules run that gain less than they cost */
    bool lacks_wave_ops;       /* certainly: it has no reduction, scan or p_shuffle */
    bool starve_registers;     /* for tests: allow as few registers as will work */
    isa_register_count budget; /* what allocation may use; set by the spiller and the scheduler */
    isa_register_count used;   /* set by allocation */
    bool allocated;            /* every temporary has a register */
    bool out_of_ssa;           /* phis are gone */

    /* For the statistics. */
    isa_register_count spilled, before_scheduling;
} mir_program;

extern const isa_op_info mir_pseudo_table[MIR_OP_COUNT - ISA_OP_COUNT];

static inline const isa_op_info *mir_info(mir_op op)
{
    return op < ISA_OP_COUNT ? &isa_op_table[op] : &mir_pseudo_table[op - ISA_OP_COUNT];
}

static inline bool mir_has_property(const mir_inst *inst, unsigned properties)
{
    return mir_info(inst->op)->properties & properties;
}

static inline bool mir_is_phi(const mir_inst *inst)
{
    return inst->op >= p_phi && inst->op <= p_bool_phi;
}

static inline mir_operand *mir_defs(const mir_inst *inst)
{
    return (mir_operand *)inst->operands;
}

static inline mir_operand *mir_srcs(const mir_inst *inst)
{
    return mir_defs(inst) + inst->def_count;
}

#define MIR_EACH_DEF(def, inst)                                                                    \
    for (mir_operand *def = mir_defs(inst), *def##_end = def + (inst)->def_count;                  \
         def != def##_end; def++)
#define MIR_EACH_SRC(src, inst)                                                                    \
    for (mir_operand *src = mir_srcs(inst), *src##_end = src + (inst)->src_count;                  \
         src != src##_end; src++)

static inline bool mir_is_temp(mir_operand operand)
{
    return operand.kind & MIR_TEMP;
}

static inline bool mir_is_const(mir_operand operand)
{
    return operand.kind & MIR_CONST;
}

static inline bool mir_is_vgpr(mir_operand operand)
{
    return operand.bank == MIR_VGPR || operand.bank == MIR_LINEAR_VGPR;
}

static inline unsigned mir_dwords(mir_operand operand)
{
    return (operand.bytes + 3u) / 4;
}

static inline uint64_t mir_const_bits(mir_operand operand)
{
    if (operand.kind == MIR_CONST_HIGH)
        return (uint64_t)operand.value << 32;
    return (uint64_t)sign_extend(operand.value, 32) & low_bits(operand.bytes * 8u);
}

static inline bool mir_writes_exec(const mir_inst *inst)
{
    MIR_EACH_DEF (def, inst) {
        if (def->fixed && def->reg / 8 == ISA_EXEC / 2)
            return true;
    }
    return mir_has_property(inst, ISA_WRITES_EXEC);
}

/* Such a load has one more source, the last, which is tied to its def. */
static inline bool mir_reads_residency(const mir_inst *inst, const isa_op_info *info)
{
    return (info->format == ISA_MIMG || info->format == ISA_MUBUF) && inst->mods.memory.tfe;
}

static inline unsigned mir_mask_bytes(const mir_program *program)
{
    return program->launch.wave_size / 8;
}

/* Whether every wave starts with all its lanes active. */
static inline bool mir_waves_are_full(const mir_program *program)
{
    const isa_launch *launch = &program->launch;
    return !launch->has_partial_waves && launch->workgroup_size &&
           launch->workgroup_size % launch->wave_size == 0;
}

/* An empty program, without blocks. */
void mir_program_init(mir_program *program, arena *lasting, arena *scratch,
                      const isa_launch *launch);

/* Whether an instruction must stay even if its defs are unused. */
bool mir_has_effect(const mir_inst *inst);

/* Whether a hardware instruction's sources suit some encoding on this chip: banks, literals and
 * the constant bus. Where VOP3 takes no literal, one is legal only if the short form is certain. */
bool mir_sources_are_legal(const isa_chip *chip, const mir_inst *inst);

#endif
