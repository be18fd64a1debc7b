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
typedef ir_value ir_rule(ir_builder *b, ir_expr *e);

/* By operation; null where there is none. */
extern ir_rule *const ir_rules[IR_OP_COUNT];

/* For any operation whose first source is a select. */
ir_rule ir_rule_into_select;

/* Writes parts with the same concatenation to `simpler`, and returns how many. */
unsigned ir_simplify_parts(ir_builder *b, const ir_value *parts, unsigned count, ir_value *simpler);

#endif
