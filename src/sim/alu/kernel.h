/* The arithmetic of vector opcodes, apart from where operands come from and go.
 *
 * A kernel computes 32 lanes from plain arrays, in a loop that the compiler vectorises. Sources
 * arrive with their modifiers applied, 16-bit integers extended to 32 bits and halves widened to
 * floats, so one kernel serves the 32-bit, the 16-bit and the packed opcode alike. */
#ifndef WAVEC_SIM_ALU_KERNEL_H
#define WAVEC_SIM_ALU_KERNEL_H

#include "base/array.h"
#include "base/half.h"
#include "isa/opcode.h"
#include "sim/vectorise.h"

typedef struct sim_alu {
    uint32_t active, mask_in, mask_out; /* a bit for each lane */
    uint32_t first_lane;
    uint32_t parameter; /* the opcode's, unless its flags say otherwise */
    uint32_t mode;      /* the wave's MODE register */
    bool clamps;
    const isa_chip *chip;
} sim_alu;

typedef void sim_kernel(void *restrict out, const void *restrict as, const void *restrict bs,
                        const void *restrict cs, sim_alu *restrict alu);

typedef enum sim_opcode_flag {
    SIM_SIGNS = 1 << 0,    /* 16-bit integers are signed */
    SIM_REVERSED = 1 << 1, /* the kernel takes the first two sources the other way round */
    SIM_FLUSHES = 1 << 2,  /* denormals, whatever the mode */
    SIM_KEEPS_DENORMALS = 1 << 3,
    SIM_SELECTS = 1 << 4, /* a minimum or maximum: before GFX9 it keeps denormals */
    SIM_MIXES = 1 << 5,   /* opsel_hi says which sources are halves */
    SIM_TO_HIGH_HALF = 1 << 6,
    SIM_NEG_MEANS_SIGNED = 1 << 7, /* the neg bits are the parameter */
    SIM_MERGES_ON_GFX9 = 1 << 8    /* keeps the other half, though it takes no opsel */
} sim_opcode_flag;

typedef struct sim_opcode {
    uint16_t op;
    sim_kernel *kernel;
    uint16_t flags, parameter;
    sim_kernel *saturating; /* replaces the kernel under the clamp modifier */
} sim_opcode;

/* Each list ends with an empty row. */
extern const sim_opcode sim_integer_opcodes[], sim_float_opcodes[], sim_conversion_opcodes[],
    sim_float8_opcodes[];

/* Returns false if the opcode is no comparison. */
bool sim_find_comparison(isa_op op, sim_opcode *found);
unsigned sim_compared_outcomes(isa_op op);

/* The expressions of a kernel see the sources a, b and c, `lane`, its bit `mask`, and `alu`. */
#define SIM_KERNEL_LOOP(name, Result, A, B, C, condition, result, mask_result)                     \
    static void name(void *restrict out, const void *restrict as, const void *restrict bs,         \
                     const void *restrict cs, sim_alu *restrict alu)                               \
    {                                                                                              \
        uint32_t mask_out = 0;                                                                     \
        for (uint32_t lane = 0; lane < SIM_KERNEL_LANES; lane++) {                                 \
            A a = ((const A *)as)[lane];                                                           \
            B b = ((const B *)bs)[lane];                                                           \
            C c = ((const C *)cs)[lane];                                                           \
            uint32_t mask = alu->mask_in >> lane & 1;                                              \
            (void)a, (void)b, (void)c, (void)mask;                                                 \
            ((Result *)out)[lane] = (condition) ? (Result)(result) : 0;                            \
            mask_out |= (uint32_t)(mask_result) << lane;                                           \
        }                                                                                          \
        alu->mask_out = mask_out;                                                                  \
    }

#define SIM_MASK_KERNEL(name, Result, A, B, C, result, mask_result)                                \
    SIM_VECTORISED SIM_KERNEL_LOOP(name, Result, A, B, C, true, result, mask_result)

#define SIM_KERNEL(name, Result, A, B, C, result) SIM_MASK_KERNEL(name, Result, A, B, C, result, 0)

/* For work that does not vectorise: inactive lanes are left out. */
#define SIM_LANE_KERNEL(name, Result, A, B, C, result)                                             \
    SIM_KERNEL_LOOP(name, Result, A, B, C, alu->active >> lane & 1, result, 0)

/* Rows leave out the fields that they do not need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#endif
