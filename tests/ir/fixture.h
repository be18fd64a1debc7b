/* Functions for the tests of the IR and its passes. A failure in the library fails the test. */
#ifndef WAVEC_TESTS_IR_FIXTURE_H
#define WAVEC_TESTS_IR_FIXTURE_H

#include "ir/builder.h"
#include "ir/text.h"

#include <stdarg.h>

#include <cmocka.h>

/* The two ends of the range of hardware. */
extern const ir_target modern_target, oldest_target;

typedef struct fixture {
    arena arena, scratch;
    failure failure;
} fixture;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

#define FIXTURE_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)

/* The first line of every test: declares `fx`. */
#define USE_FIXTURE(state)                                                                         \
    fixture *fx = *(state);                                                                        \
    if (setjmp(fx->failure.unwind))                                                                \
    fail_msg("%s", fx->failure.message)

ir_function *new_function(fixture *fx, const ir_target *target);
ir_function *parsed(fixture *fx, const ir_target *target, const char *source);
const char *printed(const ir_function *f);

/* Validates, and compares in a way that ignores names and layout. */
void assert_function_is(fixture *fx, const ir_function *f, const char *expected);

#endif
