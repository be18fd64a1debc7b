/* The simulator's interface: mappings, launch state, threads, seeds and reports. */
#include "sim/fixture.h"

static void mappings_may_touch_but_not_overlap(void **state)
{
    (void)state;
    uint64_t memory[8];
    wavec_sim *device;
    assert_int_equal(wavec_sim_create("gfx5", &device), WAVEC_SIM_INVALID_ARGUMENT);
    assert_int_equal(wavec_sim_create("Navi31", &device), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, 0x1000, memory, 64, 0), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, 0x1040, memory, 8, 0), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, 0xffff800000000000, memory, 8, 0), WAVEC_SIM_OK);
    const uint64_t refused[] = {0xff8,
                                0x1038,
                                0x2004,
                                0x800000000000,
                                WAVEC_SIM_SCRATCH_ADDRESS - 8,
                                WAVEC_SIM_SCRATCH_ADDRESS,
                                UINT64_MAX - 7,
                                (uint64_t)1 << 48};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_int_equal(wavec_sim_map(device, refused[i], memory, 16, 0),
                         WAVEC_SIM_INVALID_ARGUMENT);
    assert_int_equal(wavec_sim_unmap(device, 0x1008), WAVEC_SIM_INVALID_ARGUMENT);
    assert_int_equal(wavec_sim_unmap(device, 0x1000), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, 0xff8, memory, 16, 0), WAVEC_SIM_OK);
    wavec_sim_destroy(device);
}

static void impossible_dispatches_are_refused(void **state)
{
    (void)state;
    uint64_t memory;
    const fixture good = fixture_new("gfx900", 0, 64, &memory, sizeof memory);
    fixture bad[] = {good, good, good, good, good, good};
    bad[0].dispatch.size = 0;
    bad[1].dispatch.workgroup_size[1] = 17;
    bad[2].dispatch.workgroup_size[2] = 0;
    bad[3].dispatch.rsrc2 |= 511 << 15;
    bad[4].dispatch.code_address += 4;
    bad[5].dispatch.rsrc2 |= 31 << 1;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_int_equal(fixture_run(&bad[i], ""), WAVEC_SIM_INVALID_ARGUMENT);
        assert_true(bad[i].report.message[0]);
    }
}

static void local_ids_are_packed_or_apart(void **state)
{
    (void)state;
    static const char *const targets[] = {"gfx900", "gfx1100"};
    static const char *const programs[] = {
        "v_lshl_or_b32 v0, v1, 10, v0\n v_lshl_or_b32 v0, v2, 20, v0\n"
        "v_mov_b32 v1, 0\n global_atomic_add v1, v0, s[4:5]",
        "v_mov_b32 v1, 0\n global_atomic_add_u32 v1, v0, s[4:5]"};
    for (unsigned i = 0; i < 2; i++) {
        _Alignas(8) uint32_t sum = 0;
        fixture f = fixture_new(targets[i], 0, 5, &sum, sizeof sum);
        f.dispatch.workgroup_size[1] = 3;
        f.dispatch.workgroup_size[2] = 7;
        f.dispatch.rsrc2 |= 2 << 11;
        assert_int_equal(fixture_run(&f, programs[i]), WAVEC_SIM_OK);
        assert_int_equal(sum, 10 * 21 + (3 * 35 << 10) + (21 * 15 << 20));
    }
}

static void atomics_hold_across_threads(void **state)
{
    (void)state;
    _Alignas(8) uint32_t sum = 0;
    fixture f = fixture_new("gfx1100", 0, 96, &sum, sizeof sum);
    f.dispatch.group_count[0] = 1000;
    f.dispatch.first_group[0] = 1;
    f.dispatch.thread_count = 4;
    assert_int_equal(fixture_run(&f, "v_mov_b32 v1, s8\n buffer_atomic_add_u32 v1, off, s[0:3], 0"),
                     WAVEC_SIM_OK);
    assert_int_equal(sum, 96 * (1000 * 1001 / 2));
    assert_int_equal(f.report.instructions, 1000 * 3 * 3);
}

static void the_first_fault_is_the_one_reported(void **state)
{
    (void)state;
    _Alignas(8) uint8_t memory[1000];
    fixture f = fixture_new("gfx1100", 0, 64, memory, sizeof memory);
    f.dispatch.group_count[0] = 500;
    f.dispatch.thread_count = 4;
    assert_int_equal(
        fixture_run(&f, "v_lshl_add_u32 v1, s8, 6, v0\n global_store_b8 v1, v0, s[4:5]"),
        WAVEC_SIM_BAD_ADDRESS);
    assert_int_equal(f.report.group[0], 15);
    assert_int_equal(f.report.wave, 1);
    assert_int_equal(f.report.lane, 8);
    assert_int_equal(f.report.instruction_address, CODE_ADDRESS + 8);
    assert_string_equal(f.report.message,
                        "workgroup 15,0,0 wave 1 lane 8 at 0x100000008 "
                        "`global_store_b8 v1, v0, s[4:5]`: writes unmapped address 0x2000003e8");
}

