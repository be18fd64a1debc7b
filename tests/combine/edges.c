/* The combiner's rules against the IR interpreter, on edge values.
 *
 * Each case is compiled for every chip here, and run on the simulator. The optional passes on the
 * IR are skipped, since they would get to many shapes first. A case must also show its rule at
 * work: on some chip, the combiner must write a new line that has the expected words in it. */
#include "../ir/differential.h"
#include "api/pipeline.h"
#include "dispatch.h"
#include "expression.h"
#include "ir/evaluate.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LANES = 512 };

/* What the inputs and the result hold. Loose results may differ in the sign of a zero. */
typedef enum value_kind { INTEGERS, HALVES, SINGLES, LOOSE_SINGLES, DOUBLES } value_kind;

typedef struct rule_case {
    value_kind kind;
    const char *expression, *meanings[2], *made;
} rule_case;

static const rule_case cases[] = {
#define CASE(kind, expression, made) {kind, expression, {expression, expression}, made},
#define EITHER(kind, expression, alternative, made)                                                \
    {kind, expression, {expression, alternative}, made},
#include "cases.def"
};

static const struct {
    const char *name;
    unsigned wave_size;
} chips[] = {{"gfx601", 64},  {"gfx803", 64},  {"gfx900", 64}, {"gfx906", 64},
             {"gfx1030", 32}, {"gfx1100", 64}, {"gfx1201", 32}};

typedef struct trial {
    const rule_case *rule;
    wavec_options options;
    const wavec_shader *shader;
    row inputs[LANES], got[LANES];
    uint64_t right[2][LANES];
    unsigned result_size;
    char *before; /* the dump before combining */
    bool fired;
} trial;

static void note_dump(void *user, const char *pass, const char *dump)
{
    trial *t = user;
    if (!dump)
        return;
    if (strcmp(pass, "combine") != 0) {
        free(t->before);
        t->before = strdup(dump);
        return;
    }
    char *copy = strdup(dump), *rest;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        t->fired |= strstr(line, t->rule->made) && !strstr(t->before, line);
    free(copy);
}

static uint64_t edge_value(dice *d, value_kind kind)
{
    switch (kind) {
    case INTEGERS: return edge_integer(d, roll(d, 4) ? 4 : 2);
    case HALVES: return edge_float(d, 2) << 16 | edge_float(d, 2);
    default: return edge_float(d, kind == DOUBLES ? 8 : 4);
    }
}

static void begin(trial *t, wavec_context *context, compilation *c, const char *expression)
{
    api_begin_compilation(c, context, "", 0, &t->options);
    ir_function *f = &c->function;
    f->workgroup_size[0] = LANES;
    f->workgroup_size[1] = f->workgroup_size[2] = 1;
    f->float_mode.keep_denormals16_64 = true;
    ir_value result = build_expression(f, expression);
    t->result_size = ir_size(f, result);
    raw_output(f, 0, result);
}

static void interpret_and_compile(wavec_context *context, void *user)
{
    trial *t = user;
    compilation c;
    for (unsigned i = 0; i < 2; i++) {
        begin(t, context, &c, t->rule->meanings[i]);
        row *rows = run_rows(&c.function, t->inputs);
        for (unsigned lane = 0; lane < LANES; lane++)
            t->right[i][lane] = rows[lane][0];
    }
    begin(t, context, &c, t->rule->expression);
    for (uint32_t binding = 0; binding < 2; binding++)
        ARRAY_PUSH(&context->arena, &c.reflection.resources,
                   (spirv_resource){.binding = binding, .count = 1, .kind = WAVEC_STORAGE_BUFFER});
    c.form = WAVEC_FORM_IR;
    t->shader = api_compile(&c);
}

static void simulate(trial *t)
{
    memset(t->got, 0, sizeof t->got);
    cli_buffer buffers[] = {{.binding = 0, .bytes = {(char *)t->inputs, sizeof t->inputs}},
                            {.binding = 1, .bytes = {(char *)t->got, sizeof t->got}}};
    cli_dispatch dispatch = {
        .file = t->rule->expression,
        .options = &t->options,
        .shader = t->shader,
        .buffers = buffers,
        .buffer_count = 2,
        .settings = {.group_count = {1, 1, 1}, .thread_count = 1, .instruction_budget = 1 << 20},
    };
    wavec_sim_report report;
    if (cli_dispatch_shader(&dispatch, &report) != WAVEC_SIM_OK)
        fail_msg("%s", report.message);
}

static bool is_same_float(uint64_t a, uint64_t b, unsigned size, bool loosely)
{
    double x = ir_float_value(a, size), y = ir_float_value(b, size);
    if (size == 4 && fabs(x) < FLT_MIN && fabs(y) < FLT_MIN) /* flushing is allowed, not promised */
        return loosely || !signbit(x) == !signbit(y);
    return a == b || (isnan(x) && isnan(y)) || (loosely && x == y);
}

static bool is_same(const trial *t, uint64_t a, uint64_t b)
{
    value_kind kind = t->rule->kind;
    if (a == b || kind == INTEGERS || t->result_size == IR_BOOL)
        return a == b;
    if (kind == HALVES && strstr(t->rule->expression, "2x16"))
        return is_same_float(a & 0xffff, b & 0xffff, 2, false) &&
               is_same_float(a >> 16, b >> 16, 2, false);
    return is_same_float(a, b, t->result_size, kind == LOOSE_SINGLES);
}

static void compare(const trial *t, const char *chip)
{
    for (unsigned lane = 0; lane < LANES; lane++) {
        const uint64_t got = t->got[lane][0], *in = t->inputs[lane];
        if (!is_same(t, got, t->right[0][lane]) && !is_same(t, got, t->right[1][lane]))
            fail_msg("%s gives %#" PRIx64 ", not %#" PRIx64 ", for x %#" PRIx64 ", y %#" PRIx64
                     ", z %#" PRIx64,
                     chip, got, t->right[0][lane], in[0], in[1], in[2]);
    }
}

static void rule_applies_and_keeps_the_meaning(void **state)
{
    static trial t;
    t = (trial){.rule = *state};
    dice d = {(uint64_t)(t.rule - cases)};
    wavec_context *context = wavec_create_context(NULL);
    for (unsigned round = 0; round < rounds(COUNT_OF(chips)); round++) {
        const char *chip = chips[round % COUNT_OF(chips)].name;
        t.options = (wavec_options){
            .size = sizeof t.options,
            .target = wavec_find_target(chip),
            .wave_size = chips[round % COUNT_OF(chips)].wave_size,
            .flags = WAVEC_VERIFY,
            .address_high = CLI_ADDRESS_HIGH,
            .skipped_passes = "forward-loads,reassociate,merge-accesses,pack-halves",
            .dumped_passes = "number-values,combine",
            .after_pass = note_dump,
            .user = &t,
        };
        for (unsigned cell = 0; cell < LANES * VARIABLE_COUNT; cell++)
            t.inputs[cell % LANES][cell / LANES] = edge_value(&d, t.rule->kind);
        if (api_call(context, interpret_and_compile, &t))
            fail_msg("%s: %s", chip, wavec_error(context));
        simulate(&t);
        compare(&t, chip);
    }
    wavec_destroy_context(context);
    free(t.before);
    if (!t.fired)
        fail_msg("no chip had '%s' from the combiner", t.rule->made);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        tests[i] = (struct CMUnitTest){.name = cases[i].expression,
                                       .test_func = rule_applies_and_keeps_the_meaning,
                                       .initial_state = (void *)&cases[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
