/* The control flow of a program of physical instructions. */
#include "isa/code_builder.h"

static void add_edge(code_program *code, uint32_t from, uint32_t to)
{
    u32_array *succs = &code->blocks.items[from].succs;
    if (to >= code->blocks.count || (succs->count && ARRAY_LAST(succs) == to))
        return;
    ARRAY_PUSH(code->arena, succs, to);
    ARRAY_PUSH(code->arena, &code->blocks.items[to].preds, from);
}

static bool has_property(const isa_inst *inst, isa_property property)
{
    return isa_info(inst->op)->properties & property;
}

void code_link_blocks(code_program *code)
{
    ARRAY_EACH (code_block, block, &code->blocks)
        block->preds.count = block->succs.count = 0;

    for (uint32_t index = 0; index < code->blocks.count; index++) {
        const isa_inst_array *insts = &code->blocks.items[index].insts;
        for (uint32_t i = insts->count > 2 ? insts->count - 2 : 0; i < insts->count; i++) {
            if (has_property(&insts->items[i], ISA_BRANCH))
                add_edge(code, index, insts->items[i].mods.target);
        }
        if (!insts->count || !has_property(&ARRAY_LAST(insts), ISA_ENDS_PATH))
            add_edge(code, index, index + 1);
    }
}

void *code_new_register_table(const code_program *code, size_t entry_size)
{
    char *table = arena_alloc(code->scratch, entry_size * (ISA_NONE + 1));
    unsigned named =
        code->launch.chip->has_agprs ? ISA_FLAT_SCRATCH : ISA_VGPR0 + MAX(code->registers.vgprs, 1);
    memset(table, 0, entry_size * named);
    memset(table + entry_size * ISA_FLAT_SCRATCH, 0, entry_size * (ISA_TMA + 2 - ISA_FLAT_SCRATCH));
    memset(table + entry_size * ISA_NONE, 0, entry_size);
    return table;
}

uint32_t code_start_block(code_program *code)
{
    ARRAY_PUSH(code->arena, &code->blocks, (code_block){0});
    return code->blocks.count - 1;
}

static bool block_can_take(const code_block *block, const isa_inst *inst)
{
    if (!block->insts.count)
        return true;
    const isa_inst *last = &ARRAY_LAST(&block->insts);
    return !has_property(last, ISA_ENDS_PATH) &&
           (!has_property(last, ISA_BRANCH) || inst->op == s_branch);
}

static void count_register(isa_register_count *count, isa_operand operand)
{
    if (operand.reg < ISA_VCC)
        count->sgprs = (uint16_t)MAX(count->sgprs, MIN(operand.reg + operand.dwords, ISA_VCC));
    else if (isa_is_vgpr(operand.reg))
        count->vgprs = (uint16_t)MAX(count->vgprs, operand.reg - ISA_VGPR0 + operand.dwords);
}

void code_append(code_program *code, const isa_inst *inst)
{
    if (!code->blocks.count || !block_can_take(&ARRAY_LAST(&code->blocks), inst))
        code_start_block(code);
    ARRAY_PUSH(code->arena, &ARRAY_LAST(&code->blocks).insts, *inst);

    isa_accesses accesses;
    isa_list_accesses(code->launch.chip, code->launch.wave_size, inst, &accesses);
    for (unsigned i = 0; i < accesses.read_count; i++)
        count_register(&code->registers, accesses.reads[i]);
    for (unsigned i = 0; i < accesses.write_count; i++)
        count_register(&code->registers, accesses.writes[i]);
}
