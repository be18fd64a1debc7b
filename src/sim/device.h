/* A device: a chip and its address space. */
#ifndef WAVEC_SIM_DEVICE_H
#define WAVEC_SIM_DEVICE_H

#include "isa/chip.h"
#include "wavec_sim.h"

typedef struct sim_mapping {
    uint64_t address, size;
    uint8_t *memory; /* null if it is not resident */
    bool read_only;
} sim_mapping;

enum { SIM_GARBAGE_WORDS = 4096, SIM_DEFAULT_BUDGET = 200000000 };
enum { SIM_SKIPPABLE_CHECKS = (WAVEC_SIM_SKIP_EXPORT_ALLOCATION << 1) - 1 };

struct wavec_sim {
    const isa_chip *chip;
    sim_mapping *mappings; /* by ascending address */
    size_t mapping_count, mapping_capacity;
    uint32_t garbage[SIM_GARBAGE_WORDS]; /* what registers, LDS and scratch are filled from */
};

/* Undoes the sign extension of an address in the upper half. */
static inline uint64_t sim_virtual_address(uint64_t address)
{
    return address >> 47 == 0x1ffff ? address << 16 >> 16 : address;
}

static inline bool sim_is_in_scratch_ring(uint64_t address)
{
    return address >> 40 == WAVEC_SIM_SCRATCH_ADDRESS >> 40;
}

/* The mapping that holds this byte, or null. */
const sim_mapping *sim_find_mapping(const wavec_sim *device, uint64_t address);
bool sim_is_non_resident(const wavec_sim *device, uint64_t address);

static inline bool sim_mapping_holds(const sim_mapping *mapping, uint64_t address, uint64_t size)
{
    uint64_t offset = address - mapping->address;
    return offset < mapping->size && size <= mapping->size - offset;
}

/* SplitMix64: any state will do. */
static inline uint64_t sim_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

#endif
