/* Find what is live where, which use of each value is its last, and the demand for registers.
 *
 * One backward walk does it, given what is live into each loop header. In SSA that needs no fixed
 * point: a first, lighter walk over a loop nest ignores the back edges, which is exact for the
 * outermost header, and whatever is live into a header is live into the headers within its loop.
 *
 * Requires: SSA, with blocks in the order that mir.h describes.
 * Ensures:  program->liveness and every operand's kill, first_kill and late are valid.
 * Cost:     one walk, and a second one inside loops. Blocks that change nothing share their sets.
 */
#include "backend/liveness.h"

#include "backend/backend.h"
#include "backend/constraints.h"

/* What the walk needs for an operand, by its bank. */
typedef struct bank_view {
    uint64_t *live;
    mir_demand of_dword;
} bank_view;

typedef struct analysis {
    mir_program *program;
    const isa_chip *chip;
    live_block *blocks;
    temp_set_builder live[MIR_CFG_COUNT];
    bank_view banks[MIR_SCC + 1];
    bool is_update;                 /* the late sources are marked already */
    mir_demand demand;              /* of what is in `live` */
    int32_t linear_vgprs;           /* their share of it */
    int32_t *linear_vgprs_at_entry; /* by block */
} analysis;

static inline void count(analysis *a, mir_bank bank, mir_demand change)
{
    a->demand = demand_add(a->demand, change);
    if (bank == MIR_LINEAR_VGPR)
        a->linear_vgprs += change.vgprs;
}

/* The walk through a block. What it counts is kept in locals, out of reach of the stores to flags.
 */

/* A source that was live already may have become so through an earlier source. */
static void mark_repeated_kills(const mir_inst *inst)
{
    MIR_EACH_SRC (src, inst) {
        for (mir_operand *earlier = mir_srcs(inst); earlier != src && mir_is_temp(*src);
             earlier++) {
            if (earlier->first_kill && earlier->value == src->value) {
                src->kill = true;
                earlier->late |= src->late;
                break;
            }
        }
    }
}

static mir_demand weigh_vector(analysis *a, const mir_operand *operand, int32_t direction)
{
    mir_demand demand = backend_demand_of(a->chip, operand->bank, operand->bytes);
    if (operand->bank == MIR_LINEAR_VGPR)
        a->linear_vgprs += direction * demand.vgprs;
    return demand;
}

/* The operand's demand, which is about to be added (1), taken away (-1) or neither. */
static inline mir_demand weigh(analysis *a, const mir_operand *operand, int32_t direction)
{
    if (operand->bytes > 4 || operand->bank == MIR_LINEAR_VGPR)
        return weigh_vector(a, operand, direction);
    return a->banks[operand->bank].of_dword;
}

/* Returns the demand just after the instruction, with the defs that have no use. */
static inline mir_demand pass_defs(analysis *a, const mir_inst *inst, mir_demand *demand)
{
    mir_demand after = *demand;
    MIR_EACH_DEF (def, inst) {
        if (!mir_is_temp(*def))
            continue;
        uint64_t *word = &a->banks[def->bank].live[def->value / 64];
        uint64_t bit = (uint64_t)1 << def->value % 64;
        if (*word & bit) {
            *word ^= bit;
            *demand = demand_sub(*demand, weigh(a, def, -1));
            def->kill = false;
        } else {
            after = demand_add(after, weigh(a, def, 0));
            def->kill = true;
        }
    }
    return after;
}

/* Returns whether a source is late or fixed, or may die more than once. */
static inline bool pass_sources(analysis *a, const mir_inst *inst, mir_demand *demand)
{
    uint64_t killed = 0, unusual = 0; /* a bit for each, by its number modulo 64 */
    MIR_EACH_SRC (src, inst) {
        src->kill = src->first_kill = false;
        if (!mir_is_temp(*src))
            continue;
        uint64_t *word = &a->banks[src->bank].live[src->value / 64];
        uint64_t bit = (uint64_t)1 << src->value % 64;
        if (src->late || src->fixed)
            unusual |= src->late || backend_is_fixed_within_budget(src);
        if (*word & bit) {
            unusual |= killed & bit;
            continue;
        }
        if (!*word)
            bitset_add(a->live[mir_cfg_of(src->bank)].summary, src->value / 64);
        *word |= bit;
        *demand = demand_add(*demand, weigh(a, src, 1));
        killed |= bit;
        src->kill = src->first_kill = true;
    }
    return unusual;
}

