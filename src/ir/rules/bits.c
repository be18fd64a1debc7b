/* Rules for logic, on integers and booleans alike, and for shifts and bit fields. */
#include "ir/rules/match.h"

/* (word >> offset) & (2^width - 1) */
typedef struct field {
    ir_value word;
    unsigned offset, width;
} field;

static bool is_low_mask(uint64_t c)
{
    return c && !(c & (c + 1));
}

/* May build the extract of the word that holds a narrow value. */
static bool match_field(ir_builder *b, ir_value value, field *found)
{
    const ir_function *f = b->function;
    ir_value x, piece;
    uint64_t c, width;
    if (ir_size(f, value) != 4)
        return false;
    if (ir_match_imm(f, value, ir_op_ushr, &x, &c)) {
        *found = (field){x, c % 32, 32 - c % 32};
    } else if (ir_match_imm(f, value, ir_op_and, &x, &c) && is_low_mask(c)) {
        *found = (field){x, 0, count_ones(c)};
    } else if (ir_match_imm(f, value, ir_op_ubfe, &x, &c) &&
               ir_match_const(f, ir_src(f, value, 2), &width)) {
        *found = (field){x, c % 32, MIN(width % 32, 32 - c % 32)};
    } else if (ir_match_unary(f, value, ir_op_zext, &piece) &&
               ir_match_unary(f, piece, ir_op_extract, &x) &&
               (ir_def(f, piece)->imm.index | 3) < ir_size(f, x)) {
        unsigned byte = ir_def(f, piece)->imm.index;
        *found = (field){IR_NONE, byte % 4 * 8, ir_size(f, piece) * 8};
        found->word = ir_extract(b, x, byte & ~3u, 4);
    } else {
        return false;
    }
    return true;
}

static ir_value build_field(ir_builder *b, ir_op op, ir_value word, unsigned offset, unsigned width)
{
    if (width == 32)
        return word;
    return ir_ternary(b, op, word, ir_u32(b, offset), ir_u32(b, width));
}

/* A field of a field is one field. */
static ir_value narrow_field(ir_builder *b, ir_value value, unsigned offset, unsigned width)
{
    field outer;
    if (!match_field(b, value, &outer))
        return IR_NONE;
    if (offset >= outer.width)
        return ir_u32(b, 0);
    return build_field(b, ir_op_ubfe, outer.word, outer.offset + offset,
                       MIN(width, outer.width - offset));
}

static uint64_t possible_bits(const ir_function *f, ir_value value)
{
    unsigned size = ir_size(f, value);
    return size <= 4 ? ir_bounds_of(f, value).mask : ir_all_ones(size);
}

static bool are_opposite(const ir_function *f, ir_value x, ir_value y)
{
    return (ir_is(f, y, ir_op_not) && ir_src(f, y, 0) == x) ||
           (ir_is(f, x, ir_op_not) && ir_src(f, x, 0) == y);
}

static bool has_source(const ir_function *f, ir_value value, ir_op op, ir_value src)
{
    return ir_is(f, value, op) && (ir_src(f, value, 0) == src || ir_src(f, value, 1) == src);
}

/* The laws that `and` and `or` share, written here for `and`. */
static ir_value lattice_laws(ir_builder *b, const ir_expr *e, ir_op dual, uint64_t absorbing)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], p, q;
    uint64_t c;
    /* x & x  =>  x    x & ~0  =>  x    x & 0  =>  0    x & ~x  =>  0 */
    if (x == y || ir_is_const(f, y, absorbing ^ ir_all_ones(e->size)))
        return x;
    if (ir_is_const(f, y, absorbing) || are_opposite(f, x, y))
        return ir_const(b, e->size, absorbing);
    /* x & (x & z)  =>  x & z    x & (x | z)  =>  x */
    if (has_source(f, y, e->op, x) || has_source(f, x, dual, y))
        return y;
    if (has_source(f, x, e->op, y) || has_source(f, y, dual, x))
        return x;
    /* (p & j) & k  =>  p & (j & k) */
    if (ir_is(f, y, ir_op_const) && ir_match_imm(f, x, e->op, &p, &c))
        return ir_binary(b, e->op, p, ir_binary_imm(b, e->op, y, c));
    /* ~p & ~q  =>  ~(p | q), but a float compare takes a `not` for nothing */
    if (e->size != IR_BOOL && ir_match_unary(f, x, ir_op_not, &p) &&
        ir_match_unary(f, y, ir_op_not, &q))
        return ir_unary(b, ir_op_not, ir_binary(b, dual, p, q));
    return IR_NONE;
}

