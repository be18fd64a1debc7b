/* What only fragment shaders do: discard, demote, and take derivatives.
 *
 * Two slots hold a lane's state. It is `alive` while its writes count, and `wanted` until it is
 * discarded. A discard that is all of one arm of a branch, outside loops, only clears both: the
 * code stays straight, and the lane runs on as a helper, so that its neighbours keep their
 * derivatives. But the branch may have shielded what follows it. So before anything that could
 * fault, never end, or show the lane to others, lanes that are not wanted do break to the end. */
#include "spirv/translator.h"

#include "spirv/expressions.h"

enum { END_OF_SHADER = 0 }; /* the outermost target */

static uint32_t wanted_slot(const spirv_translator *t)
{
    return t->alive_slot + 1;
}

void spirv_begin_fragment(spirv_translator *t)
{
    if (!t->alive_slot)
        t->alive_slot = spirv_new_slots(t, (const uint8_t[]){IR_BOOL, IR_BOOL}, 2, 0);
    t->covered = t->kept = spirv_system_value(t, IR_IS_COVERED);
    spirv_write_slot(t, t->alive_slot, t->covered);
    spirv_write_slot(t, wanted_slot(t), ir_bool(t->b, true));
}

static void require_fragment(const spirv_translator *t)
{
    if (t->stage != WAVEC_STAGE_FRAGMENT)
        spirv_invalid(t, "only a fragment shader can do this");
}

ir_value spirv_is_alive(spirv_translator *t)
{
    return t->alive_slot ? spirv_read_slot(t, t->alive_slot) : IR_NONE;
}

/* Dying */

void spirv_translate_helper(spirv_translator *t)
{
    require_fragment(t);
    if (spirv_opcode(t->inst) == SpvOpIsHelperInvocationEXT)
        spirv_set_scalar_result(t, invert(t->b, spirv_is_alive(t)));
    else
        spirv_write_slot(t, t->alive_slot, ir_bool(t->b, false));
}

void spirv_discard(spirv_translator *t)
{
    require_fragment(t);
    spirv_write_slot(t, t->alive_slot, ir_bool(t->b, false));
    spirv_forget_outputs(t);
    spirv_leave(t, END_OF_SHADER);
}

static bool only_discards(spirv_translator *t, uint32_t label)
{
    const spirv_block *block = spirv_block_at(t, label);
    uint32_t ending = spirv_opcode(block->terminator);

    if (ending != SpvOpKill && ending != SpvOpTerminateInvocation)
        return false;
    for (spirv_inst inst = block->first; inst != block->terminator; inst += spirv_length(inst)) {
        uint32_t opcode = spirv_opcode(inst);
        spirv_spend(t, 1);
        if (opcode == SpvOpExtInst ? t->ids[inst[3]].kind != SPIRV_ID_DEBUG_SET
                                   : opcode != SpvOpLine && opcode != SpvOpNoLine)
            return false;
    }
    return true;
}

ir_value spirv_discard_in_line(spirv_translator *t, ir_value condition)
{
    ir_builder *b = t->b;
    bool if_true = only_discards(t, t->inst[2]);

    if (if_true == only_discards(t, t->inst[3]) || spirv_is_in_loop(t))
        return condition;
    ir_value stays = if_true ? invert(b, condition) : condition;
    ir_value wanted = ir_binary(b, ir_op_and, spirv_read_slot(t, wanted_slot(t)), stays);
    /* HLSL's compilers put a discard of `if (true)` inside the real test. */
    if (wanted == ir_bool(b, false) && spirv_can_fall_out(t, END_OF_SHADER))
        return ir_bool(b, if_true);
    spirv_write_slot(t, wanted_slot(t), wanted);
    spirv_write_slot(t, t->alive_slot, ir_binary(b, ir_op_and, spirv_is_alive(t), stays));
    return ir_bool(b, !if_true);
}

