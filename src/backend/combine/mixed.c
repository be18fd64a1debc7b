/* Combiner rules that fold conversions between halves and floats into v_fma_mix*. */
#include "backend/combine/combiner.h"

typedef struct multiply_add {
    signed_term terms[3];
    bool clamp;
    unsigned flags;
} multiply_add;

static bool has_fused_mix(const combiner *c)
{
    return isa_has_op(c->chip, v_fma_mix_f32);
}

/* GFX9's mix instructions flush denormal halves, and its unfused ones denormal floats too. */
static bool mix_suits_float_mode(const combiner *c)
{
    const float_mode *mode = &c->program->float_mode;
    if (c->chip->generation == GFX9 && mode->keep_denormals16_64)
        return false;
    return has_fused_mix(c) || (isa_has_op(c->chip, v_mad_mix_f32) && !mode->keep_denormals32);
}

/* a + b is 1 * a + b, and a * b is a * b - 0, which keeps the sign of a zero unless rounding is
 * downward. */
static bool as_multiply_add(const combiner *c, const mir_inst *inst, multiply_add *out)
{
    const signed_term one = {mir_u32(0x3f800000), false, false}, zero = {mir_u32(0), true, false};
    switch (inst->op) {
    case v_add_f32:
    case v_sub_f32:
    case v_subrev_f32:
        *out = (multiply_add){.terms = {one, term_at(inst, 0), term_at(inst, 1)}};
        out->terms[1].neg ^= inst->op == v_subrev_f32;
        out->terms[2].neg ^= inst->op == v_sub_f32;
        break;
    case v_mul_f32:
        if (c->program->float_mode.round32 == ROUND_DOWN)
            return false;
        *out = (multiply_add){.terms = {term_at(inst, 0), term_at(inst, 1), zero}};
        break;
    case v_fma_f32:
    case v_mad_f32:
        if (inst->flags & MIR_EXACT && (inst->op == v_fma_f32) != has_fused_mix(c))
            return false;
        *out = (multiply_add){.terms = {term_at(inst, 0), term_at(inst, 1), term_at(inst, 2)}};
        break;
    default: return false;
    }
    out->clamp = inst->mods.valu.clamp;
    out->flags = inst->flags;
    return !inst->mods.valu.omod && !(inst->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8));
}

/* The conversion from a half that gives a term, if few others read it. */
static const mir_inst *widening_of(const combiner *c, signed_term term)
{
    enum { MAX_USES = 2 }; /* beyond that, the short encodings that would be lost count for more */
    if (combine_op_of(c, term.operand) != v_cvt_f32_f16)
        return NULL;
    const value_facts *facts = facts_of(c, term.operand);
    const mir_block *blocks = c->program->blocks.items;
    const mir_inst *widening = combine_producer(c, term.operand);
    bool pays =
        facts->uses <= MAX_USES && blocks[facts->block].loop_depth >= blocks[c->block].loop_depth;
    return widening && pays && has_only_sign_modifiers(widening) &&
                   mir_is_temp(mir_srcs(widening)[0])
               ? widening
               : NULL;
}

static mir_inst *draft_mix(combiner *c, isa_op op, const multiply_add *sum)
{
    mir_inst *draft = combine_begin(c, op, MIR_LIST({0}, {0}, {0}));
    for (unsigned slot = 0; slot < 3; slot++) {
        signed_term term = sum->terms[slot];
        const mir_inst *widening = widening_of(c, term);
        set_term(draft, slot, widening ? term_through(term, term_at(widening, 0)) : term);
        set_bit(&draft->mods.valu.opsel_hi, slot, widening);
    }
    /* With an addend of the result's precision, both of GFX11's ALUs can run it. */
    if (mir_info(op)->def_types[0] == ISA_F16 && is_constant(sum->terms[2].operand, 0))
        set_bit(&draft->mods.valu.opsel_hi, 2, true);
    draft->mods.valu.clamp = sum->clamp;
    return draft;
}

/* f16(a * b + x)  =>  mixlo(a, b, x), which may round only once. */
static void fold_narrowing(combiner *c)
{
    signed_term term = term_at(c->inst, 0);
    const mir_inst *producer = combine_sole_producer(c, term.operand);
    const float_mode *mode = &c->program->float_mode;
    multiply_add sum;
    if (!producer || term.neg || term.abs || !has_only_sign_modifiers(c->inst) ||
        !as_multiply_add(c, producer, &sum) || (sum.flags | c->inst->flags) & MIR_EXACT ||
        mode->round32 || mode->round16_64 || !mix_suits_float_mode(c))
        return;
    draft_mix(c, has_fused_mix(c) ? v_fma_mixlo_f16 : v_mad_mixlo_f16, &sum);
    combine_commit(c);
}

static bool is_wide_or_narrow_float(isa_type type)
{
    return type == ISA_F16 || type == ISA_PK_F16 || type == ISA_F64;
}

