/* The meaning of the arithmetic operations, shared by constant folding and the interpreter. */
#ifndef WAVEC_IR_EVALUATE_H
#define WAVEC_IR_EVALUATE_H

#include "ir/ir.h"

/* An operation on constants. Bits above a size are zero. */
typedef struct ir_calculation {
    ir_op op;
    unsigned size, src_size; /* of the result and the first source: up to 8 bytes, or IR_BOOL */
    uint64_t x, y, z;
} ir_calculation;

/* Whether the operation is a function of its sources' bits alone. Extract and concat are left out,
 * as they handle any size. */
static inline bool ir_can_evaluate(ir_op op)
{
    return op >= ir_op_zext && op <= ir_op_s2f;
}

/* Division by zero, which is undefined, gives all ones and leaves the dividend over. */
uint64_t ir_evaluate(const ir_calculation *c, float_mode mode);
uint64_t ir_evaluate_float(const ir_calculation *c, float_mode mode);

/* The value that leaves any other unchanged under an operation that can be reduced. */
uint64_t ir_identity(ir_op op, unsigned size);

/* What an atomic, other than the two exchanges, does to the old value and its data. */
ir_op ir_atomic_arithmetic(ir_atomic_op op);

double ir_float_value(uint64_t bits, unsigned size);
uint64_t ir_float_bits(double value, unsigned size); /* rounded to nearest */

#endif
