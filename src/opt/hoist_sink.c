/* Move a value down into the arm of an `if` that alone uses it, so that a wave which skips the arm
 * skips that work too.
 *
 * One backward walk finds the span of each value's uses. A value goes to the top of the innermost
 * arm that holds the span, but into no loop, and its sources may then follow. What is read across
 * lanes stays, as the lanes that skip the arm still have to provide it. So does the address of a
 * load, which is best known early. */
#include "ir/facts.h"
#include "ir/image.h"
#include "opt/hoister.h"

enum { MAX_DEPTH = 8 };

/* Positions count double: an odd one is the top of the arm that starts at the even one before. */
typedef struct use_span {
    uint32_t first, last;
    bool is_pinned;
} use_span;

typedef struct sinker {
    opt_hoister *h;
    use_span *uses;
    ir_value next_if;
} sinker;

static void note_use(const sinker *s, ir_value value, uint32_t position, bool pins)
{
    use_span *uses = &s->uses[value];
    uses->first = uses->first ? MIN(uses->first, position) : position;
    uses->last = MAX(uses->last, position);
    uses->is_pinned |= pins;
}

static inline bool may_be_skipped(const ir_function *f, ir_value opener)
{
    return ir_is(f, opener, ir_op_if) && !ir_is_always_entered(f, opener) &&
           !opt_is_range_check(f, ir_src(f, opener, 0));
}

/* The `if` or `else` that starts the arm, or IR_NONE. */
static ir_value find_arm(const sinker *s, ir_value value)
{
    const opt_hoister *h = s->h;
    use_span uses = s->uses[value];
    ir_value first = uses.first / 2, arm = IR_NONE;
    ir_value opener = uses.first % 2 && ir_is(h->f, first, ir_op_if) ? first : h->holder[first];
    for (unsigned depth = 0; opener > value; opener = h->holder[opener]) {
        const ir_inst *inst = ir_def(h->f, opener);
        ir_value middle = inst->imm.construct.middle;
        if (++depth > MAX_DEPTH)
            return IR_NONE;
        if (inst->op == ir_op_loop)
            arm = IR_NONE;
        else if (arm || !may_be_skipped(h->f, opener))
            continue;
        else if (uses.last <= 2 * middle)
            arm = opener;
        else if (uses.first > 2 * middle && uses.last <= 2 * inst->imm.construct.end)
            arm = middle;
    }
    return opener == h->holder[value] ? arm : IR_NONE;
}

/* From GFX11 an interpolation reads its quad's other lanes. */
static inline bool reads_other_lanes(const ir_function *f, const ir_inst *inst)
{
    if (ir_is_calculation(inst))
        return false;
    if (inst->op == ir_op_weigh)
        return ir_is(f, ir_srcs(f, inst)[0], ir_op_parameter);
    if (inst->op == ir_op_parameter)
        return true;
    if (inst->op != ir_op_image_read)
        return ir_has_property(inst, IR_IS_CONVERGENT);
    ir_image image = ir_unpack_image(inst, ir_srcs(f, inst));
    return image.slots[IR_SLOT_SAMPLER] && !image.slots[IR_SLOT_LOD] && !image.slots[IR_SLOT_DDX];
}

/* A source that has to last longer may just take over the value's register, but only one. */
static bool has_room(const sinker *s, ir_value value, ir_value arm)
{
    const opt_hoister *h = s->h;
    const ir_inst *inst = ir_def(h->f, value);
    unsigned extended = 0;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value src = ir_srcs(h->f, inst)[i];
        if (ir_is_placeless(ir_def(h->f, src)) || opt_life_of(h, src)->end >= arm)
            continue;
        bool takes_over = ir_size(h->f, src) == inst->size && !extended++;
        if (!takes_over && !opt_has_room(&h->pressure, src, value, arm))
            return false;
    }
    return true;
}

static void move_into(const sinker *s, ir_value value, ir_value arm)
{
    opt_hoister *h = s->h;
    const ir_inst *inst = ir_def(h->f, value);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value src = ir_srcs(h->f, inst)[i];
        const opt_lifetime *life = opt_life_of(h, src);
        if (!ir_is_placeless(ir_def(h->f, src)) && life->end < arm)
            opt_set_lifetime(&h->pressure, src, life->start, arm);
    }
    opt_set_lifetime(&h->pressure, value, arm, MAX(arm, opt_life_of(h, value)->end));
    opt_move_after(&h->editor, value, arm);
}

