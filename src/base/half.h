/* IEEE half precision, which C11 lacks. */
#ifndef WAVEC_BASE_HALF_H
#define WAVEC_BASE_HALF_H

#include "base/bits.h"

/* Numbered as in the hardware's mode register. */
typedef enum rounding { ROUND_NEAREST_EVEN, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO } rounding;

float f16_to_f32(uint16_t half);

/* Rounds once. A NaN stays a NaN, and becomes quiet. */
uint16_t f16_from_f64(double value, rounding mode);

#endif
