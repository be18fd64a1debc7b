/* Conversions and bit casts. */
#include "spirv/translator.h"

#include "base/half.h"
#include "spirv/expressions.h"

#define SMALLEST_NORMAL_HALF 0x1p-14
#define BEYOND_LARGEST_HALF 65536.0

/* The conversion rounds by the shader's mode, to one of the halves on either side of x. These two
 * step to the other where they must. Halves of one sign are in the order of their bits. */
static ir_value to_half_toward_zero(ir_builder *b, ir_value x)
{
    if (size_of(b, x) == 4)
        return ir_unary(b, ir_op_f2f16_rtz, x);

    ir_value half = ir_convert(b, ir_op_f2f, 2, x);
    ir_value got = ir_unary(b, ir_op_fabs, ir_convert(b, ir_op_f2f, size_of(b, x), half));
    ir_value is_too_far = ir_binary(b, ir_op_flt, ir_unary(b, ir_op_fabs, x), got);
    return choose(b, is_too_far, with_int(b, ir_op_isub, half, 1), half);
}

static ir_value to_half_nearest_even(ir_builder *b, ir_value x)
{
    unsigned size = size_of(b, x);
    ir_value below = to_half_toward_zero(b, x);
    ir_value above = with_int(b, ir_op_iadd, below, 1);
    ir_value low = ir_unary(b, ir_op_fabs, ir_convert(b, ir_op_f2f, size, below));
    ir_value high = ir_unary(b, ir_op_fabs, ir_convert(b, ir_op_f2f, size, above));
    ir_value sum = add(b, low, with_float(b, ir_op_fmin, high, BEYOND_LARGEST_HALF));
    ir_value middle = with_float(b, ir_op_fmul, sum, 0.5);

    ir_value magnitude = ir_unary(b, ir_op_fabs, x);
    ir_value is_odd = with_int(b, ir_op_ine, with_int(b, ir_op_and, below, 1), 0);
    ir_value tie_goes_up =
        ir_binary(b, ir_op_and, is_odd, ir_binary(b, ir_op_feq, middle, magnitude));
    ir_value goes_up =
        ir_binary(b, ir_op_or, tie_goes_up, ir_binary(b, ir_op_flt, middle, magnitude));
    return choose(b, goes_up, above, below);
}

static ir_value convert_float(spirv_translator *t, unsigned size, ir_value x)
{
    ir_builder *b = t->b;
    uint32_t mode;

    if (size >= size_of(b, x) ||
        !spirv_find_decoration(t, t->inst[2], SpvDecorationFPRoundingMode, &mode))
        return ir_convert(b, ir_op_f2f, size, x);
    if (size != 2 || (mode != SpvFPRoundingModeRTE && mode != SpvFPRoundingModeRTZ))
        spirv_unsupported(t, "rounding modes other than RTE and RTZ to 16 bits");

    b->float_flags = IR_EXACT | IR_KEEP_SPECIAL;
    if (mode == SpvFPRoundingModeRTZ)
        return to_half_toward_zero(b, x);
    if (t->f->float_mode.round16_64 == ROUND_NEAREST_EVEN)
        return ir_convert(b, ir_op_f2f, 2, x);
    return to_half_nearest_even(b, x);
}

static ir_value quantize(ir_builder *b, ir_value x)
{
    b->float_flags = IR_EXACT | IR_KEEP_SPECIAL;
    ir_value rounded = ir_convert(b, ir_op_f2f, 4, ir_convert(b, ir_op_f2f, 2, x));
    ir_value is_tiny = with_float(b, ir_op_flt, ir_unary(b, ir_op_fabs, x), SMALLEST_NORMAL_HALF);
    return choose(b, is_tiny, with_int(b, ir_op_and, x, 0x80000000), rounded);
}

