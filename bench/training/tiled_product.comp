// A matrix product through LDS tiles, whose left factor is stored as scaled nibbles.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint TILE = 32;
layout(constant_id = 1) const uint SHARE = 4;
layout(constant_id = 2) const uint DEPTH = 8;
struct Block { float16_t scale; uint8_t nibbles[16]; };
layout(push_constant) uniform Shape { uint rows, columns, inner, stride; };
layout(binding = 0) readonly buffer A { Block a[]; };
layout(binding = 1) readonly buffer B { f16vec2 b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
shared f16vec2 left[TILE * (DEPTH + 1)], right[TILE * (DEPTH + 1)];

f16vec2 unpack(uint row, uint k)
{
    uint block = (row * inner + k) / 16, bits = uint(a[block].nibbles[k % 16]);
    return f16vec2(vec2(bits & 15, bits >> 4) - 8.0) * a[block].scale;
}

void main()
{
    uint lane = gl_LocalInvocationID.x, x = lane % 8, y = lane / 8;
    uvec2 origin = gl_WorkGroupID.xy * TILE;
    float sums[SHARE * SHARE];
    [[unroll]] for (uint i = 0; i < SHARE * SHARE; i++)
        sums[i] = 0.0;
    for (uint k = 0; k < inner; k += DEPTH) {
        [[unroll]] for (uint line = 0; line < TILE; line += 8) {
            uint at = (y + line) * (DEPTH + 1) + x;
            left[at] = origin.x + y + line < rows ? unpack(origin.x + y + line, k + x) : f16vec2(0);
            if (origin.y + y + line < columns && k + x < inner)
                right[at] = b[(origin.y + y + line) * stride + k + x];
            else
                right[at] = f16vec2(0);
        }
        barrier();
        [[unroll]] for (uint step = 0; step < DEPTH; step++) {
            [[unroll]] for (uint i = 0; i < SHARE * SHARE; i++) {
                f16vec2 p = left[(x * SHARE + i % SHARE) * (DEPTH + 1) + step];
                f16vec2 q = right[(y * SHARE + i / SHARE) * (DEPTH + 1) + step];
                sums[i] = fma(float(p.x), float(q.x), fma(float(p.y), float(q.y), sums[i]));
            }
        }
        barrier();
    }
    [[unroll]] for (uint i = 0; i < SHARE * SHARE; i++) {
        uvec2 at = origin + uvec2(x, y) * SHARE + uvec2(i % SHARE, i / SHARE);
        if (at.x < rows && at.y < columns)
            c[at.y * rows + at.x] = sums[i];
    }
}
