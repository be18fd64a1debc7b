/* The expansions of the legaliser. Each builds an equal value from other operations, which need not
 * be selectable themselves: they come back to the legaliser in turn. */
#ifndef WAVEC_OPT_LEGALIZE_EXPAND_H
#define WAVEC_OPT_LEGALIZE_EXPAND_H

#include "ir/builder.h"

ir_value opt_expand_integer(ir_builder *b, const ir_expr *e);
ir_value opt_expand_division(ir_builder *b, const ir_expr *e);
ir_value opt_expand_float(ir_builder *b, const ir_expr *e);
ir_value opt_expand_conversion(ir_builder *b, const ir_expr *e);
ir_value opt_expand_subgroup(ir_builder *b, const ir_expr *e);
ir_value opt_expand_atomic(ir_builder *b, const ir_expr *e);

/* Does an operation one word at a time. Only the sources in the mask are split. */
ir_value opt_expand_by_words(ir_builder *b, const ir_expr *e, unsigned split_sources);

static inline ir_value opt_low_word(ir_builder *b, ir_value x)
{
    return ir_extract(b, x, 0, 4);
}

static inline ir_value opt_high_word(ir_builder *b, ir_value x)
{
    return ir_extract(b, x, 4, 4);
}

/* x, or -x where `sign` is all ones. */
static inline ir_value opt_apply_sign(ir_builder *b, ir_value x, ir_value sign)
{
    return ir_binary(b, ir_op_isub, ir_binary(b, ir_op_xor, x, sign), sign);
}

/* All ones if x is negative, and otherwise zero. */
static inline ir_value opt_sign_of(ir_builder *b, ir_value x)
{
    return ir_binary_imm(b, ir_op_sshr, x, ir_width(ir_size(b->function, x)) - 1);
}

#endif
