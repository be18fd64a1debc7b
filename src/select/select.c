/* Instruction selection: one walk over the IR, which gives each value a bank and instructions.
 *
 * Uniform integer work goes to the scalar unit and everything else to the vector unit. Selection
 * looks at one operation at a time, except where the hardware has no other way or a good one for
 * free (float modifiers, compares into SCC). It may emit what turns out to be unused.
 *
 * Requires: the stage lowered, the function legalised, dead code removed, divergence up to date.
 * Ensures:  the rules of mir.h, with boolean phis and region markers still in place.
 * Cost:     linear. */
#include "select/select.h"

#include "ir/pixel.h"
#include "select/selector.h"

static void select_arguments(selector *s)
{
    const ir_function *f = s->f;
    mir_inst *start = mir_new_inst(s->program, p_start, f->arguments.count, 0);
    for (uint32_t i = 0; i < f->arguments.count; i++) {
        const ir_argument *argument = &f->arguments.items[i];
        mir_bank bank = argument->reg >= ISA_VGPR0 ? MIR_VGPR : MIR_SGPR;
        bool allocated = argument->reg < ISA_VCC || bank == MIR_VGPR;
        mir_operand temp = mir_new_temp(s->program, bank, argument->size);
        mir_defs(start)[i] = allocated ? mir_fixed(temp, argument->reg) : temp;
    }
    /* An argument in a register that is never allocated, a trap temporary, is read by a copy. */
    s->arguments = ARENA_NEW(s->program->scratch, mir_operand, f->arguments.count);
    start->def_count = 0;
    sel_append(s, start);
    for (uint32_t i = 0; i < f->arguments.count; i++) {
        mir_operand def = mir_defs(start)[i];
        s->arguments[i] = mir_temp(s->program, def.value);
        if (def.fixed)
            mir_defs(start)[start->def_count++] = def;
        else
            sel_emit(s, p_copy, MIR_LIST(def),
                     MIR_LIST(mir_register(f->arguments.items[i].reg, def.bytes)));
    }
}

static void set_up_scratch(selector *s)
{
    if (s->f->scratch_base_argument < 0)
        return;
    mir_operand base = s->arguments[s->f->scratch_base_argument];
    mir_operand offset = s->arguments[s->f->scratch_offset_argument];
    s->program->scratch_base = base.value;
    s->program->scratch_offset = offset.value;
    if (s->f->scratch_bytes == 0)
        return;
    s->program->launch.uses_flat_scratch = s->chip->has_flat_scratch;
    s->scratch_descriptor = mir_new_temp(s->program, MIR_SGPR, s->chip->has_flat_scratch ? 8 : 16);
    sel_emit(s, p_scratch_setup, MIR_LIST(s->scratch_descriptor, mir_new_scc(s->program)),
             MIR_LIST(base, offset));
}

static mir_operand select_value(selector *s, ir_value value, const ir_inst *inst)
{
    switch (inst->op) {
    case ir_op_argument: return s->arguments[inst->imm.index];
    case ir_op_extract: return sel_extract(s, value);
    case ir_op_concat: return sel_concat(s, value);
    case ir_op_zext:
    case ir_op_sext: return sel_extend(s, value);
    case ir_op_select: return sel_select(s, value);
    case ir_op_load: return sel_load(s, value);
    case ir_op_load_element: return sel_load_element(s, value);
    case ir_op_matrix_mad: return sel_matrix_mad(s, value);
    case ir_op_clock: return sel_clock(s, inst->imm.index);
    case ir_op_atomic: return sel_atomic(s, value);
    case ir_op_image_read:
    case ir_op_image_store:
    case ir_op_image_atomic: return sel_image(s, value);
    case ir_op_cube: return sel_cube(s, value);
    default: break;
    }
    if (ir_has_property(inst, IR_IS_CONVERGENT | IR_IS_PER_LANE))
        return sel_subgroup_op(s, value);
    if (inst->size == IR_BOOL)
        return ir_has_property(inst, IR_IS_MOVES) ? sel_logic(s, value) : sel_compare(s, value);
    return ir_has_property(inst, IR_IS_FLOAT) ? sel_float_op(s, value) : sel_integer_op(s, value);
}

static void select_instruction(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    s->line = inst->line;
    switch (inst->op) {
    case ir_op_nop:
    case ir_op_const: /* made where they are used */
    case ir_op_undef:
    case ir_op_phi: /* made with their edges */ break;
    case ir_op_store: sel_store(s, value); break;
    case ir_op_store_element: sel_store_element(s, inst); break;
    case ir_op_export: sel_export(s, inst); break;
    case ir_op_send_message: sel_send_message(s, inst); break;
    case ir_op_barrier: sel_barrier(s, inst->imm.barrier); break;
    default:
        if (ir_has_property(inst, IR_IS_CONTROL))
            sel_control(s, value);
        else if (ir_is_pixel_op(inst))
            sel_pixel_op(s, value);
        else
            sel_define(s, value, select_value(s, value, inst));
    }
}

void select_instructions(const ir_function *f, mir_program *program)
{
    arena_mark mark = arena_save(program->scratch);
    program->float_mode = f->float_mode;
    program->constants = f->constants;
    program->scratch_bytes = f->scratch_bytes;
    program->lacks_wave_ops = true;
    ARRAY_RESERVE(program->arena, &program->temps, f->insts.count * 2);

    selector s = {.f = f, .program = program, .chip = program->launch.chip};
    s.values = ARENA_ZEROED(program->scratch, sel_value, f->insts.count);
    ARRAY_RESERVE(program->scratch, &s.filled, f->insts.count);
    sel_begin_program(&s);
    select_arguments(&s);
    set_up_scratch(&s);
    for (ir_value value = 1; value < f->insts.count; value++)
        select_instruction(&s, value);
    sel_end_program(&s);
    arena_restore(program->scratch, mark);
}
