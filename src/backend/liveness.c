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
#include "backend/subdword.h"

typedef struct analysis {
    mir_program *program;
    const isa_chip *chip;
    live_block *blocks;
    temp_set_builder live[MIR_CFG_COUNT];
    mir_demand demand;              /* of what is in `live` */
    int32_t linear_vgprs;           /* their share of it */
    int32_t *linear_vgprs_at_entry; /* by block */
    bool halves_run_in_turn;
} analysis;

static inline mir_demand demand_of(const isa_chip *chip, const mir_operand *operand)
{
    if (operand->bytes <= 4 && operand->bank == MIR_VGPR)
        return (mir_demand){0, 1};
    return backend_demand_of(chip, operand->bank, operand->bytes);
}

static inline void count(analysis *a, mir_bank bank, mir_demand change)
{
    a->demand = demand_add(a->demand, change);
    if (bank == MIR_LINEAR_VGPR)
        a->linear_vgprs += change.vgprs;
}

/* Sources that no def may overlap */

static void mark_late(mir_inst *inst, unsigned first_count)
{
    for (unsigned i = 0; i < MIN(first_count, inst->src_count); i++)
        mir_srcs(inst)[i].late = mir_is_temp(mir_srcs(inst)[i]);
}

/* The first half of the wave writes its part of a mask before the second has read its sources.
 * A mask source is safe, since each half reads only its own part. */
static void mark_scalars_late(mir_inst *inst, const isa_op_info *info)
{
    if (info->def_types[0] != ISA_LANE_MASK && info->def_types[1] != ISA_LANE_MASK)
        return;
    for (unsigned i = 0; i < MIN(info->src_count, inst->src_count); i++) {
        mir_operand *src = &mir_srcs(inst)[i];
        if (mir_is_temp(*src) && src->bank == MIR_SGPR && info->src_types[i] != ISA_LANE_MASK)
            src->late = true;
    }
}

static void mark_late_sources(const analysis *a, mir_inst *inst, const isa_op_info *info)
{
    switch (inst->op) {
    case p_reduce:
    case p_inclusive_scan:
    case p_exclusive_scan:
    case p_shuffle:
    case p_scratch_setup:
    case v_mqsad_u32_u8: mark_late(inst, inst->src_count); break;
    case p_concat:
    case p_split:
    case p_extract:
        if (!backend_shares_dwords(a->chip) && backend_moves_partial_dwords(inst))
            mark_late(inst, inst->src_count);
        break;
    case v_mad_u64_u32:
    case v_mad_i64_i32:
        if (a->chip->generation == GFX11)
            mark_late(inst, inst->src_count);
        break;
    default:
        if (info->cycle_class == ISA_CLASS_WMMA || info->cycle_class == ISA_CLASS_MFMA)
            mark_late(inst, 2);
    }
    if (a->halves_run_in_turn && isa_format_is_valu(info->format))
        mark_scalars_late(inst, info);
}

/* The effect of one instruction */

/* The registers for the copies that bring sources to where the instruction needs them. VCC and M0
 * are outside the count. */
static mir_demand demand_of_copies(const isa_chip *chip, const mir_inst *inst, mir_demand *during)
{
    mir_demand copies = {0};
    MIR_EACH_SRC (src, inst) {
        if (src->fixed && mir_is_temp(*src) && (mir_is_vgpr(*src) || src->reg < ISA_VCC * 4))
            copies = demand_add(copies, demand_of(chip, src));
    }
    const mir_operand *tied = backend_tied_source(inst), *def = mir_defs(inst);
    if (tied) {
        mir_demand shared = backend_demand_of(chip, def->bank, MAX(def->bytes, tied->bytes));
        *during = demand_add(*during, demand_sub(shared, demand_of(chip, def)));
        if (backend_tie_needs_copy(inst, tied))
            copies = demand_add(copies, shared);
    }
    return copies;
}

live_effect backend_live_effect(const mir_program *program, const mir_inst *inst)
{
    const isa_chip *chip = program->launch.chip;
    mir_demand change = {0}, passing = {0};
    MIR_EACH_DEF (def, inst) {
        if (!mir_is_temp(*def))
            continue;
        if (def->kill)
            passing = demand_add(passing, demand_of(chip, def));
        else
            change = demand_add(change, demand_of(chip, def));
    }
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src) || !src->first_kill)
            continue;
        change = demand_sub(change, demand_of(chip, src));
        if (src->late)
            passing = demand_add(passing, demand_of(chip, src));
    }
    mir_demand during = demand_add(change, passing);
    mir_demand copies = demand_of_copies(chip, inst, &during);
    return (live_effect){change, demand_max(during, copies)};
}

/* The walk through a block */

/* A source that is live already may have become so through an earlier source. */
static void mark_repeated_kill(const mir_inst *inst, mir_operand *src)
{
    for (mir_operand *earlier = mir_srcs(inst); earlier != src; earlier++) {
        if (earlier->first_kill && earlier->value == src->value) {
            src->kill = true;
            earlier->late |= src->late;
            return;
        }
    }
}

/* Returns the demand of the defs that have no use. */
static inline mir_demand pass_defs(analysis *a, const mir_inst *inst)
{
    mir_demand unused = {0};
    MIR_EACH_DEF (def, inst) {
        if (!mir_is_temp(*def))
            continue;
        temp_set_builder *live = &a->live[mir_cfg_of(def->bank)];
        def->kill = !bitset_has(live->words, def->value);
        if (def->kill) {
            unused = demand_add(unused, demand_of(a->chip, def));
        } else {
            temp_set_remove(live, def->value);
            count(a, def->bank, demand_sub((mir_demand){0}, demand_of(a->chip, def)));
        }
    }
    return unused;
}

