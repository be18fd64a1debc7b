/* The float controls that a whole shader runs under. Halves and doubles share theirs, as they do
 * in the hardware's mode register. */
#ifndef WAVEC_BASE_FLOAT_MODE_H
#define WAVEC_BASE_FLOAT_MODE_H

#include "base/half.h"

typedef struct float_mode {
    uint8_t round32, round16_64; /* rounding */
    bool keep_denormals32, keep_denormals16_64;
} float_mode;

#endif