/* Returns the position at which it ends up. */
static uint32_t place_value(const sinker *s, ir_value value)
{
    const opt_hoister *h = s->h;
    const ir_inst *inst = ir_def(h->f, value);
    ir_value start = opt_life_of(h, value)->start;
    if (start != value || s->uses[value].is_pinned || s->uses[value].first / 2 < s->next_if ||
        !ir_has_property(inst, IR_IS_PURE) || !inst->src_count || reads_other_lanes(h->f, inst))
        return 2 * start;
    ir_value arm = find_arm(s, value);
    if (!arm || !has_room(s, value, arm))
        return 2 * value;
    move_into(s, value, arm);
    return 2 * arm + 1;
}

/* A source is used at the end of its arm, or else taken to be needed by the whole construct. */
static void note_phi(const sinker *s, ir_value phi, ir_value join)
{
    const ir_function *f = s->h->f;
    const ir_inst *inst = ir_def(f, phi);
    ir_value opener = ir_is(f, join, ir_op_loop) ? join : ir_def(f, join)->imm.opener;
    bool joins_arms = ir_is(f, opener, ir_op_if) && inst->src_count == 2;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value at = !joins_arms ? opener : i ? join : ir_def(f, opener)->imm.construct.middle;
        note_use(s, ir_srcs(f, inst)[i], 2 * at, false);
    }
}

/* Phis come first, as the backward walk meets a back edge's source before its phi. */
static void note_phis(const sinker *s)
{
    const ir_function *f = s->h->f;
    for (ir_value at = 1; at < f->insts.count; at++) {
        if (ir_is(f, at, ir_op_loop) || ir_is(f, at, ir_op_end)) {
            IR_EACH_PHI (phi, f, at)
                note_phi(s, phi, at);
        }
    }
}

static bool may_skip_any(const opt_hoister *h)
{
    for (ir_value at = h->first_control; at < h->last_control; at++) {
        if (may_be_skipped(h->f, at))
            return true;
    }
    return false;
}

/* Whether it is worked out from the phi and from what the loop does not change. */
static bool is_step(const opt_hoister *h, ir_value step, ir_value phi, ir_value loop)
{
    const ir_inst *inst = ir_def(h->f, step);
    if (step < phi || !ir_is_calculation(inst) || !inst->src_count ||
        opt_life_of(h, step)->start != step)
        return false;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value src = ir_srcs(h->f, inst)[i];
        if (src != phi && !ir_is_placeless(ir_def(h->f, src)) && opt_life_of(h, src)->start > loop)
            return false;
    }
    return true;
}

void opt_delay_steps(opt_hoister *h, ir_value loop)
{
    const ir_function *f = h->f;
    IR_EACH_PHI (phi, f, loop) {
        ir_value step = ir_def(f, phi)->src_count == 2 ? ir_src(f, phi, 1) : IR_NONE;
        if (step && opt_life_of(h, step)->uses == 1 && opt_life_of(h, phi)->end > step &&
            is_step(h, step, phi, loop))
            opt_move_before(&h->editor, step, opt_end_of(h, loop));
    }
}

void opt_sink_values(opt_hoister *h)
{
    const ir_function *f = h->f;
    if (!may_skip_any(h))
        return;
    sinker s = {h, ARENA_ZEROED(f->scratch, use_span, f->insts.count), f->insts.count};
    note_phis(&s);
    for (ir_value at = f->insts.count; --at;) {
        const ir_inst *inst = ir_def(f, at);
        if (ir_is_placeless(inst) || inst->op == ir_op_phi)
            continue;
        uint32_t position = place_value(&s, at);
        bool pins = s.uses[at].is_pinned || inst->op == ir_op_load || reads_other_lanes(f, inst);
        for (uint32_t i = 0; i < inst->src_count; i++)
            note_use(&s, ir_srcs(f, inst)[i], position, pins);
        if (inst->op == ir_op_if)
            s.next_if = at;
    }
}