/* Returns whether a source is late or fixed. */
static inline bool pass_sources(analysis *a, const mir_inst *inst)
{
    bool any_kill = false, constrained = false;
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src)) {
            src->kill = src->first_kill = false;
            continue;
        }
        temp_set_builder *live = &a->live[mir_cfg_of(src->bank)];
        bool last_use = !bitset_has(live->words, src->value);
        src->kill = src->first_kill = last_use;
        constrained |= src->late | src->fixed;
        if (last_use) {
            temp_set_add(live, src->value);
            count(a, src->bank, demand_of(a->chip, src));
            any_kill = true;
        } else if (any_kill) {
            mark_repeated_kill(inst, src);
        }
    }
    return constrained;
}

static inline mir_demand pass_inst(analysis *a, mir_inst *inst)
{
    const isa_op_info *info = mir_info(inst->op);
    mark_late_sources(a, inst, info);

    mir_demand after = a->demand;
    after = demand_add(after, pass_defs(a, inst));
    if (pass_sources(a, inst) || (info->properties & (ISA_TIED | ISA_ATOMIC)))
        return demand_add(a->demand, backend_live_effect(a->program, inst).extra);
    return demand_max(a->demand, after);
}

static void pass_phis(analysis *a, const mir_block *block, uint32_t phi_count, live_block *result)
{
    mir_demand demand = a->demand;
    for (uint32_t i = 0; i < phi_count; i++)
        demand = demand_add(demand, pass_defs(a, block->insts.items[i]));
    result->peak = demand_max(result->peak, demand);

    for (uint32_t i = 0; i < phi_count; i++) {
        result->demand[i] = demand;
        MIR_EACH_SRC (src, block->insts.items[i]) {
            src->kill = src->first_kill =
                mir_is_temp(*src) && !bitset_has(a->live[mir_cfg_of(src->bank)].words, src->value);
        }
    }
}

/* From what is live at the block's end to what is live at its start. */
static void pass_block(analysis *a, uint32_t index)
{
    const mir_block *block = &a->program->blocks.items[index];
    live_block *result = &a->blocks[index];
    mir_demand peak = a->demand;
    uint32_t i = block->insts.count;
    for (; i && !mir_is_phi(block->insts.items[i - 1]); i--) {
        result->demand[i - 1] = pass_inst(a, block->insts.items[i - 1]);
        peak = demand_max(peak, result->demand[i - 1]);
    }
    result->peak = peak;
    if (i)
        pass_phis(a, block, i, result);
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

/* Starts from the set of a later successor, whose demand is known, and counts only the rest. */
static void load_successor_sets(analysis *a, uint32_t index, mir_cfg cfg)
{
    const u32_array *succs = mir_succs(&a->program->blocks.items[index], cfg);
    uint32_t i = 0;
    if (succs->count && succs->items[0] > index) {
        const live_block *first = &a->blocks[succs->items[i++]];
        int32_t linear_vgprs = a->linear_vgprs_at_entry[succs->items[0]];
        temp_set_load(&a->live[cfg], first->in[cfg]);
        if (cfg == MIR_LOGICAL)
            count(a, MIR_VGPR, (mir_demand){0, first->at_entry.vgprs - linear_vgprs});
        else
            count(a, MIR_LINEAR_VGPR, (mir_demand){first->at_entry.sgprs, linear_vgprs});
    } else {
        temp_set_load(&a->live[cfg], (temp_set){0});
    }
    for (; i < succs->count; i++)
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
    pass_block(a, index);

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
    load_block_end(a, index, mir_cfg_count(block));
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

static void spread_to_inner_headers(analysis *a, uint32_t first, uint32_t last, mir_cfg cfg)
{
    const mir_block *blocks = a->program->blocks.items;
    u32_array open = {0};
    for (uint32_t index = first; index <= last; index++) {
        if (!mir_is_loop_header(&blocks[index], index, cfg))
            continue;
        while (open.count && ARRAY_LAST(mir_preds(&blocks[ARRAY_LAST(&open)], cfg)) < index)
            open.count--;
        if (open.count) {
            temp_set_load(&a->live[cfg], a->blocks[ARRAY_LAST(&open)].in[cfg]);
            make_set_live(a, cfg, a->blocks[index].in[cfg]);
            a->blocks[index].in[cfg] = temp_set_freeze(&a->live[cfg], a->program->arena);
        }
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
    for (uint32_t index = latch + 1; index-- > header;)
        sketch_block(a, index);
    for (mir_cfg cfg = 0; cfg < MIR_CFG_COUNT; cfg++)
        spread_to_inner_headers(a, header, latch, cfg);
}

static analysis begin_analysis(mir_program *program)
{
    const isa_chip *chip = program->launch.chip;
    analysis a = {.program = program,
                  .chip = chip,
                  .blocks = program->liveness->blocks,
                  .halves_run_in_turn = chip->has_wave32 && program->launch.wave_size == 64};
    for (mir_cfg cfg = 0; cfg < MIR_CFG_COUNT; cfg++)
        a.live[cfg] = temp_set_begin(program->scratch, program->temps.count);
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
        analyse_block(&a, index);
    }
    find_peak(program);
    arena_restore(program->scratch, mark);
}

void backend_update_block_liveness(mir_program *program, const uint64_t *changed_blocks)
{
    arena_mark mark = arena_save(program->scratch);
    analysis a = begin_analysis(program);
    BITSET_EACH (index, changed_blocks, program->blocks.count) {
        for (mir_cfg cfg = 0; cfg < MIR_CFG_COUNT; cfg++)
            temp_set_load(&a.live[cfg], a.blocks[index].out[cfg]);
        a.demand = a.blocks[index].at_exit;
        pass_block(&a, index);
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
