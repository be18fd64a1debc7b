#include "base/failure.h"

#include <stdarg.h>
#include <stdio.h>

void fail_with(failure *f, wavec_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(f->message, sizeof f->message, format, arguments);
    va_end(arguments);
    /* Names come from the input, and must not break the line or steer a terminal. */
    for (char *c = f->message; *c; c++) {
        if ((unsigned char)*c < ' ' && *c != '\t')
            *c = '?';
    }
    f->status = status;
    longjmp(f->unwind, 1);
}
