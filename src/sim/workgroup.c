/* Runs a workgroup's waves in turns, and holds them at barriers. */
#include "sim/memory/delay.h"
#include "sim/registers.h"
#include "sim/trap.h"

#include <inttypes.h>

/* A turn ends even without a barrier, so that a wave that polls memory lets the others on. */
enum { TURN_LENGTH = 4096 };

/* As in hardware, a wave that has ended no longer counts. */
static void complete_barrier_if_full(sim_core *core)
{
    sim_wave *waves = core->waves, *end = waves + core->job->wave_count;
    bool is_awaited = false;
    for (const sim_wave *wave = waves; wave < end; wave++) {
        if (wave->state != SIM_ENDED && !wave->has_signalled)
            return;
        is_awaited |= wave->state != SIM_ENDED;
    }
    if (!is_awaited)
        return;

    sim_forget_lds_accesses(core);
    for (sim_wave *wave = waves; wave < end; wave++) {
        wave->has_signalled = false;
        if (wave->state == SIM_AT_BARRIER)
            wave->state = SIM_RUNNING;
        else
            wave->barriers_to_pass++;
    }
}

bool sim_signal_barrier(sim_wave *wave)
{
    sim_core *core = wave->core;
    if (core->job->wave_count == 1)
        return true;
    if (wave->has_signalled)
        sim_fault(wave, WAVEC_SIM_DEADLOCK, SIM_WHOLE_WAVE,
                  "signals the barrier again before it has completed");
    bool is_first = true;
    for (uint32_t i = 0; i < core->job->wave_count; i++)
        is_first &= !core->waves[i].has_signalled;
    wave->has_signalled = true;
    complete_barrier_if_full(core);
    return is_first;
}

void sim_wait_at_barrier(sim_wave *wave)
{
    if (wave->barriers_to_pass)
        wave->barriers_to_pass--;
    else if (wave->core->job->wave_count > 1)
        wave->state = SIM_AT_BARRIER;
}

void sim_end_wave(sim_wave *wave)
{
    sim_wait_for_everything(wave);
    wave->state = SIM_ENDED;
    complete_barrier_if_full(wave->core);
}

static void run_turn(sim_wave *wave, uint64_t length)
{
    const wavec_sim_dispatch *dispatch = &wave->core->job->dispatch;
    uint64_t *executed = &wave->core->report.instructions;
    for (; length && wave->state == SIM_RUNNING; length--, ++*executed) {
        sim_inst *inst = wave->next;
        wave->inst = inst;
        if (!inst->execute)
            sim_decode(wave, inst);
        wave->next = inst->next;

        sim_check_waits(wave, &wave->waits, inst);
        wave->hazards.check(wave, inst);
        if (dispatch->trace)
            sim_execute_traced(wave, inst);
        else
            inst->execute(wave, inst);
    }
}

/* A memory violation ends the turn. */
static void run_turn_with_handler(sim_wave *wave, uint64_t length)
{
    jmp_buf point;
    wave->core->violation_point = &point;
    if (!setjmp(point))
        run_turn(wave, length);
    wave->core->violation_point = NULL;
}

/* The first wave from `start` on, round the ring, that is in this state. */
static sim_wave *find_wave(sim_core *core, uint32_t start, sim_wave_state state)
{
    uint32_t count = core->job->wave_count;
    for (uint32_t i = start; i < start + count; i++)
        if (core->waves[i % count].state == state)
            return &core->waves[i % count];
    return NULL;
}

void sim_run_workgroup(sim_core *core)
{
    const sim_job *job = core->job;
    uint64_t first = core->report.instructions, budget = job->dispatch.instruction_budget;
    uint64_t length = TURN_LENGTH;
    for (uint32_t start = 0; core->group_index < job->group_limit;) {
        if (job->dispatch.seed) {
            uint64_t random = sim_random(&core->random);
            start = (uint32_t)random % job->wave_count;
            length = (uint64_t)1 << (random >> 32) % 10;
            sim_complete_random_store(core);
        }
        sim_wave *wave = find_wave(core, start, SIM_RUNNING);
        if (!wave) {
            wave = find_wave(core, 0, SIM_AT_BARRIER);
            if (wave)
                sim_fault(wave, WAVEC_SIM_DEADLOCK, SIM_WHOLE_WAVE,
                          "every wave waits at a barrier that not all have signalled");
            return;
        }
        uint64_t left = budget - (core->report.instructions - first);
        if (!left)
            sim_fault(wave, WAVEC_SIM_OUT_OF_BUDGET, SIM_WHOLE_WAVE,
                      "the workgroup is still running after its budget of %" PRIu64 " instructions",
                      budget);
        (sim_has_trap_handler(job) ? run_turn_with_handler : run_turn)(wave, MIN(length, left));
        start = wave->index + 1;
    }
}
