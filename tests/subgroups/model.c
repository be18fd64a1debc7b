#include "model.h"

#include "base/half.h"

#include <math.h>

enum { ADD, MUL, MINIMUM, MAXIMUM, AND, OR, XOR };
enum { WHOLE = 64, INCLUSIVE = -1, EXCLUSIVE = -2 }; /* or a cluster size */

uint64_t encode_number(element_type type, double value)
{
    if (type.kind != FLOAT)
        return (uint64_t)(int64_t)value & low_bits(8 * type.bytes);
    if (type.bytes == 2)
        return f16_from_f64(value, ROUND_NEAREST_EVEN);
    return type.bytes == 4 ? f32_bits((float)value) : f64_bits(value);
}

static double float_value(element_type type, uint64_t bits)
{
    if (type.bytes == 2)
        return f16_to_f32((uint16_t)bits);
    return type.bytes == 4 ? f32_from_bits((uint32_t)bits) : f64_from_bits(bits);
}

bool same_number(element_type type, uint64_t a, uint64_t b)
{
    return type.kind == FLOAT ? float_value(type, a) == float_value(type, b) : a == b;
}

static bool is_less(element_type type, uint64_t a, uint64_t b)
{
    if (type.kind == FLOAT)
        return float_value(type, a) < float_value(type, b);
    return type.kind == SIGNED ? sign_extend(a, 8 * type.bytes) < sign_extend(b, 8 * type.bytes)
                               : a < b;
}

static uint64_t combine(element_type type, int how, uint64_t a, uint64_t b)
{
    if (type.kind == FLOAT && how <= MUL) {
        double x = float_value(type, a), y = float_value(type, b);
        return encode_number(type, how == ADD ? x + y : x * y);
    }
    switch (how) {
    case ADD: return (a + b) & low_bits(8 * type.bytes);
    case MUL: return (a * b) & low_bits(8 * type.bytes);
    case MINIMUM: return is_less(type, a, b) ? a : b;
    case MAXIMUM: return is_less(type, a, b) ? b : a;
    case AND: return a & b;
    case OR: return a | b;
    default: return a ^ b;
    }
}

static uint64_t identity(element_type type, int how)
{
    uint64_t ones = low_bits(8 * type.bytes), largest = type.kind == SIGNED ? ones >> 1 : ones;
    switch (how) {
    case MUL: return encode_number(type, 1);
    case MINIMUM: return type.kind == FLOAT ? encode_number(type, INFINITY) : largest;
    case MAXIMUM: return type.kind == FLOAT ? encode_number(type, -INFINITY) : ones - largest;
    case AND: return ones;
    default: return 0;
    }
}

static bool is_active(const wave *w, unsigned lane)
{
    return lane < w->size && w->active >> lane & 1;
}

/* The lanes that a reduction or a scan covers. */
static uint64_t covered(const wave *w, unsigned lane, int extent)
{
    if (extent < 0)
        return w->active & low_bits(lane + (extent == INCLUSIVE));
    return w->active & low_bits((unsigned)extent) << (lane - lane % (unsigned)extent);
}

static bool arithmetic(const wave *w, unsigned lane, const operation *op, uint64_t *result)
{
    *result = identity(w->type, op->a);
    for (uint64_t lanes = covered(w, lane, op->b); lanes; lanes &= lanes - 1)
        *result = combine(w->type, op->a, *result, w->x[lowest_bit(lanes)]);
    return true;
}

enum { FIXED, FIRST, PICKED, FLIP, FLIP_PICKED, UP, DOWN, IN_QUAD };

static bool exchange(const wave *w, unsigned lane, const operation *op, uint64_t *result)
{
    unsigned b = (unsigned)op->b, first = lowest_bit(w->active);
    unsigned sources[] = {b,        first,    w->pick[lane],   lane ^ b, lane ^ w->pick[first],
                          lane - b, lane + b, (lane & ~3u) + b};
    *result = w->x[sources[op->a] % 64];
    return is_active(w, sources[op->a]);
}

enum { ELECT, ALL, ANY, ALL_EQUAL, PARITY, COUNT, LOWEST, HIGHEST, PICKED_BIT, FIRST_BITS };

static bool all_equal(const wave *w)
{
    for (unsigned lane = 0; lane < w->size; lane++) {
        if (is_active(w, lane) && !same_number(w->type, w->x[lane], w->x[lowest_bit(w->active)]))
            return false;
    }
    return true;
}

static bool vote(const wave *w, unsigned lane, const operation *op, uint64_t *result)
{
    uint64_t voters = covered(w, lane, op->b), yes = voters & w->condition;
    unsigned answers[] = {
        [ELECT] = lane == lowest_bit(w->active),
        [ALL] = yes == voters,
        [ANY] = yes != 0,
        [ALL_EQUAL] = all_equal(w),
        [PARITY] = count_ones(yes) & 1,
        [COUNT] = count_ones(yes),
        [LOWEST] = yes ? lowest_bit(yes) : 0,
        [HIGHEST] = yes ? highest_bit(yes) : 0,
        [PICKED_BIT] = yes >> w->pick[lane] & 1,
        [FIRST_BITS] = 0x96 >> lane % 8 & 1,
    };
    *result = encode_number(w->type, answers[op->a]);
    return yes || (op->a != LOWEST && op->a != HIGHEST);
}

