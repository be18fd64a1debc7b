/* The walk that gives each load its slot, and guesses how long the result will take. */
#include "backend/schedule/scheduler.h"
#include "mir/dominance.h"

/* What a load reads, and so which instructions fence it. */
typedef enum space { UNWRITTEN, BUFFERS, LDS, SCRATCH, SPACES } space;

/* How many instructions a load may climb. */
static const uint16_t windows[LOAD_KINDS] = {
    [SCALAR_LOAD] = 128, [VECTOR_LOAD] = 384, [LDS_LOAD] = 24, [SLOW_ALU] = 48};

typedef struct walk {
    scheduler *scheduler;
    uint32_t fences[SPACES]; /* the earliest slot for a load */
    uint32_t start;          /* the same, for any that waits for another */
    uint32_t weight;         /* of the current block */
    /* The vector loads that are in flight together: the first, and where one is first read. */
    uint32_t first_in_flight, awaited_at;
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

/* A load that cannot get above the wait for the earlier ones costs a wait of its own. */
static void count_wait(walk *w, uint32_t position, uint32_t slot, bool starved)
{
    enum { CYCLES = 320 };
    if (slot < w->awaited_at)
        return;
    w->first_in_flight = position;
    w->awaited_at = UINT32_MAX;
    w->scheduler->waiting += (uint64_t)w->weight * CYCLES;
    w->scheduler->waits_in_loop |= w->weight > 1;
    w->scheduler->starving += starved ? (uint64_t)w->weight * CYCLES : 0;
}

/* Loads keep their order within a class. A descriptor need not queue behind the loads that wait for
 * one. */
static unsigned depth_class(const node *load)
{
    unsigned vector_loads = load->depth / VECTOR_LOAD_DEPTH;
    return (vector_loads + (load->load == SCALAR_LOAD && load->depth)) % DEPTH_CLASSES;
}

static void hoist(walk *w, uint32_t position, uint32_t block)
{
    node *load = &w->scheduler->nodes[position];
    const isa_op_info *info = mir_info(load->inst->op);
    load->load = schedule_kind_of(w->scheduler, info);
    block_facts *region = &w->scheduler->blocks[load->region];
    uint32_t *latest = &region->latest_slots[load->load][depth_class(load)];
    uint32_t fence = w->fences[load->inst->flags & MIR_READ_ONLY ? UNWRITTEN : space_of(info)];
    uint32_t window = windows[load->load] * (w->scheduler->climbs_far ? 4u : 1u);
    uint32_t floor =
        MAX(MAX(region->start, load->depth ? w->start : 0), position - MIN(position, window));
    bool starved;
    *latest = schedule_climb(w->scheduler, position, MAX(floor, MAX(fence, *latest)), &starved);
    w->scheduler->met.reach |= *latest + window == position;
    w->scheduler->met.registers |= starved;
    if (load->load == VECTOR_LOAD) {
        load->arrives = position;
        count_wait(w, position, *latest, starved);
    }
    w->scheduler->moves_any |= *latest < position;
    w->scheduler->reordered[block] = position + 1 - w->scheduler->blocks[block].start;
    w->scheduler->crosses_blocks |= *latest < w->scheduler->blocks[block].start;
}

static inline unsigned depth_after(const node *producer)
{
    static const uint8_t added[] = {[SCALAR_LOAD] = 1,
                                    [VECTOR_LOAD] = VECTOR_LOAD_DEPTH,
                                    [LDS_LOAD] = 1,
                                    [SLOW_ALU] = VECTOR_LOAD_DEPTH};
    return MIN(producer->depth + added[producer->load], UINT16_MAX);
}

static inline void note_sources(walk *w, uint32_t position)
{
    scheduler *s = w->scheduler;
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
        if (producer->arrives >= w->first_in_flight && n->inst->op == p_split)
            n->arrives = producer->arrives;
        else if (producer->arrives >= w->first_in_flight)
            w->awaited_at = MIN(w->awaited_at, position + 1);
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

/* Interpolation cannot climb above this, so other loads that did would get ahead of the textures.
 */
static bool sets_primitive_mask(const mir_program *program, const mir_inst *inst)
{
    return inst->op == p_copy && program->launch.is_pixel_shader && mir_defs(inst)[0].fixed &&
           mir_defs(inst)[0].reg == ISA_M0 * 4;
}

static void visit_block(walk *w, uint32_t index)
{
    enum { ACCESSES = ISA_LOAD | ISA_STORE | ISA_ATOMIC };
    scheduler *s = w->scheduler;
    const mir_block *block = &s->program->blocks.items[index];
    const mir_demand *demand = s->program->liveness->blocks[index].demand;
    uint32_t region = can_host_loads(block) ? s->blocks[index].region : NO_REGION;
    bool scc_is_live = false;
    w->weight = !block->loop_depth ? 1 : 4u << MIN(block->loop_depth, 16);
    s->issued += (uint64_t)w->weight * block->insts.count;
    uint32_t position = s->blocks[index].start, end = MIN(s->blocks[index + 1].start, s->end);
    for (uint32_t i = 0; position < end; i++, position++) {
        mir_inst *inst = block->insts.items[i];
        const isa_op_info *info = mir_info(inst->op);
        node *n = &s->nodes[position];
        *n = (node){.inst = inst,
                    .slot = STAYS,
                    .region = mir_is_phi(inst) ? NO_REGION : region,
                    .demand = {(int16_t)demand[i].sgprs, (int16_t)demand[i].vgprs},
                    .scc_is_live = scc_is_live};
        if (n->region != NO_REGION)
            note_sources(w, position);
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
        if (!index && sets_primitive_mask(s->program, inst))
            w->start = position + 1;
        if (schedule_kind_of(s, info) && region != NO_REGION && !mir_has_effect(inst))
            hoist(w, position, index);
        if (!(info->properties & (ACCESSES | ISA_SIDE_EFFECT)))
            continue;
        for (unsigned spaces = fenced_spaces(inst, info); spaces; spaces &= spaces - 1)
            w->fences[lowest_bit(spaces)] = position + 1;
    }
}

static bool has_vector_load(const mir_program *program)
{
    ARRAY_EACH (const mir_block, block, &program->blocks) {
        ARRAY_EACH (mir_inst *const, inst, &block->insts) {
            const isa_op_info *info = mir_info((*inst)->op);
            if (info->properties & ISA_LOAD && isa_format_is_vmem(info->format))
                return true;
        }
    }
    return false;
}

/* The plan ends with the last instruction that may climb. */
static void find_end(scheduler *s)
{
    s->end = 1;
    for (uint32_t index = s->program->blocks.count; index--;) {
        const mir_inst_array *insts = &s->program->blocks.items[index].insts;
        uint32_t count = insts->count;
        while (count && !schedule_kind_of(s, mir_info(insts->items[count - 1]->op)))
            count--;
        if (!count)
            continue;
        size_t bytes = (insts->count - count) * sizeof *s->rest;
        s->end = s->blocks[index].start + count;
        s->rest = memcpy(arena_alloc(s->program->scratch, bytes), insts->items + count, bytes);
        return;
    }
}

scheduler schedule_plan(mir_program *program, mir_demand limit, bool climbs_far)
{
    arena *scratch = program->scratch;
    isa_generation generation = program->launch.chip->generation;
    uint32_t block_count = program->blocks.count;
    block_facts *blocks = ARENA_NEW(scratch, block_facts, block_count + 1);
    find_regions(program, blocks);
    scheduler s = {
        .program = program,
        .limit = limit,
        .minds_short_waits =
            (generation == GFX10_1 || generation == GFX10_3) && !has_vector_load(program),
        .climbs_far = climbs_far,
        .blocks = blocks,
        .temps = ARENA_ZEROED(scratch, temp_positions, program->temps.count),
        .nodes = ARENA_NEW(scratch, node, blocks[block_count].start),
        .reordered = ARENA_ZEROED(scratch, uint32_t, block_count),
    };
    find_end(&s);
    s.nodes[0] = (node){.slot = STAYS, .region = NO_REGION};
    walk w = {.scheduler = &s, .first_in_flight = 1, .awaited_at = 1};
    for (uint32_t index = 0; index < block_count; index++)
        visit_block(&w, index);
    return s;
}
