#version 450
// A loop whose limit is known to be small is unrolled, and each iteration keeps its test.
// buffer: 0:0 = 0*8
// expect: 0:0 = 0 1 12 123 0 1 12 123
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { uint digits[]; };

void main()
{
    uint number = 0;
    for (uint i = 0; i < (gl_LocalInvocationIndex & 3); i++)
        number = number * 10 + i + 1;
    digits[gl_LocalInvocationIndex] = number;
}
