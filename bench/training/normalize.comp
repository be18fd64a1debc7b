// Normalises rows: a strided sum, a reduction through subgroups and LDS, and a second pass.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(push_constant) uniform Shape { uint length, stride; int window; float epsilon; };
layout(binding = 0) readonly buffer In { vec4 source[]; };
layout(binding = 1) writeonly buffer Out { vec4 target[]; };
layout(binding = 2) uniform Transform { mat4 rotation; vec4 weights[8]; };
shared float partial[128];

float total_of(float own)
{
    uint lane = gl_LocalInvocationID.x;
    partial[lane] = subgroupMax(own) + own;
    barrier();
    [[unroll]] for (uint half_size = 64; half_size > 0; half_size >>= 1) {
        if (lane < half_size)
            partial[lane] += partial[lane + half_size];
        barrier();
    }
    return partial[0];
}

void main()
{
    uint row = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x, start = row * stride;
    float squares = 0.0;
    for (uint i = gl_LocalInvocationID.x; i < length; i += 128) {
        for (int near = -window; near <= window; near++) {
            int at = int(i) + near;
            if (at < 0 || at >= int(length))
                continue;
            vec4 value = source[start + at] * weights[near & 7];
            squares += dot(value, value);
        }
    }
    float scale = inversesqrt(total_of(squares) / float(length) + epsilon);
    [[unroll]] for (uint part = 0; part < 4; part++) {
        uint i = gl_LocalInvocationID.x + part * 128;
        if (i >= length)
            break;
        vec4 value = rotation * source[start + i] * scale;
        target[start + i] = vec4(normalize(value.xyz) * cos(value.w), pow(scale, value.w));
    }
}
