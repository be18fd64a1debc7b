#version 450
// Lanes leave a loop at different times, each with the uniform values of its own last iteration.
// buffer: 0:0 = 0 3 1 2
// buffer: 0:1 = 10 20 30 40
// expect: 0:0 = 10 1043 1021 32
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[]; };
layout(binding = 1) readonly buffer Table { uint table[]; };

void main()
{
    uint id = gl_LocalInvocationID.x, last = values[id], i = 0;
    bool is_odd = false;
    for (; i != last; i++)
        is_odd = !is_odd;
    values[id] = table[i] + i + (is_odd ? 1000 : 0);
}
