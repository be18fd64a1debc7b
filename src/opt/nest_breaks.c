/* Turn early exits from a block, which is what `return` and `continue` become, into nested ifs.
 *
 *     block { if c { A; break } else { B }; rest }   =>   if c { A } else { block { B; rest } }
 *
 * Lanes meet again at the same place, but the exec mask of an `if` is cheaper to keep than that of
 * a break, and an `if` can be converted to selects. A block's breaks are taken in order for as long
 * as they have this shape. Afterwards an `if` with an empty first arm is turned round.
 *
 * Requires: nothing.
 * Ensures:  blocks left without a break go with the next rewrite.
 * Cost:     one walk, and a renumbering if anything moved. */
#include "opt/editor.h"
#include "opt/opt.h"

/* Each level repeats the block's phis, so this bounds the growth. */
enum { MAX_LEVELS = 16 };

typedef struct nester {
    opt_editor editor;
    const uint32_t *edges;
    ir_value *parent;     /* by control instruction: the construct around it */
    ir_value *next_break; /* from a block on: a list of its breaks, in order */
    bool *is_nested;      /* by if */
    uint32_t old_count;
} nester;

static ir_value next_placed(const ir_function *f, ir_value at)
{
    do
        at++;
    while (ir_is_placeless(ir_def(f, at)));
    return at;
}

static bool is_whole_arm(const ir_function *f, ir_value exit, ir_value branch)
{
    return exit == next_placed(f, branch) ||
           exit == next_placed(f, ir_def(f, branch)->imm.construct.middle);
}

static void invert_condition(opt_editor *editor, ir_value branch)
{
    ir_function *f = editor->f;
    ir_value condition = ir_src(f, branch, 0);
    condition = opt_insert_before(editor, branch, ir_op_not, IR_BOOL, &condition, 1);
    ir_srcs(f, ir_def(f, branch))[0] = condition;
    f->needs_folding = true;
}

static void find_structure(nester *n)
{
    const ir_function *f = n->editor.f;
    ir_value inside = IR_NONE;
    for (ir_value at = f->insts.count; --at;) {
        const ir_inst *inst = ir_def(f, at);
        if (inst->op == ir_op_end) {
            n->parent[inst->imm.opener] = inside;
            inside = inst->imm.opener;
            n->next_break[inside] = IR_NONE;
        } else if (inst->op == ir_op_break) {
            n->parent[at] = inside;
            n->next_break[at] = n->next_break[inst->imm.opener];
            n->next_break[inst->imm.opener] = at;
        } else if (at == inside) {
            inside = n->parent[at];
        }
    }
}

/* Whether the break is the first arm's end, or the whole second arm, of an `if` whose other arm
 * goes on, and which only ifs that have been dealt with separate from the block. */
static bool can_nest(const nester *n, ir_value exit, const ir_value *levels, unsigned depth)
{
    const ir_function *f = n->editor.f;
    ir_value branch = n->parent[exit];
    if (!ir_is(f, branch, ir_op_if) || n->edges[branch] != 1)
        return false;
    ir_value middle = ir_def(f, branch)->imm.construct.middle;
    if (ir_next_phi(f, ir_def(f, branch)->imm.construct.end) ||
        (exit > middle && !is_whole_arm(f, exit, branch)))
        return false;
    bool is_exposed = n->parent[branch] == ir_def(f, exit)->imm.opener;
    for (unsigned i = 0; i < depth; i++)
        is_exposed |= n->parent[branch] == n->parent[levels[i]];
    return is_exposed;
}

