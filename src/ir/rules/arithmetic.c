/* Rules for integer arithmetic.
 *
 * Constant terms move outwards through sums and products. Unrolled iterations then share all of an
 * address but its constant, and that ends up in the access itself. */
#include "ir/rules/match.h"

static ir_value plus(ir_builder *b, ir_value x, uint64_t c)
{
    return ir_binary_imm(b, ir_op_iadd, x, c);
}

static ir_value times(ir_builder *b, ir_value x, uint64_t c)
{
    return ir_binary_imm(b, ir_op_imul, x, c);
}

/* Takes the constant term off a value, and returns it. */
static uint64_t take_term(const ir_function *f, ir_value *value)
{
    ir_value x;
    uint64_t c;
    if (!ir_match_imm(f, *value, ir_op_iadd, &x, &c))
        return 0;
    *value = x;
    return c;
}

/* Takes the constant factor off a value, and returns it. */
static uint64_t take_factor(const ir_function *f, ir_value *value)
{
    uint64_t c;
    if (ir_match_imm(f, *value, ir_op_shl, value, &c))
        return (uint64_t)1 << c % ir_width(ir_size(f, *value));
    bool is_product = ir_match_imm(f, *value, ir_op_imul, value, &c) ||
                      ir_match_imm(f, *value, ir_op_umul24, value, &c);
    return is_product ? c : 1;
}

/* x + (y - x)  =>  y    x + (0 - y)  =>  x - y */
static ir_value add_difference(ir_builder *b, ir_value x, ir_value difference)
{
    const ir_function *f = b->function;
    if (!ir_is(f, difference, ir_op_isub))
        return IR_NONE;
    ir_value minuend = ir_src(f, difference, 0), subtrahend = ir_src(f, difference, 1);
    if (subtrahend == x)
        return minuend;
    return ir_is_const(f, minuend, 0) ? ir_binary(b, ir_op_isub, x, subtrahend) : IR_NONE;
}

/* x + dot(p, q, 0)  =>  dot(p, q, x)   where that is an instruction */
static ir_value accumulate_dot(ir_builder *b, ir_value x, ir_value dot)
{
    const ir_function *f = b->function;
    ir_op op = ir_def(f, dot)->op;
    if (op < ir_op_udot4x8 || op > ir_op_sudot4x8 || !ir_is_const(f, ir_src(f, dot, 2), 0))
        return IR_NONE;
    return ir_ternary(b, op, ir_src(f, dot, 0), ir_src(f, dot, 1), x);
}

static ir_value add_constant(ir_builder *b, ir_value sum, uint64_t c)
{
    const ir_function *f = b->function;
    ir_value x;
    uint64_t term;
    if (!c)
        return sum;
    /* (x + j) + k  =>  x + (j + k) */
    if (ir_match_sum(f, sum, &x, &term))
        return plus(b, x, term + c);
    /* (j - x) + k  =>  (j + k) - x */
    if (ir_match_unary(f, sum, ir_op_isub, &x) && ir_match_const(f, x, &term))
        return ir_binary(b, ir_op_isub, ir_const(b, ir_size(f, x), term + c), ir_src(f, sum, 1));
    return IR_NONE;
}

ir_value ir_rule_iadd(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1];
    uint64_t c;
    if (ir_match_const(f, y, &c))
        return add_constant(b, x, c);
    /* (x + j) + (y + k)  =>  (x + y) + (j + k) */
    c = take_term(f, &x) + take_term(f, &y);
    if (x != e->src[0] || y != e->src[1])
        return plus(b, ir_binary(b, ir_op_iadd, x, y), c);
    for (unsigned i = 0; i < 2; i++) {
        ir_value value = add_difference(b, e->src[i], e->src[!i]);
        value = value ? value : accumulate_dot(b, e->src[i], e->src[!i]);
        if (value)
            return value;
    }
    /* x * j + x * k  =>  x * (j + k)   if that needs only a shift */
    c = take_factor(f, &x) + take_factor(f, &y);
    return x == y && is_power_of_two(c) ? times(b, x, c) : IR_NONE;
}

