// Fills the buffers of a deferred renderer: straight code, several targets.
#version 450
layout(location = 0) in vec3 normal;
layout(location = 1) in vec4 tangent;
layout(location = 2) in vec2 place;
layout(location = 3) in vec3 world;
layout(location = 4) flat in int layer;
layout(set = 1, binding = 0) uniform sampler2DArray paint;
layout(set = 1, binding = 1) uniform texture2D bumps;
layout(set = 1, binding = 2) uniform sampler filtering;
layout(push_constant) uniform Look { vec4 tint; float near, far; };
layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_normal;
layout(location = 2) out vec4 out_world;

void main()
{
    vec3 n = normalize(normal), t = normalize(tangent.xyz);
    vec3 bent = texture(sampler2D(bumps, filtering), place).xyz * 2 - 1;
    out_normal = vec4(normalize(mat3(t, cross(n, t) * tangent.w, n) * bent) * 0.5 + 0.5, 0);
    out_color = texture(paint, vec3(place, layer), 0.5) * tint;
    out_world = vec4(world, near * far / (far - gl_FragCoord.z * (far - near)));
}
