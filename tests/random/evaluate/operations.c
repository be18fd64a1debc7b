/* Operations on whole values, within a lane. */
#include "state.h"

static void copy(const machine *m, value to, const uint64_t *from, uint32_t scalars)
{
    memcpy(to, from, (size_t)scalars * m->lane_count * sizeof *to);
}

/* A scalar operand serves for every component. */
static void by_component(const machine *m, uint32_t op, const node *n, const value *operands,
                         value result)
{
    const type *t = is_leaf(n->type) ? n->type : n->type->parts[0];
    kind from = n->operands[0]->type->kind;
    for (uint32_t c = 0; c < t->count; c++) {
        value rows[4];
        for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
            uint32_t given = i < n->count ? i : 0;
            rows[i] = scalar_of(m, operands[given], is_scalar(n->operands[given]->type) ? 0 : c);
        }
        EACH_LANE (lane, m->active) {
            uint64_t scalars[] = {rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]};
            scalar_of(m, result, c)[lane] = calculate(op, t->kind, from, scalars);
        }
    }
}

static void extended(const machine *m, const node *n, const value *operands, value result)
{
    uint32_t low = n->op == SpvOpIAddCarry    ? SpvOpIAdd
                   : n->op == SpvOpISubBorrow ? SpvOpISub
                                              : SpvOpIMul;
    by_component(m, low, n, operands, result);
    by_component(m, n->op, n, operands, scalar_of(m, result, n->type->scalars / 2));
}

static uint64_t add_component(const node *n, uint64_t sum, uint64_t x, uint64_t y)
{
    kind k = n->operands[0]->type->kind;
    if (n->op == SpvOpAny || n->op == SpvOpAll)
        return n->op == SpvOpAny ? sum | x : sum & x;
    if (n->op == SpvOpDot)
        return calculate(GLSL(Fma), k, k, (uint64_t[]){x, y, sum});
    x = n->op == SpvOpUDot ? x : (uint64_t)sign_extend(x, bits_of(k));
    y = n->op == SpvOpSDot ? (uint64_t)sign_extend(y, bits_of(k)) : y;
    return (sum + x * y) & low_bits(bits_of(n->type->kind));
}

static void across_components(const machine *m, const node *n, const value *operands, value result)
{
    EACH_LANE (lane, m->active) {
        result[lane] = n->op == SpvOpAll;
        for (uint32_t c = 0; c < n->operands[0]->type->count; c++)
            result[lane] = add_component(n, result[lane], scalar_of(m, operands[0], c)[lane],
                                         scalar_of(m, operands[n->count - 1], c)[lane]);
    }
}

static void cast_bits(const machine *m, const node *n, value x, value result)
{
    unsigned from = bits_of(n->operands[0]->type->kind), to = bits_of(n->type->kind);
    unsigned piece = MIN(from, to);
    memset(result, 0, (size_t)n->type->count * m->lane_count * sizeof *result);
    for (unsigned at = 0; at < to * n->type->count; at += piece) {
        EACH_LANE (lane, m->active) {
            uint64_t bits = scalar_of(m, x, at / from)[lane] >> at % from & low_bits(piece);
            scalar_of(m, result, at / to)[lane] |= bits << at % to;
        }
    }
}

static void choose(const machine *m, const node *n, const value *operands, value result)
{
    for (uint32_t c = 0; c < scalars_in(n); c++) {
        value condition = scalar_of(m, operands[0], is_scalar(n->operands[0]->type) ? 0 : c);
        EACH_LANE (lane, m->active)
            scalar_of(m, result, c)[lane] = scalar_of(m, operands[2 - condition[lane]], c)[lane];
    }
}

static void shuffle_components(const machine *m, const node *n, const value *operands, value result)
{
    uint32_t first_count = n->operands[0]->type->count;
    for (uint32_t c = 0; c < n->type->count; c++) {
        bool is_second = n->literals[c] >= first_count;
        value from = scalar_of(m, operands[is_second], n->literals[c] - is_second * first_count);
        copy(m, scalar_of(m, result, c), from, 1);
    }
}

static void point_to_part(const machine *m, const node *n, const value *operands, value result)
{
    const type *whole = n->operands[0]->type;
    EACH_LANE (lane, m->active)
        result[lane] = operands[0][lane] + scalars_before(whole, (uint32_t)operands[1][lane]);
}

void evaluate_operation(const machine *m, const node *n, const value *operands, value result)
{
    const type *first = n->operands[0]->type;
    switch (n->op) {
    case SpvOpAccessChain: point_to_part(m, n, operands, result); break;
    case SpvOpSelect: choose(m, n, operands, result); break;
    case SpvOpBitcast: cast_bits(m, n, operands[0], result); break;
    case SpvOpVectorShuffle: shuffle_components(m, n, operands, result); break;
    case SpvOpCompositeExtract:
        copy(m, result, scalar_of(m, operands[0], scalars_before(first, n->literals[0])),
             n->type->scalars);
        break;
    case SpvOpCompositeInsert:
        copy(m, result, operands[1], n->type->scalars);
        copy(m, scalar_of(m, result, scalars_before(n->type, n->literals[0])), operands[0],
             first->scalars);
        break;
    case SpvOpCompositeConstruct:
        for (uint32_t i = 0, at = 0; i < n->count; at += n->operands[i++]->type->scalars)
            copy(m, scalar_of(m, result, at), operands[i], n->operands[i]->type->scalars);
        break;
    case SpvOpVectorExtractDynamic:
        EACH_LANE (lane, m->active)
            result[lane] = scalar_of(m, operands[0], (uint32_t)operands[1][lane])[lane];
        break;
    case SpvOpVectorInsertDynamic:
        copy(m, result, operands[0], first->scalars);
        EACH_LANE (lane, m->active)
            scalar_of(m, result, (uint32_t)operands[2][lane])[lane] = operands[1][lane];
        break;
    case SpvOpAny:
    case SpvOpAll:
    case SpvOpDot:
    case SpvOpUDot:
    case SpvOpSDot:
    case SpvOpSUDot: across_components(m, n, operands, result); break;
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended: extended(m, n, operands, result); break;
    default: by_component(m, n->op, n, operands, result);
    }
}
