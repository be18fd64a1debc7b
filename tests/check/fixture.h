/* Runs the checker on assembly. Results last until the next call. */
#ifndef WAVEC_TESTS_CHECK_FIXTURE_H
#define WAVEC_TESTS_CHECK_FIXTURE_H

#include "wavec_check.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

wavec_context *fixture_context(void);

/* A target with "/64" after it runs in wave64. */
wavec_check_options fixture_options(const char *target, uint32_t flags);

const wavec_check_report *fixture_check(const char *target, uint32_t flags, const char *source);

/* The findings as "rule@line", with blanks between. */
const char *fixture_findings(const char *target, uint32_t flags, const char *source);

const char *fixture_fix(const char *target, uint32_t flags, const char *source);

#endif
