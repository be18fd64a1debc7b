/* Each invocation is a coroutine. They run in turn, each until it needs the others. */
#include "kernels/host.h"

#include "kernels/shape.h"

#include <dlfcn.h>
#include <stddef.h>
#include <ucontext.h>

enum { STACK_BYTES = 1 << 16 };

static struct {
    union {
        void *symbol;
        void (*function)(const uint32_t *in, uint32_t *out, uint32_t seed);
    } kernel;
    const uint32_t *in;
    uint32_t *out;
    uint32_t seed, wave_size, group, invocation, running;
    uint32_t offered[GROUP_SIZE];
    bool has_ended[GROUP_SIZE];
    ucontext_t scheduler, contexts[GROUP_SIZE];
} host;

uint32_t host_local_id(void)
{
    return host.invocation;
}

uint32_t host_group_id(void)
{
    return host.group;
}

uint32_t host_wave_size(void)
{
    return host.wave_size;
}

/* AddressSanitizer would take over swapcontext, slowly, so this is made of its two halves. */
static void switch_context(ucontext_t *from, const ucontext_t *to)
{
    volatile bool is_back = false;
    getcontext(from);
    if (!is_back) {
        is_back = true;
        setcontext(to);
    }
}

void host_barrier(void)
{
    switch_context(&host.contexts[host.invocation], &host.scheduler);
}

/* Returns what each lane of the wave has offered, which lasts until the next barrier. */
static const uint32_t *exchange(uint32_t value)
{
    host_barrier();
    host.offered[host.invocation] = value;
    host_barrier();
    return &host.offered[host.invocation - host.invocation % host.wave_size];
}

uint32_t host_read_lane(uint32_t value, uint32_t lane)
{
    return exchange(value)[lane];
}

uint64_t host_ballot(uint32_t condition)
{
    const uint32_t *conditions = exchange(condition);
    uint64_t mask = 0;
    for (uint32_t lane = 0; lane < host.wave_size; lane++)
        mask |= (uint64_t)(conditions[lane] != 0) << lane;
    return mask;
}

static void run_invocation(void)
{
    host.kernel.function(host.in, host.out, host.seed);
    host.has_ended[host.invocation] = true;
    host.running--;
}

static void start_invocation(uint32_t index)
{
    static char stacks[GROUP_SIZE][STACK_BYTES];
    ucontext_t *context = &host.contexts[index];
    getcontext(context);
    context->uc_stack.ss_sp = stacks[index];
    context->uc_stack.ss_size = STACK_BYTES;
    context->uc_link = &host.scheduler;
    makecontext(context, run_invocation, 0);
    host.has_ended[index] = false;
}

static void run_group(void)
{
    for (host.running = 0; host.running < GROUP_SIZE; host.running++)
        start_invocation(host.running);
    while (host.running)
        for (host.invocation = 0; host.invocation < GROUP_SIZE; host.invocation++)
            if (!host.has_ended[host.invocation])
                switch_context(&host.scheduler, &host.contexts[host.invocation]);
}

bool host_run(const char *name, uint32_t wave_size, const uint32_t *in, uint32_t *out,
              uint32_t seed)
{
    host.kernel.symbol = dlsym(dlopen(NULL, RTLD_NOW), name);
    host.in = in;
    host.out = out;
    host.seed = seed;
    host.wave_size = wave_size;
    for (host.group = 0; host.kernel.symbol && host.group < GROUPS; host.group++)
        run_group();
    return host.kernel.symbol;
}
