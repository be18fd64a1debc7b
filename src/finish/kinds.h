/* Questions about one instruction that several rules ask. */
#ifndef WAVEC_FINISH_KINDS_H
#define WAVEC_FINISH_KINDS_H

#include "isa/inst.h"

enum { MESSAGE_GS_DONE = 3, MESSAGE_RELEASE_VGPRS = 3 }; /* before GFX11, and from it on */

typedef enum finish_half { LOW_HALF = 1, HIGH_HALF = 2, BOTH_HALVES = 3 } finish_half;

static inline bool finish_has(const isa_inst *inst, uint32_t any_property)
{
    return isa_info(inst->op)->properties & any_property;
}

static inline bool finish_is_scalar(isa_operand operand)
{
    return operand.reg < ISA_CONST_ZERO && operand.reg != ISA_NULL;
}

static inline bool finish_is_vector(isa_operand operand)
{
    return operand.reg >= ISA_VGPR0 && operand.reg < ISA_FLAT_SCRATCH;
}

static inline bool finish_is_vccz_branch(const isa_inst *inst)
{
    return inst->op == s_cbranch_vccz || inst->op == s_cbranch_vccnz;
}

static inline bool finish_is_call(const isa_inst *inst)
{
    return inst->op == s_swappc_b64 || inst->op == s_call_b64;
}

/* Goes on in code that the program's edges do not lead to. */
static inline bool finish_is_jump(const isa_inst *inst)
{
    return finish_is_call(inst) || inst->op == s_setpc_b64;
}

/* The relative moves, and the start of GPR indexing. */
static inline bool finish_indexes_registers(const isa_inst *inst)
{
    isa_format format = isa_info(inst->op)->format;
    return inst->op == s_set_gpr_idx_on ||
           (finish_has(inst, ISA_READS_M0) && (format == ISA_VOP1 || format == ISA_SOP1) &&
            isa_info(inst->op)->cycle_class != ISA_CLASS_SENDMSG);
}

/* Tells the other waves that this one has arrived. */
static inline bool finish_is_barrier(const isa_inst *inst)
{
    return inst->op == s_barrier || inst->op == s_barrier_signal ||
           inst->op == s_barrier_signal_isfirst;
}

static inline bool finish_is_message(const isa_inst *inst)
{
    return isa_info(inst->op)->cycle_class == ISA_CLASS_SENDMSG || inst->op == s_get_barrier_state;
}

static inline bool finish_releases_vgprs(const isa_chip *chip, const isa_inst *inst)
{
    return inst->op == s_sendmsg && chip->generation >= GFX11 &&
           inst->mods.imm == MESSAGE_RELEASE_VGPRS;
}

static inline bool finish_is_gs_done(const isa_chip *chip, const isa_inst *inst)
{
    return inst->op == s_sendmsg && chip->generation < GFX11 &&
           (inst->mods.imm & 15) == MESSAGE_GS_DONE;
}

/* Of a vector memory instruction. */
static inline bool finish_is_cache_control(const isa_inst *inst)
{
    return !finish_has(inst, ISA_LOAD | ISA_STORE | ISA_ATOMIC);
}

static inline bool finish_is_invalidate(const isa_inst *inst)
{
    return isa_format_is_vmem(isa_info(inst->op)->format) && finish_is_cache_control(inst) &&
           inst->op != buffer_wbl2 && inst->op != buffer_invl2 && inst->op != buffer_inv;
}

static inline bool finish_is_lds_dma(const isa_inst *inst)
{
    isa_format format = isa_info(inst->op)->format;
    return finish_has(inst, ISA_LDS_DMA) ||
           (isa_format_is_vmem(format) && format != ISA_MIMG && inst->mods.memory.lds);
}

/* Ordered counts and wave synchronisation. */
static inline bool finish_is_ordered_gds(const isa_inst *inst)
{
    return inst->op == ds_ordered_count ||
           (isa_info(inst->op)->format == ISA_DS && inst->op != ds_nop &&
            !finish_has(inst, ISA_LOAD | ISA_STORE | ISA_ATOMIC | ISA_CROSS_LANE));
}

/* Of a vector memory instruction. */
static inline isa_operand finish_store_data(const isa_inst *inst)
{
    return inst->srcs[isa_info(inst->op)->format >= ISA_FLAT ? 2 : 3];
}

/* The halves of its destination that a load writes. */
static inline unsigned finish_halves(const isa_chip *chip, const isa_inst *inst)
{
    if (isa_info(inst->op)->def_types[0] != ISA_B16 || chip->has_sram_ecc)
        return BOTH_HALVES;
    return finish_has(inst, ISA_HIGH_HALF) ? HIGH_HALF : LOW_HALF;
}

/* The dwords that an image instruction takes for scattered addresses. */
static inline unsigned finish_nsa_dwords(const isa_chip *chip, const isa_inst *inst)
{
    bool scattered = isa_info(inst->op)->format == ISA_MIMG && inst->mods.image.is_scattered;
    return scattered ? isa_inst_dwords(chip, inst) - 2 : 0;
}

#endif
