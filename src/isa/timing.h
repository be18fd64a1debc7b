/* How long an instruction takes, and which units it keeps busy. The figures are estimates. */
#ifndef WAVEC_ISA_TIMING_H
#define WAVEC_ISA_TIMING_H

#include "isa/inst.h"
#include "isa/occupancy.h"

typedef enum isa_unit {
    ISA_NO_UNIT,
    ISA_UNIT_SCALAR,
    ISA_UNIT_BRANCH,
    ISA_UNIT_VALU,
    ISA_UNIT_COMPLEX, /* the part of the VALU for slow operations, from GFX10 on */
    ISA_UNIT_MATRIX,  /* CDNA's */
    ISA_UNIT_LDS,
    ISA_UNIT_EXPORT,
    ISA_UNIT_VMEM,
    ISA_UNIT_COUNT
} isa_unit;

/* In cycles, for one pass over the lanes. */
typedef struct isa_timing {
    uint8_t latency; /* until an ALU result can be read; before GFX10, until anything can issue */
    uint8_t unit, cost;
    uint8_t complex_cost;
} isa_timing;

/* What timing depends on, worked out once for a program. */
typedef struct isa_timer {
    const isa_chip *chip;
    const isa_timing *by_class;
    bool halves_waves; /* from GFX10 on, in wave64 */
} isa_timer;

isa_timer isa_timer_for(const isa_launch *launch);

const isa_timing *isa_wmma_timing(const isa_chip *chip, isa_op op);

static inline const isa_timing *isa_timing_of(const isa_timer *timer, isa_op op)
{
    isa_class cycle_class = isa_info(op)->cycle_class;
    return cycle_class == ISA_CLASS_WMMA ? isa_wmma_timing(timer->chip, op)
                                         : &timer->by_class[cycle_class];
}

/* From GFX11 on a second ALU takes half of a wave of 64. It has these opcodes in their ordinary
 * encodings, and the function knows what else takes such a wave in one pass. */
extern const bool isa_on_second_alu[ISA_OP_COUNT];
bool isa_takes_whole_wave(const isa_chip *chip, const isa_inst *inst);

/* How often an instruction issues. */
static inline unsigned isa_pass_count(const isa_timer *timer, const isa_inst *inst)
{
    if (!timer->halves_waves || isa_info(inst->op)->format < ISA_VOP1)
        return 1;
    if (!timer->chip->has_vopd)
        return 2;
    if (isa_on_second_alu[inst->op])
        return inst->encoding <= ISA_AS_VOP3 ? 1 : 2;
    return isa_takes_whole_wave(timer->chip, inst) ? 1 : 2;
}

enum { ISA_LDS_LATENCY = 20 };

/* Cycles until a memory access or an export is done; 0 for anything else. */
unsigned isa_memory_latency(const isa_inst *inst);

#endif
