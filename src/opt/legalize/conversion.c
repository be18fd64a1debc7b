/* Conversions that take more than one step. Each still rounds only once, to nearest or to zero. */
#include "ir/rules/match.h"
#include "opt/legalize/expand.h"

/* A single that is rounded towards zero and made odd if inexact keeps all that rounding it to a
 * half needs to know. */
static ir_value round_to_odd_single(ir_builder *b, ir_value x)
{
    ir_value single = ir_convert(b, ir_op_f2f, 4, x), back = ir_convert(b, ir_op_f2f, 8, single);
    ir_value size = ir_unary(b, ir_op_fabs, x);
    ir_value overshot = ir_binary(b, ir_op_flt, size, ir_unary(b, ir_op_fabs, back));
    single = ir_binary(b, ir_op_isub, single, ir_convert(b, ir_op_zext, 4, overshot));
    return ir_binary(b, ir_op_or, single,
                     ir_convert(b, ir_op_zext, 4, ir_binary(b, ir_op_flg, x, back)));
}

/* Both words come out exactly, as each is a run of the float's own digits. */
static ir_value float_to_wide(ir_builder *b, ir_value x, bool is_signed)
{
    unsigned size = ir_size(b->function, x);
    ir_value whole = ir_unary(b, ir_op_ftrunc, is_signed ? ir_unary(b, ir_op_fabs, x) : x);
    ir_value high =
        ir_unary(b, ir_op_ftrunc, ir_binary(b, ir_op_fmul, whole, ir_float(b, size, 0x1p-32)));
    ir_value low = ir_convert(b, ir_op_f2u, 4,
                              ir_ternary(b, ir_op_ffma, high, ir_float(b, size, -0x1p32), whole));
    ir_value wide = ir_pair(b, low, ir_convert(b, ir_op_f2u, 4, high));
    if (!is_signed)
        return wide;
    ir_value sign = opt_sign_of(b, ir_extract(b, x, size - 4, 4));
    return opt_apply_sign(b, wide, ir_pair(b, sign, sign));
}

static ir_value float_to_integer(ir_builder *b, const ir_expr *e)
{
    ir_value x = e->src[0];
    bool is_half = ir_size(b->function, x) == 2;
    if (e->size == 8 && !is_half) {
        b->float_flags = IR_FLOAT_FLAGS;
        return float_to_wide(b, x, e->op == ir_op_f2s);
    }
    ir_value word = ir_convert(b, e->op, 4, is_half ? ir_convert(b, ir_op_f2f, 4, x) : x);
    return ir_convert(b, e->op == ir_op_f2s ? ir_op_sext : ir_op_zext, e->size, word);
}

/* Converts the top 32 significant bits, the lowest of them standing for all below. */
static ir_value wide_to_single(ir_builder *b, ir_value x)
{
    ir_value shift = ir_binary_imm(b, ir_op_umin, ir_unary(b, ir_op_clz, opt_high_word(b, x)), 32);
    ir_value top = ir_binary(b, ir_op_shl, x, shift);
    ir_value sticky = ir_binary_imm(b, ir_op_umin, opt_low_word(b, top), 1);
    ir_value single =
        ir_convert(b, ir_op_u2f, 4, ir_binary(b, ir_op_or, opt_high_word(b, top), sticky));
    return ir_binary(b, ir_op_fldexp, single, ir_binary(b, ir_op_isub, ir_u32(b, 32), shift));
}

static ir_value wide_to_float(ir_builder *b, const ir_expr *e)
{
    ir_value x = e->src[0];
    b->float_flags = IR_FLOAT_FLAGS;
    if (e->size == 8) {
        ir_value high = ir_convert(b, e->op, 8, opt_high_word(b, x));
        return ir_ternary(b, ir_op_ffma, high, ir_float(b, 8, 0x1p32),
                          ir_convert(b, ir_op_u2f, 8, opt_low_word(b, x)));
    }
    if (e->op == ir_op_u2f)
        return wide_to_single(b, x);
    ir_value sign = ir_binary_imm(b, ir_op_and, opt_high_word(b, x), 1u << 31);
    return ir_binary(b, ir_op_or, wide_to_single(b, ir_unary(b, ir_op_iabs, x)), sign);
}

static ir_value integer_to_float(ir_builder *b, const ir_expr *e)
{
    const ir_function *f = b->function;
    ir_op extension = e->op == ir_op_s2f ? ir_op_sext : ir_op_zext;
    ir_value x = e->src[0];
    bool is_wide =
        ir_size(f, x) == 8 && ir_max_of(f, x) > (e->op == ir_op_s2f ? INT32_MAX : UINT32_MAX);
    if (e->size != 2)
        return is_wide ? wide_to_float(b, e)
                       : ir_convert(b, e->op, e->size, ir_convert(b, extension, 4, x));
    bool fits_16_bits = ir_size(f, x) < 4 ||
                        (ir_is(f, x, extension) && ir_size(f, ir_src(f, x, 0)) < 4) ||
                        ir_max_of(f, x) <= (e->op == ir_op_s2f ? INT16_MAX : UINT16_MAX);
    if (fits_16_bits && f->target.has_16bit_alu)
        return ir_convert(b, e->op, 2, ir_convert(b, extension, 2, x));
    /* An integer that a single cannot hold exactly is too great for a half anyway. */
    return ir_convert(b, ir_op_f2f, 2, ir_convert(b, e->op, 4, x));
}

ir_value opt_expand_conversion(ir_builder *b, const ir_expr *e)
{
    if (e->op == ir_op_f2u || e->op == ir_op_f2s)
        return float_to_integer(b, e);
    if (e->op == ir_op_u2f || e->op == ir_op_s2f)
        return integer_to_float(b, e);
    b->float_flags = IR_FLOAT_FLAGS;
    ir_value single =
        e->size == 8 ? ir_convert(b, ir_op_f2f, 4, e->src[0]) : round_to_odd_single(b, e->src[0]);
    return ir_convert(b, e->op, e->size, single);
}
