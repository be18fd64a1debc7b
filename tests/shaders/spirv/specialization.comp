#version 450
// Specialisation reaches array lengths, the workgroup size, expressions and dead branches.
// spec: 0=3
// spec: 1=-2
// spec: 2=true
// spec: 3=1.5
// buffer: 0:0 = 0*4
// expect: 0:0 = 31 34 37 0
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int offset = 0;
layout(constant_id = 2) const bool scales = false;
layout(constant_id = 3) const float factor = 0;
layout(binding = 0) buffer Data { uint d[]; };
const uint count = gl_WorkGroupSize.x * 3 + uint(offset);
shared uint values[count];

void main()
{
    uint i = gl_LocalInvocationIndex;
    values[i] = 2 * i;
    d[i] = values.length() * 4 + uint(scales ? (values[i] + 2) * factor : 0);
}
