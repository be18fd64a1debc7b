/* Lay out each loop so that it ends in its exit test, which saves a branch in every iteration.
 *
 *     head:  A                        s_branch head
 *            s_cbranch exit    rest:  B
 *     rest:  B           =>    head:  A
 *            s_branch head            s_cbranch (inverted) rest
 *     exit:                    exit:
 *
 * Requires: tidied branches: only loops branch backwards, and each loop's blocks are contiguous.
 * Ensures:  the same CFG, and no more instructions. A header may now lie last in its loop.
 * Cost:     a walk over each loop's blocks. */
#include "backend/backend.h"

typedef struct layout {
    code_program *code;
    uint32_t *order;    /* the blocks, by where they are to lie */
    uint32_t *position; /* the reverse */
} layout;

static isa_inst_array *insts_at(const layout *l, uint32_t position)
{
    return &l->code->blocks.items[l->order[position]].insts;
}

/* The block's last instruction but `from_end`, if that is a branch. */
static isa_inst *branch_of(const isa_inst_array *insts, uint32_t from_end)
{
    isa_inst *inst = insts->count > from_end ? &insts->items[insts->count - 1 - from_end] : NULL;
    return inst && isa_info(inst->op)->properties & ISA_BRANCH ? inst : NULL;
}

/* The last block outside any inner loop that either leaves or falls through; else the latch. */
static uint32_t find_exit_test(const layout *l, uint32_t head, uint32_t latch)
{
    uint32_t inner_head = latch;
    for (uint32_t at = latch; at-- > head;) {
        const isa_inst_array *insts = insts_at(l, at);
        const isa_inst *last = branch_of(insts, 0);
        if (at < inner_head && last && last->op != s_branch &&
            l->position[last->mods.target] == latch + 1)
            return at;
        for (uint32_t i = 0; i < 2 && branch_of(insts, i); i++) {
            uint32_t target = l->position[branch_of(insts, i)->mods.target];
            if (target <= at)
                inner_head = MIN(inner_head, target);
        }
    }
    return latch;
}

static void reverse(const layout *l, uint32_t first, uint32_t last)
{
    for (; first < last; first++, last--) {
        uint32_t block = l->order[first];
        l->order[first] = l->order[last];
        l->order[last] = block;
        l->position[l->order[first]] = first;
        l->position[block] = last;
    }
}

static bool rotate(const layout *l, uint32_t head, uint32_t latch)
{
    uint32_t test = find_exit_test(l, head, latch);
    if (test == latch)
        return false;
    isa_inst_array *before = insts_at(l, head - 1), *back = insts_at(l, latch);
    isa_inst jump = back->items[--back->count];
    if (!before->count || !(isa_info(ARRAY_LAST(before).op)->properties & ISA_ENDS_PATH))
        ARRAY_PUSH(l->code->arena, before, jump);
    isa_inst *branch = branch_of(insts_at(l, test), 0);
    branch->op = isa_info(branch->op)->inverse;
    branch->mods.target = l->order[test + 1];

    reverse(l, head, test);
    reverse(l, test + 1, latch);
    reverse(l, head, latch);
    return true;
}

static void move_blocks(const layout *l)
{
    code_program *code = l->code;
    size_t bytes = code->blocks.count * sizeof(code_block);
    const code_block *old = memcpy(arena_alloc(code->scratch, bytes), code->blocks.items, bytes);
    for (uint32_t at = 0; at < code->blocks.count; at++) {
        code->blocks.items[at] = old[l->order[at]];
        isa_inst *branch;
        for (uint32_t i = 0; i < 2 && (branch = branch_of(&old[l->order[at]].insts, i)); i++)
            branch->mods.target = l->position[branch->mods.target];
    }
}

void backend_rotate_loops(code_program *code)
{
    uint32_t count = code->blocks.count;
    arena_mark mark = arena_save(code->scratch);
    layout l = {code, ARENA_NEW(code->scratch, uint32_t, count),
                ARENA_NEW(code->scratch, uint32_t, count)};
    for (uint32_t block = 0; block < count; block++)
        l.order[block] = l.position[block] = block;

    /* Inner loops end first. One that shares its header with an outer one has taken its turn. */
    bool has_moved = false;
    for (uint32_t latch = 2; latch + 1 < count; latch++) {
        const isa_inst_array *insts = insts_at(&l, latch);
        const isa_inst *jump = branch_of(insts, 0);
        if (!jump || jump->op != s_branch || branch_of(insts, 1))
            continue;
        uint32_t head = jump->mods.target;
        if (head && head < latch && l.position[head] == head)
            has_moved |= rotate(&l, head, latch);
    }
    if (has_moved)
        move_blocks(&l);
    arena_restore(code->scratch, mark);
}
