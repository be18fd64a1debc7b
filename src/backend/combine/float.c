/* Combiner rules for floats: modifiers, fused multiply-adds, and mixed precision. */
#include "backend/combine/combiner.h"

/* The opcodes and constants of one precision. */
typedef struct precision {
    isa_type type;
    isa_op add, sub, subrev, mul, fma, min, max, min3, max3, med3, minmax, maxmin;
    uint64_t one, sign;
    unsigned mantissa_bits;
} precision;

static const precision precisions[] = {
    {ISA_F16, v_add_f16, v_sub_f16, v_subrev_f16, v_mul_f16, v_fma_f16, v_min_f16, v_max_f16,
     v_min3_f16, v_max3_f16, v_med3_f16, v_minmax_f16, v_maxmin_f16, 0x3c00, 0x8000, 10},
    {ISA_F32, v_add_f32, v_sub_f32, v_subrev_f32, v_mul_f32, v_fma_f32, v_min_f32, v_max_f32,
     v_min3_f32, v_max3_f32, v_med3_f32, v_minmax_f32, v_maxmin_f32, 0x3f800000, 0x80000000, 23},
    {.type = ISA_F64,
     .add = v_add_f64,
     .mul = v_mul_f64,
     .fma = v_fma_f64,
     .min = v_min_f64,
     .max = v_max_f64,
     .one = 0x3ff0000000000000,
     .sign = 0x8000000000000000,
     .mantissa_bits = 52},
};

static const precision *precision_of(isa_type type)
{
    return type >= ISA_F16 && type <= ISA_F64 ? &precisions[type - ISA_F16] : NULL;
}

static bool keeps_denormals(const combiner *c, const precision *p)
{
    const float_mode *mode = &c->program->float_mode;
    return p->type == ISA_F32 ? mode->keep_denormals32 : mode->keep_denormals16_64;
}

/* Whether an instruction flips or clears the sign bit, and of what. */
static bool changes_sign(const mir_inst *inst, unsigned bytes, signed_term *term)
{
    bool flips = inst->op == v_xor_b32 || inst->op == s_xor_b32;
    uint32_t all = (uint32_t)low_bits(bytes * 8), mask = flips ? all / 2 + 1 : all / 2;
    for (unsigned slot = 0; slot < 2 && has_only_sign_modifiers(inst); slot++) {
        mir_operand constant = mir_srcs(inst)[slot];
        *term = (signed_term){mir_srcs(inst)[!slot], flips, !flips};
        if (constant.kind == MIR_CONST && (constant.value & all) == mask)
            return mir_is_temp(term->operand);
    }
    return false;
}

/* op(x ^ sign)  =>  op(-x);  op(x & ~sign)  =>  op(|x|) */
void combine_sign_change(combiner *c, unsigned slot)
{
    const isa_op_info *info = mir_info(c->inst->op);
    if (!(info->properties & ISA_SRC_MODS) || info->format == ISA_VOP3P || slot > 2 ||
        c->inst->mods.valu.opsel || c->inst->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8) ||
        (info->properties & ISA_TIED && slot == 2))
        return;
    isa_type type = info->src_types[slot];
    mir_operand src = combine_src(c, slot);
    bool selects = c->inst->op == v_cndmask_b32 && slot < 2 && src.bytes == 4 &&
                   mir_defs(c->inst)[0].bytes == 4;
    if (type != ISA_F16 && type != ISA_F32 && !selects)
        return;
    const mir_inst *producer = combine_producer(c, src);
    signed_term inner;
    if (producer && changes_sign(producer, isa_type_bytes(type, 0), &inner)) {
        set_term(combine_edit(c), slot, term_through(term_at(c->inst, slot), inner));
        combine_commit(c);
    }
}

/* -(a * b)  =>  -a * b;  |a * b|  =>  |a| * |b|.  Directed rounding is not symmetric. */
bool combine_negated_product(combiner *c)
{
    const float_mode *mode = &c->program->float_mode;
    unsigned bytes = mir_defs(c->inst)[0].bytes;
    signed_term outer;
    if (bytes < 2 || mode->round32 || mode->round16_64 || !changes_sign(c->inst, bytes, &outer))
        return false;
    const mir_inst *product = combine_sole_producer(c, outer.operand);
    if (!product || product->op != (bytes == 2 ? v_mul_f16 : v_mul_f32) ||
        !has_only_sign_modifiers(product) || product->flags & (MIR_EXACT | MIR_KEEP_SPECIAL))
        return false;
    mir_inst *draft = combine_begin(c, product->op, (mir_list){mir_srcs(product), 2});
    set_term(draft, 0, term_through(outer, term_at(product, 0)));
    outer.neg = false;
    set_term(draft, 1, term_through(outer, term_at(product, 1)));
    return combine_commit(c);
}

