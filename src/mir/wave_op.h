/* The immediate of p_reduce and the scans, and the registers that whole-wave sequences need. */
#ifndef WAVEC_MIR_WAVE_OP_H
#define WAVEC_MIR_WAVE_OP_H

#include "mir/mir.h"

typedef enum mir_combiner {
    MIR_COMBINE_ADD,
    MIR_COMBINE_MUL,
    MIR_COMBINE_UMIN,
    MIR_COMBINE_UMAX,
    MIR_COMBINE_SMIN,
    MIR_COMBINE_SMAX,
    MIR_COMBINE_AND,
    MIR_COMBINE_OR,
    MIR_COMBINE_XOR,
    MIR_COMBINE_FADD,
    MIR_COMBINE_FMUL,
    MIR_COMBINE_FMIN,
    MIR_COMBINE_FMAX,
    MIR_COMBINER_COUNT
} mir_combiner;

typedef struct mir_reduction {
    uint8_t combiner;
    uint8_t cluster; /* lanes */
    bool all_active; /* exec is known to be full */
} mir_reduction;

static inline uint32_t mir_pack_reduction(mir_reduction r)
{
    return r.combiner | (uint32_t)r.cluster << 8 | (uint32_t)r.all_active << 16;
}

static inline mir_reduction mir_unpack_reduction(uint32_t imm)
{
    return (mir_reduction){(uint8_t)imm, (uint8_t)(imm >> 8), imm >> 16 & 1};
}

static inline bool mir_is_wave_op(const mir_inst *inst)
{
    return inst->op >= p_reduce && inst->op <= p_shuffle;
}

/* The defs of a whole-wave sequence. Some have VCC after these, and all end with SCC. */
enum { MIR_WAVE_RESULT, MIR_WAVE_SAVED_EXEC, MIR_WAVE_SCALARS };

#endif
