/* Restoring SSA after values were given further defs, by reloads or by moves. */
#ifndef WAVEC_BACKEND_REPAIR_SSA_H
#define WAVEC_BACKEND_REPAIR_SSA_H

#include "backend/liveness.h"

typedef struct redefinition {
    uint32_t name;     /* the temporary that the def writes */
    uint32_t original; /* the one that it stands for, which the uses still name */
    uint32_t block;
} redefinition;

typedef ARRAY(redefinition) redefinition_array;

/* Makes every use name the def that reaches it, and adds phis where several do. The redefinitions
 * are in block order. Only the `in` sets of `blocks` are read: the originals that need a name. */
void backend_repair_ssa(mir_program *program, const redefinition_array *redefinitions,
                        const live_block *blocks);

#endif
