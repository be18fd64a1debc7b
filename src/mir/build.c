#include "mir/build.h"

_Static_assert(sizeof(mir_operand) == 8, "operands are passed by value");
_Static_assert(sizeof(mir_inst) == 24, "instructions are walked many times");

#define MIR_PSEUDO(op, facts) {.name = #op, .properties = (facts), .format = ISA_PSEUDO},
const isa_op_info mir_pseudo_table[MIR_OP_COUNT - ISA_OP_COUNT] = {
#include "mir/pseudo.def"
};
#undef MIR_PSEUDO

void mir_program_init(mir_program *program, arena *lasting, arena *scratch,
                      const isa_launch *launch)
{
    *program = (mir_program){.arena = lasting, .scratch = scratch, .launch = *launch};
    ARRAY_PUSH(lasting, &program->temps, (mir_class){0});
}

bool mir_has_effect(const mir_inst *inst)
{
    unsigned effects = ISA_STORE | ISA_ATOMIC | ISA_SIDE_EFFECT | ISA_BRANCH | ISA_ENDS_PATH;
    if (mir_has_property(inst, effects | ISA_WRITES_EXEC) || inst->flags & MIR_VOLATILE)
        return true;
    MIR_EACH_DEF (def, inst) {
        if (def->kind == MIR_REGISTER)
            return true;
    }
    return false;
}

mir_inst *mir_make(mir_program *program, mir_op op, mir_list defs, mir_list srcs)
{
    mir_inst *inst = mir_new_blank_inst(program, op, defs.count, srcs.count);
    for (unsigned i = 0; i < defs.count; i++)
        mir_defs(inst)[i] = defs.items[i];
    for (unsigned i = 0; i < srcs.count; i++)
        inst->operands[defs.count + i] = srcs.items[i];
    return inst;
}

uint32_t mir_add_block(mir_program *program)
{
    ARRAY_PUSH(program->arena, &program->blocks, (mir_block){0});
    return program->blocks.count - 1;
}

void mir_add_linear_edge(mir_program *program, uint32_t from, uint32_t to)
{
    ARRAY_PUSH(program->arena, &program->blocks.items[from].linear_succs, to);
    ARRAY_PUSH(program->arena, &program->blocks.items[to].linear_preds, from);
}

void mir_add_logical_edge(mir_program *program, uint32_t from, uint32_t to)
{
    ARRAY_PUSH(program->arena, &program->blocks.items[from].logical_succs, to);
    ARRAY_PUSH(program->arena, &program->blocks.items[to].logical_preds, from);
}

void mir_insert(mir_program *program, mir_block *block, uint32_t position, mir_inst *inst)
{
    ARRAY_RESERVE(program->arena, &block->insts, 1);
    mir_inst **at = block->insts.items + position;
    memmove(at + 1, at, (block->insts.count++ - position) * sizeof *at);
    *at = inst;
}

uint32_t mir_phi_count(const mir_block *block)
{
    uint32_t count = 0;
    while (count < block->insts.count && mir_is_phi(block->insts.items[count]))
        count++;
    return count;
}
