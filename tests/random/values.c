/* Random expressions. Calls that draw random numbers are never arguments of one call together, so
 * that a seed means the same shader under every C compiler. */
#include "state.h"

static const unsigned sizes[] = {1, 2, 4, 4, 8};

static ir_value random_constant(generator *g, unsigned size)
{
    uint64_t top = (uint64_t)1 << (8 * size - 1), any = next_random(&g->random);
    uint64_t edges[] = {0,   1,       any % 8,         any % 70,          0xff, UINT64_MAX, top,
                        any, top - 1, top >> any % 32, low_bits(any % 33)};
    return ir_const(g->b, size, PICK(g, edges) & low_bits(8 * size));
}

static ir_value random_leaf(generator *g, unsigned size)
{
    if (size != IR_BOOL && one_in(g, 5))
        return random_constant(g, size);
    for (unsigned tries = 0; tries < 16 && g->variable_count; tries++) {
        unsigned index = below(g, g->variable_count) & (g->uniform ? ~1u : ~0u);
        if (ir_size(g->b->function, g->now.values[index]) == size)
            return g->now.values[index];
    }
    return random_input(g, size);
}

static ir_value masked(generator *g, ir_value value, uint64_t mask)
{
    return ir_binary(g->b, ir_op_and, value, ir_const(g->b, ir_size(g->b->function, value), mask));
}

static ir_value random_binary(generator *g, ir_op op, unsigned size, unsigned depth)
{
    ir_value x = random_value(g, size, depth);
    return ir_binary(g->b, op, x, random_value(g, size, depth));
}

/* Small multiples of a quarter, on which nothing overflows and most operations are exact. */
static ir_value random_float(generator *g, unsigned size, unsigned depth)
{
    static const ir_op unary[] = {ir_op_fneg,  ir_op_fabs,   ir_op_fsat,       ir_op_ffloor,
                                  ir_op_fceil, ir_op_ftrunc, ir_op_fround_even};
    static const ir_op binary[] = {ir_op_fadd, ir_op_fadd, ir_op_fmin, ir_op_fmax};
    static const double constants[] = {0.5, 1, -2, 4, 3.25, -0.75};
    ir_builder *b = g->b;
    if (depth == 0 && one_in(g, 4))
        return ir_float(b, size, PICK(g, constants));
    if (depth == 0) {
        ir_value bits = masked(g, random_leaf(g, PICK(g, sizes)), 31);
        ir_value whole = ir_convert(b, one_in(g, 2) ? ir_op_s2f : ir_op_u2f, size, bits);
        return ir_binary(b, ir_op_fadd, ir_binary(b, ir_op_fmul, whole, ir_float(b, size, 0.25)),
                         ir_float(b, size, -3));
    }
    ir_value x = random_float(g, size, depth - 1);
    unsigned choice = below(g, 6), other_size = 2u << below(g, 3);
    if (choice < 2)
        return ir_unary(b, PICK(g, unary), x);
    if (choice == 2 && other_size != size)
        return ir_convert(b, ir_op_f2f, size, ir_convert(b, ir_op_f2f, other_size, x));
    ir_value y = random_float(g, size, depth - 1);
    if (choice < 5)
        return ir_binary(b, PICK(g, binary), x, y);
    ir_value factor = ir_unary(b, ir_op_ffloor, random_float(g, size, 0));
    return ir_binary(b, ir_op_fadd, ir_binary(b, ir_op_fmul, x, factor), y);
}

static ir_value random_boolean(generator *g, unsigned depth)
{
    static const ir_op compares[] = {ir_op_ieq, ir_op_ine, ir_op_ult,
                                     ir_op_uge, ir_op_slt, ir_op_sge};
    static const ir_op float_compares[] = {ir_op_feq, ir_op_flg, ir_op_flt, ir_op_fge};
    static const ir_op logic[] = {ir_op_and, ir_op_or, ir_op_xor};
    unsigned size = PICK(g, sizes);
    switch (below(g, 9)) {
    case 0: return ir_unary(g->b, ir_op_not, random_value(g, IR_BOOL, depth));
    case 1:
    case 2: return random_binary(g, PICK(g, logic), IR_BOOL, depth);
    case 3: {
        ir_value x = random_float(g, MAX(size, 2), depth);
        ir_value y = random_float(g, MAX(size, 2), 0);
        return ir_binary(g->b, PICK(g, float_compares), x, y);
    }
    case 4: return ir_unary(g->b, ir_op_any, random_value(g, IR_BOOL, depth));
    case 5: {
        ir_value few_bits = masked(g, random_value(g, size, depth), 3);
        return ir_binary(g->b, ir_op_ieq, few_bits, ir_const(g->b, size, 1));
    }
    default: return random_binary(g, PICK(g, compares), size, depth);
    }
}

static ir_value random_division(generator *g, unsigned size, unsigned depth)
{
    static const ir_op ops[] = {ir_op_udiv, ir_op_urem, ir_op_sdiv, ir_op_srem, ir_op_smod};
    ir_value dividend = random_value(g, size, depth);
    /* Neither 0 nor -1. */
    ir_value even = masked(g, random_value(g, size, 0), low_bits(8 * size) - 1);
    ir_value divisor = ir_binary(g->b, ir_op_umax, even, ir_const(g->b, size, 3));
    return ir_binary(g->b, PICK(g, ops), dividend, divisor);
}

