/* Hoist loads away from their uses, and next to each other, as far as the registers allow.
 *
 * Each load in turn climbs its block, taking along the instructions that compute its address. It
 * stops at what it must not pass, or where the register demand would cost the occupancy that we
 * aim at. Nothing moves until the block is done: what has climbed only notes its slot, the
 * instruction that it is to precede. Within a slot, what waits for fewer loads goes first, and
 * addresses go before loads. So the loads that can be in flight together form a clause, and chains
 * of dependent loads advance side by side.
 *
 * Requires: liveness, with the demand within the budget.
 * Ensures:  the same. No load has passed a store or a barrier that could matter to it.
 * Cost:     for each load, a bounded scan of an array of numbers.
 */
#include "backend/backend.h"
#include "backend/liveness.h"
#include "mir/build.h"

typedef enum load_kind { SCALAR_LOAD, VECTOR_LOAD, LDS_LOAD, LOAD_KINDS, NO_LOAD } load_kind;

/* What a load reads, and so which instructions fence it. */
typedef enum space { UNWRITTEN, BUFFERS, LDS, SCRATCH, SPACES } space;

enum {
    STAYS = UINT32_MAX >> 1, /* as a slot */
    MAX_COMPANIONS = 64,
    VECTOR_LOAD_DEPTH = 8, /* other loads count as 1 */
    DEPTH_CLASSES = 4
};

/* How many instructions a load may climb. */
static const uint16_t windows[LOAD_KINDS] = {
    [SCALAR_LOAD] = 192, [VECTOR_LOAD] = 512, [LDS_LOAD] = 32};

typedef struct node {
    uint32_t slot;
    uint32_t depth; /* of the longest chain of loads that it waits for */
    /* The load that is climbing, counted from 1, needs it; or has a value die early after it. */
    uint32_t needed_by, revoked_by;
    mir_demand revoked;
    mir_demand rise;  /* of the demand here, if that load climbs past */
    bool scc_is_live; /* just before it */
    bool is_load;
} node;

/* Positions count from 1 through the whole program, so that they need no clearing. */
typedef struct temp_positions {
    uint32_t def, last_use, previous_use;
} temp_positions;

typedef struct scheduler {
    mir_program *program;
    isa_register_count limit;
    temp_positions *temps;
    node *nodes;

    /* Of the current block. */
    mir_inst **insts;
    mir_demand *demand;
    uint32_t base; /* the position of its first instruction */
    uint32_t fences[SPACES];
    uint32_t latest_slots[LOAD_KINDS][DEPTH_CLASSES];
    bool changed;
} scheduler;

/* A load on its way up. */
typedef struct climb {
    uint32_t id;
    uint32_t floor;  /* the earliest slot that it may have */
    mir_demand rise; /* of the demand at the instructions that it passes */
    uint32_t companions[MAX_COMPANIONS], companion_count;
    bool writes_scc;
} climb;

static load_kind kind_of(const mir_inst *inst, const isa_op_info *info)
{
    if (!(info->properties & ISA_LOAD) || !inst->def_count || mir_has_effect(inst))
        return NO_LOAD;
    return info->format == ISA_SMEM ? SCALAR_LOAD : info->format == ISA_DS ? LDS_LOAD : VECTOR_LOAD;
}

static space space_of(const isa_op_info *info)
{
    return info->format == ISA_DS ? LDS : info->format == ISA_SCRATCH ? SCRATCH : BUFFERS;
}

/* The spaces whose loads must stay after an instruction with an effect, as a mask. */
static unsigned fenced_spaces(const mir_inst *inst, const isa_op_info *info)
{
    enum { ALL = (1 << SPACES) - 1, SHARED = 1 << BUFFERS | 1 << LDS };
    if (inst->op == p_spill_lane || inst->op == p_reload_lane)
        return 0;
    if (inst->op == p_drain) /* a load above it would be waited for */
        return inst->mods.imm & (ISA_DRAIN_LOADS | ISA_DRAIN_STORES) ? ALL : SHARED;
    if (info->cycle_class == ISA_CLASS_BARRIER)
        return SHARED;
    if (!(info->properties & (ISA_LOAD | ISA_STORE | ISA_ATOMIC)))
        return ALL;
    return inst->flags & MIR_VOLATILE || info->properties & ISA_LDS_DMA ? SHARED | 1 << SCRATCH
                                                                        : 1u << space_of(info);
}

