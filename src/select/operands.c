/* IR values as operands: in either bank, whole or in pieces. */
#include "select/selector.h"

enum { MAX_DWORDS = IR_MAX_SIZE / 4 };

static mir_operand wide_constant(selector *s, uint64_t bits)
{
    uint32_t low = (uint32_t)bits, high = (uint32_t)(bits >> 32);
    if ((uint64_t)sign_extend(low, 32) == bits)
        return mir_const(8, low);
    if (low == 0)
        return (mir_operand){.value = high, .kind = MIR_CONST_HIGH, .bytes = 8};
    return sel_join(s, MIR_LIST(mir_u32(low), mir_u32(high)));
}

static mir_operand constant(selector *s, const ir_inst *inst)
{
    uint64_t bits = inst->imm.bits;
    if (inst->size == IR_BOOL)
        return mir_const(mir_mask_bytes(s->program), bits ? UINT32_MAX : 0);
    if (inst->size > 4)
        return wide_constant(s, bits);
    return mir_const(inst->size, (uint32_t)bits);
}

mir_operand sel_make_operand(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    const sel_value *known = &s->values[value];
    if (inst->op == ir_op_const)
        return constant(s, inst);
    if (inst->op == ir_op_undef)
        return mir_undef(MIR_SGPR, inst->size == IR_BOOL ? mir_mask_bytes(s->program)
                                                         : align_up(inst->size, 4));
    if (known->escaped && inst->size == IR_BOOL)
        return SEL_VALU(s, v_cmp_ne_u32, 0, mir_u32(0), known->operand);
    return known->operand;
}

const mir_operand *sel_split(selector *s, mir_operand wide)
{
    unsigned count = mir_dwords(wide);
    mir_operand *dwords = ARENA_NEW(s->program->scratch, mir_operand, count);
    for (unsigned i = 0; i < count; i++) {
        unsigned bytes = MIN(4, wide.bytes - 4 * i);
        if (mir_is_const(wide))
            dwords[i] = mir_u32((uint32_t)(mir_const_bits(wide) >> 32 * i));
        else if (wide.kind == MIR_UNDEF)
            dwords[i] = mir_undef(wide.bank, bytes);
        else
            dwords[i] = mir_new_temp(s->program, wide.bank, bytes);
    }
    if (mir_is_temp(wide))
        sel_emit(s, p_split, (mir_list){dwords, count}, MIR_LIST(wide));
    return dwords;
}

mir_operand sel_join(selector *s, mir_list parts)
{
    if (parts.count == 1)
        return parts.items[0];
    unsigned bytes = 0;
    mir_bank bank = MIR_SGPR;
    for (unsigned i = 0; i < parts.count; i++) {
        bytes += parts.items[i].bytes;
        bank = mir_is_vgpr(parts.items[i]) ? MIR_VGPR : bank;
    }
    mir_operand whole = mir_new_temp(s->program, bank, bytes);
    sel_emit(s, p_concat, MIR_LIST(whole), parts);
    return whole;
}

mir_operand sel_from_dwords(selector *s, ir_value value, mir_list dwords)
{
    mir_operand *kept = ARENA_NEW(s->program->scratch, mir_operand, dwords.count);
    s->values[value].dwords = memcpy(kept, dwords.items, dwords.count * sizeof *kept);
    return sel_join(s, dwords);
}

mir_operand sel_dword(selector *s, ir_value value, unsigned index)
{
    uint64_t bits;
    if (sel_match_const(s, value, &bits))
        return mir_u32((uint32_t)(bits >> 32 * index));
    if (s->values[value].dwords)
        return s->values[value].dwords[index];
    mir_operand whole = sel_operand(s, value);
    return whole.bytes <= 4 ? whole : sel_split(s, whole)[index];
}

static mir_operand piece_of_dword(selector *s, mir_operand dword, unsigned byte, unsigned size)
{
    if (dword.kind == MIR_UNDEF)
        return mir_undef(MIR_SGPR, 4);
    if (mir_is_const(dword))
        return mir_const(size, dword.value >> 8 * byte);
    if (sel_is_scalar(dword))
        return byte ? SEL_SALU(s, s_lshr_b32, 4, dword, mir_u32(8 * byte)) : dword;
    if (size == dword.bytes)
        return dword;
    mir_operand piece = mir_new_temp(s->program, MIR_VGPR, size);
    sel_emit(s, p_extract, MIR_LIST(piece), MIR_LIST(dword))->mods.imm = byte;
    return piece;
}

mir_operand sel_piece(selector *s, ir_value value, unsigned byte, unsigned size)
{
    if (size == ir_size(s->f, value))
        return sel_operand(s, value);
    if (size <= 4)
        return piece_of_dword(s, sel_dword(s, value, byte / 4), byte % 4, size);

    mir_operand parts[MAX_DWORDS];
    unsigned count = div_round_up(size, 4);
    for (unsigned i = 0; i < count; i++)
        parts[i] = sel_dword(s, value, byte / 4 + i);
    if (size % 4 && mir_is_vgpr(parts[count - 1]))
        parts[count - 1] = piece_of_dword(s, parts[count - 1], 0, size % 4);
    return sel_join(s, (mir_list){parts, count});
}