static bool has_constrained_source(const mir_inst *inst)
{
    MIR_EACH_SRC (src, inst) {
        if (mir_is_temp(*src) && (src->late || backend_is_fixed_within_budget(src)))
            return true;
    }
    return false;
}

static bool tie_costs_registers(const mir_inst *inst)
{
    const mir_operand *tied = backend_tied_source(inst);
    return tied && (backend_tie_needs_copy(inst, tied) || tied->bytes > mir_defs(inst)->bytes);
}

static void pass_phis(analysis *a, const mir_block *block, uint32_t phi_count, live_block *result)
{
    mir_demand all = a->demand;
    for (uint32_t i = 0; i < phi_count; i++) {
        mir_operand *def = mir_defs(block->insts.items[i]);
        temp_set_builder *live = &a->live[mir_cfg_of(def->bank)];
        def->kill = !bitset_has(live->words, def->value);
        temp_set_remove(live, def->value);
        if (def->kill)
            all = demand_add(all, weigh(a, def, 0));
        else
            a->demand = demand_sub(a->demand, weigh(a, def, -1));
    }
    result->peak = demand_max(result->peak, all);

    for (uint32_t i = 0; i < phi_count; i++) {
        result->demand[i] = all;
        MIR_EACH_SRC (src, block->insts.items[i]) {
            src->kill = src->first_kill =
                mir_is_temp(*src) && !bitset_has(a->live[mir_cfg_of(src->bank)].words, src->value);
        }
    }
}

/* From what is live after the block's first `count` instructions to what is live at its start.
 * `peak` is that of the others. */
static void pass_block(analysis *a, uint32_t index, uint32_t count, mir_demand peak)
{
    enum { MAY_TIE = ISA_TIED | ISA_ATOMIC | ISA_LOAD };
    const mir_block *block = &a->program->blocks.items[index];
    live_block *result = &a->blocks[index];
    mir_inst *const *insts = block->insts.items;
    mir_demand demand = a->demand, *demands = result->demand;
    uint32_t i = count;
    for (mir_inst *inst; i && !mir_is_phi(inst = insts[i - 1]); i--) {
        const isa_op_info *info = mir_info(inst->op);
        if (!a->is_update && backend_may_have_late_sources(inst, info))
            backend_mark_late_sources(a->program, inst);
        mir_demand most = pass_defs(a, inst, &demand);
        bool is_unusual = pass_sources(a, inst, &demand);
        if (is_unusual)
            mark_repeated_kills(inst);
        if ((is_unusual && has_constrained_source(inst)) ||
            (info->properties & MAY_TIE && tie_costs_registers(inst)))
            most = demand_add(demand, backend_live_effect(a->program, inst).extra);
        demands[i - 1] = demand_max(most, demand);
        peak = demand_max(peak, demands[i - 1]);
    }
    a->demand = demand;
    result->peak = peak;
    if (i)
        pass_phis(a, block, i, result);
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(block); cfg++)
        a->live[cfg].changed = true;
}

/* Edges */

static void make_live(analysis *a, uint32_t id)
{
    mir_class class = a->program->temps.items[id];
    temp_set_builder *live = &a->live[mir_cfg_of(class.bank)];
    if (bitset_has(live->words, id))
        return;
    temp_set_add(live, id);
    count(a, class.bank, backend_demand_of(a->chip, class.bank, class.bytes));
}

static void make_set_live(analysis *a, mir_cfg cfg, temp_set set)
{
    if (temp_set_is(a->live[cfg].frozen, set) && !a->live[cfg].changed)
        return;
    for (const temp_chunk *chunk = set.chunks; chunk != set.chunks + set.count; chunk++) {
        for (uint64_t new = chunk->bits & ~a->live[cfg].words[chunk->word]; new; new &= new - 1)
            make_live(a, chunk->word * 64 + lowest_bit(new));
    }
}

