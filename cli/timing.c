#include "timing.h"

#include <time.h>

enum { MAX_PASSES = 512 };

typedef struct pass_times {
    const char *names[MAX_PASSES];
    double fastest[MAX_PASSES];
    size_t count;
    double start;
} pass_times;

double cli_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void leave_out_extras(wavec_options *options)
{
    options->flags &= WAVEC_FORCE_WAITS | WAVEC_STARVE_REGISTERS | WAVEC_ROBUST_BUFFERS;
    options->dumped_passes = NULL;
    options->after_pass = NULL;
}

double cli_time_compile(wavec_context *context, const cli_modules *modules, wavec_options options,
                        uint32_t repeats)
{
    leave_out_extras(&options);
    double fastest = 0;
    for (uint32_t i = 0; i < repeats; i++) {
        double start = cli_microseconds();
        cli_compile_modules(context, modules, &options);
        double spent = cli_microseconds() - start;
        fastest = !i || spent < fastest ? spent : fastest;
    }
    return fastest;
}

static void note_pass(void *user, const char *pass, const char *dump)
{
    (void)dump;
    pass_times *times = user;
    double spent = cli_microseconds() - times->start;
    size_t i = times->count;
    if (i == MAX_PASSES)
        return;
    if (!times->names[i] || spent < times->fastest[i])
        times->fastest[i] = spent;
    times->names[times->count++] = pass;
    times->start = cli_microseconds();
}

void cli_time_passes(wavec_context *context, const cli_modules *modules, wavec_options options,
                     uint32_t repeats)
{
    pass_times times = {0};
    leave_out_extras(&options);
    options.after_pass = note_pass;
    options.user = &times;
    for (uint32_t i = 0; i < repeats; i++) {
        times.count = 0;
        times.start = cli_microseconds();
        cli_compile_modules(context, modules, &options);
    }

    double total = 0;
    for (size_t i = 0; i < times.count; i++)
        total += times.fastest[i];
    fprintf(stderr, "%s:\n", modules->name);
    for (size_t i = 0; i < times.count; i++)
        fprintf(stderr, "  %-24s%12.1f us %5.1f%%\n", times.names[i], times.fastest[i],
                100 * times.fastest[i] / total);
    fprintf(stderr, "  %-24s%12.1f us\n", "total", total);
}
