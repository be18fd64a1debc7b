/* What the checker reports, by default and when strict. */
#include "fixture.h"

#include <stdio.h>
#include <string.h>

#define END "s_endpgm\n"
#define LOAD_V1 "global_load_dword v1, v0, s[0:1]\n"
#define FUNCTION ".type f,@function\nf:\n"

typedef struct check_case {
    const char *about, *target, *source;
    const char *by_default, *if_strict;
} check_case;

static const check_case cases[] = {
    {"the other side of a divergent branch writes other lanes", "gfx1030",
     "s_and_saveexec_b32 s4, vcc_lo\n" LOAD_V1
     "s_andn2_b32 exec_lo, s4, exec_lo\nv_mov_b32 v1, 0\n" END,
     "", "write-before-wait@4"},
    {"but not from GFX11 on", "gfx1100",
     "s_and_saveexec_b32 s4, vcc_lo\n" LOAD_V1
     "s_andn2_b32 exec_lo, s4, exec_lo\nv_mov_b32 v1, 0\n" END,
     "write-before-wait@4", "write-before-wait@4"},
    {"nor once the lanes have met again", "gfx1030",
     "s_and_saveexec_b32 s4, vcc_lo\n" LOAD_V1 "s_mov_b32 exec_lo, s4\nv_mov_b32 v1, 0\n" END,
     "write-before-wait@4", "write-before-wait@4"},
    {"no lane skips both sides of a branch", "gfx1100",
     LOAD_V1 "s_and_saveexec_b32 s4, vcc_lo\ns_cbranch_execz other\ns_waitcnt vmcnt(0)\n"
             "other: s_andn2_b32 exec_lo, s4, exec_lo\ns_cbranch_execz join\ns_waitcnt vmcnt(0)\n"
             "join: s_mov_b32 exec_lo, s4\nv_mov_b32 v2, v1\n" END,
     "", "read-before-wait@9"},
    {"but one may skip a lone side", "gfx1100",
     LOAD_V1 "s_and_saveexec_b32 s4, vcc_lo\ns_cbranch_execz join\ns_waitcnt vmcnt(0)\n"
             "join: s_mov_b32 exec_lo, s4\nv_mov_b32 v2, v1\n" END,
     "read-before-wait@6", "read-before-wait@6"},
    {"LDS loads are counted past a scalar load", "gfx900",
     "ds_read_b32 v1, v0\nds_read_b32 v2, v0\ns_load_dword s4, s[0:1], 0\ns_waitcnt lgkmcnt(1)\n"
     "v_mov_b32 v3, v1\n" END,
     "", "read-before-wait@5"},
    {"but a scalar load adds nothing to their count", "gfx900",
     "ds_read_b32 v1, v0\ns_load_dword s4, s[0:1], 0\ns_waitcnt lgkmcnt(1)\nv_mov_b32 v3, v1\n" END,
     "read-before-wait@4", "read-before-wait@4"},
    {"LDS loads write in order", "gfx900", "ds_read_b32 v1, v0\nds_read_b32 v1, v2\n" END, "",
     "write-before-wait@2"},
    {"loads of different halves do not meet", "gfx1201",
     "global_load_d16_b16 v1, v0, s[0:1]\nglobal_load_d16_hi_b16 v1, v0, s[2:3]\n" END, "",
     "write-before-wait@2"},
    {"one CU's waves reach the LDS in order", "gfx1100",
     "ds_store_b32 v0, v1\ns_waitcnt_depctr 0xffe3\ns_barrier\n" END, "", "lds-at-barrier@3"},
    {"but only once the access is handed over", "gfx1100", "ds_store_b32 v0, v1\ns_barrier\n" END,
     "lds-at-barrier@2", "lds-at-barrier@2"},
    {"a lower array may end before a DMA's destination", "gfx900",
     "s_mov_b32 m0, 0x400\ns_nop 0\nbuffer_load_dword v0, s[0:3], 0 offen lds\nds_read_b32 v1, v0\n"
     "ds_read_b32 v2, v0 offset:1024\n" END,
     "lds-dma@5", "lds-dma@4"},
    {"a callee may wait for its caller", "gfx1100", LOAD_V1 "s_swappc_b64 s[30:31], s[4:5]\n" END,
     "", "pending-at-jump@2 open-at-jump@2"},
    {"but not for its own address", "gfx1100",
     "s_load_b64 s[4:5], s[0:1], 0\ns_swappc_b64 s[30:31], s[4:5]\n" END, "read-before-wait@2",
     "read-before-wait@2"},
    {"a function finishes its loads", "gfx1100",
     FUNCTION "s_waitcnt 0\n" LOAD_V1 "s_setpc_b64 s[30:31]\n", "pending-at-jump@5",
     "pending-at-jump@5 open-at-jump@5"},
    {"and LLVM's finish their caller's", "gfx1100", FUNCTION "s_setpc_b64 s[30:31]\n", "",
     "pending-at-entry@3"},
    {"a caller may have read any SGPR", "gfx1201",
     FUNCTION
     "s_wait_idle\ns_mov_b32 s0, 0\ns_mov_b32 s1, s0\ns_wait_alu 0xfffe\ns_setpc_b64 s[30:31]\n",
     "sgpr-rewrite@5", "sgpr-rewrite@5"},
    {"ACO lets a SALU write age", "gfx1201",
     "v_mov_b32 v0, s0\ns_mov_b32 s0, 0\n"
     "s_mov_b32 s4, 0\ns_mov_b32 s4, 0\ns_mov_b32 s4, 0\ns_mov_b32 s4, 0\ns_mov_b32 s4, 0\n"
     "s_mov_b32 s4, 0\ns_mov_b32 s4, 0\ns_mov_b32 s4, 0\ns_mov_b32 s4, 0\ns_mov_b32 s4, 0\n"
     "s_mov_b32 s5, s0\n" END,
     "", "sgpr-rewrite@13"},
    {"ACO forgets a mask when a VALU reads an SGPR", "gfx1100/64",
     "v_cndmask_b32 v0, v1, v2, s[0:1]\nv_mov_b32 v3, s4\ns_mov_b64 s[0:1], 0\ns_mov_b32 s4, "
     "s0\n" END,
     "", "mask-write@4"},
    {"ACO trusts v_nop on GFX11", "gfx1100",
     "v_cmpx_eq_u32 v1, v2\nv_nop\nv_permlane16_b32 v0, v4, 0, 0\n" END, "", "cmpx-to-permlane@3"},
    {"ACO watches only the first source of DPP", "gfx900",
     "v_mov_b32 v1, 0\nv_add_f32_dpp v2, v3, v1 row_shr:1\n" END, "", "vgpr-to-dpp@2"},
    {"ACO lets a SALU write hide a VALU's", "gfx900",
     "v_readfirstlane_b32 s4, v0\ns_mov_b32 s4, 0\nbuffer_load_dword v2, off, s[0:3], s4\n" END, "",
     "sgpr-to-vmem@3"},
    {"a kernel's indirect jump is not followed", "gfx900", "s_setpc_b64 s[0:1]\n",
     "indirect-jump@1", "indirect-jump@1"},
    {"a long jump is", "gfx900",
     LOAD_V1 "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, 16\ns_addc_u32 s5, s5, 0\ns_setpc_b64 s[4:5]\n"
             "s_waitcnt vmcnt(0)\nv_mov_b32 v2, v1\n" END,
     "read-before-wait@7", "read-before-wait@7"},
    {"a 64-bit literal is not v0", "gfx900", "ds_read_b32 v0, v1\ns_mov_b64 s[0:1], 1000\n" END, "",
     ""},
    {"LLVM sees one write to a 64-bit operand", "gfx1100/64",
     "v_mov_b32 v0, 0\ns_mov_b64 exec, s[0:1]\nv_mov_b32 v1, 0\nv_lshlrev_b64 v[2:3], 2, "
     "v[0:1]\n" END,
     "", "partial-forwarding@4"},
    {"code must end", "gfx900", "v_mov_b32 v0, 0\n", "runs-off-end@1", "runs-off-end@1"},
    {"a word may be no instruction", "gfx900", "v_nop\n.long 0xffffffff\n" END, "unknown-word@2",
     "unknown-word@2"},
    {"GFX10.1 cannot have NSA in a clause", "gfx1010",
     "s_clause 1\nimage_sample v5, v[0:1], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D\n"
     "image_sample v6, [v0, v2], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D\n"
     "image_sample v7, [v0, v2], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D\n" END,
     "nsa-in-clause@3", "nsa-in-clause@3"},
    {"nor, to ACO, a prefetch", "gfx1010", "s_inst_prefetch 1\n" END, "", "prefetch-hang@1"},
    {"which GFX10.3 can", "gfx1030", "s_inst_prefetch 1\n" END, "", ""},
};

