/* Conversions and packing. Those to an integer saturate, and turn a NaN into 0. */
#include "sim/alu/bit_ops.h"
#include "sim/alu/floats.h"
#include "sim/alu/kernel.h"
#include "sim/machine.h"

#include <math.h>

#define CONVERSION(name, To, From, result) SIM_KERNEL(name, To, From, From, uint32_t, result)
#define RARE(name, To, From, result) SIM_LANE_KERNEL(name, To, From, From, uint32_t, result)

static inline uint32_t to_integer(double value, double low, double high)
{
    return value != value ? 0 : (uint32_t)(int64_t)MIN(MAX(value, low), high);
}

/* The parameter is the width of the result. */
#define TO_UNSIGNED(value) to_integer(value, 0, (double)low_bits(alu->parameter))
#define TO_SIGNED(value)                                                                           \
    to_integer(value, -1 - (double)low_bits(alu->parameter - 1),                                   \
               (double)low_bits(alu->parameter - 1))

CONVERSION(same_float, uint32_t, uint32_t, a)
CONVERSION(float_from_double, float, double, a)
CONVERSION(double_from_float, double, float, a)
CONVERSION(float_from_signed, float, int32_t, a)
CONVERSION(float_from_unsigned, float, uint32_t, a)
CONVERSION(double_from_signed, double, int32_t, a)
CONVERSION(double_from_unsigned, double, uint32_t, a)
CONVERSION(float_from_byte, float, int32_t, a >> alu->parameter & 0xff)
RARE(float_from_high_half, float, uint32_t, half_at(a, 1))
RARE(float_from_bfloat, float, uint32_t, bfloat_at(a, 0))
RARE(float_from_offset, float, uint32_t, (float)sign_extend(a, 4) / 16)

RARE(unsigned_from_float, uint32_t, float, TO_UNSIGNED(a))
RARE(signed_from_float, uint32_t, float, TO_SIGNED(a))
RARE(unsigned_from_double, uint32_t, double, TO_UNSIGNED(a))
RARE(signed_from_double, uint32_t, double, TO_SIGNED(a))
RARE(signed_floor, uint32_t, float, TO_SIGNED(floorf(a)))
RARE(signed_nearest, uint32_t, float, TO_SIGNED(floor(a + 0.5)))

static int exponent_of(double value, isa_generation generation)
{
    int exponent;
    frexp(value, &exponent);
    if (!isfinite(value))
        return generation == GFX6 ? -1 : 0;
    return exponent;
}

RARE(exponent_f32, int32_t, float, exponent_of(a, alu->chip->generation))
RARE(exponent_f64, int32_t, double, exponent_of(a, alu->chip->generation))

static uint32_t pair(uint32_t low, uint32_t high)
{
    return (low & 0xffff) | high << 16;
}

static uint32_t to_half(const sim_alu *alu, float value, rounding round)
{
    if (alu->clamps)
        value = value > 0 ? MIN(value, 1) : 0;
    uint32_t half = f16_from_f64(value, round);
    return alu->mode >> SIM_MODE_DENORMALS16_64 & SIM_KEEPS_RESULTS ? half : flush_half(half);
}

static uint32_t to_unorm(double value)
{
    return to_integer(rint(value * UINT16_MAX), 0, UINT16_MAX);
}

static uint32_t to_snorm(double value)
{
    return to_integer(rint(value * INT16_MAX), -INT16_MAX, INT16_MAX);
}

static uint32_t byte_from_short(uint32_t value)
{
    return (uint32_t)clamp_integer((int16_t)value, 0, UINT8_MAX);
}

static uint32_t with_byte(float value, uint32_t index, uint32_t word)
{
    unsigned shift = 8 * (index & 3);
    return (word & ~(0xffu << shift)) | to_integer(rintf(value), 0, UINT8_MAX) << shift;
}

RARE(unorm, uint32_t, float, to_unorm(a))
RARE(snorm, uint32_t, float, to_snorm(a))
RARE(pack_unorms, uint32_t, float, pair(to_unorm(a), to_unorm(b)))
RARE(pack_snorms, uint32_t, float, pair(to_snorm(a), to_snorm(b)))
RARE(pack_halves, uint32_t, float,
     pair(to_half(alu, a, alu->parameter), to_half(alu, b, alu->parameter)))
CONVERSION(pack_same_halves, uint32_t, uint32_t, pair(narrow_to_half(a), narrow_to_half(b)))
RARE(pack_bfloats, uint32_t, float, pair(narrow_to_bfloat(a), narrow_to_bfloat(b)))
RARE(pack_unsigned, uint32_t, uint32_t, pair(TO_UNSIGNED(a), TO_UNSIGNED(b)))
RARE(pack_signed, uint32_t, int32_t, pair(TO_SIGNED(a), TO_SIGNED(b)))
RARE(pack_unsigned_floats, uint32_t, float, pair(TO_UNSIGNED(a), TO_UNSIGNED(b)))
RARE(pack_signed_floats, uint32_t, float, pair(TO_SIGNED(a), TO_SIGNED(b)))
RARE(pack_bytes, uint32_t, uint32_t, byte_from_short(a) | byte_from_short(a >> 16) << 8)
RARE(shift_to_unsigned_bytes, uint32_t, int32_t,
     TO_UNSIGNED(a >> (c & 31)) | TO_UNSIGNED(b >> (c & 31)) << 8)
