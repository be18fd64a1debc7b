/* Combiner rules for vector integers: two operations in one. */
#include "backend/combine/combiner.h"

/* outer(inner(A, B), X)  =>  fused(the sources in this order) */
typedef struct fusion {
    uint16_t inner, fused;
    uint8_t order[3];
} fusion;

enum { A, B, X, ZERO, ONES };

/* Each list ends with an empty row. */
static const fusion into_add[] = {
    {v_mul_u32_u24, v_mad_u32_u24, {A, B, X}},
    {v_mul_i32_i24, v_mad_i32_i24, {A, B, X}},
    {v_lshlrev_b32, v_lshl_add_u32, {B, A, X}},
    {v_add_nc_u32, v_add3_u32, {A, B, X}},
    {v_xor_b32, v_xad_u32, {A, B, X}},
    {s_lshl_b32, v_lshl_add_u32, {A, B, X}},
    {s_add_u32, v_add3_u32, {A, B, X}},
    {s_add_i32, v_add3_u32, {A, B, X}},
    {0},
};
static const fusion into_or[] = {
    {v_and_b32, v_and_or_b32, {A, B, X}}, {v_lshlrev_b32, v_lshl_or_b32, {B, A, X}},
    {v_or_b32, v_or3_b32, {A, B, X}},     {v_not_b32, v_bfi_b32, {A, X, ONES}},
    {s_and_b32, v_and_or_b32, {A, B, X}}, {s_lshl_b32, v_lshl_or_b32, {A, B, X}},
    {s_or_b32, v_or3_b32, {A, B, X}},     {0},
};
static const fusion into_and[] = {{v_not_b32, v_bfi_b32, {A, ZERO, X}}, {0}};
static const fusion into_xor[] = {{v_xor_b32, v_xor3_b32, {A, B, X}},
                                  {s_xor_b32, v_xor3_b32, {A, B, X}},
                                  {v_not_b32, v_xnor_b32, {A, X}},
                                  {0}};
static const fusion into_not[] = {{v_xor_b32, v_xnor_b32, {A, B}}, {0}};
static const fusion into_shift[] = {{v_add_nc_u32, v_add_lshl_u32, {A, B, X}}, {0}};
static const fusion into_add16[] = {{v_mul_lo_u16, v_mad_u16, {A, B, X}}, {0}};

static mir_inst *draft_fusion(combiner *c, const fusion *row, const mir_inst *inner,
                              mir_operand other)
{
    mir_operand second = inner->src_count > 1 ? mir_srcs(inner)[1] : mir_unused();
    mir_operand choices[] = {mir_srcs(inner)[0], second, other, mir_u32(0), mir_u32(UINT32_MAX)};
    mir_operand srcs[] = {choices[row->order[0]], choices[row->order[1]], choices[row->order[2]]};
    return combine_begin(c, row->fused, (mir_list){srcs, mir_info(row->fused)->src_count});
}

/* With SDWA a multiplication extracts its own factors, which saves more than fusing it would. */
static bool picks_fields(const combiner *c, const mir_inst *inner)
{
    return (inner->op == v_mul_u32_u24 || inner->op == v_mul_i32_i24) &&
           (combine_is_field(c, mir_srcs(inner)[0]) || combine_is_field(c, mir_srcs(inner)[1]));
}

/* The inner operation may be in the slots from `first_slot` on. */
static bool fuse(combiner *c, const fusion *rows, unsigned first_slot)
{
    unsigned count = c->inst->src_count;
    mir_op ops[] = {combine_op_of(c, combine_src(c, 0)),
                    combine_op_of(c, combine_src(c, count - 1))};
    for (const fusion *row = rows; row->inner; row++) {
        for (unsigned slot = first_slot; slot < count; slot++) {
            if (ops[slot] != row->inner)
                continue;
            /* A shared sum is no cheaper for being folded into some of the sums that read it. */
            bool shares = rows == into_add && row->fused != v_add3_u32;
            const mir_inst *inner = shares ? combine_summand_producer(c, combine_src(c, slot))
                                           : combine_sole_producer(c, combine_src(c, slot));
            if (!inner || !is_plain(inner) || picks_fields(c, inner))
                continue;
            draft_fusion(c, row, inner, combine_src(c, count - 1 - slot));
            if (combine_commit_fused(c))
                return true;
        }
    }
    return false;
}

/* op(..., 0) + x  =>  op(..., x)   for the opcodes that add their last source */
static bool accumulate(combiner *c, unsigned slot)
{
    mir_op op = combine_op_of(c, combine_src(c, slot));
    const isa_op_info *info = mir_info(op);
    bool is_integer_dot = info->properties & ISA_DOT && info->def_types[0] == ISA_B32;
    if (!is_integer_dot && op != v_bcnt_u32_b32 && op != v_mbcnt_lo_u32_b32 &&
        op != v_mbcnt_hi_u32_b32 && op != v_sad_u32 && op != v_mad_u32_u16 && op != v_mad_i32_i16)
        return false;
    const mir_inst *inner = combine_sole_producer(c, combine_src(c, slot));
    unsigned last = info->src_count - 1;
    if (!inner || inner->mods.valu.clamp || !is_constant(mir_srcs(inner)[last], 0))
        return false;
    mir_inst *draft = combine_begin(c, op, (mir_list){mir_srcs(inner), inner->src_count});
    draft->mods = inner->mods;
    mir_srcs(draft)[last] = combine_src(c, !slot);
    if (info->format == ISA_VOP3P)
        set_bit(&draft->mods.valu.opsel_hi, last, true);
    return combine_commit(c);
}

