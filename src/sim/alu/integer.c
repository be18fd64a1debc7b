/* The vector unit's integer opcodes. */
#include "sim/alu/bit_ops.h"
#include "sim/alu/kernel.h"

#define U32(name, result) SIM_KERNEL(name, uint32_t, uint32_t, uint32_t, uint32_t, result)
#define I32(name, result) SIM_KERNEL(name, int32_t, int32_t, int32_t, int32_t, result)
#define RARE(name, result) SIM_LANE_KERNEL(name, uint32_t, uint32_t, uint32_t, uint32_t, result)
#define CARRYING(name, result, carry)                                                              \
    SIM_MASK_KERNEL(name, uint32_t, uint32_t, uint32_t, uint32_t, result, carry)

static uint32_t saturate_unsigned(int64_t value)
{
    return (uint32_t)clamp_integer(value, 0, UINT32_MAX);
}

static uint32_t saturate_signed(int64_t value)
{
    return (uint32_t)clamp_integer(value, INT32_MIN, INT32_MAX);
}

static int64_t u24(uint32_t value)
{
    return value & 0xffffff;
}

static int64_t i24(uint32_t value)
{
    return (int32_t)(value << 8) >> 8;
}

U32(move, a)
SIM_KERNEL(move_64, uint64_t, uint64_t, uint32_t, uint32_t, a)
U32(choose, mask ? b : a)

U32(add, a + b)
U32(sub, a - b)
U32(add3, a + b + c)
RARE(add_saturating, saturate_unsigned((int64_t)a + b))
RARE(sub_saturating, saturate_unsigned((int64_t)a - b))
RARE(add_saturating_signed, saturate_signed((int64_t)(int32_t)a + (int32_t)b))
RARE(sub_saturating_signed, saturate_signed((int64_t)(int32_t)a - (int32_t)b))

/* Without a carry-in the mask is 0. */
#define CARRIES ((a + b < a) | (a + b + mask < mask))
#define BORROWS ((a < b) | (a - b < mask))
CARRYING(add_carry, a + b + mask, CARRIES)
CARRYING(sub_borrow, a - b - mask, BORROWS)
CARRYING(add_carry_saturating, CARRIES ? UINT32_MAX : a + b + mask, CARRIES)
CARRYING(sub_borrow_saturating, BORROWS ? 0 : a - b - mask, BORROWS)

U32(mad, a *b + c)
U32(mad_u24, (uint32_t)u24(a) * (uint32_t)u24(b) + c)
U32(mad_i24, (uint32_t)i24(a) * (uint32_t)i24(b) + c)
RARE(mad_u24_saturating, saturate_unsigned(u24(a) * u24(b) + c))
RARE(mad_i24_saturating, saturate_signed(i24(a) * i24(b) + (int32_t)c))
U32(mul_high, (uint64_t)a *b >> 32)
I32(mul_high_signed, (int64_t)a *b >> 32)
RARE(mul_high_u24, u24(a) * u24(b) >> 32)
RARE(mul_high_i24, i24(a) * i24(b) >> 32)

static bool overflows(int64_t a, int64_t b)
{
    return b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b;
}

/* The mask is bit 64 of the exact sum. */
#define WIDE_SUM ((uint64_t)a * (uint64_t)b + (uint64_t)c)
#define WIDE_OVERFLOW overflows((int64_t)a *b, c)
SIM_KERNEL_LOOP(mad_u64, uint64_t, uint32_t, uint32_t, uint64_t, true,
                alu->clamps &&WIDE_SUM < c ? UINT64_MAX : WIDE_SUM, WIDE_SUM < c)
SIM_KERNEL_LOOP(mad_i64, uint64_t, int32_t, int32_t, int64_t, true,
                alu->clamps &&WIDE_OVERFLOW ? (uint64_t)INT64_MAX + (c < 0) : WIDE_SUM,
                (WIDE_SUM >> 63) != WIDE_OVERFLOW)

