/* The steps of the hardware's exact division, and of its argument reduction. */
#ifndef WAVEC_SIM_ALU_DIVISION_H
#define WAVEC_SIM_ALU_DIVISION_H

#include <stdbool.h>
#include <stdint.h>

/* Floats are passed as doubles, with `is_double` false. */

/* The power of two by which v_div_scale multiplies `value`, which is one of the other two, and
 * whether that changes the quotient, so that v_div_fmas must undo it. */
typedef struct sim_division_scale {
    int exponent;
    bool changes_quotient;
} sim_division_scale;

sim_division_scale sim_scale_division(double value, double denominator, double numerator,
                                      bool is_double);

/* a * b + c with the scale undone, such that converting it to the result's type rounds once. */
long double sim_unscaled_fma(double a, double b, double c, bool is_double);

double sim_fix_quotient(double quotient, double denominator, double numerator, bool is_double);

/* 53 bits of 2 / pi: the given segment of those that matter for `value`. */
double sim_two_over_pi_segment(double value, uint32_t segment);

#endif
