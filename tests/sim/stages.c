/* The rules of the stages before the rasteriser, each kept and broken by a few lines of assembly.
 * Every draw is one triangle, which is discarded. */
#include "base/array.h"
#include "isa/launch_registers.h"
#include "sim/fixture.h"
#include "wavec_sim_draw.h"

#define POSITION "exp pos0 v0, v0, v0, v0 done\n"
#define ASK_FOR(counts) "s_mov_b32 m0, " #counts "\n s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)\n"
#define PRIMITIVE "s_mov_b64 exec, 1\n exp prim v0, off, off, off done\n s_waitcnt expcnt(0)\n"
#define LANES(mask) "s_mov_b64 exec, " #mask "\n"
#define EMPTY_BUFFER "s_mov_b64 s[8:9], 0\n s_mov_b64 s[10:11], 0\n"
#define RING_STORE EMPTY_BUFFER "buffer_store_b32 v0, v0, s[8:11], 0 idxen\n"
#define GS_START "s_mov_b64 exec, 1\n s_bfe_u32 m0, s3, 0x80010\n s_nop 0\n"
#define EMIT "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)\n"
#define GS_DONE "s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)\n"

typedef enum pipeline { LEGACY, NGG, GEOMETRY } pipeline;

typedef struct example {
    const char *target;
    pipeline pipeline;
    const char *assembly, *complaint; /* null if it is right */
} example;

static const example examples[] = {
    {"gfx601", LEGACY, POSITION "exp param0 v0, off, off, off", NULL},
    {"gfx601", LEGACY, "exp pos0 v0, v0, v0, v128 done", "v128"},
    {"gfx601", LEGACY, "", "has not exported position 0"},
    {"gfx900", LEGACY, LANES(3) POSITION, "lane 2"},
    {"gfx900", LEGACY, "exp pos0 v0, v0, v0, v0", "lacks `done`"},
    {"gfx900", LEGACY, POSITION POSITION, "already exported"},
    {"gfx900", LEGACY, "exp pos1 v0, v0, v0, v0 done", "room for 1 positions"},
    {"gfx900", LEGACY, POSITION "exp param1 v0, v0, v0, v0", "room for 1 parameters"},
    {"gfx900", LEGACY, "exp mrt0 v0, v0, v0, v0", "no such target"},
    {"gfx900", LEGACY, POSITION "v_mov_b32 v1, v0", NULL},
    {"gfx900", LEGACY, POSITION "v_mov_b32 v0, 0", "v0 is still in use"},
    {"gfx900", LEGACY, POSITION LANES(1), "exec_lo is still in use"},
    {"gfx900", LEGACY, POSITION "s_waitcnt expcnt(0)\n v_mov_b32 v0, 0", NULL},
    /* Only exports of one kind finish in order. */
    {"gfx900", LEGACY, POSITION "exp param0 v1, v1, v1, v1\n s_waitcnt expcnt(1)\n v_mov_b32 v0, 0",
     "wait for expcnt(0)"},
    {"gfx900", LEGACY,
     "exp param0 v1, off, off, off\n exp param0 off, v2, off, off\n" POSITION
     "s_waitcnt expcnt(1)\n v_mov_b32 v1, 0",
     NULL},

    {"gfx1030", NGG, ASK_FOR(0x1003) PRIMITIVE LANES(7) POSITION, NULL},
    {"gfx1030", NGG, PRIMITIVE LANES(7) POSITION, "has not asked for room"},
    {"gfx1030", NGG, ASK_FOR(0x1003) ASK_FOR(0x1003), "only once"},
    {"gfx1030", NGG, ASK_FOR(0x1041), "asks for 65 vertices"},
    {"gfx1030", NGG, ASK_FOR(0x2003) PRIMITIVE LANES(7) POSITION, "exports none"},
    {"gfx1030", NGG, ASK_FOR(0x1003) PRIMITIVE LANES(15) POSITION, "exports one more"},
    {"gfx1030", NGG, ASK_FOR(0x1002) PRIMITIVE LANES(3) POSITION, "names vertex 2 of 2"},
    {"gfx1030", NGG, ASK_FOR(0), NULL},
    {"gfx1010", NGG, ASK_FOR(0), "hangs"},
    {"gfx1100", NGG, ASK_FOR(0x1003) PRIMITIVE LANES(7) RING_STORE POSITION, "attribute ring"},
    {"gfx1100", NGG,
     ASK_FOR(0x1003) PRIMITIVE LANES(7) RING_STORE "s_waitcnt_vscnt null, 0\n" POSITION, NULL},

    {"gfx900", GEOMETRY, GS_START EMIT EMIT GS_DONE, NULL},
    {"gfx900", GEOMETRY, GS_START EMIT, "has not sent GS_DONE"},
    {"gfx900", GEOMETRY, GS_START EMIT EMIT EMIT, "only 2 vertices"},
    {"gfx900", GEOMETRY, GS_START "s_not_b32 m0, m0\n s_nop 0\n" GS_DONE, "the wave's ID"},
    {"gfx900", GEOMETRY, GS_START EMPTY_BUFFER "buffer_store_dword v0, off, s[8:11], 0\n" GS_DONE,
     "wait for vmcnt(0)"},
};

enum { PROGRAM_BYTES = 0x400, RING_BYTES = 0x1000 };

typedef struct setting {
    unsigned pipelines; /* a bit for each */
    isa_register_field field;
    uint32_t value;
} setting;

