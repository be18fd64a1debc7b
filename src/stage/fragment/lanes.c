/* Decide which lanes of a fragment shader are active where.
 *
 * Whether a lane is alive is a value, and stores already depend on it. So only two things need the
 * exec mask: helper lanes must run for as long as their neighbours read them, and the exports must
 * leave out the dead. The mask starts as whole quads if anything needs them, and then only shrinks,
 * outside all constructs: to the quads that have a live lane, and after the last use of quads to
 * the live lanes alone. Shrinking is an economy, so it is put off where little work would be saved.
 * If no lane dies, helpers may stay to the end, since they cover no sample.
 *
 * A parameter load writes all of a quad, whatever other lanes keep in that register. So those, and
 * what reads them across lanes, move out of constructs.
 *
 * Requires: keep_lanes outside any construct.
 * Ensures:  the only keep_lanes stands last, if the exports need one; the others are set_lanes.
 * Cost:     one walk, and if anything changes a second and the renumbering. */
#include "ir/append.h"
#include "stage/fragment/fragment.h"

/* Instructions that take as long as turning off lanes and testing for none, with a margin. */
enum { WORTH_SKIPPING = 24 };

typedef struct arranger {
    fragment_lowering *l;
    ir_function *f;
    ir_value end;           /* of the instructions that it came with */
    ir_value last_quad_use; /* or the end of the outermost construct around it */
    ir_value last_minding;  /* that is better off without helpers */
    bool must_move;

    u32_array order;
    ir_value alive, always;
    bool is_exact;   /* the active lanes are those in which `alive` is true */
    bool has_deaths; /* among the active lanes */
} arranger;

static bool is_opener(const ir_inst *inst)
{
    return inst->op == ir_op_if || inst->op == ir_op_block || inst->op == ir_op_loop;
}

static bool reads_parameter(const arranger *a, const ir_inst *inst)
{
    return (inst->op == ir_op_input || inst->op == ir_op_interpolate) &&
           inst->imm.io.slot != IR_IO_BARYCENTRIC && fragment_loads_parameters(a->l->chip);
}

static bool reads_neighbours(const ir_inst *inst, const ir_value *srcs)
{
    if (inst->op != ir_op_image_read)
        return inst->op == ir_op_swizzle || inst->op == ir_op_shuffle;
    ir_image image = ir_unpack_image(inst, srcs);
    return image.slots[IR_SLOT_SAMPLER] && !image.slots[IR_SLOT_LOD] && !image.slots[IR_SLOT_DDX];
}

/* Helpers skip an atomic, so they could spin on it for ever; and votes are better without them. */
static bool minds_helpers(const ir_inst *inst)
{
    return stage_writes_memory(inst) || ir_has_property(inst, IR_IS_CONVERGENT);
}

static void survey(arranger *a)
{
    fragment_lowering *l = a->l;
    ir_value outermost = IR_NONE, construct_end = IR_NONE;
    for (ir_value at = 1; at < a->end; at++) {
        const ir_inst *inst = ir_def(a->f, at);
        if (ir_is_calculation(inst))
            continue;
        bool is_nested = at < construct_end;
        if (is_opener(inst) && !is_nested) {
            outermost = at;
            construct_end = inst->imm.construct.end;
        }
        l->writes_memory |= stage_writes_memory(inst);
        a->last_minding = minds_helpers(inst) ? at : a->last_minding;
        if (reads_neighbours(inst, ir_srcs(a->f, inst))) {
            a->last_quad_use = MAX(at, construct_end);
        } else if (reads_parameter(a, inst) || fragment_is_at_own_point(inst)) {
            a->last_quad_use = MAX(a->last_quad_use, is_nested ? outermost : at);
            a->must_move |= is_nested;
        }
    }
}

static void place(arranger *a, ir_value value)
{
    ARRAY_PUSH(a->f->scratch, &a->order, value);
}

static ir_value add(arranger *a, ir_inst inst, ir_value src)
{
    inst.src_count = src != IR_NONE;
    inst.bounds = (ir_bounds){UINT32_MAX, UINT32_MAX};
    ir_value value = ir_append(a->f, &inst, &src);
    place(a, value);
    return value;
}

static void shrink(arranger *a, bool by_quad)
{
    unsigned flags = (by_quad ? IR_LANES_BY_QUAD : 0) | (a->has_deaths ? a->l->exit_flags : 0);
    add(a, (ir_inst){.op = ir_op_set_lanes, .imm.bits = flags}, a->alive);
    a->is_exact = !by_quad;
    a->has_deaths = false;
}