/* Unfused v_mad_f32 rounds as the two instructions do, but always flushes denormals. Where there
 * is no v_fmac_f32, it alone has a short form. */
static isa_op multiply_add_op(const combiner *c, const precision *p, bool exact)
{
    if (p->type == ISA_F32 && isa_has_op(c->chip, v_mad_f32) && !keeps_denormals(c, p) &&
        (exact || !isa_has_op(c->chip, v_fmac_f32)))
        return v_mad_f32;
    bool is_fast = p->type != ISA_F32 || c->chip->has_fast_fma32;
    return !exact && is_fast ? p->fma : isa_no_op;
}

/* Where VOP3 takes no literal, two opcodes carry one. */
static bool commit_with_embedded_constant(combiner *c)
{
    mir_inst *draft = c->draft;
    if (draft->op != v_mad_f32 || !has_only_sign_modifiers(draft))
        return false;
    for (unsigned slot = 0; slot < 3; slot++) {
        signed_term term = term_at(draft, slot);
        if (term.operand.kind == MIR_CONST && !term.abs) {
            term.operand.value ^= (uint32_t)term.neg << 31;
            set_term(draft, slot, (signed_term){term.operand, false, false});
        }
    }
    bool adds_constant = mir_is_const(mir_srcs(draft)[2]);
    if (adds_constant ? !mir_is_vgpr(mir_srcs(draft)[1]) : mir_is_const(mir_srcs(draft)[0]))
        combine_swap_sources(c);
    draft->op = adds_constant ? v_madak_f32 : v_madmk_f32;
    if (combine_commit(c))
        return true;
    draft->op = v_mad_f32;
    return false;
}

static bool fuse_product(combiner *c, const precision *p, signed_term summand, signed_term addend)
{
    const mir_inst *product = combine_summand_producer(c, summand.operand);
    if (!product || !has_only_sign_modifiers(product))
        return false;
    unsigned flags = (c->inst->flags | product->flags) & (MIR_EXACT | MIR_KEEP_SPECIAL);
    isa_op op = multiply_add_op(c, p, flags & MIR_EXACT);
    if (!op)
        return false;
    mir_inst *draft = combine_begin(c, op, MIR_LIST({0}, {0}, {0}));
    set_term(draft, 0, term_through(summand, term_at(product, 0)));
    summand.neg = false;
    set_term(draft, 1, term_through(summand, term_at(product, 1)));
    set_term(draft, 2, addend);
    draft->flags = (uint16_t)flags;
    draft->mods.valu.clamp = c->inst->mods.valu.clamp;
    draft->mods.valu.omod = c->inst->mods.valu.omod;
    return combine_commit(c) || commit_with_embedded_constant(c) || combine_commit_fused(c);
}

/* a * b + x  =>  fma(a, b, x).  Of two products, the one with fewer uses is tried first. */
static void fuse_sum(combiner *c, const precision *p)
{
    signed_term terms[] = {term_at(c->inst, 0), term_at(c->inst, 1)};
    terms[0].neg ^= c->inst->op == p->subrev;
    terms[1].neg ^= c->inst->op == p->sub;
    uint32_t uses[2];
    for (unsigned i = 0; i < 2; i++) {
        bool is_product = combine_op_of(c, terms[i].operand) == p->mul;
        uses[i] = is_product ? facts_of(c, terms[i].operand)->uses : UINT32_MAX;
    }
    unsigned first = uses[1] <= uses[0];
    if (uses[first] != UINT32_MAX && !fuse_product(c, p, terms[first], terms[!first]) &&
        uses[!first] != UINT32_MAX)
        fuse_product(c, p, terms[!first], terms[first]);
}

static void copy_packed_source(mir_inst *to, unsigned slot, const mir_inst *from,
                               unsigned from_slot)
{
    set_term(to, slot, term_at(from, from_slot));
    set_bit(&to->mods.valu.opsel, slot, from->mods.valu.opsel >> from_slot & 1);
    set_bit(&to->mods.valu.opsel_hi, slot, from->mods.valu.opsel_hi >> from_slot & 1);
}

