/* SSA construction for one mask variable on the linear CFG. Block order makes it a single walk:
 * only loop headers have a predecessor still to come, and they need a phi just where the loop
 * holds a contribution. */
#include "backend/gather_lanes.h"

#include "mir/build.h"

typedef struct open_phi {
    mir_inst *phi;
    uint32_t latch;
} open_phi;

typedef struct gathering {
    mir_program *program;
    uint32_t first;
    mir_operand *at_end; /* of each block from `first` on */
    const lane_contribution *next, *end;
    ARRAY(open_phi) loop_phis;
} gathering;

static bool is_constant(mir_operand mask, uint32_t bits)
{
    return mir_is_const(mask) && mask.value == bits;
}

static mir_operand emit(mir_program *program, mir_block *block, uint32_t *position, isa_op op,
                        mir_operand x, mir_operand y)
{
    mir_operand result = mir_new_mask(program);
    mir_insert(program, block, (*position)++,
               mir_make(program, op, MIR_LIST(result, mir_new_scc(program)), MIR_LIST(x, y)));
    return result;
}

/* (before & ~exec) | (mask & exec) */
static mir_operand blend(mir_program *program, mir_block *block, mir_operand before,
                         mir_operand mask)
{
    if (before.kind == MIR_UNDEF)
        return mask;
    /* A block that is only linear may go on to change exec. */
    uint32_t at = block->logical ? block->insts.count - 1 : mir_phi_count(block);
    mir_operand exec = mir_exec(program);
    isa_op both = MIR_MASK_OP(program, s_and), either = MIR_MASK_OP(program, s_or);

    if (is_constant(mask, UINT32_MAX))
        return emit(program, block, &at, either, before, exec);
    if (is_constant(before, UINT32_MAX))
        return emit(program, block, &at, MIR_MASK_OP(program, s_or_not1), mask, exec);
    if (is_constant(before, 0))
        return emit(program, block, &at, both, mask, exec);
    mir_operand others = emit(program, block, &at, MIR_MASK_OP(program, s_and_not1), before, exec);
    if (is_constant(mask, 0))
        return others;
    return emit(program, block, &at, either, others, emit(program, block, &at, both, mask, exec));
}

static bool same_mask(mir_operand a, mir_operand b)
{
    return a.kind == b.kind && a.value == b.value;
}

static mir_operand at_entry(gathering *g, uint32_t index)
{
    mir_block *block = &g->program->blocks.items[index];
    const u32_array *preds = &block->linear_preds;
    uint32_t latch = ARRAY_LAST(preds), forward = preds->count - (latch >= index);
    mir_operand mask = g->at_end[preds->items[0] - g->first];

    bool differs = latch >= index && g->next != g->end && g->next->block <= latch;
    for (uint32_t i = 1; i < forward; i++)
        differs |= !same_mask(mask, g->at_end[preds->items[i] - g->first]);
    if (!differs)
        return mask;

    mir_inst *phi = mir_new_inst(g->program, p_linear_phi, 1, preds->count);
    for (uint32_t i = 0; i < forward; i++)
        mir_srcs(phi)[i] = g->at_end[preds->items[i] - g->first];
    if (latch >= index)
        ARRAY_PUSH(g->program->scratch, &g->loop_phis, (open_phi){phi, latch});
    mir_insert(g->program, block, 0, phi);
    return mir_defs(phi)[0] = mir_new_mask(g->program);
}

mir_operand backend_gather_lanes(mir_program *program, uint32_t first, uint32_t last,
                                 mir_operand initial, const lane_contribution *contributions,
                                 uint32_t count)
{
    arena_mark mark = arena_save(program->scratch);
    gathering g = {program,
                   first,
                   ARENA_NEW(program->scratch, mir_operand, last - first),
                   contributions,
                   contributions + count,
                   {0}};
    g.at_end[0] = initial;
    for (uint32_t block = first + 1; block < last; block++) {
        mir_operand mask = at_entry(&g, block);
        if (g.next != g.end && g.next->block == block)
            mask = blend(program, &program->blocks.items[block], mask, g.next++->mask);
        g.at_end[block - first] = mask;
    }
    ARRAY_EACH (open_phi, open, &g.loop_phis)
        mir_srcs(open->phi)[open->phi->src_count - 1] = g.at_end[open->latch - first];

    mir_operand result = at_entry(&g, last);
    arena_restore(program->scratch, mark);
    return result;
}
