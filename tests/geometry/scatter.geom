#version 460
// The test changes the numbers of vertices and of invocations.
layout(points, invocations = 2) in;
layout(line_strip, max_vertices = 256) out;

void main()
{
    for (int i = 0; i < gl_in[0].gl_Position.w; i++) {
        gl_Position = gl_in[0].gl_Position * (i + gl_InvocationID);
        EmitVertex();
    }
}
