#version 450
// A loop of fence, read and write, in which each wave reads what another wrote a turn before. The
// wait for that write lies across the back edge.
// buffer: 0:0 = 0*256
// push: 4
// expect: 0:0 = 202*64 202*64
layout(local_size_x = 128) in;
layout(binding = 0) coherent buffer Data { uint halves[2][128]; };
layout(push_constant) uniform Push { uint turns; };

void main()
{
    uint lane = gl_LocalInvocationIndex;
    for (uint turn = 0; turn < turns; turn++) {
        memoryBarrierBuffer();
        barrier();
        halves[~turn & 1][lane] = halves[turn & 1][lane ^ 64] + (lane < 64 ? 1 : 100);
    }
}
