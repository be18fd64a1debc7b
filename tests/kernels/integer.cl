/* Integer arithmetic of every width, on the vector and on the scalar unit. */

KERNEL(add_and_multiply)
{
    uint a = U32(0), b = U32(1), c = U32(2);
    PUT(0, a + b), PUT(1, a - b), PUT(2, a * b), PUT(3, a + b + c), PUT(4, a * b + c);
    PUT(5, (ulong)a * b >> 32), PUT(6, (long)(int)a * (int)b >> 32), PUT(7, 77 - a);
    PUT(8, (a ^ b) + c), PUT(9, (a << 3) + b), PUT(10, (a + c) << 5);
}

KERNEL(multiply_24)
{
    uint a = U32(0) & 0xffffff, b = U32(1) & 0xffffff;
    int c = (int)(U32(2) << 8) >> 8, d = (int)(U32(3) << 8) >> 8;
    PUT(0, a * b), PUT(1, a * b + U32(4)), PUT(2, (uint)c * d), PUT(3, (uint)c * d + U32(5));
    PUT64(2, (ulong)a * b), PUT64(3, (long)c * d), PUT(8, (ulong)a * a >> 32);
}

KERNEL(logic)
{
    uint a = U32(0), b = U32(1), c = U32(2), d = U32(3);
    PUT(0, a & b), PUT(1, a | b | c), PUT(2, a ^ d ^ c), PUT(3, ~(b ^ c)), PUT(4, (a & c) | d);
    PUT(5, (d & b) | (~d & c)), PUT(6, ~d), PUT(7, a << 7 | b);
}

KERNEL(shifts)
{
    uint a = U32(0), b = U32(1), n = U32(2);
    PUT(0, a << n), PUT(1, a >> n), PUT(2, (int)a >> n), PUT(3, __builtin_rotateleft32(a, n));
    PUT(4, ((ulong)a << 32 | b) >> (n & 31)), PUT(5, a >> 5 & 0x3ff), PUT(6, (int)(a << 9) >> 20);
    PUT(7, b & ((1u << n) - 1)), PUT(8, ((1u << n) - 1) << b);
}

KERNEL(bit_counts)
{
    uint a = U32(0);
    ulong b = U64(2);
    PUT(0, __builtin_popcount(a) + U32(1)), PUT(1, __builtin_clzg(a, 32)), PUT(2, __builtin_ctzg(a, -1));
    PUT(3, __builtin_bitreverse32(a)), PUT(4, __builtin_bswap32(a)), PUT(5, __builtin_clrsb(a));
    PUT(6, __builtin_popcountl(b)), PUT(7, __builtin_clzg(b, 64)), PUT(8, __builtin_ctzg(b, 64));
}

KERNEL(minimum_and_maximum)
{
    uint a = U32(0), b = U32(1), c = U32(2);
    int x = I32(3), y = I32(4), z = I32(5);
    PUT(0, min(min(a, b), c)), PUT(1, max(max(a, b), c)), PUT(2, min(min(x, y), z));
    PUT(3, max(max(x, y), z)), PUT(4, min(max(x, -100), 70000)), PUT(5, min(max(a, 9u), 1u << 30));
    PUT(6, max(min(a, c), U32(6))), PUT(7, min(max(x, z), I32(7))), PUT(8, max(a, b) - min(a, b) + c);
}

KERNEL(saturation)
{
    PUT(0, add_sat(U32(0), U32(1))), PUT(1, sub_sat(U32(0), U32(1)));
    PUT(2, add_sat(I32(0), I32(1))), PUT(3, sub_sat(I32(0), I32(1)));
    PUT(4, add_sat((short)U32(2), (short)U32(3))), PUT(5, sub_sat((ushort)U32(2), (ushort)U32(3)));
    PUT(6, add_sat((uchar)U32(4), (uchar)U32(5))), PUT64(4, add_sat(I64(6), I64(8)));
}

