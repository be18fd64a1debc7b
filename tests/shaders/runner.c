/* Compiles shaders, runs them on the simulator and compares: test_shaders [--all] [FILE|FOLDER]...
 *
 * A shader's comments give its inputs and what to expect; CONTRIBUTING.md lists the directives.
 * Each runs in a spread of configurations, or with --all in every one of them on every target. */
#include "base/half.h"
#include "dispatch.h"
#include "input.h"
#include "options.h"
#include "tools/filter.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct configuration {
    const char *target;
    uint32_t wave_size;
    wavec_level level;
    uint32_t flags;
    wavec_abi abi;
    bool after_spirv_opt;
} configuration;

static const configuration spread[] = {
    {"gfx601", .wave_size = 64},
    {"gfx704", .wave_size = 64, .flags = WAVEC_STARVE_REGISTERS},
    {"gfx803", .wave_size = 64, .abi = WAVEC_ABI_HSA},
    {"gfx900", .wave_size = 64},
    {"gfx906", .wave_size = 64, .level = WAVEC_O0},
    {"gfx908", .wave_size = 64},
    {"gfx90a", .wave_size = 64, .abi = WAVEC_ABI_HSA},
    {"gfx942", .wave_size = 64, .flags = WAVEC_STARVE_REGISTERS},
    {"gfx1010", .wave_size = 32},
    {"gfx1030", .wave_size = 64, .flags = WAVEC_STARVE_REGISTERS},
    {"gfx1100", .wave_size = 32},
    {"gfx1100", .wave_size = 64},
    {"gfx1100", .wave_size = 64, .after_spirv_opt = true},
    {"gfx1100", .wave_size = 32, .level = WAVEC_O0, .abi = WAVEC_ABI_HSA},
    {"gfx1150", .wave_size = 32, .flags = WAVEC_STARVE_REGISTERS},
    {"gfx1201", .wave_size = 32},
    {"gfx1201", .wave_size = 64, .level = WAVEC_O3},
};

typedef struct value {
    char kind; /* 'u', 'i' or 'f' */
    unsigned bytes;
    uint64_t bits;
    bool is_any;
    double tolerance;
} value;

typedef struct values {
    cli_buffer slot;
    value *items;
    size_t count;
} values;

enum { MAX_BUFFERS = 64, MAX_SPECIALIZATIONS = 16 };

typedef struct shader_test {
    cli_input input;
    char *source;
    uint32_t groups[3], wave_size;
    const char *targets, *error;
    double tolerance;
    wavec_specialization specializations[MAX_SPECIALIZATIONS];
    uint32_t specialization_count;
    values push, buffers[MAX_BUFFERS], expected[MAX_BUFFERS];
    size_t buffer_count, expected_count;
} shader_test;

_Noreturn static void refuse(const shader_test *test, const char *text)
{
    cli_fail(CLI_USAGE, "%s: cannot read the directive at '%s'", test->input.path, text);
}

static uint64_t float_bits(double number, unsigned bytes)
{
    return bytes == 2   ? f16_from_f64(number, ROUND_NEAREST_EVEN)
           : bytes == 4 ? f32_bits((float)number)
                        : f64_bits(number);
}

static double float_value(uint64_t bits, unsigned bytes)
{
    return bytes == 2   ? f16_to_f32((uint16_t)bits)
           : bytes == 4 ? f32_from_bits((uint32_t)bits)
                        : f64_from_bits(bits);
}

static void append(values *list, value item)
{
    list->items = cli_resize(list->items, list->count + 1, sizeof item);
    item.bits &= low_bits(8 * item.bytes);
    list->items[list->count++] = item;
}

/* VALUE, VALUE*COUNT, FIRST..LAST or FIRST..LAST/STEP, where a VALUE may be _ for anything. */
static void read_run(const shader_test *test, char *word, value item, values *list)
{
    char *end = word + 1;
    if (strstr(word, "..")) {
        long long first = strtoll(word, &end, 0), last = strtoll(end + 2, &end, 0);
        long long step = *end == '/' ? strtoll(end + 1, &end, 0) : first <= last ? 1 : -1;
        for (long long i = first; step > 0 ? i <= last : step < 0 && i >= last; i += step) {
            item.bits = item.kind == 'f' ? float_bits((double)i, item.bytes) : (uint64_t)i;
            append(list, item);
        }
    } else {
        item.is_any = *word == '_';
        if (!item.is_any)
            item.bits = item.kind == 'f' ? float_bits(strtod(word, &end), item.bytes)
                                         : strtoull(word, &end, 0);
        for (unsigned long count = *end == '*' ? strtoul(end + 1, &end, 0) : 1; count--;)
            append(list, item);
    }
    if (*end)
        refuse(test, word);
}

