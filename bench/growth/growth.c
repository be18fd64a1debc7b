/* Measures what ten times the input costs, and fails if that is over 15 times the time or memory.
 *
 *     bench_growth [TARGET [SHAPE [SIZE]]]
 *
 * Time is the thread's CPU time for the fastest of several compiles in a warm context. Memory is
 * all that a fresh context asks for. The last column names the pass that is furthest above ten
 * times its own cost. */
#include "options.h"
#include "shapes.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { GROWTH = 10, ALLOWED = 15, MAX_PASSES = 96, MIN_RUNS = 2, ENOUGH_MILLISECONDS = 150 };

typedef struct timing {
    double total, last_reading;
    double passes[MAX_PASSES];
    const char *names[MAX_PASSES];
    unsigned pass_count;
} timing;

typedef struct cost {
    timing time;
    size_t bytes;
} cost;

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void note_pass(void *user, const char *pass, const char *dump)
{
    timing *t = user;
    double now = milliseconds(), taken = now - t->last_reading;
    (void)dump;
    t->total += taken;
    t->last_reading = now;
    if (t->pass_count < MAX_PASSES) {
        t->names[t->pass_count] = pass;
        t->passes[t->pass_count++] = taken;
    }
}

static void *allocate_counted(void *bytes, size_t size)
{
    *(size_t *)bytes += size;
    return malloc(size);
}

static void release(void *bytes, void *memory)
{
    (void)bytes;
    free(memory);
}

static cost measure(const shape *s, uint32_t size, const wavec_target *target)
{
    cost best = {0};
    wavec_context *context =
        wavec_create_context(&(wavec_allocator){allocate_counted, release, &best.bytes});
    wavec_module module = shape_build(s, size, WAVEC_STAGE_COMPUTE);
    double start = milliseconds();
    for (int run = 0; run < MIN_RUNS || milliseconds() - start < ENOUGH_MILLISECONDS; run++) {
        timing time = {.last_reading = milliseconds()};
        wavec_options options = {sizeof options, target, .after_pass = note_pass, .user = &time};
        const wavec_shader *shader;
        cli_check(context,
                  wavec_compile(context, module.spirv, module.spirv_bytes, &options, &shader),
                  s->name);
        if (!run || time.total < best.time.total)
            best.time = time;
    }
    wavec_destroy_context(context);
    free((void *)module.spirv);
    return best;
}

static double excess(const cost *small, const cost *large, unsigned pass)
{
    return large->time.passes[pass] - GROWTH * small->time.passes[pass];
}

static bool compare(const shape *s, uint32_t size, const wavec_target *target)
{
    cost small = measure(s, size, target), large = measure(s, GROWTH * size, target);
    double time = large.time.total / small.time.total;
    double memory = (double)large.bytes / (double)small.bytes;
    unsigned worst = 0;
    for (unsigned pass = 1; pass < large.time.pass_count; pass++)
        worst = excess(&small, &large, pass) > excess(&small, &large, worst) ? pass : worst;

    bool is_within = time <= ALLOWED && memory <= ALLOWED;
    printf("%-20s %6u %8.2f %5.1fx %7.1f %5.1fx  %-4s %s, %.2f ms\n", s->name, GROWTH * size,
           large.time.total, time, (double)large.bytes / (1 << 20), memory, is_within ? "" : "OVER",
           large.time.names[worst], large.time.passes[worst]);
    return is_within;
}

int main(int argc, char **argv)
{
    const wavec_target *target = cli_find_target(argc > 1 ? argv[1] : "gfx1100");
    const shape *only = argc > 2 ? shape_named(argv[2]) : NULL;
    uint32_t size = argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 10) : 0;
    if (argc > 2 && !only)
        cli_fail(CLI_USAGE, "there is no shape named '%s'", argv[2]);

    bool is_within = true;
    printf("%-20s %6s %8s %6s %7s\n", "shape", "size", "ms", "", "MiB");
    for (const shape *s = shapes; s->name; s++) {
        if (!only || s == only)
            is_within &= compare(s, size ? size : s->small_size, target);
    }
    return is_within ? CLI_SUCCESS : CLI_BAD_INPUT;
}
