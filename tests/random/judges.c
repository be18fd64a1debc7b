/* Plans a trial from a seed, and compares each judge with the evaluator. */
#include "api/pipeline.h"
#include "dispatch.h"
#include "generator.h"
#include "ir/interpreter/interpreter.h"
#include "trial.h"

#include <stdio.h>

enum { INSTRUCTION_BUDGET = 1 << 24 };

static const wavec_target *choose_target(uint64_t *random)
{
    static const char *const usual[] = {"gfx900", "gfx1030", "gfx1100", "gfx1201"};
    uint32_t count = 1;
    while (wavec_target_at(count))
        count++;
    uint64_t choice = next_random(random);
    return choice % 3 ? wavec_target_at((uint32_t)(choice / 3 % count))
                      : wavec_find_target(usual[choice / 3 % COUNT_OF(usual)]);
}

trial plan_trial(arena *memory, uint64_t seed)
{
    uint64_t random = ~seed;
    wavec_target_info target = {.size = sizeof target};
    wavec_describe_target(choose_target(&random), &target);
    trial t = {seed, generate_program(memory, seed), target.name, .wave_size = 64};
    t.wave_size = target.has_wave32 && next_random(&random) % 2 ? 32 : 64;
    uint64_t level = next_random(&random) % 32;
    t.level = level == 0 ? WAVEC_O3 : level < 4 ? WAVEC_O0 : WAVEC_O2;
    /* Much cheaper than -O3, and it also tries the ways that -O3 would reject. */
    t.choices = level >= 24 ? next_random(&random) % (2 * API_LAST_CHOICE) : 0;
    t.abi = next_random(&random) % 8 ? WAVEC_ABI_VULKAN : WAVEC_ABI_HSA;
    t.flags = next_random(&random) % 4 ? 0 : WAVEC_STARVE_REGISTERS;
    t.flags |= next_random(&random) % 4 ? 0 : WAVEC_ROBUST_BUFFERS;
    return t;
}

void fill_buffers(const program *p, contents buffers[BUFFER_COUNT])
{
    ARRAY_EACH (variable *, v, &p->variables) {
        if (is_buffer(*v))
            buffers[(*v)->binding] = initial_contents(p, *v);
    }
}

typedef struct hearing {
    const trial *trial;
    module module;
    wavec_options options;
    contents buffers[BUFFER_COUNT], expected;
    outcome *outcome;
} hearing;

static bool object(hearing *h, const char *problem)
{
    snprintf(h->outcome->problem, sizeof h->outcome->problem, "%s", problem);
    return false;
}

/* Also clears the output for the next judge. */
static bool output_agrees(hearing *h, const contents *expected)
{
    uint8_t *got = h->buffers[OUTPUT].bytes;
    for (uint32_t i = 0; i < expected->size; i++) {
        if ((got[i] ^ expected->bytes[i]) & ~expected->open_bits[i]) {
            snprintf(h->outcome->problem, sizeof h->outcome->problem,
                     "byte %u of the output is 0x%02x, not 0x%02x", i, got[i], expected->bytes[i]);
            h->outcome->is_mismatch = true;
            return false;
        }
    }
    memset(got, 0, expected->size);
    return true;
}

static bool validator_agrees(hearing *h)
{
    h->outcome->verdict = BY_VALIDATOR;
    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant */
    FILE *tool = popen("spirv-val --target-env vulkan1.3 --scalar-block-layout -", "w");
    if (tool)
        fwrite(h->module.words.items, sizeof(uint32_t), h->module.words.count, tool);
    return (tool && pclose(tool) == 0) || object(h, "it is invalid, or spirv-val is missing");
}

/* Its subgroups have a size of their own, so it is compared with a run at that size. */
static bool lavapipe_agrees(hearing *h)
{
    const program *p = h->trial->program;
    contents expected;
    h->outcome->verdict = BY_LAVAPIPE;
    evaluate_program(p, lavapipe_subgroup_size(), &expected);
    run_on_lavapipe(&h->module, p->groups, h->buffers);
    return output_agrees(h, &expected);
}

static void interpret(wavec_context *context, void *user)
{
    hearing *h = user;
    compilation c;
    api_begin_compilation(&c, context, h->module.words.items,
                          h->module.words.count * sizeof(uint32_t), &h->options);
    api_run_passes_on_module(&c);
    ir_buffer buffers[PUSH];
    for (uint32_t i = 0; i < PUSH; i++)
        buffers[i] = (ir_buffer){.binding = i, .size = h->buffers[i].size, h->buffers[i].bytes};
    ir_interpret(&c.function, &(ir_dispatch){{h->trial->program->groups, 1, 1},
                                             buffers,
                                             PUSH,
                                             h->buffers[PUSH].bytes,
                                             h->buffers[PUSH].size,
                                             INSTRUCTION_BUDGET});
}

static bool interpreter_agrees(hearing *h, wavec_context *context)
{
    h->outcome->verdict = BY_INTERPRETER;
    return api_call(context, interpret, h) ? object(h, wavec_error(context))
                                           : output_agrees(h, &h->expected);
}

static cli_bytes as_bytes(const contents *c)
{
    return (cli_bytes){(char *)c->bytes, c->size};
}

static bool simulator_agrees(hearing *h, wavec_context *context)
{
    cli_buffer buffers[PUSH];
    for (uint32_t i = 0; i < PUSH; i++)
        buffers[i] = (cli_buffer){.binding = i, .bytes = as_bytes(&h->buffers[i])};
    cli_dispatch dispatch = {
        .file = "random",
        .options = &h->options,
        .push = as_bytes(&h->buffers[PUSH]),
        .buffers = buffers,
        .buffer_count = PUSH,
        .settings = {.group_count = {h->trial->program->groups, 1, 1},
                     .thread_count = 1,
                     .instruction_budget = INSTRUCTION_BUDGET},
    };
    h->outcome->verdict = BY_COMPILER;
    if (wavec_compile(context, h->module.words.items, h->module.words.count * sizeof(uint32_t),
                      &h->options, &dispatch.shader))
        return object(h, wavec_error(context));
    h->outcome->verdict = BY_SIMULATOR;
    wavec_sim_report report;
    return cli_dispatch_shader(&dispatch, &report) ? object(h, report.message)
                                                   : output_agrees(h, &h->expected);
}

void run_trial(const trial *t, wavec_context *context, outcome *o)
{
    hearing h = {t, .outcome = o};
    h.options = (wavec_options){
        .size = sizeof h.options,
        .target = wavec_find_target(t->target),
        .wave_size = t->wave_size,
        .level = t->level,
        .abi = t->abi,
        .flags = t->flags | WAVEC_VERIFY,
        .address_high = CLI_ADDRESS_HIGH,
    };
    *o = (outcome){UNDEFINED, .problem = "a variable is read before it is written"};
    if (!evaluate_program(t->program, t->wave_size, &h.expected))
        return;
    h.module = emit_module(t->program);
    fill_buffers(t->program, h.buffers);
    if (t->asks_others && !(validator_agrees(&h) && lavapipe_agrees(&h)))
        return;
    context->trial.choices = t->choices;
    if (interpreter_agrees(&h, context) && simulator_agrees(&h, context))
        o->verdict = AGREED;
}
