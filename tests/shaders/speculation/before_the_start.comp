#version 450
// A guarded load from before the buffer must not drag its neighbour out of range with it.
// buffer: 0:0 = 1 2 4 8
// buffer: 0:1 = 0*4
// expect: 0:1 = 1 3 6 12
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { uint values[]; };
layout(binding = 1) writeonly buffer Out { uint sums[]; };

void main()
{
    uint id = gl_GlobalInvocationID.x, sum = values[id];
    if (id > 0)
        sum += values[id - 1];
    sums[id] = sum;
}
