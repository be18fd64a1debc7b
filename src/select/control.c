/* Build both CFGs from the IR's structured control flow.
 *
 * A uniform construct becomes ordinary branches. A divergent one is a region: the wave runs all of
 * it, while lanes that have nothing to do wait at its next resume point (the else or the end of an
 * if, the end of a block or loop). A divergent `if` looks like this, linear-only blocks in
 * parentheses:
 *
 *     fork --> then --> (p_else) --> else --> (p_rejoin) --> merge
 *        \-> (skip) ---/        \-> (skip) --/
 *
 * Wherever the last active lane may have gone, the wave branches on to the innermost resume point,
 * so that no code runs with an empty exec mask: scalar loads and uniform loops would act on
 * garbage. The empty blocks keep edges from being critical, and vanish after allocation. */
#include "ir/facts.h"
#include "select/selector.h"

#define NO_BLOCK UINT32_MAX

typedef enum edge_kind { LINEAR = 1, LOGICAL = 2, BOTH = LINEAR | LOGICAL } edge_kind;

struct sel_construct {
    ir_value opener;
    bool divergent;
    bool leaks; /* a divergent break leaves it for an outer construct */
    uint32_t region;
    uint32_t fork;      /* the block in which it began */
    uint32_t header;    /* of a loop */
    uint32_t skip;      /* the block that may branch around the arm being built, or NO_BLOCK */
    u32_array arrivals; /* blocks with a logical edge to the end, in the order of phi sources */
    u32_array resuming; /* blocks with a linear edge to the next resume point */
    mir_inst **phis;    /* those after the end, from the first arrival on */
    uint32_t phi_count;
    uint32_t first_escape;
};

static mir_block *block_at(const selector *s, uint32_t index)
{
    return &s->program->blocks.items[index];
}

static void begin_block(selector *s, bool logical)
{
    s->block = mir_add_block(s->program);
    mir_block *block = block_at(s, s->block);
    block->logical = logical;
    block->loop_depth = s->loop_depth;
    block->top_level = logical && s->open.count == 0;
    s->scc_value = IR_NONE;
    s->reachable = logical;
}

static void link_from(selector *s, uint32_t from, edge_kind kind)
{
    if (kind & LINEAR)
        mir_add_linear_edge(s->program, from, s->block);
    if (kind & LOGICAL)
        mir_add_logical_edge(s->program, from, s->block);
}

static void link_from_all(selector *s, const u32_array *blocks, edge_kind kind)
{
    ARRAY_EACH (const uint32_t, from, blocks)
        link_from(s, *from, kind);
}

/* Returns the block that has ended. */
static uint32_t end_block(selector *s, mir_op terminator, mir_list srcs)
{
    sel_emit(s, terminator, MIR_EMPTY, srcs);
    mir_inst_array *insts = &block_at(s, s->block)->insts;
    ARRAY_RESERVE(s->program->arena, insts, s->filled.count);
    memcpy(insts->items, s->filled.items, s->filled.count * sizeof *insts->items);
    insts->count = s->filled.count;
    s->filled.count = 0;
    s->reachable = false;
    return s->block;
}

static uint32_t jump(selector *s)
{
    return end_block(s, s_branch, MIR_EMPTY);
}

static void begin_linear_block_after(selector *s, uint32_t from)
{
    begin_block(s, false);
    link_from(s, from, LINEAR);
}

static void mark_region(selector *s, mir_op marker, const sel_construct *c, mir_list srcs)
{
    sel_emit(s, marker, MIR_EMPTY, srcs)->mods.imm = c->region;
}

/* Ends the block, in which no lane is active any more. */
static void jump_to_resume_point(selector *s)
{
    sel_construct *c = &ARRAY_LAST(&s->open);
    while (!c->divergent)
        c--;
    uint32_t from = jump(s);
    ARRAY_PUSH(s->program->scratch, &c->resuming, from);
}

/* Phis */

static bool phi_wants_vgprs(const selector *s, ir_value phi)
{
    const ir_inst *inst = ir_def(s->f, phi);
    bool vgprs = inst->flags & IR_DIVERGENT;
    for (uint32_t i = 0; i < inst->src_count && !vgprs; i++)
        vgprs = sel_expects_vgprs(s, ir_srcs(s->f, inst)[i]);
    return vgprs;
}

