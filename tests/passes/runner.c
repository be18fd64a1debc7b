/* Runs the text tests of single passes: test_passes [--update] [FILE|FOLDER]...
 *
 * The passes must add the lines marked +, remove those marked - and leave the rest. Comments and
 * the width of blanks are not compared. CONTRIBUTING.md lists the directives. With --update, a test
 * that fails is rewritten to expect what happened. */
#include "files.h"
#include "private/wavec_passes.h"

#include <stdlib.h>
#include <string.h>

typedef struct line {
    const char *chars;
    int length;
    char mark;     /* '+', '-' or ' ' */
    char *meaning; /* what is compared; empty for a comment or a blank line */
} line;

typedef struct lines {
    line *items;
    size_t count;
} lines;

typedef struct pass_test {
    const char *path;
    cli_bytes text;
    lines lines;
    char *passes, *targets, *error;
    wavec_options options;
} pass_test;

static char *find_meaning(const char *chars, int length)
{
    char *meaning = cli_allocate((size_t)length + 1, 1), *end = meaning;
    for (int i = 0; i < length && chars[i] != ';'; i++) {
        if (!strchr(" \t\r", chars[i]))
            *end++ = chars[i];
        else if (end != meaning && end[-1] != ' ')
            *end++ = ' ';
    }
    if (end != meaning && end[-1] == ' ')
        end[-1] = '\0';
    return meaning;
}

static lines split_lines(const char *text, bool has_marks)
{
    lines all = {0};
    while (*text) {
        int length = (int)strcspn(text, "\n");
        int marked = has_marks && (*text == '+' || *text == '-');
        all.items = cli_resize(all.items, all.count + 1, sizeof(line));
        all.items[all.count++] = (line){text + marked, length - marked, marked ? *text : ' ',
                                        find_meaning(text + marked, length - marked)};
        text += length + (text[length] != '\0');
    }
    return all;
}

static void free_lines(lines *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].meaning);
    free(all->items);
}

/* The lines that mean something and lack the mark. They share their meanings with `all`. */
static lines lines_without(const lines *all, char mark)
{
    lines kept = {cli_allocate(all->count, sizeof(line)), 0};
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].mark != mark && *all->items[i].meaning)
            kept.items[kept.count++] = all->items[i];
    }
    return kept;
}

static char *find_directive(const pass_test *test, const char *name)
{
    char *prefix = cli_format("; %s: ", name), *value = NULL;
    int skipped = (int)strlen(prefix);
    for (const line *l = test->lines.items; l < test->lines.items + test->lines.count; l++) {
        if (!value && !strncmp(l->chars, prefix, (size_t)skipped))
            value = cli_format("%.*s", l->length - skipped, l->chars + skipped);
    }
    free(prefix);
    return value;
}

static bool directive_has(const pass_test *test, const char *name, const char *word)
{
    char *value = find_directive(test, name);
    bool has = value && strstr(value, word);
    free(value);
    return has;
}

static pass_test read_test(const char *path)
{
    pass_test test = {.path = path, .text = cli_read_file(path)};
    test.lines = split_lines(test.text.data, true);
    test.passes = find_directive(&test, "run");
    test.targets = find_directive(&test, "target");
    test.error = find_directive(&test, "error");
    if (!test.passes)
        cli_fail(CLI_BAD_INPUT, "%s has no '; run: PASS' line", path);
    if (!strcmp(test.passes, "none"))
        *test.passes = '\0';
    if (!test.targets)
        test.targets = cli_format("gfx1100");
    test.options = (wavec_options){
        .size = sizeof test.options,
        .wave_size = directive_has(&test, "wave", "64") ? 64 : 32,
        .level = directive_has(&test, "flags", "O3") ? WAVEC_O3 : WAVEC_O2,
        .abi = directive_has(&test, "flags", "hsa") ? WAVEC_ABI_HSA : WAVEC_ABI_VULKAN,
        .flags = (directive_has(&test, "flags", "no-verify") ? 0 : WAVEC_VERIFY) |
                 (directive_has(&test, "flags", "force-waits") ? WAVEC_FORCE_WAITS : 0) |
                 (directive_has(&test, "flags", "starve-registers") ? WAVEC_STARVE_REGISTERS : 0),
    };
    return test;
}

/* Lines with the mark become empty, so that the line numbers in messages hold. */
static cli_bytes build_text(const pass_test *test, char without)
{
    cli_bytes input;
    FILE *out = open_memstream(&input.data, &input.size);
    for (const line *l = test->lines.items; l < test->lines.items + test->lines.count; l++)
        fprintf(out, "%s%.*s\n", l->mark != ' ' ? " " : "", l->mark == without ? 0 : l->length,
                l->chars);
    fclose(out);
    return input;
}

static bool mean_the_same(const line *a, const line *b)
{
    return !strcmp(a->meaning, b->meaning);
}

static void print_marked(FILE *out, char mark, const line *l)
{
    int indented = l->length && l->chars[0] == ' ';
    if (mark != ' ')
        fprintf(out, "%c%.*s\n", mark, l->length - indented, l->chars + indented);
    else
        fprintf(out, "%s%.*s\n", l->mark != ' ' && indented ? " " : "", l->length, l->chars);
}

/* Entry (i, j) is the length of the longest common subsequence from those lines on. */
static uint32_t *count_common(const lines *old, const lines *new)
{
    size_t row = new->count + 1;
    uint32_t *common = cli_allocate((old->count + 1) * row, sizeof *common);
    for (size_t i = old->count; i--;) {
        for (size_t j = new->count; j--;) {
            uint32_t *at = &common[i * row + j];
            *at = at[row] > at[1] ? at[row] : at[1];
            if (mean_the_same(&old->items[i], &new->items[j]))
                *at = at[row + 1] + 1;
        }
    }
    return common;
}