KERNEL(comparisons)
{
    uint a = U32(0), b = U32(1);
    ulong c = U64(2), d = U64(4);
    PUT(0, a < b), PUT(1, (int)a >= (int)b), PUT(2, a == b), PUT(3, (short)a > (short)b);
    PUT(4, (ushort)a <= (ushort)b), PUT(5, c > d), PUT(6, (long)c <= (long)d), PUT(7, c != d);
    PUT(8, a + (c < 1000)), PUT(9, (a > 7) != ((int)b < 0) ? a : b), PUT(10, (long)c < -5000);
}

KERNEL(long_arithmetic)
{
    ulong a = U64(0), b = U64(2);
    PUT64(0, a + b), PUT64(1, a - b), PUT64(2, a * b), PUT64(3, (ulong)U32(4) * U32(5) + a);
    PUT64(4, (ulong)((long)I32(4) * I32(5)) + b), PUT64(5, (a << 2) + b), PUT64(6, min(I64(0), I64(2)));
}

KERNEL(long_shifts)
{
    ulong a = U64(0);
    uint n = U32(2);
    PUT64(0, a << n), PUT64(1, a >> n), PUT64(2, (long)a >> n), PUT64(3, __builtin_rotateleft64(a, n));
    PUT64(4, 0x80000000ul << n), PUT64(5, -70000l >> n);
}

KERNEL(wide_carries)
{
    unsigned __int128 a = (unsigned __int128)U64(0) << 64 | U64(2), b = (unsigned __int128)U64(4) << 64 | U64(6);
    PUT64(0, (a + b) >> 64), PUT64(1, (a - b) >> 64), PUT64(2, a * b >> 64), PUT64(3, a < b);
}

KERNEL(divide_unsigned)
{
    uint a = U32(0), b = max(U32(1) >> U32(2), 1u);
    PUT(0, a / b), PUT(1, a % b), PUT(2, a / 7), PUT(3, a % 1000);
}

KERNEL(divide_signed)
{
    int a = I32(0), b = I32(1) >> U32(2);
    b = b == 0 || b == -1 ? 3 : b;
    PUT(0, a / b), PUT(1, a % b), PUT(2, a / -13), PUT(3, a % 16);
}

KERNEL(divide_long)
{
    ulong a = U64(0), b = max(U64(2) >> U32(4), 2ul);
    PUT64(0, a / b), PUT64(1, a % b), PUT64(2, (long)a / (long)(b >> 1)), PUT64(3, a / 1000003);
}

KERNEL(divide_narrow)
{
    ushort a = U32(0), b = U32(1) | 1;
    char c = U32(2), d = U32(3) | 1;
    PUT(0, a / b), PUT(1, a % b), PUT(2, c / d), PUT(3, c % d), PUT(4, (short)a / (short)b);
}

KERNEL(short_arithmetic)
{
    ushort a = U32(0), b = U32(0) >> 16, c = U32(1), n = U32(2) & 15;
    global ushort *to = (global ushort *)&out[id * SLOTS];
    to[0] = a + b, to[2] = a - c, to[4] = (uint)a * b + c, to[6] = b << n, to[8] = (short)b >> n;
    to[10] = min(a, b), to[12] = max((short)b, (short)c), to[14] = min(min((short)a, (short)b), (short)c);
    to[16] = a >> n, PUT(9, (uint)a * c + U32(3));
}

KERNEL(packed_shorts)
{
    ushort2 a = AS(ushort2, U32(0)), b = AS(ushort2, U32(1)), n = AS(ushort2, U32(2));
    short2 c = AS(short2, a), d = AS(short2, b);
    PUT(0, AS(uint, a + b.yx)), PUT(1, AS(uint, a - b)), PUT(2, AS(uint, a * b.xx + n));
    PUT(3, AS(uint, a << n)), PUT(4, AS(uint, c >> AS(short2, n))), PUT(5, AS(uint, min(c, d)));
    PUT(6, AS(uint, max(a, b))), PUT(7, AS(uint, add_sat(c, d))), PUT(8, AS(uint, sub_sat(a, b)));
    PUT(9, AS(uint, a + (ushort2)(5, 5))), PUT(10, AS(uint, c + (short2)(-3, 1000))), PUT(11, AS(uint, b >> n));
}