static void default_and_strict_rules(void **state)
{
    (void)state;
    unsigned failures = 0;
    for (const check_case *c = cases; c < cases + sizeof cases / sizeof *cases; c++) {
        for (int strict = 0; strict < 2; strict++) {
            const char *found =
                fixture_findings(c->target, strict ? WAVEC_CHECK_STRICT : 0, c->source);
            const char *expected = strict ? c->if_strict : c->by_default;
            if (strcmp(found, expected) != 0) {
                print_error("%s%s: '%s', not '%s'\n", c->about, strict ? " (strict)" : "", found,
                            expected);
                failures++;
            }
        }
    }
    assert_int_equal(failures, 0);
}

static void a_finding_tells_the_whole_story(void **state)
{
    (void)state;
    const wavec_check_report *report = fixture_check("gfx900", 0,
                                                     "top:\n"
                                                     "v_add_f32 v3, v3, v3\n"
                                                     "v_add_f32 v3, v3, v2\n"
                                                     "global_load_dwordx2 v[1:2], v0, s[0:1]\n"
                                                     "s_cbranch_scc0 next\n"
                                                     "s_waitcnt vmcnt(0)\n"
                                                     "next: s_cbranch_vccz top\n" END);
    assert_int_equal(report->finding_count, 1);
    const wavec_finding *finding = report->findings[0];
    assert_string_equal(finding->registers, "v2");
    assert_string_equal(finding->message, "reads v2, which may still be loading");
    assert_string_equal(finding->consumer, "v_add_f32 v3, v3, v2");
    assert_string_equal(finding->producer, "global_load_dwordx2 v[1:2], v0, s[0:1]");
    assert_string_equal(finding->cure, "s_waitcnt vmcnt(0)");
    assert_int_equal(finding->position, 3);
    assert_int_equal(finding->path_length, 3);
    assert_memory_equal(finding->path, ((uint32_t[]){4, 7, 2}), 3 * sizeof(uint32_t));
}

