#version 450
// Constant places in a private array that lie beyond what a signed 16-bit offset reaches.
// buffer: 0:0 = 8200 9999
// expect: 0:0 = 0x512 0x152
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint words[]; };

void main()
{
    uint lane = gl_LocalInvocationIndex, table[10000];
    table[8200] = table[9999] = 1;
    table[3] = 2;
    table[words[lane]] = 5;
    words[lane] = table[8200] << 8 | table[9999] << 4 | table[3];
}
