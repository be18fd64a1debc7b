#version 450
#extension GL_KHR_shader_subgroup_basic : require
// The waves of a workgroup are numbered in the order of their invocations.
// groups: 2
// buffer: 0:0 = 0*200
// expect: 0:0 = 0..199
layout(local_size_x = 20, local_size_y = 10) in;
layout(binding = 0) buffer Places { uint places[]; };

void main()
{
    places[gl_LocalInvocationIndex] = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
}
