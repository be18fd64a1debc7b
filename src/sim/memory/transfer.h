/* The part of a memory instruction that is the same for every address space: the instruction
 * works out where each lane's bytes are, and a transfer moves them. */
#ifndef WAVEC_SIM_MEMORY_TRANSFER_H
#define WAVEC_SIM_MEMORY_TRANSFER_H

#include "sim/registers.h"

/* Where one lane's bytes are. Scratch is interleaved, so its dwords lie `gap` bytes apart, and an
 * unaligned access starts `phase` bytes into the first. */
typedef struct sim_place {
    uint8_t *memory;
    uint16_t gap;
    uint8_t phase;
    uint8_t bytes; /* that are in range. The others read as 0 and are not written */
} sim_place;

typedef struct sim_transfer {
    uint64_t lanes;
    uint64_t lds_lanes, scratch_lanes; /* the others are in global memory */
    sim_place places[SIM_MAX_LANES];
} sim_transfer;

/* Reads an opcode's access from its name. False if it is no plain load, store or atomic. */
bool sim_describe_access(sim_inst *inst);

/* Starts a transfer for the active lanes. */
static inline void sim_begin_transfer(const sim_wave *wave, sim_transfer *transfer)
{
    transfer->lanes = sim_exec(wave);
    transfer->lds_lanes = transfer->scratch_lanes = 0;
}

static inline uint32_t sim_extend_part(const sim_access *access, uint32_t value)
{
    return access->number == SIM_SIGNED ? (uint32_t)sign_extend(value, 8 * access->bytes) : value;
}

/* Puts a byte or a short in a register. With SRAM ECC, a load to one half zeroes the other. */
static inline void sim_load_part(const sim_wave *wave, const sim_access *access, uint32_t value,
                                 uint32_t *reg)
{
    uint32_t old = wave->chip->has_sram_ecc ? 0 : *reg;
    value = sim_extend_part(access, value);
    if (access->halves == SIM_LOW_HALF)
        value = (old & 0xffff0000) | (value & 0xffff);
    else if (access->halves == SIM_HIGH_HALF)
        value = (old & 0xffff) | value << 16;
    *reg = value;
}

/* The host memory of `size` bytes at a GPU address. Faults unless the access is allowed. */
uint8_t *sim_translate(sim_wave *wave, int lane, uint64_t address, uint32_t size, bool writes);

/* These place one lane of the current instruction. */
void sim_place_global(sim_wave *wave, sim_transfer *transfer, unsigned lane, uint64_t address,
                      unsigned bytes);
void sim_place_interleaved(sim_wave *wave, sim_transfer *transfer, unsigned lane, uint64_t address,
                           unsigned bytes, unsigned stride);
void sim_place_in_lds(sim_wave *wave, sim_transfer *transfer, unsigned lane, uint32_t address);

/* Does what the current instruction's access says, with these registers. An atomic with two
 * values has the second after the first, unless `second_data` names it. */
void sim_move_data(sim_wave *wave, const sim_transfer *transfer, isa_operand result,
                   isa_operand data, isa_operand second_data);

/* Moves the data of a buffer or flat instruction, and counts it as unfinished. */
void sim_finish_vector_access(sim_wave *wave, const sim_transfer *transfer, isa_operand data);

/* Counts one that does not go to LDS. */
sim_event *sim_begin_vector_event(sim_wave *wave, uint64_t lanes, isa_operand data);

/* Adds the LDS bytes of a transfer to those that the event has yet to write. */
void sim_note_unfinished_writes(const sim_wave *wave, const sim_transfer *transfer,
                                sim_event *event);

/* Loads into LDS instead of registers: lane n's bytes go to `base` plus n elements. */
void sim_load_into_lds(sim_wave *wave, const sim_transfer *transfer, uint32_t base);

void sim_write_place(const sim_place *place, const uint8_t *bytes);

/* Applies an atomic, atomically across threads, and returns the old value. */
uint64_t sim_update_atomically(const sim_access *access, uint8_t *memory, uint64_t data,
                               uint64_t second);

#endif
