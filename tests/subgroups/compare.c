/* Every subgroup operation, at every type, against the C model: with all lanes active, and in the
 * iterations of a loop that lanes leave at different times. */
#include "base/array.h"
#include "base/bits.h"
#include "dispatch.h"
#include "input.h"
#include "model.h"
#include "random/generator.h"

#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* Round 0 is outside the loop. A lane takes part in the rounds below its own `rounds`. */
enum { GROUPS = 6, INVOCATIONS = GROUPS * 64, ROUNDS = 4, MAX_OPERATIONS = 80 };

typedef struct lane_input {
    uint32_t rounds, condition, pick;
} lane_input;

typedef struct trial {
    element_type type;
    const char *target;
    unsigned wave_size;
    _Alignas(16) lane_input lanes[INVOCATIONS];
    char x[INVOCATIONS * 8], results[ROUNDS * MAX_OPERATIONS * INVOCATIONS * 8];
} trial;

static const char prologue[] =
    "#version 450\n"
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    "#extension GL_EXT_shader_subgroup_extended_types_int8 : require\n"
    "#extension GL_EXT_shader_subgroup_extended_types_int16 : require\n"
    "#extension GL_EXT_shader_subgroup_extended_types_int64 : require\n"
    "#extension GL_EXT_shader_subgroup_extended_types_float16 : require\n"
    "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
    "#extension GL_KHR_shader_subgroup_ballot : require\n"
    "#extension GL_KHR_shader_subgroup_clustered : require\n"
    "#extension GL_KHR_shader_subgroup_quad : require\n"
    "#extension GL_KHR_shader_subgroup_shuffle : require\n"
    "#extension GL_KHR_shader_subgroup_shuffle_relative : require\n"
    "#extension GL_KHR_shader_subgroup_vote : require\n"
    "#define T %s\n"
    "layout(local_size_x = 64) in;\n"
    "struct Lane { uint rounds, condition, pick; };\n"
    "layout(binding = 0) readonly buffer Lanes { Lane lanes[]; };\n"
    "layout(binding = 1) readonly buffer Values { T values[]; };\n"
    "layout(binding = 2) buffer Results { T results[][%d][%d]; };\n"
    "uint id = gl_GlobalInvocationID.x;\n"
    "void play(uint round) {\n"
    "    T x = values[id];\n"
    "    bool condition = lanes[id].condition != 0;\n"
    "    uint pick = lanes[id].pick;\n";

static const char epilogue[] = "}\n"
                               "void main() {\n"
                               "    play(0);\n"
                               "    for (uint round = 1; round < lanes[id].rounds; round++)\n"
                               "        play(round);\n"
                               "}\n";

static bool applies(const operation *op, element_type type)
{
    return type.kind != FLOAT || !op->needs_integer;
}

static cli_input build_shader(element_type type)
{
    const char *path = "subgroups.comp";
    FILE *source = fopen(path, "w");
    assert_non_null(source);
    fprintf(source, prologue, type.glsl, MAX_OPERATIONS, INVOCATIONS);
    for (size_t i = 0; i < operation_count; i++) {
        if (applies(&operations[i], type))
            fprintf(source, "    results[round][%zu][id] = T(%s);\n", i, operations[i].glsl);
    }
    fputs(epilogue, source);
    assert_int_equal(fclose(source), 0);

    cli_input input = cli_read_input(path);
    cli_need_spirv(&input, &(cli_arguments){0}, false);
    remove(path);
    return input;
}

/* Floats are such that every sum and product is exact in any order. */
static uint64_t random_number(element_type type, uint64_t random)
{
    static const double floats[] = {1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 2, -0.5};
    if (type.kind == FLOAT)
        return encode_number(type, floats[random % COUNT_OF(floats)]);
    return (random | 1) & low_bits(8 * type.bytes);
}

/* Workgroup 0 is unanimous, and in workgroup 1 the first half wave leaves early. */
static void fill_inputs(trial *t)
{
    uint64_t state = t->wave_size;
    for (unsigned id = 0; id < INVOCATIONS; id++) {
        uint64_t random = next_random(&state), x = random_number(t->type, next_random(&state));
        lane_input *lane = &t->lanes[id];
        *lane = (lane_input){1 + random % ROUNDS, (random >> 8) % 3 == 0,
                             (uint32_t)(random >> 16) % t->wave_size};
        if (id < 64) {
            lane->condition = true;
            x = encode_number(t->type, 1);
        } else if (id < 128 && id % t->wave_size < t->wave_size / 2) {
            lane->rounds = 1;
        }
        memcpy(t->x + id * t->type.bytes, &x, t->type.bytes);
    }
}

static uint64_t element(const trial *t, const char *array, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, array + index * t->type.bytes, t->type.bytes);
    return bits;
}

