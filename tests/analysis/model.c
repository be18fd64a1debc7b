/* The cycle model, the weights, liveness and occupancy, on programs worked out on paper. */
#include "analysis/report.h"
#include "api/context.h"

#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

typedef struct request {
    const char *target;
    uint32_t wave_size, workgroup_size, waves_per_simd, lds_bytes;
    const char *source;
    const wavec_analysis *analysis;
} request;

static void analyze_text(wavec_context *context, void *user)
{
    request *r = user;
    const isa_chip *chip = isa_find_chip(r->target);
    uint32_t wave_size = r->wave_size ? r->wave_size : chip->has_wave32 ? 32 : 64;
    code_program code = {&context->arena, &context->scratch,
                         .launch = {chip, wave_size,
                                    r->workgroup_size ? r->workgroup_size : wave_size,
                                    r->lds_bytes}};
    code_parse(&code, (span){r->source, strlen(r->source)});
    r->analysis =
        analysis_report(&code, (analysis_statistics){0}, r->waves_per_simd, WAVEC_DETAIL_REGISTERS);
}

static const wavec_analysis *analyze(void **state, request r)
{
    if (api_call(*state, analyze_text, &r) != WAVEC_OK)
        fail_msg("%s", wavec_error(*state));
    return r.analysis;
}

static uint64_t figure(const wavec_analysis *a, const char *name)
{
    for (uint32_t i = 0; i < a->statistic_count; i++) {
        if (!strcmp(a->statistics[i].name, name))
            return a->statistics[i].value;
    }
    return UINT64_MAX;
}

static void assert_stall(const wavec_analysis *a, uint32_t index, uint32_t cycles,
                         const char *cause)
{
    assert_int_equal(a->instructions[index].stall, cycles);
    assert_string_equal(a->instructions[index].stall_cause, cause);
}

/* Each `v_nop` marks a place whose weight is wanted. */
static void assert_weights(void **state, const char *source, const char *expected)
{
    const wavec_analysis *a = analyze(state, (request){"gfx1100", .source = source});
    char weights[200] = "";
    for (uint32_t i = 0; i < a->instruction_count; i++) {
        size_t length = strlen(weights);
        if (!strcmp(a->instructions[i].text, "v_nop"))
            snprintf(weights + length, sizeof weights - length, "%s%g", length ? " " : "",
                     a->instructions[i].weight);
    }
    assert_string_equal(weights, expected);
}

static const char chain[] =
    "v_add_f32 v1, v0, v0\n v_mul_f32 v2, v1, v1\n v_rcp_f32 v3, v2\n s_endpgm";

/* Issues at 0, 5 and 10; the reciprocal is ready at 20, and the end takes one more. */
static void rdna_waits_for_each_source(void **state)
{
    const wavec_analysis *a = analyze(state, (request){"gfx1100", .source = chain});
    assert_stall(a, 1, 4, "v1");
    assert_int_equal(a->instructions[2].cycle, 10);
    assert_int_equal(figure(a, "latency"), 21);
}

/* 4 + 4 + 16 + 4, whatever depends on what. */
static void gcn_finishes_each_instruction(void **state)
{
    const wavec_analysis *a = analyze(state, (request){"gfx900", .source = chain});
    assert_stall(a, 1, 0, "");
    assert_int_equal(figure(a, "latency"), 28);
}

static void wave64_issues_twice_unless_a_second_alu_helps(void **state)
{
    const char *source = "v_add_f32 v1, v0, v0\n v_and_b32 v2, v0, v0\n s_endpgm";
    const wavec_analysis *a = analyze(state, (request){"gfx1030", 64, .source = source});
    assert_int_equal(a->instructions[0].cycles, 2);
    a = analyze(state, (request){"gfx1100", 64, .source = source});
    assert_int_equal(a->instructions[0].cycles, 1);
    assert_int_equal(a->instructions[1].cycles, 2);
    a = analyze(state, (request){"gfx1030", 64, .workgroup_size = 32, .source = source});
    assert_int_equal(a->instructions[0].cycles, 1);
}

