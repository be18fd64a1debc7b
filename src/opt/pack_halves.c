/* Do two half-precision operations in one instruction.
 *
 * The components of a vector are translated one after another, so an operation's partner is among
 * the last few that are still single. They pair up if their sources do: as the halves of one word,
 * as one value twice, as constants, or as phis that can become one. The two then turn into extracts
 * of the packed result, which makes them halves of one word for whatever uses them.
 *
 * Requires: accesses merged, so that neighbours in memory are halves of one word.
 * Ensures:  the next rewrite removes the extracts and concats that cancel.
 * Cost:     one glance; with halves about, two walks with a bounded search. */
#include "opt/editor.h"
#include "opt/opt.h"

enum { WINDOW = 8 };

/* How well two sources go together. A pair of operations saves one instruction. */
enum { NEEDS_PACKING = -2, FREE = 0, CHEAP = 1, PACKED = 3 };

typedef struct packer {
    ir_function *f;
    opt_editor editor;
    uint32_t old_count;
    ir_value *first_use;
    ir_value *position;  /* the old instruction that a value has moved to, or itself */
    ir_value *join;      /* of a phi: its loop or end */
    ir_value *last_edge; /* from a loop or end on: what control arrives from, last first */
    ir_value *earlier_edge;
    ir_value *body; /* by loop or end: a nop that stands after its phis, once it is needed */
    ir_value singles[WINDOW];
    unsigned single_count;
} packer;

static ir_op packed_form(const ir_inst *inst)
{
    if (inst->size != 2)
        return ir_op_nop;
    switch (inst->op) {
    case ir_op_fadd: return ir_op_fadd2x16;
    case ir_op_fmul: return ir_op_fmul2x16;
    case ir_op_ffma: return ir_op_ffma2x16;
    case ir_op_fmin: return ir_op_fmin2x16;
    case ir_op_fmax: return ir_op_fmax2x16;
    case ir_op_fneg: return ir_op_xor;
    case ir_op_select:
    case ir_op_phi: return inst->op;
    default: return ir_op_nop;
    }
}

static void note_edge(packer *p, ir_value from, ir_value join)
{
    p->earlier_edge[from] = p->last_edge[join];
    p->last_edge[join] = from;
}

/* A loop that never repeats has no place to pack what its back edge would carry. */
static void keep_phis_apart(packer *p, ir_value loop)
{
    IR_EACH_PHI (phi, p->f, loop)
        p->join[phi] = phi;
}

static void survey(packer *p)
{
    const ir_function *f = p->f;
    const uint32_t *edges = ir_number_edges(f);
    ir_value latest_control = IR_NONE;
    for (ir_value at = 1; at < f->insts.count; at++) {
        const ir_inst *inst = ir_def(f, at);
        for (uint32_t i = 0; i < inst->src_count; i++) {
            ir_value src = ir_srcs(f, inst)[i];
            if (src < at && !p->first_use[src])
                p->first_use[src] = at;
        }
        p->join[at] = latest_control;
        p->position[at] = at;
        if (!ir_is_control(inst))
            continue;
        latest_control = at;
        if (inst->op == ir_op_loop) {
            note_edge(p, at, at);
        } else if (inst->op != ir_op_if && inst->op != ir_op_block) {
            ir_value opener = inst->imm.opener;
            bool goes_back = inst->op == ir_op_end && ir_is(f, opener, ir_op_loop);
            if (edges[at] != IR_NO_EDGE)
                note_edge(p, at, goes_back ? opener : ir_def(f, opener)->imm.construct.end);
            else if (goes_back)
                keep_phis_apart(p, opener);
        }
    }
}

static bool are_halves(const ir_function *f, ir_value low, ir_value high)
{
    return ir_is(f, low, ir_op_extract) && ir_is(f, high, ir_op_extract) &&
           ir_src(f, low, 0) == ir_src(f, high, 0) && ir_def(f, low)->imm.index % 4 == 0 &&
           ir_def(f, high)->imm.index == ir_def(f, low)->imm.index + 2;
}

