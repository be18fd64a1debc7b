#version 450
// Arrays in memory take a dynamic slot. A dynamic component takes a branch for each.
layout(vertices = 4) out;
layout(location = 1) in vec2 given[][3];
layout(location = 0) out mat2 passed[][2];
layout(location = 5) patch out Shared { float sum; };

void main()
{
    passed[gl_InvocationID][gl_PrimitiveID][1].y = given[gl_InvocationID][gl_PatchVerticesIn].x;
    barrier();
    sum = passed[3][0][1].y;
    gl_TessLevelInner[gl_InvocationID] = gl_in[1].gl_Position.w;
}
// has: .stage control output_vertices=4
// has: input %, % [generic=1 slots=3]
// has: |store_output %, %, % [generic=1 component=1 slots=3]
// has: |barrier [execution=workgroup memory=workgroup acquire release shared]
// has: load_output 3, none [generic=1 component=1]
// has: |store_output none, none, % [patch=5]
// has: input 1, none [position component=3]
// has: |    store_output none, none, % [tess_inner]
// has: |    store_output none, none, % [tess_inner component=1]
