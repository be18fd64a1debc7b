/* Insert the waits that keep instructions off registers and memory that are still in use.
 *
 * The hardware counts unfinished accesses but does not stall a reader. For each access we track
 * how many younger ones have joined its queue: where a queue finishes in order, that many may stay
 * in flight. A join keeps the smallest number.
 *
 * A visit to a block assumes the waits that it finds missing, and records them in place of those
 * of the visit before. Entry states only grow, so the solve ends, and each block's last visit has
 * seen all that can reach it.
 *
 * Requires: registers assigned, instruction order final.
 * Ensures:  no rule of wait_rules.c is broken; no p_drain is left.
 * Cost:     one walk, and more over the parts of a loop that an access crosses the back edge to. */
#include "finish/waits.h"

#include "finish/clauses.h"
#include "finish/finish.h"
#include "finish/kinds.h"
#include "finish/worklist.h"

enum { NO_EXPORT_WAIT = 7 }; /* in the field of an interpolation */

typedef struct wait_solver {
    wait_walk walk;
    finish_counters counters;
    finish_edits *edits;  /* of the block being visited */
    wait_demand demand;   /* not yet placed */
    uint32_t always_look; /* events that can concern an instruction apart from its operands */
} wait_solver;

static void add_edit(wait_solver *s, finish_edit edit)
{
    ARRAY_PUSH(s->walk.code->scratch, s->edits, edit);
}

static finish_cause cause_of_difference(const wait_demand *demand, finish_wait before)
{
    finish_cause cause = {0};
    for (unsigned counter = 0; counter < COUNTER_COUNT && !cause.rule; counter++)
        if (before.counts[counter] != demand->wait.counts[counter])
            cause = demand->causes[counter];
    return cause;
}

static void place_demand(wait_solver *s, uint32_t index)
{
    finish_retire_in_flight(&s->walk.state, s->demand.wait);
    while (finish_waits(s->demand.wait)) {
        finish_wait before = s->demand.wait;
        isa_inst inst = finish_encode_wait(s->counters.chip, &s->demand.wait);
        add_edit(s,
                 (finish_edit){index, EDIT_INSERT, cause_of_difference(&s->demand, before), inst});
    }
}

/* An interpolation carries its own wait on the export counter. */
static void place_demand_before(wait_solver *s, finish_site site)
{
    isa_inst inst = *finish_inst_at(s->walk.code, site);
    finish_wait field = FINISH_NO_WAIT;

    if (s->walk.options->rewrites && isa_info(inst.op)->format == ISA_VINTERP) {
        field.counts[COUNTER_EXPORT] = s->demand.wait.counts[COUNTER_EXPORT];
        s->demand.wait.counts[COUNTER_EXPORT] = NO_WAIT;
    }
    place_demand(s, site.index);
    if (finish_waits(field)) {
        finish_retire_in_flight(&s->walk.state, field);
        inst.mods.valu.interp.wait_exp = field.counts[COUNTER_EXPORT];
        add_edit(s, (finish_edit){.index = site.index, .kind = EDIT_REPLACE, .inst = inst});
    }
}

static uint32_t drained_events(unsigned drain)
{
    return (drain & ISA_DRAIN_LOADS ? EVENTS_VMEM_LOADS & ~EVENT_BIT(INVALIDATE) : 0) |
           (drain & ISA_DRAIN_STORES ? EVENTS_VMEM_STORES : 0) |
           (drain & ISA_DRAIN_LDS ? EVENTS_LDS_MEMORY | EVENT_BIT(LDS_DMA) : 0) |
           (drain & ISA_DRAIN_SCALAR_LOADS ? EVENT_BIT(SMEM) : 0);
}

/* Where code may be rewritten, a wait joins the demand, to come out merged and never weaker. */
static bool absorb_wait(wait_solver *s, finish_site site)
{
    const isa_inst *inst = finish_inst_at(s->walk.code, site);

    if (inst->op == p_drain) {
        finish_demand_events(&s->walk, drained_events(inst->mods.imm), NULL, &s->demand);
    } else if (isa_info(inst->op)->cycle_class != ISA_CLASS_WAIT) {
        return false;
    } else {
        finish_wait wait = finish_decode_wait(s->counters.chip, inst);
        if (!finish_waits(wait))
            return false;
        if (!s->walk.options->rewrites || inst->op == s_wait_idle) {
            finish_retire_in_flight(&s->walk.state, wait);
            return !s->walk.options->rewrites;
        }
        s->demand.wait = finish_merge_waits(s->demand.wait, wait);
    }
    add_edit(s, (finish_edit){.index = site.index, .kind = EDIT_REMOVE});
    return true;
}

