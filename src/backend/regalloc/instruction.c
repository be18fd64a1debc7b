/* The registers of one instruction, whatever it demands of them. */
#include "backend/moves.h"
#include "backend/regalloc/allocator.h"
#include "backend/subdword.h"
#include "mir/build.h"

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

void ra_emit_moves(ra_state *ra, uint32_t line)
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
    ra_emit(ra, with_clobber(ra, copy));
}

void ra_request_move(ra_state *ra, uint32_t id, unsigned to)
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
        ra_request_move(ra, src->value, to);
    ra_emit_moves(ra, inst->line);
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
    ra_allocate_inst(ra, move);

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
            ra_occupy_def(ra, def);
    }
    unsigned offset = 0;
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def) && !def->fixed && !(tied && def == mir_defs(inst))) {
            def->reg = RA_NOWHERE;
            if (placed && (placed = ra_choose(ra, inst, def, offset)))
                ra_occupy_def(ra, def);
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
    bool is_single = inst->def_count == 1 || (inst->def_count == 2 && def[1].bank == MIR_SCC);
    if (!is_single)
        return !inst->def_count || try_several_defs(ra, inst, tied);
    if (tied)
        def->reg = tied->reg;
    if (mir_is_temp(*def)) {
        bool has_place = tied || def->fixed ? def->bank == MIR_SCC || is_free(ra, def)
                                            : ra_choose(ra, inst, def, 0);
        if (!has_place)
            return false;
        ra_occupy_def(ra, def);
    }
    if (inst->def_count == 2 && mir_is_temp(def[1]))
        ra_occupy_def(ra, def + 1);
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
    ra_emit_moves(ra, inst->line);

    locate_sources(ra, inst);
    vacate_dying(ra, inst, false);
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def))
            ra_occupy_def(ra, def);
    }
}

bool ra_finish_def(ra_state *ra, const mir_inst *inst, mir_operand *def)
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

void ra_vacate_unused(ra_state *ra, const mir_inst *inst)
{
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def) && def->kill)
            ra_vacate(ra->file, def->reg, def->bytes);
    }
}

void ra_allocate_inst(ra_state *ra, mir_inst *inst)
{
    mir_operand *tied = backend_tied_source(inst);
    if (locate_sources(ra, inst) ||
        (tied && (backend_tie_needs_copy(inst, tied) || ra_is_part(tied->bytes))))
        prepare_sources(ra, inst, tied);
    bool any_late = vacate_dying(ra, inst, false);
    if (!try_defs(ra, inst, tied))
        force_defs(ra, inst);

    bool any_unused = false;
    MIR_EACH_DEF (def, inst)
        any_unused |= ra_finish_def(ra, inst, def);
    bool may_clobber = backend_is_move(inst) && inst->def_count + inst->src_count > 2 &&
                       (inst->op == p_copy || !mir_is_vgpr(mir_srcs(inst)[0]));
    ra_emit(ra, may_clobber ? with_clobber(ra, inst) : inst);
    if (any_late)
        vacate_dying(ra, inst, true);
    if (any_unused)
        ra_vacate_unused(ra, inst);
}