/* clang-format off */
#define ARITHMETIC(name, how, needs_integer)                                                       \
    {"subgroup" name "(x)", arithmetic, how, WHOLE, needs_integer},                                \
    {"subgroupInclusive" name "(x)", arithmetic, how, INCLUSIVE, needs_integer},                   \
    {"subgroupExclusive" name "(x)", arithmetic, how, EXCLUSIVE, needs_integer},                   \
    {"subgroupClustered" name "(x, 4)", arithmetic, how, 4, needs_integer},                        \
    {"subgroupClustered" name "(x, 32)", arithmetic, how, 32, needs_integer}
#define EXCHANGE(glsl, a, b) {glsl, exchange, a, b, false}
#define VOTE(glsl, a, b) {glsl, vote, a, b, false}

const operation operations[] = {
    ARITHMETIC("Add", ADD, false),
    ARITHMETIC("Mul", MUL, false),
    ARITHMETIC("Min", MINIMUM, false),
    ARITHMETIC("Max", MAXIMUM, false),
    ARITHMETIC("And", AND, true),
    ARITHMETIC("Or", OR, true),
    ARITHMETIC("Xor", XOR, true),
    {"subgroupClusteredAdd(x, 1)", arithmetic, ADD, 1, false},
    {"subgroupClusteredAdd(x, 2)", arithmetic, ADD, 2, false},
    {"subgroupClusteredAdd(x, 8)", arithmetic, ADD, 8, false},
    {"subgroupClusteredMax(x, 16)", arithmetic, MAXIMUM, 16, false},

    EXCHANGE("subgroupBroadcast(x, 5)", FIXED, 5),
    EXCHANGE("subgroupBroadcast(x, 30)", FIXED, 30),
    EXCHANGE("subgroupBroadcastFirst(x)", FIRST, 0),
    EXCHANGE("subgroupShuffle(x, pick)", PICKED, 0),
    EXCHANGE("subgroupShuffleXor(x, 1)", FLIP, 1),
    EXCHANGE("subgroupShuffleXor(x, 6)", FLIP, 6),
    EXCHANGE("subgroupShuffleXor(x, 8)", FLIP, 8),
    EXCHANGE("subgroupShuffleXor(x, 19)", FLIP, 19),
    EXCHANGE("subgroupShuffleXor(x, 32)", FLIP, 32),
    EXCHANGE("subgroupShuffleXor(x, subgroupBroadcastFirst(pick))", FLIP_PICKED, 0),
    EXCHANGE("subgroupShuffleUp(x, 3)", UP, 3),
    EXCHANGE("subgroupShuffleDown(x, 17)", DOWN, 17),
    EXCHANGE("subgroupQuadBroadcast(x, 2)", IN_QUAD, 2),
    EXCHANGE("subgroupQuadSwapHorizontal(x)", FLIP, 1),
    EXCHANGE("subgroupQuadSwapVertical(x)", FLIP, 2),
    EXCHANGE("subgroupQuadSwapDiagonal(x)", FLIP, 3),

    VOTE("subgroupElect()", ELECT, WHOLE),
    VOTE("subgroupAll(condition)", ALL, WHOLE),
    VOTE("subgroupAny(condition)", ANY, WHOLE),
    VOTE("subgroupAllEqual(x)", ALL_EQUAL, WHOLE),
    VOTE("subgroupXor(condition)", PARITY, WHOLE),
    VOTE("subgroupInclusiveOr(condition)", ANY, INCLUSIVE),
    VOTE("subgroupExclusiveAnd(condition)", ALL, EXCLUSIVE),
    VOTE("subgroupClusteredOr(condition, 4)", ANY, 4),
    VOTE("subgroupClusteredXor(condition, 16)", PARITY, 16),
    VOTE("subgroupBallotBitCount(subgroupBallot(condition))", COUNT, WHOLE),
    VOTE("subgroupBallotInclusiveBitCount(subgroupBallot(condition))", COUNT, INCLUSIVE),
    VOTE("subgroupBallotExclusiveBitCount(subgroupBallot(condition))", COUNT, EXCLUSIVE),
    VOTE("subgroupBallotBitCount(subgroupBallot(condition) & gl_SubgroupLtMask)", COUNT, EXCLUSIVE),
    VOTE("subgroupBallotFindLSB(subgroupBallot(condition))", LOWEST, WHOLE),
    VOTE("subgroupBallotFindMSB(subgroupBallot(condition))", HIGHEST, WHOLE),
    VOTE("subgroupBallotBitExtract(subgroupBallot(condition), pick)", PICKED_BIT, WHOLE),
    VOTE("subgroupInverseBallot(uvec4(0x96969696u))", FIRST_BITS, WHOLE),
};
/* clang-format on */

const size_t operation_count = sizeof operations / sizeof *operations;
