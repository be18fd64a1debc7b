/* Liveness of physical registers.
 *
 * Any write ends a value's life, even one to half of a register or to some of its lanes. Otherwise
 * a value made in both arms of a divergent branch would seem to live from the start of the program.
 *
 * Cost: one walk to summarise the blocks, then a dataflow solve that revisits only loops.
 */
#include "analysis/liveness.h"

#include "finish/edits.h"
#include "finish/worklist.h"

enum { WORDS = BITSET_WORDS(ISA_FLAT_SCRATCH) };

static void add_operands(analysis_registers *set, const isa_operand *operands, unsigned count)
{
    for (const isa_operand *operand = operands; operand < operands + count; operand++) {
        for (unsigned reg = operand->reg; reg - operand->reg < operand->dwords; reg++) {
            if (reg < ISA_VCC || (reg >= ISA_VGPR0 && reg < ISA_FLAT_SCRATCH))
                bitset_add(set->words, reg);
        }
    }
}

analysis_uses analysis_find_uses(const code_program *code, const isa_inst *inst)
{
    analysis_uses uses = {0};
    for (uint32_t i = 0; i < finish_issue_length(inst); i++) {
        isa_accesses accesses;
        isa_list_accesses(code->launch.chip, code->launch.wave_size, inst + i, &accesses);
        add_operands(&uses.read, accesses.reads, accesses.read_count);
        add_operands(&uses.written, accesses.writes, accesses.write_count);
    }
    return uses;
}

void analysis_step_back(analysis_registers *live, const analysis_uses *uses)
{
    for (unsigned i = 0; i < WORDS; i++)
        live->words[i] = (live->words[i] & ~uses->written.words[i]) | uses->read.words[i];
}

/* Returns whether that added any. */
static bool unite(analysis_registers *set, const analysis_registers *other)
{
    uint64_t added = 0;
    for (unsigned i = 0; i < WORDS; i++) {
        added |= other->words[i] & ~set->words[i];
        set->words[i] |= other->words[i];
    }
    return added;
}

/* A block as if it were one instruction. */
static analysis_uses summarize(const code_program *code, const code_block *block)
{
    analysis_uses all = {0};
    for (uint32_t i = block->insts.count; i--;) {
        if (block->insts.items[i].encoding == ISA_AS_VOPD_Y)
            continue;
        analysis_uses uses = analysis_find_uses(code, &block->insts.items[i]);
        analysis_step_back(&all.read, &uses);
        unite(&all.written, &uses.written);
    }
    return all;
}

const analysis_registers *analysis_find_live_out(const code_program *code)
{
    uint32_t count = code->blocks.count;
    analysis_registers *live_out = ARENA_ZEROED(code->scratch, analysis_registers, count);
    analysis_uses *summaries = ARENA_NEW(code->scratch, analysis_uses, count);
    for (uint32_t i = 0; i < count; i++)
        summaries[i] = summarize(code, &code->blocks.items[i]);

    /* The list serves its earliest first, so it holds the blocks counted from the end. */
    worklist pending = worklist_of_all(code->scratch, count);
    for (uint32_t from_end; worklist_take(&pending, &from_end);) {
        uint32_t block = count - 1 - from_end;
        analysis_registers live = live_out[block];
        analysis_step_back(&live, &summaries[block]);
        ARRAY_EACH (const uint32_t, pred, &code->blocks.items[block].preds) {
            if (unite(&live_out[*pred], &live))
                worklist_add(&pending, count - 1 - *pred);
        }
    }
    return live_out;
}

static unsigned extent_between(const analysis_registers *set, unsigned first, unsigned end)
{
    while (end > first && !bitset_has(set->words, end - 1))
        end--;
    return end - first;
}

analysis_extent analysis_find_extent(const code_program *code)
{
    analysis_registers named = {0};
    ARRAY_EACH (const code_block, block, &code->blocks) {
        analysis_uses uses = summarize(code, block);
        unite(&named, &uses.read);
        unite(&named, &uses.written);
    }
    return (analysis_extent){extent_between(&named, ISA_SGPR0, ISA_VCC),
                             extent_between(&named, ISA_VGPR0, ISA_AGPR0),
                             extent_between(&named, ISA_AGPR0, ISA_FLAT_SCRATCH)};
}
