/* Comparisons, whose mnemonics name the test and the type. */
#include "sim/alu/bit_ops.h"
#include "sim/alu/floats.h"
#include "sim/alu/kernel.h"
#include "sim/inst.h"

/* Bitwise, so that the loop has no branches. */
#define HOLDS(a, b, outcomes)                                                                      \
    ((((a) < (b)) * SIM_LESS | ((a) == (b)) * SIM_EQUAL | ((a) > (b)) * SIM_GREATER |              \
      (((a) != (a)) | ((b) != (b))) * SIM_UNORDERED) &                                             \
     (outcomes)) != 0
#define ORDERED_HOLDS(a, b, outcomes)                                                              \
    (((a) < (b) ? SIM_LESS : (a) == (b) ? SIM_EQUAL : SIM_GREATER) & (outcomes)) != 0
#define COMPARISON(name, T, test)                                                                  \
    SIM_MASK_KERNEL(name, uint32_t, T, T, uint32_t, 0, test(a, b, alu->parameter))

COMPARISON(compare_u32, uint32_t, ORDERED_HOLDS)
COMPARISON(compare_i32, int32_t, ORDERED_HOLDS)
COMPARISON(compare_u64, uint64_t, ORDERED_HOLDS)
COMPARISON(compare_i64, int64_t, ORDERED_HOLDS)
COMPARISON(compare_f32, float, HOLDS)
COMPARISON(compare_f64, double, HOLDS)

/* The bit that v_cmp_class has for a value: two for NaNs, then the negative classes from infinity
 * to zero, then the positive ones from zero to infinity. */
static unsigned class_of(bool negative, uint64_t magnitude, uint64_t least_normal,
                         uint64_t infinity, uint64_t quiet)
{
    if (magnitude > infinity)
        return (magnitude & quiet) != 0;
    unsigned rank = (magnitude > 0) + (magnitude >= least_normal) + (magnitude == infinity);
    return negative ? 5 - rank : 6 + rank;
}

/* The parameter is the biased exponent of the least normal number, which a half has its own of. */
SIM_KERNEL_LOOP(class_f32, uint32_t, uint32_t, uint32_t, uint32_t, true, 0,
                b >> class_of(a >> 31, a & ~F32_SIGN, alu->parameter << 23, F32_EXPONENT,
                              F32_QUIET) &
                    1)
SIM_KERNEL_LOOP(class_f64, uint32_t, uint64_t, uint32_t, uint32_t, true, 0,
                b >> class_of(a >> 63, a & ~F64_SIGN, 2 * F64_QUIET, F64_EXPONENT, F64_QUIET) & 1)

unsigned sim_compared_outcomes(isa_op op)
{
    static const char *const tests[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                        "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "t"};
    for (unsigned outcomes = 0; outcomes < COUNT_OF(tests); outcomes++)
        if (sim_name_has(op, tests[outcomes]))
            return outcomes;
    return SIM_LESS | SIM_GREATER; /* "ne" */
}

bool sim_find_comparison(isa_op op, sim_opcode *found)
{
    const isa_op_info *info = isa_info(op);
    isa_type type = info->src_types[0];
    if (info->format != ISA_VOPC && info->format != ISA_SOPC)
        return false;
    if (sim_name_has(op, "class")) {
        *found = (sim_opcode){op, type == ISA_F64 ? class_f64 : class_f32, SIM_KEEPS_DENORMALS,
                              type == ISA_F16 ? 113 : 1};
        return true;
    }

    bool is_signed = strrchr(info->name, '_')[1] == 'i';
    *found = (sim_opcode){op, is_signed ? compare_i32 : compare_u32, is_signed ? SIM_SIGNS : 0,
                          (uint16_t)sim_compared_outcomes(op)};
    if (type == ISA_B64)
        found->kernel = is_signed ? compare_i64 : compare_u64;
    else if (type == ISA_F64)
        found->kernel = compare_f64;
    else if (type == ISA_F16 || type == ISA_F32)
        found->kernel = compare_f32;
    return true;
}
