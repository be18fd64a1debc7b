/* What the generations' hazard checks have in common. */
#include "sim/draw/draw.h"

/* Longer than any rule looks back. */
enum { AGE_OF_PREVIOUS_WAVE = 64 };

static void check_nothing(sim_wave *wave, const sim_inst *inst)
{
    (void)wave, (void)inst;
}

void sim_reset_hazards(sim_wave *wave)
{
    sim_hazards *h = &wave->hazards;
    const sim_stage *stage = wave->core->job->stage;
    if (wave->core->job->dispatch.skipped_checks & WAVEC_SIM_SKIP_HAZARDS)
        h->check = check_nothing;
    else if (wave->chip->generation >= GFX11)
        h->check =
            stage && stage->id == SIM_PS ? sim_check_parameter_hazards : sim_check_gfx11_hazards;
    else if (wave->chip->generation >= GFX10_1)
        h->check = sim_check_gfx10_hazards;
    else
        h->check = sim_check_wait_states;
    h->previous = NULL;
    h->drained_at = h->clock += AGE_OF_PREVIOUS_WAVE;
    h->salu_drained_at = h->salu_clock += AGE_OF_PREVIOUS_WAVE;
    h->open = (struct sim_open_hazards){0};
}

void sim_report_hazard(sim_wave *wave, const sim_inst *producer, const char *rule, const char *cure)
{
    sim_fault(wave, WAVEC_SIM_HAZARD, SIM_WHOLE_WAVE, "hazard%s%s: %s; it needs %s",
              producer ? " after " : "", producer ? sim_inst_text(wave, producer) : "", rule, cure);
}

unsigned sim_explicit_alu_waits(const sim_inst *inst)
{
    static const uint16_t fields[] = {SIM_WAIT_SA_SDST, SIM_WAIT_VA_VCC, SIM_WAIT_VM_VSRC,
                                      SIM_WAIT_VA_SDST, SIM_WAIT_VA_VDST};
    if (inst->isa[0].op != s_waitcnt_depctr)
        return 0;
    unsigned waits = 0;
    for (unsigned i = 0; i < COUNT_OF(fields); i++)
        waits |= inst->isa[0].mods.imm & fields[i] ? 0 : fields[i];
    return waits;
}

unsigned sim_wait_states(const sim_wave *wave, const sim_inst *inst)
{
    if (inst->isa[0].op != s_nop)
        return 1;
    return 1 + (inst->isa[0].mods.imm & (wave->chip->generation >= GFX8 ? 15 : 7));
}

void sim_check_cmpx_to_permlane(sim_wave *wave, const sim_inst *inst)
{
    const sim_inst **cmpx = &wave->hazards.open.cmpx;
    isa_op op = inst->isa[0].op;
    if (*cmpx && inst->properties & ISA_PERMLANE)
        sim_report_hazard(wave, *cmpx, "v_permlane follows a compare that wrote EXEC",
                          "another VALU instruction in between");
    if (inst->format == ISA_VOPC && sim_writes_exec(inst))
        *cmpx = inst;
    else if (op != v_nop || wave->chip->generation >= GFX11)
        *cmpx = NULL;
}
