#version 450
#extension GL_EXT_shader_realtime_clock : require
// targets: gfx601 gfx704
// error: has no clock that the whole device shares
layout(binding = 0) buffer Data { uvec2 time; };

void main()
{
    time = clockRealtime2x32EXT();
}
