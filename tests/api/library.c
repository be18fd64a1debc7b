/* The promises of wavec.h, as a program that embeds the library relies on them. */
#include "api/sha256.h"
#include "input.h"
#include "wavec_analyze.h"
#include "wavec_asm.h"
#include "wavec_check.h"
#include "wavec_graphics.h"
#include "wavec_kernel.h"
#include "wavec_trap.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static cli_bytes histogram, histogram_with_lines, scale, non_uniform;
static wavec_context *context;

static cli_bytes build(const char *path, bool with_lines)
{
    cli_input input = cli_read_input(path);
    cli_need_spirv(&input, &(cli_arguments){0}, with_lines);
    return input.bytes;
}

static wavec_options options_for(const char *target)
{
    return (wavec_options){.size = sizeof(wavec_options), .target = wavec_find_target(target)};
}

static const wavec_shader *compile(cli_bytes spirv, const wavec_options *options)
{
    const wavec_shader *shader;
    if (wavec_compile(context, spirv.data, spirv.size, options, &shader) != WAVEC_OK)
        fail_msg("%s", wavec_error(context));
    assert_string_equal(wavec_error(context), "");
    return shader;
}

static void assert_refused(cli_bytes spirv, const wavec_options *options, wavec_status status,
                           const char *words)
{
    const wavec_shader *shader = &(wavec_shader){0};
    assert_int_equal(wavec_compile(context, spirv.data, spirv.size, options, &shader), status);
    assert_null(shader);
    if (!strstr(wavec_error(context), words) || strchr(wavec_error(context), '\n'))
        fail_msg("the error is '%s'", wavec_error(context));
}

static uint64_t fingerprint(const wavec_shader *shader)
{
    uint64_t hash = (uint64_t)shader->rsrc1 << 32 | shader->rsrc2;
    for (uint32_t i = 0; i < shader->binary_bytes; i++)
        hash = hash * 1000003 + shader->binary[i];
    return hash;
}

static void targets_have_three_kinds_of_name(void **state)
{
    (void)state;
    const wavec_target *target = wavec_find_target("GFX1100");
    assert_ptr_equal(wavec_find_target("Navi31"), target);
    assert_ptr_equal(wavec_find_target("rx 7900 xtx"), target);
    assert_null(wavec_find_target("gfx9999"));
    assert_null(wavec_find_target(NULL));
}

static void buffer_descriptors_follow_the_generation(void **state)
{
    (void)state;
    static const struct {
        const char *target;
        uint32_t last_word;
    } cases[] = {{"gfx600", 0x00027fac}, {"gfx1030", 0x31016fac}, {"gfx1201", 0x30016fac}};
    for (size_t i = 0; i < CLI_COUNT_OF(cases); i++) {
        uint32_t words[4], expected[] = {0x89abcdef, 0x8567, 100, cases[i].last_word};
        wavec_write_buffer_descriptor(wavec_find_target(cases[i].target), 0xffff856789abcdef, 100,
                                      words);
        assert_memory_equal(words, expected, sizeof words);
    }
}

static void wrong_calls_are_refused(void **state)
{
    (void)state;
    wavec_options good = options_for("gfx1100"), wrong = good;
    assert_refused(scale, NULL, WAVEC_INVALID_ARGUMENT, "unset");
    assert_refused((cli_bytes){0}, &good, WAVEC_INVALID_ARGUMENT, "null");
    wrong.target = NULL;
    assert_refused(scale, &wrong, WAVEC_INVALID_ARGUMENT, "no target");
    wrong = good, wrong.wave_size = 48;
    assert_refused(scale, &wrong, WAVEC_INVALID_ARGUMENT, "32 or 64");
    wrong = good, wrong.format = WAVEC_FORMAT_HSACO;
    assert_refused(scale, &wrong, WAVEC_INVALID_ARGUMENT, "hsa ABI");
    wrong = good, wrong.skipped_passes = "combine,spill";
    assert_refused(scale, &wrong, WAVEC_INVALID_ARGUMENT, "'spill' cannot be skipped");
    wrong = good, wrong.specialization_count = 1;
    assert_refused(scale, &wrong, WAVEC_INVALID_ARGUMENT, "is null");
    wrong = good, wrong.entry = "absent";
    assert_refused(scale, &wrong, WAVEC_INVALID_INPUT, "absent");
}

