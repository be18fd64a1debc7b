/* What a run tells its caller: the fault that stopped it, and the trace. */
#include "isa/code.h"
#include "sim/registers.h"
#include "sim/trap.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

const char *sim_register_name(const sim_wave *wave, unsigned reg)
{
    switch (reg) {
    case ISA_VCC: return "vcc_lo";
    case ISA_VCC_HI: return "vcc_hi";
    case ISA_M0: return "m0";
    case ISA_EXEC: return "exec_lo";
    case ISA_EXEC_HI: return "exec_hi";
    case ISA_SCC: return "scc";
    case ISA_FLAT_SCRATCH: return "flat_scratch_lo";
    case ISA_FLAT_SCRATCH + 1: return "flat_scratch_hi";
    default: break;
    }
    text name = {.arena = &wave->core->scratch_arena};
    if (sim_is_vector(reg))
        text_printf(&name, "%c%u", reg < ISA_AGPR0 ? 'v' : 'a', reg % 256);
    else if (reg >= ISA_TTMP0)
        text_printf(&name, "ttmp%u", reg - ISA_TTMP0);
    else
        text_printf(&name, "s%u", reg);
    return text_string(&name);
}

const char *sim_inst_text(const sim_wave *wave, const sim_inst *inst)
{
    text out = {.arena = &wave->core->scratch_arena};
    text_printf(&out, "0x%" PRIx64, inst->address);
    if (inst->bytes) {
        text_append(&out, " `");
        isa_print(wave->chip, wave->size, inst->isa, &out);
        text_append(&out, "`");
    }
    return text_string(&out);
}

static void name_wave(const sim_wave *wave, text *out)
{
    const uint32_t *group = wave->core->group;
    const sim_job *job = wave->core->job;
    if (job->stage)
        text_printf(out, "%s group %u wave %u", job->stage_name, group[0], wave->index);
    else
        text_printf(out, "workgroup %u,%u,%u wave %u", group[0], group[1], group[2], wave->index);
}

void sim_fault(sim_wave *wave, wavec_sim_status status, int lane, const char *format, ...)
{
    sim_core *core = wave->core;
    wavec_sim_report *report = &core->report;
    char cause[sizeof report->message];
    va_list arguments;

    if (status == WAVEC_SIM_BAD_ADDRESS)
        sim_raise_violation(wave);
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    text line = {.arena = &core->scratch_arena};
    name_wave(wave, &line);
    if (lane != SIM_WHOLE_WAVE)
        text_printf(&line, " lane %d", lane);
    text_printf(&line, " at %s: %s", sim_inst_text(wave, wave->inst), cause);
    snprintf(report->message, sizeof report->message, "%s", text_string(&line));
    report->instruction_address = wave->inst->address;
    memcpy(report->group, core->group, sizeof report->group);
    report->wave = wave->index;
    report->lane = lane;
    core->status = status;
    longjmp(core->arena.failure->unwind, 1);
}

/* Returns how many values the register has: one, or one for each lane. */
static unsigned copy_register(sim_wave *wave, unsigned reg, sim_vgpr copy)
{
    if (!sim_is_vector(reg)) {
        copy[0] = (uint32_t)sim_read_scalar(wave, isa_reg(reg, 1), 0);
        return 1;
    }
    memcpy(copy, sim_lanes(wave, reg), wave->size * sizeof *copy);
    return wave->size;
}

/* A run of lanes that changed to one value is one item: v1[0-31]=0x0. */
static void describe_lanes(const uint32_t *before, const uint32_t *after, unsigned count, text *out)
{
    const char *separator = "";
    for (unsigned first = 0, end; first < count; first = end) {
        end = first + 1;
        if (before[first] == after[first])
            continue;
        while (end < count && after[end] == after[first] && before[end] != after[end])
            end++;
        text_printf(out, "%s[%u", separator, first);
        if (end - first > 1)
            text_printf(out, "-%u", end - 1);
        text_printf(out, "]=0x%x", after[first]);
        separator = ",";
    }
}

static void describe_change(sim_wave *wave, unsigned reg, const sim_vgpr before, text *out)
{
    sim_vgpr after;
    unsigned count = copy_register(wave, reg, after);
    if (!memcmp(before, after, count * sizeof *after))
        return;
    text_printf(out, " %s", sim_register_name(wave, reg));
    if (sim_is_vector(reg))
        describe_lanes(before, after, count, out);
    else
        text_printf(out, "=0x%x", after[0]);
}

void sim_execute_traced(sim_wave *wave, const sim_inst *inst)
{
    arena *scratch = &wave->core->scratch_arena;
    arena_mark mark = arena_save(scratch);
    sim_vgpr *before = ARENA_NEW(scratch, sim_vgpr, inst->register_count);
    SIM_EACH_WRITE (reg, inst)
        copy_register(wave, reg, before[reg_index]);

    inst->execute(wave, inst);

    text line = {.arena = scratch};
    name_wave(wave, &line);
    text_printf(&line, " at %s", sim_inst_text(wave, inst));
    SIM_EACH_WRITE (reg, inst)
        describe_change(wave, reg, before[reg_index], &line);
    const wavec_sim_dispatch *dispatch = &wave->core->job->dispatch;
    dispatch->trace(dispatch->trace_user, text_string(&line));
    arena_restore(scratch, mark);
}
