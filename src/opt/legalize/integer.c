/* Integer operations that are too narrow, too wide, or have no instruction. */
#include "ir/evaluate.h"
#include "opt/legalize/expand.h"

ir_value opt_expand_by_words(ir_builder *b, const ir_expr *e, unsigned split_sources)
{
    ir_value parts[IR_MAX_SIZE];
    unsigned count = 0;
    for (unsigned byte = 0, size; byte < e->size; byte += size) {
        size = 1u << highest_bit(MIN(e->size - byte, 4));
        ir_value srcs[3];
        for (unsigned i = 0; i < e->src_count; i++)
            srcs[i] = split_sources >> i & 1 ? ir_extract(b, e->src[i], byte, size) : e->src[i];
        parts[count++] = ir_build(b, e->op, size, srcs, e->src_count, e->imm);
    }
    return ir_concat(b, parts, count);
}

static ir_value extend(ir_builder *b, const ir_expr *e)
{
    ir_value word = ir_convert(b, e->op, 4, e->src[0]);
    if (e->size < 4)
        return ir_extract(b, word, 0, e->size);
    return ir_pair(b, word, e->op == ir_op_sext ? opt_sign_of(b, word) : ir_u32(b, 0));
}

static ir_value dot_product(ir_builder *b, const ir_expr *e)
{
    ir_op first = e->op == ir_op_udot4x8 ? ir_op_zext : ir_op_sext;
    ir_op second = e->op == ir_op_sdot4x8 ? ir_op_sext : ir_op_zext;
    ir_value sum = e->src[2];
    for (unsigned byte = 0; byte < 4; byte++) {
        ir_value x = ir_convert(b, first, 4, ir_extract(b, e->src[0], byte, 1));
        ir_value y = ir_convert(b, second, 4, ir_extract(b, e->src[1], byte, 1));
        sum = ir_binary(b, ir_op_iadd, sum, ir_binary(b, ir_op_imul, x, y));
    }
    return sum;
}

static ir_value saturating_sum(ir_builder *b, const ir_expr *e)
{
    ir_value x = e->src[0], y = e->src[1];
    if (e->op == ir_op_uadd_sat)
        return ir_binary(b, ir_op_iadd, ir_binary(b, ir_op_umin, x, ir_unary(b, ir_op_not, y)), y);
    ir_value sum = ir_binary(b, ir_op_iadd, x, y);
    ir_value fell = ir_binary(b, ir_op_slt, sum, x);
    ir_value overflowed = ir_binary(b, ir_op_xor, fell, ir_binary_imm(b, ir_op_slt, y, 0));
    ir_value limit =
        ir_binary_imm(b, ir_op_xor, opt_sign_of(b, y), ir_identity(ir_op_smin, e->size));
    return ir_ternary(b, ir_op_select, overflowed, limit, sum);
}

/* Shifts the field to the top and back, or masks it. */
static ir_value bit_field(ir_builder *b, const ir_expr *e)
{
    unsigned width = ir_width(e->size);
    ir_value shifted =
        ir_binary(b, e->op == ir_op_ubfe ? ir_op_ushr : ir_op_sshr, e->src[0], e->src[1]);
    ir_value mask = ir_binary_imm(
        b, ir_op_iadd, ir_binary(b, ir_op_shl, ir_const(b, e->size, 1), e->src[2]), UINT64_MAX);
    ir_value field = ir_binary(b, ir_op_and, shifted, mask);
    if (e->op == ir_op_ubfe)
        return field;
    ir_value spare = ir_binary(b, ir_op_isub, ir_u32(b, width), e->src[2]);
    return ir_binary(b, ir_op_sshr, ir_binary(b, ir_op_shl, field, spare), spare);
}

/* How a narrow source becomes a word: zext, sext, or nop if the high bits do not matter. */
static ir_op extension_for(ir_op op)
{
    switch (op) {
    case ir_op_iadd:
    case ir_op_isub:
    case ir_op_shl:
    case ir_op_bit_reverse: return ir_op_nop;
    case ir_op_smul_high:
    case ir_op_iabs:
    case ir_op_smin:
    case ir_op_smax:
    case ir_op_sshr:
    case ir_op_slt:
    case ir_op_sge: return ir_op_sext;
    default: return ir_op_zext;
    }
}

static ir_value widen(ir_builder *b, const ir_expr *e)
{
    unsigned size = ir_size(b->function, e->src[0]), width = ir_width(size);
    ir_op extension = extension_for(e->op);
    ir_value srcs[2] = {IR_NONE, IR_NONE};
    for (unsigned i = 0; i < e->src_count; i++) {
        if (ir_size(b->function, e->src[i]) == 4) /* a shift count */
            srcs[i] = ir_binary_imm(b, ir_op_and, e->src[i], width - 1);
        else
            srcs[i] = extension == ir_op_nop ? ir_any_extend(b, e->src[i])
                                             : ir_convert(b, extension, 4, e->src[i]);
    }
    if (e->op == ir_op_umul_high || e->op == ir_op_smul_high)
        return ir_extract(b, ir_binary(b, ir_op_imul, srcs[0], srcs[1]), size, size);
    if (e->op == ir_op_clz)
        return ir_unary(b, ir_op_clz, ir_binary_imm(b, ir_op_shl, srcs[0], 32 - width));
    ir_value word =
        e->src_count == 1 ? ir_unary(b, e->op, srcs[0]) : ir_binary(b, e->op, srcs[0], srcs[1]);
    return e->size == size ? ir_extract(b, word, e->op == ir_op_bit_reverse ? 4 - size : 0, size)
                           : word;
}

