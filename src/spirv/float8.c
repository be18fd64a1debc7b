/* Conversions of the two 8-bit floats. They are integer arithmetic, and so the same on every chip
 * and in every float mode. */
#include "spirv/float8.h"

#include "spirv/expressions.h"

enum { SIGN = 0x80, NOT_A_NUMBER = 0x7f, SINGLE_FRACTION_BITS = 23, SINGLE_BIAS = 127 };

typedef struct format {
    unsigned fraction_bits, bias;
    unsigned largest; /* the next is an infinity, or without those the NaN */
} format;

static format format_of(spirv_type_kind kind)
{
    return kind == SPIRV_E4M3 ? (format){3, 7, 0x7e} : (format){2, 15, 0x7b};
}

static double smallest(format f)
{
    return 1.0 / (1u << (f.bias - 1 + f.fraction_bits));
}

ir_value spirv_widen_float8(ir_builder *b, spirv_type_kind kind, ir_value x)
{
    format f = format_of(kind);
    ir_value byte = ir_convert(b, ir_op_zext, 4, x);
    ir_value magnitude = with_int(b, ir_op_and, byte, SIGN - 1);
    ir_value moved = shifted(b, ir_op_shl, magnitude, SINGLE_FRACTION_BITS - f.fraction_bits);
    ir_value result =
        with_int(b, ir_op_iadd, moved, (SINGLE_BIAS - f.bias) << SINGLE_FRACTION_BITS);

    ir_value tiny = with_float(b, ir_op_fmul, ir_convert(b, ir_op_u2f, 4, magnitude), smallest(f));
    result = choose(b, with_int(b, ir_op_ult, magnitude, 1u << f.fraction_bits), tiny, result);
    ir_value special = with_int(b, ir_op_or, moved, 0x7f800000);
    result = choose(b, with_int(b, ir_op_ult, magnitude, f.largest + 1), result, special);
    return ir_binary(b, ir_op_or, result,
                     shifted(b, ir_op_shl, with_int(b, ir_op_and, byte, SIGN), 24));
}

ir_value spirv_narrow_to_float8(ir_builder *b, spirv_type_kind kind, ir_value x, bool saturates)
{
    format f = format_of(kind);
    unsigned dropped = SINGLE_FRACTION_BITS - f.fraction_bits;
    uint32_t rebias = (SINGLE_BIAS - f.bias) << SINGLE_FRACTION_BITS;
    ir_value magnitude = with_int(b, ir_op_and, x, INT32_MAX);
    ir_value is_odd = with_int(b, ir_op_and, shifted(b, ir_op_ushr, magnitude, dropped), 1);
    ir_value below_half = with_int(b, ir_op_iadd, magnitude, low_bits(dropped - 1) - rebias);
    ir_value normal = shifted(b, ir_op_ushr, ir_binary(b, ir_op_iadd, below_half, is_odd), dropped);
    ir_value result = with_int(b, ir_op_umin, normal, f.largest + !saturates);

    ir_value steps = with_float(b, ir_op_fmul, magnitude, 1 / smallest(f));
    ir_value tiny = ir_convert(b, ir_op_f2u, 4, ir_unary(b, ir_op_fround_even, steps));
    ir_value is_tiny = with_int(b, ir_op_ult, magnitude, rebias + (1u << SINGLE_FRACTION_BITS));
    result = choose(b, is_tiny, tiny, result);
    ir_value nan = ir_u32(b, NOT_A_NUMBER);
    result = choose(b, with_int(b, ir_op_uge, magnitude, 0x7f800001), nan, result);
    ir_value sign = with_int(b, ir_op_and, shifted(b, ir_op_ushr, x, 24), SIGN);
    return ir_extract(b, ir_binary(b, ir_op_or, result, sign), 0, 1);
}
