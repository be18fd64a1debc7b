#version 450
#extension GL_EXT_demote_to_helper_invocation : require
// In a loop, demoting is carried round, and discarding leaves at once.
layout(binding = 0, r32f) uniform image2D picture;
layout(location = 0) flat in int count;
layout(depth_greater) out float gl_FragDepth;

void test(int i)
{
    if (i == 7)
        discard;
}

void main()
{
    for (int i = 0; i < count; i++) {
        imageStore(picture, ivec2(i), vec4(1));
        test(i);
        if (i == 3)
            demote;
    }
    gl_FragDepth = float(helperInvocationEXT());
}
// has: depth_promise=greater
// has: loop @2
// has: %:1 = phi %, %
// has: if %|            image_store
// has: break @1
// has: |keep_lanes %|store_output none, none, % [depth]
