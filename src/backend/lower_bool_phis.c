/* Turn the phis of lane masks into scalar logic.
 *
 * A boolean belongs to a lane but is stored in an SGPR, which the whole wave shares. Where lanes
 * arrive by different paths, each path must therefore write only the bits of its own lanes. If
 * some paths bring a constant, the mask starts out as that constant, and they write nothing.
 *
 * Requires: each p_bool_phi has, in mods.imm, the block in which its lanes were last together.
 * Ensures:  no p_bool_phi is left.
 * Cost:     for each phi, the blocks between that one and its own. */
#include "backend/backend.h"
#include "backend/gather_lanes.h"
#include "mir/build.h"

/* The constant that the most paths bring, or undefined if none brings one. */
static mir_operand commonest_constant(const mir_program *program, const mir_inst *phi)
{
    unsigned counts[2] = {0};
    MIR_EACH_SRC (src, phi) {
        if (mir_is_const(*src))
            counts[src->value != 0]++;
    }
    if (counts[0] + counts[1] == 0)
        return mir_undef(MIR_SGPR, mir_mask_bytes(program));
    return mir_const(mir_mask_bytes(program), counts[1] > counts[0] ? UINT32_MAX : 0);
}

static mir_operand lower_phi(mir_program *program, uint32_t index, const mir_inst *phi)
{
    arena_mark mark = arena_save(program->scratch);
    const u32_array *preds = &program->blocks.items[index].logical_preds;
    mir_operand initial = commonest_constant(program, phi);
    lane_contribution *paths = ARENA_NEW(program->scratch, lane_contribution, preds->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < preds->count; i++) {
        mir_operand src = mir_srcs(phi)[i];
        if (mir_is_temp(src) || (mir_is_const(src) && src.value != initial.value))
            paths[count++] = (lane_contribution){preds->items[i], src};
    }
    mir_operand mask = backend_gather_lanes(program, phi->mods.imm, index, initial, paths, count);
    arena_restore(program->scratch, mark);
    return mask.kind == MIR_UNDEF ? mir_const(mask.bytes, 0) : mask;
}

static uint32_t position_of(const mir_block *block, const mir_inst *inst)
{
    uint32_t position = 0;
    while (block->insts.items[position] != inst)
        position++;
    return position;
}

static void replace_by_copy(mir_program *program, mir_block *block, mir_inst *phi, mir_operand mask)
{
    mir_inst **insts = block->insts.items;
    uint32_t last_phi = mir_phi_count(block) - 1;
    insts[position_of(block, phi)] = insts[last_phi];
    insts[last_phi] = mir_make(program, p_copy, MIR_LIST(mir_defs(phi)[0]), MIR_LIST(mask));
}

void backend_lower_bool_phis(mir_program *program)
{
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        mir_block *block = &program->blocks.items[index];
        for (uint32_t i = 0; mir_is_phi(block->insts.items[i]);) {
            mir_inst *phi = block->insts.items[i];
            if (phi->op == p_bool_phi)
                replace_by_copy(program, block, phi, lower_phi(program, index, phi));
            else
                i++;
        }
    }
}