/* `parted` is the region whose lanes meet at the phi, if any. */
static mir_inst *new_phi(selector *s, ir_value phi, const sel_construct *parted)
{
    const ir_inst *inst = ir_def(s->f, phi);
    mir_inst *result = mir_new_inst(s->program, p_linear_phi, 1, inst->src_count);
    mir_operand *def = mir_defs(result);
    if (inst->size == IR_BOOL) {
        *def = mir_new_mask(s->program);
        result->op = parted ? p_bool_phi : p_linear_phi;
        result->mods.imm = parted ? parted->fork : 0;
    } else if (phi_wants_vgprs(s, phi)) {
        *def = mir_new_temp(s->program, MIR_VGPR, inst->size);
        result->op = p_phi;
    } else {
        *def = mir_new_temp(s->program, MIR_SGPR, align_up(inst->size, 4));
    }
    return result;
}

/* Called at the end of the edge's block, where any conversion must go. */
static mir_operand phi_source(selector *s, const mir_inst *phi, ir_value value)
{
    mir_operand def = mir_defs(phi)[0];
    if (ir_is(s->f, value, ir_op_undef))
        return mir_undef(def.bank, def.bytes);
    mir_operand src = phi->op == p_phi ? sel_operand(s, value) : sel_scalar(s, value);
    if (src.kind == MIR_UNDEF)
        return mir_undef(def.bank, def.bytes);
    if (src.bytes == def.bytes)
        return src;
    return mir_is_const(src) ? mir_const(def.bytes, src.value) : sel_vector(s, value);
}

static uint32_t count_phis_after(const ir_function *f, ir_value marker)
{
    ir_value at = marker + 1;
    while (at < f->insts.count && ir_is(f, at, ir_op_phi))
        at++;
    return at - marker - 1;
}

/* The phis must all be in the block before the code that defining them may add. */
static void define_phis(selector *s, mir_inst *const *phis, uint32_t count, ir_value marker)
{
    for (uint32_t i = 0; i < count; i++)
        sel_append(s, phis[i]);
    for (uint32_t i = 0; i < count; i++)
        sel_define(s, marker + 1 + i, mir_defs(phis[i])[0]);
}

/* Records the edge from the current block to the construct's end. */
static void arrive(selector *s, sel_construct *c)
{
    ir_value end = ir_def(s->f, c->opener)->imm.construct.end;
    if (c->arrivals.count == 0) {
        c->phi_count = count_phis_after(s->f, end);
        c->phis = ARENA_NEW(s->program->scratch, mir_inst *, c->phi_count);
        for (uint32_t i = 0; i < c->phi_count; i++)
            c->phis[i] = new_phi(s, end + 1 + i, c->divergent ? c : NULL);
    }
    uint32_t edge = c->arrivals.count;
    for (uint32_t i = 0; i < c->phi_count; i++)
        mir_srcs(c->phis[i])[edge] = phi_source(s, c->phis[i], ir_src(s->f, end + 1 + i, edge));
    ARRAY_PUSH(s->program->scratch, &c->arrivals, s->block);
}

/* Escapes */

static mir_operand copy_for_each_lane(selector *s, ir_value value)
{
    if (ir_size(s->f, value) == IR_BOOL)
        return SEL_VALU(s, v_cndmask_b32, 4, mir_u32(0), mir_u32(1), sel_operand(s, value));
    return sel_vector(s, value);
}

/* Descriptors are only ever needed whole. */
static bool stays_whole(selector *s, ir_value value, mir_operand operand)
{
    if (ir_size(s->f, value) == IR_BOOL)
        return true;
    return operand.bytes >= 16 && sel_is_scalar(operand) && !sel_usage_of(s, value).is_cut;
}

void sel_define(selector *s, ir_value value, mir_operand operand)
{
    sel_value *known = &s->values[value];
    known->operand = operand;
    known->divergent = ir_def(s->f, value)->flags & IR_DIVERGENT;
    /* Split at once, so that each dword can die, or stay, without the others. */
    if (operand.bytes > 4 && !known->dwords && !stays_whole(s, value, operand))
        known->dwords = sel_split(s, operand);
    if (ir_def(s->f, value)->flags & IR_ESCAPES) {
        sel_escape escape = {value, copy_for_each_lane(s, value)};
        ARRAY_PUSH(s->program->scratch, &s->escapes, escape);
    }
}

static void release_escapes(selector *s, const sel_construct *c)
{
    while (s->escapes.count > c->first_escape) {
        sel_escape escape = s->escapes.items[--s->escapes.count];
        s->values[escape.value] =
            (sel_value){.operand = escape.copy, .divergent = true, .escaped = true};
    }
}

