/* Unroll loops by evaluation, or else build them.
 *
 * An attempt translates one iteration after another inside a block that the loop's exits leave.
 * Counters are then constants, so the exit test folds, and in the end it folds to leaving. Other
 * exits may depend on data. The attempt is rolled back when an iteration has no constant test, when
 * the test shows that too many are to come, or when the code outgrows its budget. A loop whose
 * failure cost anything is not tried again, so nests take linear time.
 *
 * A loop that asks to be unrolled may have an unknown limit, if its counter steps through an array
 * that it writes. Each iteration then keeps its test, and the one that would write past the end of
 * the array cannot happen. Any loop may have an unknown limit that is known to be small.
 *
 * A real loop has a phi for each slot that its blocks, or the functions that they call, may write.
 *
 * In both, `continue` leaves a block around the body, and the continue construct follows it. */
#include "base/bits.h"
#include "spirv/loop_survey.h"

typedef struct budget {
    uint32_t iterations, insts;
} budget;

static const budget plain_budget = {32, 900};
static const budget array_budget = {64, 8000};     /* unrolling may keep an array out of scratch */
static const budget hinted_budget = {1024, 16000}; /* more would only swamp the instruction cache */
static const budget hinted_array_budget = {1024, 100000};

enum {
    MAX_WORK_FOR_UNROLLING = SPIRV_MAX_WORK / 4,
    MAX_INSTS_FOR_UNROLLING = 1 << 18,
    NEGLIGIBLE_WORK = 128,
    MAX_TINY_ITERATIONS = 64,
    MAX_TINY_INSTS = 512,
    MAX_GUARDED_ITERATIONS = 16,
    MAX_BOUNDED_ITERATIONS = 4
};

/* An id that is defined in an unrolled loop, and may be used after it. */
typedef struct escape {
    uint32_t id, first_slot;
    spirv_value value; /* any of those that it had */
} escape;

struct spirv_attempt {
    spirv_loop *loop;
    spirv_attempt *outer;
    budget budget;
    uint32_t exit_target, first_defined, first_inst, iteration;
    uint32_t first_outliving; /* of the ids defined: none before it is used after the loop */
    uint32_t second_inst;     /* where the second iteration starts: the first is no growth */
    bool has_constant_test, is_abandoned;
    int64_t gap, step; /* between the sides of the last test; how much that iteration changed it */
    bool may_be_guarded, is_guarded; /* this iteration compares a constant with an unknown limit */
    bool is_bounded;                 /* that limit is known to be small */
    uint64_t reach, last_reach;      /* the sum of the places that an iteration stores to */
    ARRAY(escape) escapes;
};

static void walk_from_header(spirv_translator *t, const spirv_loop *loop, uint32_t until)
{
    uint32_t next = spirv_walk_block(t, loop->header, until);
    if (next)
        spirv_walk(t, next, until);
}

/* Ends, if control still flows, on the way back to the header. */
static void walk_iteration(spirv_translator *t, const spirv_loop *loop)
{
    if (loop->continue_target == loop->header) {
        walk_from_header(t, loop, loop->header);
        return;
    }

    spirv_block *continue_block = t->ids[loop->continue_target].block;
    uint32_t outer_target = continue_block->target;
    continue_block->target = 1 + spirv_begin_block(t);
    walk_from_header(t, loop, loop->continue_target);
    continue_block->target = outer_target;
    spirv_end(t);
    spirv_walk(t, loop->continue_target, loop->header);
}

/* Real loops */

static void carry_slots(spirv_translator *t, uint32_t first, uint32_t count)
{
    spirv_spend(t, count);
    for (uint32_t slot = first; slot < first + count; slot++) {
        ir_value phi = ir_loop_phi(t->b, spirv_read_slot(t, slot));
        spirv_write_slot(t, slot, phi);
        ARRAY_PUSH(t->arena, &t->carried, (spirv_write){slot, phi});
    }
}

static void list_slots(spirv_translator *t, uint32_t first, uint32_t count)
{
    ARRAY_PUSH(t->arena, &t->worklist, first);
    ARRAY_PUSH(t->arena, &t->worklist, count);
}

