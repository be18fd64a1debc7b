/* GLSL.std.450: vectors packed into words. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

#include <spirv/unified1/GLSL.std.450.h>

typedef enum format { UNORM, SNORM, HALF } format;

static double unit_of(format f, unsigned size)
{
    return (double)low_bits(8 * size - (f == SNORM));
}

static ir_value encode(ir_builder *b, format f, unsigned size, ir_value x)
{
    if (f == HALF)
        return ir_convert(b, ir_op_f2f, 2, x);
    x = f == UNORM ? ir_unary(b, ir_op_fsat, x) : clamp_float(b, x, -1, 1);
    x = ir_unary(b, ir_op_fround_even, with_float(b, ir_op_fmul, x, unit_of(f, size)));
    return ir_extract(b, ir_convert(b, ir_op_f2s, 4, x), 0, size);
}

static ir_value decode(ir_builder *b, format f, ir_value field)
{
    if (f == HALF)
        return ir_convert(b, ir_op_f2f, 4, field);
    ir_value word = ir_convert(b, f == UNORM ? ir_op_zext : ir_op_sext, 4, field);
    ir_value x = ir_convert(b, f == UNORM ? ir_op_u2f : ir_op_s2f, 4, word);
    x = with_float(b, ir_op_fmul, x, 1 / unit_of(f, size_of(b, field)));
    return f == UNORM ? x : with_float(b, ir_op_fmax, x, -1);
}

static void pack(spirv_translator *t, format f, uint32_t count)
{
    const ir_value *x = spirv_sized_operand(t, SPIRV_GLSL_OPERAND, count, 4);
    ir_value fields[SPIRV_MAX_VECTOR];

    for (uint32_t i = 0; i < count; i++)
        fields[i] = encode(t->b, f, 4 / count, x[i]);
    spirv_set_scalar_result(t, ir_concat(t->b, fields, count));
}

static void unpack(spirv_translator *t, format f, uint32_t count)
{
    spirv_type *type = spirv_result_type(t);
    ir_value word = *spirv_sized_operand(t, SPIRV_GLSL_OPERAND, 1, 4);
    unsigned size = 4 / count;

    if (type->leaves != count || type->scalar_size != 4)
        spirv_invalid(t, "the result has the wrong type");
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < count; i++)
        result[i] = decode(t->b, f, ir_extract(t->b, word, i * size, size));
}

bool spirv_translate_packing(spirv_translator *t, uint32_t function)
{
    switch (function) {
    case GLSLstd450PackSnorm4x8: pack(t, SNORM, 4); break;
    case GLSLstd450PackUnorm4x8: pack(t, UNORM, 4); break;
    case GLSLstd450PackSnorm2x16: pack(t, SNORM, 2); break;
    case GLSLstd450PackUnorm2x16: pack(t, UNORM, 2); break;
    case GLSLstd450PackHalf2x16: pack(t, HALF, 2); break;
    case GLSLstd450UnpackSnorm4x8: unpack(t, SNORM, 4); break;
    case GLSLstd450UnpackUnorm4x8: unpack(t, UNORM, 4); break;
    case GLSLstd450UnpackSnorm2x16: unpack(t, SNORM, 2); break;
    case GLSLstd450UnpackUnorm2x16: unpack(t, UNORM, 2); break;
    case GLSLstd450UnpackHalf2x16: unpack(t, HALF, 2); break;
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: spirv_cast_bits(t, SPIRV_GLSL_OPERAND); break;
    default: return false;
    }
    return true;
}
