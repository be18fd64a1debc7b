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
 * Requires: liveness, with the demand within the budget. Exec follows the logical CFG.
 * Ensures:  the same. No load has passed a store or a barrier that could matter to it.
 * Cost:     one walk, a bounded scan for each load, and liveness again.
 */
#include "backend/backend.h"
#include "backend/schedule/scheduler.h"
#include "mir/dominance.h"

/* What a load reads, and so which instructions fence it. */
typedef enum space { UNWRITTEN, BUFFERS, LDS, SCRATCH, SPACES } space;

/* How many instructions a load may climb. */
static const uint16_t windows[LOAD_KINDS] = {
    [SCALAR_LOAD] = 128, [VECTOR_LOAD] = 384, [LDS_LOAD] = 24};

typedef struct block_facts {
    uint32_t start;  /* the position of its first instruction */
    uint32_t region; /* the first block of its region */
    /* Of a region's first block: where the latest load of each sort came to rest. */
    uint32_t latest_slots[LOAD_KINDS][DEPTH_CLASSES];
} block_facts;

typedef struct walk {
    scheduler *scheduler;
    block_facts *blocks;
    uint32_t fences[SPACES]; /* the earliest slot for a load */
    uint64_t *changed;       /* blocks */
    bool crosses_blocks;
} walk;

/* Whether every lane that runs block `first` goes on to run `last`, without repeating anything. */
static bool always_leads_to(const mir_program *program, uint32_t first, uint32_t last)
{
    enum { MAX_BLOCKS = 64 };
    const u32_array *preds = &program->blocks.items[last].linear_preds;
    if (first == last || last - first > MAX_BLOCKS || !preds->count || ARRAY_LAST(preds) >= last)
        return false;
    for (uint32_t index = first; index < last; index++) {
        const mir_block *block = &program->blocks.items[index];
        if (block->logical && !block->logical_succs.count)
            return false;
        ARRAY_EACH (const uint32_t, succ, &block->logical_succs) {
            if (*succ <= index || *succ > last)
                return false;
        }
    }
    return true;
}

static void find_regions(const mir_program *program, block_facts *blocks)
{
    const mir_tree_node *logical = mir_logical_tree(program), *linear = mir_linear_tree(program);
    uint32_t position = 1;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        uint32_t above = logical[index].parent;
        bool joins = always_leads_to(program, above, index) && mir_dominates(linear, above, index);
        blocks[index] = (block_facts){position, joins ? blocks[above].region : index, {{0}}};
        position += program->blocks.items[index].insts.count;
    }
    blocks[program->blocks.count].start = position;
}

static space space_of(const isa_op_info *info)
{
    return info->format == ISA_DS ? LDS : info->format == ISA_SCRATCH ? SCRATCH : BUFFERS;
}

/* The spaces whose loads must stay after an access or an instruction with an effect, as a mask. */
static unsigned fenced_spaces(const mir_inst *inst, const isa_op_info *info)
{
    enum { ALL = (1 << SPACES) - 1, SHARED = 1 << BUFFERS | 1 << LDS };
    if (inst->op == p_spill_lane || inst->op == p_reload_lane)
        return 0;
    if (inst->op == p_drain) /* a load above it would be waited for */
        return inst->mods.imm & (ISA_DRAIN_LOADS | ISA_DRAIN_STORES) ? ALL : SHARED;
    if (info->cycle_class == ISA_CLASS_BARRIER)
        return SHARED;
    if (info->properties & ISA_SIDE_EFFECT)
        return ALL;
    if (inst->flags & MIR_VOLATILE || info->properties & ISA_LDS_DMA)
        return SHARED | 1 << SCRATCH;
    return info->properties & (ISA_STORE | ISA_ATOMIC) ? 1u << space_of(info) : 0;
}

