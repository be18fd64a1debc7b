#include "fixture.h"

#include <stdio.h>
#include <string.h>

static wavec_context *context;

int fixture_set_up(void **state)
{
    (void)state;
    context = wavec_create_context(NULL);
    return !context;
}

int fixture_tear_down(void **state)
{
    (void)state;
    wavec_destroy_context(context);
    return 0;
}

wavec_context *fixture_context(void)
{
    return context;
}

wavec_check_options fixture_options(const char *target, uint32_t flags)
{
    char name[16];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(target, "/"), target);
    wavec_check_options options = {sizeof options, wavec_find_target(name),
                                   strstr(target, "/64") ? 64 : 0, flags};
    assert_non_null(options.target);
    return options;
}

const wavec_check_report *fixture_check(const char *target, uint32_t flags, const char *source)
{
    wavec_check_options options = fixture_options(target, flags);
    const wavec_check_report *report;
    if (wavec_check(context, source, strlen(source), &options, &report))
        fail_msg("%s in\n%s", wavec_error(context), source);
    return report;
}

const char *fixture_findings(const char *target, uint32_t flags, const char *source)
{
    static char summary[1024];
    const wavec_check_report *report = fixture_check(target, flags, source);

    summary[0] = '\0';
    for (uint32_t i = 0; i < report->finding_count; i++) {
        size_t length = strlen(summary);
        snprintf(summary + length, sizeof summary - length, "%s%s@%u", i ? " " : "",
                 report->findings[i]->rule, report->findings[i]->position);
    }
    return summary;
}

const char *fixture_fix(const char *target, uint32_t flags, const char *source)
{
    wavec_check_options options = fixture_options(target, flags);
    const char *fixed;
    size_t length;
    if (wavec_fix(context, source, strlen(source), &options, &fixed, &length))
        fail_msg("%s in\n%s", wavec_error(context), source);
    assert_int_equal(length, strlen(fixed));
    return fixed;
}
