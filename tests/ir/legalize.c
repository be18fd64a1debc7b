/* Every operation at every size, legalised for the newest and the oldest hardware, must give what
 * it gave before. */
#include "differential.h"
#include "ir/evaluate.h"
#include "opt/opt.h"

#include <inttypes.h>
#include <math.h>

static const unsigned sizes[] = {IR_BOOL, 1, 2, 4, 8};
static const ir_target *const targets[] = {&modern_target, &oldest_target};

typedef struct signature {
    ir_op op;
    unsigned size, src_sizes[3];
    ir_imm imm;
} signature;

static bool is_float(ir_op op)
{
    return ir_op_table[op].properties & IR_IS_FLOAT;
}

static bool is_division(ir_op op)
{
    return op >= ir_op_udiv && op <= ir_op_smod;
}

static bool is_packed(ir_op op)
{
    return op >= ir_op_fadd2x16 && op <= ir_op_fdot2x16;
}

static bool is_reduction(ir_op op)
{
    return op >= ir_op_reduce && op <= ir_op_exclusive_scan;
}

/* Whether the operation's value is defined, and in the range where an expansion is held to it. */
static bool is_fair(const signature *s, const uint64_t *in)
{
    if (is_division(s->op))
        return in[1];
    if (s->op == ir_op_umul24)
        return (in[0] | in[1]) < 1 << 24;
    if (!is_float(s->op) || s->op == ir_op_u2f || s->op == ir_op_s2f)
        return true;
    double x = ir_float_value(in[0], s->src_sizes[0]), y = ir_float_value(in[1], s->src_sizes[0]);
    if (s->op == ir_op_f2u || s->op == ir_op_f2s)
        return s->op == ir_op_f2u ? x > -1 && x < ldexp(1, s->size * 8)
                                  : fabs(x) < ldexp(1, s->size * 8 - 1);
    double limit = s->size == 2 ? 0x1p14 : s->size == 4 ? 0x1p60 : 0x1p400;
    if (s->op == ir_op_fdiv || s->op == ir_op_fsqrt)
        return !(fabs(x) && fabs(x) < 1 / limit) && !(fabs(y) && fabs(y) < 1 / limit) &&
               !(isfinite(y) && fabs(y) > limit) && !(isfinite(x) && fabs(x) > limit);
    return true;
}

static void fill_inputs(dice *d, const signature *s, row *inputs, unsigned count)
{
    bool takes_floats = is_reduction(s->op)
                            ? is_float(s->imm.reduce.op)
                            : is_float(s->op) && s->op != ir_op_u2f && s->op != ir_op_s2f;
    for (unsigned lane = 0; lane < count; lane++) {
        do {
            for (unsigned i = 0; i < 3 && s->src_sizes[i]; i++) {
                if (takes_floats &&
                    is_reduction(s->op)) /* sums that round alike in any precision */
                    inputs[lane][i] = ir_float_bits(roll(d, 2) ? 1 : -1, s->size);
                else if (takes_floats && !is_packed(s->op) && !(s->op == ir_op_fldexp && i))
                    inputs[lane][i] = edge_float(d, s->src_sizes[i]);
                else if (is_packed(s->op))
                    inputs[lane][i] = ir_float_bits(roll(d, 99) / 8.0, 2) << 16 | 0xbe00;
                else
                    inputs[lane][i] = edge_integer(d, s->src_sizes[i]);
            }
        } while (!is_fair(s, inputs[lane]));
    }
}

static bool agrees(const signature *s, uint64_t got, uint64_t wanted)
{
    bool gives_float = is_float(s->op) && s->size != IR_BOOL && s->op != ir_op_f2u &&
                       s->op != ir_op_f2s && s->op != ir_op_frexp_exp;
    if (got == wanted || !gives_float)
        return got == wanted;
    double x = ir_float_value(got, s->size), y = ir_float_value(wanted, s->size);
    if (isnan(x) || isnan(y))
        return isnan(x) && isnan(y);
    if (s->op == ir_op_fsin_turns || s->op == ir_op_fcos_turns)
        return fabs(x - y) < (s->size == 2 ? 0x1p-7 : 0x1p-20);
    /* These round twice. */
    bool is_inexact = (s->op >= ir_op_frcp && s->op <= ir_op_flog2 && s->size == 2) ||
                      s->op == ir_op_fdot2x16 || (s->op == ir_op_ffma && s->size == 2) ||
                      s->op == ir_op_fdiv;
    return is_inexact && got - wanted + 1 <= 2;
}

