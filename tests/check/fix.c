/* A repair adds instructions, and leaves the rest as typed. */
#include "fixture.h"

#include <string.h>

static void layout_and_comments_stay(void **state)
{
    (void)state;
    assert_string_equal(fixture_fix("gfx900", 0,
                                    "; a kernel\n"
                                    "\tglobal_load_dword   v1,v0,s[0:1]  // a: b\n"
                                    "\n"
                                    "\tv_readfirstlane_b32 s4, v1 ; use it\n"
                                    "next:  buffer_load_dword v2, off, s[0:3], s4\n"
                                    "/* two\n"
                                    "lines */ v_mov_b32 v3, v2\n"
                                    "  s_endpgm"),
                        "; a kernel\n"
                        "\tglobal_load_dword   v1,v0,s[0:1]  // a: b\n"
                        "\n"
                        "\ts_waitcnt vmcnt(0)\n"
                        "\tv_readfirstlane_b32 s4, v1 ; use it\n"
                        "next:  s_nop 4\n"
                        "       buffer_load_dword v2, off, s[0:3], s4\n"
                        "/* two\n"
                        "lines */ s_waitcnt vmcnt(0)\n"
                        "         v_mov_b32 v3, v2\n"
                        "  s_endpgm");
}

static void line_ends_and_byte_order_mark_stay(void **state)
{
    (void)state;
    assert_string_equal(fixture_fix("gfx900", 0,
                                    "\xef\xbb\xbf"
                                    "ds_read_b32 v1, v0\r\nv_mov_b32 v2, v1"),
                        "\xef\xbb\xbf"
                        "ds_read_b32 v1, v0\r\ns_waitcnt lgkmcnt(0)\r\nv_mov_b32 v2, v1");
}

static void clean_code_is_unchanged(void **state)
{
    (void)state;
    const char *source =
        "global_store_b32 v0, v1, s[0:1]\ns_waitcnt 0\ns_waitcnt 0\ns_barrier\ns_endpgm\n";
    assert_string_equal(fixture_fix("gfx1100", 0, source), source);
}

static void without_any_waits_a_barrier_is_a_fence(void **state)
{
    (void)state;
    assert_string_equal(
        fixture_fix("gfx1100", 0, "global_store_b32 v0, v1, s[0:1]\ns_barrier\ns_endpgm\n"),
        "global_store_b32 v0, v1, s[0:1]\ns_waitcnt_vscnt null, 0x0\ns_barrier\ns_endpgm\n");
}

static void a_wait_goes_before_a_clause(void **state)
{
    (void)state;
    assert_string_equal(
        fixture_fix("gfx1100", 0,
                    "ds_load_b32 v1, v0\ns_clause 1\nglobal_load_b32 v2, v0, s[0:1]\n"
                    "global_load_b32 v3, v1, s[0:1]\ns_endpgm\n"),
        "ds_load_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_clause 1\n"
        "global_load_b32 v2, v0, s[0:1]\nglobal_load_b32 v3, v1, s[0:1]\ns_endpgm\n");
}

static void assert_refused(const char *target, const char *source, const char *reason)
{
    wavec_check_options options = fixture_options(target, 0);
    const char *fixed;
    size_t length;
    assert_int_equal(
        wavec_fix(fixture_context(), source, strlen(source), &options, &fixed, &length),
        WAVEC_UNSUPPORTED);
    assert_non_null(strstr(wavec_error(fixture_context()), reason));
}

static void a_repair_that_text_cannot_hold_is_refused(void **state)
{
    (void)state;
    assert_refused("gfx1201",
                   "v_mov_b32 v0, s0\ns_getpc_b64 s[0:1]\ns_add_co_u32 s0, s0, table@rel32@lo+4\n"
                   "s_add_co_ci_u32 s1, s1, table@rel32@hi+12\ns_endpgm\n",
                   "+8");
    assert_refused("gfx900", "ds_read_b32 v1, v0\ns_cbranch_scc0 1\nv_mov_b32 v2, v1\ns_endpgm\n",
                   "label");
    assert_refused("gfx900",
                   "v_nop\n.rept 2\nv_mov_b32 v2, v1\nds_read_b32 v1, v0\n.endr\ns_endpgm\n",
                   ".rept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layout_and_comments_stay),
        cmocka_unit_test(line_ends_and_byte_order_mark_stay),
        cmocka_unit_test(clean_code_is_unchanged),
        cmocka_unit_test(without_any_waits_a_barrier_is_a_fence),
        cmocka_unit_test(a_wait_goes_before_a_clause),
        cmocka_unit_test(a_repair_that_text_cannot_hold_is_refused),
    };
    return cmocka_run_group_tests(tests, fixture_set_up, fixture_tear_down);
}
