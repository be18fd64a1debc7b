#include "probes.h"

#include "tools/filter.h"

#include <stdio.h>
#include <stdlib.h>

#define BUFFER(glsl, kind, n)                                                                      \
    {                                                                                              \
        glsl, VK_DESCRIPTOR_TYPE_##kind, n, .format = VK_FORMAT_R32_SFLOAT                         \
    }
#define TEXELS(glsl, kind, name)                                                                   \
    {                                                                                              \
        glsl, VK_DESCRIPTOR_TYPE_##kind##_TEXEL_BUFFER, 1, .format = VK_FORMAT_##name              \
    }
#define IMAGE(glsl, kind, n, format, view, ...)                                                    \
    {                                                                                              \
        glsl, VK_DESCRIPTOR_TYPE_##kind, n, VK_FORMAT_##format, VK_IMAGE_VIEW_TYPE_##view,         \
            __VA_ARGS__                                                                            \
    }
#define SAMPLED(glsl, ...) IMAGE(") uniform " glsl, COMBINED_IMAGE_SAMPLER, 1, __VA_ARGS__, false)
#define MULTISAMPLED(glsl, kind, format, view, layers)                                             \
    IMAGE(glsl, kind, 1, format, view, {4, 4, 1}, layers, 1, NEAREST_MIRROR, true)
#define STORED(glsl, format, view, ...)                                                            \
    IMAGE(glsl, STORAGE_IMAGE, 1, format, view, __VA_ARGS__, 1, 0, false)

/* Each declaration follows `layout(binding = N`. */
const resource resources[] = {
    BUFFER(") buffer Results { vec4 results[]; }", STORAGE_BUFFER, 1),
    BUFFER(") buffer Floats { float at[]; } floats[LENGTH]", STORAGE_BUFFER, 3),
    BUFFER(") uniform Moved { vec4 moved[32]; }", UNIFORM_BUFFER_DYNAMIC, 1),
    BUFFER(") buffer Shifted { float shifted[]; }", STORAGE_BUFFER_DYNAMIC, 1),
    TEXELS(") uniform samplerBuffer texels", UNIFORM, R8G8B8A8_SNORM),
    TEXELS(", r32i) coherent uniform iimageBuffer counters", STORAGE, R32_SINT),
    SAMPLED("sampler1D line", R32G32_SFLOAT, 1D, {16, 1, 1}, 1, 3, LINEAR_REPEAT),
    SAMPLED("sampler1DArray lines", R8_UNORM, 1D_ARRAY, {8, 1, 1}, 3, 2, NEAREST_MIRROR),
    SAMPLED("sampler2D plane", R8G8B8A8_UNORM, 2D, {16, 8, 1}, 1, 4, LINEAR_REPEAT),
    SAMPLED("sampler2D bordered", R8G8B8A8_SRGB, 2D, {5, 3, 1}, 1, 1, LINEAR_BORDER),
    SAMPLED("isampler2D integers", R16G16_SINT, 2D, {8, 8, 1}, 1, 2, NEAREST_MIRROR),
    SAMPLED("sampler2DArray planes", B8G8R8A8_UNORM, 2D_ARRAY, {8, 4, 1}, 3, 2, LINEAR_REPEAT),
    SAMPLED("sampler3D volume", R32G32B32A32_SFLOAT, 3D, {8, 4, 4}, 1, 2, LINEAR_REPEAT),
    SAMPLED("samplerCube cube", R16G16B16A16_UNORM, CUBE, {8, 8, 1}, 6, 3, NEAREST_MIRROR),
    SAMPLED("samplerCubeArray cubes", R8G8B8A8_UNORM, CUBE_ARRAY, {4, 4, 1}, 12, 1, LINEAR_REPEAT),
    SAMPLED("sampler2DShadow shadow", D32_SFLOAT, 2D, {8, 8, 1}, 1, 1, COMPARING),
    SAMPLED("sampler2DArrayShadow shadows", D16_UNORM, 2D_ARRAY, {4, 4, 1}, 3, 1, COMPARING),
    IMAGE(") uniform texture2D textures[LENGTH]", SAMPLED_IMAGE, 3, R8G8_UNORM, 2D, {4, 4, 1}, 1, 1,
          0, false),
    IMAGE(") uniform sampler samplers[LENGTH]", SAMPLER, 3, UNDEFINED, 2D, {0, 0, 0}, 0, 0, 0,
          false),
    STORED(", rgba16f) coherent uniform image1D row", R16G16B16A16_SFLOAT, 1D, {32, 1, 1}, 1),
    STORED(", rgba8) coherent uniform image2DArray sheets", R8G8B8A8_UNORM, 2D_ARRAY, {4, 4, 1}, 2),
    STORED(", r32ui) coherent uniform uimage3D block", R32_UINT, 3D, {4, 4, 2}, 1),
    STORED(", r32f) coherent uniform imageCubeArray faces", R32_SFLOAT, CUBE_ARRAY, {4, 4, 1}, 12),
    MULTISAMPLED(") uniform sampler2DMS dots", COMBINED_IMAGE_SAMPLER, R8G8B8A8_UNORM, 2D, 1),
    MULTISAMPLED(", rgba8) coherent uniform image2DMS spots", STORAGE_IMAGE, R8G8B8A8_UNORM, 2D, 1),
    MULTISAMPLED(", r32ui) coherent uniform uimage2DMSArray tallies", STORAGE_IMAGE, R32_UINT,
                 2D_ARRAY, 2),
    STORED(", LONGS(image2DArray) longs", R64_UINT, 2D_ARRAY, {4, 4, 1}, 2),
    TEXELS(", LONGS(imageBuffer) long_texels", STORAGE, R64_UINT),
};

