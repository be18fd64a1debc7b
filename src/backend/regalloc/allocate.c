/* Give every temporary a register.
 *
 * In SSA the demand for registers is exact, so once it fits the budget one walk in block order can
 * assign them, with no interference graph and no spilling. At each instruction the dying sources
 * give up their registers and the defs choose among the free ones (choose.c), guided by groups that
 * would like to share them (affinity.c). If the free ones lie badly, a parallel copy splits some
 * live ranges first (make_room.c). A value keeps its number while it moves; its uses are renamed at
 * the end, with phis where blocks disagree (edges.c).
 *
 * Requires: SSA and valid liveness, whose peak is within backend_register_limit.
 * Ensures:  SSA with a register for every temporary, within the budget of the occupancy that the
 *           peak allows, or rarely the next. Fixed, tied and late operands and those inside a dword
 *           have their way.
 * Cost:     two walks, and a third over blocks that see a moved value. Making room costs as much as
 *           there are registers.
 */
#include "backend/backend.h"
#include "backend/moves.h"
#include "backend/regalloc/allocator.h"
#include "backend/regalloc/short_ways.h"
#include "backend/subdword.h"
#include "mir/build.h"

static void allocate_inst(ra_state *ra, mir_inst *inst);

static inline void emit(ra_state *ra, mir_inst *inst)
{
    ARRAY_PUSH(ra->program->scratch, &ra->out, inst);
}

/* The file is as the move leaves it. SCC counts as an SGPR, so while it is live one is spare. */
static mir_inst *with_clobber(ra_state *ra, mir_inst *move)
{
    if (!backend_move_needs_clobber(move))
        return move;
    const ra_set *taken = &ra->file->taken;
    unsigned reg = ISA_SCC;
    if (bitset_has(taken->words, ISA_SCC)) {
        reg = ra_find_run(&ra->allowed, taken, taken, false, 1, 1);
        if (reg == RA_NOWHERE)
            fail_with(ra->program->arena->failure, WAVEC_INTERNAL_ERROR,
                      "b%u has no spare SGPR for a copy", ra->block);
        ra_set_add(&ra->touched, reg, 1);
    }
    ra->added_clobber = true;
    return backend_add_clobber(ra->program, move, reg);
}

/* Carries out ra->moves by a parallel copy. */
static void emit_moves(ra_state *ra, uint32_t line)
{
    if (!ra->moves.count)
        return;
    mir_inst *copy = mir_new_inst(ra->program, p_copy, ra->moves.count, ra->moves.count);
    copy->line = line;
    for (uint32_t i = 0; i < ra->moves.count; i++) {
        mir_operand *src = &mir_srcs(copy)[i];
        mir_defs(copy)[i] = ra_name_after_move(ra, &ra->moves.items[i]);
        *src = mir_temp(ra->program, ra->moves.items[i].id);
        src->reg = ra->moves.items[i].from;
        src->kill = src->first_kill = true;
    }
    ra_apply_moves(ra);
    ra->moves.count = 0;
    emit(ra, with_clobber(ra, copy));
}

static void request_move(ra_state *ra, uint32_t id, unsigned to)
{
    ARRAY_PUSH(ra->program->scratch, &ra->moves,
               (ra_move){id, ra_temp_of(ra, id)->reg, (uint16_t)to});
}

/* Sources */

static bool overlaps_fixed_def(const mir_inst *inst, const mir_operand *src)
{
    MIR_EACH_DEF (def, inst) {
        if (def->fixed && def->reg < src->reg + src->bytes && src->reg < def->reg + def->bytes)
            return true;
    }
    return false;
}

/* Returns whether any source is not where the instruction can use it, or might not be. */
static inline bool locate_sources(const ra_state *ra, const mir_inst *inst)
{
    bool doubtful = false;
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src))
            continue;
        unsigned reg = ra_temp_of(ra, src->value)->reg;
        if (src->fixed) {
            doubtful |= src->bank != MIR_SCC &&
                        (reg != src->reg || reg % 4 || overlaps_fixed_def(inst, src));
        } else {
            src->reg = reg;
            doubtful |= reg % 4;
        }
    }
    return doubtful;
}

/* The demand counts a part as a dword, so one is free for it once it has left its own. */
static void move_to_own_dword(ra_state *ra, const mir_inst *inst, const mir_operand *src)
{
    unsigned from = ra_temp_of(ra, src->value)->reg;
    unsigned to =
        ra_is_shared(ra->file, from, src->bytes) ? ra_find_free(ra, MIR_VGPR, 4) : from & ~3u;
    if (to == RA_NOWHERE)
        fail_with(ra->program->arena->failure, WAVEC_INTERNAL_ERROR,
                  "b%u has no VGPR for part of a dword", ra->block);
    if (to != from)
        request_move(ra, src->value, to);
    emit_moves(ra, inst->line);
}

/* Makes the instruction read a copy of the source, which dies there. The copy is fixed if the
 * source was. */
