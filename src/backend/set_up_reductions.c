/* Give the whole-wave sequences a linear VGPR to work in.
 *
 * They write every lane. Inside a branch, an ordinary register could be holding a value for lanes
 * that wait on the other side, so theirs is reserved from the last top-level block before the
 * branch to the first one after. All the sequences in between share it.
 *
 * Requires: the exec mask not inserted yet.
 * Ensures:  each such sequence has a temporary, no smaller than it asked for, as its last source.
 * Cost:     one walk. */
#include "backend/backend.h"
#include "mir/build.h"
#include "mir/wave_op.h"

typedef struct sharing {
    mir_inst_array users;
    unsigned bytes;
} sharing;

static void add_user(mir_program *program, sharing *group, mir_inst *inst)
{
    ARRAY_PUSH(program->scratch, &group->users, inst);
    group->bytes = MAX(group->bytes, mir_srcs(inst)[inst->src_count - 1].bytes);
}

/* Starts the group's register, and returns the instruction that ends it. */
static mir_inst *reserve(mir_program *program, sharing *group, mir_block *block, uint32_t position)
{
    mir_operand work = mir_new_temp(program, MIR_LINEAR_VGPR, group->bytes);
    mir_insert(program, block, position,
               mir_make(program, p_linear_start, MIR_LIST(work), MIR_EMPTY));
    ARRAY_EACH (mir_inst *, user, &group->users)
        mir_srcs(*user)[(*user)->src_count - 1] = work;
    group->users.count = group->bytes = 0;
    return mir_make(program, p_linear_end, MIR_EMPTY, MIR_LIST(work));
}

/* Making room for the register may move others, which needs all lanes still active. */
static uint32_t before_lanes_part(const mir_block *block)
{
    uint32_t position = block->insts.count - 1;
    return position - (position > 0 && block->insts.items[position - 1]->op == p_if);
}

/* Those of a top-level block need theirs only from the first of them to the last. */
static void set_up_top_level(mir_program *program, mir_block *block, sharing *group)
{
    uint32_t first = 0, last = 0;
    for (uint32_t i = 0; i < block->insts.count; i++) {
        if (!mir_is_wave_op(block->insts.items[i]))
            continue;
        first = group->users.count ? first : i;
        last = i;
        add_user(program, group, block->insts.items[i]);
    }
    if (group->users.count)
        mir_insert(program, block, last + 2, reserve(program, group, block, first));
}

void backend_set_up_reductions(mir_program *program)
{
    if (program->lacks_wave_ops)
        return;
    arena_mark mark = arena_save(program->scratch);
    sharing group = {0};
    mir_block *top = program->blocks.items;
    ARRAY_EACH (mir_block, block, &program->blocks) {
        if (!block->top_level) {
            ARRAY_EACH (mir_inst *, inst, &block->insts) {
                if (mir_is_wave_op(*inst))
                    add_user(program, &group, *inst);
            }
            continue;
        }
        if (group.users.count)
            mir_insert(program, block, mir_phi_count(block),
                       reserve(program, &group, top, before_lanes_part(top)));
        set_up_top_level(program, block, &group);
        top = block;
    }
    if (group.users.count) /* the program never gets back to the top level */
        reserve(program, &group, top, before_lanes_part(top));
    arena_restore(program->scratch, mark);
}
