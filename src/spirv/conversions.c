/* Conversions and bit casts. */
#include "spirv/translator.h"

#include "base/half.h"
#include "spirv/expressions.h"
#include "spirv/float8.h"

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

ir_value spirv_to_single(ir_builder *b, const spirv_type *from, ir_value x)
{
    if (spirv_is_float8(from->scalar_kind))
        return spirv_widen_float8(b, from->scalar_kind, x);
    if (from->scalar_kind != SPIRV_BFLOAT)
        return ir_convert(b, ir_op_f2f, 4, x);
    return ir_concat(b, (ir_value[]){ir_const(b, 2, 0), x}, 2);
}

/* A NaN is made quiet, so that some of its fraction is in the half that is kept. */
static ir_value to_bfloat(ir_builder *b, ir_value x, bool truncates)
{
    b->float_flags |= IR_KEEP_SPECIAL;
    ir_value is_odd = with_int(b, ir_op_and, shifted(b, ir_op_ushr, x, 16), 1);
    ir_value rounded = ir_binary(b, ir_op_iadd, x, with_int(b, ir_op_iadd, is_odd, 0x7fff));
    ir_value quiet = with_int(b, ir_op_or, x, 0x400000);
    ir_value is_number = ir_binary(b, ir_op_fordered, x, x);
    return ir_extract(b, choose(b, is_number, truncates ? x : rounded, quiet), 2, 2);
}

ir_value spirv_from_single(ir_builder *b, const spirv_type *to, ir_value x)
{
    if (to->scalar_kind != SPIRV_BFLOAT)
        return ir_convert(b, ir_op_f2f, to->scalar_size, x);
    return to_bfloat(b, x, false);
}

static ir_value to_float8(spirv_translator *t, spirv_type_kind kind, ir_value x)
{
    uint32_t mode = SpvFPRoundingModeRTE, unused;
    spirv_find_decoration(t, t->inst[2], SpvDecorationFPRoundingMode, &mode);
    if (mode != SpvFPRoundingModeRTE)
        spirv_unsupported(t, "rounding modes other than RTE to 8 bits");
    bool saturates =
        spirv_find_decoration(t, t->inst[2], SPIRV_DECORATION_SATURATED_FLOAT8, &unused);
    return spirv_narrow_to_float8(t->b, kind, x, saturates);
}

ir_value spirv_convert_number(spirv_translator *t, const spirv_type *from, const spirv_type *to,
                              ir_value x)
{
    static const struct {
        uint8_t op;
        bool from_float, to_float;
    } rows[] = {{ir_op_f2u, true, false}, {ir_op_f2s, true, false},   {ir_op_s2f, false, true},
                {ir_op_u2f, false, true}, {ir_op_zext, false, false}, {ir_op_sext, false, false},
                {ir_op_f2f, true, true}}; /* in the order of the opcodes */
    uint32_t row = spirv_opcode(t->inst) - SpvOpConvertFToU;
    uint32_t mode = SpvFPRoundingModeRTE;

    if (spirv_opcode(t->inst) == SpvOpBitcast && from->scalar_size == to->scalar_size)
        return x;
    if (row >= COUNT_OF(rows) || from->scalar_kind < SPIRV_INT || to->scalar_kind < SPIRV_INT ||
        rows[row].from_float != (from->scalar_kind != SPIRV_INT) ||
        rows[row].to_float != (to->scalar_kind != SPIRV_INT))
        spirv_invalid(t, "the conversion does not suit its types");

    if (from->scalar_kind != SPIRV_INT && from->scalar_kind != SPIRV_FLOAT)
        x = spirv_to_single(t->b, from, x);
    if (spirv_is_float8(to->scalar_kind))
        return to_float8(t, to->scalar_kind, ir_convert(t->b, rows[row].op, 4, x));
    if (to->scalar_kind == SPIRV_BFLOAT) {
        spirv_find_decoration(t, t->inst[2], SpvDecorationFPRoundingMode, &mode);
        return to_bfloat(t->b, ir_convert(t->b, rows[row].op, 4, x), mode == SpvFPRoundingModeRTZ);
    }
    return rows[row].op == ir_op_f2f ? convert_float(t, to->scalar_size, x)
                                     : ir_convert(t->b, rows[row].op, to->scalar_size, x);
}

static void translate_numeric(spirv_translator *t)
{
    spirv_type *type = spirv_result_type(t);
    spirv_value x = *spirv_value_of(t, spirv_word(t, 3));

    if (!x.type->scalar_kind || x.type->leaves != type->leaves)
        spirv_invalid(t, "the conversion does not suit its types");
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = spirv_convert_number(t, x.type, type, x.leaves[i]);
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
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
    case SpvOpConvertUToF:
    case SpvOpConvertSToF:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpFConvert: translate_numeric(t); break;
    case SpvOpQuantizeToF16: translate_quantize(t); break;
    case SpvOpBitcast: spirv_cast_bits(t, 3); break;
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr: convert_address(t); break;
    default: return false;
    }
    return true;
}
