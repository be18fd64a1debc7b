/* The hardware has sine, cosine, exp2, log2 and roots. Vulkan defines the precision of most other
 * functions by a formula in those, which is then what is built. The inverse trigonometric functions
 * may be 4096 ULP out, a relative 2.4e-4, and are short polynomials. */
#include "spirv/elementary.h"

#include "base/array.h"
#include "spirv/expressions.h"

#include <spirv/unified1/GLSL.std.450.h>

#define PI 3.14159265358979323846
#define LN_2 0.69314718055994530942

static ir_value scale(ir_builder *b, ir_value x, double factor)
{
    return with_float(b, ir_op_fmul, x, factor);
}

static ir_value subtract_from(ir_builder *b, double constant, ir_value x)
{
    return with_float(b, ir_op_fadd, negate(b, x), constant);
}

static ir_value is_negative(ir_builder *b, ir_value x)
{
    return with_float(b, ir_op_flt, x, 0);
}

/* The coefficients start with the constant term. */
static ir_value polynomial(ir_builder *b, ir_value x, const double *coefficients, unsigned count)
{
    ir_value sum = float_like(b, x, coefficients[--count]);
    while (count)
        sum = ir_ternary(b, ir_op_ffma, sum, x, float_like(b, x, coefficients[--count]));
    return sum;
}

/* acos(|x|), within a relative 7e-5: Abramowitz and Stegun, 4.4.45. */
static ir_value acos_of_magnitude(ir_builder *b, ir_value x)
{
    static const double terms[] = {1.5707288, -0.2121144, 0.0742610, -0.0187293};
    ir_value magnitude = ir_unary(b, ir_op_fabs, x);
    ir_value root = ir_unary(b, ir_op_fsqrt, subtract_from(b, 1, magnitude));
    return multiply(b, root, polynomial(b, magnitude, terms, COUNT_OF(terms)));
}

static ir_value arc_cosine(ir_builder *b, ir_value x)
{
    ir_value angle = acos_of_magnitude(b, x);
    ir_value reflected = subtract_from(b, PI, angle);
    return choose(b, is_negative(b, x), reflected, angle);
}

/* Near zero, pi/2 - acos(x) cancels. The series takes over, its last term standing for the rest. */
static ir_value arc_sine(ir_builder *b, ir_value x)
{
    static const double terms[] = {1, 1.0 / 6, 0.0865};
    ir_value far = copy_sign(b, subtract_from(b, PI / 2, acos_of_magnitude(b, x)), x);
    ir_value near = multiply(b, x, polynomial(b, multiply(b, x, x), terms, COUNT_OF(terms)));
    return choose(b, with_float(b, ir_op_flt, ir_unary(b, ir_op_fabs, x), 0.5), near, far);
}

/* For x in 0..1, within a relative 2.3e-5 (Hastings). If x is a reciprocal, the angle of that. */
static ir_value first_quadrant_angle(ir_builder *b, ir_value x, ir_value is_reciprocal)
{
    static const double terms[] = {0.99997726,  -0.33262347, 0.19354346,
                                   -0.11643287, 0.05265332,  -0.01172120};
    ir_value angle = multiply(b, x, polynomial(b, multiply(b, x, x), terms, COUNT_OF(terms)));
    return choose(b, is_reciprocal, subtract_from(b, PI / 2, angle), angle);
}

static ir_value arc_tangent(ir_builder *b, ir_value x)
{
    ir_value magnitude = ir_unary(b, ir_op_fabs, x);
    ir_value is_steep = with_float(b, ir_op_fge, magnitude, 1);
    ir_value reduced = ir_binary(b, ir_op_fmin, magnitude, ir_unary(b, ir_op_frcp, magnitude));
    return copy_sign(b, first_quadrant_angle(b, reduced, is_steep), x);
}

static ir_value arc_tangent2(ir_builder *b, ir_value y, ir_value x)
{
    ir_value run = ir_unary(b, ir_op_fabs, x);
    ir_value rise = ir_unary(b, ir_op_fabs, y);
    ir_value smaller = ir_binary(b, ir_op_fmin, run, rise);
    ir_value larger = ir_binary(b, ir_op_fmax, run, rise);

    /* The reciprocal of a huge number would be flushed to zero. */
    ir_value quarter = float_like(b, x, 0.25);
    ir_value one = float_like(b, x, 1);
    ir_value factor = choose(b, with_float(b, ir_op_fge, larger, 0x1p100), quarter, one);
    ir_value reciprocal = ir_unary(b, ir_op_frcp, multiply(b, larger, factor));
    ir_value ratio = multiply(b, multiply(b, smaller, factor), reciprocal);

    ratio = ir_unary(b, ir_op_fsat, ratio); /* so that the origin gives 0 */
    ir_value angle = first_quadrant_angle(b, ratio, ir_binary(b, ir_op_flt, run, rise));
    ir_value reflected = subtract_from(b, PI, angle);
    return copy_sign(b, choose(b, is_negative(b, x), reflected, angle), y);
}

