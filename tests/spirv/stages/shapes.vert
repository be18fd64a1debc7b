#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Locations run through matrices, structures, arrays and doubles. What nothing writes is not stored.
layout(location = 1) in mat2 turn;
layout(location = 3) in dvec3 wide;
layout(location = 5, component = 2) in ivec2 pair;
struct Part { float x; uvec2 y[2]; };
layout(location = 2) out Block { Part part; layout(location = 9, component = 1) float16_t narrow; double last; };
out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[6]; };

void main()
{
    part.y[1].y = pair.y + gl_VertexIndex + gl_DrawID;
    narrow = float16_t(turn[1].x);
    last = wide.z;
    for (int i = 0; i < pair.x; i++)
        gl_ClipDistance[4] += 1.0;
}
// has: .stage vertex clip_distances=5
// has: input none, none [generic=5 component=3 sint]
// has: [vertex_index]
// has: [draw_index]
// has: input none, none [generic=2]
// has: input none, none [generic=4 uint]
// has: input none, none [generic=4 component=1 uint]
// has: |store_output none, none, % [generic=4 component=1 uint]
// has: |store_output none, none, % [generic=9 component=1]
// has: |store_output none, none, % [generic=10 uint]
// has: |store_output none, none, % [generic=10 component=1 uint]
// has: |store_output none, none, % [clip=1]
// lacks: [position
// lacks: [point_size
// lacks: [clip=0
