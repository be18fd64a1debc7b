/* Hoist loads away from their uses, and next to each other, as far as the registers allow.
 *
 * Each load in turn climbs, taking along the instructions that compute its address. It stops at
 * what it must not pass, or where the register demand would cost the occupancy that we aim at. It
 * may climb over a whole `if`, but comes to rest only in its region: the blocks that run just when
 * its own does, with the same lanes. Nothing moves until the end: what has climbed only notes its
 * slot, the instruction that it is to precede. Within a slot, what waits for fewer loads goes
 * first, and addresses go before loads. So the loads that can be in flight together form a clause,
 * and chains of dependent loads advance side by side.
 *
 * On GFX10, where there is no vector load, transcendentals climb too, so that their latencies
 * overlap. What reads a vector load gives way to what does not (defer.c).
 *
 * We aim at the occupancy that the program has, unless fewer waves with more registers would wait
 * so much less that they get more done.
 *
 * Requires: liveness, with the demand within the budget. Exec follows the logical CFG.
 * Ensures:  the same. No load has passed a store or a barrier that could matter to it.
 * Cost:     one walk, a bounded scan for each load, and liveness again.
 */
#include "backend/backend.h"
#include "backend/schedule/scheduler.h"

static inline uint32_t rank_in_slot(const node *n)
{
    return n->depth * (uint32_t)LOAD_KINDS + n->load;
}

/* Links the nodes of each slot in their order. */
static void link_slots(node *nodes, uint32_t count, uint32_t *first, uint32_t *next)
{
    for (uint32_t position = count; --position;) {
        const node *n = &nodes[position];
        if (n->slot == STAYS)
            continue;
        uint32_t *link = &first[n->slot];
        while (*link && rank_in_slot(&nodes[*link]) < rank_in_slot(n))
            link = &next[*link];
        next[position] = *link;
        *link = position;
    }
}

/* `first` and `next` list the nodes of each slot. */
static void rebuild_block(const scheduler *s, uint32_t index, const uint32_t *first,
                          const uint32_t *next)
{
    arena *lasting = s->program->arena;
    mir_inst_array *insts = &s->program->blocks.items[index].insts;
    uint32_t end = MIN(s->blocks[index + 1].start, s->end), rest = s->blocks[index + 1].start - end;
    insts->count = 0;
    for (uint32_t at = s->blocks[index].start; at < end; at++) {
        for (uint32_t climbed = first[at]; climbed; climbed = next[climbed])
            ARRAY_PUSH(lasting, insts, s->nodes[climbed].inst);
        if (s->nodes[at].slot == STAYS)
            ARRAY_PUSH(lasting, insts, s->nodes[at].inst);
    }
    ARRAY_RESERVE(lasting, insts, rest);
    memcpy(insts->items + insts->count, s->rest, rest * sizeof *s->rest);
    insts->count += rest;
}

static void rebuild_blocks(const scheduler *s)
{
    uint32_t *first = ARENA_ZEROED(s->program->scratch, uint32_t, s->end);
    uint32_t *next = ARENA_NEW(s->program->scratch, uint32_t, s->end);
    link_slots(s->nodes, s->end, first, next);
    for (uint32_t index = 0; s->blocks[index].start < s->end; index++)
        rebuild_block(s, index, first, next);
}

static void update_liveness(const scheduler *s)
{
    if (s->crosses_blocks)
        backend_find_liveness(s->program);
    else
        backend_update_block_liveness(s->program, s->reordered);
}

/* The order within a slot is not accounted for, so the demand may be more than was foreseen. */
static void undo(const scheduler *s)
{
    for (uint32_t position = 1; position < s->end; position++)
        s->nodes[position].slot = STAYS;
    rebuild_blocks(s);
    update_liveness(s);
}

static mir_demand registers_for(const mir_program *program, unsigned waves)
{
    isa_register_count limit = isa_register_budget(&program->launch, waves);
    return (mir_demand){MIN(limit.sgprs, program->budget.sgprs),
                        MIN(limit.vgprs, program->budget.vgprs)};
}

/* What the allocator needs left over, if it is not to shuffle to make room for a wide value. */
static mir_demand spare_registers(const mir_program *program)
{
    unsigned widest = 0;
    ARRAY_EACH (const mir_class, class, &program->temps)
        widest = MAX(widest, class->bank == MIR_VGPR ? class->bytes / 4u : 0);
    return (mir_demand){2, widest > 4 ? (int32_t)widest * 2 : 0};
}

static uint64_t guess_cycles(const scheduler *s)
{
    return s->issued * (s->program->launch.chip->generation >= GFX10_1 ? 2 : 4) + s->waiting;
}

/* As many waves again if there can be no fewer. */
static unsigned cut_waves(const mir_program *program, unsigned waves)
{
    unsigned fewer = waves - MAX(waves / 5, 1);
    return fewer < isa_min_waves_per_simd(&program->launch) || fewer < 2 ? waves : fewer;
}

/* Whether so many cycles with fewer waves get clearly more done than a plan does. The guess is
 * rough, the more so in loops, and blind to the units being full already. */
static bool pays(uint64_t cycles, unsigned fewer, const scheduler *plan, unsigned waves)
{
    unsigned eighths = plan->waits_in_loop ? 11 : 9;
    return cycles * waves * eighths < guess_cycles(plan) * fewer * 8;
}

/* Changes to a plan for fewer waves, if that pays. */
static bool trade_waves(scheduler *best, unsigned *waves, mir_demand spare)
{
    mir_program *program = best->program;
    unsigned fewer = cut_waves(program, *waves);
    if (fewer == *waves || !pays(guess_cycles(best) - best->starving, fewer, best, *waves))
        return false;
    mir_demand roomier = registers_for(program, fewer);
    fewer = backend_waves_for(program, roomier);
    scheduler other = schedule_plan(program, demand_sub(roomier, spare), best->climbs_far);
    if (!pays(guess_cycles(&other), fewer, best, *waves))
        return false;
    *best = other;
    *waves = fewer;
    return true;
}

/* Returns by how much it exceeded the limit, in which case it has left the program as it was. */
static mir_demand carry_out(const scheduler *s, mir_demand limit)
{
    if (!s->moves_any)
        return (mir_demand){0};
    rebuild_blocks(s);
    update_liveness(s);
    mir_demand excess = demand_max(demand_sub(s->program->liveness->peak, limit), (mir_demand){0});
    if (excess.sgprs || excess.vgprs)
        undo(s);
    return excess;
}

backend_schedule_limits backend_schedule(mir_program *program, backend_schedule_options options)
{
    arena_mark mark = arena_save(program->scratch);
    unsigned waves = backend_waves_for(program, program->liveness->peak);
    mir_demand spare = spare_registers(program);
    for (unsigned i = 0; i < options.wave_cuts; i++)
        waves = cut_waves(program, waves);
    scheduler s = schedule_plan(program, demand_sub(registers_for(program, waves), spare),
                                options.climbs_far);
    if (trade_waves(&s, &waves, spare))
        trade_waves(&s, &waves, spare);
    mir_demand excess = carry_out(&s, registers_for(program, waves));
    if (excess.sgprs || excess.vgprs) {
        s = schedule_plan(program, demand_sub(s.limit, demand_add(excess, excess)), s.climbs_far);
        carry_out(&s, registers_for(program, waves));
    }
    if (s.waiting)
        schedule_defer_readers(program, demand_sub(registers_for(program, waves), spare));
    arena_restore(program->scratch, mark);
    return s.met;
}