static ir_value mask_sum(ir_builder *b, ir_value x, uint64_t term, uint64_t mask)
{
    const ir_function *f = b->function;
    uint64_t seen = low_bits(highest_bit(mask) + 1), low = term & seen;
    /* (x + c) & mask  =>  x & mask   if c lies wholly above the mask */
    if (!low)
        return ir_binary_imm(b, ir_op_and, x, mask);
    /* (x + c) & mask  =>  (x & mask) + (c & mask)   if no carry crosses an edge of the mask */
    uint64_t bits = possible_bits(f, x), below = low_bits(lowest_bit(mask));
    if (ir_size(f, x) > 4 || (mask | below) != seen || (bits & below) + (term & below) > below)
        return IR_NONE;
    if (seen != ir_all_ones(ir_size(f, x)) && MIN(bits & seen, ir_max_of(f, x)) + low > seen)
        return IR_NONE;
    return ir_binary_imm(b, ir_op_iadd, ir_binary_imm(b, ir_op_and, x, mask), term & mask);
}

static ir_value apply_mask(ir_builder *b, ir_value masked, uint64_t mask)
{
    const ir_function *f = b->function;
    ir_value x;
    uint64_t c;
    if (!(possible_bits(f, masked) & ~mask))
        return masked;
    if (ir_match_sum(f, masked, &x, &c))
        return mask_sum(b, x, c, mask);
    /* (x | y) & mask  =>  x & mask   if y has no bit in the mask, or for a sum none up to its top
     */
    bool is_sum = ir_is(f, masked, ir_op_iadd);
    if (is_sum || ir_is(f, masked, ir_op_or) || ir_is(f, masked, ir_op_xor)) {
        uint64_t seen = is_sum ? low_bits(highest_bit(mask) + 1) : mask;
        for (unsigned i = 0; i < 2; i++) {
            if (!(possible_bits(f, ir_src(f, masked, i)) & seen))
                return ir_binary_imm(b, ir_op_and, ir_src(f, masked, !i), mask);
        }
    }
    return is_low_mask(mask) ? narrow_field(b, masked, 0, count_ones(mask)) : IR_NONE;
}

/* x < j && x < k  =>  x < min(j, k), and for `or` the maximum */
static ir_value join_limits(ir_builder *b, const ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x, y;
    uint64_t j, k;
    if (!ir_match_imm(f, e->src[0], ir_op_ult, &x, &j) ||
        !ir_match_imm(f, e->src[1], ir_op_ult, &y, &k) || x != y)
        return IR_NONE;
    return e->src[(j < k) != (e->op == ir_op_and)];
}

ir_value ir_rule_and(ir_builder *b, ir_expr *e)
{
    ir_value value = lattice_laws(b, e, ir_op_or, 0);
    uint64_t mask;
    if (value)
        return value;
    if (ir_match_const(b->function, e->src[1], &mask))
        return apply_mask(b, e->src[0], mask);
    return join_limits(b, e);
}

/* low | high << n  =>  one field   if they are neighbouring fields of a word and low has n bits */
static ir_value rejoin_fields(ir_builder *b, ir_value low, ir_value shifted)
{
    ir_value high;
    uint64_t shift;
    field first, second;
    if (!ir_match_imm(b->function, shifted, ir_op_shl, &high, &shift) ||
        !match_field(b, low, &first) || first.width != shift || !match_field(b, high, &second) ||
        first.word != second.word || second.offset != first.offset + first.width)
        return IR_NONE;
    return build_field(b, ir_op_ubfe, first.word, first.offset, first.width + second.width);
}

ir_value ir_rule_or(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value value = lattice_laws(b, e, ir_op_and, ir_all_ones(e->size)), x, y;
    uint64_t j, k;
    for (unsigned i = 0; i < 2 && !value; i++)
        value = rejoin_fields(b, e->src[i], e->src[!i]);
    if (value)
        return value;
    if (!ir_match_imm(f, e->src[0], ir_op_and, &x, &j) ||
        !ir_match_imm(f, e->src[1], ir_op_and, &y, &k))
        return join_limits(b, e);
    /* (x & j) | (x & k)  =>  x & (j | k)    (x & j) | (y & ~j)  =>  bit_select(j, x, y) */
    if (x == y)
        return ir_binary_imm(b, ir_op_and, x, j | k);
    if (e->size == 4 && (j ^ k) == UINT32_MAX && ir_is_likely_divergent(f, e->src[0]))
        return ir_ternary(b, ir_op_bit_select, ir_u32(b, j), x, y);
    return IR_NONE;
}

