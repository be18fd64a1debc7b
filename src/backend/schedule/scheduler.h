/* The scheduler's view of the program: one row of nodes, in layout order. */
#ifndef WAVEC_BACKEND_SCHEDULE_SCHEDULER_H
#define WAVEC_BACKEND_SCHEDULE_SCHEDULER_H

#include "backend/backend.h"
#include "backend/liveness.h"

/* In the order in which those of one slot and depth go. */
typedef enum load_kind {
    NO_LOAD,
    VECTOR_LOAD,
    SCALAR_LOAD,
    LDS_LOAD,
    SLOW_ALU,
    LOAD_KINDS
} load_kind;

enum {
    STAYS = INT32_MAX,     /* as a slot */
    NO_REGION = INT32_MAX, /* nothing moves from or to here */
    VECTOR_LOAD_DEPTH = 8, /* other loads count as 1 */
    DEPTH_CLASSES = 4
};

typedef struct small_demand {
    int16_t sgprs, vgprs;
} small_demand;

/* An instruction. Its position in the row counts from 1. */
typedef struct node {
    mir_inst *inst;
    uint32_t slot;   /* the position that it is to precede */
    uint32_t region; /* its first block */
    /* The position of the climbing load that needs it, and of the one that has a value die here. */
    uint32_t needed_by, revoked_by;
    uint32_t arrives; /* the position of the vector load that gives its defs, or 0 */
    small_demand revoked;
    small_demand demand;
    small_demand rise; /* of the demand, if the climbing load gets past */
    uint16_t depth;    /* of the longest chain of loads in its region that it waits for */
    uint8_t load;      /* a load_kind */
    bool scc_is_live;  /* just before it */
} node;

typedef struct temp_positions {
    uint32_t def, last_use, previous_use;
} temp_positions;

typedef struct block_facts {
    uint32_t start;  /* the position of its first instruction */
    uint32_t region; /* the first block of its region */
    /* Of a region's first block: where the latest load of each sort came to rest. */
    uint32_t latest_slots[LOAD_KINDS][DEPTH_CLASSES];
} block_facts;

typedef struct scheduler {
    mir_program *program;
    mir_demand limit;
    /* Transcendentals climb by themselves only if there is no vector load, which gains more by
     * taking them along, and only on GFX10. Later chips gain nothing beyond interleaving. */
    bool minds_short_waits;
    bool climbs_far;
    block_facts *blocks; /* and one past the last */
    temp_positions *temps;
    node *nodes;
    uint32_t end;    /* nothing moves from this position on, and there are no more nodes */
    mir_inst **rest; /* what follows that in its block */

    uint32_t *reordered; /* by block: how many of its first instructions may change places */
    bool moves_any, crosses_blocks;
    backend_schedule_limits met;
    /* Weighted by loop depth: instructions, the cycles spent waiting for vector loads, and the part
     * of those that more registers might save. */
    uint64_t issued, waiting, starving;
    bool waits_in_loop;
} scheduler;

/* Chooses the slots, in the scratch arena, and leaves the program as it is. */
scheduler schedule_plan(mir_program *program, mir_demand limit, bool climbs_far);

/* Gives a slot, no earlier than `floor`, to a load and to the instructions that it takes along.
 * It has starved if it stopped for lack of registers. */
uint32_t schedule_climb(scheduler *s, uint32_t load, uint32_t floor, bool *starved);

/* Reorders each block within the limit, and mends as much of liveness as allocation reads. */
void schedule_defer_readers(mir_program *program, mir_demand limit);

/* As what an instruction climbs. */
static inline load_kind schedule_kind_of(const scheduler *s, const isa_op_info *info)
{
    if (!(info->properties & ISA_LOAD))
        return s->minds_short_waits && info->cycle_class == ISA_CLASS_TRANS ? SLOW_ALU : NO_LOAD;
    if (info->format == ISA_LDSDIR)
        return NO_LOAD; /* it goes along with the load that needs it */
    return info->format == ISA_SMEM ? SCALAR_LOAD : info->format == ISA_DS ? LDS_LOAD : VECTOR_LOAD;
}

/* Whether SCC goes from the instruction before straight to this one, and no further. Such a pair
 * can move as one. */
static inline bool schedule_ends_scc_pair(const scheduler *s, uint32_t position)
{
    const mir_inst *inst = s->nodes[position].inst;
    if (!mir_has_property(inst, ISA_READS_SCC))
        return false;
    mir_operand scc = mir_srcs(inst)[inst->src_count - 1];
    return mir_is_temp(scc) && scc.kill && s->temps[scc.value].def == position - 1 &&
           !mir_has_property(s->nodes[position - 1].inst, ISA_READS_SCC);
}

#endif