/* Passing over a flag of a later version would give code that the caller did not ask for. */
static void unknown_flags_are_refused(void **state)
{
    (void)state;
    enum { LATER = 1 << 30 };
    wavec_options good = options_for("gfx1100"), wrong = good;
    wrong.flags = LATER;
    assert_refused(scale, &wrong, WAVEC_INVALID_ARGUMENT, "unknown");

    wavec_binding bindings[] = {{.type = WAVEC_STORAGE_BUFFER, .count = 1, .flags = LATER},
                                {.type = (wavec_descriptor_type)99, .count = 1}};
    for (size_t i = 0; i < CLI_COUNT_OF(bindings); i++) {
        wrong = good, wrong.bindings = &bindings[i], wrong.binding_count = 1;
        assert_refused(scale, &wrong, WAVEC_INVALID_ARGUMENT, "unknown");
    }

    wavec_color_key keys[] = {{.flags = LATER}, {.targets[7].flags = LATER}};
    for (size_t i = 0; i < CLI_COUNT_OF(keys); i++) {
        wavec_graphics_state graphics = {.size = sizeof graphics, .color = &keys[i]};
        wrong = good, wrong.graphics = &graphics;
        assert_refused(scale, &wrong, WAVEC_INVALID_ARGUMENT, "unknown");
        const wavec_shader *epilog;
        wavec_build_epilog(context, &(wavec_linkage){0}, &keys[i], &good, &epilog);
        assert_non_null(strstr(wavec_error(context), "unknown"));
    }
}

static void assert_no_place(wavec_status status)
{
    assert_int_equal(status, WAVEC_INVALID_ARGUMENT);
    assert_string_equal(wavec_error(context), "the place for the result is null");
}

static void a_result_needs_a_place(void **state)
{
    (void)state;
    wavec_options o = options_for("gfx1100");
    assert_no_place(wavec_compile(context, scale.data, scale.size, &o, NULL));
    assert_no_place(wavec_cache_key(context, scale.data, scale.size, &o, NULL));
    assert_no_place(wavec_compile_pipeline(context, NULL, 0, &o, NULL));
    assert_no_place(wavec_build_prolog(context, NULL, NULL, &o, NULL));
    assert_no_place(wavec_build_epilog(context, NULL, NULL, &o, NULL));
    assert_no_place(wavec_build_trap_handler(context, &o, NULL));
    assert_no_place(wavec_analyze_shader(context, scale.data, scale.size, &o, NULL, NULL));
    assert_no_place(wavec_analyze_code(context, "", 0, NULL, NULL));
    assert_no_place(wavec_assemble(context, "", 0, NULL, NULL, NULL));
    assert_no_place(wavec_disassemble(context, "", 0, NULL, NULL));
    assert_no_place(wavec_check(context, "", 0, NULL, NULL));
    assert_no_place(wavec_fix(context, "", 0, NULL, NULL, NULL));
    assert_no_place(wavec_load_code_object(context, "", 0, NULL, 0, NULL));
}

static void a_cut_module_is_refused_and_the_context_goes_on(void **state)
{
    (void)state;
    wavec_options options = options_for("gfx900");
    uint64_t expected = fingerprint(compile(histogram, &options));
    for (size_t size = 0; size < histogram.size; size += 13) {
        cli_bytes cut = {memcpy(cli_allocate(size, 1), histogram.data, size), size};
        assert_refused(cut, &options, WAVEC_INVALID_INPUT, "");
        free(cut.data);
    }
    compile(non_uniform, &options);
    assert_int_equal(fingerprint(compile(histogram, &options)), expected);
}

