// An activation over a strided tensor, with the index arithmetic that such kernels have.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 256) in;
layout(constant_id = 0) const uint MODE = 1;
layout(constant_id = 1) const bool ACCUMULATE = true;
layout(push_constant) uniform Shape {
    uint count, width, height, depth;
    uint in_stride[4], out_stride[4];
    uint magic, shift, offsets;
    float scale, low, high;
};
layout(binding = 0) readonly buffer In { float16_t source[]; };
layout(binding = 1) readonly buffer Bias { vec4 bias[]; };
layout(binding = 2) buffer Out { float target[]; };

uint divide(uint n)
{
    uint upper, lower;
    umulExtended(n, magic, upper, lower);
    return (upper + n) >> shift;
}

uvec4 coordinates(uint i)
{
    uint row = divide(i), slice = row / height;
    return uvec4(i - row * width, row % height, slice % depth, slice / depth);
}

float activate(float x)
{
    if (MODE == 0)
        return max(x, 0.0);
    if (x > high)
        return x;
    return 0.5 * x * (1.0 + tanh(0.8 * (x + 0.04 * x * x * x))) / (1.0 + exp(-x));
}

void main()
{
    uint first = (gl_GlobalInvocationID.z * 512 + gl_GlobalInvocationID.y) * 512 + gl_GlobalInvocationID.x;
    for (uint part = 0; part < 2; part++) {
        uint i = first + part * 256;
        if (i >= count)
            return;
        uvec4 at = coordinates(i);
        uint from = offsets >> 16, to = offsets & 0xffff;
        for (int axis = 0; axis < 4; axis++) {
            from += at[axis] * in_stride[axis];
            to += at[axis] * out_stride[axis];
        }
        float x = clamp(activate(float(source[from]) * scale), low, high);
        x += dot(bias[at.y], vec4(x, 1, abs(x), -x));
        target[to] = ACCUMULATE ? target[to] + x : x;
    }
}
