/* The files of --layout, and the compile of a pipeline and a compute shader with what they say.
 *
 * The program ends at an error, and frees nothing then. So the linker leads its way out and its
 * allocations here, where an error unwinds and an arena takes the memory back. */
#include "fuzz.h"

#include "base/arena.h"
#include "options.h"
#include "tools/modules.h"

#include <jansson.h>

static failure refusal;
static arena memory;
static bool is_parsing;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
_Noreturn void __wrap_cli_fail(int status, const char *format, ...);
void *__wrap_cli_allocate(size_t count, size_t size);
void *__real_cli_allocate(size_t count, size_t size);

void __wrap_cli_fail(int status, const char *format, ...)
{
    fuzz_require(is_parsing && status == CLI_BAD_INPUT, format);
    longjmp(refusal.unwind, 1);
}

void *__wrap_cli_allocate(size_t count, size_t size)
{
    return is_parsing ? arena_alloc_zeroed(&memory, count * size)
                      : __real_cli_allocate(count, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *allocate_json(size_t size)
{
    return arena_alloc(&memory, size);
}

static void keep_json(void *json)
{
    (void)json;
}

static bool parse(fuzz_input input, wavec_options *options)
{
    arena_reset(&memory);
    is_parsing = true;
    if (setjmp(refusal.unwind))
        return is_parsing = false;
    cli_parse_layout("layout", input.bytes, input.size, options);
    is_parsing = false;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static wavec_module stages[2], compute;
    if (!compute.size) {
        stages[0] = module_from_file(EXAMPLES_DIR "/lit.vert");
        stages[1] = module_from_file(EXAMPLES_DIR "/lit.frag");
        compute = module_from_file(EXAMPLES_DIR "/histogram.comp");
        arena_init(&memory, NULL, &refusal);
        json_set_alloc_funcs(allocate_json, keep_json);
    }

    fuzz_input input = fuzz_read_input(data, size);
    wavec_options options = {sizeof options, input.target, input.wave_size, .flags = WAVEC_VERIFY};
    const wavec_shader *shader;
    if (!parse(input, &options))
        return 0;
    fuzz_accepts(wavec_compile_pipeline(fuzz_context(), stages, 2, &options, &shader));
    fuzz_accepts(
        wavec_compile(fuzz_context(), compute.spirv, compute.spirv_bytes, &options, &shader));
    return 0;
}
