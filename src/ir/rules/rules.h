/* The rewrite rules that the builder tries on every instruction.
 *
 * A rule returns an equal value, built through the builder so that it folds in turn, or IR_NONE. It
 * sees no use counts, so it must pay even if what it looks through stays alive. Rules only move
 * towards one normal form, and none undoes an expansion of the legaliser. By the time they run,
 * constants are folded and the constant of a commutative operation is its second source. */
#ifndef WAVEC_IR_RULES_RULES_H
#define WAVEC_IR_RULES_RULES_H

#include "ir/builder.h"

/* May instead improve the expression in place, and return IR_NONE. */
ir_value ir_apply_rules(ir_builder *b, ir_expr *e);

/* Writes parts with the same concatenation to `simpler`, and returns how many. */
unsigned ir_simplify_parts(ir_builder *b, const ir_value *parts, unsigned count, ir_value *simpler);

#endif
