/* How an ALU instruction runs: which part of which register each source is, the kernel, and where
 * the result goes. SDWA, opsel, true16 and packed math all come down to this. */
#ifndef WAVEC_SIM_ALU_PLAN_H
#define WAVEC_SIM_ALU_PLAN_H

#include "sim/alu/kernel.h"
#include "sim/machine.h"

typedef enum sim_kind {
    SIM_NOTHING,
    SIM_U16,
    SIM_I16,
    SIM_B32,
    SIM_B64,
    SIM_F16,
    SIM_F32,
    SIM_F64,
    SIM_PAIR /* two 16-bit values that the kernel takes together */
} sim_kind;

/* An operand keeps its denormals if the MODE register has its bit. We take this one for set. */
enum { SIM_NEVER_FLUSHED = 1 << 30 };

/* A source is cut from a register, extended, and then ANDed with `keep` and XORed with `flip`,
 * which of a 64-bit source apply to the high dword. */
typedef struct sim_source_plan {
    isa_operand operand;
    uint8_t kind, shift, width;
    uint8_t second_shift; /* of a pair's high half */
    bool extends_sign, is_permuted;
    bool is_plain_vgpr; /* a whole dword as it is, in the lane's own register */
    uint32_t keep, flip;
    uint32_t denormal_bit; /* see SIM_NEVER_FLUSHED */
    uint64_t constant;
    const void *fixed; /* the lanes' values, if nothing can change them */
} sim_source_plan;

/* The result replaces `width` bits at `shift`. Of the others, those in `kept` stay. */
typedef struct sim_result_plan {
    isa_operand operand;
    uint8_t kind, shift, width, omod;
    bool extends_sign, clamps;
    uint32_t kept, denormal_bit;
} sim_result_plan;

typedef struct sim_step {
    sim_kernel *kernel;
    uint32_t parameter;
    sim_source_plan sources[3];
    sim_result_plan result;
} sim_step;

/* Packed math, a VOPD pair and a swap take two steps, which both read before either writes. */
typedef struct sim_alu_plan {
    uint8_t step_count;
    bool writes_exec;
    isa_operand mask_in, mask_out;
    uint64_t mask_constant;
    sim_step steps[2];
} sim_alu_plan;

static inline bool sim_is_float_type(isa_type type)
{
    return type == ISA_F16 || type == ISA_F32 || type == ISA_F64 || type == ISA_PK_F16 ||
           type == ISA_PK_F32;
}

static inline bool sim_is_float_kind(sim_kind kind)
{
    return kind == SIM_F16 || kind == SIM_F32 || kind == SIM_F64;
}

/* Sets `fixed` if the source is absent, or a constant that is no denormal. */
void sim_fix_source(sim_wave *wave, sim_source_plan *source);

void sim_execute_vector_alu(sim_wave *wave, const sim_inst *inst);
void sim_execute_scalar_alu(sim_wave *wave, const sim_inst *inst);

/* Gathers the first source of a DPP instruction, and returns the lanes that still run. */
uint64_t sim_apply_dpp(sim_wave *wave, const isa_inst *inst, sim_vgpr permuted[2]);

/* Runs the instruction with M0's index added to the operands that M0 names. */
void sim_execute_indexed(sim_wave *wave, const sim_inst *inst);

#endif
