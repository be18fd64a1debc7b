/* Floats of every width. All results are exact, but for the estimates at the end. */

#define ROUNDINGS(put, x)                                                                          \
    put(0, __builtin_elementwise_floor(x)), put(1, __builtin_elementwise_ceil(x)),                 \
        put(2, __builtin_elementwise_trunc(x)), put(3, __builtin_elementwise_roundeven(x)),        \
        put(4, __builtin_elementwise_round(x))

#define COMPARISONS(a, b)                                                                          \
    PUT(0, a < b), PUT(1, a <= b), PUT(2, a == b), PUT(3, a != b), PUT(4, !(a > b)),               \
        PUT(5, !(a >= b)), PUT(6, __builtin_isunordered(a, b)), PUT(7, a < b || a > b),            \
        PUT(8, __builtin_isfpclass(a, 0x090)), PUT(9, __builtin_isfpclass(a, 0x22c)),              \
        PUT(10, __builtin_isfpclass(b, 0x143))

KERNEL(float_arithmetic)
{
    float a = F32(0), b = F32(1), x = FINITE(2), y = FINITE(3), z = FINITE(4);
    PUT_F32(0, a + b), PUT_F32(1, a - b), PUT_F32(2, a * b), PUT_F32(3, x * y + z);
    PUT_F32(4, 2.5f - x), PUT_F32(5, -__builtin_fabsf(a) * y), PUT_F32(6, __builtin_copysignf(x, b));
    PUT_F32(7, x * 0.15915494f), PUT_F32(8, (x + y) * 4);
}

KERNEL(float_fma)
{
    float x = FINITE(3), y = FINITE(4), z = FINITE(5);
    PUT_F32(0, fma(F32(0), F32(1), F32(2))), PUT_F32(1, fma(x, y, -z)), PUT_F32(2, fma(x, 3.3f, z));
    PUT_F32(3, fma(x, z, 7.7f)), PUT_F32(4, fma(x, y, -(x * y)));
}

KERNEL(float_divide)
{
    for (int i = 0; i < 8; i++)
        PUT_F32(i, F32(i) / F32(i + 8));
    PUT_F32(8, FINITE(0) / FINITE(1)), PUT_F32(9, 1 / F32(2));
}

KERNEL(float_square_root)
{
    PUT_F32(0, __builtin_sqrtf(F32(0))), PUT_F32(1, __builtin_sqrtf(__builtin_fabsf(FINITE(1))));
}

KERNEL(float_rounding)
{
    float x = id % 2 ? F32(0) : (float)(I32(0) % 64) / 4;
    ROUNDINGS(PUT_F32, x);
}

KERNEL(float_comparisons)
{
    float a = F32(0), b = F32(1);
    COMPARISONS(a, b);
}

KERNEL(float_minimum_and_maximum)
{
    float x = FINITE(0), y = FINITE(1), z = FINITE(2), nan = id % 3 ? FINITE(3) : __builtin_nanf("");
    PUT_F32(0, __builtin_fminf(x, nan)), PUT_F32(1, __builtin_fmaxf(__builtin_fmaxf(x, y), z));
    PUT_F32(2, __builtin_fminf(__builtin_fmaxf(y, -2), 3));
    PUT_F32(3, __builtin_fminf(__builtin_fmaxf(x * z + 0.5f, 0), 1) + 1);
    PUT_F32(4, __builtin_elementwise_minimum(F32(4), F32(5)));
    PUT_F32(5, __builtin_elementwise_maximum(nan, y)), PUT_F32(6, F32(6) < F32(7) ? F32(6) : F32(7));
}

KERNEL(float_exponents)
{
    int exponent;
    float finite = __builtin_isfinite(F32(2)) ? F32(2) : 1;
    PUT_F32(0, __builtin_ldexpf(F32(0), I32(1) % 300)), PUT_F32(1, __builtin_frexpf(finite, &exponent));
    PUT(2, exponent);
}

KERNEL(float_conversions)
{
    float x = FINITE(0);
    PUT_F32(0, (float)I32(1)), PUT_F32(1, (float)U32(1)), PUT(2, (int)(x * 1e8f));
    PUT(3, (uint)(__builtin_fabsf(x) * 5e8f)), PUT_F32(4, (float)(uchar)(U32(2) >> 16));
    PUT_F32(5, (float)I64(4)), PUT64(3, (long)(x * 1e17f)), PUT_F32(8, (float)(short)(U32(3) >> 16));
    PUT(9, (int)__builtin_floorf(x * 9));
}

KERNEL(packed_floats)
{
    float2 a = (float2)(FINITE(0), FINITE(1)), b = (float2)(FINITE(2), FINITE(3));
    float2 sum = a + b.yx, product = a.xx * -b, fused = fma(a, b, (float2)2), moved = (float2)(a.y, b.x) * 0.5f;
    PUT_F32(0, sum.x), PUT_F32(1, sum.y), PUT_F32(2, product.x), PUT_F32(3, product.y);
    PUT_F32(4, fused.x), PUT_F32(5, fused.y), PUT_F32(6, moved.x), PUT_F32(7, moved.y);
}

KERNEL(scalar_floats)
{
    float a = (float)(int)UNIFORM(0), b = (float)(UNIFORM(1) % 1000) / 8;
    half c = (half)b, d = (half)(UNIFORM(2) % 50);
    PUT_F32(0, a + b), PUT_F32(1, a * b), PUT_F32(2, fma(a, b, 3.5f)), PUT_F32(3, __builtin_floorf(b));
    PUT(4, a < b), PUT(5, (uint)b), PUT_F16(6, c * d), PUT_F32(7, (float)(c - d)), PUT(8, c >= d);
    PUT_F32(9, __builtin_fmaxf(a, b));
}

