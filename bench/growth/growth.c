/* Measures what ten times the input costs, and fails if that is over 15 times the time or memory.
 *
 *     bench_growth [TARGET [SHAPE [SIZE]]]
 *
 * Time is the thread's CPU time for the fastest of several compiles in a warm context. The two
 * sizes take turns, and so do the shapes, so that each meets the machine's quiet spells. Memory is
 * all that a fresh context asks for. The last column names the pass that is furthest above ten
 * times its own cost, and a single shape has all its passes listed. */
#include "options.h"
#include "shapes.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { GROWTH = 10, ALLOWED = 15, MAX_PASSES = 96, MAX_SHAPES = 32 };
enum { ROUNDS = 5, TURNS = 4, TURN_MILLISECONDS = 25 };

typedef struct timing {
    double total, last_reading;
    double passes[MAX_PASSES];
    const char *names[MAX_PASSES];
    unsigned pass_count;
} timing;

/* The least that a shape has cost at one size. */
typedef struct cost {
    timing time;
    size_t bytes;
} cost;

typedef struct comparison {
    const shape *shape;
    uint32_t small_size;
    cost small, large;
} comparison;

typedef struct sample {
    const char *name;
    wavec_module module;
    wavec_context *context;
    cost *best;
} sample;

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

static sample begin_sample(const shape *s, uint32_t size, cost *best)
{
    best->bytes = 0;
    return (sample){
        s->name, shape_build(s, size, WAVEC_STAGE_COMPUTE),
        wavec_create_context(&(wavec_allocator){allocate_counted, release, &best->bytes}), best};
}

static void end_sample(const sample *s)
{
    wavec_destroy_context(s->context);
    free((void *)s->module.spirv);
}

static void take_turn(const sample *s, const wavec_target *target)
{
    for (double start = milliseconds(); milliseconds() - start < TURN_MILLISECONDS;) {
        timing time = {.last_reading = milliseconds()};
        wavec_options options = {sizeof options, target, .after_pass = note_pass, .user = &time};
        const wavec_shader *shader;
        wavec_status status =
            wavec_compile(s->context, s->module.spirv, s->module.spirv_bytes, &options, &shader);
        cli_check(s->context, status, s->name);
        if (!s->best->time.pass_count || time.total < s->best->time.total)
            s->best->time = time;
    }
}

static void play_round(comparison *c, const wavec_target *target)
{
    sample small = begin_sample(c->shape, c->small_size, &c->small);
    sample large = begin_sample(c->shape, GROWTH * c->small_size, &c->large);
    for (unsigned turn = 0; turn < TURNS; turn++) {
        take_turn(&small, target);
        take_turn(&large, target);
    }
    end_sample(&small);
    end_sample(&large);
}

static double excess(const timing *small, const timing *large, unsigned pass)
{
    return large->passes[pass] - GROWTH * small->passes[pass];
}

static unsigned worst_pass(const timing *small, const timing *large)
{
    unsigned worst = 0;
    for (unsigned pass = 1; pass < large->pass_count; pass++)
        worst = excess(small, large, pass) > excess(small, large, worst) ? pass : worst;
    return worst;
}

static void list_passes(const timing *small, const timing *large)
{
    for (unsigned pass = 0; pass < large->pass_count; pass++)
        printf("  %-25s %8.2f %5.1fx\n", large->names[pass], large->passes[pass],
               large->passes[pass] / small->passes[pass]);
}

/* Returns whether the growth is within what is allowed. */
static bool report(const comparison *c)
{
    const timing *large = &c->large.time;
    double time = large->total / c->small.time.total;
    double memory = (double)c->large.bytes / (double)c->small.bytes;
    unsigned worst = worst_pass(&c->small.time, large);
    bool is_within = time <= ALLOWED && memory <= ALLOWED;
    printf("%-20s %6u %8.2f %5.1fx %7.1f %5.1fx  %-4s %s, %.2f ms\n", c->shape->name,
           GROWTH * c->small_size, large->total, time, (double)c->large.bytes / (1 << 20), memory,
           is_within ? "" : "OVER", large->names[worst], large->passes[worst]);
    return is_within;
}

int main(int argc, char **argv)
{
    const wavec_target *target = cli_find_target(argc > 1 ? argv[1] : "gfx1100");
    const shape *only = argc > 2 ? shape_named(argv[2]) : NULL;
    uint32_t size = argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 10) : 0;
    if (argc > 2 && !only)
        cli_fail(CLI_USAGE, "there is no shape named '%s'", argv[2]);

    static comparison comparisons[MAX_SHAPES];
    unsigned count = 0;
    for (const shape *s = shapes; s->name; s++) {
        if (count == MAX_SHAPES)
            cli_fail(CLI_USAGE, "there are more than %d shapes", MAX_SHAPES);
        if (!only || s == only)
            comparisons[count++] =
                (comparison){.shape = s, .small_size = size ? size : s->small_size};
    }
    for (unsigned i = 0; i < ROUNDS * count; i++)
        play_round(&comparisons[i % count], target);

    bool is_within = true;
    printf("%-20s %6s %8s %6s %7s\n", "shape", "size", "ms", "", "MiB");
    for (unsigned i = 0; i < count; i++)
        is_within &= report(&comparisons[i]);
    if (only)
        list_passes(&comparisons->small.time, &comparisons->large.time);
    return is_within ? CLI_SUCCESS : CLI_BAD_INPUT;
}
