#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// More push constants than user SGPRs, of every width, and some at an index known only at run time.
// push: u8 1 2 u16 3 u32 4 u64 0x600000005 u32 7..30
// buffer: 0:0 = 0*12
// expect: 0:0 = 1 2 3 4 5 6 27..30 444
layout(local_size_x = 4) in;
layout(push_constant) uniform Push {
    uint8_t a, b;
    uint16_t c;
    uint d;
    uint64_t e;
    uint list[24];
};
layout(binding = 0) buffer Results { uint results[]; };

void main()
{
    results[0] = a;
    results[1] = b;
    results[2] = c;
    results[3] = d;
    results[4] = uint(e);
    results[5] = uint(e >> 32);
    results[6 + gl_LocalInvocationID.x] = list[20 + gl_LocalInvocationID.x];
    uint sum = 0;
    for (int i = 0; i < 24; i++)
        sum += list[i];
    results[10] = sum;
}
