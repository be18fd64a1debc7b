/* Random subgroup operations, defined at any subgroup size under maximal reconvergence. */
#include "state.h"

static node *scope(generator *g)
{
    return fixed_word(g, SpvScopeSubgroup);
}

static node *ballot(generator *g, node *condition)
{
    return fixed(MAKE(g, GROUP(Ballot), leaf_type(g->p, U32, 4), scope(g), condition));
}

static node *active_lanes(generator *g)
{
    return ballot(g, fixed(constant(g, g->truth, 1)));
}

static node *random_reduction(generator *g, node *x)
{
    static const uint32_t of_integers[] = {
        GROUP(IAdd), GROUP(IAdd), GROUP(IMul),       GROUP(SMin),      GROUP(UMin),
        GROUP(SMax), GROUP(UMax), GROUP(BitwiseAnd), GROUP(BitwiseOr), GROUP(BitwiseXor)};
    static const uint32_t of_floats[] = {GROUP(FAdd), GROUP(FMin), GROUP(FMax)};
    const type *t = x->type;
    uint32_t op = is_integer(t) ? PICK(g, of_integers)
                  : is_float(t) ? PICK(g, of_floats)
                                : GROUP(LogicalAnd) + below(g, 3);
    uint32_t form = g->uniform ? SpvGroupOperationReduce : below(g, g->p->is_portable ? 3 : 4);
    if (form == SpvGroupOperationExclusiveScan && (op == GROUP(FMin) || op == GROUP(FMax)))
        form = SpvGroupOperationInclusiveScan; /* it would start with an infinity */
    node *operands[] = {scope(g), fit_for_storing(g, x), NULL};
    operands[2] = fixed_word(g, 1u << below(g, 6));
    node *n = make_node(g, op, t, operands, form == SpvGroupOperationClusteredReduce ? 3 : 2);
    n->range.whole += op == GROUP(FAdd) ? 6 : 0;
    return with_literal(n, form);
}

static node *fixed_binary(generator *g, uint32_t op, const type *t, node *x, node *y)
{
    return fixed(MAKE(g, op, t, x, y));
}

static node *is_active(generator *g, node *lane)
{
    node *size = fixed(read_variable(g, g->subgroup_size));
    node *exists = fixed_binary(g, SpvOpULessThan, g->truth, lane, size);
    node *within = fixed_binary(g, SpvOpUMod, g->word, lane, size);
    node *bit = MAKE(g, GROUP(BallotBitExtract), g->truth, scope(g), active_lanes(g), within);
    return fixed_binary(g, SpvOpLogicalAnd, g->truth, exists, fixed(bit));
}

static node *source_lane(generator *g, uint32_t op, node *operand)
{
    node *lane = fixed(read_variable(g, g->lane));
    switch (op) {
    case GROUP(ShuffleXor): return fixed_binary(g, SpvOpBitwiseXor, g->word, lane, operand);
    case GROUP(ShuffleUp): return fixed_binary(g, SpvOpISub, g->word, lane, operand);
    case GROUP(ShuffleDown): return fixed_binary(g, SpvOpIAdd, g->word, lane, operand);
    case GROUP(QuadSwap):
        return fixed_binary(g, SpvOpBitwiseXor, g->word, lane,
                            fixed_word(g, (uint32_t)operand->bits[0] + 1));
    case GROUP(QuadBroadcast):
        return fixed_binary(g, SpvOpBitwiseOr, g->word, masked(g, lane, ~3u), operand);
    default: return operand;
    }
}

/* What comes from a lane that is not active is thrown away. */
static node *random_shuffle(generator *g, node *x)
{
    static const uint32_t ops[] = {GROUP(Shuffle),    GROUP(Shuffle),   GROUP(ShuffleXor),
                                   GROUP(ShuffleXor), GROUP(ShuffleUp), GROUP(ShuffleDown),
                                   GROUP(Broadcast),  GROUP(QuadSwap),  GROUP(QuadBroadcast)};
    uint32_t op = PICK(g, ops);
    uint32_t bound = op == GROUP(QuadSwap) ? 3 : op == GROUP(QuadBroadcast) ? 4 : 2u << below(g, 6);
    /* The operand is computed before x and again after it. */
    node *operand = op == GROUP(Shuffle) && !(x->flags & HAS_EFFECT)
                        ? masked(g, random_value(g, g->word, 0), bound - 1)
                        : fixed_word(g, below(g, bound));
    node *moved = fixed(MAKE(g, op, x->type, scope(g), x, operand));
    node *is_defined = is_active(g, source_lane(g, op, operand));
    node *otherwise = random_value(g, x->type, 0);
    return MAKE(g, SpvOpSelect, x->type, is_defined, moved, otherwise);
}

static node *random_vote(generator *g, unsigned depth)
{
    node *condition = random_value(g, g->truth, depth);
    switch (below(g, g->uniform ? 3 : 5)) {
    case 0: return MAKE(g, GROUP(Any), g->truth, scope(g), condition);
    case 1: return MAKE(g, GROUP(All), g->truth, scope(g), condition);
    case 2: {
        node *x = random_value(g, random_leaf_type(g), 0);
        return MAKE(g, GROUP(AllEqual), g->truth, scope(g), x);
    }
    case 3: return MAKE(g, GROUP(Elect), g->truth, scope(g));
    default: return MAKE(g, GROUP(InverseBallot), g->truth, scope(g), ballot(g, condition));
    }
}

static node *random_from_ballot(generator *g, unsigned depth)
{
    node *mask = ballot(g, random_value(g, g->truth, depth));
    switch (below(g, 5)) {
    case 0:
    case 1: return extract(g, mask, below(g, 2));
    case 2: {
        uint32_t op = one_in(g, 2) ? GROUP(BallotFindLSB) : GROUP(BallotFindMSB);
        return MAKE(g, op, g->word, scope(g), active_lanes(g));
    }
    default: {
        uint32_t form = g->uniform ? SpvGroupOperationReduce : below(g, 3);
        return with_literal(MAKE(g, GROUP(BallotBitCount), g->word, scope(g), mask), form);
    }
    }
}

node *random_subgroup_value(generator *g, const type *t, unsigned depth)
{
    bool is_uniform = g->uniform;
    unsigned choice = below(g, is_uniform ? 4 : 6);
    if (choice == 0)
        return convert(g, t->kind == BOOL ? random_vote(g, depth) : random_from_ballot(g, depth),
                       t);
    g->uniform = one_in(g, 4);
    node *x = random_value(g, t, depth);
    g->uniform = is_uniform;
    if (choice == 1)
        return MAKE(g, GROUP(BroadcastFirst), t, scope(g), x);
    return choice < 4 ? random_reduction(g, x) : random_shuffle(g, x);
}
