/* Float rules and factoring against the interpreter, on random expressions. Where no liberty may be
 * taken the inputs are edge values. Where any may be, they are small whole numbers, on which every
 * order of sums and products gives the same. */
#include "differential.h"
#include "ir/evaluate.h"
#include "opt/opt.h"

#include <math.h>

enum { LANES = 16, MAX_VALUES = 512, WIDTH = 3 };

typedef struct number {
    ir_value value;
    double most; /* its magnitude, however its terms are signed and grouped */
} number;

typedef struct author {
    ir_builder b;
    dice dice;
    number made[MAX_VALUES];
    unsigned count;
} author;

/* Strict rules */

static ir_value pick_float(author *a, unsigned size)
{
    ir_function *f = a->b.function;
    if (!roll(&a->dice, 3))
        return raw_const(f, size, edge_float(&a->dice, size));
    for (unsigned i = a->count; i--;) {
        if (ir_size(f, a->made[i].value) == size && roll(&a->dice, 3))
            return a->made[i].value;
    }
    return raw_input(f, roll(&a->dice, CELLS), size);
}

static ir_value strictly(author *a, ir_op op, unsigned size, ir_value x, ir_value y, ir_value z)
{
    ir_value value = raw(a->b.function, op, size, x, y, z);
    ir_def(a->b.function, value)->flags |= IR_FLOAT_FLAGS;
    return value;
}

static ir_value strict_step(author *a, unsigned size)
{
    static const uint8_t ops[] = {ir_op_fadd,   ir_op_fmul, ir_op_ffma,  ir_op_fneg, ir_op_fneg,
                                  ir_op_fabs,   ir_op_fmin, ir_op_fmax,  ir_op_fsat, ir_op_ffloor,
                                  ir_op_fceil,  ir_op_frcp, ir_op_fsqrt, ir_op_frsq, ir_op_feq,
                                  ir_op_ftrunc, ir_op_flg,  ir_op_flt,   ir_op_fge,  ir_op_f2f,
                                  ir_op_f2u,    ir_op_f2s};
    ir_op op = ops[roll(&a->dice, COUNT_OF(ops))];
    ir_value srcs[3] = {0};
    for (unsigned i = 0; i < ir_op_table[op].src_count; i++)
        srcs[i] = pick_float(a, size);
    if (ir_op_table[op].result == IR_RESULT_BOOL) {
        ir_value test = strictly(a, op, IR_BOOL, srcs[0], srcs[1], IR_NONE);
        return raw(a->b.function, ir_op_select, size, test, srcs[1], srcs[0]);
    }
    if (ir_op_table[op].result == IR_RESULT_SAME)
        return strictly(a, op, size, srcs[0], srcs[1], srcs[2]);
    unsigned between = op != ir_op_f2f || size != 4 ? 4 : 2 + 6 * roll(&a->dice, 2);
    ir_value there = strictly(a, op, between, srcs[0], IR_NONE, IR_NONE);
    return strictly(a, op == ir_op_f2f ? op : ir_op_s2f, size, there, IR_NONE, IR_NONE);
}

static bool are_same(uint64_t x, uint64_t y, unsigned size)
{
    return x == y || (isnan(ir_float_value(x, size)) && isnan(ir_float_value(y, size)));
}

static void check_strict_chain(fixture *fx, uint64_t seed)
{
    ir_function *f = new_function(fx, &modern_target);
    author a = {.b.function = f, .dice = {seed}};
    unsigned size = roll(&a.dice, 2) ? 4 : 2u << roll(&a.dice, 3);
    f->workgroup_size[0] = LANES;
    f->float_mode.keep_denormals32 = f->float_mode.keep_denormals16_64 = true;
    for (; a.count < CELLS; a.count++) {
        ir_value value = strict_step(&a, size);
        raw_output(f, a.count, a.made[a.count].value = value);
    }
    row inputs[LANES];
    for (unsigned i = 0; i < LANES * CELLS; i++)
        inputs[i / CELLS][i % CELLS] = edge_float(&a.dice, size);
    row *wanted = run_rows(f, inputs);
    const char *source = printed(f);
    ir_rewrite(f, NULL, NULL);
    opt_reassociate(f);
    row *got = run_rows(f, inputs);
    for (unsigned i = 0; i < LANES * CELLS; i++) {
        if (!are_same(got[i / CELLS][i % CELLS], wanted[i / CELLS][i % CELLS], size))
            fail_with_change(seed, source, f);
    }
}

static void strict_floats_keep_every_edge_value(void **state)
{
    USE_FIXTURE(state);
    for (unsigned seed = 0; seed < rounds(1000); seed++) {
        arena_reset(&fx->arena);
        check_strict_chain(fx, seed);
    }
}

/* Factoring */

static number pick(author *a)
{
    return a->made[a->count - 1 - roll(&a->dice, roll(&a->dice, 2) ? a->count : MIN(a->count, 8))];
}

