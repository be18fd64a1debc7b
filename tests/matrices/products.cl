/* A kernel for each builtin. Every lane has 128 bytes of each operand, and D replaces C. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define VECTOR(type, count) typedef type type##count __attribute__((ext_vector_type(count)))
#define VECTORS(type) VECTOR(type, 2); VECTOR(type, 4); VECTOR(type, 8); VECTOR(type, 16); VECTOR(type, 32)
typedef __bf16 bfloat;
VECTORS(short); VECTORS(int); VECTORS(half); VECTORS(float); VECTOR(bfloat, 8); VECTOR(double, 4);

#define PLAIN(a, b, c) a, b, c
#define MFMA(a, b, c) a, b, c, 0, 0, 0
#define LOW_HALVES(a, b, c) a, b, c, false
#define SIGNED(a, b, c) true, a, true, b, c, false

#define OWN(type, operand) (*(global type *)(operand + 128 * __builtin_amdgcn_workitem_id_x()))
#define PRODUCT(name, order, depth, blocks, factor, sum, factors, sums, form)                      \
    kernel void name(global char *a, global char *b, global char *c)                               \
    {                                                                                              \
        OWN(sums, c) = __builtin_amdgcn_##name(form(OWN(factors, a), OWN(factors, b), OWN(sums, c))); \
    }
#include "products.def"
