/* Draws with pixel shaders in assembly, into 4 by 4 floats that start as 0.
 *
 * A vertex is its own index: its x and y in half pixels, and on gfx900 a value that is both its
 * parameter and, in 256ths, its depth. */
#include "isa/launch_registers.h"
#include "sim/fixture.h"
#include "wavec_sim_draw.h"

#include <stdio.h>
#include <string.h>

#define VERTEX(x, y, value) ((x) | (y) << 8 | (value) << 16)

enum { SIZE = 4, PIXEL_SHADER = 0x400, POINTS = 0, TRIANGLES = 3, RECTANGLES = 17 };
enum { CENTER = 1 << ISA_PERSP_CENTER, CENTROID = 1 << ISA_PERSP_CENTROID };

typedef struct scene {
    const isa_chip *chip;
    uint32_t values[ISA_LAUNCH_REGISTER_COUNT];
    wavec_sim_draw draw;
    wavec_sim_report report;
    struct memory {
        _Alignas(8) float colors[SIZE * SIZE * 4], depths[SIZE * SIZE];
        uint32_t indices[6];
    } memory;
} scene;

static const char legacy_shader[] =
    "v_cvt_f32_ubyte0 v1, v0\n v_cvt_f32_ubyte1 v2, v0\n v_cvt_f32_ubyte2 v3, v0\n"
    "v_mov_b32 v4, 0x43800000\n exp pos0 v1, v2, v3, v4 done\n exp param0 v3, v3, v3, v3";

static const char ngg_shader[] =
    "s_bfe_u32 s0, s2, 0x9000c\n s_bfe_u32 s1, s2, 0x90016\n s_lshl_b32 s4, s1, 12\n"
    "s_or_b32 m0, s0, s4\n s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)\n s_bfm_b64 exec, s1, 0\n"
    "exp prim v0, off, off, off done\n s_waitcnt expcnt(0)\n s_bfm_b64 exec, s0, 0\n"
    "v_cvt_f32_ubyte0 v1, v5\n v_cvt_f32_ubyte1 v2, v5\n v_mov_b32 v3, 0\n"
    "v_mov_b32 v4, 0x43800000\n exp pos0 v1, v2, v3, v4 done";

static void set(scene *s, isa_register_field field, uint32_t value)
{
    s->values[isa_field_register(field)] |= isa_field_bits(s->chip, field, value);
}

static wavec_sim_surface surface_at(size_t offset)
{
    return (wavec_sim_surface){MEMORY_ADDRESS + offset,
                               0,
                               SIZE,
                               SIZE,
                               1,
                               {WAVEC_SIM_32, WAVEC_SIM_FLOAT, {WAVEC_SIM_X, 0, 0, WAVEC_SIM_ONE}}};
}

static void set_vertex_stage(scene *s)
{
    bool is_ngg = s->chip->generation >= GFX11;
    s->values[is_ngg ? ISA_SPI_SHADER_PGM_LO_ES : ISA_SPI_SHADER_PGM_LO_VS] = CODE_ADDRESS >> 8;
    s->values[is_ngg ? ISA_SPI_SHADER_PGM_RSRC1_GS : ISA_SPI_SHADER_PGM_RSRC1_VS] = 3;
    s->values[ISA_SPI_SHADER_POS_FORMAT] = ISA_EXPORTS_FOUR_COMPONENTS;
    if (is_ngg) {
        set(s, ISA_STAGES_ES_EN, ISA_ES_IS_VERTEX_SHADER);
        set(s, ISA_STAGES_PRIMGEN_EN, 1);
        set(s, ISA_STAGES_PRIMGEN_PASSTHRU_EN, 1);
        set(s, ISA_GE_VERTS_PER_SUBGRP, 32);
        set(s, ISA_GE_PRIMS_PER_SUBGRP, 32);
        set(s, ISA_MAX_VERTS_PER_SUBGROUP, 32);
        set(s, ISA_NO_PC_EXPORT, 1);
    }
}