static number pick_scale(author *a)
{
    double c = roll(&a->dice, 7) - 3.0;
    return roll(&a->dice, 4) ? pick(a) : (number){ir_float(&a->b, 4, c), fabs(c) + 1};
}

/* Gives x back if the result might not be exact. */
static number combine(author *a, ir_op op, number x, number y, number z)
{
    double most = op == ir_op_fadd ? x.most + y.most : x.most * y.most + z.most;
    if (most > 0x1p23)
        return x;
    if (!roll(&a->dice, 8))
        y.value = ir_unary(&a->b, ir_op_fneg, y.value);
    ir_value srcs[3] = {x.value, y.value, z.value};
    return (number){ir_build(&a->b, op, 4, srcs, ir_op_table[op].src_count, (ir_imm){0}), most};
}

/* Like a shader's, the operations work on vectors that are the latest values. */
static void write_vector_step(author *a)
{
    const number none = {0}, *x = a->made + a->count - WIDTH * (1 + roll(&a->dice, 3));
    const number *y = a->made + WIDTH * roll(&a->dice, a->count / WIDTH);
    number scale = pick_scale(a), dot = combine(a, ir_op_fmul, x[0], y[0], none);
    unsigned kind = roll(&a->dice, 7);
    for (unsigned i = 1; i < WIDTH; i++)
        dot = combine(a, ir_op_ffma, x[i], y[i], dot);
    for (unsigned i = 0; i < WIDTH; i++) {
        a->made[a->count++] = kind < 3    ? combine(a, ir_op_fmul, x[i], kind ? scale : y[i], none)
                              : kind == 3 ? combine(a, ir_op_fadd, x[i], y[i], none)
                              : kind == 4 ? combine(a, ir_op_ffma, x[i], scale, y[i])
                              : kind == 5 ? combine(a, ir_op_fadd, x[i], scale, none)
                                          : combine(a, ir_op_fmul, a->made[i], dot, none);
    }
}

static void write_vector_steps(author *a, unsigned first_cell)
{
    for (unsigned steps = 2 + roll(&a->dice, 12); steps--;)
        write_vector_step(a);
    for (unsigned i = 0; i < 2 * WIDTH; i++) {
        ir_value value = a->made[a->count - 1 - i].value;
        raw_output(a->b.function, first_cell + i, ir_convert(&a->b, ir_op_f2s, 4, value));
    }
}

/* Some factors then change from one iteration to the next, and some do not. */
static void write_loop(author *a)
{
    ir_builder *b = &a->b;
    ir_value loop = ir_begin_loop(b), counter = ir_loop_phi(b, ir_u32(b, 0));
    for (unsigned i = 0; i < WIDTH; i++) {
        ir_value shifted = ir_binary_imm(b, ir_op_iadd, counter, i);
        a->made[a->count++] = (number){ir_convert(b, ir_op_u2f, 4, shifted), 2 + WIDTH};
    }
    write_vector_steps(a, 2 * WIDTH);
    ir_begin_if(b, ir_binary_imm(b, ir_op_ieq, counter, 2));
    ir_break(b, loop);
    ir_end(b);
    ir_set_back_edge(b, counter, ir_binary_imm(b, ir_op_iadd, counter, 1));
    ir_end(b);
}

static unsigned count_arithmetic(const ir_function *f)
{
    unsigned count = 0;
    ARRAY_EACH (const ir_inst, inst, &f->insts)
        count += inst->op == ir_op_fmul || inst->op == ir_op_ffma;
    return count;
}

static void factoring_keeps_whole_numbers_and_saves_products(void **state)
{
    USE_FIXTURE(state);
    unsigned before = 0, after = 0;
    for (unsigned seed = 0; seed < rounds(600); seed++) {
        arena_reset(&fx->arena);
        ir_function *f = new_function(fx, &modern_target);
        f->workgroup_size[0] = LANES;
        author a = {.dice = {seed}};
        ir_builder_init(&a.b, f);
        for (; a.count < 4 * WIDTH; a.count++)
            a.made[a.count] = (number){raw_input(f, a.count, 4), 3};
        write_vector_steps(&a, 0);
        if (seed % 2)
            write_loop(&a);
        row inputs[LANES];
        for (unsigned i = 0; i < LANES * CELLS; i++)
            inputs[i / CELLS][i % CELLS] = f32_bits((float)roll(&a.dice, 7) - 3);
        opt_remove_dead_code(f);
        row *wanted = run_rows(f, inputs);
        const char *source = printed(f);
        before += count_arithmetic(f);
        opt_reassociate(f);
        after += count_arithmetic(f);
        if (memcmp(run_rows(f, inputs), wanted, sizeof inputs) != 0)
            fail_with_change(seed, source, f);
    }
    assert_true(after < before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(strict_floats_keep_every_edge_value),
        FIXTURE_TEST(factoring_keeps_whole_numbers_and_saves_products),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