KERNEL(packed_bytes)
{
    uchar4 a = AS(uchar4, U32(0)), b = AS(uchar4, U32(1));
    PUT(0, AS(uint, a + b)), PUT(1, AS(uint, a * b.wzyx)), PUT(2, AS(uint, (uchar4)(a.y, b.w, a.x, b.y)));
    PUT(3, AS(uint, max(AS(char4, a), AS(char4, b)))), PUT(4, (char)a.z * (short)(U32(2) >> 16));
}

KERNEL(dot_products)
{
    uchar4 a = AS(uchar4, U32(0)), b = AS(uchar4, U32(1));
    char4 c = AS(char4, U32(2)), d = AS(char4, U32(3));
    ushort2 e = AS(ushort2, U32(4)), f = AS(ushort2, U32(5));
    PUT(0, U32(6) + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
    PUT(1, (I32(7) >> 1) + c.x * d.x + c.y * d.y + c.z * d.z + c.w * d.w);
    PUT(2, U32(8) + (uint)e.x * f.x + (uint)e.y * f.y);
}

KERNEL(scalar_arithmetic)
{
    uint a = UNIFORM(0), b = UNIFORM(1), c = UNIFORM(2) | 1;
    PUT(0, a + b), PUT(1, a - b), PUT(2, a * b), PUT(3, (ulong)a * b >> 32), PUT(4, min(a, b));
    PUT(5, max((int)a, (int)b)), PUT(6, a / c), PUT(7, (a << 2) + b), PUT(8, a * 1234), PUT(9, b - 30000);
    PUT(10, (int)a < -200 ? b : c), PUT(11, __builtin_elementwise_abs((int)a >> 1)), PUT(12, a > 40000);
}

KERNEL(scalar_bits)
{
    uint a = UNIFORM(3), b = UNIFORM(4);
    PUT(0, a & ~b), PUT(1, a | ~b), PUT(2, ~(a ^ b)), PUT(3, a >> 7 & 0x7f), PUT(4, (int)(a << 3) >> 9);
    PUT(5, __builtin_popcount(a)), PUT(6, __builtin_clzg(b, 32)), PUT(7, __builtin_bitreverse32(b));
    PUT(8, (char)a), PUT(9, (short)b), PUT(10, (a & 0xffff) | b << 16), PUT(11, a | 1u << 20);
    PUT(12, a >> 9 & 1 ? b : 5), PUT(13, __builtin_ctzg(a, 32));
}

KERNEL(scalar_longs)
{
    ulong a = UNIFORM(5) | (ulong)UNIFORM(6) << 32, b = UNIFORM(7) | (ulong)UNIFORM(8) << 32;
    PUT64(0, a + b), PUT64(1, a - b), PUT64(2, a * b), PUT64(3, a << b), PUT64(4, (long)a >> b);
    PUT64(5, a == b ? 1 : a ^ ~b), PUT64(6, (long)(a << 40) >> 40), PUT64(7, b - 100000);
}

KERNEL(hash_rounds)
{
    uint a = U32(0), b = U32(1), c = U32(2), d = U32(3);
    for (uint round = 0; round < 20 + seed % 4; round++) {
        a += b, d = __builtin_rotateleft32(d ^ a, 16), c += d, b = __builtin_rotateleft32(b ^ c, 12);
        a += (b & c) ^ (~b & d), c ^= round * 0x9e3779b9;
    }
    PUT(0, a), PUT(1, b), PUT(2, c), PUT(3, d);
}
