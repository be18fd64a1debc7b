// Every shader of a scene starts with this.

// The corners of a square's two triangles, from 0 to 1.
vec2 corner(int vertex)
{
    return vec2(0x32 >> vertex % 6 & 1, 0x2c >> vertex % 6 & 1);
}

// A position in the picture, from 0 to 1, with a depth and a w.
vec4 place(vec2 at, float depth, float w)
{
    return vec4(2 * at - 1, depth, 1) * w;
}

vec4 place(vec2 at)
{
    return place(at, 0.5, 1);
}

// A point in one cell of a grid that covers the picture.
vec2 in_cell(int cell, int across, vec2 at)
{
    return (vec2(cell % across, cell / across) + at) / across;
}

// Numbers from 0 up to 1 that look random and are exact: multiples of 1/256.
vec4 noise(int seed)
{
    uint bits = uint(seed + 1) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    return vec4(uvec4(bits ^ bits >> 13) >> uvec4(0, 8, 16, 24) & 255u) / 256;
}

// A corner of one of many triangles that lie all over the picture.
vec2 scattered(int vertex)
{
    return noise(vertex / 3 + 1000).xy * 0.5 + noise(vertex).xy * 0.5;
}

// A scene that lacks a vertex shader gets a square that fills the picture. One that lacks a
// fragment shader shows its first varying.
#if defined DEFAULT && defined VERTEX
layout(location = 0) out vec2 uv;

void main()
{
    uv = corner(gl_VertexIndex);
    gl_Position = place(uv);
}
#elif defined DEFAULT
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 colour;

void main()
{
    colour = tint;
}
#endif
