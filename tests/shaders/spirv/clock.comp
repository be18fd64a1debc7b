#version 450
#extension GL_ARB_shader_clock : require
#extension GL_ARB_gpu_shader_int64 : require
// Two readings of the clock are not merged, and the second is later.
// buffer: 0:0 = 0 0
// expect: 0:0 = 1 1
layout(binding = 0) buffer Data { uint count, is_later; };

void main()
{
    uint64_t before = clockARB();
    count++;
    is_later = uint(packUint2x32(clock2x32ARB()) > before);
}
