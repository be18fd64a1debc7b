/* Combiner rules for the scalar unit, and for the lane masks that it works on. */
#include "backend/combine/combiner.h"

typedef enum logic { AND, OR, XOR, NAND, NOR, XNOR, AND_NOT, OR_NOT, NOT, NO_LOGIC } logic;

static const uint16_t logic_ops[NO_LOGIC][2] = {
    [AND] = {s_and_b32, s_and_b64},
    [OR] = {s_or_b32, s_or_b64},
    [XOR] = {s_xor_b32, s_xor_b64},
    [NAND] = {s_nand_b32, s_nand_b64},
    [NOR] = {s_nor_b32, s_nor_b64},
    [XNOR] = {s_xnor_b32, s_xnor_b64},
    [AND_NOT] = {s_and_not1_b32, s_and_not1_b64},
    [OR_NOT] = {s_or_not1_b32, s_or_not1_b64},
    [NOT] = {s_not_b32, s_not_b64},
};

static bool is_wide(const combiner *c)
{
    return mir_defs(c->inst)[0].bytes == 8;
}

static logic logic_of(const combiner *c, mir_op op)
{
    logic kind = AND;
    while (kind < NO_LOGIC && logic_ops[kind][is_wide(c)] != op)
        kind++;
    return kind;
}

/* All of these set SCC if the result is not zero, so that def carries over. */
static bool become_logic(combiner *c, logic kind, mir_operand a, mir_operand b)
{
    combine_begin(c, logic_ops[kind][is_wide(c)], MIR_LIST(a, b));
    return combine_commit(c);
}

static bool is_exec(const combiner *c, mir_operand operand)
{
    return operand.kind == MIR_REGISTER && operand.reg == ISA_EXEC * 4 &&
           operand.bytes == mir_mask_bytes(c->program) &&
           c->program->blocks.items[c->block].logical;
}

static bool is_within_exec(const combiner *c, mir_operand mask)
{
    if (!mir_is_temp(mask))
        return is_exec(c, mask) || is_constant(mask, 0);
    return facts_of(c, mask)->within_exec && facts_of(c, mask)->block == c->block;
}

static bool can_be_replaced_by(const combiner *c, mir_operand mask)
{
    mir_operand def = mir_defs(c->inst)[0];
    return mir_is_temp(mask) && mask.bytes == def.bytes && !def.fixed;
}

/* The compare that gives a mask, if nothing else reads the mask and there is an opposite test. */
static mir_inst *invertible_compare(const combiner *c, mir_operand mask)
{
    const isa_op_info *info = mir_info(combine_op_of(c, mask));
    if (info->format != ISA_VOPC || info->properties & ISA_WRITES_EXEC || !info->inverse ||
        facts_of(c, mask)->uses != 1 || !isa_has_op(c->chip, info->inverse))
        return NULL;
    return facts_of(c, mask)->def;
}

/* ~(a < b)  =>  a >= b.  That leaves zeros for inactive lanes, which a boolean does not mind. */
static bool invert_compare(combiner *c, mir_operand mask, bool needs_zeros)
{
    mir_inst *compare = invertible_compare(c, mask);
    if (!compare || !can_be_replaced_by(c, mask) || !combine_only_result_is_used(c, c->inst) ||
        (needs_zeros ? !is_within_exec(c, mask) : facts_of(c, mask)->is_ballot))
        return false;
    compare->op = mir_info(compare->op)->inverse;
    facts_of(c, mask)->is_ballot |= needs_zeros;
    combine_alias(c, mir_defs(c->inst)[0], mask);
    return true;
}

/* mask & exec  =>  mask, if the mask is already zero for the inactive lanes. */
static bool drop_exec(combiner *c, unsigned slot)
{
    mir_operand mask = combine_src(c, slot);
    if (!is_exec(c, combine_src(c, !slot)) || !can_be_replaced_by(c, mask) ||
        !is_within_exec(c, mask) || !combine_only_result_is_used(c, c->inst))
        return false;
    facts_of(c, mask)->is_ballot = true;
    combine_alias(c, mir_defs(c->inst)[0], mask);
    return true;
}

/* Where SCC is what is wanted of (a op b) & exec, a op b gives the same. */
static bool test_in_place(combiner *c, unsigned slot)
{
    mir_operand mask = combine_src(c, slot);
    if (!is_exec(c, combine_src(c, !slot)) || !is_within_exec(c, mask))
        return false;
    const mir_inst *inner = combine_sole_producer(c, mask);
    logic kind = inner ? logic_of(c, inner->op) : NO_LOGIC;
    return kind < NOT && become_logic(c, kind, mir_srcs(inner)[0], mir_srcs(inner)[1]);
}

/* a & ~b, a | ~b and a ^ ~b have opcodes of their own. */
static bool absorb_not(combiner *c, logic kind, unsigned slot)
{
    static const uint8_t with_not[] = {[AND] = AND_NOT, [OR] = OR_NOT, [XOR] = XNOR};
    if (combine_op_of(c, combine_src(c, slot)) != logic_ops[NOT][is_wide(c)])
        return false;
    const mir_inst *inner = combine_producer(c, combine_src(c, slot));
    return inner && become_logic(c, with_not[kind], combine_src(c, !slot), mir_srcs(inner)[0]);
}

