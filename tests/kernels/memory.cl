/* Global memory, LDS, atomics and scratch. */

#define RELAXED(scope) __ATOMIC_RELAXED, __MEMORY_SCOPE_##scope
#define ATOMIC(op, pointer, value, scope) __scoped_atomic_##op(pointer, value, RELAXED(scope))

KERNEL(narrow_accesses)
{
    uint at = U32(0) % 4000;
    global uchar *to = (global uchar *)&out[id * SLOTS];
    PUT(0, ((global const char *)in)[at]), PUT(1, ((global const uchar *)in)[at + 9]);
    PUT(2, ((global const short *)in)[at]), PUT(3, ((global const ushort *)in)[at + 5]);
    to[17] = U32(1) >> 16, ((global ushort *)to)[11] = U32(2) >> 16;
    PUT(6, AS(uint, (short2)(((global const char *)in)[at + 70], ((global const short *)in)[at + 99])));
    PUT(7, ((global const uchar *)in)[seed % 1000]), PUT(8, ((global const short *)in)[seed % 999]);
}

KERNEL(wide_accesses)
{
    uint at = U32(0) % 900;
    global uint4 *to = (global uint4 *)&out[id * SLOTS];
    to[0] = ((global const uint4 *)in)[at].wzyx;
    to[1].xyz = ((global const uint3 *)in)[at + 3] + 1;
    ((global uint2 *)to)[5] = ((global const uint2 *)in)[at + 700].yx;
}

typedef struct __attribute__((packed)) unaligned {
    uchar tag;
    uint word;
    ushort tail;
} unaligned;

KERNEL(unaligned_accesses)
{
    unaligned item = ((global const unaligned *)in)[U32(0) % 2000];
    item.word += item.tag * item.tail;
    ((global unaligned *)&out[id * SLOTS])[1] = item;
}

KERNEL(scalar_loads)
{
    uint16 row = ((global const uint16 *)in)[seed % 200];
    uint8 sum = row.lo * ((global const uint8 *)in)[group_id + 100] + row.hi;
    ((global uint8 *)out)[2 * id] = sum;
}

constant ushort primes[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};

KERNEL(constant_table)
{
    PUT(0, primes[U32(0) % 16]), PUT(1, primes[seed % 16]);
}

KERNEL(dispatch_sizes)
{
    PUT(0, group_size), PUT(1, grid_size), PUT(2, group_count), PUT(3, seed);
}

KERNEL(lds_transpose)
{
    local uint tile[16][9];
    tile[local_id / 8][local_id % 8] = U32(0);
    barrier();
    PUT(0, tile[local_id % 16][local_id / 16]), PUT(1, tile[local_id % 8][1] - tile[local_id % 8 + 8][4]);
}

KERNEL(lds_widths)
{
    local uint4 cells[GROUP_SIZE + 64];
    local ushort shorts[GROUP_SIZE];
    local char bytes[GROUP_SIZE];
    cells[local_id] = (uint4)(U32(0), U32(1), U32(2), U32(3));
    shorts[local_id] = U32(4) >> 16, bytes[local_id] = U32(5);
    barrier();
    uint other = U32(6) % 64;
    ((global uint4 *)out)[4 * id] = cells[other];
    PUT64(2, ((local ulong *)cells)[other] + ((local ulong *)cells)[other + 64]);
    PUT(6, AS(uint, (ushort2)(shorts[other], shorts[other + 40]))), PUT(7, bytes[other + 3]);
}

KERNEL(lds_reduction)
{
    local float partial[GROUP_SIZE];
    partial[local_id] = FINITE(0);
    for (uint width = GROUP_SIZE / 2; width; width /= 2) {
        barrier();
        if (local_id < width)
            partial[local_id] += partial[local_id + width];
    }
    barrier();
    PUT_F32(0, partial[0]);
}

KERNEL(bitonic_sort)
{
    local uint keys[GROUP_SIZE];
    uint key = U32(0);
    for (uint run = 2; run <= GROUP_SIZE; run *= 2) {
        for (uint step = run / 2; step; step /= 2) {
            keys[local_id] = key;
            barrier();
            uint other = keys[local_id ^ step];
            key = !(local_id & run) == !(local_id & step) ? min(key, other) : max(key, other);
            barrier();
        }
    }
    PUT(0, key);
}

KERNEL(tiled_product)
{
    local float a[16][8], b[8][16];
    float sum = 0;
    for (uint tile = 0; tile < 3; tile++) {
        a[local_id / 8][local_id % 8] = FINITE(tile), b[local_id / 16][local_id % 16] = FINITE(tile + 4);
        barrier();
        for (uint k = 0; k < 8; k++)
            sum = fma(a[local_id / 8][k], b[k][local_id % 16], sum);
        barrier();
    }
    PUT_F32(0, sum);
}

KERNEL(lds_atomics)
{
    local uint cells[GROUP_SIZE];
    cells[local_id] = U32(0);
    barrier();
    local uint *bin = &cells[U32(1) % 8];
    ATOMIC(fetch_add, bin, U32(2), WRKGRP), ATOMIC(fetch_sub, bin + 8, U32(2), WRKGRP);
    ATOMIC(fetch_min, bin + 16, U32(3), WRKGRP), ATOMIC(fetch_max, (local int *)bin + 24, I32(3), WRKGRP);
    ATOMIC(fetch_and, bin + 32, ~(1u << U32(4)), WRKGRP), ATOMIC(fetch_xor, bin + 40, U32(4), WRKGRP);
    ATOMIC(fetch_add, &cells[64], U32(5), WRKGRP);
    barrier();
    PUT(0, cells[local_id]), PUT(1, ATOMIC(exchange_n, &cells[local_id], 5, WRKGRP));
}

