/* Combiner rules for 32-bit products, which the vector unit makes at a quarter of its rate. */
#include "backend/combine/combiner.h"

static unsigned constant_or(mir_operand operand, unsigned otherwise)
{
    return operand.kind == MIR_CONST ? operand.value % 32 : otherwise;
}

/* How many bits an operand needs at most, as a signed number. */
static unsigned signed_bits(const combiner *c, mir_operand operand)
{
    if (operand.kind == MIR_CONST)
        return highest_bit((uint32_t)(operand.value ^ operand.value << 1) | 1) + 1;
    if (!mir_is_temp(operand) || operand.bytes != 4)
        return 32;
    const mir_inst *def = facts_of(c, operand)->def;
    const mir_operand *srcs = mir_srcs(def);
    switch (def->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8) ? isa_no_op : def->op) {
    case p_sext:
    case p_zext: return 17;
    case v_bfe_i32: return constant_or(srcs[2], 32);
    case v_bfe_u32: return constant_or(srcs[2], 32) + 1;
    case v_ashrrev_i32: return 32 - constant_or(srcs[0], 0);
    case v_lshrrev_b32: return 33 - constant_or(srcs[0], 0);
    case v_and_b32: return srcs[0].kind == MIR_CONST ? highest_bit(srcs[0].value | 1) + 2 : 32;
    default: return combine_loaded_bytes(def) ? 17 : 32;
    }
}

/* x * (2^m + 2^n)  =>  ((x << m - n) + x) << n */
static void shift_and_add(combiner *c, unsigned slot)
{
    mir_operand factor = combine_src(c, slot), x = combine_src(c, !slot);
    if (combine_op_of(c, factor) == p_copy && facts_of(c, factor)->def->src_count == 1)
        factor = mir_srcs(facts_of(c, factor)->def)[0];
    if (factor.kind != MIR_CONST || count_ones(factor.value) != 2 || !mir_is_vgpr(x) ||
        !isa_has_op(c->chip, v_lshl_add_u32) || c->chip->column == ISA_COLUMN_CDNA)
        return;
    unsigned low = lowest_bit(factor.value);
    mir_list terms = MIR_LIST(x, mir_u32(highest_bit(factor.value) - low), x);
    if (low) {
        mir_operand sum = combine_new_temp(c, MIR_VGPR, 4);
        combine_insert(c, mir_make(c->program, v_lshl_add_u32, MIR_LIST(sum), terms));
        combine_begin(c, v_lshlrev_b32, MIR_LIST(mir_u32(low), sum));
    } else {
        combine_begin(c, v_lshl_add_u32, terms);
    }
    combine_commit(c);
}

/* a * b  =>  mul_i32_i24(a, b)   if both fit */
void combine_narrow_product(combiner *c)
{
    if (signed_bits(c, combine_src(c, 0)) <= 24 && signed_bits(c, combine_src(c, 1)) <= 24) {
        combine_edit(c)->op = v_mul_i32_i24;
        combine_commit(c);
    } else {
        shift_and_add(c, mir_is_vgpr(combine_src(c, 0)));
    }
}

/* An operand that already has this as its low half, and any high half; or else unused. */
static mir_operand as_low_half(const combiner *c, mir_operand low)
{
    if (mir_is_const(low))
        return mir_const(8, low.value);
    const mir_inst *split = combine_op_of(c, low) == p_split ? combine_sole_producer(c, low) : NULL;
    if (split && mir_srcs(split)[0].bytes == 8 && facts_of(c, mir_srcs(split)[0])->uses == 1)
        return mir_srcs(split)[0];
    return mir_unused();
}

static bool is_available(const combiner *c, uint32_t temp)
{
    const value_facts *facts = &c->values.items[temp];
    return temp && !facts->alias && facts->def->op &&
           scope_reaches_wave(&c->scopes, facts->block, c->block);
}

/* By a multiplication, since a subtraction would overwrite SCC. */
static mir_operand negated(combiner *c, mir_operand sgpr)
{
    if (is_available(c, facts_of(c, sgpr)->negated))
        return mir_temp(c->program, facts_of(c, sgpr)->negated);
    mir_operand result = combine_new_temp(c, MIR_SGPR, 4);
    combine_insert(
        c, mir_make(c->program, s_mul_i32, MIR_LIST(result), MIR_LIST(sgpr, mir_u32(UINT32_MAX))));
    facts_of(c, sgpr)->negated = result.value;
    return result;
}

static mir_operand widened(combiner *c, mir_operand low)
{
    if (is_available(c, facts_of(c, low)->widened))
        return mir_temp(c->program, facts_of(c, low)->widened);
    mir_operand result = combine_new_temp(c, low.bank, 8);
    combine_insert(
        c, mir_make(c->program, p_concat, MIR_LIST(result), MIR_LIST(low, mir_undef(low.bank, 4))));
    if (low.bank == MIR_SGPR)
        facts_of(c, low)->widened = result.value;
    return result;
}

/* x + a * b  =>  mad(a, b, x);  x - a * b  =>  mad(-a, b, x)   if a is uniform
 * No opcode adds to a 32-bit product, but v_mad_u64_u32 gives that as its low half, and takes no
 * longer than the multiplication alone. */
bool combine_wide_product(combiner *c, unsigned slot, bool subtracts)
{
    const mir_inst *product = combine_plain_producer(c, combine_src(c, slot), v_mul_lo_u32);
    mir_operand def = mir_defs(c->inst)[0], addend = combine_src(c, !slot);
    if (!product || def.bytes != 4 || addend.bytes != 4 || addend.kind > MIR_CONST ||
        !isa_has_op(c->chip, v_mad_u64_u32))
        return false;
    bool swaps = mir_is_vgpr(mir_srcs(product)[0]);
    mir_operand a = mir_srcs(product)[swaps], b = mir_srcs(product)[!swaps];
    if (subtracts && mir_is_const(a))
        a = mir_u32(-a.value);
    else if (subtracts &&
             (mir_is_vgpr(a) || !mir_is_temp(a) || is_same_temp(a, b) || is_same_temp(a, addend)))
        return false;

    mir_operand wide = as_low_half(c, addend);
    if (!wide.kind) /* for now only its bank matters */
        wide = mir_is_vgpr(addend) ? addend : mir_register(ISA_TTMP0, 8);
    mir_operand *srcs = mir_srcs(combine_begin(c, v_mad_u64_u32, MIR_LIST(a, b, wide)));
    if (!mir_sources_are_legal(c->chip, c->draft))
        return false;
    if (subtracts && !mir_is_const(a))
        srcs[0] = negated(c, a);
    if (!as_low_half(c, addend).kind)
        srcs[2] = widened(c, addend);
    combine_commit_with_carry(c);
    mir_operand both = combine_new_temp(c, MIR_VGPR, 8), high = combine_new_temp(c, MIR_VGPR, 4);
    combine_widen_def(c, c->inst, both, p_split, MIR_LIST(def, high));
    return true;
}
