/* What the files of rules share: patterns, and each family's entry points. */
#ifndef WAVEC_IR_RULES_MATCH_H
#define WAVEC_IR_RULES_MATCH_H

#include "ir/facts.h"
#include "ir/rules/rules.h"

static inline bool ir_is_const(const ir_function *f, ir_value value, uint64_t bits)
{
    return ir_is(f, value, ir_op_const) && ir_def(f, value)->imm.bits == bits;
}

/* value = op(x) */
static inline bool ir_match_unary(const ir_function *f, ir_value value, ir_op op, ir_value *x)
{
    if (!ir_is(f, value, op))
        return false;
    *x = ir_src(f, value, 0);
    return true;
}

/* value = op(x, c) */
static inline bool ir_match_imm(const ir_function *f, ir_value value, ir_op op, ir_value *x,
                                uint64_t *c)
{
    return ir_is(f, value, op) && ir_match_const(f, ir_src(f, value, 1), c) &&
           ir_match_unary(f, value, op, x);
}

/* value = x + c, which an `or` of bits that x lacks is too. */
static inline bool ir_match_sum(const ir_function *f, ir_value value, ir_value *x, uint64_t *c)
{
    if (ir_match_imm(f, value, ir_op_iadd, x, c))
        return true;
    return ir_match_imm(f, value, ir_op_or, x, c) && ir_size(f, value) <= 4 &&
           !(ir_bounds_of(f, *x).mask & *c);
}

/* Of a value that ir_match_sum accepts. */
static inline bool ir_sum_cannot_wrap(const ir_function *f, ir_value sum)
{
    return ir_is(f, sum, ir_op_or) || ir_def(f, sum)->flags & IR_NO_WRAP;
}

/* value = the 64-bit zero extension of the word x */
static inline bool ir_match_widened(const ir_function *f, ir_value value, ir_value *x)
{
    bool is_widened = ir_is(f, value, ir_op_zext) ||
                      (ir_is(f, value, ir_op_concat) && ir_def(f, value)->src_count == 2 &&
                       ir_is_const(f, ir_src(f, value, 1), 0));
    if (!is_widened || ir_size(f, value) != 8 || ir_size(f, ir_src(f, value, 0)) != 4)
        return false;
    *x = ir_src(f, value, 0);
    return true;
}

static inline uint64_t ir_all_ones(unsigned size)
{
    return low_bits(ir_width(size));
}

/* The greatest unsigned value that an integer of any size may have. */
static inline uint64_t ir_max_of(const ir_function *f, ir_value value)
{
    uint64_t bits = UINT64_MAX;
    if (ir_size(f, value) <= 4 || ir_match_widened(f, value, &value))
        return ir_bounds_of(f, value).max;
    ir_match_const(f, value, &bits);
    return bits;
}

static inline bool ir_is_non_negative(const ir_function *f, ir_value value)
{
    return ir_max_of(f, value) <= ir_all_ones(ir_size(f, value)) >> 1;
}

/* Zero for anything but an integer comparison. */
static inline ir_op ir_opposite_comparison(ir_op op)
{
    static const uint8_t opposite[IR_OP_COUNT] = {
        [ir_op_ieq] = ir_op_ine, [ir_op_ine] = ir_op_ieq, [ir_op_ult] = ir_op_uge,
        [ir_op_uge] = ir_op_ult, [ir_op_slt] = ir_op_sge, [ir_op_sge] = ir_op_slt,
    };
    return opposite[op];
}

ir_rule ir_rule_extract, ir_rule_zext, ir_rule_sext;
ir_rule ir_rule_iadd, ir_rule_isub, ir_rule_imul, ir_rule_mul_high, ir_rule_divide, ir_rule_min_max,
    ir_rule_iabs;
ir_rule ir_rule_and, ir_rule_or, ir_rule_xor, ir_rule_not, ir_rule_shift, ir_rule_bit_field,
    ir_rule_bit_select;
ir_rule ir_rule_equality, ir_rule_order, ir_rule_select;
ir_rule ir_rule_fadd, ir_rule_fmul, ir_rule_ffma, ir_rule_sign, ir_rule_fmin_fmax, ir_rule_function,
    ir_rule_float_compare, ir_rule_conversion;
ir_rule ir_rule_access, ir_rule_subgroup;

/* scaled * factor, if the value has a constant term or factor that the product can absorb. */
ir_value ir_rule_scale(ir_builder *b, ir_value scaled, uint64_t factor);

#endif
