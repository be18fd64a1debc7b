/* Choose a free place for a def, such that few copies are needed now and later.
 *
 * In order of preference: where a move's source already is; where the def's group lies; in VCC;
 * over a dying source; and the next place that no group has reserved. The first member of a group
 * to be defined finds room for all of it, which stays reserved until the last is defined. */
#include "backend/moves.h"
#include "backend/regalloc/allocator.h"
#include "backend/subdword.h"

static unsigned alignment_of(const ra_state *ra, mir_bank bank, unsigned bytes)
{
    return backend_alignment(ra->chip, bank, bytes);
}

/* Whether these are dwords that a value of this class may have at all. */
static bool is_proper_place(const ra_state *ra, mir_bank bank, unsigned bytes, unsigned reg)
{
    unsigned dwords = ra_dwords(bytes);
    if (reg >= RA_DWORDS * 4 || (reg >= ISA_VGPR0 * 4) != (bank != MIR_SGPR) ||
        reg / 4 & (alignment_of(ra, bank, bytes) - 1) || reg & (ra_is_part(bytes) ? bytes - 1 : 3))
        return false;
    return ra_set_bits(&ra->allowed, reg / 4, dwords) == low_bits(dwords) ||
           (reg == ISA_VCC * 4 && bytes == mir_mask_bytes(ra->program));
}

static bool fits(const ra_state *ra, const mir_inst *inst, const mir_operand *def, unsigned reg)
{
    const ra_file *file = ra->file;
    if (!is_proper_place(ra, def->bank, def->bytes, reg))
        return false;
    bool taken = ra_set_bits(&file->taken, reg / 4, ra_dwords(def->bytes));
    if (!ra_is_part(def->bytes) || (!taken && reg % 4 == 0))
        return !taken;
    if (taken && (!file->parts[reg / 4] || file->parts[reg / 4] & ra_byte_mask(reg, def->bytes)))
        return false;
    return backend_can_write_exactly(ra->chip, inst, def);
}

static bool take(const ra_state *ra, const mir_inst *inst, mir_operand *def, unsigned reg)
{
    if (!fits(ra, inst, def, reg))
        return false;
    def->reg = reg;
    return true;
}

/* Groups */

static uint32_t root_of(ra_state *ra, uint32_t id)
{
    return ra_temp_of(ra, id)->parent ? ra_find_root(ra, id) : 0;
}

static unsigned place_in_group(ra_state *ra, uint32_t id)
{
    const ra_temp *root = ra_temp_of(ra, root_of(ra, id));
    return root->anchored ? root->base + ra_temp_of(ra, id)->offset : RA_NOWHERE;
}

static void release_group(ra_state *ra, uint32_t root_id)
{
    ra_temp *root = ra_temp_of(ra, root_id);
    if (root->anchored)
        ra_set_remove(&ra->reserved, root->base / 4, ra_dwords(ra_bytes_of(ra, root_id)));
    root->anchored = false;
}

static void anchor_group(ra_state *ra, uint32_t root_id, unsigned base)
{
    release_group(ra, root_id);
    ra_temp_of(ra, root_id)->anchored = true;
    ra_temp_of(ra, root_id)->base = (uint16_t)base;
    ra_set_add(&ra->reserved, base / 4, ra_dwords(ra_bytes_of(ra, root_id)));
}

typedef struct tenants {
    unsigned members, strangers; /* dwords */
} tenants;

static tenants count_tenants(ra_state *ra, uint32_t root_id, unsigned base)
{
    tenants found = {0};
    unsigned dwords = ra_dwords(ra_bytes_of(ra, root_id));
    for (uint64_t rest = ra_set_bits(&ra->file->taken, base / 4, dwords); rest; rest &= rest - 1) {
        uint32_t id = ra_owner(ra->file, base / 4 + lowest_bit(rest));
        const ra_temp *tenant = ra_temp_of(ra, id);
        if (root_of(ra, id) == root_id && tenant->reg == base + tenant->offset)
            found.members++;
        else
            found.strangers++;
    }
    return found;
}

static bool suits_group(ra_state *ra, uint32_t root_id, unsigned base)
{
    mir_class class = ra->program->temps.items[root_id];
    return is_proper_place(ra, class.bank, class.bytes, base) &&
           !count_tenants(ra, root_id, base).strangers;
}

