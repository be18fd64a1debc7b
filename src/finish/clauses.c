/* Mark runs of related memory accesses with s_clause.
 *
 * The members of a clause issue without another wave in between, so they find each other's cache
 * lines. That pays only where they are likely to be near each other: accesses of one kind through
 * one descriptor or pointer kind.
 *
 * Requires: all waits and cures in place, since none may fall inside a clause; delays too.
 * Ensures:  every such run of two or more is marked, on chips that have s_clause.
 * Cost:     one walk. */
#include "finish/clauses.h"

#include "finish/edits.h"
#include "finish/finish.h"
#include "finish/kinds.h"

enum { ACCESS_KINDS = ISA_LOAD | ISA_STORE | ISA_ATOMIC };

static isa_format clause_format(const isa_inst *inst)
{
    isa_format format = isa_info(inst->op)->format;
    return format == ISA_MTBUF ? ISA_MUBUF : format;
}

static bool may_be_member(const isa_chip *chip, const isa_inst *inst)
{
    if (!(isa_info(inst->op)->properties & ACCESS_KINDS) || finish_is_lds_dma(inst))
        return false;
    return chip->generation != GFX10_1 || !finish_nsa_dwords(chip, inst);
}

static bool belong_together(const isa_inst *head, const isa_inst *inst)
{
    isa_format format = clause_format(head);
    if (clause_format(inst) != format || !head->defs[0].dwords != !inst->defs[0].dwords ||
        (isa_info(head->op)->properties ^ isa_info(inst->op)->properties) & ACCESS_KINDS)
        return false;
    if (format == ISA_MIMG && (finish_has(head, ISA_SAMPLES) != finish_has(inst, ISA_SAMPLES) ||
                               finish_has(head, ISA_BVH) != finish_has(inst, ISA_BVH)))
        return false;

    bool by_pointer = format == ISA_SMEM ? head->srcs[0].dwords == 2 && inst->srcs[0].dwords == 2
                                         : format >= ISA_FLAT;
    return by_pointer || head->srcs[0].reg == inst->srcs[0].reg;
}

/* A member that uses an earlier one's result would need a wait. */
static bool depends_on_run(const isa_inst *head, const isa_inst *inst)
{
    for (const isa_inst *member = head; member < inst && member->defs[0].dwords; member++)
        for (unsigned slot = 0; slot < COUNT_OF(inst->srcs); slot++)
            if (isa_overlap(member->defs[0], inst->srcs[slot]))
                return true;
    return false;
}

uint32_t finish_clause_end(const isa_chip *chip, const isa_inst_array *insts, uint32_t head)
{
    const isa_inst *first = &insts->items[head];
    uint32_t limit = MIN(insts->count, head + (chip->generation >= GFX11 ? 32 : 63));
    uint32_t end = head + 1;

    if (!may_be_member(chip, first))
        return end;
    while (end < limit && belong_together(first, &insts->items[end]) &&
           may_be_member(chip, &insts->items[end]) && !depends_on_run(first, &insts->items[end]))
        end++;
    return end;
}

static void find_clauses(const code_program *code, const isa_inst_array *insts, finish_edits *edits)
{
    const isa_chip *chip = code->launch.chip;
    for (uint32_t head = 0, end; head < insts->count; head = end) {
        const isa_inst *inst = &insts->items[head];
        end = head + 1;
        if (inst->op == s_clause)
            end += 1 + (inst->mods.imm & 63);
        else if (finish_may_start_clause(inst) &&
                 (inst->defs[0].dwords || chip->generation >= GFX11))
            end = finish_clause_end(chip, insts, head);

        if (end - head > 1 && inst->op != s_clause) {
            finish_edit edit = {.index = head, .inst = finish_new_sopp(s_clause, end - head - 1)};
            ARRAY_PUSH(code->scratch, edits, edit);
        }
    }
}

void finish_mark_clauses(code_program *code)
{
    if (!code->launch.chip->has_hard_clauses)
        return;
    arena_mark mark = arena_save(code->scratch);
    finish_edits *edits = ARENA_ZEROED(code->scratch, finish_edits, code->blocks.count);

    for (uint32_t block = 0; block < code->blocks.count; block++)
        find_clauses(code, &code->blocks.items[block].insts, &edits[block]);
    finish_apply_edits(code, edits);
    arena_restore(code->scratch, mark);
}