static void fuse_packed_sum(combiner *c)
{
    const mir_inst *sum = c->inst;
    const isa_valu_mods *mods = &sum->mods.valu;
    for (unsigned slot = 2; slot--;) {
        const mir_inst *product = combine_summand_producer(c, combine_src(c, slot));
        bool is_straight = !(mods->opsel >> slot & 1) && mods->opsel_hi >> slot & 1;
        if (!product || product->op != v_pk_mul_f16 || product->mods.valu.clamp || !is_straight ||
            (sum->flags | product->flags) & MIR_EXACT)
            continue;
        mir_inst *draft = combine_begin(c, v_pk_fma_f16, MIR_LIST({0}, {0}, {0}));
        copy_packed_source(draft, 0, product, 0);
        copy_packed_source(draft, 1, product, 1);
        copy_packed_source(draft, 2, sum, !slot);
        draft->mods.valu.neg ^= mods->neg >> slot & 1;
        draft->mods.valu.abs ^= mods->abs >> slot & 1; /* which negates the high half */
        draft->mods.valu.clamp = mods->clamp;
        if (combine_commit(c))
            return;
    }
}

/* The producer of a source that may take over the current instruction's output modifiers. */
static mir_inst *modifiable_producer(const combiner *c, unsigned slot, unsigned uses,
                                     unsigned property)
{
    signed_term term = term_at(c->inst, slot);
    mir_operand def = mir_defs(c->inst)[0];
    if (!mir_is_temp(term.operand) || term.neg || term.abs || term.operand.bank != def.bank ||
        term.operand.bytes != def.bytes || facts_of(c, term.operand)->uses != uses || def.fixed)
        return NULL;
    mir_inst *producer = facts_of(c, term.operand)->def;
    const isa_op_info *info = mir_info(producer->op);
    if (!(info->properties & property) || info->properties & ISA_DOT || info->def_count != 1 ||
        info->def_types[0] != mir_info(c->inst->op)->def_types[0] ||
        producer->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8) ||
        (info->format == ISA_VINTRP && !isa_takes_vop3(c->chip, producer->op)))
        return NULL;
    /* It has the bits for modifiers, but nothing shows that a move from LDS heeds them. */
    return producer->op == v_interp_mov_f32 ? NULL : producer;
}

static bool modify_output(combiner *c, mir_inst *producer, unsigned omod, bool clamp)
{
    isa_valu_mods before = producer->mods.valu;
    producer->mods.valu.omod |= omod;
    producer->mods.valu.clamp |= clamp;
    if (!mir_sources_are_legal(c->chip, producer)) {
        producer->mods.valu = before;
        return false;
    }
    combine_alias(c, mir_defs(c->inst)[0], mir_defs(producer)[0]);
    return true;
}

/* max(x, x) clamp  =>  x clamp */
static bool fold_clamp(combiner *c)
{
    const isa_valu_mods *mods = &c->inst->mods.valu;
    if (!mods->clamp || mods->omod || mods->neg || mods->abs ||
        !is_same_temp(combine_src(c, 0), combine_src(c, 1)))
        return false;
    mir_inst *producer = modifiable_producer(c, 0, 2, ISA_CLAMP);
    return producer && modify_output(c, producer, 0, true);
}

/* The output modifier that multiplies by a constant, or 0. */
static unsigned omod_for(const precision *p, uint64_t bits)
{
    uint64_t step = (uint64_t)1 << p->mantissa_bits;
    return bits == p->one + step       ? 1
           : bits == p->one + 2 * step ? 2
           : bits == p->one - step     ? 3
                                       : 0;
}

/* (x * 2) * y  =>  x * y omod, for either sign of the constant */
static bool fold_inner_scale(combiner *c, const precision *p, unsigned slot)
{
    const mir_inst *inner = combine_plain_producer(c, combine_src(c, slot), p->mul);
    if (!inner || inner->flags & (MIR_EXACT | MIR_KEEP_SPECIAL) ||
        !mir_is_const(mir_srcs(inner)[0]))
        return false;
    uint64_t bits = mir_const_bits(mir_srcs(inner)[0]);
    signed_term scaled = {mir_srcs(inner)[1], bits & p->sign, false};
    mir_inst *draft = combine_edit(c);
    set_term(draft, slot, term_through(term_at(c->inst, slot), scaled));
    draft->mods.valu.omod = omod_for(p, bits & ~p->sign);
    return draft->mods.valu.omod && combine_commit(c);
}

/* x * 2, x * 4, x / 2  =>  x omod.  The hardware ignores omod while it keeps denormals, and omod
 * loses the sign of a zero. */
static void fold_scale(combiner *c, const precision *p)
{
    if (keeps_denormals(c, p) || c->inst->flags & (MIR_EXACT | MIR_KEEP_SPECIAL) ||
        c->inst->mods.valu.omod)
        return;
    for (unsigned slot = 0; slot < 2; slot++) {
        mir_operand factor = combine_src(c, slot);
        if (!mir_is_const(factor) || c->inst->mods.valu.neg >> slot & 1)
            continue;
        unsigned omod = omod_for(p, mir_const_bits(factor));
        mir_inst *producer = omod ? modifiable_producer(c, !slot, 1, ISA_OMOD) : NULL;
        if (producer && has_only_sign_modifiers(producer) && !(producer->flags & MIR_KEEP_SPECIAL))
            modify_output(c, producer, omod, c->inst->mods.valu.clamp);
        return;
    }
    /* A product that only sums read is better fused into them. */
    if (mir_is_temp(mir_defs(c->inst)[0]) && facts_of(c, mir_defs(c->inst)[0])->not_only_added &&
        !fold_inner_scale(c, p, 0))
        fold_inner_scale(c, p, 1);
}