/* Puts on the worklist the first slot, and the number of slots, of all that may be written. */
static void list_carried(spirv_translator *t, const spirv_loop *loop)
{
    const spirv_block *header = t->ids[loop->header].block;
    uint32_t visit = ++t->last_visit;

    t->worklist.count = 0;
    for (t->inst = header->first; t->inst != header->phis_end; t->inst += spirv_length(t->inst)) {
        if (spirv_opcode(t->inst) != SpvOpPhi)
            continue;
        spirv_type *type = spirv_result_type(t);
        uint32_t first = spirv_slots_of(t, spirv_word(t, 2), type, t->function);
        if (!spirv_first_visit(t, t->inst[2], visit))
            spirv_invalid(t, "%%%u is defined twice", t->inst[2]);
        list_slots(t, first, type->leaves);
    }
    if (t->alive_slot && t->has_demotion)
        list_slots(t, t->alive_slot, 1);
    if (t->count_slot)
        list_slots(t, t->count_slot, 2);
    ARRAY_EACH (uint32_t, root, &loop->roots) {
        const spirv_variable *variable = spirv_promoted_variable(t, *root);
        if (variable && spirv_first_visit(t, variable->id, visit))
            list_slots(t, variable->address, variable->type->leaves);
    }
}

static void build_loop(spirv_translator *t, const spirv_loop *loop)
{
    uint32_t first_carried = t->carried.count;

    spirv_stop_discarded(t);
    list_carried(t, loop);
    t->ids[loop->merge].block->target = 1 + spirv_begin_loop(t);
    for (uint32_t i = 0; i < t->worklist.count; i += 2)
        carry_slots(t, t->worklist.items[i], t->worklist.items[i + 1]);

    t->attempt = NULL;
    walk_iteration(t, loop);
    for (uint32_t i = first_carried; t->b->reachable && i < t->carried.count; i++) {
        spirv_write carried = t->carried.items[i];
        ir_set_back_edge(t->b, carried.value, spirv_read_slot(t, carried.slot));
    }
    t->carried.count = first_carried;
    spirv_end(t);
}

/* Values that leave an unrolled loop. Each exit sees another iteration's, so they need phis, and
 * travel in slots. A pointer travels as its base and its offset. */

static escape *find_escape(spirv_translator *t, spirv_attempt *attempt, uint32_t id)
{
    spirv_spend(t, attempt->escapes.count / 4);
    ARRAY_EACH (escape, known, &attempt->escapes) {
        if (known->id == id)
            return known;
    }

    spirv_value value = t->ids[id].value;
    escape added = {.id = id, .value = value};
    if (value.pointer) {
        uint8_t sizes[] = {value.pointer->base ? ir_size(t->f, value.pointer->base) : 4, 4};
        added.first_slot = spirv_new_slots(t, sizes, 2, t->function);
    } else {
        added.first_slot =
            spirv_new_slots(t, spirv_leaf_sizes(t, value.type), value.type->leaves, t->function);
    }
    ARRAY_PUSH(t->arena, &attempt->escapes, added);
    return &ARRAY_LAST(&attempt->escapes);
}

static void save_escape(spirv_translator *t, escape *e)
{
    const spirv_value *value = &t->ids[e->id].value;
    const spirv_pointer *p = value->pointer;

    if (value->type != e->value.type || !p != !e->value.pointer ||
        (p && (p->space != e->value.pointer->space || !p->base != !e->value.pointer->base)))
        spirv_invalid(t, "%%%u changes its type from one iteration to the next", e->id);
    if (p)
        spirv_write_slots(t, e->first_slot, (ir_value[]){p->base, spirv_pointer_offset(t, p)}, 2);
    else
        spirv_write_slots(t, e->first_slot, value->leaves, value->type->leaves);
}

