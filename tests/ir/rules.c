/* The rewrite rules against the interpreter. Random chains of operations, which favour the values
 * just made and edge constants, meet the integer rules in all their combinations. The float rules
 * take liberties, so each has a case of its own. */
#include "differential.h"
#include "ir/evaluate.h"
#include "opt/opt.h"

#include <math.h>

enum { LANES = 16, STEPS = CELLS };

typedef struct generator {
    ir_function *f;
    dice dice;
    ir_value made[STEPS * 8];
    unsigned count, size;
    uint64_t last_constant;
} generator;

static ir_value constant(generator *g, unsigned size)
{
    uint64_t bits = roll(&g->dice, 4)   ? edge_integer(&g->dice, size)
                    : roll(&g->dice, 2) ? g->last_constant
                                        : ~g->last_constant;
    g->last_constant = bits;
    return raw_const(g->f, size, bits & low_bits(ir_width(size)));
}

static ir_value recent(generator *g, unsigned size)
{
    for (unsigned i = g->count; i--;) {
        if (ir_size(g->f, g->made[i]) == size && roll(&g->dice, 5) < 3)
            return g->made[i];
    }
    return g->made[g->count++] = raw_input(g->f, roll(&g->dice, CELLS), size);
}

static ir_value operand(generator *g, unsigned size)
{
    return roll(&g->dice, 5) < 3 ? constant(g, size) : recent(g, size);
}

static ir_value count_operand(generator *g)
{
    static const uint8_t counts[] = {0, 1, 2, 2, 4, 4, 8, 8, 16, 24, 31, 32, 40};
    return roll(&g->dice, 6) ? raw_const(g->f, 4, counts[roll(&g->dice, COUNT_OF(counts))])
                             : recent(g, 4);
}

static ir_value resize(generator *g)
{
    unsigned other = 1u << roll(&g->dice, 4), small = MIN(other, g->size),
             big = MAX(other, g->size);
    if (small == big || roll(&g->dice, 4) == 0) {
        ir_value parts[8];
        for (unsigned i = 0; i < big / small; i++)
            parts[i] = roll(&g->dice, 3) ? recent(g, small) : constant(g, small);
        return raw_with(g->f, (ir_inst){.op = ir_op_concat, .size = big, .src_count = big / small},
                        parts);
    }
    if (roll(&g->dice, 2))
        return raw(g->f, roll(&g->dice, 3) ? ir_op_zext : ir_op_sext, big, recent(g, small),
                   IR_NONE, IR_NONE);
    ir_inst extract = {.op = ir_op_extract, .size = small, .src_count = 1};
    extract.imm.index = roll(&g->dice, 2) * roll(&g->dice, big / small) * small;
    return raw_with(g->f, extract, (ir_value[]){recent(g, big)});
}

static ir_value step(generator *g)
{
    static const uint8_t ops[] = {
        ir_op_iadd,   ir_op_iadd,   ir_op_iadd,   ir_op_isub,   ir_op_isub,      ir_op_imul,
        ir_op_imul,   ir_op_and,    ir_op_and,    ir_op_and,    ir_op_or,        ir_op_or,
        ir_op_xor,    ir_op_not,    ir_op_shl,    ir_op_shl,    ir_op_ushr,      ir_op_ushr,
        ir_op_ushr,   ir_op_sshr,   ir_op_ubfe,   ir_op_sbfe,   ir_op_umin,      ir_op_umax,
        ir_op_smin,   ir_op_smax,   ir_op_iabs,   ir_op_ieq,    ir_op_ine,       ir_op_ult,
        ir_op_uge,    ir_op_slt,    ir_op_sge,    ir_op_udiv,   ir_op_urem,      ir_op_sdiv,
        ir_op_srem,   ir_op_smod,   ir_op_select, ir_op_select, ir_op_umul_high, ir_op_bit_select,
        ir_op_concat, ir_op_concat, ir_op_concat, ir_op_concat,
    };
    ir_op op = ops[roll(&g->dice, COUNT_OF(ops))];
    if (op == ir_op_concat)
        return resize(g);
    bool is_logic = op == ir_op_select || (op >= ir_op_and && op <= ir_op_not);
    unsigned size = is_logic && !roll(&g->dice, 4) ? IR_BOOL
                    : roll(&g->dice, 8)            ? g->size
                                                   : ir_size(g->f, recent(g, 2));
    ir_value srcs[3] = {roll(&g->dice, 8) ? recent(g, op == ir_op_select ? IR_BOOL : size)
                                          : constant(g, op == ir_op_select ? IR_BOOL : size)};
    for (unsigned i = 1; i < ir_op_table[op].src_count; i++)
        srcs[i] = op >= ir_op_shl && op <= ir_op_sbfe ? count_operand(g) : operand(g, size);
    if (op >= ir_op_udiv && op <= ir_op_smod)
        srcs[1] = raw(g->f, ir_op_umax, size, srcs[1], raw_const(g->f, size, 1), IR_NONE);
    return raw(g->f, op, ir_op_table[op].result == IR_RESULT_BOOL ? IR_BOOL : size, srcs[0],
               srcs[1], srcs[2]);
}

