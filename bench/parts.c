/* Measures how long a prolog and an epilog take to build, in a warm context.
 *
 *     bench_parts bench/parts/main.vert bench/parts/main.frag
 *
 * Each figure is the thread's CPU time for one build, from the best of several batches. */
#include "input.h"
#include "timing.h"
#include "wavec_graphics.h"

#include <stdlib.h>

enum { BATCHES = 7, BUILDS = 500 };
enum { RGBA8 = 37, BGRA8 = 44, RGB10A2_SNORM = 65, RGB10A2 = 64, RG16F = 83, RGBA16F = 97 };
enum { R32F = 100, RG32F = 103, RGB32F = 106, RGBA32F = 109 };

typedef struct workload {
    const char *name;
    bool is_epilog;
    unsigned count;
    uint32_t formats[8]; /* repeated if there are more attributes */
} workload;

static const workload workloads[] = {
    {"prolog, 3 attributes", false, 3, {RGB32F, RGB32F, RG32F}},
    {"prolog, 8 mixed",
     false,
     8,
     {RGB32F, RGB10A2_SNORM, RG16F, BGRA8, RGBA32F, RGBA8, RGBA16F, R32F}},
    {"prolog, 16 mixed",
     false,
     16,
     {RGB32F, RGB10A2_SNORM, RG16F, BGRA8, RGBA32F, RGBA8, RGBA16F, R32F}},
    {"epilog, 1 target", true, 1, {BGRA8}},
    {"epilog, 8 mixed", true, 8, {RGBA8, RGBA16F, RGB10A2, R32F, RGBA32F, RG16F, BGRA8, RG32F}},
};

static const char *const targets[] = {"gfx601",  "gfx803",  "gfx900",
                                      "gfx1030", "gfx1100", "gfx1201"};

/* Four attributes to a binding. All but the first go by instance, each with another divisor. */
static void make_keys(const workload *w, wavec_vertex_key *vertex, wavec_color_key *color)
{
    for (unsigned i = 0; i < w->count; i++) {
        uint32_t format = w->formats[i % CLI_COUNT_OF(w->formats)], binding = i / 4;
        vertex->attributes[i] =
            (wavec_attribute){format, binding, i % 4 * 16, binding != 0, binding, 16};
        color->targets[i % WAVEC_MAX_COLOR_TARGETS] = (wavec_color_target){format, 0xf, 0};
    }
}

static wavec_linkage compile_main_shader(wavec_context *context, const workload *w,
                                         const cli_input *source, wavec_options options)
{
    wavec_graphics_state state = {.size = sizeof state,
                                  .flags = WAVEC_WITH_PROLOG | WAVEC_WITH_EPILOG};
    options.graphics = &state;
    options.specializations = &(wavec_specialization){.bits = w->count};
    options.specialization_count = 1;
    const wavec_shader *shader;
    cli_check(context,
              wavec_compile(context, source->bytes.data, source->bytes.size, &options, &shader),
              source->path);
    return shader->graphics->linkage;
}

static double measure(wavec_context *context, const workload *w, const cli_input *source,
                      const char *target)
{
    wavec_options options = {.size = sizeof options, .target = wavec_find_target(target)};
    wavec_linkage linkage = compile_main_shader(context, w, source, options);
    wavec_vertex_key vertex = {0};
    wavec_color_key color = {0};
    make_keys(w, &vertex, &color);

    double best = 0;
    for (unsigned batch = 0; batch < BATCHES; batch++) {
        const wavec_shader *part;
        double start = cli_microseconds();
        for (unsigned i = 0; i < BUILDS; i++)
            cli_check(context,
                      w->is_epilog
                          ? wavec_build_epilog(context, &linkage, &color, &options, &part)
                          : wavec_build_prolog(context, &linkage, &vertex, &options, &part),
                      w->name);
        double each = (cli_microseconds() - start) / BUILDS;
        best = batch && best < each ? best : each;
    }
    return best;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        cli_fail(CLI_USAGE, "usage: bench_parts VERTEX_SHADER FRAGMENT_SHADER");
    cli_input sources[2];
    for (unsigned i = 0; i < 2; i++) {
        sources[i] = cli_read_input(argv[1 + i]);
        cli_need_spirv(&sources[i], &(cli_arguments){0}, false);
    }
    wavec_context *context = cli_create_context();
    printf("%-22s", "microseconds");
    for (size_t i = 0; i < CLI_COUNT_OF(targets); i++)
        printf("%9s", targets[i]);
    for (const workload *w = workloads; w < workloads + CLI_COUNT_OF(workloads); w++) {
        printf("\n%-22s", w->name);
        for (size_t i = 0; i < CLI_COUNT_OF(targets); i++)
            printf("%9.1f", measure(context, w, &sources[w->is_epilog], targets[i]));
    }
    printf("\n");
    wavec_destroy_context(context);
    free(sources[0].bytes.data);
    free(sources[1].bytes.data);
    return CLI_SUCCESS;
}
