/* An instruction made ready to run: decoded once, with all that does not depend on a wave's state
 * worked out. */
#ifndef WAVEC_SIM_INST_H
#define WAVEC_SIM_INST_H

#include "isa/inst.h"

typedef struct sim_wave sim_wave;
typedef struct sim_inst sim_inst;

typedef enum sim_unit { SIM_SALU, SIM_SMEM, SIM_VALU, SIM_DS, SIM_VMEM, SIM_EXPORT } sim_unit;

typedef enum sim_number {
    SIM_UNSIGNED,
    SIM_SIGNED,
    SIM_FLOAT,
    SIM_HALF_PAIR,
    SIM_BFLOAT_PAIR
} sim_number;

typedef enum sim_atomic {
    SIM_NOT_ATOMIC,
    SIM_SWAP,
    SIM_COMPARE_SWAP,          /* the new value, then the expected one */
    SIM_COMPARE_SWAP_REVERSED, /* as LDS has it before GFX11 */
    SIM_ADD,
    SIM_SUB,
    SIM_REVERSE_SUB,
    SIM_CLAMPED_SUB,
    SIM_CONDITIONAL_SUB,
    SIM_MIN,
    SIM_MAX,
    SIM_AND,
    SIM_OR,
    SIM_XOR,
    SIM_MASKED_OR,
    SIM_INCREMENT,
    SIM_DECREMENT,
    SIM_WRAP
} sim_atomic;

/* What a memory instruction does at each address. */
typedef struct sim_access {
    uint8_t bytes;
    uint8_t number, atomic;
    bool writes;
    uint8_t halves;        /* of the register that a load fills or a store takes: 1, 2 or both */
    uint16_t offset_scale; /* of the two offsets of a two-address DS opcode, and otherwise 0 */
} sim_access;

enum { SIM_MESSAGE_DEALLOC_VGPRS = 3 };
enum { SIM_LOW_HALF = 1, SIM_HIGH_HALF = 2, SIM_BOTH_HALVES = 3 };

/* The part of a register that a store starts with. Like the GPU, the host is little-endian. */
static inline const uint8_t *sim_stored_bytes(const sim_access *access, const uint32_t *reg)
{
    return (const uint8_t *)reg + (access->halves == SIM_HIGH_HALF ? 2 : 0);
}

/* Square sums of `order`, from factors `depth` deep, with the types of their items. */
typedef struct sim_matrix_shape {
    uint8_t order, depth, sum, factor;
} sim_matrix_shape;

/* A set of scalar registers. */
typedef struct sim_sgpr_set {
    uint64_t words[2];
} sim_sgpr_set;

/* What the hazard checks ask each time that an instruction runs. */
typedef struct sim_scalar_use {
    sim_sgpr_set reads, writes;
    sim_sgpr_set exposes;   /* see hazards_gfx11.c */
    uint16_t implied_waits; /* fields of s_waitcnt_depctr */
    bool has_scalar_source;
} sim_scalar_use;

struct sim_inst {
    void (*execute)(sim_wave *wave, const sim_inst *inst); /* null until decoded */
    sim_inst *next, *target;                               /* the latter of a direct branch */
    uint64_t address;
    uint32_t properties; /* isa_property */
    uint8_t unit, format, bytes;
    bool is_trans, is_matrix;

    union {
        const struct sim_alu_plan *plan;
        sim_access access;
        sim_matrix_shape matrix;
        struct {
            uint8_t source_width, outcomes;
            bool is_signed, saves_exec;
        } scalar;
    };
    uint64_t constants[4]; /* the values of constant sources */
    isa_inst isa[2];       /* the second of a VOPD pair */

    /* Each register that it reads, then each that it writes, dword by dword. */
    uint16_t read_count, register_count;
    const uint16_t *registers;
    sim_scalar_use scalars;
};

#define SIM_EACH_REGISTER(reg, inst, first, end)                                                   \
    for (unsigned reg##_index = (first), reg;                                                      \
         reg##_index < (end) && (reg = (inst)->registers[reg##_index], true); reg##_index++)
#define SIM_EACH_READ(reg, inst) SIM_EACH_REGISTER (reg, inst, 0, (inst)->read_count)
#define SIM_EACH_WRITE(reg, inst)                                                                  \
    SIM_EACH_REGISTER (reg, inst, (inst)->read_count, (inst)->register_count)

/* Registers are numbered as in isa/inst.h. */
enum { SIM_REGISTER_COUNT = ISA_XNACK_MASK + 2 };

static inline bool sim_is_vector(unsigned reg)
{
    return reg >= ISA_VGPR0 && reg < ISA_FLAT_SCRATCH;
}

/* An SGPR, VCC, a trap temporary, M0 or EXEC. */
static inline bool sim_is_scalar(unsigned reg)
{
    return reg <= ISA_EXEC_HI && reg != ISA_NULL;
}

static inline bool sim_is_exec(unsigned reg)
{
    return reg == ISA_EXEC || reg == ISA_EXEC_HI;
}

static inline bool sim_is_vcc(unsigned reg)
{
    return reg == ISA_VCC || reg == ISA_VCC_HI;
}

static inline bool sim_overlap(isa_operand a, isa_operand b)
{
    return a.reg < b.reg + b.dwords && b.reg < a.reg + a.dwords;
}

static inline bool sim_is_dpp(const isa_inst *inst)
{
    return inst->encoding >= ISA_AS_DPP16 && inst->encoding <= ISA_AS_VOP3_DPP8;
}

/* Whether the mnemonic has this word, or these words, between its underscores. Whole families of
 * opcodes spell out what they do, and are prepared from their names. */
bool sim_name_has(isa_op op, const char *word);

/* The instruction at an address, not yet decoded if no wave has run it. */
sim_inst *sim_inst_at(sim_wave *wave, uint64_t address);
void sim_decode(sim_wave *wave, sim_inst *inst);

/* Runs an instruction in place of the current one, for operands that an index picks. */
void sim_run_variant(sim_wave *wave, const isa_inst *variant);

/* Each of these sets `execute` if the opcode is one of its own. */
void sim_prepare_control(sim_inst *inst);
void sim_prepare_scalar(sim_inst *inst);
void sim_prepare_lane_op(sim_inst *inst);
void sim_prepare_matrix(sim_inst *inst);
void sim_prepare_alu(sim_wave *wave, sim_inst *inst);
void sim_prepare_scalar_memory(sim_inst *inst);
void sim_prepare_lds(sim_inst *inst);
void sim_prepare_buffer(sim_inst *inst);
void sim_prepare_texel_buffer(sim_inst *inst);
void sim_prepare_image(sim_inst *inst);
void sim_prepare_flat(sim_inst *inst);
void sim_prepare_interpolation(sim_inst *inst);
void sim_prepare_export(sim_inst *inst);

#endif
