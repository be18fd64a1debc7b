/* Combiner rules that fold conversions between halves and floats into v_fma_mix*. */
#include "backend/combine/combiner.h"
#include "mir/wave_op.h"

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

/* Conversions toward zero, which is how colours are exported */

static bool heeds_rounding_of_halves(const mir_inst *inst)
{
    enum { ROUNDED = 1 << ISA_F16 | 1 << ISA_PK_F16 | 1 << ISA_F64 };
    const isa_op_info *info = mir_info(inst->op);
    unsigned types = 1u << info->def_types[0] | 1u << info->src_types[0];
    if (mir_is_wave_op(inst))
        return true;
    return types & ROUNDED && inst->op != v_cvt_pk_rtz_f16_f32 && inst->op != v_cvt_f32_f16 &&
           inst->op != s_cvt_pk_rtz_f16_f32;
}

/* Most pixel shaders have no other use for that part of the float mode. */
static bool may_truncate_halves(combiner *c)
{
    if (c->has_weighed_rounding)
        return c->may_truncate;
    c->has_weighed_rounding = true;
    ARRAY_EACH (const mir_block, block, &c->program->blocks) {
        ARRAY_EACH (mir_inst *const, inst, &block->insts) {
            if (heeds_rounding_of_halves(*inst))
                return false;
        }
    }
    return c->may_truncate = true;
}

/* What gives a source of the conversion as a half. It is not yet in the program, and has no def. */
static mir_inst *draft_half(combiner *c, unsigned slot)
{
    signed_term term = term_at(c->inst, slot);
    const mir_inst *producer = combine_sole_producer(c, term.operand);
    multiply_add sum;
    if (!producer || term.neg || term.abs || !as_multiply_add(c, producer, &sum) ||
        sum.flags & MIR_EXACT)
        return NULL;
    const mir_inst *draft = draft_mix(c, v_fma_mixlo_f16, &sum);
    mir_defs(draft)[0] = mir_undef(MIR_VGPR, 2);
    if (!mir_sources_are_legal(c->chip, draft))
        return NULL;
    mir_inst *mix = mir_make(c->program, draft->op, (mir_list){mir_defs(draft), 1},
                             (mir_list){mir_srcs(draft), 3});
    *mix = *draft;
    return mix;
}

/* pack_rtz(a * b + x, c * d + y)  =>  mixlo(a, b, x), mixhi(c, d, y), with halves rounding toward
 * zero. That takes a step out of the chain that every export waits for. */
static bool fold_packed_narrowing(combiner *c)
{
    mir_program *program = c->program;
    unsigned count = mir_defs(c->inst)->bytes / 2;
    mir_inst *mixes[2] = {0};
    mir_operand halves[2];
    if (!program->spares_no_time || !program->launch.is_pixel_shader ||
        c->chip->generation < GFX10_1 || program->float_mode.round32 ||
        c->inst->flags & MIR_EXACT || !has_only_sign_modifiers(c->inst))
        return false;
    for (unsigned i = 0; i < count; i++) {
        mixes[i] = draft_half(c, i);
        if (!mixes[i])
            return false;
    }
    if (!may_truncate_halves(c))
        return false;

    program->float_mode.round16_64 = ROUND_TO_ZERO;
    for (unsigned i = 0; i < count; i++) {
        halves[i] = mir_defs(mixes[i])[0] = combine_new_temp(c, MIR_VGPR, 2);
        combine_insert(c, mixes[i]);
    }
    combine_begin(c, count == 1 ? p_copy : p_concat, (mir_list){halves, count})->flags = 0;
    return combine_commit(c);
}

/* Where only the low half is wanted, a second source that is a VGPR allows the short form. */
void combine_packed_narrowing(combiner *c)
{
    if (!fold_packed_narrowing(c) && mir_defs(c->inst)->bytes == 2 &&
        mir_is_vgpr(combine_src(c, 0))) {
        mir_srcs(combine_edit(c))[1] = combine_src(c, 0);
        combine_commit(c);
    }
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