/* SCC as a select read it: still there, or from its compare made again. Unused if neither. */
static mir_operand regain_scc(combiner *c, mir_operand scc)
{
    if (scc.value == c->in_scc)
        return scc;
    const mir_inst *compare = combine_sole_producer(c, scc);
    if (!compare || mir_info(compare->op)->format != ISA_SOPC)
        return mir_unused();
    mir_operand again = combine_new_temp(c, MIR_SCC, 4);
    combine_insert(
        c, mir_make(c->program, compare->op, MIR_LIST(again), (mir_list){mir_srcs(compare), 2}));
    return again;
}

/* (scc ? -1 : 0) & m  =>  scc ? m : 0, and likewise for an or. */
static bool select_by_uniform(combiner *c, logic kind, unsigned slot)
{
    mir_operand uniform = combine_src(c, slot), other = combine_src(c, !slot);
    isa_op select = is_wide(c) ? s_cselect_b64 : s_cselect_b32;
    if (combine_op_of(c, uniform) != select || facts_of(c, uniform)->uses != 1 ||
        facts_of(c, uniform)->block != c->block || !mir_is_temp(other) ||
        !combine_only_result_is_used(c, c->inst))
        return false;
    const mir_operand *srcs = mir_srcs(facts_of(c, uniform)->def);
    if (!is_constant(srcs[0], UINT32_MAX) || !is_constant(srcs[1], 0))
        return false;
    mir_operand scc = regain_scc(c, srcs[2]);
    if (!scc.kind)
        return false;
    combine_begin(c, select,
                  MIR_LIST(kind == AND ? other : srcs[0], kind == AND ? srcs[1] : other, scc));
    c->in_scc = scc.value;
    facts_of(c, mir_defs(c->inst)[0])->within_exec = kind == AND && is_within_exec(c, other);
    return combine_commit(c);
}

static void simplify_not(combiner *c)
{
    static const uint8_t opposite[] = {
        [AND] = NAND, [OR] = NOR,   [XOR] = XNOR,       [NAND] = AND,
        [NOR] = OR,   [XNOR] = XOR, [AND_NOT] = OR_NOT, [OR_NOT] = AND_NOT};
    if (invert_compare(c, combine_src(c, 0), false))
        return;
    const mir_inst *inner = combine_sole_producer(c, combine_src(c, 0));
    logic kind = inner ? logic_of(c, inner->op) : NO_LOGIC;
    bool swaps = kind == AND_NOT || kind == OR_NOT; /* ~(a & ~b) is b | ~a */
    if (kind < NOT)
        become_logic(c, opposite[kind], mir_srcs(inner)[swaps], mir_srcs(inner)[!swaps]);
}

static void note_inactive_lanes(const combiner *c)
{
    logic kind = logic_of(c, c->inst->op);
    if (kind != AND && kind != OR && kind != XOR && kind != AND_NOT)
        return;
    bool first = is_within_exec(c, combine_src(c, 0));
    bool second = is_within_exec(c, combine_src(c, 1));
    facts_of(c, mir_defs(c->inst)[0])->within_exec =
        kind == AND ? first || second : first && (second || kind == AND_NOT);
}

/* m & m, m & -1  =>  m */
static bool drop_neutral(combiner *c, unsigned slot)
{
    mir_operand kept = combine_src(c, slot), other = combine_src(c, !slot);
    if (!(is_same_temp(kept, other) || is_constant(other, UINT32_MAX)) ||
        !combine_only_result_is_used(c, c->inst))
        return false;
    if (is_exec(c, kept)) {
        combine_begin(c, MIR_MASK_OP(c->program, s_mov), MIR_LIST(kept));
        return combine_commit(c);
    }
    if (!can_be_replaced_by(c, kept))
        return false;
    combine_alias(c, mir_defs(c->inst)[0], kept);
    return true;
}

static void simplify_logic(combiner *c, logic kind)
{
    if (kind == NOT) {
        simplify_not(c);
    } else if (kind == AND_NOT) {
        if (is_exec(c, combine_src(c, 0)))
            invert_compare(c, combine_src(c, 1), true);
    } else if (kind == AND &&
               (drop_exec(c, 0) || drop_exec(c, 1) || drop_neutral(c, 0) || drop_neutral(c, 1))) {
        return;
    } else if (kind <= OR && (select_by_uniform(c, kind, 0) || select_by_uniform(c, kind, 1))) {
        return;
    } else if (kind <= XOR && !absorb_not(c, kind, 1) && !absorb_not(c, kind, 0) && kind == AND) {
        if (!test_in_place(c, 0))
            test_in_place(c, 1);
    }
    if (c->inst->op)
        note_inactive_lanes(c);
}