static void check_chain(fixture *fx, uint64_t seed)
{
    arena_reset(&fx->arena);
    generator g = {.f = new_function(fx, seed % 2 ? &modern_target : &oldest_target),
                   .dice = {seed}};
    g.size = roll(&g.dice, 3) ? 4 : 1u << roll(&g.dice, 4);
    g.f->workgroup_size[0] = LANES;
    g.f->float_mode.keep_denormals16_64 = true;
    for (unsigned i = 0; i < STEPS; i++) {
        ir_value value = step(&g);
        g.made[g.count++] = value;
        raw_output(g.f, i, value);
    }
    row inputs[LANES];
    for (unsigned i = 0; i < LANES * CELLS; i++)
        inputs[i / CELLS][i % CELLS] = edge_integer(&g.dice, roll(&g.dice, 2) ? g.size : 8);

    row *wanted = run_rows(g.f, inputs);
    const char *source = printed(g.f);
    for (unsigned pass = 0; pass < 2; pass++) {
        pass ? opt_legalize(g.f) : ir_rewrite(g.f, NULL, NULL);
        if (memcmp(run_rows(g.f, inputs), wanted, sizeof inputs) != 0)
            fail_with_change(seed, source, g.f);
    }
    assert_selectable(g.f);
}

static void integer_rules_keep_the_meaning(void **state)
{
    USE_FIXTURE(state);
    for (unsigned seed = 0; seed < rounds(2500); seed++)
        check_chain(fx, seed);
}

#define UNCHANGED(body)                                                                            \
    {                                                                                              \
        body, body                                                                                 \
    }

