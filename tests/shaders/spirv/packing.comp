#version 450
// Packing clamps and rounds; modf, frexp and ldexp split and join singles and doubles.
// tolerance: 0.000001
// buffer: 0:0 = f32 -2 0.25 1 -2.75 u32 0x80ff4000 3
// buffer: 0:1 = 0*21
// expect: 0:1 = 0x00ff4000 0x817f2081 0x40000000 0x20008001 0x3400c000 2 2 0x40360000
// expect: 0:1 = f32 0.2509804 -1 0.25000381 -0.9922483 2 -0.75 -2 -0.6875 -22 -0.75 0.5 2 3
layout(binding = 0) buffer In { vec4 v; uint word; int three; };
layout(binding = 1) buffer Out { uint u[8]; float f[13]; };

void main()
{
    u[0] = packUnorm4x8(v), u[1] = packSnorm4x8(v);
    u[2] = packUnorm2x16(v.xy), u[3] = packSnorm2x16(v.xy), u[4] = packHalf2x16(v.xy);
    f[0] = unpackUnorm4x8(word).y, f[1] = unpackSnorm4x8(word).w;
    f[2] = unpackUnorm2x16(word).x, f[3] = unpackSnorm2x16(word).y, f[4] = unpackHalf2x16(word).x;

    int exponent;
    f[5] = modf(v.w, f[6]);
    f[7] = frexp(v.w, exponent), u[5] = exponent;
    f[8] = ldexp(v.w, three);

    double whole;
    f[9] = float(modf(double(v.w), whole));
    f[10] = float(frexp(-whole, exponent)), u[6] = exponent;
    u[7] = unpackDouble2x32(ldexp(double(-v.w), three)).y;
    f[11] = float(inversesqrt(double(v.y)));
    f[12] = float(isnan(uintBitsToFloat(word | 0x7f800000u))) + 2 * float(isinf(ldexp(v.z, 100 * three)));
}
