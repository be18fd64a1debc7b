#include "fuzz.h"

#include "private/wavec_passes.h"
#include "wavec_analyze.h"
#include "wavec_check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wavec_context *fuzz_context(void)
{
    static wavec_context *context;
    if (!context)
        context = wavec_create_context(NULL);
    return context;
}

void fuzz_require(bool condition, const char *promise)
{
    if (condition)
        return;
    fprintf(stderr, "broken promise: %s: %s\n", promise, wavec_error(fuzz_context()));
    abort();
}

bool fuzz_accepts(wavec_status status)
{
    const char *error = wavec_error(fuzz_context());
    fuzz_require(status != WAVEC_INTERNAL_ERROR, "no input causes an internal error");
    fuzz_require(status != WAVEC_OUT_OF_MEMORY, "a limit comes before memory runs out");
    fuzz_require(status == WAVEC_OK || (*error && !strchr(error, '\n')), "a refusal is one line");
    return status == WAVEC_OK;
}

uint32_t fuzz_choose(fuzz_choices *choices, uint32_t count)
{
    uint32_t choice = choices->bits % count;
    choices->bits /= count;
    return choice;
}

fuzz_input fuzz_read_input(const uint8_t *data, size_t size)
{
    fuzz_input input = {.bytes = (const char *)data, .size = size};
    char line[24] = "", name[sizeof line] = "";
    const uint8_t *end = size ? memchr(data, '\n', size < sizeof line ? size : sizeof line) : NULL;
    if (!end)
        return input;
    size_t length = (size_t)(end - data);
    memcpy(line, data, length);
    if (sscanf(line, "; %23s", name) == 1 && (input.target = wavec_find_target(name))) {
        input.wave_size = strstr(line, " 64") ? 64 : 0;
        input.bytes += length + 1;
        input.size -= length + 1;
    }
    return input;
}

char *fuzz_copy(const void *bytes, size_t size)
{
    char *copy = malloc(size ? size : 1);
    fuzz_require(copy, "the test has memory");
    return size ? memcpy(copy, bytes, size) : copy;
}

void fuzz_examine(fuzz_input input, bool is_raw)
{
    uint32_t modes =
        input.size / 4 % 2 ? WAVEC_CHECK_STRICT | WAVEC_CHECK_XNACK : WAVEC_CHECK_ADVISE;
    wavec_check_options check = {sizeof check, input.target, input.wave_size,
                                 modes | (is_raw ? WAVEC_CHECK_RAW : 0)};
    const wavec_check_report *report;
    fuzz_accepts(wavec_check(fuzz_context(), input.bytes, input.size, &check, &report));

    wavec_analysis_options analyze = {
        .size = sizeof analyze,
        .detail = WAVEC_DETAIL_REGISTERS,
        .is_raw = is_raw,
        .target = input.target,
        .wave_size = input.wave_size,
    };
    const wavec_analysis *analysis;
    fuzz_accepts(wavec_analyze_code(fuzz_context(), input.bytes, input.size, &analyze, &analysis));
}

void fuzz_reprint(fuzz_input input, unsigned form)
{
    wavec_context *context = fuzz_context();
    wavec_options options = {sizeof options, input.target, input.wave_size, .flags = WAVEC_VERIFY};
    const char *printed;
    if (!fuzz_accepts(
            wavec_run_passes(context, input.bytes, input.size, form, "", &options, &printed)))
        return;

    size_t size = strlen(printed);
    char *copy = fuzz_copy(printed, size);
    fuzz_require(fuzz_accepts(wavec_run_passes(context, copy, size, form, "", &options, &printed)),
                 "what was printed can be read");
    free(copy);
}