static void restore_escape(spirv_translator *t, const escape *e)
{
    spirv_value value = e->value;
    if (value.pointer) {
        spirv_pointer *p = ARENA_NEW(t->arena, spirv_pointer, 1);
        *p = *value.pointer;
        ir_value base = p->base ? spirv_read_slot(t, e->first_slot) : IR_NONE;
        spirv_move_pointer(t, p, base, spirv_read_slot(t, e->first_slot + 1));
        spirv_write_slots(t, e->first_slot, (ir_value[]){IR_NONE, IR_NONE}, 2);
        value.pointer = p;
    } else {
        value.leaves = spirv_take_slots(t, e->first_slot, value.type);
    }
    spirv_define(t, e->id, value);
}

/* All that follows a loop is laid out after its merge block's label. */
static bool outlives(spirv_translator *t, const spirv_attempt *attempt, uint32_t id)
{
    const spirv_pointer *p = t->ids[id].value.pointer;
    return !(p && p->texel) && t->ids[id].kind == SPIRV_ID_UNSET &&
           spirv_last_use(t, id) >= t->ids[attempt->loop->merge].block->first - t->words;
}

/* Moves the ids that end with the loop out of the way of its later exits. */
static void sift_defined(spirv_translator *t, spirv_attempt *attempt)
{
    uint32_t *ids = t->defined.items, first = t->defined.count;
    for (uint32_t i = t->defined.count; i-- > attempt->first_outliving;) {
        uint32_t id = ids[i];
        if (outlives(t, attempt, id)) {
            ids[i] = ids[--first];
            ids[first] = id;
        }
    }
    attempt->first_outliving = first;
}

static void save_escapes(spirv_translator *t, spirv_attempt *attempt)
{
    uint32_t target = attempt->exit_target;
    if (!t->targets.items[target].edge_count && spirv_can_fall_out(t, target))
        return;
    spirv_spend(t, t->defined.count - attempt->first_outliving);
    for (uint32_t i = attempt->first_outliving; i < t->defined.count; i++) {
        uint32_t id = t->defined.items[i];
        if (outlives(t, attempt, id) && spirv_is_available(t, &t->ids[id]))
            save_escape(t, find_escape(t, attempt, id));
    }
}

void spirv_note_exit(spirv_translator *t, uint32_t target)
{
    spirv_attempt *attempt = t->attempt;
    if (!attempt || target != attempt->exit_target)
        return;
    if (t->targets.items[target].edge_count)
        sift_defined(t, attempt);
    save_escapes(t, attempt);
}

/* Judging an attempt */

static void abandon(spirv_translator *t, spirv_attempt *attempt)
{
    attempt->is_abandoned = true;
    t->leaving = attempt->exit_target + 1;
}

/* Whether the label is the loop's merge block, or a block that goes straight there. */
static bool is_exit(const spirv_translator *t, const spirv_loop *loop, uint32_t label)
{
    spirv_inst branch = spirv_block_at(t, label)->terminator;
    return label == loop->merge ||
           (spirv_opcode(branch) == SpvOpBranch && spirv_word_of(t, branch, 1) == loop->merge);
}

/* The difference between the sides of the integer comparison that the block branches on. */
static bool measure_gap(spirv_translator *t, const spirv_block *block, int64_t *gap)
{
    spirv_inst test = t->last_comparison;
    uint64_t sides[2];

    if (!test || test[2] != block->terminator[1])
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        const spirv_value *side = spirv_value_of(t, test[3 + i]);
        if (side->type->kind != SPIRV_INT || !ir_match_const(t->f, side->leaves[0], &sides[i]))
            return false;
    }
    *gap = sign_extend(sides[1] - sides[0], 32);
    return true;
}

/* Where next to nothing is left of the body, the loop's own instructions would be most of the work.
 */
static bool are_too_many(const spirv_attempt *attempt, uint64_t iterations, uint64_t insts)
{
    return iterations > attempt->budget.iterations &&
           (iterations > MAX_TINY_ITERATIONS || insts > MAX_TINY_INSTS);
}

