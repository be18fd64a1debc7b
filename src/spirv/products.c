/* Dot products of every kind, and the other instructions that multiply. */
#include "spirv/translator.h"

#include "spirv/expressions.h"

static bool is_negated(const ir_builder *b, const ir_value *x, uint32_t stride, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (b->float_flags || !ir_is(b->function, x[i * stride], ir_op_fneg))
            return false;
    }
    return true;
}

static ir_value negate_if(ir_builder *b, bool wanted, ir_value x)
{
    return wanted ? negate(b, x) : x;
}

/* The sign of a whole vector goes outside, so that the product is shared with that of its opposite.
 */
ir_value spirv_dot(ir_builder *b, const ir_value *x, uint32_t x_stride, const ir_value *y,
                   uint32_t count)
{
    bool flips_x = is_negated(b, x, x_stride, count), flips_y = is_negated(b, y, 1, count);
    ir_value sum = IR_NONE;
    for (uint32_t i = 0; i < count; i++) {
        ir_value p = negate_if(b, flips_x, x[i * x_stride]), q = negate_if(b, flips_y, y[i]);
        sum = i ? multiply_add(b, p, q, sum) : multiply(b, p, q);
    }
    return negate_if(b, flips_x != flips_y, sum);
}

static void translate_scaling(spirv_translator *t)
{
    spirv_type *type = spirv_numeric_result(t, SPIRV_FLOAT);
    const ir_value *x = spirv_operand(t, 3, type);
    ir_value factor = *spirv_sized_operand(t, 4, 1, type->scalar_size);
    ir_value *result = spirv_new_result(t, type);

    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = multiply(t->b, x[i], factor);
}

static void translate_fma(spirv_translator *t)
{
    spirv_type *type = spirv_numeric_result(t, SPIRV_FLOAT);
    const ir_value *x = spirv_operand(t, 3, type);
    const ir_value *y = spirv_operand(t, 4, type);
    const ir_value *z = spirv_operand(t, 5, type);
    ir_value *result = spirv_new_result(t, type);

    t->b->float_flags |= IR_EXACT;
    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = ir_ternary(t->b, ir_op_ffma, x[i], y[i], z[i]);
}

static bool has_bfloats(spirv_translator *t)
{
    return spirv_value_of(t, spirv_word(t, 3))->type->scalar_kind == SPIRV_BFLOAT;
}

static void translate_bfloat_dot(spirv_translator *t, bool accumulates)
{
    ir_builder *b = t->b;
    spirv_type *type = spirv_result_type(t);
    spirv_value x = spirv_numeric_operand(t, 3, SPIRV_BFLOAT, 0);
    const ir_value *y = spirv_operand(t, 4, x.type);

    if (type->kind != SPIRV_FLOAT && type->kind != SPIRV_BFLOAT)
        spirv_invalid(t, "the result has the wrong type");
    ir_value sum = accumulates ? spirv_to_single(b, type, *spirv_operand(t, 5, type)) : IR_NONE;
    for (uint32_t i = 0; i < x.type->leaves; i++) {
        ir_value left = spirv_to_single(b, x.type, x.leaves[i]);
        ir_value right = spirv_to_single(b, x.type, y[i]);
        sum = sum ? multiply_add(b, left, right, sum) : multiply(b, left, right);
    }
    spirv_set_scalar_result(t, spirv_from_single(b, type, sum));
}

/* Two pairs of halves, and an accumulator of 32 or 16 bits. */
static void translate_mixed_dot(spirv_translator *t, unsigned size)
{
    ir_builder *b = t->b;
    ir_value x = ir_concat(b, spirv_sized_operand(t, 3, 2, 2), 2);
    ir_value y = ir_concat(b, spirv_sized_operand(t, 4, 2, 2), 2);
    ir_value accumulator = ir_convert(b, ir_op_f2f, 4, *spirv_sized_operand(t, 5, 1, size));
    ir_value sum = ir_ternary(b, ir_op_fdot2x16, x, y, accumulator);
    spirv_set_scalar_result(t, ir_convert(b, ir_op_f2f, size, sum));
}

static ir_value integer_dot(ir_builder *b, ir_op op, spirv_value x, const ir_value *y,
                            unsigned size)
{
    ir_op extend_x = op == ir_op_udot4x8 ? ir_op_zext : ir_op_sext;
    ir_op extend_y = op == ir_op_sdot4x8 ? ir_op_sext : ir_op_zext;
    uint32_t count = x.type->leaves;

    if (count * x.type->scalar_size == 4 && count != 2) {
        ir_value packed_x = ir_concat(b, x.leaves, count);
        ir_value packed_y = ir_concat(b, y, count);
        return ir_convert(b, extend_x, size, ir_ternary(b, op, packed_x, packed_y, ir_u32(b, 0)));
    }
    ir_value sum = ir_const(b, size, 0);
    for (uint32_t i = 0; i < count; i++) {
        ir_value wide_x = ir_convert(b, extend_x, size, x.leaves[i]);
        ir_value product = ir_binary(b, ir_op_imul, wide_x, ir_convert(b, extend_y, size, y[i]));
        sum = ir_binary(b, ir_op_iadd, sum, product);
    }
    return sum;
}

/* Scalar operands are four packed bytes. Only the last addition saturates. */
static void translate_integer_dot(spirv_translator *t, ir_op op, bool accumulates)
{
    spirv_type *type = spirv_numeric_result(t, SPIRV_INT);
    spirv_value x = spirv_numeric_operand(t, 3, SPIRV_INT, 0);
    const ir_value *y = spirv_operand(t, 4, x.type);
    ir_value result = integer_dot(t->b, op, x, y, type->scalar_size);

    if (accumulates)
        result = ir_binary(t->b, op == ir_op_udot4x8 ? ir_op_uadd_sat : ir_op_sadd_sat, result,
                           *spirv_operand(t, 5, type));
    spirv_set_scalar_result(t, result);
}

bool spirv_translate_product(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);
    bool is_mixed = opcode == SPIRV_OP_FDOT2_MIX_ACC32 || opcode == SPIRV_OP_FDOT2_MIX_ACC16;

    if ((is_mixed || opcode == SpvOpDot) && has_bfloats(t)) {
        translate_bfloat_dot(t, is_mixed);
        return true;
    }
    switch (opcode) {
    case SpvOpDot:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
    case SpvOpOuterProduct: spirv_translate_matrix_product(t, opcode); break;
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar: translate_scaling(t); break;
    case SPIRV_OP_FMA: translate_fma(t); break;
    case SPIRV_OP_FDOT2_MIX_ACC32: translate_mixed_dot(t, 4); break;
    case SPIRV_OP_FDOT2_MIX_ACC16: translate_mixed_dot(t, 2); break;
    case SpvOpSDot: translate_integer_dot(t, ir_op_sdot4x8, false); break;
    case SpvOpUDot: translate_integer_dot(t, ir_op_udot4x8, false); break;
    case SpvOpSUDot: translate_integer_dot(t, ir_op_sudot4x8, false); break;
    case SpvOpSDotAccSat: translate_integer_dot(t, ir_op_sdot4x8, true); break;
    case SpvOpUDotAccSat: translate_integer_dot(t, ir_op_udot4x8, true); break;
    case SpvOpSUDotAccSat: translate_integer_dot(t, ir_op_sudot4x8, true); break;
    default: return false;
    }
    return true;
}
