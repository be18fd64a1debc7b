/* The combiner rule for sums of 32-bit products. No opcode adds to one, but v_mad_u64_u32 gives
 * that as its low half, and takes no longer than the multiplication alone. */
#include "backend/combine/combiner.h"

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

/* x + a * b  =>  mad(a, b, x);  x - a * b  =>  mad(-a, b, x)   if a is uniform */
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
