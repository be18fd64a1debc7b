#include "analysis/costs.h"

#include "finish/matrix_timing.h"

const char *const analysis_unit_names[ISA_UNIT_COUNT] = {
    [ISA_NO_UNIT] = "none",   [ISA_UNIT_SCALAR] = "scalar",        [ISA_UNIT_BRANCH] = "branch",
    [ISA_UNIT_VALU] = "VALU", [ISA_UNIT_COMPLEX] = "complex VALU", [ISA_UNIT_MATRIX] = "matrix",
    [ISA_UNIT_LDS] = "LDS",   [ISA_UNIT_EXPORT] = "export",        [ISA_UNIT_VMEM] = "VMEM",
};

analysis_cost analysis_find_cost(const isa_launch *launch, const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    isa_timer timer = isa_timer_for(launch);
    isa_timing timing = *isa_timing_of(&timer, inst->op);
    analysis_cost cost = {timing.latency, (uint8_t)isa_pass_count(&timer, inst),
                          .uses = {{timing.unit, timing.cost}}};
    if (timing.complex_cost)
        cost.uses[1] = (analysis_use){ISA_UNIT_COMPLEX, timing.complex_cost};
    if (info->format == ISA_DS && inst->mods.memory.gds)
        cost.uses[0].unit = ISA_UNIT_EXPORT;
    /* The matrix unit works on while the wave issues other instructions. The wait states that its
     * result needs are in the code, and so are counted there. */
    if (info->cycle_class == ISA_CLASS_MFMA)
        cost.uses[1] = (analysis_use){ISA_UNIT_MATRIX, 4 * finish_mfma_passes(launch->chip, inst)};
    return cost;
}

unsigned analysis_event_latency(finish_event event, const isa_inst *inst)
{
    switch (event) {
    case EVENT_MESSAGE:
    case EVENT_GDS_SOURCES:
    case EVENT_STORE_DATA: return 0;
    case EVENT_FLAT_LDS: return ISA_LDS_LATENCY;
    default: return isa_memory_latency(inst);
    }
}