static bool are_sibling_phis(const packer *p, ir_value x, ir_value y)
{
    return x != y && ir_is(p->f, x, ir_op_phi) && ir_is(p->f, y, ir_op_phi) &&
           p->join[x] == p->join[y];
}

static bool is_conversion(const ir_function *f, ir_value value)
{
    return ir_is(f, value, ir_op_f2f) || ir_is(f, value, ir_op_u2f) || ir_is(f, value, ir_op_s2f);
}

static int fit_of(const packer *p, ir_value low, ir_value high)
{
    if (are_halves(p->f, low, high))
        return PACKED;
    /* A conversion can write its result straight into either half. */
    if (are_sibling_phis(p, low, high) ||
        (low != high && is_conversion(p->f, low) && is_conversion(p->f, high)))
        return CHEAP;
    bool are_constants = ir_is_placeless(ir_def(p->f, low)) && ir_is_placeless(ir_def(p->f, high));
    return low == high || are_constants ? FREE : NEEDS_PACKING;
}

/* With `crossed`, the first two sources of `high` change places. */
static int total_fit(const packer *p, ir_value low, ir_value high, bool crossed)
{
    const ir_function *f = p->f;
    bool is_select = ir_is(f, low, ir_op_select);
    if (is_select && ir_src(f, low, 0) != ir_src(f, high, 0))
        return NEEDS_PACKING;
    int total = 0;
    for (uint32_t i = is_select; i < ir_def(f, low)->src_count; i++)
        total += fit_of(p, ir_src(f, low, i), ir_src(f, high, i < 2 ? i ^ crossed : i));
    return total;
}

static void become_halves(packer *p, ir_value low, ir_value high, ir_value word)
{
    opt_redefine(p->f, low, ir_op_extract, &word, 1);
    opt_redefine(p->f, high, ir_op_extract, &word, 1);
    ir_def(p->f, high)->imm.index = 2;
}

static ir_value after_phis(packer *p, ir_value join)
{
    if (!p->body[join]) {
        ir_value last = join;
        for (ir_value phi = ir_next_phi(p->f, join); phi && phi < p->old_count;
             phi = ir_next_phi(p->f, phi))
            last = phi;
        p->body[join] = opt_insert_before(&p->editor, last, ir_op_nop, IR_VOID, NULL, 0);
        opt_move_after(&p->editor, p->body[join], last);
    }
    return p->body[join];
}

static void pack_phis(packer *p, ir_value low, ir_value high)
{
    ir_function *f = p->f;
    ir_value join = p->join[low], edge = p->last_edge[join];
    uint32_t count = ir_def(f, low)->src_count;
    ir_value *srcs = ARENA_NEW(f->scratch, ir_value, count), body = after_phis(p, join);
    for (uint32_t i = count; i--; edge = p->earlier_edge[edge]) {
        ir_value halves[2] = {ir_src(f, low, i), ir_src(f, high, i)};
        srcs[i] = opt_insert_before(&p->editor, edge, ir_op_concat, 4, halves, 2);
    }
    ir_value word = opt_insert_before(&p->editor, low, ir_op_phi, 4, srcs, count);
    opt_move_after(&p->editor, word, join);
    opt_move_before(&p->editor, low, body);
    opt_move_after(&p->editor, high, low);
    p->position[low] = p->position[high] = join;
    become_halves(p, low, high, word);
}

static void pack_operations(packer *p, ir_value low, ir_value high, bool crossed, ir_value place)
{
    ir_function *f = p->f;
    ir_value srcs[3];
    ir_op op = packed_form(ir_def(f, low));
    uint32_t count = ir_def(f, low)->src_count;
    for (uint32_t i = 0; i < count; i++) {
        ir_value halves[2] = {ir_src(f, low, i), ir_src(f, high, i < 2 ? i ^ crossed : i)};
        if (op == ir_op_select && i == 0) {
            srcs[i] = halves[0];
            continue;
        }
        if (are_sibling_phis(p, halves[0], halves[1]))
            pack_phis(p, halves[0], halves[1]);
        srcs[i] = opt_insert_before(&p->editor, place, ir_op_concat, 4, halves, 2);
        for (unsigned half = 0; half < 2; half++)
            p->first_use[halves[half]] = MIN(p->first_use[halves[half]], place);
    }
    if (op == ir_op_xor)
        srcs[count++] = opt_insert_constant(&p->editor, 4, 0x80008000);
    ir_value word = opt_insert_before(&p->editor, place, op, 4, srcs, count);
    ir_def(f, word)->flags |= (ir_def(f, low)->flags | ir_def(f, high)->flags) & IR_FLOAT_FLAGS;
    opt_move_before(&p->editor, place == low ? high : low, place);
    p->position[low] = p->position[high] = place;
    become_halves(p, low, high, word);
}

