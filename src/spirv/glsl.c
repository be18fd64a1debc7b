/* GLSL.std.450: the functions that work a component at a time. */
#include "spirv/translator.h"

#include "ir/evaluate.h"
#include "spirv/elementary.h"
#include "spirv/expressions.h"

#include <math.h>

#include <spirv/unified1/GLSL.std.450.h>

#define DEGREES_PER_RADIAN 57.29577951308232088

typedef struct signature {
    uint8_t kind, operand_count;
    uint8_t op; /* `nop` unless the function is one operation */
} signature;

#define INT(count, op)                                                                             \
    {                                                                                              \
        SPIRV_INT, count, ir_op_##op                                                               \
    }
#define FLOAT(count, op)                                                                           \
    {                                                                                              \
        SPIRV_FLOAT, count, ir_op_##op                                                             \
    }

/* The functions whose operands all have the type of their result, but for the elementary ones. */
static const signature signatures[GLSLstd450Count] = {
    [GLSLstd450Round] = FLOAT(1, fround_even), [GLSLstd450RoundEven] = FLOAT(1, fround_even),
    [GLSLstd450Trunc] = FLOAT(1, ftrunc),      [GLSLstd450Floor] = FLOAT(1, ffloor),
    [GLSLstd450Ceil] = FLOAT(1, fceil),        [GLSLstd450Fract] = FLOAT(1, ffract),
    [GLSLstd450FAbs] = FLOAT(1, fabs),         [GLSLstd450FSign] = FLOAT(1, nop),
    [GLSLstd450Radians] = FLOAT(1, nop),       [GLSLstd450Degrees] = FLOAT(1, nop),
    [GLSLstd450Sqrt] = FLOAT(1, fsqrt),        [GLSLstd450InverseSqrt] = FLOAT(1, nop),
    [GLSLstd450FMin] = FLOAT(2, fmin),         [GLSLstd450NMin] = FLOAT(2, fmin),
    [GLSLstd450FMax] = FLOAT(2, fmax),         [GLSLstd450NMax] = FLOAT(2, fmax),
    [GLSLstd450Step] = FLOAT(2, nop),          [GLSLstd450FClamp] = FLOAT(3, nop),
    [GLSLstd450NClamp] = FLOAT(3, nop),        [GLSLstd450FMix] = FLOAT(3, nop),
    [GLSLstd450SmoothStep] = FLOAT(3, nop),    [GLSLstd450Fma] = FLOAT(3, ffma),
    [GLSLstd450SAbs] = INT(1, iabs),           [GLSLstd450SSign] = INT(1, nop),
    [GLSLstd450UMin] = INT(2, umin),           [GLSLstd450SMin] = INT(2, smin),
    [GLSLstd450UMax] = INT(2, umax),           [GLSLstd450SMax] = INT(2, smax),
    [GLSLstd450UClamp] = INT(3, nop),          [GLSLstd450SClamp] = INT(3, nop),
};

static bool is_elementary(uint32_t function)
{
    return function >= GLSLstd450Sin && function <= GLSLstd450Log2;
}

static signature signature_of(uint32_t function)
{
    if (function == GLSLstd450Atan2 || function == GLSLstd450Pow)
        return (signature)FLOAT(2, nop);
    if (is_elementary(function))
        return (signature)FLOAT(1, nop);
    return function < GLSLstd450Count ? signatures[function] : (signature){0};
}

/* The hardware only estimates it for doubles. */
ir_value spirv_inverse_root(ir_builder *b, ir_value x)
{
    if (size_of(b, x) < 8)
        return ir_unary(b, ir_op_frsq, x);
    ir_value root = ir_unary(b, ir_op_fsqrt, x);
    return ir_binary(b, ir_op_fdiv, float_like(b, x, 1), root);
}

static ir_value float_sign(ir_builder *b, ir_value x)
{
    ir_value unit = copy_sign(b, float_like(b, x, 1), x);
    return choose(b, with_float(b, ir_op_flg, x, 0), unit, x);
}

static ir_value step(ir_builder *b, ir_value edge, ir_value x)
{
    ir_value zero = float_like(b, x, 0);
    ir_value one = float_like(b, x, 1);
    return choose(b, ir_binary(b, ir_op_flt, x, edge), zero, one);
}

