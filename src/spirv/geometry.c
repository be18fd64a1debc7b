/* GLSL.std.450: functions of whole vectors and matrices, built as their definitions read. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

#include <spirv/unified1/GLSL.std.450.h>

static ir_value length(ir_builder *b, const ir_value *x, uint32_t count)
{
    if (count == 1)
        return ir_unary(b, ir_op_fabs, x[0]);
    return ir_unary(b, ir_op_fsqrt, spirv_dot(b, x, 1, x, count));
}

static void translate_length(spirv_translator *t, bool of_difference)
{
    spirv_value x = spirv_numeric_operand(t, SPIRV_GLSL_OPERAND, SPIRV_FLOAT, 0);

    if (of_difference) {
        const ir_value *y = spirv_operand(t, SPIRV_GLSL_OPERAND + 1, x.type);
        ir_value *difference = spirv_new_leaves(t, x.type);
        for (uint32_t i = 0; i < x.type->leaves; i++)
            difference[i] = subtract(t->b, x.leaves[i], y[i]);
        x.leaves = difference;
    }
    spirv_set_scalar_result(t, length(t->b, x.leaves, x.type->leaves));
}

static void normalize(ir_builder *b, const ir_value *x, uint32_t count, ir_value *result)
{
    ir_value factor = spirv_inverse_root(b, spirv_dot(b, x, 1, x, count));
    for (uint32_t i = 0; i < count; i++)
        result[i] = multiply(b, x[i], factor);
}

static void cross(ir_builder *b, const ir_value *x, const ir_value *y, ir_value *result)
{
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t j = (i + 1) % 3;
        uint32_t k = (i + 2) % 3;
        result[i] = multiply_add(b, x[j], y[k], negate(b, multiply(b, y[j], x[k])));
    }
}

static void face_forward(ir_builder *b, const ir_value *normal, ir_value alignment, uint32_t count,
                         ir_value *result)
{
    ir_value faces = with_float(b, ir_op_flt, alignment, 0);
    for (uint32_t i = 0; i < count; i++)
        result[i] = choose(b, faces, normal[i], negate(b, normal[i]));
}

static void reflect(ir_builder *b, const ir_value *ray, const ir_value *normal, uint32_t count,
                    ir_value *result)
{
    /* Doubling is free on a result, and negation on a source. */
    ir_value factor = negate(b, with_float(b, ir_op_fmul, spirv_dot(b, normal, 1, ray, count), 2));
    for (uint32_t i = 0; i < count; i++)
        result[i] = multiply_add(b, factor, normal[i], ray[i]);
}

static void refract(ir_builder *b, const ir_value *ray, const ir_value *normal, ir_value eta,
                    uint32_t count, ir_value *result)
{
    ir_value one = float_like(b, eta, 1);
    ir_value zero = float_like(b, eta, 0);
    ir_value cosine = spirv_dot(b, normal, 1, ray, count);
    ir_value sine_squared = multiply_add(b, negate(b, cosine), cosine, one);
    ir_value k = multiply_add(b, negate(b, multiply(b, eta, eta)), sine_squared, one);
    ir_value factor = negate(b, multiply_add(b, eta, cosine, ir_unary(b, ir_op_fsqrt, k)));
    ir_value is_trapped = ir_binary(b, ir_op_flt, k, zero);

    for (uint32_t i = 0; i < count; i++) {
        ir_value bent = multiply_add(b, factor, normal[i], multiply(b, eta, ray[i]));
        result[i] = choose(b, is_trapped, zero, bent);
    }
}

static void translate_vector_function(spirv_translator *t, uint32_t function)
{
    ir_builder *b = t->b;
    spirv_type *type = spirv_numeric_result(t, SPIRV_FLOAT);
    uint32_t count = type->leaves;
    const ir_value *x = spirv_operand(t, SPIRV_GLSL_OPERAND, type);
    const ir_value *y =
        function == GLSLstd450Normalize ? x : spirv_operand(t, SPIRV_GLSL_OPERAND + 1, type);
    ir_value *result = spirv_new_leaves(t, type);

    if (function == GLSLstd450Normalize) {
        normalize(b, x, count, result);
    } else if (function == GLSLstd450Reflect) {
        reflect(b, x, y, count, result);
    } else if (function == GLSLstd450FaceForward) {
        const ir_value *reference = spirv_operand(t, SPIRV_GLSL_OPERAND + 2, type);
        face_forward(b, x, spirv_dot(b, reference, 1, y, count), count, result);
    } else if (function == GLSLstd450Refract) {
        ir_value eta = *spirv_numeric_operand(t, SPIRV_GLSL_OPERAND + 2, SPIRV_FLOAT, 1).leaves;
        refract(b, x, y, ir_convert(b, ir_op_f2f, type->scalar_size, eta), count, result);
    } else if (count == 3) {
        cross(b, x, y, result);
    } else {
        spirv_invalid(t, "a cross product needs three components");
    }
    spirv_set_result(t, type, result);
}

/* The determinant of the rows and columns in two masks, expanded along the first column. The
 * builder shares the minors that recur. */
static ir_value determinant(ir_builder *b, spirv_value matrix, unsigned columns, unsigned rows)
{
    const ir_value *column = matrix.leaves + lowest_bit(columns) * matrix.type->length;
    unsigned other_columns = columns & (columns - 1);
    if (!other_columns)
        return column[lowest_bit(rows)];

    ir_value sum = IR_NONE;
    bool is_odd = false;
    for (unsigned rest = rows; rest; rest &= rest - 1, is_odd = !is_odd) {
        unsigned row = lowest_bit(rest);
        ir_value minor = determinant(b, matrix, other_columns, rows & ~(1u << row));
        ir_value entry = is_odd ? negate(b, column[row]) : column[row];
        sum = sum ? multiply_add(b, entry, minor, sum) : multiply(b, entry, minor);
    }
    return sum;
}

static void translate_matrix_function(spirv_translator *t, bool inverts)
{
    ir_builder *b = t->b;
    spirv_value matrix = spirv_numeric_operand(t, SPIRV_GLSL_OPERAND, SPIRV_FLOAT, 0);
    uint32_t order = matrix.type->length;
    unsigned all = (1u << order) - 1;

    if (matrix.type->kind != SPIRV_MATRIX || matrix.type->element->length != order)
        spirv_invalid(t, "the operand is not a square matrix");
    ir_value whole = determinant(b, matrix, all, all);
    if (!inverts) {
        spirv_set_scalar_result(t, whole);
        return;
    }

    ir_value factor = ir_binary(b, ir_op_fdiv, float_like(b, whole, 1), whole);
    ir_value *result = spirv_new_result(t, matrix.type);
    for (uint32_t i = 0; i < order * order; i++) {
        uint32_t column = i / order;
        uint32_t row = i % order;
        ir_value minor = determinant(b, matrix, all & ~(1u << row), all & ~(1u << column));
        result[i] = multiply(b, (row + column) % 2 ? negate(b, minor) : minor, factor);
    }
}

bool spirv_translate_geometry(spirv_translator *t, uint32_t function)
{
    switch (function) {
    case GLSLstd450Length:
    case GLSLstd450Distance: translate_length(t, function == GLSLstd450Distance); break;
    case GLSLstd450Normalize:
    case GLSLstd450Cross:
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
    case GLSLstd450Refract: translate_vector_function(t, function); break;
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse:
        translate_matrix_function(t, function == GLSLstd450MatrixInverse);
        break;
    default: return false;
    }
    return true;
}
