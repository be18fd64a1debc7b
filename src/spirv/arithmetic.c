/* Arithmetic, logic and comparisons, a component at a time. Most are one row of a table. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

#include <math.h>

typedef enum form {
    BINARY = 1,
    COMPARISON = 2,
    UNARY = 3,
    SHAPE = 3,
    SWAPPED = 4,
    INVERTED = 8,
    SHIFT = 16
} form;

typedef struct row {
    uint8_t op, operand_kind, form;
} row;

#define INT(op, form)                                                                              \
    {                                                                                              \
        ir_op_##op, SPIRV_INT, form                                                                \
    }
#define FLOAT(op, form)                                                                            \
    {                                                                                              \
        ir_op_##op, SPIRV_FLOAT, form                                                              \
    }
#define BOOL(op, form)                                                                             \
    {                                                                                              \
        ir_op_##op, SPIRV_BOOL, form                                                               \
    }

/* A row whose operation is `nop` is built by compose(). */
static const row rows[] = {
    [SpvOpSNegate] = INT(nop, UNARY),
    [SpvOpIAdd] = INT(iadd, BINARY),
    [SpvOpISub] = INT(isub, BINARY),
    [SpvOpIMul] = INT(imul, BINARY),
    [SpvOpUDiv] = INT(udiv, BINARY),
    [SpvOpSDiv] = INT(sdiv, BINARY),
    [SpvOpUMod] = INT(urem, BINARY),
    [SpvOpSRem] = INT(srem, BINARY),
    [SpvOpSMod] = INT(smod, BINARY),
    [SpvOpShiftRightLogical] = INT(ushr, BINARY | SHIFT),
    [SpvOpShiftRightArithmetic] = INT(sshr, BINARY | SHIFT),
    [SpvOpShiftLeftLogical] = INT(shl, BINARY | SHIFT),
    [SpvOpBitwiseOr] = INT(or, BINARY),
    [SpvOpBitwiseXor] = INT(xor, BINARY),
    [SpvOpBitwiseAnd] = INT(and, BINARY),
    [SpvOpNot] = INT(not, UNARY),
    [SpvOpBitReverse] = INT(bit_reverse, UNARY),
    [SpvOpIEqual] = INT(ieq, COMPARISON),
    [SpvOpINotEqual] = INT(ine, COMPARISON),
    [SpvOpULessThan] = INT(ult, COMPARISON),
    [SpvOpSLessThan] = INT(slt, COMPARISON),
    [SpvOpUGreaterThan] = INT(ult, COMPARISON | SWAPPED),
    [SpvOpSGreaterThan] = INT(slt, COMPARISON | SWAPPED),
    [SpvOpUGreaterThanEqual] = INT(uge, COMPARISON),
    [SpvOpSGreaterThanEqual] = INT(sge, COMPARISON),
    [SpvOpULessThanEqual] = INT(uge, COMPARISON | SWAPPED),
    [SpvOpSLessThanEqual] = INT(sge, COMPARISON | SWAPPED),

    [SpvOpLogicalEqual] = BOOL(xor, BINARY | INVERTED),
    [SpvOpLogicalNotEqual] = BOOL(xor, BINARY),
    [SpvOpLogicalOr] = BOOL(or, BINARY),
    [SpvOpLogicalAnd] = BOOL(and, BINARY),
    [SpvOpLogicalNot] = BOOL(not, UNARY),

    [SpvOpFNegate] = FLOAT(fneg, UNARY),
    [SpvOpFAdd] = FLOAT(fadd, BINARY),
    [SpvOpFSub] = FLOAT(nop, BINARY),
    [SpvOpFMul] = FLOAT(fmul, BINARY),
    [SpvOpFDiv] = FLOAT(fdiv, BINARY),
    [SpvOpFRem] = FLOAT(nop, BINARY),
    [SpvOpFMod] = FLOAT(nop, BINARY),
    [SpvOpOrdered] = FLOAT(fordered, COMPARISON),
    [SpvOpUnordered] = FLOAT(fordered, COMPARISON | INVERTED),
    [SpvOpFOrdEqual] = FLOAT(feq, COMPARISON),
    [SpvOpFUnordEqual] = FLOAT(flg, COMPARISON | INVERTED),
    [SpvOpFOrdNotEqual] = FLOAT(flg, COMPARISON),
    [SpvOpFUnordNotEqual] = FLOAT(feq, COMPARISON | INVERTED),
    [SpvOpFOrdLessThan] = FLOAT(flt, COMPARISON),
    [SpvOpFUnordLessThan] = FLOAT(fge, COMPARISON | INVERTED),
    [SpvOpFOrdGreaterThan] = FLOAT(flt, COMPARISON | SWAPPED),
    [SpvOpFUnordGreaterThan] = FLOAT(fge, COMPARISON | SWAPPED | INVERTED),
    [SpvOpFOrdLessThanEqual] = FLOAT(fge, COMPARISON | SWAPPED),
    [SpvOpFUnordLessThanEqual] = FLOAT(flt, COMPARISON | SWAPPED | INVERTED),
    [SpvOpFOrdGreaterThanEqual] = FLOAT(fge, COMPARISON),
    [SpvOpFUnordGreaterThanEqual] = FLOAT(flt, COMPARISON | INVERTED),
};