ir_value ir_rule_xor(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y = e->src[1], z;
    uint64_t c;
    if (x == y)
        return ir_const(b, e->size, 0);
    if (ir_is_const(f, y, 0))
        return x;
    if (ir_is_const(f, y, ir_all_ones(e->size)))
        return ir_unary(b, ir_op_not, x);
    /* (z ^ j) ^ k  =>  z ^ (j ^ k) */
    if (ir_is(f, y, ir_op_const) && ir_match_imm(f, x, ir_op_xor, &z, &c))
        return ir_binary(b, ir_op_xor, z, ir_binary_imm(b, ir_op_xor, y, c));
    /* x ^ (x ^ z)  =>  z */
    return has_source(f, y, ir_op_xor, x) ? ir_src(f, y, ir_src(f, y, 0) == x) : IR_NONE;
}

ir_value ir_rule_not(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0];
    ir_op op = ir_def(f, x)->op;
    if (op == ir_op_not)
        return ir_src(f, x, 0);
    op = ir_opposite_comparison(op);
    return op ? ir_binary(b, op, ir_src(f, x, 0), ir_src(f, x, 1)) : IR_NONE;
}

static ir_value shift_left(ir_builder *b, ir_value shifted, unsigned count)
{
    const ir_function *f = b->function;
    ir_value x, value = ir_rule_scale(b, shifted, (uint64_t)1 << count);
    uint64_t c;
    if (value || !ir_match_imm(f, shifted, ir_op_ushr, &x, &c) || c >= ir_width(ir_size(f, x)))
        return value;
    /* (x >> c) << n  =>  x << (n - c)  or  x >> (c - n)   if the first shift lost nothing */
    if (!(possible_bits(f, x) & low_bits(c)))
        return count >= c ? ir_binary_imm(b, ir_op_shl, x, count - c)
                          : ir_binary_imm(b, ir_op_ushr, x, c - count);
    /* (x >> n) << n  =>  x & -2^n */
    return c == count ? ir_binary_imm(b, ir_op_and, x, ~low_bits(count)) : IR_NONE;
}

/* (x + y) >> n  =>  (x >> n) + (y >> n)   if the sum neither wraps nor carries into bit n. It pays
 * when y is a constant, or when nothing is left of it. */
static ir_value shift_sum_right(ir_builder *b, ir_value sum, unsigned count)
{
    const ir_function *f = b->function;
    if (!(ir_is(f, sum, ir_op_iadd) || ir_is(f, sum, ir_op_or)) || ir_size(f, sum) != 4)
        return IR_NONE;
    ir_value x = ir_src(f, sum, 0), y = ir_src(f, sum, 1);
    uint64_t low = low_bits(count), x_bits = possible_bits(f, x), y_bits = possible_bits(f, y);
    bool is_disjoint = !(x_bits & y_bits);
    if (!is_disjoint && (ir_is(f, sum, ir_op_or) || !ir_sum_cannot_wrap(f, sum) ||
                         (x_bits & low) + (y_bits & low) > low))
        return IR_NONE;
    if (x_bits <= low || y_bits <= low)
        return ir_binary_imm(b, ir_op_ushr, x_bits <= low ? y : x, count);
    if (!ir_is(f, y, ir_op_const))
        return IR_NONE;
    return ir_binary_imm(b, ir_op_iadd, ir_binary_imm(b, ir_op_ushr, x, count), y_bits >> count);
}

static ir_value shift_word_right(ir_builder *b, ir_value shifted, unsigned count)
{
    const ir_function *f = b->function;
    ir_value x;
    uint64_t c;
    if (ir_match_imm(f, shifted, ir_op_shl, &x, &c) && c < 32) {
        /* (x << c) >> n  =>  ubfe(x, n - c, 32 - n)   or, if no bit was lost,   x << (c - n) */
        if (c <= count)
            return build_field(b, ir_op_ubfe, x, count - c, 32 - count);
        return ir_def(f, shifted)->flags & IR_NO_WRAP ? ir_binary_imm(b, ir_op_shl, x, c - count)
                                                      : IR_NONE;
    }
    /* (x * c) >> n  =>  x * (c >> n)   if that is exact */
    if (ir_match_imm(f, shifted, ir_op_umul24, &x, &c) && !(c & low_bits(count)) &&
        ir_max_of(f, x) * c <= UINT32_MAX)
        return ir_binary_imm(b, ir_op_imul, x, c >> count);
    /* (x & (mask << n)) >> n  =>  ubfe(x, n, the mask's width) */
    if (ir_match_imm(f, shifted, ir_op_and, &x, &c) && !(c & low_bits(count)) &&
        is_low_mask(c >> count))
        return build_field(b, ir_op_ubfe, x, count, count_ones(c));
    ir_value value = shift_sum_right(b, shifted, count);
    return value ? value : narrow_field(b, shifted, count, 32 - count);
}

