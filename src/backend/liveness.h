/* What is live where, and how many registers that takes.
 *
 * backend_find_liveness fills program->liveness and each operand's kill, first_kill and late. A
 * pass that only reorders instructions within blocks leaves the sets valid. It must mend kill,
 * first_kill and the program's peak, which is all that allocation reads besides the sets, or else
 * call backend_update_block_liveness on the blocks that it changed. */
#ifndef WAVEC_BACKEND_LIVENESS_H
#define WAVEC_BACKEND_LIVENESS_H

#include "backend/temp_set.h"
#include "mir/mir.h"

/* In dwords. Linear VGPRs count as VGPRs. SCC counts as an SGPR, which keeps one free for the
 * copies that could otherwise work only by overwriting SCC. */
typedef struct mir_demand {
    int32_t sgprs, vgprs;
} mir_demand;

/* The CFG that a temporary lives on: VGPRs on the logical one, all else on the linear one. */
typedef enum mir_cfg { MIR_LINEAR, MIR_LOGICAL, MIR_CFG_COUNT } mir_cfg;

typedef struct live_block {
    temp_set in[MIR_CFG_COUNT];  /* without the block's phis */
    temp_set out[MIR_CFG_COUNT]; /* with the sources that the successors' phis take from here */
    mir_demand at_entry;         /* of `in` */
    mir_demand at_exit;          /* of `out` */
    mir_demand peak;
    /* For each instruction, the most that is needed just before, during or just after it. All of a
     * block's phis have the same. */
    mir_demand *demand;
} live_block;

struct mir_liveness {
    live_block *blocks;
    mir_demand peak;
};

static inline mir_cfg mir_cfg_of(mir_bank bank)
{
    return bank == MIR_VGPR ? MIR_LOGICAL : MIR_LINEAR;
}

static inline const u32_array *mir_preds(const mir_block *block, mir_cfg cfg)
{
    return cfg == MIR_LOGICAL ? &block->logical_preds : &block->linear_preds;
}

static inline const u32_array *mir_succs(const mir_block *block, mir_cfg cfg)
{
    return cfg == MIR_LOGICAL ? &block->logical_succs : &block->linear_succs;
}

/* For a loop over the CFGs that a block is part of. */
static inline unsigned mir_cfg_count(const mir_block *block)
{
    return block->logical ? MIR_CFG_COUNT : 1;
}

static inline mir_cfg mir_cfg_of_phi(const mir_inst *phi)
{
    return phi->op == p_linear_phi ? MIR_LINEAR : MIR_LOGICAL;
}

/* Which source of the block's phis comes from this predecessor. */
static inline uint32_t mir_pred_index(const mir_block *block, mir_cfg cfg, uint32_t pred)
{
    const u32_array *preds = mir_preds(block, cfg);
    uint32_t edge = 0;
    /* A long list is in rising order, unless it was written by hand. */
    for (uint32_t left = preds->count; left > 4; left -= left / 2)
        edge += preds->items[edge + left / 2] <= pred ? left / 2 : 0;
    while (preds->items[edge] != pred)
        edge = edge + 1 < preds->count ? edge + 1 : 0;
    return edge;
}

static inline bool mir_is_loop_header(const mir_block *block, uint32_t index, mir_cfg cfg)
{
    return mir_preds(block, cfg)->count && ARRAY_LAST(mir_preds(block, cfg)) >= index;
}

static inline mir_demand demand_add(mir_demand a, mir_demand b)
{
    return (mir_demand){a.sgprs + b.sgprs, a.vgprs + b.vgprs};
}

static inline mir_demand demand_sub(mir_demand a, mir_demand b)
{
    return (mir_demand){a.sgprs - b.sgprs, a.vgprs - b.vgprs};
}

static inline mir_demand demand_max(mir_demand a, mir_demand b)
{
    return (mir_demand){MAX(a.sgprs, b.sgprs), MAX(a.vgprs, b.vgprs)};
}

static inline bool demand_fits(mir_demand demand, isa_register_count budget)
{
    return demand.sgprs <= budget.sgprs && demand.vgprs <= budget.vgprs;
}

/* In dwords: what the number of a value's first register must be a multiple of. */
static inline unsigned backend_alignment(const isa_chip *chip, mir_bank bank, unsigned bytes)
{
    if (bytes <= 4 && bank != MIR_LINEAR_VGPR)
        return 1;
    if (bank == MIR_SGPR)
        return bytes > 8 ? 4 : 2;
    return chip->aligns_vgpr_tuples ? 2 : 1;
}

/* A value's share of the demand. It is rounded up to whole dwords and to its alignment, so that any
 * values whose demand fits the registers can be packed into them. */
static inline mir_demand backend_demand_of(const isa_chip *chip, mir_bank bank, unsigned bytes)
{
    unsigned spare = backend_alignment(chip, bank, bytes) - 1;
    int32_t dwords = (int32_t)(((bytes + 3) / 4 + spare) & ~spare);
    return bank == MIR_SGPR || bank == MIR_SCC ? (mir_demand){dwords, 0} : (mir_demand){0, dwords};
}

static inline bool backend_multiplies_matrices(const isa_op_info *info)
{
    return info->cycle_class == ISA_CLASS_WMMA || info->cycle_class == ISA_CLASS_MFMA;
}

/* The source at whose register def 0 must start, or null. The result of a matrix product may take
 * its addend's place but not overlap it otherwise, so an addend that dies there is tied. */
static inline mir_operand *backend_tied_source(const mir_inst *inst)
{
    const isa_op_info *info = mir_info(inst->op);
    mir_operand *srcs = mir_srcs(inst);
    if (!inst->def_count || !mir_is_temp(mir_defs(inst)[0]))
        return NULL;
    if (info->properties & ISA_TIED)
        return srcs[info->src_count - 1].kind == MIR_UNUSED ? NULL : &srcs[info->src_count - 1];
    if (info->properties & ISA_ATOMIC)
        return info->format == ISA_MUBUF || info->format == ISA_MIMG ? &srcs[3] : NULL;
    if (mir_reads_residency(inst, info))
        return &srcs[inst->src_count - 1];
    return backend_multiplies_matrices(info) && srcs[2].first_kill ? &srcs[2] : NULL;
}

/* Whether a tied source must first be copied, because the def cannot simply take it over. */
static inline bool backend_tie_needs_copy(const mir_inst *inst, const mir_operand *tied)
{
    return !mir_is_temp(*tied) || !tied->kill || tied->bank != mir_defs(inst)[0].bank;
}

/* An instruction's effect on the demand, as its flags tell it. Not for phis. */
typedef struct live_effect {
    mir_demand change; /* what is live after it, less what is live before it */
    mir_demand extra;  /* its entry in live_block.demand, less what is live before it */
} live_effect;

live_effect backend_live_effect(const mir_program *program, const mir_inst *inst);

/* Brings the flags and demands up to date, and the program's peak, after so many of each block's
 * first instructions were reordered. They never include its last. */
void backend_update_block_liveness(mir_program *program, const uint32_t *reordered);

/* The most registers that the shader may have at all: those of the fewest waves that will do. */
isa_register_count backend_register_limit(const mir_program *program);

/* The waves per SIMD that a demand allows. For the reverse there is isa_register_budget. */
unsigned backend_waves_for(const mir_program *program, mir_demand demand);

#endif
