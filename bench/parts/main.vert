#version 450
layout(location = 0) in vec4 attributes[16];
layout(constant_id = 0) const int count = 16;

void main()
{
    gl_Position = vec4(0);
    for (int i = 0; i < count; i++)
        gl_Position += attributes[i];
}
