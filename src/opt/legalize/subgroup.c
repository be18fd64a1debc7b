/* Operations across lanes on values that are not words. */
#include "opt/legalize/expand.h"

static ir_value with_source(ir_builder *b, const ir_expr *e, ir_value word)
{
    return ir_build(b, e->op, 4, (ir_value[]){word, e->src[1]}, e->src_count, e->imm);
}

/* How many of the mask's bits belong to lanes that the operation covers. */
static ir_value count_covered(ir_builder *b, const ir_expr *e, ir_value mask)
{
    unsigned cluster = e->imm.reduce.cluster, wave_size = b->function->target.wave_size;
    if (e->op != ir_op_reduce)
        return ir_unary(b, ir_op_count_below, mask);
    if (wave_size == 32)
        mask = opt_low_word(b, mask);
    if (cluster == wave_size)
        return ir_unary(b, ir_op_bit_count, mask);
    ir_value lane = ir_build(b, ir_op_lane_id, 4, NULL, 0, (ir_imm){0});
    mask = opt_low_word(
        b, ir_binary(b, ir_op_ushr, mask, ir_binary_imm(b, ir_op_and, lane, ~(cluster - 1))));
    return ir_unary(b, ir_op_bit_count, ir_binary_imm(b, ir_op_and, mask, low_bits(cluster)));
}

/* Counts the lanes that are true, or for `and` those that are false. */
static ir_value combine_booleans(ir_builder *b, const ir_expr *e)
{
    ir_op op = e->imm.reduce.op;
    ir_value counted = op == ir_op_and ? ir_unary(b, ir_op_not, e->src[0]) : e->src[0], found;
    if (e->op == ir_op_reduce && e->imm.reduce.cluster == b->function->target.wave_size &&
        op != ir_op_xor) {
        found = ir_unary(b, ir_op_any, counted);
    } else {
        ir_value count = count_covered(b, e, ir_unary(b, ir_op_ballot, counted));
        found = ir_binary_imm(b, ir_op_ine,
                              op == ir_op_xor ? ir_binary_imm(b, ir_op_and, count, 1) : count, 0);
    }
    ir_value result = op == ir_op_and ? ir_unary(b, ir_op_not, found) : found;
    return e->op == ir_op_inclusive_scan ? ir_binary(b, op, result, e->src[0]) : result;
}

static ir_value combine_narrow(ir_builder *b, const ir_expr *e)
{
    ir_op op = e->imm.reduce.op;
    if (ir_op_table[op].properties & IR_IS_FLOAT)
        return ir_convert(b, ir_op_f2f, 2,
                          with_source(b, e, ir_convert(b, ir_op_f2f, 4, e->src[0])));
    if (op < ir_op_umin || op > ir_op_smax)
        return ir_extract(b, with_source(b, e, ir_any_extend(b, e->src[0])), 0, e->size);
    /* At the top of a word, the order and the identity are both those of the word. */
    unsigned spare = 4 - e->size;
    ir_value raised = ir_binary_imm(b, ir_op_shl, ir_any_extend(b, e->src[0]), spare * 8);
    return ir_extract(b, with_source(b, e, raised), spare, e->size);
}

ir_value opt_expand_subgroup(ir_builder *b, const ir_expr *e)
{
    if (e->op == ir_op_reduce || e->op == ir_op_inclusive_scan || e->op == ir_op_exclusive_scan)
        return e->size == IR_BOOL ? combine_booleans(b, e) : combine_narrow(b, e);
    if (e->size == IR_BOOL)
        return ir_binary_imm(b, ir_op_ine,
                             with_source(b, e, ir_convert(b, ir_op_zext, 4, e->src[0])), 0);
    if (e->size <= 2)
        return ir_extract(b, with_source(b, e, ir_any_extend(b, e->src[0])), 0, e->size);
    return opt_expand_by_words(b, e, 1);
}
