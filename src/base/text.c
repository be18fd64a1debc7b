#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void text_append_bytes(text *out, const char *chars, size_t length)
{
    ARRAY_RESERVE(out->arena, &out->chars, length + 1);
    memcpy(out->chars.items + out->chars.count, chars, length);
    out->chars.count += (uint32_t)length;
    out->chars.items[out->chars.count] = '\0';
}

void text_append(text *out, const char *string)
{
    text_append_bytes(out, string, strlen(string));
}

void text_printf(text *out, const char *format, ...)
{
    for (size_t wanted = 64;;) {
        ARRAY_RESERVE(out->arena, &out->chars, wanted);
        size_t room = out->chars.capacity - out->chars.count;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(out->chars.items + out->chars.count, room, format, arguments);
        va_end(arguments);
        if (length < 0)
            fail_with(out->arena->failure, WAVEC_INTERNAL_ERROR, "cannot format \"%s\"", format);
        if ((size_t)length < room) {
            out->chars.count += (uint32_t)length;
            return;
        }
        wanted = (size_t)length + 1;
    }
}
