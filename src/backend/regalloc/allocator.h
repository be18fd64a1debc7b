/* The state that the files of the register allocator share. allocate.c has the overview. */
#ifndef WAVEC_BACKEND_REGALLOC_ALLOCATOR_H
#define WAVEC_BACKEND_REGALLOC_ALLOCATOR_H

#include "backend/regalloc/register_file.h"
#include "backend/repair_ssa.h"

/* Temporaries that would save copies by lying at certain distances from each other form a group.
 * Its root is a largest member, and the others lie within the root's bytes. */
typedef struct ra_temp {
    uint16_t reg;    /* now */
    uint16_t home;   /* where its def put it */
    uint32_t parent; /* towards the root, which is its own parent; 0 without a group */
    uint8_t offset;  /* from the parent, in bytes */
    bool wants_vcc : 1;
    uint32_t loaded_at; /* the position of the load that gives it, or 0 */

    /* Of a root. */
    bool has_phi : 1;
    bool anchored : 1; /* the group has a place, `base` */
    uint16_t base;
    uint32_t undefined_members;
    uint32_t held_until; /* a loop's phi is there: the place stays before this block */
} ra_temp;

typedef struct ra_move {
    uint32_t id;
    uint16_t from, to;
} ra_move;

typedef ARRAY(ra_move) ra_move_array;

/* The temporaries of one CFG that are away from home, as moves from there. Blocks in which nothing
 * moves share it. A layout with a lower serial was made earlier. */
typedef struct ra_layout {
    const ra_move *moves;
    uint32_t count, serial;
} ra_layout;

typedef struct ra_block {
    ra_layout at_exit[MIR_CFG_COUNT];
    uint32_t model_edge[MIR_CFG_COUNT]; /* the predecessor whose layout it starts with */
} ra_block;

typedef struct ra_state {
    mir_program *program;
    const isa_chip *chip;
    const live_block *live;
    ARRAY(ra_temp) temps;
    ra_block *blocks;

    ra_file *file;
    ra_set allowed;  /* the budget. VCC and M0 are outside it */
    ra_set reserved; /* for the members of groups that are yet to be defined */
    ra_set round;    /* the part of the budget that defs go round */
    ra_set ahead;    /* what is left of this round */
    bool is_tight;   /* the VGPRs' peak is close to their budget */
    ra_set touched;
    unsigned linear_top;    /* linear VGPRs are packed downwards from here, in dwords */
    u32_array linear_vgprs; /* the live ones, highest first */

    /* The block in hand. */
    uint32_t block;
    mir_inst_array out;
    uint32_t earlier_insts;       /* in the blocks before */
    bool added_clobber;           /* so `out` differs from the block even if it is no longer */
    temp_set held[MIR_CFG_COUNT]; /* what the file held at the end of the last block of each CFG */
    ra_layout layout[MIR_CFG_COUNT];
    u32_array moved[MIR_CFG_COUNT]; /* since `layout` was made */
    uint32_t layout_count;

    ra_move_array moves; /* that ra_make_room asks for */
    redefinition_array redefinitions;
    uint32_t shortage_count;
} ra_state;

static inline ra_temp *ra_temp_of(const ra_state *ra, uint32_t id)
{
    return &ra->temps.items[id];
}

static inline unsigned ra_bytes_of(const ra_state *ra, uint32_t id)
{
    return ra->program->temps.items[id].bytes;
}

/* Of the instruction in hand, from 1. */
static inline uint32_t ra_position(const ra_state *ra)
{
    return ra->earlier_insts + ra->out.count + 1;
}

static inline void ra_emit(ra_state *ra, mir_inst *inst)
{
    ARRAY_PUSH(ra->program->scratch, &ra->out, inst);
}

static inline void ra_occupy_def(ra_state *ra, const mir_operand *def)
{
    ra_temp *temp = ra_temp_of(ra, def->value);
    temp->reg = temp->home = def->reg;
    ra_occupy(ra->file, def->reg, def->bytes, def->value);
}

/* instruction.c */

/* Gives its operands registers and emits it, after any copies that this takes. */
void ra_allocate_inst(ra_state *ra, mir_inst *inst);

void ra_request_move(ra_state *ra, uint32_t id, unsigned to);

/* Carries out ra->moves by a parallel copy. */
void ra_emit_moves(ra_state *ra, uint32_t line);

/* Once all of an instruction's defs are in the file. Returns whether this one has no use. */
bool ra_finish_def(ra_state *ra, const mir_inst *inst, mir_operand *def);
void ra_vacate_unused(ra_state *ra, const mir_inst *inst);

/* affinity.c */

void ra_find_affinities(ra_state *ra);

/* Of a temporary in a group. Afterwards its parent is the root, and its offset is from there. */
uint32_t ra_find_root(ra_state *ra, uint32_t id);

/* The source that a short form of the instruction would overwrite, or null. */
const mir_operand *ra_accumulator(const mir_inst *inst);

/* choose.c */

/* Sets the def's `reg` to a free place. If there is none it returns false, and `reg` is where the
 * def would best go, or RA_NOWHERE. `offset` is that of a p_split's def in the source. */
bool ra_choose(ra_state *ra, const mir_inst *inst, mir_operand *def, unsigned offset);

/* As ra_choose, but takes only a place that saves a copy. */
bool ra_choose_for_phi(ra_state *ra, const mir_inst *phi);

/* Tells the def's group where it went. */
void ra_note_member(ra_state *ra, const mir_inst *inst, const mir_operand *def);

/* How much of a p_concat needs no copy if its def is at `reg`. */
unsigned ra_bytes_in_place(const mir_inst *concat, unsigned reg);

/* search.c: a free place or RA_NOWHERE. The second takes a reserved one if it has to. */

unsigned ra_find_unreserved(ra_state *ra, mir_bank bank, unsigned bytes);
unsigned ra_find_free(ra_state *ra, mir_bank bank, unsigned bytes);

/* make_room.c */

/* Finds places for defs that do not fit as things lie, and fills ra->moves with what must move
 * first. The file is as it is before `inst`, which is null for the phis of a block. */
void ra_make_room(ra_state *ra, const mir_inst *inst, mir_operand *const *defs, unsigned def_count);

/* edges.c */

void ra_enter_block(ra_state *ra);
void ra_leave_block(ra_state *ra);

/* Carries out ra->moves in the file, and notes them for the blocks to come. */
void ra_apply_moves(ra_state *ra);

/* A def, at its destination, that gives a moved temporary a new name. */
mir_operand ra_name_after_move(ra_state *ra, const ra_move *move);

mir_operand ra_new_temp(ra_state *ra, mir_bank bank, unsigned bytes);

/* Renames the uses of what has moved, and gives the sources of phis their registers. */
void ra_connect_blocks(ra_state *ra);

#endif