static void hoist(walk *w, uint32_t position, uint32_t block)
{
    node *load = &w->scheduler->nodes[position];
    const isa_op_info *info = mir_info(load->inst->op);
    load->load = info->format == ISA_SMEM ? SCALAR_LOAD
                 : info->format == ISA_DS ? LDS_LOAD
                                          : VECTOR_LOAD;
    block_facts *region = &w->blocks[load->region];
    uint32_t *latest =
        &region->latest_slots[load->load][load->depth / VECTOR_LOAD_DEPTH % DEPTH_CLASSES];
    uint32_t fence = w->fences[load->inst->flags & MIR_READ_ONLY ? UNWRITTEN : space_of(info)];
    uint32_t floor = MAX(region->start, position - MIN(position, windows[load->load]));
    *latest = schedule_climb(w->scheduler, position, MAX(floor, MAX(fence, *latest)));
    if (*latest < position)
        bitset_add(w->changed, block);
    w->crosses_blocks |= *latest < w->blocks[block].start;
}

static inline unsigned depth_after(const node *producer)
{
    static const uint8_t added[] = {
        [SCALAR_LOAD] = 1, [VECTOR_LOAD] = VECTOR_LOAD_DEPTH, [LDS_LOAD] = 1};
    return MIN(producer->depth + added[producer->load], UINT16_MAX);
}

static inline void note_sources(scheduler *s, uint32_t position)
{
    node *n = &s->nodes[position];
    unsigned depth = 0;
    MIR_EACH_SRC (src, n->inst) {
        if (!mir_is_temp(*src))
            continue;
        temp_positions *temp = &s->temps[src->value];
        if (temp->last_use != position) {
            temp->previous_use = temp->last_use;
            temp->last_use = position;
        }
        const node *producer = &s->nodes[temp->def];
        if (producer->region == n->region)
            depth = MAX(depth, depth_after(producer));
    }
    n->depth = (uint16_t)depth;
}

/* A block with nothing but bookkeeping may run without lanes, when no address can be trusted. */
static bool can_host_loads(const mir_block *block)
{
    for (uint32_t i = 0; i < block->insts.count && block->logical; i++) {
        if (mir_info(block->insts.items[i]->op)->format >= ISA_SMEM)
            return true;
    }
    return false;
}

static void visit_block(walk *w, uint32_t index)
{
    enum { ACCESSES = ISA_LOAD | ISA_STORE | ISA_ATOMIC };
    scheduler *s = w->scheduler;
    const mir_block *block = &s->program->blocks.items[index];
    const mir_demand *demand = s->program->liveness->blocks[index].demand;
    uint32_t region = can_host_loads(block) ? w->blocks[index].region : NO_REGION;
    bool scc_is_live = false;
    for (uint32_t i = 0, position = w->blocks[index].start; i < block->insts.count;
         i++, position++) {
        mir_inst *inst = block->insts.items[i];
        const isa_op_info *info = mir_info(inst->op);
        node *n = &s->nodes[position];
        *n = (node){.inst = inst,
                    .slot = STAYS,
                    .region = mir_is_phi(inst) ? NO_REGION : region,
                    .demand = {(int16_t)demand[i].sgprs, (int16_t)demand[i].vgprs},
                    .scc_is_live = scc_is_live};
        if (n->region != NO_REGION)
            note_sources(s, position);
        if (info->properties & ISA_READS_SCC) {
            scc_is_live = !mir_srcs(inst)[inst->src_count - 1].kill;
            if (schedule_ends_scc_pair(s, position))
                n[-1].depth = n->depth;
        }
        bool changes_exec = info->properties & ISA_WRITES_EXEC;
        MIR_EACH_DEF (def, inst) {
            if (mir_is_temp(*def))
                s->temps[def->value].def = position;
            changes_exec |= def->kind == MIR_REGISTER && def->reg != ISA_SCC * 4;
            scc_is_live = def->bank == MIR_SCC ? !def->kill : scc_is_live;
        }
        region = changes_exec ? NO_REGION : region;
        if (!(info->properties & (ACCESSES | ISA_SIDE_EFFECT)))
            continue;
        if (info->properties & ISA_LOAD && region != NO_REGION && !mir_has_effect(inst))
            hoist(w, position, index);
        for (unsigned spaces = fenced_spaces(inst, info); spaces; spaces &= spaces - 1)
            w->fences[lowest_bit(spaces)] = position + 1;
    }
}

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

