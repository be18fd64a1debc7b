/* Dominance queries in constant time, on either CFG. */
#ifndef WAVEC_MIR_DOMINANCE_H
#define WAVEC_MIR_DOMINANCE_H

#include "mir/mir.h"

/* A block's place in a dominator tree. The blocks that it dominates are numbered in a row. */
typedef struct mir_tree_node {
    uint32_t parent;       /* the block itself for the entry, and for a block that is not reached */
    uint32_t number, size; /* the size is 0 for a block that is not reached */
} mir_tree_node;

/* By block, in the scratch arena. */
const mir_tree_node *mir_linear_tree(const mir_program *program);
const mir_tree_node *mir_logical_tree(const mir_program *program);

/* A block that is reached dominates itself. */
static inline bool mir_dominates(const mir_tree_node *tree, uint32_t above, uint32_t below)
{
    return tree[below].number - tree[above].number < tree[above].size;
}

#endif
