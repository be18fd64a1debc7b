#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Bit fields at their limits, carries, signed division, and casts between widths.
// buffer: 0:0 = 0 32 4 8 0x8000f0f1 -7 3
// buffer: 0:1 = 0*31
// expect: 0:1 = 0x8000f0f1 0 0x0f -16 0x8000f031 3 0x8000f0f1
// expect: 0:1 = -1 -1 31 2 -1 30 0x8f0f0001 10
// expect: 0:1 = 0x0001e1e2 1 -5 1 0x8002d2d3 1 -1 -2 2 -1
// expect: 0:1 = 0xf1f0 0xfffff0f1 0x0007878f 0xfffffff8 0xeb 4
layout(binding = 0) buffer In { int zero, all, four, eight; uint x; int minus_seven, three; };
layout(binding = 1) buffer Out { uint o[]; };

int count = 0;
#define PUT(value) o[count++] = uint(value)

void main()
{
    PUT(bitfieldExtract(x, zero, all));
    PUT(bitfieldExtract(int(x), four, zero));
    PUT(bitfieldExtract(x, four, eight));
    PUT(bitfieldExtract(int(x), eight, eight));
    PUT(bitfieldInsert(x, uint(three), four, four));
    PUT(bitfieldInsert(x, uint(three), zero, all));
    PUT(bitfieldInsert(x, uint(three), four, zero));

    PUT(findLSB(zero)), PUT(findMSB(uint(zero))), PUT(findMSB(x)), PUT(findMSB(minus_seven));
    PUT(findMSB(zero - 1)), PUT(findMSB(int(x))), PUT(bitfieldReverse(x)), PUT(bitCount(x));

    uint high, low;
    PUT(uaddCarry(x, x, high)), PUT(high);
    PUT(usubBorrow(uint(three), uint(eight), high)), PUT(high);
    umulExtended(x, uint(three), high, low);
    PUT(low), PUT(high);
    int signed_high, signed_low;
    imulExtended(minus_seven, three, signed_high, signed_low);
    PUT(signed_high), PUT(minus_seven / three), PUT(minus_seven % three), PUT(sign(minus_seven));

    PUT(pack16(unpack8(x).yx));
    PUT(int(int16_t(x)));
    PUT(uint64_t(x) * 8 + 7 & 0xffffful);
    PUT(unpack32(int64_t(minus_seven) - 1 << all).y);
    PUT(uint8_t(int8_t(minus_seven) * int8_t(three)));
    PUT(clamp(int16_t(minus_seven), int16_t(four), int16_t(eight)));
}
