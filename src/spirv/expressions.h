/* Shorthands, so that sequences of IR read like the formulas that they compute. C leaves the order
 * of a call's arguments open, so at most one of them may build anything: otherwise the code would
 * depend on the compiler that built wavec. */
#ifndef WAVEC_SPIRV_EXPRESSIONS_H
#define WAVEC_SPIRV_EXPRESSIONS_H

#include "ir/builder.h"
#include "ir/ir.h"

#include <stdint.h>

static inline unsigned size_of(const ir_builder *b, ir_value x)
{
    return ir_size(b->function, x);
}

static inline ir_value int_like(ir_builder *b, ir_value x, uint64_t bits)
{
    return ir_const(b, size_of(b, x), bits);
}

static inline ir_value float_like(ir_builder *b, ir_value x, double value)
{
    return ir_float(b, size_of(b, x), value);
}

/* An operation whose second operand is a constant as wide as its first. */
static inline ir_value with_int(ir_builder *b, ir_op op, ir_value x, uint64_t bits)
{
    return ir_binary(b, op, x, int_like(b, x, bits));
}

static inline ir_value with_float(ir_builder *b, ir_op op, ir_value x, double value)
{
    return ir_binary(b, op, x, float_like(b, x, value));
}

static inline ir_value shifted(ir_builder *b, ir_op op, ir_value x, uint32_t count)
{
    return ir_binary(b, op, x, ir_u32(b, count));
}

static inline ir_value choose(ir_builder *b, ir_value condition, ir_value x, ir_value y)
{
    return ir_ternary(b, ir_op_select, condition, x, y);
}

static inline ir_value invert(ir_builder *b, ir_value x)
{
    return ir_unary(b, ir_op_not, x);
}

static inline ir_value negate(ir_builder *b, ir_value x)
{
    return ir_unary(b, ir_op_fneg, x);
}

static inline ir_value add(ir_builder *b, ir_value x, ir_value y)
{
    return ir_binary(b, ir_op_fadd, x, y);
}

static inline ir_value subtract(ir_builder *b, ir_value x, ir_value y)
{
    return add(b, x, negate(b, y));
}

static inline ir_value multiply(ir_builder *b, ir_value x, ir_value y)
{
    return ir_binary(b, ir_op_fmul, x, y);
}

/* x * y + z, fused unless the instruction forbids it. */
static inline ir_value multiply_add(ir_builder *b, ir_value x, ir_value y, ir_value z)
{
    if (b->float_flags & IR_EXACT)
        return add(b, multiply(b, x, y), z);
    return ir_ternary(b, ir_op_ffma, x, y, z);
}

static inline ir_value clamp_float(ir_builder *b, ir_value x, double low, double high)
{
    return with_float(b, ir_op_fmin, with_float(b, ir_op_fmax, x, low), high);
}

static inline ir_value copy_sign(ir_builder *b, ir_value magnitude, ir_value sign)
{
    ir_value mask = int_like(b, sign, ((uint64_t)1 << (8 * size_of(b, sign) - 1)) - 1);
    return ir_ternary(b, ir_op_bit_select, mask, magnitude, sign);
}

#endif