static void byte_order_alignment_and_debug_lines_change_no_code(void **state)
{
    (void)state;
    wavec_options options = options_for("gfx1100");
    uint64_t expected = fingerprint(compile(histogram, &options));
    assert_int_equal(fingerprint(compile(histogram_with_lines, &options)), expected);

    char *memory = cli_allocate(histogram.size + 1, 1);
    for (size_t i = 0; i < histogram.size; i++)
        memory[1 + i] = histogram.data[i ^ 3];
    assert_int_equal(fingerprint(compile((cli_bytes){memory + 1, histogram.size}, &options)),
                     expected);
    free(memory);
}

static void the_callers_layout_is_checked_and_reported(void **state)
{
    (void)state;
    wavec_binding layout[] = {{0, 1, WAVEC_STORAGE_BUFFER, 1, .offset = 64},
                              {0, 0, WAVEC_STORAGE_BUFFER, 1, .offset = 128}};
    wavec_options options = options_for("gfx1100");
    options.bindings = layout;
    options.binding_count = 2;
    options.flags = WAVEC_WANT_LISTING;
    const wavec_shader *shader = compile(histogram, &options);
    assert_int_equal(shader->binding_count, 2);
    assert_int_equal(shader->bindings[0].offset, 128);
    assert_true(shader->binding_is_used[1]);
    assert_non_null(strstr(shader->listing, "0x80"));

    layout[0].offset = 66;
    assert_refused(histogram, &options, WAVEC_INVALID_ARGUMENT, "multiples of 4");
    layout[0].type = WAVEC_UNIFORM_BUFFER;
    assert_refused(histogram, &options, WAVEC_INVALID_INPUT, "set 0, binding 1 has another type");
    layout[0].binding = 0;
    assert_refused(histogram, &options, WAVEC_INVALID_ARGUMENT, "twice");
    layout[0].binding = 7;
    assert_refused(histogram, &options, WAVEC_INVALID_INPUT, "not in the layout");
}

static void only_what_is_asked_for_is_made(void **state)
{
    (void)state;
    wavec_options options = options_for("gfx1100");
    const wavec_shader *shader = compile(non_uniform, &options);
    assert_true(!shader->listing && !shader->statistics && !shader->object && !shader->warnings);
    assert_int_equal(shader->wave_size, 32); /* its workgroup is small */
    assert_int_equal(compile(histogram, &options)->wave_size, 64);

    options.flags = WAVEC_WANT_WARNINGS;
    shader = compile(non_uniform, &options);
    assert_int_equal(shader->warning_count, 1);
    assert_string_equal(shader->warnings[0].name, "non-uniform-descriptor");
}

static void *allocate_counted(void *calls, size_t size)
{
    ++*(size_t *)calls;
    return malloc(size);
}

static void release(void *calls, void *memory)
{
    (void)calls;
    free(memory);
}

static void a_warm_context_does_not_allocate(void **state)
{
    (void)state;
    size_t calls = 0, cold_calls = 0;
    wavec_context *own =
        wavec_create_context(&(wavec_allocator){allocate_counted, release, &calls});
    wavec_options options = options_for("gfx1100");
    options.flags = WAVEC_VERIFY | WAVEC_WANT_LISTING;
    wavec_analysis_options how = {.size = sizeof how, .detail = WAVEC_DETAIL_REGISTERS};
    for (int run = 0; run < 2; run++) {
        const wavec_analysis *analysis;
        cold_calls = calls;
        assert_int_equal(
            wavec_analyze_shader(own, histogram.data, histogram.size, &options, &how, &analysis),
            WAVEC_OK);
    }
    assert_int_equal(calls, cold_calls);
    wavec_destroy_context(own);
}

