#version 450
// Accesses of three bytes were merged, so that pieces lay across the words of the whole.
// buffer: 0:0 = u8 0*24
// buffer: 0:1 = u8 1..24
// expect: 0:0 = u8 1..12 21..32
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
layout(scalar, binding = 0) buffer Output { u8vec3 results[8]; };
layout(scalar, binding = 1) readonly buffer Input { u8vec3 given[8]; };

void main()
{
    u8vec3 loaded[4] = {given[0], given[1], given[2], given[3]};
    for (int i = 0; i < 4; i++)
        results[i] = loaded[i];
    for (int i = 0; i < 4; i++)
        results[4 + i] = u8vec3(21, 22, 23) + uint8_t(3 * i);
}