static const setting settings[] = {
    {1 << NGG | 1 << GEOMETRY, ISA_STAGES_ES_EN, ISA_ES_IS_VERTEX_SHADER},
    {1 << NGG | 1 << GEOMETRY, ISA_ES_VERTS_PER_SUBGRP, 32},
    {1 << NGG | 1 << GEOMETRY, ISA_GS_PRIMS_PER_SUBGRP, 32},
    {1 << NGG, ISA_GE_VERTS_PER_SUBGRP, 32},
    {1 << NGG, ISA_GE_PRIMS_PER_SUBGRP, 32},
    {1 << NGG, ISA_MAX_VERTS_PER_SUBGROUP, 32},
    {1 << NGG, ISA_STAGES_PRIMGEN_EN, 1},
    {1 << NGG, ISA_STAGES_PRIMGEN_PASSTHRU_EN, 1},
    {1 << NGG, ISA_OUTPRIM_TYPE, ISA_OUTPRIM_TRIANGLES},
    {1 << GEOMETRY, ISA_STAGES_GS_EN, 1},
    {1 << GEOMETRY, ISA_STAGES_VS_EN, ISA_VS_IS_COPY_SHADER},
    {1 << GEOMETRY, ISA_GS_MODE, ISA_GS_MODE_GEOMETRY},
    {1 << GEOMETRY, ISA_MAX_VERT_OUT, 2},
};

static void list_registers(const example *e, wavec_sim_register *registers)
{
    enum { RSRC1 = 3 | 3 << 6 };
    const isa_chip *chip = isa_find_chip(e->target);
    uint32_t values[ISA_LAUNCH_REGISTER_COUNT] = {
        [ISA_SPI_SHADER_PGM_LO_ES] = CODE_ADDRESS >> 8,
        [ISA_SPI_SHADER_PGM_LO_VS] =
            (CODE_ADDRESS + (e->pipeline == LEGACY ? 0 : PROGRAM_BYTES)) >> 8,
        [ISA_SPI_SHADER_PGM_RSRC1_GS] = RSRC1,
        [ISA_SPI_SHADER_PGM_RSRC1_VS] = RSRC1,
        [ISA_SPI_SHADER_POS_FORMAT] = ISA_EXPORTS_FOUR_COMPONENTS};
    for (const setting *s = settings; s < settings + COUNT_OF(settings); s++)
        if (s->pipelines >> e->pipeline & 1)
            values[isa_field_register(s->field)] |= isa_field_bits(chip, s->field, s->value);
    for (isa_register reg = 0; reg < ISA_LAUNCH_REGISTER_COUNT; reg++)
        registers[reg] = (wavec_sim_register){isa_register_address(chip, reg), values[reg]};
}

static wavec_sim_status run(const example *e, wavec_sim_report *report)
{
    static _Alignas(8) uint8_t code[2 * PROGRAM_BYTES], ring[RING_BYTES];
    fixture_assemble(e->target, 64, e->assembly, code, PROGRAM_BYTES);
    fixture_assemble(e->target, 64, POSITION, code + PROGRAM_BYTES, PROGRAM_BYTES);
    wavec_sim_register registers[ISA_LAUNCH_REGISTER_COUNT];
    list_registers(e, registers);
    wavec_sim_draw draw = {.size = sizeof draw,
                           .registers = registers,
                           .register_count = COUNT_OF(registers),
                           .attribute_ring = {MEMORY_ADDRESS, RING_BYTES},
                           .topology = 3,
                           .vertex_count = 3,
                           .instance_count = 1,
                           .discards_primitives = true};

    wavec_sim *device;
    assert_int_equal(wavec_sim_create(e->target, &device), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, CODE_ADDRESS, code, sizeof code, 0), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, MEMORY_ADDRESS, ring, sizeof ring, 0), WAVEC_SIM_OK);
    wavec_sim_status status = wavec_sim_run_draw(device, &draw, report);
    wavec_sim_destroy(device);
    return status;
}

static void each_rule_stops_what_breaks_it(void **state)
{
    (void)state;
    for (const example *e = examples; e < examples + COUNT_OF(examples); e++) {
        wavec_sim_report report = {.size = sizeof report};
        wavec_sim_status status = run(e, &report);
        if (e->complaint ? !status || !strstr(report.message, e->complaint)
                         : status || !report.instructions)
            fail_msg("%s:\n%s\nwanted: %s\ngot: %s", e->target, e->assembly,
                     e->complaint ? e->complaint : "no fault", report.message);
    }
}

static void a_draw_without_a_program_is_refused(void **state)
{
    (void)state;
    wavec_sim *device;
    wavec_sim_draw draw = {.size = sizeof draw, .discards_primitives = true};
    wavec_sim_report report = {.size = sizeof report};
    assert_int_equal(wavec_sim_create("gfx900", &device), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_run_draw(device, NULL, NULL), WAVEC_SIM_INVALID_ARGUMENT);
    assert_int_equal(wavec_sim_run_draw(device, &draw, &report), WAVEC_SIM_INVALID_ARGUMENT);
    assert_non_null(strstr(report.message, "SPI_SHADER_POS_FORMAT"));
    draw.registers = &(wavec_sim_register){0x2870c, ISA_EXPORTS_FOUR_COMPONENTS};
    draw.register_count = 1;
    assert_int_equal(wavec_sim_run_draw(device, &draw, &report), WAVEC_SIM_INVALID_ARGUMENT);
    assert_non_null(strstr(report.message, "SPI_SHADER_PGM_LO_VS is not set"));
    wavec_sim_destroy(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_stops_what_breaks_it),
        cmocka_unit_test(a_draw_without_a_program_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
