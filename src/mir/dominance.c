/* Dominator trees. Back edges lead only to loop headers, which dominate their loops, so one walk
 * in layout order over the forward edges is exact. */
#include "mir/dominance.h"

#define NOT_REACHED UINT32_MAX

static uint32_t common_ancestor(const mir_tree_node *tree, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a > b)
            a = tree[a].parent;
        else
            b = tree[b].parent;
    }
    return a;
}

static mir_tree_node *find_parents(const mir_program *program, bool logical)
{
    mir_tree_node *tree = ARENA_NEW(program->scratch, mir_tree_node, program->blocks.count);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const mir_block *block = &program->blocks.items[index];
        const u32_array *preds = logical ? &block->logical_preds : &block->linear_preds;
        uint32_t parent = index;
        /* Latest first: the ancestor then only climbs, however many edges join here. */
        for (uint32_t i = preds->count; i--;) {
            uint32_t pred = preds->items[i];
            if (pred < index && tree[pred].size)
                parent = parent == index ? pred : common_ancestor(tree, parent, pred);
        }
        tree[index] = (mir_tree_node){parent, NOT_REACHED, !index || parent != index};
    }
    return tree;
}

static const mir_tree_node *build_tree(const mir_program *program, bool logical)
{
    mir_tree_node *tree = find_parents(program, logical);
    uint32_t count = program->blocks.count;
    /* First each number is relative to the parent's. */
    for (uint32_t index = count; index-- > 1;) {
        mir_tree_node *node = &tree[index];
        if (node->size) {
            node->number = tree[node->parent].size;
            tree[node->parent].size += node->size;
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        mir_tree_node *node = &tree[index];
        if (node->size)
            node->number = index ? node->number + tree[node->parent].number : 0;
    }
    return tree;
}

const mir_tree_node *mir_linear_tree(const mir_program *program)
{
    return build_tree(program, false);
}

const mir_tree_node *mir_logical_tree(const mir_program *program)
{
    return build_tree(program, true);
}
