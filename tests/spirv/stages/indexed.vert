#version 450
// Attributes and outputs are in registers, however they are indexed. Invariance forbids fusing.
layout(location = 0) in vec4 given[20];
layout(location = 20) in int index;
layout(location = 0) out vec4 passed[20];
invariant gl_Position;

void main()
{
    passed[index] = given[index];
    if (index == 0)
        return;
    gl_Position = given[0] * given[1] + given[2];
}
// has: fmul %, % [exact]
// has: |store_output none, none, % [generic=19 component=3]
// has: |store_output none, none, % [position]
// lacks: scratch
// lacks: slots=
