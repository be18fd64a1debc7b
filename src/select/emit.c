/* Emit instructions, moving the sources that the hardware cannot take where they are. */
#include "select/selector.h"

mir_inst *sel_emit(selector *s, mir_op op, mir_list defs, mir_list srcs)
{
    return sel_append(s, mir_make(s->program, op, defs, srcs));
}

mir_operand sel_copy(selector *s, mir_bank bank, mir_operand from, unsigned bytes)
{
    mir_operand to = mir_new_temp(s->program, bank, bytes);
    sel_emit(s, p_copy, MIR_LIST(to), MIR_LIST(from));
    return to;
}

void sel_fail(const selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    fail_with(s->program->arena->failure, WAVEC_INTERNAL_ERROR,
              "selection: %s has no instruction for %s of %u bytes (value %u)", s->chip->name,
              ir_op_table[inst->op].name, inst->size, value);
}

static bool is_literal(const selector *s, const mir_inst *inst, unsigned slot)
{
    mir_operand src = mir_srcs(inst)[slot];
    isa_type type = mir_info(inst->op)->src_types[slot];
    return mir_is_const(src) &&
           isa_inline_constant(s->chip, type, mir_const_bits(src)) == ISA_LITERAL;
}

/* Any value serves for an undefined one. A literal has 32 bits, so wider constants go to SGPRs. */
static void fit_constants(selector *s, mir_inst *inst)
{
    const isa_op_info *info = mir_info(inst->op);
    for (unsigned i = 0; i < info->src_count; i++) {
        mir_operand *src = &mir_srcs(inst)[i];
        if (mir_is_temp(*src) || src->kind == MIR_REGISTER)
            continue;
        unsigned bytes = isa_type_bytes(info->src_types[i], s->program->launch.wave_size);
        if (src->kind == MIR_UNDEF)
            *src = mir_const(bytes, 0);
        else if (bytes <= 4)
            *src = mir_const(bytes, src->value);
        bool is_mask = info->src_types[i] == ISA_LANE_MASK;
        if (is_mask || (bytes > 4 && is_literal(s, inst, i)))
            *src = sel_copy(s, MIR_SGPR, *src, bytes);
    }
}

mir_inst *sel_emit_salu(selector *s, isa_op op, unsigned bytes, mir_list srcs)
{
    const isa_op_info *info = isa_info(op);
    mir_operand defs[2];
    unsigned def_count = 0;
    if (info->def_count)
        defs[def_count++] = mir_new_temp(s->program, MIR_SGPR, align_up(bytes, 4));
    if (info->properties & ISA_WRITES_SCC)
        defs[def_count++] = mir_new_scc(s->program);

    mir_inst *inst = mir_make(s->program, op, (mir_list){defs, def_count}, srcs);
    fit_constants(s, inst);
    mir_operand *src = mir_srcs(inst);
    if (info->src_count > 1 && is_literal(s, inst, 0) && is_literal(s, inst, 1) &&
        src[0].value != src[1].value)
        src[0] = sel_to_sgprs(s, src[0]);
    return sel_append(s, inst);
}

mir_inst *sel_new_valu(selector *s, isa_op op, unsigned bytes, mir_list srcs)
{
    const isa_op_info *info = isa_info(op);
    unsigned def_count = info->def_count;
    mir_inst *inst = mir_new_blank_inst(s->program, op, def_count, srcs.count);
    for (unsigned i = 0; i < srcs.count; i++)
        inst->operands[def_count + i] = srcs.items[i];
    for (unsigned i = 0; i < def_count; i++) {
        inst->operands[i] = info->def_types[i] == ISA_LANE_MASK
                                ? mir_new_mask(s->program)
                                : mir_new_temp(s->program, MIR_VGPR, bytes);
    }
    return inst;
}

static uint8_t swap_first_bits(uint8_t mask)
{
    return (uint8_t)((mask & ~3u) | (mask & 1u) << 1 | (mask >> 1 & 1u));
}

/* The short encodings want a VGPR as their second source. */
static void put_vgpr_second(const selector *s, mir_inst *inst)
{
    mir_operand *src = mir_srcs(inst);
    isa_op swapped = mir_info(inst->op)->swapped;
    if (!swapped || mir_is_vgpr(src[1]) || !mir_is_vgpr(src[0]) || !isa_has_op(s->chip, swapped))
        return;
    mir_operand first = src[0];
    src[0] = src[1];
    src[1] = first;
    inst->op = swapped;
    isa_valu_mods *mods = &inst->mods.valu;
    mods->neg = swap_first_bits(mods->neg);
    mods->abs = swap_first_bits(mods->abs);
    mods->opsel = swap_first_bits(mods->opsel);
    mods->opsel_hi = swap_first_bits(mods->opsel_hi);
}

/* An SGPR is the cheaper home for a literal, if it makes the instruction legal. */
static bool sgpr_would_do(const selector *s, mir_inst *inst, unsigned slot)
{
    mir_operand *src = &mir_srcs(inst)[slot], literal = *src;
    *src = (mir_operand){.value = s->program->temps.count, .kind = MIR_TEMP, .bytes = 4};
    bool legal = mir_sources_are_legal(s->chip, inst);
    *src = literal;
    return legal;
}

static void relieve_constant_bus(selector *s, mir_inst *inst)
{
    const isa_op_info *info = mir_info(inst->op);
    for (unsigned i = info->src_count; i-- > 0 && !mir_sources_are_legal(s->chip, inst);) {
        mir_operand *src = &mir_srcs(inst)[i];
        bool literal = is_literal(s, inst, i);
        if (mir_is_vgpr(*src) || info->src_types[i] == ISA_LANE_MASK ||
            (mir_is_const(*src) && !literal))
            continue;
        *src = literal && sgpr_would_do(s, inst, i) ? sel_to_sgprs(s, *src) : sel_to_vgprs(s, *src);
    }
}

mir_operand sel_finish_valu(selector *s, mir_inst *inst)
{
    bool all_vgprs = true, all_temps = true;
    MIR_EACH_SRC (src, inst) {
        all_temps &= mir_is_temp(*src);
        all_vgprs &= mir_is_vgpr(*src);
    }
    if (!all_temps)
        fit_constants(s, inst);
    if (!all_temps || !all_vgprs) {
        put_vgpr_second(s, inst);
        relieve_constant_bus(s, inst);
    }
    return mir_defs(sel_append(s, inst))[0];
}

mir_inst *sel_emit_valu(selector *s, isa_op op, unsigned bytes, mir_list srcs)
{
    mir_inst *inst = sel_new_valu(s, op, bytes, srcs);
    sel_finish_valu(s, inst);
    return inst;
}

mir_operand sel_add(selector *s, mir_operand x, mir_operand y, bool no_wrap)
{
    if (mir_is_const(x) && mir_is_const(y))
        return mir_u32(x.value + y.value);
    if (mir_is_const(y) && y.value == 0)
        return x;
    isa_op vector_add = isa_has_op(s->chip, v_add_nc_u32) ? v_add_nc_u32 : v_add_co_u32;
    mir_inst *add = sel_is_scalar(x) && sel_is_scalar(y)
                        ? sel_emit_salu(s, s_add_i32, 4, MIR_LIST(x, y))
                        : sel_emit_valu(s, vector_add, 4, MIR_LIST(x, y));
    add->flags |= no_wrap ? MIR_NO_WRAP : 0;
    return mir_defs(add)[0];
}
