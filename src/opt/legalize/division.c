/* Integer division, for which the hardware has no instruction.
 *
 * A quotient and its remainder are expanded apart, and value numbering shares their steps. So it
 * does the reciprocal of a divisor that is used again. */
#include "ir/rules/match.h"
#include "opt/legalize/expand.h"

/* n * multiplier >> shift equals n / divisor. */
typedef struct magic {
    uint64_t multiplier;
    unsigned shift;
} magic;

/* The least shift from `shift` on that serves all n up to `max`, which like the divisor has at most
 * 32 bits. The multiplier is rounded up, and n times that excess must stay below 2^shift. */
static magic find_magic(uint64_t divisor, uint64_t max, unsigned shift)
{
    for (; shift < 64; shift++) {
        uint64_t power = (uint64_t)1 << shift, multiplier = (power + divisor - 1) / divisor;
        if ((multiplier * divisor - power) * max < power)
            return (magic){multiplier, shift};
    }
    return (magic){UINT64_MAX, shift};
}

/* The general case needs a multiplier one bit wider than n, whose top bit is added by hand. */
static ir_value divide_by_wide_magic(ir_builder *b, ir_value n, uint64_t divisor)
{
    unsigned width = ir_width(ir_size(b->function, n)), bits = highest_bit(divisor) + 1;
    uint64_t rest = low_bits(bits) - divisor + 1, multiplier = 0;
    for (unsigned i = 0; i < width; i++) {
        bool fits = rest >= divisor - rest;
        multiplier = multiplier << 1 | fits;
        rest = 2 * rest - (fits ? divisor : 0);
    }
    ir_value high = ir_binary_imm(b, ir_op_umul_high, n, multiplier + 1);
    ir_value half = ir_binary_imm(b, ir_op_ushr, ir_binary(b, ir_op_isub, n, high), 1);
    return ir_binary_imm(b, ir_op_ushr, ir_binary(b, ir_op_iadd, half, high), bits - 1);
}

static ir_value divide_by_constant(ir_builder *b, ir_value n, uint64_t divisor)
{
    const ir_function *f = b->function;
    if (is_power_of_two(divisor))
        return ir_binary_imm(b, ir_op_ushr, n, lowest_bit(divisor));
    if (ir_size(f, n) == 8)
        return divide_by_wide_magic(b, n, divisor);
    uint64_t max = ir_max_of(f, n);
    magic m = find_magic(divisor, max, 0);
    /* The 24-bit vector multiply is four times as fast as the high one. */
    if (ir_is_likely_divergent(f, n) && (max | m.multiplier) < 1 << 24 &&
        max * m.multiplier <= UINT32_MAX && m.shift < 32)
        return ir_binary_imm(b, ir_op_ushr, ir_binary_imm(b, ir_op_imul, n, m.multiplier), m.shift);
    m = find_magic(divisor, max, 32);
    if (m.multiplier <= UINT32_MAX)
        return ir_binary_imm(b, ir_op_ushr, ir_binary_imm(b, ir_op_umul_high, n, m.multiplier),
                             m.shift - 32);
    if (divisor & 1)
        return divide_by_wide_magic(b, n, divisor);
    unsigned zeros = lowest_bit(divisor);
    return divide_by_constant(b, ir_binary_imm(b, ir_op_ushr, n, zeros), divisor >> zeros);
}

static ir_value remainder_of(ir_builder *b, ir_value n, ir_value d, ir_value quotient)
{
    return ir_binary(b, ir_op_isub, n, ir_binary(b, ir_op_imul, quotient, d));
}

static ir_value add_one_if(ir_builder *b, ir_value x, ir_value condition)
{
    return ir_binary(b, ir_op_iadd, x,
                     ir_convert(b, ir_op_zext, ir_size(b->function, x), condition));
}

static ir_value float_reciprocal(ir_builder *b, ir_value d)
{
    return ir_unary(b, ir_op_frcp, ir_convert(b, ir_op_u2f, 4, d));
}

/* (n + 1/2) / d is at least 1/2d away from a whole number. For n below 2^20 that is more than the
 * error of single precision. */
enum { MAX_SMALL_DIVIDEND = (1 << 20) - 1 };

static ir_value divide_small(ir_builder *b, ir_value n, ir_value d)
{
    ir_value reciprocal = float_reciprocal(b, d);
    ir_value centred =
        ir_binary(b, ir_op_fadd, ir_convert(b, ir_op_u2f, 4, n), ir_float(b, 4, 0.5));
    return ir_convert(b, ir_op_f2u, 4, ir_binary(b, ir_op_fmul, centred, reciprocal));
}

/* The quotient, or one less.
 *
 * z estimates 2^32 / d from below, so that its shortfall 2^32 - z d is just -z d. One Newton step
 * brings that under 2d, and one more unit to at most d. Correcting z rather than the quotient is
 * done once for each divisor, and in scalar registers if that is uniform. */
static ir_value estimate_word_quotient(ir_builder *b, ir_value n, ir_value d)
{
    ir_value scaled =
        ir_binary(b, ir_op_fmul, float_reciprocal(b, d), ir_float(b, 4, 0x1p32 - 0x1p10));
    ir_value z = ir_convert(b, ir_op_f2u, 4, scaled);
    ir_value minus_d = ir_binary(b, ir_op_isub, ir_u32(b, 0), d);
    ir_value shortfall = ir_binary(b, ir_op_imul, z, minus_d);
    z = ir_binary(b, ir_op_iadd, z, ir_binary(b, ir_op_umul_high, z, shortfall));
    shortfall = ir_binary(b, ir_op_imul, z, minus_d);
    z = add_one_if(b, z, ir_binary(b, ir_op_ult, d, shortfall));
    return ir_binary(b, ir_op_umul_high, n, z);
}

