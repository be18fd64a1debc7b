#version 450
// The same for a load that leaves a loop which never runs, and which the scalar unit does.
// groups: 2, 1, 1
// buffer: 0:0 = 3 5
// buffer: 0:1 = 0*2
// expect: 0:1 = 3 15
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer In { uint values[]; };
layout(binding = 1) writeonly buffer Out { uint products[]; };

void main()
{
    uint id = gl_WorkGroupID.x, product = values[id];
    for (uint i = 0; i < id; i++)
        product *= values[id - 1];
    products[id] = product;
}
