#version 450
// Arrays that are indexed by each invocation: as selects, as constant data, and in scratch.
// buffer: 0:0 = 0..3 0*20
// expect: 0:0 = 0..3  12 5 2 14  10 40 90 160  100 0 2 2  1 0 0 1  77 25 77 75
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint d[]; };

struct Mixed { bool flag; double wide; uint narrow[2]; };
const uvec2 table[10] = {{0, 10}, {1, 40}, {2, 90}, {3, 160}, {4, 0},
                         {5, 0},  {6, 0},  {7, 0},  {8, 0},   {9, 0}};
shared bool flags[4];

void bump(inout uint large[100], uint at)
{
    large[at] = 77;
}

void main()
{
    uint i = d[gl_LocalInvocationIndex];
    Mixed mixed[2] = {{true, 1.0, {1, 2}}, {false, 2.0, {3, 4}}};
    mixed[i / 2].narrow[i % 2] += 10;
    d[4 + i] = mixed[i % 2].narrow[i / 2] + uint(mixed[i % 2].wide) * uint(mixed[i / 2].flag);
    d[8 + i] = table[i].y;

    uvec4 v = uvec4(100, 0, 1, 9);
    v[i | 2] = 2;
    d[12 + i] = v[i];

    flags[i] = i % 3 == 0;
    barrier();
    d[16 + i] = uint(flags[3 - i]);

    uint large[100];
    for (uint k = 0; k < 100; k++)
        large[k] = k;
    bump(large, i / 2 * 50);
    d[20 + i] = large[i * 25];
}
