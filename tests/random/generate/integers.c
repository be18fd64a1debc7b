/* Random arithmetic on integers and booleans. */
#include "state.h"

uint64_t random_integer_bits(generator *g, unsigned width)
{
    uint64_t top = (uint64_t)1 << (width - 1), any = next_random(&g->random);
    uint64_t edges[] = {0,
                        1,
                        any % 8,
                        any % 70,
                        0 - any % 18,
                        UINT64_MAX,
                        top,
                        top - 1,
                        any,
                        any,
                        any >> 40,
                        top >> any % width,
                        0xffu << (any & 24),
                        0xffffu << (any & 16),
                        low_bits(any % width),
                        UINT64_MAX << any % width};
    return PICK(g, edges) & low_bits(width);
}

static node *random_shift(generator *g, const type *t, unsigned depth)
{
    static const uint32_t ops[] = {SpvOpShiftLeftLogical, SpvOpShiftRightLogical,
                                   SpvOpShiftRightArithmetic};
    uint32_t op = PICK(g, ops), width = bits_of(t->kind);
    const type *count_type = one_in(g, 2) ? t : with_kind(g, t, random_kind(g, false));
    node *x = random_value(g, t, depth);
    uint32_t step = one_in(g, 3) ? 8 : 1;
    node *count = one_in(g, 3) ? masked(g, random_value(g, count_type, depth), width - 1)
                               : fixed(constant(g, count_type, below(g, width / step) * step));
    return MAKE(g, op, t, x, count);
}

/* Neither 0 nor, if it is signed, -1. */
static node *random_divisor(generator *g, const type *t, bool is_signed)
{
    uint64_t all = low_bits(bits_of(t->kind)), bits = random_integer_bits(g, bits_of(t->kind));
    if (one_in(g, 2) || (t->kind == U64 && !one_in(g, 4)))
        return fixed(constant(g, t, !bits || (is_signed && bits == all) ? 7 : bits));
    node *x = random_value(g, t, 0);
    x = is_signed || one_in(g, 2) ? masked(g, x, (one_in(g, 2) ? all : bits) & ~(uint64_t)1) : x;
    return fixed(MAKE(g, GLSL(UMax), t, x, fixed(constant(g, t, 1 + 2 * below(g, 2)))));
}

static node *random_division(generator *g, const type *t, unsigned depth)
{
    static const uint32_t ops[] = {SpvOpUDiv, SpvOpUMod, SpvOpSDiv, SpvOpSRem, SpvOpSMod};
    /* Remainders of negative numbers are defined only by VK_KHR_maintenance8. */
    uint32_t op = ops[below(g, g->p->is_portable ? 3 : COUNT_OF(ops))];
    node *x = random_value(g, t, depth);
    if (t->count == 1 && op == SpvOpUDiv && !(x->flags & HAS_EFFECT) && one_in(g, 4)) {
        node *y = random_value(g, t, 0), *zero = fixed(constant(g, t, 0));
        node *is_defined = fixed(MAKE(g, SpvOpINotEqual, g->truth, y, zero));
        return MAKE(g, OP_IF, t, is_defined, fixed(MAKE(g, op, t, x, y)), zero);
    }
    node *divisor = random_divisor(g, t, op != SpvOpUDiv && op != SpvOpUMod);
    return MAKE(g, op, t, x, divisor);
}

static node *random_bit_field(generator *g, const type *t, unsigned depth)
{
    uint32_t first = below(g, 32), most = one_in(g, 4) ? 32 - first : below(g, 33 - first);
    node *offset = one_in(g, 3) ? masked(g, random_value(g, g->word, 0), first) : word(g, first);
    node *width = word(g, most);
    if (one_in(g, 3)) {
        node *any = random_value(g, g->word, 0);
        width = MAKE(g, GLSL(UMin), g->word, any, fixed(width));
    }
    node *x = random_value(g, t, depth);
    if (one_in(g, 3)) {
        node *y = random_value(g, t, 0);
        return MAKE(g, SpvOpBitFieldInsert, t, x, y, fixed(offset), fixed(width));
    }
    uint32_t op = one_in(g, 2) ? SpvOpBitFieldUExtract : SpvOpBitFieldSExtract;
    return MAKE(g, op, t, x, fixed(offset), fixed(width));
}

static node *random_word_operation(generator *g, const type *t, unsigned depth)
{
    static const uint32_t unary[] = {SpvOpBitCount, SpvOpBitReverse, GLSL(FindILsb), GLSL(FindUMsb),
                                     GLSL(FindSMsb)};
    if (one_in(g, 2))
        return random_bit_field(g, t, depth);
    return random_operation(g, PICK(g, unary), t, 1, depth);
}

static node *random_extended(generator *g, const type *t, unsigned depth)
{
    static const uint32_t ops[] = {SpvOpIAddCarry, SpvOpISubBorrow, SpvOpUMulExtended,
                                   SpvOpSMulExtended};
    node *n = random_operation(g, PICK(g, ops), t, 2, depth);
    n->type = struct_type(g->p, (const type *[]){t, t}, 2);
    return extract(g, n, !one_in(g, 4));
}

