/* Instructions as the hazard rules see them: a set of traits, and sets of registers by role. */
#ifndef WAVEC_FINISH_TRAITS_H
#define WAVEC_FINISH_TRAITS_H

#include "finish/edits.h"

typedef enum finish_trait {
    TRAIT_ANY,
    TRAIT_ENTRY, /* of no instruction: the start of the program */

    TRAIT_VALU,
    TRAIT_WORKING_VALU, /* not v_nop, which may be dropped before it issues */
    TRAIT_TRANS,
    TRAIT_VALU_READS_SGPR,
    TRAIT_VALU_WRITES_SGPR, /* VCC and EXEC included */
    TRAIT_VALU_WRITES_EXEC,
    TRAIT_READS_LANE_MASK,
    TRAIT_DPP,
    TRAIT_PAIR,
    TRAIT_LANE_READ,
    TRAIT_LANE_WRITE,
    TRAIT_PERMLANE,
    TRAIT_DIV_FMAS,
    TRAIT_INTERPOLATION,
    TRAIT_DOT,
    TRAIT_WMMA,
    TRAIT_MFMA,

    TRAIT_SALU, /* not SOPP, and not a wait */
    TRAIT_SALU_RESULT,
    TRAIT_SALU_READS_EXEC,
    TRAIT_SALU_WRITES_EXEC,
    TRAIT_SALU_WRITES_M0,
    TRAIT_WRITES_ALL_VCC,
    TRAIT_WRITES_HALF_VCC,
    TRAIT_SETREG,
    TRAIT_GETREG,
    TRAIT_RFE,
    TRAIT_DENORM_MODE,
    TRAIT_SETPRIO,
    TRAIT_NOP,
    TRAIT_BRANCH,
    TRAIT_VCCZ_BRANCH,
    TRAIT_EXEC_BRANCH,
    TRAIT_CALL,
    TRAIT_JUMP,
    TRAIT_SENDS_M0, /* GDS, messages, trace data */
    TRAIT_INDEXES_BY_M0,
    TRAIT_BARE_RELEASE, /* releases the VGPRs, and no s_nop comes just before */

    TRAIT_SMEM,
    TRAIT_SMEM_STORE, /* or an atomic */
    TRAIT_VMEM_LOAD,
    TRAIT_VMEM_STORE,
    TRAIT_SEGMENT_VMEM, /* not flat_* */
    TRAIT_WIDE_STORE,
    TRAIT_FLOAT_ATOMIC,
    TRAIT_NSA,
    TRAIT_LONG_NSA,
    TRAIT_DS,
    TRAIT_LDS_DIRECT,
    TRAIT_EXPORT,

    /* What has finished when the instruction issues, whether it says so or not. */
    TRAIT_VA_VDST,
    TRAIT_VA_SDST,
    TRAIT_VA_VCC,
    TRAIT_SA_SDST,
    TRAIT_NAMED_SA_SDST,
    TRAIT_VM_VSRC,
    TRAIT_COUNTER_WAIT,
    TRAIT_LOADS_DONE,
    TRAIT_STORES_DONE,
    TRAIT_DS_DONE,
    TRAIT_WAITCNT_ZERO,
    TRAIT_COUNT
} finish_trait;

_Static_assert(TRAIT_COUNT <= 64, "traits are the bits of one word");

#define TRAIT(name) ((uint64_t)1 << TRAIT_##name)

/* The fields of s_waitcnt_depctr. Clearing one waits for it. */
enum {
    DEPCTR_VA_VDST = 0xf000,
    DEPCTR_VA_SDST = 0x0e00,
    DEPCTR_VM_VSRC = 0x001c,
    DEPCTR_VA_VCC = 0x0002,
    DEPCTR_SA_SDST = 0x0001,
    DEPCTR_HOLD_COUNT = 0x0080, /* from GFX10.3 on */
    DEPCTR_NO_WAIT = 0xff9f
};

/* Of a VOPD pair, `inst` is the first and the answer is for both. `previous` may be null. */
uint64_t finish_traits(const isa_launch *launch, bool strict, const isa_inst *inst,
                       const isa_inst *previous);

static inline uint64_t finish_traits_of_sources(const isa_inst *valu)
{
    const isa_operand *srcs = valu->srcs;
    bool reads_sgpr = (srcs[0].reg <= ISA_M0) | (srcs[1].reg <= ISA_M0) | (srcs[2].reg <= ISA_M0);
    return reads_sgpr ? TRAIT(VALU_READS_SGPR) : 0;
}

/* The same for a plain opcode, unless it is DPP or paired. */
static inline uint64_t finish_plain_traits(const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    return TRAIT(ANY) | TRAIT(VALU) | TRAIT(WORKING_VALU) | finish_traits_of_sources(inst) |
           (info->cycle_class == ISA_CLASS_TRANS ? TRAIT(TRANS) : 0) |
           (info->format == ISA_VINTRP ? TRAIT(INTERPOLATION) | TRAIT(INDEXES_BY_M0) : 0);
}

typedef enum finish_role {
    ROLE_NONE,
    ROLE_READS,
    ROLE_WRITES,
    ROLE_USES,         /* reads or writes */
    ROLE_NAMED_WRITES, /* without the EXEC of a saveexec */
    ROLE_READ_PAIRS,   /* the aligned SGPR pairs that it reads from */
    ROLE_REWRITES,     /* the SGPRs that it writes among those */
    ROLE_EVERY_SGPR,
    ROLE_SOURCE_0,
    ROLE_SOURCE_1,
    ROLE_LANE_MASK,
    ROLE_STORE_DATA,
    ROLE_FACTORS, /* of a matrix product: A, B and a sparse index */
    ROLE_ACCUMULATOR,
    ROLE_HARDWARE_REGISTER /* of s_setreg or s_getreg, as if it were the SGPR of that number */
} finish_role;

typedef struct register_set {
    scalar_set scalars;
    uint32_t vector_count;
    isa_operand vectors[24];
} register_set;

void finish_registers(const isa_launch *launch, const isa_inst *inst, finish_role role,
                      register_set *out);

#endif
