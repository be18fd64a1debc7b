// Shuffles reach the whole wave, in each of a workgroup's waves, beside its own shared memory.
// wave: 64
// buffer: 0:0 = 0*128
// expect: 0:0 = 1*128
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Out { uint agrees[]; };
shared uint kept[128];

void main()
{
    uint id = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID;
    kept[id] = id + 7;
    barrier();
    uint across = subgroupShuffleXor(id, 32);
    uint reversed = subgroupShuffle(across, 63 - lane);
    agrees[id] = uint(across == (id ^ 32) && reversed == (id ^ 31) && kept[127 - id] == 134 - id);
}
