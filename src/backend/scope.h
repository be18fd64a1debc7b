/* Whether what one block computed still stands when a later block runs. */
#ifndef WAVEC_BACKEND_SCOPE_H
#define WAVEC_BACKEND_SCOPE_H

#include "mir/dominance.h"

typedef struct backend_scopes {
    const mir_tree_node *linear, *logical;
    const uint32_t
        *loop_end; /* by block: the last block of its innermost loop, or of the program */
} backend_scopes;

/* In the scratch arena. */
backend_scopes backend_find_scopes(const mir_program *program);

/* The wave has run `from` on its way to `to`, and with the SGPRs that it has now. A loop that has
 * ended does not count: lanes may have left it while its SGPRs went on changing. */
static inline bool scope_reaches_wave(const backend_scopes *scopes, uint32_t from, uint32_t to)
{
    return from == to || (to <= scopes->loop_end[from] && mir_dominates(scopes->linear, from, to));
}

/* The same for each lane that runs `to`. */
static inline bool scope_reaches_lanes(const backend_scopes *scopes, uint32_t from, uint32_t to)
{
    return from == to || (to <= scopes->loop_end[from] && mir_dominates(scopes->logical, from, to));
}

#endif
