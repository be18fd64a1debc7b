// As shaders come from HLSL: images apart from their samplers, and constants in one block.
#version 450
layout(location = 0) in vec3 direction;
layout(location = 1) flat in uint layer;

layout(binding = 0) uniform textureCube stars;
layout(binding = 1) uniform texture2DArray clouds;
layout(binding = 2) uniform sampler smooth_filter;
layout(push_constant) uniform Weather { vec4 haze; float exposure; int is_overcast; } weather;

layout(location = 0) out vec4 result;

vec3 tone(vec3 light)
{
    return pow(light * weather.exposure / (light + 1), vec3(1 / 2.2));
}

void main()
{
    vec3 light = texture(samplerCube(stars, smooth_filter), direction).rgb;
    if (weather.is_overcast != 0)
        light *= texture(sampler2DArray(clouds, smooth_filter), vec3(direction.xz, layer)).r;
    result = vec4(mix(tone(light), weather.haze.rgb, clamp(direction.y, 0, 1)), 1);
}
