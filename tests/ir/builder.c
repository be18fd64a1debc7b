/* Value numbering, constructs, checkpoints and rewriting. */
#include "fixture.h"

static ir_value lane(ir_builder *b)
{
    return ir_build(b, ir_op_lane_id, 4, NULL, 0, (ir_imm){0});
}

static ir_value elect(ir_builder *b)
{
    return ir_build(b, ir_op_elect, IR_BOOL, NULL, 0, (ir_imm){0});
}

static ir_value load(ir_builder *b, unsigned access)
{
    ir_imm imm = {.memory = {.space = IR_SPACE_SHARED, .align = 4, .access = access}};
    return ir_build(b, ir_op_load, 4, (ir_value[]){IR_NONE, ir_u32(b, 0)}, 2, imm);
}

static void only_repeatable_values_in_scope_are_reused(void **state)
{
    USE_FIXTURE(state);
    ir_builder b;
    ir_builder_init(&b, new_function(fx, &modern_target));
    assert_int_not_equal(elect(&b), elect(&b));
    assert_int_not_equal(load(&b, 0), load(&b, 0));
    assert_int_equal(load(&b, IR_ACCESS_READ_ONLY), load(&b, IR_ACCESS_READ_ONLY));

    ir_value outer = lane(&b);
    ir_begin_if(&b, elect(&b));
    ir_value seven = ir_u32(&b, 7), inner = ir_unary(&b, ir_op_bit_reverse, outer);
    assert_int_equal(lane(&b), outer);
    ir_begin_else(&b);
    assert_int_not_equal(ir_unary(&b, ir_op_bit_reverse, outer), inner);
    assert_int_equal(ir_end(&b), 2);
    assert_int_equal(ir_u32(&b, 7), seven);
    ir_validate(b.function);
}

static void a_block_left_only_at_its_end_dissolves(void **state)
{
    USE_FIXTURE(state);
    ir_builder b;
    ir_builder_init(&b, new_function(fx, &modern_target));
    ir_value block = ir_begin_block(&b), inner = lane(&b);
    ir_break(&b, block);
    assert_int_equal(ir_end(&b), 1);
    assert_int_equal(lane(&b), inner);
    assert_function_is(fx, b.function, "%a:32 = lane_id");
}

static void rolling_back_undoes_values_constructs_and_breaks(void **state)
{
    USE_FIXTURE(state);
    ir_builder b;
    ir_builder_init(&b, new_function(fx, &modern_target));
    ir_value block = ir_begin_block(&b);
    ir_checkpoint checkpoint = ir_save(&b);
    for (uint32_t i = 0; i < 1000; i++)
        ir_binary(&b, ir_op_xor, lane(&b), ir_u32(&b, i));
    ir_begin_if(&b, elect(&b));
    ir_break(&b, block);
    ir_roll_back(&b, checkpoint);
    ir_binary(&b, ir_op_xor, lane(&b), ir_u32(&b, 5));
    assert_int_equal(ir_end(&b), 1);
    assert_function_is(fx, b.function, "%a:32 = lane_id\n%b:32 = xor %a, 5");
}

static void folding_honours_the_float_mode(void **state)
{
    USE_FIXTURE(state);
    static const struct {
        float_mode mode;
        ir_op op;
        unsigned size;
        uint64_t x, y, result;
    } cases[] = {
        {{0}, ir_op_fadd, 4, 0x3f800000, 0x33c00000, 0x3f800001},
        {{.round32 = ROUND_TO_ZERO}, ir_op_fadd, 4, 0x3f800000, 0x33c00000, 0x3f800000},
        {{.round32 = ROUND_TO_ZERO}, ir_op_fadd, 4, 0x3f800000, 0x80800000, 0x3f7fffff},
        {{.round16_64 = ROUND_TO_ZERO}, ir_op_fmul, 2, 0x7bff, 0x4000, 0x7bff},
        {{0}, ir_op_fmul, 2, 0x7bff, 0x4000, 0x7c00},
        {{0}, ir_op_fmul, 4, 0x80800000, 0x3f000000, 0x80000000},
        {{.keep_denormals32 = true}, ir_op_fmul, 4, 0x80800000, 0x3f000000, 0x80400000},
        {{.round16_64 = ROUND_UP}, ir_op_fadd, 8, 0x3ffull << 52, 1ull << 52, (0x3ffull << 52) + 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ir_builder b;
        ir_builder_init(&b, new_function(fx, &modern_target));
        b.function->float_mode = cases[i].mode;
        unsigned size = cases[i].size;
        ir_value x = ir_const(&b, size, cases[i].x), y = ir_const(&b, size, cases[i].y);
        assert_int_equal(ir_binary(&b, cases[i].op, x, y), ir_const(&b, size, cases[i].result));
    }
}

static void rewriting_drops_the_edges_of_untaken_arms(void **state)
{
    USE_FIXTURE(state);
    ir_function *f = parsed(fx, &modern_target,
                            "%e:1 = elect\n %c:1 = ult 2, 1\n"
                            "block @a\n"
                            "  if %c\n break @a\n else\n end\n"
                            "  if %e\n break @a\n else\n end\n"
                            "  if %c\n else\n barrier\n break @a\n end\n"
                            "  %dead:32 = lane_id\n"
                            "end\n"
                            "%p:32 = phi 1, 2, 3, %dead\n");
    ir_rewrite(f, NULL, NULL);
    assert_function_is(fx, f,
                       "%e:1 = elect\n"
                       "block @a\n if %e\n break @a\n else\n end\n barrier\n end\n"
                       "%p:32 = phi 2, 3\n");
}

static void rewriting_sees_through_phis_that_never_change(void **state)
{
    USE_FIXTURE(state);
    ir_function *f = parsed(fx, &modern_target,
                            "%x:32 = lane_id\n"
                            "loop @outer\n %a:32 = phi %x, %b\n"
                            "  loop @inner\n %b:32 = phi %a, %b\n %e:1 = elect\n"
                            "    if %e\n break @inner\n else\n end\n"
                            "  end\n"
                            "  store none, 0, %b [shared]\n"
                            "end\n");
    ir_rewrite(f, NULL, NULL);
    assert_function_is(fx, f,
                       "%x:32 = lane_id\n"
                       "loop @outer\n loop @inner\n %e:1 = elect\n"
                       "if %e\n break @inner\n else\n end\n end\n"
                       "store none, 0, %x [shared align=16 no_wrap]\n end\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(only_repeatable_values_in_scope_are_reused),
        FIXTURE_TEST(a_block_left_only_at_its_end_dissolves),
        FIXTURE_TEST(rolling_back_undoes_values_constructs_and_breaks),
        FIXTURE_TEST(folding_honours_the_float_mode),
        FIXTURE_TEST(rewriting_drops_the_edges_of_untaken_arms),
        FIXTURE_TEST(rewriting_sees_through_phis_that_never_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
