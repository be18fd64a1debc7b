/* Walk structured control flow: blocks, selections and calls.
 *
 * A selection becomes an `if`, and only its live arm is translated if its condition is constant.
 * A call becomes a block that returns break to. Any other way out of a construct is a branch to a
 * label that names an open target. Code is never moved or merged, so invocations reconverge
 * wherever maximal reconvergence says that they do.
 *
 * An OpPhi is a variable: edges write it, and its block reads it. */
#include "spirv/translator.h"

static void nest(spirv_translator *t)
{
    if (++t->nesting > SPIRV_MAX_NESTING)
        spirv_unsupported(t, "constructs and calls nested more than %d deep", SPIRV_MAX_NESTING);
}

static uint32_t phi_value_from(spirv_translator *t, uint32_t from)
{
    spirv_spend(t, spirv_length(t->inst) / 16);
    for (uint32_t word = 3; word + 1 < spirv_length(t->inst); word += 2) {
        if (t->inst[word + 1] == from)
            return t->inst[word];
    }
    spirv_invalid(t, "the phi has no value for block %%%u", from);
}

void spirv_pass_phi_values(spirv_translator *t, uint32_t from, uint32_t to)
{
    const spirv_block *block = spirv_block_at(t, to);
    spirv_inst branch = t->inst;

    for (t->inst = block->first; t->inst != block->phis_end; t->inst += spirv_length(t->inst)) {
        spirv_spend(t, 1);
        if (spirv_opcode(t->inst) != SpvOpPhi)
            continue;
        spirv_type *type = spirv_result_type(t);
        uint32_t first = spirv_slots_of(t, spirv_word(t, 2), type, t->function);
        spirv_write_slots(t, first, spirv_leaves_of(t, phi_value_from(t, from), type),
                          type->leaves);
    }
    t->inst = branch;
}

/* Returns the label to go on with, or 0 if the walk is over. */
static uint32_t arrive(spirv_translator *t, uint32_t label, uint32_t until)
{
    if (label == until || !spirv_is_flowing(t))
        return 0;

    const spirv_block *block = spirv_block_at(t, label);
    if (block->target) {
        spirv_note_exit(t, block->target - 1);
        spirv_leave(t, block->target - 1);
        return 0;
    }
    if (block->guards)
        spirv_invalid(t, "the branch to %%%u is not a structured exit", label);
    return label;
}

static uint32_t take_edge(spirv_translator *t, uint32_t from, uint32_t to, uint32_t until)
{
    spirv_pass_phi_values(t, from, to);
    return arrive(t, to, until);
}

void spirv_walk(spirv_translator *t, uint32_t label, uint32_t until)
{
    nest(t);
    label = arrive(t, label, until);
    for (uint32_t steps = 0; label; steps++) {
        const spirv_block *block = spirv_block_at(t, label);
        if (steps > t->id_count)
            spirv_invalid(t, "control comes back to %%%u, which is no loop header", label);
        if (block->merge && spirv_opcode(block->merge) == SpvOpLoopMerge) {
            spirv_walk_loop(t, label);
            label = arrive(t, block->merge[1], until);
        } else {
            label = spirv_walk_block(t, label, until);
        }
    }
    t->nesting--;
}

static void walk_edge(spirv_translator *t, uint32_t from, uint32_t to, uint32_t until)
{
    spirv_pass_phi_values(t, from, to);
    spirv_walk(t, to, until);
}

static void walk_arms(spirv_translator *t, uint32_t from, ir_value condition, uint32_t until)
{
    spirv_inst branch = t->inst;
    uint64_t is_true = 1;

    if (branch[2] == branch[3] || ir_match_const(t->f, condition, &is_true)) {
        walk_edge(t, from, branch[is_true ? 2 : 3], until);
        return;
    }
    spirv_begin_if(t, condition);
    walk_edge(t, from, branch[2], until);
    spirv_begin_else(t);
    t->inst = branch;
    walk_edge(t, from, branch[3], until);
    spirv_end(t);
}

static bool is_break(const spirv_translator *t, uint32_t label, uint32_t until)
{
    return label != until && spirv_block_at(t, label)->target;
}

/* A conditional branch that heads no selection. Mostly one side breaks, and the walk goes on along
 * the other without nesting. */
static uint32_t walk_fork(spirv_translator *t, uint32_t from, ir_value condition, uint32_t until)
{
    spirv_inst branch = t->inst;
    uint64_t is_true = 1;

    if (branch[2] == branch[3] || ir_match_const(t->f, condition, &is_true))
        return take_edge(t, from, branch[is_true ? 2 : 3], until);

    bool breaks_if_true = is_break(t, branch[2], until);
    if (!breaks_if_true && !is_break(t, branch[3], until)) {
        walk_arms(t, from, condition, until);
        return 0;
    }
    spirv_begin_if(t, breaks_if_true ? condition : ir_unary(t->b, ir_op_not, condition));
    take_edge(t, from, branch[breaks_if_true ? 2 : 3], until);
    spirv_begin_else(t);
    spirv_end(t);
    return take_edge(t, from, branch[breaks_if_true ? 3 : 2], until);
}

