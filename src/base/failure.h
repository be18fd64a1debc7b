/* The one way out of a call that cannot go on.
 *
 * Arenas own all memory, so bad input or exhausted memory unwinds straight to the API call, and
 * passes carry no error paths. */
#ifndef WAVEC_BASE_FAILURE_H
#define WAVEC_BASE_FAILURE_H

#include "wavec.h"

#include <setjmp.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef struct failure {
    jmp_buf unwind; /* set by whoever handles the failure */
    wavec_status status;
    char message[512]; /* one line that names the cause and the place */
} failure;

_Noreturn void fail_with(failure *f, wavec_status status, const char *format, ...) PRINTF_LIKE(3);

#endif