/* Whether much would run before the next chance to turn lanes off. */
static bool is_worth_shrinking(const arranger *a, ir_value at)
{
    unsigned work = 0;
    while (++at < a->end && work < WORTH_SKIPPING && !ir_is(a->f, at, ir_op_keep_lanes)) {
        const ir_inst *inst = ir_def(a->f, at);
        if (ir_is_image_op(inst) || inst->op == ir_op_loop ||
            ir_has_property(inst, IR_IS_MEMORY | IR_IS_CONVERGENT))
            return true;
        work += !ir_is_placeless(inst) && inst->op != ir_op_store_output;
    }
    return work == WORTH_SKIPPING;
}

static void note_deaths(arranger *a, ir_value at)
{
    a->alive = ir_src(a->f, at, 0);
    a->has_deaths = true;
    a->is_exact = false;
    if (is_worth_shrinking(a, at))
        shrink(a, at < a->last_quad_use);
}

static bool any_minds_helpers(const arranger *a, ir_value first, ir_value last)
{
    for (ir_value at = first; at <= MIN(last, a->last_minding); at++) {
        if (minds_helpers(ir_def(a->f, at)))
            return true;
    }
    return false;
}

static bool moves_out(const arranger *a, const ir_inst *inst)
{
    return reads_parameter(a, inst) && !fragment_is_at_own_point(inst);
}

static bool is_covered(const ir_inst *inst)
{
    return inst->op == ir_op_system_value && inst->imm.index == IR_IS_COVERED;
}

/* This is what takes a store out of its `if`. */
static void assume_alive(const arranger *a, ir_inst *inst)
{
    for (ir_value *src = ir_srcs(a->f, inst), *end = src + inst->src_count; src != end; src++) {
        if (*src == a->alive || is_covered(ir_def(a->f, *src))) {
            *src = a->always;
            inst->flags &= ~IR_SETTLED;
        }
    }
}

/* One instruction, or a construct and its phis. Returns the last of it. */
static ir_value place_statement(arranger *a, ir_value first)
{
    ir_value last = first;
    if (is_opener(ir_def(a->f, first))) {
        last = ir_def(a->f, first)->imm.construct.end;
        IR_EACH_PHI (phi, a->f, last)
            last = phi;
    }
    for (ir_value at = first + 1; at < last; at++) {
        if (moves_out(a, ir_def(a->f, at)))
            place(a, at);
    }
    if (!a->is_exact && first > a->last_quad_use && any_minds_helpers(a, first, last))
        shrink(a, false);
    for (ir_value at = first; at <= last; at++) {
        if (a->is_exact)
            assume_alive(a, ir_def(a->f, at));
        if (at == first || !moves_out(a, ir_def(a->f, at)))
            place(a, at);
    }
    return last;
}

/* Code after a loop that never ends is not stored, and none may be added. */
static bool reaches_end(const arranger *a)
{
    const ir_inst *last = ir_def(a->f, a->end - 1);
    while (ir_is_placeless(last) && last != a->f->insts.items)
        last--;
    return last->op != ir_op_end || ir_number_edges(a->f)[last->imm.opener];
}

static void rearrange(arranger *a)
{
    bool ends = reaches_end(a);
    a->always = add(a, (ir_inst){.op = ir_op_const, .size = IR_BOOL, .imm.bits = 1}, IR_NONE);
    a->alive =
        add(a, (ir_inst){.op = ir_op_system_value, .size = IR_BOOL, .imm.bits = IR_IS_COVERED},
            IR_NONE);
    a->is_exact = !a->l->needs_quads;
    for (ir_value at = 1; at < a->end; at++) {
        if (ir_is(a->f, at, ir_op_keep_lanes))
            note_deaths(a, at);
        else
            at = place_statement(a, at);
    }
    if (ends && !a->is_exact && a->l->shader->linkage.outputs.kills)
        add(a, (ir_inst){.op = ir_op_keep_lanes}, a->alive);
    ir_reorder(a->f, a->order.items, a->order.count);
}

static void list_nested_offsets(fragment_lowering *l)
{
    const ir_function *f = l->source;
    unsigned depth = 0;
    for (ir_value at = 1; at < f->insts.count; at++) {
        depth += is_opener(ir_def(f, at));
        depth -= ir_is(f, at, ir_op_end);
        if (depth && fragment_is_at_own_point(ir_def(f, at)))
            ARRAY_PUSH(f->scratch, &l->nested_offsets, at);
    }
}

void stage_arrange_lanes(fragment_lowering *l)
{
    arranger a = {.l = l, .f = l->source, .end = l->source->insts.count};
    survey(&a);
    if (l->shader->plan.interleaves)
        a.last_quad_use = a.end;
    l->needs_quads = a.last_quad_use != IR_NONE;
    if (l->shader->linkage.outputs.kills || a.must_move ||
        (l->needs_quads && a.last_minding > a.last_quad_use))
        rearrange(&a);
    if (a.must_move)
        list_nested_offsets(l);
}