/* A 64-bit shift by 32 or more moves one word, as does a right shift of a widened word. */
static ir_value shift_pair(ir_builder *b, ir_op op, ir_value x, unsigned count)
{
    ir_value word;
    if (op == ir_op_ushr && count < 32 && ir_match_widened(b->function, x, &word))
        return ir_pair(b, ir_binary_imm(b, op, word, count), ir_u32(b, 0));
    if (count < 32)
        return IR_NONE;
    word = ir_extract(b, x, op == ir_op_shl ? 0 : 4, 4);
    ir_value moved = ir_binary_imm(b, op, word, count - 32);
    ir_value fill = op == ir_op_sshr ? ir_binary_imm(b, op, word, 31) : ir_u32(b, 0);
    return op == ir_op_shl ? ir_pair(b, fill, moved) : ir_pair(b, moved, fill);
}

ir_value ir_rule_shift(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value x = e->src[0], y;
    unsigned width = ir_width(e->size);
    uint64_t count, c;
    if (ir_is_const(f, x, 0))
        return x;
    if (e->op == ir_op_sshr && ir_is_non_negative(f, x))
        return ir_binary(b, ir_op_ushr, x, e->src[1]);
    /* x << (y & c)  =>  x << y   if c keeps the bits that count */
    if (ir_match_imm(f, e->src[1], ir_op_and, &y, &c) && !(~c & (width - 1)))
        return ir_binary(b, e->op, x, y);
    if (!ir_match_const(f, e->src[1], &count))
        return IR_NONE;
    if (count == 0 || count >= width)
        return count % width ? ir_binary_imm(b, e->op, x, count % width) : x;
    if (e->size == 8 && (y = shift_pair(b, e->op, x, count)))
        return y;
    if (e->op == ir_op_shl)
        return shift_left(b, x, count);
    if (e->size != 4)
        return IR_NONE;
    if (e->op == ir_op_ushr)
        return shift_word_right(b, x, count);
    /* For signed shifts: (y << c) >> n  =>  sbfe(y, n - c, 32 - n)    (y >> c) >> n  =>  y >> (c +
     * n) */
    if (ir_match_imm(f, x, ir_op_shl, &y, &c) && c <= count)
        return build_field(b, ir_op_sbfe, y, count - c, 32 - count);
    if (ir_match_imm(f, x, ir_op_sshr, &y, &c))
        return ir_binary_imm(b, ir_op_sshr, y, MIN(c % 32 + count, 31));
    return IR_NONE;
}

ir_value ir_rule_bit_field(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value word = e->src[0], x;
    uint64_t offset, width, c;
    if (e->size != 4 || !ir_match_const(f, e->src[1], &offset) ||
        !ir_match_const(f, e->src[2], &width) || offset >= 32 || width >= 32)
        return IR_NONE;
    if (!width)
        return ir_u32(b, 0);
    if (e->op == ir_op_sbfe)
        return offset + width >= 32 ? ir_binary_imm(b, ir_op_sshr, word, offset) : IR_NONE;
    ir_value value = narrow_field(b, word, offset, width);
    if (value)
        return value;
    /* ubfe(x & c, ..)  =>  ubfe(x, ..)   if c keeps the whole field */
    if (ir_match_imm(f, word, ir_op_and, &x, &c) && !(~c >> offset & low_bits(width)))
        return build_field(b, ir_op_ubfe, x, offset, width);
    /* A field at either end needs only a shift or a mask, which have shorter encodings. */
    if (!(possible_bits(f, word) >> (offset + width)))
        return ir_binary_imm(b, ir_op_ushr, word, offset);
    return offset ? IR_NONE : ir_binary_imm(b, ir_op_and, word, low_bits(width));
}

ir_value ir_rule_bit_select(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    if (e->src[1] == e->src[2] || ir_is_const(f, e->src[0], 0))
        return e->src[2];
    if (ir_is_const(f, e->src[0], ir_all_ones(e->size)))
        return e->src[1];
    return ir_is_const(f, e->src[2], 0) ? ir_binary(b, ir_op_and, e->src[0], e->src[1]) : IR_NONE;
}