#define FILTERED 0.02f

/* `i` is the invocation. `p` lies in -1..2, `d` is a direction, and `c` a texel of 4 x 4 x 2. */
const probe probes[] = {
    {"moved[i] + shifted[i] + shifted.length()", 0, NULL},
    {"vec4(floats[1].at[250 + i], shifted[1000 * i], 0, 0)", 0,
     "vec4(i < 6 ? floats[1].at[min(250 + i, 255)] : 0, i < 1 ? shifted[0] : 0, 0, 0)"},
    {"vec4(floats[nonuniformEXT(i % 3)].at[i])", 0,
     "vec4(vec3(floats[0].at[i], floats[1].at[i], floats[2].at[i])[i % 3])"},
    {"vec4(address.at[31 - i])", 0, "vec4(floats[0].at[31 - i])"},
    {"texelFetch(texels, 7 * i) + textureSize(texels)", 1e-4f, NULL},
    {"(imageAtomicAdd(counters, i % 4, i), SYNC, vec4(imageLoad(counters, i) % 4096))", 0, NULL},
    {"(imageStore(counters, i, ivec4(i)), SYNC, imageLoad(counters, 31 - i) + imageSize(counters))",
     0, NULL},
    {"textureLod(line, p.x, i % 5 * 0.5)", FILTERED, NULL},
    {"textureLodOffset(line, p.x, 1, -3)", FILTERED, NULL},
    {"textureGrad(line, p.x, 0.125, 0.0)", FILTERED, NULL},
    {"texelFetch(line, c.x, c.z)", 0, NULL},
    {"textureLod(lines, vec2(p.x, 2 * p.y), c.z)", 1e-4f, NULL},
    {"texelFetch(lines, ivec2(c.x, i % 3), c.z)", 1e-4f, NULL},
    {"vec4(textureSize(line, c.z), textureSize(lines, c.z), textureQueryLevels(line))", 0, NULL},
    {"texture(plane, p.xy)", FILTERED, "textureLod(plane, p.xy, 0)"},
    {"textureLod(plane, p.xy, i % 8 * 0.5)", FILTERED, NULL},
    {"textureProjLodOffset(plane, vec3(p.xy, 2), 1, ivec2(2, -1))", FILTERED, NULL},
    {"textureGradOffset(plane, p.xy, vec2(0.25, 0), vec2(0, 0.1), ivec2(1, 2))", FILTERED, NULL},
    {"texelFetchOffset(plane, c.xy / 2, c.z, ivec2(3, 1))", 1e-4f, NULL},
    {"textureGather(plane, p.xy, 2)", 1e-4f, NULL},
    {"textureGatherOffset(plane, p.xy, c.xy - 2, 1)", 1e-4f, NULL},
    {"textureGatherOffsets(plane, p.xy, corners, 3)", 1e-4f,
     "vec4(CORNER(0), CORNER(1), CORNER(2), CORNER(3))"},
    {"textureLod(bordered, p.xy * 0.6, 0)", FILTERED, NULL},
    {"textureLod(integers, p.xy, c.z)", 0, NULL},
    {"textureGather(integers, p.xy, 1)", 0, NULL},
    {"textureLod(planes, vec3(p.xy, 2 * p.z), c.z)", FILTERED, NULL},
    {"textureGather(planes, p, 0)", 1e-4f, NULL},
    {"texelFetch(planes, c, 0) + vec4(textureSize(planes, c.z), 0)", 1e-4f, NULL},
    {"textureLodOffset(volume, p, c.z, ivec3(1, -1, 2))", FILTERED, NULL},
    {"textureGrad(volume, p, vec3(0, 0, 0.5), vec3(0))", FILTERED, NULL},
    {"texelFetch(volume, c, 0) + vec4(textureSize(volume, c.z), 0)", 1e-4f, NULL},
    {"textureLod(cube, d, i % 3)", 1e-4f, NULL},
    {"textureGrad(cube, vec3(d.xy * 0.4, 1), vec3(0.5, 0, 0), vec3(0, 0.5, 0))", 1e-4f, NULL},
    {"textureLod(cubes, vec4(d, p.x), 0)", 0.1f, NULL},
    {"textureGather(cubes, vec4(d.xy * 0.27, -1, c.z), 1)", 1e-4f, NULL},
    {"vec4(textureSize(cubes, 0), textureSize(cube, c.z).y)", 0, NULL},
    {"vec4(textureLod(shadow, vec3(p.xy, 0.5), 0), textureProjLod(shadow, vec4(p.xy, 1, 2), 0), 0, "
     "0)",
     FILTERED, NULL},
    {"textureGatherOffset(shadow, p.xy, 0.4, ivec2(1, 0))", 0, NULL},
    {"vec4(textureGrad(shadows, vec4(p, 0.5), vec2(0), vec2(0)))", FILTERED, NULL},
    {"textureLod(nonuniformEXT(sampler2D(textures[i % 3], samplers[c.z])), p.xy, 0)", FILTERED,
     "mat3x4(EITHER(0), EITHER(1), EITHER(2))[i % 3]"},
    {"(imageStore(row, i, vec4(c, 0.5)), SYNC, imageLoad(row, 31 - i) + imageSize(row))", 0, NULL},
    {"imageLoad(sheets, c) + vec4(imageSize(sheets), 0)", 1e-4f, NULL},
    {"(imageStore(sheets, c, vec4(p, 0.2)), SYNC, imageLoad(sheets, c.yxz))", 0.005f, NULL},
    {"(imageStore(block, c, uvec4(i)), SYNC, imageAtomicMax(block, c / 2, uint(i)), SYNC, "
     "vec4(imageLoad(block, c.yxz).x, imageSize(block)))",
     0, NULL},
    {"vec4(imageAtomicCompSwap(block, c, 30u, 7u), imageAtomicExchange(block, c, 1u), 0, 0)", 0,
     NULL},
    {"(imageStore(faces, ivec3(c.xy, 5 + 4 * c.z), p.xxxx), SYNC, "
     "imageLoad(faces, ivec3(c.yx, i % 12)) + vec4(0, imageSize(faces)))",
     1e-4f, NULL},
    {"imageLoad(sheets, c * 2)", 0.005f,
     "c.x < 2 && c.y < 2 && c.z < 1 ? imageLoad(sheets, c % 2 * ivec3(2, 2, 0)) : vec4(0)"},
    {"texelFetch(dots, c.xy, i % 3) + vec4(textureSize(dots), textureSamples(dots), 0)", 0.005f,
     NULL},
    {"(imageStore(spots, c.xy, 1 + 2 * c.z, vec4(p, 0.2)), SYNC, imageLoad(spots, c.yx, i / 8))",
     0.005f, NULL},
    {"vec4(imageSize(tallies), imageSamples(tallies))", 0, NULL},
    {"(imageStore(tallies, c, 1, uvec4(i)), imageStore(tallies, c, 2, uvec4(100 * i)), SYNC, "
     "imageAtomicAdd(tallies, c / 2, 2, uint(i)), SYNC, imageLoad(tallies, c.yxz, 1 + i % 2))",
     0, NULL},
    {"SHORTS(imageLoad(longs, c).x)", 0, "SHORTS(imageLoad(longs, c).xy)"},
    {"(imageStore(longs, c, u64vec4(LONG(i, -1))), SYNC, imageAtomicAdd(longs, c.yxz, 3ul), SYNC, "
     "SHORTS(imageLoad(longs, c).x))",
     0, "vec4(2, 0, i + 1, 0)"},
    {"(imageAtomicCompSwap(longs, c, LONG(i + c.z, 2), LONG(7, i)), "
     "SHORTS(imageAtomicExchange(longs, c, 0ul)))",
     0, "c.z == 1 ? vec4(i, 0, 7, 0) : vec4(2, 0, i + 1, 0)"},
    {"(imageAtomicMax(longs, c / 4, LONG(i, 40 - i)), SYNC, SHORTS(imageLoad(longs, c / 4).x))", 0,
     "vec4(9, 0, 31, 0)"},
    {"SHORTS(imageLoad(long_texels, 3 * i).x)", 0, "SHORTS(imageLoad(long_texels, 3 * i).xy)"},
    {"(imageStore(long_texels, i, u64vec4(LONG(i, -1))), SYNC, "
     "imageAtomicAdd(long_texels, 31 - i, 3ul), SYNC, SHORTS(imageLoad(long_texels, i).x))",
     0, "vec4(2, 0, i + 1, 0)"},
};