/* e^(factor x) */
static ir_value exponential(ir_builder *b, ir_value x, double factor)
{
    return ir_unary(b, ir_op_fexp2, scale(b, x, factor / LN_2));
}

static ir_value logarithm(ir_builder *b, ir_value x)
{
    return scale(b, ir_unary(b, ir_op_flog2, x), LN_2);
}

/* (e^x + sign e^-x) / 2 */
static ir_value hyperbolic(ir_builder *b, ir_value x, double sign)
{
    ir_value power = scale(b, x, 1 / LN_2);
    ir_value rising = ir_unary(b, ir_op_fexp2, power);
    ir_value falling = ir_unary(b, ir_op_fexp2, negate(b, power));
    return scale(b, add(b, rising, sign < 0 ? negate(b, falling) : falling), 0.5);
}

/* 1 - 2 / (e^2x + 1), which stays right when the power overflows. */
static ir_value hyperbolic_tangent(ir_builder *b, ir_value x)
{
    static const double terms[] = {1, -2};
    ir_value sum = with_float(b, ir_op_fadd, exponential(b, x, 2), 1);
    return polynomial(b, ir_unary(b, ir_op_frcp, sum), terms, COUNT_OF(terms));
}

/* log(x + sqrt(x^2 + addend)) */
static ir_value inverse_hyperbolic(ir_builder *b, ir_value x, double addend)
{
    ir_value square = ir_ternary(b, ir_op_ffma, x, x, float_like(b, x, addend));
    return logarithm(b, add(b, x, ir_unary(b, ir_op_fsqrt, square)));
}

static ir_value inverse_hyperbolic_tangent(ir_builder *b, ir_value x)
{
    ir_value above = with_float(b, ir_op_fadd, x, 1);
    ir_value ratio = ir_binary(b, ir_op_fdiv, above, subtract_from(b, 1, x));
    return scale(b, ir_unary(b, ir_op_flog2, ratio), LN_2 / 2);
}

static ir_value circular(ir_builder *b, ir_op op, ir_value x)
{
    return ir_unary(b, op, scale(b, x, 0.5 / PI));
}

static ir_value evaluate(ir_builder *b, uint32_t function, ir_value x, ir_value y)
{
    switch (function) {
    case GLSLstd450Sin: return circular(b, ir_op_fsin_turns, x);
    case GLSLstd450Cos: return circular(b, ir_op_fcos_turns, x);
    case GLSLstd450Tan: {
        ir_value sine = circular(b, ir_op_fsin_turns, x);
        return ir_binary(b, ir_op_fdiv, sine, circular(b, ir_op_fcos_turns, x));
    }
    case GLSLstd450Asin: return arc_sine(b, x);
    case GLSLstd450Acos: return arc_cosine(b, x);
    case GLSLstd450Atan: return arc_tangent(b, x);
    case GLSLstd450Atan2: return arc_tangent2(b, x, y);
    case GLSLstd450Sinh: return hyperbolic(b, x, -1);
    case GLSLstd450Cosh: return hyperbolic(b, x, 1);
    case GLSLstd450Tanh: return hyperbolic_tangent(b, x);
    case GLSLstd450Asinh:
        return copy_sign(b, inverse_hyperbolic(b, ir_unary(b, ir_op_fabs, x), 1), x);
    case GLSLstd450Acosh: return inverse_hyperbolic(b, x, -1);
    case GLSLstd450Atanh: return inverse_hyperbolic_tangent(b, x);
    case GLSLstd450Pow:
        return ir_unary(b, ir_op_fexp2, multiply(b, y, ir_unary(b, ir_op_flog2, x)));
    case GLSLstd450Exp: return exponential(b, x, 1);
    case GLSLstd450Log: return logarithm(b, x);
    case GLSLstd450Exp2: return ir_unary(b, ir_op_fexp2, x);
    default: return ir_unary(b, ir_op_flog2, x);
    }
}

/* Halves have too few bits for the steps of the longer formulas, so those go through singles. */
ir_value spirv_elementary(ir_builder *b, uint32_t function, ir_value x, ir_value y)
{
    bool is_long = function >= GLSLstd450Asin && function <= GLSLstd450Atan2;
    if (size_of(b, x) != 2 || !is_long)
        return evaluate(b, function, x, y);

    x = ir_convert(b, ir_op_f2f, 4, x);
    y = ir_convert(b, ir_op_f2f, 4, y);
    return ir_convert(b, ir_op_f2f, 2, evaluate(b, function, x, y));
}
