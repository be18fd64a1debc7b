/* Sweeps GLSL.std.450's functions against libm, within the bounds of the Vulkan specification's
 * table of precision. Where that gives a formula, the bound here is what the formula allows. */
#include "harness.h"

#include "base/half.h"

#include <math.h>

#define PI 3.14159265358979323846

enum { SAMPLES = 2048 };

/* The error may be `ulps + ulps_per_unit * |x|` units in the last place, or else `absolute` units
 * in the last place of 1. Operands come from low..high, half evenly and half by magnitude. */
typedef struct sweep {
    const char *glsl;
    double (*one)(double);
    double (*two)(double, double);
    double low, high, ulps, ulps_per_unit, absolute;
    double half_ulps, half_absolute, half_limit;
} sweep;

static double inverse_root(double x)
{
    return 1 / sqrt(x);
}

static double fraction(double x)
{
    return x - floor(x);
}

static double sign(double x)
{
    return (x > 0) - (x < 0);
}

static double degrees(double x)
{
    return x * 180 / PI;
}

static double radians(double x)
{
    return x * PI / 180;
}

static double quotient(double x, double y)
{
    return x / y;
}

static double step(double edge, double x)
{
    return x >= edge;
}

static double quarter_way(double x, double y)
{
    return 0.75 * x + 0.25 * y;
}

static double smooth(double x)
{
    double t = fmin(fmax((x + 1) / 4, 0), 1);
    return t * t * (3 - 2 * t);
}

static const sweep sweeps[] = {
    {"sin(x)", sin, NULL, -PI, PI, 0, 0, 4096, 0, 8, PI},
    {"cos(x)", cos, NULL, -PI, PI, 0, 0, 4096, 0, 8, PI},
    {"tan(x)", tan, NULL, -1.2, 1.2, 0, 0, 4096, 0, 8, 1.2},
    {"asin(x)", asin, NULL, -1, 1, 4096, 0, 0, 5, 0, 1},
    {"acos(x)", acos, NULL, -1, 1, 4096, 0, 0, 5, 0, 1},
    {"atan(x)", atan, NULL, -1e38, 1e38, 4096, 0, 0, 5, 0, 6e4},
    {"atan(x)", atan, NULL, -4, 4, 4096, 0, 0, 5, 0, 4},
    {"atan(x, y)", NULL, atan2, -4, 4, 4096, 0, 0, 5, 0, 4},
    {"atan(x, y)", NULL, atan2, -3e38, 3e38, 4096, 0, 0, 5, 0, 6e4},
    {"sinh(x)", sinh, NULL, -80, 80, 4, 2, 4, 2, 2, 10},
    {"cosh(x)", cosh, NULL, -80, 80, 4, 2, 0, 2, 0, 10},
    {"tanh(x)", tanh, NULL, -200, 200, 0, 0, 4, 0, 2, 200},
    {"asinh(x)", asinh, NULL, -1e18, 1e18, 4, 0, 4, 3, 8, 200},
    {"acosh(x)", acosh, NULL, 1.01, 1e18, 4, 0, 4, 3, 8, 200},
    {"atanh(x)", atanh, NULL, -0.99, 0.99, 4, 0, 4, 3, 8, 0.99},
    {"exp(x)", exp, NULL, -80, 80, 3, 2, 0, 1, 0, 9},
    {"exp2(x)", exp2, NULL, -120, 120, 3, 2, 0, 1, 0, 13},
    {"log(x)", log, NULL, 0, 1e38, 3, 0, 0, 3, 0, 6e4},
    {"log2(x)", log2, NULL, 0, 1e38, 3, 0, 0, 3, 0, 6e4},
    {"pow(x, y)", NULL, pow, 0.5, 4, 32, 0, 0, 16, 0, 4},
    {"sqrt(x)", sqrt, NULL, 0, 1e38, 2, 0, 0, 2, 0, 6e4},
    {"inversesqrt(x)", inverse_root, NULL, 0, 1e38, 2, 0, 0, 2, 0, 6e4},
    {"x / y", NULL, quotient, 0.01, 100, 2.5, 0, 0, 2.5, 0, 100},
    {"length(V(x, y))", NULL, hypot, 0.1, 100, 3, 0, 0, 3, 0, 100},
    {"degrees(x)", degrees, NULL, -100, 100, 2, 0, 0, 2, 0, 100},
    {"radians(x)", radians, NULL, 1, 1000, 2, 0, 0, 2, 0, 1000},
    {"mix(x, y, T(0.25))", NULL, quarter_way, 1, 9, 2, 0, 0, 2, 0, 9},
    {"smoothstep(T(-1), T(3), x)", smooth, NULL, -4, 4, 0, 0, 4, 0, 4, 4},
    {"fract(x)", fraction, NULL, 0, 100, 0, 0, 0, 0, 0, 100},
    {"floor(x)", floor, NULL, -100, 100, 0, 0, 0, 0, 0, 100},
    {"ceil(x)", ceil, NULL, -100, 100, 0, 0, 0, 0, 0, 100},
    {"trunc(x)", trunc, NULL, -100, 100, 0, 0, 0, 0, 0, 100},
    {"roundEven(x)", nearbyint, NULL, -100, 100, 0, 0, 0, 0, 0, 100},
    {"sign(x)", sign, NULL, -100, 100, 0, 0, 0, 0, 0, 100},
    {"step(x, y)", NULL, step, -100, 100, 0, 0, 0, 0, 0, 100},
};

