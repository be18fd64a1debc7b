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

isa_timing isa_timing_of(const isa_chip *chip, isa_op op);

/* How often an instruction issues: from GFX10 on, most vector ones twice in wave64. */
unsigned isa_pass_count(const isa_launch *launch, const isa_inst *inst);

enum { ISA_LDS_LATENCY = 20 };

/* Cycles until a memory access or an export is done; 0 for anything else. */
unsigned isa_memory_latency(const isa_inst *inst);

#endif