KERNEL(lds_wide_and_float_atomics)
{
    local ulong wide[4];
    local float sums[4];
    if (local_id < 4)
        wide[local_id] = 0, sums[local_id] = 0;
    barrier();
    ATOMIC(fetch_add, &wide[U32(0) % 2], U64(2), WRKGRP), ATOMIC(fetch_max, &wide[2 + U32(0) % 2], U64(4), WRKGRP);
    ATOMIC(fetch_add, &sums[U32(1) % 4], (float)(U32(6) % 100), WRKGRP);
    barrier();
    PUT64(0, wide[local_id % 4]), PUT_F32(2, sums[local_id % 4]);
}

KERNEL(global_atomics)
{
    global uint *bin = &out[U32(0) % 8];
    ATOMIC(fetch_add, bin, U32(1), DEVICE), ATOMIC(fetch_or, bin + 8, 1u << U32(2), DEVICE);
    ATOMIC(fetch_max, bin + 16, U32(3), DEVICE), ATOMIC(fetch_min, (global int *)bin + 24, I32(3), DEVICE);
    ATOMIC(fetch_add, &out[32], U32(4), DEVICE), ATOMIC(fetch_xor, (global ulong *)out + 20 + id % 3, U64(6), DEVICE);
}

KERNEL(returning_atomics)
{
    global uint *own = &out[id * SLOTS];
    global ulong *wide = (global ulong *)own + 4;
    ulong expected = id % 2 ? U64(2) : 1;
    ATOMIC(exchange_n, own, U32(0), DEVICE), ATOMIC(exchange_n, wide, U64(2), DEVICE);
    PUT(1, ATOMIC(fetch_sub, own, U32(1), DEVICE));
    PUT(2, __scoped_atomic_compare_exchange_n(wide, &expected, U64(4), false, __ATOMIC_SEQ_CST, RELAXED(DEVICE)));
    PUT64(2, expected);
}

KERNEL(atomic_loops)
{
    ATOMIC(fetch_add, (global float *)out + U32(0) % 16, (float)(U32(1) % 64), DEVICE);
    ATOMIC(fetch_add, (global double *)out + 8 + U32(0) % 16, (double)U32(2), DEVICE);
    ATOMIC(fetch_add, (global ushort *)out + 100 + U32(0) % 16, (ushort)U32(3), DEVICE);
}

KERNEL(global_message_passing)
{
    PUT(0, U32(0) * 5);
    barrier();
    PUT(1, out[(id ^ 77) * SLOTS]);
}

KERNEL(private_array)
{
    uint table[100];
    for (uint i = 0; i < 100; i++)
        table[i] = i * id;
    for (uint i = 0; i < SLOTS; i++)
        table[U32(i) % 100] += table[UNIFORM(i) % 100];
    PUT(0, table[U32(0) % 100]), PUT(1, table[seed % 100]);
}

KERNEL(private_widths)
{
    union {
        uint4 vectors[24];
        uchar bytes[384];
        short shorts[192];
    } memory;
    for (uint i = 0; i < 24; i++)
        memory.vectors[i] = (uint4)(U32(i % 16), i, id, ~i);
    memory.bytes[U32(1) % 384] = U32(2);
    ((global uint4 *)out)[4 * id] = memory.vectors[U32(1) % 384 / 16];
    PUT(4, memory.shorts[U32(3) % 192]), PUT(5, memory.bytes[U32(4) % 384]);
}

KERNEL(register_array)
{
    uint16 row = ((global const uint16 *)in)[id], uniform = ((global const uint16 *)in)[group_id];
    row[seed % 16] = 99, row[U32(1) % 16] = 7, uniform[UNIFORM(0) % 16] = seed;
    PUT(0, row[UNIFORM(1) % 16]), PUT(1, row[U32(2) % 16]), PUT(2, uniform[UNIFORM(2) % 16]);
}

#if __GFX6__ /* it has no flat instructions */
#define ANYWHERE(function, choice, a, b, c) ((choice) == 0 ? (a)[1] += (a)[0] : (choice) == 1 ? (b)[1] += (b)[0] : ((c)[1] += (c)[0]))
#else
#define ANYWHERE(function, choice, a, b, c) function((choice) == 0 ? (uint *)(a) : (choice) == 1 ? (uint *)(b) : (uint *)(c))

OUTLINE void add_to_next(uint *pair)
{
    pair[1] += pair[0];
}
#endif

KERNEL(flat_pointers)
{
    local uint shared[GROUP_SIZE][2];
    uint own[2] = {U32(0), U32(1)};
    shared[local_id][0] = U32(2), shared[local_id][1] = U32(3), PUT(0, U32(4)), PUT(1, U32(5));
    ANYWHERE(add_to_next, U32(6) % 3, own, shared[local_id], &out[id * SLOTS]);
    PUT(2, own[1]), PUT(3, shared[local_id][1]);
}