/* The loads finish at 321 and 322, and the LDS load, issued at 2, at 23. */
static void a_wait_covers_only_the_older_accesses(void **state)
{
    const wavec_analysis *a = analyze(
        state,
        (request){"gfx1100",
                  .source =
                      "global_load_b32 v1, v0, s[0:1]\n global_load_b32 v2, v0, s[0:1]\n "
                      "ds_load_b32 v3, v0\n"
                      "s_waitcnt lgkmcnt(0)\n s_waitcnt vmcnt(1)\n s_waitcnt vmcnt(0)\n s_endpgm"});
    assert_stall(a, 3, 20, "lgkmcnt");
    assert_stall(a, 4, 297, "vmcnt");
    assert_stall(a, 5, 0, "");
    assert_int_equal(figure(a, "latency"), 324);
    assert_int_equal(figure(a, "vmem"), 2);
    assert_int_equal(figure(a, "vmem_clauses"), 1);
}

/* Three reciprocals keep the complex unit for 12 cycles, which 16 waves cannot hide. */
static void the_busiest_unit_bounds_throughput(void **state)
{
    const char *source = "v_rcp_f32 v1, v0\n v_rcp_f32 v2, v0\n v_rcp_f32 v3, v0\n s_endpgm";
    const wavec_analysis *a = analyze(state, (request){"gfx1100", .source = source});
    assert_stall(a, 1, 3, "complex VALU busy");
    assert_string_equal(a->bottleneck, "complex VALU");
    assert_int_equal(figure(a, "inv_throughput"), 2 * 12);

    a = analyze(state, (request){"gfx1100", .waves_per_simd = 1, .source = source});
    assert_null(a->bottleneck);
    assert_int_equal(figure(a, "inv_throughput"), 2 * 19);
    a = analyze(state, (request){"gfx1100", .workgroup_size = 8, .source = source});
    assert_int_equal(figure(a, "inv_throughput"), 8 * 12);
}

/* 16 passes of 4 cycles, of which the wave itself spends 4. */
static void the_matrix_unit_runs_beside_the_wave(void **state)
{
    const wavec_analysis *a = analyze(
        state,
        (request){"gfx90a",
                  .source =
                      "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[0:15]\n v_add_f32 v2, v0, v0\n"
                      "v_mfma_f32_32x32x2f32 a[16:31], v0, v1, a[16:31]\n s_endpgm"});
    assert_stall(a, 1, 0, "");
    assert_stall(a, 2, 56, "matrix busy");
    assert_string_equal(a->bottleneck, "matrix");
}

/* Four waves share a SIMD, and its VALU lets 68 / 64 of them run at once: 4 * 64 - 68 more. */
static void a_barrier_waits_for_the_other_waves(void **state)
{
    const wavec_analysis *a = analyze(
        state, (request){"gfx900", .workgroup_size = 1024,
                         .source = "v_mul_f64 v[0:1], v[0:1], v[0:1]\n s_barrier\n s_endpgm"});
    assert_stall(a, 1, 188, "barrier");
}

/* The load has 319 cycles to go when its arm ends, and that arm runs half of the time. */
static void a_join_inherits_a_share_of_what_is_pending(void **state)
{
    const wavec_analysis *a = analyze(
        state,
        (request){"gfx1100", .source =
                                 "s_cbranch_scc0 join\n global_load_b32 v1, v0, s[0:1]\n s_nop 0\n"
                                 "join: s_waitcnt vmcnt(0)\n s_endpgm"});
    assert_stall(a, 3, 159, "vmcnt");
}

static void uniform_arms_halve(void **state)
{
    assert_weights(state,
                   "s_cbranch_scc0 other\n v_nop\n s_cbranch_vccz join\n v_nop\n s_branch join\n"
                   "other: v_nop\n join: v_nop\n s_endpgm",
                   "0.5 0.25 0.5 1");
}

static void loops_multiply_wherever_they_are_laid_out(void **state)
{
    assert_weights(state,
                   "outer: v_nop\n s_cbranch_scc0 done\n s_branch inner\n"
                   "latch: v_nop\n inner: v_nop\n s_cbranch_vccz latch\n v_nop\n s_branch outer\n"
                   "done: v_nop\n s_endpgm",
                   "8 32 32 8 1");
    assert_weights(state,
                   "s_cbranch_scc0 cold\n back: v_nop\n s_endpgm\n cold: v_nop\n s_branch back",
                   "1 0.5");
}

static void divergent_arms_are_found_in_any_idiom(void **state)
{
    const char *weights = "0.75 0.5625 0.75 1";
    assert_weights(
        state,
        "s_mov_b32 s0, exec_lo\n v_cmpx_eq_u32 v0, v1\n v_nop\n v_cmpx_eq_u32 v0, v2\n v_nop\n"
        "s_and_not1_b32 exec_lo, s0, s9\n v_nop\n s_mov_b32 exec_lo, s0\n v_nop\n s_endpgm",
        weights);
    assert_weights(
        state,
        "s_and_saveexec_b32 s0, s8\n s_xor_b32 s0, exec_lo, s0\n v_nop\n"
        "s_and_saveexec_b32 s1, s9\n v_nop\n s_or_b32 exec_lo, exec_lo, s1\n"
        "s_and_not1_saveexec_b32 s0, s0\n v_nop\n s_or_b32 exec_lo, exec_lo, s0\n v_nop\n s_endpgm",
        weights);
}

