// The smallest useful fragment shader, in which fixed costs are everything.
#version 450
layout(location = 0) in vec2 place;
layout(location = 1) in vec3 tint;
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 result;

void main()
{
    result = vec4(texture(picture, place).rgb * tint, 1);
}