/* Gives the block's phi to the outermost `if`, and makes new ones for the levels within. */
static void split_phi(nester *n, ir_value phi, ir_value block, const ir_value *levels,
                      unsigned depth)
{
    opt_editor *editor = &n->editor;
    ir_function *f = editor->f;
    uint32_t count = ir_def(f, phi)->src_count, size = ir_size(f, phi);
    ir_value *srcs = memcpy(ARENA_NEW(f->scratch, ir_value, count), ir_srcs(f, ir_def(f, phi)),
                            count * sizeof *srcs);
    ir_value inner = opt_insert_before(editor, phi, ir_op_phi, size, srcs + depth, count - depth);
    opt_move_after(editor, inner, ir_def(f, block)->imm.construct.end);
    while (depth--) {
        ir_value end = ir_def(f, n->parent[levels[depth]])->imm.construct.end, pair[2];
        bool leaves_by_else = is_whole_arm(f, levels[depth], n->parent[levels[depth]]);
        pair[leaves_by_else] = srcs[depth];
        pair[!leaves_by_else] = inner;
        if (depth == 0) {
            opt_redefine(f, phi, ir_op_phi, pair, 2);
        } else {
            inner = opt_insert_before(editor, phi, ir_op_phi, size, pair, 2);
            opt_move_after(editor, inner, end);
        }
    }
}

static void nest_block(nester *n, ir_value block)
{
    opt_editor *editor = &n->editor;
    ir_function *f = editor->f;
    ir_value levels[MAX_LEVELS], end = ir_def(f, block)->imm.construct.end;
    unsigned depth = 0;
    for (ir_value exit = n->next_break[block];
         exit && depth < MAX_LEVELS && depth + 1 < n->edges[block] &&
         can_nest(n, exit, levels, depth);
         exit = n->next_break[exit])
        levels[depth++] = exit;
    if (!depth)
        return;

    for (unsigned i = 0; i < depth; i++) {
        ir_value branch = n->parent[levels[i]], middle = ir_def(f, branch)->imm.construct.middle;
        opt_move_after(editor, ir_def(f, branch)->imm.construct.end, end);
        /* An arm that is only the break becomes an empty second arm. */
        bool is_bare = is_whole_arm(f, levels[i], branch);
        if (is_bare)
            opt_move_after(editor, middle, end);
        if (is_bare && levels[i] < middle)
            invert_condition(editor, branch);
        opt_move_after(editor, block, is_bare ? branch : middle);
        n->is_nested[branch] = true;
    }
    for (ir_value phi = ir_next_phi(f, end); phi && phi < n->old_count; phi = ir_next_phi(f, phi))
        split_phi(n, phi, block, levels, depth);
    for (unsigned i = 0; i < depth; i++)
        opt_remove(f, levels[i]);
    f->needs_folding = true;
}

/* if c { } else { A }  =>  if !c { A } else { } */
static void turn_round(nester *n, ir_value branch)
{
    opt_editor *editor = &n->editor;
    ir_function *f = editor->f;
    ir_value middle = ir_def(f, branch)->imm.construct.middle,
             end = ir_def(f, branch)->imm.construct.end;
    if (next_placed(f, branch) != middle || next_placed(f, middle) == end)
        return;
    invert_condition(editor, branch);
    opt_move_before(editor, middle, end);
    IR_EACH_PHI (phi, f, end) {
        if (phi < n->old_count && ir_def(f, phi)->src_count == 2)
            opt_redefine(f, phi, ir_op_phi, (ir_value[]){ir_src(f, phi, 1), ir_src(f, phi, 0)}, 2);
    }
}

void opt_nest_breaks(ir_function *f)
{
    if (!f->may_have[ir_op_if])
        return;
    arena_mark mark = arena_save(f->scratch);
    uint32_t count = f->insts.count;
    nester n = {
        .editor = {.f = f},
        .edges = ir_number_edges(f),
        .parent = ARENA_NEW(f->scratch, ir_value, count),
        .next_break = ARENA_NEW(f->scratch, ir_value, count),
        .is_nested = ARENA_ZEROED(f->scratch, bool, count),
        .old_count = count,
    };
    find_structure(&n);
    for (ir_value at = 1; at < count; at++) {
        if (ir_is(f, at, ir_op_block))
            nest_block(&n, at);
        else if (ir_is(f, at, ir_op_if) && !n.is_nested[at])
            turn_round(&n, at);
    }
    opt_finish_edit(&n.editor);
    arena_restore(f->scratch, mark);
}