/* A wait would cut a clause in two, so its head waits for what all of its members need. */
static uint32_t demand_for_clause(wait_solver *s, finish_site head)
{
    const isa_inst_array *insts = &s->walk.code->blocks.items[head.block].insts;
    const isa_inst *inst = &insts->items[head.index];
    uint32_t end = inst->op == s_clause ? MIN(head.index + 2 + (inst->mods.imm & 63), insts->count)
                                        : finish_clause_end(s->counters.chip, insts, head.index);

    for (uint32_t index = head.index + 1; index < end; index++)
        finish_demand_for(&s->walk, (finish_site){head.block, index}, &s->demand);
    return end;
}

/* Stores can outlast the wave's use of its VGPRs, which a waiting wave may then have. */
static void release_vgprs_early(wait_solver *s, finish_site site)
{
    const code_program *code = s->walk.code;
    uint32_t events = s->walk.state.events;
    if (s->counters.chip->generation < GFX11 || !(events & EVENT_BIT(STORE)) ||
        events & (EVENT_BIT(SCRATCH_STORE) | EVENT_BIT(LOAD) | EVENTS_EXPORTS))
        return;
    if (site.index && finish_releases_vgprs(s->counters.chip, finish_inst_at(code, site) - 1))
        return;

    isa_register_count few_vgprs = {code->registers.sgprs, 1};
    if (isa_waves_per_simd(&code->launch, code->registers) <
        isa_waves_per_simd(&code->launch, few_vgprs))
        add_edit(s, (finish_edit){.index = site.index,
                                  .inst = finish_new_sopp(s_sendmsg, MESSAGE_RELEASE_VGPRS)});
}

/* The wait after an ordered GDS access is lost if the program ends right after it. */
static void prepare_end(wait_solver *s, finish_site site)
{
    if (site.index && finish_is_ordered_gds(finish_inst_at(s->walk.code, site) - 1))
        add_edit(s, (finish_edit){.index = site.index, .inst = finish_new_sopp(s_nop, 0)});
    release_vgprs_early(s, site);
}

/* Loops */

/* The last block that branches back to `header`, or 0. */
static uint32_t last_latch(const code_program *code, uint32_t header)
{
    uint32_t latch = 0;
    ARRAY_EACH (const uint32_t, pred, &code->blocks.items[header].preds)
        if (*pred >= header)
            latch = MAX(latch, *pred);
    return latch;
}

typedef struct loop_summary {
    uint64_t loaded[BITSET_WORDS(ISA_NONE + 64)], read[BITSET_WORDS(ISA_NONE + 64)];
    uint32_t events;
} loop_summary;

static void add_to_set(uint64_t *set, isa_operand operand)
{
    for (unsigned i = 0; i < operand.dwords; i++)
        bitset_add(set, operand.reg + i);
}

/* Gives up on a loop so long that one wait in it does not matter. */
static bool summarise_loop(const code_program *code, uint32_t header, uint32_t latch,
                           loop_summary *loop)
{
    enum { LONGEST = 256 };
    uint32_t length = 0;
    for (uint32_t block = header; block <= latch; block++) {
        length += code->blocks.items[block].insts.count + 1;
        if (length > LONGEST)
            return false;
    }
    for (uint32_t block = header; block <= latch; block++) {
        ARRAY_EACH (const isa_inst, inst, &code->blocks.items[block].insts) {
            uint32_t events = finish_events(code->launch.chip, inst);
            loop->events |= events;
            if (events & EVENTS_VMEM_LOADS)
                add_to_set(loop->loaded, inst->defs[0]);
            for (unsigned slot = 0; slot < COUNT_OF(inst->srcs); slot++)
                add_to_set(loop->read, inst->srcs[slot]);
        }
    }
    return true;
}

/* A wait inside a loop for a load from before it would, on every later turn, wait for the loop's
 * own accesses instead. Unless the loop waits for those anyway, finish the load before it. */
