#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// The bytes of a high half, taken in a later block, are bytes 2 and 3 of the word.
// buffer: 0:0 = 0x84c32211 0x05762211 0*6
// expect: 0:0 = _ _ 0xc3 0x77 0x84 6 i32 -124 6
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint words[2], lows[2], highs[2]; int signed_highs[2]; };

void main()
{
    uint id = gl_LocalInvocationID.x, word = words[id];
    uint16_t high = unpack16(word).y;
    if (word != 0) {
        lows[id] = uint(unpack8(high).x) + id;
        highs[id] = (uint(high) >> 8) + id;
        signed_highs[id] = int(int8_t(unpack8(high).y)) + int(id);
    }
}
