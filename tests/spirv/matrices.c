/* Cooperative matrices give the right results on the interpreter and on each kind of matrix unit,
 * with every type and every order in memory. The numbers are small enough for any to be exact. */
#include "base/half.h"
#include "dispatch.h"
#include "matrix_shader.h"

#include <string.h>

typedef struct trial {
    number_type factor, sum;
    bool saturates;
} trial;

typedef struct matrices {
    uint8_t bytes[5][MATRIX_BYTES];
} matrices;

enum { A, B, C, D, E };

/* Bit i of `orders` is set if matrix i is kept by column. */
static void put(matrices *all, unsigned which, unsigned orders, unsigned row, unsigned column,
                number_type type, int64_t value)
{
    static const uint8_t sizes[] = {2, 2, 4, 1, 1, 4};
    bool is_by_column = which == E ? !(orders & 1) : orders >> MIN(which, C) & 1;
    uint32_t bits = type == HALF     ? f16_from_f64((double)value, ROUND_NEAREST_EVEN)
                    : type == BFLOAT ? f32_bits((float)value) >> 16
                    : type == SINGLE ? f32_bits((float)value)
                                     : (uint32_t)value;
    unsigned at =
        (is_by_column ? column : row) * LINE_BYTES + (is_by_column ? row : column) * sizes[type];
    memcpy(all->bytes[which] + at, &bits, sizes[type]);
}

static int64_t random_factor(number_type type, uint64_t *random)
{
    if (type == UNSIGNED_BYTE || type == SIGNED_BYTE)
        return (int64_t)random_below(random, 256) - (type == SIGNED_BYTE ? 128 : 0);
    return (int64_t)random_below(random, 3) - 1;
}

static void prepare(const trial *t, unsigned orders, matrices *given, matrices *expected)
{
    int64_t factors[2][ORDER][ORDER];
    uint64_t random = orders;

    memset(given, 0, sizeof *given);
    for (unsigned i = 0; i < 2 * ORDER * ORDER; i++) {
        unsigned which = i % 2, row = i / 2 / ORDER, column = i / 2 % ORDER;
        factors[which][row][column] = random_factor(t->factor, &random);
        put(given, which, orders, row, column, t->factor, factors[which][row][column]);
    }
    *expected = *given;
    for (unsigned i = 0; i < ORDER * ORDER; i++) {
        unsigned row = i / ORDER, column = i % ORDER;
        int64_t c = t->saturates ? INT32_MAX - i : (int64_t)i % 61 - 30;
        int64_t sum = c;
        for (unsigned k = 0; k < ORDER; k++)
            sum += 2 * factors[A][row][k] * factors[B][k][column];
        put(given, C, orders, row, column, t->sum, c);
        put(expected, C, orders, row, column, t->sum, c);
        put(expected, D, orders, row, column, t->sum, 2 * MIN(sum, INT32_MAX) - c + 1);
        put(expected, E, orders, row, column, t->factor, factors[A][row][column]);
    }
}

static void run_on_interpreter(module m, unsigned orders, matrices *data)
{
    spirv_specialization given[] = {
        {0, orders & 1, NULL}, {1, orders >> 1 & 1, NULL}, {2, orders >> 2, NULL}};
    spirv_options options = {
        .specializations = given, .specialization_count = 3, .unroll_loops = orders & 1};
    interpret(translated(m, options), 1, data, sizeof *data);
}

typedef struct machine {
    const char *target;
    uint32_t wave_size, lanes;
} machine;

/* Returns the compiler's error, if there is one. */
static const char *run_on_simulator(wavec_context *context, machine on, module m, unsigned orders,
                                    matrices *data)
{
    wavec_specialization given[] = {{.id = 0, .bits = orders & 1},
                                    {.id = 1, .bits = orders >> 1 & 1},
                                    {.id = 2, .bits = orders >> 2},
                                    {.id = 3, .bits = on.lanes}};
    wavec_options options = {.size = sizeof options,
                             .target = wavec_find_target(on.target),
                             .wave_size = on.wave_size,
                             .level = orders == 1 ? WAVEC_O0 : WAVEC_O2,
                             .flags = WAVEC_VERIFY,
                             .specializations = given,
                             .specialization_count = COUNT_OF(given),
                             .address_high = CLI_ADDRESS_HIGH};
    cli_buffer buffer = {.bytes = {(char *)data, sizeof *data}};
    cli_dispatch dispatch = {.file = "matrices",
                             .options = &options,
                             .buffers = &buffer,
                             .buffer_count = 1,
                             .settings = {.group_count = {1, 1, 1}, .thread_count = 1}};
    wavec_sim_report report;

    if (wavec_compile(context, m.words, 4 * m.count, &options, &dispatch.shader))
        return wavec_error(context);
    if (cli_dispatch_shader(&dispatch, &report))
        fail_msg("%s wave%u, orders %u: %s", on.target, on.lanes, orders, report.message);
    return NULL;
}

static void check_machine(const trial *t, machine on, module m, unsigned orders)
{
    wavec_context *context = cli_create_context();
    matrices data, expected;

    prepare(t, orders, &data, &expected);
    const char *error = run_on_simulator(context, on, m, orders, &data);
    if (!strcmp(on.target, "gfx1030"))
        assert_true(error && strstr(error, "without WMMA or MFMA"));
    else if (t->factor == UNSIGNED_BYTE && on.target[3] == '9')
        assert_true(error && strstr(error, "unsigned bytes with MFMA"));
    else if (error || memcmp(&data, &expected, sizeof data) != 0)
        fail_msg("%s wave%u, orders %u: %s", on.target, on.lanes, orders, error ? error : "wrong");
    wavec_destroy_context(context);
}

static void products_are_right(void **state)
{
    static const machine machines[] = {
        {"gfx1100", 0, 32}, {"gfx1100", 64, 64}, {"gfx1201", 32, 32}, {"gfx1201", 64, 64},
        {"gfx90a", 64, 64}, {"gfx942", 64, 64},  {"gfx1030", 32, 32}};
    const trial *t = *state;
    module m = matrix_shader(t->factor, t->sum, t->saturates);

    for (unsigned orders = 0; orders < 8; orders++) {
        matrices data, expected;
        prepare(t, orders, &data, &expected);
        run_on_interpreter(m, orders, &data);
        assert_memory_equal(&data, &expected, sizeof data);
        for (size_t i = 0; i < COUNT_OF(machines); i++)
            check_machine(t, machines[i], m, orders);
    }
}

#define TRIAL(name, ...)                                                                           \
    {                                                                                              \
        name, products_are_right, .initial_state = &(trial)                                        \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL("halves into singles", HALF, SINGLE, false),
        TRIAL("halves into halves", HALF, HALF, false),
        TRIAL("bfloats into singles", BFLOAT, SINGLE, false),
        TRIAL("bfloats into bfloats", BFLOAT, BFLOAT, false),
        TRIAL("signed bytes", SIGNED_BYTE, WORD, false),
        TRIAL("unsigned bytes", UNSIGNED_BYTE, WORD, false),
        TRIAL("unsigned bytes, saturating", UNSIGNED_BYTE, WORD, true),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
