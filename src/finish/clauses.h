/* Which memory accesses belong together in a clause. */
#ifndef WAVEC_FINISH_CLAUSES_H
#define WAVEC_FINISH_CLAUSES_H

#include "isa/code.h"

static inline bool finish_may_start_clause(const isa_inst *inst)
{
    isa_format format = isa_info(inst->op)->format;
    return format == ISA_SMEM || isa_format_is_vmem(format) || inst->op == s_clause;
}

/* The index after the last instruction that can share a clause with the one at `head`. */
uint32_t finish_clause_end(const isa_chip *chip, const isa_inst_array *insts, uint32_t head);

#endif
