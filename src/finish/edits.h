/* What the analyses find, as changes to a program. The compiler applies them; the checker reports
 * them, or writes them into the assembly. */
#ifndef WAVEC_FINISH_EDITS_H
#define WAVEC_FINISH_EDITS_H

#include "isa/code.h"
#include "isa/operands.h"

typedef struct finish_site {
    uint32_t block, index;
} finish_site;

typedef struct finish_rule {
    const char *name;
    const char *fault; /* completes "the instruction ..."; any "%s" is the register */
} finish_rule;

typedef struct finish_cause {
    const finish_rule *rule; /* null if the edit is not for safety */
    isa_operand reg;         /* no dwords if the rule is not about a register */
    uint32_t events;         /* of a wait: the kinds of access that it is for */
    uint8_t hazard_row;      /* of a cure */
} finish_cause;

typedef struct finish_options {
    /* Where ACO and LLVM differ, ask for what either needs instead of what both need. */
    bool strict;
    bool rewrites;      /* existing instructions may be changed or removed */
    bool optimises;     /* one wait may cover more than the next instruction needs */
    bool forces_waits;  /* every access finishes before the next instruction */
    bool fences;        /* a barrier also publishes the stores before it */
    bool doubts_flat;   /* flat accesses may go to the LDS even on GFX7 and GFX8 */
    bool xnack;         /* a faulting run of accesses is replayed */
    bool is_callee;     /* the code is a function that a kernel calls */
    bool callee_waits;  /* and its callers follow LLVM, which leaves their waits to it */
    bool spans_two_cus; /* a workgroup's waves may run on both halves of a WGP */

    /* Optional. May clear a conflict over a register that the analysis suspects. */
    bool (*confirms)(void *confirmer, finish_site consumer, const finish_cause *cause);
    void *confirmer;
} finish_options;

typedef enum finish_edit_kind { EDIT_INSERT, EDIT_REPLACE, EDIT_REMOVE } finish_edit_kind;

typedef struct finish_edit {
    uint32_t index; /* of the instruction that is preceded, replaced or removed */
    finish_edit_kind kind;
    finish_cause cause;
    isa_inst inst;
} finish_edit;

/* One block's edits, by rising index; insertions come before any other edit at their index. */
typedef ARRAY(finish_edit) finish_edits;

void finish_apply_edits(code_program *code, const finish_edits *by_block);

static inline const isa_inst *finish_inst_at(const code_program *code, finish_site site)
{
    return &code->blocks.items[site.block].insts.items[site.index];
}

static inline isa_inst finish_new_sopp(isa_op op, uint32_t imm)
{
    isa_inst inst = isa_new_inst(op);
    inst.mods.imm = imm;
    return inst;
}

/* How many isa_inst the hardware instruction at `inst` takes up. */
static inline uint32_t finish_issue_length(const isa_inst *inst)
{
    return inst->encoding == ISA_AS_VOPD_X ? 2 : 1;
}

#endif