RARE(shift_to_signed_bytes, uint32_t, int32_t,
     (TO_SIGNED(a >> (c & 31)) & 0xff) | TO_SIGNED(b >> (c & 31)) << 8)
SIM_LANE_KERNEL(insert_byte, uint32_t, float, uint32_t, uint32_t, with_byte(a, b, c))

const sim_opcode sim_conversion_opcodes[] = {
    {v_cvt_f32_f16, same_float},
    {v_cvt_f16_f32, same_float},
    {s_cvt_f32_f16, same_float},
    {s_cvt_f16_f32, same_float},
    {s_cvt_hi_f32_f16, float_from_high_half},
    {v_cvt_f32_bf16, float_from_bfloat},
    {v_cvt_f32_f64, float_from_double},
    {v_cvt_f64_f32, double_from_float},

    {v_cvt_f32_i32, float_from_signed},
    {s_cvt_f32_i32, float_from_signed},
    {v_cvt_f16_i16, float_from_signed, SIM_SIGNS},
    {v_cvt_f32_u32, float_from_unsigned},
    {s_cvt_f32_u32, float_from_unsigned},
    {v_cvt_f16_u16, float_from_unsigned},
    {v_cvt_f64_i32, double_from_signed},
    {v_cvt_f64_u32, double_from_unsigned},
    {v_cvt_f32_ubyte0, float_from_byte, 0, 0},
    {v_cvt_f32_ubyte1, float_from_byte, 0, 8},
    {v_cvt_f32_ubyte2, float_from_byte, 0, 16},
    {v_cvt_f32_ubyte3, float_from_byte, 0, 24},
    {v_cvt_off_f32_i4, float_from_offset},

    {v_cvt_u32_f32, unsigned_from_float, 0, 32},
    {s_cvt_u32_f32, unsigned_from_float, 0, 32},
    {v_cvt_u16_f16, unsigned_from_float, 0, 16},
    {v_cvt_i32_f32, signed_from_float, 0, 32},
    {s_cvt_i32_f32, signed_from_float, 0, 32},
    {v_cvt_i16_f16, signed_from_float, SIM_SIGNS, 16},
    {v_cvt_u32_f64, unsigned_from_double, 0, 32},
    {v_cvt_i32_f64, signed_from_double, 0, 32},
    {v_cvt_floor_i32_f32, signed_floor, 0, 32},
    {v_cvt_nearest_i32_f32, signed_nearest, 0, 32},
    {v_frexp_exp_i16_f16, exponent_f32, SIM_SIGNS},
    {v_frexp_exp_i32_f32, exponent_f32},
    {v_frexp_exp_i32_f64, exponent_f64},

    {v_cvt_norm_u16_f16, unorm},
    {v_cvt_norm_i16_f16, snorm, SIM_SIGNS},
    {v_cvt_pk_norm_u16_f32, pack_unorms},
    {v_cvt_pk_norm_u16_f16, pack_unorms},
    {v_cvt_pk_norm_i16_f32, pack_snorms},
    {v_cvt_pk_norm_i16_f16, pack_snorms},
    {v_cvt_pk_rtz_f16_f32, pack_halves, 0, ROUND_TO_ZERO},
    {s_cvt_pk_rtz_f16_f32, pack_halves, 0, ROUND_TO_ZERO},
    {v_cvt_pk_f16_f32, pack_halves, 0, ROUND_NEAREST_EVEN},
    {v_pack_b32_f16, pack_same_halves, 0, ROUND_NEAREST_EVEN, pack_halves},
    {v_cvt_pk_bf16_f32, pack_bfloats},
    {v_cvt_pk_u16_u32, pack_unsigned, 0, 16},
    {v_cvt_pk_i16_i32, pack_signed, 0, 16},
    {v_cvt_pk_u16_f32, pack_unsigned_floats, 0, 16},
    {v_cvt_pk_i16_f32, pack_signed_floats, 0, 16},
    {v_sat_pk_u8_i16, pack_bytes},
    {v_ashr_pk_u8_i32, shift_to_unsigned_bytes, 0, 8},
    {v_ashr_pk_i8_i32, shift_to_signed_bytes, 0, 8},
    {v_cvt_pk_u8_f32, insert_byte},
    {v_cvt_pkaccum_u8_f32, insert_byte},
    {0},
};