static bool reads_scc(const mir_inst *inst)
{
    return mir_has_property(inst, ISA_READS_SCC);
}

/* Whether SCC goes from the instruction before straight to this one, and no further. Such a pair
 * can move as one. */
static bool ends_scc_pair(const scheduler *s, uint32_t index)
{
    const mir_inst *inst = s->insts[index];
    if (!reads_scc(inst))
        return false;
    mir_operand scc = mir_srcs(inst)[inst->src_count - 1];
    return mir_is_temp(scc) && scc.kill && s->temps[scc.value].def == s->base + index - 1 &&
           !reads_scc(s->insts[index - 1]);
}

static bool can_accompany(const scheduler *s, const climb *up, uint32_t index)
{
    const mir_inst *inst = s->insts[index];
    if (up->companion_count == MAX_COMPANIONS || mir_has_effect(inst) ||
        mir_has_property(inst, ISA_LOAD) || (reads_scc(inst) && !ends_scc_pair(s, index)))
        return false;
    MIR_EACH_DEF (def, inst) {
        if (def->bank == MIR_SCC) {
            bool reader_comes = up->companions[up->companion_count - 1] == index + 1 &&
                                reads_scc(s->insts[index + 1]);
            if (!def->kill && !reader_comes)
                return false;
        } else if (def->fixed) {
            return false;
        }
    }
    MIR_EACH_SRC (src, inst) {
        if (src->bank == MIR_LINEAR_VGPR)
            return false;
    }
    return true;
}

static mir_demand demand_of(const scheduler *s, mir_operand temp)
{
    return backend_demand_of(s->program->launch.chip, temp.bank, temp.bytes);
}

/* A value whose last use climbs dies earlier, but not before its previous use. */
static void credit_kill(scheduler *s, climb *up, mir_operand src)
{
    mir_demand size = demand_of(s, src);
    up->rise = demand_sub(up->rise, size);
    uint32_t previous = s->temps[src.value].previous_use;
    if (previous < s->base)
        return;
    node *user = &s->nodes[previous - s->base];
    user->revoked = user->revoked_by == up->id ? demand_add(user->revoked, size) : size;
    user->revoked_by = up->id;
}

static void take_along(scheduler *s, climb *up, uint32_t index)
{
    const mir_inst *inst = s->insts[index];
    up->companions[up->companion_count++] = index;
    up->writes_scc |= mir_has_property(inst, ISA_WRITES_SCC);
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def) && !def->kill)
            up->rise = demand_add(up->rise, demand_of(s, *def));
    }
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src))
            continue;
        if (src->first_kill)
            credit_kill(s, up, *src);
        if (s->temps[src->value].def < s->base)
            continue;
        node *producer = &s->nodes[s->temps[src->value].def - s->base];
        if (producer->slot == STAYS)
            producer->needed_by = up->id;
        else
            up->floor = MAX(up->floor, producer->slot);
    }
}

static bool has_room(const scheduler *s, uint32_t index, mir_demand rise)
{
    return (rise.vgprs <= 0 || s->demand[index].vgprs + rise.vgprs <= s->limit.vgprs) &&
           (rise.sgprs <= 0 || s->demand[index].sgprs + rise.sgprs <= s->limit.sgprs);
}

/* The earliest slot that the load can reach. */
static uint32_t find_slot(scheduler *s, climb *up, uint32_t load)
{
    uint32_t best = load;
    for (uint32_t index = load; index > up->floor;) {
        node *passed = &s->nodes[--index];
        if (passed->revoked_by == up->id)
            up->rise = demand_add(up->rise, passed->revoked);
        passed->rise = up->rise;
        if (!has_room(s, index, up->rise))
            break;
        if (passed->needed_by != up->id)
            best = up->writes_scc && passed->scc_is_live ? best : index;
        else if (can_accompany(s, up, index))
            take_along(s, up, index);
        else
            break;
    }
    return best;
}

