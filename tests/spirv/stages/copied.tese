#version 450
// A copy of the inputs that is indexed by vertex is not selected from.
layout(triangles, fractional_odd_spacing, cw, point_mode) in;
layout(location = 0) in float given[];
layout(location = 1) patch in int corner;

void main()
{
    float copy[3] = float[](given[0], given[1], given[2]);
    gl_Position.x = copy[corner] * gl_TessCoord.z + gl_TessLevelOuter[2];
}
// has: .stage evaluation domain=triangles spacing=odd winding=cw point_mode
// has: input none, none [patch=1 sint]
// has: input %, none [generic=0]
// has: [tess_coord_v]
// has: input none, none [tess_outer component=2]
// lacks: select
