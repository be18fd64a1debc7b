#version 450
#extension GL_EXT_shader_atomic_float : require
// gfx908 has the opcode, but not the form that returns the old value.
// targets: gfx908
// error: gfx908 has no float addition on a texel buffer
layout(binding = 0, r32f) uniform imageBuffer texels;
layout(binding = 1) buffer Data { float old; };

void main()
{
    old = imageAtomicAdd(texels, 2, 1.0);
}