static node *random_dot_product(generator *g, const type *t, unsigned depth)
{
    static const uint32_t ops[] = {SpvOpUDot, SpvOpSDot, SpvOpSUDot};
    kind k = U8 + below(g, t->kind - U8 + 1);
    const type *factor = leaf_type(g->p, k, k == U8 ? 4 : 2);
    node *n = random_operation(g, PICK(g, ops), factor, 2, depth);
    n->type = t;
    return n;
}

static node *random_bit_cast(generator *g, const type *t, unsigned depth)
{
    kind k = U8 + below(g, 4);
    unsigned bits = bits_of(t->kind) * t->count, count = bits / bits_of(k);
    if (k == t->kind || bits % bits_of(k) || count > 4 ||
        MAX(count, t->count) % MIN(count, t->count))
        return NULL;
    node *x = random_value(g, leaf_type(g->p, k, count), depth);
    return MAKE(g, SpvOpBitcast, t, x);
}

static node *random_clamp(generator *g, const type *t, unsigned depth)
{
    unsigned width = bits_of(t->kind);
    uint64_t low = random_integer_bits(g, width), high = random_integer_bits(g, width);
    bool is_signed = one_in(g, 2);
    bool is_ordered = is_signed ? sign_extend(low, width) < sign_extend(high, width) : low < high;
    node *x = random_value(g, t, depth);
    return MAKE(g, is_signed ? GLSL(SClamp) : GLSL(UClamp), t, x,
                fixed(constant(g, t, is_ordered ? low : high)),
                fixed(constant(g, t, is_ordered ? high : low)));
}

/* Null if what was drawn does not suit. */
static node *random_rare_integer(generator *g, const type *t, unsigned depth)
{
    static const uint32_t unary[] = {SpvOpNot, SpvOpNot, SpvOpSNegate, GLSL(SAbs), GLSL(SSign)};
    bool is_portable = g->p->is_portable;
    switch (below(g, 14)) {
    case 0:
    case 1: return random_operation(g, PICK(g, unary), t, 1, depth);
    case 2: return uses(g, USES_DIVISION) ? random_division(g, t, depth) : NULL;
    case 3:
    case 4: return t->kind == U32 ? random_word_operation(g, t, depth) : NULL;
    case 5: return t->kind == U32 || !is_portable ? random_extended(g, t, depth) : NULL;
    case 6: return t->count == 1 && one_in(g, 3) ? random_dot_product(g, t, depth) : NULL;
    case 7: return random_bit_cast(g, t, depth);
    case 8: return random_clamp(g, t, depth);
    case 9: return uses(g, USES_FLOATS) && t->kind != U8 ? random_rounded_bits(g, t, depth) : NULL;
    default: return random_shift(g, t, depth);
    }
}

node *random_integer(generator *g, const type *t, unsigned depth)
{
    static const uint32_t ops[] = {SpvOpIAdd,       SpvOpIAdd,      SpvOpIAdd,      SpvOpISub,
                                   SpvOpISub,       SpvOpIMul,      SpvOpIMul,      SpvOpBitwiseAnd,
                                   SpvOpBitwiseAnd, SpvOpBitwiseOr, SpvOpBitwiseOr, SpvOpBitwiseXor,
                                   SpvOpBitwiseXor, GLSL(UMin),     GLSL(UMax),     GLSL(SMin),
                                   GLSL(SMax)};
    node *n = one_in(g, 2) ? random_rare_integer(g, t, depth) : NULL;
    if (n)
        return n;
    n = random_operation(g, PICK(g, ops), t, 2, depth);
    if (one_in(g, 4)) /* most rewrite rules want a constant */
        n->operands[1] = random_constant(g, t);
    return n;
}

static node *random_comparison(generator *g, const type *t, unsigned depth)
{
    if (g->p->keeps_special_floats && one_in(g, 3))
        return random_special_test(g, t, depth);
    bool of_floats = uses(g, USES_FLOATS) && one_in(g, 3);
    const type *compared = with_kind(g, t, random_kind(g, of_floats));
    uint32_t op = of_floats ? SpvOpFOrdEqual + below(g, 12) : SpvOpIEqual + below(g, 10);
    node *n = random_operation(g, op, compared, 2, depth);
    if (!of_floats && one_in(g, 3)) { /* few bits, or they would never be equal */
        node *few = constant(g, compared, 1 + below(g, 7));
        n->operands[0] = MAKE(g, SpvOpBitwiseAnd, compared, n->operands[0], few);
        n->operands[1] = constant(g, compared, below(g, 4));
    }
    n->type = t;
    return n;
}

node *random_boolean(generator *g, const type *t, unsigned depth)
{
    static const uint32_t logic[] = {SpvOpLogicalAnd, SpvOpLogicalAnd,   SpvOpLogicalOr,
                                     SpvOpLogicalOr,  SpvOpLogicalEqual, SpvOpLogicalNotEqual};
    unsigned choice = below(g, 10);
    if (choice == 0)
        return random_operation(g, SpvOpLogicalNot, t, 1, depth);
    if (choice < 3)
        return random_operation(g, PICK(g, logic), t, 2, depth);
    if (choice > 3 || t->count > 1 || !uses(g, USES_VECTORS))
        return random_comparison(g, t, depth);
    node *x = random_value(g, leaf_type(g->p, BOOL, 2 + below(g, 3)), depth);
    uint32_t op = one_in(g, 2) ? SpvOpAny : SpvOpAll;
    return MAKE(g, op, t, x);
}
