#include "ir/rules/rules.h"

ir_value ir_apply_rules(ir_builder *b, ir_expr *e)
{
    uint64_t bits;
    if (e->op == ir_op_select && ir_match_const(b->function, e->src[0], &bits))
        return e->src[bits ? 1 : 2];
    return IR_NONE;
}

unsigned ir_simplify_parts(ir_builder *b, const ir_value *parts, unsigned count, ir_value *simpler)
{
    (void)b;
    memcpy(simpler, parts, count * sizeof *parts);
    return count;
}
