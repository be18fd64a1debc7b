/* Select the operations that only move bytes: extraction, concatenation and extension. */
#include "select/selector.h"

mir_operand sel_extract(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    ir_value whole = ir_src(s->f, value, 0);
    if (inst->size > 4 && inst->size % 4 == 0 && s->values[whole].dwords)
        s->values[value].dwords = s->values[whole].dwords + inst->imm.index / 4;
    return sel_piece(s, whole, inst->imm.index, inst->size);
}

static mir_operand scalar_zext(selector *s, mir_operand narrow, unsigned size)
{
    if (!mir_is_temp(narrow))
        return mir_u32(narrow.value & (uint32_t)low_bits(8 * size));
    if (size == 2 && isa_has_op(s->chip, s_pack_ll_b32_b16))
        return SEL_SALU(s, s_pack_ll_b32_b16, 4, narrow, mir_u32(0));
    return SEL_SALU(s, s_and_b32, 4, narrow, mir_u32((uint32_t)low_bits(8 * size)));
}

mir_operand sel_extend(selector *s, ir_value value)
{
    ir_value src = ir_src(s->f, value, 0);
    unsigned size = ir_size(s->f, src);
    bool is_signed = ir_is(s->f, value, ir_op_sext);
    if (ir_size(s->f, value) != 4)
        sel_fail(s, value);

    mir_operand narrow = sel_operand(s, src);
    if (sel_is_scalar(narrow) && is_signed)
        return SEL_SALU(s, size == 1 ? s_sext_i32_i8 : s_sext_i32_i16, 4, narrow);
    if (sel_is_scalar(narrow))
        return scalar_zext(s, narrow, size);
    mir_operand wide = mir_new_temp(s->program, MIR_VGPR, 4);
    sel_emit(s, is_signed ? p_sext : p_zext, MIR_LIST(wide), MIR_LIST(narrow));
    return wide;
}

/* Puts `high` above the low `size` bytes of `low`. */
static mir_operand scalar_stack(selector *s, mir_operand low, unsigned size, mir_operand high)
{
    if (mir_is_temp(high) && size == 2 && isa_has_op(s->chip, s_pack_ll_b32_b16))
        return SEL_SALU(s, s_pack_ll_b32_b16, 4, low, high);
    low = scalar_zext(s, low, size);
    high = mir_is_temp(high) ? SEL_SALU(s, s_lshl_b32, 4, high, mir_u32(8 * size))
                             : mir_u32(high.value << 8 * size);
    if (mir_is_const(high) && (mir_is_const(low) || high.value == 0))
        return mir_is_const(low) ? mir_u32(low.value | high.value) : low;
    return SEL_SALU(s, s_or_b32, 4, low, high);
}

/* The pieces of one dword, or of the shorter tail of a value. */
typedef struct dword_pieces {
    mir_operand operands[4];
    uint8_t sizes[4];
    unsigned count, bytes;
} dword_pieces;

static mir_operand pack_dword(selector *s, dword_pieces *pieces)
{
    bool scalar = true;
    for (unsigned i = 0; i < pieces->count; i++)
        scalar &= sel_is_scalar(pieces->operands[i]);
    if (scalar) {
        mir_operand packed = pieces->operands[0];
        for (unsigned i = 1, size = pieces->sizes[0]; i < pieces->count; size += pieces->sizes[i++])
            packed = scalar_stack(s, packed, size, pieces->operands[i]);
        return mir_is_const(packed) ? mir_u32(packed.value) : packed;
    }
    for (unsigned i = 0; i < pieces->count; i++) {
        mir_operand *piece = &pieces->operands[i];
        if (piece->kind == MIR_UNDEF)
            *piece = mir_undef(MIR_VGPR, pieces->sizes[i]);
        else if (mir_is_const(*piece))
            *piece = mir_const(pieces->sizes[i], piece->value);
        else if (sel_is_scalar(*piece))
            *piece = sel_copy(s, MIR_VGPR, *piece, pieces->sizes[i]);
    }
    return sel_join(s, (mir_list){pieces->operands, pieces->count});
}

/* A scalar tail fills its SGPR, which is more than a VGPR value has room for. */
static void trim_scalar_tail(selector *s, mir_operand *dwords, unsigned count, unsigned bytes)
{
    bool any_vgpr = false;
    for (unsigned i = 0; i < count; i++)
        any_vgpr |= mir_is_vgpr(dwords[i]);
    mir_operand *tail = &dwords[count - 1];
    if (any_vgpr && sel_is_scalar(*tail))
        *tail = mir_is_temp(*tail) ? sel_copy(s, MIR_VGPR, *tail, bytes)
                                   : mir_const(bytes, tail->value);
}

mir_operand sel_concat(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    mir_operand dwords[IR_MAX_SIZE / 4];
    unsigned count = 0;
    dword_pieces pieces = {0};
    for (uint32_t i = 0; i < inst->src_count; i++) {
        ir_value src = ir_srcs(s->f, inst)[i];
        unsigned size = ir_size(s->f, src);
        for (unsigned byte = 0; byte < size; byte += 4) {
            pieces.operands[pieces.count] = sel_dword(s, src, byte / 4);
            pieces.bytes += pieces.sizes[pieces.count++] = (uint8_t)MIN(4, size - byte);
            if (pieces.bytes == 4) {
                dwords[count++] = pack_dword(s, &pieces);
                pieces.count = pieces.bytes = 0;
            }
        }
    }
    if (pieces.count) {
        dwords[count++] = pack_dword(s, &pieces);
        trim_scalar_tail(s, dwords, count, pieces.bytes);
    }
    return count == 1 ? dwords[0] : sel_from_dwords(s, value, (mir_list){dwords, count});
}
