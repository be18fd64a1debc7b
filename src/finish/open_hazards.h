/* The hazards that are open at one point of a program, and how instructions change them. */
#ifndef WAVEC_FINISH_OPEN_HAZARDS_H
#define WAVEC_FINISH_OPEN_HAZARDS_H

#include "finish/hazard_rules.h"

typedef ARRAY(open_hazard) hazard_list;

/* An instruction, or a VOPD pair, with its traits. */
typedef struct hazard_step {
    const isa_inst *inst;
    uint64_t traits;
    /* Optional: the traits of the rest of its block, by which to foresee that a hazard is moot. */
    const uint64_t *ahead, *block_end;
    /* Optional too: traits that nothing after it can have, and the VGPRs, modulo 64, that no
     * parameter load after it can write. */
    uint64_t past, unloaded_vgprs;
} hazard_step;

/* A rule that can matter to this program. */
typedef struct active_rule {
    uint64_t openers;
    uint64_t targets; /* traits that may break it, or open a rule after it */
    uint64_t enders, unit;
    uint32_t after;
    uint8_t row, reach; /* the longest distance */
} active_rule;

typedef struct hazard_state {
    const isa_launch *launch;
    arena *arena;
    bool strict;
    hazard_list open;
    /* Derived from those: the traits that may end or age one, those that may break one, those that
     * open a rule after one, and a bit for each mark. */
    uint64_t sensitive, breakers, followers;
    uint32_t marks;

    ARRAY(active_rule) rules;
    uint64_t openers, targets;       /* of all rules */
    uint64_t opened_by[TRAIT_COUNT]; /* a bit for each of those rules */
    uint64_t *sensitive_by_row;
    uint64_t after_mark[MOST_MARKS]; /* the openers of the rules after each */
} hazard_state;

/* `present` is the union of the traits of the program's instructions. */
void finish_init_hazards(hazard_state *state, const code_program *code,
                         const finish_options *options, uint64_t present);

/* The traits that open a rule which follows no mark, and matters if only these traits come later.
 */
uint64_t finish_openers_before(const hazard_state *state, uint64_t later);

void finish_load_hazards(hazard_state *state, const hazard_list *open);

/* Moves the state past an instruction. */
void finish_advance_hazards(hazard_state *state, const hazard_step *step);

/* Adds the state to what `into` already allows for, and tells whether that changed. */
bool finish_join_hazards(const hazard_state *state, hazard_list *into);

/* Whether the step breaks the open hazard, and if so on which register. */
bool finish_breaks_hazard(const hazard_state *state, const open_hazard *open,
                          const hazard_step *step, isa_operand *reg);

/* Whether the hazard would still be open where a jump lands. */
bool finish_outlives_jump(const hazard_state *state, const open_hazard *open,
                          const hazard_step *jump);

/* The units of distance that a step puts between its neighbours. */
unsigned finish_hazard_units(const isa_chip *chip, hazard_unit unit, const hazard_step *step);

#endif
