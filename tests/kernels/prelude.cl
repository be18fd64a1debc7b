/* What the kernels use of their machine, for the GPU and for the host.
 *
 * Every kernel runs as GROUPS workgroups of GROUP_SIZE invocations. It reads `in`, and each
 * invocation has SLOTS dwords of `out`. Operations across lanes are called with all lanes active. */
#include "shape.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#define VECTOR(type, count) typedef type type##count __attribute__((ext_vector_type(count)))
VECTOR(char, 4); VECTOR(uchar, 4); VECTOR(short, 2); VECTOR(ushort, 2); VECTOR(half, 2);
VECTOR(float, 2); VECTOR(float, 4); VECTOR(uint, 2); VECTOR(uint, 3); VECTOR(uint, 4);
VECTOR(uint, 8); VECTOR(uint, 16);

#define INLINE static inline __attribute__((always_inline))
#define OUTLINE static __attribute__((noinline))
#define AS(type, value) __builtin_astype(value, type)
#define KERNEL(name) kernel void test_##name(global const uint *restrict in, global uint *restrict out, uint seed)

#ifdef __AMDGCN__
#define local_id __builtin_amdgcn_workitem_id_x()
#define group_id __builtin_amdgcn_workgroup_id_x()
#define group_size __builtin_amdgcn_workgroup_size_x()
#define grid_size __builtin_amdgcn_grid_size_x()
#ifdef HAS_NO_GROUP_COUNT /* it became a hidden argument in code object version 5 */
#define group_count (grid_size / group_size)
#else
#define group_count (((constant uint *)__builtin_amdgcn_implicitarg_ptr())[0])
#endif
#define wave_size __builtin_amdgcn_wavefrontsize()
#define ballot(condition) __builtin_amdgcn_ballot_w64(condition)
#define read_lane(value, lane) __builtin_amdgcn_readlane(value, lane)

INLINE void barrier(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
uint host_local_id(void), host_group_id(void), host_wave_size(void);
uint host_read_lane(uint value, uint lane);
ulong host_ballot(uint condition);
void host_barrier(void);
#define local_id host_local_id()
#define group_id host_group_id()
#define group_size GROUP_SIZE
#define grid_size (GROUPS * GROUP_SIZE)
#define group_count GROUPS
#define wave_size host_wave_size()
#define ballot(condition) host_ballot(condition)
#define read_lane host_read_lane
#define barrier host_barrier
#endif

#define id (group_id * GROUP_SIZE + local_id)
#define lane_id (local_id % wave_size)

/* Random bits with many edge values, as each type. FINITE lies in [-8, 8). */
#define U32(n) in[id * SLOTS + (n)]
#define I32(n) ((int)U32(n))
#define U64(n) (U32(n) | (ulong)U32((n) + 1) << 32)
#define I64(n) ((long)U64(n))
#define F16(n) AS(half, (ushort)U32(n))
#define F32(n) AS(float, U32(n))
#define F64(n) AS(double, U64(n))
#define FINITE(n) ((float)((int)(U32(n) * 2654435761u) >> 8) * 0x1p-20f)
#define UNIFORM(n) in[(seed + group_id * 37 + (n)) % INPUT_DWORDS]

/* Machines differ in which NaN they make. */
INLINE uint f16_bits(half x) { return x != x ? 0x7e00 : AS(ushort, x); }
INLINE uint f32_bits(float x) { return x != x ? 0x7fc00000 : AS(uint, x); }
INLINE ulong f64_bits(double x) { return x != x ? 0x7ff8000000000000 : AS(ulong, x); }

#define PUT(n, value) (out[id * SLOTS + (n)] = (uint)(value))
#define PUT64(n, value) (((global ulong *)out)[id * (SLOTS / 2) + (n)] = (ulong)(value))
#define PUT_F16(n, value) PUT(n, f16_bits(value))
#define PUT_F32(n, value) PUT(n, f32_bits(value))
#define PUT_F64(n, value) PUT64(n, f64_bits(value))

#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define fma __builtin_elementwise_fma
#define add_sat __builtin_elementwise_add_sat
#define sub_sat __builtin_elementwise_sub_sat
#define convert __builtin_convertvector
