#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
// More values than registers live across the loop that makes a descriptor uniform. A spill or a
// reload within it would miss the lanes that are switched off.
// buffer: 0:0:0 = 10
// buffer: 0:0:1 = 20
// buffer: 0:0:2 = 30
// buffer: 0:1 = 1 2 3 4 5 6
// expect: 0:1 = 0x7129cb87 0xfc954395 0xf47b4feb 0x2858e337 0x39232c81 0x3ddf72f
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Table { uint word; } tables[3];
layout(binding = 1) buffer Data { uint words[]; };

void main()
{
    uint lane = gl_LocalInvocationIndex, x = words[lane], kept[300];
    [[unroll]] for (uint i = 0; i < 300; i++)
        kept[i] = x = (x * x + i) | 1;
    x += tables[nonuniformEXT((lane + x / 2) % 3)].word;
    [[unroll]] for (int i = 299; i >= 0; i--)
        x = x * 3 ^ kept[i];
    words[lane] = x;
}