static void flush_before_loop(wait_solver *s, uint32_t preheader)
{
    const code_program *code = s->walk.code;
    const u32_array *succs = &code->blocks.items[preheader].succs;
    if (succs->count != 1 || succs->items[0] != preheader + 1)
        return;
    uint32_t latch = last_latch(code, preheader + 1);
    loop_summary loop = {0};
    if (!latch || !summarise_loop(code, preheader + 1, latch, &loop))
        return;

    for (unsigned word = 0; word < COUNT_OF(loop.read); word++)
        if (loop.read[word] & loop.loaded[word])
            return;
    uint32_t load_counter = s->counters.events_on[COUNTER_LOAD];
    if (!(loop.events & load_counter))
        return;
    BITSET_EACH (reg, loop.read, ISA_FLAT_SCRATCH) {
        if (reg >= ISA_VGPR0 && finish_busy_bits(&s->walk.state, isa_reg(reg, 1))) {
            finish_demand_events(&s->walk, EVENTS_VMEM_LOADS, NULL, &s->demand);
            return;
        }
    }
}

/* The walk */

static inline bool is_mere_alu(const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->properties & (ISA_READS_M0 | ISA_SIDE_EFFECT))
        return false;
    if (isa_format_is_valu(info->format))
        return info->format != ISA_VINTERP;
    return info->cycle_class == ISA_CLASS_SALU;
}

/* Whether all that an instruction can wait for is the registers that it names. */
static inline bool heeds_only_operands(const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->is_plain)
        return info->format != ISA_VINTERP || inst->mods.valu.interp.wait_exp == NO_EXPORT_WAIT;
    return is_mere_alu(inst) && !(info->properties & ISA_WRITES_EXEC);
}

/* The first instruction from `inst` on that needs a closer look, or `end`. Most need none. */
static const isa_inst *skip_unconcerned(const wait_solver *s, const isa_inst *inst,
                                        const isa_inst *end)
{
    const in_flight *state = &s->walk.state;
    if (state->events & s->always_look)
        return inst;
    while (inst != end && heeds_only_operands(inst) &&
           !(state->events && finish_has_busy_operand(state, inst)))
        inst++;
    return inst;
}

/* A second wait a few ALU instructions on costs about as much as those could hide, so the first
 * takes it over. No access lies between that the stronger wait would hold up. */
static void demand_for_neighbours(wait_solver *s, finish_site site)
{
    enum { REACH = 4 };
    const isa_inst_array *insts = &s->walk.code->blocks.items[site.block].insts;
    uint32_t end = MIN(insts->count, site.index + 1 + REACH);

    while (is_mere_alu(&insts->items[site.index]) && ++site.index < end) {
        const isa_inst *inst = &insts->items[site.index];
        if (skip_unconcerned(s, inst, inst + 1) == inst)
            finish_demand_for(&s->walk, site, &s->demand);
    }
}

static void demand_before(wait_solver *s, finish_site site, uint32_t *clause_end)
{
    const isa_inst *inst = finish_inst_at(s->walk.code, site);
    const finish_options *options = s->walk.options;

    if (isa_info(inst->op)->format == ISA_VINTERP &&
        inst->mods.valu.interp.wait_exp != NO_EXPORT_WAIT)
        finish_retire_in_flight(&s->walk.state, finish_decode_wait(s->counters.chip, inst));
    if (options->forces_waits)
        finish_demand_events(&s->walk, EVENTS_ALL, NULL, &s->demand);
    finish_demand_for(&s->walk, site, &s->demand);
    if (inst->encoding == ISA_AS_VOPD_X)
        finish_demand_for(&s->walk, (finish_site){site.block, site.index + 1}, &s->demand);
    if (options->optimises && site.index >= *clause_end && finish_may_start_clause(inst))
        *clause_end = demand_for_clause(s, site);
    if (options->optimises && finish_waits(s->demand.wait))
        demand_for_neighbours(s, site);
}

/* LLVM's callers do not wait, so a function starts by finishing whatever they left. */
static void demand_at_entry(wait_solver *s)
{
    const isa_inst_array *insts = &s->walk.code->blocks.items[0].insts;
    finish_wait present = FINISH_NO_WAIT;
    ARRAY_EACH (const isa_inst, inst, insts) {
        if (isa_info(inst->op)->cycle_class != ISA_CLASS_WAIT)
            break;
        present = finish_merge_waits(present, finish_decode_wait(s->counters.chip, inst));
    }
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        if (counter == COUNTER_STORE || !s->counters.events_on[counter] || !present.counts[counter])
            continue;
        s->demand.wait.counts[counter] = 0;
        s->demand.causes[counter] = (finish_cause){.rule = &finish_wait_rules[WAIT_ENTRY]};
    }
    place_demand(s, 0);
}

