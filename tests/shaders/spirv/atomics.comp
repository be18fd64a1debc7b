#version 450
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
// Atomics of each width and kind, and a message passed under the Vulkan memory model.
// buffer: 0:0 = u64 0xffffffff 0 f32 0.5 0 u32 5 0 0 0
// expect: 0:0 = u64 0x10000007f i64 -127 f32 128.5 127 u32 9 1 42 42
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data {
    uint64_t sum;
    int64_t least;
    float total, most;
    uint swapped, winners;
    workgroupcoherent uint message;
    uint received;
};
shared uint flag;

void main()
{
    uint i = gl_LocalInvocationIndex;
    atomicAdd(sum, 1ul);
    atomicMin(least, -int64_t(i));
    atomicAdd(total, 1.0);
    atomicMax(most, float(i));
    if (atomicCompSwap(swapped, 5, 9) == 5)
        atomicAdd(winners, 1);
    if (i == 0) {
        message = 42;
        atomicStore(flag, 1u, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    }
    barrier();
    if (i == 127 &&
        atomicLoad(flag, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 1)
        received = message;
}
