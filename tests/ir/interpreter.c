/* The interpreter against results worked out in C. */
#include "ir/interpreter/interpreter.h"
#include "fixture.h"

enum { INVOCATIONS = 80 };

/* The body leaves its answer in %out. */
static void run(fixture *fx, const ir_target *target, const char *body, uint32_t *results)
{
    text source = {.arena = &fx->arena};
    text_printf(&source,
                ".workgroup_size %d, 1, 1\n.shared_bytes 512\n"
                "%%id:32 = system_value [local_index]\n%%at:32 = shl %%id, 2\n%s\n"
                "%%d:128 = descriptor 0 [set=0 binding=3]\nstore %%d, %%at, %%out [buffer]\n",
                INVOCATIONS, body);
    ir_buffer buffer = {.binding = 3, .size = INVOCATIONS * 4, .bytes = (uint8_t *)results};
    ir_dispatch dispatch = {{1, 1, 1}, &buffer, 1, .budget = 100000};
    ir_interpret(parsed(fx, target, text_string(&source)), &dispatch);
}

static void lanes_leave_a_loop_with_their_own_values(void **state)
{
    USE_FIXTURE(state);
    uint32_t results[INVOCATIONS];
    run(fx, &modern_target,
        "loop @l\n %out:32 = phi 0, %b\n %b:32 = phi 1, %sum\n %i:32 = phi 0, %next\n"
        "%done:1 = uge %i, %id\n if %done\n break @l\n else\n end\n"
        "%sum:32 = iadd %out, %b\n %next:32 = iadd %i, 1\n end",
        results);
    assert_int_equal(results[0], 0);
    assert_int_equal(results[1], 1);
    for (unsigned i = 2; i < INVOCATIONS; i++)
        assert_int_equal(results[i], results[i - 1] + results[i - 2]);
}

static void a_scan_sees_only_active_lanes(void **state)
{
    USE_FIXTURE(state);
    uint32_t results[INVOCATIONS], sum = 0;
    run(fx, &oldest_target,
        "%bit:32 = and %id, 1\n %odd:1 = ine %bit, 0\n"
        "if %odd\n %s:32 = exclusive_scan %id [iadd]\n else\n end\n %out:32 = phi %s, -1",
        results);
    for (unsigned i = 0; i < INVOCATIONS; i++) {
        sum = i % 64 ? sum : 0;
        assert_int_equal(results[i], i % 2 ? sum : UINT32_MAX);
        sum += i % 2 * i;
    }
}

static void waves_meet_at_a_barrier(void **state)
{
    USE_FIXTURE(state);
    uint32_t results[INVOCATIONS];
    run(fx, &modern_target,
        "store none, %at, %id [shared]\n barrier [execution=workgroup]\n"
        "%mirror:32 = isub 316, %at\n %out:32 = load none, %mirror [shared]",
        results);
    for (unsigned i = 0; i < INVOCATIONS; i++)
        assert_int_equal(results[i], INVOCATIONS - 1 - i);
}

static void assert_stops(fixture *fx, const char *body, const char *cause)
{
    static uint32_t results[INVOCATIONS];
    if (!setjmp(fx->failure.unwind)) {
        run(fx, &modern_target, body, results);
        fail_msg("it ran to the end");
    }
    assert_non_null(strstr(fx->failure.message, cause));
}

static void faults_stop_the_run(void **state)
{
    assert_stops(*state, "%out:32 = load 8:64, 0 [global]", "in no buffer");
    assert_stops(*state, "%out:32 = load none, %id [shared]", "less aligned");
    assert_stops(*state, "%out:32 = iadd %id, -1 [no_wrap]", "it wraps");
    assert_stops(*state, "%out:32 = lane_id\n loop @l\n if false\n break @l\n else\n end\n end",
                 "budget");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(lanes_leave_a_loop_with_their_own_values),
        FIXTURE_TEST(a_scan_sees_only_active_lanes),
        FIXTURE_TEST(waves_meet_at_a_barrier),
        FIXTURE_TEST(faults_stop_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