typedef struct float_type {
    const char *scalar, *vector;
    int digits, min_exponent;
} float_type;

static const float_type single = {"float", "vec2", 24, -126};
static const float_type half = {"float16_t", "f16vec2", 11, -14};

static module build_sweeps(const float_type *type)
{
    text source = {.arena = lasting_arena()};

    text_printf(&source,
                "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                "#define T %s\n#define V %s\nlayout(local_size_x = 64) in;\n"
                "layout(constant_id = 0) const uint chosen = 0;\n"
                "layout(binding = 0) buffer Data { vec2 data[]; };\n"
                "T f(T x, T y) {\nswitch (chosen) {\n",
                type->scalar, type->vector);
    for (size_t i = 0; i < COUNT_OF(sweeps); i++)
        text_printf(&source, "case %zuu: return %s;\n", i, sweeps[i].glsl);
    text_append(&source, "}\nreturn x;\n}\nvoid main() {\nuint i = gl_GlobalInvocationID.x;\n"
                         "data[i].x = float(f(T(data[i].x), T(data[i].y)));\n}\n");
    return from_glsl(text_string(&source));
}

static float sample(const sweep *s, const float_type *type, uint64_t *random)
{
    double low = type == &half ? fmax(s->low, -s->half_limit) : s->low;
    double high = type == &half ? fmin(s->high, s->half_limit) : s->high;
    double smallest = fmax(low, type == &half ? 0x1p-13 : 0x1p-20);
    double along = (random_below(random, 1 << 30) + 1.0) / (1 << 30);
    double x = low + (high - low) * along;

    if (random_below(random, 2))
        x = smallest * pow(high / smallest, along) * (low < 0 && random_below(random, 2) ? -1 : 1);
    return type == &half ? f16_to_f32(f16_from_f64(x, ROUND_NEAREST_EVEN)) : (float)x;
}

static double allowed_error(const sweep *s, const float_type *type, double x, double exact)
{
    int exponent = exact == 0 ? type->min_exponent : (int)fmax(logb(exact), type->min_exponent);
    double ulps = (type == &half ? s->half_ulps : s->ulps) + s->ulps_per_unit * fabs(x);
    double absolute = type == &half ? s->half_absolute : s->absolute;

    if (type == &single && fabs(exact) < 0x1p-126)
        return 0x1p-126; /* denormals may be flushed */
    return ldexp(fmax(ldexp(ulps, exponent), absolute), 1 - type->digits);
}

static void check_sweep(module m, uint32_t index, const float_type *type)
{
    static float operands[SAMPLES][2], data[SAMPLES][2];
    const sweep *s = &sweeps[index];
    spirv_specialization chosen = {.bits = index};
    uint64_t random = index;

    for (uint32_t i = 0; i < 2 * SAMPLES; i++)
        data[i / 2][i % 2] = operands[i / 2][i % 2] = sample(s, type, &random);
    interpret(translated(m, (spirv_options){.specializations = &chosen, .specialization_count = 1}),
              SAMPLES / 64, data, sizeof data);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        double x = operands[i][0];
        double y = operands[i][1];
        double exact = s->one ? s->one(x) : s->two(x, y);
        if (!(fabs(data[i][0] - exact) <= allowed_error(s, type, x, exact)))
            fail_msg("%s with x = %.9g, y = %.9g is %.9g, not %.9g", s->glsl, x, y, data[i][0],
                     exact);
    }
}

static void functions_are_precise_enough(void **state)
{
    module m = build_sweeps(*state);
    for (uint32_t i = 0; i < COUNT_OF(sweeps); i++)
        check_sweep(m, i, *state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"singles", functions_are_precise_enough, .initial_state = (void *)&single},
        {"halves", functions_are_precise_enough, .initial_state = (void *)&half}};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
