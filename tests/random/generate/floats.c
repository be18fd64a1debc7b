/* Random arithmetic on floats.
 *
 * A compiler may fuse and regroup operations, so each value has a range within which every order
 * is exact. What would outgrow its significand is first rounded to a whole number or clamped. Only
 * a zero's sign is left open, so these floats are never cast to bits. */
#include "state.h"

#include <math.h>

static const unsigned significand_bits[] = {[F16] = 11, [F32] = 24, [F64] = 53};

/* Of all floats in variables, in memory and in aggregates. Four products of them add up exactly. */
float_range stored_range(kind k)
{
    static const float_range ranges[] = {[F16] = {2, 2}, [F32] = {8, 3}, [F64] = {20, 5}};
    return ranges[k];
}

uint64_t random_float_bits(generator *g, kind k)
{
    static const double common[] = {0, 1, -1, 0.5, -0.5, 2, -2, 4, -4, 0.25};
    float_range range = stored_range(k);
    if (one_in(g, 2))
        return encode_float(k, PICK(g, common));
    unsigned steps = 1u << (range.fraction + below(g, range.whole + 1u));
    return encode_float(k, ldexp((double)below(g, 2 * steps) - steps, -range.fraction));
}

static node *ranged(node *n, unsigned whole, unsigned fraction)
{
    n->range = (float_range){(uint8_t)whole, (uint8_t)fraction};
    return n;
}

static node *number(generator *g, const type *t, double value)
{
    return fixed(constant(g, t, encode_float(t->kind, value)));
}

static node *round_to_whole(generator *g, node *x)
{
    static const uint32_t ops[] = {GLSL(Floor), GLSL(Ceil), GLSL(Trunc), GLSL(RoundEven)};
    uint32_t op = PICK(g, ops);
    return ranged(MAKE(g, op, x->type, x), x->range.whole, 0);
}

static node *clamp(generator *g, node *x, unsigned whole)
{
    double high = ldexp(1, (int)whole);
    node *low = number(g, x->type, one_in(g, whole ? 4 : 1) ? 0 : -high);
    uint32_t op = one_in(g, 4) ? GLSL(NClamp) : GLSL(FClamp);
    return ranged(MAKE(g, op, x->type, x, low, number(g, x->type, high)), whole, x->range.fraction);
}

static node *fit(generator *g, node *x, float_range range)
{
    if (x->range.fraction > range.fraction)
        x = round_to_whole(g, x);
    return x->range.whole > range.whole ? clamp(g, x, range.whole) : x;
}

node *fit_for_storing(generator *g, node *x)
{
    return is_float(x->type) ? fit(g, x, stored_range(x->type->kind)) : x;
}

static float_range range_of_result(const node *n)
{
    float_range x = n->operands[0]->range, y = n->operands[1]->range;
    if (n->op == SpvOpFAdd || n->op == SpvOpFSub)
        return (float_range){MAX(x.whole, y.whole) + 1, MAX(x.fraction, y.fraction)};
    float_range product = {x.whole + y.whole + 2 * (n->op == SpvOpDot), x.fraction + y.fraction};
    if (n->op != GLSL(Fma))
        return product;
    float_range z = n->operands[2]->range;
    return (float_range){MAX(product.whole, z.whole) + 1, MAX(product.fraction, z.fraction)};
}

static node *make_exact(generator *g, node *n)
{
    n->range = range_of_result(n);
    if (n->range.whole + n->range.fraction > (int)significand_bits[n->type->kind]) {
        for (uint32_t i = 0; i < n->count; i++)
            n->operands[i] = fit_for_storing(g, n->operands[i]);
        n->range = range_of_result(n);
    }
    n->flags |= n->op < OP_GLSL && one_in(g, 8) ? IS_PRECISE : 0;
    return n;
}

static node *random_product(generator *g, const type *t, unsigned depth)
{
    if (!uses(g, USES_VECTORS) || one_in(g, 2))
        return random_operation(g, GLSL(Fma), t, 3, depth);
    if (t->count > 1) {
        node *x = random_value(g, t, depth), *y = random_value(g, t->parts[0], 0);
        return MAKE(g, SpvOpVectorTimesScalar, t, x, y);
    }
    node *n = random_operation(g, SpvOpDot, leaf_type(g->p, t->kind, 2 + below(g, 3)), 2, depth);
    n->type = t;
    return n;
}

node *random_float(generator *g, const type *t, unsigned depth)
{
    static const uint32_t unary[] = {SpvOpFNegate, SpvOpFNegate, GLSL(FAbs),
                                     GLSL(FAbs),   GLSL(Fract),  GLSL(FSign)};
    static const uint32_t choices[] = {GLSL(FMin), GLSL(FMax), GLSL(NMin), GLSL(NMax), GLSL(Step)};
    static const uint32_t arithmetic[] = {SpvOpFAdd, SpvOpFSub, SpvOpFMul};
    switch (below(g, 12)) {
    case 0:
    case 1: return random_operation(g, PICK(g, unary), t, 1, depth);
    case 2:
    case 3: return random_operation(g, PICK(g, choices), t, 2, depth);
    case 4: return round_to_whole(g, random_value(g, t, depth));
    case 5: return clamp(g, random_value(g, t, depth), 0);
    case 6: return make_exact(g, random_product(g, t, depth));
    default: return make_exact(g, random_operation(g, PICK(g, arithmetic), t, 2, depth));
    }
}

