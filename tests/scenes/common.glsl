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

// The middle of a pixel.
vec4 pixel(int x, int y)
{
    return place((vec2(x, y) + 0.5) / SIZE);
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

// Noise from an array that is too large for registers, and whose indices vary.
vec4 through_scratch(int seed)
{
    int cells[320];
    for (int i = 0; i < 8; i++)
        cells[(seed + 41 * i) % 320] = seed * i;
    return noise(cells[(seed + 41 * (seed % 8)) % 320] + cells[(seed + 41) % 320]);
}

#define EIGHT(f, n) f(n) f(n + 1) f(n + 2) f(n + 3) f(n + 4) f(n + 5) f(n + 6) f(n + 7)
#define EACH_HELD(f) EIGHT(f, 0) EIGHT(f, 8) EIGHT(f, 16) EIGHT(f, 24) EIGHT(f, 32) \
                     EIGHT(f, 40) EIGHT(f, 48) EIGHT(f, 56) f(64) f(65) f(66)
#define START(n) held[n] = seed * ivec4(3, 5, 7, 11) + (n);
#define STIR(n) held[n] += sum, sum ^= held[n].yzwx;

// Noise from a loop that keeps 272 values alive, so that some must be spilled.
vec4 under_pressure(int seed)
{
    ivec4 held[67], sum = ivec4(seed);
    EACH_HELD(START)
    for (int round = seed % 2; round < 3; round++) {
        EACH_HELD(STIR)
    }
    return noise(sum.x ^ sum.y + sum.z ^ sum.w);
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
