#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// From each type of number to each other, per lane and uniformly, as no chip has an instruction for
// them all. Each of the 2 x 11 x 11 results is 100 or 101, and is added to the sum.
// buffer: 0:0 = f64 100 101 u64 100 101 i64 100 101 f32 100 101 u32 100 101 i32 100 101
// buffer: 0:0 = f16 100 101 u16 100 101 i16 100 101 u8 100 101 i8 100 101
// buffer: 0:1 = 0 0
// expect: 0:1 = 24321 24442
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer In {
    double f64[2];
    uint64_t u64[2];
    int64_t i64[2];
    float f32[2];
    uint u32[2];
    int i32[2];
    float16_t f16[2];
    uint16_t u16[2];
    int16_t i16[2];
    uint8_t u8[2];
    int8_t i8[2];
};
layout(binding = 1) buffer Out { uint sums[]; };

#define TO_ALL(x) \
    (uint(double(x)) + uint(uint64_t(x)) + uint(int64_t(x)) + uint(float(x)) + uint(x) + \
     uint(int(x)) + uint(float16_t(x)) + uint(uint16_t(x)) + uint(int16_t(x)) + \
     uint(uint8_t(x)) + uint(int8_t(x)))
#define FROM_ALL(i) \
    (TO_ALL(f64[i]) + TO_ALL(u64[i]) + TO_ALL(i64[i]) + TO_ALL(f32[i]) + TO_ALL(u32[i]) + \
     TO_ALL(i32[i]) + TO_ALL(f16[i]) + TO_ALL(u16[i]) + TO_ALL(i16[i]) + TO_ALL(u8[i]) + \
     TO_ALL(i8[i]))

void main()
{
    uint lane = gl_LocalInvocationIndex;
    sums[lane] = FROM_ALL(lane) + FROM_ALL(1);
}
