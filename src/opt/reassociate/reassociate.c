/* Regroup sums, products and logic so that less of them is done in every lane and every iteration.
 *
 * A tree of one associative operation, whose inner nodes have no other use, may be put in any
 * order. Its leaves are ranked by the loop in which they change, then by whether they diverge, then
 * by whether other trees use them. Combining the lowest first gives values that can be hoisted,
 * kept scalar or shared.
 *
 * Float sums are factored (factor.c) and regrouped for fusing (chains.c) instead, and pairs of
 * tests are joined (tests.c).
 *
 * Requires: nothing.
 * Ensures:  IR_EXACT operations keep their order. Hoisting shares what has become equal.
 * Cost:     three walks, with bounded trees. */
#include "ir/facts.h"
#include "opt/access.h"
#include "opt/opt.h"
#include "opt/reassociate/regrouper.h"

enum { MAX_LEAVES = 8 };

typedef struct tree {
    ir_value leaves[MAX_LEAVES], nodes[MAX_LEAVES];
    unsigned leaf_count, node_count;
} tree;

static void note_use(opt_usage *usage, ir_value user)
{
    usage->user = user;
    usage->count++;
}

static void count_uses(opt_regrouper *r)
{
    const ir_function *f = r->f;
    opt_usage *usages = r->usages;
    for (ir_value at = 1, count = r->old_count; at < count; at++) {
        const ir_inst *inst = ir_def(f, at);
        const ir_value *srcs = ir_srcs(f, inst);
        note_use(&usages[srcs[0]], at);
        note_use(&usages[srcs[1]], at);
        note_use(&usages[srcs[2]], at);
        for (uint32_t i = IR_USUAL_SOURCES; i < inst->src_count; i++)
            note_use(&usages[srcs[i]], at);
    }
}

/* Outside loops the level is zero. */
static void find_levels(opt_regrouper *r)
{
    const ir_function *f = r->f;
    uint32_t depth = 0;
    for (ir_value at = 1; at < r->old_count; at++) {
        const ir_inst *inst = ir_def(f, at);
        depth += inst->op == ir_op_loop;
        if (!depth)
            continue;
        depth -= inst->op == ir_op_end && ir_is(f, inst->imm.opener, ir_op_loop);
        bool follows_sources = ir_has_property(inst, IR_IS_PURE) || opt_is_read_only_load(inst);
        uint32_t level = follows_sources ? 0 : depth;
        for (uint32_t i = 0; i < inst->src_count; i++)
            level = MAX(level, r->usages[ir_srcs(f, inst)[i]].level);
        r->usages[at].level = (uint8_t)MIN(level, MIN(depth, UINT8_MAX));
    }
}

static bool is_used_once(const opt_regrouper *r, ir_value value)
{
    return r->usages[value].count == 1;
}

/* An integer's constant stays outermost, where the builder wants it. */
static inline bool is_associative(const ir_function *f, const ir_inst *inst)
{
    switch (inst->op) {
    case ir_op_iadd:
    case ir_op_imul:
    case ir_op_and:
    case ir_op_or:
    case ir_op_xor: return !ir_is(f, ir_srcs(f, inst)[1], ir_op_const);
    case ir_op_fmul: return !(inst->flags & IR_EXACT);
    default: return false;
    }
}

static bool is_inner_node(const opt_regrouper *r, ir_value value, ir_op op)
{
    return opt_is_private(r, value, op) && is_associative(r->f, ir_def(r->f, value));
}

static unsigned rank_of(const opt_regrouper *r, ir_value leaf)
{
    const ir_inst *inst = ir_def(r->f, leaf);
    if (ir_is_placeless(inst) || leaf >= r->old_count)
        return ir_is_placeless(inst) ? 0 : UINT16_MAX;
    bool diverges = inst->flags & IR_LIKELY_DIVERGENT;
    return r->usages[leaf].level << 2 | diverges << 1 | is_used_once(r, leaf);
}

/* Leaves come out by rank, and then by age. */
static void gather_tree(const opt_regrouper *r, ir_value root, tree *t)
{
    ir_op op = ir_def(r->f, root)->op;
    t->nodes[0] = root;
    t->node_count = 1;
    t->leaf_count = 0;
    for (unsigned i = 0; i < 2 * t->node_count; i++) {
        ir_value src = ir_src(r->f, t->nodes[i / 2], i % 2);
        if (t->node_count + 1 < MAX_LEAVES && is_inner_node(r, src, op)) {
            t->nodes[t->node_count++] = src;
            continue;
        }
        unsigned at = t->leaf_count++, rank = rank_of(r, src);
        for (; at && rank_of(r, t->leaves[at - 1]) + (t->leaves[at - 1] > src) > rank; at--)
            t->leaves[at] = t->leaves[at - 1];
        t->leaves[at] = src;
    }
}

static ir_value insert_like(opt_regrouper *r, ir_value model, ir_value x, ir_value y)
{
    const ir_inst *inst = ir_def(r->f, model);
    uint8_t flags = inst->flags & IR_FLOAT_FLAGS;
    bool swap = ir_is(r->f, x, ir_op_const);
    ir_value value = opt_insert_before(&r->editor, model, inst->op, inst->size,
                                       (ir_value[]){swap ? y : x, swap ? x : y}, 2);
    ir_def(r->f, value)->flags |= flags;
    return value;
}

