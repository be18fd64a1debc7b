// A filter over an image, with a local array that unrolling dissolves.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) readonly uniform image2D source;
layout(binding = 1, rgba8) writeonly uniform image2D target;
const float weights[9] = {1, 2, 1, 0, 0, 0, -1, -2, -1};

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    float gray[9];
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++)
            gray[3 * y + x] = dot(imageLoad(source, at + ivec2(x, y) - 1).rgb, vec3(0.3, 0.6, 0.1));
    vec2 slope = vec2(0);
    for (int i = 0; i < 9; i++)
        slope += gray[i] * vec2(weights[i], weights[i % 3 * 3 + i / 3]);
    imageStore(target, at, vec4(vec3(clamp(length(slope), 0, 1)), 1));
}
