#include "sim/registers.h"

enum { SHARED_BASE = 235, SHARED_LIMIT, PRIVATE_BASE, PRIVATE_LIMIT };

uint64_t sim_read_special(sim_wave *wave, isa_operand operand)
{
    uint64_t value;
    switch (operand.reg) {
    case ISA_NULL: return 0;
    case ISA_SCC: return wave->scc;
    case ISA_VCCZ: return !sim_lane_mask(wave, ISA_VCC);
    case ISA_EXECZ: return !sim_exec(wave);
    case ISA_FLAT_SCRATCH: value = sim_join(wave->flat_scratch[0], wave->flat_scratch[1]); break;
    case ISA_FLAT_SCRATCH + 1: return wave->flat_scratch[1];
    case ISA_TMA: value = wave->core->job->dispatch.trap_memory_address; break;
    case ISA_TMA + 1: return wave->core->job->dispatch.trap_memory_address >> 32;
    case SHARED_BASE: value = sim_join(0, WAVEC_SIM_SHARED_APERTURE); break;
    case SHARED_LIMIT: value = sim_join(UINT32_MAX, WAVEC_SIM_SHARED_APERTURE); break;
    case PRIVATE_BASE: value = sim_join(0, WAVEC_SIM_PRIVATE_APERTURE); break;
    case PRIVATE_LIMIT: value = sim_join(UINT32_MAX, WAVEC_SIM_PRIVATE_APERTURE); break;
    default:
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE, "a source is not simulated");
    }
    return operand.dwords > 1 ? value : (uint32_t)value;
}

void sim_write_special(sim_wave *wave, isa_operand operand, uint64_t value)
{
    switch (operand.reg) {
    case ISA_NULL: break;
    case ISA_SCC: wave->scc = value & 1; break;
    case ISA_FLAT_SCRATCH:
        wave->flat_scratch[0] = (uint32_t)value;
        if (operand.dwords > 1)
            wave->flat_scratch[1] = (uint32_t)(value >> 32);
        break;
    case ISA_FLAT_SCRATCH + 1: wave->flat_scratch[1] = (uint32_t)value; break;
    default:
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE,
                  "the destination is not simulated");
    }
}
