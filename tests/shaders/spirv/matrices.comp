#version 450
// Products, determinants, inverses and geometric functions, on matrices that are not square too.
// tolerance: 0.00001
// buffer: 0:0 = f32 1 2 3 4 5 6 2 0 1
// buffer: 0:1 = f32 0*39
// expect: 0:1 = f32 9 12 15  5 14 0  22 27 36  4 8 12  2 -9 0  5 -2 -5
// expect: 0:1 = f32 -3 6 -3  0.6 0.8 0  1 -2 3  0.3 -0.953939 0  0 0 0  -1 -2 -3  5 32 5.196152
layout(binding = 0) buffer In { float i[9]; };
layout(binding = 1) buffer Out { float o[]; };

int count = 0;

void put(vec3 v)
{
    for (int k = 0; k < 3; k++)
        o[count++] = v[k];
}

void main()
{
    vec3 a = vec3(i[0], i[1], i[2]), b = vec3(i[3], i[4], i[5]), c = vec3(i[6], i[7], i[8]);
    vec3 up = vec3(0, i[0], 0);
    mat2x3 m = mat2x3(a, b);
    put(m * a.xy);
    put(vec3(c * m, 0));
    put(vec3((m * transpose(m))[1].x, (m * transpose(m))[2].xy));
    put(outerProduct(a, b.xy)[0]);
    put(vec3(-determinant(mat2(a.xy, b.xy)) - 1, determinant(mat3(a, b, c)), 0));
    put(vec3(inverse(mat3(a, b, c))[0].xy * -9, inverse(mat4(mat2(a.xy, b.xy)))[0].x * 3));
    put(cross(a, b));
    put(normalize(vec3(a.z, b.x, 0)));
    put(reflect(a, up));
    put(refract(vec3(0.6, -0.8, 0), up, 0.5));
    put(refract(vec3(0.6, -0.8, 0), up, 2));
    put(faceforward(a, b, c));
    put(vec3(length(vec2(a.z, b.x)), dot(a, b), distance(a, b)));
}