/* One triangle, whose long edge runs through the centres of four pixels. */
static scene new_scene(const char *target)
{
    static const wavec_sim_viewport viewport = {{128, 128, 1}, {0}, 0, 1, 0, 0, SIZE, SIZE};
    scene s = {.chip = isa_find_chip(target),
               .values = {[ISA_SPI_SHADER_PGM_LO_PS] = (CODE_ADDRESS + PIXEL_SHADER) >> 8,
                          [ISA_SPI_SHADER_PGM_RSRC1_PS] = 3,
                          [ISA_SPI_PS_INPUT_ENA] = CENTER,
                          [ISA_SPI_PS_INPUT_ADDR] = CENTER,
                          [ISA_SPI_SHADER_COL_FORMAT] = ISA_EXPORT_32_R,
                          [ISA_CB_SHADER_MASK] = 1},
               .draw = {.size = sizeof s.draw,
                        .topology = TRIANGLES,
                        .vertex_count = 3,
                        .instance_count = 1,
                        .index_address = MEMORY_ADDRESS + offsetof(struct memory, indices),
                        .index_bytes = 4,
                        .viewports = &viewport,
                        .viewport_count = 1,
                        .sample_mask = UINT32_MAX,
                        .targets = {{surface_at(0), .write_mask = 0xf}}},
               .report = {.size = sizeof s.report},
               .memory.indices = {VERTEX(8, 0, 16), VERTEX(0, 8, 32), VERTEX(0, 0, 0),
                                  VERTEX(8, 8, 48), VERTEX(0, 8, 32), VERTEX(8, 0, 16)}};
    set_vertex_stage(&s);
    set(&s, ISA_NUM_INTERP, 1);
    set(&s, ISA_INPUT_OFFSET, s.chip->generation >= GFX11 ? ISA_INPUT_IS_SPECIAL : 0);
    return s;
}

static wavec_sim_status run(scene *s, const char *pixel_shader)
{
    _Alignas(8) uint8_t code[2 * PIXEL_SHADER] = {0};
    fixture_assemble(s->chip->name, 64, s->chip->generation >= GFX11 ? ngg_shader : legacy_shader,
                     code, PIXEL_SHADER);
    fixture_assemble(s->chip->name, 64, pixel_shader, code + PIXEL_SHADER, PIXEL_SHADER);
    wavec_sim_register registers[ISA_LAUNCH_REGISTER_COUNT];
    wavec_sim_draw draw = s->draw;
    draw.registers = registers;
    for (isa_register reg = 0; reg < ISA_LAUNCH_REGISTER_COUNT; reg++)
        if (s->values[reg] || reg == ISA_SPI_PS_INPUT_CNTL_0)
            registers[draw.register_count++] =
                (wavec_sim_register){isa_register_address(s->chip, reg), s->values[reg]};

    wavec_sim *device;
    assert_int_equal(wavec_sim_create(s->chip->name, &device), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, CODE_ADDRESS, code, sizeof code, 0), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, MEMORY_ADDRESS, &s->memory, sizeof s->memory, 0),
                     WAVEC_SIM_OK);
    wavec_sim_status status = wavec_sim_run_draw(device, &draw, &s->report);
    wavec_sim_destroy(device);
    return status;
}

/* The picture has the first 16 floats in order. */
static void expect_picture(scene *s, const char *pixel_shader, const char *picture)
{
    if (run(s, pixel_shader))
        fail_msg("%s", s->report.message);
    char drawn[256];
    for (int i = 0, length = 0; i < SIZE * SIZE; i++)
        length += snprintf(drawn + length, sizeof drawn - (size_t)length, "%s%g",
                           !i         ? ""
                           : i % SIZE ? " "
                                      : " / ",
                           s->memory.colors[i]);
    assert_string_equal(drawn, picture);
}

static void expect_fault(scene *s, const char *pixel_shader, const char *words)
{
    if (!run(s, pixel_shader) || !strstr(s->report.message, words))
        fail_msg("expected \"%s\", not \"%s\"", words, s->report.message);
}

