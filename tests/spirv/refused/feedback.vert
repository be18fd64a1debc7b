#version 450
// error: shaders with transform feedback are not supported
layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out float kept;
void main() { kept = 1; }
