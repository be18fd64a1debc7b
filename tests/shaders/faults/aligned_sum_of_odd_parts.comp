#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// A scalar load drops the low bits of each part of its address, and here only the sums are aligned.
// buffer: 0:0 = 10 20 30 40
// buffer: 0:1 = 0*3
// push: u64 0x10000000002 u32 6 3
// expect: 0:1 = 20 30 40
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Word { uint value; };
layout(binding = 1) writeonly buffer Out { uint results[3]; };
layout(push_constant) uniform Push { uint64_t start; uint six, three; };

void main()
{
    results[0] = Word(start + 2).value;
    results[1] = Word(start + six).value;
    results[2] = Word(start + ((three & 0xff) + 7)).value;
}