/* Constructs */

static sel_construct *open_construct(selector *s, ir_value opener)
{
    sel_construct c = {.opener = opener, .fork = s->block, .skip = NO_BLOCK};
    c.divergent = ir_def(s->f, opener)->flags & IR_DIVERGENT;
    c.region = c.divergent ? s->region_count++ : 0;
    c.first_escape = s->escapes.count;
    ARRAY_PUSH(s->program->scratch, &s->open, c);
    return &ARRAY_LAST(&s->open);
}

/* An arm with no code of its own is cheaper to run with an empty mask than to branch around. */
static bool arm_is_empty(const ir_function *f, ir_value marker)
{
    ir_value at = marker + 1;
    while (ir_is_placeless(ir_def(f, at)))
        at++;
    return ir_is(f, at, ir_op_break) || ir_is(f, at, ir_op_else) || ir_is(f, at, ir_op_end);
}

/* The current block has just set the lanes for the arm that follows the marker. */
static void begin_divergent_arm(selector *s, sel_construct *c, ir_value marker)
{
    bool is_entered = arm_is_empty(s->f, marker) || ir_is_always_entered(s->f, marker);
    uint32_t from = end_block(s, is_entered ? s_branch : s_cbranch_execz, MIR_EMPTY);
    c->skip = is_entered ? NO_BLOCK : from;
    begin_block(s, true);
    link_from(s, from, LINEAR);
    link_from(s, c->fork, LOGICAL);
}

static void end_divergent_arm(selector *s, sel_construct *c)
{
    if (s->reachable) {
        arrive(s, c);
        jump_to_resume_point(s);
    }
    if (c->skip != NO_BLOCK) {
        begin_linear_block_after(s, c->skip);
        jump_to_resume_point(s);
    }
}

static void begin_resume_block(selector *s, sel_construct *c, mir_op marker)
{
    begin_block(s, false);
    link_from_all(s, &c->resuming, LINEAR);
    c->resuming.count = 0;
    mark_region(s, marker, c, MIR_EMPTY);
}

static void begin_if(selector *s, ir_value opener)
{
    ir_value condition = ir_src(s->f, opener, 0);
    sel_construct *c = open_construct(s, opener);
    if (c->divergent) {
        mir_operand mask = sel_operand(s, condition);
        if (arm_is_empty(s->f, opener))
            begin_linear_block_after(s, jump(s));
        mark_region(s, p_if, c, MIR_LIST(mask));
        begin_divergent_arm(s, c, opener);
        return;
    }
    bool inverted;
    mir_operand scc = sel_test(s, condition, &inverted);
    end_block(s, inverted ? s_cbranch_scc1 : s_cbranch_scc0, MIR_LIST(scc));
    begin_block(s, true);
    link_from(s, c->fork, BOTH);
}

static void begin_else(selector *s, ir_value marker)
{
    sel_construct *c = &ARRAY_LAST(&s->open);
    if (c->divergent) {
        end_divergent_arm(s, c);
        begin_resume_block(s, c, p_else);
        begin_divergent_arm(s, c, marker);
        return;
    }
    if (s->reachable) {
        arrive(s, c);
        jump(s);
    }
    begin_block(s, true);
    link_from(s, c->fork, BOTH);
}

static void begin_scope(selector *s, ir_value opener)
{
    sel_construct *c = open_construct(s, opener);
    if (c->divergent)
        mark_region(s, p_enter, c, MIR_EMPTY);
}

static void begin_loop(selector *s, ir_value opener)
{
    begin_scope(s, opener);
    uint32_t count = count_phis_after(s->f, opener);
    mir_inst **phis = ARENA_NEW(s->program->scratch, mir_inst *, count);
    for (uint32_t i = 0; i < count; i++) {
        phis[i] = new_phi(s, opener + 1 + i, NULL);
        mir_srcs(phis[i])[0] = phi_source(s, phis[i], ir_src(s->f, opener + 1 + i, 0));
    }
    uint32_t preheader = jump(s);
    s->loop_depth++;
    begin_block(s, true);
    link_from(s, preheader, BOTH);
    ARRAY_LAST(&s->open).header = s->block;
    define_phis(s, phis, count, opener);
}

