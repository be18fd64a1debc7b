#version 450
// The end of the block need not be given if nothing reads it, though a kernel still has room for it.
// groups: 3
// push: 5
// buffer: 0:0 = 0
// expect: 0:0 = 15
layout(push_constant) uniform Push { uint factor; uvec4 unread; };
layout(binding = 0) buffer Results { uint result; };

void main()
{
    result = factor * gl_NumWorkGroups.x;
}
