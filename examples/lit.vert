#version 450

layout(push_constant) uniform Camera { mat4 to_clip; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec3 surface_normal;
layout(location = 1) out vec2 surface_uv;
layout(location = 2) out vec3 surface_position; // lit.frag has no use for it

void main()
{
    gl_Position = to_clip * vec4(position, 1);
    surface_normal = normal;
    surface_uv = uv;
    surface_position = position;
}
