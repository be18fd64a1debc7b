#version 450
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Blocks in workgroup memory are views of the same bytes.
// buffer: 0:0 = 0*4
// expect: 0:0 = 0x04030201*4
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint d[]; };
shared Bytes { uint8_t bytes[12]; };
shared Words { layout(offset = 8) uint word; };

void main()
{
    uint i = gl_LocalInvocationIndex;
    bytes[8 + i] = uint8_t(i + 1);
    barrier();
    d[i] = word;
}
