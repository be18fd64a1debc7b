#version 450
// error: vertex streams other than 0 are not supported
layout(points) in;
layout(points, max_vertices = 1) out;
void main() { EmitStreamVertex(1); }
