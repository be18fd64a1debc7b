#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Negative constants on a uniform address and on a lane's own. Some chips take no such offset, and
// others none that is as far as the second.
// buffer: 0:0 = 10 20 30 40
// buffer: 0:1 = 0*6
// push: u64 0x10000000010 0x10000200004
// expect: 0:1 = 40 20 10 20 10 20
layout(local_size_x = 2) in;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Word { uint value; };
layout(binding = 1) writeonly buffer Out { uint scalars[2], near_lanes[2], far_lanes[2]; };
layout(push_constant) uniform Push { uint64_t near_end, far_end; };

void main()
{
    uint lane = gl_LocalInvocationIndex;
    scalars[0] = Word(near_end - 4).value;
    scalars[1] = Word(far_end - 0x200000).value;
    near_lanes[lane] = Word(near_end + 4 * lane - 16).value;
    far_lanes[lane] = Word(far_end + 4 * lane - 0x200004).value;
}
