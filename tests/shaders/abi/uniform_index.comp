#version 450
// An index needs no decoration where the lanes that use it agree, though the others do not.
// buffer: 0:3:0 = 5
// buffer: 0:3:1 = 6
// buffer: 1:0 = 0 1 1 0
// expect: 1:0 = 0 6 6 0
layout(local_size_x = 4) in;
layout(binding = 3) uniform Part { uint value; } parts[2];
layout(set = 1, binding = 0) buffer Results { uint results[]; };

void main()
{
    uint index = results[gl_LocalInvocationID.x];
    if (index != 0)
        results[gl_LocalInvocationID.x] = parts[index].value;
}