static void end_loop_body(selector *s, const sel_construct *c)
{
    uint32_t count = count_phis_after(s->f, c->opener);
    for (uint32_t i = 0; i < count; i++) {
        mir_inst *phi =
            s->block == c->header ? s->filled.items[i] : block_at(s, c->header)->insts.items[i];
        if (s->reachable)
            mir_srcs(phi)[1] = phi_source(s, phi, ir_src(s->f, c->opener + 1 + i, 1));
        else
            phi->src_count = 1;
    }
    if (s->reachable) {
        uint32_t latch = jump(s);
        mir_add_linear_edge(s->program, latch, c->header);
        mir_add_logical_edge(s->program, latch, c->header);
    } else {
        for (uint32_t block = c->header; block <= s->block; block++)
            block_at(s, block)->loop_depth--;
    }
    s->loop_depth--;
}

static void break_to(selector *s, sel_construct *target)
{
    arrive(s, target);
    uint32_t from = jump(s);
    if (!target->divergent)
        return;
    for (sel_construct *left = target + 1; left <= &ARRAY_LAST(&s->open); left++)
        left->leaks = true;
    begin_linear_block_after(s, from);
    mark_region(s, p_leave, target, MIR_EMPTY);
    jump_to_resume_point(s);
}

static void select_break(selector *s, ir_value marker)
{
    sel_construct *target = &ARRAY_LAST(&s->open);
    while (target->opener != ir_def(s->f, marker)->imm.opener)
        target--;
    break_to(s, target);
}

static void close_uniform(selector *s, sel_construct *c, ir_value end, bool falls_through)
{
    if (falls_through)
        arrive(s, c);
    s->open.count--;
    if (falls_through && c->arrivals.count == 1 && c->phi_count == 0)
        return;
    if (falls_through)
        jump(s);
    if (c->arrivals.count == 0)
        return;
    begin_block(s, true);
    link_from_all(s, &c->arrivals, BOTH);
    define_phis(s, c->phis, c->phi_count, end);
}

static void close_region(selector *s, sel_construct *c, ir_value end)
{
    begin_resume_block(s, c, p_rejoin);
    release_escapes(s, c);
    s->open.count--;
    if (c->arrivals.count == 0) {
        if (c->leaks)
            jump_to_resume_point(s);
        else
            end_block(s, s_endpgm, MIR_EMPTY); /* every lane is in an endless loop */
        return;
    }

    uint32_t rejoin = end_block(s, c->leaks ? s_cbranch_execz : s_branch, MIR_EMPTY);
    uint32_t deserted = s->program->blocks.count;
    if (c->leaks) {
        begin_block(s, false);
        jump_to_resume_point(s);
    }
    begin_block(s, true);
    link_from(s, rejoin, LINEAR);
    if (c->leaks)
        mir_add_linear_edge(s->program, rejoin, deserted);
    link_from_all(s, &c->arrivals, LOGICAL);
    define_phis(s, c->phis, c->phi_count, end);
}

static void end_construct(selector *s, ir_value end)
{
    sel_construct *c = &ARRAY_LAST(&s->open);
    ir_op kind = ir_def(s->f, c->opener)->op;
    if (kind == ir_op_loop)
        end_loop_body(s, c);
    if (!c->divergent) {
        close_uniform(s, c, end, s->reachable);
        return;
    }
    if (kind == ir_op_if)
        end_divergent_arm(s, c);
    else if (s->reachable)
        break_to(s, c);
    close_region(s, c, end);
}

void sel_control(selector *s, ir_value marker)
{
    switch (ir_def(s->f, marker)->op) {
    case ir_op_if: begin_if(s, marker); break;
    case ir_op_else: begin_else(s, marker); break;
    case ir_op_block: begin_scope(s, marker); break;
    case ir_op_loop: begin_loop(s, marker); break;
    case ir_op_break: select_break(s, marker); break;
    default: end_construct(s, marker); break;
    }
}

bool sel_all_lanes_active(const selector *s)
{
    ARRAY_EACH (const sel_construct, c, &s->open) {
        if (c->divergent)
            return false;
    }
    return mir_waves_are_full(s->program);
}

void sel_begin_program(selector *s)
{
    begin_block(s, true);
}

void sel_split_block(selector *s)
{
    uint32_t from = jump(s);
    begin_block(s, true);
    link_from(s, from, BOTH);
}

void sel_end_path(selector *s, mir_op terminator, mir_list srcs)
{
    end_block(s, terminator, srcs);
}

void sel_end_program(selector *s)
{
    if (s->reachable)
        end_block(s, s_endpgm, MIR_EMPTY);
}
