/* Spreads a dispatch's workgroups over host threads.
 *
 * Cores take workgroups in order from one counter. After a fault the earlier workgroups still
 * finish, so the fault that is reported is the first one, however many threads there are. */
#include "sim/machine.h"

#include "base/sized.h"

#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_THREADS = 256 };

/* With a seed, workgroups run in a rotated order, forwards or backwards. */
static void locate_group(sim_core *core)
{
    const sim_job *job = core->job;
    uint64_t seed = job->dispatch.seed, index = core->group_index;
    core->random = seed ^ index << 32;
    if (seed) {
        uint64_t shuffle = sim_random(&seed);
        index = (index + (shuffle >> 1) % job->group_total) % job->group_total;
        if (shuffle & 1)
            index = job->group_total - 1 - index;
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t count = job->dispatch.group_count[axis];
        core->group[axis] = job->dispatch.first_group[axis] + (uint32_t)(index % count);
        index /= count;
    }
}

static void run_workgroups(sim_core *core)
{
    sim_job *job = core->job;
    sim_allocate_waves(core);
    while ((core->group_index = job->next_group++) < job->group_limit) {
        locate_group(core);
        sim_launch_workgroup(core);
        sim_run_workgroup(core);
    }
}

static void stop_later_groups(sim_core *core)
{
    if (core->status == WAVEC_SIM_OK) {
        core->status = WAVEC_SIM_OUT_OF_MEMORY;
        snprintf(core->report.message, sizeof core->report.message, "out of memory");
    }
    uint_fast64_t limit = core->job->group_limit;
    while (core->group_index < limit &&
           !atomic_compare_exchange_weak(&core->job->group_limit, &limit, core->group_index)) {
    }
}

static void run_until_fault(sim_core *core)
{
    if (setjmp(core->failure.unwind))
        stop_later_groups(core);
    else
        run_workgroups(core);
}

static void *run_core(void *argument)
{
    sim_core *core = argument;
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    arena_init(&core->arena, NULL, &core->failure);
    arena_init(&core->scratch_arena, NULL, &core->failure);

    run_until_fault(core);

    arena_destroy(&core->scratch_arena);
    arena_destroy(&core->arena);
    fesetenv(&callers);
    return NULL;
}

static unsigned count_cores(const sim_job *job)
{
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t wanted = job->dispatch.thread_count;
    if (!wanted)
        wanted = (uint64_t)MAX(processors, 1);
    return job->dispatch.trace ? 1 : (unsigned)MIN(MIN(wanted, MAX_THREADS), job->group_total);
}

static wavec_sim_status gather_reports(const sim_core *cores, unsigned count,
                                       wavec_sim_report *report)
{
    const sim_core *first_fault = NULL;
    uint64_t instructions = 0;
    for (const sim_core *core = cores; core < cores + count; core++) {
        instructions += core->report.instructions;
        if (core->status && (!first_fault || core->group_index < first_fault->group_index))
            first_fault = core;
    }
    if (first_fault)
        *report = first_fault->report;
    report->instructions = instructions;
    return first_fault ? first_fault->status : WAVEC_SIM_OK;
}

static wavec_sim_status run_job(sim_job *job, wavec_sim_report *report)
{
    if (!job->group_total)
        return WAVEC_SIM_OK;
    unsigned count = count_cores(job);
    sim_core *cores = calloc(count, sizeof *cores);
    if (!cores) {
        snprintf(report->message, sizeof report->message, "out of memory");
        return WAVEC_SIM_OUT_OF_MEMORY;
    }
    job->group_limit = job->group_total;
    for (unsigned i = 0; i < count; i++)
        cores[i].job = job;

    /* If a thread cannot be had, the others do its share. */
    pthread_t threads[MAX_THREADS];
    unsigned started = 1;
    while (started < count && !pthread_create(&threads[started], NULL, run_core, &cores[started]))
        started++;
    run_core(&cores[0]);
    for (unsigned i = 1; i < started; i++)
        pthread_join(threads[i], NULL);

    wavec_sim_status status = gather_reports(cores, started, report);
    free(cores);
    return status;
}

static const char *copy_dispatch(wavec_sim_dispatch *copy, const wavec_sim_dispatch *dispatch)
{
    sized_outcome outcome = sized_read(copy, sizeof *copy, dispatch);
    if (outcome != SIZED_OK)
        return outcome == SIZED_UNSET ? "the dispatch's size field is not set"
                                      : "the dispatch uses a field that this version lacks";
    if (copy->skipped_checks & ~(uint32_t)SIM_SKIPPABLE_CHECKS)
        return "a skipped check is unknown";
    if (!copy->instruction_budget)
        copy->instruction_budget = SIM_DEFAULT_BUDGET;
    return NULL;
}

wavec_sim_status wavec_sim_run(wavec_sim *device, const wavec_sim_dispatch *dispatch,
                               wavec_sim_report *report)
{
    sim_job job = {.device = device, .chip = device ? device->chip : NULL};
    const char *problem = "the device or the dispatch is null";
    if (device && dispatch)
        problem = copy_dispatch(&job.dispatch, dispatch);
    if (!problem && job.dispatch.packet_address)
        problem = sim_read_packet(&job);
    if (!problem)
        problem = sim_configure_job(&job);

    wavec_sim_report result = {.lane = SIM_WHOLE_WAVE};
    wavec_sim_status status = WAVEC_SIM_INVALID_ARGUMENT;
    if (problem)
        snprintf(result.message, sizeof result.message, "%s", problem);
    else
        status = run_job(&job, &result);
    sized_write(report, &result, sizeof result);
    return status;
}