static void convert(spirv_translator *t, spirv_type_kind from, spirv_type_kind to, ir_op op)
{
    spirv_type *type = spirv_numeric_result(t, to);
    const ir_value *x = spirv_numeric_operand(t, 3, from, type->leaves).leaves;
    ir_value *result = spirv_new_result(t, type);

    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = op == ir_op_f2f ? convert_float(t, type->scalar_size, x[i])
                                    : ir_convert(t->b, op, type->scalar_size, x[i]);
}

static void translate_quantize(spirv_translator *t)
{
    spirv_type *type = spirv_numeric_result(t, SPIRV_FLOAT);
    if (type->scalar_size != 4)
        spirv_invalid(t, "the result has the wrong type");
    const ir_value *x = spirv_operand(t, 3, type);
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = quantize(t->b, x[i]);
}

/* The size of the components of a number, a vector of numbers, or a device address. */
static unsigned component_size(const spirv_translator *t, const spirv_type *type)
{
    if (type->kind == SPIRV_POINTER && type->storage_class == SpvStorageClassPhysicalStorageBuffer)
        return 8;
    if (type->kind > SPIRV_VECTOR || type->scalar_kind < SPIRV_INT)
        spirv_invalid(t, "only numbers and device addresses can be converted or cast");
    return type->scalar_size;
}

void spirv_cast_bits(spirv_translator *t, uint32_t word)
{
    spirv_type *to = spirv_result_type(t);
    spirv_type *from = spirv_value_of(t, spirv_word(t, word))->type;
    unsigned to_size = component_size(t, to);
    unsigned from_size = component_size(t, from);
    const ir_value *x = spirv_operand(t, word, from);

    if (to_size * to->leaves != from_size * from->leaves)
        spirv_invalid(t, "the cast changes the number of bits");
    if (to_size == from_size) {
        spirv_set_result(t, to, x);
        return;
    }
    ir_value *result = spirv_new_result(t, to);
    for (uint32_t i = 0; i < to->leaves; i++) {
        uint32_t byte = i * to_size;
        result[i] = to_size > from_size
                        ? ir_concat(t->b, x + byte / from_size, to_size / from_size)
                        : ir_extract(t->b, x[byte / from_size], byte % from_size, to_size);
    }
}

static void convert_address(spirv_translator *t)
{
    spirv_type *to = spirv_result_type(t);
    spirv_type *from = spirv_value_of(t, spirv_word(t, 3))->type;

    component_size(t, from);
    if (to->leaves != 1 || from->leaves != 1)
        spirv_invalid(t, "an address converts only to and from a scalar");
    ir_value x = ir_convert(t->b, ir_op_zext, component_size(t, to), *spirv_operand(t, 3, from));
    *spirv_new_result(t, to) = x;
}

bool spirv_translate_conversion(spirv_translator *t)
{
    switch (spirv_opcode(t->inst)) {
    case SpvOpConvertFToU: convert(t, SPIRV_FLOAT, SPIRV_INT, ir_op_f2u); break;
    case SpvOpConvertFToS: convert(t, SPIRV_FLOAT, SPIRV_INT, ir_op_f2s); break;
    case SpvOpConvertUToF: convert(t, SPIRV_INT, SPIRV_FLOAT, ir_op_u2f); break;
    case SpvOpConvertSToF: convert(t, SPIRV_INT, SPIRV_FLOAT, ir_op_s2f); break;
    case SpvOpUConvert: convert(t, SPIRV_INT, SPIRV_INT, ir_op_zext); break;
    case SpvOpSConvert: convert(t, SPIRV_INT, SPIRV_INT, ir_op_sext); break;
    case SpvOpFConvert: convert(t, SPIRV_FLOAT, SPIRV_FLOAT, ir_op_f2f); break;
    case SpvOpQuantizeToF16: translate_quantize(t); break;
    case SpvOpBitcast: spirv_cast_bits(t, 3); break;
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr: convert_address(t); break;
    default: return false;
    }
    return true;
}
