/* The text form and the validator. */
#include "fixture.h"

static const char everything[] =
    ".workgroup_size 8, 4, 1\n"
    ".float32 zero\n"
    ".float16_64 nearest denormals\n"
    ".shared_bytes 64\n"
    ".scratch_bytes 16\n"
    ".constants 0x01 0xff\n"
    ".argument 2:64\n"
    ".argument 256:32 per_lane\n"
    ".scratch_base_argument 0\n"
    ".scratch_offset_argument 1\n"
    "%1:64 = argument [index=0]\n"
    "%2:32 = system_value [local_id_y divergent]\n"
    "%3:128 = descriptor 0 [set=1 binding=2]\n"
    "%4:64 = load %3, %2 [buffer offset=-4 align=8 scope=device volatile no_wrap line=7]\n"
    "%5:16 = extract %4 [byte=6]\n"
    "%6:16 = fmul %5, 0x3c00:16 [exact keep_special]\n"
    "loop @1 [divergent]\n"
    "    %7:32 = phi -1, %10\n"
    "    %8:1 = ult %7, 0x12345\n"
    "    if %8\n"
    "        break @1\n"
    "    else\n"
    "        %9:32 = atomic %1, 0, %7, undef:32 [global compare_exchange]\n"
    "    end\n"
    "    %10:32 = reduce %9 [umin cluster=4 escapes]\n"
    "end\n"
    "%11:1 = swizzle true [keep=28 set=1 flip=0]\n"
    "barrier [execution=workgroup memory=workgroup acquire release shared]\n"
    "store none, %7, 5:64 [shared]\n";

static void every_field_survives_a_round_trip(void **state)
{
    USE_FIXTURE(state);
    assert_string_equal(printed(parsed(fx, &modern_target, everything)), everything);
}

static const char *refusal(fixture *fx, const char *source)
{
    if (setjmp(fx->failure.unwind)) {
        assert_int_equal(fx->failure.status, WAVEC_INVALID_INPUT);
        return fx->failure.message;
    }
    parsed(fx, &modern_target, source);
    return "accepted";
}

static void faults_are_named_with_their_place(void **state)
{
    static const char *const cases[][2] = {
        {"%a:32 = iadd %b, 1", "1:16: %b is not defined"},
        {"%a:32 = lane_id\n%a:32 = lane_id", "2:16: %a is defined twice"},
        {"%a:32 = frob 1", "1:13: 'frob' is not an operation"},
        {"%a:8 = not 256:8", "1:17: the number does not fit in 8 bits"},
        {"%a:32 = iadd 1", "1:1: wrong number of sources"},
        {"%a:16 = iadd 1, 2", "1:1: the result has the wrong size"},
        {"%a:32 = iadd 1, 2:16", "1:1: the sizes or attributes do not suit the operation"},
        {"%a:24 = concat 1:8, 2:16", "1:1: a part is misplaced"},
        {"store none, 0, 1 [buffer]", "1:1: the base does not suit the address space"},
        {"%a:32 = not %a", "1:1: a source does not dominate it"},
        {"end", "1:4: no construct is open"},
        {"block @a\n", "2:1: the construct of line 1 has no end"},
        {"if true\nend", "1:1: an if, and only an if, has an else"},
        {"block @a\nend\nbreak @a", "3:1: it is outside its construct"},
        {"block @a\nbreak @a\nbarrier\nend", "3:1: nothing reaches it"},
        {"%a:32 = phi 1", "1:1: a phi must follow a loop or an end"},
        {"if true\nelse\nend\n%a:32 = phi 1", "4:1: a phi needs one source for each edge"},
        {"if true\n%a:32 = lane_id\nelse\nend\n%b:32 = not %a",
         "5:1: a source does not dominate it"},
        {"if true\n%a:32 = lane_id\nelse\nend\n%b:32 = phi 0, %a",
         "5:1: a source does not dominate its edge"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(refusal(*state, cases[i][0]), cases[i][1]);
}

static void no_prefix_of_a_text_upsets_the_parser(void **state)
{
    char prefix[sizeof everything] = {0};
    unsigned refused = 0;
    for (size_t i = 0; everything[i]; i++) {
        refused += strcmp(refusal(*state, prefix), "accepted") != 0;
        prefix[i] = everything[i];
    }
    assert_true(refused > sizeof everything / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_field_survives_a_round_trip),
        FIXTURE_TEST(faults_are_named_with_their_place),
        FIXTURE_TEST(no_prefix_of_a_text_upsets_the_parser),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