/* How many of the tree's nodes have only leaves below the top rank under them. */
static unsigned count_low_nodes(const opt_regrouper *r, const tree *t, unsigned top)
{
    unsigned count = 0;
    bool is_low[MAX_LEAVES];
    for (unsigned i = t->node_count; i--; count += is_low[i]) {
        is_low[i] = true;
        for (unsigned s = 0; s < 2; s++) {
            ir_value src = ir_src(r->f, t->nodes[i], s);
            unsigned child = i + 1;
            while (child < t->node_count && t->nodes[child] != src)
                child++;
            is_low[i] &= child < t->node_count ? is_low[child] : rank_of(r, src) < top;
        }
    }
    return count;
}

static void order_by_rank(opt_regrouper *r, ir_value root)
{
    tree t;
    gather_tree(r, root, &t);
    unsigned top = rank_of(r, t.leaves[t.leaf_count - 1]), low_leaves = 0;
    while (rank_of(r, t.leaves[low_leaves]) < top)
        low_leaves++;
    if (low_leaves < 2 || count_low_nodes(r, &t, top) + 1 == low_leaves)
        return;
    ir_value sum = t.leaves[0];
    for (unsigned i = 1; i + 1 < t.leaf_count; i++)
        sum = insert_like(r, root, sum, t.leaves[i]);
    ir_value *srcs = ir_srcs(r->f, ir_def(r->f, root));
    srcs[0] = sum;
    srcs[1] = t.leaves[t.leaf_count - 1];
    ir_def(r->f, root)->flags &= ~IR_NO_WRAP;
    for (unsigned i = 1; i < t.node_count; i++)
        opt_remove(r->f, t.nodes[i]);
}

/* x + exclusive_scan(x)  =>  inclusive_scan(x), which the other is made from */
static bool include_own_lane(opt_regrouper *r, ir_value sum)
{
    ir_function *f = r->f;
    ir_value x = ir_src(f, sum, 0), scan = ir_src(f, sum, 1);
    if (!opt_is_private(r, scan, ir_op_exclusive_scan) || ir_src(f, scan, 0) != x ||
        ir_def(f, scan)->imm.reduce.op != ir_def(f, sum)->op ||
        ir_def(f, sum)->flags & IR_FLOAT_FLAGS)
        return false;
    ir_imm imm = ir_def(f, scan)->imm;
    opt_redefine(f, scan, ir_op_inclusive_scan, &x, 1);
    ir_def(f, scan)->imm = imm;
    ir_def(f, scan)->bounds = ir_bounds_of(f, sum);
    opt_redefine_as_copy(f, sum, scan);
    return true;
}

static void visit(opt_regrouper *r, ir_value at)
{
    const ir_inst *inst = ir_def(r->f, at);
    ir_op op = inst->op;
    if ((op == ir_op_fadd || op == ir_op_iadd) && r->f->may_have[ir_op_exclusive_scan] &&
        include_own_lane(r, at))
        return;
    if (op == ir_op_fadd && !(inst->flags & IR_EXACT)) {
        opt_start_chain(r, at);
        return;
    }
    if (!is_associative(r->f, inst) ||
        (inst->size == IR_BOOL && op != ir_op_xor && opt_join_tests(r, at)))
        return;
    const ir_inst *user = ir_def(r->f, r->usages[at].user);
    bool is_root = !is_used_once(r, at) || user->op != op || !is_associative(r->f, user);
    if (is_root &&
        (is_inner_node(r, ir_src(r->f, at, 0), op) || is_inner_node(r, ir_src(r->f, at, 1), op)))
        order_by_rank(r, at);
}

/* Whether it is a product that is shared, or may be a factor of another. */
static inline bool is_rich_product(const opt_regrouper *r, ir_value at)
{
    if (!ir_is(r->f, at, ir_op_fmul))
        return false;
    ir_value user = r->usages[at].user;
    return !is_used_once(r, at) || ir_is(r->f, user, ir_op_fmul) || ir_is(r->f, user, ir_op_fneg) ||
           (ir_is(r->f, user, ir_op_ffma) && ir_src(r->f, user, 2) != at);
}

/* Returns where it stops. */
static ir_value visit_stretch(opt_regrouper *r)
{
    ir_value end = r->stretch + 1;
    bool has_products = false;
    for (; end < r->old_count && !ir_is_control(ir_def(r->f, end)); end++)
        has_products = has_products || is_rich_product(r, end);
    if (has_products)
        opt_factor_sums(r, end);
    for (ir_value at = r->stretch + 1; at < end; at++)
        visit(r, at);
    return end;
}

void opt_reassociate(ir_function *f)
{
    arena_mark mark = arena_save(f->scratch);
    opt_regrouper r = {
        f, {.f = f}, ARENA_ZEROED(f->scratch, opt_usage, f->insts.count), f->insts.count, IR_NONE};
    count_uses(&r);
    if (f->may_have[ir_op_loop])
        find_levels(&r);
    while (r.stretch < r.old_count)
        r.stretch = visit_stretch(&r);
    opt_finish_edit(&r.editor);
    arena_restore(f->scratch, mark);
}