static ir_value random_word_op(generator *g, unsigned depth)
{
    static const ir_op unary[] = {ir_op_bit_reverse, ir_op_bit_count, ir_op_ctz, ir_op_clz};
    static const ir_op ternary[] = {ir_op_ubfe,    ir_op_sbfe,     ir_op_bit_select, ir_op_udot4x8,
                                    ir_op_sdot4x8, ir_op_sudot4x8, ir_op_align_bytes};
    ir_value x = random_value(g, 4, depth);
    if (one_in(g, 3))
        return ir_unary(g->b, PICK(g, unary), x);
    ir_value y = random_value(g, 4, 0), z = random_value(g, 4, 0);
    return ir_ternary(g->b, PICK(g, ternary), x, y, z);
}

static ir_value random_bytes(generator *g, unsigned size, unsigned depth)
{
    unsigned from = PICK(g, sizes);
    ir_value x = random_value(g, from, depth);
    if (from > size)
        return ir_extract(g->b, x, below(g, from / size) * size, size);
    if (from == size || one_in(g, 2))
        return ir_convert(g->b, one_in(g, 2) ? ir_op_zext : ir_op_sext, size, x);
    ir_value parts[8] = {x};
    for (unsigned i = 1; i < size / from; i++)
        parts[i] = random_leaf(g, from);
    return ir_concat(g->b, parts, size / from);
}

static ir_value random_subgroup_op(generator *g, unsigned size, unsigned depth)
{
    static const ir_op combiners[] = {ir_op_iadd, ir_op_imul, ir_op_umin, ir_op_umax, ir_op_smin,
                                      ir_op_smax, ir_op_and,  ir_op_or,   ir_op_xor};
    ir_builder *b = g->b;
    unsigned wave_size = b->function->target.wave_size;
    ir_value x = random_value(g, size, depth);
    ir_imm imm = {0};
    imm.reduce.op = (uint8_t)PICK(g, combiners);
    imm.reduce.cluster = (uint8_t)wave_size;
    switch (below(g, g->uniform ? 3 : 7)) {
    case 0: return ir_unary(b, ir_op_read_first, x);
    case 1: {
        ir_value condition = random_value(g, IR_BOOL, 0);
        return ir_extract(b, ir_build(b, ir_op_ballot, 8, &condition, 1, (ir_imm){0}), 0, size);
    }
    case 2: return ir_build(b, ir_op_reduce, size, &x, 1, imm);
    case 3:
        imm.reduce.cluster = (uint8_t)(2u << below(g, 5));
        return ir_build(b, ir_op_reduce, size, &x, 1, imm);
    case 4: return ir_build(b, ir_op_inclusive_scan, size, &x, 1, imm);
    case 5: return ir_build(b, ir_op_exclusive_scan, size, &x, 1, imm);
    default: { /* from a lane that is sure to be active */
        ir_value lane = ir_build(b, ir_op_lane_id, 4, NULL, 0, (ir_imm){0});
        imm.reduce.op = ir_op_umax;
        imm.reduce.cluster = (uint8_t)(2u << below(g, 5));
        ir_value near = ir_build(b, ir_op_reduce, 4, &lane, 1, imm);
        ir_value first = ir_unary(b, ir_op_read_first, lane);
        ir_value source = ir_ternary(b, ir_op_select, random_value(g, IR_BOOL, 0), near, first);
        return ir_binary(b, ir_op_shuffle, x, source);
    }
    }
}

static ir_value random_integer(generator *g, unsigned size, unsigned depth)
{
    static const ir_op arithmetic[] = {
        ir_op_iadd, ir_op_iadd, ir_op_iadd, ir_op_isub,      ir_op_imul,      ir_op_and,
        ir_op_or,   ir_op_xor,  ir_op_xor,  ir_op_umin,      ir_op_umax,      ir_op_smin,
        ir_op_smax, ir_op_imul, ir_op_or,   ir_op_umul_high, ir_op_smul_high, ir_op_sadd_sat};
    static const ir_op shifts[] = {ir_op_shl, ir_op_ushr, ir_op_sshr};
    switch (below(g, 24)) {
    case 0:
    case 1:
    case 2: {
        ir_value x = random_value(g, size, depth), count = random_value(g, 4, 0);
        return ir_binary(g->b, PICK(g, shifts), x, count);
    }
    case 3:
    case 4:
    case 5: return random_bytes(g, size, depth);
    case 6: {
        ir_value x = random_value(g, size, depth);
        return ir_unary(g->b, one_in(g, 2) ? ir_op_not : ir_op_iabs, x);
    }
    case 7:
        return size == 8 && !one_in(g, 8) ? random_input(g, 8) : random_division(g, size, depth);
    case 8: return ir_convert(g->b, ir_op_zext, size, random_word_op(g, depth));
    case 9:
    case 10: {
        unsigned float_size = 2u << below(g, 3);
        ir_value x = random_float(g, float_size, depth);
        ir_value scaled = ir_binary(g->b, ir_op_fmul, x, ir_float(g->b, float_size, 4));
        return ir_convert(g->b, ir_op_sext, size,
                          ir_convert(g->b, ir_op_f2s, MAX(size, 2), scaled));
    }
    case 11: return random_input(g, size);
    case 12: return g->uniform ? random_input(g, size) : random_private_load(g, size);
    case 13: return random_subgroup_op(g, size, depth);
    default: return random_binary(g, PICK(g, arithmetic), size, depth);
    }
}

ir_value random_value(generator *g, unsigned size, unsigned depth)
{
    if (depth == 0 || one_in(g, 8))
        return random_leaf(g, size);
    if (one_in(g, 12)) {
        ir_value condition = random_value(g, IR_BOOL, depth - 1);
        ir_value x = random_value(g, size, depth - 1), y = random_value(g, size, depth - 1);
        return ir_ternary(g->b, ir_op_select, condition, x, y);
    }
    return size == IR_BOOL ? random_boolean(g, depth - 1) : random_integer(g, size, depth - 1);
}