/* x (1 - a) + y a, which is exact at both ends. */
/* Whether y - x is a constant from which adding x gives y back, to within a few units. */
static bool differ_by_constant(const ir_builder *b, ir_value x, ir_value y)
{
    uint64_t from, to;
    unsigned size = ir_size(b->function, x);
    return ir_match_const(b->function, x, &from) && ir_match_const(b->function, y, &to) &&
           fabs(ir_float_value(from, size)) <= 4 * fabs(ir_float_value(to, size));
}

static ir_value mix(ir_builder *b, ir_value x, ir_value y, ir_value a)
{
    if (!b->float_flags && differ_by_constant(b, x, y))
        return multiply_add(b, a, subtract(b, y, x), x);
    ir_value minus_a = negate(b, a);
    ir_value rest = b->float_flags || ir_is(b->function, a, ir_op_const)
                        ? multiply(b, x, with_float(b, ir_op_fadd, minus_a, 1))
                        : multiply_add(b, x, minus_a, x);
    return multiply_add(b, y, a, rest);
}

static ir_value smooth_step(ir_builder *b, ir_value low, ir_value high, ir_value x)
{
    ir_value range = subtract(b, high, low);
    ir_value t = ir_unary(b, ir_op_fsat, ir_binary(b, ir_op_fdiv, subtract(b, x, low), range));
    ir_value three = float_like(b, x, 3);
    ir_value slope = multiply_add(b, t, float_like(b, x, -2), three);
    return multiply(b, multiply(b, t, t), slope);
}

static ir_value clamp(ir_builder *b, ir_op max, ir_op min, const ir_value *x)
{
    return ir_binary(b, min, ir_binary(b, max, x[0], x[1]), x[2]);
}

static ir_value compose(ir_builder *b, uint32_t function, const ir_value *x)
{
    switch (function) {
    case GLSLstd450FSign: return float_sign(b, x[0]);
    case GLSLstd450SSign: return with_int(b, ir_op_smin, with_int(b, ir_op_smax, x[0], ~0ull), 1);
    case GLSLstd450Radians: return with_float(b, ir_op_fmul, x[0], 1 / DEGREES_PER_RADIAN);
    case GLSLstd450Degrees: return with_float(b, ir_op_fmul, x[0], DEGREES_PER_RADIAN);
    case GLSLstd450InverseSqrt: return spirv_inverse_root(b, x[0]);
    case GLSLstd450Step: return step(b, x[0], x[1]);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return clamp(b, ir_op_fmax, ir_op_fmin, x);
    case GLSLstd450UClamp: return clamp(b, ir_op_umax, ir_op_umin, x);
    case GLSLstd450SClamp: return clamp(b, ir_op_smax, ir_op_smin, x);
    case GLSLstd450FMix: return mix(b, x[0], x[1], x[2]);
    case GLSLstd450SmoothStep: return smooth_step(b, x[0], x[1], x[2]);
    default: return spirv_elementary(b, function, x[0], x[1]);
    }
}

static void translate_uniformly_typed(spirv_translator *t, uint32_t function, signature s)
{
    spirv_type *type = spirv_numeric_result(t, s.kind);
    const ir_value *operands[3];

    if (is_elementary(function) && type->scalar_size == 8)
        spirv_invalid(t, "GLSL.std.450 function %u takes no doubles", function);
    if (function >= GLSLstd450NMin)
        t->b->float_flags |= IR_KEEP_SPECIAL;
    for (uint32_t i = 0; i < 3; i++)
        operands[i] =
            i < s.operand_count ? spirv_operand(t, SPIRV_GLSL_OPERAND + i, type) : operands[0];

    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++) {
        ir_value x[] = {operands[0][i], operands[1][i], operands[2][i]};
        result[i] = s.op == ir_op_nop
                        ? compose(t->b, function, x)
                        : ir_build(t->b, s.op, type->scalar_size, x, s.operand_count, (ir_imm){0});
    }
}

static ir_value find_bit(ir_builder *b, uint32_t function, ir_value x)
{
    unsigned top = 8 * size_of(b, x) - 1;
    if (function == GLSLstd450FindILsb)
        return ir_unary(b, ir_op_ctz, x);
    if (function == GLSLstd450FindSMsb)
        x = ir_binary(b, ir_op_xor, x, shifted(b, ir_op_sshr, x, top));

    /* With no bit set the count is -1, and so is the answer. */
    ir_value zeros = ir_unary(b, ir_op_clz, x);
    ir_value none = shifted(b, ir_op_sshr, zeros, 31);
    return ir_binary(b, ir_op_or, with_int(b, ir_op_xor, zeros, top), none);
}

