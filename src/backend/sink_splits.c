/* Take a vector apart after a loop, if only the code after the loop wants its pieces.
 *
 * A p_split follows its vector's def. It is free if the vector dies there, but a matrix that a loop
 * accumulates lives on, so every iteration would copy all of it, into as many registers again. The
 * split of a phi's def or source therefore moves to the first block outside the loop on the way to
 * the uses of its pieces.
 *
 * Requires: SSA.
 * Ensures:  SSA. No split moves into a loop.
 * Cost:     a glance at the phis, and two walks if a loop carries a vector.
 */
#include "backend/backend.h"
#include "base/bitset.h"
#include "mir/build.h"
#include "mir/dominance.h"

typedef struct split {
    mir_inst *inst;
    uint32_t block;
    uint32_t uses; /* the latest block that dominates all uses of the pieces, or 0 */
} split;

typedef struct sinker {
    mir_program *program;
    const mir_tree_node *tree;
    uint64_t *carried; /* the vectors that go through a phi in a loop */
    ARRAY(split) splits;
    uint32_t *split_of; /* by piece: an index, plus one */
} sinker;

static void note_carried(sinker *s, const mir_inst *phi)
{
    if (!s->carried)
        s->carried = bitset_new(s->program->scratch, s->program->temps.count);
    for (unsigned i = 0; i <= phi->src_count; i++) {
        if (mir_is_temp(phi->operands[i]) && phi->operands[i].bank == MIR_VGPR)
            bitset_add(s->carried, phi->operands[i].value);
    }
}

static void find_carried(sinker *s)
{
    ARRAY_EACH (const mir_block, block, &s->program->blocks) {
        for (mir_inst **phi = block->insts.items; block->loop_depth && mir_is_phi(*phi); phi++) {
            if ((*phi)->op == p_phi && mir_defs(*phi)->bytes > 4)
                note_carried(s, *phi);
        }
    }
}

static void note_split(sinker *s, mir_inst *inst, uint32_t block)
{
    ARRAY_PUSH(s->program->scratch, &s->splits, (split){inst, block, 0});
    MIR_EACH_DEF (def, inst)
        s->split_of[def->value] = s->splits.count;
}

static void note_use(const sinker *s, split *used, uint32_t block)
{
    if (!used->uses)
        used->uses = block;
    while (used->uses > used->block && !mir_dominates(s->tree, used->uses, block))
        used->uses = s->tree[used->uses].parent;
}

static void find_splits(sinker *s)
{
    for (uint32_t index = 0; index < s->program->blocks.count; index++) {
        const mir_block *block = &s->program->blocks.items[index];
        for (uint32_t i = 0; i < block->insts.count && block->loop_depth; i++) {
            mir_inst *inst = block->insts.items[i];
            if (inst->op == p_split && mir_is_temp(mir_srcs(inst)[0]) &&
                bitset_has(s->carried, mir_srcs(inst)->value))
                note_split(s, inst, index);
        }
    }
}

static void find_uses(const sinker *s)
{
    for (uint32_t index = 0; index < s->program->blocks.count; index++) {
        const mir_block *block = &s->program->blocks.items[index];
        ARRAY_EACH (mir_inst *const, inst, &block->insts) {
            MIR_EACH_SRC (src, *inst) {
                if (!mir_is_temp(*src) || !s->split_of[src->value])
                    continue;
                note_use(s, &s->splits.items[s->split_of[src->value] - 1],
                         mir_is_phi(*inst) ? block->logical_preds.items[src - mir_srcs(*inst)]
                                           : index);
            }
        }
    }
}

static void sink(const sinker *s, const split *moving)
{
    mir_block *blocks = s->program->blocks.items, *home = &blocks[moving->block], *target = home;
    for (uint32_t index = moving->uses; index > moving->block; index = s->tree[index].parent) {
        if (blocks[index].loop_depth < home->loop_depth &&
            blocks[index].loop_depth <= target->loop_depth)
            target = &blocks[index];
    }
    if (target == home)
        return;
    mir_inst **at = home->insts.items, **end = at + home->insts.count--;
    while (*at != moving->inst)
        at++;
    memmove(at, at + 1, sizeof *at * (size_t)(end - at - 1));
    mir_insert(s->program, target, mir_phi_count(target), moving->inst);
}

void backend_sink_splits(mir_program *program)
{
    arena_mark mark = arena_save(program->scratch);
    sinker s = {.program = program};
    find_carried(&s);
    if (s.carried) {
        s.split_of = ARENA_ZEROED(program->scratch, uint32_t, program->temps.count);
        find_splits(&s);
    }
    if (s.splits.count) {
        s.tree = mir_logical_tree(program);
        find_uses(&s);
    }
    for (uint32_t i = s.splits.count; i--;)
        sink(&s, &s.splits.items[i]);
    arena_restore(program->scratch, mark);
}
