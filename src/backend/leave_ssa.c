/* Replace phis by parallel copies.
 *
 * The phis of a block become one copy at the end of each predecessor, less the values that are in
 * place already. No edge is critical, so that copy runs only on the way to this block, and in the
 * logical CFG only for the lanes that take that way. A block whose only predecessor also leads
 * elsewhere gets the copy at its own start instead.
 *
 * Requires: allocated SSA.
 * Ensures:  no phis. A temporary may have several defs, all in the same register.
 * Cost:     linear in the sources of the phis.
 */
#include "backend/backend.h"
#include "backend/liveness.h"
#include "backend/moves.h"
#include "mir/build.h"

static bool has_value(const mir_inst *phi, mir_cfg cfg, uint32_t edge)
{
    return mir_cfg_of_phi(phi) == cfg && !mir_defs(phi)->kill &&
           mir_srcs(phi)[edge].kind != MIR_UNDEF;
}

static bool needs_move(const mir_inst *phi, uint32_t edge)
{
    move_piece piece = {.def = mir_defs(phi), .src = &mir_srcs(phi)[edge]};
    return !backend_piece_is_in_place(&piece);
}

/* Null if there is nothing to move. */
static mir_inst *copy_for_edge(mir_program *program, mir_inst *const *phis, uint32_t phi_count,
                               mir_cfg cfg, uint32_t edge)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < phi_count; i++)
        count += has_value(phis[i], cfg, edge) && needs_move(phis[i], edge);
    if (!count)
        return NULL;

    mir_inst *copy = mir_new_inst(program, p_copy, count, count);
    for (uint32_t i = 0, slot = 0; i < phi_count; i++) {
        if (has_value(phis[i], cfg, edge) && needs_move(phis[i], edge)) {
            mir_defs(copy)[slot] = mir_defs(phis[i])[0];
            mir_srcs(copy)[slot++] = mir_srcs(phis[i])[edge];
            copy->line = MAX(copy->line, phis[i]->line);
        }
    }
    /* SCC is never live between blocks, and an unconditional branch does not read it. */
    return backend_move_needs_clobber(copy) ? backend_add_clobber(program, copy, ISA_SCC) : copy;
}

static bool reads_scalars(const mir_inst *copy)
{
    MIR_EACH_SRC (src, copy) {
        if (mir_is_temp(*src) && src->bank == MIR_SGPR)
            return true;
    }
    return false;
}

/* Returns the copy that belongs at the start of the block itself, if there is one. */
static mir_inst *copy_on_edges(mir_program *program, uint32_t index, uint32_t phi_count,
                               mir_cfg cfg)
{
    const mir_block *block = &program->blocks.items[index];
    const u32_array *preds = mir_preds(block, cfg);
    for (uint32_t edge = 0; edge < preds->count; edge++) {
        mir_inst *copy = copy_for_edge(program, block->insts.items, phi_count, cfg, edge);
        mir_block *pred = &program->blocks.items[preds->items[edge]];
        if (!copy)
            continue;
        if (mir_succs(pred, cfg)->count == 1) {
            mir_insert(program, pred, backend_end_of_body(pred), copy);
            continue;
        }
        if (cfg == MIR_LOGICAL && reads_scalars(copy))
            fail_with(program->arena->failure, WAVEC_INTERNAL_ERROR,
                      "a phi of b%u reads an SGPR at the end of a block that branches", index);
        return copy;
    }
    return NULL;
}

static void replace_phis(mir_program *program, uint32_t index, mir_cfg cfg)
{
    mir_block *block = &program->blocks.items[index];
    uint32_t phi_count = mir_phi_count(block), kept = 0;
    mir_inst *own_copy = copy_on_edges(program, index, phi_count, cfg);

    mir_inst **insts = block->insts.items;
    for (uint32_t i = 0; i < phi_count; i++) {
        if (mir_cfg_of_phi(insts[i]) != cfg)
            insts[kept++] = insts[i];
    }
    if (own_copy)
        insts[kept++] = own_copy;
    memmove(insts + kept, insts + phi_count, sizeof *insts * (block->insts.count - phi_count));
    block->insts.count -= phi_count - kept;
}

void backend_leave_ssa(mir_program *program)
{
    /* The copies to VGPRs must come first, since they may read the SGPRs that the others write. */
    for (mir_cfg cfg = MIR_CFG_COUNT; cfg--;) {
        for (uint32_t index = 0; index < program->blocks.count; index++) {
            if (mir_is_phi(program->blocks.items[index].insts.items[0]))
                replace_phis(program, index, cfg);
        }
    }
    program->out_of_ssa = true;
}
