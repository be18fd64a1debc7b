#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Vectors of three halves pass their parts round a loop. The copies on its back edge overlap
// themselves, and the parts lie across registers.
// buffer: 0:0 = u16 1..9 11..19 21..29
// expect: 0:0 = u16 5 6 7 8 9 1 2 3 4 19 11..18 24..29 21..23
layout(local_size_x = 3) in;
layout(binding = 0) buffer Data { uint16_t parts[]; };

void main()
{
    uint first = 9 * gl_LocalInvocationIndex;
    u16vec3 a, b, c;
    for (int i = 0; i < 3; i++) {
        a[i] = parts[first + i];
        b[i] = parts[first + 3 + i];
        c[i] = parts[first + 6 + i];
    }
    for (uint turn = 0; turn <= gl_LocalInvocationIndex; turn++) {
        u16vec3 old_a = a, old_b = b;
        a = u16vec3(b.yz, c.x);
        b = u16vec3(c.yz, old_a.x);
        c = u16vec3(old_a.yz, old_b.x);
    }
    for (int i = 0; i < 3; i++) {
        parts[first + i] = a[i];
        parts[first + 3 + i] = b[i];
        parts[first + 6 + i] = c[i];
    }
}