static node *float_from_integer(generator *g, node *x, const type *to)
{
    unsigned width = bits_of(x->type->kind), most = significand_bits[to->kind];
    unsigned kept = one_in(g, 2) ? stored_range(to->kind).whole : 1 + below(g, most);
    bool is_signed = one_in(g, 2);
    if (kept < width && !is_signed) {
        x = masked(g, x, low_bits(kept));
    } else if (kept < width) {
        node *count = fixed(constant(g, x->type, width - kept));
        x = fixed(MAKE(g, SpvOpShiftRightArithmetic, x->type, x, count));
    }
    node *n = MAKE(g, is_signed ? SpvOpConvertSToF : SpvOpConvertUToF, to, x);
    return ranged(n, MIN(kept, width), 0);
}

static node *integer_from_float(generator *g, node *x, const type *to)
{
    unsigned width = bits_of(to->kind);
    if (x->range.fraction && one_in(g, 2)) { /* so that the fraction counts too */
        node *scale = number(g, x->type, ldexp(1, x->range.fraction));
        x = ranged(MAKE(g, SpvOpFMul, x->type, x, scale), x->range.whole + x->range.fraction, 0);
    }
    x = x->range.whole > width - 2 ? clamp(g, x, width - 2) : x;
    if (!one_in(g, 3))
        return MAKE(g, SpvOpConvertFToS, to, x);
    return MAKE(g, SpvOpConvertFToU, to, fixed(MAKE(g, GLSL(FAbs), x->type, x)));
}

node *convert_float(generator *g, node *x, const type *to)
{
    if (!is_float(to))
        return integer_from_float(g, x, to);
    if (!is_float(x->type))
        return float_from_integer(g, x, to);
    if (x->range.whole + x->range.fraction > (int)significand_bits[to->kind])
        x = fit(g, x, stored_range(to->kind));
    return MAKE(g, SpvOpFConvert, to, x);
}

/* A float with the `given` bits, and any sign and `open` bits. */
static node *float_from_bits(generator *g, const type *t, uint64_t given, uint64_t open,
                             unsigned depth)
{
    const type *raw = with_kind(g, t, t->kind - F16 + U16);
    node *x = masked(g, random_value(g, raw, depth), open | encode_float(t->kind, -0.0));
    x = fixed(MAKE(g, SpvOpBitwiseOr, raw, x, fixed(constant(g, raw, given))));
    return fixed(MAKE(g, SpvOpBitcast, t, x));
}

/* Often an infinity or a quiet NaN. */
static node *random_special(generator *g, const type *t, unsigned depth)
{
    static const uint32_t ops[] = {SpvOpFNegate, GLSL(FAbs), GLSL(NMin), GLSL(NMax)};
    if (one_in(g, 4))
        return random_value(g, t, 0);
    if (depth == 0 || one_in(g, 2)) {
        uint64_t open = (uint64_t)3 << (significand_bits[t->kind] - 2);
        return float_from_bits(g, t, encode_float(t->kind, INFINITY) & ~open, open, 0);
    }
    unsigned choice = below(g, COUNT_OF(ops));
    node *x = random_special(g, t, depth - 1), *y = random_special(g, t, 0);
    return fixed(make_node(g, ops[choice], t, (node *[]){x, y}, 1 + choice / 2));
}

node *random_special_test(generator *g, const type *t, unsigned depth)
{
    const type *real = with_kind(g, t, random_kind(g, true));
    node *x = random_special(g, real, depth);
    if (one_in(g, 6))
        return make_node(g, one_in(g, 2) ? SpvOpIsNan : SpvOpIsInf, t, &x, 1);
    node *y = one_in(g, 6) && !(x->flags & HAS_EFFECT) ? x : random_special(g, real, depth);
    return make_node(g, SpvOpFOrdEqual + below(g, 12), t, (node *[]){x, y}, 2);
}

static node *precise(generator *g, uint32_t op, node *x, node *y)
{
    node *n = MAKE(g, op, x->type, x, y);
    n->flags |= IS_PRECISE;
    return fixed(n);
}

/* The bits of x * y + z under NoContraction, where both roundings show. They lose their sign, in
 * case they are a zero's. */
node *random_rounded_bits(generator *g, const type *t, unsigned depth)
{
    const type *real = with_kind(g, t, t->kind - U16 + F16);
    node *terms[3];
    for (unsigned i = 0; i < 3; i++) /* each from 1/2 to 2 */
        terms[i] = float_from_bits(g, real, encode_float(real->kind, 0.5),
                                   low_bits(significand_bits[real->kind]), i ? 0 : depth);
    node *product = precise(g, SpvOpFMul, terms[0], terms[1]);
    node *sum = precise(g, one_in(g, 2) ? SpvOpFAdd : SpvOpFSub, product, terms[2]);
    node *mask = fixed(constant(g, t, low_bits(bits_of(t->kind) - 1)));
    return MAKE(g, SpvOpBitwiseAnd, t, fixed(MAKE(g, SpvOpBitcast, t, sum)), mask);
}