/* The mask of a select between 0 and this constant; unused if the operand is something else. */
static mir_operand mask_of_select(const combiner *c, mir_operand operand, uint32_t if_set)
{
    if (combine_op_of(c, operand) != v_cndmask_b32)
        return mir_unused();
    const mir_inst *select = combine_sole_producer(c, operand);
    bool matches = select && is_plain(select) && is_constant(mir_srcs(select)[0], 0) &&
                   is_constant(mir_srcs(select)[1], if_set);
    return matches ? mir_srcs(select)[2] : mir_unused();
}

/* x + (mask ? 1 : 0)  =>  0 + x + carry;  x - (mask ? 1 : 0)  =>  x - 0 - borrow */
static bool carry_in(combiner *c, isa_op op, unsigned slot)
{
    mir_operand mask = mask_of_select(c, combine_src(c, slot), 1);
    if (!mask.kind)
        return false;
    const mir_inst *sum = combine_plain_producer(c, combine_src(c, !slot), v_add_nc_u32);
    if (sum && op == v_add_co_ci_u32) {
        combine_begin(c, op, MIR_LIST(mir_srcs(sum)[0], mir_srcs(sum)[1], mask));
        if (combine_commit_with_carry(c))
            return true;
    }
    combine_begin(c, op, MIR_LIST(mir_u32(0), combine_src(c, !slot), mask));
    return combine_commit_with_carry(c);
}

/* (0 + a + carry) + x  =>  x + a + carry */
static bool fill_carried_sum(combiner *c, unsigned slot)
{
    const mir_inst *sum = combine_plain_producer(c, combine_src(c, slot), v_add_co_ci_u32);
    if (!sum || !is_constant(mir_srcs(sum)[0], 0))
        return false;
    combine_begin(c, sum->op, MIR_LIST(combine_src(c, !slot), mir_srcs(sum)[1], mir_srcs(sum)[2]));
    return combine_commit_with_carry(c);
}

/* x & (mask ? -1 : 0)  =>  mask ? x : 0 */
static bool mask_by_select(combiner *c, unsigned slot)
{
    mir_operand mask = mask_of_select(c, combine_src(c, slot), UINT32_MAX);
    if (!mask.kind)
        return false;
    combine_begin(c, v_cndmask_b32, MIR_LIST(mir_u32(0), combine_src(c, !slot), mask));
    return combine_commit(c);
}

/* (x >> n) & (2^k - 1)  =>  bfe(x, n, k) */
static bool extract_bits(combiner *c, unsigned slot)
{
    const mir_inst *shift = combine_plain_producer(c, combine_src(c, slot), v_lshrrev_b32);
    mir_operand mask = combine_src(c, !slot);
    if (!shift || mask.kind != MIR_CONST || !is_power_of_two(mask.value + 1))
        return false;
    combine_begin(
        c, v_bfe_u32,
        MIR_LIST(mir_srcs(shift)[1], mir_srcs(shift)[0], mir_u32(count_ones(mask.value))));
    return combine_commit(c);
}

/* (m & a) | (~m & b)  =>  bfi(m, a, b).  Unless m is a constant, ~m & b is bfi(m, 0, b) by now. */
static bool insert_bits(combiner *c, unsigned slot)
{
    const mir_inst *taken = combine_plain_producer(c, combine_src(c, slot), v_and_b32);
    if (!taken)
        return false;
    const mir_inst *cleared = combine_plain_producer(c, combine_src(c, !slot), v_bfi_b32);
    const mir_inst *masked = combine_plain_producer(c, combine_src(c, !slot), v_and_b32);
    for (unsigned i = 0; i < 2; i++) {
        mir_operand mask = mir_srcs(taken)[i], rest = mir_unused();
        if (cleared && is_same_temp(mir_srcs(cleared)[0], mask) &&
            is_constant(mir_srcs(cleared)[1], 0))
            rest = mir_srcs(cleared)[2];
        for (unsigned k = 0; k < 2 && masked && mask.kind == MIR_CONST; k++) {
            if (is_constant(mir_srcs(masked)[k], ~mask.value))
                rest = mir_srcs(masked)[!k];
        }
        if (rest.kind) {
            combine_begin(c, v_bfi_b32, MIR_LIST(mask, mir_srcs(taken)[!i], rest));
            return combine_commit_fused(c);
        }
    }
    return false;
}

