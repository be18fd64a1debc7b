#version 450
// Exactly one wave of 64, which needs no barrier, or two of 32, which do.
// buffer: 0:0 = 0*64
// expect: 0:0 = 32..63 0..31
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Data { uint results[]; };
shared uint ring[64];

void main()
{
    uint lane = gl_LocalInvocationIndex;
    ring[lane] = lane;
    barrier();
    results[lane] = ring[lane ^ 32];
}
