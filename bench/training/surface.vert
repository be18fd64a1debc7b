#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 coordinates;
layout(location = 3) in vec4 tint;

layout(binding = 0) uniform Scene {
    mat4 projection, view, model;
    vec4 light;
} scene;
layout(push_constant) uniform Placement { vec4 shift; } placement;

layout(location = 0) out vec3 view_normal;
layout(location = 1) out vec2 place;
layout(location = 2) out vec3 to_light;
layout(location = 3) out vec3 to_eye;
layout(location = 4) out vec4 color;

void main()
{
    vec4 local = vec4(position + placement.shift.xyz * gl_InstanceIndex, 1);
    gl_Position = scene.projection * scene.view * scene.model * local;
    vec3 seen = (scene.view * scene.model * local).xyz;
    view_normal = normalize(mat3(scene.view) * mat3(scene.model) * normal);
    place = coordinates;
    to_light = scene.light.xyz - seen;
    to_eye = -seen;
    color = tint;
}