static void read_values(const shader_test *test, char *text, values *list)
{
    value item = {'u', 4, .tolerance = test->tolerance};
    char *state;
    for (char *word = strtok_r(text, ", ", &state); word; word = strtok_r(NULL, ", ", &state)) {
        unsigned long width = strchr("uif", *word) ? strtoul(word + 1, NULL, 10) : 0;
        if (width == 8 || width == 16 || width == 32 || width == 64) {
            item.kind = *word;
            item.bytes = (unsigned)width / 8;
        } else {
            read_run(test, word, item, list);
        }
    }
}

/* Further lines for a buffer go on where the last ended. */
static void read_buffer(const shader_test *test, char *text, values *lists, size_t *count)
{
    cli_buffer slot;
    const char *rest = text;
    if (!cli_scan_slot(&rest, &slot) || strncmp(rest, " = ", 3) != 0 || *count == MAX_BUFFERS)
        refuse(test, text);
    values *list = lists;
    while (list < lists + *count && !cli_is_same_slot(&list->slot, &slot))
        list++;
    if (list == lists + *count)
        lists[(*count)++].slot = slot;
    read_values(test, text + (rest - text) + 3, list);
}

static void read_specialization(shader_test *test, char *text)
{
    char *end;
    uint32_t id = (uint32_t)strtoul(text, &end, 0);
    if (*end != '=' || test->specialization_count == MAX_SPECIALIZATIONS)
        refuse(test, text);
    test->specializations[test->specialization_count++] =
        (wavec_specialization){.id = id, .text = end + 1};
}

static bool take(char **line, const char *prefix)
{
    bool matches = !strncmp(*line, prefix, strlen(prefix));
    *line += matches ? strlen(prefix) : 0;
    return matches;
}

static void read_directive(shader_test *test, char *line)
{
    if (!take(&line, "// ") && !take(&line, "; "))
        return;
    if (take(&line, "groups: ")) {
        for (unsigned axis = 0; axis < 3 && *line; axis++)
            test->groups[axis] = (uint32_t)strtoul(line + (*line == ','), &line, 10);
    } else if (take(&line, "wave: ")) {
        test->wave_size = (uint32_t)strtoul(line, NULL, 10);
    } else if (take(&line, "targets: ")) {
        test->targets = line;
    } else if (take(&line, "error: ")) {
        test->error = line;
    } else if (take(&line, "tolerance: ")) {
        test->tolerance = strtod(line, NULL);
    } else if (take(&line, "spec: ")) {
        read_specialization(test, line);
    } else if (take(&line, "push: ")) {
        read_values(test, line, &test->push);
    } else if (take(&line, "buffer: ")) {
        read_buffer(test, line, test->buffers, &test->buffer_count);
    } else if (take(&line, "expect: ")) {
        read_buffer(test, line, test->expected, &test->expected_count);
    }
}

static void read_test(const char *path, shader_test *test)
{
    *test = (shader_test){.input = cli_read_input(path), .groups = {1, 1, 1}};
    test->source = cli_format("%s", test->input.bytes.data);
    char *state;
    for (char *line = strtok_r(test->source, "\r\n", &state); line;
         line = strtok_r(NULL, "\r\n", &state))
        read_directive(test, line);
    if (!test->expected_count && !test->error)
        cli_fail(CLI_USAGE, "%s expects nothing", path);
    if (cli_has_extension(path, ".spvasm")) {
        cli_bytes *bytes = &test->input.bytes;
        char *assembly = bytes->data;
        bytes->data = filter_through(spirv_assembler, assembly, &bytes->size);
        test->input.kind = CLI_INPUT_SPIRV;
        free(assembly);
    }
    cli_need_spirv(&test->input, &(cli_arguments){0}, false);
}