/* A second source that is `constant`, and a first that is masked, reach special expansions. */
static bool check(fixture *fx, const signature *s, const ir_target *target, float_mode mode,
                  const uint64_t *constant, uint64_t mask)
{
    arena_reset(&fx->arena);
    ir_function *f = new_function(fx, target);
    f->workgroup_size[0] = is_reduction(s->op) ? 64 : is_division(s->op) && !constant ? 1024 : 128;
    f->float_mode = mode;
    ir_value srcs[3], at;
    unsigned count = ir_op_table[s->op].src_count;
    for (unsigned i = 0; i < count; i++)
        srcs[i] = i == 1 && constant ? raw_const(f, s->size, *constant)
                                     : raw_input(f, i, s->src_sizes[i]);
    if (mask)
        srcs[0] = raw(f, ir_op_and, s->size, srcs[0], raw_const(f, s->size, mask), IR_NONE);
    ir_inst inst = {.op = s->op, .size = s->size, .src_count = count, .imm = s->imm};
    inst.flags = is_float(s->op) ? IR_FLOAT_FLAGS : 0;
    raw_output(f, 0, raw_with(f, inst, srcs));
    if (ir_find_fault(f, &at))
        return false;

    dice d = {s->op + mask + (constant ? *constant : 0)};
    row *inputs = ARENA_ZEROED(&fx->arena, row, f->workgroup_size[0]);
    fill_inputs(&d, s, inputs, f->workgroup_size[0]);
    row *wanted = run_rows(f, inputs);
    opt_legalize(f);
    assert_selectable(f);
    row *got = run_rows(f, inputs);
    for (unsigned lane = 0; lane < f->workgroup_size[0]; lane++) {
        if (!agrees(s, got[lane][0], wanted[lane][0]))
            fail_msg("%s %" PRIx64 ", %" PRIx64 ", %" PRIx64 " gives %" PRIx64 ", not %" PRIx64
                     "\n%s",
                     ir_op_table[s->op].name, inputs[lane][0], inputs[lane][1], inputs[lane][2],
                     got[lane][0], wanted[lane][0], printed(f));
    }
    return true;
}

static const float_mode default_mode = {.keep_denormals16_64 = true};

/* Returns how many of the sizes make a valid instruction. */
static unsigned check_all_sizes(fixture *fx, ir_op op, ir_imm imm, float_mode mode)
{
    unsigned valid = 0;
    for (unsigned i = 0; i < COUNT_OF(sizes) * COUNT_OF(sizes) * 2; i++) {
        unsigned size = sizes[i / 2 % COUNT_OF(sizes)], first = sizes[i / 2 / COUNT_OF(sizes)];
        bool takes_words = (op >= ir_op_shl && op <= ir_op_sbfe) || op == ir_op_fldexp ||
                           op == ir_op_read_lane || op == ir_op_shuffle;
        unsigned rest = op == ir_op_select ? size : takes_words ? 4 : first;
        if (size == 8 && op >= ir_op_fexp2 && op <= ir_op_fcos_turns)
            continue; /* SPIR-V has no such operations */
        valid += check(fx, &(signature){op, size, {first, rest, rest}, imm}, targets[i % 2], mode,
                       NULL, 0);
    }
    return valid;
}

static void arithmetic_keeps_its_meaning(void **state)
{
    USE_FIXTURE(state);
    for (ir_op op = ir_op_zext; ir_can_evaluate(op); op++)
        assert_true(check_all_sizes(fx, op, (ir_imm){0}, default_mode));
}

