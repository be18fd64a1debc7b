/* Give each stored value a slot, by a linear scan over the positions where it is needed. */
#include "backend/spill/spiller.h"

enum { MOST_DWORDS = 64 };

typedef struct slot_scan {
    spiller *s;
    /* Lists of temporaries, by position, linked through `next_*`. */
    uint32_t *starting, *ending, *next_starting, *next_ending;
    u32_array unused[MOST_DWORDS + 1]; /* slots, by size */
} slot_scan;

static uint32_t slot_owner(const spiller *s, uint32_t id)
{
    while (s->temps[id].shares_slot_of)
        id = s->temps[id].shares_slot_of;
    return id;
}

/* A loop's next value can go straight to the slot of the phi, if the phi is dead by then. The back
 * edge then needs no code. */
static void share_with_phi(spiller *s, const mir_inst *phi, uint32_t latch_end)
{
    const mir_operand *src = &mir_srcs(phi)[phi->src_count - 1];
    uint32_t id = mir_defs(phi)->value;
    spill_temp *owner = &s->temps[id];
    uint32_t last_read = MAX(owner->slot_until, owner->def_position);
    owner->slot_until = MAX(owner->slot_until, latch_end);
    if (!spill_is_ours(s, src))
        return;
    spill_temp *next = &s->temps[src->value];
    if (next->shares_slot_of || next->constant || next->def_position <= owner->def_position)
        return;
    /* Another phi in memory is written before its def, by its predecessors. */
    if (next->phi_in_memory ? next->slot_from <= last_read : spill_outlives_def(s, id, next))
        return;
    next->shares_slot_of = id;
    next->stored = true;
}

static void share_slots(spiller *s)
{
    for (uint32_t index = 0; index < s->program->blocks.count; index++) {
        const mir_block *block = &s->program->blocks.items[index];
        if (!mir_is_loop_header(block, index, s->cfg))
            continue;
        for (mir_inst **phi = block->insts.items; mir_is_phi(*phi); phi++) {
            if (spill_is_ours(s, mir_defs(*phi)) && s->temps[mir_defs(*phi)->value].phi_in_memory)
                share_with_phi(s, *phi, s->blocks[ARRAY_LAST(mir_preds(block, s->cfg))].end);
        }
    }
    for (uint32_t id = 1; id < s->temp_count; id++) {
        spill_temp *owner = &s->temps[slot_owner(s, id)];
        owner->slot_until = MAX(owner->slot_until, s->temps[id].slot_until);
    }
}

static unsigned dwords_of(const spiller *s, uint32_t id)
{
    return div_round_up(s->program->temps.items[id].bytes, 4);
}

/* The lanes of an SGPR vector are all in one VGPR. */
static uint32_t take_slot(slot_scan *scan, unsigned dwords)
{
    spiller *s = scan->s;
    u32_array *unused = &scan->unused[dwords];
    if (unused->count)
        return unused->items[--unused->count];
    unsigned lanes = s->program->launch.wave_size;
    while (s->bank == MIR_SGPR && s->slot_count % lanes + dwords > lanes)
        ARRAY_PUSH(s->program->scratch, &scan->unused[1], s->slot_count++);
    s->slot_count += dwords;
    return s->slot_count - dwords;
}

static void list_intervals(slot_scan *scan)
{
    spiller *s = scan->s;
    uint32_t stored_dwords = 0;
    for (uint32_t id = s->temp_count; --id;) {
        const spill_temp *temp = &s->temps[id];
        if ((!temp->stored && !temp->phi_in_memory) || temp->shares_slot_of)
            continue;
        uint32_t until = MAX(temp->slot_until, temp->def_position);
        scan->next_starting[id] = scan->starting[temp->slot_from];
        scan->starting[temp->slot_from] = id;
        scan->next_ending[id] = scan->ending[until];
        scan->ending[until] = id;
        stored_dwords += dwords_of(s, id);
    }
    isa_register_count *spilled = &s->program->spilled;
    *(s->bank == MIR_SGPR ? &spilled->sgprs : &spilled->vgprs) = MIN(stored_dwords, UINT16_MAX);
}

void spill_assign_slots(spiller *s)
{
    arena *scratch = s->program->scratch;
    arena_mark mark = arena_save(scratch);
    slot_scan scan = {.s = s,
                      .starting = ARENA_ZEROED(scratch, uint32_t, s->position_count),
                      .ending = ARENA_ZEROED(scratch, uint32_t, s->position_count),
                      .next_starting = ARENA_NEW(scratch, uint32_t, s->temp_count),
                      .next_ending = ARENA_NEW(scratch, uint32_t, s->temp_count)};
    share_slots(s);
    list_intervals(&scan);
    for (uint32_t position = 0; position < s->position_count; position++) {
        for (uint32_t id = scan.starting[position]; id; id = scan.next_starting[id])
            s->temps[id].slot = take_slot(&scan, dwords_of(s, id));
        for (uint32_t id = scan.ending[position]; id; id = scan.next_ending[id])
            ARRAY_PUSH(scratch, &scan.unused[dwords_of(s, id)], s->temps[id].slot);
    }
    for (uint32_t id = 1; id < s->temp_count; id++)
        s->temps[id].slot = s->temps[slot_owner(s, id)].slot;
    arena_restore(scratch, mark);
}
