#version 450
#extension GL_EXT_nonuniform_qualifier : require
// Lanes load, store, add and measure through different descriptors, inside a divergent branch.
// buffer: 0:0:0 = 0 10
// buffer: 0:0:1 = 0 20 0
// buffer: 0:0:2 = 0 30 0 0
// expect: 0:0:0 = 2 10
// expect: 0:0:1 = 2 20 _
// expect: 0:0:2 = 2 30 _ 77
// buffer: 0:1 = 0*8
// expect: 0:1 = 0 22 33 11 22 33 11 0
layout(local_size_x = 8) in;
layout(binding = 0) buffer Part { uint count; uint values[]; } parts[];
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
    uint lane = gl_LocalInvocationID.x, part = lane % 3;
    if (lane != 0 && lane != 7) {
        atomicAdd(parts[nonuniformEXT(part)].count, 1);
        results[lane] =
            parts[nonuniformEXT(part)].values[0] + parts[nonuniformEXT(part)].values.length();
        parts[nonuniformEXT(part)].values[2] = 77;
    }
}
