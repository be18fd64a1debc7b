/* Order the blocks, and find the loops.
 *
 * Layout proves nothing: compilers rotate loops, and move cold blocks past them. So a loop is what
 * a depth-first search says it is: the blocks under a header that reach one of its back edges.
 * Inner loops are found first, and each then stands for all of its blocks.
 *
 * Cost: near linear in the edges.
 */
#include "analysis/flow.h"

typedef struct visit {
    uint32_t block, next_successor;
} visit;

typedef struct search {
    analysis_flow *flow;
    u32_array preorder;
    uint32_t *entered, *left; /* how many blocks had been entered then, from 1 */
    uint32_t *merged_into;    /* a header of a loop around it, or itself */
} search;

/* The later successor first, which keeps the order close to the layout. */
static uint32_t successor(const code_block *block, uint32_t index)
{
    const uint32_t *succs = block->succs.items;
    return block->succs.count == 2 && succs[0] < succs[1] ? succs[1 - index] : succs[index];
}

static void walk_depth_first(search *s)
{
    const code_program *code = s->flow->code;
    ARRAY(visit) path = {0};
    u32_array postorder = {0};
    for (uint32_t next = 0; next != ANALYSIS_NO_BLOCK || path.count;) {
        if (next != ANALYSIS_NO_BLOCK && !s->entered[next]) {
            ARRAY_PUSH(code->scratch, &s->preorder, next);
            s->entered[next] = s->preorder.count;
            ARRAY_PUSH(code->scratch, &path, (visit){next, 0});
        }
        visit *top = &ARRAY_LAST(&path);
        const code_block *block = &code->blocks.items[top->block];
        next = ANALYSIS_NO_BLOCK;
        if (top->next_successor < block->succs.count) {
            next = successor(block, top->next_successor++);
        } else {
            s->left[top->block] = s->preorder.count;
            ARRAY_PUSH(code->scratch, &postorder, top->block);
            path.count--;
        }
    }
    while (postorder.count) {
        uint32_t block = postorder.items[--postorder.count];
        s->flow->blocks[block].position = s->flow->order.count;
        ARRAY_PUSH(code->scratch, &s->flow->order, block);
    }
}

static bool is_under(const search *s, uint32_t block, uint32_t ancestor)
{
    return s->entered[block] >= s->entered[ancestor] && s->entered[block] <= s->left[ancestor];
}

static uint32_t representative(const search *s, uint32_t block)
{
    while (s->merged_into[block] != block)
        block = s->merged_into[block] = s->merged_into[s->merged_into[block]];
    return block;
}

static void gather_loop(const search *s, uint32_t header, u32_array *pending)
{
    const code_program *code = s->flow->code;
    analysis_block *blocks = s->flow->blocks;
    ARRAY_PUSH(code->scratch, pending, header);
    while (pending->count) {
        const code_block *block = &code->blocks.items[pending->items[--pending->count]];
        ARRAY_EACH (const uint32_t, pred, &block->preds) {
            if (!is_under(s, *pred, header))
                continue;
            blocks[header].loop = header;
            uint32_t member = representative(s, *pred);
            if (member == header)
                continue;
            if (blocks[member].loop == member)
                blocks[member].outer_loop = header;
            else
                blocks[member].loop = header;
            s->merged_into[member] = header;
            ARRAY_PUSH(code->scratch, pending, member);
        }
    }
}

static uint32_t depth_of(const analysis_flow *flow, uint32_t header)
{
    return header == ANALYSIS_NO_BLOCK ? 0 : flow->blocks[header].loop_depth;
}

void analysis_find_loops(analysis_flow *flow)
{
    arena *scratch = flow->code->scratch;
    uint32_t count = flow->code->blocks.count;
    search s = {flow, .entered = ARENA_ZEROED(scratch, uint32_t, count),
                .left = ARENA_NEW(scratch, uint32_t, count),
                .merged_into = ARENA_NEW(scratch, uint32_t, count)};
    for (uint32_t block = 0; block < count; block++)
        s.merged_into[block] = block;
    if (count)
        walk_depth_first(&s);

    u32_array pending = {0};
    for (uint32_t i = s.preorder.count; i--;)
        gather_loop(&s, s.preorder.items[i], &pending);
    ARRAY_EACH (const uint32_t, index, &s.preorder) {
        analysis_block *block = &flow->blocks[*index];
        block->loop_depth = block->loop == *index ? depth_of(flow, block->outer_loop) + 1
                                                  : depth_of(flow, block->loop);
    }
}

uint32_t analysis_loop_left(const analysis_flow *flow, uint32_t from, uint32_t to)
{
    uint32_t source = flow->blocks[from].loop, target = flow->blocks[to].loop;
    uint32_t left = ANALYSIS_NO_BLOCK;
    while (source != target) {
        if (depth_of(flow, source) >= depth_of(flow, target)) {
            left = source;
            source = flow->blocks[source].outer_loop;
        } else {
            target = flow->blocks[target].outer_loop;
        }
    }
    return left;
}
