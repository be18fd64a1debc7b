#version 450
// One value feeds two phis of a block, each from another predecessor, so it can share a register
// with only one of them. The loop then does the same across its back edge.
// buffer: 0:0 = 4 7 10 13 0*8
// expect: 0:0 = 4 7 10 13 7 4 11 7 17 20 30 26
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint inputs[4]; uvec2 results[4]; };

void main()
{
    uint lane = gl_LocalInvocationIndex, shared_source = inputs[lane], a, b;
    if ((shared_source & 1) != 0) {
        a = shared_source;
        b = atomicOr(inputs[0], 0);
    } else {
        a = atomicOr(inputs[1], 0);
        b = shared_source;
    }
    for (uint i = 0; i < lane; i++) {
        uint old = a;
        a = b + shared_source;
        b = old;
    }
    results[lane] = uvec2(a, b);
}
