#version 450
// Counts how often each value occurs among the bytes of a buffer.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Text { uint words[]; };
layout(binding = 1) buffer Counts { uint counts[256]; };

shared uint local_counts[256];

void main()
{
    uint lane = gl_LocalInvocationIndex;
    local_counts[lane] = 0;
    barrier();

    uint stride = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint i = gl_GlobalInvocationID.x; i < words.length(); i += stride) {
        uint word = words[i];
        for (int byte = 0; byte < 4; byte++)
            atomicAdd(local_counts[bitfieldExtract(word, 8 * byte, 8)], 1);
    }
    barrier();

    if (local_counts[lane] != 0)
        atomicAdd(counts[lane], local_counts[lane]);
}