KERNEL(double_arithmetic)
{
    double a = F64(0), b = F64(2), x = FINITE(4) * 1.1, y = FINITE(5) * 0.3;
    PUT_F64(0, a + b), PUT_F64(1, a * b), PUT_F64(2, x - y), PUT_F64(3, fma(x, y, -(x * y)));
    PUT_F64(4, fma(a, b, F64(6))), PUT_F64(5, __builtin_fmin(x, y)), PUT_F64(6, -__builtin_fabs(a) * 3.25);
}

KERNEL(double_divide)
{
    for (int i = 0; i < 4; i++)
        PUT_F64(i, F64(2 * i) / F64(2 * i + 8));
    PUT_F64(4, (double)FINITE(0) / FINITE(1));
}

KERNEL(double_square_root)
{
    PUT_F64(0, __builtin_sqrt(F64(0))), PUT_F64(1, __builtin_sqrt((double)U32(2)));
}

KERNEL(double_rounding)
{
    double x = id % 2 ? FINITE(0) * 1e9 : (double)(I32(0) % 64) / 4 + 20;
    ROUNDINGS(PUT_F64, x);
}

KERNEL(double_comparisons)
{
    double a = F64(0), b = F64(2);
    COMPARISONS(a, b);
}

KERNEL(double_conversions)
{
    int exponent;
    PUT_F64(0, (double)F32(0)), PUT_F32(2, (float)F64(2)), PUT(3, (int)(FINITE(4) * 2e8));
    PUT_F64(2, (double)I32(5) + U32(6)), PUT_F64(3, (double)I64(8)), PUT64(4, (long)(FINITE(7) * 1.1e17));
    PUT_F64(5, __builtin_ldexp(F64(10), I32(12) % 2100));
    PUT_F64(6, __builtin_frexp((double)I32(13), &exponent)), PUT(14, exponent);
    PUT_F32(15, (float)(FINITE(14) * 1e-40));
}

KERNEL(half_arithmetic)
{
    half a = F16(0), b = AS(half2, U32(0)).y, x = FINITE(1), y = FINITE(2);
    PUT_F16(0, a + b), PUT_F16(1, a * b), PUT_F16(2, x - y), PUT_F16(3, y + (half)3.3f);
    PUT_F16(4, -x * __builtin_elementwise_abs(b)), PUT_F16(5, fma(x, y, (half)FINITE(3)));
    PUT_F16(6, __builtin_elementwise_maxnum(x, y));
}

KERNEL(half_divide)
{
    PUT_F16(0, F16(0) / F16(1)), PUT_F16(1, (half)FINITE(2) / (half)FINITE(3));
    PUT_F16(2, __builtin_elementwise_sqrt(F16(4)));
}

KERNEL(half_rounding)
{
    half x = id % 2 ? F16(0) : (half)FINITE(0);
    ROUNDINGS(PUT_F16, x);
}

KERNEL(half_comparisons)
{
    half a = F16(0), b = AS(half2, U32(1)).y;
    COMPARISONS(a, b);
}

KERNEL(half_conversions)
{
    PUT_F16(0, (half)F32(0)), PUT_F32(1, (float)F16(1)), PUT_F16(2, (half)(short)U32(2));
    PUT_F16(3, (half)(ushort)U32(3)), PUT(4, (short)(half)(FINITE(4) * 4000));
    PUT_F16(5, (half)__builtin_ldexpf(FINITE(5), I32(6) % 28)), PUT_F16(6, (half)(FINITE(7) * 1.0001));
}

KERNEL(packed_halves)
{
    half2 a = (half2)(FINITE(0), FINITE(1)), b = (half2)(FINITE(2), FINITE(3));
    PUT(0, AS(uint, a + b.yx)), PUT(1, AS(uint, a.yy * -b)), PUT(2, AS(uint, fma(a, b, a.yx)));
    PUT(3, AS(uint, a * (half2)2)), PUT(4, AS(uint, a + (half2)(1, 7.5)));
    PUT(5, AS(uint, __builtin_elementwise_minnum(a, b) + (half2)(0, 4)));
}

KERNEL(mixed_precision)
{
    half2 a = AS(half2, U32(0) & 0xbfffbfff), b = AS(half2, U32(1) & 0xbfffbfff);
    float c = FINITE(2);
    PUT_F32(0, fma((float)a.x, (float)b.y, c)), PUT_F32(1, fma(-(float)a.y, c, 1.0f));
    PUT(2, AS(uint, (half2)((half)fma((float)a.y, c, (float)b.x), (half)fma((float)b.y, c, 2.0f))));
}

KERNEL(mandelbrot)
{
    float cx = FINITE(0) / 8, cy = FINITE(1) / 8, x = 0, y = 0;
    uint steps = 0;
    for (; steps < 40 && x * x + y * y < 4; steps++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy, x = next;
    }
    PUT(0, steps), PUT_F32(1, x);
}

/* The hardware's estimates, each against a series or an identity. */
INLINE uint is_near(float a, float b)
{
    return __builtin_fabsf(a - b) < 1e-4f * (1 + __builtin_fabsf(b));
}

KERNEL(transcendentals)
{
    float x = FINITE(0) / 4, sine = 0, cosine = 0, exponential = 0, term = 1;
    for (int n = 0; n < 16; term *= x / ++n) {
        exponential += term;
        sine += n % 2 ? (n % 4 == 1 ? term : -term) : 0;
        cosine += n % 2 ? 0 : (n % 4 == 0 ? term : -term);
    }
    PUT(0, is_near(__builtin_sinf(x), sine)), PUT(1, is_near(__builtin_cosf(x), cosine));
    PUT(2, is_near(__builtin_expf(x), exponential)), PUT(3, is_near(__builtin_logf(exponential), x));
}
