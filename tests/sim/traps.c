/* Shaders trap on the simulator, and the library's handler must save them and leave them intact. */
#include "sim/fixture.h"

#include "wavec_trap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HANDLER_ADDRESS UINT64_C(0x300000000)

enum { RECORDS = 3, TRAP_PRESENT = 1 << 6 };

typedef struct memory {
    uint32_t words[64]; /* the shader's own */
    wavec_trap_header header;
    wavec_trap_record records[RECORDS];
} memory;

typedef struct machine {
    const char *target;
    unsigned wave_size;
} machine;

static const machine machines[] = {{"gfx802", 64},  {"gfx803", 64},  {"gfx900", 64},
                                   {"gfx1010", 32}, {"gfx1030", 32}, {"gfx1030", 64},
                                   {"gfx1100", 32}, {"gfx1100", 64}, {"gfx1150", 32},
                                   {"gfx1201", 32}, {"gfx1201", 64}};

#define EACH_MACHINE(m)                                                                            \
    for (const machine *m = machines; m != machines + sizeof machines / sizeof *m; m++)

static memory saved;

static bool is_gfx12(const machine *m)
{
    return !strncmp(m->target, "gfx12", 5);
}

static wavec_sim_status run(const machine *m, unsigned waves, uint32_t capacity, uint32_t rsrc2,
                            const char *assembly)
{
    wavec_context *context = wavec_create_context(NULL);
    wavec_options options = {
        .size = sizeof options, .target = wavec_find_target(m->target), .flags = WAVEC_VERIFY};
    const wavec_shader *handler;
    if (wavec_build_trap_handler(context, &options, &handler))
        fail_msg("%s: %s", m->target, wavec_error(context));

    memset(&saved, 0, sizeof saved);
    saved.header.capacity = capacity;
    saved.words[0] = 0xfeed;
    fixture f = fixture_new(m->target, m->wave_size, waves * m->wave_size, &saved, sizeof saved);
    f.handler = handler->binary;
    f.handler_bytes = handler->binary_bytes;
    f.dispatch.rsrc2 |= rsrc2;
    f.dispatch.seed = 1;
    f.dispatch.trap_handler_address = HANDLER_ADDRESS;
    f.dispatch.trap_memory_address = MEMORY_ADDRESS + offsetof(memory, header);
    wavec_sim_status status = fixture_run(&f, assembly);
    if (status != WAVEC_SIM_OK && status != WAVEC_SIM_TRAP)
        fail_msg("%s: %s", m->target, f.report.message);
    wavec_destroy_context(context);
    return status;
}

/* Fills registers, leaves a load in flight, and has the address of what follows in s[10:11]. */
static const char *after_setting_up(const char *rest)
{
    static char assembly[4096];
    int length = 0;

    for (unsigned i = 1; i < 32; i++)
        length += sprintf(assembly + length, "v_or_b32 v%u, %u, v0\ns_mov_b32 s%u, %u\n", i, i << 8,
                          i + 11, 1000 + i);
    sprintf(assembly + length,
            "s_mov_b32 vcc_lo, 0x1234\ns_mov_b32 vcc_hi, 0x5678\ns_mov_b32 m0, 77\n"
            "s_mov_b32 exec_lo, 0xf0\ns_mov_b32 exec_hi, 1\ns_cmp_eq_u32 0, 0\n"
            "s_load_dword s9, s[4:5], 0\ns_getpc_b64 s[10:11]\n%s",
            rest);
    return assembly;
}