/* Each reads the floats %x and %y, and leaves %r; then what it must become. */
static const char *const float_cases[][2] = {
    {"%a:32 = fadd %x, 0\n%r:32 = fmul %a, 0xbf800000", "%r:32 = fneg %x"},
    {"%a:32 = fmul %x, 0\n%r:32 = ffma %x, %y, %a", "%r:32 = fmul %x, %y"},
    {"%r:32 = fadd %x, 0 [keep_special]", "%r:32 = fadd %x, 0 [keep_special]"},
    {"%a:32 = fmul %x, 0x40000000\n%r:32 = fmul %a, 0x40400000", "%r:32 = fmul %x, 0x40c00000"},
    {"%a:32 = fadd %x, 0x4b400000 [exact]\n%r:32 = fadd %a, 0xcb400000",
     "%a:32 = fadd %x, 0x4b400000 [exact]\n%r:32 = fadd %a, 0xcb400000"},
    {"%a:32 = fneg %x\n%b:32 = fneg %y\n%r:32 = fmul %a, %b", "%r:32 = fmul %x, %y"},
    {"%a:32 = fneg %x\n%b:32 = fabs %a\n%r:32 = fabs %b", "%r:32 = fabs %x"},
    {"%a:32 = ffloor %x\n%b:32 = fneg %a\n%r:32 = fadd %x, %b", "%r:32 = ffract %x"},
    {"%a:32 = ffma %x, 0x3f800000, %y\n%r:32 = ffma %x, 0, %a", "%r:32 = fadd %x, %y"},
    {"%a:32 = fmax %x, 0\n%b:32 = fmin %a, 0x3f800000\n%r:32 = fmax %b, 0", "%r:32 = fsat %x"},
    {"%a:32 = fmin %x, 0x3f800000\n%b:32 = fmax %a, 0\n%r:32 = fsat %b", "%r:32 = fsat %x"},
    {"%a:32 = fmax %x, 0xff800000\n%r:32 = fmin %a, %x", "%r:32 = concat %x"},
    {"%c:1 = flt %x, %y\n%r:32 = select %c, %y, %x", "%r:32 = fmax %x, %y"},
    {"%c:1 = fge %x, %y\n%m:32 = select %c, 0x3f800000, 0\n%r:32 = fmul %m, %y",
     "%c:1 = fge %x, %y\n%r:32 = select %c, %y, 0"},
    {"%a:32 = fneg %x\n%c:1 = flt %a, 0x3f800000\n%r:32 = select %c, %y, 0",
     "%c:1 = flt 0xbf800000, %x\n%r:32 = select %c, %y, 0"},
    {"%p:32 = fabs %x\n%a:32 = fsqrt %p\n%r:32 = frcp %a", "%p:32 = fabs %x\n%r:32 = frsq %p"},
    {"%p:32 = fabs %x\n%a:32 = fsqrt %p\n%r:32 = fmul %a, %a", "%r:32 = fabs %x"},
    {"%a:32 = fneg %y\n%b:32 = fadd %x, %a\n%c:1 = fge 0, %b\n%r:32 = select %c, %y, 0",
     "%c:1 = fge %y, %x\n%r:32 = select %c, %y, 0"},
    {"%a:32 = and %i, 4\n%c:1 = ine %a, 0\n%p:32 = fabs %x\n%n:32 = fneg %p\n%r:32 = select %c, "
     "%n, %p",
     "%p:32 = fabs %x\n%a:32 = shl %i, 29\n%r:32 = bit_select 0x80000000, %a, %p"},
    {"%c:1 = fge %x, %y\n%m:32 = select %c, 0, 0x3f800000\n%r:32 = fmul %m, %y",
     "%c:1 = fge %x, %y\n%r:32 = select %c, 0, %y"},
    {"%p:32 = fabs %x\n%a:32 = flog2 %p\n%b:32 = fmul %a, 0xbf000000\n%r:32 = fexp2 %b",
     "%p:32 = fabs %x\n%r:32 = frsq %p"},
    {"%a:32 = frcp %x\n%r:32 = frcp %a", "%r:32 = concat %x"},
    {"%p:32 = fabs %x\n%a:32 = flog2 %p\n%b:32 = fmul %a, 0x40400000\n%r:32 = fexp2 %b",
     "%p:32 = fabs %x\n%a:32 = fmul %p, %p\n%r:32 = fmul %p, %a"},
    {"%p:32 = fabs %y\n%q:32 = fmin %p, 0x40000000\n%s:32 = fmax %q, 0x3f000000\n"
     "%a:32 = flog2 %s\n%b:32 = fmul %a, 0x41400000\n%r:32 = fexp2 %b",
     "%p:32 = fabs %y\n%q:32 = fmin %p, 0x40000000\n%s:32 = fmax %q, 0x3f000000\n"
     "%a:32 = fmul %s, %s\n%b:32 = fmul %s, %a\n%c:32 = fmul %b, %b\n%r:32 = fmul %c, %c"},
    {"%a:32 = fadd %x, 0x40400000\n%b:32 = fneg %a\n%r:32 = fadd %b, 0x41000000",
     "%a:32 = fneg %x\n%r:32 = fadd %a, 0x40a00000"},
    /* Where a rule must hold back. */
    UNCHANGED("%a:32 = fmul %x, 0xd800000\n%r:32 = fmul %a, 0x30800000"),
    UNCHANGED("%c:1 = fge %x, %y\n%m:32 = select %c, 0x40000000, 0\n%r:32 = fmul %y, %m"),
    UNCHANGED("%a:32 = fsat %x\n%r:32 = fexp2 %a"),
    UNCHANGED("%p:32 = fabs %x\n%a:32 = flog2 %p\n%b:32 = fmul %a, 0x40200000\n%r:32 = fexp2 %b"),
    UNCHANGED("%a:32 = fadd %x, %y\n%c:1 = flt %a, 0\n%r:32 = select %c, %y, 0"),
    {"%a:32 = fceil %x\n%r:32 = ffloor %a", "%r:32 = fceil %x"},
    {"%a:32 = ffloor %x\n%b:32 = f2u %a\n%c:32 = and %b, 255\n%r:32 = s2f %c",
     "%b:32 = f2u %x\n%c:32 = and %b, 255\n%r:32 = u2f %c"},
    {"%a:64 = f2f %x\n%r:32 = f2f %a", "%r:32 = concat %x"},
};

