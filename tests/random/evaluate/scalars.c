/* What each operation makes of scalars. */
#include "state.h"

#include <math.h>
#include <stdlib.h>

__extension__ typedef __int128 wide;

static uint64_t reverse(uint64_t x, unsigned width)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < width; i++)
        reversed = reversed << 1 | (x >> i & 1);
    return reversed;
}

static uint64_t find_highest(uint64_t x)
{
    return x ? highest_bit(x) : UINT64_MAX;
}

static uint64_t calculate_bits(uint32_t op, unsigned width, const uint64_t *operands)
{
    uint64_t x = operands[0], y = operands[1], z = operands[2];
    int64_t sx = sign_extend(x, width);
    switch (op) {
    case SpvOpBitCount: return count_ones(x);
    case SpvOpBitReverse: return reverse(x, width);
    case GLSL(FindILsb): return x ? lowest_bit(x) : UINT64_MAX;
    case GLSL(FindUMsb): return find_highest(x);
    case GLSL(FindSMsb): return find_highest((uint64_t)(sx < 0 ? ~sx : sx));
    case SpvOpBitFieldUExtract: return x >> y & low_bits((unsigned)z);
    case SpvOpBitFieldSExtract: return z ? (uint64_t)sign_extend(x >> y, (unsigned)z) : 0;
    case SpvOpBitFieldInsert: return x ^ ((x ^ y << z) & low_bits((unsigned)operands[3]) << z);
    default: abort();
    }
}

/* Of an operation with two results, this is the second. */
static uint64_t calculate_integer(uint32_t op, unsigned width, const uint64_t *operands)
{
    uint64_t x = operands[0], y = operands[1], z = operands[2];
    int64_t sx = sign_extend(x, width), sy = sign_extend(y, width), sz = sign_extend(z, width);
    switch (op) {
    case SpvOpIAdd: return x + y;
    case SpvOpISub: return x - y;
    case SpvOpIMul: return x * y;
    case SpvOpUDiv: return x / y;
    case SpvOpUMod: return x % y;
    case SpvOpSDiv: return (uint64_t)(sx / sy);
    case SpvOpSRem: return (uint64_t)(sx % sy);
    case SpvOpSMod: return (uint64_t)(sx % sy + (sx % sy && (sx < 0) != (sy < 0) ? sy : 0));
    case SpvOpSNegate: return 0 - x;
    case GLSL(SAbs): return sx < 0 ? 0 - x : x;
    case GLSL(SSign): return sx < 0 ? UINT64_MAX : sx > 0;
    case SpvOpIAddCarry: return ((x + y) & low_bits(width)) < x;
    case SpvOpISubBorrow: return x < y;
    case SpvOpUMulExtended: return (uint64_t)((lanes)x * y >> width);
    case SpvOpSMulExtended: return (uint64_t)((wide)sx * sy >> width);
    case GLSL(UMin): return MIN(x, y);
    case GLSL(UMax): return MAX(x, y);
    case GLSL(SMin): return sx < sy ? x : y;
    case GLSL(SMax): return sx > sy ? x : y;
    case GLSL(UClamp): return MIN(MAX(x, y), z);
    case GLSL(SClamp): return sx < sy ? y : sx > sz ? z : x;
    case SpvOpLogicalNot:
    case SpvOpNot: return ~x;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd: return x & y;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr: return x | y;
    case SpvOpLogicalNotEqual:
    case SpvOpBitwiseXor: return x ^ y;
    case SpvOpShiftLeftLogical: return x << y;
    case SpvOpShiftRightLogical: return x >> y;
    case SpvOpShiftRightArithmetic: return (uint64_t)(sx >> y);
    case SpvOpUConvert: return x;
    case SpvOpSConvert: return (uint64_t)sx;
    case SpvOpLogicalEqual:
    case SpvOpIEqual: return x == y;
    case SpvOpINotEqual: return x != y;
    case SpvOpUGreaterThan: return x > y;
    case SpvOpSGreaterThan: return sx > sy;
    case SpvOpUGreaterThanEqual: return x >= y;
    case SpvOpSGreaterThanEqual: return sx >= sy;
    case SpvOpULessThan: return x < y;
    case SpvOpSLessThan: return sx < sy;
    case SpvOpULessThanEqual: return x <= y;
    case SpvOpSLessThanEqual: return sx <= sy;
    default: return calculate_bits(op, width, operands);
    }
}

static bool compare_floats(uint32_t op, double x, double y)
{
    if (isunordered(x, y))
        return (op - SpvOpFOrdEqual) % 2; /* each ordered test is followed by its unordered one */
    switch (op - (op - SpvOpFOrdEqual) % 2) {
    case SpvOpFOrdEqual: return x == y;
    case SpvOpFOrdNotEqual: return x != y;
    case SpvOpFOrdLessThan: return x < y;
    case SpvOpFOrdGreaterThan: return x > y;
    case SpvOpFOrdLessThanEqual: return x <= y;
    case SpvOpFOrdGreaterThanEqual: return x >= y;
    default: abort();
    }
}

static double calculate_float(uint32_t op, double x, double y, double z)
{
    switch (op) {
    case SpvOpFAdd: return x + y;
    case SpvOpFSub: return x - y;
    case SpvOpVectorTimesScalar:
    case SpvOpFMul: return x * y;
    case GLSL(Fma): return x * y + z;
    case SpvOpFNegate: return -x;
    case GLSL(FAbs): return fabs(x);
    case GLSL(FSign): return (x > 0) - (x < 0);
    case GLSL(Floor): return floor(x);
    case GLSL(Ceil): return ceil(x);
    case GLSL(RoundEven): return nearbyint(x);
    case GLSL(Fract): return x - floor(x);
    case GLSL(Step): return y >= x;
    case GLSL(NMin):
    case GLSL(FMin): return fmin(x, y);
    case GLSL(NMax):
    case GLSL(FMax): return fmax(x, y);
    case GLSL(NClamp):
    case GLSL(FClamp): return MIN(MAX(x, y), z);
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
    case GLSL(Trunc): return trunc(x);
    case SpvOpFConvert: return x;
    case SpvOpIsNan: return isnan(x) != 0;
    case SpvOpIsInf: return isinf(x) != 0;
    default: return compare_floats(op, x, y);
    }
}

uint64_t calculate(uint32_t op, kind to, kind from, const uint64_t *operands)
{
    if (from < F16 && to < F16)
        return calculate_integer(op, bits_of(from), operands) & low_bits(bits_of(to));
    if (op == SpvOpConvertUToF)
        return encode_float(to, (double)operands[0]);
    if (op == SpvOpConvertSToF)
        return encode_float(to, (double)sign_extend(operands[0], bits_of(from)));
    double result =
        calculate_float(op, decode_float(from, operands[0]), decode_float(from, operands[1]),
                        decode_float(from, operands[2]));
    return to >= F16 ? encode_float(to, result) : (uint64_t)(int64_t)result & low_bits(bits_of(to));
}