const uint32_t resource_count = sizeof resources / sizeof *resources;
const uint32_t probe_count = sizeof probes / sizeof *probes;

static const char for_wavec[] =
    "#extension GL_EXT_shader_image_int64 : require\n"
    "#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require\n"
    "#define LONGS(type) r64ui) coherent uniform u64##type\n"
    "#define LONG(high, low) packUint2x32(uvec2(low, high))\n"
    "#define WORDS unpackUint2x32\n"
    "#extension GL_EXT_nonuniform_qualifier : require\n"
    "#extension GL_EXT_buffer_reference : require\n#define LENGTH\n"
    "layout(buffer_reference) buffer Address { float at[]; };\n"
    "layout(push_constant) uniform Push { Address address; };\n";

/* It has pairs of words for 64-bit texels. */
static const char for_reference[] =
    "#define LONGS(type) rg32ui) coherent uniform u##type\n#define WORDS\n"
    "#define LENGTH 3\n#define ONE(t, s) textureLod(sampler2D(textures[t], samplers[s]), p.xy, 0)\n"
    "#define CORNER(k) textureGatherOffset(plane, p.xy, corners[k], 3).w\n"
    "#define EITHER(t) mix(ONE(t, 0), ONE(t, 1), bvec4(c.z))\n";

static const char prologue[] =
    "layout(local_size_x = 32) in;\nlayout(constant_id = 0) const int chosen = 0;\n"
    "#define SYNC memoryBarrierImage(), barrier()\n"
    "#define SHORTS(n) vec4(WORDS(n).xxyy >> uvec4(0, 16, 0, 16) & 0xffffu)\n"
    "const ivec2 corners[4] = {{-2, -2}, {3, -1}, {0, 2}, {2, 1}};\n"
    "void main() {\nint i = int(gl_LocalInvocationIndex);\n"
    "ivec3 c = ivec3(i % 4, i / 4 % 4, i / 16);\n"
    "vec3 p = (ivec3(7, 11, 19) * i % 32 * 3 + vec3(0.37, 0.61, 0.29)) / 32 - 1, d = p - 0.5;\n";

uint32_t *build_probes(bool is_reference, size_t *size)
{
    static const char *const compiler[] = {
        "glslangValidator", "--quiet", "--target-env", "vulkan1.2", "-S", "comp", NULL};
    char *source;
    FILE *out = open_memstream(&source, size);

    fprintf(out, "#version 450\n%s", is_reference ? for_reference : for_wavec);
    for (uint32_t i = 0; i < resource_count; i++)
        fprintf(out, "layout(binding = %u%s;\n", i, resources[i].glsl);
    fputs(prologue, out);
    for (uint32_t i = 0; i < probe_count; i++) {
        const char *glsl =
            is_reference && probes[i].reference ? probes[i].reference : probes[i].glsl;
        fprintf(out, "if (chosen == %u) results[i] = vec4(%s);\n", i, glsl);
    }
    fputs("}\n", out);
    fclose(out);

    uint32_t *words = filter_through(compiler, source, size);
    free(source);
    return words;
}