static void make_phi_sources_live(analysis *a, mir_cfg cfg, uint32_t pred, uint32_t succ)
{
    const mir_block *block = &a->program->blocks.items[succ];
    if (!block->insts.count || !mir_is_phi(block->insts.items[0]))
        return;
    uint32_t edge = mir_pred_index(block, cfg, pred);
    for (uint32_t i = 0; i < block->insts.count && mir_is_phi(block->insts.items[i]); i++) {
        const mir_inst *phi = block->insts.items[i];
        if (mir_cfg_of_phi(phi) == cfg && mir_is_temp(mir_srcs(phi)[edge]))
            make_live(a, mir_srcs(phi)[edge].value);
    }
}

static void load_entry_set(analysis *a, uint32_t index, mir_cfg cfg)
{
    const live_block *block = &a->blocks[index];
    int32_t linear_vgprs = a->linear_vgprs_at_entry[index];
    temp_set_load(&a->live[cfg], block->in[cfg]);
    if (cfg == MIR_LOGICAL)
        count(a, MIR_VGPR, (mir_demand){0, block->at_entry.vgprs - linear_vgprs});
    else
        count(a, MIR_LINEAR_VGPR, (mir_demand){block->at_entry.sgprs, linear_vgprs});
}

/* Starts from the set of one successor, whose demand is known, and counts only the rest. */
static void load_successor_sets(analysis *a, uint32_t index, mir_cfg cfg)
{
    const u32_array *succs = mir_succs(&a->program->blocks.items[index], cfg);
    if (succs->count)
        load_entry_set(a, succs->items[0], cfg);
    else
        temp_set_load(&a->live[cfg], (temp_set){0});
    for (uint32_t i = 1; i < succs->count; i++)
        make_set_live(a, cfg, a->blocks[succs->items[i]].in[cfg]);
}

/* A block that is only linear leaves the logical set alone, for the next logical block to find. */
static void load_block_end(analysis *a, uint32_t index, unsigned cfg_count)
{
    a->demand = (mir_demand){0};
    a->linear_vgprs = 0;
    for (mir_cfg cfg = 0; cfg < cfg_count; cfg++)
        load_successor_sets(a, index, cfg);
    for (mir_cfg cfg = 0; cfg < cfg_count; cfg++) {
        ARRAY_EACH (const uint32_t, succ, mir_succs(&a->program->blocks.items[index], cfg))
            make_phi_sources_live(a, cfg, index, *succ);
    }
}

/* The one later block that this one only jumps to, in each of its CFGs, if that has no phis. */
static inline uint32_t jump_target(const mir_program *program, uint32_t index)
{
    const mir_block *block = &program->blocks.items[index];
    if (block->insts.count != 1 || block->linear_succs.count != 1)
        return 0;
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(block); cfg++) {
        const u32_array *succs = mir_succs(block, cfg);
        if (succs->count != 1 || succs->items[0] <= index ||
            mir_is_phi(program->blocks.items[succs->items[0]].insts.items[0]))
            return 0;
    }
    return block->linear_succs.items[0];
}

/* Half of all blocks are no more than a jump, and simply take over their successors' sets. */
static inline bool pass_jump(analysis *a, uint32_t index)
{
    uint32_t target = jump_target(a->program, index);
    if (!target)
        return false;
    const mir_block *block = &a->program->blocks.items[index];
    live_block *result = &a->blocks[index];
    mir_demand demand = {a->blocks[target].at_entry.sgprs, a->linear_vgprs_at_entry[target]};
    a->linear_vgprs_at_entry[index] = demand.vgprs;
    result->in[MIR_LINEAR] = result->out[MIR_LINEAR] = a->blocks[target].in[MIR_LINEAR];
    if (block->logical) {
        target = block->logical_succs.items[0];
        result->in[MIR_LOGICAL] = result->out[MIR_LOGICAL] = a->blocks[target].in[MIR_LOGICAL];
        demand.vgprs += a->blocks[target].at_entry.vgprs - a->linear_vgprs_at_entry[target];
    }
    result->at_entry = result->at_exit = result->peak = demand;
    result->demand = &result->peak;
    return true;
}