static void read_from_copy(ra_state *ra, mir_inst *inst, mir_operand *src, mir_bank bank)
{
    mir_operand copy = ra_new_temp(ra, bank, src->bytes), original = *src;
    copy.fixed = src->fixed;
    copy.reg = src->reg;
    original.fixed = original.late = false;
    original.first_kill = original.kill;
    if (mir_is_temp(original) && original.kill) {
        MIR_EACH_SRC (other, inst) {
            if (other != src && mir_is_temp(*other) && other->value == src->value) {
                other->first_kill |= original.kill && src->first_kill;
                other->late |= src->late;
                original.kill = original.first_kill = false;
            }
        }
    }
    mir_inst *move = mir_make(ra->program, p_copy, MIR_LIST(copy), MIR_LIST(original));
    move->line = inst->line;
    if (src == backend_tied_source(inst) && ra_temp_of(ra, mir_defs(inst)->value)->parent) {
        ra_temp *root = ra_temp_of(ra, ra_find_root(ra, mir_defs(inst)->value));
        ra_temp_of(ra, copy.value)->parent = root->parent;
        ra_temp_of(ra, copy.value)->offset = ra_temp_of(ra, mir_defs(inst)->value)->offset;
        root->undefined_members++;
    }
    allocate_inst(ra, move);

    copy.kill = copy.first_kill = true;
    copy.late = src->late;
    *src = copy;
}

/* A value that lives on cannot be read from a register that the instruction then overwrites. */
static bool is_misplaced(const ra_state *ra, const mir_inst *inst, const mir_operand *src)
{
    return ra_temp_of(ra, src->value)->reg != src->reg ||
           (!src->kill && overlaps_fixed_def(inst, src));
}

/* One copy may displace the result of another, which is then copied again. Fixed sources do not
 * overlap, so that happens only to those that were in place by chance. */
static void fix_sources(ra_state *ra, mir_inst *inst)
{
    for (bool again = true; again;) {
        again = false;
        MIR_EACH_SRC (src, inst) {
            if (mir_is_temp(*src) && src->fixed && is_misplaced(ra, inst, src)) {
                read_from_copy(ra, inst, src, src->bank);
                again = true;
            }
        }
    }
}

static void prepare_sources(ra_state *ra, mir_inst *inst, mir_operand *tied)
{
    if (tied && backend_tie_needs_copy(inst, tied))
        read_from_copy(ra, inst, tied, mir_defs(inst)->bank);
    fix_sources(ra, inst);
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src) || !ra_is_part(src->bytes))
            continue;
        unsigned byte = ra_temp_of(ra, src->value)->reg % 4;
        if (src == tied || (byte && !backend_can_read_at(ra->chip, inst, src, byte)))
            move_to_own_dword(ra, inst, src);
    }
    locate_sources(ra, inst);
}

/* Inside control flow a linear VGPR dies only on a path that ends the program. The others need it.
 */
static inline bool outlives_last_use(const ra_state *ra, const mir_operand *src)
{
    return src->bank == MIR_LINEAR_VGPR && !ra->program->blocks.items[ra->block].top_level;
}

/* Returns whether any dying source is late. */
static inline bool vacate_dying(ra_state *ra, const mir_inst *inst, bool late)
{
    bool any_late = false;
    MIR_EACH_SRC (src, inst) {
        if (!src->first_kill || outlives_last_use(ra, src))
            continue;
        any_late |= src->late;
        if (src->late == late)
            ra_vacate(ra->file, src->reg, src->bytes);
    }
    return any_late;
}

/* Defs */

static inline void occupy_def(ra_state *ra, const mir_operand *def)
{
    ra_temp *temp = ra_temp_of(ra, def->value);
    temp->reg = temp->home = def->reg;
    ra_occupy(ra->file, def->reg, def->bytes, def->value);
}

static bool is_free(const ra_state *ra, const mir_operand *def)
{
    return !ra_set_bits(&ra->file->taken, def->reg / 4, ra_dwords(def->bytes));
}

/* Fixed defs go first, or another might choose their registers. */
static bool try_several_defs(ra_state *ra, mir_inst *inst, const mir_operand *tied)
{
    ra_set taken = ra->file->taken;
    bool placed = true;
    MIR_EACH_DEF (def, inst) {
        if (tied && def == mir_defs(inst))
            def->reg = tied->reg;
        else if (!def->fixed)
            continue;
        if (mir_is_temp(*def) && (placed &= def->bank == MIR_SCC || is_free(ra, def)))
            occupy_def(ra, def);
    }
    unsigned offset = 0;
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def) && !def->fixed && !(tied && def == mir_defs(inst))) {
            def->reg = RA_NOWHERE;
            if (placed && (placed = ra_choose(ra, inst, def, offset)))
                occupy_def(ra, def);
        }
        offset += def->bytes;
    }
    if (placed)
        return true;
    MIR_EACH_DEF (def, inst) {
        bool holds_part = mir_is_temp(*def) && ra_is_part(def->bytes) && def->reg != RA_NOWHERE &&
                          ra->file->owners[def->reg / 4][def->reg % 4] == def->value;
        if (holds_part)
            ra->file->parts[def->reg / 4] &= ~ra_byte_mask(def->reg, def->bytes);
    }
    ra->file->taken = taken;
    return false;
}

