/* The hardware shaders that the stages before the rasteriser become, and their workgroups, at more
 * sizes than the scenes can draw. */
#include "isa/launch_registers.h"
#include "tools/modules.h"
#include "wavec_graphics.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { VERTEX = 1, CONTROL = 2, EVALUATION = 4, GEOMETRY = 8, STAGES = 4 };
enum { TESSELLATION = VERTEX | CONTROL | EVALUATION };
enum { OP_EXECUTION_MODE = 16, MODE_INVOCATIONS = 0, MODE_OUTPUT_VERTICES = 26 };

typedef struct setting {
    const char *target;
    uint32_t wave_size, flags, patch_vertices;
} setting;

static cli_bytes modules[STAGES];
static wavec_context *context;

static void set_mode(unsigned stage, uint32_t mode, uint32_t value)
{
    cli_bytes module = modules[__builtin_ctz(stage)];
    uint32_t *words = (uint32_t *)(void *)module.data;
    for (size_t at = 5; at < module.size / 4; at += words[at] >> 16) {
        if ((words[at] & 0xffff) == OP_EXECUTION_MODE && words[at + 2] == mode) {
            words[at + 3] = value;
            return;
        }
    }
    fail_msg("the module lacks mode %u", mode);
}

static wavec_status try_to_compile(setting s, unsigned stages, const wavec_shader **shaders)
{
    wavec_module chosen[STAGES];
    uint32_t count = 0;
    for (unsigned i = 0; i < STAGES; i++) {
        if (stages >> i & 1)
            chosen[count++] = (wavec_module){
                .size = sizeof *chosen, .spirv = modules[i].data, .spirv_bytes = modules[i].size};
    }
    wavec_graphics_state state = {
        .size = sizeof state, .flags = s.flags, .primitive_vertices = s.patch_vertices};
    wavec_options options = {.size = sizeof options,
                             .target = wavec_find_target(s.target),
                             .wave_size = s.wave_size,
                             .flags = WAVEC_VERIFY | WAVEC_WANT_LISTING,
                             .graphics = &state};
    return wavec_compile_pipeline(context, chosen, count, &options, shaders);
}

static const wavec_shader *compile(setting s, unsigned stages)
{
    const wavec_shader *shaders;
    if (try_to_compile(s, stages, &shaders) != WAVEC_OK)
        fail_msg("%s: %s", s.target, wavec_error(context));
    return shaders;
}

static const wavec_shader *find(const wavec_shader *shader, wavec_hardware_stage stage)
{
    while (shader && shader->graphics->hardware_stage != stage)
        shader = shader->next;
    assert_non_null(shader);
    return shader;
}

static uint32_t read_field(setting s, const wavec_shader *shader, isa_register_field field)
{
    const isa_chip *chip = isa_find_chip(s.target);
    uint32_t address = isa_register_address(chip, isa_field_register(field));
    for (uint32_t i = 0; i < shader->graphics->register_count; i++) {
        if (shader->graphics->registers[i].address == address)
            return isa_field_value(chip, field, shader->graphics->registers[i].value);
    }
    fail_msg("%s: no register at 0x%x", s.target, address);
    return 0;
}

static unsigned count_barriers(const wavec_shader *shader)
{
    unsigned count = 0;
    for (const char *at = shader->listing; (at = strstr(at, "s_barrier")); at++)
        count += !!strncmp(at, "s_barrier_signal", strlen("s_barrier_signal"));
    return count;
}

static void assert_hardware_stages(setting s, unsigned stages, const char *expected)
{
    static const char letters[] = "LHEGVN";
    char found[8] = "", *end = found;
    for (const wavec_shader *shader = compile(s, stages); shader; shader = shader->next)
        *end++ = letters[shader->graphics->hardware_stage];
    assert_string_equal(found, expected);
}

static void each_generation_has_its_hardware_stages(void **state)
{
    (void)state;
    set_mode(GEOMETRY, MODE_INVOCATIONS, 1);
    set_mode(GEOMETRY, MODE_OUTPUT_VERTICES, 256);
    const unsigned all = TESSELLATION | GEOMETRY;
    assert_hardware_stages((setting){.target = "gfx803"}, all, "LHEGV");
    assert_hardware_stages((setting){.target = "gfx900"}, all, "HGV");
    assert_hardware_stages((setting){.target = "gfx1030"}, all, "HN");
    assert_hardware_stages((setting){.target = "gfx1030", .flags = WAVEC_NO_NGG}, all, "HGV");
    assert_hardware_stages((setting){.target = "gfx1100", .flags = WAVEC_NO_NGG}, VERTEX, "N");
    assert_hardware_stages((setting){.target = "gfx601"}, GEOMETRY, "GV");
    assert_hardware_stages((setting){.target = "gfx900"}, CONTROL, "H");
    set_mode(GEOMETRY, MODE_INVOCATIONS, 2);
    assert_hardware_stages((setting){.target = "gfx1030"}, all, "HGV");
}

static void check_control_barriers(setting s, uint32_t vertices)
{
    set_mode(CONTROL, MODE_OUTPUT_VERTICES, vertices);
    const wavec_shader *hull = find(compile(s, VERTEX | CONTROL), WAVEC_HARDWARE_HS);
    bool is_merged = hull->graphics->stages >> WAVEC_STAGE_VERTEX & 1;
    uint32_t patches = read_field(s, hull, ISA_NUM_PATCHES), wave = hull->wave_size;
    bool straddles = patches * vertices > wave && wave % vertices;
    bool reads_other_waves =
        is_merged && s.patch_vertices != vertices &&
        patches * (vertices > s.patch_vertices ? vertices : s.patch_vertices) > wave;
    /* One is the shader's own, and one comes after the vertex shader. */
    unsigned needed = straddles + (reads_other_waves || (is_merged && straddles));
    if (count_barriers(hull) < needed || (wave % vertices == 0 && count_barriers(hull) > needed))
        fail_msg("%s, wave%u, %u to %u vertices: %u barriers where %u are needed", s.target, wave,
                 s.patch_vertices, vertices, count_barriers(hull), needed);
}