#define INTERPOLATE                                                                                \
    "s_mov_b32 m0, s0\n s_nop 0\n v_interp_p1_f32 v4, v0, attr0.x\n v_interp_p2_f32 v4, v1, "      \
    "attr0.x\n"
#define EXPORT "exp mrt0 v4, off, off, off done vm"
#define EXPORT_GFX11 "exp mrt0 v4, off, off, off done"

static void a_shared_edge_is_drawn_once(void **state)
{
    (void)state;
    scene s = new_scene("gfx900");
    expect_picture(&s, INTERPOLATE EXPORT, "6 10 14 0 / 14 18 0 0 / 22 0 0 0 / 0 0 0 0");

    s = new_scene("gfx900");
    s.draw.vertex_count = 6;
    s.draw.targets[0].blends = true;
    s.draw.targets[0].color = (wavec_sim_blend){1, 1, 0};
    expect_picture(&s, INTERPOLATE EXPORT, "6 10 14 18 / 14 18 22 26 / 22 26 30 34 / 30 34 38 42");
    assert_int_equal(s.report.samples_passed, 16);
}

static void flat_attributes_come_from_the_provoking_vertex(void **state)
{
    (void)state;
    scene s = new_scene("gfx900");
    s.draw.vertex_count = 6;
    set(&s, ISA_INPUT_FLAT_SHADE, 1);
    expect_picture(&s, "s_mov_b32 m0, s0\n s_nop 0\n v_interp_mov_f32 v4, p0, attr0.x\n" EXPORT,
                   "16 16 16 48 / 16 16 48 48 / 16 48 48 48 / 48 48 48 48");
}

static void helper_lanes_have_their_inputs(void **state)
{
    (void)state;
    scene s = new_scene("gfx900");
    expect_picture(&s,
                   "s_wqm_b64 exec, exec\n" INTERPOLATE
                   "s_nop 1\n v_sub_f32_dpp v4, v4, v4 quad_perm:[3,3,3,3] row_mask:0xf "
                   "bank_mask:0xf\n" EXPORT,
                   "12 8 12 0 / 4 0 0 0 / 12 0 0 0 / 0 0 0 0");
}

static void a_killed_pixel_leaves_its_depth_alone(void **state)
{
    (void)state;
    static const char shader[] = INTERPOLATE "v_cmpx_lt_f32 vcc, 0x41400000, v4\n" EXPORT;
    scene s = new_scene("gfx900");
    expect_fault(&s, shader, "without KILL_ENABLE");

    set(&s, ISA_KILL_ENABLE, 1);
    s.draw.depth = surface_at(offsetof(struct memory, depths));
    s.draw.tests_depth = s.draw.writes_depth = true;
    s.draw.depth_compare_op = 4;
    expect_picture(&s, shader, "0 0 14 0 / 14 18 0 0 / 22 0 0 0 / 0 0 0 0");
    assert_true(s.memory.depths[1] == 0 && s.memory.depths[2] == 14 / 256.0f);
}

static void the_centroid_is_a_covered_sample(void **state)
{
    (void)state;
    scene s = new_scene("gfx900");
    s.draw.samples = 4;
    s.values[ISA_SPI_PS_INPUT_ENA] = s.values[ISA_SPI_PS_INPUT_ADDR] = CENTROID;
    expect_picture(&s, INTERPOLATE EXPORT, "6 6 6 6 / 10 10 10 10 / 14 14 14 14 / 14.5 0 14.5 0");
}

static void three_corners_make_a_rectangle(void **state)
{
    (void)state;
    scene s = new_scene("gfx900");
    s.draw.topology = RECTANGLES;
    expect_picture(&s, INTERPOLATE EXPORT, "6 10 14 18 / 14 18 22 26 / 22 26 30 34 / 30 34 38 42");
}

