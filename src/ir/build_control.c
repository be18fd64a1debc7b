/* Building constructs and phis. While a construct is open, its `end` field counts the edges that
 * have arrived so far. */
#include "ir/append.h"
#include "ir/facts.h"

static uint32_t *edges_so_far(const ir_builder *b, ir_value opener)
{
    return &ir_def(b->function, opener)->imm.construct.end;
}

static ir_value append_control(ir_builder *b, ir_op op, ir_value condition, ir_value opener)
{
    ir_inst inst = {.op = op, .src_count = op == ir_op_if, .line = b->line};
    inst.imm.opener = opener;
    b->last_control = ir_append_padded(b->function, &inst, (ir_value[IR_USUAL_SOURCES]){condition});
    return b->last_control;
}

static ir_value begin(ir_builder *b, ir_op op, ir_value condition)
{
    ir_value opener = append_control(b, op, condition, IR_NONE);
    ARRAY_PUSH(b->arena, &b->open, opener);
    return opener;
}

ir_value ir_begin_if(ir_builder *b, ir_value condition)
{
    return begin(b, ir_op_if, condition);
}

ir_value ir_begin_block(ir_builder *b)
{
    return begin(b, ir_op_block, IR_NONE);
}

ir_value ir_begin_loop(ir_builder *b)
{
    return begin(b, ir_op_loop, IR_NONE);
}

void ir_begin_else(ir_builder *b)
{
    ir_value opener = ARRAY_LAST(&b->open);
    ir_value middle = append_control(b, ir_op_else, IR_NONE, opener);
    ir_def(b->function, opener)->imm.construct.middle = middle;
    *edges_so_far(b, opener) += b->reachable;
    ir_table_forget(&b->values, opener);
    b->reachable = true;
}

void ir_break(ir_builder *b, ir_value opener)
{
    append_control(b, ir_op_break, IR_NONE, opener);
    ++*edges_so_far(b, opener);
    b->reachable = false;
}

/* A loop that never goes round is a block, though its phis must wait for the next rewrite. */
static void settle_loop(ir_builder *b, ir_value loop)
{
    ir_function *f = b->function;
    if (b->reachable)
        return;
    IR_EACH_PHI (phi, f, loop)
        ir_set_back_edge(b, phi, phi);
    if (!ir_next_phi(f, loop)) {
        ir_def(f, loop)->op = ir_op_block;
        f->may_have[ir_op_block] = true;
    }
}

/* A break straight before the end of its block is a fall-through. */
static void drop_last_break(ir_builder *b, ir_value block)
{
    ir_inst *last = ir_def(b->function, b->last_control);
    if (last->op == ir_op_break && last->imm.opener == block) {
        *last = (ir_inst){.op = ir_op_nop};
        --*edges_so_far(b, block);
        b->reachable = true;
    }
}

unsigned ir_end(ir_builder *b)
{
    ir_function *f = b->function;
    ir_value opener = ARRAY_LAST(&b->open);
    if (ir_is(f, opener, ir_op_if) && !ir_def(f, opener)->imm.construct.middle)
        ir_begin_else(b);
    b->open.count--;
    if (ir_is(f, opener, ir_op_loop))
        settle_loop(b, opener);
    if (ir_is(f, opener, ir_op_block)) {
        drop_last_break(b, opener);
        if (!*edges_so_far(b, opener)) {
            *ir_def(f, opener) = (ir_inst){.op = ir_op_nop};
            return b->reachable;
        }
    }
    unsigned edges = *edges_so_far(b, opener) + (b->reachable && !ir_is(f, opener, ir_op_loop));
    ir_value end = append_control(b, ir_op_end, IR_NONE, opener);
    ir_def(f, opener)->imm.construct.end = end;
    ir_table_forget(&b->values, opener);
    b->reachable = edges;
    return edges;
}

/* The value that a phi can be replaced with, if any. Undefs agree with whatever is available on
 * their edges too. */
static ir_value sole_source(const ir_builder *b, const ir_value *srcs, unsigned count)
{
    const ir_function *f = b->function;
    ir_value sole = IR_NONE;
    bool has_undef = false;
    for (unsigned i = 0; i < count; i++) {
        if (ir_is(f, srcs[i], ir_op_undef))
            has_undef = true;
        else if (sole && sole != srcs[i])
            return IR_NONE;
        else
            sole = srcs[i];
    }
    if (!sole || !has_undef)
        return srcs[0];
    bool is_available =
        ir_is(f, sole, ir_op_const) || sole < ir_def(f, b->last_control)->imm.opener;
    return is_available ? sole : IR_NONE;
}

static ir_value append_phi(ir_builder *b, const ir_value *srcs, unsigned count)
{
    ir_function *f = b->function;
    ir_inst inst = {
        .op = ir_op_phi, .size = ir_size(f, srcs[0]), .src_count = count, .line = b->line};
    ir_value phi = ir_append(f, &inst, srcs);
    ir_derive_facts(f, phi);
    return phi;
}

ir_value ir_phi(ir_builder *b, const ir_value *srcs, unsigned count)
{
    ir_function *f = b->function;
    ir_value sole = sole_source(b, srcs, count);
    if (sole)
        return sole;
    ir_value phi = append_phi(b, srcs, count), opener = ir_def(f, b->last_control)->imm.opener;
    if (ir_is(f, opener, ir_op_if) && ir_is_likely_divergent(f, ir_src(f, opener, 0)))
        ir_def(f, phi)->flags |= IR_LIKELY_DIVERGENT;
    return phi;
}

ir_value ir_loop_phi(ir_builder *b, ir_value entry)
{
    return append_phi(b, (ir_value[]){entry, b->function->insts.count}, 2);
}

void ir_set_back_edge(ir_builder *b, ir_value phi, ir_value value)
{
    ir_srcs(b->function, ir_def(b->function, phi))[1] = value;
    ir_def(b->function, phi)->flags |= ir_def(b->function, value)->flags & IR_LIKELY_DIVERGENT;
}

ir_checkpoint ir_save(const ir_builder *b)
{
    return (ir_checkpoint){b->function->insts.count, b->function->srcs.count, b->last_control,
                           b->reachable};
}

void ir_roll_back(ir_builder *b, ir_checkpoint checkpoint)
{
    ir_function *f = b->function;
    for (ir_value at = checkpoint.inst_count; at < f->insts.count; at++) {
        const ir_inst *inst = ir_def(f, at);
        if (inst->op == ir_op_break && inst->imm.opener < checkpoint.inst_count)
            --*edges_so_far(b, inst->imm.opener);
    }
    while (b->open.count && ARRAY_LAST(&b->open) >= checkpoint.inst_count)
        b->open.count--;
    ir_table_forget(&b->values, checkpoint.inst_count);
    ir_table_forget(&b->constants, checkpoint.inst_count);
    f->insts.count = checkpoint.inst_count;
    f->srcs.count = checkpoint.src_count;
    b->last_control = checkpoint.last_control;
    b->reachable = checkpoint.reachable;
}