/* A constant's place among the floats. False for anything else, or for a NaN. */
static bool rank_of(const precision *p, signed_term term, int64_t *rank)
{
    uint64_t bits = mir_const_bits(term.operand), magnitude = bits & (p->sign - 1);
    uint64_t infinity = (p->sign - 1) & ~low_bits(p->mantissa_bits);
    bool negative = term.neg != (bits & p->sign && !term.abs);
    *rank = negative ? -(int64_t)magnitude - 1 : (int64_t)magnitude;
    return mir_is_const(term.operand) && magnitude <= infinity;
}

/* min(max(x, low), high)  =>  med3(x, low, high)   if low <= high.  Both give `low` for a NaN. */
static bool is_median(const precision *p, const mir_inst *draft)
{
    int64_t low, high;
    return rank_of(p, term_at(draft, 2), &high) &&
           (rank_of(p, term_at(draft, 0), &low) || rank_of(p, term_at(draft, 1), &low)) &&
           low <= high;
}

/* min(min(a, b), x)  =>  min3(a, b, x), and the like.  -max(a, b) is min(-a, -b). */
static void fuse_extremes(combiner *c, const precision *p)
{
    bool outer_min = c->inst->op == p->min;
    for (unsigned slot = 0; slot < 2; slot++) {
        signed_term term = term_at(c->inst, slot);
        mir_op op = combine_op_of(c, term.operand);
        const mir_inst *inner =
            op == p->min || op == p->max ? combine_sole_producer(c, term.operand) : NULL;
        if (!inner || term.abs || !has_only_sign_modifiers(inner))
            continue;
        bool inner_min = (op == p->min) != term.neg;
        isa_op fused =
            inner_min ? (outer_min ? p->min3 : p->minmax) : (outer_min ? p->maxmin : p->max3);
        mir_inst *draft = combine_begin(c, p->med3, MIR_LIST({0}, {0}, {0}));
        set_term(draft, 0, term_through(term, term_at(inner, 0)));
        set_term(draft, 1, term_through(term, term_at(inner, 1)));
        set_term(draft, 2, term_at(c->inst, !slot));
        draft->mods.valu.clamp = c->inst->mods.valu.clamp;
        draft->mods.valu.omod = c->inst->mods.valu.omod;
        if (fused != p->maxmin || !is_median(p, draft))
            draft->op = (uint16_t)fused;
        if (combine_commit_fused(c))
            return;
    }
}

static void unfuse_for_short_form(combiner *c, const precision *p)
{
    enum { MAX_USES = 4 }; /* of a constant, before an SGPR for it is the smaller */
    if (c->inst->flags & MIR_EXACT || multiply_add_op(c, p, false) != v_mad_f32)
        return;
    c->inst->op = v_mad_f32;
    for (unsigned slot = 0; slot < 3; slot++) {
        mir_operand src = combine_src(c, slot);
        if (combine_op_of(c, src) != p_copy || facts_of(c, src)->uses > MAX_USES ||
            facts_of(c, src)->def->src_count != 1 ||
            mir_srcs(facts_of(c, src)->def)[0].kind != MIR_CONST)
            continue;
        mir_srcs(combine_edit(c))[slot] = mir_srcs(facts_of(c, src)->def)[0];
        if (commit_with_embedded_constant(c))
            return;
    }
}

void combine_float(combiner *c)
{
    mir_op op = c->inst->op;
    if (op == v_cvt_pk_rtz_f16_f32)
        combine_packed_narrowing(c);
    if (op == v_pk_add_f16)
        fuse_packed_sum(c);
    if (op == v_pk_max_f16 && !c->inst->mods.valu.opsel && (c->inst->mods.valu.opsel_hi & 3) == 3)
        fold_clamp(c);
    const precision *p = precision_of(mir_info(op)->def_types[0]);
    if (!p || c->inst->mods.valu.opsel)
        return;
    if (op == p->add || op == p->sub || op == p->subrev)
        fuse_sum(c, p);
    else if (op == p->mul)
        fold_scale(c, p);
    else if (op == p->fma)
        unfuse_for_short_form(c, p);
    else if ((op == p->min || (op == p->max && !fold_clamp(c))) && p->min3)
        fuse_extremes(c, p);
}
