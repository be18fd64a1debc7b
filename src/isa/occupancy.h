/* How registers, LDS and the workgroup size bound the waves that share a SIMD. */
#ifndef WAVEC_ISA_OCCUPANCY_H
#define WAVEC_ISA_OCCUPANCY_H

#include "isa/chip.h"

/* The loads that a prolog may have left in flight, in the order of their issue. They fill VGPRs one
 * after the other. */
typedef struct isa_arrivals {
    uint64_t sizes; /* two bits for each: its dwords, less one */
    uint8_t count, first_vgpr;
} isa_arrivals;

static inline void isa_add_arrival(isa_arrivals *arrivals, unsigned dwords)
{
    arrivals->sizes |= (uint64_t)(dwords - 1) << 2 * arrivals->count++;
}

static inline unsigned isa_arrival_dwords(const isa_arrivals *arrivals, unsigned index)
{
    return (arrivals->sizes >> 2 * index & 3) + 1;
}

/* What a shader runs on and with, apart from its registers. */
typedef struct isa_launch {
    const isa_chip *chip;
    uint32_t wave_size;
    uint32_t workgroup_size; /* invocations */
    uint32_t lds_bytes;
    bool wgp_mode;
    bool has_partial_waves;   /* whatever the workgroup's size, as in every graphics stage */
    bool starts_without_exec; /* a merged or NGG shader, which switches all its lanes on itself */
    bool is_pixel_shader;
    uint8_t pixel_inputs;   /* whose attributes take LDS */
    bool uses_flat_scratch; /* which costs special SGPRs before GFX10 */
    bool follows_part;      /* other code has run in the wave: a prolog, or an epilog's shader */
    bool is_prolog;         /* it may jump with vector loads in flight */
    isa_arrivals arrivals;
} isa_launch;

/* In both directions, SGPR counts leave out VCC and the other special registers. */
typedef struct isa_register_count {
    uint16_t sgprs, vgprs;
} isa_register_count;

unsigned isa_waves_per_simd(const isa_launch *launch, isa_register_count used);

/* The fewest waves per SIMD with which one workgroup fits. */
unsigned isa_min_waves_per_simd(const isa_launch *launch);

/* The most registers that a wave may use if `waves` are to fit. */
isa_register_count isa_register_budget(const isa_launch *launch, unsigned waves);

/* What the hardware sets aside for a wave: special registers added, rounded to granules. */
isa_register_count isa_allocated_registers(const isa_launch *launch, isa_register_count used);

#endif
