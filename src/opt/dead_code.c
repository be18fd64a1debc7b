/* Remove what no effect depends on, whole constructs and cycles of phis included.
 *
 * Everything is dead until an effect needs it. An instruction needs its sources and the construct
 * around it, a phi needs the construct whose edges it joins, and a construct needs its breaks. One
 * backward walk meets most of these in order; what a back edge or a break revives behind the walk
 * goes through a work list.
 *
 * Renumbering costs more than that walk, and most passes do not mind a few nops. For them it is
 * enough to blank what is dead.
 *
 * Requires: nothing.
 * Ensures:  after removal, no nops; constants and undefs at the top, so a join's phis are adjacent.
 * Cost:     one backward walk, and the renumbering. */
#include "opt/opt.h"

/* With more nops than one in so many, it pays to renumber after all. */
enum { MAX_BLANK_SHARE = 4 };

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

static bool is_structure(const ir_inst *inst)
{
    return inst->op >= ir_op_if && inst->op <= ir_op_phi;
}

/* The common case: straight code, which needs only what lies ahead of the walk. Returns where that
 * stops. */
static ir_value pass_values(const marker *m, ir_value at, ir_value inside)
{
    const ir_value *all_srcs = m->f->srcs.items;
    bool *live = m->live, any = false;
    ir_value *owner = m->owner;
    for (const ir_inst *inst = ir_def(m->f, at); at && !is_structure(inst); at--, inst--) {
        if (!live[at] && !is_effect(inst)) {
            owner[at] = inside; /* in case it is revived */
            continue;
        }
        const ir_value *srcs = all_srcs + inst->first_src;
        any = live[at] = live[srcs[0]] = live[srcs[1]] = live[srcs[2]] = true;
        for (uint32_t i = IR_USUAL_SOURCES; i < inst->src_count; i++)
            live[srcs[i]] = true;
    }
    live[inside] |= any;
    return at;
}

/* Returns a table in scratch. */
static bool *mark_live(const ir_function *f)
{
    uint32_t count = f->insts.count;
    marker m = {
        .f = f,
        .live = ARENA_ZEROED(f->scratch, bool, count),
        .owner = ARENA_NEW(f->scratch, ir_value, count),
        .next_break = ARENA_NEW(f->scratch, ir_value, count),
    };
    ir_value inside = IR_NONE;
    m.live[IR_NONE] = true;
    for (ir_value at = count; (at = pass_values(&m, at - 1, inside));) {
        if (ir_is(f, at, ir_op_phi))
            m.owner[at] = inside;
        else
            inside = pass_control(&m, at, inside);
        if (!m.live[at])
            continue;
        m.cursor = at;
        pass_on_need(&m, at);
        while (m.revived.count)
            pass_on_need(&m, m.revived.items[--m.revived.count]);
    }
    return m.live;
}

static void keep_only(ir_function *f, const bool *live)
{
    ir_value *order = ARENA_NEW(f->scratch, ir_value, f->insts.count);
    uint32_t kept = 0;
    for (ir_value at = 1, count = f->insts.count; at < count; at++) {
        order[kept] = at;
        kept += live[at];
    }
    ir_reorder(f, order, kept);
}

static bool has_constants_at_top(const ir_function *f)
{
    const ir_inst *inst = f->insts.items, *end = inst + f->insts.count;
    while (inst != end && ir_is_placeless(inst))
        inst++;
    while (inst != end && !ir_is_placeless(inst))
        inst++;
    return inst == end;
}

void opt_remove_dead_code(ir_function *f)
{
    arena_mark mark = arena_save(f->scratch);
    const bool *live = mark_live(f);
    if (memchr(live, false, f->insts.count) || !has_constants_at_top(f))
        keep_only(f, live);
    arena_restore(f->scratch, mark);
}

void opt_blank_dead_code(ir_function *f)
{
    arena_mark mark = arena_save(f->scratch);
    const bool *live = mark_live(f), *end = live + f->insts.count;
    uint32_t allowed = f->insts.count / MAX_BLANK_SHARE;
    const bool *dead = live;
    for (; (dead = memchr(dead, false, (size_t)(end - dead))) && allowed; dead++, allowed--)
        *ir_def(f, (ir_value)(dead - live)) = (ir_inst){.op = ir_op_nop};
    if (dead)
        keep_only(f, live);
    arena_restore(f->scratch, mark);
}