static uint32_t walk_conditional(spirv_translator *t, uint32_t label, uint32_t until)
{
    const spirv_block *block = t->ids[label].block;
    ir_value condition = *spirv_sized_operand(t, 1, 1, IR_BOOL);

    spirv_word(t, 3);
    spirv_note_test(t, block, condition);
    if (!spirv_is_flowing(t))
        return 0;
    if (t->alive_slot)
        condition = spirv_discard_in_line(t, condition);
    if (!block->merge || spirv_opcode(block->merge) != SpvOpSelectionMerge)
        return walk_fork(t, label, condition, until);

    spirv_block *merge = spirv_block_at(t, block->merge[1]);
    merge->guards++;
    walk_arms(t, label, condition, block->merge[1]);
    merge->guards--;
    return arrive(t, block->merge[1], until);
}

static spirv_function *function_at(const spirv_translator *t, uint32_t id)
{
    const spirv_id *info = spirv_id_at(t, id);
    if (info->kind != SPIRV_ID_FUNCTION || !info->function->entry_label)
        spirv_invalid(t, "%%%u is not a function with a body", id);
    if (info->function->is_open)
        spirv_invalid(t, "function %%%u is recursive", id);
    return info->function;
}

static spirv_type *return_type(const spirv_translator *t, uint32_t function)
{
    return spirv_type_at(t, t->ids[function].function->first[1]);
}

static uint32_t result_slots(spirv_translator *t, uint32_t function)
{
    return spirv_slots_of(t, function, return_type(t, function), 0);
}

void spirv_walk_function(spirv_translator *t, uint32_t id)
{
    spirv_function *function = function_at(t, id);
    uint32_t caller = t->function;
    uint32_t return_target = t->return_target;
    uint32_t defined_count = t->defined.count;
    spirv_attempt *attempt = t->attempt;

    function->is_open = true;
    t->function = id;
    t->attempt = NULL;
    t->return_target = spirv_begin_block(t);
    ARRAY_LAST(&t->targets).function = id;
    spirv_walk(t, function->entry_label, 0);
    spirv_end(t);

    function->is_open = false;
    t->function = caller;
    t->attempt = attempt;
    t->defined.count = defined_count;
    t->return_target = return_target;
}

static void pass_arguments(spirv_translator *t, const spirv_function *callee)
{
    spirv_inst body = t->ids[callee->entry_label].block->first;
    uint32_t word = 4;

    for (spirv_inst inst = callee->first; inst != body; inst += spirv_length(inst)) {
        spirv_spend(t, 1);
        if (spirv_opcode(inst) == SpvOpFunctionParameter)
            spirv_define(t, inst[2], *spirv_value_of(t, spirv_word(t, word++)));
    }
}

static void walk_call(spirv_translator *t)
{
    spirv_inst call = t->inst;
    uint32_t line = t->b->line;

    pass_arguments(t, function_at(t, call[3]));
    spirv_walk_function(t, call[3]);
    t->inst = call;
    t->b->line = line;

    spirv_type *type = return_type(t, call[3]);
    if (type->kind != SPIRV_VOID && t->b->reachable)
        spirv_set_result(t, type, spirv_take_slots(t, result_slots(t, call[3]), type));
}

static void pass_result(spirv_translator *t)
{
    spirv_type *type = return_type(t, t->function);
    uint32_t first = result_slots(t, t->function);
    spirv_write_slots(t, first, spirv_operand(t, 1, type), type->leaves);
}

static uint32_t walk_terminator(spirv_translator *t, uint32_t label, uint32_t until)
{
    switch (spirv_opcode(t->inst)) {
    case SpvOpBranch: return take_edge(t, label, spirv_word(t, 1), until);
    case SpvOpBranchConditional: return walk_conditional(t, label, until);
    case SpvOpSwitch:
        spirv_walk_switch(t, label);
        return arrive(t, t->ids[label].block->merge[1], until);
    case SpvOpReturnValue: pass_result(t); break;
    case SpvOpReturn:
    case SpvOpUnreachable: break; /* no invocation gets there, so any way out will do */
    case SpvOpKill:
    case SpvOpTerminateInvocation: spirv_discard(t); return 0;
    default: spirv_invalid(t, "this stage cannot end a block this way");
    }
    spirv_leave(t, t->return_target);
    return 0;
}

/* Returns the label to go on with, or 0. A loop header's merge instruction is passed over. */
uint32_t spirv_walk_block(spirv_translator *t, uint32_t label, uint32_t until)
{
    const spirv_block *block = t->ids[label].block;

    if (t->alive_slot)
        spirv_keep_lanes(t);
    for (spirv_inst inst = block->first; inst != block->terminator; inst += spirv_length(inst)) {
        t->inst = inst;
        spirv_spend(t, 1);
        if (spirv_opcode(inst) == SpvOpFunctionCall)
            walk_call(t);
        else
            spirv_translate_instruction(t);
        if (!spirv_is_flowing(t))
            return 0;
    }
    t->inst = block->terminator;
    spirv_spend(t, 8);
    return walk_terminator(t, label, until);
}
