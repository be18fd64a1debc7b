#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
// Nor a load that may fault.
layout(buffer_reference) buffer Pointer { float value; };
layout(location = 0) flat in uvec2 address;
layout(location = 0) out float color;

void main()
{
    if (address.y == 0)
        discard;
    color = Pointer(address).value;
}
// has: break @1
// has: [global
// has: |keep_lanes %
