/* Building one lane mask from the bits that different blocks hold for their own active lanes. */
#ifndef WAVEC_BACKEND_GATHER_LANES_H
#define WAVEC_BACKEND_GATHER_LANES_H

#include "mir/mir.h"

typedef struct lane_contribution {
    uint32_t block;
    mir_operand mask; /* counts for the lanes that are active in that block */
} lane_contribution;

/* Returns the mask as it stands on entry to block `last`, having been `initial` (a constant, or
 * undefined) at the end of block `first`. The contributions are in block order, strictly between
 * the two, and no edge enters that range from outside. Adds linear phis as needed. */
mir_operand backend_gather_lanes(mir_program *program, uint32_t first, uint32_t last,
                                 mir_operand initial, const lane_contribution *contributions,
                                 uint32_t count);

#endif
