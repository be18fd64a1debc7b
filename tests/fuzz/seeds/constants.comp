#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Operations on specialisation constants, tables of every shape, and the rarer functions.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int count = 5;
layout(constant_id = 2) const bool wide = true;
layout(constant_id = 3) const float scale = 1.5;
const ivec3 sizes = ivec3(count * 3 % 7, count << 2, -count / 2).zxy;
const uint length = wide && count > 2 ? uint(sizes.y + 2) : 2u;
const double twice = double(scale);
struct Row { mat2x3 m; uint8_t c; bool b; double d; };
const Row rows[2] = {{mat2x3(1), uint8_t(2), true, 3}, {mat2x3(4), uint8_t(5), false, 6}};
const vec4 points[5] = {vec4(1), vec4(-1), vec4(2), vec4(3), vec4(4)};
layout(push_constant) uniform Push { uint8_t bytes[12]; layout(row_major) mat3x2 turn; };
layout(binding = 0) buffer Data { f16vec2 h; dvec2 d; vec4 v[]; };
shared vec4 common_part[length];

void main()
{
    uint i = gl_LocalInvocationIndex;
    vec4 own[length];
    own[i] = points[i] + common_part[i];
    Row row = rows[bytes[i]];
    v[i] = asinh(own[v.length()]) + atanh(vec4(row.m * turn[i], row.c));
    h = row.b ? atan(h, h.yx) : ldexp(sqrt(h), sizes.xy);
    d = mod(d, row.d) + inversesqrt(d) * twice;
}
