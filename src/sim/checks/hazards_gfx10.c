/* The hazards of GFX10, nearly all of which GFX10.3 has fixed. */
#include "sim/machine.h"

static bool is_counter_wait(const sim_inst *inst)
{
    return inst->execute == sim_execute_wait && inst->isa[0].op != s_waitcnt_depctr;
}

static void check_float_atomic(sim_wave *wave, const sim_inst *inst)
{
    sim_hazards *h = &wave->hazards;
    sim_moment *atomic = &h->open.float_atomic;
    if (inst->isa[0].op == s_denorm_mode && atomic->inst && h->clock - atomic->time < 3)
        sim_report_hazard(wave, atomic->inst, "s_denorm_mode follows a float atomic",
                          "3 wait states");
    h->clock += sim_wait_states(wave, inst);
    if (inst->unit == SIM_VALU || is_counter_wait(inst))
        atomic->inst = NULL;
    else if (inst->unit == SIM_VMEM && inst->access.atomic && inst->access.number == SIM_FLOAT)
        *atomic = (sim_moment){inst, h->clock};
}

static void add_reads(sim_sgpr_set *set, const sim_inst *inst)
{
    SIM_EACH_READ (reg, inst)
        sim_set_add(set, reg);
}

/* LLVM lets an instruction change EXEC if it does not name it. */
static bool writes_any(const sim_inst *inst, const sim_sgpr_set *set)
{
    SIM_EACH_WRITE (reg, inst)
        if (sim_set_has(set, reg) && !(sim_is_exec(reg) && inst->properties & ISA_WRITES_EXEC))
            return true;
    return false;
}

static void check_vmem_to_scalar_write(sim_wave *wave, const sim_inst *inst)
{
    sim_sgpr_set *read = wave->hazards.open.read_by_queue;
    if (inst->unit == SIM_VMEM || inst->unit == SIM_DS) {
        add_reads(&read[inst->unit == SIM_DS ? SIM_LDS_QUEUE : sim_vector_queue(wave, inst)], inst);
        return;
    }
    bool ends_all = inst->unit == SIM_VALU || sim_explicit_alu_waits(inst) & SIM_WAIT_VM_VSRC;
    for (unsigned id = SIM_LOAD_QUEUE; id <= SIM_SAMPLE_QUEUE; id++) {
        if (ends_all || (is_counter_wait(inst) && sim_wait_drains(wave, inst->isa, id)))
            read[id] = (sim_sgpr_set){{0}};
        else if (writes_any(inst, &read[id]))
            sim_report_hazard(wave, NULL, "a memory access has yet to read the overwritten SGPR",
                              "a VALU instruction or a wait for vm_vsrc(0)");
    }
}

static void check_smem_to_vector_write(sim_wave *wave, const sim_inst *inst)
{
    sim_sgpr_set *read = &wave->hazards.open.read_by_smem;
    if (inst->unit == SIM_SMEM)
        add_reads(read, inst);
    else if (inst->unit == SIM_VALU && writes_any(inst, read))
        sim_report_hazard(wave, NULL, "a scalar load has yet to read the SGPR that a VALU writes",
                          "s_mov_b32 null, 0");
    else if (is_counter_wait(inst) ? sim_wait_drains(wave, inst->isa, SIM_SCALAR_QUEUE)
                                   : inst->unit == SIM_SALU && inst->format != ISA_SOPP)
        *read = (sim_sgpr_set){{0}};
}

static void check_exec_write_after_read(sim_wave *wave, const sim_inst *inst)
{
    const sim_inst **reader = &wave->hazards.open.exec_read;
    if (inst->unit == SIM_SALU && inst->format != ISA_SOPP && sim_reads_register(inst, ISA_EXEC))
        *reader = inst;
    if (sim_explicit_alu_waits(inst) & SIM_WAIT_SA_SDST)
        *reader = NULL;
    if (inst->unit != SIM_VALU || !*reader)
        return;
    if (sim_writes_exec(inst))
        sim_report_hazard(wave, *reader, "a VALU writes EXEC while a SALU still reads it",
                          "a wait for sa_sdst(0)");
    const isa_operand *defs = inst->isa[0].defs;
    if (sim_is_scalar(defs[0].reg) || sim_is_scalar(defs[1].reg))
        *reader = NULL;
}

static void check_lds_branch_vmem(sim_wave *wave, const sim_inst *inst)
{
    struct sim_open_hazards *open = &wave->hazards.open;
    if (inst->unit == SIM_DS || (inst->unit == SIM_VMEM && inst->format != ISA_FLAT)) {
        if (open->before_branch && open->before_branch->unit != inst->unit)
            sim_report_hazard(wave, open->before_branch,
                              "a branch lies between an LDS and a vector memory access",
                              "s_waitcnt_vscnt null, 0");
        open->lds_or_vmem = inst;
        open->before_branch = NULL;
    } else if (inst->properties & ISA_BRANCH) {
        open->before_branch = open->lds_or_vmem;
    } else if (inst->isa[0].op == s_waitcnt_vscnt && !inst->isa[0].mods.imm) {
        open->lds_or_vmem = open->before_branch = NULL;
    }
}

void sim_check_gfx10_hazards(sim_wave *wave, const sim_inst *inst)
{
    check_float_atomic(wave, inst);
    if (wave->chip->generation != GFX10_1)
        return;
    check_vmem_to_scalar_write(wave, inst);
    check_smem_to_vector_write(wave, inst);
    check_exec_write_after_read(wave, inst);
    check_lds_branch_vmem(wave, inst);
    if (inst->unit == SIM_VALU)
        sim_check_cmpx_to_permlane(wave, inst);
    if (inst->properties & ISA_BRANCH && inst->isa[0].mods.imm == 0x3f)
        sim_report_hazard(wave, NULL, "a branch by 0x3f goes astray", "an s_nop after it");
}
