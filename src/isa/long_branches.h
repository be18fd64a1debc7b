/* Branches whose target is further than 16 bits of offset reach. */
#ifndef WAVEC_ISA_LONG_BRANCHES_H
#define WAVEC_ISA_LONG_BRANCHES_H

#include "isa/code.h"

typedef struct placed_branch {
    isa_inst *inst;
    uint32_t block;
    uint32_t end;   /* in dwords from the start of the code */
    int32_t offset; /* from there to the target */
} placed_branch;

typedef ARRAY(placed_branch) placed_branch_array;

/* Brings each one a hop nearer, which renumbers the blocks. False if none was out of reach.
 * The starts are in dwords, and the end of the code follows them. */
bool code_relay_long_branches(code_program *code, const placed_branch_array *branches,
                              const uint32_t *block_starts);

#endif