void spirv_stop_discarded(spirv_translator *t)
{
    ir_value wanted = t->alive_slot ? spirv_read_slot(t, wanted_slot(t)) : IR_NONE;
    if (!wanted || wanted == ir_bool(t->b, true))
        return;
    spirv_begin_if(t, invert(t->b, wanted));
    spirv_discard(t);
    spirv_begin_else(t);
    spirv_end(t);
    spirv_write_slot(t, wanted_slot(t), ir_bool(t->b, true));
}

static void keep_lanes(spirv_translator *t, ir_value alive)
{
    ir_build(t->b, ir_op_keep_lanes, IR_VOID, &alive, 1, (ir_imm){0});
    t->kept = alive;
}

void spirv_keep_lanes(spirv_translator *t)
{
    ir_value alive = spirv_is_alive(t);
    if (alive != t->kept && !t->targets.items[END_OF_SHADER].edge_count &&
        spirv_can_fall_out(t, END_OF_SHADER))
        keep_lanes(t, alive);
}

/* A block that had no break when keep_lanes was put in it may have got one since. Returns what the
 * last of the others keeps. */
static ir_value drop_nested_keeps(spirv_translator *t)
{
    ir_value kept = t->covered;
    unsigned depth = 0;

    ARRAY_EACH (ir_inst, inst, &t->f->insts) {
        depth += inst->op == ir_op_if || inst->op == ir_op_block || inst->op == ir_op_loop;
        depth -= inst->op == ir_op_end;
        if (inst->op == ir_op_keep_lanes && depth)
            *inst = (ir_inst){.op = ir_op_nop};
        else if (inst->op == ir_op_keep_lanes)
            kept = *ir_srcs(t->f, inst);
    }
    return kept;
}

void spirv_end_fragment(spirv_translator *t)
{
    ir_value alive = spirv_is_alive(t);
    if (t->b->reachable && alive == t->covered)
        return;
    if (drop_nested_keeps(t) != alive && t->b->reachable)
        keep_lanes(t, alive);
}

/* Derivatives. Bit 0 of a lane's number is its place along X in the quad, and bit 1 along Y. */

enum { ALONG_X = 1, ALONG_Y = 2 };

static ir_value read_in_quad(spirv_translator *t, ir_value x, unsigned cleared, unsigned set)
{
    ir_imm imm = {0};
    imm.swizzle.keep = (uint8_t)((t->f->target.wave_size - 1) & ~cleared);
    imm.swizzle.set = (uint8_t)set;
    return ir_build(t->b, ir_op_swizzle, size_of(t->b, x), &x, 1, imm);
}

static ir_value derivative(spirv_translator *t, ir_value x, unsigned axis, bool is_coarse)
{
    unsigned cleared = is_coarse ? ALONG_X | ALONG_Y : axis;
    ir_value from = read_in_quad(t, x, cleared, 0);
    return subtract(t->b, read_in_quad(t, x, cleared, axis), from);
}

/* The nine opcodes are X, Y and width: plain, fine and coarse. Fine costs no more than coarse. */
void spirv_translate_derivative(spirv_translator *t)
{
    uint32_t way = spirv_opcode(t->inst) - SpvOpDPdx;
    bool is_coarse = spirv_opcode(t->inst) >= SpvOpDPdxCoarse;

    if (t->stage != WAVEC_STAGE_FRAGMENT)
        spirv_unsupported(t, "derivatives outside fragment shaders");
    spirv_type *type = spirv_numeric_result(t, SPIRV_FLOAT);
    const ir_value *x = spirv_operand(t, 3, type);
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++) {
        result[i] = derivative(t, x[i], way % 3 == 1 ? ALONG_Y : ALONG_X, is_coarse);
        if (way % 3 != 2)
            continue;
        ir_value across = ir_unary(t->b, ir_op_fabs, result[i]);
        ir_value down = ir_unary(t->b, ir_op_fabs, derivative(t, x[i], ALONG_Y, is_coarse));
        result[i] = add(t->b, across, down);
    }
}