/* (a << n) + b  =>  s_lshlN_add_u32(a, b)   for n of 1 to 4 */
static bool fuse_shift(combiner *c, unsigned slot)
{
    static const uint16_t by_count[] = {s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32,
                                        s_lshl4_add_u32};
    if (combine_op_of(c, combine_src(c, slot)) != s_lshl_b32)
        return false;
    const mir_inst *shift = combine_summand_producer(c, combine_src(c, slot));
    if (!shift || mir_srcs(shift)[1].kind != MIR_CONST || mir_srcs(shift)[1].value - 1 > 3)
        return false;
    combine_begin(c, by_count[mir_srcs(shift)[1].value - 1],
                  MIR_LIST(mir_srcs(shift)[0], combine_src(c, !slot)));
    return combine_commit(c);
}

/* x + (scc ? 1 : 0)  =>  x + 0 + carry, and likewise for a subtraction. */
static bool carry_in(combiner *c, isa_op op, unsigned slot)
{
    if (combine_op_of(c, combine_src(c, slot)) != s_cselect_b32)
        return false;
    const mir_operand *srcs = mir_srcs(facts_of(c, combine_src(c, slot))->def);
    if (!is_constant(srcs[0], 1) || !is_constant(srcs[1], 0) || srcs[2].value != c->in_scc)
        return false;
    combine_begin(c, op, MIR_LIST(combine_src(c, !slot), mir_u32(0), srcs[2]));
    return combine_commit(c);
}

/* count(low half) + count(high half)  =>  count(the pair) */
static bool count_pair(combiner *c)
{
    const mir_inst *first = combine_plain_producer(c, combine_src(c, 0), s_bcnt1_i32_b32);
    const mir_inst *second = combine_plain_producer(c, combine_src(c, 1), s_bcnt1_i32_b32);
    if (!first || !second || combine_op_of(c, mir_srcs(first)[0]) != p_split)
        return false;
    mir_operand a = mir_srcs(first)[0], b = mir_srcs(second)[0];
    const mir_inst *split = facts_of(c, a)->def;
    if (split->def_count != 2 || mir_srcs(split)[0].bytes != 8 ||
        combine_producer(c, mir_defs(split)[0]) != split ||
        !is_same_temp(b, mir_defs(split)[is_same_temp(a, mir_defs(split)[0])]))
        return false;
    combine_begin(c, s_bcnt1_i32_b64, MIR_LIST(mir_srcs(split)[0]));
    return combine_commit(c);
}

/* a * b + x  =>  s_fmac(a, b, x), or s_fmaak if x is a constant */
static bool fuse_product(combiner *c, unsigned slot)
{
    const mir_inst *product = combine_sole_producer(c, combine_src(c, slot));
    mir_operand addend = combine_src(c, !slot);
    if (!product || product->op != s_mul_f32 || (product->flags | c->inst->flags) & MIR_EXACT)
        return false;
    combine_begin(c, mir_is_const(addend) ? s_fmaak_f32 : s_fmac_f32,
                  MIR_LIST(mir_srcs(product)[0], mir_srcs(product)[1], addend));
    return combine_commit(c);
}

void combine_scalar(combiner *c)
{
    if (!c->inst->def_count || !mir_is_temp(mir_defs(c->inst)[0]))
        return;
    switch (c->inst->op) {
    case s_add_u32:
    case s_add_i32:
        if (combine_only_result_is_used(c, c->inst) && !carry_in(c, s_addc_u32, 0) &&
            !carry_in(c, s_addc_u32, 1) && !count_pair(c) && !fuse_shift(c, 0))
            fuse_shift(c, 1);
        break;
    case s_sub_u32:
    case s_sub_i32:
        if (is_constant(combine_src(c, 0), 0) && mir_is_temp(combine_src(c, 1)))
            facts_of(c, combine_src(c, 1))->negated = mir_defs(c->inst)[0].value;

        if (combine_only_result_is_used(c, c->inst))
            carry_in(c, s_subb_u32, 1);
        break;
    case s_add_f32:
        if (!fuse_product(c, 0))
            fuse_product(c, 1);
        break;
    default:
        if (mir_has_property(c->inst, ISA_SCC_IS_NONZERO) && logic_of(c, c->inst->op) != NO_LOGIC)
            simplify_logic(c, logic_of(c, c->inst->op));
    }
}

static void exchange_choices(mir_inst *select)
{
    signed_term first = term_at(select, 0);
    set_term(select, 0, term_at(select, 1));
    set_term(select, 1, first);
}

/* ~mask ? a : b  =>  mask ? b : a.  The short encoding needs a VGPR as src 1, which the opposite
 * compare may allow. */
void combine_select(combiner *c)
{
    if (c->inst->mods.valu.opsel)
        return;
    mir_operand mask = combine_src(c, 2);
    const mir_inst *negation = combine_producer(c, mask);
    mir_inst *compare = invertible_compare(c, mask);
    if (negation && negation->op == MIR_MASK_OP(c->program, s_not)) {
        exchange_choices(combine_edit(c));
        mir_srcs(c->draft)[2] = mir_srcs(negation)[0];
        combine_commit(c);
    } else if (compare && mir_is_vgpr(combine_src(c, 0)) && !mir_is_vgpr(combine_src(c, 1))) {
        exchange_choices(combine_edit(c));
        if (combine_commit(c))
            compare->op = mir_info(compare->op)->inverse;
    }
}
