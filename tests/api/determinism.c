/* A compile gives the same bytes in a fresh context whose memory holds junk, and in contexts that
 * several threads with small stacks reuse, each in an order of its own.
 *
 *     test_determinism FILE...
 *
 * Neighbours named NAME.STAGE or NAME.STAGE.spv with one NAME are a pipeline. A line is printed for
 * each compile, by which scripts/check-determinism compares two builds. */
#include "digest.h"
#include "tools/modules.h"
#include "tools/small_stack.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4 };

static const char *const targets[] = {"gfx601",  "gfx803",  "gfx900", "gfx1010",
                                      "gfx1030", "gfx1100", "gfx1201"};

typedef struct job {
    const char *name, *target;
    const wavec_module *modules;
    uint32_t module_count;
    uint64_t digest;
    bool compiles;
} job;

static job *jobs;
static size_t job_count;

/* The options vary with the job's number, by periods that have no factor in common. */
static job run(wavec_context *context, size_t number)
{
    job j = jobs[number];
    wavec_graphics_state state = {.size = sizeof state};
    state.flags |= number % 3 ? 0 : WAVEC_WITH_PROLOG | WAVEC_WITH_EPILOG;
    state.flags |= number % 4 ? 0 : WAVEC_NO_NGG;
    wavec_options options = {
        .size = sizeof options,
        .target = wavec_find_target(j.target),
        .wave_size = number % 5 == 1 ? 32 : 0,
        .level = number % 11 == 2 ? WAVEC_O3 : WAVEC_O2,
        .format = WAVEC_FORMAT_ELF,
        .flags = number % 13 ? 0 : WAVEC_WANT_LISTING | WAVEC_WANT_STATISTICS | WAVEC_WANT_WARNINGS,
        .graphics = &state,
    };
    const wavec_shader *shader;
    if (j.module_count > 1)
        wavec_compile_pipeline(context, j.modules, j.module_count, &options, &shader);
    else
        wavec_compile(context, j.modules->spirv, j.modules->spirv_bytes, &options, &shader);
    j.digest = digest_string(digest_shaders(shader), wavec_error(context));
    j.compiles = shader != NULL;
    return j;
}

static void *allocate_junk(void *user, size_t size)
{
    (void)user;
    return memset(cli_resize(NULL, size, 1), 0xa5, size);
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

/* Each job is repeated by two threads, of which one goes backwards. */
static void *repeat_jobs(void *thread_number)
{
    size_t thread = *(size_t *)thread_number;
    wavec_context *context = cli_create_context();
    for (size_t i = thread / 2; i < job_count; i += THREADS / 2) {
        size_t number = thread % 2 ? job_count - 1 - i : i;
        if (run(context, number).digest != jobs[number].digest)
            cli_fail(CLI_INTERNAL_ERROR, "%s differs on %s in a reused context", jobs[number].name,
                     jobs[number].target);
    }
    wavec_destroy_context(context);
    return NULL;
}

static bool share_a_name(const char *x, const char *y)
{
    size_t length = strlen(x) - strlen(cli_has_extension(x, ".spv") ? "vert.spv" : "vert");
    return strlen(x) == strlen(y) && !strncmp(x, y, length);
}

static void list_jobs(char **paths, size_t count)
{
    wavec_module *modules = cli_allocate(count, sizeof *modules);
    jobs = cli_allocate(count * CLI_COUNT_OF(targets), sizeof *jobs);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && share_a_name(paths[first], paths[end]); end++)
            modules[end] = module_from_file(paths[end]);
        for (size_t t = 0; t < CLI_COUNT_OF(targets); t++)
            jobs[job_count++] = (job){paths[first], targets[t], modules + first,
                                      .module_count = (uint32_t)(end - first)};
    }
}

int main(int argc, char **argv)
{
    list_jobs(argv + 1, (size_t)argc - 1);
    size_t compiled = 0;
    for (size_t i = 0; i < job_count; i++) {
        wavec_context *fresh =
            wavec_create_context(&(wavec_allocator){allocate_junk, release, NULL});
        jobs[i] = run(fresh, i);
        compiled += jobs[i].compiles;
        printf("%016" PRIx64 " %s %s %s\n", jobs[i].digest, jobs[i].target, jobs[i].name,
               wavec_error(fresh));
        wavec_destroy_context(fresh);
    }
    if (compiled * 2 <= job_count)
        cli_fail(CLI_BAD_INPUT, "only %zu of %zu compiles succeed", compiled, job_count);

    pthread_t threads[THREADS];
    size_t numbers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        numbers[i] = i;
        threads[i] = start_on_small_stack(repeat_jobs, &numbers[i]);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return CLI_SUCCESS;
}