#define ORDERINGS(KERNEL, suffix)                                                                  \
    KERNEL(min_##suffix, MIN(a, b))                                                                \
    KERNEL(max_##suffix, MAX(a, b))                                                                \
    KERNEL(min3_##suffix, MIN(MIN(a, b), c))                                                       \
    KERNEL(max3_##suffix, MAX(MAX(a, b), c))                                                       \
    KERNEL(med3_##suffix, MAX(MIN(a, b), MIN(MAX(a, b), c)))                                       \
    KERNEL(minmax_##suffix, MAX(MIN(a, b), c))                                                     \
    KERNEL(maxmin_##suffix, MIN(MAX(a, b), c))
ORDERINGS(U32, unsigned)
ORDERINGS(I32, signed)

U32(bit_not, ~a)
U32(bit_and, a &b)
U32(bit_or, a | b | c)
U32(bit_xor, a ^ b ^ c)
U32(bit_xnor, ~(a ^ b))
U32(and_or, (a & b) | c)
U32(xor_add, (a ^ b) + c)
U32(insert_bits, (a & b) | (~a & c))

/* Bit 4a + 2b + c of the table is the result for those three bits. */
static uint32_t look_up_bits(uint32_t a, uint32_t b, uint32_t c, uint32_t table)
{
    uint32_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

RARE(truth_table, look_up_bits(a, b, c, alu->parameter))

/* The parameter masks the count. */
U32(shift_left, a << (b & alu->parameter))
U32(shift_right, a >> (b & alu->parameter))
I32(shift_right_signed, a >> (b & alu->parameter))
SIM_KERNEL(shift_left_64, uint64_t, uint64_t, uint32_t, uint32_t, a << (b & 63))
SIM_KERNEL(shift_right_64, uint64_t, uint64_t, uint32_t, uint32_t, a >> (b & 63))
SIM_KERNEL(shift_right_signed_64, int64_t, int64_t, uint32_t, uint32_t, a >> (b & 63))
SIM_KERNEL(shift_add_64, uint64_t, uint64_t, uint32_t, uint64_t, (a << (b & 7)) + c)
U32(shift_add, (a << (b & 31)) + c)
U32(shift_or, a << (b & 31) | c)
U32(add_shift, (a + b) << (c & 31))
U32(align_bits, ((uint64_t)a << 32 | b) >> (c * alu->parameter & 31))
U32(make_field, ((1u << (a & 31)) - 1) << (b & 31))
U32(extract_field, a >> (b & 31) & ((1u << (c & 31)) - 1))
I32(extract_field_signed,
    c & 31 ? (int32_t)((uint32_t)(a >> (b & 31)) << (-(uint32_t)c & 31)) >> (-(uint32_t)c & 31) : 0)

RARE(reverse, reverse_bits(a, 32))
RARE(count_leading_zeros, leading_zeros(a, 32))
RARE(count_leading_signs, leading_signs(a, 32))
RARE(count_trailing_zeros, trailing_zeros(a))
U32(count_bits, count_ones(a) + b)
U32(count_lower_lanes,
    count_ones(a &(uint32_t)(low_bits(alu->first_lane + lane) >> alu->parameter)) + b)

/* Selectors 0 to 7 are bytes, 8 to 11 the signs of the odd bytes, 12 is zero and the rest ones. */
static uint32_t permute_bytes_of(uint64_t bytes, uint32_t selectors)
{
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = selectors >> 8 * i & 0xff;
        uint32_t byte = selector == 12 ? 0 : 0xff;
        if (selector < 8)
            byte = bytes >> 8 * selector & 0xff;
        else if (selector < 12)
            byte *= bytes >> (16 * (selector - 8) + 15) & 1;
        result |= byte << 8 * i;
    }
    return result;
}

RARE(permute_bytes, permute_bytes_of((uint64_t)a << 32 | b, c))

static uint32_t average_bytes_of(uint32_t a, uint32_t b, uint32_t rounding_bits)
{
    uint32_t result = 0;
    for (unsigned i = 0; i < 32; i += 8)
        result |= ((a >> i & 0xff) + (b >> i & 0xff) + (rounding_bits >> i & 1)) >> 1 << i;
    return result;
}

RARE(average_bytes, average_bytes_of(a, b, c))

/* The masked form leaves out the elements for which b is 0. */
static int64_t distance(uint64_t a, uint64_t b, unsigned width, bool is_masked)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < 32; i += width) {
        uint64_t x = a >> i & low_bits(width), y = b >> i & low_bits(width);
        sum += is_masked && !y ? 0 : MAX(x, y) - MIN(x, y);
    }
    return (int64_t)sum;
}

static uint32_t accumulate(const sim_alu *alu, int64_t sum)
{
    return alu->clamps ? saturate_unsigned(sum) : (uint32_t)sum;
}

static uint64_t sliding_distances(uint64_t bytes, uint32_t reference, uint64_t sums, bool is_masked)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t sum =
            (uint64_t)distance(bytes >> 8 * i, reference, 8, is_masked) + (sums >> 16 * i);
        result |= (sum & 0xffff) << 16 * i;
    }
    return result;
}

RARE(sum_distances, accumulate(alu, distance(a, b, alu->parameter, false) + c))
RARE(sum_distances_high, accumulate(alu, (distance(a, b, 8, false) << 16) + c))
RARE(sum_distances_masked, accumulate(alu, distance(a, b, 8, true) + c))
SIM_LANE_KERNEL(sum_sliding_distances, uint64_t, uint64_t, uint32_t, uint64_t,
                sliding_distances(a, b, c, alu->parameter))

/* Bit 0 of `signs` says that a's elements are signed, and bit 1 that b's are. */
static inline int64_t dot_product(uint32_t a, uint32_t b, unsigned width, unsigned signs)
{
    int64_t sum = 0;
    uint32_t field = (1u << width) - 1;
    uint32_t a_sign = (signs & 1) << (width - 1), b_sign = (signs >> 1 & 1) << (width - 1);
#pragma GCC unroll 8
    for (unsigned i = 0; i < 32; i += width)
        sum += (int64_t)(int32_t)(((a >> i & field) ^ a_sign) - a_sign) *
               (int32_t)(((b >> i & field) ^ b_sign) - b_sign);
    return sum;
}

/* The accumulator is signed unless the parameter has this bit. */
enum { BOTH_SIGNED = 3, ALL_UNSIGNED = 8 };

static uint32_t saturate_dot_product(int64_t sum, uint32_t c, unsigned signs)
{
    return signs & ALL_UNSIGNED ? saturate_unsigned(sum + c) : saturate_signed(sum + (int32_t)c);
}

#define DOT_PRODUCT(name, width)                                                                   \
    U32(name, (uint32_t)dot_product(a, b, width, alu->parameter) + c)                              \
    RARE(name##_saturating,                                                                        \
         saturate_dot_product(dot_product(a, b, width, alu->parameter), c, alu->parameter))
DOT_PRODUCT(dot2, 16)
DOT_PRODUCT(dot4, 8)
DOT_PRODUCT(dot8, 4)

/* A source that an opcode lacks is 0, so `mad` also multiplies and `bit_or` also takes two. */
const sim_opcode sim_integer_opcodes[] = {
    {v_mov_b32, move},
    {v_mov_b16, move},
    {v_mov_b64, move_64},
    {v_pk_mov_b32, move},
    {v_swap_b32, move},
    {v_swap_b16, move},
    {v_accvgpr_mov_b32, move},
    {v_accvgpr_read_b32, move},
    {v_accvgpr_write_b32, move},
    {v_cvt_u32_u16, move},
    {v_cvt_i32_i16, move, SIM_SIGNS},
    {v_cndmask_b32, choose},
    {v_cndmask_b16, choose},

    {v_add_nc_u32, add, .saturating = add_saturating},
    {v_sub_nc_u32, sub, .saturating = sub_saturating},
    {v_subrev_nc_u32, sub, SIM_REVERSED, .saturating = sub_saturating},
    {v_add_nc_i32, add, .saturating = add_saturating_signed},
    {v_sub_nc_i32, sub, .saturating = sub_saturating_signed},
    {v_add_co_u32, add_carry, .saturating = add_carry_saturating},
    {v_add_co_ci_u32, add_carry, .saturating = add_carry_saturating},
    {v_sub_co_u32, sub_borrow, .saturating = sub_borrow_saturating},
    {v_sub_co_ci_u32, sub_borrow, .saturating = sub_borrow_saturating},
    {v_subrev_co_u32, sub_borrow, SIM_REVERSED, .saturating = sub_borrow_saturating},
    {v_subrev_co_ci_u32, sub_borrow, SIM_REVERSED, .saturating = sub_borrow_saturating},
    {v_add3_u32, add3},
    {v_add_nc_u16, add},
    {v_pk_add_u16, add},
    {v_add_nc_i16, add, SIM_SIGNS},
    {v_pk_add_i16, add, SIM_SIGNS},
    {v_sub_nc_u16, sub},
    {v_pk_sub_u16, sub},
    {v_subrev_u16, sub, SIM_REVERSED},
    {v_sub_nc_i16, sub, SIM_SIGNS},
    {v_pk_sub_i16, sub, SIM_SIGNS},

    {v_mul_lo_u32, mad},
    {v_mul_lo_i32, mad},
    {v_mul_lo_u16, mad},
    {v_pk_mul_lo_u16, mad},
    {v_mad_u16, mad},
    {v_mad_legacy_u16, mad},
    {v_pk_mad_u16, mad},
    {v_mad_i16, mad, SIM_SIGNS},
    {v_mad_legacy_i16, mad, SIM_SIGNS},
    {v_pk_mad_i16, mad, SIM_SIGNS},
    {v_mad_u32_u16, mad, .saturating = mad_u24_saturating},
    {v_mad_i32_i16, mad, SIM_SIGNS, .saturating = mad_i24_saturating},
    {v_mul_u32_u24, mad_u24, .saturating = mad_u24_saturating},
    {v_mad_u32_u24, mad_u24, .saturating = mad_u24_saturating},
    {v_mul_i32_i24, mad_i24, .saturating = mad_i24_saturating},
    {v_mad_i32_i24, mad_i24, .saturating = mad_i24_saturating},
    {v_mul_hi_u32, mul_high},
    {v_mul_hi_i32, mul_high_signed},
    {v_mul_hi_u32_u24, mul_high_u24},
    {v_mul_hi_i32_i24, mul_high_i24},
    {v_mad_u64_u32, mad_u64},
    {v_mad_i64_i32, mad_i64, SIM_SIGNS},

#define ORDERING(name)                                                                             \
    {v_##name##_u32, name##_unsigned}, {v_##name##_i32, name##_signed},                            \
        {v_##name##_u16, name##_unsigned},                                                         \
    {                                                                                              \
        v_##name##_i16, name##_signed, SIM_SIGNS                                                   \
    }
    ORDERING(min),
    ORDERING(max),
    ORDERING(min3),
    ORDERING(max3),
    ORDERING(med3),
    {v_pk_min_u16, min_unsigned},
    {v_pk_max_u16, max_unsigned},
    {v_pk_min_i16, min_signed, SIM_SIGNS},
    {v_pk_max_i16, max_signed, SIM_SIGNS},
    {v_minmax_u32, minmax_unsigned},
    {v_maxmin_u32, maxmin_unsigned},
    {v_minmax_i32, minmax_signed},
    {v_maxmin_i32, maxmin_signed},

    {v_not_b32, bit_not},
    {v_not_b16, bit_not},
    {v_and_b32, bit_and},
    {v_and_b16, bit_and},
    {v_or_b32, bit_or},
    {v_or_b16, bit_or},
    {v_or3_b32, bit_or},
    {v_xor_b32, bit_xor},
    {v_xor_b16, bit_xor},
    {v_xor3_b32, bit_xor},
    {v_xnor_b32, bit_xnor},
    {v_and_or_b32, and_or},
    {v_xad_u32, xor_add},
    {v_bfi_b32, insert_bits},
    {v_bitop3_b32, truth_table},
    {v_bitop3_b16, truth_table},

    {v_lshl_b32, shift_left, 0, 31},
    {v_lshr_b32, shift_right, 0, 31},
    {v_ashr_i32, shift_right_signed, 0, 31},
    {v_lshlrev_b32, shift_left, SIM_REVERSED, 31},
    {v_lshrrev_b32, shift_right, SIM_REVERSED, 31},
    {v_ashrrev_i32, shift_right_signed, SIM_REVERSED, 31},
    {v_lshlrev_b16, shift_left, SIM_REVERSED, 15},
    {v_lshrrev_b16, shift_right, SIM_REVERSED, 15},
    {v_ashrrev_i16, shift_right_signed, SIM_REVERSED | SIM_SIGNS, 15},
    {v_pk_lshlrev_b16, shift_left, SIM_REVERSED, 15},
    {v_pk_lshrrev_b16, shift_right, SIM_REVERSED, 15},
    {v_pk_ashrrev_i16, shift_right_signed, SIM_REVERSED | SIM_SIGNS, 15},
    {v_lshl_b64, shift_left_64},
    {v_lshr_b64, shift_right_64},
    {v_ashr_i64, shift_right_signed_64, SIM_SIGNS},
    {v_lshlrev_b64, shift_left_64, SIM_REVERSED},
    {v_lshrrev_b64, shift_right_64, SIM_REVERSED},
    {v_ashrrev_i64, shift_right_signed_64, SIM_REVERSED | SIM_SIGNS},
    {v_lshl_add_u32, shift_add},
    {v_lshl_add_u64, shift_add_64},
    {v_lshl_or_b32, shift_or},
    {v_add_lshl_u32, add_shift},
    {v_alignbit_b32, align_bits, 0, 1},
    {v_alignbyte_b32, align_bits, 0, 8},
    {v_bfm_b32, make_field},
    {v_bfe_u32, extract_field},
    {v_bfe_i32, extract_field_signed},

    {v_bfrev_b32, reverse},
    {v_clz_i32_u32, count_leading_zeros},
    {v_cls_i32, count_leading_signs},
    {v_ctz_i32_b32, count_trailing_zeros},
    {v_bcnt_u32_b32, count_bits},
    {v_mbcnt_lo_u32_b32, count_lower_lanes, 0, 0},
    {v_mbcnt_hi_u32_b32, count_lower_lanes, 0, 32},
    {v_perm_b32, permute_bytes},
    {v_lerp_u8, average_bytes},
    {v_sad_u8, sum_distances, 0, 8},
    {v_sad_u16, sum_distances, 0, 16},
    {v_sad_u32, sum_distances, 0, 32},
    {v_sad_hi_u8, sum_distances_high},
    {v_msad_u8, sum_distances_masked},
    {v_qsad_pk_u16_u8, sum_sliding_distances, 0, false},
    {v_mqsad_pk_u16_u8, sum_sliding_distances, 0, true},

    {v_dot2_u32_u16, dot2, 0, ALL_UNSIGNED, dot2_saturating},
    {v_dot4_u32_u8, dot4, 0, ALL_UNSIGNED, dot4_saturating},
    {v_dot8_u32_u4, dot8, 0, ALL_UNSIGNED, dot8_saturating},
    {v_dot2_i32_i16, dot2, 0, BOTH_SIGNED, dot2_saturating},
    {v_dot4_i32_i8, dot4, 0, BOTH_SIGNED, dot4_saturating},
    {v_dot8_i32_i4, dot8, 0, BOTH_SIGNED, dot8_saturating},
    {v_dot2c_i32_i16, dot2, 0, BOTH_SIGNED, dot2_saturating},
    {v_dot4c_i32_i8, dot4, 0, BOTH_SIGNED, dot4_saturating},
    {v_dot8c_i32_i4, dot8, 0, BOTH_SIGNED, dot8_saturating},
    {v_dot4_i32_iu8, dot4, SIM_NEG_MEANS_SIGNED, 0, dot4_saturating},
    {v_dot8_i32_iu4, dot8, SIM_NEG_MEANS_SIGNED, 0, dot8_saturating},
    {0},
};