/* The depth rises by 1/32 from row to row, and the bias is half that. */
static void a_polygon_may_be_drawn_as_its_biased_corners(void **state)
{
    (void)state;
    scene s = new_scene("gfx900");
    const uint32_t corners[3] = {VERTEX(1, 1, 8), VERTEX(7, 1, 8), VERTEX(1, 5, 24)};
    memcpy(s.memory.indices, corners, sizeof corners);
    s.draw.polygon_mode = 2;
    s.draw.depth = surface_at(offsetof(struct memory, depths));
    s.draw.tests_depth = s.draw.writes_depth = true;
    s.draw.depth_compare_op = 7;
    s.draw.depth_bias_slope = 0.5f;
    expect_picture(&s, INTERPOLATE EXPORT, "8 0 0 8 / 0 0 0 0 / 24 0 0 0 / 0 0 0 0");
    assert_true(s.memory.depths[0] == 12 / 256.0f && s.memory.depths[8] == 28 / 256.0f);
}

static void parameters_load_into_quads(void **state)
{
    (void)state;
    scene s = new_scene("gfx1100");
    s.draw.topology = POINTS;
    s.draw.vertex_count = 1;
    s.memory.indices[0] = VERTEX(3, 3, 0);
    set(&s, ISA_INPUT_PT_SPRITE_TEX, 1);
#define LOAD(wait) "s_mov_b32 m0, s0\n lds_param_load v2, attr0.y wait_vdst:" #wait "\n"
#define USE(wait)                                                                                  \
    "v_interp_p10_f32 v4, v2, v0, v2 wait_exp:" #wait                                              \
    "\n v_interp_p2_f32 v4, v2, v1, v4 wait_exp:7\n" EXPORT_GFX11
    expect_picture(&s, LOAD(15) USE(0), "0 0 0 0 / 0 0.5 0 0 / 0 0 0 0 / 0 0 0 0");
    expect_fault(&s, LOAD(15) USE(1), "wait for expcnt(0)");
    expect_fault(&s, "v_mov_b32 v3, v2\n v_nop\n" LOAD(2) USE(0), "va_vdst");
    assert_int_equal(run(&s, "v_mov_b32 v3, v2\n v_nop\n" LOAD(1) USE(0)), WAVEC_SIM_OK);
    expect_fault(&s, "ds_swizzle_b32 v3, v2\n" LOAD(0) USE(0), "vm_vsrc");
}

static void rules_of_the_hardware_are_enforced(void **state)
{
    (void)state;
    scene s = new_scene("gfx900");
    expect_fault(&s, "v_interp_p1_f32 v4, v0, attr0.x", "not the primitive mask");
    expect_fault(&s, "s_mov_b32 m0, s0\n v_interp_p1_f32 v4, v0, attr0.x", "just written M0");
    expect_fault(&s, INTERPOLATE "v_interp_p1_f32 v4, v0, attr1.x", "NUM_INTERP");
    expect_fault(&s, "exp mrt0 v4, off, off, off vm", "marked done");
    expect_fault(&s, "exp mrt0 v4, off, off, off done", "valid mask");
    expect_fault(&s, "exp mrt1 v4, off, off, off done vm", "ZERO");
    expect_fault(&s, "exp mrt0 v4, v4, off, off done compr vm", "compressed");
    s.values[ISA_SPI_PS_INPUT_ENA] = 0;
    expect_fault(&s, EXPORT, "no barycentrics");

    s = new_scene("gfx601");
    expect_fault(&s, INTERPOLATE "v_readfirstlane_b32 s1, v4\n" EXPORT,
                 "result of an interpolation");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shared_edge_is_drawn_once),
        cmocka_unit_test(flat_attributes_come_from_the_provoking_vertex),
        cmocka_unit_test(helper_lanes_have_their_inputs),
        cmocka_unit_test(a_killed_pixel_leaves_its_depth_alone),
        cmocka_unit_test(the_centroid_is_a_covered_sample),
        cmocka_unit_test(three_corners_make_a_rectangle),
        cmocka_unit_test(a_polygon_may_be_drawn_as_its_biased_corners),
        cmocka_unit_test(parameters_load_into_quads),
        cmocka_unit_test(rules_of_the_hardware_are_enforced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