/* Returns how many of 40 seeds leave the first dword of memory at 1. */
static unsigned count_ones_over_seeds(const char *assembly, bool wgp_mode)
{
    unsigned count = 0;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        _Alignas(8) uint32_t memory[2] = {0};
        fixture f = fixture_new("gfx1100", 0, 64, memory, sizeof memory);
        f.dispatch.seed = seed;
        f.dispatch.rsrc1 |= (uint32_t)wgp_mode << 29;
        assert_int_equal(fixture_run(&f, assembly), WAVEC_SIM_OK);
        count += memory[0] == 1;
    }
    return count;
}

static void a_seed_varies_the_order_of_waves(void **state)
{
    (void)state;
    assert_in_range(count_ones_over_seeds(
                        "v_lshrrev_b32 v1, 5, v0\n buffer_store_b32 v1, off, s[0:3], 0", false),
                    5, 35);
}

/* Wave 0 stores a 1, and after the barrier wave 1 copies it. */
#define PUBLISH(wait)                                                                              \
    "v_mov_b32 v1, 1\n v_cmpx_gt_u32 32, v0\n buffer_store_b32 v1, off, s[0:3], 0 offset:4\n" wait \
    "s_barrier\n s_not_b32 exec_lo, exec_lo\n buffer_load_b32 v2, off, s[0:3], 0 offset:4 glc\n"   \
    "s_waitcnt vmcnt(0)\n buffer_store_b32 v2, off, s[0:3], 0"

static void a_seed_holds_back_stores_until_their_wait(void **state)
{
    (void)state;
    assert_in_range(count_ones_over_seeds(PUBLISH(""), true), 5, 35);
    assert_int_equal(count_ones_over_seeds(PUBLISH(""), false), 40);
    assert_int_equal(count_ones_over_seeds(PUBLISH("s_waitcnt_vscnt null, 0\n"), true), 40);
}

static void checks_can_be_skipped(void **state)
{
    (void)state;
    static const struct {
        const char *assembly;
        uint32_t check;
        wavec_sim_status fault;
    } cases[] = {
        {"v_rcp_f32 v1, v0\n v_mov_b32 v2, v1", WAVEC_SIM_SKIP_HAZARDS, WAVEC_SIM_HAZARD},
        {"v_mov_b32 v1, 0\n ds_store_b32 v1, v0", WAVEC_SIM_SKIP_RACES, WAVEC_SIM_RACE},
        {"buffer_load_b32 v1, off, s[0:3], 0 offset:1", WAVEC_SIM_SKIP_ALIGNMENT,
         WAVEC_SIM_BAD_ADDRESS},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint64_t memory = 0;
        fixture f = fixture_new("gfx1100", 0, 64, &memory, sizeof memory);
        assert_int_equal(fixture_run(&f, cases[i].assembly), cases[i].fault);
        f.dispatch.skipped_checks = cases[i].check;
        assert_int_equal(fixture_run(&f, cases[i].assembly), WAVEC_SIM_OK);
    }
}

static void state_starts_as_garbage(void **state)
{
    (void)state;
    static const char program[] = "v_mov_b32 v1, 0\n v_mov_b32 v11, s20\n ds_load_b32 v12, v1\n "
                                  "scratch_load_b32 v13, v1, off\n"
                                  "s_waitcnt 0\n global_store_b128 v1, v[10:13], s[4:5]";
    _Alignas(8) uint32_t runs[2][4];
    for (unsigned i = 0; i < 2; i++) {
        fixture f = fixture_new("gfx1100", 0, 1, runs[i], sizeof runs[i]);
        f.dispatch.seed = i;
        assert_int_equal(fixture_run(&f, program), WAVEC_SIM_OK);
    }
    for (unsigned i = 0; i < 4; i++)
        assert_true(runs[0][i] && runs[0][i] != runs[1][i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_may_touch_but_not_overlap),
        cmocka_unit_test(impossible_dispatches_are_refused),
        cmocka_unit_test(local_ids_are_packed_or_apart),
        cmocka_unit_test(atomics_hold_across_threads),
        cmocka_unit_test(the_first_fault_is_the_one_reported),
        cmocka_unit_test(a_seed_varies_the_order_of_waves),
        cmocka_unit_test(a_seed_holds_back_stores_until_their_wait),
        cmocka_unit_test(checks_can_be_skipped),
        cmocka_unit_test(state_starts_as_garbage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
