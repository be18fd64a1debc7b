#include "finish/finish.h"
#include "finish/hazards.h"
#include "finish/waits.h"

static void fail_on_any(const code_program *code, const finish_edits *edits)
{
    const isa_launch *launch = &code->launch;
    for (uint32_t block = 0; block < code->blocks.count; block++) {
        if (!edits[block].count)
            continue;
        const finish_edit *edit = edits[block].items;
        const isa_inst_array *insts = &code->blocks.items[block].insts;
        text message = {.arena = code->scratch};

        text_printf(&message, "%s: block %u, instruction %u: `",
                    edit->cause.rule ? edit->cause.rule->name : "unresolved drain", block,
                    edit->index);
        if (edit->index < insts->count)
            isa_print(launch->chip, launch->wave_size, &insts->items[edit->index], &message);
        if (edit->kind == EDIT_INSERT) {
            text_append(&message, "` needs `");
            isa_print(launch->chip, launch->wave_size, &edit->inst, &message);
        }
        fail_with(code->arena->failure, WAVEC_INTERNAL_ERROR, "%s`", text_string(&message));
    }
}

void finish_verify(const code_program *code)
{
    arena_mark mark = arena_save(code->scratch);
    finish_options options = {.strict = true};
    code_program linked = *code;

    code_link_blocks(&linked);
    fail_on_any(code, finish_solve_waits(&linked, &options).edits);
    fail_on_any(code, finish_solve_hazards(&linked, &options));
    arena_restore(code->scratch, mark);
}
