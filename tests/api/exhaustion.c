/* Memory may run out at any allocation of any public call. The call then says so and returns
 * nothing, no memory is lost, and the same context gives the right result next time.
 *
 * This program has arenas of its own, which take one chunk for each allocation. The cost is
 * quadratic, so `test_exhaustion [TRIALS]` spreads that many failures over each call; 0 is all. */
#include "digest.h"
#include "private/wavec_passes.h"
#include "tools/modules.h"
#include "wavec_analyze.h"
#include "wavec_asm.h"
#include "wavec_check.h"
#include "wavec_kernel.h"
#include "wavec_trap.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char faulty[] = "loop: global_load_b32 v1, v0, s[0:1]\nv_add_f32 v2, v2, v1\n"
                             "s_cbranch_scc1 loop\ns_endpgm\n";

static size_t trials = 40;
static wavec_module compute, lit[2], tessellated[4];
static wavec_linkage linkages[2];
static cli_bytes object, listing;

/* Each call leaves the digest at 0 unless it returns something. */
typedef wavec_status call(wavec_context *c, uint64_t *digest);

static wavec_options options_for(const char *target)
{
    return (wavec_options){
        .size = sizeof(wavec_options),
        .target = wavec_find_target(target),
        .flags = WAVEC_WANT_LISTING | WAVEC_WANT_STATISTICS | WAVEC_WANT_WARNINGS,
    };
}

static wavec_status compile_with(wavec_context *c, uint64_t *digest, const wavec_options *options)
{
    const wavec_shader *shader;
    wavec_status status = wavec_compile(c, compute.spirv, compute.spirv_bytes, options, &shader);
    *digest = digest_shaders(shader);
    return status;
}

static wavec_status compile_verified(wavec_context *c, uint64_t *digest)
{
    wavec_options options = options_for("gfx900");
    options.flags |= WAVEC_VERIFY | WAVEC_STARVE_REGISTERS;
    options.abi = WAVEC_ABI_HSA;
    options.format = WAVEC_FORMAT_HSACO;
    return compile_with(c, digest, &options);
}

static wavec_status compile_at_o3(wavec_context *c, uint64_t *digest)
{
    wavec_options options = options_for("gfx1201");
    options.level = WAVEC_O3;
    return compile_with(c, digest, &options);
}

static wavec_status link_stages(wavec_context *c, uint64_t *digest, const char *target,
                                const wavec_module *stages, uint32_t count)
{
    wavec_options options = options_for(target);
    options.format = WAVEC_FORMAT_ELF;
    const wavec_shader *shaders;
    wavec_status status = wavec_compile_pipeline(c, stages, count, &options, &shaders);
    *digest = digest_shaders(shaders);
    return status;
}

static wavec_status compile_pipeline(wavec_context *c, uint64_t *digest)
{
    return link_stages(c, digest, "gfx1100", lit, CLI_COUNT_OF(lit));
}

static wavec_status compile_legacy_stages(wavec_context *c, uint64_t *digest)
{
    return link_stages(c, digest, "gfx803", tessellated, CLI_COUNT_OF(tessellated));
}

static wavec_status compile_merged_stages(wavec_context *c, uint64_t *digest)
{
    return link_stages(c, digest, "gfx1030", tessellated, CLI_COUNT_OF(tessellated));
}

static wavec_status build_prolog(wavec_context *c, uint64_t *digest)
{
    wavec_options options = options_for("gfx1100");
    wavec_vertex_key key = {{{.format = 106}, {.format = 65, .per_instance = 1, .divisor = 3}}};
    const wavec_shader *part;
    wavec_status status = wavec_build_prolog(c, &linkages[0], &key, &options, &part);
    *digest = digest_shaders(part);
    return status;
}

static wavec_status build_epilog(wavec_context *c, uint64_t *digest)
{
    wavec_options options = options_for("gfx1100");
    wavec_color_key key = {.targets = {{.format = 37, .write_mask = 0xf}}};
    const wavec_shader *part;
    wavec_status status = wavec_build_epilog(c, &linkages[1], &key, &options, &part);
    *digest = digest_shaders(part);
    return status;
}

