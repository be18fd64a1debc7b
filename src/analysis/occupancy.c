/* What keeps more waves off a SIMD. */
#include "analysis/report.h"

enum { BY_VGPRS = 1, BY_SGPRS = 2, BY_LDS = 4 };

/* The waves that would fit if only some of the resources were needed. */
static unsigned count_waves(const code_program *code, unsigned resources)
{
    isa_launch launch = code->launch;
    launch.lds_bytes = resources & BY_LDS ? launch.lds_bytes : 0;
    isa_register_count used = {resources & BY_SGPRS ? code->registers.sgprs : 0,
                               resources & BY_VGPRS ? code->registers.vgprs : 0};
    return isa_waves_per_simd(&launch, used);
}

static const char *name_limit(const code_program *code, unsigned waves)
{
    static const char *const names[] = {
        "the workgroup size",
        "VGPRs",
        "SGPRs",
        "VGPRs and SGPRs",
        "LDS",
        "VGPRs and LDS",
        "SGPRs and LDS",
        "VGPRs, SGPRs and LDS",
    };
    if (waves >= code->launch.chip->max_waves_per_simd)
        return NULL;
    unsigned limits = 0;
    for (unsigned resource = BY_VGPRS; resource <= BY_LDS; resource *= 2) {
        if (waves < count_waves(code, 0) && count_waves(code, resource) == waves)
            limits |= resource;
    }
    return names[limits];
}

void analysis_explain_occupancy(const code_program *code, wavec_analysis *analysis)
{
    const isa_launch *launch = &code->launch;
    isa_register_count used = code->registers;
    unsigned waves = isa_waves_per_simd(launch, used);
    analysis->occupancy_limit = name_limit(code, waves);

    /* Waves come in whole workgroups, so the next step may be more than one. */
    for (unsigned wanted = waves + 1; wanted <= launch->chip->max_waves_per_simd; wanted++) {
        isa_register_count budget = isa_register_budget(launch, wanted);
        isa_register_count fewer = {MIN(used.sgprs, budget.sgprs), MIN(used.vgprs, budget.vgprs)};
        unsigned reached = isa_waves_per_simd(launch, fewer);
        if (reached > waves) {
            analysis->sgprs_to_save = used.sgprs - fewer.sgprs;
            analysis->vgprs_to_save = used.vgprs - fewer.vgprs;
            analysis->gained_waves = reached - waves;
            return;
        }
    }
}