static void every_target_compiles(void **state)
{
    (void)state;
    for (uint32_t i = 0; wavec_target_at(i); i++)
        compile(histogram, &(wavec_options){sizeof(wavec_options), .target = wavec_target_at(i)});
}

static uint64_t key_of(cli_bytes spirv, const wavec_options *options)
{
    uint8_t key[WAVEC_CACHE_KEY_BYTES];
    uint64_t start;
    assert_int_equal(wavec_cache_key(context, spirv.data, spirv.size, options, key), WAVEC_OK);
    memcpy(&start, key, sizeof start);
    return start;
}

static void the_key_covers_what_affects_the_code(void **state)
{
    (void)state;
    wavec_options plain = options_for("gfx1100"), others[14];
    for (size_t i = 0; i < CLI_COUNT_OF(others); i++)
        others[i] = plain;
    others[1].target = wavec_find_target("gfx1101");
    others[2].wave_size = 32;
    others[3].level = WAVEC_O0;
    others[4].abi = WAVEC_ABI_HSA;
    others[5].format = WAVEC_FORMAT_ELF;
    others[6].flags = WAVEC_FORCE_WAITS;
    others[7].entry = "main";
    others[8].address_high = 1;
    others[9].skipped_passes = "combine";
    others[10].specializations = &(wavec_specialization){.bits = 1};
    others[11].specializations = &(wavec_specialization){.text = "2"};
    others[10].specialization_count = others[11].specialization_count = 1;
    others[12].bindings = &(wavec_binding){.offset = 16};
    others[13].bindings = &(wavec_binding){.offset = 32};
    others[12].binding_count = others[13].binding_count = 1;
    for (size_t i = 0; i < CLI_COUNT_OF(others); i++) {
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(key_of(scale, &others[i]), key_of(scale, &others[j]));
    }
    assert_int_not_equal(key_of(scale, &plain), key_of(histogram, &plain));

    others[0].flags = WAVEC_VERIFY | WAVEC_WANT_STATISTICS;
    assert_int_equal(key_of(scale, &others[0]), key_of(scale, &plain));
}

/* The standard's example of two blocks. */
static void the_key_is_sha256(void **state)
{
    (void)state;
    static const char message[] = "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
    uint8_t digest[32];
    api_sha256 hash = api_sha256_begin();
    api_sha256_add(&hash, message, 5);
    api_sha256_add(&hash, message + 5, strlen(message) - 5);
    api_sha256_end(&hash, digest);
    assert_memory_equal(digest,
                        "\x24\x8d\x6a\x61\xd2\x06\x38\xb8\xe5\xc0\x26\x93\x0c\x3e\x60\x39"
                        "\xa3\x3c\xe4\x59\x64\xff\x21\x67\xf6\xec\xed\xd4\x19\xdb\x06\xc1",
                        sizeof digest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(targets_have_three_kinds_of_name),
        cmocka_unit_test(buffer_descriptors_follow_the_generation),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(unknown_flags_are_refused),
        cmocka_unit_test(a_result_needs_a_place),
        cmocka_unit_test(a_cut_module_is_refused_and_the_context_goes_on),
        cmocka_unit_test(byte_order_alignment_and_debug_lines_change_no_code),
        cmocka_unit_test(the_callers_layout_is_checked_and_reported),
        cmocka_unit_test(only_what_is_asked_for_is_made),
        cmocka_unit_test(a_warm_context_does_not_allocate),
        cmocka_unit_test(every_target_compiles),
        cmocka_unit_test(the_key_covers_what_affects_the_code),
        cmocka_unit_test(the_key_is_sha256),
    };
    histogram = build(TESTS_DIR "/../examples/histogram.comp", false);
    histogram_with_lines = build(TESTS_DIR "/../examples/histogram.comp", true);
    scale = build(TESTS_DIR "/../examples/scale.comp", false);
    non_uniform = build(TESTS_DIR "/shaders/abi/non_uniform.comp", false);
    context = cli_create_context();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
