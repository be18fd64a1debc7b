/* The state that the files of the spiller share. spill.c has the overview. */
#ifndef WAVEC_BACKEND_SPILL_SPILLER_H
#define WAVEC_BACKEND_SPILL_SPILLER_H

#include "backend/repair_ssa.h"

/* Instructions have even positions, in layout order. The odd ones lie just after them. */
typedef struct spill_temp {
    uint32_t def_block, def_position;
    uint32_t first_use, next_use, end_of_uses; /* indices into spiller.uses */
    const mir_inst *constant;                  /* its def, if that is cheaper than a reload */

    uint8_t size;       /* its share of the demand; 0 if it is of another bank */
    bool in_use;        /* by the instruction in hand */
    bool stored;        /* it has a slot, which its def fills */
    bool phi_in_memory; /* a phi whose sources are put in its slot by the predecessors */

    uint32_t slot_from, slot_until; /* positions */
    uint32_t shares_slot_of;        /* a phi in memory, or 0 */
    uint32_t slot;                  /* in dwords */
} spill_temp;

typedef struct spill_loop {
    uint32_t start, end; /* positions */
    uint32_t parent;     /* 0 for none */
    uint32_t depth;
    uint32_t shortcut; /* a loop further out, by which any is reached in logarithmic time */
    int32_t peak;
} spill_loop;

typedef struct spill_block {
    uint32_t start, end; /* the positions of the first instruction and the last */
    uint32_t loop;       /* the innermost, or 0 */
    temp_set at_exit;    /* in registers */
    int32_t used;        /* by those */
    mir_inst_array tail; /* for the edge that leaves it */
} spill_block;

/* Spills one bank, MIR_SGPR or MIR_VGPR. */
typedef struct spiller {
    mir_program *program;
    const isa_chip *chip;
    mir_bank bank;
    mir_cfg cfg;
    int32_t limit;

    uint32_t temp_count, position_count; /* before spilling */
    spill_temp *temps;
    uint32_t *uses; /* positions, by temporary and then rising */
    spill_block *blocks;
    ARRAY(spill_loop) loops; /* entry 0 is unused */
    live_block *resident;    /* by block; `in` is what is in registers at its start, phis apart */
    uint32_t slot_count;     /* in dwords */
} spiller;

static inline bool spill_is_ours(const spiller *s, const mir_operand *operand)
{
    return mir_is_temp(*operand) && operand->bank == s->bank;
}

static inline bool spill_covers(const spiller *s, const mir_block *block)
{
    return block->logical || s->cfg == MIR_LINEAR;
}

static inline int32_t spill_share(const spiller *s, mir_demand demand)
{
    return s->bank == MIR_SGPR ? demand.sgprs : demand.vgprs;
}

/* next_use.c */

/* Numbers the positions, and finds the loops, the defs and the uses. */
void spill_survey(spiller *s);

enum { SPILL_LEAVES_LOOP = 1 << 24 };

/* The outermost loop that is around the block and lacks the position, or 0. */
uint32_t spill_loop_without(const spiller *s, uint32_t block, uint32_t position);

/* UINT32_MAX if there is none. The position must not be less than in any earlier call. */
static inline uint32_t spill_next_use(spiller *s, uint32_t id, uint32_t position)
{
    spill_temp *temp = &s->temps[id];
    while (temp->next_use < temp->end_of_uses && s->uses[temp->next_use] < position)
        temp->next_use++;
    return temp->next_use < temp->end_of_uses ? s->uses[temp->next_use] : UINT32_MAX;
}

/* How far it is to the temporary's next use, plus SPILL_LEAVES_LOOP for each loop that has to end
 * first. The position is bound as above. */
uint64_t spill_distance(spiller *s, uint32_t id, uint32_t block, uint32_t position);

/* Whether one temporary is live just after the def of another. */
bool spill_outlives_def(const spiller *s, uint32_t id, const spill_temp *other);

/* evict.c */

/* Decides what is in registers where. Adds p_reload to the blocks, and that and p_spill to their
 * tails. Those that serve a phi in memory have its temporary in mods.target. */
void spill_evict(spiller *s);

/* slots.c */

void spill_assign_slots(spiller *s);

/* rewrite.c */

/* Emits the real stores and reloads, and restores SSA. */
void spill_rewrite(spiller *s);

#endif
