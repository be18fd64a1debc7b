#version 460
#extension GL_EXT_fragment_shader_barycentric : require
layout(early_fragment_tests) in;
layout(location = 0) noperspective centroid in float a;
layout(location = 1) in Block { sample float b; flat float c; };
layout(location = 3) in vec2 d[2];
layout(location = 5) pervertexEXT in float e[];
layout(location = 0) out vec4 color;
layout(location = 0, index = 1) out float second;

void main()
{
    color.x = a + b + c + interpolateAtOffset(a, vec2(0.25));
    color.y = interpolateAtSample(d[1].y, gl_PrimitiveID) + interpolateAtCentroid(b);
    color.z = e[gl_Layer] * gl_BaryCoordNoPerspEXT.z + gl_PointCoord.y;
    second = gl_FrontFacing ? gl_FragCoord.w : float(gl_HelperInvocation);
}
// has: .stage fragment early_tests shades_samples
// has: interpolate none [generic=0 linear centroid]
// has: interpolate none [generic=1 own_sample]
// has: input none, none [generic=2]
// has: [generic=0 linear at_offset]
// has: input none, none [primitive_id sint]
// has: interpolate % [generic=4 component=1 at_sample]
// has: interpolate none [generic=1 centroid]
// has: [fragment_layer]
// has: input 2, none [generic=5]
// has: interpolate none [barycentric component=2 linear]
// has: interpolate none [point_coord component=1]
// has: %:1 = system_value [front_facing]
// has: % [dual_source]
// lacks: keep_lanes
