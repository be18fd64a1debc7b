#version 450
// A vertex has the outputs that a later part of the loop's body wrote in the iteration before.
layout(lines_adjacency, invocations = 2) in;
layout(line_strip, max_vertices = 256) out;
layout(location = 0) in int count[];
layout(location = 0) out float late;

void main()
{
    gl_Layer = gl_InvocationID;
    for (int i = 0; i < count[3]; i++) {
        if (i > 0)
            EmitVertex();
        late = i;
    }
    EndPrimitive();
    EmitVertex();
}
// has: input_primitive=lines_adjacency output_primitive=lines invocations=2 output_vertices=256
// has: loop
// has: [layer sint]
// has: % [generic=0]|        emit_vertex %, %
// has: |end_primitive
// has: |emit_vertex %, 0
