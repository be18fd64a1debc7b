/* What a wave has just done that the pipeline does not interlock.
 *
 * Hazards are followed along the path that the wave really takes. Where ACO and LLVM disagree on
 * a rule, only what both avoid is a fault. */
#ifndef WAVEC_SIM_CHECKS_HAZARDS_H
#define WAVEC_SIM_CHECKS_HAZARDS_H

#include "sim/checks/waits.h"

/* The fields of s_waitcnt_depctr. */
enum {
    SIM_WAIT_SA_SDST = 0x0001,
    SIM_WAIT_VA_VCC = 0x0002,
    SIM_WAIT_VM_VSRC = 0x001c,
    SIM_WAIT_VA_SDST = 0x0e00,
    SIM_WAIT_VA_VDST = 0xf000
};

/* An instruction, and when it ran by whichever clock a rule counts in. */
typedef struct sim_moment {
    const sim_inst *inst;
    uint64_t time;
} sim_moment;

enum { SIM_VALU_DEPTH = 15 };

/* The instructions that may not have finished with their VGPRs. */
typedef struct sim_vgpr_users {
    const sim_inst *valus[SIM_VALU_DEPTH], *accesses[16]; /* the former is a ring */
    unsigned valu_count, access_count;
} sim_vgpr_users;

typedef struct sim_hazards {
    void (*check)(sim_wave *wave, const sim_inst *inst); /* called before each instruction */
    const sim_inst *previous;

    /* Clocks run on from wave to wave, so that nothing large has to be cleared for a new one. */
    uint64_t clock; /* wait states up to GFX10, and VALU instructions from GFX11 on */
    uint64_t trans_clock, salu_clock, drained_at, salu_drained_at;

    struct sim_open_hazards {
        sim_moment setreg, wide_store, float_atomic, exec_write;
        const sim_inst *half_vcc_write, *cmpx, *exec_read, *lds_or_vmem, *before_branch, *wmma;
        sim_sgpr_set read_by_queue[SIM_QUEUE_COUNT], read_by_smem; /* GFX10.1 */
        sim_sgpr_set exposed, valu_rewrote, salu_rewrote;          /* GFX11 and GFX12 */
        sim_vgpr_users vgpr_users;
        uint64_t last_trans;
        unsigned ds_nops;
    } open;

    sim_moment writes[SIM_REGISTER_COUNT];       /* the last of each register */
    uint64_t trans_times[ISA_AGPR0 - ISA_VGPR0]; /* the trans clock at that write */
} sim_hazards;

void sim_reset_hazards(sim_wave *wave);

void sim_check_wait_states(sim_wave *wave, const sim_inst *inst);
void sim_check_gfx10_hazards(sim_wave *wave, const sim_inst *inst);
void sim_check_gfx11_hazards(sim_wave *wave, const sim_inst *inst);
void sim_check_parameter_hazards(sim_wave *wave, const sim_inst *inst); /* and those of GFX11 */

/* Fills in `scalars`, once the registers are listed. */
void sim_summarise_scalar_use(const isa_chip *chip, sim_inst *inst);

/* The rule that GFX10.1 shares with GFX11 and later. */
void sim_check_cmpx_to_permlane(sim_wave *wave, const sim_inst *inst);

/* The producer may be null. */
_Noreturn void sim_report_hazard(sim_wave *wave, const sim_inst *producer, const char *rule,
                                 const char *cure);

/* The fields of s_waitcnt_depctr that the instruction waits on until they are zero. */
unsigned sim_explicit_alu_waits(const sim_inst *inst);
unsigned sim_wait_states(const sim_wave *wave, const sim_inst *inst);

static inline bool sim_set_has(const sim_sgpr_set *set, unsigned reg)
{
    return reg <= ISA_EXEC_HI && set->words[reg / 64] >> reg % 64 & 1;
}

static inline bool sim_sets_meet(const sim_sgpr_set *a, const sim_sgpr_set *b)
{
    return (a->words[0] & b->words[0]) | (a->words[1] & b->words[1]);
}

static inline void sim_set_add(sim_sgpr_set *set, unsigned reg)
{
    if (reg <= ISA_EXEC_HI)
        set->words[reg / 64] |= (uint64_t)1 << reg % 64;
}

static inline void sim_set_remove(sim_sgpr_set *set, unsigned reg)
{
    set->words[reg / 64] &= ~((uint64_t)1 << reg % 64);
}

static inline bool sim_reads_register(const sim_inst *inst, unsigned wanted)
{
    SIM_EACH_READ (reg, inst)
        if (reg == wanted)
            return true;
    return false;
}

static inline bool sim_writes_exec(const sim_inst *inst)
{
    return inst->scalars.writes.words[1] >> ISA_EXEC % 64;
}

#endif
