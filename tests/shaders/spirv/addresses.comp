#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// A list is followed through device addresses, which are also cast, stepped back and chosen between.
// push: u64 0x10000000000
// buffer: 0:0 = u64 0x10000000020 u32 1 0 u64 0 u32 4 0 u64 0x10000000010 u32 2 0 0*4
// expect: 0:0 = u64 0x10000000020 u32 1 7 u64 0 u32 4 0 u64 0x10000000010 u32 2 0 4 2 1 32
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value, total; };
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Push { Node head; };
layout(binding = 0) buffer Data { uint d[]; };

void main()
{
    for (Node node = head; uint64_t(node) != 0; node = node.next)
        atomicAdd(head.total, node.value);

    Words results = Words(uint64_t(head) + 48);
    results.at[0] = (head.next - 1).value;
    results.at[head.value] = (head.value == 1 ? head.next : head).value;
    results.at[2] = results.at[-9 - int(head.value)];
    results.at[3] = uvec2(head.next).x;
}
