/* Give every temporary a register.
 *
 * In SSA the demand for registers is exact, so once it fits the budget one walk in block order can
 * assign them, with no interference graph and no spilling. At each instruction (instruction.c) the
 * dying sources give up their registers and the defs choose among the free ones (choose.c), guided
 * by groups that would like to share them (affinity.c). If the free ones lie badly, a parallel copy
 * splits some live ranges first (make_room.c). A value keeps its number while it moves; its uses
 * are renamed at the end, with phis where blocks disagree (edges.c).
 *
 * Requires: SSA and valid liveness, whose peak is within backend_register_limit.
 * Ensures:  SSA with a register for every temporary, within the budget of the occupancy that the
 *           peak allows, or rarely the next. Fixed, tied and late operands and those inside a dword
 *           have their way.
 * Cost:     two walks, and a third over blocks that see a moved value. Making room costs as much as
 *           there are registers.
 */
#include "backend/backend.h"
#include "backend/regalloc/allocator.h"
#include "backend/regalloc/short_ways.h"
#include "mir/build.h"

/* Linear VGPRs. They cannot move inside control flow, so they stay packed at the top, where they
 * split no run of registers. */

static unsigned linear_dwords(const ra_state *ra, uint32_t id)
{
    return (unsigned)backend_demand_of(ra->chip, MIR_LINEAR_VGPR, ra_bytes_of(ra, id)).vgprs;
}

static void start_linear_vgprs(ra_state *ra, mir_inst *inst)
{
    if (!ra->program->blocks.items[ra->block].logical)
        fail_with(ra->program->arena->failure, WAVEC_INTERNAL_ERROR,
                  "a linear VGPR starts in b%u, which is not logical", ra->block);
    const u32_array *live = &ra->linear_vgprs;
    unsigned floor = live->count ? ra_temp_of(ra, ARRAY_LAST(live))->reg / 4u : ra->linear_top;
    MIR_EACH_DEF (def, inst) {
        floor -= linear_dwords(ra, def->value);
        *def = mir_fixed(*def, floor);
        if (!def->kill)
            ARRAY_PUSH(ra->program->scratch, &ra->linear_vgprs, def->value);
    }
    ra_allocate_inst(ra, inst);
    MIR_EACH_DEF (def, inst)
        def->fixed = false;
}

/* The padding of an odd-sized one may be in use, so only runs that are quite free are closed. */
static void end_linear_vgprs(ra_state *ra, mir_inst *inst)
{
    ra_allocate_inst(ra, inst);
    bool may_move = ra->program->blocks.items[ra->block].logical;
    ra_set others = ra->file->taken;
    unsigned floor = ra->linear_top, kept = 0;
    ARRAY_EACH (const uint32_t, id, &ra->linear_vgprs) {
        unsigned dword = ra_temp_of(ra, *id)->reg / 4, dwords = ra_dwords(ra_bytes_of(ra, *id));
        if (!bitset_has(ra->file->taken.words, dword) || ra_owner(ra->file, dword) != *id)
            continue;
        ra_set_remove(&others, dword, dwords);
        floor -= linear_dwords(ra, *id);
        if (may_move && floor != dword && !ra_set_bits(&others, floor, dwords))
            ra_request_move(ra, *id, floor * 4);
        else
            floor = dword;
        ra->linear_vgprs.items[kept++] = *id;
    }
    ra->linear_vgprs.count = kept;
    ra_emit_moves(ra, inst->line);
}

/* Phis */

/* Before a block's first instruction, a move is a phi. */
static void emit_moves_as_phis(ra_state *ra, const mir_block *block)
{
    ARRAY_EACH (const ra_move, move, &ra->moves) {
        mir_operand value = mir_temp(ra->program, move->id);
        mir_cfg cfg = mir_cfg_of(value.bank);
        mir_inst *phi = mir_new_inst(ra->program, cfg == MIR_LOGICAL ? p_phi : p_linear_phi, 1,
                                     mir_preds(block, cfg)->count);
        mir_defs(phi)[0] = ra_name_after_move(ra, move);
        mir_defs(phi)->late = ra_is_shared(ra->file, move->from, value.bytes);
        MIR_EACH_SRC (src, phi)
            *src = value;
        ra_emit(ra, phi);
    }
    ra_apply_moves(ra);
    ra->moves.count = 0;
}

static void force_phis(ra_state *ra, const mir_block *block, uint32_t count, const bool *placed)
{
    mir_operand **defs = ARENA_NEW(ra->program->scratch, mir_operand *, count);
    for (uint32_t i = 0; i < count; i++) {
        defs[i] = mir_defs(block->insts.items[i]);
        if (placed[i])
            ra_vacate(ra->file, defs[i]->reg, defs[i]->bytes);
    }
    ra_make_room(ra, NULL, defs, count);
    emit_moves_as_phis(ra, block);
    for (uint32_t i = 0; i < count; i++)
        ra_occupy_def(ra, defs[i]);
}

