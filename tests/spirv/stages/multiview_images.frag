#version 450
#extension GL_ARB_sparse_texture2 : require
layout(binding = 0, input_attachment_index = 0) uniform subpassInputMS before;
layout(binding = 1) uniform sampler2DArray layers;
layout(location = 0) in vec3 place;
layout(location = 0) out vec4 color;

void main()
{
    vec4 texel;
    color = subpassLoad(before, gl_SampleID) + textureQueryLod(layers, place.xy).y;
    if (sparseTexelsResidentARB(sparseTextureARB(layers, place, texel)))
        color += texel;
}
// has: [pixel_x]
// has: [view_index]
// has: [fetch 2d image x y layer sample read_only]
// has: [lod 2d image sampler x y read_only]
// has: %:160 = image_read
// has: x y layer sparse read_only]
// has: extract % [byte=16]