static ir_value compose(ir_builder *b, uint32_t opcode, ir_value x, ir_value y)
{
    if (opcode == SpvOpSNegate)
        return ir_binary(b, ir_op_isub, int_like(b, x, 0), x);
    if (opcode == SpvOpFSub)
        return subtract(b, x, y);

    ir_value quotient = ir_binary(b, ir_op_fdiv, x, y);
    ir_value whole = ir_unary(b, opcode == SpvOpFMod ? ir_op_ffloor : ir_op_ftrunc, quotient);
    return multiply_add(b, negate(b, y), whole, x);
}

static ir_value apply_row(ir_builder *b, uint32_t opcode, ir_value x, ir_value y)
{
    row r = rows[opcode];
    if (r.op == ir_op_nop)
        return compose(b, opcode, x, y);
    if ((r.form & SHAPE) == UNARY)
        return ir_unary(b, r.op, x);
    if (r.form & SHIFT)
        y = ir_convert(b, ir_op_zext, 4, y);
    ir_value result = r.form & SWAPPED ? ir_binary(b, r.op, y, x) : ir_binary(b, r.op, x, y);
    return r.form & INVERTED ? invert(b, result) : result;
}

ir_value spirv_calculate(spirv_translator *t, uint32_t opcode, const spirv_type *type, ir_value x,
                         ir_value y)
{
    if (rows[opcode].operand_kind != type->kind)
        spirv_invalid(t, "an operand has the wrong type");
    return apply_row(t->b, opcode, x, y);
}

static void translate_row(spirv_translator *t, uint32_t opcode)
{
    row r = rows[opcode];
    bool compares = (r.form & SHAPE) == COMPARISON;
    spirv_type *type = spirv_numeric_result(t, compares ? SPIRV_BOOL : r.operand_kind);
    spirv_value x = spirv_numeric_operand(t, 3, r.operand_kind, type->leaves);
    const ir_value *y = x.leaves;

    if (!compares && x.type->scalar_size != type->scalar_size)
        spirv_invalid(t, "the result has the wrong type");
    if (r.form & SHIFT)
        y = spirv_numeric_operand(t, 4, SPIRV_INT, type->leaves).leaves;
    else if ((r.form & SHAPE) != UNARY)
        y = spirv_sized_operand(t, 4, type->leaves, x.type->scalar_size);
    if (compares) {
        t->last_comparison = t->inst;
        t->b->float_flags |= IR_KEEP_SPECIAL; /* shaders find NaNs by comparing */
    }

    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = apply_row(t->b, opcode, x.leaves[i], y[i]);
}

/* Carries, borrows and the high halves of products: two vectors in a structure. */
static void translate_extended(spirv_translator *t, uint32_t opcode)
{
    ir_builder *b = t->b;
    spirv_value x = spirv_numeric_operand(t, 3, SPIRV_INT, 0);
    const ir_value *y = spirv_operand(t, 4, x.type);
    unsigned size = x.type->scalar_size;
    ir_value *low = spirv_new_pair(t, x.type, size);
    ir_value *high = low + x.type->leaves;

    for (uint32_t i = 0; i < x.type->leaves; i++) {
        if (opcode == SpvOpIAddCarry) {
            low[i] = ir_binary(b, ir_op_iadd, x.leaves[i], y[i]);
            high[i] = ir_convert(b, ir_op_zext, size, ir_binary(b, ir_op_ult, low[i], y[i]));
        } else if (opcode == SpvOpISubBorrow) {
            low[i] = ir_binary(b, ir_op_isub, x.leaves[i], y[i]);
            high[i] = ir_convert(b, ir_op_zext, size, ir_binary(b, ir_op_ult, x.leaves[i], y[i]));
        } else {
            ir_op op = opcode == SpvOpUMulExtended ? ir_op_umul_high : ir_op_smul_high;
            low[i] = ir_binary(b, ir_op_imul, x.leaves[i], y[i]);
            high[i] = ir_binary(b, op, x.leaves[i], y[i]);
        }
    }
}

