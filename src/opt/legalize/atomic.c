/* Atomics that the memory system lacks, as loops of compare-and-exchange. */
#include "ir/evaluate.h"
#include "opt/legalize/expand.h"

/* What is exchanged: the value itself or, if that is narrow, the word that holds it. */
typedef struct cell {
    ir_value base, offset;
    ir_value shift; /* of a narrow value in its word */
    ir_imm imm;
    unsigned size;
} cell;

static cell find_cell(ir_builder *b, const ir_expr *e)
{
    cell c = {e->src[0], e->src[1], IR_NONE, e->imm, MAX(e->size, 4)};
    if (e->size >= 4)
        return c;
    ir_value address = ir_binary_imm(b, ir_op_iadd, c.offset, c.imm.memory.offset);
    if (c.imm.memory.space == IR_SPACE_GLOBAL) {
        address = ir_binary(b, ir_op_iadd, c.base, ir_convert(b, ir_op_zext, 8, address));
        c.base = ir_binary_imm(b, ir_op_and, address, ~(uint64_t)3);
        c.offset = ir_u32(b, 0);
    } else {
        c.offset = ir_binary_imm(b, ir_op_and, address, ~(uint64_t)3);
    }
    c.shift =
        ir_binary_imm(b, ir_op_shl, ir_binary_imm(b, ir_op_and, opt_low_word(b, address), 3), 3);
    c.imm.memory.offset = 0;
    c.imm.memory.align = 4;
    return c;
}

static ir_value updated(ir_builder *b, const ir_expr *e, ir_value old)
{
    switch (e->imm.memory.atomic_op) {
    case IR_ATOMIC_EXCHANGE: return e->src[2];
    case IR_ATOMIC_COMPARE_EXCHANGE:
        return ir_ternary(b, ir_op_select, ir_binary(b, ir_op_ieq, old, e->src[3]), e->src[2], old);
    default: return ir_binary(b, ir_atomic_arithmetic(e->imm.memory.atomic_op), old, e->src[2]);
    }
}

ir_value opt_expand_atomic(ir_builder *b, const ir_expr *e)
{
    cell c = find_cell(b, e);
    ir_imm load = c.imm, exchange = c.imm;
    load.memory.atomic_op = 0;
    load.memory.access |= IR_ACCESS_VOLATILE;
    exchange.memory.atomic_op = IR_ATOMIC_COMPARE_EXCHANGE;
    ir_value first = ir_build(b, ir_op_load, c.size, (ir_value[]){c.base, c.offset}, 2, load);

    b->float_flags = IR_FLOAT_FLAGS;
    ir_value loop = ir_begin_loop(b), expected = ir_loop_phi(b, first), old = expected;
    if (c.shift)
        old = ir_extract(b, ir_binary(b, ir_op_ushr, expected, c.shift), 0, e->size);
    ir_value wanted = updated(b, e, old);
    if (c.shift) {
        ir_value changes = ir_convert(b, ir_op_zext, 4, ir_binary(b, ir_op_xor, old, wanted));
        wanted = ir_binary(b, ir_op_xor, expected, ir_binary(b, ir_op_shl, changes, c.shift));
    }
    ir_value found = ir_build(b, ir_op_atomic, c.size,
                              (ir_value[]){c.base, c.offset, wanted, expected}, 4, exchange);
    ir_begin_if(b, ir_binary(b, ir_op_ieq, found, expected));
    ir_break(b, loop);
    ir_end(b);
    ir_set_back_edge(b, expected, found);
    ir_end(b);
    return old;
}
