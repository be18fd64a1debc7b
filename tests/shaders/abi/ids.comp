#version 450
// Every invocation of a dispatch with three dimensions has its own place.
// groups: 2, 3, 2
// buffer: 0:0 = 0*360
// expect: 0:0 = 0..359
// buffer: 0:1 = 0*360
// expect: 0:1 = 232*360
layout(local_size_x = 5, local_size_y = 3, local_size_z = 2) in;
layout(binding = 0) buffer Places { uint places[]; };
layout(binding = 1) buffer Counts { uint counts[]; };

void main()
{
    uvec3 group = gl_WorkGroupID, local = gl_LocalInvocationID;
    uint first = ((group.z * 3 + group.y) * 2 + group.x) * 30;
    places[first + gl_LocalInvocationIndex] = first + (local.z * 3 + local.y) * 5 + local.x;
    counts[first + gl_LocalInvocationIndex] =
        gl_NumWorkGroups.x * 100 + gl_NumWorkGroups.y * 10 + gl_NumWorkGroups.z;
}