/* Two equal steps foretell the number of iterations, so a long loop is given up after two. */
static bool foretells_too_many(spirv_translator *t, spirv_attempt *attempt,
                               const spirv_block *block)
{
    int64_t gap;
    if (!measure_gap(t, block, &gap))
        return false;

    int64_t step = attempt->gap - gap;
    bool is_steady = attempt->iteration >= 2 && step && step == attempt->step;
    attempt->gap = gap;
    attempt->step = step;
    if (!is_steady || gap / step <= 0)
        return false;

    uint64_t iterations = attempt->iteration + (uint64_t)(gap / step);
    uint64_t insts = (t->f->insts.count - attempt->first_inst) * iterations / attempt->iteration;
    /* The first iterations also make the constants and the invariant values for the rest. */
    return are_too_many(attempt, iterations, insts / 2) || insts / 2 > attempt->budget.insts;
}

static bool compares_with_constant(spirv_translator *t, const spirv_block *block)
{
    spirv_inst test = t->last_comparison;
    return test && test[2] == block->terminator[1] &&
           (ir_is(t->f, *spirv_value_of(t, test[3])->leaves, ir_op_const) ||
            ir_is(t->f, *spirv_value_of(t, test[4])->leaves, ir_op_const));
}

/* Whether the bounds of the unknown side will soon fold the test: it is a small limit, or a counter
 * that starts at an invocation's index and, most likely, steps by the size of the workgroup. */
static bool compares_with_small_limit(spirv_translator *t, const spirv_block *block)
{
    if (!compares_with_constant(t, block))
        return false;
    const ir_function *f = t->f;
    const ir_inst *counter = ir_def(f, *spirv_value_of(t, t->last_comparison[3])->leaves);
    const ir_inst *limit = ir_def(f, *spirv_value_of(t, t->last_comparison[4])->leaves);
    if (MAX(counter->bounds.max, limit->bounds.max) <= MAX_BOUNDED_ITERATIONS)
        return true;
    uint64_t step = (uint64_t)f->workgroup_size[0] * f->workgroup_size[1] * f->workgroup_size[2];
    return limit->op == ir_op_const && limit->bounds.max <= step * MAX_BOUNDED_ITERATIONS &&
           counter->bounds.max < limit->bounds.max + step;
}

void spirv_note_store(spirv_translator *t, const spirv_pointer *p)
{
    spirv_attempt *attempt = t->attempt;
    while (attempt && !attempt->is_guarded)
        attempt = attempt->outer;
    if (!attempt)
        return;
    attempt->reach += p->offset;
    if (p->is_past_end) {
        save_escapes(t, attempt);
        spirv_leave(t, attempt->exit_target);
    }
}

void spirv_note_test(spirv_translator *t, const spirv_block *block, ir_value condition)
{
    spirv_attempt *attempt = t->attempt;
    spirv_inst branch = block->terminator;

    if (!attempt || attempt->has_constant_test || attempt->is_guarded ||
        (!is_exit(t, attempt->loop, branch[2]) && !is_exit(t, attempt->loop, branch[3])))
        return;
    for (uint32_t i = attempt->exit_target; i < t->targets.count; i++) {
        if (t->targets.items[i].kind != SPIRV_BLOCK)
            return; /* not every invocation makes this test */
    }

    if (!ir_is(t->f, condition, ir_op_const)) {
        attempt->is_guarded = attempt->may_be_guarded && compares_with_constant(t, block);
        attempt->is_bounded |= compares_with_small_limit(t, block);
        if (!attempt->is_guarded && !attempt->is_bounded && !attempt->loop->may_test_last)
            abandon(t, attempt);
    } else if (t->ids[branch[1]].kind != SPIRV_ID_CONSTANT) {
        attempt->has_constant_test = true;
        if (foretells_too_many(t, attempt, block))
            abandon(t, attempt);
    }
}