static void translate_find_bit(spirv_translator *t, uint32_t function)
{
    spirv_type *type = spirv_numeric_result(t, SPIRV_INT);
    const ir_value *x =
        spirv_numeric_operand(t, SPIRV_GLSL_OPERAND, SPIRV_INT, type->leaves).leaves;
    ir_value *result = spirv_new_result(t, type);

    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = ir_convert(t->b, ir_op_sext, type->scalar_size, find_bit(t->b, function, x[i]));
}

static void translate_ldexp(spirv_translator *t)
{
    ir_builder *b = t->b;
    spirv_type *type = spirv_numeric_result(t, SPIRV_FLOAT);
    const ir_value *x = spirv_operand(t, SPIRV_GLSL_OPERAND, type);
    const ir_value *powers =
        spirv_numeric_operand(t, SPIRV_GLSL_OPERAND + 1, SPIRV_INT, type->leaves).leaves;
    ir_value *result = spirv_new_result(t, type);

    for (uint32_t i = 0; i < type->leaves; i++) {
        ir_value power = powers[i];
        if (size_of(b, power) == 8)
            power = with_int(b, ir_op_smin, with_int(b, ir_op_smax, power, INT32_MIN), INT32_MAX);
        result[i] = ir_binary(b, ir_op_fldexp, x[i], ir_convert(b, ir_op_sext, 4, power));
    }
}

/* Modf, or else Frexp, whose exponent has `size` bytes. */
static void split(ir_builder *b, bool is_modf, ir_value x, unsigned size, ir_value *first,
                  ir_value *second)
{
    if (!is_modf) {
        *first = ir_unary(b, ir_op_frexp_mant, x);
        *second = ir_convert(b, ir_op_sext, size, ir_unary(b, ir_op_frexp_exp, x));
        return;
    }
    *second = ir_unary(b, ir_op_ftrunc, x);
    *first = subtract(b, x, *second);
    if (b->float_flags & IR_KEEP_SPECIAL) { /* whole numbers and infinities leave a signed zero */
        ir_value zero = float_like(b, x, 0);
        *first = copy_sign(b, choose(b, ir_binary(b, ir_op_feq, x, *second), zero, *first), x);
    }
}

/* The second part goes into a structure with the first, or else through a pointer. */
static void translate_split(spirv_translator *t, bool is_modf, bool makes_struct)
{
    spirv_value x = spirv_numeric_operand(t, SPIRV_GLSL_OPERAND, SPIRV_FLOAT, 0);
    spirv_type *type = spirv_result_type(t);
    spirv_pointer out = {0};
    uint32_t leaf = 0;

    if (!makes_struct)
        out = spirv_pointer_operand(t, SPIRV_GLSL_OPERAND + 1);
    spirv_type *second = makes_struct ? spirv_part_type(t, type, 1, &leaf) : out.pointee;
    if (is_modf)
        spirv_check_same_shape(t, second, x.type);
    if (second->leaves != x.type->leaves || second->scalar_kind < SPIRV_INT)
        spirv_invalid(t, "the second result has the wrong type");

    ir_value *firsts =
        makes_struct ? spirv_new_pair(t, x.type, second->scalar_size) : spirv_new_result(t, x.type);
    ir_value *seconds = makes_struct ? firsts + second->leaves : spirv_new_leaves(t, second);
    for (uint32_t i = 0; i < x.type->leaves; i++)
        split(t->b, is_modf, x.leaves[i], second->scalar_size, &firsts[i], &seconds[i]);
    if (!makes_struct)
        spirv_store(t, &out, (ir_memory){0}, seconds);
}

void spirv_translate_glsl(spirv_translator *t)
{
    uint32_t function = spirv_word(t, 4);
    signature s = signature_of(function);

    if (s.operand_count) {
        translate_uniformly_typed(t, function, s);
        return;
    }
    switch (function) {
    case GLSLstd450FindILsb:
    case GLSLstd450FindSMsb:
    case GLSLstd450FindUMsb: translate_find_bit(t, function); break;
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset: spirv_translate_interpolation(t, function); break;
    case GLSLstd450Ldexp: translate_ldexp(t); break;
    case GLSLstd450Modf: translate_split(t, true, false); break;
    case GLSLstd450ModfStruct: translate_split(t, true, true); break;
    case GLSLstd450Frexp: translate_split(t, false, false); break;
    case GLSLstd450FrexpStruct: translate_split(t, false, true); break;
    default:
        if (!spirv_translate_packing(t, function) && !spirv_translate_geometry(t, function))
            spirv_invalid(t, "there is no GLSL.std.450 function %u", function);
    }
}
