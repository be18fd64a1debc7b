#version 450
// Constants that bring an index back into range, in scalar, vector and shared accesses.
// buffer: 0:0 = 1 2 4 8
// buffer: 0:1 = 0*8
// push: 3 i32 -2
// expect: 0:1 = 2 8 1 2 4 8 2 1
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer In { uint values[]; };
layout(binding = 1) writeonly buffer Out { uint scalars[2], below[2], above[2], swapped[2]; };
layout(push_constant) uniform Push { int three, minus_two; };
shared uint exchange[2];

void main()
{
    int id = int(gl_LocalInvocationID.x);
    scalars[0] = values[three - 2];
    scalars[1] = values[minus_two + 5];
    below[id] = values[three + id - 3];
    above[id] = values[minus_two + id + 4];
    exchange[minus_two + id + 2] = id + 1;
    barrier();
    swapped[id] = exchange[three - id - 2];
}
