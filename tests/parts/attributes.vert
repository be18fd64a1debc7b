#version 450
// Stores the components that `used` has a bit for, four bits to a location.
layout(constant_id = 0) const uint used = 0xffffffffu;

layout(location = 0) in vec4 a;
layout(location = 1) in vec4 b;
layout(location = 2) in vec4 c;
layout(location = 3) in vec4 d;
layout(location = 4) in uvec4 e;
layout(location = 5) in uvec4 f;
layout(location = 6) in uvec4 g;
layout(location = 7) in uvec4 h;

layout(binding = 0) buffer Seen { uint seen[]; };

void keep(uint location, uvec4 value)
{
    uint first = (gl_InstanceIndex * 128 + gl_VertexIndex) * 32;
    for (uint i = 0; i < 4; i++) {
        if ((used >> (4 * location + i) & 1) != 0)
            seen[first + 4 * location + i] = value[i];
    }
}

void main()
{
    keep(0, floatBitsToUint(a));
    keep(1, floatBitsToUint(b));
    keep(2, floatBitsToUint(c));
    keep(3, floatBitsToUint(d));
    keep(4, e);
    keep(5, f);
    keep(6, g);
    keep(7, h);
    gl_Position = vec4(0);
}
