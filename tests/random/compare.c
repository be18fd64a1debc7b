/* Random shaders must give the same bytes on the IR interpreter as, compiled, on the simulator.
 *
 *     test_random [COUNT [FIRST_SEED]]    prints each failure, shrunk
 *     test_random --show SEED STATEMENTS  prints one shader after every pass
 *
 * The seed also chooses the target, the wave size, the level and whether registers are starved. */
#include "api/pipeline.h"
#include "dispatch.h"
#include "generator.h"
#include "ir/interpreter/interpreter.h"
#include "ir/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { GROUPS = 2, RESULT_BYTES = GROUPS * MAX_WORKGROUP_SIZE * OUTPUT_BYTES };
enum { DEFAULT_COUNT = 300, MAX_STATEMENTS = 80 };

typedef struct trial {
    uint64_t seed;
    unsigned statements;
    bool show;
    wavec_options options;
    compilation compilation;
    const wavec_shader *shader;
    uint8_t input[INPUT_BYTES], push[PUSH_BYTES], expected[RESULT_BYTES], got[RESULT_BYTES];
    char problem[700];
} trial;

static void print_dump(void *user, const char *pass, const char *dump)
{
    (void)user;
    if (dump)
        printf("; after %s\n%s\n", pass, dump);
}

static void prepare(trial *t)
{
    static const char *const targets[] = {"gfx601",  "gfx704",  "gfx803",  "gfx900",  "gfx900",
                                          "gfx906",  "gfx90a",  "gfx942",  "gfx1010", "gfx1030",
                                          "gfx1100", "gfx1100", "gfx1100", "gfx1150", "gfx1201"};
    uint64_t random = ~t->seed, choice = next_random(&random);
    t->options = (wavec_options){
        .size = sizeof t->options,
        .target = wavec_find_target(targets[(choice >> 16) % COUNT_OF(targets)]),
        .wave_size = choice & 1 ? 32 : 64,
        .level = (choice >> 1) % 8 ? WAVEC_O2 : WAVEC_O0,
        .abi = (choice >> 4) % 8 ? WAVEC_ABI_VULKAN : WAVEC_ABI_HSA,
        .flags = WAVEC_VERIFY | ((choice >> 8) % 4 ? 0 : WAVEC_STARVE_REGISTERS),
        .address_high = CLI_ADDRESS_HIGH,
        .dumped_passes = t->show ? "all" : NULL,
        .after_pass = print_dump,
    };
    for (size_t i = 0; i < INPUT_BYTES; i++)
        t->input[i] = t->push[i % PUSH_BYTES] = (uint8_t)next_random(&random);
    memset(t->expected, 0, RESULT_BYTES);
    memset(t->got, 0, RESULT_BYTES);
}

static void interpret_and_compile(wavec_context *context, void *user)
{
    trial *t = user;
    compilation *c = &t->compilation;
    /* Any of the ways that -O3 might settle on. */
    context->trial.choices =
        t->options.level == WAVEC_O2 && t->seed % 3 == 0 ? (uint32_t)t->seed / 3 * 8 : 0;
    api_begin_compilation(c, context, "", 0, &t->options);
    generate_shader(&c->function, t->seed, t->statements);
    ir_validate(&c->function);

    ir_buffer buffers[] = {{.binding = 0, .size = INPUT_BYTES, .bytes = t->input},
                           {.binding = 1, .size = RESULT_BYTES, .bytes = t->expected}};
    ir_interpret(&c->function, &(ir_dispatch){{GROUPS, 1, 1}, buffers, 2, t->push, PUSH_BYTES, 0});

    for (uint32_t binding = 0; binding < 2; binding++)
        ARRAY_PUSH(&context->arena, &c->reflection.resources,
                   (spirv_resource){.binding = binding, .count = 1, .kind = WAVEC_STORAGE_BUFFER});
    c->reflection.push_constant_bytes = PUSH_BYTES;
    c->form = WAVEC_FORM_IR;
    t->shader = api_compile(c);
}

static bool simulate(trial *t)
{
    cli_buffer buffers[] = {{.binding = 0, .bytes = {(char *)t->input, INPUT_BYTES}},
                            {.binding = 1, .bytes = {(char *)t->got, RESULT_BYTES}}};
    cli_dispatch dispatch = {
        .file = "random",
        .options = &t->options,
        .shader = t->shader,
        .push = {(char *)t->push, PUSH_BYTES},
        .buffers = buffers,
        .buffer_count = 2,
        .settings = {.group_count = {GROUPS, 1, 1},
                     .thread_count = 1,
                     .instruction_budget = 1 << 24},
    };
    wavec_sim_report report;
    bool ran = cli_dispatch_shader(&dispatch, &report) == WAVEC_SIM_OK;
    snprintf(t->problem, sizeof t->problem, "%s", report.message);
    return ran;
}

static bool passes(wavec_context *context, trial *t)
{
    prepare(t);
    if (api_call(context, interpret_and_compile, t)) {
        snprintf(t->problem, sizeof t->problem, "%s", wavec_error(context));
        return false;
    }
    if (!simulate(t))
        return false;
    for (size_t i = 0; i < RESULT_BYTES; i++) {
        if (t->got[i] != t->expected[i]) {
            snprintf(t->problem, sizeof t->problem, "invocation %zu, byte %zu: 0x%02x, not 0x%02x",
                     i / OUTPUT_BYTES, i % OUTPUT_BYTES, t->got[i], t->expected[i]);
            return false;
        }
    }
    return true;
}

static void report_failure(const trial *t)
{
    const wavec_options *o = &t->options;
    printf("FAIL --show %" PRIu64 " %u (%s wave%u%s%s%s): %s\n", t->seed, t->statements,
           t->compilation.chip->name, t->compilation.function.target.wave_size,
           o->level == WAVEC_O0 ? " -O0" : "", o->abi == WAVEC_ABI_HSA ? " hsa" : "",
           o->flags & WAVEC_STARVE_REGISTERS ? " starved" : "", t->problem);
    fflush(stdout);
}

static void shrink(wavec_context *context, trial *t)
{
    t->statements = 0;
    while (t->statements < MAX_STATEMENTS && passes(context, t))
        t->statements++;
    passes(context, t);
}

int main(int argc, char **argv)
{
    static trial t;
    t.show = argc == 4 && strcmp(argv[1], "--show") == 0;
    uint64_t count = t.show ? 1 : argc > 1 ? strtoull(argv[1], NULL, 10) : DEFAULT_COUNT;
    uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0, failed = 0;
    wavec_context *context = wavec_create_context(NULL);
    for (t.seed = first; t.seed < first + count; t.seed++) {
        t.statements = t.show ? (unsigned)strtoul(argv[3], NULL, 10) : MAX_STATEMENTS;
        if (passes(context, &t))
            continue;
        if (!t.show)
            shrink(context, &t);
        report_failure(&t);
        failed++;
    }
    wavec_destroy_context(context);
    printf("%" PRIu64 " passed, %" PRIu64 " failed\n", count - failed, failed);
    return failed || count == 0;
}
