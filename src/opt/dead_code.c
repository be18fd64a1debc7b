/* Remove what no effect depends on, whole constructs and cycles of phis included.
 *
 * Everything is dead until an effect needs it. An instruction needs its sources and the construct
 * around it, a phi needs the construct whose edges it joins, and a construct needs its breaks. One
 * backward walk meets most of these in order; what a back edge or a break revives behind the walk
 * goes through a work list.
 *
 * Requires: nothing.
 * Ensures:  no nops; constants and undefs at the top, so that a join's phis are adjacent.
 * Cost:     one backward walk, and the renumbering. */
#include "opt/opt.h"

typedef struct marker {
    const ir_function *f;
    ir_value cursor;
    bool *live;
    ir_value *owner;      /* the construct that an instruction needs */
    ir_value *next_break; /* from an opener on: a list of its breaks */
    u32_array revived;
} marker;

static void need(marker *m, ir_value value)
{
    if (value > m->cursor && !m->live[value])
        ARRAY_PUSH(m->f->scratch, &m->revived, value);
    m->live[value] = true;
}

static void pass_on_need(marker *m, ir_value at)
{
    const ir_inst *inst = ir_def(m->f, at);
    const ir_value *srcs = ir_srcs(m->f, inst);
    for (uint32_t i = 0; i < inst->src_count; i++)
        need(m, srcs[i]);
    need(m, m->owner[at]);
    if (inst->op != ir_op_if && inst->op != ir_op_block && inst->op != ir_op_loop)
        return;
    m->live[inst->imm.construct.middle] = m->live[inst->imm.construct.end] = true;
    for (ir_value exit = m->next_break[at]; exit; exit = m->next_break[exit])
        need(m, exit);
}

static bool is_effect(const ir_inst *inst)
{
    return ir_has_property(inst, IR_IS_EFFECT) ||
           (inst->op == ir_op_load && inst->imm.memory.access & IR_ACCESS_VOLATILE);
}

/* Returns the construct that the walk is in once it has passed the instruction. */
static ir_value pass_control(marker *m, ir_value at, ir_value inside)
{
    const ir_inst *inst = ir_def(m->f, at);
    ir_value opener = inst->imm.opener;
    switch (inst->op) {
    case ir_op_end:
        m->owner[opener] = inside;
        m->next_break[opener] = IR_NONE;
        IR_EACH_PHI (phi, m->f, at) {
            m->owner[phi] = opener;
            m->live[opener] |= m->live[phi];
        }
        return opener;
    case ir_op_break:
        m->next_break[at] = m->next_break[opener];
        m->next_break[opener] = at;
        m->owner[at] = inside;
        return inside;
    case ir_op_else: return inside;
    default:
        /* Without a loop that never ends, code that it cuts off would gain an edge. */
        m->live[at] |= inst->op == ir_op_loop && !m->next_break[at];
        return m->owner[at];
    }
}

/* The common case: all that it needs lies ahead of the walk. */
static void pass_value(marker *m, ir_value at, ir_value inside)
{
    const ir_inst *inst = ir_def(m->f, at);
    bool *live = m->live;
    m->owner[at] = inside;
    if (!live[at] && !is_effect(inst))
        return;
    live[at] = live[inside] = true;
    for (const ir_value *src = ir_srcs(m->f, inst), *end = src + inst->src_count; src != end; src++)
        live[*src] = true;
}

static void mark_live(marker *m)
{
    ir_value inside = IR_NONE;
    for (ir_value at = m->f->insts.count; --at;) {
        const ir_inst *inst = ir_def(m->f, at);
        if (inst->op > ir_op_phi || inst->op < ir_op_if) {
            pass_value(m, at, inside);
            continue;
        }
        if (inst->op == ir_op_phi)
            m->owner[at] = inside;
        else
            inside = pass_control(m, at, inside);
        if (!m->live[at])
            continue;
        m->cursor = at;
        pass_on_need(m, at);
        while (m->revived.count)
            pass_on_need(m, m->revived.items[--m->revived.count]);
    }
}

void opt_remove_dead_code(ir_function *f)
{
    arena_mark mark = arena_save(f->scratch);
    uint32_t count = f->insts.count;
    marker m = {
        .f = f,
        .live = ARENA_ZEROED(f->scratch, bool, count),
        .owner = ARENA_NEW(f->scratch, ir_value, count),
        .next_break = ARENA_NEW(f->scratch, ir_value, count),
    };
    mark_live(&m);

    ir_value *order = m.owner;
    uint32_t kept = 0;
    for (ir_value at = 1; at < count; at++) {
        order[kept] = at;
        kept += m.live[at];
    }
    ir_reorder(f, order, kept);
    arena_restore(f->scratch, mark);
}