static wave wave_in_round(const trial *t, unsigned first, unsigned round)
{
    wave w = {.type = t->type, .size = t->wave_size};
    for (unsigned lane = 0; lane < w.size; lane++) {
        const lane_input *input = &t->lanes[first + lane];
        w.active |= (uint64_t)(round < input->rounds) << lane;
        w.condition |= (uint64_t)input->condition << lane;
        w.x[lane] = element(t, t->x, first + lane);
        w.pick[lane] = input->pick;
    }
    return w;
}

/* Returns how many results were defined. */
static unsigned check_operation(const trial *t, size_t index, unsigned round, unsigned first)
{
    const operation *op = &operations[index];
    wave w = wave_in_round(t, first, round);
    unsigned checked = 0;
    for (uint64_t lanes = w.active, expected; lanes; lanes &= lanes - 1) {
        unsigned lane = lowest_bit(lanes);
        if (!op->model(&w, lane, op, &expected))
            continue;
        size_t at = (round * (size_t)MAX_OPERATIONS + index) * INVOCATIONS + first + lane;
        if (!same_number(t->type, element(t, t->results, at), expected))
            fail_msg("%s wave%u, %s: %s gives 0x%llx, not 0x%llx, in lane %u of 0x%llx", t->target,
                     t->wave_size, t->type.glsl, op->glsl,
                     (unsigned long long)element(t, t->results, at), (unsigned long long)expected,
                     lane, (unsigned long long)w.active);
        checked++;
    }
    return checked;
}

static void check_results(const trial *t)
{
    for (size_t index = 0; index < operation_count; index++) {
        if (!applies(&operations[index], t->type))
            continue;
        unsigned checked = 0;
        for (unsigned round = 0; round < ROUNDS; round++) {
            for (unsigned first = 0; first < INVOCATIONS; first += t->wave_size)
                checked += check_operation(t, index, round, first);
        }
        bool leaves_wave = t->wave_size == 32 && strstr(operations[index].glsl, "Xor(x, 32)") &&
                           !strstr(operations[index].glsl, "Clustered");
        assert_true(checked > 0 || leaves_wave);
    }
}

static void run_trial(wavec_context *context, trial *t, const cli_input *shader)
{
    wavec_options options = {.size = sizeof options,
                             .target = wavec_find_target(t->target),
                             .wave_size = t->wave_size,
                             .flags = WAVEC_VERIFY,
                             .address_high = CLI_ADDRESS_HIGH};
    cli_buffer buffers[] = {{.binding = 0, .bytes = {(char *)t->lanes, sizeof t->lanes}},
                            {.binding = 1, .bytes = {t->x, sizeof t->x}},
                            {.binding = 2, .bytes = {t->results, sizeof t->results}}};
    cli_dispatch dispatch = {.file = shader->path,
                             .options = &options,
                             .buffers = buffers,
                             .buffer_count = COUNT_OF(buffers),
                             .settings = {.group_count = {GROUPS, 1, 1}, .thread_count = 1}};
    if (wavec_compile(context, shader->bytes.data, shader->bytes.size, &options, &dispatch.shader))
        fail_msg("%s wave%u: %s", t->target, t->wave_size, wavec_error(context));

    fill_inputs(t);
    memset(t->results, 0xee, sizeof t->results);
    wavec_sim_report report;
    if (cli_dispatch_shader(&dispatch, &report))
        fail_msg("%s wave%u: %s", t->target, t->wave_size, report.message);
    check_results(t);
}

static void operations_match_the_model(void **state)
{
    static const struct {
        const char *target;
        unsigned wave_size;
    } machines[] = {{"gfx601", 64},  {"gfx803", 64},  {"gfx900", 64},  {"gfx942", 64},
                    {"gfx1010", 32}, {"gfx1030", 64}, {"gfx1100", 32}, {"gfx1100", 64},
                    {"gfx1201", 32}, {"gfx1201", 64}};
    static trial t;
    t.type = *(const element_type *)*state;
    cli_input shader = build_shader(t.type);
    wavec_context *context = wavec_create_context(NULL);
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        t.target = machines[i].target;
        t.wave_size = machines[i].wave_size;
        run_trial(context, &t, &shader);
    }
    wavec_destroy_context(context);
    free(shader.bytes.data);
}

int main(void)
{
    static element_type types[] = {
        {"uint8_t", UNSIGNED, 1}, {"int8_t", SIGNED, 1},     {"uint16_t", UNSIGNED, 2},
        {"int16_t", SIGNED, 2},   {"uint", UNSIGNED, 4},     {"int", SIGNED, 4},
        {"int64_t", SIGNED, 8},   {"uint64_t", UNSIGNED, 8}, {"float16_t", FLOAT, 2},
        {"float", FLOAT, 4},      {"double", FLOAT, 8}};
    struct CMUnitTest tests[COUNT_OF(types)];
    for (size_t i = 0; i < COUNT_OF(types); i++)
        tests[i] =
            (struct CMUnitTest){types[i].glsl, operations_match_the_model, NULL, NULL, &types[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
