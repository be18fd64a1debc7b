/* The hazards of a parameter load, from GFX11 on: it writes its VGPR without waiting for earlier
 * instructions that use it. Only pixel waves are followed. */
#include "sim/registers.h"

static bool uses(const sim_inst *inst, unsigned wanted)
{
    SIM_EACH_REGISTER (reg, inst, 0, inst->register_count)
        if (reg == wanted)
            return true;
    return false;
}

/* Transcendentals finish out of order, so with one about only a wait for all will do. */
static void check_load(sim_wave *wave, const sim_inst *load)
{
    static const char rule[] = "a parameter load overwrites a VGPR that is still in use";
    const sim_vgpr_users *users = &wave->hazards.open.vgpr_users;
    unsigned reg = load->isa[0].defs[0].reg, allowed = load->isa[0].mods.valu.interp.wait_vdst;
    bool has_trans = false;
    for (unsigned age = 0; allowed && age < MIN(users->valu_count, SIM_VALU_DEPTH); age++) {
        const sim_inst *user = users->valus[(users->valu_count - 1 - age) % SIM_VALU_DEPTH];
        has_trans |= user->is_trans;
        if ((has_trans || age < allowed) && uses(user, reg))
            sim_report_hazard(wave, user, rule, "a smaller wait for va_vdst");
    }
    for (unsigned i = 0; i < users->access_count; i++)
        if (uses(users->accesses[i], reg))
            sim_report_hazard(wave, users->accesses[i], rule, "a wait for vm_vsrc(0)");
}

static void forget_finished_accesses(sim_wave *wave, const sim_inst *wait)
{
    sim_vgpr_users *users = &wave->hazards.open.vgpr_users;
    unsigned kept = 0;
    for (unsigned i = 0; i < users->access_count; i++) {
        const sim_inst *access = users->accesses[i];
        sim_queue_id id = access->unit == SIM_DS ? SIM_LDS_QUEUE : sim_vector_queue(wave, access);
        if (!sim_wait_drains(wave, wait->isa, id))
            users->accesses[kept++] = access;
    }
    users->access_count = kept;
}

void sim_check_parameter_hazards(sim_wave *wave, const sim_inst *inst)
{
    sim_vgpr_users *users = &wave->hazards.open.vgpr_users;
    const isa_inst *isa = inst->isa;
    unsigned waits = sim_explicit_alu_waits(inst);
    if (inst->format == ISA_LDSDIR) {
        if (wave->chip->generation >= GFX12 && !isa->mods.valu.interp.wait_vsrc)
            users->access_count = 0;
        check_load(wave, inst);
        waits = isa->mods.valu.interp.wait_vdst ? 0 : SIM_WAIT_VA_VDST;
    } else if (inst->format == ISA_EXP) {
        waits = SIM_WAIT_VA_VDST | SIM_WAIT_VM_VSRC;
    } else if (inst->unit == SIM_VALU) {
        users->valus[users->valu_count++ % SIM_VALU_DEPTH] = inst;
        waits = SIM_WAIT_VM_VSRC;
    } else if (inst->unit == SIM_VMEM || inst->unit == SIM_DS) {
        if (users->access_count < COUNT_OF(users->accesses))
            users->accesses[users->access_count++] = inst;
        waits = SIM_WAIT_VA_VDST;
    } else if (users->access_count && sim_is_wait(isa->op)) {
        forget_finished_accesses(wave, inst);
    }
    if (waits & SIM_WAIT_VA_VDST)
        users->valu_count = 0;
    if (waits & SIM_WAIT_VM_VSRC)
        users->access_count = 0;
    sim_check_gfx11_hazards(wave, inst);
}