static bool may_go_on(const spirv_translator *t, const spirv_attempt *attempt)
{
    bool nears_end = attempt->is_guarded && attempt->iteration <= MAX_GUARDED_ITERATIONS &&
                     (attempt->iteration == 1 || attempt->reach > attempt->last_reach);
    nears_end |= attempt->is_bounded && attempt->iteration <= MAX_BOUNDED_ITERATIONS;
    /* The last iteration of most loops is only the test that ends it. */
    return (attempt->has_constant_test || nears_end) &&
           !are_too_many(attempt, attempt->iteration, t->f->insts.count - attempt->second_inst) &&
           t->f->insts.count - attempt->second_inst <= attempt->budget.insts &&
           t->work < MAX_WORK_FOR_UNROLLING && t->f->insts.count < MAX_INSTS_FOR_UNROLLING;
}

static void walk_iterations(spirv_translator *t, spirv_attempt *attempt)
{
    for (;;) {
        t->defined.count = attempt->first_outliving = attempt->first_defined;
        attempt->has_constant_test = attempt->is_guarded = attempt->is_bounded = false;
        attempt->last_reach = attempt->reach;
        attempt->reach = 0;
        walk_iteration(t, attempt->loop);
        if (!spirv_is_flowing(t))
            return;
        if (++attempt->iteration == 1)
            attempt->second_inst = t->f->insts.count;
        if (!may_go_on(t, attempt)) {
            abandon(t, attempt);
            return;
        }
    }
}

static budget choose_budget(const spirv_translator *t, const spirv_loop *loop, bool is_hinted)
{
    int bias = t->options->unroll_bias;
    budget usual = loop->indexes_array ? array_budget : plain_budget;
    if (bias < 0)
        return loop->indexes_array ? usual : (budget){usual.iterations / 4, usual.insts / 4};
    if (is_hinted)
        return loop->indexes_array ? hinted_array_budget : hinted_budget;
    return bias ? (budget){usual.iterations * 4, usual.insts * 4} : usual;
}

static bool try_unrolling(spirv_translator *t, spirv_loop *loop, bool is_hinted)
{
    spirv_attempt *attempt = ARENA_NEW(t->arena, spirv_attempt, 1);
    spirv_attempt *outer = t->attempt;
    spirv_checkpoint checkpoint = spirv_save(t);
    size_t work_before = t->work;

    *attempt = (spirv_attempt){.loop = loop,
                               .outer = outer,
                               .may_be_guarded = is_hinted && loop->indexes_array,
                               .budget = choose_budget(t, loop, is_hinted),
                               .first_inst = t->f->insts.count,
                               .first_defined = t->defined.count};
    attempt->exit_target = spirv_begin_block(t);
    t->ids[loop->merge].block->target = 1 + attempt->exit_target;
    t->attempt = attempt;
    t->open_attempts++;
    walk_iterations(t, attempt);
    t->open_attempts--;
    t->attempt = outer;

    if (attempt->is_abandoned) {
        t->reflection->outgrew_unroll_budget |= attempt->has_constant_test;
        spirv_roll_back(t, &checkpoint);
        t->defined.count = attempt->first_defined;
        loop->has_failed = t->work - work_before > NEGLIGIBLE_WORK;
        return false;
    }
    spirv_end(t);
    for (uint32_t i = 0; t->b->reachable && i < attempt->escapes.count; i++)
        restore_escape(t, &attempt->escapes.items[i]);
    return true;
}

void spirv_walk_loop(spirv_translator *t, uint32_t header)
{
    spirv_block *block = t->ids[header].block;
    if (!block->loop)
        spirv_survey_nest(t, header);

    spirv_loop *loop = block->loop;
    spirv_block *merge = t->ids[loop->merge].block;
    uint32_t outer_target = merge->target;
    uint32_t hints = block->merge[3];
    spirv_attempt *outer = t->attempt;

    /* From inside, only the end of the continue construct may come back here. */
    block->guards++;
    bool may_unroll =
        t->options->unroll_loops && !loop->has_failed && !(hints & SpvLoopControlDontUnrollMask);
    if (!may_unroll || !try_unrolling(t, loop, hints & SpvLoopControlUnrollMask))
        build_loop(t, loop);
    block->guards--;
    merge->target = outer_target;
    t->attempt = outer;
}