static mir_operand first_lane(selector *s, mir_operand dword)
{
    if (sel_is_scalar(dword))
        return dword;
    mir_operand scalar = mir_new_temp(s->program, MIR_SGPR, 4);
    sel_emit(s, v_readfirstlane_b32, MIR_LIST(scalar), MIR_LIST(dword));
    return scalar;
}

static mir_operand first_lanes(selector *s, const mir_operand *dwords, unsigned count)
{
    mir_operand scalars[MAX_DWORDS];
    for (unsigned i = 0; i < count; i++)
        scalars[i] = first_lane(s, dwords[i]);
    return sel_join(s, (mir_list){scalars, count});
}

mir_operand sel_to_scalar(selector *s, mir_operand operand)
{
    if (sel_is_scalar(operand) || operand.bytes <= 4)
        return first_lane(s, operand);
    return first_lanes(s, sel_split(s, operand), mir_dwords(operand));
}

mir_operand sel_scalar(selector *s, ir_value value)
{
    mir_operand operand = sel_operand(s, value);
    if (mir_is_vgpr(operand) && s->values[value].dwords)
        return first_lanes(s, s->values[value].dwords, mir_dwords(operand));
    return sel_to_scalar(s, operand);
}

static mir_operand zeros(selector *s, mir_bank bank, unsigned bytes)
{
    mir_operand parts[MAX_DWORDS];
    unsigned count = div_round_up(bytes, 4);
    for (unsigned i = 0; i < count; i++)
        parts[i] = mir_const(MIN(4, bytes - 4 * i), 0);
    mir_operand whole = mir_new_temp(s->program, bank, bytes);
    sel_emit(s, count > 1 ? p_concat : p_copy, MIR_LIST(whole), (mir_list){parts, count});
    return whole;
}

mir_operand sel_to_sgprs(selector *s, mir_operand operand)
{
    if (mir_is_temp(operand))
        return sel_to_scalar(s, operand);
    if (operand.kind == MIR_UNDEF)
        return zeros(s, MIR_SGPR, align_up(operand.bytes, 4));
    if (operand.bytes < 4)
        operand = mir_u32(operand.value);
    return sel_copy(s, MIR_SGPR, operand, operand.bytes);
}

mir_operand sel_to_vgprs(selector *s, mir_operand operand)
{
    if (operand.kind == MIR_UNDEF)
        return zeros(s, MIR_VGPR, operand.bytes);
    return mir_is_vgpr(operand) ? operand : sel_copy(s, MIR_VGPR, operand, operand.bytes);
}

mir_operand sel_vector(selector *s, ir_value value)
{
    mir_operand operand = sel_operand(s, value);
    unsigned size = ir_size(s->f, value);
    if (operand.kind == MIR_UNDEF)
        return zeros(s, MIR_VGPR, size);
    return mir_is_vgpr(operand) ? operand : sel_copy(s, MIR_VGPR, operand, size);
}

static const sel_usage *find_usages(const ir_function *f, arena *scratch)
{
    sel_usage *usages = ARENA_ZEROED(scratch, sel_usage, f->insts.count);
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        const ir_value *srcs = ir_srcs(f, inst);
        if (inst->op == ir_op_extract) {
            usages[srcs[0]].bytes |= (uint16_t)(low_bits(inst->size) << inst->imm.index);
            usages[srcs[0]].is_cut = true;
            continue;
        }
        usages[srcs[0]].bytes = usages[srcs[1]].bytes = usages[srcs[2]].bytes = UINT16_MAX;
        for (uint32_t i = IR_USUAL_SOURCES; i < inst->src_count; i++)
            usages[srcs[i]].bytes = UINT16_MAX;
    }
    return usages;
}

sel_usage sel_usage_of(selector *s, ir_value value)
{
    if (!s->usages)
        s->usages = find_usages(s->f, s->program->scratch);
    return s->usages[value];
}

static bool expects_vgprs(const selector *s, ir_value value, unsigned depth)
{
    const ir_inst *inst = ir_def(s->f, value);
    if (s->values[value].operand.kind != MIR_UNUSED)
        return mir_is_vgpr(s->values[value].operand);
    if (inst->op == ir_op_image_read)
        return true;
    if (inst->op == ir_op_load)
        return !sel_loads_scalar(inst);
    if (ir_has_property(inst, IR_IS_FLOAT) && inst->size != IR_BOOL && !s->chip->has_scalar_floats)
        return true;
    if (!ir_has_property(inst, IR_IS_MOVES | IR_IS_FLOAT) || depth == 0)
        return false;
    for (uint32_t i = 0; i < MIN(inst->src_count, 4); i++) {
        if (expects_vgprs(s, ir_srcs(s->f, inst)[i], depth - 1))
            return true;
    }
    return false;
}

bool sel_expects_vgprs(const selector *s, ir_value value)
{
    return expects_vgprs(s, value, 3);
}
