#version 450
// Fall-through into and out of the default, and jumps out of switches, loops and functions.
// buffer: 0:0 = 0..5 0*12
// expect: 0:0 = 0..5  123 23 3 45 5 23  0 102 104 6 6 6
layout(local_size_x = 6) in;
layout(binding = 0) buffer Data { uint d[]; };

uint digits(uint x)
{
    uint r = 0;
    switch (x) {
    case 0: r = 1;
    default: r = r * 10 + 2;
    case 2: r = r * 10 + 3; break;
    case 3: r = 4;
    case 4: return r * 10 + 5;
    }
    return r;
}

uint search(uint x)
{
    uint sum = 0;
    for (uint i = 0; i < 4; i++) {
        switch (i) {
        case 1: continue;
        case 3: break;
        default: if (x == 0) return sum;
        }
        for (uint j = 0; j < 2; j++) {
            if (x + j == 2)
                return 100 + 2 * x;
            sum++;
        }
    }
    return sum;
}

void main()
{
    uint i = d[gl_LocalInvocationIndex];
    d[6 + i] = digits(i);
    d[12 + i] = search(i);
}
