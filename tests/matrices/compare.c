/* clang's code for each MFMA and WMMA builtin runs on the simulator, with operands laid out as AMD
 * documents them, and must give the product. The numbers are small enough for any type to be exact.
 */
#include "base/half.h"
#include "launch.h"
#include "layouts.h"
#include "sim/device.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { LANE_BYTES = 128, MAX_LANES = 64, MAX_DEPTH = 64, MAX_ORDER = 32, COPY_LANES = 16 };

typedef enum item_type { I8, I32, F16, BF16, F32, F64 } item_type;

static const unsigned item_bytes[] = {1, 4, 2, 2, 4, 8};

typedef struct product {
    const char *name;
    unsigned order, depth, blocks;
    item_type factor, sum;
} product;

static const product products[] = {
#define EVERY_CHIP 1
#define PRODUCT(name, order, depth, blocks, factor, sum, ...)                                      \
    {#name, order, depth, blocks, factor, sum},
#include "products.def"
};

typedef struct build {
    const char *path;
    matrix_unit unit;
    unsigned wave_size, kernel_count;
} build;

typedef struct operands {
    _Alignas(LANE_BYTES) char factors[2][MAX_LANES][LANE_BYTES];
    char sums[MAX_LANES][LANE_BYTES], expected[MAX_LANES][LANE_BYTES];
} operands;

static void put(char (*lanes)[LANE_BYTES], place at, item_type type, int value)
{
    uint64_t bits = type == F16    ? f16_from_f64(value, ROUND_NEAREST_EVEN)
                    : type == BF16 ? f32_bits((float)value) >> 16
                    : type == F32  ? f32_bits((float)value)
                    : type == F64  ? f64_bits(value)
                                   : (uint64_t)value;
    memcpy(&lanes[at.lane][at.byte], &bits, item_bytes[type]);
}

static int random_within(uint64_t *random, int limit)
{
    return (int)(sim_random(random) % (2 * (uint64_t)limit + 1)) - limit;
}

static void fill_block(operands *o, const product *p, const shape *s, unsigned block)
{
    int factors[2][MAX_ORDER][MAX_DEPTH] = {0};
    unsigned copy_step = s->unit == RDNA3 ? COPY_LANES : s->wave_size;
    uint64_t random = block + 1;

    for (unsigned i = 0; i < 2 * s->order * s->depth; i++) {
        unsigned which = i % 2, line = i / 2 % s->order, k = i / 2 / s->order;
        factors[which][line][k] = random_within(&random, 3);
        for (place at = place_of_factor(s, block, line, k); at.lane < s->wave_size;
             at.lane += copy_step)
            put(o->factors[which], at, p->factor, factors[which][line][k]);
    }
    for (unsigned i = 0; i < s->order * s->order; i++) {
        unsigned row = i / s->order, column = i % s->order;
        place at = place_of_sum(s, block, row, column);
        int sum = random_within(&random, 100);
        put(o->sums, at, p->sum, sum);
        for (unsigned k = 0; k < s->depth; k++)
            sum += factors[0][row][k] * factors[1][column][k];
        put(o->expected, at, p->sum, sum);
    }
}

static const product *find_product(const char *name)
{
    const product *p = products;
    while (strcmp(p->name, name) != 0)
        assert_true(++p < products + CLI_COUNT_OF(products));
    return p;
}

static bool multiplies(const build *b, const wavec_code_object *object, const wavec_kernel *kernel)
{
    const product *p = find_product(kernel->name);
    shape s = {b->unit,   b->wave_size,          p->order,          p->depth,
               p->blocks, item_bytes[p->factor], item_bytes[p->sum]};
    operands o = {0};
    for (unsigned block = 0; block < s.blocks; block++)
        fill_block(&o, p, &s, block);

    const cli_kernel_argument arguments[] = {
        {CLI_ARGUMENT_BUFFER, {(char *)o.factors[0], sizeof o.factors[0]}},
        {CLI_ARGUMENT_BUFFER, {(char *)o.factors[1], sizeof o.factors[1]}},
        {CLI_ARGUMENT_BUFFER, {(char *)o.sums, sizeof o.sums}}};
    cli_launch launch = {
        kernel->name,
        object,
        kernel,
        arguments,
        CLI_COUNT_OF(arguments),
        .settings = {.workgroup_size = {s.wave_size, 1, 1}, .group_count = {1, 1, 1}}};
    wavec_sim_report report;
    bool faults = cli_launch_kernel(&launch, &report);
    if (!faults && !memcmp(o.sums, o.expected, sizeof o.sums))
        return true;
    print_error("%s: %s\n", p->name, faults ? report.message : "the product is wrong");
    return false;
}

static void run_build(void **state)
{
    const build *b = *state;
    cli_bytes file = cli_read_file(b->path);
    wavec_context *context = cli_create_context();
    const wavec_code_object *object;
    cli_check(
        context,
        wavec_load_code_object(context, file.data, file.size, NULL, CLI_OBJECT_ADDRESS, &object),
        b->path);

    unsigned right = 0;
    for (uint32_t i = 0; i < object->kernel_count; i++)
        right += multiplies(b, object, object->kernels[i]);
    wavec_destroy_context(context);
    free(file.data);
    assert_int_equal(right, b->kernel_count);
}

#define BUILD(name, ...)                                                                           \
    {                                                                                              \
        name, run_build, .initial_state = &(build)                                                 \
        {                                                                                          \
            KERNELS_DIR "/" name ".o", __VA_ARGS__                                                 \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        BUILD("gfx908", CDNA, 64, 20),  BUILD("gfx90a", CDNA, 64, 27),
        BUILD("gfx942", CDNA, 64, 22),  BUILD("gfx950", CDNA, 64, 28),
        BUILD("gfx1100", RDNA3, 32, 5), BUILD("gfx1100-wave64", RDNA3, 64, 5),
        BUILD("gfx1201", RDNA4, 32, 5), BUILD("gfx1201-wave64", RDNA4, 64, 5)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
