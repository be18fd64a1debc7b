#include "sim/trap.h"

#include "isa/trap.h"
#include "sim/registers.h"

enum { RSRC2_TRAP_PRESENT = 1 << 6 };

const char *sim_check_trap_addresses(const sim_job *job)
{
    const wavec_sim_dispatch *dispatch = &job->dispatch;
    if (dispatch->trap_handler_address && !isa_knows_traps(job->chip))
        return "trap handlers are not simulated on this chip";
    if ((dispatch->trap_handler_address | dispatch->trap_memory_address) % 256)
        return "the addresses of a trap handler and its memory must be multiples of 256";
    return NULL;
}

bool sim_has_trap_handler(const sim_job *job)
{
    const wavec_sim_dispatch *dispatch = &job->dispatch;
    return dispatch->trap_handler_address &&
           (dispatch->rsrc2 & RSRC2_TRAP_PRESENT || dispatch->packet_address ||
            job->chip->generation >= GFX12);
}

/* Accesses in flight stay so. The way there is long enough for any hazard to pass. */
static void enter_handler(sim_wave *wave, uint32_t id)
{
    isa_trap_registers registers = isa_trap_registers_of(wave->chip);
    uint64_t address = wave->inst->address & low_bits(48);

    wave->sgprs[ISA_TTMP0] = (uint32_t)address;
    wave->sgprs[ISA_TTMP0 + 1] =
        (uint32_t)(address >> 32 | (id & low_bits(registers.id_bits)) << registers.id_shift);
    wave->is_in_trap = true;
    wave->next = sim_inst_at(wave, wave->core->job->dispatch.trap_handler_address);
    sim_reset_hazards(wave);
}

void sim_execute_trap(sim_wave *wave, const sim_inst *inst)
{
    if (!sim_has_trap_handler(wave->core->job) || wave->is_in_trap)
        sim_fault(wave, WAVEC_SIM_TRAP, SIM_WHOLE_WAVE, "the wave trapped");
    enter_handler(wave, inst->isa[0].mods.imm);
}

void sim_return_from_trap(sim_wave *wave, const sim_inst *inst)
{
    if (!wave->is_in_trap)
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE,
                  "the wave is in no trap handler");
    wave->is_in_trap = false;
    wave->next = sim_inst_at(wave, sim_source(wave, inst, 0));
}

void sim_raise_violation(sim_wave *wave)
{
    if (!wave->core->violation_point || wave->is_in_trap)
        return;
    wave->has_violated = true;
    enter_handler(wave, 0);
    longjmp(*wave->core->violation_point, 1);
}

static uint32_t describe_allocation(const sim_job *job, isa_trap_registers registers)
{
    uint32_t sixteens = job->chip->physical_sgprs ? div_round_up(job->sgpr_count, 16) : 1;
    return (job->vgpr_count / 4 - 1) << registers.vgpr_shift | (sixteens - 1)
                                                                   << ISA_SGPR_ALLOCATION_SHIFT;
}

bool sim_read_trap_register(const sim_wave *wave, unsigned id, uint32_t *value)
{
    const sim_job *job = wave->core->job;
    isa_trap_registers registers = isa_trap_registers_of(wave->chip);
    bool has_tma = wave->chip->generation >= GFX9 && wave->chip->generation < GFX11;

    if (!isa_knows_traps(wave->chip))
        return false;
    if (id == registers.status)
        *value = (uint32_t)wave->scc << registers.scc_bit;
    else if (id == registers.trap_status)
        *value = (uint32_t)wave->has_violated << registers.violation_bit;
    else if (id == ISA_HWREG_GPR_ALLOC)
        *value = describe_allocation(job, registers);
    else if (has_tma && id - ISA_HWREG_TMA < 2)
        *value = (uint32_t)(job->dispatch.trap_memory_address >> (id == ISA_HWREG_TMA ? 8 : 40));
    else
        return false;
    return true;
}