static void hoist(scheduler *s, uint32_t load, load_kind kind)
{
    const mir_inst *inst = s->insts[load];
    uint32_t depth_class = MIN(s->nodes[load].depth / VECTOR_LOAD_DEPTH, DEPTH_CLASSES - 1);
    uint32_t *latest = &s->latest_slots[kind][depth_class];
    uint32_t fence =
        s->fences[inst->flags & MIR_READ_ONLY ? UNWRITTEN : space_of(mir_info(inst->op))];
    climb up;
    up.id = s->base + load;
    up.floor = MAX(MAX(fence, *latest), load - MIN(load, windows[kind]));
    up.rise = (mir_demand){0};
    up.companion_count = 0;
    up.writes_scc = false;
    take_along(s, &up, load);

    uint32_t slot = *latest = find_slot(s, &up, load);
    for (uint32_t i = 0; i < up.companion_count && up.companions[i] >= slot; i++)
        s->nodes[up.companions[i]].slot = slot;
    for (uint32_t index = slot; index < load; index++)
        s->demand[index] = demand_add(s->demand[index], s->nodes[index].rise);
    s->nodes[load].is_load = true;
    s->changed |= slot < load;
}

static uint32_t depth_after(const scheduler *s, uint32_t index)
{
    const node *producer = &s->nodes[index];
    if (!producer->is_load)
        return producer->depth;
    bool is_vector = isa_format_is_vmem(mir_info(s->insts[index]->op)->format);
    return producer->depth + (is_vector ? VECTOR_LOAD_DEPTH : 1);
}

/* Returns whether SCC is live after the instruction. */
static bool note_operands(scheduler *s, uint32_t index, bool scc_is_live)
{
    const mir_inst *inst = s->insts[index];
    uint32_t position = s->base + index, depth = 0;
    s->nodes[index] = (node){.slot = STAYS, .scc_is_live = scc_is_live};
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src))
            continue;
        temp_positions *temp = &s->temps[src->value];
        if (temp->last_use != position) {
            temp->previous_use = temp->last_use;
            temp->last_use = position;
        }
        if (temp->def >= s->base)
            depth = MAX(depth, depth_after(s, temp->def - s->base));
        scc_is_live &= !(src->bank == MIR_SCC && src->kill);
    }
    s->nodes[index].depth = depth;
    if (ends_scc_pair(s, index))
        s->nodes[index - 1].depth = depth;
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def))
            s->temps[def->value].def = position;
        if (def->bank == MIR_SCC)
            scc_is_live = !def->kill;
    }
    return scc_is_live;
}

static void choose_slots(scheduler *s, const mir_block *block)
{
    uint32_t first = mir_phi_count(block);
    for (unsigned fenced = 0; fenced < SPACES; fenced++)
        s->fences[fenced] = first;
    memset(s->latest_slots, 0, sizeof s->latest_slots);
    for (uint32_t index = 0; index < first; index++)
        s->nodes[index].slot = STAYS;
    bool scc_is_live = false;
    for (uint32_t index = first; index < block->insts.count; index++) {
        const mir_inst *inst = s->insts[index];
        const isa_op_info *info = mir_info(inst->op);
        scc_is_live = note_operands(s, index, scc_is_live);
        load_kind kind = kind_of(inst, info);
        if (kind != NO_LOAD) {
            hoist(s, index, kind);
        } else if (mir_has_effect(inst)) {
            for (unsigned spaces = fenced_spaces(inst, info); spaces; spaces &= spaces - 1)
                s->fences[lowest_bit(spaces)] = index + 1;
        }
    }
}

/* Where an instruction goes, as a number that sorts: its slot, and then its rank in the slot. */
static uint64_t place_of(const scheduler *s, uint32_t index)
{
    const node *n = &s->nodes[index];
    if (n->slot == STAYS)
        return (uint64_t)index << 32 | UINT32_MAX;
    uint32_t rank = !n->is_load ? 0 : 1 + kind_of(s->insts[index], mir_info(s->insts[index]->op));
    return (uint64_t)n->slot << 32 | (n->depth * 4 + rank);
}