/* Where both can be done: at the later if the earlier is not yet needed, or else at the earlier if
 * the later's sources are ready. */
static ir_value meeting_place(const packer *p, ir_value earlier, ir_value later)
{
    if (!p->first_use[earlier] || p->first_use[earlier] > later)
        return later;
    for (uint32_t i = 0; i < ir_def(p->f, later)->src_count; i++) {
        ir_value src = ir_src(p->f, later, i);
        if (!ir_is_placeless(ir_def(p->f, src)) && p->position[src] >= earlier)
            return IR_NONE;
    }
    return earlier;
}

static bool try_to_pair(packer *p, ir_value earlier, ir_value later)
{
    const ir_inst *inst = ir_def(p->f, later);
    ir_value place = ir_is(p->f, earlier, inst->op) ? meeting_place(p, earlier, later) : IR_NONE;
    if (!place)
        return false;
    int best = FREE;
    unsigned choice = 0, ways = ir_has_property(inst, IR_IS_COMMUTATIVE) ? 4 : 2;
    for (unsigned way = 0; way < ways; way++) {
        int fit = total_fit(p, way & 1 ? later : earlier, way & 1 ? earlier : later, way >> 1);
        choice = fit > best ? way : choice;
        best = MAX(best, fit);
    }
    if (best == FREE)
        return false;
    ir_value low = choice & 1 ? later : earlier, high = choice & 1 ? earlier : later;
    if (inst->op == ir_op_phi)
        pack_phis(p, low, high);
    else
        pack_operations(p, low, high, choice >> 1, place);
    return true;
}

static void visit(packer *p, ir_value at)
{
    /* A loop's phis wait for their uses to show which belong together. */
    if (ir_is(p->f, at, ir_op_phi) && ir_is(p->f, p->join[at], ir_op_loop))
        return;
    for (unsigned back = 1; back <= MIN(p->single_count, WINDOW); back++) {
        if (try_to_pair(p, p->singles[(p->single_count - back) % WINDOW], at))
            return;
    }
    p->singles[p->single_count++ % WINDOW] = at;
}

static bool has_half_arithmetic(const ir_function *f)
{
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (packed_form(inst) != ir_op_nop && ir_has_property(inst, IR_IS_FLOAT))
            return true;
    }
    return false;
}

void opt_pack_halves(ir_function *f)
{
    if (!f->target.has_packed_math || !has_half_arithmetic(f))
        return;
    arena_mark mark = arena_save(f->scratch);
    uint32_t count = f->insts.count;
    packer p = {
        .f = f,
        .editor = {.f = f},
        .old_count = count,
        .body = ARENA_ZEROED(f->scratch, ir_value, count),
        .first_use = ARENA_ZEROED(f->scratch, ir_value, count),
        .position = ARENA_NEW(f->scratch, ir_value, count),
        .join = ARENA_NEW(f->scratch, ir_value, count),
        .last_edge = ARENA_ZEROED(f->scratch, ir_value, count),
        .earlier_edge = ARENA_NEW(f->scratch, ir_value, count),
    };
    survey(&p);
    for (ir_value at = 1; at < count; at++) {
        if (ir_is_control(ir_def(f, at)))
            p.single_count = 0;
        else if (packed_form(ir_def(f, at)) != ir_op_nop)
            visit(&p, at);
    }
    opt_finish_edit(&p.editor);
    arena_restore(f->scratch, mark);
}
