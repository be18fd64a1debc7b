#include "base/failure.h"

#include <stdarg.h>
#include <stdio.h>

void fail_with(failure *f, wavec_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(f->message, sizeof f->message, format, arguments);
    va_end(arguments);
    f->status = status;
    longjmp(f->unwind, 1);
}