ir_value ir_rule_isub(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], z;
    uint64_t c, mask;
    if (ir_match_const(f, y, &c))
        return plus(b, x, -c);
    if (x == y)
        return ir_const(b, e->size, 0);
    /* (x + j) - (y + k)  =>  (x - y) + (j - k) */
    c = take_term(f, &x) - take_term(f, &y);
    if (x != e->src[0] || y != e->src[1])
        return plus(b, ir_binary(b, ir_op_isub, x, y), c);
    /* (y + z) - y  =>  z */
    if (ir_match_unary(f, x, ir_op_iadd, &z) && (z == y || ir_src(f, x, 1) == y))
        return z == y ? ir_src(f, x, 1) : z;
    /* x - (x - z)  =>  z    x - (0 - z)  =>  x + z */
    if (ir_match_unary(f, y, ir_op_isub, &z) && (z == x || ir_is_const(f, z, 0)))
        return z == x ? ir_src(f, y, 1) : ir_binary(b, ir_op_iadd, x, ir_src(f, y, 1));
    /* x - (x & mask)  =>  x & ~mask */
    if (ir_match_imm(f, y, ir_op_and, &z, &mask) && z == x)
        return ir_binary_imm(b, ir_op_and, x, ~mask);
    return IR_NONE;
}

static bool fits_24_bits(const ir_function *f, ir_value value)
{
    return ir_max_of(f, value) < 1 << 24;
}

ir_value ir_rule_scale(ir_builder *b, ir_value scaled, uint64_t factor)
{
    const ir_function *f = b->function;
    ir_value x, sum;
    uint64_t c, shift;
    /* (x + c) * k  =>  x * k + c * k */
    if (ir_match_sum(f, scaled, &x, &c))
        return plus(b, times(b, x, factor), c * factor);
    /* ((x + c) >> n) * k  =>  (x >> n) * k + (c >> n) * k   if 2^n divides c and k, as a carry out
     * of the sum is then shifted out of the product again */
    if (ir_match_imm(f, scaled, ir_op_ushr, &sum, &shift) && ir_match_sum(f, sum, &x, &c) &&
        shift < 32 && !((c | factor) & low_bits(shift)))
        return plus(b, times(b, ir_binary_imm(b, ir_op_ushr, x, shift), factor),
                    (c >> shift) * factor);
    /* (x * c) * k  =>  x * (c * k)   unless that trades a vector shift for a slow multiply */
    x = scaled;
    c = take_factor(f, &x) * factor;
    bool is_slower = is_power_of_two(factor) && !is_power_of_two(c) &&
                     ir_is_likely_divergent(f, x) && !(fits_24_bits(f, x) && c < 1 << 24);
    return x == scaled || is_slower ? IR_NONE : times(b, x, c);
}

/* (x + c) * y  =>  x * y + y * c   if x * y is at hand and y is uniform, as in unrolled rows */
static ir_value step_product(ir_builder *b, ir_value sum, ir_value y)
{
    const ir_function *f = b->function;
    ir_value x;
    uint64_t c;
    if (!ir_match_sum(f, sum, &x, &c) || ir_is_likely_divergent(f, y) ||
        !ir_is_likely_divergent(f, x))
        return IR_NONE;
    ir_value product = ir_find_binary(b, ir_op_imul, x, y);
    return product ? ir_binary(b, ir_op_iadd, product, times(b, y, c)) : IR_NONE;
}

/* x * (c ? 1 : 0)  =>  c ? x : 0 */
static ir_value mask_product(ir_builder *b, ir_value x, ir_value y)
{
    const ir_function *f = b->function;
    if (!ir_is(f, y, ir_op_select) || !ir_is_const(f, ir_src(f, y, 1), 1) ||
        !ir_is_const(f, ir_src(f, y, 2), 0))
        return IR_NONE;
    return ir_ternary(b, ir_op_select, ir_src(f, y, 0), x, ir_src(f, y, 2));
}

