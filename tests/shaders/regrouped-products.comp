#version 450
// A vector goes through a product's factors in turn, from either side, square or not.
// buffer: 0:0 = f32 1 2 3 4 5 6  1 0 2 -1 3 1  2 1 0 1  5 -2  0*6
// expect: 0:0 = f32 _*18  149 188 87 33 29 38
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float d[]; };

void main()
{
    mat3x2 a = mat3x2(d[0], d[1], d[2], d[3], d[4], d[5]);
    mat2x3 b = mat2x3(d[6], d[7], d[8], d[9], d[10], d[11]);
    mat2 c = mat2(d[12], d[13], d[14], d[15]);
    vec2 v = vec2(d[16], d[17]);
    mat2 all = a * b * c;
    vec2 column = all * v, row = v * all;
    precise vec2 exact = a * b * v;
    d[18] = column.x;
    d[19] = column.y;
    d[20] = row.x;
    d[21] = row.y;
    d[22] = exact.x;
    d[23] = exact.y;
}
