#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// GFX6 and GFX7 have no instruction that converts between 16-bit integers and halves.
// buffer: 0:0 = i16 -3 2048 u16 65504 7 f16 -5.5 300 0*4 i16 0*2
// expect: 0:0 = i16 -3 2048 u16 65504 7 f16 -5.5 300 -3 2048 65504 7 i16 -5 300
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data {
    int16_t signs[2];
    uint16_t magnitudes[2];
    float16_t halves[2], from_signs[2], from_magnitudes[2];
    int16_t from_halves[2];
};

void main()
{
    uint lane = gl_LocalInvocationIndex;
    from_signs[lane] = float16_t(signs[lane]);
    from_magnitudes[lane] = float16_t(magnitudes[lane]);
    from_halves[lane] = int16_t(halves[lane]);
}