static bool heeds_half_rounding(const mir_inst *inst)
{
    const isa_op_info *info = mir_info(inst->op);
    if (info->format == ISA_PSEUDO) /* a reduction, of any type */
        return info->properties & ISA_CROSS_LANE;
    return inst->op != v_cvt_pk_rtz_f16_f32 && inst->op != v_cvt_f32_f16 &&
           (is_wide_or_narrow_float(info->def_types[0]) ||
            is_wide_or_narrow_float(info->src_types[0]) || info->properties & ISA_ATOMIC);
}

/* Sets the mode if nothing in the program would notice. Selection's instructions tell, so it looks
 * only once. */
static bool round_halves_to_zero(combiner *c)
{
    float_mode *mode = &c->program->float_mode;
    if (mode->round16_64 == ROUND_TO_ZERO || c->keeps_half_rounding)
        return !c->keeps_half_rounding;
    c->keeps_half_rounding = true;
    ARRAY_EACH (const value_facts, facts, &c->values) {
        if (facts->def && facts->def->op && heeds_half_rounding(facts->def))
            return false;
    }
    if (ARRAY_LAST(&ARRAY_LAST(&c->program->blocks).insts)->op != s_endpgm)
        return false;
    c->keeps_half_rounding = false;
    mode->round16_64 = ROUND_TO_ZERO;
    return true;
}

/* The second step of an interpolation is a multiply-add that reads lane 2 of its quad. */
static void draft_interpolation(combiner *c, const mir_inst *step)
{
    mir_inst *draft = combine_begin(c, v_fma_mixlo_f16, (mir_list){mir_srcs(step), 3});
    isa_valu_mods *mods = &draft->mods.valu;
    draft->flags |= MIR_DPP16;
    mods->dpp.control = 0xaa;
    mods->dpp.row_mask = mods->dpp.bank_mask = 0xf;
    mods->bound_ctrl = mods->fetch_inactive = true;
    mods->clamp = step->mods.valu.clamp;
}

/* Only those that need no rounding and are no denormals: in practice, an alpha of 0 or 1. */
static mir_inst *narrowed_constant(combiner *c, uint32_t bits)
{
    if (bits != 0 && bits != 0x3f800000)
        return NULL;
    return mir_make(c->program, p_copy, MIR_LIST(combine_new_temp(c, MIR_VGPR, 2)),
                    MIR_LIST(mir_const(2, bits ? 0x3c00 : 0)));
}

/* An instruction, in no block yet, that gives a source of the current one as a half. Or null. */
static mir_inst *narrowed_source(combiner *c, unsigned slot)
{
    signed_term term = term_at(c->inst, slot);
    const mir_inst *producer = combine_sole_producer(c, term.operand);
    multiply_add sum;
    if (term.operand.kind == MIR_CONST && !term.neg && !term.abs)
        return narrowed_constant(c, term.operand.value);
    if (!producer || term.neg || term.abs || (producer->flags | c->inst->flags) & MIR_EXACT)
        return NULL;
    if (producer->op == v_interp_p2_f32 && !producer->mods.valu.neg &&
        facts_of(c, term.operand)->block == c->block)
        draft_interpolation(c, producer);
    else if (as_multiply_add(c, producer, &sum))
        draft_mix(c, v_fma_mixlo_f16, &sum);
    else
        return NULL;
    if (!mir_sources_are_legal(c->chip, c->draft))
        return NULL;
    mir_inst *mix = mir_make(c->program, c->draft->op, MIR_LIST(combine_new_temp(c, MIR_VGPR, 2)),
                             (mir_list){mir_srcs(c->draft), 3});
    mix->flags = c->draft->flags;
    mix->mods = c->draft->mods;
    return mix;
}

/* pack_rtz(a * b + x, c * d + y)  =>  mixlo(a, b, x), mixhi(c, d, y) */
void combine_packing(combiner *c)
{
    if (c->chip->generation < GFX10_1 || !has_only_sign_modifiers(c->inst) ||
        c->program->float_mode.round32 || mir_defs(c->inst)[0].bytes != 4)
        return;
    mir_inst *low = narrowed_source(c, 0), *high = low ? narrowed_source(c, 1) : NULL;
    if (!high || !round_halves_to_zero(c))
        return;
    combine_insert(c, high);
    combine_insert(c, low);
    combine_begin(c, p_concat, MIR_LIST(mir_defs(low)[0], mir_defs(high)[0]))->flags = 0;
    combine_commit(c);
}

void combine_mixed_precision(combiner *c)
{
    if (c->inst->op == v_cvt_f16_f32) {
        fold_narrowing(c);
        return;
    }
    bool widens = false;
    MIR_EACH_SRC (src, c->inst)
        widens |= combine_op_of(c, *src) == v_cvt_f32_f16;
    multiply_add sum;
    if (widens && mix_suits_float_mode(c) && as_multiply_add(c, c->inst, &sum) &&
        draft_mix(c, has_fused_mix(c) ? v_fma_mix_f32 : v_mad_mix_f32, &sum)->mods.valu.opsel_hi)
        combine_commit(c);
}
