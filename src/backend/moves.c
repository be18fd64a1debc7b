#include "backend/moves.h"

#include "base/bits.h"
#include "mir/build.h"

/* SGPRs 64 apart share a bit, which errs on the safe side. */
static uint64_t scalar_bits(unsigned reg, unsigned bytes)
{
    uint64_t bits = low_bits((bytes + 3) / 4);
    unsigned shift = reg / 4 % 64;
    return shift ? bits << shift | bits >> (64 - shift) : bits;
}

bool backend_move_needs_clobber(const mir_inst *inst)
{
    uint64_t read = 0, written = 0;
    unsigned moved = 0;
    MOVE_EACH_PIECE(piece, inst)
    {
        if (piece.def->bank == MIR_VGPR || backend_piece_is_in_place(&piece))
            continue;
        if (piece.def->bank == MIR_LINEAR_VGPR)
            return true;
        if (mir_is_temp(*piece.src) || piece.src->kind == MIR_REGISTER) {
            read |= scalar_bits(piece.src->reg + piece.src_offset, piece.bytes);
            written |= scalar_bits(piece.def->reg + piece.def_offset, piece.bytes);
            moved++;
        }
    }
    return moved > 1 && (read & written);
}

mir_inst *backend_add_clobber(mir_program *program, const mir_inst *inst, unsigned reg)
{
    mir_inst *longer = mir_new_inst(program, inst->op, inst->def_count + 1u, inst->src_count);
    longer->flags = inst->flags;
    longer->line = inst->line;
    longer->mods = inst->mods;
    memcpy(mir_defs(longer), mir_defs(inst), sizeof(mir_operand) * inst->def_count);
    mir_defs(longer)[inst->def_count] = mir_register(reg, 4);
    memcpy(mir_srcs(longer), mir_srcs(inst), sizeof(mir_operand) * inst->src_count);
    return longer;
}

uint32_t backend_end_of_body(const mir_block *block)
{
    uint32_t end = block->insts.count - 1;
    bool drops_lanes = end && block->insts.items[end - 1]->op == p_fewer_lanes;
    if ((block->linear_succs.count < 2 && !drops_lanes) || !block->logical)
        return end;
    for (uint32_t i = end;
         i-- && !isa_format_is_vmem(mir_info(block->insts.items[i]->op)->format);) {
        if (mir_writes_exec(block->insts.items[i]))
            end = i;
    }
    return end;
}