static void fuse_addition(combiner *c)
{
    for (unsigned slot = 2; slot--;) {
        bool done;
        switch (combine_op_of(c, combine_src(c, slot))) {
        case v_mul_lo_u32: done = combine_wide_product(c, slot, false); break;
        case v_cndmask_b32: done = carry_in(c, v_add_co_ci_u32, slot); break;
        case v_add_co_ci_u32: done = fill_carried_sum(c, slot); break;
        default: done = accumulate(c, slot);
        }
        if (done)
            return;
    }
    fuse(c, into_add, 0);
}

static void fuse_subtraction(combiner *c, unsigned subtrahend)
{
    if (!combine_wide_product(c, subtrahend, true))
        carry_in(c, v_subrev_co_ci_u32, subtrahend);
}

typedef struct extremes {
    uint16_t min, max, min3, max3, med3, minmax, maxmin;
    uint8_t bits;
    bool is_signed;
} extremes;

static bool rank_of(const extremes *e, mir_operand operand, int64_t *rank)
{
    *rank = e->is_signed ? sign_extend(operand.value, e->bits)
                         : (int64_t)(operand.value & low_bits(e->bits));
    return operand.kind == MIR_CONST;
}

/* min(max(x, low), high), max(min(x, high), low)  =>  med3(x, low, high)   if low <= high */
static bool is_median(const extremes *e, const mir_inst *draft, bool outer_min)
{
    const mir_operand *srcs = mir_srcs(draft);
    int64_t inner, outer;
    return rank_of(e, srcs[2], &outer) &&
           (rank_of(e, srcs[0], &inner) || rank_of(e, srcs[1], &inner)) &&
           (outer_min ? inner <= outer : outer <= inner);
}

static void fuse_extremes(combiner *c, const extremes *e)
{
    bool outer_min = c->inst->op == e->min;
    const fusion same[] = {{c->inst->op, outer_min ? e->min3 : e->max3, {A, B, X}}, {0}};
    if (fuse(c, same, 0))
        return;
    const fusion opposite = {outer_min ? e->max : e->min, e->med3, {A, B, X}};
    for (unsigned slot = 0; slot < 2; slot++) {
        const mir_inst *inner = combine_plain_producer(c, combine_src(c, slot), opposite.inner);
        if (!inner)
            continue;
        mir_inst *draft = draft_fusion(c, &opposite, inner, combine_src(c, !slot));
        if (!is_median(e, draft, outer_min))
            draft->op = outer_min ? e->maxmin : e->minmax;
        if (combine_commit_fused(c))
            return;
    }
}

static const extremes extremes_u32 = {v_min_u32,    v_max_u32,  v_min3_u32,
                                      v_max3_u32,   v_med3_u32, v_minmax_u32,
                                      v_maxmin_u32, 32,         false};
static const extremes extremes_i32 = {
    v_min_i32, v_max_i32, v_min3_i32, v_max3_i32, v_med3_i32, v_minmax_i32, v_maxmin_i32, 32, true};
static const extremes extremes_u16 = {v_min_u16, v_max_u16, v_min3_u16, v_max3_u16, v_med3_u16,
                                      isa_no_op, isa_no_op, 16,         false};
static const extremes extremes_i16 = {v_min_i16, v_max_i16, v_min3_i16, v_max3_i16, v_med3_i16,
                                      isa_no_op, isa_no_op, 16,         true};

void combine_integer(combiner *c)
{
    if (!is_plain(c->inst) || !combine_only_result_is_used(c, c->inst))
        return;
    switch (c->inst->op) {
    case v_add_nc_u32:
    case v_add_co_u32: fuse_addition(c); break;
    case v_sub_nc_u32:
    case v_sub_co_u32: fuse_subtraction(c, 1); break;
    case v_subrev_nc_u32:
    case v_subrev_co_u32: fuse_subtraction(c, 0); break;
    case v_or_b32:
        if (!insert_bits(c, 0) && !insert_bits(c, 1) && !combine_bytes(c))
            fuse(c, into_or, 0);
        break;
    case v_and_b32:
        if (!combine_negated_product(c) && !mask_by_select(c, 0) && !mask_by_select(c, 1) &&
            !extract_bits(c, 1) && !extract_bits(c, 0))
            fuse(c, into_and, 0);
        break;
    case v_xor_b32:
        if (!combine_negated_product(c))
            fuse(c, into_xor, 0);
        break;
    case v_mul_lo_u32: combine_narrow_product(c); break;
    case v_not_b32: fuse(c, into_not, 0); break;
    case v_lshlrev_b32: fuse(c, into_shift, 1); break;
    case v_add_nc_u16: fuse(c, into_add16, 0); break;
    case v_min_u32:
    case v_max_u32: fuse_extremes(c, &extremes_u32); break;
    case v_min_i32:
    case v_max_i32: fuse_extremes(c, &extremes_i32); break;
    case v_min_u16:
    case v_max_u16: fuse_extremes(c, &extremes_u16); break;
    case v_min_i16:
    case v_max_i16: fuse_extremes(c, &extremes_i16); break;
    default: break;
    }
}
