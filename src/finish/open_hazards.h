/* The hazards that are open at one point of a program, and how instructions change them. */
#ifndef WAVEC_FINISH_OPEN_HAZARDS_H
#define WAVEC_FINISH_OPEN_HAZARDS_H

#include "finish/hazard_rules.h"

typedef ARRAY(open_hazard) hazard_list;

/* An instruction, or a VOPD pair, with its traits. */
typedef struct hazard_step {
    const isa_inst *inst;
    uint64_t traits;
} hazard_step;

typedef struct hazard_state {
    const isa_launch *launch;
    arena *arena;
    bool strict;
    hazard_list open;

    /* The rules that can matter to this program, marks first. */
    uint8_t rules[MAX_HAZARD_RULES];
    unsigned rule_count;
    uint64_t openers, breakers; /* the traits of all of their first and second instructions */
} hazard_state;

/* `present` is the union of the traits of the program's instructions. */
void finish_init_hazards(hazard_state *state, const code_program *code,
                         const finish_options *options, uint64_t present);

/* Moves the state past an instruction. */
void finish_advance_hazards(hazard_state *state, hazard_step step);

/* Adds the state to what `into` already allows for, and tells whether that changed. */
bool finish_join_hazards(const hazard_state *state, hazard_list *into);

/* Whether the step breaks the open hazard, and if so on which register. */
bool finish_breaks_hazard(const hazard_state *state, const open_hazard *open, hazard_step step,
                          isa_operand *reg);

/* Whether the hazard would still be open where a jump lands. */
bool finish_outlives_jump(const hazard_state *state, const open_hazard *open, hazard_step jump);

/* The units of distance that a step puts between its neighbours. */
unsigned finish_hazard_units(const isa_chip *chip, hazard_unit unit, hazard_step step);

#endif