static void free_test(shader_test *test)
{
    for (size_t i = 0; i < MAX_BUFFERS; i++) {
        free(test->buffers[i].items);
        free(test->expected[i].items);
    }
    free(test->push.items);
    free(test->source);
    free(test->input.bytes.data);
}

static cli_bytes pack(const values *list)
{
    cli_bytes bytes = {cli_allocate(list->count, sizeof(uint64_t)), 0};
    for (size_t i = 0; i < list->count; i++) {
        memcpy(bytes.data + bytes.size, &list->items[i].bits, list->items[i].bytes);
        bytes.size += list->items[i].bytes;
    }
    return bytes;
}

static bool is_close(const value *expected, uint64_t bits)
{
    if (expected->is_any || bits == expected->bits)
        return true;
    if (expected->kind != 'f')
        return false;
    double got = float_value(bits, expected->bytes);
    double wanted = float_value(expected->bits, expected->bytes);
    if (!isfinite(wanted))
        return isnan(wanted) && isnan(got);
    return expected->tolerance > 0 &&
           fabs(got - wanted) <= expected->tolerance * fmax(1, fabs(wanted));
}

static char *show(const value *type, uint64_t bits)
{
    if (type->kind == 'f')
        return cli_format("%.17g", float_value(bits, type->bytes));
    if (type->kind == 'i')
        return cli_format("%" PRId64, sign_extend(bits, 8 * type->bytes));
    return cli_format("%" PRIu64 " (0x%" PRIx64 ")", bits, bits);
}

/* These return what went wrong, or null. */
static char *compare(const cli_dispatch *dispatch, const values *expected)
{
    const cli_buffer *buffer = cli_find_buffer(dispatch, &expected->slot);
    size_t offset = 0;
    for (size_t i = 0; i < expected->count; offset += expected->items[i++].bytes) {
        const value *item = &expected->items[i];
        if (!buffer || offset + item->bytes > buffer->bytes.size)
            return cli_format("more is expected than a buffer holds");
        uint64_t bits = 0;
        memcpy(&bits, buffer->bytes.data + offset, item->bytes);
        if (is_close(item, bits))
            continue;
        char *got = show(item, bits), *wanted = show(item, item->bits);
        char *problem = cli_format("value %zu of buffer %u:%u:%u is %s, not %s", i, buffer->set,
                                   buffer->binding, buffer->index, got, wanted);
        free(got);
        free(wanted);
        return problem;
    }
    return NULL;
}

static char *simulate(const shader_test *test, const wavec_options *options,
                      const wavec_shader *shader)
{
    cli_dispatch dispatch = {test->input.path,
                             options,
                             shader,
                             pack(&test->push),
                             .buffers = cli_allocate(test->buffer_count, sizeof(cli_buffer)),
                             .buffer_count = test->buffer_count,
                             .settings = {.thread_count = 1, .instruction_budget = 20000000}};
    /* A seed holds stores back and shuffles the waves, which shows a wait that a fence lacks. */
    dispatch.settings.seed =
        options->level == WAVEC_O2 && !(options->flags & WAVEC_STARVE_REGISTERS);
    memcpy(dispatch.settings.group_count, test->groups, sizeof test->groups);
    for (size_t i = 0; i < test->buffer_count; i++) {
        dispatch.buffers[i] = test->buffers[i].slot;
        dispatch.buffers[i].bytes = pack(&test->buffers[i]);
    }
    wavec_sim_report report;
    char *problem =
        cli_dispatch_shader(&dispatch, &report) ? cli_format("%s", report.message) : NULL;
    for (size_t i = 0; i < test->expected_count && !problem; i++)
        problem = compare(&dispatch, &test->expected[i]);
    cli_free_dispatch(&dispatch);
    return problem;
}

