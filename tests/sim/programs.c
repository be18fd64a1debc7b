/* Runs the cases in programs/NAME.s, on the machine of fixture.h. Byte n of its memory holds n.
 *
 *   ;; A sentence starts a case.
 *   ; targets: gfx900 gfx1100/64     each with the smaller wave size, or the one given
 *   ; lanes: 4                       the workgroup's size; 1 by default
 *   ; fault: TEXT                    the run must stop with a report that has this text
 *       v_mov_b32 v1, 3 ; => v1[0]=0x3       the trace must show these changes, in this order
 *   +   s_nop 0                      a cure: the fault must come without it, and only then */
#include "sim/fixture.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINES = 100, NO_LINE = -1 };

typedef struct test_case {
    char *lines[MAX_LINES];
    int line_count;
    int next_expectation; /* the line from which to look for one, during a run */
    char last_change[2048];
} test_case;

static const char *directive(const test_case *c, const char *prefix)
{
    for (int i = 0; i < c->line_count; i++)
        if (!strncmp(c->lines[i], prefix, strlen(prefix)))
            return c->lines[i] + strlen(prefix);
    return NULL;
}

static const char *expectation(test_case *c)
{
    for (; c->next_expectation < c->line_count; c->next_expectation++) {
        const char *arrow = strstr(c->lines[c->next_expectation], "; =>");
        if (arrow)
            return arrow + strlen("; =>");
    }
    return NULL;
}

static void follow_trace(void *user, const char *line)
{
    test_case *c = user;
    const char *expected = expectation(c), *changes = strrchr(line, '`') + 1;
    if (!expected)
        return;
    const char *found = strstr(changes, expected);
    if (found && strchr(" ", found[strlen(expected)]))
        c->next_expectation++;
    else if (!strncmp(changes, expected, strcspn(expected, "[=") + 1) && !c->last_change[0])
        snprintf(c->last_change, sizeof c->last_change, "%s", line);
    if (expected != expectation(c))
        c->last_change[0] = 0;
}

static bool run_variant(test_case *c, const char *target, unsigned wave_size, int left_out)
{
    char assembly[8192] = "";
    for (int i = 0, length = 0; i < c->line_count; i++)
        if (i != left_out)
            length += snprintf(assembly + length, sizeof assembly - (size_t)length, "%s\n",
                               c->lines[i] + (c->lines[i][0] == '+'));
    _Alignas(8) uint8_t memory[256];
    for (unsigned i = 0; i < sizeof memory; i++)
        memory[i] = (uint8_t)i;

    const char *lanes = directive(c, "; lanes: "), *fault = directive(c, "; fault: ");
    fixture f =
        fixture_new(target, wave_size, lanes ? (unsigned)atoi(lanes) : 1, memory, sizeof memory);
    f.dispatch.trace = follow_trace;
    f.dispatch.trace_user = c;
    c->next_expectation = 0;
    c->last_change[0] = 0;
    wavec_sim_status status = fixture_run(&f, assembly);

    bool must_fault = left_out != NO_LINE || (fault && !directive(c, "+"));
    if (must_fault ? fault && strstr(f.report.message, fault) : !status && !expectation(c))
        return true;
    print_error("%s (%s%s%s)\n", c->lines[0], target, left_out == NO_LINE ? "" : ", without ",
                left_out == NO_LINE ? "" : c->lines[left_out]);
    if (status || must_fault)
        print_error("    %s\n", status ? f.report.message : "no fault");
    else
        print_error("    expected%s\n    %s\n", expectation(c), c->last_change);
    return false;
}

static unsigned run_case(test_case *c)
{
    const char *targets = directive(c, "; targets: ");
    assert_non_null(targets);
    unsigned failures = 0;
    char target[32];
    for (int length; sscanf(targets, "%31s%n", target, &length) == 1; targets += length) {
        char *slash = strchr(target, '/');
        unsigned wave_size = slash ? (unsigned)atoi(slash + 1) : 0;
        target[strcspn(target, "/")] = 0;
        for (int line = NO_LINE; line < c->line_count; line++)
            if (line == NO_LINE || c->lines[line][0] == '+')
                failures += !run_variant(c, target, wave_size, line);
    }
    return failures;
}

static void run_file(void **state)
{
    static char contents[1 << 16];
    FILE *file = fopen(*state, "r");
    assert_non_null(file);
    contents[fread(contents, 1, sizeof contents - 1, file)] = 0;
    assert_true(feof(file));
    fclose(file);

    test_case c = {0};
    unsigned failures = 0;
    char *rest;
    for (char *line = strtok_r(contents, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (!strncmp(line, ";;", 2) && c.line_count) {
            failures += run_case(&c);
            c.line_count = 0;
        }
        assert_true(c.line_count < MAX_LINES);
        c.lines[c.line_count++] = line;
    }
    assert_int_equal(failures + run_case(&c), 0);
}

int main(void)
{
    glob_t files;
    struct CMUnitTest tests[32];
    if (glob(TESTS_DIR "/sim/programs/*.s", 0, NULL, &files) || files.gl_pathc > 32)
        return 1;
    for (size_t i = 0; i < files.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){strrchr(files.gl_pathv[i], '/') + 1, run_file,
                                       .initial_state = files.gl_pathv[i]};
    int failures = _cmocka_run_group_tests("programs", tests, files.gl_pathc, NULL, NULL);
    globfree(&files);
    return failures;
}
