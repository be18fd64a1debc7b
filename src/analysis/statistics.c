#include "analysis/statistics.h"

#include "finish/kinds.h"

#include <math.h>

/* The kinds of access that have been seen in an unbroken run of them. */
typedef struct clause_counter {
    u32_array kinds;
    uint64_t accesses, clauses;
} clause_counter;

/* Accesses are alike if they go the same way, in the same format, through the same descriptor. */
static uint32_t access_kind(const isa_inst *inst)
{
    isa_format format = isa_info(inst->op)->format;
    bool has_descriptor = inst->srcs[0].dwords >= 4;
    return (format == ISA_MTBUF ? ISA_MUBUF : format) << 16 | (inst->defs[0].dwords != 0) << 15 |
           (has_descriptor ? inst->srcs[0].reg : ISA_NONE);
}

static void count_access(arena *scratch, clause_counter *counter, const isa_inst *inst,
                         bool belongs)
{
    if (!belongs || !finish_has(inst, ISA_LOAD | ISA_STORE | ISA_ATOMIC)) {
        counter->kinds.count = 0;
        return;
    }
    counter->accesses++;
    uint32_t kind = access_kind(inst);
    ARRAY_EACH (const uint32_t, seen, &counter->kinds) {
        if (*seen == kind)
            return;
    }
    ARRAY_PUSH(scratch, &counter->kinds, kind);
    counter->clauses++;
}

static void count_instructions(const code_program *code, analysis_statistics *statistics)
{
    uint64_t all = 0, branches = 0, valu = 0, salu = 0, pairs = 0;
    clause_counter vmem = {0}, smem = {0};
    ARRAY_EACH (const code_block, block, &code->blocks) {
        vmem.kinds.count = smem.kinds.count = 0;
        ARRAY_EACH (const isa_inst, inst, &block->insts) {
            const isa_op_info *info = isa_info(inst->op);
            if (inst->encoding == ISA_AS_VOPD_Y)
                continue;
            all++;
            pairs += inst->encoding == ISA_AS_VOPD_X;
            branches += finish_has(inst, ISA_BRANCH);
            valu += isa_format_is_valu(info->format);
            salu += isa_format_is_salu(info->format) && info->format != ISA_SOPP &&
                    info->cycle_class != ISA_CLASS_WAIT;
            count_access(code->scratch, &vmem, inst, isa_format_is_vmem(info->format));
            count_access(code->scratch, &smem, inst, info->format == ISA_SMEM);
        }
    }
    analysis_set(statistics, statistic_instructions, all);
    analysis_set(statistics, statistic_branches, branches);
    analysis_set(statistics, statistic_valu, valu);
    analysis_set(statistics, statistic_salu, salu);
    analysis_set(statistics, statistic_vopd, pairs);
    analysis_set(statistics, statistic_vmem, vmem.accesses);
    analysis_set(statistics, statistic_vmem_clauses, vmem.clauses);
    analysis_set(statistics, statistic_smem, smem.accesses);
    analysis_set(statistics, statistic_smem_clauses, smem.clauses);
}

static uint64_t whole_cycles(double cycles)
{
    return (uint64_t)fmin(round(cycles), 0x1p62);
}

void analysis_count(const code_program *code, const analysis_estimate *estimate,
                    analysis_statistics *statistics)
{
    count_instructions(code, statistics);
    isa_register_count allocated = isa_allocated_registers(&code->launch, code->registers);
    analysis_set(statistics, statistic_sgprs, allocated.sgprs);
    analysis_set(statistics, statistic_vgprs, allocated.vgprs);
    analysis_set(statistics, statistic_used_sgprs, code->registers.sgprs);
    analysis_set(statistics, statistic_used_vgprs, code->registers.vgprs);
    analysis_set(statistics, statistic_waves_per_simd, estimate->waves_per_simd);
    analysis_set(statistics, statistic_latency, whole_cycles(estimate->latency));
    analysis_set(statistics, statistic_inv_throughput, whole_cycles(estimate->inverse_throughput));
}

uint32_t analysis_count_copies(const code_program *code)
{
    uint32_t copies = 0;
    ARRAY_EACH (const code_block, block, &code->blocks) {
        ARRAY_EACH (const isa_inst, inst, &block->insts)
            copies += (inst->flags & ISA_INST_FROM_COPY) != 0;
    }
    return copies;
}

uint32_t analysis_crc32(const uint8_t *bytes, size_t size)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (unsigned bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

uint32_t analysis_list_statistics(const analysis_statistics *statistics, arena *a,
                                  const wavec_statistic **list)
{
    static const wavec_statistic described[STATISTIC_COUNT] = {
#define STATISTIC(name, title, description) {#name, title, description, 0},
#include "analysis/statistics.def"
#undef STATISTIC
    };
    wavec_statistic *items = ARENA_NEW(a, wavec_statistic, STATISTIC_COUNT);
    uint32_t count = 0;
    for (unsigned which = 0; which < STATISTIC_COUNT; which++) {
        items[count] = described[which];
        items[count].value = statistics->values[which];
        count += statistics->known >> which & 1;
    }
    *list = items;
    return count;
}