static void replay_matters_only_with_xnack(void **state)
{
    (void)state;
    const char *source = "s_load_dword s4, s[0:1], 0\ns_load_dword s5, s[2:3], 0\n"
                         "s_load_dword s0, s[2:3], 4\n" END;
    assert_string_equal(fixture_findings("gfx900", WAVEC_CHECK_XNACK, source), "xnack-replay@3");
    assert_string_equal(fixture_findings("gfx900", 0, source), "");
}

static void a_branch_offset_of_0x3f_is_a_fault_on_gfx10_1(void **state)
{
    (void)state;
    enum { S_BRANCH = 0x3f820000, S_NOP = 0x3f800000, S_ENDPGM = 0x3f810000, WORDS = 70 };
    wavec_check_options options = fixture_options("gfx1010", WAVEC_CHECK_RAW);
    const wavec_check_report *report;
    uint32_t words[WORDS];

    for (uint32_t offset = 0x3e; offset <= 0x3f; offset++) {
        for (int i = 0; i < WORDS; i++)
            words[i] = 1u << 31 | (i == 0 ? S_BRANCH | offset : i + 1 < WORDS ? S_NOP : S_ENDPGM);
        assert_int_equal(wavec_check(fixture_context(), words, sizeof words, &options, &report),
                         WAVEC_OK);
        assert_int_equal(report->finding_count, offset == 0x3f);
    }
    assert_string_equal(report->findings[0]->rule, "branch-offset");
    assert_false(report->positions_are_lines);
}

static void advice_can_all_be_taken_together(void **state)
{
    (void)state;
    const char *source = LOAD_V1 "global_load_dword v2, v0, s[2:3]\n"
                                 "s_waitcnt vmcnt(0) lgkmcnt(0)\nv_mov_b32 v3, v1\n"
                                 "s_waitcnt vmcnt(0)\nv_mov_b32 v3, v2\n"
                                 "s_waitcnt vmcnt(0)\n" END;
    assert_string_equal(fixture_findings("gfx900", WAVEC_CHECK_ADVISE, source),
                        "strong-wait@3 redundant-wait@7");
    const wavec_finding *finding = fixture_check("gfx900", WAVEC_CHECK_ADVISE, source)->findings[0];
    assert_int_equal(finding->kind, WAVEC_FINDING_ADVICE);
    assert_string_equal(finding->cure, "s_waitcnt vmcnt(1)");
    assert_string_equal(fixture_findings("gfx900", 0, source), "");
}

static void waits_that_order_memory_get_no_advice(void **state)
{
    (void)state;
    const char *source = "global_store_dword v0, v1, s[0:1]\ns_waitcnt_vscnt null, 0\n" LOAD_V1
                         "s_waitcnt vmcnt(0)\ns_barrier\n" END;
    assert_string_equal(fixture_findings("gfx1030", WAVEC_CHECK_ADVISE, source), "");
}

static void bad_input_is_an_error(void **state)
{
    (void)state;
    static const char *const sources[] = {"", "v_no_such_thing v0\n", "p_drain 1\n"};
    wavec_check_options options = fixture_options("gfx900", 0);
    const wavec_check_report *report;
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        assert_int_equal(
            wavec_check(fixture_context(), sources[i], strlen(sources[i]), &options, &report),
            WAVEC_INVALID_INPUT);
        assert_null(report);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_and_strict_rules),
        cmocka_unit_test(a_finding_tells_the_whole_story),
        cmocka_unit_test(replay_matters_only_with_xnack),
        cmocka_unit_test(a_branch_offset_of_0x3f_is_a_fault_on_gfx10_1),
        cmocka_unit_test(advice_can_all_be_taken_together),
        cmocka_unit_test(waits_that_order_memory_get_no_advice),
        cmocka_unit_test(bad_input_is_an_error),
    };
    return cmocka_run_group_tests(tests, fixture_set_up, fixture_tear_down);
}
