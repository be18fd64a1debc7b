/* A buffer descriptor, as each generation lays it out. */
#ifndef WAVEC_SIM_MEMORY_DESCRIPTOR_H
#define WAVEC_SIM_MEMORY_DESCRIPTOR_H

#include "sim/registers.h"

/* Numbered as OOB_SELECT. */
typedef enum sim_range_check {
    SIM_CHECK_INDEX_AND_STRIDE,
    SIM_CHECK_INDEX,
    SIM_CHECK_NOT_EMPTY,
    SIM_CHECK_BYTES
} sim_range_check;

typedef struct sim_buffer {
    uint64_t base;
    uint32_t stride, records;
    uint32_t element_bytes, index_stride; /* of a swizzled buffer, and otherwise 0 */
    bool adds_lane, has_format;
    sim_range_check range_check;
} sim_buffer;

sim_buffer sim_read_descriptor(sim_wave *wave, isa_operand operand);
uint64_t sim_buffer_element_address(sim_wave *wave, const sim_buffer *buffer, unsigned lane);

/* The host memory of a lane's element, for the current instruction. Null if it is out of range. */
uint8_t *sim_find_buffer_element(sim_wave *wave, const sim_buffer *buffer, unsigned lane,
                                 unsigned bytes);

#endif