/* Counts the instructions into their slots, and sorts each slot by insertion. */
static mir_inst **reordered(const scheduler *s, uint32_t count)
{
    arena *scratch = s->program->scratch;
    uint32_t *ends = ARENA_ZEROED(scratch, uint32_t, count + 1);
    uint64_t *places = ARENA_ZEROED(scratch, uint64_t, count);
    mir_inst **order = ARENA_NEW(s->program->arena, mir_inst *, count);
    for (uint32_t index = 0; index < count; index++)
        ends[MIN(s->nodes[index].slot, index) + 1]++;
    for (uint32_t index = 1; index < count; index++)
        ends[index] += ends[index - 1];
    for (uint32_t index = 0; index < count; index++) {
        uint64_t place = place_of(s, index);
        uint32_t at = ends[place >> 32]++;
        for (; at && places[at - 1] > place; at--) {
            places[at] = places[at - 1];
            order[at] = order[at - 1];
        }
        places[at] = place;
        order[at] = s->insts[index];
    }
    return order;
}

static bool has_load(const mir_block *block)
{
    for (uint32_t i = 0; i < block->insts.count; i++) {
        if (mir_has_property(block->insts.items[i], ISA_LOAD))
            return true;
    }
    return false;
}

static bool schedule_block(scheduler *s, uint32_t index)
{
    mir_block *block = &s->program->blocks.items[index];
    if (!has_load(block))
        return false;
    uint32_t count = block->insts.count;
    s->insts = block->insts.items;
    s->demand = s->program->liveness->blocks[index].demand;
    s->changed = false;
    choose_slots(s, block);
    if (s->changed)
        block->insts = (mir_inst_array){reordered(s, count), count, count};
    s->base += count;
    return s->changed;
}

/* The registers of the occupancy that the program has, or of one somewhat lower if it has waves
 * to spare. A few are left over, so that the allocator need not shuffle. */
static isa_register_count choose_limit(const mir_program *program)
{
    enum { SPARE_SGPRS = 4, SPARE_VGPRS = 2 };
    unsigned waves = backend_waves_for(program, program->liveness->peak);
    isa_register_count limit = isa_register_budget(&program->launch, waves);
    limit.sgprs = MIN(limit.sgprs, program->budget.sgprs) - SPARE_SGPRS;
    limit.vgprs = MIN(limit.vgprs, program->budget.vgprs) - SPARE_VGPRS;
    return limit;
}

/* The order within a slot is not accounted for, so a block may need more than was foreseen. */
static void undo_excess(mir_program *program, uint64_t *changed, const mir_inst_array *originals,
                        unsigned waves)
{
    bool any = false;
    BITSET_EACH (index, changed, program->blocks.count) {
        mir_demand peak = program->liveness->blocks[index].peak;
        if (demand_fits(peak, program->budget) && backend_waves_for(program, peak) >= waves) {
            bitset_remove(changed, index);
        } else {
            program->blocks.items[index].insts = originals[index];
            any = true;
        }
    }
    if (any)
        backend_update_block_liveness(program, changed);
}

void backend_schedule(mir_program *program)
{
    arena *scratch = program->scratch;
    arena_mark mark = arena_save(scratch);
    if (!program->budget.vgprs)
        program->budget = backend_register_limit(program);
    uint32_t longest = 0;
    ARRAY_EACH (mir_block, block, &program->blocks)
        longest = MAX(longest, block->insts.count);
    scheduler s = {
        .program = program,
        .limit = choose_limit(program),
        .temps = ARENA_ZEROED(scratch, temp_positions, program->temps.count),
        .nodes = ARENA_NEW(scratch, node, longest),
        .base = 1,
    };
    mir_demand allowed =
        demand_max(program->liveness->peak, (mir_demand){s.limit.sgprs, s.limit.vgprs});
    uint64_t *changed = bitset_new(scratch, program->blocks.count);
    mir_inst_array *originals = ARENA_NEW(scratch, mir_inst_array, program->blocks.count);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        originals[index] = program->blocks.items[index].insts;
        if (schedule_block(&s, index))
            bitset_add(changed, index);
    }
    backend_update_block_liveness(program, changed);
    if (!demand_fits(program->liveness->peak, s.limit))
        undo_excess(program, changed, originals, backend_waves_for(program, allowed));
    arena_restore(scratch, mark);
}
