/* Divergent control flow, calls and spills. */

KERNEL(nested_branches)
{
    uint a = U32(0), b = U32(1);
    if (a & 1) {
        if (b & 2)
            PUT(0, U32(2));
        else if (seed & 1)
            return;
        PUT(1, in[b % 100]);
    } else if (a & 2) {
        PUT(2, in[a % 100] / (b | 1));
    }
    PUT(3, a);
}

KERNEL(collatz)
{
    uint n = U32(0) % 200 + 1, steps = 0, peak = n;
    for (; n != 1; steps++, peak = max(peak, n))
        n = n % 2 ? 3 * n + 1 : n / 2;
    PUT(0, steps), PUT(1, peak);
}

KERNEL(breaks_and_continues)
{
    uint sum = 0, i;
    for (i = 0; i < 6; i++) {
        for (uint j = 0; j < U32(i) % 5; j++) {
            if (U32(j + 6) % 3 == 0)
                continue;
            if ((sum += U32(i + j)) % 11 == 0)
                goto done;
        }
    }
done:
    PUT(0, sum), PUT(1, i);
}

KERNEL(small_interpreter)
{
    uint value = id;
    for (uint i = 0; i < 10; i++) {
        switch (U32(i) % 7) {
        case 0: value += in[value % 64]; break;
        case 1: value *= 31; /* falls through */
        case 2: value ^= value >> 3; break;
        case 3: PUT(1, value); break;
        case 5: value = -value; continue;
        }
        value++;
    }
    PUT(0, value);
}

KERNEL(greatest_common_divisor)
{
    uint a = U32(0) % 100000, b = U32(1) % 100000;
    while (b) {
        uint rest = a % b;
        a = b, b = rest;
    }
    PUT(0, a);
}

OUTLINE uint mix_bits(uint a, ulong b, float c)
{
    return a * 7 + (uint)(b >> 20) + (uint)(int)c;
}

KERNEL(calls)
{
    uint first = mix_bits(U32(0), U64(2), FINITE(4));
    PUT(0, U32(5) & 1 ? mix_bits(first, U64(6), 3) : first);
}

typedef struct record {
    uint words[40];
} record;

OUTLINE record reversed(record from, uint skip)
{
    record to;
    for (uint i = 0; i < 40; i++)
        to.words[i] = from.words[(79 - i - skip) % 40];
    return to;
}

KERNEL(arguments_on_the_stack)
{
    record r;
    for (uint i = 0; i < 40; i++)
        r.words[i] = U32(i % 16) + i;
    r = reversed(r, U32(0) % 40);
    PUT(0, r.words[0]), PUT(1, r.words[33]);
}

OUTLINE uint fibonacci(uint n)
{
    return n < 2 ? n : fibonacci(n - 1) ^ (fibonacci(n - 2) * 3);
}

KERNEL(recursion)
{
    PUT(0, fibonacci(U32(0) % 7));
}

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
OUTLINE uint doubled(uint a) { return 2 * a; }
OUTLINE uint squared(uint a) { return a * a; }

KERNEL(indirect_calls)
{
    uint (*volatile function)(uint) = U32(0) & 1 ? doubled : squared;
    PUT(0, function(U32(1)));
}

__attribute__((amdgpu_num_vgpr(32), amdgpu_num_sgpr(48))) KERNEL(spills)
{
    uint values[48], uniform[48];
#pragma unroll
    for (uint i = 0; i < 48; i++)
        values[i] = U32(i % 16) + i, uniform[i] = in[group_id + 3 * i];
    for (uint round = 0; round < 2 + seed % 2; round++) {
#pragma unroll
        for (uint i = 0; i < 48; i++)
            values[i] += values[(i + 7) % 48] * (uniform[i] += round);
    }
#pragma unroll
    for (uint i = 0; i < SLOTS; i++)
        PUT(i, values[i] ^ values[i + 16] ^ values[i + 32]);
}
