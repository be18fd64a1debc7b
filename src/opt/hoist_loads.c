/* Start a load beside an earlier one, when only range checks lie between them.
 *
 *     if i < n { store(load a) }; if j < n { store(load b) }
 *
 * The scheduler works within a block, so a wave would wait for each of these in turn. Nearly every
 * wave passes such checks, and so little is wasted by loading in the lanes that fail them. */
#include "ir/facts.h"
#include "opt/access.h"
#include "opt/hoister.h"

enum { MAX_FOLLOWERS = 7, MAX_SLICE = 32, MAX_DEPTH = 8 };

/* A load, and what its address needs that comes too late. Each stands after its sources. */
typedef struct slice {
    ir_value values[MAX_SLICE];
    unsigned count;
} slice;

bool opt_is_range_check(const ir_function *f, ir_value condition)
{
    if (!ir_is_likely_divergent(f, condition))
        return false;
    for (unsigned step = 0; step < MAX_DEPTH; step++) {
        const ir_inst *inst = ir_def(f, condition);
        if (inst->op != ir_op_and && inst->op != ir_op_or && inst->op != ir_op_not)
            return inst->op >= ir_op_ult && inst->op <= ir_op_sge;
        condition = ir_srcs(f, inst)[inst->src_count - 1];
    }
    return false;
}

static bool is_passable(const ir_function *f, ir_value opener)
{
    return ir_is(f, opener, ir_op_if) && opt_is_range_check(f, ir_src(f, opener, 0));
}

static bool are_in_other_arms(const opt_hoister *h, ir_value opener, ir_value x, ir_value y)
{
    ir_value middle = ir_def(h->f, opener)->imm.construct.middle;
    return x <= middle && middle < y;
}

/* The leading load, or the outermost `if` that holds it but not the other; or IR_NONE. */
static ir_value find_place(const opt_hoister *h, ir_value load)
{
    ir_value place = opt_life_of(h, h->leading_load)->start, opener = h->holder[load];
    ir_value holder = h->holder[h->leading_load];
    for (unsigned step = 0; holder != opener; step++) {
        if (step == 2 * MAX_DEPTH || !is_passable(h->f, MAX(holder, opener)))
            return IR_NONE;
        if (opener > holder) {
            opener = h->holder[opener];
        } else {
            place = holder;
            holder = h->holder[holder];
        }
    }
    return opener && are_in_other_arms(h, opener, place, load) ? IR_NONE : place;
}

static bool holds(const slice *s, ir_value value)
{
    for (unsigned i = 0; i < s->count; i++) {
        if (s->values[i] == value)
            return true;
    }
    return false;
}

static bool gather_slice(const opt_hoister *h, slice *s, ir_value value, ir_value place,
                         unsigned depth)
{
    const ir_inst *inst = ir_def(h->f, value);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value src = ir_srcs(h->f, inst)[i];
        const ir_inst *def = ir_def(h->f, src);
        if (src == h->leading_load)
            return false;
        if (ir_is_placeless(def) || (opt_life_of(h, src)->start <= place && src != place) ||
            holds(s, src))
            continue;
        if (depth == MAX_SLICE || !ir_has_property(def, IR_IS_PURE) ||
            !gather_slice(h, s, src, place, depth + 1))
            return false;
    }
    if (s->count == MAX_SLICE)
        return false;
    s->values[s->count++] = value;
    return true;
}

static bool try_to_follow(opt_hoister *h, ir_value load)
{
    ir_value place = find_place(h, load);
    slice s = {.count = 0};
    if (!place || !gather_slice(h, &s, load, place, 0))
        return false;
    for (unsigned i = 0; i < s.count; i++) {
        ir_value value = s.values[i];
        bool lasts = value == load || opt_life_of(h, value)->end > load;
        if (lasts && !opt_has_room(&h->pressure, value, place, value))
            return false;
    }
    for (unsigned i = 0; i < s.count; i++)
        opt_hoist_before(h, s.values[i], place, place);
    return true;
}

void opt_overlap_load(opt_hoister *h, ir_value load)
{
    if (h->leading_load > h->last_control)
        return; /* the scheduler sees both */
    if (h->leading_load && h->followers < MAX_FOLLOWERS && try_to_follow(h, load)) {
        h->followers++;
        return;
    }
    h->leading_load = load;
    h->followers = 0;
}
