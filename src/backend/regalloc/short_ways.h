/* The instructions that need none of the allocator's care, which are the great majority. Each gets
 * the registers that allocate.c would give it. Where these functions refuse, the file is unchanged.
 */
#ifndef WAVEC_BACKEND_REGALLOC_SHORT_WAYS_H
#define WAVEC_BACKEND_REGALLOC_SHORT_WAYS_H

#include "backend/regalloc/allocator.h"

/* Gives the sources their registers and frees those that die. Sets `heir` to the last VGPR among
 * these, which is the accumulator if there is one: the def depends on that source anyway, so to
 * take it over orders nothing that was free. Returns false if a source is not where it must be, or
 * more than a dword dies. Which ones die is anybody's guess, so no branch depends on it. */
static inline bool ra_pass_plain_sources(const ra_state *ra, mir_inst *inst, unsigned *heir)
{
    const ra_temp *temps = ra->temps.items;
    uint64_t *taken = ra->file->taken.words;
    unsigned wrong = 0;
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src))
            continue;
        unsigned reg = temps[src->value].reg, dword = reg / 4, dies = src->first_kill;
        if (src->late || src->fixed || src->bytes != 4 || src->bank > MIR_VGPR) {
            wrong |= src->late | dies | reg % 4 | (src->fixed && src->reg != reg);
            src->reg = src->fixed ? src->reg : reg;
            continue;
        }
        src->reg = reg;
        taken[dword / 64] &= ~((uint64_t)dies << dword % 64);
        bool is_heir = dies & (dword >= ISA_VGPR0) & !bitset_has(ra->reserved.words, dword);
        *heir = is_heir ? reg : *heir;
    }
    return !wrong;
}

static inline void ra_revive_sources(const ra_state *ra, const mir_inst *inst)
{
    MIR_EACH_SRC (src, inst) {
        if (src->first_kill)
            bitset_add(ra->file->taken.words, ra_temp_of(ra, src->value)->reg / 4);
    }
}

/* A hardware instruction without constraints, whose one def has a VGPR, no group and a use. */
static inline bool ra_try_plain(ra_state *ra, mir_inst *inst)
{
    mir_operand *def = mir_defs(inst);
    if (inst->def_count != 1 || def->bank != MIR_VGPR || def->bytes > 4 || def->fixed ||
        def->kill || ra_temp_of(ra, def->value)->parent ||
        isa_info(inst->op)->properties & (ISA_TIED | ISA_ATOMIC))
        return false;
    unsigned reg = RA_NOWHERE;
    bool is_plain = ra_pass_plain_sources(ra, inst, &reg);
    if (is_plain && reg == RA_NOWHERE)
        reg = ra_find_unreserved(ra, MIR_VGPR, 4);
    if (!is_plain || reg == RA_NOWHERE) {
        ra_revive_sources(ra, inst);
        return false;
    }
    bitset_add(ra->touched.words, reg / 4);
    ra_temp *result = ra_temp_of(ra, def->value);
    def->reg = result->reg = result->home = (uint16_t)reg;
    result->loaded_at = isa_info(inst->op)->properties & ISA_LOAD ? ra_position(ra) : 0;
    ra_occupy(ra->file, reg, def->bytes, def->value);
    return true;
}

/* An instruction without defs, such as an export or a store, only lets its sources go. */
static inline bool ra_try_sink(ra_state *ra, mir_inst *inst)
{
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src))
            continue;
        if (src->fixed || src->bytes % 4 || src->bank > MIR_VGPR)
            return false;
        src->reg = ra_temp_of(ra, src->value)->reg;
    }
    MIR_EACH_SRC (src, inst) {
        if (src->first_kill)
            ra_vacate(ra->file, src->reg, src->bytes);
    }
    return true;
}

static inline bool ra_splits_into_dwords(const mir_inst *split)
{
    const mir_operand *whole = mir_srcs(split);
    MIR_EACH_DEF (def, split) {
        if (!mir_is_temp(*def) || def->bytes != 4 || def->fixed || def->bank != whole->bank)
            return false;
    }
    return whole->bank <= MIR_VGPR && whole->bytes == split->def_count * 4;
}

/* The dwords of a dying vector stay where they are. */
static inline bool ra_try_split(ra_state *ra, mir_inst *split)
{
    mir_operand *whole = mir_srcs(split);
    if (!whole->first_kill || whole->late || whole->fixed || !ra_splits_into_dwords(split))
        return false;
    unsigned reg = ra_temp_of(ra, whole->value)->reg, count = split->def_count;
    if (ra_set_bits(&ra->allowed, reg / 4, count) != low_bits(count))
        return false;

    whole->reg = reg;
    MIR_EACH_DEF (def, split) {
        ra_temp *piece = ra_temp_of(ra, def->value);
        def->reg = piece->reg = piece->home = (uint16_t)reg;
        piece->loaded_at = ra_temp_of(ra, whole->value)->loaded_at;
        ra->file->owners[reg / 4][0] = def->value;
        reg += 4;
    }
    uint64_t unused = 0;
    MIR_EACH_DEF (def, split) {
        if (ra_temp_of(ra, def->value)->parent)
            ra_note_member(ra, split, def);
        unused |= (uint64_t)def->kill << (def - mir_defs(split));
    }
    for (; unused; unused &= unused - 1)
        bitset_remove(ra->file->taken.words, whole->reg / 4 + lowest_bit(unused));
    return true;
}

static inline bool ra_try_short_way(ra_state *ra, mir_inst *inst)
{
    if (inst->op >= ISA_OP_COUNT)
        return inst->op == p_split && ra_try_split(ra, inst);
    return inst->def_count ? ra_try_plain(ra, inst) : ra_try_sink(ra, inst);
}

#endif
