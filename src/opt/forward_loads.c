/* Replace a load with a value that is known to be in that memory: one loaded or stored before.
 *
 * A short list holds what is known. An entry goes when something may overwrite it, at a barrier,
 * when the construct in which it was learnt ends, and at the top of a loop that writes memory.
 *
 * Requires: nothing.
 * Ensures:  the next rewrite removes the copies.
 * Cost:     one walk, with a bounded search for each access. */
#include "ir/facts.h"
#include "opt/access.h"
#include "opt/editor.h"
#include "opt/opt.h"

enum { MAX_KNOWN = 16 };

typedef struct known {
    opt_location location;
    ir_value value, learnt_at;
} known;

typedef struct forwarder {
    ir_function *f;
    known list[MAX_KNOWN]; /* an unused entry has no value */
    unsigned next;
    ir_value next_effect; /* the first at or after the latest loop, or the function's length */
} forwarder;

static void forget_since(forwarder *w, ir_value first)
{
    for (unsigned i = 0; i < MAX_KNOWN; i++) {
        if (w->list[i].learnt_at >= first)
            w->list[i].value = IR_NONE;
    }
}

static void forget_overwritten(forwarder *w, const opt_location *written)
{
    for (unsigned i = 0; i < MAX_KNOWN; i++) {
        if (w->list[i].value && opt_may_overlap(w->f, &w->list[i].location, written))
            w->list[i].value = IR_NONE;
    }
}

/* A speculated load may have failed its range check for the sake of bytes that are not wanted. */
static bool serves_in_part(const ir_function *f, const known *k)
{
    const ir_inst *access = ir_def(f, k->learnt_at);
    return access->op != ir_op_load || !access->imm.memory.guard;
}

static bool try_to_forward(forwarder *w, ir_value load, const opt_location *wanted)
{
    for (unsigned i = 0; i < MAX_KNOWN; i++) {
        const known *k = &w->list[i];
        uint64_t byte = wanted->first - k->location.first;
        if (opt_differ_by_constant(&k->location, wanted) && k->value &&
            byte + wanted->size <= k->location.size && ir_can_lie_at(byte, wanted->size) &&
            (wanted->size == k->location.size || serves_in_part(w->f, k))) {
            opt_share_load(ir_def(w->f, k->learnt_at), ir_def(w->f, load)->imm.memory.guard);
            opt_redefine(w->f, load, ir_op_extract, &k->value, 1);
            ir_def(w->f, load)->imm.index = (uint32_t)byte;
            return true;
        }
    }
    return false;
}

static void visit_access(forwarder *w, ir_value at)
{
    const ir_inst *inst = ir_def(w->f, at);
    opt_location location = opt_location_of(w->f, inst);
    bool is_load = inst->op == ir_op_load;
    if (!is_load)
        forget_overwritten(w, &location);
    /* Others may write coherent memory at any time, and a shader may be waiting for that. */
    bool is_private =
        inst->imm.memory.scope == IR_SCOPE_INVOCATION || location.space == IR_SPACE_SHARED;
    if (inst->op == ir_op_atomic || location.access & IR_ACCESS_VOLATILE || !is_private ||
        (is_load && try_to_forward(w, at, &location)))
        return;
    /* Out of range, a robust load must not see what a store has dropped. */
    if (!is_load && w->f->robust_buffers && location.space == IR_SPACE_BUFFER)
        return;
    w->list[w->next++ % MAX_KNOWN] = (known){location, is_load ? at : ir_srcs(w->f, inst)[2], at};
}

static bool loop_has_effect(forwarder *w, ir_value loop)
{
    const ir_function *f = w->f;
    w->next_effect = MAX(w->next_effect, loop);
    while (w->next_effect < f->insts.count &&
           !ir_has_property(ir_def(f, w->next_effect), IR_IS_EFFECT))
        w->next_effect++;
    return w->next_effect < ir_def(f, loop)->imm.construct.end;
}

static bool has_changing_load(const ir_function *f)
{
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (inst->op == ir_op_load && !opt_is_read_only_load(inst))
            return true;
    }
    return false;
}

void opt_forward_loads(ir_function *f)
{
    if (!f->may_have[ir_op_load] || !has_changing_load(f))
        return;
    forwarder w = {.f = f};
    for (ir_value at = 1; at < f->insts.count; at++) {
        const ir_inst *inst = ir_def(f, at);
        if (ir_is_calculation(inst))
            continue;
        if (ir_has_property(inst, IR_IS_MEMORY) && !opt_is_read_only_load(inst))
            visit_access(&w, at);
        else if (inst->op == ir_op_else || inst->op == ir_op_end)
            forget_since(&w, inst->imm.opener);
        else if (ir_has_property(inst, IR_IS_EFFECT) ||
                 (inst->op == ir_op_loop && loop_has_effect(&w, at)))
            forget_since(&w, IR_NONE);
    }
}