static void analyse_block(analysis *a, uint32_t index)
{
    const mir_block *block = &a->program->blocks.items[index];
    unsigned cfg_count = mir_cfg_count(block);
    live_block *result = &a->blocks[index];

    load_block_end(a, index, cfg_count);
    for (mir_cfg cfg = 0; cfg < cfg_count; cfg++)
        result->out[cfg] = temp_set_freeze(&a->live[cfg], a->program->arena);
    result->at_exit = a->demand;

    result->demand = ARENA_NEW(a->program->arena, mir_demand, block->insts.count);
    pass_block(a, index, block->insts.count, a->demand);

    for (mir_cfg cfg = 0; cfg < cfg_count; cfg++)
        result->in[cfg] = temp_set_freeze(&a->live[cfg], a->program->arena);
    result->at_entry = a->demand;
    a->linear_vgprs_at_entry[index] = a->linear_vgprs;
}

/* Loops */

/* Finds only the sets, as if no back edge left the block. */
static void sketch_block(analysis *a, uint32_t index)
{
    const mir_block *block = &a->program->blocks.items[index];
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(block); cfg++) {
        const u32_array *succs = mir_succs(block, cfg);
        temp_set_load(&a->live[cfg],
                      succs->count ? a->blocks[succs->items[0]].in[cfg] : (temp_set){0});
        for (uint32_t i = 1; i < succs->count; i++)
            temp_set_add_all(&a->live[cfg], a->blocks[succs->items[i]].in[cfg]);
        ARRAY_EACH (const uint32_t, succ, succs)
            make_phi_sources_live(a, cfg, index, *succ);
    }
    for (uint32_t i = block->insts.count; i--;) {
        const mir_inst *inst = block->insts.items[i];
        MIR_EACH_DEF (def, inst) {
            if (mir_is_temp(*def))
                temp_set_remove(&a->live[mir_cfg_of(def->bank)], def->value);
        }
        if (mir_is_phi(inst))
            continue;
        MIR_EACH_SRC (src, inst) {
            if (mir_is_temp(*src))
                temp_set_add(&a->live[mir_cfg_of(src->bank)], src->value);
        }
    }
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(block); cfg++)
        a->blocks[index].in[cfg] = temp_set_freeze(&a->live[cfg], a->program->arena);
}

/* Adds to a header's set that of the loop around it, if any, and finds the demand of the result. */
static void complete_header(analysis *a, uint32_t index, const u32_array *open, mir_cfg cfg)
{
    live_block *header = &a->blocks[index];
    a->demand = (mir_demand){0};
    a->linear_vgprs = 0;
    if (open->count)
        load_entry_set(a, ARRAY_LAST(open), cfg);
    else
        temp_set_load(&a->live[cfg], (temp_set){0});
    make_set_live(a, cfg, header->in[cfg]);
    header->in[cfg] = temp_set_freeze(&a->live[cfg], a->program->arena);
    if (cfg == MIR_LINEAR) {
        header->at_entry = a->demand;
        a->linear_vgprs_at_entry[index] = a->linear_vgprs;
    } else {
        header->at_entry.vgprs += a->demand.vgprs;
    }
}

static void spread_to_inner_headers(analysis *a, uint32_t first, uint32_t last, mir_cfg cfg)
{
    const mir_block *blocks = a->program->blocks.items;
    u32_array open = {0};
    for (uint32_t index = first; index <= last; index++) {
        if (!mir_is_loop_header(&blocks[index], index, cfg))
            continue;
        while (open.count && ARRAY_LAST(mir_preds(&blocks[ARRAY_LAST(&open)], cfg)) < index)
            open.count--;
        complete_header(a, index, &open, cfg);
        ARRAY_PUSH(a->program->scratch, &open, index);
    }
}

/* The earliest block that this one goes to, or the next if all are later. */
static uint32_t earliest_successor(const mir_program *program, uint32_t index)
{
    uint32_t earliest = index + 1;
    for (mir_cfg cfg = 0; cfg < MIR_CFG_COUNT; cfg++) {
        ARRAY_EACH (const uint32_t, succ, mir_succs(&program->blocks.items[index], cfg))
            earliest = MIN(earliest, *succ);
    }
    return earliest;
}

