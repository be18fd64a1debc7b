#version 450
layout(location = 0) in vec3 view_normal;
layout(location = 1) in vec2 place;
layout(location = 2) in vec3 to_light;
layout(location = 3) in vec3 to_eye;
layout(location = 4) in vec4 color;

layout(binding = 1) uniform sampler2D albedo;
layout(binding = 2) uniform sampler2D occlusion;
layout(binding = 3) uniform Material { vec4 ambient; float shine, cutoff; int taps; } material;

layout(location = 0) out vec4 result;

void main()
{
    vec4 base = texture(albedo, place) * color;
    if (base.a < material.cutoff)
        discard;
    float open = 0;
    for (int i = 0; i < material.taps; i++)
        open += textureLod(occlusion, place + vec2(i) / 256, 0).r;
    vec3 n = normalize(view_normal), l = normalize(to_light);
    float diffuse = max(dot(n, l), 0);
    float gloss = pow(max(dot(reflect(-l, n), normalize(to_eye)), 0), material.shine);
    result = vec4(mix(material.ambient.rgb, base.rgb, diffuse) * open + gloss, base.a);
}