/* The field may be as wide as the value, which the IR's shifts and extracts take for no bits. */
static ir_value extract_field(ir_builder *b, bool is_signed, ir_value x, ir_value offset,
                              ir_value count)
{
    unsigned size = size_of(b, x);
    if (size <= 4) {
        ir_value word = ir_convert(b, ir_op_zext, 4, x);
        ir_value field = ir_ternary(b, is_signed ? ir_op_sbfe : ir_op_ubfe, word, offset, count);
        if (size < 4)
            return ir_extract(b, field, 0, size);
        return choose(b, with_int(b, ir_op_uge, count, 32), x, field);
    }
    ir_value spare = ir_binary(b, ir_op_isub, ir_u32(b, 64), count);
    ir_value at_top = ir_binary(b, ir_op_shl, x, ir_binary(b, ir_op_isub, spare, offset));
    ir_value field = ir_binary(b, is_signed ? ir_op_sshr : ir_op_ushr, at_top, spare);
    ir_value is_empty = with_int(b, ir_op_ieq, count, 0);
    return choose(b, is_empty, int_like(b, x, 0), field);
}

static ir_value insert_field(ir_builder *b, ir_value x, ir_value field, ir_value offset,
                             ir_value count)
{
    ir_value ones = invert(b, ir_binary(b, ir_op_shl, int_like(b, x, UINT64_MAX), count));
    ir_value mask = ir_binary(b, ir_op_shl, ones, offset);
    ir_value merged =
        ir_ternary(b, ir_op_bit_select, mask, ir_binary(b, ir_op_shl, field, offset), x);
    return choose(b, with_int(b, ir_op_uge, count, 8 * size_of(b, x)), field, merged);
}

static void translate_bit_field(spirv_translator *t, uint32_t opcode)
{
    bool inserts = opcode == SpvOpBitFieldInsert;
    spirv_type *type = spirv_numeric_result(t, SPIRV_INT);
    const ir_value *x = spirv_operand(t, 3, type);
    const ir_value *field = inserts ? spirv_operand(t, 4, type) : NULL;
    ir_value offset = spirv_index_operand(t, 4 + inserts);
    ir_value count = spirv_index_operand(t, 5 + inserts);
    ir_value *result = spirv_new_result(t, type);

    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = inserts
                        ? insert_field(t->b, x[i], field[i], offset, count)
                        : extract_field(t->b, opcode == SpvOpBitFieldSExtract, x[i], offset, count);
}

static void translate_bit_count(spirv_translator *t)
{
    spirv_type *type = spirv_numeric_result(t, SPIRV_INT);
    const ir_value *x = spirv_numeric_operand(t, 3, SPIRV_INT, type->leaves).leaves;
    ir_value *result = spirv_new_result(t, type);

    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] =
            ir_convert(t->b, ir_op_zext, type->scalar_size, ir_unary(t->b, ir_op_bit_count, x[i]));
}

static void translate_classification(spirv_translator *t, uint32_t opcode)
{
    ir_builder *b = t->b;
    spirv_type *type = spirv_numeric_result(t, SPIRV_BOOL);
    const ir_value *x = spirv_numeric_operand(t, 3, SPIRV_FLOAT, type->leaves).leaves;
    ir_value *result = spirv_new_result(t, type);

    b->float_flags = IR_EXACT | IR_KEEP_SPECIAL;
    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = opcode == SpvOpIsNan
                        ? invert(b, ir_binary(b, ir_op_fordered, x[i], x[i]))
                        : with_float(b, ir_op_feq, ir_unary(b, ir_op_fabs, x[i]), INFINITY);
}

static void translate_any_or_all(spirv_translator *t, ir_op op)
{
    spirv_value x = spirv_numeric_operand(t, 3, SPIRV_BOOL, 0);
    ir_value result = x.leaves[0];
    for (uint32_t i = 1; i < x.type->leaves; i++)
        result = ir_binary(t->b, op, result, x.leaves[i]);
    spirv_set_scalar_result(t, result);
}

bool spirv_translate_arithmetic(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);
    if (opcode < COUNT_OF(rows) && rows[opcode].form) {
        translate_row(t, opcode);
        return true;
    }

    switch (opcode) {
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended: translate_extended(t, opcode); break;
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract: translate_bit_field(t, opcode); break;
    case SpvOpBitCount: translate_bit_count(t); break;
    case SpvOpIsNan:
    case SpvOpIsInf: translate_classification(t, opcode); break;
    case SpvOpAny: translate_any_or_all(t, ir_op_or); break;
    case SpvOpAll: translate_any_or_all(t, ir_op_and); break;
    default: return false;
    }
    return true;
}