static void patches_that_straddle_waves_keep_their_barriers(void **state)
{
    (void)state;
    static const setting settings[] = {
        {"gfx601", 64, 0, 3},  {"gfx803", 64, 0, 3},   {"gfx900", 64, 0, 4},
        {"gfx1030", 32, 0, 4}, {"gfx1100", 64, 0, 32}, {"gfx1201", 32, 0, 3},
    };
    static const uint32_t sizes[] = {1, 2, 3, 4, 5, 16, 17, 21, 22, 31, 32};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        for (size_t j = 0; j < sizeof sizes / sizeof *sizes; j++)
            check_control_barriers(settings[i], sizes[j]);
    }
}

static void check_ngg_group(setting s, uint32_t vertices, uint32_t invocations)
{
    set_mode(GEOMETRY, MODE_OUTPUT_VERTICES, vertices);
    set_mode(GEOMETRY, MODE_INVOCATIONS, invocations);
    const wavec_shader *shader = find(compile(s, VERTEX | GEOMETRY), WAVEC_HARDWARE_NGG);
    bool splits = read_field(s, shader, ISA_EN_MAX_VERT_OUT_PER_GS_INSTANCE);
    uint32_t primitives = read_field(s, shader, ISA_GE_PRIMS_PER_SUBGRP);
    uint32_t outputs = primitives * vertices * (splits ? 1 : invocations);
    assert_int_equal(splits, vertices * invocations > 256);
    assert_int_equal(read_field(s, shader, ISA_MAX_VERTS_PER_SUBGROUP), outputs);
    assert_in_range(outputs, 1, 256);
    assert_int_equal(count_barriers(shader), outputs > s.wave_size ? 4 : 0);
}

static void ngg_groups_of_several_waves_keep_their_barriers(void **state)
{
    (void)state;
    static const uint32_t sizes[] = {1, 31, 32, 33, 63, 64, 65, 129, 256};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        for (uint32_t invocations = 1; invocations <= 32; invocations += 31) {
            check_ngg_group((setting){"gfx1100", 64, 0, 1}, sizes[i], invocations);
            check_ngg_group((setting){"gfx1201", 32, 0, 1}, sizes[i], invocations);
        }
    }
}

static void the_driver_is_told_what_the_stages_make(void **state)
{
    (void)state;
    set_mode(CONTROL, MODE_OUTPUT_VERTICES, 2);
    setting s = {.target = "gfx900"};
    /* The fragment shader is absent, and so may read the patch's ID. */
    assert_int_equal(compile(s, TESSELLATION)->graphics->demands, WAVEC_NEEDS_PATCH_IDS);
    assert_int_equal(compile(s, TESSELLATION)->next->graphics->primitive_vertices, 1);
    assert_int_equal(compile(s, VERTEX)->graphics->primitive_vertices, 0);
}

/* The simulator has no caches, so no picture would show a load that one of them answered. */
static void loads_from_rings_pass_the_first_cache(void **state)
{
    (void)state;
    const wavec_shader *shader = compile((setting){.target = "gfx900"}, EVALUATION);
    const char *load = strstr(shader->listing, "buffer_load");
    assert_non_null(load);
    for (; load; load = strstr(load + 1, "buffer_load"))
        assert_memory_equal(strchr(load, '\n') - 4, " glc", 4);
}

static void assert_refused(setting s, unsigned stages, const char *words)
{
    const wavec_shader *shaders;
    assert_int_not_equal(try_to_compile(s, stages, &shaders), WAVEC_OK);
    if (!strstr(wavec_error(context), words))
        fail_msg("the error is '%s'", wavec_error(context));
}

static void what_the_hardware_cannot_run_is_refused(void **state)
{
    (void)state;
    set_mode(GEOMETRY, MODE_INVOCATIONS, 1);
    set_mode(GEOMETRY, MODE_OUTPUT_VERTICES, 4);
    assert_refused((setting){"gfx1030", 32, WAVEC_NO_NGG, 1}, GEOMETRY, "wave size of 64");
    set_mode(GEOMETRY, MODE_OUTPUT_VERTICES, 257);
    assert_refused((setting){.target = "gfx1100"}, GEOMETRY, "vertices");
    set_mode(CONTROL, MODE_OUTPUT_VERTICES, 33);
    assert_refused((setting){.target = "gfx900"}, CONTROL, "vertices");
}

static int set_up(void **state)
{
    (void)state;
    static const char *const paths[] = {
        TESTS_DIR "/geometry/corner.vert", TESTS_DIR "/geometry/exchange.tesc",
        TESTS_DIR "/geometry/line.tese", TESTS_DIR "/geometry/scatter.geom"};
    for (unsigned i = 0; i < STAGES; i++)
        modules[i] = spirv_from_file(paths[i]);
    context = wavec_create_context(NULL);
    return !context;
}

static int tear_down(void **state)
{
    (void)state;
    for (unsigned i = 0; i < STAGES; i++)
        free(modules[i].data);
    wavec_destroy_context(context);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_generation_has_its_hardware_stages),
        cmocka_unit_test(patches_that_straddle_waves_keep_their_barriers),
        cmocka_unit_test(ngg_groups_of_several_waves_keep_their_barriers),
        cmocka_unit_test(the_driver_is_told_what_the_stages_make),
        cmocka_unit_test(loads_from_rings_pass_the_first_cache),
        cmocka_unit_test(what_the_hardware_cannot_run_is_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