static void check_record(const machine *m, const wavec_trap_record *r, uint32_t id,
                         unsigned bytes_on)
{
    uint64_t lanes = m->wave_size == 64 ? UINT64_MAX : UINT32_MAX;

    assert_int_equal(r->pc, (r->sgprs[10] | (uint64_t)r->sgprs[11] << 32) + bytes_on);
    assert_int_equal(r->pc >> 32, CODE_ADDRESS >> 32);
    assert_int_equal(r->trap_id, id);
    assert_int_equal(r->scc, 1);
    assert_int_equal(r->exec & lanes, 0x1000000f0 & lanes);
    assert_int_equal(r->vcc & lanes, 0x567800001234 & lanes);
    assert_int_equal(r->m0, 77);
    assert_int_equal(r->mode & 0xff, 0xf0);
    assert_int_equal(r->trap_status, id ? 0 : is_gfx12(m) ? 0x10 : 0x100);
    assert_int_equal(r->vgpr_count, 32);
    assert_in_range(r->sgpr_count, 48, 106);
    assert_int_equal(r->sgprs[2], sizeof saved);
    assert_int_equal(r->sgprs[9], 0xfeed);
    for (unsigned i = 0; i < 32; i++) {
        if (i)
            assert_int_equal(r->sgprs[i + 11], 1000 + i);
        for (unsigned lane = 0; lane < m->wave_size; lane++)
            assert_int_equal(r->vgprs[i][lane], i << 8 | (r->hardware_id * m->wave_size + lane));
    }
}

/* The second record shows that the first trap disturbed nothing. */
static void a_trap_is_saved_and_the_wave_goes_on(void **state)
{
    (void)state;
    EACH_MACHINE(m)
    {
        assert_int_equal(
            run(m, 1, RECORDS, TRAP_PRESENT, after_setting_up("s_trap 3\ns_trap 2\ns_trap 4")),
            WAVEC_SIM_OK);
        assert_int_equal(saved.header.count, 2);
        check_record(m, &saved.records[0], 3, 0);
        check_record(m, &saved.records[1], WAVEC_TRAP_ABORT, 4);
    }
}

static void a_memory_violation_is_saved_and_ends_the_wave(void **state)
{
    (void)state;
    EACH_MACHINE(m)
    {
        assert_int_equal(run(m, 1, RECORDS, TRAP_PRESENT,
                             after_setting_up("s_load_dword s8, s[12:13], 0\ns_trap 3")),
                         WAVEC_SIM_OK);
        assert_int_equal(saved.header.count, 1);
        check_record(m, &saved.records[0], 0, 0);
    }
}

static void waves_take_records_while_there_are_any(void **state)
{
    (void)state;
    EACH_MACHINE(m)
    {
        assert_int_equal(run(m, 4, 2, TRAP_PRESENT, after_setting_up("s_trap 5")), WAVEC_SIM_OK);
        assert_int_equal(saved.header.count, 4);
        check_record(m, &saved.records[0], 5, 0);
        check_record(m, &saved.records[1], 5, 0);
        assert_int_not_equal(saved.records[0].hardware_id, saved.records[1].hardware_id);
        assert_int_equal(saved.records[2].pc, 0);
    }
}

/* The shader itself makes room after its first trap. */
static void a_wave_without_a_record_is_left_intact(void **state)
{
    const machine m = {"gfx900", 64};

    (void)state;
    run(&m, 1, 0, TRAP_PRESENT,
        after_setting_up("s_trap 3\ns_mov_b32 s8, 1\ns_store_dword s8, s[4:5], 256\n"
                         "s_mov_b32 s43, 0\ns_store_dword s43, s[4:5], 260\ns_trap 4"));
    assert_int_equal(saved.header.count, 1);
    check_record(&m, &saved.records[0], 4, 28);
}

static void the_shader_must_enable_the_handler(void **state)
{
    (void)state;
    assert_int_equal(run(&machines[0], 1, RECORDS, 0, "s_trap 3"), WAVEC_SIM_TRAP);
    assert_int_equal(saved.header.count, 0);
}

static void other_chips_are_refused(void **state)
{
    wavec_context *context = wavec_create_context(NULL);
    wavec_options options = {.size = sizeof options, .target = wavec_find_target("gfx700")};
    const wavec_shader *handler;

    (void)state;
    assert_int_equal(wavec_build_trap_handler(context, &options, &handler), WAVEC_UNSUPPORTED);
    assert_null(handler);
    wavec_destroy_context(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trap_is_saved_and_the_wave_goes_on),
        cmocka_unit_test(a_memory_violation_is_saved_and_ends_the_wave),
        cmocka_unit_test(waves_take_records_while_there_are_any),
        cmocka_unit_test(a_wave_without_a_record_is_left_intact),
        cmocka_unit_test(the_shader_must_enable_the_handler),
        cmocka_unit_test(other_chips_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