static wavec_status build_trap_handler(wavec_context *c, uint64_t *digest)
{
    wavec_options options = options_for("gfx1100");
    const wavec_shader *handler;
    wavec_status status = wavec_build_trap_handler(c, &options, &handler);
    *digest = digest_shaders(handler);
    return status;
}

static wavec_status make_cache_key(wavec_context *c, uint64_t *digest)
{
    wavec_options options = options_for("gfx1100");
    uint8_t key[WAVEC_CACHE_KEY_BYTES] = {0};
    wavec_status status = wavec_cache_key(c, compute.spirv, compute.spirv_bytes, &options, key);
    memcpy(digest, key, sizeof *digest);
    return status;
}

static wavec_status run_passes(wavec_context *c, uint64_t *digest)
{
    wavec_options options = options_for("gfx1100");
    const char *output;
    wavec_status status = wavec_run_passes(c, compute.spirv, compute.spirv_bytes, WAVEC_FORM_SPIRV,
                                           "translate,fold", &options, &output);
    *digest = digest_string(0, output);
    return status;
}

static uint64_t digest_analysis(const wavec_analysis *a)
{
    uint64_t digest = 0;
    for (uint32_t i = 0; a && i < a->instruction_count; i++)
        digest = digest_string(digest + a->instructions[i].cycle, a->instructions[i].vgpr_uses);
    return digest;
}

static const wavec_analysis_options in_detail = {.size = sizeof in_detail,
                                                 .detail = WAVEC_DETAIL_REGISTERS};

static wavec_status analyze_shader(wavec_context *c, uint64_t *digest)
{
    wavec_options options = options_for("gfx1100");
    const wavec_analysis *analysis;
    wavec_status status = wavec_analyze_shader(c, compute.spirv, compute.spirv_bytes, &options,
                                               &in_detail, &analysis);
    *digest = digest_analysis(analysis);
    return status;
}

static wavec_status analyze_code(wavec_context *c, uint64_t *digest)
{
    const wavec_analysis *analysis;
    wavec_status status = wavec_analyze_code(c, object.data, object.size, &in_detail, &analysis);
    *digest = digest_analysis(analysis);
    return status;
}

static wavec_check_options check_options(void)
{
    return (wavec_check_options){sizeof(wavec_check_options), wavec_find_target("gfx1100"),
                                 .flags = WAVEC_CHECK_ADVISE};
}

static wavec_status check(wavec_context *c, uint64_t *digest)
{
    wavec_check_options options = check_options();
    const wavec_check_report *report;
    wavec_status status = wavec_check(c, faulty, strlen(faulty), &options, &report);
    *digest = report ? digest_string(report->finding_count, report->findings[0]->cure) : 0;
    return status;
}

static wavec_status fix(wavec_context *c, uint64_t *digest)
{
    wavec_check_options options = check_options();
    const char *fixed;
    size_t length;
    wavec_status status = wavec_fix(c, faulty, strlen(faulty), &options, &fixed, &length);
    *digest = digest_string(0, fixed);
    return status;
}

static const wavec_asm_options hsaco = {.size = sizeof hsaco, .format = WAVEC_FORMAT_HSACO};

static wavec_status assemble(wavec_context *c, uint64_t *digest)
{
    const uint8_t *output;
    size_t size;
    wavec_status status = wavec_assemble(c, listing.data, listing.size, &hsaco, &output, &size);
    *digest = output ? digest_bytes(0, output, size) : 0;
    return status;
}

static wavec_status disassemble(wavec_context *c, uint64_t *digest)
{
    const char *output;
    wavec_status status = wavec_disassemble(c, object.data, object.size, &hsaco, &output);
    *digest = digest_string(0, output);
    return status;
}

static wavec_status load_code_object(wavec_context *c, uint64_t *digest)
{
    const wavec_code_object *loaded;
    wavec_status status = wavec_load_code_object(c, object.data, object.size, NULL, 4096, &loaded);
    *digest = loaded ? digest_bytes(0, loaded->image, loaded->image_bytes) : 0;
    return status;
}

typedef struct budget {
    size_t calls, failing_call, live;
} budget;

static void *allocate_within(void *user, size_t size)
{
    budget *b = user;
    if (++b->calls == b->failing_call)
        return NULL;
    b->live++;
    return malloc(size);
}

