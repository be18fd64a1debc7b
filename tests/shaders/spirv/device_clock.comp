#version 450
#extension GL_EXT_shader_realtime_clock : require
#extension GL_ARB_gpu_shader_int64 : require
// The device's clock moves on, and a wave that reads it after a barrier sees a later time than
// another wave read before.
// targets: gfx803 gfx900 gfx906 gfx90a gfx942 gfx1010 gfx1030 gfx1100 gfx1150 gfx1201
// buffer: 0:0 = 0*128
// expect: 0:0 = 1*128
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint is_later[]; };
shared uint64_t before[128];

void main()
{
    uint i = gl_LocalInvocationIndex;
    if (i < 64) {
        for (uint k = 0; k < 50 + i; k++)
            atomicAdd(is_later[i], 1);
    }
    before[i] = clockRealtimeEXT();
    barrier();
    is_later[i] = uint(packUint2x32(clockRealtime2x32EXT()) > before[127 - i]);
}
