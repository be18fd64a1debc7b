/* Text built up in an arena. */
#ifndef WAVEC_BASE_TEXT_H
#define WAVEC_BASE_TEXT_H

#include "base/array.h"

/* Start with `text out = {.arena = a}`. */
typedef struct text {
    arena *arena;
    ARRAY(char) chars; /* once it has any, a NUL follows them */
} text;

void text_append_bytes(text *out, const char *chars, size_t length);
void text_append(text *out, const char *string);
void text_printf(text *out, const char *format, ...) PRINTF_LIKE(2);

static inline const char *text_string(const text *t)
{
    return t->chars.count ? t->chars.items : "";
}

#endif
