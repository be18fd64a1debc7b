/* Integer and boolean operations on constants. */
#include "ir/evaluate.h"

#include <math.h>

static uint64_t unsigned_high_product(uint64_t x, uint64_t y, unsigned width)
{
    if (width < 64)
        return x * y >> width;
    uint64_t x0 = (uint32_t)x, x1 = x >> 32, y0 = (uint32_t)y, y1 = y >> 32;
    uint64_t middle = x1 * y0 + (x0 * y0 >> 32);
    return x1 * y1 + (middle >> 32) + ((x0 * y1 + (uint32_t)middle) >> 32);
}

static uint64_t signed_division(ir_op op, int64_t x, int64_t y)
{
    if (y == 0)
        return op == ir_op_sdiv ? UINT64_MAX : (uint64_t)x;
    if (y == -1) /* C's own division overflows on the most negative dividend */
        return op == ir_op_sdiv ? -(uint64_t)x : 0;
    if (op == ir_op_sdiv)
        return (uint64_t)(x / y);
    int64_t rest = x % y;
    return (uint64_t)(op == ir_op_smod && rest && (rest < 0) != (y < 0) ? rest + y : rest);
}

static uint64_t signed_saturating_sum(uint64_t x, uint64_t y, unsigned width)
{
    uint64_t sum = x + y, sign = (uint64_t)1 << (width - 1);
    if (!((sum ^ x) & (sum ^ y) & sign))
        return sum;
    return x & sign ? sign : sign - 1;
}

static uint64_t bit_field(const ir_calculation *c, unsigned width)
{
    unsigned offset = c->y % width, count = c->z % width;
    if (c->op == ir_op_ubfe || !count)
        return c->x >> offset & low_bits(count);
    return (uint64_t)sign_extend((uint64_t)(sign_extend(c->x, width) >> offset), count);
}

static uint64_t reversed(uint64_t x, unsigned width)
{
    uint64_t result = 0;
    for (unsigned bit = 0; bit < width; bit++)
        result = result << 1 | (x >> bit & 1);
    return result;
}

static uint64_t dot_product(const ir_calculation *c)
{
    uint64_t sum = c->z;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        int64_t x = c->x >> shift & 0xff, y = c->y >> shift & 0xff;
        sum += (uint64_t)((c->op == ir_op_udot4x8 ? x : sign_extend((uint64_t)x, 8)) *
                          (c->op == ir_op_sdot4x8 ? sign_extend((uint64_t)y, 8) : y));
    }
    return sum;
}

/* Bits above the result's size may be anything. */
static uint64_t evaluate_integer(const ir_calculation *c)
{
    unsigned width = ir_width(c->src_size), shift = c->y & (width - 1);
    uint64_t x = c->x, y = c->y;
    int64_t sx = sign_extend(x, MIN(width, 64)), sy = sign_extend(y, MIN(width, 64));
    switch (c->op) {
    case ir_op_sext: return (uint64_t)sx;
    case ir_op_select: return x ? y : c->z;
    case ir_op_iadd: return x + y;
    case ir_op_isub: return x - y;
    case ir_op_imul: return x * y;
    case ir_op_umul24: return (x & 0xffffff) * (y & 0xffffff);
    case ir_op_umul_high: return unsigned_high_product(x, y, width);
    case ir_op_smul_high:
        return unsigned_high_product(x, y, width) - (sx < 0 ? y : 0) - (sy < 0 ? x : 0);
    case ir_op_udiv: return y ? x / y : UINT64_MAX;
    case ir_op_urem: return y ? x % y : x;
    case ir_op_sdiv:
    case ir_op_srem:
    case ir_op_smod: return signed_division(c->op, sx, sy);
    case ir_op_iabs: return sx < 0 ? -x : x;
    case ir_op_umin: return MIN(x, y);
    case ir_op_umax: return MAX(x, y);
    case ir_op_smin: return sx < sy ? x : y;
    case ir_op_smax: return sx > sy ? x : y;
    case ir_op_uadd_sat: return y > low_bits(width) - x ? UINT64_MAX : x + y;
    case ir_op_sadd_sat: return signed_saturating_sum(x, y, width);
    case ir_op_and: return x & y;
    case ir_op_or: return x | y;
    case ir_op_xor: return x ^ y;
    case ir_op_not: return ~x;
    case ir_op_shl: return x << shift;
    case ir_op_ushr: return x >> shift;
    case ir_op_sshr: return (uint64_t)(sx >> shift);
    case ir_op_ubfe:
    case ir_op_sbfe: return bit_field(c, width);
    case ir_op_bit_select: return (x & y) | (~x & c->z);
    case ir_op_align_bytes: return (x << 32 | y) >> c->z % 4 * 8;
    case ir_op_bit_reverse: return reversed(x, width);
    case ir_op_bit_count: return count_ones(x);
    case ir_op_ctz: return x ? lowest_bit(x) : UINT64_MAX;
    case ir_op_clz: return x ? width - 1 - highest_bit(x) : UINT64_MAX;
    case ir_op_udot4x8:
    case ir_op_sdot4x8:
    case ir_op_sudot4x8: return dot_product(c);
    case ir_op_ieq: return x == y;
    case ir_op_ine: return x != y;
    case ir_op_ult: return x < y;
    case ir_op_uge: return x >= y;
    case ir_op_slt: return sx < sy;
    case ir_op_sge: return sx >= sy;
    default: return x; /* zext */
    }
}

uint64_t ir_evaluate(const ir_calculation *c, float_mode mode)
{
    bool is_float = ir_op_table[c->op].properties & IR_IS_FLOAT;
    uint64_t bits = is_float ? ir_evaluate_float(c, mode) : evaluate_integer(c);
    return bits & low_bits(ir_width(c->size));
}

uint64_t ir_identity(ir_op op, unsigned size)
{
    uint64_t ones = low_bits(ir_width(size));
    switch (op) {
    case ir_op_imul: return 1;
    case ir_op_and:
    case ir_op_umin: return ones;
    case ir_op_smin: return ones >> 1;
    case ir_op_smax: return ones ^ ones >> 1;
    case ir_op_fmul: return ir_float_bits(1, size);
    case ir_op_fmin: return ir_float_bits(INFINITY, size);
    case ir_op_fmax: return ir_float_bits(-INFINITY, size);
    default: return 0;
    }
}

ir_op ir_atomic_arithmetic(ir_atomic_op op)
{
    static const uint8_t ops[] = {
        [IR_ATOMIC_ADD] = ir_op_iadd,  [IR_ATOMIC_SUB] = ir_op_isub,  [IR_ATOMIC_UMIN] = ir_op_umin,
        [IR_ATOMIC_UMAX] = ir_op_umax, [IR_ATOMIC_SMIN] = ir_op_smin, [IR_ATOMIC_SMAX] = ir_op_smax,
        [IR_ATOMIC_AND] = ir_op_and,   [IR_ATOMIC_OR] = ir_op_or,     [IR_ATOMIC_XOR] = ir_op_xor,
        [IR_ATOMIC_FADD] = ir_op_fadd, [IR_ATOMIC_FMIN] = ir_op_fmin, [IR_ATOMIC_FMAX] = ir_op_fmax,
    };
    return ops[op];
}