ir_value ir_rule_imul(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], value = IR_NONE;
    uint64_t c;
    if (ir_match_const(f, y, &c)) {
        if (!c)
            return y;
        if (is_power_of_two(c))
            return ir_binary_imm(b, ir_op_shl, x, lowest_bit(c));
        if (c == ir_all_ones(e->size))
            return ir_binary(b, ir_op_isub, ir_const(b, e->size, 0), x);
        value = ir_rule_scale(b, x, c);
    } else {
        for (unsigned i = 0; i < 2 && !value; i++) {
            value = mask_product(b, e->src[i], e->src[!i]);
            value = value ? value : step_product(b, e->src[i], e->src[!i]);
        }
    }
    if (!value && e->size == 4 && fits_24_bits(f, x) && fits_24_bits(f, y))
        e->op = ir_op_umul24;
    return value;
}

/* umul_high(x, 2^n)  =>  x >> (width - n) */
ir_value ir_rule_mul_high(ir_builder *b, ir_expr *e)
{
    uint64_t c;
    if (!ir_match_const(b->function, e->src[1], &c) || (c & (c - 1)))
        return IR_NONE;
    if (c <= 1)
        return ir_const(b, e->size, 0);
    return ir_binary_imm(b, ir_op_ushr, e->src[0], ir_width(e->size) - lowest_bit(c));
}

ir_value ir_rule_divide(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1];
    bool wants_quotient = e->op == ir_op_udiv || e->op == ir_op_sdiv;
    bool is_signed = e->op != ir_op_udiv && e->op != ir_op_urem;
    uint64_t c = 0;
    ir_match_const(f, y, &c);
    if (ir_is_const(f, x, 0))
        return x;
    if (is_signed && c != 1) {
        /* The remainder that takes the sign of 2^n is the low bits. */
        bool is_mask = e->op == ir_op_smod && is_power_of_two(c);
        if (!ir_is_non_negative(f, y) || !(is_mask || ir_is_non_negative(f, x)))
            return IR_NONE;
        return ir_binary(b, wants_quotient ? ir_op_udiv : ir_op_urem, x, y);
    }
    if (is_power_of_two(c))
        return wants_quotient ? ir_binary_imm(b, ir_op_ushr, x, lowest_bit(c))
                              : ir_binary_imm(b, ir_op_and, x, c - 1);
    if (ir_max_of(f, x) < c)
        return wants_quotient ? ir_const(b, e->size, 0) : x;
    /* x / (1 << n)  =>  x >> n    x % (1 << n)  =>  x & ((1 << n) - 1) */
    if (ir_is(f, y, ir_op_shl) && ir_is_const(f, ir_src(f, y, 0), 1))
        return wants_quotient ? ir_binary(b, ir_op_ushr, x, ir_src(f, y, 1))
                              : ir_binary(b, ir_op_and, x, plus(b, y, UINT64_MAX));
    return IR_NONE;
}

ir_value ir_rule_min_max(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], z;
    bool is_min = e->op == ir_op_umin || e->op == ir_op_smin;
    uint64_t c, inner;
    if (x == y)
        return x;
    if (!ir_match_const(f, y, &c))
        return IR_NONE;
    /* min(min(z, j), k)  =>  min(z, min(j, k)) */
    if (ir_match_imm(f, x, e->op, &z, &inner))
        return ir_binary(b, e->op, z, ir_binary(b, e->op, ir_src(f, x, 1), y));
    if ((e->op == ir_op_smin || e->op == ir_op_smax) &&
        !(ir_is_non_negative(f, x) && ir_is_non_negative(f, y)))
        return IR_NONE;
    if (ir_max_of(f, x) <= c)
        return is_min ? x : y;
    return c ? IR_NONE : is_min ? y : x;
}

ir_value ir_rule_iabs(ir_builder *b, ir_expr *e)
{
    ir_value x = e->src[0];
    return ir_is_non_negative(b->function, x) || ir_is(b->function, x, ir_op_iabs) ? x : IR_NONE;
}
