#version 460
// Each invocation reads what the first wrote. The test changes the number of vertices.
layout(vertices = 32) out;
layout(location = 0) out vec4 first[];

void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position + gl_InvocationID;
    barrier();
    first[gl_InvocationID] = gl_out[0].gl_Position;
    gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = 2;
}
