#include "finish/edits.h"

static void close_gaps(isa_inst_array *insts)
{
    uint32_t kept = 0;
    ARRAY_EACH (const isa_inst, inst, insts) {
        if (inst->op != isa_no_op)
            insts->items[kept++] = *inst;
    }
    insts->count = kept;
}

/* In place, from the back. */
static void apply_to_block(arena *a, isa_inst_array *insts, const finish_edits *edits)
{
    uint32_t added = 0, unmoved = insts->count, line = 0;
    bool removes = false;
    ARRAY_EACH (const finish_edit, edit, edits)
        added += edit->kind == EDIT_INSERT;
    ARRAY_RESERVE(a, insts, added);
    insts->count += added;

    for (const finish_edit *edit = edits->items + edits->count; edit-- != edits->items;) {
        isa_inst *at = &insts->items[edit->index];
        line = edit->index < unmoved ? at->line : line;
        if (edit->kind == EDIT_INSERT) {
            memmove(at + added, at, (unmoved - edit->index) * sizeof *at);
            unmoved = edit->index;
            at += --added;
        }
        *at = edit->kind == EDIT_REMOVE ? isa_new_inst(isa_no_op) : edit->inst;
        at->line = line;
        removes |= edit->kind == EDIT_REMOVE;
    }
    if (removes)
        close_gaps(insts);
}

void finish_apply_edits(code_program *code, const finish_edits *by_block)
{
    for (uint32_t block = 0; block < code->blocks.count; block++)
        if (by_block[block].count)
            apply_to_block(code->arena, &code->blocks.items[block].insts, &by_block[block]);
}