static void expansions_hold_when_rounding_to_zero(void **state)
{
    USE_FIXTURE(state);
    static const ir_op ops[] = {ir_op_udiv, ir_op_urem, ir_op_f2f,        ir_op_u2f,
                                ir_op_s2f,  ir_op_f2s,  ir_op_fround_even};
    float_mode mode = {ROUND_TO_ZERO, ROUND_TO_ZERO, true, true};
    for (unsigned i = 0; i < COUNT_OF(ops); i++)
        assert_true(check_all_sizes(fx, ops[i], (ir_imm){0}, mode));
}

static void division_by_constants_and_of_small_numbers_is_exact(void **state)
{
    USE_FIXTURE(state);
    dice d = {1};
    for (unsigned round = 0; round < rounds(600); round++) {
        unsigned size = round % 4 ? 4 : sizes[1 + roll(&d, 4)];
        signature s = {ir_op_udiv + roll(&d, 5), size, {size, size}, {0}};
        uint64_t divisor = round % 2 ? edge_integer(&d, size) : roll(&d, 128);
        uint64_t mask = roll(&d, 2) ? low_bits(1 + roll(&d, size * 8)) : 0;
        assert_true(
            check(fx, &s, targets[roll(&d, 2)], default_mode, divisor ? &divisor : NULL, mask));
    }
    signature s = {ir_op_udiv, 4, {4, 4}, {0}};
    assert_true(check(fx, &s, &modern_target, default_mode, NULL, (1 << 20) - 1));
}

static void subgroup_operations_keep_their_meaning(void **state)
{
    USE_FIXTURE(state);
    static const ir_op combiners[] = {ir_op_iadd, ir_op_imul, ir_op_umin, ir_op_umax,
                                      ir_op_smin, ir_op_smax, ir_op_and,  ir_op_or,
                                      ir_op_xor,  ir_op_fadd, ir_op_fmin};
    for (ir_op op = ir_op_read_first; op <= ir_op_swizzle; op++) {
        ir_imm imm = {0};
        imm.swizzle.keep = op == ir_op_swizzle ? 0x1d : 0;
        assert_true(check_all_sizes(fx, op, imm, default_mode));
    }
    for (unsigned i = 0; i < COUNT_OF(combiners) * COUNT_OF(sizes) * 4; i++) {
        unsigned size = sizes[i / 4 % COUNT_OF(sizes)];
        const ir_target *target = targets[(i + i / 4 + i / 20) % 2];
        signature s = {i % 4 == 3 ? ir_op_reduce : ir_op_reduce + i % 4, size, {size}, {0}};
        s.imm.reduce.op = combiners[i / 4 / COUNT_OF(sizes)];
        s.imm.reduce.cluster = i % 4 == 3 ? 4 : target->wave_size;
        bool is_checked = size != 4 && check(fx, &s, target, default_mode, NULL, 0);
        assert_true(is_checked || size != 2);
    }
}

static void missing_atomics_become_loops(void **state)
{
    USE_FIXTURE(state);
    ir_function *f = parsed(fx, &oldest_target,
                            ".workgroup_size 70, 1, 1\n.float16_64 nearest denormals\n"
                            "%d:128 = descriptor 0 [set=0 binding=1]\n"
                            "%a:32 = atomic %d, 0, 0x3f800000 [buffer fadd]\n"
                            "%b:16 = atomic %d, 0, 0x4000:16 [buffer fadd offset=6 align=2]\n"
                            "%c:16 = atomic 0x10000000002:64, 2, 0x4200:16 [global fmax align=2]\n"
                            "%e:64 = atomic %d, 8, 0xbff0000000000000:64 [buffer fadd]\n");
    opt_legalize(f);
    assert_selectable(f);
    row *got = run_rows(f, NULL);
    assert_int_equal(got[0][0],
                     ir_float_bits(140, 2) << 48 | ir_float_bits(3, 2) << 32 | f32_bits(70));
    assert_int_equal(got[0][1], f64_bits(-70));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(arithmetic_keeps_its_meaning),
        FIXTURE_TEST(expansions_hold_when_rounding_to_zero),
        FIXTURE_TEST(division_by_constants_and_of_small_numbers_is_exact),
        FIXTURE_TEST(subgroup_operations_keep_their_meaning),
        FIXTURE_TEST(missing_atomics_become_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