static void visit_instruction(wait_solver *s, finish_site site, uint32_t *clause_end)
{
    const isa_inst *inst = finish_inst_at(s->walk.code, site);
    if (s->walk.state.events)
        demand_before(s, site, clause_end);
    if (finish_waits(s->demand.wait))
        place_demand_before(s, site);
    if (inst->op == s_endpgm && s->walk.options->rewrites)
        prepare_end(s, site);
    if (!isa_format_is_valu(isa_info(inst->op)->format))
        finish_issue(&s->walk, site);
}

static void visit_block(wait_solver *s, uint32_t block)
{
    const isa_inst_array *insts = &s->walk.code->blocks.items[block].insts;
    const finish_options *options = s->walk.options;
    uint32_t clause_end = 0;

    if (block == 0 && options->is_callee && (options->strict || options->callee_waits))
        demand_at_entry(s);
    for (uint32_t index = 0; index < insts->count;) {
        const isa_inst *inst = &insts->items[index], *end = insts->items + insts->count;
        if (!finish_waits(s->demand.wait) && (inst = skip_unconcerned(s, inst, end)) == end)
            break;
        inst -= inst->encoding == ISA_AS_VOPD_Y;
        finish_site site = {block, (uint32_t)(inst - insts->items)};
        if (!absorb_wait(s, site))
            visit_instruction(s, site, &clause_end);
        index = site.index + finish_issue_length(inst);
    }

    bool falls_through =
        !insts->count || !(isa_info(ARRAY_LAST(insts).op)->properties & ISA_BRANCH);
    if (options->rewrites && falls_through && s->walk.state.events & EVENTS_VMEM_LOADS)
        flush_before_loop(s, block);
    if (finish_waits(s->demand.wait))
        place_demand(s, insts->count);
}

static void expect_arrivals(wait_solver *s, pending_list *at_start)
{
    const isa_arrivals *arrivals = &s->walk.code->launch.arrivals;
    unsigned reg = ISA_VGPR0 + arrivals->first_vgpr;
    for (unsigned i = 0; i < arrivals->count; reg += isa_arrival_dwords(arrivals, i++)) {
        finish_age_in_flight(&s->walk.state, EVENT_BIT(LOAD));
        finish_add_in_flight(&s->walk.state, (pending_access){reg, isa_arrival_dwords(arrivals, i),
                                                              EVENT_LOAD, .halves = BOTH_HALVES});
    }
    if (arrivals->count)
        finish_join_in_flight(&s->walk.state, at_start);
}

wait_solution finish_solve_waits(const code_program *code, const finish_options *options)
{
    wait_solution solution = {ARENA_ZEROED(code->scratch, finish_edits, code->blocks.count),
                              ARENA_ZEROED(code->scratch, pending_list, code->blocks.count)};
    wait_solver s = {.walk = {code, options, {.counters = &s.counters, .arena = code->scratch}},
                     .demand.wait = FINISH_NO_WAIT,
                     .always_look = options->forces_waits ? EVENTS_ALL : EVENT_BIT(GDS)};
    finish_init_counters(&s.counters, code->launch.chip, options->strict);
    expect_arrivals(&s, solution.at_entry);

    worklist unsettled = worklist_of_all(code->scratch, code->blocks.count);
    for (uint32_t block; worklist_take(&unsettled, &block);) {
        s.edits = &solution.edits[block];
        s.edits->count = 0;
        finish_load_in_flight(&s.walk.state, &solution.at_entry[block]);
        visit_block(&s, block);
        ARRAY_EACH (const uint32_t, succ, &code->blocks.items[block].succs)
            if (finish_join_in_flight(&s.walk.state, &solution.at_entry[*succ]))
                worklist_add(&unsettled, *succ);
    }
    return solution;
}

void finish_insert_waits(code_program *code, bool force)
{
    arena_mark mark = arena_save(code->scratch);
    finish_options options = {
        .strict = true, .rewrites = true, .optimises = true, .forces_waits = force};

    code_link_blocks(code);
    finish_apply_edits(code, finish_solve_waits(code, &options).edits);
    arena_restore(code->scratch, mark);
}