/* A group that is in its members' way starts afresh, unless more of them are in place there. */
static bool should_move_group(ra_state *ra, uint32_t root_id)
{
    const ra_temp *root = ra_temp_of(ra, root_id);
    if (!root->anchored)
        return true;
    if (ra->block < root->held_until)
        return false;
    tenants found = count_tenants(ra, root_id, root->base);
    return found.members < found.strangers || found.members == ra_dwords(ra_bytes_of(ra, root_id));
}

/* With no run free for all of the group: the emptiest in which this member fits. What is in the way
 * of the others may die before they come, and nothing new moves in. */
static unsigned find_emptiest_run(const ra_state *ra, const mir_inst *inst, const mir_operand *def,
                                  mir_class class)
{
    unsigned dwords = ra_dwords(class.bytes), offset = ra_temp_of(ra, def->value)->offset;
    unsigned best = RA_NOWHERE, best_score = 0;
    for (unsigned first = class.bank == MIR_SGPR ? ISA_SGPR0 : ISA_VGPR0;
         ra_set_bits(&ra->allowed, first, dwords) == low_bits(dwords);
         first += alignment_of(ra, class.bank, class.bytes)) {
        uint64_t reserved = ra_set_bits(&ra->reserved, first, dwords);
        unsigned busy = count_ones(reserved | ra_set_bits(&ra->file->taken, first, dwords));
        unsigned score = 2 * (dwords - busy) + (first % 4 == 0);
        if (score > best_score && !(reserved >> offset / 4 & 1) &&
            fits(ra, inst, def, first * 4 + offset)) {
            best = first * 4;
            best_score = score;
        }
    }
    return best;
}

static bool place_group(ra_state *ra, const mir_inst *inst, mir_operand *def, uint32_t root_id)
{
    mir_class class = ra->program->temps.items[root_id];
    release_group(ra, root_id);
    unsigned base = ra_find_unreserved(ra, class.bank, class.bytes);
    if (base == RA_NOWHERE && def->bytes < class.bytes)
        base = find_emptiest_run(ra, inst, def, class);
    if (base == RA_NOWHERE)
        return false;
    anchor_group(ra, root_id, base);
    return take(ra, inst, def, base + ra_temp_of(ra, def->value)->offset);
}

void ra_note_member(ra_state *ra, const mir_inst *inst, const mir_operand *def)
{
    uint32_t root_id = ra_find_root(ra, def->value);
    ra_temp *root = ra_temp_of(ra, root_id);
    if (!--root->undefined_members) {
        release_group(ra, root_id);
        return;
    }
    unsigned base = def->reg - ra_temp_of(ra, def->value)->offset;
    bool elsewhere = !root->anchored || root->base != base;
    bool leads = !root->anchored || (def->bytes == ra_bytes_of(ra, root_id) &&
                                     (ra->block >= root->held_until || mir_is_phi(inst)));
    if (elsewhere && leads && suits_group(ra, root_id, base))
        anchor_group(ra, root_id, base);

    const mir_block *block = &ra->program->blocks.items[ra->block];
    if (mir_is_phi(inst) && mir_is_loop_header(block, ra->block, mir_cfg_of_phi(inst))) {
        uint32_t after_loop = ARRAY_LAST(mir_preds(block, mir_cfg_of_phi(inst))) + 1;
        root->held_until = MAX(root->held_until, after_loop);
    }
}

/* Moves */

unsigned ra_bytes_in_place(const mir_inst *concat, unsigned reg)
{
    unsigned bytes = 0;
    MIR_EACH_SRC (src, concat) {
        bytes += src->kill && src->reg == reg ? src->bytes : 0;
        reg += src->bytes;
    }
    return bytes;
}

/* The free place at which most of a vector is assembled already. */
static unsigned place_over_pieces(const ra_state *ra, const mir_inst *concat)
{
    unsigned best = RA_NOWHERE, best_bytes = 0, offset = 0;
    MIR_EACH_SRC (src, concat) {
        unsigned reg = src->reg - offset;
        offset += src->bytes;
        if (!mir_is_temp(*src) || !src->kill || reg == best ||
            !fits(ra, concat, mir_defs(concat), reg))
            continue;
        unsigned bytes = ra_bytes_in_place(concat, reg);
        if (bytes > best_bytes) {
            best = reg;
            best_bytes = bytes;
        }
    }
    return best;
}