static void find_header_sets(analysis *a, uint32_t header, uint32_t latch)
{
    for (uint32_t index = latch + 1; index-- > header;) {
        if (!pass_jump(a, index))
            sketch_block(a, index);
    }
    for (mir_cfg cfg = 0; cfg < MIR_CFG_COUNT; cfg++)
        spread_to_inner_headers(a, header, latch, cfg);
}

static analysis begin_analysis(mir_program *program)
{
    analysis a = {
        .program = program, .chip = program->launch.chip, .blocks = program->liveness->blocks};
    for (mir_cfg cfg = 0; cfg < MIR_CFG_COUNT; cfg++)
        a.live[cfg] = temp_set_begin(program->scratch, program->temps.count);
    for (mir_bank bank = 0; bank < COUNT_OF(a.banks); bank++)
        a.banks[bank] =
            (bank_view){a.live[mir_cfg_of(bank)].words, backend_demand_of(a.chip, bank, 4)};
    return a;
}

static void find_peak(mir_program *program)
{
    mir_liveness *liveness = program->liveness;
    liveness->peak = (mir_demand){0};
    for (uint32_t index = 0; index < program->blocks.count; index++)
        liveness->peak = demand_max(liveness->peak, liveness->blocks[index].peak);
}

void backend_find_liveness(mir_program *program)
{
    arena_mark mark = arena_save(program->scratch);
    program->liveness = ARENA_NEW(program->arena, mir_liveness, 1);
    program->liveness->blocks = ARENA_ZEROED(program->arena, live_block, program->blocks.count);
    analysis a = begin_analysis(program);
    a.linear_vgprs_at_entry = ARENA_ZEROED(program->scratch, int32_t, program->blocks.count);

    uint32_t first_sketched = program->blocks.count;
    for (uint32_t index = program->blocks.count; index--;) {
        if (index < first_sketched) {
            first_sketched = earliest_successor(program, index);
            if (first_sketched <= index)
                find_header_sets(&a, first_sketched, index);
        }
        if (!pass_jump(&a, index))
            analyse_block(&a, index);
    }
    find_peak(program);
    arena_restore(program->scratch, mark);
}

/* Of the instructions that have stayed, it is enough to know what they read. */
static void update_block(analysis *a, uint32_t index, uint32_t count)
{
    const mir_inst_array *insts = &a->program->blocks.items[index].insts;
    const live_block *known = &a->blocks[index];
    mir_demand peak = known->at_exit;
    for (mir_cfg cfg = 0; cfg < MIR_CFG_COUNT; cfg++)
        temp_set_load(&a->live[cfg], known->out[cfg]);
    for (uint32_t i = count; i < insts->count; i++) {
        peak = demand_max(peak, known->demand[i]);
        MIR_EACH_SRC (src, insts->items[i]) {
            if (src->first_kill)
                temp_set_add(&a->live[mir_cfg_of(src->bank)], src->value);
        }
    }
    live_effect first = backend_live_effect(a->program, insts->items[count]);
    a->demand = demand_sub(known->demand[count], first.extra);
    pass_block(a, index, count, peak);
}

void backend_update_block_liveness(mir_program *program, const uint32_t *reordered)
{
    arena_mark mark = arena_save(program->scratch);
    analysis a = begin_analysis(program);
    a.is_update = true;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        if (reordered[index])
            update_block(&a, index, reordered[index]);
    }
    find_peak(program);
    arena_restore(program->scratch, mark);
}

isa_register_count backend_register_limit(const mir_program *program)
{
    return isa_register_budget(&program->launch, isa_min_waves_per_simd(&program->launch));
}

unsigned backend_waves_for(const mir_program *program, mir_demand demand)
{
    isa_register_count limit = backend_register_limit(program);
    isa_register_count used = {(uint16_t)MIN(demand.sgprs, limit.sgprs),
                               (uint16_t)MIN(demand.vgprs, limit.vgprs)};
    return isa_waves_per_simd(&program->launch, used);
}