static void rebuild_blocks(const walk *w)
{
    mir_program *program = w->scheduler->program;
    node *nodes = w->scheduler->nodes;
    uint32_t count = w->blocks[program->blocks.count].start;
    uint32_t *first = ARENA_ZEROED(program->scratch, uint32_t, count);
    uint32_t *next = ARENA_NEW(program->scratch, uint32_t, count);
    link_slots(nodes, count, first, next);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        mir_inst_array *insts = &program->blocks.items[index].insts;
        insts->count = 0;
        for (uint32_t at = w->blocks[index].start; at < w->blocks[index + 1].start; at++) {
            for (uint32_t climbed = first[at]; climbed; climbed = next[climbed]) {
                ARRAY_PUSH(program->arena, insts, nodes[climbed].inst);
                if (climbed != at)
                    bitset_add(w->changed, index);
            }
            if (nodes[at].slot == STAYS)
                ARRAY_PUSH(program->arena, insts, nodes[at].inst);
        }
    }
}

static void update_liveness(const walk *w)
{
    if (w->crosses_blocks)
        backend_find_liveness(w->scheduler->program);
    else
        backend_update_block_liveness(w->scheduler->program, w->changed);
}

/* The registers of the occupancy that the program has. */
static isa_register_count choose_limit(const mir_program *program)
{
    unsigned waves = backend_waves_for(program, program->liveness->peak);
    isa_register_count limit = isa_register_budget(&program->launch, waves);
    return (isa_register_count){MIN(limit.sgprs, program->budget.sgprs),
                                MIN(limit.vgprs, program->budget.vgprs)};
}

/* The order within a slot is not accounted for, so the demand may be more than was foreseen. */
static void undo(const walk *w)
{
    uint32_t count = w->blocks[w->scheduler->program->blocks.count].start;
    for (uint32_t position = 1; position < count; position++)
        w->scheduler->nodes[position].slot = STAYS;
    rebuild_blocks(w);
    update_liveness(w);
}

/* Returns by how much it exceeded the limit, in which case it has left the program as it was. */
static mir_demand try_schedule(mir_program *program, isa_register_count limit, mir_demand spare)
{
    arena *scratch = program->scratch;
    uint32_t block_count = program->blocks.count;
    block_facts *blocks = ARENA_NEW(scratch, block_facts, block_count + 1);
    find_regions(program, blocks);
    scheduler s = {
        .program = program,
        .limit = {limit.sgprs - spare.sgprs, limit.vgprs - spare.vgprs},
        .temps = ARENA_ZEROED(scratch, temp_positions, program->temps.count),
        .nodes = ARENA_NEW(scratch, node, blocks[block_count].start),
    };
    s.nodes[0] = (node){.slot = STAYS, .region = NO_REGION};
    walk w = {.scheduler = &s, .blocks = blocks, .changed = bitset_new(scratch, block_count)};
    for (uint32_t index = 0; index < block_count; index++)
        visit_block(&w, index);
    if (bitset_next(w.changed, block_count, 0) == block_count)
        return (mir_demand){0};
    rebuild_blocks(&w);
    update_liveness(&w);
    mir_demand excess = demand_sub(program->liveness->peak, (mir_demand){limit.sgprs, limit.vgprs});
    if (!demand_fits(program->liveness->peak, limit))
        undo(&w);
    return demand_max(excess, (mir_demand){0});
}

void backend_schedule(mir_program *program)
{
    enum { ATTEMPTS = 2 };
    mir_demand spare = {.sgprs = 2};
    isa_register_count limit = choose_limit(program);
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        arena_mark mark = arena_save(program->scratch);
        mir_demand excess = try_schedule(program, limit, spare);
        arena_restore(program->scratch, mark);
        if (!excess.sgprs && !excess.vgprs)
            break;
        spare = demand_add(spare, demand_add(excess, excess));
    }
}
