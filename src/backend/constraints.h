/* The sources that no def may overlap. Liveness marks them, so that other passes need not know. */
#ifndef WAVEC_BACKEND_CONSTRAINTS_H
#define WAVEC_BACKEND_CONSTRAINTS_H

#include "backend/liveness.h"

/* A quick test that rules out most instructions. */
static inline bool backend_may_have_late_sources(const mir_inst *inst, const isa_op_info *info)
{
    return info->format == ISA_PSEUDO || info->def_types[0] == ISA_LANE_MASK ||
           info->def_types[1] == ISA_LANE_MASK || backend_multiplies_matrices(info) ||
           inst->op == v_mqsad_u32_u8 || inst->op == v_interp_p1_f32;
}

/* VCC, M0 and SCC are outside the budget, so a copy to them needs no register of it. */
static inline bool backend_is_fixed_within_budget(const mir_operand *src)
{
    return src->fixed && (mir_is_vgpr(*src) || src->reg < ISA_VCC * 4);
}

void backend_mark_late_sources(const mir_program *program, mir_inst *inst);

#endif
