/* What must hold of one lane's bit in EXEC and in other masks, for the lane to take a path.
 *
 * Divergent code runs both sides of a branch, but each lane runs only one. ACO leaves out the waits
 * that no single lane needs, so to accept its code the checker follows a lane backwards. */
#ifndef WAVEC_FINISH_CHECK_LANES_H
#define WAVEC_FINISH_CHECK_LANES_H

#include "finish/traits.h"

/* The masks, by first register, in which the lane's bit is set, and in which it is clear. */
typedef struct lane_facts {
    scalar_set set, clear;
} lane_facts;

/* Each of these returns false if it contradicts the facts. */
bool finish_assume_active(lane_facts *facts);
bool finish_assume_edge(lane_facts *facts, const code_program *code, uint32_t from, uint32_t to);

/* False if the code shortly before the site rules out an active lane with these facts. */
bool finish_may_be_active(const code_program *code, finish_site site, lane_facts facts);

/* Given the facts after an instruction, the alternatives before it. Returns their number. */
unsigned finish_lane_before(const isa_launch *launch, const isa_inst *inst, lane_facts after,
                            lane_facts before[4]);

bool finish_facts_imply(const lane_facts *facts, const lane_facts *implied);

#endif
