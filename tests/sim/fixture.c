#include "sim/fixture.h"

#include "isa/code.h"

fixture fixture_new(const char *target, unsigned wave_size, unsigned invocations, void *memory,
                    uint32_t memory_bytes)
{
    const isa_chip *chip = isa_find_chip(target);
    assert_non_null(chip);
    if (!wave_size)
        wave_size = chip->has_wave32 ? 32 : 64;
    uint32_t format = chip->generation >= GFX10_1 ? 0x31016fac : 0x27fac;
    bool counts_in_eights = wave_size == 32 || chip->aligns_vgpr_tuples;
    wavec_sim_dispatch dispatch = {
        .size = sizeof dispatch,
        .code_address = CODE_ADDRESS,
        .rsrc1 = (counts_in_eights ? 3 : 7) | 5 << 6 | 0xf0 << 12 | 1 << 21,
        .rsrc2 = 1 | 8 << 1 | 1 << 7 | 1024 / chip->lds_encoding_unit << 15,
        .rsrc3 = chip->aligns_vgpr_tuples ? 5 : 0,
        .scratch_bytes_per_wave = 64 * wave_size,
        .user_sgprs = {0, MEMORY_ADDRESS >> 32, memory_bytes, format, 0, MEMORY_ADDRESS >> 32, 0,
                       WAVEC_SIM_SCRATCH_ADDRESS >> 32},
        .wave_size = wave_size,
        .workgroup_size = {invocations, 1, 1},
        .group_count = {1, 1, 1},
        .instruction_budget = 100000,
    };
    return (fixture){target, memory, memory_bytes, dispatch,
                     .report.size = sizeof(wavec_sim_report)};
}

/* Kept apart from its caller, whose setjmp would put its variables in doubt. */
static __attribute__((noinline)) byte_array encode(const char *target, unsigned wave_size,
                                                   const char *assembly, arena arenas[2])
{
    text source = {.arena = &arenas[0]};
    text_printf(&source, "%s\ns_endpgm\n", assembly);
    code_program code = {.arena = &arenas[0],
                         .scratch = &arenas[1],
                         .launch = {isa_find_chip(target), .wave_size = wave_size}};
    code_parse(&code, (span){source.chars.items, source.chars.count});
    return code_encode(&code).bytes;
}

size_t fixture_assemble(const char *target, unsigned wave_size, const char *assembly, uint8_t *out,
                        size_t room)
{
    static failure on_failure;
    static arena arenas[2];
    for (unsigned i = 0; i < 2; i++)
        arena_init(&arenas[i], NULL, &on_failure);
    if (setjmp(on_failure.unwind))
        fail_msg("%s: %s\n%s", target, on_failure.message, assembly);
    byte_array bytes = encode(target, wave_size, assembly, arenas);
    assert_true(bytes.count <= room);
    memcpy(out, bytes.items, bytes.count);
    for (unsigned i = 0; i < 2; i++)
        arena_destroy(&arenas[i]);
    return bytes.count;
}

wavec_sim_status fixture_run(fixture *f, const char *assembly)
{
    static _Alignas(8) uint8_t code[1 << 18];
    size_t bytes = fixture_assemble(f->target, f->dispatch.wave_size, assembly, code, sizeof code);

    wavec_sim *device;
    assert_int_equal(wavec_sim_create(f->target, &device), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, CODE_ADDRESS, code, bytes, WAVEC_SIM_MAP_READ_ONLY),
                     WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, MEMORY_ADDRESS, f->memory, f->memory_bytes, 0),
                     WAVEC_SIM_OK);
    if (f->handler)
        assert_int_equal(wavec_sim_map(device, f->dispatch.trap_handler_address, (void *)f->handler,
                                       f->handler_bytes, WAVEC_SIM_MAP_READ_ONLY),
                         WAVEC_SIM_OK);
    wavec_sim_status status = wavec_sim_run(device, &f->dispatch, &f->report);
    wavec_sim_destroy(device);
    return status;
}
