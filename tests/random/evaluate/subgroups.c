/* Operations across a subgroup. Operand 0 is always the scope. */
#include "state.h"

typedef struct subgroup {
    const machine *m;
    const node *n;
    const value *operands;
    value result;
    unsigned first;  /* in the workgroup */
    uint64_t active; /* counted from there, as lanes are in this file */
} subgroup;

static uint64_t *at(const subgroup *s, value x, uint32_t component, unsigned lane)
{
    return &scalar_of(s->m, x, component)[s->first + lane];
}

static uint32_t combiner(uint32_t op)
{
    static const uint32_t from_add_on[] = {
        SpvOpIAdd,       SpvOpFAdd,       SpvOpIMul,       SpvOpFMul,
        GLSL(SMin),      GLSL(UMin),      GLSL(FMin),      GLSL(SMax),
        GLSL(UMax),      GLSL(FMax),      SpvOpBitwiseAnd, SpvOpBitwiseOr,
        SpvOpBitwiseXor, SpvOpBitwiseAnd, SpvOpBitwiseOr,  SpvOpBitwiseXor};
    return from_add_on[op - GROUP(IAdd)];
}

static uint64_t identity(uint32_t op, unsigned width)
{
    switch (op) {
    case SpvOpIMul: return 1;
    case GLSL(SMin): return low_bits(width - 1);
    case GLSL(SMax): return (uint64_t)1 << (width - 1);
    case GLSL(UMin):
    case SpvOpBitwiseAnd: return low_bits(width);
    default: return 0;
    }
}

/* Each cluster is scanned, and a reduction then gives all its lanes the total. */
static void reduce(const subgroup *s, uint32_t c)
{
    uint32_t op = combiner(s->n->op), form = s->n->literals[0];
    unsigned size = s->n->count == 3 ? (unsigned)s->n->operands[2]->bits[0] : s->m->subgroup_size;
    kind k = s->n->type->kind;
    for (unsigned first = 0; first < s->m->subgroup_size; first += size) {
        uint64_t cluster = s->active & low_bits(size) << first, sum = identity(op, bits_of(k));
        EACH_LANE (lane, cluster) {
            uint64_t x = *at(s, s->operands[1], c, lane), before = sum;
            sum = lane == lowest_bit(cluster) ? x : calculate(op, k, k, (uint64_t[]){sum, x, 0});
            *at(s, s->result, c, lane) = form == SpvGroupOperationExclusiveScan ? before : sum;
        }
        if (form == SpvGroupOperationExclusiveScan || form == SpvGroupOperationInclusiveScan)
            continue;
        EACH_LANE (lane, cluster)
            *at(s, s->result, c, lane) = sum;
    }
}

static uint64_t source_lane(const subgroup *s, unsigned lane)
{
    if (s->n->op == GROUP(BroadcastFirst))
        return lowest_bit(s->active);
    uint64_t operand = *at(s, s->operands[2], 0, lane);
    switch (s->n->op) {
    case GROUP(ShuffleXor): return lane ^ operand;
    case GROUP(ShuffleUp): return lane - operand;
    case GROUP(ShuffleDown): return lane + operand;
    case GROUP(QuadSwap): return lane ^ (operand + 1);
    case GROUP(QuadBroadcast): return (lane & ~3u) + operand;
    default: return operand;
    }
}

static void shuffle(const subgroup *s, uint32_t c)
{
    EACH_LANE (lane, s->active) {
        uint64_t source = source_lane(s, lane);
        bool is_active = source < 64 && s->active >> source & 1;
        *at(s, s->result, c, lane) = is_active ? *at(s, s->operands[1], c, (unsigned)source) : 0;
    }
}

/* The lanes where the operand is true, or for AllEqual where it is as in the first lane. */
static uint64_t take_vote(const subgroup *s)
{
    const type *t = s->n->operands[1]->type;
    uint64_t votes = s->active;
    for (uint32_t c = 0; c < t->count; c++) {
        uint64_t wanted =
            s->n->op == GROUP(AllEqual) ? *at(s, s->operands[1], c, lowest_bit(s->active)) : 1;
        EACH_LANE (lane, s->active) {
            uint64_t pair[] = {*at(s, s->operands[1], c, lane), wanted, 0};
            if (!calculate(is_float(t) ? SpvOpFOrdEqual : SpvOpIEqual, BOOL, t->kind, pair))
                votes &= ~((uint64_t)1 << lane);
        }
    }
    return votes;
}

static void vote(const subgroup *s, uint32_t c)
{
    uint64_t votes = s->n->op == GROUP(Elect) ? 0 : take_vote(s);
    EACH_LANE (lane, s->active) {
        *at(s, s->result, c, lane) = s->n->op == GROUP(Elect)    ? lane == lowest_bit(s->active)
                                     : s->n->op == GROUP(Any)    ? votes != 0
                                     : s->n->op != GROUP(Ballot) ? votes == s->active
                                     : c < 2                     ? (uint32_t)(votes >> 32 * c)
                                                                 : 0;
    }
}

static uint64_t read_ballot(const subgroup *s, unsigned lane)
{
    uint64_t mask = *at(s, s->operands[1], 0, lane) | *at(s, s->operands[1], 1, lane) << 32;
    uint32_t form = s->n->literals[0];
    switch (s->n->op) {
    case GROUP(InverseBallot): return mask >> lane & 1;
    case GROUP(BallotBitExtract): return mask >> *at(s, s->operands[2], 0, lane) & 1;
    case GROUP(BallotFindLSB): return lowest_bit(mask);
    case GROUP(BallotFindMSB): return highest_bit(mask);
    default:
        if (form != SpvGroupOperationReduce)
            mask &= low_bits(lane + (form == SpvGroupOperationInclusiveScan));
        return count_ones(mask);
    }
}

static void evaluate_component(const subgroup *s, uint32_t c)
{
    uint32_t op = s->n->op;
    if (op >= GROUP(IAdd) && op <= GROUP(LogicalXor)) {
        reduce(s, c);
    } else if (op <= GROUP(AllEqual) || op == GROUP(Ballot)) {
        vote(s, c);
    } else if (op >= GROUP(InverseBallot) && op <= GROUP(BallotFindMSB)) {
        EACH_LANE (lane, s->active)
            *at(s, s->result, c, lane) = read_ballot(s, lane);
    } else {
        shuffle(s, c);
    }
}

void evaluate_subgroup(const machine *m, const node *n, const value *operands, value result)
{
    subgroup s = {m, n, operands, .first = 0};
    s.result = result;
    for (; s.first < m->lane_count; s.first += m->subgroup_size) {
        s.active = (uint64_t)(m->active >> s.first) & low_bits(m->subgroup_size);
        for (uint32_t c = 0; c < n->type->count && s.active; c++)
            evaluate_component(&s, c);
    }
}
