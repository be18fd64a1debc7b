#version 450
// A guarded load with a uniform index far out of range must still meet the range check.
// buffer: 0:0 = 1 2 3 4
// push: 0x10000000 0
// expect: 0:0 = 2 3 4 5
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[]; };
layout(push_constant) uniform Push { uint index, count; };

void main()
{
    uint id = gl_LocalInvocationID.x, step = 1;
    if (id < count)
        step = values[index];
    values[id] += step;
}
