/* Replace short ifs with selects, and join an `if` to one that is all but alone inside it.
 *
 * A divergent `if` usually runs both arms anyway, and pays for the exec mask besides. A branch also
 * keeps the scheduler from overlapping the loads in it with others, so a guarded buffer load is
 * worth running in all lanes: the range check makes it harmless.
 *
 * Requires: nothing.
 * Ensures:  the next rewrite folds the selects and shares what the arms had in common.
 * Cost:     one walk. */
#include "ir/facts.h"
#include "opt/access.h"
#include "opt/editor.h"
#include "opt/opt.h"

/* In instructions, for both arms together. */
enum { DIVERGENT_BUDGET = 16, UNIFORM_BUDGET = 8, SLOW_COST = 3, NEVER = 1 << 20 };

/* What lies directly in an open construct. */
typedef struct contents {
    uint32_t cost;
    bool has_vector_load;
    ir_value inner_if; /* the last `if` that stayed, while nothing follows it */
    uint32_t cost_before_inner;
} contents;

static unsigned dwords(unsigned size)
{
    return size == IR_BOOL ? 1 : div_round_up(size, 4);
}

static uint32_t cost_of(const ir_function *f, const ir_inst *inst)
{
    if (!ir_is_calculation(inst) && !opt_can_speculate(f, inst))
        return NEVER;
    /* Scalar loads from a fixed place are about to be hoisted. */
    if (!inst->src_count ||
        (opt_is_read_only_load(inst) && ir_is(f, ir_srcs(f, inst)[1], ir_op_const)) ||
        inst->op == ir_op_extract || inst->op == ir_op_concat || inst->op == ir_op_fneg ||
        inst->op == ir_op_fabs)
        return 0;
    bool is_slow = (inst->op >= ir_op_frcp && inst->op <= ir_op_fcos_turns) ||
                   (inst->size == 8 && inst->op != ir_op_load);
    return is_slow ? SLOW_COST : 1;
}

static bool is_vector_load(const ir_inst *inst)
{
    return inst->op == ir_op_load &&
           (inst->flags & IR_LIKELY_DIVERGENT || !opt_is_read_only_load(inst));
}

static bool may_run_always(const ir_function *f, ir_value branch, uint32_t cost,
                           bool has_vector_load)
{
    if (ir_is_likely_divergent(f, ir_src(f, branch, 0)))
        return cost <= DIVERGENT_BUDGET;
    return cost <= UNIFORM_BUDGET && !has_vector_load;
}

static void remove_brackets(ir_function *f, ir_value branch)
{
    ir_value end = ir_def(f, branch)->imm.construct.end;
    opt_remove(f, ir_def(f, branch)->imm.construct.middle);
    opt_remove(f, end);
    opt_remove(f, branch);
    f->needs_folding = true;
}

static void speculate_all(ir_function *f, ir_value first, ir_value last)
{
    uint8_t guard = 0;
    for (ir_value at = first; at < last; at++) {
        guard = ir_is(f, at, ir_op_else) ? 0 : guard;
        opt_speculate(f, ir_def(f, at), &guard);
    }
}

static bool try_to_flatten(ir_function *f, ir_value branch, const contents *inside)
{
    ir_value end = ir_def(f, branch)->imm.construct.end, condition = ir_src(f, branch, 0);
    uint32_t selects = 0;
    IR_EACH_PHI (phi, f, end)
        selects += dwords(ir_size(f, phi));
    /* Half of the selects replace moves. */
    if (!may_run_always(f, branch, inside->cost + selects / 2, inside->has_vector_load))
        return false;
    IR_EACH_PHI (phi, f, end)
        opt_redefine(f, phi, ir_op_select,
                     (ir_value[]){condition, ir_src(f, phi, 0), ir_src(f, phi, 1)}, 3);
    speculate_all(f, branch, end);
    remove_brackets(f, branch);
    return true;
}

static bool has_empty_else(const ir_function *f, ir_value branch)
{
    ir_value at = ir_def(f, branch)->imm.construct.middle + 1;
    while (ir_is_placeless(ir_def(f, at)))
        at++;
    return at == ir_def(f, branch)->imm.construct.end;
}

