/* A draw from its call to its report. */
#include "sim/draw/geometry.h"

#include "base/sized.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool sim_find_register(const sim_draw *draw, isa_register first, unsigned index, uint32_t *value)
{
    uint32_t address = isa_register_address(draw->chip, first);
    for (uint32_t i = draw->state.register_count; address && i--;) {
        if (draw->state.registers[i].address == address + 4 * index) {
            *value = draw->state.registers[i].value;
            return true;
        }
    }
    return false;
}

void sim_stop_draw(sim_draw *draw, wavec_sim_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(draw->report.message, sizeof draw->report.message, format, arguments);
    va_end(arguments);
    draw->status = status;
    longjmp(draw->failure.unwind, 1);
}

uint8_t *sim_draw_memory(sim_draw *draw, const char *what, uint64_t address, uint64_t bytes,
                         bool writes)
{
    address = sim_virtual_address(address);
    const sim_mapping *mapping = sim_find_mapping(draw->device, address);
    if (!mapping || !mapping->memory || !sim_mapping_holds(mapping, address, bytes) ||
        (writes && mapping->read_only))
        sim_stop_draw(draw, WAVEC_SIM_BAD_ADDRESS,
                      "%s: the %" PRIu64 " bytes at 0x%" PRIx64 " are not mapped%s", what, bytes,
                      address, writes ? " for writing" : "");
    return mapping->memory + (address - mapping->address);
}

static void copy_state(sim_draw *draw, const wavec_sim_draw *state)
{
    if (!draw->device || !state)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT, "the device or the draw is null");
    sized_outcome outcome = sized_read(&draw->state, sizeof draw->state, state);
    if (outcome != SIZED_OK)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT, "%s",
                      outcome == SIZED_UNSET ? "the draw's size field is not set"
                                             : "the draw uses a field that this version lacks");
    if (draw->state.skipped_checks & ~(uint32_t)SIM_SKIPPABLE_CHECKS)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT, "a skipped check is unknown");
    if (draw->state.register_count && !draw->state.registers)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT, "the draw's registers are null");
    if (!draw->state.instruction_budget)
        draw->state.instruction_budget = SIM_DEFAULT_BUDGET;

    draw->chip = draw->device->chip;
    for (unsigned reg = 0; reg < ISA_LAUNCH_REGISTER_COUNT; reg++)
        sim_find_register(draw, reg, 0, &draw->registers[reg]);
}

static void run_until_fault(sim_draw *draw, const wavec_sim_draw *state)
{
    if (setjmp(draw->failure.unwind))
        return;
    copy_state(draw, state);
    if (!draw->state.discards_primitives)
        sim_begin_raster(draw);
    sim_run_geometry(draw);
    if (!draw->state.discards_primitives)
        sim_end_raster(draw);
    draw->status = WAVEC_SIM_OK;
}

static void close_stages(sim_draw *draw)
{
    uint64_t instructions = 0;
    for (unsigned id = 0; id < SIM_STAGE_COUNT; id++) {
        if (!draw->stages[id])
            continue;
        sim_core *core = &draw->stages[id]->core;
        instructions += core->report.instructions;
        if (core->status) {
            draw->status = core->status;
            draw->report = core->report;
        }
        arena_destroy(&core->scratch_arena);
        arena_destroy(&core->arena);
    }
    draw->report.instructions = instructions;
}

wavec_sim_status wavec_sim_run_draw(wavec_sim *device, const wavec_sim_draw *draw,
                                    wavec_sim_report *report)
{
    /* Only an arena unwinds without saying why. */
    sim_draw run = {
        .device = device, .status = WAVEC_SIM_OUT_OF_MEMORY, .report.lane = SIM_WHOLE_WAVE};
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    arena_init(&run.arena, NULL, &run.failure);

    run_until_fault(&run, draw);

    close_stages(&run);
    arena_destroy(&run.arena);
    fesetenv(&callers);
    if (run.status == WAVEC_SIM_OUT_OF_MEMORY)
        snprintf(run.report.message, sizeof run.report.message, "out of memory");
    sized_write(report, &run.report, sizeof run.report);
    return run.status;
}