/* The test's lines, but for those with the mark, and how they differ from the output. */
static void print_difference(FILE *out, const lines *test, char without, const lines *output)
{
    lines old = lines_without(test, without);
    uint32_t *common = count_common(&old, output);
    size_t row = output->count + 1, i = 0, j = 0;
    for (const line *l = test->items; l < test->items + test->count; l++) {
        if (l->mark == without)
            continue;
        if (!*l->meaning) {
            print_marked(out, ' ', l);
            continue;
        }
        while (j < output->count && !mean_the_same(l, &output->items[j]) &&
               common[i * row + j + 1] > common[(i + 1) * row + j])
            print_marked(out, '+', &output->items[j++]);
        bool is_kept = j < output->count && mean_the_same(l, &output->items[j]);
        if (!is_kept && l->mark != ' ')
            fprintf(out, "-%.*s\n", l->length, l->chars);
        else
            print_marked(out, is_kept ? ' ' : '-', l);
        j += is_kept;
        i++;
    }
    while (j < output->count)
        print_marked(out, '+', &output->items[j++]);
    free(common);
    free(old.items);
}

static void rewrite(const pass_test *test, const lines *output)
{
    cli_bytes text;
    FILE *out = open_memstream(&text.data, &text.size);
    print_difference(out, &test->lines, '+', output);
    fclose(out);
    cli_write_file(test->path, text.data, text.size);
    free(text.data);
    printf("updated %s\n", test->path);
}

static bool texts_match(const char *left, const char *right)
{
    lines all[2] = {split_lines(left, false), split_lines(right, false)};
    lines a = lines_without(&all[0], '-'), b = lines_without(&all[1], '-');
    bool matches = a.count == b.count;
    for (size_t i = 0; matches && i < a.count; i++)
        matches = mean_the_same(&a.items[i], &b.items[i]);
    free(a.items);
    free(b.items);
    free_lines(&all[0]);
    free_lines(&all[1]);
    return matches;
}

static wavec_status run_passes(wavec_context *context, const pass_test *test, cli_bytes input,
                               const char *passes, const char **output)
{
    wavec_form form = cli_has_extension(test->path, ".ir")    ? WAVEC_FORM_IR
                      : cli_has_extension(test->path, ".mir") ? WAVEC_FORM_MIR
                                                              : WAVEC_FORM_ASSEMBLY;
    return wavec_run_passes(context, input.data, input.size, form, passes, &test->options, output);
}

/* Printing may rename values, so the expected text also gets a chance as it would be printed. */
static bool is_expected(wavec_context *context, const pass_test *test, const char *output)
{
    cli_bytes expected = build_text(test, '-');
    const char *printed;
    bool matches = texts_match(expected.data, output) ||
                   (run_passes(context, test, expected, "", &printed) == WAVEC_OK &&
                    texts_match(printed, output));
    free(expected.data);
    return matches;
}

static bool check_output(wavec_context *context, const pass_test *test, const char *target,
                         const char *output, bool update)
{
    char *text = cli_format("%s", output);
    bool matches = is_expected(context, test, text);
    lines printed = split_lines(text, false), actual = lines_without(&printed, '-');
    if (!matches && update) {
        rewrite(test, &actual);
    } else if (!matches) {
        printf("FAIL %s on %s: - is expected but missing, + is there instead\n", test->path,
               target);
        print_difference(stdout, &test->lines, '-', &actual);
    }
    free(actual.items);
    free_lines(&printed);
    free(text);
    return matches || update;
}

static bool run_on(wavec_context *context, pass_test *test, const char *target, bool update)
{
    test->options.target = wavec_find_target(target);
    cli_bytes input = build_text(test, '+');
    const char *output;
    wavec_status status = run_passes(context, test, input, test->passes, &output);
    free(input.data);
    if (status == WAVEC_OK && !test->error)
        return check_output(context, test, target, output, update);
    if (status != WAVEC_OK && test->error && strstr(wavec_error(context), test->error))
        return true;
    printf("FAIL %s on %s: %s\n", test->path, target,
           status == WAVEC_OK ? "an error was expected" : wavec_error(context));
    return false;
}

/* Only the first of several targets may update a test, which the others then check next time. */
static bool run_test(wavec_context *context, const char *path, bool update)
{
    pass_test test = read_test(path);
    bool passed = true;
    for (char *target = strtok(test.targets, ", "); target; target = strtok(NULL, ", ")) {
        passed &= run_on(context, &test, target, update);
        if (update)
            break;
    }
    free_lines(&test.lines);
    free(test.text.data);
    free(test.passes);
    free(test.targets);
    free(test.error);
    return passed;
}

int main(int argc, char **argv)
{
    static const char *const extensions[] = {".ir", ".mir", ".s", NULL};
    static char all[] = TESTS_DIR "/passes";
    int update = argc > 1 && !strcmp(argv[1], "--update");
    char *everything[] = {all};
    cli_arguments named = {.files = argv + 1 + update, .file_count = (size_t)(argc - 1 - update)};
    if (!named.file_count)
        named = (cli_arguments){.files = everything, .file_count = 1};
    cli_file_list files = cli_list_files(&named, extensions);

    setvbuf(stdout, NULL, _IOLBF, 0);
    wavec_context *context = cli_create_context();
    size_t failed = 0;
    for (size_t i = 0; i < files.count; i++)
        failed += !run_test(context, files.items[i].path, update);
    printf("%zu passed, %zu failed\n", files.count - failed, failed);
    wavec_destroy_context(context);
    cli_free_file_list(&files);
    return failed != 0;
}
