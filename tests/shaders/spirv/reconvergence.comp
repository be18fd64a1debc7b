#version 450
#extension GL_KHR_shader_subgroup_ballot : require
// Invocations that break in different iterations do not meet until the loop is over, unrolled or
// not. Those that continue meet the others in the next iteration.
// buffer: 0:0 = 0 1 0 1 3 0*15
// expect: 0:0 = 0 1 0 1 3  5 10 5 10  5 10 5 10  15*4  15 15 15
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint d[]; };

uint active_lanes()
{
    return subgroupBallot(true).x;
}

void main()
{
    uint lane = gl_LocalInvocationIndex, own = d[lane];
    for (uint i = 0; i < 3; i++) {
        if (i == own) {
            d[5 + lane] = active_lanes();
            break;
        }
    }
    for (uint i = 0; i < d[4]; i++) {
        if (i == own) {
            d[9 + lane] = active_lanes();
            break;
        }
    }
    d[13 + lane] = active_lanes();
    for (uint i = 0; i < 3; i++) {
        uint seen = active_lanes();
        if (lane == 1)
            d[17 + i] = seen;
        if (i == own)
            continue;
        own += 2;
    }
}
