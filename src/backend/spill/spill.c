/* Bring the demand for registers within the budget. */
#include "backend/backend.h"
#include "backend/liveness.h"

void backend_spill(mir_program *program)
{
    if (!program->liveness)
        backend_find_liveness(program);
    program->budget = backend_register_limit(program);
    mir_demand peak = program->liveness->peak;
    if (!demand_fits(peak, program->budget))
        fail_with(program->arena->failure, WAVEC_UNSUPPORTED,
                  "the shader needs %d SGPRs and %d VGPRs, which takes spilling", peak.sgprs,
                  peak.vgprs);
    program->before_scheduling = (isa_register_count){(uint16_t)peak.sgprs, (uint16_t)peak.vgprs};
}
