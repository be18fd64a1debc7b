#version 450
// A discarded lane must not reach the loop that its test shields.
layout(location = 0) flat in int count;
layout(location = 0) out float sum;

void main()
{
    if (count < 0)
        discard;
    sum = 1;
    for (int i = count; i != 0; i--)
        sum *= 3;
}
// has: |block @1
// has: break @1
// has: loop @2
// has: |end
// has: |keep_lanes %|store_output
// lacks:  keep_lanes
