// A product of a vector and rows of 4-bit weights: bytes, halves and a sum over the subgroup.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint ROWS = 2;
struct Group { float16_t scale, least; uint8_t codes[16]; };
layout(binding = 0) readonly buffer Weights { Group groups[]; };
layout(binding = 1) readonly buffer Vector { vec4 vector[]; };
layout(binding = 2) writeonly buffer Sums { float sums[]; };
layout(push_constant) uniform Shape { uint groups_per_row, rows, batch_stride; };

vec4 unpack(uint group, uint part)
{
    uint low = groups[group].codes[2 * part], high = groups[group].codes[2 * part + 1];
    vec4 codes = vec4(low & 15, low >> 4, high & 15, high >> 4);
    return codes * float(groups[group].scale) + float(groups[group].least);
}

void main()
{
    uint first = gl_WorkGroupID.x * ROWS, batch = gl_WorkGroupID.y * batch_stride;
    float sum[ROWS];
    [[unroll]] for (uint r = 0; r < ROWS; r++)
        sum[r] = 0;
    for (uint g = gl_LocalInvocationID.x; g < groups_per_row; g += 64) {
        [[unroll]] for (uint r = 0; r < ROWS; r++) {
            if (first + r >= rows)
                break;
            [[unroll]] for (uint part = 0; part < 8; part++)
                sum[r] += dot(unpack((first + r) * groups_per_row + g, part), vector[batch + 8 * g + part]);
        }
    }
    [[unroll]] for (uint r = 0; r < ROWS; r++) {
        float total = subgroupAdd(sum[r]);
        if (subgroupElect())
            sums[batch + first + r] = total;
    }
}