static inline bool try_defs(ra_state *ra, mir_inst *inst, const mir_operand *tied)
{
    mir_operand *def = mir_defs(inst);
    bool is_plain = inst->def_count == 1 || (inst->def_count == 2 && def[1].bank == MIR_SCC);
    if (!is_plain || tied || def->fixed)
        return !inst->def_count || try_several_defs(ra, inst, tied);
    if (mir_is_temp(*def)) {
        if (!ra_choose(ra, inst, def, 0))
            return false;
        occupy_def(ra, def);
    }
    if (inst->def_count == 2 && mir_is_temp(def[1]))
        occupy_def(ra, def + 1);
    return true;
}

static void force_defs(ra_state *ra, mir_inst *inst)
{
    MIR_EACH_SRC (src, inst) {
        if (src->first_kill && !src->late)
            ra_occupy(ra->file, src->reg, src->bytes, src->value);
    }
    mir_operand **defs = ARENA_NEW(ra->program->scratch, mir_operand *, inst->def_count);
    for (unsigned i = 0; i < inst->def_count; i++)
        defs[i] = &mir_defs(inst)[i];
    ra_make_room(ra, inst, defs, inst->def_count);
    emit_moves(ra, inst->line);

    locate_sources(ra, inst);
    vacate_dying(ra, inst, false);
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def))
            occupy_def(ra, def);
    }
}

/* Once all defs are in the file. Returns whether this one has no use. */
static inline bool finish_def(ra_state *ra, const mir_inst *inst, mir_operand *def)
{
    if (!mir_is_temp(*def))
        return false;
    bitset_add(ra->touched.words, def->reg / 4 + ra_dwords(def->bytes) - 1);
    def->late = ra_is_shared(ra->file, def->reg, def->bytes);
    if (mir_has_property(inst, ISA_LOAD))
        ra_temp_of(ra, def->value)->loaded_at = ra_position(ra);
    else if (inst->op == p_split && mir_is_temp(mir_srcs(inst)[0]))
        ra_temp_of(ra, def->value)->loaded_at = ra_temp_of(ra, mir_srcs(inst)[0].value)->loaded_at;
    if (ra_temp_of(ra, def->value)->parent)
        ra_note_member(ra, inst, def);
    return def->kill;
}

static void vacate_unused(ra_state *ra, const mir_inst *inst)
{
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def) && def->kill)
            ra_vacate(ra->file, def->reg, def->bytes);
    }
}

static void allocate_inst(ra_state *ra, mir_inst *inst)
{
    mir_operand *tied = backend_tied_source(inst);
    if (locate_sources(ra, inst) || tied)
        prepare_sources(ra, inst, tied);
    bool any_late = vacate_dying(ra, inst, false);
    if (!try_defs(ra, inst, tied))
        force_defs(ra, inst);

    bool any_unused = false;
    MIR_EACH_DEF (def, inst)
        any_unused |= finish_def(ra, inst, def);
    bool may_clobber = backend_is_move(inst) && inst->def_count + inst->src_count > 2 &&
                       (inst->op == p_copy || !mir_is_vgpr(mir_srcs(inst)[0]));
    emit(ra, may_clobber ? with_clobber(ra, inst) : inst);
    if (any_late)
        vacate_dying(ra, inst, true);
    if (any_unused)
        vacate_unused(ra, inst);
}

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
    allocate_inst(ra, inst);
    MIR_EACH_DEF (def, inst)
        def->fixed = false;
}

/* The padding of an odd-sized one may be in use, so only runs that are quite free are closed. */
static void end_linear_vgprs(ra_state *ra, mir_inst *inst)
{
    allocate_inst(ra, inst);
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
            request_move(ra, *id, floor * 4);
        else
            floor = dword;
        ra->linear_vgprs.items[kept++] = *id;
    }
    ra->linear_vgprs.count = kept;
    emit_moves(ra, inst->line);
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
        emit(ra, phi);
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
        occupy_def(ra, defs[i]);
}

/* Those that can stay where their sources are choose first. */
static void allocate_phis(ra_state *ra, const mir_block *block, uint32_t count)
{
    mir_inst *const *phis = block->insts.items;
    bool *placed = ARENA_NEW(ra->program->scratch, bool, count), all_placed = true;
    for (uint32_t i = 0; i < count; i++) {
        if ((placed[i] = ra_choose_for_phi(ra, phis[i])))
            occupy_def(ra, mir_defs(phis[i]));
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!placed[i] && (placed[i] = ra_choose(ra, phis[i], mir_defs(phis[i]), 0)))
            occupy_def(ra, mir_defs(phis[i]));
        all_placed &= placed[i];
    }
    if (!all_placed)
        force_phis(ra, block, count, placed);

    for (uint32_t i = 0; i < count; i++) {
        finish_def(ra, phis[i], mir_defs(phis[i]));
        emit(ra, phis[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        vacate_unused(ra, phis[i]);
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
            emit(ra, inst);
        else
            allocate_inst(ra, inst);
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