static ir_function *function_around(fixture *fx, const char *body)
{
    text source = {.arena = &fx->arena};
    text_printf(
        &source,
        ".workgroup_size %d, 1, 1\n.constants 1 2 3 4 5 6\n%%i:32 = system_value "
        "[local_index]\n%%at:32 = shl %%i, 7 "
        "[no_wrap]\n"
        "%%in:128 = descriptor 0 [set=0 binding=0]\n%%out:128 = descriptor 0 [set=0 binding=1]\n"
        "%%x:32 = load %%in, %%at [buffer no_wrap]\n%%y:32 = load %%in, %%at [buffer offset=8 "
        "no_wrap]\n"
        "%s\nstore %%out, %%at, %%r [buffer no_wrap]\n",
        LANES, body);
    return parsed(fx, &modern_target, text_string(&source));
}

static void float_rules_apply_and_stay_close(void **state)
{
    USE_FIXTURE(state);
    static const float values[LANES] = {-1000.5f, -3,     -1,  -0.75f, -0x1p-20f, 0x1p-20f,
                                        0.25f,    0.5f,   1,   1.5f,   2,         2.5f,
                                        7,        255.5f, 256, 1e6f};
    row inputs[LANES];
    for (unsigned lane = 0; lane < LANES; lane++) {
        inputs[lane][0] = f32_bits(values[lane]);
        inputs[lane][1] = f32_bits(values[lane * 5 % LANES]);
    }
    for (unsigned i = 0; i < COUNT_OF(float_cases); i++) {
        ir_function *f = function_around(fx, float_cases[i][0]),
                    *expected = function_around(fx, float_cases[i][1]);
        row *wanted = run_rows(f, inputs);
        ir_rewrite(f, NULL, NULL);
        opt_remove_dead_code(f);
        if (strstr(float_cases[i][1], "concat")) /* which stands for a plain copy */
            ir_rewrite(expected, NULL, NULL);
        opt_remove_dead_code(expected);
        assert_string_equal(printed(f), printed(expected));
        row *got = run_rows(f, inputs);
        for (unsigned lane = 0; lane < LANES; lane++) {
            double x = ir_float_value(got[lane][0], 4), y = ir_float_value(wanted[lane][0], 4);
            assert_true(fabs(x - y) <= fabs(y) * 1e-5);
        }
    }
}

