#version 450
#extension GL_KHR_shader_subgroup_ballot : require
// Nor be seen by others.
layout(location = 0) in float alpha;
layout(location = 0) out uint color;

void main()
{
    color = subgroupBallot(true).x;
    if (alpha < 0.5)
        discard;
    color -= subgroupBallot(true).x;
}
// has: ballot true
// has: break @1
// has: ballot true
