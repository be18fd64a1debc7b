// Microfacet lighting with shadows: calls, loops that unroll, and branches.
#version 450
layout(location = 0) in vec3 world;
layout(location = 1) in vec3 normal;
struct Lamp { vec4 at, color; };
layout(binding = 0) uniform Scene { mat4 to_shadow; Lamp lamps[3]; vec3 eye; float rough, metal; int mode; };
layout(binding = 1) uniform sampler2D depths;
layout(binding = 2) uniform samplerCube sky;
layout(location = 0) out vec4 result;

float shade(vec4 at)
{
    if (at.w <= 0 || abs(at.z) > at.w)
        return 1;
    vec2 texel = 1.0 / textureSize(depths, 0);
    float lit = 0;
    for (int i = 0; i < 4; i++)
        if (texture(depths, at.xy / at.w + vec2(i & 1, i >> 1) * texel).r > at.z / at.w)
            lit += 0.25;
    return lit;
}

vec3 reflected(vec3 n, vec3 l, vec3 v)
{
    vec3 h = normalize(l + v);
    float facing = clamp(dot(n, h), 0, 1), a = rough * rough;
    float lobe = a / (3.14159 * pow(facing * facing * (a - 1) + 1, 2));
    return mix(vec3(0.04), vec3(metal), pow(1 - max(dot(h, v), 0), 5)) * lobe;
}

void main()
{
    vec3 n = normalize(normal), v = normalize(eye - world), sum = vec3(0);
    for (int i = 0; i < lamps.length(); i++) {
        vec3 l = lamps[i].at.xyz - world;
        float away = length(l), slope = dot(n, l / away);
        if (slope > 0)
            sum += (reflected(n, l / away, v) + slope) * lamps[i].color.rgb / (1 + away * away);
    }
    switch (mode) {
    case 0: sum *= shade(to_shadow * vec4(world, 1)); break;
    case 1: sum += textureLod(sky, reflect(-v, n), rough * 8).rgb; break;
    default: sum = smoothstep(0.1, 0.9, sum);
    }
    result = vec4(pow(1 - exp(-sum), vec3(1 / 2.2)), 1);
}
