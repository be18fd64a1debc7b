#version 450
// The IDs of the last axis are found although those before them are never read.
// groups: 1, 1, 3
// buffer: 0:0 = 0*12
// expect: 0:0 = 0..11
layout(local_size_z = 4) in;
layout(binding = 0) buffer Places { uint places[]; };

void main()
{
    places[gl_GlobalInvocationID.z] = gl_GlobalInvocationID.z;
}