/* Those that can stay where their sources are choose first. */
static void allocate_phis(ra_state *ra, const mir_block *block, uint32_t count)
{
    mir_inst *const *phis = block->insts.items;
    bool *placed = ARENA_NEW(ra->program->scratch, bool, count), all_placed = true;
    for (uint32_t i = 0; i < count; i++) {
        if ((placed[i] = ra_choose_for_phi(ra, phis[i])))
            ra_occupy_def(ra, mir_defs(phis[i]));
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!placed[i] && (placed[i] = ra_choose(ra, phis[i], mir_defs(phis[i]), 0)))
            ra_occupy_def(ra, mir_defs(phis[i]));
        all_placed &= placed[i];
    }
    if (!all_placed)
        force_phis(ra, block, count, placed);

    for (uint32_t i = 0; i < count; i++) {
        ra_finish_def(ra, phis[i], mir_defs(phis[i]));
        ra_emit(ra, phis[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        ra_vacate_unused(ra, phis[i]);
}

static void allocate_block(ra_state *ra, mir_block *block)
{
    ra->earlier_insts += ra->out.count;
    ra->out.count = 0;
    ARRAY_RESERVE(ra->program->scratch, &ra->out, block->insts.count);
    ra->added_clobber = false;
    ra_enter_block(ra);
    uint32_t i = mir_is_phi(block->insts.items[0]) ? mir_phi_count(block) : 0;
    if (i)
        allocate_phis(ra, block, i);
    for (; i < block->insts.count; i++) {
        mir_inst *inst = block->insts.items[i];
        if (inst->op == p_linear_start)
            start_linear_vgprs(ra, inst);
        else if (inst->op == p_linear_end)
            end_linear_vgprs(ra, inst);
        else if (ra_try_short_way(ra, inst))
            ra_emit(ra, inst);
        else
            ra_allocate_inst(ra, inst);
    }
    ra_leave_block(ra);
    if (ra->out.count != block->insts.count || ra->added_clobber)
        mir_replace_insts(ra->program, block, &ra->out);
}

/* Registers that cost no wave are free, and save copies. */
static void set_budget(ra_state *ra)
{
    mir_program *program = ra->program;
    mir_demand peak = program->liveness->peak;
    if (!demand_fits(peak, backend_register_limit(program)))
        fail_with(program->arena->failure, WAVEC_INTERNAL_ERROR,
                  "allocation needs %d SGPRs and %d VGPRs, so it must follow spilling", peak.sgprs,
                  peak.vgprs);
    uint16_t even_vgprs = (uint16_t)align_up((uint32_t)peak.vgprs, 2);
    program->budget = program->starve_registers
                          ? (isa_register_count){(uint16_t)peak.sgprs, even_vgprs}
                          : isa_register_budget(&program->launch, backend_waves_for(program, peak));
    ra_set_add_budget(&ra->allowed, program->budget);

    enum { SLACK = 8 }; /* more registers than this make little difference to later scheduling */
    /* A parameter load must wait until the ALU has done with its register, so they rest longer. */
    int slack =
        program->launch.pixel_inputs && isa_has_op(ra->chip, lds_param_load) ? 3 * SLACK : SLACK;
    isa_register_count round = {(uint16_t)MIN(peak.sgprs + SLACK, program->budget.sgprs),
                                (uint16_t)MIN(peak.vgprs + slack, program->budget.vgprs)};
    ra_set_add_budget(&ra->round, round);
    ra->ahead = ra->round;
    ra->is_tight = program->budget.vgprs - peak.vgprs < SLACK / 2;
    ra->linear_top = ISA_VGPR0 + even_vgprs;
}

static uint16_t count_touched(const ra_state *ra, unsigned first, unsigned end)
{
    while (end > first) {
        unsigned count = MIN(end - first, 64);
        uint64_t bits = ra_set_bits(&ra->touched, end -= count, count);
        if (bits)
            return (uint16_t)(end + highest_bit(bits) + 1 - first);
    }
    return 0;
}

void backend_allocate_registers(mir_program *program)
{
    if (!program->liveness)
        backend_find_liveness(program);
    arena *scratch = program->scratch;
    arena_mark mark = arena_save(scratch);
    ra_state ra = {.program = program,
                   .chip = program->launch.chip,
                   .live = program->liveness->blocks,
                   .blocks = ARENA_ZEROED(scratch, ra_block, program->blocks.count),
                   .file = ARENA_NEW(scratch, ra_file, 1)};
    memset(ra.file, 0, offsetof(ra_file, owners));
    ARRAY_RESERVE(scratch, &ra.temps, program->temps.count + program->temps.count / 8);
    ra.temps.count = program->temps.count;
    memset(ra.temps.items, 0, sizeof(ra_temp) * ra.temps.count);

    set_budget(&ra);
    ra_find_affinities(&ra);
    for (; ra.block < program->blocks.count; ra.block++)
        allocate_block(&ra, &program->blocks.items[ra.block]);
    ra_connect_blocks(&ra);

    program->used = (isa_register_count){count_touched(&ra, ISA_SGPR0, ISA_VCC),
                                         count_touched(&ra, ISA_VGPR0, RA_DWORDS)};
    program->allocated = true;
    program->liveness = NULL;
    arena_restore(scratch, mark);
}
