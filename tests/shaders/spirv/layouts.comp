#version 450
#extension GL_EXT_scalar_block_layout : require
// Matrices, arrays and structures are found under std140, scalar and row-major layouts.
// buffer: 0:0 = f32 0..39
// buffer: 0:1 = f32 0..39
// buffer: 0:2 = f32 0*20
// expect: 0:2 = f32 1 5 9 4 13 21 24 28 9 10 11 3 1 14 15 17 16 18 _ _
// buffer: 0:3 = f32 0*8 u32 1
// expect: 0:3 = f32 0 4 8 0 1 5 -1 0 u32 1
struct Pair { float first; vec3 second; };
layout(binding = 0, std140) uniform Padded {
    layout(row_major) mat2x3 rows;
    mat2 columns;
    layout(offset = 96) float spaced[2];
};
layout(binding = 1, scalar) buffer Tight {
    Pair pairs[3];
    layout(row_major) mat2 matrices[2];
    float tail[];
};
layout(binding = 2) buffer Out { float o[]; };
layout(binding = 3, std430) buffer Written {
    layout(row_major) mat3x2 written;
    int one;
};

void put(int at, vec3 v)
{
    o[at] = v.x, o[at + 1] = v.y, o[at + 2] = v.z;
}

void main()
{
    put(0, rows[one]);
    put(3, vec3(rows[0][one], columns[0][one], columns[one].y + 4));
    o[6] = spaced[0], o[7] = spaced[one];
    Pair copy = pairs[one + 1];
    put(8, copy.second);
    put(11, vec3(pairs[0].second[2], tail[0] - tail.length() + 1, matrices[0][0].y));
    mat2 last = matrices[one];
    o[14] = matrices[0][1][1], o[15] = last[1].x, o[16] = last[0].x, o[17] = last[0].y;
    written = transpose(rows);
    written[2][one] = -1;
}
