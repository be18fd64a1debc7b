#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
// One of each family of subgroup operations, over several widths.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint u[64]; uint64_t w[64]; double d[64]; f16vec2 h[64]; uint8_t c[]; };

void main()
{
    uint i = gl_SubgroupInvocationID, x = u[i];
    bool odd = (x & 1) != 0;
    uvec4 mask = subgroupBallot(odd) ^ gl_SubgroupLtMask ^ gl_SubgroupGeMask;
    x += subgroupBallotBitCount(mask) + subgroupBallotExclusiveBitCount(mask);
    x += subgroupBallotFindLSB(mask) + subgroupBallotFindMSB(mask) + gl_SubgroupID;
    if (subgroupAllEqual(d[i]) || subgroupInverseBallot(mask) || subgroupElect())
        x = subgroupShuffle(x, u[1]) + subgroupShuffleXor(x, 5) + subgroupShuffleUp(x, 1);
    odd = subgroupInclusiveXor(odd) != subgroupClusteredAnd(subgroupBallotBitExtract(mask, x), 4);
    while (subgroupAny(odd))
        odd = subgroupShuffle(odd, x++) && subgroupQuadSwapVertical(odd);
    w[i] = subgroupExclusiveMul(w[i]) + subgroupShuffle(w[i], x) + subgroupBroadcast(w[i], 7);
    d[i] = subgroupClusteredMin(d[i], 8) + subgroupQuadBroadcast(d[i], 2);
    h[i] = subgroupInclusiveAdd(h[i]) * subgroupShuffleDown(h[i], x);
    c[i] = subgroupMax(c[i]) + subgroupBroadcastFirst(c[x]);
}