/* Shapes that random chains seldom meet, on the integers %x and %y; then what must be gone. */
static const char *const integer_cases[][2] = {
    {"%a:32 = sdot4x8 %x, %y, 0\n%r:32 = iadd %a, %y", "iadd"},
    {"%c:1 = ult %x, %y\n%m:32 = select %c, 1, 0\n%r:32 = imul %m, %x", "imul"},
    {"%d:32 = shl 1, %y\n%a:32 = udiv %x, %d\n%b:32 = urem %x, %d\n%r:32 = xor %a, %b", "udiv"},
    {"%a:32 = not %x\n%b:32 = not %y\n%r:32 = and %a, %b", "and"},
    {"%a:1 = ult %x, 9\n%b:1 = ult %x, 300\n%c:1 = and %a, %b\n%r:32 = select %c, %y, 1", "300"},
    {"%a:1 = ult %x, 300\n%b:1 = ult %x, 9\n%c:1 = or %a, %b\n%r:32 = select %c, %y, 1", ", 9"},
    {"%c:1 = ieq %x, %y\n%r:32 = select %c, %x, %y", "select"},
    {"%a:32 = and %x, 0xf0\n%b:32 = and %x, 0x505\n%r:32 = or %a, %b", " or "},
    {"%a:32 = and %x, 0xff0\n%b:32 = and %y, 0xfffff00f\n%r:32 = or %a, %b", " or "},
    {"%a:16 = extract %x [byte=0]\n%b:16 = extract %x [byte=2]\n%c:32 = zext %a\n%d:32 = zext %b\n"
     "%e:32 = shl %d, 16\n%r:32 = or %c, %e",
     " or "},
    {"%a:32 = and %x, 0xff00ff00\n%b:32 = ushr %a, 4\n%r:32 = shl %b, 6", "ushr"},
    {"%a:32 = and %x, 0xff00ff00\n%b:32 = ushr %a, 8\n%r:32 = shl %b, 3", ", 8\n"},
    {"%a:32 = and %x, 0xfff\n%b:32 = imul %a, 48\n%r:32 = ushr %b, 3", "ushr"},
    {"%a:8 = extract %x [byte=1]\n%b:16 = sext %a\n%c:64 = sext %b\n%r:32 = extract %c [byte=0]",
     ":64"},
    {"%l:32 = lane_id\n%a:32 = and %l, 12\n%b:32 = or %a, 1\n%c:32 = xor %b, 6\n%r:32 = shuffle "
     "%x, %c",
     "shuffle"},
    {"%r:32 = shuffle %x, 3", "shuffle"},
    {"%a:32 = and %y, 15\n%r:32 = shuffle %x, %a", "swizzle"},
    {"%a:16 = extract undef:32 [byte=2]\n%b:32 = zext %a\n%c:32 = and %b, 0\n%r:32 = or %x, %c",
     "extract"},
    {"%a:32 = and %x, 0xff0\n%b:32 = and %y, 0xff0\n%c:32 = iadd %a, %b\n%r:32 = ushr %c, 4",
     "ubfe"},
    {"%a:32 = xor %at, 0x80000000\n%b:32 = iadd %a, 0x80000004\n%r:32 = load %in, %b [buffer "
     "no_wrap]",
     "iadd"},
    {"store %out, %at, 256 [buffer offset=24]\n%k:32 = load %out, %at [buffer offset=24]\n"
     "%p:64 = concat 0, %k\n%c:64 = iadd %p, 16:64\nstore %out, %at, %x [buffer offset=16]\n"
     "%r:32 = load %c, %at [global]",
     "iadd"},
    {"%i3:32 = and %y, 3\n%a:8 = load none, %i3 [constant align=1]\n%r:32 = zext %a", "select"},
    {"%r:32 = load none, 1 [constant offset=1 align=2]", "[constant"},
    {"%a:32 = iadd %at, -8\n%b:32 = iadd %a, 20\n%r:32 = load %in, %b [buffer no_wrap]", "iadd"},
    {"%a:64 = zext %at\n%z:32 = and %y, 0x80000000\n%h:32 = umax %z, 0x80000000\n%k:32 = ushr %h, "
     "23\n"
     "%p:64 = concat 0, %k\n%b:64 = iadd %p, %a\n%c:64 = iadd %b, 16:64\n"
     "store %out, %at, %x [buffer offset=16]\n%r:32 = load %c, 0 [global]",
     "iadd"},
};

static void rare_integer_rules_apply_and_keep_the_meaning(void **state)
{
    USE_FIXTURE(state);
    dice d = {1};
    for (unsigned i = 0; i < COUNT_OF(integer_cases) * 8; i++) {
        const char *const *test = integer_cases[i / 8];
        row inputs[LANES];
        for (unsigned cell = 0; cell < LANES * CELLS; cell++)
            inputs[cell / CELLS][cell % CELLS] = edge_integer(&d, 4);
        ir_function *f = function_around(fx, test[0]);
        row *wanted = run_rows(f, inputs);
        ir_rewrite(f, NULL, NULL);
        opt_remove_dead_code(f);
        assert_memory_equal(run_rows(f, inputs), wanted, sizeof inputs);
        if (strstr(printed(f), test[1]))
            fail_msg("'%s' is left in\n%s", test[1], printed(f));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(integer_rules_keep_the_meaning),
        FIXTURE_TEST(rare_integer_rules_apply_and_keep_the_meaning),
        FIXTURE_TEST(float_rules_apply_and_stay_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