static char *compile_and_run(wavec_context *context, const shader_test *test,
                             const configuration *c)
{
    wavec_options options = {
        .size = sizeof options,
        .target = cli_find_target(c->target),
        .wave_size = c->wave_size,
        .level = c->level,
        .abi = c->abi,
        .flags = c->flags | WAVEC_VERIFY,
        .specializations = test->specializations,
        .specialization_count = test->specialization_count,
        .address_high = CLI_ADDRESS_HIGH,
    };
    static const char *const optimizer[] = {"spirv-opt", "-O", "--skip-validation", NULL};
    cli_bytes module = test->input.bytes;
    if (c->after_spirv_opt)
        module.data = filter_through(optimizer, module.data, &module.size);
    const wavec_shader *shader;
    wavec_status status = wavec_compile(context, module.data, module.size, &options, &shader);
    if (c->after_spirv_opt)
        free(module.data);
    if (status == WAVEC_OK)
        return test->error ? cli_format("an error was expected") : simulate(test, &options, shader);
    if (test->error && status != WAVEC_INTERNAL_ERROR && strstr(wavec_error(context), test->error))
        return NULL;
    return cli_format("%s", wavec_error(context));
}

typedef struct tally {
    size_t runs, failures;
} tally;

static void run_if_it_applies(wavec_context *context, const shader_test *test, configuration c,
                              tally *total)
{
    if ((test->wave_size && test->wave_size != c.wave_size) ||
        (test->targets && !strstr(test->targets, c.target)))
        return;
    char *problem = compile_and_run(context, test, &c);
    total->runs++;
    if (!problem)
        return;
    static const char *const levels[] = {[WAVEC_O2] = "", [WAVEC_O0] = " -O0", [WAVEC_O3] = " -O3"};
    printf("FAIL %s --target %s --wave %u%s%s%s%s: %s\n", test->input.path, c.target, c.wave_size,
           levels[c.level], c.flags ? " --starve-registers" : "", c.abi ? " --abi hsa" : "",
           c.after_spirv_opt ? ", after spirv-opt" : "", problem);
    total->failures++;
    free(problem);
}

static void run_everywhere(wavec_context *context, const shader_test *test, tally *total)
{
    wavec_target_info target = {.size = sizeof target};
    for (uint32_t i = 0; wavec_target_at(i); i++) {
        wavec_describe_target(wavec_target_at(i), &target);
        for (uint32_t wave_size = target.has_wave32 ? 32 : 64; wave_size <= 64; wave_size *= 2) {
            configuration kinds[] = {
                {target.name, wave_size, .level = WAVEC_O2},
                {target.name, wave_size, .level = WAVEC_O0},
                {target.name, wave_size, .flags = WAVEC_STARVE_REGISTERS},
                {target.name, wave_size, .abi = WAVEC_ABI_HSA},
            };
            for (size_t kind = 0; kind < CLI_COUNT_OF(kinds); kind++)
                run_if_it_applies(context, test, kinds[kind], total);
        }
    }
}

static void run_test(wavec_context *context, const char *path, bool everywhere, tally *total)
{
    shader_test test;
    read_test(path, &test);
    size_t runs_before = total->runs;
    for (size_t i = 0; i < CLI_COUNT_OF(spread) && !everywhere; i++)
        run_if_it_applies(context, &test, spread[i], total);
    if (everywhere)
        run_everywhere(context, &test, total);
    if (total->runs == runs_before)
        cli_fail(CLI_USAGE, "%s: no configuration has its targets and wave size", path);
    free_test(&test);
}

int main(int argc, char **argv)
{
    static const char *const extensions[] = {".comp", ".hlsl", ".spvasm", NULL};
    static char all[] = TESTS_DIR "/shaders";
    int everywhere = argc > 1 && !strcmp(argv[1], "--all");
    char *everything[] = {all};
    cli_arguments named = {.files = argv + 1 + everywhere,
                           .file_count = (size_t)(argc - 1 - everywhere)};
    if (!named.file_count)
        named = (cli_arguments){.files = everything, .file_count = 1};
    cli_file_list files = cli_list_files(&named, extensions);

    setvbuf(stdout, NULL, _IOLBF, 0);
    wavec_context *context = cli_create_context();
    tally total = {0};
    for (size_t i = 0; i < files.count; i++)
        run_test(context, files.items[i].path, everywhere, &total);
    printf("%zu runs of %zu shaders passed, %zu failed\n", total.runs - total.failures, files.count,
           total.failures);
    wavec_destroy_context(context);
    cli_free_file_list(&files);
    return total.failures != 0;
}