/* Whether every phi of the outer `if` just passes on one of the inner with the same default. */
static bool phis_agree(const ir_function *f, ir_value outer, ir_value inner)
{
    ir_value inner_end = ir_def(f, inner)->imm.construct.end;
    IR_EACH_PHI (phi, f, ir_def(f, outer)->imm.construct.end) {
        ir_value src = ir_src(f, phi, 0);
        if (src < inner_end || !ir_is(f, src, ir_op_phi) || ir_def(f, src)->src_count != 2 ||
            ir_src(f, src, 1) != ir_src(f, phi, 1))
            return false;
    }
    return true;
}

/* if a { cheap; if b { X } }  =>  cheap; if a & b { X } */
static bool try_to_join(opt_editor *editor, ir_value outer, const contents *inside)
{
    ir_function *f = editor->f;
    ir_value inner = inside->inner_if;
    if (!inner || !has_empty_else(f, outer) || !has_empty_else(f, inner) ||
        !phis_agree(f, outer, inner))
        return false;
    ir_value conditions[2] = {ir_src(f, outer, 0), ir_src(f, inner, 0)};
    if (!may_run_always(f, outer, inside->cost_before_inner, inside->has_vector_load) ||
        ir_is_likely_divergent(f, conditions[0]) != ir_is_likely_divergent(f, conditions[1]))
        return false;
    ir_value both = opt_insert_before(editor, inner, ir_op_and, IR_BOOL, conditions, 2);
    ir_srcs(f, ir_def(f, inner))[0] = both;
    IR_EACH_PHI (phi, f, ir_def(f, outer)->imm.construct.end)
        opt_redefine_as_copy(f, phi, ir_src(f, phi, 0));
    speculate_all(f, outer, inner);
    remove_brackets(f, outer);
    return true;
}

static void add_cost(contents *c, uint32_t cost)
{
    c->cost = MIN(c->cost + cost, NEVER);
    c->inner_if = IR_NONE;
}

static void close_construct(opt_editor *editor, ir_value opener, contents *inside,
                            contents *outside)
{
    bool is_if = ir_is(editor->f, opener, ir_op_if);
    if (is_if && try_to_flatten(editor->f, opener, inside)) {
        add_cost(outside, inside->cost);
        outside->has_vector_load |= inside->has_vector_load;
        return;
    }
    outside->cost_before_inner = outside->cost;
    add_cost(outside, NEVER);
    if (is_if && !try_to_join(editor, opener, inside))
        outside->inner_if = opener;
}

void opt_convert_ifs(ir_function *f)
{
    if (!f->may_have[ir_op_if])
        return;
    arena_mark mark = arena_save(f->scratch);
    opt_editor editor = {.f = f};
    ARRAY(contents) open = {0};
    ARRAY_RESERVE(f->scratch, &open, 16);
    ARRAY_PUSH(f->scratch, &open, (contents){0});
    for (ir_value at = 1, count = f->insts.count; at < count; at++) {
        const ir_inst *inst = ir_def(f, at);
        contents *inside = &ARRAY_LAST(&open);
        if (inst->op == ir_op_if || inst->op == ir_op_block || inst->op == ir_op_loop) {
            ARRAY_PUSH(f->scratch, &open, (contents){0});
        } else if (inst->op == ir_op_end) {
            open.count--;
            close_construct(&editor, inst->imm.opener, inside, inside - 1);
        } else if (open.count > 1 && !ir_is_placeless(inst) && inst->op != ir_op_else &&
                   inst->op != ir_op_phi) {
            inside->has_vector_load |= is_vector_load(inst);
            add_cost(inside, inside->cost < NEVER ? cost_of(f, inst) : 0);
        }
    }
    opt_finish_edit(&editor);
    arena_restore(f->scratch, mark);
}

/* Hoisting may leave nothing of an `if` but its phis. */
void opt_convert_empty_ifs(ir_function *f)
{
    for (ir_value at = 1; f->may_have[ir_op_if] && at < f->insts.count; at++) {
        if (ir_is(f, at, ir_op_if) && ir_def(f, at)->imm.construct.end == at + 2)
            try_to_flatten(f, at, &(contents){0});
    }
}