/* The quotient, or one less. A double reciprocal that is a little too small gives all but 17 bits
 * of it, and then the rest from what is left over. */
static ir_value estimate_wide_quotient(ir_builder *b, ir_value n, ir_value d)
{
    ir_value reciprocal =
        ir_binary(b, ir_op_fdiv, ir_float(b, 8, 1 - 0x1p-48), ir_convert(b, ir_op_u2f, 8, d));
    ir_value product = ir_binary(b, ir_op_fmul, ir_convert(b, ir_op_u2f, 8, n), reciprocal);
    ir_value most = ir_convert(b, ir_op_f2u, 8, product);
    product = ir_binary(b, ir_op_fmul, ir_convert(b, ir_op_u2f, 8, remainder_of(b, n, d, most)),
                        reciprocal);
    return ir_binary(b, ir_op_iadd, most,
                     ir_convert(b, ir_op_zext, 8, ir_convert(b, ir_op_f2u, 4, product)));
}

static ir_value divide_unsigned(ir_builder *b, bool wants_quotient, ir_value n, ir_value d)
{
    const ir_function *f = b->function;
    uint64_t divisor = 0;
    ir_match_const(f, d, &divisor);
    bool is_word = ir_size(f, n) == 4;
    if (divisor || (is_word && ir_max_of(f, n) <= MAX_SMALL_DIVIDEND)) {
        ir_value quotient = divisor ? divide_by_constant(b, n, divisor) : divide_small(b, n, d);
        return wants_quotient ? quotient : remainder_of(b, n, d, quotient);
    }
    ir_value estimate = is_word ? estimate_word_quotient(b, n, d) : estimate_wide_quotient(b, n, d);
    ir_value rest = remainder_of(b, n, d, estimate);
    if (wants_quotient)
        return add_one_if(b, estimate, ir_binary(b, ir_op_uge, rest, d));
    return ir_binary(b, ir_op_umin, rest, ir_binary(b, ir_op_isub, rest, d));
}

/* For a word and a positive divisor. Shifts round down, so negative quotients are corrected. */
static ir_value divide_signed_by_constant(ir_builder *b, ir_value n, uint64_t divisor)
{
    if (is_power_of_two(divisor)) {
        unsigned shift = lowest_bit(divisor);
        ir_value bias =
            ir_binary_imm(b, ir_op_ushr, shift == 1 ? n : opt_sign_of(b, n), 32 - shift);
        return ir_binary_imm(b, ir_op_sshr, ir_binary(b, ir_op_iadd, n, bias), shift);
    }
    magic m = find_magic(divisor, (uint64_t)1 << 31, 32);
    ir_value high = ir_binary_imm(b, ir_op_smul_high, n, m.multiplier);
    if (m.multiplier > INT32_MAX)
        high = ir_binary(b, ir_op_iadd, high, n);
    high = ir_binary_imm(b, ir_op_sshr, high, m.shift - 32);
    return ir_binary(b, ir_op_iadd, high, ir_binary_imm(b, ir_op_ushr, n, 31));
}

static ir_value divide_signed(ir_builder *b, bool wants_quotient, ir_value n, ir_value d)
{
    uint64_t divisor;
    if (ir_size(b->function, n) == 4 && ir_match_const(b->function, d, &divisor) && divisor > 1 &&
        divisor <= INT32_MAX) {
        ir_value quotient = divide_signed_by_constant(b, n, divisor);
        return wants_quotient ? quotient : remainder_of(b, n, d, quotient);
    }
    ir_value size_of_n = ir_unary(b, ir_op_iabs, n), size_of_d = ir_unary(b, ir_op_iabs, d);
    ir_value size = ir_binary(b, wants_quotient ? ir_op_udiv : ir_op_urem, size_of_n, size_of_d);
    return opt_apply_sign(b, size,
                          opt_sign_of(b, wants_quotient ? ir_binary(b, ir_op_xor, n, d) : n));
}

/* A remainder of the wrong sign moves by one divisor. */
static ir_value modulo(ir_builder *b, ir_value n, ir_value d)
{
    ir_value rest = divide_signed(b, false, n, d);
    ir_value is_wrong = ir_binary_imm(b, ir_op_slt, rest, 0);
    if (!ir_is_non_negative(b->function, d)) {
        ir_value differs = ir_binary_imm(b, ir_op_slt, ir_binary(b, ir_op_xor, rest, d), 0);
        is_wrong = ir_binary(b, ir_op_and, differs, ir_binary_imm(b, ir_op_ine, rest, 0));
    }
    return ir_ternary(b, ir_op_select, is_wrong, ir_binary(b, ir_op_iadd, rest, d), rest);
}

ir_value opt_expand_division(ir_builder *b, const ir_expr *e)
{
    ir_value n = e->src[0], d = e->src[1];
    bool is_signed = e->op != ir_op_udiv && e->op != ir_op_urem;
    bool fits_word = e->size == 8 && !is_signed &&
                     (ir_max_of(b->function, n) | ir_max_of(b->function, d)) <= UINT32_MAX;
    if (e->size < 4 || fits_word) {
        ir_op extension = is_signed ? ir_op_sext : ir_op_zext;
        n = ir_convert(b, extension, 4, n);
        d = ir_convert(b, extension, 4, d);
        return ir_convert(b, extension, e->size, ir_binary(b, e->op, n, d));
    }
    b->float_flags = IR_FLOAT_FLAGS;
    if (e->op == ir_op_smod)
        return modulo(b, n, d);
    bool wants_quotient = e->op == ir_op_udiv || e->op == ir_op_sdiv;
    return is_signed ? divide_signed(b, wants_quotient, n, d)
                     : divide_unsigned(b, wants_quotient, n, d);
}
