#version 450
// A discard by itself needs no control flow, even in a function. Writes wait on it.
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Counter { uint count; };
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

void test(float alpha)
{
    if (alpha < 0.5)
        discard;
}

void main()
{
    test(texture(picture, place).a);
    color = texture(picture, place * 2, 1.0) + fwidthCoarse(place.x) + dFdy(place.y);
    color.r = atomicAdd(count, 1);
}
// has: [sample 2d image sampler x y read_only]
// has: |keep_lanes %
// has: [sample 2d image sampler bias x y read_only]
// has: swizzle % [keep=28 set=1 flip=0]
// has: swizzle % [keep=28 set=2 flip=0]
// has: swizzle % [keep=29 set=2 flip=0]
// has: |if %|    %:32 = atomic
// lacks: break
