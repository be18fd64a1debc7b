#version 450
#extension GL_EXT_null_initializer : require
// Initialised workgroup memory is zero, however few invocations there are to clear it.
// buffer: 0:0 = 9*3
// expect: 0:0 = 1 2 3
layout(local_size_x = 3) in;
layout(binding = 0) buffer Data { uint d[]; };
shared uint plain[3];
shared uint cleared[101] = {};

void main()
{
    uint i = gl_LocalInvocationIndex, sum = 0;
    plain[i] = i + 1;
    for (uint k = 0; k < 101; k++)
        sum += cleared[k];
    d[i] = sum + plain[i];
}
