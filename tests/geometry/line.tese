#version 460
layout(isolines, point_mode) in;
layout(location = 0) in vec4 first[];

void main()
{
    gl_Position = gl_in[0].gl_Position + first[0] * gl_TessCoord.x;
}
