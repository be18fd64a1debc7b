#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// The square of 24 bits has 48, so its top word is not zero.
// buffer: 0:0 = 0xffffffff 0x12800000 0x10000 0xffff
// expect: 0:0 = 0xffff 0x4000 1 0
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[]; };

void main()
{
    uint id = gl_LocalInvocationID.x;
    uint64_t x = values[id] & 0xffffff;
    values[id] = uint(x * x >> 32);
}
