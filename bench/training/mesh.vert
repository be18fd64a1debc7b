// The usual transforms, with products of whole matrices.
#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 place;
layout(location = 3) in vec3 color;
layout(binding = 0) uniform Camera { mat4 lens, view; vec4 lamp; };
layout(push_constant) uniform Object { mat4 model; };
layout(location = 0) out vec3 out_normal;
layout(location = 1) out vec2 out_place;
layout(location = 2) out vec3 out_color;
layout(location = 3) out vec3 to_lamp;

void main()
{
    vec4 seen = view * model * vec4(position, 1);
    gl_Position = lens * view * model * vec4(position, 1);
    out_normal = mat3(view) * mat3(model) * normal;
    out_place = place;
    out_color = color;
    to_lamp = lamp.xyz - seen.xyz;
}
