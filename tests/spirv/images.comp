#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Each kind of image, and each kind of access.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { vec4 v; ivec4 i; };
layout(binding = 1) uniform sampler2D plain;
layout(binding = 2) uniform texture2DArray textures[];
layout(binding = 3) uniform sampler samplers[2];
layout(binding = 4) uniform samplerCubeArrayShadow shadow;
layout(binding = 5, rgba8) volatile uniform imageCubeArray faces;
layout(binding = 6) uniform usamplerBuffer texels;
layout(binding = 7, r32i) uniform iimageBuffer counters;
layout(binding = 8) uniform texture2DMS multisampled;
layout(binding = 9, r64ui) uniform u64image2D wide;

vec4 projected(sampler2D passed, vec3 at)
{
    return textureProj(passed, at);
}

void main()
{
    const ivec2 corners[4] = {{-2, -2}, {2, -2}, {-2, 2}, {2, 2}};
    uint own = gl_LocalInvocationIndex;

    vec4 sum = projected(plain, v.xyz);
    sum += textureGradOffset(plain, v.xy, v.zw, v.wz, ivec2(1, -1));
    sum += texelFetchOffset(plain, i.xy, i.z, ivec2(1, 2));
    sum += textureGatherOffsets(plain, v.xy, corners, 2);
    sum += textureLod(sampler2DArray(textures[nonuniformEXT(own)], samplers[1]), v.xyz, v.w);
    sum += texture(shadow, v, 0.5);
    sum.xyz += textureSize(shadow, i.x);
    sum += textureQueryLevels(plain);
    sum += texelFetch(multisampled, i.xy, i.z);
    sum += textureSamples(multisampled);
    sum += texelFetch(texels, i.x);
    sum += imageLoad(faces, i.xyz);
    sum += imageAtomicCompSwap(counters, i.x, i.y, i.z);
    sum += float(imageAtomicMax(wide, i.xy, uint64_t(own)));
    imageStore(faces, i.xyz, sum);
}
