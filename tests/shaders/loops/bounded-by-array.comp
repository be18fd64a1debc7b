#version 450
#extension GL_EXT_control_flow_attributes : require
// A loop with an unknown limit is unrolled as far as the array that it writes, and still stops early.
// groups: 1,1,1
// buffer: 0:0 = 0 1 2 3
// expect: 0:0 = 0 1 23 346
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[]; };

void main()
{
    uint id = gl_LocalInvocationID.x, count = values[id];
    uint digits[3] = uint[](0, 0, 0);
    uint step = id;
    [[unroll]] for (uint i = 0; i < count; i++) {
        step += i;
        digits[i] = step;
    }
    uint number = 0;
    for (uint i = 0; i < count; i++)
        number = number * 10 + digits[i];
    values[id] = number;
}
