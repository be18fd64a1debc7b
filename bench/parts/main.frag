#version 450
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 colors[8];
layout(constant_id = 0) const int count = 8;

void main()
{
    for (int i = 0; i < count; i++)
        colors[i] = shade * float(i + 1);
}