static unsigned place_of_source(const ra_state *ra, const mir_inst *inst, const mir_operand *def,
                                unsigned offset)
{
    if (inst->op == p_concat)
        return place_over_pieces(ra, inst);
    const mir_operand *src = &mir_srcs(inst)[inst->op == p_copy ? def - mir_defs(inst) : 0];
    if (!mir_is_temp(*src) || src->value == def->value)
        return RA_NOWHERE;
    return src->reg + (inst->op == p_extract ? inst->mods.imm : inst->op == p_split ? offset : 0);
}

static bool take_accumulator(ra_state *ra, const mir_inst *inst, mir_operand *def, uint32_t root_id)
{
    const mir_operand *src = ra_accumulator(inst);
    return src && src->kill && def == mir_defs(inst) &&
           suits_group(ra, root_id, src->reg - ra_temp_of(ra, def->value)->offset) &&
           take(ra, inst, def, src->reg);
}

static bool take_in_group(ra_state *ra, const mir_inst *inst, mir_operand *def, uint32_t root_id)
{
    return take(ra, inst, def, place_in_group(ra, def->value)) ||
           take_accumulator(ra, inst, def, root_id) ||
           (should_move_group(ra, root_id) && place_group(ra, inst, def, root_id));
}

/* The last one is the accumulator, if there is one. */
static inline bool take_dying_source(const ra_state *ra, const mir_inst *inst, mir_operand *def)
{
    for (const mir_operand *src = mir_srcs(inst) + inst->src_count; src-- != mir_srcs(inst);) {
        unsigned dword = src->reg / 4;
        if (src->first_kill && src->bank == def->bank && mir_dwords(*src) == mir_dwords(*def) &&
            bitset_has(ra->allowed.words, dword) && !bitset_has(ra->reserved.words, dword) &&
            !bitset_has(ra->file->taken.words, dword) &&
            (def->bytes <= 4 || fits(ra, inst, def, dword * 4))) {
            def->reg = dword * 4;
            return true;
        }
    }
    return false;
}

static bool is_read_by(const mir_inst *inst, const mir_operand *def)
{
    MIR_EACH_SRC (src, inst) {
        if (mir_is_temp(*src) && src->value == def->value)
            return true;
    }
    return false;
}

/* Where the ALU is pipelined, a test that took VCC from the select just before could not overlap
 * with that one's own test. In wave32 VCC is worth more, as only its selects can be paired. */
static bool take_vcc(const ra_state *ra, const mir_inst *inst, mir_operand *def)
{
    enum { RECENT = 2 };
    bool minds = ra->chip->has_wave32 && ra->program->launch.wave_size == 64 && !def->kill;
    for (uint32_t i = ra->out.count; minds && i > 0 && ra->out.count - i < RECENT; i--) {
        const mir_inst *earlier = ra->out.items[i - 1];
        if (earlier->op == v_cndmask_b32 && mir_srcs(earlier)[2].reg == ISA_VCC * 4 &&
            !is_read_by(inst, mir_defs(earlier)))
            return false;
    }
    return take(ra, inst, def, ISA_VCC * 4);
}

bool ra_choose(ra_state *ra, const mir_inst *inst, mir_operand *def, unsigned offset)
{
    if (backend_is_move(inst) && take(ra, inst, def, place_of_source(ra, inst, def, offset)))
        return true;

    uint32_t root_id = root_of(ra, def->value);
    if (root_id ? take_in_group(ra, inst, def, root_id)
                : ra_temp_of(ra, def->value)->wants_vcc && take_vcc(ra, inst, def))
        return true;
    if (!mir_is_phi(inst) && take_dying_source(ra, inst, def))
        return true;

    unsigned reg = ra_find_free(ra, def->bank, def->bytes);
    def->reg = reg == RA_NOWHERE && root_id ? place_in_group(ra, def->value) : reg;
    return reg != RA_NOWHERE;
}

bool ra_choose_for_phi(ra_state *ra, const mir_inst *phi)
{
    mir_operand *def = mir_defs(phi);
    if (take(ra, phi, def, place_in_group(ra, def->value)))
        return true;
    /* A piece of a vector does better to wait for its group than to save a copy before a loop. */
    if (def->bytes < ra_bytes_of(ra, root_of(ra, def->value)))
        return false;
    const u32_array *preds = mir_preds(&ra->program->blocks.items[ra->block], mir_cfg_of_phi(phi));
    for (unsigned edge = 0; edge < phi->src_count && preds->items[edge] < ra->block; edge++) {
        const mir_operand *src = &mir_srcs(phi)[edge];
        if (mir_is_temp(*src) && take(ra, phi, def, ra_temp_of(ra, src->value)->reg))
            return true;
    }
    return false;
}