static void lanes_that_leave_a_loop_open_no_arm(void **state)
{
    assert_weights(
        state,
        "s_mov_b32 s0, exec_lo\n top: v_cmpx_eq_u32 v0, v1\n s_cbranch_execz done\n v_nop\n"
        "s_branch top\n done: s_mov_b32 exec_lo, s0\n v_nop\n s_endpgm",
        "8 1");
}

static void registers_live_around_a_loop(void **state)
{
    const wavec_analysis *a =
        analyze(state, (request){"gfx1100", .source = "v_mov_b32 v2, s1\n top: v_add_f32 v0, v0, "
                                                      "v2\n v_mov_b32 v1, v0\n s_cbranch_scc0 top\n"
                                                      "ds_store_b32 v0, v1\n s_endpgm"});
    const char *expected[] = {": ^", "x v", "v^:", ":::", "vv ", "   "};
    for (uint32_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(a->instructions[i].vgpr_uses, expected[i]);
    assert_string_equal(a->instructions[0].sgpr_uses, " v");
    assert_int_equal(a->instructions[3].live_vgprs, 3);
}

/* 66 VGPRs take 68 of 256, so three waves fit, and with 64 four would. */
static void occupancy_names_its_limit(void **state)
{
    const char *source = "v_mov_b32 v65, 0\n s_endpgm";
    const wavec_analysis *a = analyze(state, (request){"gfx900", .source = source});
    assert_int_equal(figure(a, "waves_per_simd"), 3);
    assert_string_equal(a->occupancy_limit, "VGPRs");
    assert_int_equal(a->vgprs_to_save, 2);
    assert_int_equal(a->gained_waves, 1);

    a = analyze(state,
                (request){"gfx900", .workgroup_size = 256, .lds_bytes = 32768, .source = source});
    assert_int_equal(figure(a, "waves_per_simd"), 2);
    assert_string_equal(a->occupancy_limit, "LDS");
    assert_int_equal(a->gained_waves, 0);
}

static void pricing_leaves_the_clock_alone(void **state)
{
    (void)state;
    analysis_clock clock;
    analysis_init_clock(&clock, &(isa_launch){isa_find_chip("gfx1100"), 32, .workgroup_size = 32},
                        1);
    isa_inst step = isa_new_inst(v_not_b32);
    step.defs[0] = step.srcs[0] = isa_reg(ISA_VGPR0, 1);
    analysis_issue(&clock, &step);
    assert_int_equal(analysis_price(&clock, &step).cycles, 4);
    assert_int_equal(analysis_issue(&clock, &step).cycles, 4);
}

static void the_hash_is_crc32(void **state)
{
    (void)state;
    assert_int_equal(analysis_crc32((const uint8_t *)"123456789", 9), 0xcbf43926);
}

static int set_up(void **state)
{
    *state = wavec_create_context(NULL);
    return !*state;
}

static int tear_down(void **state)
{
    wavec_destroy_context(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rdna_waits_for_each_source),
        cmocka_unit_test(gcn_finishes_each_instruction),
        cmocka_unit_test(wave64_issues_twice_unless_a_second_alu_helps),
        cmocka_unit_test(a_wait_covers_only_the_older_accesses),
        cmocka_unit_test(the_busiest_unit_bounds_throughput),
        cmocka_unit_test(the_matrix_unit_runs_beside_the_wave),
        cmocka_unit_test(a_barrier_waits_for_the_other_waves),
        cmocka_unit_test(a_join_inherits_a_share_of_what_is_pending),
        cmocka_unit_test(uniform_arms_halve),
        cmocka_unit_test(loops_multiply_wherever_they_are_laid_out),
        cmocka_unit_test(divergent_arms_are_found_in_any_idiom),
        cmocka_unit_test(lanes_that_leave_a_loop_open_no_arm),
        cmocka_unit_test(registers_live_around_a_loop),
        cmocka_unit_test(occupancy_names_its_limit),
        cmocka_unit_test(pricing_leaves_the_clock_alone),
        cmocka_unit_test(the_hash_is_crc32),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
