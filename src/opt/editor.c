#include "opt/editor.h"

#include "ir/append.h"
#include "ir/facts.h"

static void link_in_order(opt_editor *editor)
{
    uint32_t count = editor->f->insts.count;
    ARRAY_RESERVE(editor->f->scratch, &editor->links, count + count / 2);
    opt_link *links = editor->links.items, link = {UINT32_MAX, 1};
    editor->links.count = count;
    for (ir_value at = 0; at < count; at++)
        links[at] = (opt_link){link.previous++, link.next++};
    links[0].previous = count - 1;
    links[count - 1].next = 0;
}

static opt_link *links_of(opt_editor *editor)
{
    if (!editor->links.count)
        link_in_order(editor);
    return editor->links.items;
}

static void unlink_value(opt_link *links, ir_value value)
{
    links[links[value].previous].next = links[value].next;
    links[links[value].next].previous = links[value].previous;
    links[value] = (opt_link){value, value};
}

void opt_move_before(opt_editor *editor, ir_value value, ir_value anchor)
{
    opt_link *links = links_of(editor);
    unlink_value(links, value);
    links[value] = (opt_link){links[anchor].previous, anchor};
    links[links[anchor].previous].next = value;
    links[anchor].previous = value;
}

void opt_move_after(opt_editor *editor, ir_value value, ir_value anchor)
{
    ir_value next = links_of(editor)[anchor].next;
    if (next != value)
        opt_move_before(editor, value, next);
}

ir_value opt_insert_before(opt_editor *editor, ir_value anchor, ir_op op, unsigned size,
                           const ir_value *srcs, unsigned count)
{
    ir_function *f = editor->f;
    links_of(editor);
    ir_inst inst = {.op = op, .size = size, .src_count = count, .line = ir_def(f, anchor)->line};
    ir_value value = ir_append(f, &inst, srcs);
    ir_derive_facts(f, value);
    f->may_have_equals = true;
    ARRAY_PUSH(f->scratch, &editor->links, (opt_link){value, value});
    opt_move_before(editor, value, anchor);
    return value;
}

ir_value opt_insert_constant(opt_editor *editor, unsigned size, uint64_t bits)
{
    ir_value value = opt_insert_before(editor, IR_NONE, ir_op_const, size, NULL, 0);
    ir_def(editor->f, value)->imm.bits = bits;
    ir_derive_facts(editor->f, value);
    return value;
}

void opt_remove(ir_function *f, ir_value value)
{
    *ir_def(f, value) = (ir_inst){.op = ir_op_nop};
}

void opt_redefine(ir_function *f, ir_value value, ir_op op, const ir_value *srcs, unsigned count)
{
    ir_inst *inst = ir_def(f, value);
    uint32_t room = MAX(count, IR_USUAL_SOURCES);
    if (count > inst->src_count) {
        ARRAY_RESERVE(f->arena, &f->srcs, room);
        inst->first_src = f->srcs.count;
        f->srcs.count += room;
    }
    for (uint32_t i = 0; i < room; i++)
        ir_srcs(f, inst)[i] = i < count ? srcs[i] : IR_NONE;
    f->may_have[op] = true;
    inst->op = op;
    inst->src_count = count;
    inst->imm.bits = 0;
    inst->flags &= ~IR_SETTLED;
    f->needs_folding = true;
}

void opt_redefine_as_copy(ir_function *f, ir_value value, ir_value original)
{
    bool is_boolean = ir_size(f, value) == IR_BOOL;
    opt_redefine(f, value, is_boolean ? ir_op_and : ir_op_concat, (ir_value[]){original, original},
                 1 + is_boolean);
}

void opt_finish_edit(opt_editor *editor)
{
    if (!editor->links.count)
        return;
    ir_value *order = ARENA_NEW(editor->f->scratch, ir_value, editor->links.count);
    uint32_t count = 0;
    for (ir_value at = editor->links.items[0].next; at; at = editor->links.items[at].next)
        order[count++] = at;
    ir_reorder(editor->f, order, count);
}
