/* The tests of the passes, put to the checker. Each has a case that fires and a near miss. */
#include "files.h"
#include "finish/hazard_rules.h"
#include "finish/wait_rules.h"
#include "fixture.h"

#include <stdlib.h>

typedef struct rule_names {
    const char *items[512];
    size_t count;
} rule_names;

/* The text before or after the pass. A drain is the compiler's alone. */
static char *version_without(const char *test, char mark)
{
    char *version = cli_allocate(strlen(test) + 1, 1), *end = version;
    while (*test) {
        size_t length = strcspn(test, "\n") + 1;
        bool marked = *test == '+' || *test == '-';
        if (*test != mark && strncmp(test + strspn(test, "- "), "p_drain", 7) != 0) {
            memcpy(end, test + marked, length - marked);
            end += length - marked;
        }
        test += length;
    }
    return version;
}

static char *first_target(const char *test)
{
    const char *name = strstr(test, "; target: ") + strlen("; target: ");
    return cli_format("%.*s%s", (int)strcspn(name, ",\n"), name,
                      strstr(test, "; wave: 64") ? "/64" : "");
}

static void check_test(const char *path, bool is_of_waits, rule_names *fired)
{
    cli_bytes test = cli_read_file(path);
    char *target = first_target(test.data);
    char *before = version_without(test.data, '+'), *after = version_without(test.data, '-');

    const wavec_check_report *report = fixture_check(target, WAVEC_CHECK_STRICT, before);
    for (uint32_t i = 0; i < report->finding_count; i++) {
        const wavec_finding *finding = report->findings[i];
        assert_true(fired->count < COUNT_OF(fired->items));
        fired->items[fired->count++] = finding->rule;
        bool has_producer = finding->kind == WAVEC_FINDING_FAULT &&
                            strcmp(finding->rule, "export-priority") != 0 &&
                            strcmp(finding->rule, "vgpr-release") != 0;
        if (has_producer && !finding->path_length)
            fail_msg("%s: %s at %u has no path", path, finding->rule, finding->position);
    }

    /* The test of one pass does not satisfy the other. */
    report = fixture_check(target, WAVEC_CHECK_STRICT, after);
    for (uint32_t i = 0; i < report->finding_count; i++) {
        bool is_wait = false;
        for (unsigned rule = 0; rule < WAIT_RULE_COUNT; rule++)
            is_wait |= report->findings[i]->rule == finish_wait_rules[rule].name;
        if (is_wait == is_of_waits && report->findings[i]->kind == WAVEC_FINDING_FAULT)
            fail_msg("%s: %s is left", path, report->findings[i]->rule);
    }
    free(before);
    free(after);
    free(target);
    free(test.data);
}

static void check_folder(char *folder, bool is_of_waits, rule_names *fired)
{
    static const char *const extensions[] = {".s", NULL};
    cli_file_list files = cli_list_files(&(cli_arguments){&folder, .file_count = 1}, extensions);
    for (size_t i = 0; i < files.count; i++)
        check_test(files.items[i].path, is_of_waits, fired);
    cli_free_file_list(&files);
}

/* findings.c has the rules that the compiler's own code never meets. */
static void assert_fired(const rule_names *fired, const finish_rule *rule)
{
    if (!rule || !strcmp(rule->name, "xnack-replay") || !strcmp(rule->name, "pending-at-entry"))
        return;
    for (size_t i = 0; i < fired->count; i++)
        if (!strcmp(fired->items[i], rule->name))
            return;
    fail_msg("no test makes %s fire", rule->name);
}

static void every_rule_fires_in_some_test(void **state)
{
    (void)state;
    rule_names fired = {0};
    check_folder(TESTS_DIR "/passes/insert-waits", true, &fired);
    check_folder(TESTS_DIR "/passes/cure-hazards", false, &fired);

    for (unsigned rule = 0; rule < WAIT_RULE_COUNT; rule++)
        assert_fired(&fired, &finish_wait_rules[rule]);
    for (unsigned row = 0; row < finish_hazard_rule_count; row++)
        assert_fired(&fired, finish_hazard_rules[row].about);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_rule_fires_in_some_test)};
    return cmocka_run_group_tests(tests, fixture_set_up, fixture_tear_down);
}
