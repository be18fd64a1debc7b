#version 450

layout(binding = 0) uniform sampler2D albedo;
layout(location = 0) in vec3 surface_normal;
layout(location = 1) in vec2 surface_uv;
layout(location = 0) out vec4 color;

void main()
{
    vec4 texel = texture(albedo, surface_uv);
    if (texel.a < 0.5)
        discard;
    color = vec4(texel.rgb * max(normalize(surface_normal).z, 0.1), 1);
}
