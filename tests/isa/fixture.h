/* What the tests of the instruction set share. */
#ifndef WAVEC_TESTS_ISA_FIXTURE_H
#define WAVEC_TESTS_ISA_FIXTURE_H

#include "isa/code.h"

#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

/* Arenas whose failures come back to fixture_try. Any other failure ends the test. */
typedef struct fixture {
    failure failure;
    arena arena, scratch;
    char folder[64];
    const struct fixture_test *test;
} fixture;

typedef struct fixture_test {
    void (*run)(fixture *f);
} fixture_test;

/* cmocka's hooks; the state is a fixture with a temporary folder of its own. */
int fixture_set_up(void **state);
int fixture_tear_down(void **state);

/* Runs the test that the state names, and fails it if the library fails. */
void fixture_run_test(void **state);

#define FIXTURE_TEST(test)                                                                         \
    {                                                                                              \
#test, fixture_run_test, fixture_set_up, fixture_tear_down, &(fixture_test)                \
        {                                                                                          \
            test                                                                                   \
        }                                                                                          \
    }

/* False if the work failed, and then the fixture has the message. */
bool fixture_try(fixture *f, void (*work)(fixture *f, void *user), void *user);

/* An empty program. A wave size of 0 means 32 where the chip has it. */
code_program fixture_program(fixture *f, const char *target, unsigned wave_size);

void fixture_write(fixture *f, const char *name, const void *bytes, size_t size);

/* The bytes are followed by a NUL. */
span fixture_read(fixture *f, const char *name);

/* Runs a shell command in the folder, and returns whether it succeeded. */
bool fixture_run(fixture *f, const char *format, ...) PRINTF_LIKE(2);

/* The start of an llvm-mc command for the chip. */
const char *fixture_llvm_mc(fixture *f, const isa_chip *chip, unsigned wave_size);

/* The .text section that llvm-mc makes of a listing. */
span fixture_llvm_assemble(fixture *f, const isa_launch *launch, const char *listing);

static inline span span_of(const char *string)
{
    return (span){string, strlen(string)};
}

#endif
