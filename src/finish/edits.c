#include "finish/edits.h"

static void copy_range(isa_inst_array *to, const isa_inst_array *from, uint32_t begin, uint32_t end)
{
    if (begin == end)
        return;
    memcpy(to->items + to->count, from->items + begin, (end - begin) * sizeof(isa_inst));
    to->count += end - begin;
}

static void apply_to_block(arena *a, isa_inst_array *insts, const finish_edits *edits)
{
    uint32_t capacity = insts->count + edits->count;
    isa_inst_array out = {ARENA_NEW(a, isa_inst, capacity), 0, capacity};
    uint32_t copied = 0;

    ARRAY_EACH (const finish_edit, edit, edits) {
        copy_range(&out, insts, copied, edit->index);
        copied = edit->index + (edit->kind != EDIT_INSERT);
        if (edit->kind == EDIT_REMOVE)
            continue;
        out.items[out.count] = edit->inst;
        out.items[out.count++].line =
            edit->index < insts->count ? insts->items[edit->index].line : 0;
    }
    copy_range(&out, insts, copied, insts->count);
    *insts = out;
}

void finish_apply_edits(code_program *code, const finish_edits *by_block)
{
    for (uint32_t block = 0; block < code->blocks.count; block++)
        if (by_block[block].count)
            apply_to_block(code->arena, &code->blocks.items[block].insts, &by_block[block]);
}
