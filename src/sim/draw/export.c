/* Exports and messages, on their way from a wave to the stage that launched it. */
#include "sim/draw/draw.h"

static sim_export_kind kind_of(unsigned target)
{
    if (target >= SIM_TARGET_PARAMETER)
        return SIM_PARAMETER_EXPORT;
    if (target >= SIM_TARGET_PRIMITIVE)
        return target == SIM_TARGET_PRIMITIVE ? SIM_PRIMITIVE_EXPORT : SIM_DUAL_SOURCE_EXPORT;
    return target >= SIM_TARGET_POSITION ? SIM_POSITION_EXPORT : SIM_PIXEL_EXPORT;
}

static void execute_export(sim_wave *wave, const sim_inst *inst)
{
    const sim_stage *stage = wave->core->job->stage;
    const isa_inst *isa = inst->isa;
    if (!stage || !stage->receive_export)
        sim_fault(wave, WAVEC_SIM_BAD_EXPORT, SIM_WHOLE_WAVE, "this stage cannot export");
    sim_export sent = {.mods = isa->mods.exp, .lanes = sim_exec(wave)};
    for (unsigned slot = 0; slot < 4; slot++)
        if (isa->srcs[slot].reg != ISA_NONE)
            sent.sources[slot] = sim_lanes(wave, isa->srcs[slot].reg);
    stage->receive_export(wave, &sent);
    sim_begin_export_event(wave, kind_of(sent.mods.target), isa_reg(ISA_NONE, 0));
}

void sim_prepare_export(sim_inst *inst)
{
    if (!inst->isa[0].mods.exp.row)
        inst->execute = execute_export;
}

void sim_refuse_message(sim_wave *wave)
{
    sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE,
              "this message is not simulated in this stage");
}

void sim_send_to_stage(sim_wave *wave, uint32_t message)
{
    const sim_stage *stage = wave->core->job->stage;
    if (!stage || !stage->receive_message)
        sim_refuse_message(wave);
    stage->receive_message(wave, message);
}

void sim_leave_stage(sim_wave *wave)
{
    const sim_stage *stage = wave->core->job->stage;
    if (stage->receive_end)
        stage->receive_end(wave);
}