static void release_within(void *user, void *memory)
{
    ((budget *)user)->live--;
    free(memory);
}

/* Returns the number of allocations. The first makes the context, and 0 fails none. */
static size_t try_failing(call *subject, size_t failing_call, uint64_t *digest)
{
    budget b = {.failing_call = failing_call};
    wavec_context *c =
        wavec_create_context(&(wavec_allocator){allocate_within, release_within, &b});
    if (failing_call) {
        assert_int_equal(subject(c, digest), WAVEC_OUT_OF_MEMORY);
        assert_int_equal(*digest, 0);
        assert_non_null(strstr(wavec_error(c), "out of memory"));
    }
    if (subject(c, digest) != WAVEC_OK)
        fail_msg("%s", wavec_error(c));
    wavec_destroy_context(c);
    assert_int_equal(b.live, 0);
    return b.calls;
}

static void survives_each_failure(void **state)
{
    call *subject = *(call **)*state;
    uint64_t expected, digest;
    size_t calls = try_failing(subject, 0, &expected), stride = trials ? calls / trials + 1 : 1;
    assert_int_not_equal(expected, 0);
    print_message("%zu allocations\n", calls - 1);
    for (size_t failing = 2; failing <= calls; failing += stride) {
        try_failing(subject, failing, &digest);
        assert_int_equal(digest, expected);
    }
}

static void a_context_may_be_refused(void **state)
{
    (void)state;
    budget b = {.failing_call = 1};
    assert_null(wavec_create_context(&(wavec_allocator){allocate_within, release_within, &b}));
}

static cli_bytes keep(const void *bytes, size_t size)
{
    return (cli_bytes){memcpy(cli_allocate(size + 1, 1), bytes, size), size};
}

static void prepare_inputs(void)
{
    wavec_context *c = cli_create_context();
    wavec_options options = options_for("gfx1100");
    const wavec_shader *shader;
    options.graphics = &(wavec_graphics_state){.size = sizeof(wavec_graphics_state),
                                               .flags = WAVEC_WITH_PROLOG | WAVEC_WITH_EPILOG};
    cli_check(c, wavec_compile_pipeline(c, lit, 2, &options, &shader), "lit");
    linkages[0] = shader->graphics->linkage;
    linkages[1] = shader->next->graphics->linkage;

    options.abi = WAVEC_ABI_HSA;
    options.format = WAVEC_FORMAT_HSACO;
    cli_check(c, wavec_compile(c, compute.spirv, compute.spirv_bytes, &options, &shader), "kernel");
    object = keep(shader->object, shader->object_bytes);
    const char *text;
    cli_check(c, wavec_disassemble(c, object.data, object.size, &hsaco, &text), "kernel");
    listing = keep(text, strlen(text));
    wavec_destroy_context(c);
}

#define TEST(subject)                                                                              \
    {                                                                                              \
#subject, survives_each_failure, .initial_state = &(call *)                                \
        {                                                                                          \
            subject                                                                                \
        }                                                                                          \
    }

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_context_may_be_refused),
        TEST(compile_verified),
        TEST(compile_at_o3),
        TEST(compile_pipeline),
        TEST(compile_legacy_stages),
        TEST(compile_merged_stages),
        TEST(build_prolog),
        TEST(build_epilog),
        TEST(build_trap_handler),
        TEST(make_cache_key),
        TEST(run_passes),
        TEST(analyze_shader),
        TEST(analyze_code),
        TEST(check),
        TEST(fix),
        TEST(assemble),
        TEST(disassemble),
        TEST(load_code_object),
    };
    if (argc > 1)
        trials = strtoul(argv[1], NULL, 10);
    compute = module_from_file(TESTS_DIR "/../examples/histogram.comp");
    lit[0] = module_from_file(TESTS_DIR "/../examples/lit.vert");
    lit[1] = module_from_file(TESTS_DIR "/../examples/lit.frag");
    tessellated[0] = module_from_file(TESTS_DIR "/geometry/corner.vert");
    tessellated[1] = module_from_file(TESTS_DIR "/geometry/exchange.tesc");
    tessellated[2] = module_from_file(TESTS_DIR "/geometry/line.tese");
    tessellated[3] = module_from_file(TESTS_DIR "/geometry/scatter.geom");
    prepare_inputs();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
