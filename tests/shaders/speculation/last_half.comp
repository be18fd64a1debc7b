#version 450
#extension GL_EXT_shader_16bit_storage : require
// A guarded load from past the end must not drag the other half of its word out of range.
// buffer: 0:0 = u16 1 2 4
// buffer: 0:1 = 0*2
// push: 3
// expect: 0:1 = 3 4
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer In { uint16_t values[]; };
layout(binding = 1) writeonly buffer Out { uint sums[]; };
layout(push_constant) uniform Push { uint count; };

void main()
{
    uint id = gl_LocalInvocationID.x, sum = uint(values[2 * id]);
    if (2 * id + 1 < count)
        sum += uint(values[2 * id + 1]);
    sums[id] = sum;
}
