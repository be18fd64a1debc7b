#version 450
// One lane more than a wave of 64: the barrier cannot be dropped.
// buffer: 0:0 = 0*65
// expect: 0:0 = 1..64 0
layout(local_size_x = 65) in;
layout(binding = 0) buffer Data { uint results[]; };
shared uint ring[gl_WorkGroupSize.x];

void main()
{
    uint lane = gl_LocalInvocationIndex;
    ring[lane] = lane;
    barrier();
    results[lane] = ring[(lane + 1) % gl_WorkGroupSize.x];
}
