/* Which scalar registers physical instructions read and write, as sets quick enough to compute for
 * every instruction. */
#ifndef WAVEC_BACKEND_SCALAR_USE_H
#define WAVEC_BACKEND_SCALAR_USE_H

#include "isa/code.h"
#include "isa/operands.h"

/* In these sets SCC takes the place of null. */
#define SCALAR_SCC ((scalar_set){0, (uint64_t)1 << (ISA_NULL - 64)})
#define SCALAR_M0 ((scalar_set){0, (uint64_t)1 << (ISA_M0 - 64)})
#define SCALAR_EXEC ((scalar_set){0, (uint64_t)3 << (ISA_EXEC - 64)})

typedef struct scalar_use {
    scalar_set reads, writes;
} scalar_use;

static inline scalar_set scalar_exec(unsigned wave_size)
{
    return (scalar_set){0, (uint64_t)(wave_size == 32 ? 1 : 3) << (ISA_EXEC - 64)};
}

/* Every instruction counts as reading M0, which is simpler than knowing which do. */
static inline scalar_use scalar_use_of(const isa_inst *inst, unsigned wave_size)
{
    const isa_op_info *info = isa_info(inst->op);
    scalar_set exec = scalar_exec(wave_size);
    scalar_use use = {SCALAR_M0, {0}};
    for (unsigned i = 0; i < info->src_count; i++) {
        if (inst->srcs[i].reg >= ISA_VGPR0)
            continue;
        bool is_scc = inst->srcs[i].reg == ISA_SCC;
        use.reads = scalar_union(use.reads, is_scc ? SCALAR_SCC : scalar_set_of(inst->srcs[i]));
    }
    bool writes_only_vgprs = isa_is_vgpr(inst->defs[0].reg) && info->def_count == 1;
    if (writes_only_vgprs && info->properties & ISA_READS_EXEC)
        return (scalar_use){scalar_union(use.reads, exec), {0}};

    for (unsigned i = 0; i < info->def_count; i++)
        use.writes = scalar_union(use.writes, scalar_set_of(inst->defs[i]));
    if (info->properties & ISA_READS_SCC)
        use.reads = scalar_union(use.reads, SCALAR_SCC);
    if (info->properties & ISA_WRITES_SCC)
        use.writes = scalar_union(use.writes, SCALAR_SCC);
    if (info->properties & ISA_READS_EXEC || inst->op == s_cbranch_execz ||
        inst->op == s_cbranch_execnz || inst->op == s_setpc_b64)
        use.reads = scalar_union(use.reads, exec);
    if (info->properties & ISA_WRITES_EXEC)
        use.writes = scalar_union(use.writes, exec);
    if (inst->op == s_cbranch_vccz || inst->op == s_cbranch_vccnz)
        use.reads = scalar_union(use.reads, scalar_set_of(isa_reg(ISA_VCC, wave_size / 32)));
    return use;
}

/* The same for a plain opcode, which writes none. */
static inline scalar_set scalar_reads_of_plain(const isa_inst *inst, unsigned wave_size)
{
    scalar_set reads = scalar_union(SCALAR_M0, scalar_exec(wave_size));
    for (unsigned slot = 0; slot < 3; slot++) {
        unsigned reg = inst->srcs[slot].reg;
        reads.low |= (uint64_t)(reg < 64) << reg % 64;
        reads.high |= (uint64_t)(reg / 64 == 1) << reg % 64;
    }
    return reads;
}

static inline scalar_set scalar_live_before(scalar_set live_after, scalar_use use)
{
    return scalar_union(scalar_minus(live_after, use.writes), use.reads);
}

/* Shortens the write of exec that the instructions may end in. */
void backend_fuse_exec_write(const code_program *code, isa_inst_array *insts,
                             scalar_set live_after);

#endif
