/* Operations across lanes. The host reads the lane that the instruction is documented to read. */

#ifdef __AMDGCN__
#define HAS_DPP (!__GFX6__ && !__GFX7__)
#define HAS_PERMLANE (__GFX10__ || __GFX11__ || __GFX12__)
#if HAS_DPP
#define DPP(old, value, control, source) __builtin_amdgcn_update_dpp(old, value, control, 15, 15, false)
#endif
#define SWIZZLE(value, pattern, source) __builtin_amdgcn_ds_swizzle(value, pattern)
#define first_lane __builtin_amdgcn_readfirstlane
#define lanes_below(mask) __builtin_amdgcn_mbcnt_hi((mask) >> 32, __builtin_amdgcn_mbcnt_lo(mask, 0))
#else
#define SWIZZLE(value, pattern, source) read_lane(value, source)
#define first_lane(value) read_lane(value, 0)
#define lanes_below(mask) __builtin_popcountl((mask) & ((1ul << lane_id) - 1))
#endif

/* Any lane of the same 32. */
INLINE uint shuffle(uint value, uint source)
{
#if defined __AMDGCN__ && HAS_DPP
    return __builtin_amdgcn_ds_bpermute(4 * source, value);
#elif defined __AMDGCN__
    uint result = 0;
    for (uint lane = 0; lane < wave_size; lane++) {
        uint candidate = read_lane(value, lane);
        result = lane == source ? candidate : result;
    }
    return result;
#else
    return read_lane(value, source);
#endif
}

/* A lane whose source is in another row keeps `old`. */
INLINE uint shuffle_in_row(uint old, uint value, uint source)
{
    bool is_inside = source / 16 == lane_id / 16;
    uint other = shuffle(value, is_inside ? source : lane_id);
    return is_inside ? other : old;
}

#ifndef DPP
#define DPP(old, value, control, source) shuffle_in_row(old, value, source)
#endif

KERNEL(ballots)
{
    ulong odd = ballot(U32(0) & 1), small = ballot(F32(1) < 1);
    PUT64(0, odd), PUT64(1, odd & ~small), PUT(4, lanes_below(small)), PUT(5, __builtin_popcountl(odd));
}

KERNEL(read_lanes)
{
    uint a = U32(0) * 3;
    PUT(0, first_lane(a)), PUT(1, read_lane(a, 17)), PUT(2, read_lane(a, first_lane(U32(1)) % wave_size));
}

KERNEL(shuffles)
{
    PUT(0, shuffle(U32(0), (lane_id & 32) | U32(1) % 32)), PUT(1, shuffle(U32(2), lane_id ^ 21));
}

KERNEL(swizzles)
{
    uint a = U32(0), lane = lane_id;
    PUT(0, SWIZZLE(a, 0x801b, lane ^ 3)), PUT(1, SWIZZLE(a, 0x401f, lane ^ 16));
    PUT(2, SWIZZLE(a, 0x00b8, (lane & ~7) | 5));
}

KERNEL(row_patterns)
{
    uint a = U32(0) + 1, old = U32(1), lane = lane_id;
    PUT(0, DPP(old, a, 0xb1, lane ^ 1)), PUT(1, DPP(old, a, 0x103, lane + 3));
    PUT(2, DPP(old, a, 0x115, lane - 5)), PUT(3, DPP(old, a, 0x127, (lane & ~15) | (lane - 7) % 16));
    PUT(4, DPP(old, a, 0x140, lane ^ 15)), PUT(5, DPP(old, a, 0x141, lane ^ 7));
}

KERNEL(row_scan)
{
    uint sum = U32(0), lane = lane_id;
    sum += DPP(0u, sum, 0x111, lane - 1);
    sum += DPP(0u, sum, 0x112, lane - 2);
    sum += DPP(0u, sum, 0x114, lane - 4);
    sum += DPP(0u, sum, 0x118, lane - 8);
    PUT(0, sum);
}

KERNEL(row_permutations)
{
    uint a = U32(0), lane = lane_id;
#if defined __AMDGCN__ && HAS_PERMLANE
    PUT(0, __builtin_amdgcn_permlane16(a, a, 0x89abcdef, 0x01234567, false, false));
    PUT(1, __builtin_amdgcn_permlanex16(a, a, 0x76543210, 0xfedcba98, false, false));
    PUT(2, __builtin_amdgcn_mov_dpp8(a, 007654321));
    PUT(3, DPP(0u, a, 0x159, 0)), PUT(4, DPP(0u, a, 0x166, 0));
#else
    PUT(0, shuffle(a, lane ^ 15)), PUT(1, shuffle(a, lane ^ 16));
    PUT(2, shuffle(a, (lane & ~7) | (lane + 1) % 8));
    PUT(3, shuffle(a, (lane & ~15) | 9)), PUT(4, shuffle(a, lane ^ 6));
#endif
}

KERNEL(butterfly_sum)
{
    float sum = FINITE(0);
    for (uint distance = 1; distance < 32; distance *= 2)
        sum += AS(float, shuffle(AS(uint, sum), lane_id ^ distance));
    PUT_F32(0, sum);
}
