/* A shader that uses all of SPV_KHR_cooperative_matrix, in one subgroup.
 *
 * Its buffer has five matrices of MATRIX_BYTES: A, B, C, D and E. Their lines lie LINE_BYTES apart.
 * It computes D = 2 (C + A B + A B) - C + 1, and copies A to E in the other order. Specialisation
 * constants 0 to 2 give the order of A, of B, and of C and D; 3 gives the size of the workgroup. */
#ifndef WAVEC_TESTS_SPIRV_MATRIX_SHADER_H
#define WAVEC_TESTS_SPIRV_MATRIX_SHADER_H

#include "harness.h"

enum { ORDER = 16, LINE_BYTES = 80, MATRIX_BYTES = ORDER * LINE_BYTES };

typedef enum number_type { HALF, BFLOAT, SINGLE, SIGNED_BYTE, UNSIGNED_BYTE, WORD } number_type;

module matrix_shader(number_type factor, number_type sum, bool saturates);

#endif
