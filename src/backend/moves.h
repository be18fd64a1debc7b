/* The pseudo instructions that only move bytes, seen alike as lists of pieces. */
#ifndef WAVEC_BACKEND_MOVES_H
#define WAVEC_BACKEND_MOVES_H

#include "mir/mir.h"

static inline bool backend_is_move(const mir_inst *inst)
{
    return inst->op >= p_copy && inst->op <= p_extract;
}

/* Some bytes of a def, which come from some bytes of a source. */
typedef struct move_piece {
    mir_operand *def, *src;
    unsigned def_offset, src_offset, bytes;
} move_piece;

/* Steps to the next piece, or from a zeroed one to the first. False after the last. */
static inline bool backend_next_piece(const mir_inst *inst, move_piece *piece)
{
    if (!piece->def) {
        *piece = (move_piece){mir_defs(inst), mir_srcs(inst), 0, 0, 0};
        piece->src_offset = inst->op == p_extract ? inst->mods.imm : 0;
    } else if (inst->op == p_concat) {
        piece->def_offset += piece->bytes;
        piece->src++;
    } else if (inst->op == p_split) {
        piece->src_offset += piece->bytes;
        piece->def++;
    } else {
        piece->def++;
        piece->src++;
    }
    if (piece->src == mir_srcs(inst) + inst->src_count ||
        (inst->op == p_split && piece->src_offset >= piece->src->bytes))
        return false;
    piece->bytes = inst->op == p_concat ? piece->src->bytes : piece->def->bytes;
    return true;
}

#define MOVE_EACH_PIECE(piece, inst) for (move_piece piece = {0}; backend_next_piece(inst, &piece);)

/* Once registers are allocated: whether the piece is already where it should be. */
static inline bool backend_piece_is_in_place(const move_piece *piece)
{
    return (mir_is_temp(*piece->src) || piece->src->kind == MIR_REGISTER) &&
           piece->def->reg + piece->def_offset == piece->src->reg + piece->src_offset;
}

/* A move that may have to exchange SGPRs, or to enable all lanes, gets one more def when registers
 * are allocated: SCC or, if that is live, a spare SGPR. This is that def, or null. */
static inline const mir_operand *backend_move_clobber(const mir_inst *inst)
{
    unsigned own_defs = inst->op == p_copy ? inst->src_count : 1;
    if (inst->op == p_split) {
        own_defs = 0;
        for (unsigned bytes = 0; bytes < mir_srcs(inst)[0].bytes; own_defs++)
            bytes += mir_defs(inst)[own_defs].bytes;
    }
    return own_defs < inst->def_count ? &mir_defs(inst)[own_defs] : NULL;
}

/* Whether an allocated move needs such a def. */
bool backend_move_needs_clobber(const mir_inst *inst);

/* The same instruction with the def added. */
mir_inst *backend_add_clobber(mir_program *program, const mir_inst *inst, unsigned reg);

/* Where code for the end of a block goes: before its branch, and before any change of exec. */
uint32_t backend_end_of_body(const mir_block *block);

#endif