static ir_value full_product(ir_builder *b, ir_value x, ir_value y)
{
    ir_value low = ir_binary(b, ir_op_imul, x, y);
    return ir_pair(b, low, ir_binary(b, ir_op_umul_high, x, y));
}

static ir_value low_product(ir_builder *b, ir_value x, ir_value y)
{
    ir_value x0 = opt_low_word(b, x), x1 = opt_high_word(b, x);
    ir_value y0 = opt_low_word(b, y), y1 = opt_high_word(b, y);
    ir_value low = ir_binary(b, ir_op_imul, x0, y0), high = ir_binary(b, ir_op_umul_high, x0, y0);
    high = ir_binary(b, ir_op_iadd, high, ir_binary(b, ir_op_imul, x0, y1));
    return ir_pair(b, low, ir_binary(b, ir_op_iadd, high, ir_binary(b, ir_op_imul, x1, y0)));
}

static ir_value add_word(ir_builder *b, ir_value wide, ir_value word)
{
    return ir_binary(b, ir_op_iadd, wide, ir_pair(b, word, ir_u32(b, 0)));
}

static ir_value high_product(ir_builder *b, const ir_expr *e)
{
    ir_value x = e->src[0], x0 = opt_low_word(b, x), x1 = opt_high_word(b, x);
    ir_value y = e->src[1], y0 = opt_low_word(b, y), y1 = opt_high_word(b, y);
    ir_value carry = ir_binary(b, ir_op_umul_high, x0, y0);
    ir_value first = add_word(b, full_product(b, x1, y0), carry);
    ir_value second = full_product(b, x0, y1);
    second = add_word(b, second, opt_low_word(b, first));
    ir_value high = full_product(b, x1, y1);
    high = add_word(b, high, opt_high_word(b, first));
    high = add_word(b, high, opt_high_word(b, second));
    if (e->op == ir_op_umul_high)
        return high;
    high = ir_binary(b, ir_op_isub, high, ir_binary(b, ir_op_and, opt_sign_of(b, x), y));
    return ir_binary(b, ir_op_isub, high, ir_binary(b, ir_op_and, opt_sign_of(b, y), x));
}

/* A word without a set bit counts -1, which stays -1 under the `or` and loses the minimum. */
static ir_value count_zeros(ir_builder *b, ir_op op, ir_value near, ir_value far)
{
    ir_value in_near = ir_unary(b, op, near);
    return ir_binary(b, ir_op_umin, in_near, ir_binary_imm(b, ir_op_or, ir_unary(b, op, far), 32));
}

static ir_value on_bits_of_pair(ir_builder *b, ir_op op, ir_value x)
{
    ir_value low = opt_low_word(b, x), high = opt_high_word(b, x);
    if (op == ir_op_ctz || op == ir_op_clz)
        return op == ir_op_ctz ? count_zeros(b, op, low, high) : count_zeros(b, op, high, low);
    low = ir_unary(b, op, low);
    high = ir_unary(b, op, high);
    return op == ir_op_bit_count ? ir_binary(b, ir_op_iadd, low, high) : ir_pair(b, high, low);
}

static ir_value split(ir_builder *b, const ir_expr *e)
{
    ir_value x = e->src[0], y = e->src[1];
    switch (e->op) {
    case ir_op_imul: return low_product(b, x, y);
    case ir_op_umul_high:
    case ir_op_smul_high: return high_product(b, e);
    case ir_op_iabs: return opt_apply_sign(b, x, opt_sign_of(b, x));
    case ir_op_umin: return ir_ternary(b, ir_op_select, ir_binary(b, ir_op_ult, x, y), x, y);
    case ir_op_umax: return ir_ternary(b, ir_op_select, ir_binary(b, ir_op_ult, x, y), y, x);
    case ir_op_smin: return ir_ternary(b, ir_op_select, ir_binary(b, ir_op_slt, x, y), x, y);
    case ir_op_smax: return ir_ternary(b, ir_op_select, ir_binary(b, ir_op_slt, x, y), y, x);
    case ir_op_bit_reverse:
    case ir_op_bit_count:
    case ir_op_ctz:
    case ir_op_clz: return on_bits_of_pair(b, e->op, x);
    default: return opt_expand_by_words(b, e, ~0u);
    }
}

ir_value opt_expand_integer(ir_builder *b, const ir_expr *e)
{
    switch (e->op) {
    case ir_op_zext:
    case ir_op_sext: return extend(b, e);
    case ir_op_select: return opt_expand_by_words(b, e, ~1u);
    case ir_op_udot4x8:
    case ir_op_sdot4x8:
    case ir_op_sudot4x8: return dot_product(b, e);
    case ir_op_uadd_sat:
    case ir_op_sadd_sat: return saturating_sum(b, e);
    case ir_op_ubfe:
    case ir_op_sbfe: return bit_field(b, e);
    case ir_op_bit_select: {
        ir_value changes = ir_binary(b, ir_op_xor, e->src[1], e->src[2]);
        return ir_binary(b, ir_op_xor, ir_binary(b, ir_op_and, changes, e->src[0]), e->src[2]);
    }
    default: return ir_size(b->function, e->src[0]) == 8 ? split(b, e) : widen(b, e);
    }
}
